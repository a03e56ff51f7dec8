//! Moving a namespace's clusters to another management cluster, or through a directory.
//!
//! Nothing is deleted until the target has it all, and a journal there says so. A rerun that finds no journal copies
//! again from the paused source; one that finds it goes on deleting.

mod graph;
mod source;
mod target;

use std::{cell::OnceCell, path::Path};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use self::{
    graph::{Graph, Item, uid},
    target::Existing,
};
use crate::{
    capi,
    exit::{Exit, OrExit},
    files,
    k8s::{Change, Client},
    management::Plane,
    manifest::{self, Object, ObjectId},
    plan::{Plan, Step},
    providers::{contract, inventory::Inventory},
};

const STAGE: &str = "Move";
const CONSEQUENCE: &str = "nothing was moved";
const JOURNAL: &str = "ctl-move";
const JOURNAL_KEY: &str = "journal.json";
const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Journal {
    format_version: u64,
    source: Option<String>,
    /// What the target has copies of, with each one's UID in the source, owners first.
    copied: Vec<Vec<(ObjectId, String)>>,
    paused: Vec<ObjectId>,
}

pub struct Move<'a> {
    source: &'a Plane,
    namespace: &'a str,
    inventory: Inventory,
    /// As found before the pause.
    graph: Graph,
    journal: OnceCell<Journal>,
}

fn ids<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<ObjectId> {
    objects.map(Object::id).collect()
}

impl<'a> Move<'a> {
    /// Finds the objects and checks both sides. A dry run need not have a target, nor clusters that are finished.
    pub async fn prepare(source: &'a Plane, target: Option<&Plane>, namespace: &'a str, dry_run: bool) -> Result<Self> {
        contract::required(&source.client).await?;
        let inventory = Inventory::read(&source.client).await?;
        let graph = source::discover(&source.client, namespace, &inventory).await?;
        let this = Self { source, namespace, inventory, graph, journal: OnceCell::new() };
        let mut problems = Vec::new();
        if let Some(target) = target {
            contract::required(&target.client).await?;
            let (from, to) = tokio::try_join!(source.identity(), target.identity())?;
            let is_same = from.as_ref().map_or(source.client.server() == target.client.server(), |_| from == to);
            Exit::Invalid.unless_none(
                CONSEQUENCE,
                is_same.then(|| "the source and the target are the same cluster".into()).as_slice(),
            )?;
            if let Some(stored) = target.client.get(&this.journal_id()).await? {
                let journal: Journal =
                    files::parse_stored(stored["data"][JOURNAL_KEY].as_str().unwrap_or_default(), FORMAT_VERSION)
                        .with_context(|| format!("cannot use {}", stored.id()))
                        .or_exit(Exit::Management)?;
                let is_foreign = (journal.source != from).then(|| {
                    format!("a move from another cluster into namespace {namespace} is unfinished; run that one again")
                });
                Exit::Invalid.unless_none(CONSEQUENCE, is_foreign.as_slice())?;
                this.journal.get_or_init(|| journal);
                return Ok(this);
            }
            Exit::Management.unless_none(
                CONSEQUENCE,
                &target::missing_providers(&this.inventory, &Inventory::read(&target.client).await?),
            )?;
            problems.extend(target::clashes(&target.client, &this.graph).await?);
        }
        problems
            .extend(source::paused_by_others(&this.graph).chain(source::unfinished(&this.graph).filter(|_| !dry_run)));
        Exit::Invalid.unless_none(CONSEQUENCE, &problems)?;
        Ok(this)
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        match self.journal.get() {
            Some(journal) => journal.copied.iter().flatten().map(|(id, _)| id.clone()).collect(),
            None => ids(self.graph.objects()),
        }
    }

    pub fn clusters(&self) -> Vec<ObjectId> {
        ids(self.graph.objects().filter(|object| object.is(capi::GROUP, "Cluster")))
    }

    fn journal_id(&self) -> ObjectId {
        ObjectId::new("", "ConfigMap", self.namespace, JOURNAL)
    }

    fn plan_pause<'p>(&'p self, plan: &mut Plan<'p>) {
        let paused = ids(self.graph.pausable());
        plan.then(Step::new(STAGE, "Pause the source").details(&paused), async move {
            source::set_paused(&self.source.client, &paused, true).await
        });
    }

    /// The objects as they are now that their controllers rest.
    async fn at_rest(&self) -> Result<Graph> {
        let graph = source::discover(&self.source.client, self.namespace, &self.inventory).await?;
        let newcomer = graph.pausable().find(|object| !capi::is_paused(object)).map(Object::id);
        newcomer.map_or(Ok(graph), |id| {
            Err(anyhow::anyhow!("{id} appeared or was resumed meanwhile; run the command again"))
        })
    }

    /// Without a target, the plan is only good for printing.
    pub fn to_cluster<'p>(&'p self, target: Option<&'p Client>) -> Plan<'p> {
        let (mut plan, source) = (Plan::default(), &self.source.client);
        let target = move || target.context("there is no target");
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
        plan.then(Step::new(STAGE, "Delete the objects from the source"), async move {
            for wave in journal()?.copied.iter().rev() {
                try_join_all(wave.iter().map(|(id, uid)| source::forget(source, id, uid))).await?;
            }
            let is_deleted = |id: &ObjectId| {
                journal().is_ok_and(|journal| journal.copied.iter().flatten().any(|(deleted, _)| deleted == id))
            };
            source::set_paused(
                source,
                &Vec::from_iter(journal()?.paused.iter().filter(|id| !is_deleted(id)).cloned()),
                false,
            )
            .await
        });
        plan.then(Step::new(STAGE, "Resume the target"), async move {
            source::set_paused(target()?, &journal()?.paused, false).await?;
            target()?.delete(&self.journal_id()).await?;
            Ok(Change::Made)
        });
        plan
    }

    async fn copy(&self, target: &Client) -> Result<()> {
        let mut graph = self.at_rest().await?;
        while source::until_unblocked(&self.source.client, &graph).await? {
            graph = self.at_rest().await?;
        }
        target::create(target, &graph, Existing::Overwrite).await?;
        let leaving = |wave: &Vec<Item>| {
            wave.iter()
                .filter(|item| !item.is_shared)
                .map(|item| (item.object.id(), uid(&item.object).into()))
                .collect()
        };
        let journal = Journal {
            format_version: FORMAT_VERSION,
            source: self.source.identity().await?,
            copied: graph.waves.iter().map(leaving).collect(),
            paused: ids(graph.pausable()),
        };
        // With only shared objects there is nothing to delete, and perhaps no namespace to keep a journal in.
        if graph.items().any(|item| item.object.namespace() == self.namespace) {
            let mut stored = Object::new("v1", "ConfigMap", self.namespace, JOURNAL);
            stored.set(&["data", JOURNAL_KEY], serde_json::to_string(&journal)?);
            target.apply(&stored).await?;
        }
        self.journal.get_or_init(|| journal);
        Ok(())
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
                Ok(Change::Made)
            },
        );
        plan.then(Step::new(STAGE, "Resume the source"), async {
            source::set_paused(&self.source.client, &ids(self.graph.pausable()), false).await
        });
        plan
    }
}

/// Objects that `move --to-directory` saved.
pub struct Backup(Graph);

impl Backup {
    pub fn read(directory: &Path) -> Result<Self> {
        let mut items = Vec::new();
        for file in crate::config::install::manifest_files(directory)? {
            for object in manifest::parse(&files::read_text(&file)?).with_context(|| file.display().to_string())? {
                ensure!(
                    !uid(&object).is_empty(),
                    "{}: {} has no UID, so `move --to-directory` did not write it",
                    file.display(),
                    object.id()
                );
                object.mark_secret_values();
                items.push(Item { object, is_shared: false });
            }
        }
        Graph::order(items).map(Self)
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        ids(self.0.objects())
    }

    pub fn plan<'p>(&'p self, target: &'p Client) -> Plan<'p> {
        let mut plan = Plan::default();
        plan.then(
            Step::new(STAGE, "Create the objects that are missing").details(self.objects()),
            target::create(target, &self.0, Existing::Keep),
        );
        plan.then(Step::new(STAGE, "Resume the target"), async {
            source::set_paused(target, &ids(self.0.pausable()), false).await.map(|()| Change::Made)
        });
        plan
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Journal>("move-journal.json", FORMAT_VERSION);
}
