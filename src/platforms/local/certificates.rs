//! The certificates in a local cluster's folder. A machine gets new ones each time that it starts.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use jiff::Timestamp;

use super::{layout::Layout, runner::until_running, workers::node};
use crate::{
    certificates::{self, KUBECONFIG, Renew, Status, TLS_CRT},
    config::install::{Wait, visible_entries},
    controlplane::{
        ControlPlane, WithTimeout,
        certificates::{CLUSTER_CA, SERVICE_ACCOUNTS},
    },
    etcd::Membership,
    exit::Exit,
    files,
    k8s::{self, Client, Effect},
    manifest::{ObjectId, kubeconfig, status::Readiness},
    pki,
    plan::{Plan, Step, Target},
    platforms::ClusterContext,
    process::Detached,
};

const LONGEST_PAUSE: Duration = Duration::from_millis(500);

fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.try_exists()? { visible_entries(folder) } else { Ok(Vec::new()) }
}

/// Each file of the machines that holds a certificate of their own, with that.
fn leaves(folder: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut paths = Vec::new();
    for machine in entries_of(&folder.join("machines"))? {
        paths.push(machine.join(node::KUBE_PROXY_KUBECONFIG));
        let is_leaf = |purpose: &PathBuf| !purpose.ends_with(CLUSTER_CA) && !purpose.ends_with(SERVICE_ACCOUNTS);
        for purpose in entries_of(&machine.join("pki"))?.into_iter().filter(is_leaf) {
            paths.extend([TLS_CRT, KUBECONFIG].map(|name| purpose.join(name)));
        }
    }
    let read = |path: PathBuf| {
        let text = files::read_text(&path)?;
        Ok((path, kubeconfig::client_identity(&text).map_or(text, |identity| identity.certificate)))
    };
    paths.into_iter().filter(|path| path.is_file()).map(read).collect()
}

/// A control plane of processes on this host.
pub struct Processes {
    client: Client,
    cluster: ObjectId,
    folder: PathBuf,
    layout: Option<Layout>,
    leaves: Vec<(PathBuf, String)>,
}

#[async_trait::async_trait(?Send)]
impl ControlPlane for Processes {
    async fn etcd(&self, _: Option<&Client>) -> Result<Option<Membership>> {
        super::recovery::membership(&self.folder).await.map(Some)
    }

    fn certificates(&self) -> Vec<Status> {
        let provider = format!("local/{}", self.cluster.name);
        let status =
            |name: &str, certificate| Status::new(&provider, &self.cluster.namespace, name, pki::expiry(certificate));
        let mut all = Vec::new();
        if let Some(layout) = &self.layout {
            all.push(status("etcd-ca", &layout.etcd_authority.certificate));
            all.push(status("front-proxy-ca", &layout.front_proxy_authority.certificate));
        }
        for (path, certificate) in &self.leaves {
            let name = path.strip_prefix(self.folder.join("machines")).unwrap_or(path);
            all.push(status(&name.display().to_string(), certificate));
        }
        all
    }

    fn plan_renewal<'p>(&'p self, plan: &mut Plan<'p>, renew: Renew, stage: &str, with_timeout: WithTimeout<'_>) {
        if self.leaves.iter().any(|(_, it)| renew == Renew::Now || certificates::is_due(it, Timestamp::now())) {
            let step = Step::new(stage, "Restart the machines with new certificates").fails_as(Exit::Machine);
            plan.then(with_timeout(step.on(Target::Host), Wait::Machines), self.renew());
        }
    }
}

impl Processes {
    pub fn read(cluster: &ClusterContext<'_>, folder: PathBuf) -> Result<Self> {
        Ok(Self {
            client: cluster.client.clone(),
            cluster: cluster.id.clone(),
            layout: Layout::read(&folder)?,
            leaves: leaves(&folder)?,
            folder,
        })
    }

    /// Stops every machine, and waits until the controllers have started it again. Those must be running.
    async fn renew(&self) -> Result<Effect> {
        let before = leaves(&self.folder)?;
        for machine in entries_of(&self.folder.join("machines"))? {
            if machine.join(node::KUBE_PROXY_KUBECONFIG).exists() {
                node::stop(&machine).await?;
            } else {
                Detached::stop_under(&machine).await?;
            }
        }
        k8s::poll(LONGEST_PAUSE, || async {
            let old = leaves(&self.folder)?.into_iter().filter(|leaf| before.contains(leaf));
            let old = Vec::from_iter(old.map(|(path, _)| format!("{} is yet to be renewed", path.display())));
            Ok(Readiness::unless(&old))
        })
        .await?;
        until_running(&self.client).await.map(|()| Effect::Changed)
    }
}
