//! Objects that have left their plane, in a directory of `move --to-directory` or in a backup, and restoring them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result, ensure};

use super::{
    STAGE, Selection,
    graph::{Graph, Item, parts_of},
    hosting, ids,
    source::{self, Pause, Unowned},
    target::{self, Existing},
};
use crate::{
    capi,
    cluster::moved,
    exit::Exit,
    files, hosted, inventory,
    k8s::{Cause, Client, Effect, Query},
    management::PlaneKind,
    manifest::{self, MergePatch, Object, ObjectId},
    plan::{Deletion, Plan, Step},
    providers::{contract, inventory::ProviderList},
    report,
};

/// Nothing is paused for a backup, so it is read until two readings in a row have the same objects.
const MOST_READINGS: usize = 6;
/// On a cluster or class from its creation until all its parts are there. Without it, no restore touches one.
const RESTORING: &str = "ctl.cluster.x-k8s.io/restoring";

pub struct SavedObjects {
    graph: Graph,
    /// What a restore resumes in the end. Anything else that is paused was so before.
    resumed: Vec<ObjectId>,
}

/// Each namespace that has any, or only the one cluster.
async fn read_plane(client: &Client, kind: PlaneKind, only: Option<&ObjectId>) -> Result<BTreeMap<String, Item>> {
    let roots = [
        (capi::GROUP, "Cluster"),
        (capi::GROUP, "ClusterClass"),
        ("addons.cluster.x-k8s.io", "ClusterResourceSet"),
        (capi::CONTROL_PLANE_GROUP, hosted::KIND),
    ];
    let roots = client.snapshot(&roots.map(|(group, kind)| Query::all(group, kind).metadata_only())).await?;
    let namespaces = match only {
        Some(cluster) => BTreeSet::from([cluster.namespace.as_str()]),
        None => roots.all().map(Object::namespace).chain(["default"]).collect(),
    };
    let inventory = ProviderList::read(client).await?;
    let mut items = BTreeMap::new();
    for namespace in namespaces {
        let selection = Selection { namespace, cluster: only.map(|cluster| cluster.name.as_str()) };
        let is_unsure = !source::with_unlisted_secrets(client, selection).await?.is_empty();
        let unowned = if is_unsure { Unowned::AreCopied } else { kind.into() };
        let graph =
            with_distant_objects(client, source::discover(client, unowned, selection, &inventory).await?).await?;
        items.extend(graph.waves.into_iter().flatten().map(|item| (item.object.uid().to_owned(), item)));
    }
    Ok(items)
}

/// Adds what the objects name in other namespaces, such as an identity and its Secret.
async fn with_distant_objects(client: &Client, mut graph: Graph) -> Result<Graph> {
    let mut sought = BTreeSet::new();
    loop {
        let mut found = Vec::new();
        for (_, id) in graph.distant_references().into_iter().filter(|(_, id)| sought.insert(id.clone())) {
            match client.get(&id).await {
                Err(error) if error.cause == Cause::Access => report::warn(format!("the backup lacks {id}: {error}")),
                read => found.extend(read?.inspect(Object::mark_secret_values)),
            }
        }
        if found.is_empty() {
            return Ok(graph);
        }
        graph.waves.push(found.into_iter().map(|object| Item { object, is_shared: true }).collect());
    }
}

/// Those that a restore finishes last.
fn is_root(object: &Object) -> bool {
    hosted::cluster_behind(object).is_some() || object.is(capi::GROUP, "ClusterClass")
}

fn marked(mut objects: Vec<Object>) -> Result<Graph> {
    objects.iter_mut().filter(|object| is_root(object)).for_each(|root| root.set_annotation(RESTORING, "true"));
    Graph::order(objects.into_iter().map(|object| Item { object, is_shared: false }).collect())
}

impl SavedObjects {
    /// It only reads.
    pub async fn collect(client: &Client, kind: PlaneKind, only: Option<&ObjectId>) -> Result<Vec<Object>> {
        hosting::require_cluster_api_or_hosted(client).await?;
        let mut items = read_plane(client, kind, only).await?;
        for reading in 2..=MOST_READINGS {
            let earlier = std::mem::replace(&mut items, read_plane(client, kind, only).await?);
            if earlier.keys().eq(items.keys()) {
                break;
            }
            if reading == MOST_READINGS {
                report::warn("objects came and went all the while, so a machine that is new may be missing");
            }
        }
        Ok(items.into_values().map(|item| item.object).collect())
    }

    /// Of a backup's objects, those of one cluster or of all, less the clusters that the target runs already.
    pub async fn missing_from(
        target: Option<&Client>,
        mut objects: Vec<Object>,
        only: Option<&ObjectId>,
    ) -> Result<Self> {
        let mut skipped = BTreeSet::new();
        let mut resumed = Vec::new();
        let has_cluster = |id: &ObjectId| objects.iter().any(|object| object.id() == *id);
        for original in &objects {
            let Some(id) = hosted::cluster_behind(original).filter(|id| *id == original.id() || !has_cluster(id))
            else {
                continue;
            };
            let live = match target {
                Some(target) => target.get(&original.id()).await?,
                None => None,
            };
            let is_unfinished = |live: &Object| target::is_copy(live, original) && live.annotation(RESTORING).is_some();
            let is_there = live.is_some_and(|live| !is_unfinished(&live));
            if is_there {
                report::info(format!("{id} exists, and stays as it is."));
            }
            skipped.extend((is_there || only.is_some_and(|only| *only != id)).then_some(id));
        }
        let is_skipped = |namespace: &str, name: &str| skipped.contains(&capi::cluster_id(namespace, name));
        let theirs = parts_of(&objects, is_skipped);
        let ours = parts_of(&objects, |namespace, name| !is_skipped(namespace, name));
        let mut stays = theirs.into_iter().zip(ours).map(|(theirs, ours)| ours || !theirs);
        objects.retain(|_| stays.next().unwrap_or_default());
        for cluster in objects.iter_mut().filter(|object| object.is(capi::GROUP, "Cluster")) {
            if capi::is_paused(cluster) {
                report::warn(format!("{} was paused at the time of the backup, and stays so", cluster.id()));
                continue;
            }
            // No controller may find it before all its parts are there.
            cluster.set(&["spec", "paused"], true);
            resumed.push(cluster.id());
        }
        Ok(Self { graph: marked(objects)?, resumed })
    }

    pub fn clusters(&self) -> Vec<ObjectId> {
        self.graph.clusters()
    }

    pub fn read(directory: &Path) -> Result<Self> {
        let mut objects = Vec::new();
        for file in crate::config::install::manifest_files(directory)? {
            for object in manifest::parse(&files::read_text(&file)?).with_context(|| file.display().to_string())? {
                let file = file.display();
                let id = object.id();
                ensure!(!object.uid().is_empty(), "{file}: {id} has no UID, so `move --to-directory` did not write it");
                object.mark_secret_values();
                objects.push(object);
            }
        }
        let graph = marked(objects)?;
        Ok(Self { resumed: ids(graph.pausable()), graph })
    }

    pub async fn check(&self, target: &Client) -> Result<()> {
        contract::required(target).await?;
        if !target.existing(&ids(self.graph.pausable())).await?.is_empty() {
            return Ok(());
        }
        self.check_secrets(target).await
    }

    /// What exists is kept, so a Secret of somebody else's would give a new cluster the wrong credentials.
    pub async fn check_secrets(&self, target: &Client) -> Result<()> {
        let secrets = self.graph.items().filter(|item| item.object.is("", "Secret"));
        Exit::Invalid.fail_if_any("nothing was restored", &target::conflicts(target, secrets).await?)
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        ids(self.graph.objects())
    }

    pub fn plan<'p>(&'p self, target: &'p Client) -> Plan<'p> {
        let mut plan = Plan::default();
        plan.then(Step::new(STAGE, "Create the objects that are missing").details(self.objects()), async {
            target::create(target, &self.graph, Existing::Keep).await.map(|()| Effect::Changed)
        });
        // A copy cannot be created as being deleted.
        let going = Vec::from_iter(self.graph.objects().filter(|object| object.is_deleting()));
        let deletions =
            going.iter().map(|object| Deletion::named(&object.id(), "it was being deleted when it was saved"));
        if !going.is_empty() {
            let step = Step::new(STAGE, "Delete again what was being deleted").deleting(&Vec::from_iter(deletions));
            plan.then(step, async move {
                for original in going {
                    if let Some(copy) = target.get_like(original).await?.filter(|live| target::is_copy(live, original))
                    {
                        inventory::prune_one(target, &copy).await?;
                    }
                }
                Ok(Effect::Changed)
            });
        }
        plan.then(Step::new(STAGE, "Resume the target"), self.finish(target));
        plan
    }

    /// One that an earlier run has finished may have been paused by a person since.
    async fn finish(&self, target: &Client) -> Result<Effect> {
        let mut unfinished = target.existing(&ids(self.graph.objects().filter(|object| is_root(object)))).await?;
        unfinished.retain(|live| live.annotation(RESTORING).is_some());
        for cluster in unfinished.iter().filter_map(hosted::cluster_behind) {
            moved::remove_note(target, &cluster).await?;
        }
        // The Clusters last, as one that is finished stands for all its parts.
        unfinished.sort_by_key(|live| live.is(capi::GROUP, "Cluster"));
        for id in unfinished.iter().map(Object::id) {
            let patch =
                if self.resumed.contains(&id) { source::pause_patch(&id, Pause::Off) } else { MergePatch::default() };
            target.patch(&id, &patch.annotation(RESTORING, None)).await?;
        }
        Ok(Effect::Changed)
    }
}
