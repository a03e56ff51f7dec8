//! The steps that bring a control plane in line with its object.

use std::cell::OnceCell;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{
    ControlPlane, LABEL, TENANT,
    datastore::{Datastore, shared},
    exposure::Addresses,
};
use crate::{
    capi::Endpoint,
    certificates::Renew,
    exit::Exit,
    k8s::{Change, Client},
    manifest::{ObjectId, status},
    plan::{Plan, Step, Target},
};

pub struct Reconciler<'a> {
    client: &'a Client,
    cluster: ObjectId,
    renew: Renew,
    exposed: OnceCell<Addresses>,
    datastore: OnceCell<Datastore>,
}

impl<'a> Reconciler<'a> {
    pub fn new(client: &'a Client, cluster: &ObjectId, renew: Renew) -> Self {
        Self { client, cluster: cluster.clone(), renew, exposed: OnceCell::new(), datastore: OnceCell::new() }
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.exposed.get().map(|addresses| &addresses.public)
    }

    /// Adds steps that follow all those so far. `limited` gives a step its time limit.
    pub fn plan<'p>(&'p self, plan: &mut Plan<'p>, stage: &str, limited: impl Fn(Step) -> Step) {
        let step = |name: &str| limited(Step::new(stage, name).fails_as(Exit::Machine));
        let earlier = plan.ends();
        // No certificate can be issued before the address is known.
        plan.add(step("Expose the API server").fails_as(Exit::Infrastructure).after(earlier.clone()), self.expose());
        plan.add(
            step("Give it a place in the datastore").fails_as(Exit::Infrastructure).after(earlier),
            self.join_datastore(),
        );
        plan.then(step("Issue the certificates and roll out the pods"), self.roll_out());
        plan.then(step("Finish its configuration").on(Target::Workload), self.configure());
    }

    /// The steps up to running pods, one after the other.
    pub async fn start(&self) -> Result<Change> {
        Ok(self.expose().await?.max(self.join_datastore().await?).max(self.roll_out().await?))
    }

    async fn live(&self) -> Result<ControlPlane> {
        let found = ControlPlane::find(self.client, &self.cluster).await?.filter(|found| !found.object.is_deleting());
        found.with_context(|| {
            format!("somebody deleted {}; let `ctl destroy` finish that", super::id_for(&self.cluster))
        })
    }

    async fn expose(&self) -> Result<Change> {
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
            live.client.patch(&live.object.id(), &json!({"spec": {"controlPlaneEndpoint": addresses.public}})).await?;
            change = Change::Made;
        }
        self.exposed.get_or_init(|| addresses);
        Ok(change)
    }

    async fn join_datastore(&self) -> Result<Change> {
        let mut live = self.live().await?;
        let mut datastore = live.datastore().await?;
        let mut change = Change::None;
        if live.spec.settings.datastore.secret.is_none() {
            if datastore.is_none() {
                let all = ControlPlane::list(&live.client, "").await?;
                let has_data_there =
                    |other: &&ControlPlane| other.is_initialized() && other.spec.settings.datastore.secret.is_none();
                if let Some(other) = all.iter().find(has_data_there) {
                    anyhow::bail!(
                        "the shared etcd's StatefulSet is gone, and a new one may lack the data of {}; restore it",
                        other.object.id()
                    );
                }
                shared::deploy(&live.client, &live.spec).await?;
                // Another first tenant may have been quicker, with other settings.
                let problems = shared::problems(&live.client, &live.spec).await?;
                Exit::Infrastructure.unless_none("the datastore is not as asked for", &problems)?;
                datastore = live.datastore().await?;
            }
            (change, ()) =
                tokio::try_join!(shared::issue(&live.client, Renew::LeavesWhenDue), shared::until_ready(&live.client))?;
        }
        let datastore = datastore.context("the datastore was deleted meanwhile")?;
        // Before the user exists, so that `destroy` knows of it whenever we are killed. Only once etcd has answered,
        // so that `destroy` does not need one that never did.
        if live.object.annotation(TENANT).is_none() {
            ensure!(
                !live.is_initialized(),
                "{} has lost its annotation {TENANT}; restore it from the flag --etcd-prefix of its pods",
                live.object.id()
            );
            let name = live.object.uid();
            datastore.has_tenant(name).await?;
            live.client.patch(&live.object.id(), &json!({"metadata": {"annotations": {TENANT: name}}})).await?;
            live = self.live().await?;
        } else if live.tenant_name()? != live.object.uid()
            && let Some(twin) = live.twin().await?
        {
            anyhow::bail!(
                "{} has the same annotation {TENANT} as {twin}, and so the same data; destroy the copy",
                live.object.id()
            );
        }
        let tenant = live.tenant_name()?;
        if !datastore.has_tenant(tenant).await? {
            ensure!(
                !live.is_initialized(),
                "the datastore has lost this cluster's user {tenant}, and so most likely its data; restore the datastore, or destroy the cluster"
            );
            datastore.add_tenant(tenant).await?;
            change = Change::Made;
        }
        self.datastore.get_or_init(|| datastore);
        Ok(change)
    }

    fn addresses(&self) -> Result<&Addresses> {
        self.exposed.get().context("the API server has no address")
    }

    async fn roll_out(&self) -> Result<Change> {
        let (live, datastore) = (self.live().await?, self.datastore.get().context("there is no datastore")?);
        let (issued, checksum) = live.issue(self.addresses()?, datastore, self.renew).await?;
        let applied = live.client.converge_all(&live.workload(&datastore.endpoints, &checksum)?).await?;
        live.until_rolled_out().await?;
        Ok(issued.max(applied))
    }

    /// The status comes last, as core and the bootstrap provider take it as leave to start on the workers.
    async fn configure(&self) -> Result<Change> {
        let live = self.live().await?;
        let change = if live.spec.is_plane { Change::None } else { live.configure(self.addresses()?).await? };
        let (object, replicas) = (&live.object, live.spec.replicas);
        let since = status::condition(object, "Available").map(|available| available.since.to_owned());
        let since = since.unwrap_or_else(|| format!("{:.0}", jiff::Timestamp::now()));
        // The fields of both contracts.
        let mut status = json!({
            "initialized": true,
            "ready": true,
            "initialization": {"controlPlaneInitialized": true},
            "externalManagedControlPlane": true,
            "version": live.spec.version,
            "selector": format!("{LABEL}={}", object.name()),
            "observedGeneration": object.generation(),
            "conditions": [{"type": "Available", "status": "True", "reason": "Available", "message": "", "lastTransitionTime": since}],
        });
        for key in ["replicas", "readyReplicas", "updatedReplicas", "availableReplicas", "upToDateReplicas"] {
            status[key] = replicas.into();
        }
        if object["status"] == status {
            return Ok(change);
        }
        live.client.apply_status(object, status).await?;
        Ok(Change::Made)
    }
}
