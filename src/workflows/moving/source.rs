//! The cluster that objects leave: finding them, checking that they can go, pausing them, and deleting them.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use futures::future::try_join_all;
use serde_json::Value;

use super::{
    Selection,
    graph::{Graph, Scope},
};
use crate::{
    addons::AddonRecord,
    capi::{self, PAUSED_BY_MOVE},
    cluster::{ClusterRecord, moved},
    config::{install::addons::AddonTarget, provider::ProviderType},
    inventory,
    k8s::{Client, Query, Snapshot},
    manifest::{CRD, CRD_GROUP, MergePatch, Object, ObjectId, status},
    providers::{MANAGED_LABEL, inventory::ProviderList, service_operator},
    workflows::moving::PlaneKind,
};

const OWNERS: &str = "/metadata/ownerReferences";
const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";
const DELETE_FOR_MOVE: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";

/// The values of [`PAUSED_BY_MOVE`]. Once objects are being deleted, the source cannot be resumed.
const COPYING: &str = "true";
const DELETING: &str = "deleting";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    ForCopying,
    ForDeleting,
    Off,
}

/// What becomes of the namespace's Secrets and ConfigMaps that have no owner, and that nothing names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unowned {
    Stay,
    AreCopied,
}

impl From<PlaneKind> for Unowned {
    /// The embedded plane is given up afterwards, so all that it holds is the cluster's.
    fn from(kind: PlaneKind) -> Self {
        if kind.lives_in_directory() { Self::AreCopied } else { Self::Stay }
    }
}

pub async fn discover(
    client: &Client,
    unowned: Unowned,
    selection: Selection<'_>,
    inventory: &ProviderList,
) -> Result<Graph> {
    let is_chosen = |cluster: &Object| selection.cluster.is_none_or(|name| name == cluster.name());
    let namespace = selection.namespace;
    let crds = Query::all(CRD_GROUP, CRD).with_label(MANAGED_LABEL);
    let clusters = Query::all(capi::GROUP, "Cluster");
    let (mut crds, clusters) = tokio::try_join!(client.list(&crds), client.list(&clusters))?;
    // The operator installs its CRDs itself, without clusterctl's label.
    crds.extend(client.list(&service_operator::crd_query()).await?);
    let (ours, others): (Vec<&Object>, Vec<&Object>) =
        clusters.iter().partition(|cluster| cluster.namespace() == namespace && is_chosen(cluster));
    let staying = others.iter().filter(|cluster| cluster.namespace() == namespace);
    let staying = staying.map(|cluster| cluster.name().to_owned()).collect();
    let classes = |clusters: Vec<&Object>| clusters.into_iter().filter_map(capi::class_of).collect::<Vec<_>>();
    let namespaces: BTreeSet<String> =
        classes(ours).into_iter().map(|class| class.namespace).chain([namespace.into()]).collect();

    let mut queries = BTreeSet::new();
    for crd in &crds {
        let scopes = namespaces.iter().map(|namespace| if crd.crd().is_namespaced() { namespace } else { "" });
        queries.extend(scopes.map(|scope| Query::instances_of(crd).within(scope)));
    }
    let of_providers = inventory
        .entries
        .iter()
        .filter(|entry| entry.kind == ProviderType::Infrastructure)
        .map(|entry| entry.namespace.as_str());
    queries.extend(
        of_providers.chain([namespace]).map(|scope| Query::all("", "Secret").within(scope)).chain([Query::all(
            "",
            "ConfigMap",
        )
        .within(namespace)]),
    );
    let mut objects = try_join_all(queries.iter().map(|query| client.list(query))).await?.concat();
    let lent = classes(others).into_iter().collect();
    let mut scope = Scope { namespace, only: selection.cluster, staying, crds: &crds, lent, ..Scope::default() };
    add_recorded(client, &mut scope, &mut objects).await?;
    objects.retain(|object| !moved::is_note(object));
    let is_loose = |object: &&Object| {
        let is_ours = unowned == Unowned::AreCopied && object.namespace() == namespace && object.group().is_empty();
        is_ours && object.owners().next().is_none() && object.name() != "kube-root-ca.crt"
    };
    scope.borrowed.extend(objects.iter().filter(is_loose).map(Object::id));
    let graph = Graph::select(objects, &scope)?;
    graph.objects().for_each(Object::mark_secret_values);
    Ok(graph)
}

/// Sorts what the clusters' records list into the scope, and reads what `objects` lacks of that.
async fn add_recorded(client: &Client, scope: &mut Scope<'_>, objects: &mut Vec<Object>) -> Result<()> {
    let mut positions: HashMap<ObjectId, usize> = objects.iter().map(Object::id).zip(0..).collect();
    for record in ClusterRecord::list(client, &ClusterRecord::query()).await? {
        let listed = &record.ids() | &record.inventory().borrowed;
        if record.cluster.namespace != scope.namespace || scope.stays(&record.cluster.name) {
            scope.lent.extend(listed);
            continue;
        }
        for id in listed.into_iter().filter(|id| !id.is("", "Namespace") && !has_volume(id)) {
            if !positions.contains_key(&id)
                && let Some(object) = client.get(&id).await?
            {
                positions.insert(id.clone(), objects.len());
                objects.push(object);
            }
            let is_owned = positions.get(&id).is_some_and(|at| record.owns(&objects[*at]));
            if is_owned { &mut scope.owned } else { &mut scope.borrowed }.insert(id);
        }
    }
    for addon in AddonRecord::list(client, &AddonRecord::query().within(scope.namespace)).await? {
        let read = addon.reads_secrets.iter().flatten().map(|name| ObjectId::secret(scope.namespace, name));
        if scope.stays(&addon.cluster.name) { &mut scope.lent } else { &mut scope.borrowed }.extend(read);
    }
    Ok(())
}

fn has_volume(id: &ObjectId) -> bool {
    id.is_volume() || id.is("apps", "StatefulSet")
}

/// Says which volumes and add-ons the clusters have on the source. A move cannot take their data along.
pub async fn what_stays(client: &Client, Selection { namespace, cluster }: Selection<'_>) -> Result<Vec<String>> {
    let moves = |owner: &ObjectId| cluster.is_none_or(|name| name == owner.name);
    let addons = AddonRecord::list(client, &AddonRecord::query().within(namespace)).await?;
    let beside = addons.iter().filter(|record| record.target == AddonTarget::Management && moves(&record.cluster));
    let mut staying = Vec::from_iter(beside.map(|record| record.inventory().owner.to_string()));
    for record in ClusterRecord::list(client, &ClusterRecord::query().within(namespace)).await? {
        let volumes = record.ids().into_iter().filter(|id| has_volume(id) && moves(&record.cluster));
        staying.extend(volumes.map(|id| id.to_string()));
    }
    let describe =
        |what| format!("{what} stays on the source, with its data; `ctl provision` makes it anew on the target");
    Ok(staying.iter().map(describe).collect())
}

/// The add-ons whose records are too old to say which Secrets they read.
pub async fn with_unlisted_secrets(client: &Client, selection: Selection<'_>) -> Result<Vec<String>> {
    let mut addons = AddonRecord::list(client, &AddonRecord::query().within(selection.namespace)).await?;
    addons.retain(|addon| selection.cluster.is_none_or(|name| name == addon.cluster.name));
    addons.retain(|addon| addon.may_read_unlisted_secrets());
    Ok(addons.iter().map(|addon| addon.inventory().owner.to_string()).collect())
}

pub fn is_being_deleted(graph: &Graph) -> bool {
    graph.pausable().any(|object| object.annotation(PAUSED_BY_MOVE) == Some(DELETING))
}

pub fn paused_by_others(graph: &Graph) -> impl Iterator<Item = String> {
    let theirs =
        graph.pausable().filter(|object| capi::is_paused(object) && object.annotation(PAUSED_BY_MOVE).is_none());
    theirs.map(|object| format!("{} is paused, and a move would resume it; resume it first", object.id()))
}

/// A status does not move, so the providers must be able to rebuild it from infrastructure that is finished.
pub fn unfinished(graph: &Graph) -> impl Iterator<Item = String> {
    graph.objects().filter_map(|object| {
        let lack = match object.kind() {
            _ if object.group() != capi::GROUP => return None,
            _ if object.is_deleting() => "is being deleted",
            "Cluster" if !capi::infrastructure_ready(object) => "is still provisioning its infrastructure",
            "Cluster" if !status::condition(object, "ControlPlaneInitialized").is_some_and(|found| found.is_true()) => {
                "has no initialized control plane"
            }
            "Machine" if capi::Machine::of(object).status.node_ref.is_none() => "has no node",
            _ => return None,
        };
        Some(format!("{} {lack}; wait for that", object.id()))
    })
}

pub fn pause_patch(id: &ObjectId, pause: Pause) -> MergePatch {
    let paused = pause != Pause::Off;
    let stage = if pause == Pause::ForDeleting { DELETING } else { COPYING };
    let patch = MergePatch::default().annotation(PAUSED_BY_MOVE, paused.then_some(stage));
    if id.kind == "Cluster" {
        patch.spec("paused", paused.then_some(true))
    } else {
        patch.annotation(capi::PAUSED, paused.then_some(""))
    }
}

pub async fn set_paused(client: &Client, ids: &[ObjectId], pause: Pause) -> Result<()> {
    // A Cluster that resumed before its class would find that paused.
    for kind in if pause == Pause::Off { ["ClusterClass", "Cluster"] } else { ["Cluster", "ClusterClass"] } {
        let of_kind = ids.iter().filter(|id| id.kind == kind);
        try_join_all(of_kind.map(async |id| client.patch(id, &pause_patch(id, pause)).await)).await?;
    }
    Ok(())
}

/// Waits for providers that have asked for time, and says whether any had.
pub async fn until_unblocked(client: &Client, graph: &Graph) -> Result<bool> {
    let is_blocked = |object: &&Object| object.annotation(BLOCK_MOVE).is_some();
    let blocked: Vec<ObjectId> = graph.objects().filter(is_blocked).map(Object::id).collect();
    let obstacles = |seen: &Snapshot| {
        Vec::from_iter(
            blocked
                .iter()
                .filter_map(|id| seen.get(id))
                .filter(is_blocked)
                .map(|object| format!("{} has the annotation {BLOCK_MOVE}", object.id())),
        )
    };
    client.until_clear(Query::covering(&blocked), obstacles).await?;
    Ok(!blocked.is_empty())
}

/// Or else the garbage collector would take what stays along with its owners.
pub async fn disown(client: &Client, staying: &Object, leaving: &HashSet<&str>) -> Result<()> {
    let leaves = |owner: &Value| owner["uid"].as_str().is_some_and(|uid| leaving.contains(uid));
    if !staying.items(OWNERS).iter().any(leaves) {
        return Ok(());
    }
    let Some(live) = client.get_metadata(&staying.id()).await? else { return Ok(()) };
    let others = Vec::from_iter(live.items(OWNERS).iter().filter(|owner| !leaves(owner)));
    Ok(client.set_field(&live.id(), &["metadata", "ownerReferences"], &others).await?)
}

/// Removes an object without its controller removing what it stands for. A newer one of the same name is spared.
pub async fn forget(client: &Client, id: &ObjectId, copied_uid: &str) -> Result<()> {
    let Some(object) = client.get(id).await?.filter(|object| object.uid() == copied_uid) else { return Ok(()) };
    let mut patch = MergePatch::default().annotation(DELETE_FOR_MOVE, Some(""));
    // The operator knows nothing of a move, and would delete what the object stands for in Azure.
    if service_operator::serves(id) {
        patch = patch.annotation(service_operator::RECONCILE_POLICY, Some("skip"));
    }
    client.patch(id, &patch).await?;
    if inventory::prune_one(client, &object).await? && !object.finalizers().is_empty() {
        client.set_field(id, &["metadata", "finalizers"], None::<&str>).await?;
    }
    Ok(())
}
