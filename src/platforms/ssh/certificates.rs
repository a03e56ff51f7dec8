//! The certificates that kubeadm has issued on a control plane host. They are renewed where they are.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;

use super::{
    checks::Certificates,
    host::Claimed,
    script::Script,
    survey::{Survey, Surveyed},
};
use crate::{
    capi,
    certificates::{Renew, Status},
    config::install::Wait,
    controlplane::{ControlPlane, WithTimeout, machine::KubeadmMachine},
    exit::Exit,
    k8s::{Client, Effect},
    manifest::ObjectId,
    plan::{Plan, Step, Target},
};

const JOB: &str = "renew";

/// A kubeadm control plane on hosts that `ctl` can log in to.
pub struct OnHosts {
    pub client: Client,
    pub cluster: ObjectId,
    pub survey: Arc<Survey>,
    pub machines: Vec<KubeadmMachine>,
}

#[async_trait::async_trait(?Send)]
impl ControlPlane for OnHosts {
    /// A host that answers shows each of its certificates. For any other, its Machine speaks.
    fn certificates(&self) -> Vec<Status> {
        let mut all = Vec::new();
        for machine in &self.machines {
            match self.survey.hosts.iter().find(|host| runs_on(machine, host) && host.is_intact()) {
                Some(host) => all.extend(statuses(host, &self.cluster)),
                None => all.push(machine.status(&self.cluster)),
            }
        }
        all
    }

    fn unreachable(&self) -> Vec<String> {
        self.survey.hosts.iter().filter_map(|it| Some(format!("host {}: {}", it.host, it.obstacle()?))).collect()
    }

    fn plan_renewal<'p>(&'p self, plan: &mut Plan<'p>, when: Renew, stage: &str, with_timeout: WithTimeout<'_>) {
        let hosts = Vec::from_iter(self.survey.hosts.iter().filter(|host| are_to_be_renewed(host, when)));
        if !hosts.is_empty() {
            let step = Step::new(stage, "Renew the certificates on the hosts").fails_as(Exit::Machine);
            let step = step.on(Target::Host).details(hosts.iter().map(|it| &it.host));
            plan.then(with_timeout(step, Wait::Machines), async { renew(self, hosts).await.map(|()| Effect::Changed) });
        }
    }
}

fn runs_on(machine: &KubeadmMachine, host: &Surveyed) -> bool {
    host.machine.as_ref().is_some_and(|it| it.name() == capi::Machine::of(&machine.object).spec.infrastructure_ref.name)
}

fn found_on(host: &Surveyed) -> Option<&Certificates> {
    let facts = host.facts.as_ref().ok()?;
    if !host.is_intact() || !host.is_of_control_plane() {
        return None;
    }
    Some(&facts.certificates)
}

fn statuses(host: &Surveyed, cluster: &ObjectId) -> Vec<Status> {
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
fn are_to_be_renewed(host: &Surveyed, renew: Renew) -> bool {
    let Some((found, first)) = found_on(host).and_then(|found| Some((found, first_to_end(found)?))) else {
        return false;
    };
    renew == Renew::Now || found.is_renewing || first.due
}

/// One host at a time, so that the API stays up.
async fn renew(control_plane: &OnHosts, mut hosts: Vec<&Surveyed>) -> Result<()> {
    let renew = async |host: &Surveyed| {
        let claim = host.claim()?;
        let work = async {
            let claimed = Claimed::open(&claim).await?;
            claimed.run_once(JOB, &Script::of(&["renew_certificates"]), &[]).await?;
            let first = first_to_end(&Certificates::read(&claimed.call(&["certificates"]).await?));
            if let Some(expiry) = first.as_ref().and_then(|first| first.expires)
                && let Some(machine) = control_plane.machines.iter().find(|machine| runs_on(machine, host))
            {
                machine.note_expiry(&control_plane.client, expiry).await?;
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
