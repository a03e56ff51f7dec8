//! The etcd that `ctl` deploys on first use. It is made once, and from then on only its certificate is renewed.

use anyhow::{Context, Result};
use k8s_openapi::api::{apps::v1::StatefulSetSpec, core::v1::NodeSpec};
use serde_json::json;

use super::Datastore;
use crate::{
    certificates::{Ca, CaRenewal, Certificate, Renew, Status, authority_in},
    controlplane::{Component, LOOPBACK, flags},
    hosted::{exposure::cluster_endpoint, fill, spec::Spec},
    k8s::{Cause, Change, Client, Query, Snapshot},
    manifest::{Object, ObjectId, references, status},
    pki::{KeyType, Subject},
};

pub(super) const PORT: u16 = 2379;
const NAMESPACE: &str = "ctl-system";
const NAME: &str = "ctl-etcd";
const AUTHORITY: &str = "ctl-etcd-ca";
const SERVER: &str = "ctl-etcd-server";
const APP: &str = "app.kubernetes.io/name";
const HOST_NAME: &str = "kubernetes.io/hostname";
const DEFAULT_SIZE: &str = "8Gi";

pub(super) fn pods() -> Query {
    Query::all("", "Pod").within(NAMESPACE).labelled(APP, NAME)
}

fn set_id() -> ObjectId {
    ObjectId::new("apps", "StatefulSet", NAMESPACE, NAME)
}

/// Its CA and its Service.
async fn parts(client: &Client) -> Result<Option<(Object, Object)>> {
    let (authority, service) = (ObjectId::secret(NAMESPACE, AUTHORITY), ObjectId::new("", "Service", NAMESPACE, NAME));
    let (authority, service) = tokio::try_join!(client.get(&authority), client.get(&service))?;
    Ok(authority.zip(service))
}

pub async fn find(client: &Client) -> Result<Option<Datastore>> {
    let (parts, set) = tokio::try_join!(parts(client), async { Ok(client.get_metadata(&set_id()).await?) })?;
    if set.is_none() {
        return Ok(None);
    }
    let (authority, service) = parts.with_context(|| {
        format!("Secret {AUTHORITY} or Service {NAME} is gone from namespace {NAMESPACE}; restore it")
    })?;
    let authority = authority_in(&authority)?;
    // By address, so that a management cluster needs no DNS.
    Ok(Some(Datastore {
        endpoints: vec![cluster_endpoint(&service)?.url()],
        trusted: authority.identity.certificate.clone(),
        authority,
        host: Some(client.clone()),
    }))
}

/// Why the settings cannot be met, if they cannot.
pub async fn problems(client: &Client, spec: &Spec) -> Result<Vec<String>> {
    let settings = &spec.settings.datastore;
    let Some(set) = client.get(&set_id()).await? else {
        return Ok(Vec::from_iter(storage_problem(client, spec).await?));
    };
    let set: StatefulSetSpec = set.parse_at("/spec")?;
    let pod = set.template.spec.unwrap_or_default();
    let claim = set.volume_claim_templates.into_iter().flatten().find_map(|claim| claim.spec).unwrap_or_default();
    let host_path = pod.volumes.into_iter().flatten().find_map(|volume| Some(volume.host_path?.path));
    let size = claim.resources.and_then(|resources| Some(resources.requests?.remove("storage")?.0));
    let mut problems = Vec::new();
    for (key, wanted, actual) in [
        ("datastore.image", &settings.image, pod.containers.into_iter().find_map(|etcd| etcd.image)),
        ("datastore.hostPath", &settings.host_path, host_path),
        ("datastore.storageClass", &settings.storage_class, claim.storage_class_name),
        ("datastore.size", &settings.size, size),
    ] {
        let actual = actual.unwrap_or_default();
        if wanted.as_ref().is_some_and(|wanted| *wanted != actual) {
            let remedy = "write that, or leave it out, or delete it and its claim if it has never run";
            let (key, id) = (spec.name_of(key), set_id());
            problems.push(format!("{key}: {id}, which other clusters may share, has {actual:?}; {remedy}"));
        }
    }
    Ok(problems)
}

async fn storage_problem(client: &Client, spec: &Spec) -> Result<Option<String>> {
    if spec.settings.datastore.host_path.is_some() {
        return Ok(None);
    }
    let classes = client.list(&Query::all("storage.k8s.io", "StorageClass")).await?;
    let is_default = |class: &Object| class.annotation("storageclass.kubernetes.io/is-default-class") == Some("true");
    let lack = match &spec.settings.datastore.storage_class {
        Some(name) if !classes.iter().any(|class| class.name() == name) => format!("StorageClass {name}"),
        None if !classes.iter().any(is_default) => "default StorageClass".into(),
        _ => return Ok(None),
    };
    let [key, class, path] = ["datastore", "datastore.storageClass", "datastore.hostPath"].map(|key| spec.name_of(key));
    Ok(Some(format!("{key}: the management cluster has no {lack}; set {class} to one that it has, or {path}")))
}

fn command() -> Vec<String> {
    let (client_url, peer_url) = (format!("https://{LOOPBACK}:{PORT}"), format!("http://{LOOPBACK}:2380"));
    flags::etcd(NAME, "/data/etcd".as_ref(), "/pki".as_ref(), &client_url, &peer_url)
        .with("listen-client-urls", format!("https://0.0.0.0:{PORT}"))
        .with("listen-metrics-urls", "http://0.0.0.0:2381")
        // The gateway would speak to etcd with the server's own certificate.
        .with("enable-grpc-gateway", "false")
        // A compaction concerns every tenant, so no API server makes one.
        .with("auto-compaction-mode", "periodic")
        .with("auto-compaction-retention", "5m")
        .with("quota-backend-bytes", "4294967296")
        .command(Component::Etcd)
}

/// Every write creates and none overwrites, so two first tenants end with the same datastore.
pub async fn deploy(client: &Client, spec: &Spec) -> Result<()> {
    let settings = &spec.settings.datastore;
    let mut namespace = Object::new("v1", "Namespace", "", NAMESPACE);
    let variables = [("IMAGE", spec.images.etcd.as_str()), ("COMMAND", &json!(command()).to_string())];
    let mut set = fill(include_str!("../../../manifests/hosted/etcd.yaml"), &variables)?.remove(0);
    if let Some(path) = &settings.host_path {
        namespace.set_label("pod-security.kubernetes.io/enforce", "privileged");
        let volume = json!({"name": "data", "hostPath": {"path": path, "type": "DirectoryOrCreate"}});
        references::list(references::place(set.value_mut(), "/spec/template/spec/volumes")).push(volume);
        // The kubelet makes the folder for root. On another node it would be empty.
        set.set(
            &["spec", "template", "spec", "securityContext"],
            json!({"runAsUser": 0, "seccompProfile": {"type": "RuntimeDefault"}}),
        );
        set.set(&["spec", "template", "spec", "nodeSelector", HOST_NAME], choose_node(client).await?);
    } else {
        let size = settings.size.as_deref().unwrap_or(DEFAULT_SIZE);
        let claim = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": settings.storage_class, "resources": {"requests": {"storage": size}}});
        set.set(&["spec", "volumeClaimTemplates"], json!([{"metadata": {"name": "data"}, "spec": claim}]));
    }
    client.create(&namespace).await?;
    let mut service = Object::new("v1", "Service", NAMESPACE, NAME);
    service.set(&["spec"], json!({"selector": {APP: NAME}, "ports": [{"name": "client", "port": PORT}]}));
    client.create(&service).await?;
    ca(CaRenewal::Never).reconcile(client, empty_secret(AUTHORITY), None).await?;
    issue(client, Renew::LeavesWhenDue).await?;
    Ok(client.create(&set).await.map(drop)?)
}

async fn choose_node(client: &Client) -> Result<String> {
    for node in client.list(&Query::all("", "Node")).await?.iter().filter(|node| status::is_ready(node)) {
        let spec: NodeSpec = node.parse_at("/spec")?;
        let is_tainted = spec.taints.iter().flatten().any(|taint| taint.effect != "PreferNoSchedule");
        if let Some(name) = node.label(HOST_NAME).filter(|_| !is_tainted && spec.unschedulable != Some(true)) {
            return Ok(name.into());
        }
    }
    anyhow::bail!("no node of the management cluster is Ready for the datastore")
}

fn ca(renewal: CaRenewal) -> Ca<'static> {
    Ca { name: AUTHORITY, key_type: KeyType::Ecdsa, renewal }
}

fn empty_secret(name: &str) -> Object {
    Object::new("v1", "Secret", NAMESPACE, name)
}

/// etcd reads its certificate anew for each connection, so a renewal needs no restart.
pub async fn issue(client: &Client, renew: Renew) -> Result<Change> {
    let Some((stored, service)) = parts(client).await? else { return Ok(Change::None) };
    let (renewed, stored) = ca(renew.into()).reconcile(client, empty_secret(AUTHORITY), Some(stored)).await?;
    let authority = authority_in(&stored)?;
    let hosts = [LOOPBACK.into(), cluster_endpoint(&service)?.host, format!("{NAME}.{NAMESPACE}.svc")];
    let server = Certificate::new(Subject::server(NAME, &hosts), &authority);
    Ok(server.reconcile(client, empty_secret(SERVER), renew).await?.0.max(renewed))
}

/// None for a user who may not read them.
pub async fn certificates(client: &Client) -> Result<Vec<Status>> {
    let mut statuses = Vec::new();
    for name in [AUTHORITY, SERVER] {
        match client.get(&ObjectId::secret(NAMESPACE, name)).await {
            Err(error) if error.cause == Cause::Access => {}
            found => statuses.extend(found?.map(|secret| Status::of(&secret, "hosted-datastore"))),
        }
    }
    Ok(statuses)
}

pub async fn until_ready(client: &Client) -> Result<()> {
    let obstacle = |seen: &Snapshot| match seen.of_kind("Pod").next() {
        Some(pod) if !pod.is_deleting() && status::is_ready(pod) => None,
        Some(pod) => Some(format!("{}: {}", pod.id(), status::pod_obstacle(pod).unwrap_or_else(|| "not ready".into()))),
        None => Some(format!("{} has no pod yet", set_id())),
    };
    client.until_clear([pods()], obstacle).await
}
