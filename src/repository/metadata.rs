//! A release's `metadata.yaml`, which says what contract each of the provider's versions implements.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{version::Version, yaml};

const API_VERSION: &str = "clusterctl.cluster.x-k8s.io/v1alpha3";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    api_version: String,
    #[serde(default)]
    kind: String,
    release_series: Vec<Series>,
}

#[derive(Deserialize)]
struct Series {
    #[serde(default)]
    major: u64,
    #[serde(default)]
    minor: u64,
    contract: String,
}

impl Metadata {
    pub fn parse(text: &str) -> Result<Self> {
        let metadata: Self = yaml::from_str(text)?;
        ensure!(metadata.api_version == API_VERSION, "apiVersion must be {API_VERSION}");
        ensure!(matches!(metadata.kind.as_str(), "" | "Metadata"), "kind must be Metadata");
        Ok(metadata)
    }

    pub fn contract(&self, version: &Version) -> Result<&str> {
        let (major, minor) = version.series();
        let series = self.release_series.iter().find(|series| (series.major, series.minor) == (major, minor));
        Ok(&series.with_context(|| format!("releaseSeries has no entry for {major}.{minor}; add one"))?.contract)
    }
}
