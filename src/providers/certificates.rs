//! `--cert-manager=builtin`: webhook certificates that `ctl` issues itself, from one CA for each provider.

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::{PROVIDER_LABEL, ROLE_LABEL, cert_manager, inventory::Entry, state};
use crate::{
    certificates::{Renew, Status},
    k8s::{Change, Client, Query},
    manifest::{ADMISSION_GROUP, CRD, CRD_GROUP, Object, WEBHOOK_KINDS, namespace::INJECT_CA_FROM},
    pki::{self, Authority, Identity, KeyType, Subject},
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

/// Takes cert-manager out of a release's objects, and returns what it would have been asked for.
pub fn take_requests(objects: &mut Vec<Object>) -> Vec<Request> {
    let request = |certificate: &Object| {
        let hosts = certificate
            .items("/spec/dnsNames")
            .iter()
            .chain(certificate.items("/spec/ipAddresses"))
            .filter_map(Value::as_str);
        Request { secret: certificate.text("/spec/secretName").into(), hosts: hosts.collect::<Vec<_>>().join(",") }
    };
    let requests = objects.iter().filter(|object| object.is(cert_manager::GROUP, "Certificate")).map(request).collect();
    objects.retain(|object| object.group() != cert_manager::GROUP);
    for object in objects {
        if object.remove("/metadata/annotations", INJECT_CA_FROM).is_some() {
            object.set_annotation(INJECT, "true");
        }
    }
    requests
}

async fn secrets(client: &Client, entry: &Entry) -> Result<Vec<Object>> {
    let mut secrets =
        client.list(&Query::all("", "Secret").within(&entry.namespace).labelled(PROVIDER_LABEL, &entry.name)).await?;
    secrets.retain(|secret| matches!(secret.label(ROLE_LABEL), Some(AUTHORITY | SERVING)));
    secrets.iter().for_each(Object::mark_secret_values);
    Ok(secrets)
}

fn certificate(secret: &Object) -> String {
    secret.secret_text("tls.crt").unwrap_or_default()
}

pub async fn check(client: &Client, entry: &Entry) -> Result<Vec<Status>> {
    let status = |secret: &Object| Status {
        provider: entry.name.clone(),
        namespace: entry.namespace.clone(),
        secret: secret.name().into(),
        expires: pki::expiry(&certificate(secret)),
        due: pki::needs_renewal(&certificate(secret)),
    };
    Ok(secrets(client, entry).await?.iter().map(status).collect())
}

fn tls_secret(entry: &Entry, name: &str, role: &str, identity: &Identity) -> Object {
    let mut secret = state::secret(entry, name, role);
    secret.set(&["type"], "kubernetes.io/tls");
    secret.set_secret_value("tls.crt", &identity.certificate);
    secret.set_secret_value("tls.key", &identity.key);
    secret
}

/// Issues the certificates that are asked for, missing or due. Controllers load a renewed one without a restart.
pub async fn issue(client: &Client, entry: &Entry, requests: &[Request], renew: Renew) -> Result<Change> {
    let present = secrets(client, entry).await?;
    let serving = present.iter().filter(|secret| secret.label(ROLE_LABEL) == Some(SERVING));
    let earlier = serving.filter(|secret| !requests.iter().any(|request| request.secret == secret.name()));
    let earlier = earlier.map(|secret| Request {
        secret: secret.name().into(),
        hosts: secret.annotation(HOSTS).unwrap_or_default().into(),
    });
    let requests: Vec<Request> = earlier.chain(requests.iter().cloned()).collect();
    if requests.is_empty() {
        return Ok(Change::None);
    }

    let name = format!("{}-ctl-{AUTHORITY}", entry.name);
    let stored = present.iter().find(|secret| secret.name() == name).and_then(Object::key_pair);
    let is_sound = stored.as_ref().is_some_and(|identity| !pki::needs_renewal(&identity.certificate));
    let authority = match stored {
        Some(identity) if is_sound => Authority::load(identity),
        Some(identity) => Authority::renew(&name, &identity.key),
        None => Authority::generate(&name, KeyType::Ecdsa),
    };
    let authority = authority
        .with_context(|| format!("cannot use Secret {}/{name}; delete it to get a new CA", entry.namespace))?;
    let mut updates = Vec::from_iter((!is_sound).then(|| tls_secret(entry, &name, AUTHORITY, &authority.identity)));
    for Request { secret: name, hosts } in &requests {
        let is_current = |secret: &Object| {
            let has_this_ca = secret.secret_text("ca.crt").as_ref() == Some(&authority.identity.certificate);
            secret.name() == name
                && secret.annotation(HOSTS) == Some(hosts)
                && has_this_ca
                && !pki::needs_renewal(&certificate(secret))
        };
        if renew == Renew::Now || !present.iter().any(is_current) {
            let names: Vec<String> = hosts.split_terminator(',').map(str::to_owned).collect();
            let mut secret = tls_secret(entry, name, SERVING, &authority.issue(Subject::server("webhook", &names))?);
            secret.set_secret_value("ca.crt", &authority.identity.certificate);
            secret.set_annotation(HOSTS, hosts);
            updates.push(secret);
        }
    }
    // In order, so that no certificate is ever stored whose CA is not.
    for secret in &updates {
        client.apply(secret).await?;
    }
    Ok((!updates.is_empty()).into())
}

/// Gives the provider's webhooks and CRDs its CA, wherever they do not have it.
pub async fn inject(client: &Client, entry: &Entry) -> Result<Change> {
    let secrets = secrets(client, entry).await?;
    let Some(authority) = secrets.iter().find(|secret| secret.label(ROLE_LABEL) == Some(AUTHORITY)) else {
        return Ok(Change::None);
    };
    let bundle = Value::from(BASE64_STANDARD.encode(certificate(authority)));
    let kinds = WEBHOOK_KINDS
        .map(|kind| (ADMISSION_GROUP, kind))
        .into_iter()
        .chain([(CRD_GROUP, CRD), ("apiregistration.k8s.io", "APIService")]);
    let seen = client
        .snapshot(&Vec::from_iter(
            kinds.map(|(group, kind)| Query::all(group, kind).labelled(PROVIDER_LABEL, &entry.name)),
        ))
        .await?;
    let patches: Vec<_> = seen
        .all()
        .filter(|object| object.annotation(INJECT).is_some())
        .filter_map(|object| Some((object.id(), injection(object, &bundle)?)))
        .collect();
    try_join_all(patches.iter().map(|(id, patch)| client.patch(id, patch))).await?;
    Ok((!patches.is_empty()).into())
}

fn injection(object: &Object, bundle: &Value) -> Option<Value> {
    let lacks_it = |config: &Value| config.is_object() && config["caBundle"] != *bundle;
    if object.is_crd() {
        let patch = json!({"spec": {"conversion": {"webhook": {"clientConfig": {"caBundle": bundle}}}}});
        return lacks_it(&object["spec"]["conversion"]["webhook"]["clientConfig"]).then_some(patch);
    }
    if object.kind() == "APIService" {
        return lacks_it(&object["spec"]).then(|| json!({"spec": {"caBundle": bundle}}));
    }
    let mut webhooks = object.items("/webhooks").to_vec();
    let mut lacking = webhooks
        .iter_mut()
        .filter_map(|webhook| webhook.get_mut("clientConfig"))
        .filter(|config| lacks_it(config))
        .peekable();
    lacking.peek()?;
    lacking.for_each(|config| config["caBundle"] = bundle.clone());
    Some(json!({"webhooks": webhooks}))
}

pub async fn renew(client: &Client, entry: &Entry, renew: Renew) -> Result<Change> {
    Ok(issue(client, entry, &[], renew).await?.max(inject(client, entry).await?))
}
