//! How platform `local` answers the rest of `ctl`.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, ensure};
use futures::future::BoxFuture;
use tempfile::TempPath;

use super::{
    api::{self, LOCAL_CLUSTER, LOCAL_MACHINE},
    certificates::Processes,
    controllers::Controllers,
    infrastructure,
    recovery::{self, LocalRecovery},
    runner, template, workers,
};
use crate::{
    capi,
    config::install::{InstallConfig, LOCAL},
    controlplane::{ControlPlane, Recovery, machine::KubeadmMachine},
    exit::Exit,
    k8s::{Client, Effect},
    manifest::Object,
    platforms::{ClusterContext, HostAccess, Infrastructure, Intent, Names, Objects, RecoveryInput},
    process::os,
    repository::programs::{DEFAULT_VERSION, Package, PackageName, ProgramSources, Programs},
    version::Version,
};

const NO_FOLDER: &str = "a local cluster needs its asset directory; pass --dir";

pub struct Local;

#[async_trait::async_trait(?Send)]
impl Infrastructure for Local {
    fn names(&self) -> Option<Names> {
        Some(Names { platform: LOCAL, cluster_kind: LOCAL_CLUSTER, machine_kind: LOCAL_MACHINE })
    }

    fn runs_on_this_host(&self) -> bool {
        true
    }

    fn has_own_core(&self) -> bool {
        true
    }

    fn objects(&self, config: &InstallConfig, has_cluster: bool) -> Result<Option<Objects>> {
        if has_cluster {
            ensure!(
                !config.has_local_workers() && config.image_archives.is_empty() && config.machine_network.is_none(),
                "manifests: they hold the Cluster, so compute, images and machineNetwork cannot be applied; remove those, or that Cluster"
            );
            return Ok(Some(Objects::default()));
        }
        let workers = template::workers(config)?;
        Ok(Some(Objects {
            generated: workers.iter().map(Object::id).collect(),
            all: [template::render(config)?, workers].concat(),
            default_bootstrap_data: Some(template::DEFAULT_BOOTSTRAP_DATA),
        }))
    }

    fn check_request(&self, objects: &[&Object], waits_for_nodes: bool) -> Result<()> {
        if objects.iter().copied().any(workers::is_worker) {
            os::ensure_linux("a worker of platform local", "remove `compute`, or use another platform")?;
            let consequence = "the workers of platform local need more than this host has";
            return Exit::Invalid.fail_if_any(consequence, &workers::host::lacks());
        }
        if waits_for_nodes {
            let problem = "--wait nodes: this local cluster has no nodes; add a `compute` pool, or use --wait api";
            return Err(Exit::Invalid.error(problem));
        }
        Ok(())
    }

    fn packages(&self, config: &InstallConfig, _: &Version, _: &BTreeSet<String>) -> Vec<Package> {
        let version = config.kubernetes_version.clone().unwrap_or(DEFAULT_VERSION);
        let mut packages = vec![Package::new(PackageName::Etcdutl, &version)];
        if config.has_local_workers() {
            packages.push(Package::new(PackageName::KubernetesNode, &version));
        }
        packages
    }

    fn is_outdated(&self, machine: &Object) -> bool {
        api::is_outdated(machine)
    }

    /// Its control plane is only processes.
    fn gets_node(&self, machine: &Object) -> bool {
        machine.label(capi::CONTROL_PLANE).is_none()
    }

    async fn fetch_programs(
        &self,
        config: &InstallConfig,
        programs: &Programs,
        sources: &ProgramSources,
    ) -> Result<()> {
        if config.has_local_workers() {
            programs.for_nodes(sources).await?;
        }
        Ok(())
    }

    async fn start_core(
        &self,
        cluster: &ClusterContext<'_>,
        programs: Programs,
        sources: ProgramSources,
        intent: Intent,
    ) -> Result<BoxFuture<'static, anyhow::Error>> {
        let folder = cluster.folder.clone().context(NO_FOLDER)?;
        let controllers = Controllers::new(cluster.client.clone(), folder, programs, sources, intent);
        Ok(Box::pin(runner::start(controllers).await?))
    }

    async fn until_running(&self, client: &Client) -> Result<()> {
        runner::until_running(client).await
    }

    async fn stop(&self, folder: &Path) -> Result<Effect> {
        infrastructure::stop(folder).await.map(Effect::from)
    }

    async fn remove(&self, folder: &Path) -> Result<bool> {
        infrastructure::remove(folder).await
    }

    async fn control_plane(
        &self,
        cluster: &ClusterContext<'_>,
        _: &[KubeadmMachine],
    ) -> Result<Option<Box<dyn ControlPlane>>> {
        let Some(folder) = cluster.folder.clone() else { return Ok(None) };
        Ok(Some(Box::new(Processes::read(cluster, folder)?)))
    }

    async fn snapshot(&self, folder: &Path) -> Result<TempPath> {
        recovery::snapshot(folder).await
    }

    async fn recovery<'a>(
        &self,
        cluster: &ClusterContext<'_>,
        _: &HostAccess<'_>,
        input: RecoveryInput<'a>,
    ) -> Result<Box<dyn Recovery + 'a>> {
        let folder = cluster.folder.clone().context(NO_FOLDER)?;
        Ok(Box::new(LocalRecovery { folder, programs: input.programs.context(NO_FOLDER)?, snapshot: input.snapshot }))
    }
}
