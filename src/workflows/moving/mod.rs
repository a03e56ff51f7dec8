//! Moving a namespace's clusters to another management cluster, or through a directory.
//!
//! Nothing is deleted until the target has it all, and a journal there says so. A rerun that finds no journal copies
//! again from the paused source; one that finds it goes on deleting.

mod abort;
mod graph;
mod hosting;
pub mod run;
mod saved;
mod source;
mod target;

use std::{
    cell::OnceCell,
    collections::{BTreeSet, HashSet},
    path::Path,
};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

pub use self::{abort::Abort, saved::SavedObjects};
use self::{
    graph::{Graph, Item},
    source::Pause,
    target::Existing,
};
use crate::{
    capi,
    cluster::moved,
    exit::{Exit, OrExit},
    files, hosted, inventory,
    k8s::{Client, Effect},
    management::{Plane, PlaneKind},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step},
    providers::{contract, inventory::ProviderList},
    report,
};

const STAGE: &str = "Move";
const CONSEQUENCE: &str = "nothing was moved";
const REASON: &str = "the target has it from then on";
const JOURNAL: &str = "ctl-move";
const JOURNAL_KEY: &str = "journal.json";
const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Journal {
    format_version: u64,
    source: Option<String>,
    /// Set if only this cluster moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cluster: Option<String>,
    /// What the target has copies of, with each one's UID in the source, owners first.
    copied: Vec<Vec<(ObjectId, String)>>,
    paused: Vec<ObjectId>,
}

impl Journal {
    fn clusters(&self) -> BTreeSet<ObjectId> {
        let is_root = |id: &&ObjectId| id.is(capi::GROUP, "Cluster") || id.is(capi::CONTROL_PLANE_GROUP, hosted::KIND);
        let roots = self.copied.iter().flatten().map(|(id, _)| id).filter(is_root);
        roots.map(|id| capi::cluster_id(&id.namespace, &id.name)).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub namespace: &'a str,
    /// `None` for all of the namespace.
    pub cluster: Option<&'a str>,
}

impl std::fmt::Display for Selection<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.cluster {
            Some(name) => write!(formatter, "cluster {}/{name}", self.namespace),
            None => write!(formatter, "namespace {}", self.namespace),
        }
    }
}

/// Which clusters may move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clusters {
    Finished,
    /// For a dry run, and for a cluster that is about to be destroyed.
    InAnyState,
}

pub struct Move<'a> {
    source: &'a Plane,
    kind: PlaneKind,
    selection: Selection<'a>,
    inventory: ProviderList,
    /// As found before the pause.
    graph: Graph,
    takes_newcomers: bool,
    journal: OnceCell<Journal>,
}

fn ids<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<ObjectId> {
    objects.map(Object::id).collect()
}

impl<'a> Move<'a> {
    /// Finds the objects, and changes nothing.
    pub async fn discover(source: &'a Plane, kind: PlaneKind, selection: Selection<'a>) -> Result<Self> {
        hosting::require_cluster_api_or_hosted(&source.client).await?;
        let inventory = ProviderList::read(&source.client).await?;
        let graph = source::discover(&source.client, kind.into(), selection, &inventory).await?;
        Ok(Self { source, kind, selection, inventory, graph, takes_newcomers: false, journal: OnceCell::new() })
    }

    /// For a pivot, whose plan names the cluster and not each of its objects. Controllers add some until the pause.
    pub fn with_newcomers(self) -> Self {
        Self { takes_newcomers: true, ..self }
    }

    pub fn found(&self) -> impl Iterator<Item = &Object> {
        self.graph.objects()
    }

    /// Checks both sides before the source is paused. A dry run need not have a target.
    pub async fn check(&self, target: Option<&Plane>, clusters: Clusters) -> Result<()> {
        let mut problems = Vec::new();
        let hosted = hosting::among(&self.source.client, self.graph.leaving())?;
        if let Some(target) = target {
            let client = &target.client;
            if contract::installed(&self.source.client).await?.is_some() {
                contract::required(client).await?;
            }
            let (from, to) = tokio::try_join!(self.source.identity(), target.identity())?;
            if from.as_ref().map_or(self.source.client.server() == client.server(), |_| from == to) {
                return Exit::Invalid
                    .fail_if_any(CONSEQUENCE, &["the source and the target are the same cluster".into()]);
            }
            if let Some(journal) = self.read_journal(client).await? {
                self.journal.get_or_init(|| journal);
                return Ok(());
            }
            let missing = target::missing_providers(&self.inventory, &ProviderList::read(client).await?);
            Exit::Management.fail_if_any(CONSEQUENCE, &missing)?;
            Exit::Management.fail_if_any(CONSEQUENCE, &target::unready(client, &self.graph).await?)?;
            problems.extend(target::conflicts(client, self.graph.items()).await?);
        }
        if let Some(name) = self.selection.cluster
            && self.clusters().is_empty()
        {
            let id = capi::cluster_id(self.selection.namespace, name);
            let has_arrived = match target {
                Some(target) => !target.client.existing([&id, &hosted::id_for(&id)]).await?.is_empty(),
                None => false,
            };
            problems.extend((!has_arrived).then(|| format!("there is no {id}; check --cluster and -n")));
        }
        if source::is_being_deleted(&self.graph) {
            problems.push("a move to another target has begun to delete these objects; run that one again".into());
        }
        for control_plane in &hosted {
            problems.extend(control_plane.obstacles_to_moving(target.map(|target| &target.client)).await?);
        }
        if clusters == Clusters::Finished && self.kind.always_runs() {
            let addons = source::with_unlisted_secrets(&self.source.client, self.selection).await?;
            let doubt = "may read Secrets that would stay behind; run `ctl provision` once, which lists those";
            problems.extend(addons.iter().map(|addon| format!("{addon} {doubt}")));
        }
        problems.extend(source::paused_by_others(&self.graph));
        if clusters == Clusters::Finished {
            problems.extend(source::unfinished(&self.graph));
        }
        Exit::Invalid.fail_if_any(CONSEQUENCE, &problems)?;
        for (user, ObjectId { namespace, name, .. }) in self.graph.distant_references() {
            report::warn(format!("{user} names {namespace}/{name}, which does not move"));
        }
        source::what_stays(&self.source.client, self.selection).await?.iter().for_each(report::warn);
        Ok(())
    }

    /// The journal of an unfinished move. Its copies are out of date if the source has been resumed since.
    async fn read_journal(&self, target: &Client) -> Result<Option<Journal>> {
        let Some(stored) = target.get(&self.journal_id()).await? else { return Ok(None) };
        let text = stored["data"][JOURNAL_KEY].as_str().unwrap_or_default();
        let journal: Journal = files::parse_stored(text, FORMAT_VERSION)
            .with_context(|| format!("cannot use {}", stored.id()))
            .or_exit(Exit::Management)?;
        if journal.source != self.source.identity().await? {
            let problem =
                format!("a move from another cluster into namespace {} is unfinished", self.selection.namespace);
            Exit::Invalid.fail_if_any(CONSEQUENCE, &[format!("{problem}; run that one again")])?;
        }
        if journal.cluster.as_deref() != self.selection.cluster {
            let other = Selection { cluster: journal.cluster.as_deref(), ..self.selection };
            Exit::Invalid
                .fail_if_any(CONSEQUENCE, &[format!("the move of {other} is unfinished; run that one again")])?;
        }
        let is_copied = |object: &Object| journal.copied.iter().flatten().any(|(_, uid)| uid == object.uid());
        let is_resumed = self.graph.pausable().any(|object| is_copied(object) && !capi::is_paused(object));
        let hosted = hosting::among(&self.source.client, self.graph.objects().filter(|object| is_copied(object)))?;
        let is_restarted = hosted.iter().any(|control_plane| !control_plane.is_moving());
        Ok((!is_resumed && !is_restarted).then_some(journal))
    }

    fn deletions(&self) -> Vec<Deletion> {
        let deletion =
            |(id, uid): &(ObjectId, String)| Deletion { uid: Some(uid.clone()), ..Deletion::named(id, REASON) };
        let objects: Vec<Deletion> = match self.journal.get() {
            Some(journal) => journal.copied.iter().flatten().map(deletion).collect(),
            None => self.graph.leaving().map(|object| Deletion::of(object, REASON)).collect(),
        };
        let with_keys = |deletion: Deletion| match deletion.object.as_ref().is_some_and(|id| id.kind == hosted::KIND) {
            true => deletion.noting("with its pods, and its keys in a datastore of ctl's"),
            false => deletion,
        };
        objects.into_iter().map(with_keys).collect()
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        match self.journal.get() {
            Some(journal) => journal.copied.iter().flatten().map(|(id, _)| id.clone()).collect(),
            None => ids(self.graph.objects()),
        }
    }

    pub fn clusters(&self) -> Vec<ObjectId> {
        self.graph.clusters()
    }

    fn journal_id(&self) -> ObjectId {
        ObjectId::new("", "ConfigMap", self.selection.namespace, JOURNAL)
    }

    fn plan_pause<'p>(&'p self, plan: &mut Plan<'p>) {
        let paused = ids(self.graph.pausable());
        plan.then(Step::new(STAGE, "Pause the source").details(&paused), async move {
            source::set_paused(&self.source.client, &paused, Pause::ForCopying).await
        });
    }

    /// The objects as they are now that their controllers rest.
    async fn at_rest(&self) -> Result<Graph> {
        let graph = source::discover(&self.source.client, self.kind.into(), self.selection, &self.inventory).await?;
        let newcomer = graph.pausable().find(|object| !capi::is_paused(object)).map(Object::id);
        newcomer.map_or(Ok(graph), |id| {
            Err(anyhow::anyhow!("{id} appeared or was resumed meanwhile; run the command again"))
        })
    }

    /// Without a target, the plan is only good for printing.
    pub fn to_cluster<'p>(&'p self, target: Option<&'p Plane>) -> Plan<'p> {
        let mut plan = Plan::default();
        let source = &self.source.client;
        let plane = move || target.context("there is no target");
        let target = move || plane().map(|plane| &plane.client);
        let journal = || self.journal.get().context("the objects were not copied");
        if self.journal.get().is_none() {
            if self.graph.waves.is_empty() {
                return plan;
            }
            self.plan_pause(&mut plan);
            plan.then(Step::new(STAGE, "Copy the objects to the target").details(self.objects()), async move {
                self.copy(target()?).await
            });
        }
        plan.then(Step::new(STAGE, "Delete the objects from the source").deleting(&self.deletions()), async move {
            let Journal { copied, paused, .. } = journal()?;
            let is_copied = |id: &ObjectId| copied.iter().flatten().any(|(other, _)| other == id);
            let is_original = |live: &&Object| copied.iter().flatten().any(|(_, uid)| uid == live.uid());
            let going = ids(source.existing(paused).await?.iter().filter(is_original));
            source::set_paused(source, &going, Pause::ForDeleting).await?;
            for cluster in journal()?.clusters() {
                moved::leave_note(source, &cluster, plane()?).await?;
            }
            for original in hosting::listed(source, copied).await?.iter().filter(|it| is_original(&&it.object)) {
                original.give_up_data().await?;
            }
            let leaving: HashSet<&str> = copied.iter().flatten().map(|(_, uid)| uid.as_str()).collect();
            let shared = self.graph.objects().filter(|object| !leaving.contains(object.uid()));
            let shared = shared.filter(|object| self.graph.leaving().all(|other| other.uid() != object.uid()));
            try_join_all(shared.map(|object| source::disown(source, object, &leaving))).await?;
            for wave in copied.iter().rev() {
                try_join_all(wave.iter().map(|(id, uid)| source::forget(source, id, uid))).await?;
            }
            let staying = Vec::from_iter(paused.iter().filter(|id| !is_copied(id)).cloned());
            source::set_paused(source, &staying, Pause::Off).await
        });
        plan.then(Step::new(STAGE, "Resume the target"), async move {
            for copy in hosting::listed(target()?, &journal()?.copied).await? {
                copy.end_move().await?;
            }
            for cluster in journal()?.clusters() {
                moved::remove_note(target()?, &cluster).await?;
            }
            source::set_paused(target()?, &journal()?.paused, Pause::Off).await?;
            if let Some(stored) = target()?.get_metadata(&self.journal_id()).await? {
                inventory::prune_one(target()?, &stored).await?;
            }
            Ok(Effect::Changed)
        });
        plan
    }

    async fn copy(&self, target: &Client) -> Result<()> {
        let mut graph = self.at_rest().await?;
        while source::until_unblocked(&self.source.client, &graph).await? {
            graph = self.at_rest().await?;
        }
        let planned: HashSet<&str> = self.graph.leaving().map(Object::uid).collect();
        if let Some(newcomer) = graph.leaving().find(|new| !self.takes_newcomers && !planned.contains(new.uid())) {
            anyhow::bail!("{} appeared after the plan was made; run the command again", newcomer.id());
        }
        target::create(target, &graph, Existing::Overwrite).await?;
        hosting::hand_over(&self.source.client, target, &graph).await?;
        let leaving = |wave: &Vec<Item>| {
            wave.iter()
                .filter(|item| !item.is_shared)
                .map(|item| (item.object.id(), item.object.uid().into()))
                .collect()
        };
        let journal = Journal {
            format_version: FORMAT_VERSION,
            source: self.source.identity().await?,
            cluster: self.selection.cluster.map(str::to_owned),
            copied: graph.waves.iter().map(leaving).collect(),
            paused: ids(graph.pausable()),
        };
        // With only shared objects there is nothing to delete, and perhaps no namespace to keep a journal in.
        if graph.items().any(|item| item.object.namespace() == self.selection.namespace) {
            let mut stored = Object::new("v1", "ConfigMap", self.selection.namespace, JOURNAL);
            stored.set(&["data", JOURNAL_KEY], serde_json::to_string(&journal)?);
            target.apply(&stored).await?;
        }
        self.journal.get_or_init(|| journal);
        Ok(())
    }

    /// A directory holds only objects.
    pub fn ensure_none_is_hosted(&self) -> Result<()> {
        let hosted = self.graph.leaving().filter(|object| object.kind() == hosted::KIND);
        let problem =
            |object: &Object| format!("{} has data that no directory holds; use `ctl backup create`", object.id());
        Exit::Invalid.fail_if_any(CONSEQUENCE, &Vec::from_iter(hosted.map(problem)))
    }

    /// Writes the files that `clusterctl move --from-directory` reads, and leaves the source as it was.
    pub fn to_directory<'p>(&'p self, directory: &'p Path) -> Plan<'p> {
        let mut plan = Plan::default();
        self.plan_pause(&mut plan);
        plan.then(
            Step::new(STAGE, format!("Write the objects to {}", directory.display())).details(self.objects()),
            async move {
                for object in self.at_rest().await?.objects() {
                    let name =
                        format!("{}_{}_{}.yaml", object.kind(), object.namespace(), object.name()).replace('/', "_");
                    files::write_private(&directory.join(name), format!("{}\n", **object))?;
                }
                Ok(Effect::Changed)
            },
        );
        plan.then(Step::new(STAGE, "Resume the source"), async {
            source::set_paused(&self.source.client, &ids(self.graph.pausable()), Pause::Off).await
        });
        plan
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Journal>("move-journal.json", FORMAT_VERSION);
}
