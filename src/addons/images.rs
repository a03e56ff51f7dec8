//! An image vector: for each name, the entry that fits the versions and the architecture best.

use std::{cmp::Reverse, collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{files, version::Version, yaml};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    name: String,
    repository: Option<String>,
    tag: Option<String>,
    #[serde(rename = "ref")]
    whole: Option<String>,
    runtime_version: Option<String>,
    target_version: Option<String>,
    #[serde(default)]
    architectures: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vector {
    images: Vec<Entry>,
}

/// A version that is not known yet meets every constraint.
pub struct Needs<'a> {
    /// Of the cluster that the image runs on.
    pub runtime: Option<&'a Version>,
    /// Of the cluster that it acts on.
    pub target: Option<&'a Version>,
    pub architecture: &'a str,
}

/// `None` if it is not met, and otherwise higher the more exact it is.
fn score(constraint: Option<&str>, version: Option<&Version>) -> Result<Option<u8>> {
    let Some(constraint) = constraint else { return Ok(Some(0)) };
    // The semver crate would read a bare version as a range.
    let comparison = |text: &str| {
        let text = text.trim().replace('v', "");
        if text.starts_with(|first: char| first.is_ascii_digit()) && !text.contains(['x', '*']) {
            format!("={text}")
        } else {
            text
        }
    };
    let written = Vec::from_iter(constraint.split(',').map(comparison)).join(",");
    let range = semver::VersionReq::parse(&written)
        .ok()
        .with_context(|| format!("`{constraint}` is no version constraint; write it as in \">= 1.33, < 1.35\""))?;
    let Some(version) = version else { return Ok(Some(0)) };
    let is_exact = matches!(&range.comparators[..], [only] if only.op == semver::Op::Exact && only.patch.is_some());
    Ok(range.matches(&version.release().without_prefix().parse()?).then_some(1 + u8::from(is_exact)))
}

impl Entry {
    fn fit(&self, needs: &Needs<'_>) -> Result<Option<u8>> {
        let architecture = match &self.architectures[..] {
            [] => Some(0),
            listed => listed.iter().any(|name| name == needs.architecture).then_some(1 + u8::from(listed.len() == 1)),
        };
        let versions = [
            score(self.runtime_version.as_deref(), needs.runtime)?,
            score(self.target_version.as_deref(), needs.target)?,
        ];
        Ok(versions.into_iter().chain([architecture]).sum())
    }
}

impl Vector {
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(&files::read_text(file)?).with_context(|| file.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let document = yaml::parse(text)?.into_iter().next().context("it is empty; give it a list `images`")?;
        serde_json::from_value(document.into_value()?)
            .context("expected a list `images`, with every tag and version in quotes")
    }

    fn best(&self, name: &str, needs: &Needs<'_>) -> Result<Option<&Entry>> {
        let mut fits = Vec::new();
        for entry in self.images.iter().filter(|entry| entry.name == name) {
            fits.extend(entry.fit(needs)?.map(|fit| (fit, entry)));
        }
        // Of equals, `min_by_key` takes the first.
        Ok(fits.into_iter().min_by_key(|(fit, _)| Reverse(*fit)).map(|(_, entry)| entry))
    }

    /// An override is chosen by the same rules, and replaces the fields that it has in whichever entry won.
    pub fn resolve(&self, overrides: &Self, needs: &Needs<'_>) -> Result<BTreeMap<String, String>> {
        let resolve = |name: &String| {
            let own = self.best(name, needs)?.with_context(|| {
                format!(
                    "no entry of image {name} fits {} and Kubernetes {}; add one",
                    needs.architecture,
                    needs.target.map(ToString::to_string).unwrap_or_default()
                )
            })?;
            let over = overrides.best(name, needs)?.unwrap_or(own);
            let own_whole = if over.repository.is_some() { None } else { own.whole.as_ref() };
            if let Some(whole) = over.whole.as_ref().or(own_whole) {
                return Ok((name.clone(), whole.clone()));
            }
            let repository = over
                .repository
                .as_ref()
                .or(own.repository.as_ref())
                .with_context(|| format!("image {name} needs `repository` or `ref`"))?;
            anyhow::ensure!(
                own.whole.is_none() || over.tag.is_some(),
                "image {name} is a whole `ref`, so its override needs a `ref` or a `tag` too"
            );
            let of_release = || needs.target.map_or_else(|| "latest".into(), |version| version.release().to_string());
            let tag = over.tag.clone().or(own.tag.clone()).unwrap_or_else(of_release);
            Ok((name.clone(), format!("{repository}{}{tag}", if tag.starts_with("sha256:") { '@' } else { ':' })))
        };
        self.images.iter().map(|entry| resolve(&entry.name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VECTOR: &str = "images:
- {name: a, repository: r/a, tag: any}
- {name: a, repository: r/a, tag: new, targetVersion: '>= 1.33, < 1.35'}
- {name: a, repository: r/a, tag: tied, targetVersion: 1.34.x}
- {name: a, repository: r/a, tag: exact, targetVersion: v1.34.1}
- {name: a, repository: r/a, tag: 'sha256:00', architectures: [arm64]}
- {name: a, repository: r/old, runtimeVersion: '< 1.20'}";

    fn pick(runtime: &str, target: &str, architecture: &str, overrides: &str) -> String {
        let runtime = runtime.parse().unwrap();
        let target = target.parse().unwrap();
        let needs = Needs { runtime: Some(&runtime), target: Some(&target), architecture };
        Vector::parse(VECTOR).unwrap().resolve(&Vector::parse(overrides).unwrap(), &needs).unwrap()["a"].clone()
    }

    #[test]
    fn the_most_exact_entry_wins_and_the_first_of_equals() {
        for (runtime, target, architecture, image) in [
            ("v1.30.0", "v1.30.0", "amd64", "r/a:any"),
            ("v1.30.0", "v1.34.2-gke.1", "amd64", "r/a:new"),
            ("v1.30.0", "v1.34.1", "amd64", "r/a:exact"),
            ("v1.30.0", "v1.34.2", "arm64", "r/a@sha256:00"),
            ("v1.19.0", "v1.30.5", "amd64", "r/old:v1.30.5"),
        ] {
            assert_eq!(pick(runtime, target, architecture, "images: []"), image);
        }
    }

    #[test]
    fn an_override_with_no_constraint_applies_to_whichever_entry_won() {
        assert_eq!(pick("v1.30.0", "v1.34.1", "amd64", "images: [{name: a, repository: mirror/a}]"), "mirror/a:exact");
        assert!(score(Some("newer"), None).is_err());
    }
}
