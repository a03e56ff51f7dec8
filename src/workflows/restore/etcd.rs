//! The part of `backup restore` that puts the etcd of a control plane on machines back to a snapshot.

use anyhow::Result;

use super::Restore;
use crate::{
    capi,
    cluster::status,
    controlplane::{Recovery, data_deletion},
    exit::Exit,
    files,
    health::Health,
    k8s::Client,
    management::{OpenFor, PlaneSelection},
    manifest::Object,
    operation::{Ask, Change, cluster_subject},
    plan::{Plan, Step},
    platforms::{ClusterContext, Infrastructure, RecoveryInput},
    report,
    workflows::backup::{STAGE, Snapshot},
    workload::Workload,
};

impl Restore<'_> {
    /// `machines` are the cluster's objects of the platform's own kind.
    pub(super) async fn restore_etcd(
        &self,
        choice: &PlaneSelection,
        platform: &dyn Infrastructure,
        cluster: &ClusterContext<'_>,
        workload: &Client,
        machines: &[Object],
        snapshot: &Snapshot,
    ) -> Result<()> {
        let sources = self.operation.sources_with(choice.bundle()).await?;
        let input = RecoveryInput {
            workload,
            machines,
            objects: &self.backup.objects,
            bundle: sources.bundle(),
            programs: None,
            snapshot,
            created: self.backup.index.created,
        };
        let recovery = platform.recovery(cluster, &self.operation.host_access(), input).await?;
        self.roll_back_if_needed(&*recovery, choice, cluster.client, workload, Plan::default()).await
    }

    /// For a cluster whose machines are processes on this host. Its backup is only a snapshot.
    pub(super) async fn restore_on_this_host(&self, choice: &PlaneSelection) -> Result<()> {
        let operation = self.operation;
        let cluster = &choice.cluster;
        let platform = choice.platform();
        let snapshot = match self.backup.snapshots.get(cluster) {
            Some(snapshot) if platform.runs_on_this_host() && self.backup.objects.is_empty() => snapshot,
            _ => return Err(Exit::Invalid.error("only one of the backup and the cluster is of platform local")),
        };
        let programs = choice.assets.metadata_unless_destroyed().and_then(|metadata| metadata.programs);
        if programs.is_none() {
            return Err(
                Exit::Invalid.error("the cluster is gone; provision it anew, and then restore with --roll-back")
            );
        }
        let management = operation.open(choice, OpenFor::Changing).await?;
        let connect = async {
            if management.client().get(cluster).await?.as_ref().is_some_and(capi::is_hibernated) {
                return Err(
                    Exit::Invalid.error(format!("the cluster is hibernated; run `ctl wake {}` first", cluster.name))
                );
            }
            Workload::connect(&files::read_text(&choice.assets.kubeconfig())?, &capi::kubeconfig_secret(cluster)).await
        };
        let workload = operation.run_without_a_step(connect).await?;
        let input = RecoveryInput {
            workload: &workload.client,
            machines: &[],
            objects: &[],
            bundle: None,
            programs,
            snapshot,
            created: self.backup.index.created,
        };
        let recovery = platform.recovery(&management.context(), &operation.host_access(), input).await?;
        let mut start = Plan::default();
        start.then(Step::new(STAGE, "Start the cluster").fails_as(Exit::Machine), async {
            management.close().await;
            platform.until_running(operation.open(choice, OpenFor::Starting).await?.client()).await?;
            workload.until_answering().await
        });
        self.roll_back_if_needed(&*recovery, choice, management.client(), &workload.client, start).await
    }

    async fn roll_back_if_needed(
        &self,
        recovery: &dyn Recovery,
        choice: &PlaneSelection,
        management: &Client,
        workload: &Client,
        afterwards: Plan<'_>,
    ) -> Result<()> {
        if !self.should_roll_back(workload, recovery).await? {
            return Ok(());
        }
        let cluster = &choice.cluster;
        let programs = self.operation.sources_with(choice.bundle()).await?.programs();
        let mut plan = recovery.plan(STAGE, &data_deletion(cluster, self.backup.index.created), &programs);
        plan.append(afterwards);
        let change = Change::new(plan).asking(cluster_subject(cluster), Ask::Always).locking(management);
        self.operation.carry_out(change.ending_with(recovery.verdict(&cluster.name))).await
    }

    /// Whether the cluster's etcd is to go back to the snapshot.
    async fn should_roll_back(&self, workload: &Client, recovery: &dyn Recovery) -> Result<bool> {
        const OVERRIDE: &str = "--roll-back restores it all the same";
        if self.request.roll_back || recovery.is_unfinished() {
            return Ok(true);
        }
        let operation = self.operation;
        operation.outcome.field("changed", operation.engine.changed_anything());
        let Health::Broken(silence) = operation.check("Ask the cluster's API", status::api_health(workload)).await?
        else {
            operation.outcome.summary(format!("The cluster's API answers, so its etcd stays as it is. {OVERRIDE}."));
            return Ok(false);
        };
        let finding = match operation.check("Ask etcd's members", recovery.quorum()).await? {
            Health::Broken(seen) => {
                report::info(format!("Its etcd has lost its quorum: {seen}."));
                return Ok(true);
            }
            Health::Healthy => "its etcd has a quorum".into(),
            Health::Unknown(seen) => format!("its etcd may have a quorum, or regain one ({seen})"),
        };
        Err(Exit::Invalid.error(format!(
            "nothing was restored: the cluster's API does not answer ({silence}), but {finding}; {}. {OVERRIDE}",
            recovery.other_remedy()
        )))
    }
}
