//! The embedded plane: etcd, an API server and a controller manager as children of this process.

use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use tokio::{net::TcpListener, task::JoinSet};

use super::{
    Plane,
    assets::{Assets, SEED},
    providers,
    state::{self, RemoteState, gate},
};
use crate::{
    controlplane::{self, Component, Member, Purpose},
    etcd::Etcd,
    exit::Exit,
    files,
    inventory::PROVIDER_LABEL,
    k8s::{Access, Client, Query, StoredValues},
    manifest::{CRD, CRD_GROUP, MergePatch, Object, status},
    plan::Aborter,
    process::{Restart, Supervisor},
    repository::programs::Programs,
};

const NAME: &str = "embedded";
const LAST_REWRITTEN: &str = "/registry/namespaces/default";
const TOUCHED: &str = "ctl.cluster.x-k8s.io/touched";

pub struct Embedded {
    folder: PathBuf,
    aborter: Aborter,
    pub(super) supervisor: Supervisor,
    controllers: JoinSet<()>,
    state: Option<Arc<RemoteState>>,
}

/// A save may catch a CRD before it is established. After a start, the server goes on with that only once the CRD changes.
async fn establish_crds(client: &Client) -> Result<()> {
    for crd in client.list(&Query::all(CRD_GROUP, CRD)).await? {
        if !status::condition(&crd, "Established").is_some_and(|condition| condition.is_true()) {
            client.annotate(&crd.id(), TOUCHED, jiff::Timestamp::now()).await?;
        }
    }
    Ok(())
}

/// An earlier release stored these as protobuf, which only an API server reads. Any write stores one anew.
async fn rewrite_as_json(client: &Client) -> Result<()> {
    let nothing = MergePatch::default();
    for kind in ["Secret", "ConfigMap", "Namespace"] {
        let mut ids = Vec::from_iter(client.list(&Query::all("", kind).metadata_only()).await?.iter().map(Object::id));
        ids.sort_by_key(|id| id.name == "default");
        for id in ids {
            client.patch(&id, &nothing).await?;
        }
    }
    Ok(())
}

impl Embedded {
    /// A child that dies ends the run through `aborter`.
    pub fn new(folder: &Path, aborter: Aborter) -> Self {
        let on_death = aborter.clone();
        let supervisor = Supervisor::new(move |message| {
            on_death.abort(Exit::Management.failure(format!("the embedded plane's {message}")))
        });
        Self { folder: folder.into(), aborter, supervisor, controllers: JoinSet::new(), state: None }
    }

    pub fn has_data(&self) -> bool {
        self.folder.join("etcd").is_dir() || self.folder.join(SEED).is_file()
    }

    /// Starts only etcd, and reads all that it has.
    pub async fn read_values(&mut self, programs: &Programs) -> Result<StoredValues> {
        let etcd = self.start_etcd(programs).await?.1;
        Ok(etcd.written_between(0, etcd.revision().await?).await?.into_iter().collect())
    }

    /// For a copy of the data, on which no controller runs.
    pub async fn start_without_webhooks(&mut self, programs: &Programs) -> Result<Client> {
        let plane = self.start(programs).await?;
        establish_crds(&plane.client).await?;
        providers::remove_stale_webhooks(&plane.client, &[]).await?;

        for crd in plane.client.list(&Query::all(CRD_GROUP, CRD).with_label(PROVIDER_LABEL).metadata_only()).await? {
            plane.client.turn_conversion_off(&crd.id()).await?;
        }
        Ok(plane.client)
    }

    /// Only etcd's data carries over from an earlier start. Ports and keys are new, so old credentials open nothing.
    pub async fn start(&mut self, programs: &Programs) -> Result<Plane> {
        let (member, _) = self.start_servers(programs).await?;
        self.connect(&member).await
    }

    /// Like [`Self::start`], for a plane that tells nobody of a change before it is saved in remote state.
    pub async fn start_saving(
        &mut self,
        programs: &Programs,
        state: &Arc<RemoteState>,
        assets: &Assets,
    ) -> Result<Plane> {
        // An empty plane would be saved over the cluster's only record.
        let is_whole = self.has_data() || !state.has_plane_data().await;
        anyhow::ensure!(is_whole, "{} was emptied while this run used it; run this again", self.folder.display());
        let (mut member, etcd) = self.start_servers(programs).await?;
        state.follow(Some(etcd)).await;
        self.state = Some(state.clone());
        state.save(assets).await?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let api_server = std::mem::replace(&mut member.ports.api_server, listener.local_addr()?.port());
        self.host(gate::serve(listener, api_server, state.clone()));
        let plane = self.connect(&member).await?;
        establish_crds(&plane.client).await?;
        Ok(plane)
    }

    async fn start_etcd(&mut self, programs: &Programs) -> Result<(Member, Etcd)> {
        files::create_private_dir(&self.folder)?;
        let member = Member::alone(NAME, self.folder.clone(), Purpose::Management, programs.clone())?;
        let seed = self.folder.join(SEED);
        if seed.exists() {
            files::remove(&self.folder.join("etcd"))?;
        }
        self.supervisor.start(member.prepare(Component::Etcd)?, Restart::Never)?;
        member.until_healthy(Component::Etcd, || Ok(())).await?;
        let etcd = controlplane::connect_to_etcd(member.ports, &member.trust.etcd).await?;
        if seed.exists() {
            state::load_seed(&seed, &etcd).await?;
        }
        Ok((member, etcd))
    }

    async fn start_servers(&mut self, programs: &Programs) -> Result<(Member, Etcd)> {
        let (member, etcd) = self.start_etcd(programs).await?;
        self.supervisor.start(member.prepare(Component::ApiServer)?, Restart::Never)?;
        member.until_api_serves().await?;
        // It gives up on an API server that is not ready within 10 s, and nothing has to wait for garbage collection.
        self.supervisor.start_when(member.api_readiness().await?, member.prepare(Component::ControllerManager)?);
        if etcd.value_of(LAST_REWRITTEN).await?.is_some_and(|value| !value.starts_with(b"{")) {
            rewrite_as_json(&member.client(Component::ApiServer).await?).await?;
        }
        Ok((member, etcd))
    }

    async fn connect(&self, member: &Member) -> Result<Plane> {
        let path = self.folder.join("kubeconfig");
        let kubeconfig = member.admin_kubeconfig(Component::ApiServer)?;
        files::write_private(&path, &kubeconfig)?;
        let access = Access::from_secret(&kubeconfig).await?;
        Ok(Plane {
            client: Client::new(&access)?,
            kubeconfig: Some(path.to_string_lossy().into()),
            context: access.context,
            connection: None,
        })
    }

    /// Keeps in-process controllers running until the plane stops.
    pub fn host(&mut self, controllers: impl Future<Output = anyhow::Error> + Send + 'static) {
        let aborter = self.aborter.clone();
        self.controllers.spawn(async move {
            aborter.abort(Exit::Management.failure(controllers.await.context("the built-in controllers stopped")));
        });
    }

    pub async fn stop(&mut self) {
        self.controllers.shutdown().await;
        if let Some(state) = self.state.take() {
            state.follow(None).await;
        }
        self.supervisor.stop().await;
    }
}
