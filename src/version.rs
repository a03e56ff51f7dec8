//! Semantic versions as Kubernetes and Cluster API write them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Reads with or without a leading `v`, and always prints with one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version(semver::Version);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a full version; write all three numbers, as in v1.34.3")]
pub struct InvalidVersion(String);

impl Version {
    /// The version that an image's tag names, as `3.6.14-0` and `v3.6.14` do.
    pub fn of_image(image: &str) -> Option<Self> {
        let (_, tag) = image.split('@').next()?.rsplit_once(':')?;
        format!("v{}", tag.trim_start_matches('v').split('-').next()?).parse().ok()
    }

    pub const fn new(major: u64, minor: u64, patch: u64) -> Self {
        Self(semver::Version::new(major, minor, patch))
    }

    pub fn series(&self) -> (u64, u64) {
        (self.0.major, self.0.minor)
    }

    pub fn is_stable(&self) -> bool {
        self.0.pre.is_empty()
    }

    /// The version without a vendor's suffix, such as `-eks-4096722`.
    pub fn release(&self) -> Self {
        Self::new(self.0.major, self.0.minor, self.0.patch)
    }

    pub fn without_prefix(&self) -> String {
        self.0.to_string()
    }
}

impl FromStr for Version {
    type Err = InvalidVersion;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_prefix('v').unwrap_or(text).parse().map(Self).map_err(|_| InvalidVersion(text.into()))
    }
}

impl TryFrom<String> for Version {
    type Error = InvalidVersion;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v{}", self.0)
    }
}

#[cfg(test)]
#[test]
fn a_version_is_read_from_the_tag() {
    for image in ["registry.k8s.io/etcd:3.6.14-0", "a.test:5000/etcd:v3.6.14", "etcd:3.6.14@sha256:00"] {
        assert_eq!(Version::of_image(image), Some(Version::new(3, 6, 14)), "{image}");
    }
    assert_eq!(["a.test:5000/etcd", "etcd:latest", "etcd@sha256:00"].map(Version::of_image), [None, None, None]);
}
