//! What an add-on can say about its cluster: `${cluster.NAME}`, `${infrastructure.PATH}` and `${images.NAME}`.
//! No shell has such a variable, so a script inside a manifest is left alone.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::Value;

use crate::{
    capi::Endpoint,
    config::install::addons::AddonTarget,
    manifest::{Object, references},
    version::Version,
};

static MENTION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\$\{((?:cluster|infrastructure|images)\.[\w.-]+)\}").ok());

pub const STAND_IN: &str = "stand-in";

#[derive(Clone)]
pub struct Facts {
    pub endpoint: Endpoint,
    pub version: Option<Version>,
    pub management_version: Option<Version>,
    /// The provider's own object for the cluster, once it exists.
    pub infrastructure: Option<Object>,
    of_file: BTreeMap<String, String>,
}

impl Facts {
    /// With a stand-in for the endpoint, which is enough to find out whether an add-on renders.
    pub fn before_it_exists(cluster: &Object, hosted: Option<&Object>, version: Option<Version>) -> Self {
        let mut of_file =
            BTreeMap::from([("name".into(), cluster.name().into()), ("namespace".into(), cluster.namespace().into())]);
        for (name, of_cluster) in [("podNetwork", "pods"), ("serviceNetwork", "services")] {
            let ranges = match hosted {
                Some(hosted) => hosted.items(&format!("/spec/{name}")),
                None => cluster.items(&format!("/spec/clusterNetwork/{of_cluster}/cidrBlocks")),
            };
            let all = Vec::from_iter(ranges.iter().filter_map(Value::as_str));
            let (ipv6, ipv4): (Vec<&str>, Vec<&str>) = all.iter().partition(|range| range.contains(':'));
            for (family, ranges) in [("", all), ("IPv4", ipv4), ("IPv6", ipv6)] {
                of_file.extend((!ranges.is_empty()).then(|| (format!("{name}{family}"), ranges.join(","))));
            }
        }
        Self { endpoint: Endpoint::stand_in(), version, management_version: None, infrastructure: None, of_file }
    }

    /// That of the cluster which an add-on's pods run in.
    pub fn version_of(&self, target: AddonTarget) -> Option<&Version> {
        if target == AddonTarget::Management { &self.management_version } else { &self.version }.as_ref()
    }

    pub fn with(&self, images: &BTreeMap<String, String>) -> Words {
        let version = self.version.as_ref().map_or_else(|| "v0.0.0".into(), ToString::to_string);
        let (major, minor) = self.version.as_ref().map(Version::series).unwrap_or_default();
        let live = [
            ("minorVersion", format!("v{major}.{minor}")),
            ("host", self.endpoint.host.clone()),
            ("port", self.endpoint.port.to_string()),
            ("endpoint", self.endpoint.url()),
            ("version", version),
        ];
        let of_cluster = self.of_file.iter().map(|(name, value)| (name.as_str(), value.clone())).chain(live);
        let of_images = images.iter().map(|(name, image)| (format!("images.{name}"), image.clone()));
        let known = of_cluster.map(|(name, value)| (format!("cluster.{name}"), value)).chain(of_images).collect();
        Words { known, infrastructure: self.infrastructure.clone() }
    }
}

pub struct Words {
    known: BTreeMap<String, String>,
    infrastructure: Option<Object>,
}

impl Words {
    fn get(&self, name: &str) -> Result<String> {
        let Some(path) = name.strip_prefix("infrastructure.") else {
            let remedy = match name {
                _ if name.starts_with("cluster.podNetwork") => "set `networking.clusterNetwork`".into(),
                _ if name.starts_with("cluster.serviceNetwork") => "set `networking.serviceNetwork`".into(),
                _ => format!("these have one: {}", Vec::from_iter(self.known.keys().map(String::as_str)).join(", ")),
            };
            return self.known.get(name).cloned().with_context(|| format!("${{{name}}} has no value; {remedy}"));
        };
        let Some(object) = &self.infrastructure else { return Ok(STAND_IN.into()) };
        match object.pointer(&format!("/{}", path.replace('.', "/"))) {
            Some(Value::String(text)) => Ok(text.clone()),
            Some(value) if value.is_number() || value.is_boolean() => Ok(value.to_string()),
            _ => anyhow::bail!("${{{name}}} has no value, as {} has no single value at {path}", object.id()),
        }
    }

    /// Fills in each text and key of a value.
    pub fn fill_in(&self, value: &Value) -> Result<Value> {
        let mut value = value.clone();
        let mut outcome = Ok(());
        let mut fill = |text: &str| self.fill(text).map_err(|error| outcome = Err(error)).unwrap_or_default();
        references::visit(&mut value, &mut |value| match value {
            Value::String(text) => *text = fill(text),
            Value::Object(fields) => {
                *fields = std::mem::take(fields).into_iter().map(|(key, it)| (fill(&key), it)).collect()
            }
            _ => {}
        });
        outcome.map(|()| value)
    }

    pub fn fill(&self, text: &str) -> Result<String> {
        let mut filled = String::new();
        let mut done = 0;
        for mention in MENTION.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            let whole = mention.get_match();
            let name = &mention[1];
            filled += &text[done..whole.start()];
            filled += &self.get(name)?;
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
