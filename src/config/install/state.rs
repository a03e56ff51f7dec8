//! `state`: the object store that keeps a cluster's asset directory.

use std::{fmt, str::FromStr};

use url::Url;

use crate::config::reader::{Field, Section};

const EXPECTED_URL: &str = "give s3://BUCKET/PREFIX, gs://BUCKET/PREFIX or az://CONTAINER/PREFIX";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cloud {
    S3,
    Google,
    Azure,
}

/// A prefix in an object store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BucketUrl {
    pub cloud: Cloud,
    pub bucket: String,
    /// With no slash at either end.
    pub prefix: String,
}

/// An age public key.
#[derive(Clone, Debug)]
pub enum Recipient {
    #[expect(deprecated, reason = "it is what age-keygen has made for years")]
    Classic(age::x25519::Recipient),
    PostQuantum(Box<age::pq::Recipient>),
}

/// How to encrypt what is stored. If it says nothing, the environment decides.
#[derive(Clone, Default)]
pub struct Encryption {
    pub recipients: Vec<Recipient>,
    pub is_off: bool,
}

#[derive(Clone)]
pub struct State {
    pub url: BucketUrl,
    /// Whether the URL comes from a base, and so is the prefix of all the clusters that extend that.
    pub is_shared: bool,
    pub encryption: Encryption,
}

impl BucketUrl {
    pub fn join(&self, name: &str) -> Self {
        Self { prefix: format!("{}/{name}", self.prefix).trim_matches('/').into(), ..self.clone() }
    }
}

impl FromStr for BucketUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).map_err(|_| EXPECTED_URL)?;
        let cloud = match url.scheme() {
            "s3" => Cloud::S3,
            "gs" => Cloud::Google,
            "az" => Cloud::Azure,
            _ => return Err(EXPECTED_URL),
        };
        let bucket = url.host_str().ok_or(EXPECTED_URL)?;
        if url.authority() != bucket || url.query().or(url.fragment()).is_some() {
            return Err("give only a bucket and a prefix; the endpoint and the credentials come from the environment");
        }
        let prefix = url.path().trim_matches('/');
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.=/".contains(letter);
        if !prefix.chars().all(is_plain) || prefix.contains("//") {
            return Err("use only letters, digits, `-`, `_`, `.`, `=` and single slashes in the prefix");
        }
        Ok(Self { cloud, bucket: bucket.into(), prefix: prefix.into() })
    }
}

impl fmt::Display for BucketUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match self.cloud {
            Cloud::S3 => "s3",
            Cloud::Google => "gs",
            Cloud::Azure => "az",
        };
        formatter.write_str(format!("{scheme}://{}/{}", self.bucket, self.prefix).trim_end_matches('/'))
    }
}

impl FromStr for Recipient {
    type Err = &'static str;

    /// The message does not quote the text, which may be a private key.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let classic = text.trim().parse().map(Self::Classic).ok();
        let either = classic.or_else(|| Some(Self::PostQuantum(Box::new(text.trim().parse().ok()?))));
        either.ok_or("give a public key as age-keygen prints it, which starts with age1")
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Classic(key) => key.fmt(formatter),
            Self::PostQuantum(key) => key.fmt(formatter),
        }
    }
}

impl PartialEq for Recipient {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Encryption {
    /// Whether it leaves the choice to the environment.
    pub fn is_open(&self) -> bool {
        self.recipients.is_empty() && !self.is_off
    }

    pub(super) fn read(section: &Section<'_>, subject: &str) -> Self {
        let recipients = section.items("recipients");
        let encryption = Self {
            recipients: recipients.iter().filter_map(|item| item.check(item.text()?.parse())).collect(),
            is_off: section.get("unencrypted").and_then(Field::switch).unwrap_or_default(),
        };
        if encryption.is_off {
            section.forbid(&["recipients"], &format!("{subject} to be unencrypted; remove one of the two keys"));
        }
        encryption
    }
}

impl State {
    pub(super) fn read(field: &Field<'_>) -> Option<Self> {
        if !field.is_mapping() {
            return Some(Self {
                url: field.parse()?,
                is_shared: field.is_inherited(),
                encryption: Encryption::default(),
            });
        }
        let section = field.section();
        let encryption = Encryption::read(&section, "the state is");
        let url = section.require("url", "s3://bucket/demo")?;
        Some(Self { url: url.parse()?, is_shared: url.is_inherited(), encryption })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_place_has_one_spelling() {
        for (given, shown) in [("s3://a/b/c/", "s3://a/b/c"), ("S3://a/", "s3://a"), (" gs://a/b\n", "gs://a/b")] {
            assert_eq!(given.parse::<BucketUrl>().unwrap().to_string(), shown);
        }
        for wrong in ["a/b", "https://a/b", "s3:/a", "s3://key:secret@a/b", "s3://a:9000/b", "s3://a/b?x", "s3://a/b c"]
        {
            assert!(wrong.parse::<BucketUrl>().is_err(), "{wrong}");
        }
    }
}
