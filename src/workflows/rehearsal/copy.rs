//! A throwaway etcd and API server on a cluster's snapshot. No controller runs, and nothing leaves loopback.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};

use super::settings::Settings;
use crate::{
    controlplane::{Component, Member, Purpose, connect_to_etcd, flags},
    etcd::TenantKeys,
    files,
    k8s::{Client, Query},
    manifest::{CRD, CRD_GROUP},
    process::{Restart, Supervisor},
    report::locked,
    repository::programs::{ProgramSources, Programs},
    workflows::backup::Snapshot,
};

const NAME: &str = "rehearsal";
const WEBHOOKS: [&str; 2] = ["MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"];
/// With a wrong key its informers never fill, and that is for the reading of the objects to say.
const READY: &str = "/readyz?exclude=informer-sync";

pub struct Copy {
    member: Member,
    supervisor: Supervisor,
    /// How a server has ended, if one has.
    death: Arc<Mutex<Option<String>>>,
    _folder: tempfile::TempDir,
}

impl Copy {
    pub fn new(programs: Programs, settings: &Settings) -> Result<Self> {
        let folder = files::temp_dir()?;
        let purpose = Purpose::Workload { service_network: settings.service_network.clone() };
        let death = Arc::<Mutex<Option<String>>>::default();
        let noted = death.clone();
        let supervisor = Supervisor::new(move |message| _ = locked(&noted).get_or_insert(message));
        Ok(Self {
            member: Member::alone(NAME, folder.path().into(), purpose, programs)?,
            supervisor,
            death,
            _folder: folder,
        })
    }

    fn ensure_it_runs(&self) -> Result<()> {
        match &*locked(&self.death) {
            Some(message) => bail!("{message}"),
            None => Ok(()),
        }
    }

    pub async fn load(&mut self, snapshot: &Snapshot, settings: &Settings, sources: &ProgramSources) -> Result<()> {
        let member = &self.member;
        if settings.tenant.is_none() {
            let etcdutl = member.programs.etcdutl(sources).await?;
            Member::restore(&etcdutl, snapshot, &member.folder.join("etcd"), NAME, &member.peers, NAME).await?;
        }
        let mut etcd = member.prepare(Component::Etcd)?;
        // The cluster's own quota may be larger than the default.
        etcd.arguments.push(format!("--quota-backend-bytes={}", 16_u64 << 30).into());
        self.supervisor.start(etcd, Restart::Never)?;
        member.until_healthy(Component::Etcd, || self.ensure_it_runs()).await?;
        if let Some(tenant) = &settings.tenant {
            let keys = TenantKeys::read(snapshot.clone(), tenant).await?;
            connect_to_etcd(member.ports, &member.trust.etcd).await?.replace_keys(tenant, &keys).await?;
        }
        Ok(())
    }

    fn arguments(&self, settings: &Settings) -> Result<Vec<String>> {
        let mut arguments = Vec::new();
        for flag in settings.of_behaviour() {
            let is_kept = |plugin: &&str| {
                !flag.name.ends_with("admission-plugins") || !WEBHOOKS.contains(plugin) && *plugin != "NodeRestriction"
            };
            let value = Vec::from_iter(flag.value.split(',').filter(is_kept)).join(",");
            arguments.push(format!("--{}={value}", flag.name));
        }
        let folder = &self.member.folder;
        // Each call that the API server makes, but those to etcd, goes to a socket that does not exist.
        let egress = flags::egress_selector(&["cluster", "controlplane"], "HTTPConnect", &folder.join("nowhere"));
        let files = [
            ("egress-selector-config-file", Some(egress)),
            ("encryption-provider-config", settings.encryption.clone()),
        ];
        for (flag, text) in files.into_iter().filter_map(|(flag, text)| Some((flag, text?))) {
            files::write_private(&folder.join(flag), text)?;
            arguments.push(format!("--{flag}={}", folder.join(flag).display()));
        }
        arguments.push(format!("--disable-admission-plugins={}", WEBHOOKS.join(",")));
        arguments.push("--watch-cache=false".into());
        arguments.extend(settings.tenant.iter().map(|tenant| format!("--etcd-prefix=/{tenant}")));
        Ok(arguments)
    }

    pub async fn start_api_server(&mut self, settings: &Settings) -> Result<Client> {
        let mut server = self.member.prepare(Component::ApiServer)?;
        server.arguments.extend(self.arguments(settings)?.into_iter().map(Into::into));
        self.supervisor.start(server, Restart::Never)?;
        self.member.until_answers(Component::ApiServer, READY, || self.ensure_it_runs()).await?;
        let client = self.member.client(Component::ApiServer).await?;
        stop_calling_pods(&client).await.context("cannot turn the copy's webhooks off")?;
        Ok(client)
    }

    pub async fn stop(mut self) {
        self.supervisor.stop().await;
    }
}

/// The pods that convert a CRD's objects or serve an aggregated API run only in the real cluster.
async fn stop_calling_pods(client: &Client) -> Result<()> {
    for crd in client.list(&Query::all(CRD_GROUP, CRD)).await? {
        if crd["spec"]["conversion"]["strategy"] == "Webhook" {
            client.turn_conversion_off(&crd.id()).await?;
        }
    }
    for api in client.list(&Query::all("apiregistration.k8s.io", "APIService")).await? {
        if api.has("/spec/service") {
            crate::inventory::prune_one(client, &api).await?;
        }
    }
    Ok(())
}
