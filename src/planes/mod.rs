//! Management planes: the kubeconfig's cluster, or the embedded one.

mod embedded;
pub mod keeper;
mod providers;
mod wiring;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    embedded::Embedded,
    providers::{Demand, Roster},
};
use crate::{
    exit::Exit,
    k8s::{Cause, Client, KubeconfigChoice},
    manifest::{
        ObjectId,
        capi::{self, Contract},
    },
    report,
    version::Version,
};

/// The first release in which server-side apply is generally available.
const OLDEST_KUBERNETES: Version = Version::new(1, 22, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum PlaneKind {
    /// The kubeconfig's cluster
    Cluster,
    /// etcd and an API server that ctl runs for the length of the command, with their state in --dir
    Embedded,
}

/// An open management plane.
#[derive(Clone)]
pub struct Plane {
    pub client: Client,
    /// How another program, such as a hook, reaches it.
    pub kubeconfig: Option<String>,
    pub context: Option<String>,
}

impl Plane {
    pub async fn reach(choice: &KubeconfigChoice) -> Result<Self> {
        let access = choice.load().await?;
        let (client, version) = Client::reach(&access).await?;
        if version < OLDEST_KUBERNETES {
            let message =
                format!("the management cluster runs Kubernetes {version}; upgrade it to {OLDEST_KUBERNETES} or later");
            return Err(Exit::Management.error(message));
        }
        report::debug(format!("{} runs Kubernetes {version}", client.server()));
        Ok(Self { client, kubeconfig: access.kubeconfig, context: access.context })
    }

    pub fn describe(&self) -> String {
        let context = self.context.as_ref().map(|context| format!(" (context {context})")).unwrap_or_default();
        format!("the cluster at {}{context}", self.client.server())
    }

    /// What tells this cluster from any other, at whatever address. `None` if we may not read it.
    pub async fn identity(&self) -> Result<Option<String>> {
        match self.client.get(&ObjectId::namespace("kube-system")).await {
            Err(error) if error.cause == Cause::Access => Ok(None),
            found => Ok(found?.map(|namespace| namespace.text("/metadata/uid").to_owned())),
        }
    }

    pub async fn required_contract(&self) -> Result<Contract> {
        let absent = || {
            Exit::Management.error(format!("Cluster API is not installed on {}; run `ctl init` first", self.describe()))
        };
        self.contract().await?.ok_or_else(absent)
    }

    /// The contract of the installed core, which is the version that it stores Clusters in. `None` without a core.
    pub async fn contract(&self) -> Result<Option<Contract>> {
        let stored = match self.client.get(&ObjectId::crd(capi::CLUSTER_CRD)).await {
            Ok(None) => return Ok(None),
            Ok(Some(crd)) => crd.storage_version().to_owned(),
            // A user who is confined to a namespace may not read CRDs, but may use discovery.
            Err(error) if error.cause == Cause::Access => {
                let preferred = self.client.preferred_resource(capi::GROUP, "Cluster").await?.api_version;
                preferred.rsplit('/').next().unwrap_or_default().to_owned()
            }
            Err(error) => return Err(error.into()),
        };
        let unsupported = |error| Exit::Management.error(format!("the management cluster cannot be used: {error}"));
        stored.parse().map(Some).map_err(unsupported)
    }
}
