//! The plan that removes a plane's API server and namespace.

use anyhow::Result;

use super::{EMPTIED, Isolated, LABEL};
use crate::{
    hosted,
    inventory::{self, Until},
    k8s::{Effect, FINGERPRINT},
    manifest::ObjectId,
    plan::{Deletion, Plan, Step},
};

const STAGE: &str = "Teardown";
const REASON: &str = "it goes with the plane";

pub struct PlaneRemoval<'a> {
    plane: &'a Isolated,
    server: Option<Deletion>,
    /// The CRD of hosted control planes, as others may go meanwhile, and then the namespace, by which a rerun finds the plane.
    containers: Vec<Deletion>,
}

impl<'a> PlaneRemoval<'a> {
    /// Writes nothing.
    pub async fn prepare(plane: &'a Isolated) -> Result<Self> {
        let mut server = None;
        if let Some(live) = &plane.server {
            hosted::check_removal(live).await?;
            let deletion = Deletion::of(&live.object, REASON).with_data();
            server = Some(deletion.noting("with its pods, keys and all that the plane has stored"));
        }

        let crd = plane.host.get_metadata(&ObjectId::crd(hosted::CRD)).await?;
        let crd = crd.filter(|crd| crd.annotation(FINGERPRINT).is_some());
        let containers = crd.iter().chain([&plane.namespace]).map(|live| Deletion::of(live, REASON)).collect();
        Ok(Self { plane, server, containers })
    }

    /// What is inside goes with the datastore's keys, so no finalizer in there is waited for.
    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        let plane = self.plane;
        let host = &self.plane.host;
        let step = Step::new(STAGE, "Remove the API server, its data and the controllers");
        plan.then(step.deleting(&self.server), async {
            if let Some(server) = &plane.server {
                host.annotate(&server.object.id(), EMPTIED, "true").await?;
                inventory::prune_one(host, &server.object).await?;
            }
            hosted::release(host, &plane.server_id()).await
        });
        let step = Step::new(STAGE, format!("Delete {}", plane.namespace.id()));
        plan.then(step.deleting(&self.containers), async {
            inventory::prune(host, &self.containers, Until::Gone).await?;
            // A namespace that stays for what others keep in it is no longer a plane.
            host.set_field(&plane.namespace.id(), &["metadata", "labels", LABEL], None::<&str>).await?;
            Ok(Effect::Changed)
        });
        plan
    }
}
