//! The certificates that kubeadm has issued on a control plane host. They are renewed where they are.

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use jiff::Timestamp;

use super::{Surveyed, checks::Certificates, host::Claimed, script::Script};
use crate::{
    certificates::{Renew, Status},
    manifest::ObjectId,
};

const JOB: &str = "renew";

fn found_on(host: &Surveyed) -> Option<&Certificates> {
    let facts = host.facts.as_ref().ok()?;
    if !host.is_intact() || !host.is_of_control_plane() {
        return None;
    }
    Some(&facts.certificates)
}

pub fn statuses(host: &Surveyed, cluster: &ObjectId) -> Vec<Status> {
    let provider = format!("kubeadm/{}", cluster.name);
    let namespace = &cluster.namespace;
    let Some(found) = found_on(host).filter(|found| !found.expiries.is_empty()) else {
        return vec![Status::unknown(&provider, namespace, &host.host.to_string(), "it has none in /etc/kubernetes")];
    };
    let status =
        |(file, expires): &(String, _)| Status::new(&provider, namespace, &format!("{}:{file}", host.host), *expires);
    found.expiries.iter().map(status).collect()
}

fn first_to_end(found: &Certificates) -> Option<Status> {
    found.expiries.iter().map(|(file, expires)| Status::new("", "", file, *expires)).min_by_key(|it| it.expires)
}

/// Also if an earlier run has left that unfinished.
pub fn are_to_be_renewed(host: &Surveyed, renew: Renew) -> bool {
    let Some((found, first)) = found_on(host).and_then(|found| Some((found, first_to_end(found)?))) else {
        return false;
    };
    renew == Renew::Now || found.is_renewing || first.due
}

/// One host at a time, so that the API stays up. `note` is told when a host's new certificates end.
pub async fn renew(mut hosts: Vec<&Surveyed>, note: impl AsyncFn(&Surveyed, Timestamp) -> Result<()>) -> Result<()> {
    let renew = async |host: &Surveyed| {
        let claim = host.claim()?;
        let work = async {
            let claimed = Claimed::open(&claim).await?;
            claimed.run_once(JOB, &Script::of(&["renew_certificates"]), &[]).await?;
            let first = first_to_end(&Certificates::read(&claimed.call(&["certificates"]).await?));
            if let Some(expiry) = first.as_ref().and_then(|first| first.expires) {
                note(host, expiry).await?;
            }
            claimed.call(&["forget", JOB]).await?;
            let first = first.context("it has none")?;
            ensure!(!first.due, "kubeadm has left {} as it was; see whether the host has the CA's key", first.secret);
            Ok(())
        };
        work.await.with_context(|| format!("cannot renew the certificates of host {}", claim.host))
    };
    // A member of etcd that has new certificates could not be ready beside others whose own have ended.
    if hosts.iter().filter_map(|host| first_to_end(found_on(host)?)).any(|first| first.has_expired()) {
        return try_join_all(hosts.into_iter().map(renew)).await.map(drop);
    }
    hosts.sort_by_key(|host| found_on(host).is_some_and(|found| !found.is_renewing));
    for host in hosts {
        renew(host).await?;
    }
    Ok(())
}
