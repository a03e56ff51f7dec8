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
    source::{self, Pause},
    target::{self, Existing},
};
use crate::{
    capi,
    exit::Exit,
    files, hosted,
    k8s::{Change, Client, Query},
    management::PlaneKind,
    manifest::{self, Object, ObjectId},
    plan::{Deletion, Plan, Step},
    providers::{contract, inventory::ProviderList},
    report,
};

/// Nothing is paused for a backup, so it is read until two readings in a row have the same objects.
const MOST_READINGS: usize = 6;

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
    let (inventory, mut items) = (ProviderList::read(client).await?, BTreeMap::new());
    for namespace in namespaces {
        let selection = Selection { namespace, cluster: only.map(|cluster| cluster.name.as_str()) };
        let graph = source::discover(client, kind, selection, &inventory).await?;
        items.extend(graph.waves.into_iter().flatten().map(|item| (item.object.uid().to_owned(), item)));
    }
    Ok(items)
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
        let (mut skipped, mut resumed) = (BTreeSet::new(), Vec::new());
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
            let runs = |live: &Object| if live.id() == id { !capi::is_paused(live) } else { target::has_started(live) };
            let is_there = live.is_some_and(|live| !target::is_copy(&live, original) || runs(&live));
            if is_there {
                report::info(format!("{id} exists, and stays as it is."));
            }
            skipped.extend((is_there || only.is_some_and(|only| *only != id)).then_some(id));
        }
        let is_skipped = |namespace: &str, name: &str| skipped.contains(&capi::cluster_id(namespace, name));
        let (theirs, ours) =
            (parts_of(&objects, is_skipped), parts_of(&objects, |namespace, name| !is_skipped(namespace, name)));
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
        let graph = Graph::order(objects.into_iter().map(|object| Item { object, is_shared: false }).collect())?;
        Ok(Self { graph, resumed })
    }

    pub fn clusters(&self) -> Vec<ObjectId> {
        self.graph.clusters()
    }

    pub fn read(directory: &Path) -> Result<Self> {
        let mut items = Vec::new();
        for file in crate::config::install::manifest_files(directory)? {
            for object in manifest::parse(&files::read_text(&file)?).with_context(|| file.display().to_string())? {
                let (file, id) = (file.display(), object.id());
                ensure!(!object.uid().is_empty(), "{file}: {id} has no UID, so `move --to-directory` did not write it");
                object.mark_secret_values();
                items.push(Item { object, is_shared: false });
            }
        }
        let graph = Graph::order(items)?;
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
        Exit::Invalid.unless_none("nothing was restored", &target::conflicts(target, secrets).await?)
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        ids(self.graph.objects())
    }

    pub fn plan<'p>(&'p self, target: &'p Client) -> Plan<'p> {
        let mut plan = Plan::default();
        plan.then(Step::new(STAGE, "Create the objects that are missing").details(self.objects()), async {
            target::create(target, &self.graph, Existing::Keep).await.map(|()| Change::Made)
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
                        target.delete_live(&copy).await?;
                    }
                }
                Ok(Change::Made)
            });
        }
        plan.then(Step::new(STAGE, "Resume the target"), async {
            source::set_paused(target, &self.resumed, Pause::Off).await.map(|()| Change::Made)
        });
        plan
    }
}
