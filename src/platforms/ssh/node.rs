//! A host's Node: taking it out of service, seeing it back, and the labels and taints that `ctl` keeps on it.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::{sync::OnceCell, time::Instant};

use crate::{
    capi::Machine,
    config::install::{Taint, ssh::LabelsAndTaints},
    k8s::{self, ApiError, Cause, Client, Query},
    manifest::{
        MergePatch, Object, ObjectId,
        status::{self, Readiness},
    },
    workload::Workload,
};

const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// Tries again for as long as an API server or a webhook is away, as they are while their own host is worked on.
pub async fn patiently<T, F: Future<Output = Result<Readiness<T>>>>(mut attempt: impl FnMut() -> F) -> Result<T> {
    let is_passing = |error: &anyhow::Error| {
        k8s::may_pass(error) || error.downcast_ref::<ApiError>().is_some_and(|it| it.cause == Cause::Conflict)
    };
    k8s::poll(LONGEST_PAUSE, || {
        let attempt = attempt();
        async move {
            match attempt.await {
                Err(error) if is_passing(&error) => Ok(Readiness::Pending(format!("{error:#}"))),
                outcome => outcome,
            }
        }
    })
    .await
}

/// The cluster's own API. It is reached only once something needs it.
pub struct ClusterApi {
    management: Client,
    cluster: ObjectId,
    workload: OnceCell<Workload>,
}

impl ClusterApi {
    pub fn new(management: &Client, cluster: &ObjectId) -> Self {
        Self { management: management.clone(), cluster: cluster.clone(), workload: OnceCell::new() }
    }

    pub async fn client(&self) -> Result<&Client> {
        let workload = self.workload.get_or_try_init(|| Workload::reach(&self.management, &self.cluster)).await;
        Ok(&workload.context("cannot reach the cluster's API")?.client)
    }

    pub async fn node(&self, name: &str) -> Result<Node<'_>> {
        let client = patiently(async || self.client().await.map(Readiness::Ready)).await?;
        Ok(Node { client, id: ObjectId::new("", "Node", "", name) })
    }
}

pub struct Node<'a> {
    pub client: &'a Client,
    pub id: ObjectId,
}

/// What shows that a Node's status is newer than the work on its host.
pub enum Sign<'a> {
    Version(&'a str),
    Boot(&'a str),
}

impl Node<'_> {
    /// The pods of a cluster's only node have nowhere to go, and stay.
    pub async fn drain(&self, machine: &Object) -> Result<()> {
        let deadline = Machine::of(machine).drain_limit().map(|limit| Instant::now() + limit);
        patiently(async || {
            let is_alone = self.client.list(&Query::all("", "Node").metadata_only()).await?.len() == 1;
            if is_alone || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Readiness::Ready(()));
            }
            Ok(self.client.drain(&self.id).await?)
        })
        .await
    }

    pub async fn uncordon(&self) -> Result<()> {
        patiently(async || Ok(Readiness::Ready(self.client.uncordon(&self.id).await?))).await
    }

    /// The DaemonSets and the static pods that are ready on it now.
    pub async fn ready_services(&self) -> Result<Vec<String>> {
        let pods = patiently(async || Ok(Readiness::Ready(self.client.list(&Query::pods_on(&self.id.name)).await?)));
        Ok(pods.await?.iter().filter(|pod| status::is_ready(pod)).filter_map(service_of).collect())
    }

    /// Until it is Ready, and so are those of `services` that still have a pod on it.
    pub async fn until_healthy(&self, sign: Sign<'_>, services: &[String]) -> Result<()> {
        let (field, wanted) = match sign {
            Sign::Version(version) => ("/status/nodeInfo/kubeletVersion", version),
            Sign::Boot(id) => ("/status/nodeInfo/bootID", id),
        };
        patiently(async || {
            let node = self.client.get(&self.id).await?;
            if !node.is_some_and(|node| status::is_ready(&node) && node.text(field) == wanted) {
                return Ok(Readiness::Pending(format!("{} is not Ready yet", self.id)));
            }
            let mut pods = self.client.list(&Query::pods_on(&self.id.name)).await?;
            pods.retain(|pod| !status::is_ready(pod) && service_of(pod).is_some_and(|it| services.contains(&it)));
            Ok(Readiness::unless(&Vec::from_iter(pods.iter().map(|pod| format!("{} is not ready yet", pod.id())))))
        })
        .await
    }

    /// Takes `old` off it, and puts `new` on. Everybody else's labels and taints stay.
    pub async fn set_labels_and_taints(&self, old: &LabelsAndTaints, new: &LabelsAndTaints) -> Result<()> {
        patiently(async || {
            let Some(node) = self.client.get(&self.id).await? else {
                return Ok(Readiness::Pending(format!("{} has not registered yet", self.id)));
            };
            if let Some(patch) = patch_for(&node, old, new) {
                self.client.patch(&self.id, &patch).await?;
            }
            Ok(Readiness::Ready(()))
        })
        .await
    }
}

/// What keeps a pod on its node through a drain.
fn service_of(pod: &Object) -> Option<String> {
    let owner = pod.owners().find(|owner| owner.kind == "DaemonSet" || owner.kind == "Node")?;
    Some(format!("{}/{}", pod.namespace(), if owner.kind == "Node" { pod.name() } else { &owner.name }))
}

/// `None` if the node is as it should be.
pub fn patch_for(node: &Object, old: &LabelsAndTaints, new: &LabelsAndTaints) -> Option<MergePatch> {
    let mut patch = MergePatch::default();
    for (key, value) in &old.labels {
        if !new.labels.contains_key(key) && node.label(key) == Some(value) {
            patch = patch.label(key, None);
        }
    }
    for (key, value) in new.labels.iter().filter(|(key, value)| node.label(key) != Some(value)) {
        patch = patch.label(key, Some(value));
    }

    let present = node.items("/spec/taints");
    let parse = |value: &serde_json::Value| serde_json::from_value::<Taint>(value.clone()).ok();
    let goes = |taint: Taint| {
        !new.taints.contains(&taint)
            && (old.taints.contains(&taint) || new.taints.iter().any(|it| it.clashes_with(&taint)))
    };
    let mut taints = Vec::from_iter(present.iter().filter(|it| !parse(it).is_some_and(goes)).cloned());
    let missing = new.taints.iter().filter(|taint| !present.iter().any(|it| parse(it).as_ref() == Some(taint)));
    taints.extend(missing.map(|taint| serde_json::json!(taint)));
    if taints != present {
        // The list is written whole, so it must not have changed since it was read.
        patch = patch.spec("taints", taints).field(&["metadata", "resourceVersion"], node.resource_version());
    }
    (!patch.is_empty()).then_some(patch)
}

#[cfg(test)]
#[test]
fn only_our_own_labels_and_taints_come_and_go() {
    use serde_json::json;
    let taint = |key, value| json!({"key": key, "value": value, "effect": "NoSchedule"});
    let node = json!({
        "metadata": {"resourceVersion": "1", "labels": {"theirs": "a", "gone": "a", "edited": "b"}},
        "spec": {"taints": [taint("theirs", "a"), taint("gone", "a"), taint("gpu", "old")]},
    });
    let old = serde_json::from_value(json!({"labels": {"gone": "a", "edited": "a"}, "taints": [taint("gone", "a")]}))
        .unwrap();
    let new = serde_json::from_value(json!({"labels": {"new": "a"}, "taints": [taint("gpu", "new")]})).unwrap();

    let mut patched = node.clone();
    patch_for(&node.into(), &old, &new).unwrap().apply_to(&mut patched);

    assert_eq!(patched["metadata"]["labels"], json!({"theirs": "a", "edited": "b", "new": "a"}));
    assert_eq!(patched["spec"]["taints"], json!([taint("theirs", "a"), taint("gpu", "new")]));
    assert!(patch_for(&patched.into(), &old, &new).is_none());
}
