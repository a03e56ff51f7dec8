//! What an add-on can say about its cluster: `${cluster.NAME}` and `${images.NAME}`. No shell has such a variable, so a
//! script inside a manifest is left alone.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::Value;

use crate::{capi::Endpoint, manifest::Object, version::Version};

static MENTION: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\$\{((?:cluster|images)\.[\w.-]+)\}").ok());

#[derive(Clone)]
pub struct Facts {
    pub endpoint: Endpoint,
    pub version: Option<Version>,
    pub management_version: Option<Version>,
    of_file: BTreeMap<String, String>,
}

impl Facts {
    /// With a stand-in for the endpoint, which is enough to find out whether an add-on renders.
    pub fn before_it_exists(cluster: &Object, hosted: Option<&Object>, version: Option<Version>) -> Self {
        let network = |of_hosted: &str, of_cluster: &str| {
            let ranges = match hosted {
                Some(hosted) => hosted.items(&format!("/spec/{of_hosted}")),
                None => cluster.items(&format!("/spec/clusterNetwork/{of_cluster}/cidrBlocks")),
            };
            (of_hosted.to_owned(), Vec::from_iter(ranges.iter().filter_map(Value::as_str)).join(","))
        };
        let names = [("name".into(), cluster.name().into()), ("namespace".into(), cluster.namespace().into())];
        let networks = [network("podNetwork", "pods"), network("serviceNetwork", "services")];
        let of_file = names.into_iter().chain(networks.into_iter().filter(|(_, ranges)| !ranges.is_empty())).collect();
        Self { endpoint: Endpoint::stand_in(), version, management_version: None, of_file }
    }

    pub fn with(&self, images: &BTreeMap<String, String>) -> Words {
        let version = self.version.as_ref().map_or_else(|| "v0.0.0".into(), ToString::to_string);
        let live = [
            ("host", self.endpoint.host.clone()),
            ("port", self.endpoint.port.to_string()),
            ("endpoint", self.endpoint.url()),
            ("version", version),
        ];
        let of_cluster = self.of_file.iter().map(|(name, value)| (name.as_str(), value.clone())).chain(live);
        let of_images = images.iter().map(|(name, image)| (format!("images.{name}"), image.clone()));
        Words(of_cluster.map(|(name, value)| (format!("cluster.{name}"), value)).chain(of_images).collect())
    }
}

pub struct Words(BTreeMap<String, String>);

impl Words {
    pub fn fill(&self, text: &str) -> Result<String> {
        let (mut filled, mut done) = (String::new(), 0);
        for mention in MENTION.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            let (whole, name) = (mention.get_match(), &mention[1]);
            let known = || Vec::from_iter(self.0.keys().map(String::as_str)).join(", ");
            filled += &text[done..whole.start()];
            filled +=
                self.0.get(name).with_context(|| format!("${{{name}}} has no value; these have one: {}", known()))?;
            done = whole.end();
        }
        Ok(filled + &text[done..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_mentions_are_filled() {
        let facts = Facts::before_it_exists(&Object::new("v1", "Cluster", "n", "c"), None, None);
        let words = facts.with(&[("cni".into(), "r.test/cni:1".into())].into());
        assert_eq!(
            words.fill("${cluster.name}:${cluster.port} ${images.cni} ${NAMESPACE} $$").unwrap(),
            "c:6443 r.test/cni:1 ${NAMESPACE} $$"
        );
        assert!(
            words
                .fill("${cluster.podNetwork}")
                .unwrap_err()
                .to_string()
                .starts_with("${cluster.podNetwork} has no value")
        );
    }
}
