//! A local cluster's etcd: how its members are, a snapshot of it, and putting each member back to one.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use futures::future::join_all;
use tempfile::TempPath;

use super::{infrastructure::stop, layout::Layout};
use crate::{
    controlplane::{Member, Ports, Recovery, connect_to_etcd},
    etcd,
    etcd::{Etcd, MemberDescription, MemberState, Membership},
    files,
    health::Health,
    k8s::Effect,
    pki::Authority,
    plan::{Deletion, Plan, Step, Target},
    repository::programs::{ProgramSources, Programs},
};

const ANSWER_LIMIT: Duration = Duration::from_secs(3);

pub async fn snapshot(folder: &Path) -> Result<TempPath> {
    let layout = Layout::require(folder)?;
    let authority = Authority::load(layout.etcd_authority.clone())?;
    let members = Vec::from_iter(layout.members.into_values());
    let snapshot = Etcd::snapshot_of(members.len(), async |at| connect_to_etcd(members[at], &authority).await).await;
    snapshot.context("its etcd does not answer; `ctl provision` or `ctl wake` starts it")
}

pub struct LocalRecovery<'a> {
    pub folder: PathBuf,
    pub programs: Programs,
    pub snapshot: &'a Path,
}

#[async_trait::async_trait(?Send)]
impl Recovery for LocalRecovery<'_> {
    async fn quorum(&self) -> Result<Health> {
        etcd::quorum(async || member_states(&self.folder).await).await
    }

    fn other_remedy(&self) -> &'static str {
        "`ctl provision` starts what is stopped"
    }

    fn plan<'p>(&'p self, stage: &str, data: &Deletion, sources: &'p ProgramSources) -> Plan<'p> {
        let mut plan = Plan::default();
        plan.then(Step::new(stage, "Restore each member of etcd").on(Target::Host).deleting([data]), async {
            let etcdutl = self.programs.etcdutl(sources).await?;
            restore(&self.folder, self.snapshot, &etcdutl).await.map(|()| Effect::Changed)
        });
        plan
    }

    fn verdict(&self, cluster: &str) -> String {
        format!("Cluster {cluster} is back.")
    }
}

pub async fn membership(folder: &Path) -> Result<Membership> {
    let layout = Layout::require(folder)?;
    let authority = Authority::load(layout.etcd_authority.clone())?;
    let look = async |(name, ports): (&String, &Ports)| {
        let ask = async {
            let etcd = connect_to_etcd(*ports, &authority).await?;
            let status = etcd.status().await?;
            let is_full = status.has_leader() && !etcd.full_members().await?.is_empty();
            anyhow::Ok((status, is_full))
        };
        let answer = tokio::time::timeout(ANSWER_LIMIT, ask).await.context("no answer").flatten();
        let is_full = matches!(answer, Ok((_, true)));
        (MemberDescription::named(name).with_answer(answer.map(|(status, _)| status)), is_full)
    };
    let answers = join_all(layout.members.iter().map(look)).await;
    let is_full = answers.iter().any(|(_, is_full)| *is_full);
    Ok(Membership {
        members: answers.into_iter().map(|(member, _)| member).collect(),
        is_full,
        unreachable: Vec::new(),
    })
}

async fn member_states(folder: &Path) -> Result<Vec<(String, MemberState)>> {
    let layout = Layout::require(folder)?;
    let authority = Authority::load(layout.etcd_authority.clone())?;
    let look = async |(name, ports): (&String, &Ports)| {
        let ask = async { connect_to_etcd(*ports, &authority).await?.status().await };
        let state = match tokio::time::timeout(ANSWER_LIMIT, ask).await {
            Ok(Ok(status)) if status.has_leader() => MemberState::HasLeader,
            Ok(Ok(_)) => MemberState::HasNoLeader,
            _ => match folder.join("machines").join(name).join("etcd/member/wal").try_exists() {
                Ok(true) => MemberState::Stopped,
                Ok(false) => MemberState::Wiped,
                Err(_) => MemberState::Unreachable,
            },
        };
        (name.clone(), state)
    };
    Ok(join_all(layout.members.iter().map(look)).await)
}

/// It stops every process, so that none keeps a cache. Each member's old data stays beside the new.
async fn restore(folder: &Path, snapshot: &Path, etcdutl: &Path) -> Result<()> {
    let layout = Layout::require(folder)?;
    let stamp = jiff::Timestamp::now().as_millisecond();
    let peers = Vec::from_iter(layout.members.iter().map(|(name, ports)| (name.clone(), ports.etcd_peer)));
    for name in layout.members.keys() {
        let machine = folder.join("machines").join(name);
        files::create_private_dir(&machine)?;
        files::remove(&machine.join("restored"))?;
        Member::restore(etcdutl, snapshot, &machine.join("restored"), name, &peers, &format!("restored-{stamp}"))
            .await?;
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
