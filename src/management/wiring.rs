//! Fits a provider's release to an API server that runs none of its pods.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::api::{
    admissionregistration::v1::ServiceReference,
    core::v1::{ServicePort, ServiceSpec},
};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::manifest::Object;

/// What concerns only pods, or another operator than the provider.
const GROUPS_FOR_PODS: [&str; 7] = [
    "apps",
    "policy",
    "autoscaling",
    "networking.k8s.io",
    "rbac.authorization.k8s.io",
    "cert-manager.io",
    "monitoring.coreos.com",
];

/// Where the API server reaches a controller's webhooks.
pub struct Address<'a> {
    pub url: String,
    /// The certificate of the CA that it should trust there.
    pub authority: &'a str,
}

/// The objects to apply, with every admission and conversion webhook pointed at its Deployment's `address`.
pub fn for_api_server<'a>(release: &[Object], address: impl Fn(&Object) -> Option<Address<'a>>) -> Result<Vec<Object>> {
    let mut addresses = BTreeMap::new();
    for deployment in release.iter().filter(|object| object.is("apps", "Deployment")) {
        for (service, _) in services_of(deployment, release)? {
            if let Some(address) = address(deployment) {
                addresses.entry(service.name()).or_insert(address);
            }
        }
    }
    let rewire = |config: &mut Map<String, Value>| {
        let Some(service) = config.get("service").filter(|service| !service.is_null()) else { return Ok(()) };
        let ServiceReference { name, path, .. } = ServiceReference::deserialize(service)?;
        let Address { url, authority } = addresses
            .get(name.as_str())
            .with_context(|| format!("no Deployment of the release is behind its Service {name}"))?;
        config.remove("service");
        config.insert("url".into(), format!("{url}{}", path.unwrap_or_default()).into());
        config.insert("caBundle".into(), BASE64_STANDARD.encode(authority).into());
        anyhow::Ok(())
    };

    let is_for_pods = |object: &&Object| {
        GROUPS_FOR_PODS.contains(&object.group()) || object.is("", "Service") || object.is("", "ServiceAccount")
    };
    let mut objects: Vec<Object> = release.iter().filter(|object| !is_for_pods(object)).cloned().collect();
    objects.iter_mut().flat_map(Object::client_configs_mut).try_for_each(rewire)?;
    Ok(objects)
}

/// The Services that select a Deployment's pods, each with its ports.
pub fn services_of<'a>(deployment: &Object, release: &'a [Object]) -> Result<Vec<(&'a Object, Vec<ServicePort>)>> {
    let labels = deployment.pod_template()?.metadata.and_then(|metadata| metadata.labels).unwrap_or_default();
    let mut services = Vec::new();
    for service in
        release.iter().filter(|object| object.is("", "Service") && object.namespace() == deployment.namespace())
    {
        let ServiceSpec { selector, ports, .. } = service.parse_spec()?;
        if selector.is_some_and(|selector| selector.iter().all(|(key, value)| labels.get(key) == Some(value))) {
            services.push((service, ports.unwrap_or_default()));
        }
    }
    Ok(services)
}
