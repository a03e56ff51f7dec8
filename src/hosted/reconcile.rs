//! The steps that bring a control plane in line with its object.

use std::{cell::OnceCell, time::Duration};

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    Changes, HostedControlPlane, LABEL, RELIST,
    containers::Serving,
    datastore::{Datastore, shared::Shared},
    exposure::Addresses,
};
use crate::{
    capi::Endpoint,
    certificates::Renew,
    exit::Exit,
    k8s::{Client, Effect},
    manifest::{ObjectId, status},
    plan::{Deletion, Plan, Step, Target},
    report,
};

/// client-go waits up to a minute between two tries.
const UNTIL_EVERY_CLIENT_HAS_TRIED: Duration = Duration::from_secs(75);

pub struct Reconciler {
    client: Client,
    cluster: ObjectId,
    renew: Renew,
    /// Only `provision` has checked the spec against the datastore, so only it changes that, or migrates.
    changes: Option<Changes>,
    exposed: OnceCell<Addresses>,
    datastore: OnceCell<Datastore>,
}

impl Reconciler {
    pub fn new(client: &Client, cluster: &ObjectId, renew: Renew) -> Self {
        let client = client.clone();
        let cluster = cluster.clone();
        Self { client, cluster, renew, changes: None, exposed: OnceCell::new(), datastore: OnceCell::new() }
    }

    pub fn making(self, changes: Changes) -> Self {
        Self { changes: Some(changes), ..self }
    }

    pub fn dropped_addons(&self) -> impl Iterator<Item = &Deletion> {
        self.changes.iter().flat_map(|changes| &changes.addons)
    }

    /// It must come before the new spec, which would leave no word of where the data is.
    pub async fn note_migration(&self) -> Result<()> {
        if let Some(migration) = self.changes.as_ref().and_then(|changes| changes.migration.as_ref()) {
            let live = self.live().await?;
            if live.migration()?.is_none() {
                live.note(migration).await?;
            }
        }
        Ok(())
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.exposed.get().map(|addresses| &addresses.public)
    }

    /// Adds steps that follow all those so far. `with_timeout` gives a step its time limit.
    pub fn plan<'p>(&'p self, plan: &mut Plan<'p>, stage: &str, with_timeout: impl Fn(Step) -> Step) {
        let step = |name: &str| with_timeout(Step::new(stage, name).fails_as(Exit::Machine));
        let earlier = plan.ends();
        // No certificate can be issued before the address is known.
        plan.add(step("Expose the API server").fails_as(Exit::Infrastructure).after(earlier.clone()), self.expose());
        let lost = self.changes.iter().flat_map(|changes| &changes.lost_members);
        let join = step("Give it a place in the datastore").fails_as(Exit::Infrastructure).deleting(lost);
        let upgrade = self.changes.iter().filter_map(|changes| changes.safer_image.as_ref());
        let join = join.details(upgrade.map(|image| format!("upgrade the datastore to {image}")));
        plan.add(join.after(earlier), self.join_datastore());
        let migrates = self.changes.as_ref().filter(|changes| changes.migration.is_some());
        if migrates.is_some() {
            plan.then(step("Migrate its data").fails_as(Exit::Infrastructure), async {
                self.live().await?.migrate(self.datastore()?).await
            });
        }
        plan.then(step("Issue the certificates and roll out the pods"), self.roll_out());
        if let Some(changes) = migrates {
            let leave = step("Leave the other datastore").fails_as(Exit::Infrastructure).deleting(&changes.old_keys);
            plan.then(leave, async { self.live().await?.end_migration().await });
        }
        plan.then(step("Finish its configuration").on(Target::Workload), self.configure());
    }

    /// The steps up to running pods, one after the other.
    pub async fn start(&self) -> Result<Effect> {
        Ok(self.expose().await?.max(self.join_datastore().await?).max(self.roll_out().await?))
    }

    /// All the steps, one after the other.
    pub async fn run(&self) -> Result<Effect> {
        Ok(self.start().await?.max(self.configure().await?))
    }

    async fn live(&self) -> Result<HostedControlPlane> {
        let found =
            HostedControlPlane::find(&self.client, &self.cluster).await?.filter(|found| !found.object.is_deleting());
        found.with_context(|| {
            format!("somebody deleted {}; let `ctl destroy` finish that", super::id_for(&self.cluster))
        })
    }

    async fn expose(&self) -> Result<Effect> {
        let live = self.live().await?;
        let (mut change, addresses) = live.expose().await?;
        if let Some(old) = Endpoint::of(&live.object).filter(|old| live.is_initialized() && *old != addresses.public) {
            anyhow::bail!(
                "nodes know the cluster at {}, and its Service now has {}; pin the old one with `service.address` and `service.port`",
                old.url(),
                addresses.public.url()
            );
        }
        if Endpoint::of(&live.object).as_ref() != Some(&addresses.public) {
            live.client.set_field(&live.object.id(), &["spec", "controlPlaneEndpoint"], &addresses.public).await?;
            change = Effect::Changed;
        }
        self.exposed.get_or_init(|| addresses);
        Ok(change)
    }

    async fn join_datastore(&self) -> Result<Effect> {
        let live = self.live().await?;
        let migrates = self.changes.as_ref().is_some_and(|changes| changes.migration.is_some());
        if !migrates {
            live.ensure_it_is_settled()?;
        }
        live.ensure_datastore_is_not_lost().await?;
        let mut change = Effect::None;
        let shared = Shared::new(&self.client, live.location());
        let mut asked = live.spec.settings.datastore.clone();
        if let Some(changes) = self.changes.as_ref()
            && !live.location().is_external()
        {
            shared.deploy_if_missing(&live.spec).await?;
            if let Some(image) = &changes.safer_image {
                shared.try_out(image).await?;
                asked.image = Some(image.clone());
            }
            // Before the wait for a member that serves, as another image may be what it takes.
            change = shared.converge(&asked, &changes.lost_members).await?;
        }
        let (opened, datastore) = live.open_datastore().await?;
        if !migrates {
            change = change.max(live.join(&datastore).await?);
        }
        self.datastore.get_or_init(|| datastore);
        Ok(change.max(opened))
    }

    fn datastore(&self) -> Result<&Datastore> {
        self.datastore.get().context("there is no datastore")
    }

    fn addresses(&self) -> Result<&Addresses> {
        self.exposed.get().context("the API server has no address")
    }

    async fn roll_out(&self) -> Result<Effect> {
        let live = self.live().await?;
        let datastore = self.datastore()?;
        let (issued, checksum) = live.issue(self.addresses()?, datastore, self.renew).await?;
        let keyed = live.ensure_encryption_key().await?;
        let confined = live.confine().await?;
        let serve = async |serving| {
            let applied =
                live.client.converge_all(&live.workload(&datastore.endpoints, &checksum, serving).await?).await?;
            live.until_rolled_out().await.map(|()| applied)
        };
        // A watch from a version that etcd has yet to reach would stay silent. A client that is refused lists again.
        if live.is_to_relist() {
            serve(Serving::Nobody).await?;
            report::info(format!(
                "The API turns its clients away for {UNTIL_EVERY_CLIENT_HAS_TRIED:?}, so that they drop their caches."
            ));
            tokio::time::sleep(UNTIL_EVERY_CLIENT_HAS_TRIED).await;
            live.annotate(RELIST, None).await?;
        }
        Ok(serve(Serving::Everybody).await?.max(issued).max(keyed).max(confined))
    }

    /// The status comes last, as core and the bootstrap provider take it as leave to start on the workers.
    async fn configure(&self) -> Result<Effect> {
        let live = self.live().await?;
        let change = if live.spec.is_plane { Effect::None } else { live.configure(self.addresses()?).await? };
        let object = &live.object;
        let replicas = live.spec.replicas;
        // The fields of both contracts.
        let mut status = json!({
            "initialized": true,
            "ready": true,
            "initialization": {"controlPlaneInitialized": true},
            "externalManagedControlPlane": true,
            "version": live.spec.version,
            "selector": format!("{LABEL}={}", object.name()),
            "observedGeneration": object.generation(),
            "conditions": [status::new_condition(object, "Available", true, "Available", "")],
        });
        for key in ["replicas", "readyReplicas", "updatedReplicas", "availableReplicas", "upToDateReplicas"] {
            status[key] = replicas.into();
        }
        if object["status"] == status {
            return Ok(change);
        }
        live.client.apply_status(object, status).await?;
        Ok(Effect::Changed)
    }
}
