//! `move --abort`: undoing a move that has not yet begun to delete from the source.

use anyhow::Result;

use super::{
    Move, STAGE, ids,
    source::{self, Pause},
    target,
};
use crate::{
    capi::PAUSED_BY_MOVE,
    exit::Exit,
    k8s::{Change, Client},
    management::Plane,
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step},
};

pub struct Abort<'a> {
    source: &'a Client,
    target: Option<&'a Client>,
    pub paused: Vec<ObjectId>,
    copies: Vec<Object>,
}

impl<'a> Abort<'a> {
    /// Writes nothing.
    pub async fn prepare(moving: &Move<'a>, target: Option<&'a Plane>) -> Result<Self> {
        let (graph, target) = (&moving.graph, target.map(|target| &target.client));
        let paused = ids(graph.pausable().filter(|object| object.annotation(PAUSED_BY_MOVE).is_some()));
        let (mut is_past_undoing, mut copies) = (source::is_being_deleted(graph), Vec::new());
        if let Some(target) = target {
            is_past_undoing |= moving.read_journal(target).await?.is_some();
            copies = target::copies(target, graph).await?;
        }
        if is_past_undoing {
            return Err(Exit::Invalid.error(
                "the target has all the objects, and the source may have lost some; run the move again to finish it",
            ));
        }
        Ok(Self { source: &moving.source.client, target, paused, copies })
    }

    /// The copies go first, so that no two management clusters ever run one cluster.
    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        if let Some(target) = self.target.filter(|_| !self.copies.is_empty()) {
            let deletions =
                Vec::from_iter(self.copies.iter().map(|copy| Deletion::of(copy, "it is the target's copy")));
            plan.then(Step::new(STAGE, "Delete the copies from the target").deleting(&deletions), async {
                for copy in &self.copies {
                    source::forget(target, &copy.id(), copy.uid()).await?;
                }
                Ok(Change::Made)
            });
        }
        if !self.paused.is_empty() {
            plan.then(Step::new(STAGE, "Resume the source").details(&self.paused), async {
                source::set_paused(self.source, &self.paused, Pause::Off).await.map(|()| Change::Made)
            });
        }
        plan
    }
}
