//! The Secrets that no provider makes for plain Machines: the cluster's CA, its kubeconfig, and bootstrap data.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use serde_json::Value;

use super::{facts::Facts, hooks::Call, record::ClusterRecord};
use crate::{
    capi,
    certificates::{self, Certificate, Renew, authority_in, with_key_pair},
    config::install::Hook,
    files,
    inventory::CREATED,
    k8s::{Client, Effect},
    management::Management,
    manifest::{Object, ObjectId, kubeconfig},
    pki::{self, Identity, Subject},
};

pub fn secret_id(cluster: &ObjectId, purpose: &str) -> ObjectId {
    ObjectId::secret(&cluster.namespace, &format!("{}-{purpose}", cluster.name))
}

/// Labelled because core caches no other Secrets, and owned so that it goes with the Cluster whoever deletes that.
pub fn cluster_secret(cluster: &Object, id: &ObjectId) -> Object {
    let mut secret = Object::new("v1", "Secret", &id.namespace, &id.name);
    secret.set(&["type"], "cluster.x-k8s.io/secret");
    secret.set_owner(cluster);
    secret.set_label(capi::CLUSTER_NAME, cluster.name());
    secret.set_annotation(CREATED, "true");
    secret
}

/// Writes the kubeconfig of a Secret to the asset directory, and returns it. A copy there that lasts longer stays.
pub fn save_kubeconfig(management: &Management, secret: &Object) -> Result<Option<String>> {
    secret.mark_secret_values();
    let Some(text) = secret.secret_text("value") else { return Ok(None) };
    let saved = files::read_text(&management.assets.kubeconfig()).unwrap_or_default();
    if !is_of_kubeadm(secret) || !outlasts(&saved, &text) {
        management.assets.save_kubeconfig(&text)?;
    }
    Ok(Some(text))
}

/// Whether `saved` is `text` with other credentials, which end later.
fn outlasts(saved: &str, text: &str) -> bool {
    let Some((own, other)) = kubeconfig::client_identity(saved).zip(kubeconfig::client_identity(text)) else {
        return false;
    };
    let is_copy = kubeconfig::with_identity(text, &own).is_ok_and(|copy| copy == saved);
    is_copy && pki::expiry(&own.certificate) > pki::expiry(&other.certificate)
}

pub fn ends_within_a_year(file: &Path) -> bool {
    let identity = files::read_text(file).ok().as_deref().and_then(kubeconfig::client_identity);
    let in_a_year = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(366 * 24);
    identity.is_some_and(|identity| pki::expiry(&identity.certificate) < Some(in_a_year))
}

/// Whether the kubeadm control plane provider has issued this kubeconfig.
pub fn is_of_kubeadm(secret: &Object) -> bool {
    secret.owners().any(|owner| owner.kind == "KubeadmControlPlane")
}

/// The kubeconfig with new credentials. `None` unless it has a certificate that the CA in `authority` has signed.
pub fn renewed(text: &str, authority: Option<&Object>) -> Result<Option<String>> {
    let authority = authority.and_then(|secret| authority_in(secret).ok());
    match kubeconfig::client_identity(text).zip(authority) {
        Some((old, authority)) if authority.has_signed(&old.certificate) => {
            kubeconfig::with_identity(text, &authority.issue(Subject::ADMIN)?).map(Some)
        }
        _ => Ok(None),
    }
}

pub fn renewed_if_due(text: &str, authority: Option<&Object>) -> Result<Option<String>> {
    let is_due = |own: Identity| certificates::is_due(&own.certificate, jiff::Timestamp::now());
    if kubeconfig::client_identity(text).is_some_and(is_due) { renewed(text, authority) } else { Ok(None) }
}

/// The kubeconfig that a managed control plane makes for people. Its other one has a token that lasts minutes.
pub async fn users_kubeconfig(client: &Client, cluster: &ObjectId) -> Result<Option<Object>> {
    let Some(live) = client.get(cluster).await? else { return Ok(None) };
    let purpose = match capi::control_plane_of(&live) {
        Some(id) if id.kind.starts_with("Azure") => "kubeconfig-user",
        Some(id) if id.kind.contains("Managed") => "user-kubeconfig",
        _ => return Ok(None),
    };
    Ok(client.get(&secret_id(cluster, purpose)).await?)
}

/// Issues what is missing of the CA and the kubeconfig. A user's own is never replaced.
pub async fn issue(
    management: &Management,
    cluster: &Object,
    new_authority: impl Future<Output = Result<Identity>>,
) -> Result<Effect> {
    let client = management.client();
    let authority_id = secret_id(&management.cluster, "ca");
    let kubeconfig_id = capi::kubeconfig_secret(&management.cluster);
    let (authority, present) = tokio::try_join!(client.get(&authority_id), client.get(&kubeconfig_id))?;
    let server = capi::Endpoint::of(cluster).context("the Cluster has no endpoint")?.url();
    if let Some(secret) = present.filter(|secret| secret.annotation(CREATED).is_none()) {
        return save_kubeconfig(management, &secret).map(|_| Effect::None);
    }
    let authority = match authority {
        Some(secret) => secret,
        None => {
            let secret = with_key_pair(cluster_secret(cluster, &authority_id), &new_authority.await?);
            secret.mark_secret_values();
            client.create(&secret).await?
        }
    };
    let (change, secret) = Certificate::new(Subject::ADMIN, &authority_in(&authority)?)
        .in_kubeconfig(cluster.name(), &server)
        .reconcile(client, cluster_secret(cluster, &kubeconfig_id), Renew::LeavesWhenDue)
        .await?;
    save_kubeconfig(management, &secret).map(|_| change)
}

pub async fn check_names_are_free(management: &Management, roles: impl Iterator<Item = &String>) -> Result<()> {
    for role in roles {
        let id = secret_id(&management.cluster, role);
        let is_free = management.client().get(&id).await?.is_none_or(|secret| secret.annotation(CREATED).is_some());
        anyhow::ensure!(
            is_free,
            "bootstrapData.{role} would overwrite {id}, which ctl did not make; delete it, or drop the role"
        );
    }
    Ok(())
}

/// Stores each role's data, as the hook leaves it, in the Secret `<cluster>-<role>`.
pub async fn store_bootstrap_data(
    management: &Management,
    record: &ClusterRecord,
    cluster: &Object,
    facts: &Facts,
    given: &BTreeMap<String, Vec<u8>>,
) -> Result<Effect> {
    let client = management.client();
    let state = record.state();
    let mut data = given.clone();
    let call = Call::new(management, Hook::BootstrapData, facts, Some(given))?;
    if let Some(call) = &call {
        // The Secrets are the only copy of the hook's answer.
        let stored = try_join_all(state.bootstrap_secrets.difference(&state.retired).map(|id| client.get(id))).await?;
        if call.has_finished(record) && stored.iter().all(Option::is_some) {
            stored.iter().flatten().for_each(Object::mark_secret_values);
            return Ok(Effect::None);
        }
        data.extend(call.rewrite().await?);
    }
    let secret = |(role, value): (&String, &Vec<u8>)| {
        let is_ignition = serde_json::from_slice::<Value>(value).is_ok_and(|json| json.get("ignition").is_some());
        let mut secret = cluster_secret(cluster, &secret_id(&management.cluster, role));
        secret.set_secret_value("value", value);
        secret.set_secret_value("format", if is_ignition { "ignition" } else { "cloud-config" });
        secret.mark_secret_values();
        secret
    };
    let secrets: Vec<Object> = data.iter().map(secret).filter(|secret| !state.retired.contains(&secret.id())).collect();
    check_names_are_free(management, data.keys()).await?;
    let change = client.converge_all(&secrets).await?;
    record
        .edit(|state| state.bootstrap_secrets = data.keys().map(|role| secret_id(&management.cluster, role)).collect());
    match call {
        Some(call) => call.finish(record).await,
        None => record.update(|state| drop(state.hooks.remove(&Hook::BootstrapData))).await.map(|()| change),
    }
}
