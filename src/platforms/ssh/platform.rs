//! How platform `ssh` answers the rest of `ctl`. Its hosts are checked before a command changes any.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, Result};
use futures::future::join_all;

use super::{
    api::{self, SSH_CLUSTER, SSH_MACHINE},
    certificates::OnHosts,
    controllers::Controllers,
    edits::SshHosts,
    host,
    programs::Supplies,
    rebuild::Rebuild,
    recovery::HostRecovery,
    survey::{self, Survey},
    template,
};
use crate::{
    capi,
    config::install::{InstallConfig, SSH, ssh::Host},
    controlplane::{ControlPlane, Recovery, machine::KubeadmMachine},
    exit::{Exit, OrExit},
    manifest::Object,
    plan::{Mode, Step},
    platforms::{
        ClusterContext, HostAccess, Hosts, Infrastructure, Intent, Names, RecoveryInput, infrastructure::members,
    },
    repository::{
        Sources,
        programs::{OF_A_HOST, Package, PackageName},
    },
    version::Version,
};

const LOG_LIMIT: Duration = Duration::from_secs(12);

pub struct Ssh;

#[async_trait::async_trait(?Send)]
impl Infrastructure for Ssh {
    fn names(&self) -> Option<Names> {
        Some(Names { platform: SSH, cluster_kind: SSH_CLUSTER, machine_kind: SSH_MACHINE })
    }

    fn template(&self) -> Option<&'static str> {
        Some(template::CLUSTER)
    }

    fn complete(&self, config: &InstallConfig, objects: &mut Vec<Object>) -> Result<()> {
        config.ssh.iter().try_for_each(|settings| template::complete(settings, objects))
    }

    fn crds(&self) -> Result<Vec<Object>> {
        template::crds()
    }

    fn check_can_generate_config(&self) -> Result<()> {
        Err(Exit::Usage.error("platform ssh takes a list of hosts; start from the file in docs/platforms/ssh.md"))
    }

    fn check_can_hibernate(&self) -> Result<()> {
        Err(Exit::Invalid.error("a cluster on platform ssh cannot hibernate, as its hosts would run on anyway"))
    }

    fn check_can_restart_rollout(&self) -> Result<()> {
        Err(Exit::Invalid.error(
        "on platform ssh, no host is reset or joined unless ctl runs; use `ctl machine replace`, or `ctl machine run -- reboot`",
    ))
    }

    fn packages(&self, _: &InstallConfig, kubernetes: &Version, images: &BTreeSet<String>) -> Vec<Package> {
        let mut names = if images.is_empty() { Vec::new() } else { OF_A_HOST.to_vec() };
        if images.iter().any(|image| cannot_restore(image)) {
            names.push(PackageName::Etcdutl);
        }
        names.into_iter().map(|name| Package::new(name, kubernetes)).collect()
    }

    async fn hosts_to_provision(
        &self,
        cluster: &ClusterContext<'_>,
        access: &HostAccess<'_>,
        sources: &Sources,
    ) -> Result<Option<Box<dyn Hosts>>> {
        let Some(config) = cluster.config else { return Ok(None) };
        let Some(listed) = &config.ssh else { return Ok(None) };
        let survey =
            survey::with_questions(access, async { Ok(Survey::take(listed, &cluster.machines(self).await?).await) })
                .await?;

        Exit::Invalid.fail_if_any("no host was changed", &survey.problems())?;
        let supplies = Supplies {
            images: config.image_archives.clone(),
            programs: sources.programs(),
            bundle: sources.bundle().cloned(),
        };
        Ok(Some(Box::new(SshHosts::new(controllers(cluster, access, survey, Intent::Run, supplies).await))))
    }

    async fn hosts_in_use(
        &self,
        cluster: &ClusterContext<'_>,
        access: &HostAccess<'_>,
    ) -> Result<Option<Box<dyn Hosts>>> {
        self.hosts_to_destroy(cluster, access, true).await
    }

    async fn hosts_to_destroy(
        &self,
        cluster: &ClusterContext<'_>,
        access: &HostAccess<'_>,
        skips_unreachable: bool,
    ) -> Result<Option<Box<dyn Hosts>>> {
        let in_use = async {
            let machines = cluster.machines(self).await.or_exit(Exit::Invalid)?;
            Ok(Survey::of_hosts_in_use(cluster.config, &machines).await)
        };
        let survey = survey::with_questions(access, in_use).await?;
        if !skips_unreachable {
            let obstacles = survey.hosts.iter().filter_map(|it| Some(format!("{}: {}", it.host, it.obstacle()?)));
            let consequence = "nothing was destroyed; to leave these hosts as they are, pass --skip-unreachable-hosts";
            Exit::Infrastructure.fail_if_any(consequence, &Vec::from_iter(obstacles))?;
        }
        Ok(Some(Box::new(SshHosts::new(controllers_for_removal(cluster, access, survey).await))))
    }

    async fn host_logs(&self, cluster: &ClusterContext<'_>) -> Vec<Result<(String, String)>> {
        let hosts = match api::hosts_in_use(cluster.client, cluster.id, cluster.config).await {
            Ok(hosts) => hosts,
            Err(error) => return vec![Err(error)],
        };
        let read = async |host: &Host| {
            let text = tokio::time::timeout(LOG_LIMIT, host::logs(host)).await.unwrap_or_else(|late| Err(late.into()));
            let name = format!("host-{}", host.to_string().replace([' ', ':'], "-"));
            Ok((name, text.with_context(|| format!("host {host}"))?))
        };
        join_all(hosts.iter().map(read)).await
    }

    async fn control_plane(
        &self,
        cluster: &ClusterContext<'_>,
        machines: &[KubeadmMachine],
    ) -> Result<Option<Box<dyn ControlPlane>>> {
        if machines.is_empty() {
            return Ok(None);
        }
        let of_control_plane = members(cluster.id, SSH_MACHINE).with_label(capi::CONTROL_PLANE);
        let survey = Survey::of_hosts_in_use(cluster.config, &cluster.client.list(&of_control_plane).await?).await;
        Ok(Some(Box::new(OnHosts {
            client: cluster.client.clone(),
            cluster: cluster.id.clone(),
            survey: survey.into(),
            machines: machines.into(),
        })))
    }

    fn restores_etcd(&self) -> bool {
        true
    }

    async fn recovery<'a>(
        &self,
        cluster: &ClusterContext<'_>,
        access: &HostAccess<'_>,
        input: RecoveryInput<'a>,
    ) -> Result<Box<dyn Recovery + 'a>> {
        let survey =
            survey::with_questions(access, async { Ok(Survey::of_hosts_in_use(cluster.config, input.machines).await) })
                .await?;
        if Rebuild::is_needed(&survey, input.snapshot).await? {
            return Ok(Box::new(Rebuild::prepare(cluster, access, &survey, input).await?));
        }
        let controllers = controllers_for_removal(cluster, access, survey).await;
        let listed = cluster.config.and_then(|config| config.ssh.clone()).unwrap_or_default().hosts;
        let step = Step::new("Check", "Find a host to restore on");
        Ok(Box::new(access.engine.perform(step, HostRecovery::prepare(controllers, listed, input)).await?))
    }
}

/// Whether it is an etcd image that has no etcdutl, and whose etcdctl no longer restores a snapshot.
fn cannot_restore(image: &str) -> bool {
    let affected = Version::new(3, 6, 0)..Version::new(3, 6, 5);
    image.contains("/etcd:") && Version::of_image(image).is_some_and(|version| affected.contains(&version))
}

async fn controllers(
    cluster: &ClusterContext<'_>,
    access: &HostAccess<'_>,
    survey: Survey,
    intent: Intent,
    supplies: Supplies,
) -> Controllers {
    if access.mode == Mode::Run {
        survey.remember_keys().await;
    }
    Controllers::new(cluster.client.clone(), cluster.id.clone(), survey, intent, supplies)
}

/// They bring no host into the cluster.
async fn controllers_for_removal(cluster: &ClusterContext<'_>, access: &HostAccess<'_>, survey: Survey) -> Controllers {
    let supplies = Supplies { images: Vec::new(), programs: access.programs.clone(), bundle: None };
    controllers(cluster, access, survey, Intent::Remove, supplies).await
}
