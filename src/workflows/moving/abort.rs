//! `move --abort`: undoing a move that has not yet begun to delete from the source.

use anyhow::Result;

use super::{
    Move, STAGE, hosting, ids,
    source::{self, Pause},
    target,
};
use crate::{
    capi::PAUSED_BY_MOVE,
    exit::Exit,
    hosted::HostedControlPlane,
    k8s::{Client, Effect},
    management::Plane,
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step},
};

pub struct Abort<'a> {
    source: &'a Client,
    target: Option<&'a Client>,
    pub paused: Vec<ObjectId>,
    copies: Vec<Object>,
    stopped: Vec<HostedControlPlane>,
}

impl<'a> Abort<'a> {
    /// Writes nothing.
    pub async fn prepare(moving: &Move<'a>, target: Option<&'a Plane>) -> Result<Self> {
        let graph = &moving.graph;
        let target = target.map(|target| &target.client);
        let paused = ids(graph.pausable().filter(|object| object.annotation(PAUSED_BY_MOVE).is_some()));
        let mut is_past_undoing = source::is_being_deleted(graph);
        let mut copies = Vec::new();
        if let Some(target) = target {
            is_past_undoing |= moving.read_journal(target).await?.is_some();
            copies = target::copies(target, graph).await?;
        }
        if is_past_undoing {
            return Err(Exit::Invalid.error(
                "the target has all the objects, and the source may have lost some; run the move again to finish it",
            ));
        }
        let mut stopped = hosting::among(&moving.source.client, graph.leaving())?;
        stopped.retain(HostedControlPlane::is_moving);
        Ok(Self { source: &moving.source.client, target, paused, copies, stopped })
    }

    /// The copies go first, so that no two management clusters ever run one cluster.
    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        if let Some(target) = self.target
            && !self.copies.is_empty()
        {
            let deletions =
                Vec::from_iter(self.copies.iter().map(|copy| Deletion::of(copy, "it is the target's copy")));
            plan.then(Step::new(STAGE, "Delete the copies from the target").deleting(&deletions), async {
                for copy in hosting::among(target, &self.copies)? {
                    copy.give_up_data().await?;
                }
                for copy in &self.copies {
                    source::forget(target, &copy.id(), copy.uid()).await?;
                }
                Ok(Effect::Changed)
            });
        }
        for original in &self.stopped {
            plan.then(Step::new(STAGE, format!("Start {} again", original.object.id())), original.end_move());
        }
        if !self.paused.is_empty() {
            plan.then(Step::new(STAGE, "Resume the source").details(&self.paused), async {
                source::set_paused(self.source, &self.paused, Pause::Off).await.map(|()| Effect::Changed)
            });
        }
        plan
    }
}
