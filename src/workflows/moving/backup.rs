//! Restoring the objects that `move --to-directory` saved.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{
    STAGE,
    graph::{Graph, Item},
    ids,
    source::{self, Pause},
    target::{self, Existing},
};
use crate::{
    exit::Exit,
    files,
    k8s::{Change, Client},
    manifest::{self, ObjectId},
    plan::{Plan, Step},
    providers::contract,
};

pub struct Backup(Graph);

impl Backup {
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
        Graph::order(items).map(Self)
    }

    /// What exists is kept, so a Secret of somebody else's would give a new cluster the wrong credentials.
    pub async fn check(&self, target: &Client) -> Result<()> {
        contract::required(target).await?;
        if !target.existing(&ids(self.0.pausable())).await?.is_empty() {
            return Ok(());
        }
        let secrets = self.0.items().filter(|item| item.object.is("", "Secret"));
        Exit::Invalid.unless_none("nothing was restored", &target::conflicts(target, secrets).await?)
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
            source::set_paused(target, &ids(self.0.pausable()), Pause::Off).await.map(|()| Change::Made)
        });
        plan
    }
}
