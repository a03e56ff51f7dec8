//! Isolated planes: an API server with no nodes in one namespace of a host cluster, and providers of its own.
//!
//! The providers are installed in that server as in any cluster. Nothing there runs a Deployment, so `controllers`
//! runs a copy of each on the host.

mod controllers;
mod pod;
mod removal;
mod server;

use anyhow::Result;

pub use self::{
    removal::PlaneRemoval,
    server::{PlaneCreation, Settings},
};
use crate::{
    capi,
    exit::Exit,
    hosted::HostedControlPlane,
    inventory::PLANE_LABEL as LABEL,
    k8s::{Client, Lock, LockOptions, Query},
    manifest::{Object, ObjectId},
};

/// On its `CtlControlPlane`, once no cluster inside needs it any more.
const EMPTIED: &str = "ctl.cluster.x-k8s.io/emptied";
/// The name of its `CtlControlPlane`.
const SERVER: &str = "plane";

#[derive(Clone)]
pub struct Isolated {
    pub name: String,
    pub host: Client,
    pub namespace: Object,
    /// `None` while it is being made or removed.
    pub server: Option<HostedControlPlane>,
}

/// Held by whatever makes or removes this plane.
pub fn lock(host: &Client, name: &str, options: &LockOptions) -> Lock {
    Lock::new(host, "kube-system", &format!("ctl-plane-{name}"), options)
}

impl Isolated {
    pub async fn find(host: &Client, name: &str) -> Result<Option<Self>> {
        let mut found = host.list(&Query::all("", "Namespace").labelled(LABEL, name)).await?;
        if found.len() > 1 {
            return Err(Exit::Management.error(format!(
                "the namespaces {} all have the label {LABEL}={name}; remove it from all but the plane's own",
                Vec::from_iter(found.iter().map(Object::name)).join(", ")
            )));
        }
        let Some(namespace) = found.pop() else { return Ok(None) };
        Self::within(host, namespace).await.map(Some)
    }

    pub async fn require(host: &Client, name: &str) -> Result<Self> {
        let absent = || Exit::Management.error(format!("{} has no plane {name}; see `ctl plane list`", host.server()));
        Self::find(host, name).await?.ok_or_else(absent)
    }

    pub async fn list(host: &Client) -> Result<Vec<Self>> {
        let namespaces = host.list(&Query::all("", "Namespace").with_label(LABEL)).await?;
        futures::future::try_join_all(namespaces.into_iter().map(|namespace| Self::within(host, namespace))).await
    }

    async fn within(host: &Client, namespace: Object) -> Result<Self> {
        let server = HostedControlPlane::find(host, &capi::cluster_id(namespace.name(), SERVER)).await?;
        if let Some(other) = server.as_ref().filter(|server| !server.spec.is_plane) {
            let remedy = format!("remove the label {LABEL} from its namespace");
            return Err(Exit::Management.error(format!("{} belongs to a cluster; {remedy}", other.object.id())));
        }
        Ok(Self { name: namespace.label(LABEL).unwrap_or_default().into(), host: host.clone(), namespace, server })
    }

    /// The name by which `hosted` knows its API server.
    fn server_id(&self) -> ObjectId {
        capi::cluster_id(self.namespace.name(), SERVER)
    }

    pub fn is_deleting(&self) -> bool {
        let is_going =
            |server: &HostedControlPlane| server.object.is_deleting() || server.object.annotation(EMPTIED).is_some();
        self.namespace.is_deleting() || self.server.as_ref().is_some_and(is_going)
    }

    pub fn has_run(&self) -> bool {
        self.server.as_ref().is_some_and(HostedControlPlane::is_initialized)
    }

    /// It may, though somebody has deleted its namespace, or has restored it without its status.
    pub fn may_hold_clusters(&self) -> bool {
        let may = |server: &HostedControlPlane| {
            (self.has_run() || server.is_restored()) && server.object.annotation(EMPTIED).is_none()
        };
        self.server.as_ref().is_some_and(may)
    }

    pub fn endpoint(&self) -> Option<String> {
        Some(capi::Endpoint::of(&self.server.as_ref()?.object)?.url())
    }

    pub fn running_server(&self) -> Result<&HostedControlPlane> {
        match &self.server {
            Some(server) if self.may_hold_clusters() => Ok(server),
            _ => Err(self.refusal()),
        }
    }

    fn refusal(&self) -> anyhow::Error {
        let (state, verb) = if self.is_deleting() { ("being deleted", "delete") } else { ("unfinished", "create") };
        Exit::Management.error(format!("plane {} is {state}; run `ctl plane {verb}` again", self.name))
    }
}
