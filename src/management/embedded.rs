//! The embedded plane: etcd, an API server and a controller manager as children of this process.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tokio::task::JoinSet;

use super::{EmbeddedProviders, Plane, providers};
use crate::{
    controlplane::{Component, Member, Ports, Purpose, Trust},
    exit::Exit,
    files,
    k8s::{Access, Client},
    pki::{self, Authority, KeyType, Subject},
    plan::Aborter,
    process::Supervisor,
    repository::programs::Programs,
};

const NAME: &str = "embedded";

pub struct Embedded {
    folder: PathBuf,
    aborter: Aborter,
    supervisor: Supervisor,
    controllers: JoinSet<()>,
}

impl Embedded {
    /// A child that dies ends the run through `aborter`.
    pub fn new(folder: &Path, aborter: Aborter) -> Self {
        let on_death = aborter.clone();
        let supervisor = Supervisor::new(move |obituary| {
            on_death.abort(Exit::Management.failure(format!("the embedded plane's {obituary}")))
        });
        Self { folder: folder.into(), aborter, supervisor, controllers: JoinSet::new() }
    }

    /// Only etcd's data carries over from an earlier start. Ports and keys are new, so old credentials open nothing.
    pub async fn start(&mut self, programs: &Programs) -> Result<Plane> {
        files::create_private_dir(&self.folder)?;
        let ports = Ports::allocate()?;
        let authority = |name| Authority::generate(name, KeyType::Ecdsa);
        let member = Member {
            name: NAME.into(),
            folder: self.folder.clone(),
            ports,
            peers: vec![(NAME.into(), ports.etcd_peer)],
            purpose: Purpose::Management,
            programs: programs.clone(),
            trust: Trust {
                cluster: authority("embedded-ca")?,
                etcd: authority("etcd-ca")?,
                front_proxy: authority("front-proxy-ca")?,
                service_account_key: pki::signing_key()?,
            },
        };
        for component in [Component::Etcd, Component::ApiServer] {
            self.supervisor.start(member.prepare(component)?)?;
            member.until_healthy(component, || Ok(())).await?;
        }
        // Nothing needs garbage collection to be up before it goes on.
        self.supervisor.start(member.prepare(Component::ControllerManager)?)?;

        let (path, kubeconfig) = (self.folder.join("kubeconfig"), member.kubeconfig(Subject::ADMIN)?);
        files::write_private(&path, &kubeconfig)?;
        let access = Access::from_secret(&kubeconfig).await?;
        Ok(Plane {
            client: Client::new(&access)?,
            kubeconfig: Some(path.to_string_lossy().into()),
            context: access.context,
            connection: None,
        })
    }

    /// `shares_host` says that another plane may run the same providers on this host meanwhile.
    pub async fn start_providers(
        &mut self,
        releases: &EmbeddedProviders,
        client: &Client,
        shares_host: bool,
    ) -> Result<()> {
        providers::start(releases, client, &self.folder, &mut self.supervisor, shares_host).await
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
        self.supervisor.stop().await;
    }
}
