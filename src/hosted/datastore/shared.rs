//! The etcd that `ctl` deploys on first use. It is made once, and from then on only its certificate is renewed.

use anyhow::{Context, Result};
use serde_json::json;

use super::Datastore;
use crate::{
    capi::Endpoint,
    certificates::{Renew, Status},
    config::install::hosted,
    controlplane::LOOPBACK,
    hosted::{
        certificates::{Leaf, authority_in, load_authority, set_pair, status_of},
        fill,
        spec::Spec,
    },
    k8s::{Cause, Change, Client, Query, Seen},
    manifest::{
        Object, ObjectId, references,
        status::{self, Readiness},
    },
    pki::{Authority, KeyType, Subject},
};

pub const PORT: u16 = 2379;
const NAMESPACE: &str = "ctl-system";
const NAME: &str = "ctl-etcd";
const AUTHORITY: &str = "ctl-etcd-ca";
const SERVER: &str = "ctl-etcd-server";
const APP: &str = "app.kubernetes.io/name";
const HOST_NAME: &str = "kubernetes.io/hostname";
const DEFAULT_SIZE: &str = "8Gi";

pub fn pods() -> Query {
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
    let endpoint = Endpoint { host: service.text("/spec/clusterIP").into(), port: PORT }.url();
    Ok(Some(Datastore {
        endpoints: vec![endpoint],
        trusted: authority.identity.certificate.clone(),
        authority,
        through: Some(client.clone()),
    }))
}

/// Why the file's settings cannot be met, if they cannot.
pub async fn problems(client: &Client, settings: &hosted::Datastore) -> Result<Vec<String>> {
    let Some(set) = client.get(&set_id()).await? else {
        if settings.host_path.is_some() {
            return Ok(Vec::new());
        }
        let fits = |class: &Object| match &settings.storage_class {
            Some(name) => class.name() == name,
            None => class.annotation("storageclass.kubernetes.io/is-default-class") == Some("true"),
        };
        let classes = client.list(&Query::all("storage.k8s.io", "StorageClass")).await?;
        let lack = settings
            .storage_class
            .as_ref()
            .map_or_else(|| "default StorageClass".into(), |name| format!("StorageClass {name}"));
        let problem = format!(
            "controlPlane.hosted.datastore: the management cluster has no {lack}; set `storageClass` to one that it has, or `hostPath`"
        );
        return Ok(Vec::from_iter((!classes.iter().any(fits)).then_some(problem)));
    };
    let facts = [
        ("image", &settings.image, "/spec/template/spec/containers/0/image"),
        ("hostPath", &settings.host_path, "/spec/template/spec/volumes/1/hostPath/path"),
        ("storageClass", &settings.storage_class, "/spec/volumeClaimTemplates/0/spec/storageClassName"),
        ("size", &settings.size, "/spec/volumeClaimTemplates/0/spec/resources/requests/storage"),
    ];
    let differing = facts
        .into_iter()
        .filter(|(_, wanted, pointer)| wanted.as_ref().is_some_and(|wanted| wanted != set.text(pointer)));
    let explain = |(key, _, pointer): (&str, _, &str)| {
        format!(
            "controlPlane.hosted.datastore.{key}: {}, which other clusters may share, has {:?}; write that, or remove the key, or delete it and its claim if it has never run",
            set.id(),
            set.text(pointer)
        )
    };
    Ok(differing.map(explain).collect())
}

/// Every write creates and none overwrites, so two first tenants end with the same datastore.
pub async fn deploy(client: &Client, spec: &Spec) -> Result<()> {
    let settings = &spec.settings.datastore;
    let mut namespace = Object::new("v1", "Namespace", "", NAMESPACE);
    let mut set = fill(include_str!("../../../manifests/hosted/etcd.yaml"), &[("IMAGE", &spec.images.etcd)])?.remove(0);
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
    let mut authority = Object::new("v1", "Secret", NAMESPACE, AUTHORITY);
    set_pair(&mut authority, &Authority::generate(AUTHORITY, KeyType::Ecdsa)?.identity);
    let mut service = Object::new("v1", "Service", NAMESPACE, NAME);
    service.set(&["spec"], json!({"selector": {APP: NAME}, "ports": [{"name": "client", "port": PORT}]}));
    tokio::try_join!(client.create(&authority), client.create(&service))?;
    issue(client, Renew::WhenDue, false).await?;
    Ok(client.create(&set).await.map(drop)?)
}

async fn choose_node(client: &Client) -> Result<String> {
    let takes_pods = |node: &&Object| {
        let repels = node.items("/spec/taints").iter().any(|taint| taint["effect"] != "PreferNoSchedule");
        !repels && !node.flag("/spec/unschedulable") && status::is_ready(node)
    };
    let nodes = client.list(&Query::all("", "Node")).await?;
    Ok(nodes
        .iter()
        .filter(takes_pods)
        .find_map(|node| node.label(HOST_NAME))
        .context("no node of the management cluster is Ready for the datastore")?
        .into())
}

/// etcd reads its certificate anew for each connection, so a renewal needs no restart.
pub async fn issue(client: &Client, renew: Renew, renews_authority: bool) -> Result<Change> {
    let Some((authority, service)) = parts(client).await? else { return Ok(Change::None) };
    let authority = load_authority(client, &authority, AUTHORITY, renews_authority).await?;
    let hosts = [LOOPBACK.into(), service.text("/spec/clusterIP").into(), format!("{NAME}.{NAMESPACE}.svc")];
    let leaf = Leaf {
        subject: Subject::server(NAME, &hosts),
        authority: &authority,
        trusted: &authority.identity.certificate,
        server: None,
    };
    Ok(leaf.ensure(client, Object::new("v1", "Secret", NAMESPACE, SERVER), renew).await?.0)
}

pub async fn renew(client: &Client, renew: Renew) -> Result<Change> {
    issue(client, renew, true).await
}

/// None for a user who may not read them.
pub async fn certificates(client: &Client) -> Result<Vec<Status>> {
    let mut statuses = Vec::new();
    for name in [AUTHORITY, SERVER] {
        match client.get(&ObjectId::secret(NAMESPACE, name)).await {
            Err(error) if error.cause == Cause::Access => {}
            found => statuses.extend(found?.map(|secret| status_of(&secret, "hosted-datastore"))),
        }
    }
    Ok(statuses)
}

pub async fn until_ready(client: &Client) -> Result<()> {
    let obstacle = |seen: &Seen| match seen.of_kind("Pod").next() {
        Some(pod) if !pod.is_deleting() && status::is_ready(pod) => None,
        Some(pod) => Some(format!("{}: {}", pod.id(), status::pod_obstacle(pod).unwrap_or_else(|| "not ready".into()))),
        None => Some(format!("{} has no pod yet", set_id())),
    };
    client.view([pods()]).until(|seen| Ok(Readiness::unless(obstacle(seen).as_slice()))).await
}
