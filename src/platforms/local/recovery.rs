//! A snapshot of a local cluster's etcd, and putting each member back to one.

use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::{infrastructure::stop, layout::Layout};
use crate::{
    controlplane::{LOOPBACK, connect_to_etcd},
    files,
    pki::Authority,
    process::Invocation,
    report,
    storage::Bytes,
};

/// From the first member that answers.
pub async fn snapshot(folder: &Path) -> Result<Bytes> {
    let layout = Layout::require(folder)?;
    let (authority, mut last) = (Authority::load(layout.etcd_authority.clone())?, anyhow!("it has no member"));
    for ports in layout.members.values() {
        match async { connect_to_etcd(*ports, &authority).await?.snapshot().await }.await {
            Ok(snapshot) => return Ok(snapshot),
            Err(error) => last = error,
        }
    }
    Err(last.context("its etcd does not answer; `ctl provision` or `ctl wake` starts it"))
}

/// It stops every process, so that none keeps a cache. Each member's old data stays beside the new.
pub async fn restore(folder: &Path, snapshot: &[u8], etcdutl: &Path) -> Result<()> {
    let (layout, stamp) = (Layout::require(folder)?, jiff::Timestamp::now().as_millisecond());
    let file = tempfile::NamedTempFile::new_in(folder)?;
    fs_err::write(&file, snapshot)?;
    let peer = |port: u16| format!("https://{LOOPBACK}:{port}");
    let peers = Vec::from_iter(layout.members.iter().map(|(name, ports)| format!("{name}={}", peer(ports.etcd_peer))));
    for (name, ports) in &layout.members {
        let machine = folder.join("machines").join(name);
        files::create_private_dir(&machine)?;
        files::remove(&machine.join("restored"))?;
        let arguments = [
            "snapshot".into(),
            "restore".into(),
            file.path().display().to_string(),
            format!("--data-dir={}", machine.join("restored").display()),
            format!("--name={name}"),
            format!("--initial-cluster={}", peers.join(",")),
            format!("--initial-advertise-peer-urls={}", peer(ports.etcd_peer)),
            format!("--initial-cluster-token=restored-{stamp}"),
        ];
        Invocation::new(etcdutl, &arguments)
            .run(|line| report::debug(line))
            .await
            .context("cannot restore the snapshot")?;
    }
    stop(folder).await?;
    for machine in layout.members.keys().map(|name| folder.join("machines").join(name)) {
        if machine.join("etcd").exists() {
            fs_err::rename(machine.join("etcd"), machine.join(format!("before-restore-{stamp}")))?;
        }
        fs_err::rename(machine.join("restored"), machine.join("etcd"))?;
    }
    Ok(())
}
