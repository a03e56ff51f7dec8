//! The certificates in a local cluster's folder. A machine gets new ones each time that it starts.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use jiff::Timestamp;

use super::{layout::Layout, until_running, workers::node};
use crate::{
    certificates::{self, KUBECONFIG, Renew, TLS_CRT},
    config::install::visible_entries,
    controlplane::certificates::{CLUSTER_CA, SERVICE_ACCOUNTS},
    files,
    k8s::{self, Change, Client},
    manifest::{kubeconfig, status::Readiness},
    pki,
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

pub struct Files {
    folder: PathBuf,
    layout: Option<Layout>,
    leaves: Vec<(PathBuf, String)>,
}

impl Files {
    pub fn read(folder: PathBuf) -> Result<Self> {
        Ok(Self { layout: Layout::read(&folder)?, leaves: leaves(&folder)?, folder })
    }

    /// Each certificate's name, and its end.
    pub fn expiries(&self) -> Vec<(String, Option<Timestamp>)> {
        let mut all = Vec::new();
        if let Some(layout) = &self.layout {
            all.push(("etcd-ca".into(), pki::expiry(&layout.etcd_authority.certificate)));
            all.push(("front-proxy-ca".into(), pki::expiry(&layout.front_proxy_authority.certificate)));
        }
        for (path, certificate) in &self.leaves {
            let name = path.strip_prefix(self.folder.join("machines")).unwrap_or(path);
            all.push((name.display().to_string(), pki::expiry(certificate)));
        }
        all
    }

    pub fn are_to_be_renewed(&self, renew: Renew) -> bool {
        self.leaves.iter().any(|(_, it)| renew == Renew::Now || certificates::is_due(it, Timestamp::now()))
    }

    /// Stops every machine, and waits until the controllers have started it again. Those must be running.
    pub async fn renew(&self, client: &Client) -> Result<Change> {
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
        until_running(client).await.map(|()| Change::Made)
    }
}
