//! The flags, feature gates and APIs that Kubernetes has removed.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;

use super::preset::Program;
use crate::{manifest::Object, version::Version, yaml};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Release {
    pub version: Version,
    #[serde(default)]
    apis: Vec<String>,
    #[serde(default)]
    pub flags: BTreeMap<Program, Vec<String>>,
    #[serde(default)]
    pub feature_gates: Vec<String>,
}

/// Each answer is the minor version that removed the thing, as in `v1.33`.
pub struct Removals(pub Vec<Release>);

impl Removals {
    pub fn up_to(series: (u64, u64)) -> Result<Self> {
        let mut releases: Vec<Release> = yaml::from_str(include_str!("../../templates/removals.yaml"))?;
        releases.retain(|release| release.version.series() <= series);
        Ok(Self(releases))
    }

    fn find(&self, has_removed_it: impl Fn(&Release) -> bool) -> Option<String> {
        let (major, minor) = self.0.iter().find(|release| has_removed_it(release))?.version.series();
        Some(format!("v{major}.{minor}"))
    }

    pub fn of_flag(&self, program: Program, name: &str) -> Option<String> {
        self.find(|release| release.flags.get(&program).into_iter().flatten().any(|flag| flag == name))
    }

    pub fn of_feature_gate(&self, name: &str) -> Option<String> {
        self.find(|release| release.feature_gates.iter().any(|gate| gate == name))
    }

    pub fn of_api(&self, object: &Object) -> Option<String> {
        let names = [object.api_version().to_owned(), format!("{} {}", object.api_version(), object.kind())];
        self.find(|release| names.iter().any(|name| release.apis.contains(name)))
    }
}
