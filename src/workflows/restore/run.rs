//! `backup restore` from start to end: which of its parts a backup and a cluster call for.

use anyhow::{Context, Result};

use super::{Request, Restore, hosted::HostedRestore};
use crate::{
    capi,
    cluster::credentials::secret_id,
    exit::Exit,
    k8s::Client,
    management::{Management, PlaneSelection},
    manifest::Object,
    operation::{Operation, fleet},
    platforms::{self, ClusterContext},
    report,
    workflows::backup::read,
    workload::Workload,
};

pub async fn restore(request: &Request<'_>, operation: &Operation) -> Result<()> {
    let choice = operation.find_if_named(request.cluster).await?;
    if choice.is_none() && request.roll_back {
        return Err(PlaneSelection::unnamed());
    }
    let source = read::source(request.source, choice.as_ref().and_then(|choice| choice.config.as_deref()))?;
    let (backup, place) = read::choose(&source, choice.as_ref().map(|it| &it.cluster), operation).await?;
    report::info(format!("{place} holds {}.", read::describe(&backup, &place, operation)));
    let restore = Restore { request, backup, operation };
    let Some(choice) = choice else { return restore.restore_whole_plane().await };
    if !restore.backup.clusters().contains(&choice.cluster) {
        return Err(
            Exit::Invalid.error(format!("{place} has no {}; `ctl backup verify` lists its clusters", choice.cluster))
        );
    }
    choice.refuse_unfinished_pivot("run `ctl provision`, or choose another --dir")?;
    if choice.platform().runs_on_this_host() || restore.backup.objects.is_empty() {
        return restore.restore_on_this_host(&choice).await;
    }
    Box::pin(restore.restore_named_cluster(&choice)).await
}

impl Restore<'_> {
    async fn restore_whole_plane(&self) -> Result<()> {
        if self.backup.objects.is_empty() && !self.backup.index.snapshots.is_empty() {
            return Err(Exit::Usage.error("this is a backup of a local cluster; say which with -f FILE or --dir DIR"));
        }
        let plane = self.operation.plane_for_provider_changes().await?;
        let objects = self.restore_objects_to_plane(&plane, None).await?;
        self.operation.outcome.summary(objects.verdict);
        // One cluster's failure must not keep the others down.
        let mut results = Vec::new();
        for cluster in &self.backup.hosted_clusters() {
            let hosted = HostedRestore { backup: &self.backup, cluster, roll_back: false, datastore: None };
            results.push(hosted.run_locked(&plane.client, self.operation).await);
        }
        fleet::last_failure(results)
    }

    /// Whether the plane that is meant is the cluster itself, which cannot be asked while its etcd is down.
    async fn plane_is_this_cluster(&self, choice: &PlaneSelection) -> Result<bool> {
        let kubeconfig = &self.operation.connector.choice;
        Ok(match choice.assets.metadata_unless_destroyed() {
            _ if choice.kind.lives_in_directory()
                || self.backup.index.self_managed.as_ref() != Some(&choice.cluster) =>
            {
                false
            }
            Some(metadata) => metadata.management.uid == self.backup.index.origin.uid,
            None if kubeconfig.is_explicit() => {
                Client::new(&kubeconfig.load().await?)?.server() == self.backup.index.origin.server()
            }
            None => true,
        })
    }

    async fn restore_named_cluster(&self, choice: &PlaneSelection) -> Result<()> {
        let operation = self.operation;
        let backup = &self.backup;
        let cluster = &choice.cluster;
        let snapshot = backup.snapshots.get(cluster);
        let platform = backup.get(cluster).map_or(choice.platform(), platforms::of);
        if let Some(snapshot) = snapshot
            && platform.restores_etcd()
            && self.plane_is_this_cluster(choice).await?
        {
            let kind = platform.names().map(|names| names.machine_kind);
            let is_its_machine = |object: &&Object| {
                Some(object.kind()) == kind
                    && object.namespace() == cluster.namespace
                    && object.label(capi::CLUSTER_NAME) == Some(&cluster.name)
            };
            let machines = Vec::from_iter(backup.objects.iter().filter(is_its_machine).cloned());
            let client = backup.client_of(cluster).await?;
            let context =
                ClusterContext { config: choice.config.as_deref(), ..ClusterContext::by_name(&client, cluster) };
            return self.restore_etcd(choice, platform, &context, &client, &machines, snapshot).await;
        }

        let (management, objects) = self.restore_cluster_objects(choice).await?;
        operation.outcome.summary(objects.verdict);
        if backup.hosted_clusters().contains(cluster) {
            let datastore = choice.config.as_ref().and_then(|config| Some(&config.hosted.as_ref()?.datastore));
            let hosted = HostedRestore { backup, cluster, roll_back: self.request.roll_back, datastore };
            return hosted.run(management.client(), operation).await;
        }
        // Its snapshot has Cluster API in it, or lacks what is there now. Either way two planes, or none, would own it.
        let has_pivoted = backup.index.self_managed.as_ref() == Some(cluster) || management.metadata.management.is_self;
        let machines = operation.run_without_a_step(management.context().machines(platform)).await?;
        let snapshot = if has_pivoted || machines.is_empty() { None } else { snapshot };
        let Some(snapshot) = snapshot else {
            let lack = "the backup has no etcd snapshot of the cluster from its time on this plane";
            if self.request.roll_back {
                return Err(Exit::Invalid.error(format!("--roll-back: {lack}")));
            }
            // With its objects there already, only its etcd can have been asked for.
            if !machines.is_empty() && !objects.were_missing {
                let reach =
                    operation.check("Ask the cluster's API", Workload::reach(management.client(), cluster)).await;
                reach.map_err(|error| Exit::Invalid.error(format!("nothing was restored, as {lack}: {error:#}")))?;
            }
            return Ok(());
        };
        let workload = operation.run_without_a_step(self.connect_if_same_ca(&management)).await?;
        self.restore_etcd(choice, platform, &management.context(), &workload.client, &machines, snapshot).await
    }

    /// Refuses a cluster that only has the name of the backup's.
    async fn connect_if_same_ca(&self, management: &Management) -> Result<Workload> {
        let backup = &self.backup;
        let cluster = &management.cluster;
        let client = management.client();
        let authority = secret_id(cluster, "ca");
        let id = capi::kubeconfig_secret(cluster);
        let certificate = |secret: &Object| secret.secret_text("tls.crt");
        if client.get(&authority).await?.as_ref().and_then(certificate) != backup.get(&authority).and_then(certificate)
        {
            return Err(
                Exit::Invalid.error(format!("the backup is of an earlier cluster {}, with another CA", cluster.name))
            );
        }
        let kubeconfig = client.get(&id).await?.and_then(|secret| secret.secret_text("value"));
        Workload::connect(&kubeconfig.with_context(|| format!("there is no kubeconfig in {id}"))?, &id).await
    }
}
