//! NetworkPolicies that keep hosted control planes and isolated planes from each other.
//!
//! A tenant's admin can have its API server call any address, by way of a webhook. Pods that belong to no tenant, such
//! as the management cluster's monitoring, keep their access.

use anyhow::Result;
use serde_json::{Value, json};

use super::{API_PORT, APP, HostedControlPlane, LABEL, konnectivity::AGENT_PORT};
use crate::{
    inventory::PLANE_LABEL,
    k8s::{Cause, Client, Effect},
    manifest::Object,
    report,
};

const API_VERSION: &str = "networking.k8s.io/v1";
const KIND: &str = "NetworkPolicy";

fn selector(key: &str, operator: &str) -> Value {
    json!({"matchExpressions": [{"key": key, "operator": operator}]})
}

fn from_pods_of_no_tenant() -> Value {
    let [namespaces, pods] = [PLANE_LABEL, LABEL].map(|key| selector(key, "DoesNotExist"));
    json!({"from": [{"namespaceSelector": namespaces, "podSelector": pods}]})
}

pub fn for_datastore(namespace: &str, name: &str, client_port: u16) -> Object {
    let control_planes = json!({"namespaceSelector": {}, "podSelector": selector(LABEL, "Exists")});
    let rules = [from_pods_of_no_tenant(), json!({"from": [control_planes], "ports": [{"port": client_port}]})];
    let mut policy = Object::new(API_VERSION, KIND, namespace, name);
    policy.set(&["spec"], json!({"podSelector": {"matchLabels": {APP: name}}, "ingress": rules}));
    policy
}

/// A control plane works without its policy, so a user who may not write one is only warned.
pub async fn converge(client: &Client, policy: &Object, is_ours: impl Fn(&Object) -> bool) -> Result<Effect> {
    let write = async {
        match client.get_like(policy).await? {
            Some(live) if !is_ours(&live) => Ok(None),
            _ => client.converge(policy).await.map(Some),
        }
    };
    let obstacle = match write.await {
        Ok(Some(change)) => return Ok(change),
        Ok(None) => format!("{} is somebody else's", policy.id()),
        Err(error) if error.cause == Cause::Access => error.to_string(),
        Err(error) => return Err(error.into()),
    };
    report::warn(format!("no NetworkPolicy of ctl's keeps other tenants out: {obstacle}"));
    Ok(Effect::None)
}

impl HostedControlPlane {
    /// That of an isolated plane covers its providers too.
    pub(super) async fn confine(&self) -> Result<Effect> {
        let own = if self.spec.is_plane { json!({}) } else { json!({"matchLabels": {LABEL: self.object.name()}}) };
        let public = json!({"ports": [{"port": API_PORT}, {"port": AGENT_PORT}]});
        let rules = [public, json!({"from": [{"podSelector": own}]}), from_pods_of_no_tenant()];
        let mut policy = self.part(API_VERSION, KIND, &format!("{}-control-plane", self.object.name()));
        policy.set(&["spec"], json!({"podSelector": own, "ingress": rules}));
        converge(&self.client, &policy, |live| self.owner().has_marked(live)).await
    }
}
