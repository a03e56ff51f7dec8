//! The part of `backup restore` that puts a hosted cluster's keys back into a datastore.

use anyhow::Result;

use crate::{
    capi,
    certificates::Renew,
    config::install::{Wait, hosted::Datastore},
    controlplane::data_deletion,
    exit::Exit,
    hosted::{self, HostedControlPlane, Reconciler},
    k8s::Client,
    manifest::ObjectId,
    operation::{Ask, Change, Operation, cluster_subject},
    plan::{Mode, Plan, Step},
    workflows::backup::{Backup, STAGE},
};

pub struct HostedRestore<'a> {
    pub backup: &'a Backup,
    pub cluster: &'a ObjectId,
    pub roll_back: bool,
    /// What the cluster's file asks for, if there is one.
    pub datastore: Option<&'a Datastore>,
}

impl HostedRestore<'_> {
    /// `None` if its datastore has the cluster, and that is to stay so.
    async fn needing_restore(&self, client: &Client) -> Result<Option<HostedControlPlane>> {
        let name = &self.cluster.name;
        let saved = self.backup.get(&hosted::id_for(self.cluster));
        let live = HostedControlPlane::find(client, self.cluster).await?;
        let Some(mut live) = live.filter(|live| saved.is_some_and(|saved| live.is_same_cluster_as(saved))) else {
            let problem = format!("the backup is of an earlier cluster {name}; destroy the present one first");
            return if self.roll_back { Err(Exit::Invalid.error(problem)) } else { Ok(None) };
        };
        live.ensure_it_is_settled()?;
        if let Some(datastore) = self.datastore
            && !live.is_initialized()
        {
            live.spec.settings.datastore = datastore.clone();
        }
        if !self.roll_back && live.is_in_datastore().await? && !live.is_to_relist() {
            return Ok(None);
        }
        if capi::is_hibernated(&live.object) && live.is_initialized() {
            return Err(Exit::Invalid.error(format!("the cluster is hibernated; run `ctl wake {name}` first")));
        }
        let consequence = format!("the data of cluster {name} was not restored; restore it with -f and its file");
        Exit::Invalid.fail_if_any(&consequence, &live.datastore_problems(client).await?)?;
        Ok(Some(live))
    }

    /// For once its objects are there. `client` holds the cluster's lock, or none.
    pub async fn run(&self, client: &Client, operation: &Operation) -> Result<()> {
        let cluster = self.cluster;
        let name = &self.cluster.name;
        if operation.mode == Mode::Preview
            && operation.run_without_a_step(HostedControlPlane::find(client, cluster)).await?.is_none()
        {
            operation.outcome.data(format!("Then the keys of cluster {name} go into its datastore.\n"));
            return Ok(());
        }
        let Some(live) = operation.check("Look for the cluster's data", self.needing_restore(client)).await? else {
            operation
                .outcome
                .summary(format!("The data of cluster {name} stays as it is. --roll-back restores it all the same."));
            return Ok(());
        };
        let keys = self.backup.snapshots.get(cluster);
        let keys = keys
            .ok_or_else(|| Exit::Invalid.error(format!("the backup lacks the data of cluster {name}; use another")))?;
        let has_data = operation.run_without_a_step(live.is_in_datastore()).await?;
        let later_writes = (has_data && self.roll_back).then(|| data_deletion(cluster, self.backup.index.created));

        let with_timeout = |step: Step| step.limit(None, Wait::Api.default_limit(), "--timeout");
        let reconciler = Reconciler::new(client, cluster, Renew::LeavesWhenDue);
        let mut plan = Plan::default();
        plan.then(Step::new(STAGE, "Create its Secrets that are gone"), live.restore_secrets(&self.backup.objects));
        if self.roll_back || !has_data {
            let step = Step::new(STAGE, format!("Stop its pods, and write its keys to {}", live.location()));
            plan.then(
                with_timeout(step.fails_as(Exit::Infrastructure).deleting(&later_writes)),
                live.restore_keys(keys),
            );
        }
        // On another management cluster, its file may have to give it another address.
        let verdict = if live.is_initialized() {
            reconciler.plan(&mut plan, STAGE, with_timeout);
            format!("Cluster {name} is back.")
        } else {
            format!("The datastore has cluster {name}. Run `ctl provision` with its file to start it.")
        };
        operation
            .carry_out(
                Change::new(plan).asking(cluster_subject(cluster), Ask::ForData).locking(client).ending_with(verdict),
            )
            .await
    }

    /// For one of several clusters.
    pub async fn run_locked(&self, plane: &Client, operation: &Operation) -> Result<()> {
        let client = plane.without_lock();
        operation.guard_cluster(&client, self.cluster).await?;
        self.run(&client, operation).await
    }
}
