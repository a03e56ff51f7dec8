//! The etcd that kubeadm runs on a control plane's machines. Like Cluster API, `ctl` reaches it through the API server.

use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::join_all;
use k8s_openapi::api::core::v1::PodSpec;
use tempfile::TempPath;
use tokio::time::timeout;

use super::LOOPBACK;
use crate::{
    etcd::{Etcd, Member, MemberDescription, Membership},
    k8s::{Client, Query, Tunnel},
    manifest::{Object, status},
    pki::{Authority, Subject},
};

const PORT: u16 = 2379;
const ANSWER_LIMIT: Duration = Duration::from_secs(8);

pub struct KubeadmEtcd<'a> {
    /// For the cluster's own API.
    pub client: &'a Client,
    pub authority: Authority,
}

fn pods() -> Query {
    Query::all("", "Pod").within("kube-system").labelled("component", "etcd")
}

/// kubeadm names a member after its node.
fn member_name(pod: &Object) -> String {
    pod.spec::<PodSpec>().node_name.unwrap_or_default()
}

impl KubeadmEtcd<'_> {
    async fn connect(&self, tunnel: &Tunnel) -> Result<Etcd> {
        let identity = self.authority.issue(Subject::client("ctl"))?;
        Etcd::connect(LOOPBACK, tunnel.address.port(), &self.authority.identity.certificate, &identity).await
    }

    pub async fn snapshot(&self) -> Result<TempPath> {
        let tunnel = self.client.tunnel(pods(), PORT).await?;
        Etcd::snapshot_of(1, async |_| self.connect(&tunnel).await).await
    }

    /// How one member is, which members it knows, and whether any is full.
    async fn ask(&self, pod: &Object) -> Result<(MemberDescription, Vec<Member>, bool)> {
        let known = MemberDescription::named(&member_name(pod));

        let tunnel = self.client.tunnel(Query::one(&pod.id()), PORT).await?;
        let etcd = self.connect(&tunnel).await?;
        let member = known.with_answer(Ok(etcd.status().await?));
        if member.problem.is_some() {
            return Ok((member, Vec::new(), false));
        }
        Ok((member, etcd.members().await?, !etcd.full_members().await?.is_empty()))
    }

    /// `None` if it has no pods, as an external etcd has not.
    pub async fn membership(&self) -> Result<Option<Membership>> {
        let pods = self.client.list(&pods()).await?;
        if pods.is_empty() {
            return Ok(None);
        }
        let ask = async |pod| timeout(ANSWER_LIMIT, self.ask(pod)).await.context("no answer")?;
        let mut found = Membership::default();
        let mut listed = Vec::new();
        let mut silent = Vec::new();
        for (pod, answer) in pods.iter().zip(join_all(pods.iter().map(ask)).await) {
            match answer {
                Ok((member, peers, is_full)) => {
                    found.members.push(member);
                    found.is_full |= is_full;
                    listed = if peers.is_empty() { listed } else { peers };
                }
                Err(error) => silent.push((pod, error)),
            }
        }
        for (pod, error) in silent {
            let name = member_name(pod);
            // The pod of a machine that has left etcd stays for a minute after its node.
            if !listed.is_empty() && listed.iter().all(|member| member.name != name) {
                continue;
            }
            // A static pod's status can lag by minutes, so it counts only when the member does not answer.
            if status::is_ready(pod) {
                found.unreachable.push(format!("member {name}: {error:#}"));
            } else {
                found.members.push(MemberDescription::named(&name).with_problem("its pod is not ready"));
            }
        }
        for member in listed.iter().filter(|member| pods.iter().all(|pod| member_name(pod) != member.name)) {
            let name = if member.name.is_empty() { member.peer_urls.join(",") } else { member.name.clone() };
            found.members.push(MemberDescription::named(&name).with_problem("it has no pod"));
        }
        Ok(Some(found))
    }
}
