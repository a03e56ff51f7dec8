//! The certificates of a cluster whose control plane runs on machines: its CAs, its kubeconfig, and each machine's own.

mod machines;

use std::path::PathBuf;

use anyhow::{Context, Result};
use futures::future::try_join_all;

use self::machines::KubeadmMachine;
use super::credentials::{self, secret_id};
use crate::{
    capi,
    certificates::{KUBECONFIG, Renew, Status, certificate_in},
    inventory::CREATED,
    k8s::{Change, Client},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step, Target},
    platforms::{
        local,
        ssh::{self, Surveyed},
    },
};

/// By Cluster API's contract, each is in the Secret `<cluster>-<purpose>`.
const PURPOSES: [&str; 5] = ["ca", "etcd", "proxy", "apiserver-etcd-client", "kubeconfig"];

pub struct Certificates {
    client: Client,
    cluster: ObjectId,
    secrets: Vec<Object>,
    machines: Vec<KubeadmMachine>,
    local: Option<local::certificates::Files>,
}

impl Certificates {
    /// `local` is the folder of a cluster on that platform.
    pub async fn read(client: &Client, cluster: &ObjectId, local: Option<PathBuf>) -> Result<Self> {
        let ids = PURPOSES.map(|purpose| secret_id(cluster, purpose));
        let secrets = try_join_all(ids.iter().map(|id| client.get(id))).await?.into_iter().flatten();
        Ok(Self {
            client: client.clone(),
            cluster: cluster.clone(),
            secrets: secrets.filter(|secret| certificate_in(secret).is_some()).collect(),
            machines: KubeadmMachine::list(client, cluster).await?,
            local: local.map(local::certificates::Files::read).transpose()?,
        })
    }

    pub fn is_on_ssh(&self) -> bool {
        self.machines.iter().any(KubeadmMachine::is_on_ssh)
    }

    /// A host of platform `ssh` that answers shows each of its certificates. For any other, its Machine speaks.
    pub fn statuses(&self, hosts: &[Surveyed]) -> Vec<Status> {
        let ObjectId { namespace, name, .. } = &self.cluster;
        let mut all = Vec::from_iter(self.secrets.iter().map(|secret| Status::of(secret, &format!("cluster/{name}"))));
        for machine in &self.machines {
            match hosts.iter().find(|host| machine.runs_on(host) && host.is_intact()) {
                Some(host) => all.extend(ssh::certificates::statuses(host, &self.cluster)),
                None => all.push(machine.status(&format!("kubeadm/{name}"))),
            }
        }
        for (file, expires) in self.local.iter().flat_map(|files| files.expiries()) {
            all.push(Status::new(&format!("local/{name}"), namespace, &file, expires));
        }
        all
    }

    fn secret(&self, id: &ObjectId) -> Option<&Object> {
        self.secrets.iter().find(|secret| secret.id() == *id)
    }

    /// Adds the steps that replace no machine. They come first, as nothing else works once a certificate has ended.
    pub fn plan_in_place<'p>(
        &'p self,
        plan: &mut Plan<'p>,
        hosts: &'p [Surveyed],
        renew: Renew,
        step: impl Fn(&str) -> Step,
    ) {
        // A user's own is never replaced.
        let is_issued = |secret: &&Object| secret.annotation(CREATED).is_some() || credentials::is_of_kubeadm(secret);
        if let Some(secret) = self.secret(&capi::kubeconfig_secret(&self.cluster)).filter(is_issued)
            && (renew == Renew::Now || Status::of(secret, "").due)
        {
            plan.then(step("Renew the kubeconfig"), self.renew_kubeconfig(secret));
        }
        let hosts = Vec::from_iter(hosts.iter().filter(|host| ssh::certificates::are_to_be_renewed(host, renew)));
        if !hosts.is_empty() {
            let step = step("Renew the certificates on the hosts").details(hosts.iter().map(|it| &it.host));
            plan.then(step.on(Target::Host), self.renew_on(hosts));
        }
        if let Some(files) = self.local.as_ref().filter(|files| files.are_to_be_renewed(renew)) {
            let step = step("Restart the machines with new certificates").on(Target::Host);
            plan.then(step, files.renew(&self.client));
        }
    }

    /// Adds a step only if a certificate is due, whatever was asked for: kubeadm gives new ones only to new machines.
    pub fn plan_replacing<'p>(&'p self, plan: &mut Plan<'p>, step: impl Fn(&str) -> Step) {
        let due = Vec::from_iter(self.machines.iter().filter(|machine| !machine.is_on_ssh() && machine.status("").due));
        if !due.is_empty() {
            let reason = "its certificates are due, so a new machine takes its place";
            let deletions = Vec::from_iter(due.iter().map(|machine| Deletion::of(&machine.object, reason)));
            let step = step("Replace the control plane's machines").deleting(&deletions);
            plan.then(step, machines::replace(&self.client, &self.cluster, due));
        }
    }

    async fn renew_kubeconfig(&self, secret: &Object) -> Result<Change> {
        let authority = self.secret(&secret_id(&self.cluster, "ca"));
        // Its provider may have been quicker.
        let live = self.client.get_like(secret).await?.with_context(|| format!("somebody deleted {}", secret.id()))?;
        let text = live.secret_text(KUBECONFIG).unwrap_or_default();
        let Some(text) = credentials::renewed(&text, authority)? else { return Ok(Change::None) };
        let mut renewed = Object::new("v1", "Secret", live.namespace(), live.name());
        renewed.set_secret_value(KUBECONFIG, text);
        renewed.mark_secret_values();
        self.client.patch(&live.id(), &renewed).await?;
        Ok(Change::Made)
    }

    async fn renew_on(&self, hosts: Vec<&Surveyed>) -> Result<Change> {
        let note = async |host: &Surveyed, expiry| match self.machines.iter().find(|machine| machine.runs_on(host)) {
            Some(machine) => machine.note_expiry(&self.client, expiry).await,
            None => Ok(()),
        };
        ssh::certificates::renew(hosts, note).await.map(|()| Change::Made)
    }
}
