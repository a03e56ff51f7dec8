//! Fits a provider's release to an API server that runs none of its pods.

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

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
    let rewire = |config: &mut Value| {
        let Some(name) = config["service"]["name"].as_str() else { return Ok(()) };
        let found = release
            .iter()
            .filter(|object| services_of(object, release).any(|service| service.name() == name))
            .find_map(&address);
        let Address { url, authority } =
            found.with_context(|| format!("no Deployment of the release is behind its Service {name}"))?;
        let path = config["service"]["path"].as_str().unwrap_or_default();
        *config = json!({"url": format!("{url}{path}"), "caBundle": BASE64_STANDARD.encode(authority)});
        anyhow::Ok(())
    };
    let is_for_pods = |object: &&Object| {
        GROUPS_FOR_PODS.contains(&object.group()) || object.is("", "Service") || object.is("", "ServiceAccount")
    };
    let mut objects: Vec<Object> = release.iter().filter(|object| !is_for_pods(object)).cloned().collect();
    for object in &mut objects {
        object.value_mut().pointer_mut("/spec/conversion/webhook/clientConfig").map(rewire).transpose()?;
        object
            .items_mut("/webhooks")
            .iter_mut()
            .filter_map(|webhook| webhook.get_mut("clientConfig"))
            .try_for_each(rewire)?;
    }
    Ok(objects)
}

/// Whether an object is of a provider's own kind, and so cannot be stored before the controllers run.
pub fn needs_webhooks(object: &Object) -> bool {
    object.group().contains('.') && !object.group().ends_with(".k8s.io")
}

/// The Services that select a Deployment's pods.
pub fn services_of<'a>(deployment: &'a Object, release: &'a [Object]) -> impl Iterator<Item = &'a Object> {
    let labels = &deployment["spec"]["template"]["metadata"]["labels"];
    release.iter().filter(move |service| {
        let selector = service["spec"]["selector"]
            .as_object()
            .filter(|_| service.is("", "Service") && deployment.is("apps", "Deployment"));
        service.namespace() == deployment.namespace()
            && selector.is_some_and(|selector| selector.iter().all(|(key, value)| labels[key] == *value))
    })
}
