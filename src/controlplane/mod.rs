//! One member of a Kubernetes control plane, as processes on loopback. The embedded plane and platform `local` share it.

mod arguments;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    k8s::{self, Access, Client},
    manifest::{kubeconfig, status::Readiness},
    pki::{Authority, Subject},
    process::{Server, free_port},
    repository::programs::Programs,
};

pub const LOOPBACK: &str = "127.0.0.1";
pub const FRONT_PROXY_CLIENT: &str = "front-proxy-client";
const HEALTH_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Component {
    Etcd,
    ApiServer,
    ControllerManager,
    Scheduler,
}

impl Component {
    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ports {
    pub etcd: u16,
    pub etcd_peer: u16,
    pub api_server: u16,
    pub controller_manager: u16,
    pub scheduler: u16,
}

impl Ports {
    pub fn allocate() -> Result<Self> {
        Ok(Self {
            etcd: free_port()?,
            etcd_peer: free_port()?,
            api_server: free_port()?,
            controller_manager: free_port()?,
            scheduler: free_port()?,
        })
    }
}

/// etcd has a CA of its own, so that no certificate for the API server opens it.
pub struct Trust {
    pub cluster: Authority,
    pub etcd: Authority,
    pub front_proxy: Authority,
    pub service_account_key: String,
}

pub enum Purpose {
    /// Holds objects and runs no pod.
    Management,
    Workload {
        service_network: String,
    },
}

pub struct Member {
    pub name: String,
    pub folder: PathBuf,
    pub ports: Ports,
    /// Every etcd member's name and peer port, this one's included.
    pub peers: Vec<(String, u16)>,
    pub purpose: Purpose,
    pub programs: Programs,
    pub trust: Trust,
}

fn url(port: u16) -> String {
    format!("https://{LOOPBACK}:{port}")
}

impl Member {
    pub fn log(&self, component: Component) -> PathBuf {
        self.folder.join(format!("{}.log", component.name()))
    }

    /// Issues a component's certificates anew, and says how to start it.
    pub fn prepare(&self, component: Component) -> Result<Server> {
        let (program, arguments) = match component {
            Component::Etcd => (&self.programs.etcd, self.etcd_arguments()?),
            Component::ApiServer => (&self.programs.api_server, self.api_server_arguments()?),
            Component::ControllerManager => (&self.programs.controller_manager, self.controller_manager_arguments()?),
            Component::Scheduler => (&self.programs.scheduler, self.scheduler_arguments()?),
        };
        Ok(Server {
            name: component.name().into(),
            program: program.clone(),
            environment: Default::default(),
            arguments: arguments.into(),
            log: self.log(component),
        })
    }

    pub fn kubeconfig(&self, subject: Subject<'_>) -> Result<String> {
        self.kubeconfig_for(self.ports.api_server, &self.trust.cluster, subject)
    }

    fn kubeconfig_for(&self, port: u16, authority: &Authority, subject: Subject<'_>) -> Result<String> {
        kubeconfig::render(&self.name, &url(port), &authority.identity.certificate, &authority.issue(subject)?)
    }

    /// Waits until a component answers its health check. `still_alive` ends the wait if it has died.
    pub async fn until_healthy(&self, component: Component, still_alive: impl Fn() -> Result<()>) -> Result<()> {
        let (port, authority, path) = match component {
            Component::Etcd => (self.ports.etcd, &self.trust.etcd, "/health"),
            Component::ApiServer => (self.ports.api_server, &self.trust.cluster, "/readyz"),
            Component::ControllerManager => (self.ports.controller_manager, &self.trust.cluster, "/healthz"),
            Component::Scheduler => (self.ports.scheduler, &self.trust.cluster, "/healthz"),
        };
        let client = Client::new(&Access::from_secret(&self.kubeconfig_for(port, authority, Subject::ADMIN)?).await?)?;
        k8s::poll(HEALTH_PAUSE, || async {
            still_alive()?;
            Ok(match client.probe(path).await {
                Ok(()) => Readiness::Ready(()),
                Err(_) => Readiness::Pending(format!("{} is starting", component.name())),
            })
        })
        .await
    }
}
