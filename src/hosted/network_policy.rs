//! NetworkPolicies that keep hosted control planes and isolated planes from each other.
//!
//! A tenant's admin can have its API server call any address, by way of a webhook. Pods that belong to no tenant, such
//! as the management cluster's monitoring, keep their access.

use anyhow::Result;
use k8s_openapi::{
    api::networking::v1::{NetworkPolicyIngressRule, NetworkPolicyPeer, NetworkPolicyPort},
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};

use super::{API_PORT, APP, HostedControlPlane, LABEL, konnectivity::AGENT_PORT};
use crate::{
    inventory::PLANE_LABEL,
    k8s::{Cause, Client, Effect},
    manifest::{
        Object,
        selector::{by_key, with_label},
    },
    report,
};

const API_VERSION: &str = "networking.k8s.io/v1";
const KIND: &str = "NetworkPolicy";

fn rule(from: Option<NetworkPolicyPeer>, ports: &[u16]) -> NetworkPolicyIngressRule {
    let port =
        |number: &u16| NetworkPolicyPort { port: Some(IntOrString::Int((*number).into())), ..Default::default() };
    NetworkPolicyIngressRule {
        from: from.map(|peer| vec![peer]),
        ports: (!ports.is_empty()).then(|| ports.iter().map(port).collect()),
    }
}

/// Without `namespaces`, those of the policy's own.
fn pods(pods: LabelSelector, namespaces: Option<LabelSelector>) -> Option<NetworkPolicyPeer> {
    Some(NetworkPolicyPeer { pod_selector: Some(pods), namespace_selector: namespaces, ip_block: None })
}

fn from_pods_of_no_tenant() -> NetworkPolicyIngressRule {
    rule(pods(by_key(LABEL, "DoesNotExist"), Some(by_key(PLANE_LABEL, "DoesNotExist"))), &[])
}

pub fn for_datastore(namespace: &str, name: &str, client_port: u16) -> Object {
    let control_planes = pods(by_key(LABEL, "Exists"), Some(LabelSelector::default()));
    let mut policy = Object::new(API_VERSION, KIND, namespace, name);
    policy.set(&["spec", "podSelector"], with_label(APP, name));
    policy.set(&["spec", "ingress"], [from_pods_of_no_tenant(), rule(control_planes, &[client_port])]);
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
        let own = if self.spec.is_plane { LabelSelector::default() } else { with_label(LABEL, self.object.name()) };
        let rules = [rule(None, &[API_PORT, AGENT_PORT]), rule(pods(own.clone(), None), &[]), from_pods_of_no_tenant()];
        let mut policy = self.part(API_VERSION, KIND, &format!("{}-control-plane", self.object.name()));
        policy.set(&["spec", "podSelector"], own);
        policy.set(&["spec", "ingress"], rules);
        converge(&self.client, &policy, |live| self.owner().has_marked(live)).await
    }
}
