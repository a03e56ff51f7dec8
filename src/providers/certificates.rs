//! `--cert-manager=builtin`: webhook certificates that `ctl` issues itself, from one CA for each provider.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::try_join_all;
use serde_json::Value;

use super::{PROVIDER_LABEL, ROLE_LABEL, cert_manager, inventory::Entry, state};
use crate::{
    certificates::{Ca, CaRenewal, Certificate, Renew, Status, TLS_CRT},
    k8s::{Client, Effect, Query},
    manifest::{ADMISSION_GROUP, CRD, CRD_GROUP, MergePatch, Object, WEBHOOK_KINDS, namespace::INJECT_CA_FROM},
    pki::{Authority, KeyType, Subject},
};

const AUTHORITY: &str = "ca";
const SERVING: &str = "certificate";
/// On a serving Secret, so that it can be renewed without the provider's release at hand.
const HOSTS: &str = "ctl.cluster.x-k8s.io/hosts";
/// Stands in for cert-manager's annotation, so that a cert-manager installed later does not fight us.
const INJECT: &str = "ctl.cluster.x-k8s.io/inject-ca";

/// A certificate that a release asks cert-manager for.
#[derive(Clone)]
pub struct Request {
    pub secret: String,
    hosts: String,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CertificateSpec {
    secret_name: String,
    dns_names: Vec<String>,
    ip_addresses: Vec<String>,
}

/// Takes cert-manager out of a release's objects, and returns what it would have been asked for.
pub fn take_requests(objects: &mut Vec<Object>) -> Result<Vec<Request>> {
    let mut requests = Vec::new();
    for certificate in objects.iter().filter(|object| object.is(cert_manager::GROUP, "Certificate")) {
        let CertificateSpec { secret_name, dns_names, ip_addresses } = certificate.parse_spec()?;
        requests.push(Request { secret: secret_name, hosts: [dns_names, ip_addresses].concat().join(",") });
    }
    objects.retain(|object| object.group() != cert_manager::GROUP);
    for object in objects {
        if object.remove_annotation(INJECT_CA_FROM).is_some() {
            object.set_annotation(INJECT, "true");
        }
    }
    Ok(requests)
}

async fn secrets(client: &Client, entry: &Entry) -> Result<Vec<Object>> {
    let mut secrets =
        client.list(&Query::all("", "Secret").within(&entry.namespace).labelled(PROVIDER_LABEL, &entry.name)).await?;
    secrets.retain(|secret| matches!(secret.label(ROLE_LABEL), Some(AUTHORITY | SERVING)));
    secrets.iter().for_each(Object::mark_secret_values);
    Ok(secrets)
}

pub async fn check(client: &Client, entry: &Entry) -> Result<Vec<Status>> {
    Ok(secrets(client, entry).await?.iter().map(|secret| Status::of(secret, &entry.name)).collect())
}

fn empty_secret(entry: &Entry, name: &str, role: &str) -> Object {
    let mut secret = state::secret(entry, name, role);
    secret.set(&["type"], "kubernetes.io/tls");
    secret
}

/// Issues the certificates that are asked for, missing or due. Controllers load a renewed one without a restart.
pub async fn issue(client: &Client, entry: &Entry, requests: &[Request], renew: Renew) -> Result<Effect> {
    let present = secrets(client, entry).await?;
    // The hosts that each Secret is for. A release's word wins over what was stored.
    let serving = present.iter().filter(|secret| secret.label(ROLE_LABEL) == Some(SERVING));
    let stored: BTreeMap<&str, &str> =
        serving.map(|secret| (secret.name(), secret.annotation(HOSTS).unwrap_or_default())).collect();
    let mut wanted = stored.clone();
    wanted.extend(requests.iter().map(|request| (request.secret.as_str(), request.hosts.as_str())));
    if wanted.is_empty() {
        return Ok(Effect::None);
    }

    let (mut change, authority) = authority(client, entry, &present).await?;
    for (name, hosts) in wanted {
        let mut secret = empty_secret(entry, name, SERVING);
        secret.set_annotation(HOSTS, hosts);
        let renew = if stored.get(name) == Some(&hosts) { renew } else { Renew::Now };
        let hosts: Vec<String> = hosts.split_terminator(',').map(str::to_owned).collect();
        let certificate = Certificate::new(Subject::server("webhook", &hosts), &authority);
        change = change.max(certificate.reconcile(client, secret, renew).await?.0);
    }
    Ok(change)
}

async fn authority(client: &Client, entry: &Entry, present: &[Object]) -> Result<(Effect, Authority)> {
    let name = format!("{}-ctl-{AUTHORITY}", entry.name);
    let stored = present.iter().find(|secret| secret.name() == name).cloned();
    let ca = Ca { name: &name, key_type: KeyType::Ecdsa, renewal: CaRenewal::Always };
    let (change, secret) = ca.reconcile(client, empty_secret(entry, &name, AUTHORITY), stored).await?;
    let load = || {
        ensure!(secret.label(PROVIDER_LABEL) == Some(&entry.name), "ctl did not make it");
        Authority::load(secret.key_pair().context("it needs the keys tls.crt and tls.key")?)
    };
    Ok((change, load().with_context(|| format!("cannot use {}; delete it to get a new CA", secret.id()))?))
}

/// Gives the provider's webhooks and CRDs its CA, wherever they do not have it.
pub async fn inject(client: &Client, entry: &Entry) -> Result<Effect> {
    let secrets = secrets(client, entry).await?;
    let Some(authority) = secrets.iter().find(|secret| secret.label(ROLE_LABEL) == Some(AUTHORITY)) else {
        return Ok(Effect::None);
    };
    let bundle = Value::from(BASE64_STANDARD.encode(authority.secret_value(TLS_CRT).unwrap_or_default()));
    let mut kinds = vec![(CRD_GROUP, CRD), ("apiregistration.k8s.io", "APIService")];
    kinds.extend(WEBHOOK_KINDS.map(|kind| (ADMISSION_GROUP, kind)));
    let query = |&(group, kind)| Query::all(group, kind).labelled(PROVIDER_LABEL, &entry.name);
    let seen = client.snapshot(&Vec::from_iter(kinds.iter().map(query))).await?;
    let of_operator = super::service_operator::installed_crds(client, entry).await?;
    let patches: Vec<_> = seen
        .all()
        .filter(|object| object.annotation(INJECT).is_some())
        .chain(&of_operator)
        .filter_map(|object| Some((object.id(), injection(object, &bundle)?)))
        .collect();
    try_join_all(patches.iter().map(|(id, patch)| client.patch(id, patch))).await?;
    Ok((!patches.is_empty()).into())
}

/// The patch that an object needs, if any. It edits the JSON, as a typed copy would drop fields that we do not know.
fn injection(object: &Object, bundle: &Value) -> Option<MergePatch> {
    let patch = MergePatch::default();
    if object.kind() == "APIService" {
        return (object["spec"]["caBundle"] != *bundle).then(|| patch.spec("caBundle", bundle));
    }
    if object.client_configs().all(|config| config["caBundle"] == *bundle) {
        return None;
    }
    if object.is_crd() {
        return Some(patch.field(&["spec", "conversion", "webhook", "clientConfig", "caBundle"], bundle));
    }
    // A merge patch replaces a list whole.
    let mut injected = object.clone();
    for config in injected.client_configs_mut() {
        config.insert("caBundle".into(), bundle.clone());
    }
    Some(patch.field(&["webhooks"], &injected["webhooks"]))
}

pub async fn renew(client: &Client, entry: &Entry, renew: Renew) -> Result<Effect> {
    Ok(issue(client, entry, &[], renew).await?.max(inject(client, entry).await?))
}
