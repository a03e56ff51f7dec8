//! Management planes: the kubeconfig's cluster, an isolated one on it, or the embedded one.
//!
//! A command makes a [`PlaneSelection`] of plane, and opens it. Workflows get the open [`Management`], whatever its kind.

pub mod assets;
pub mod background;
mod choose;
mod copy;
mod embedded;
pub mod isolated;
pub mod logs;
mod open;
mod plane;
mod providers;
mod serving;
pub mod state;
mod wiring;

use std::rc::Rc;

use anyhow::Result;
use tokio::sync::Mutex;

use self::{
    assets::{Assets, Metadata, PlaneIdentity},
    copy::PlaneCopy,
};
pub use self::{
    choose::{Flags, NamespaceSource, OpenFor, PlaneSelection},
    embedded::Embedded,
    open::Opener,
    plane::{Connector, Plane},
    providers::{EmbeddedProviders, ProviderChange, RequiredProviders},
};
use crate::{
    config::install::InstallConfig,
    k8s::Client,
    manifest::ObjectId,
    plan::{Plan, Step, Target},
    platforms::{self, ClusterContext, Infrastructure},
    providers::setup::Setup,
};
pub use crate::{config::install::PlaneKind, plan::Presence};

pub const STAGE: &str = "Management plane";

/// One cluster's open management plane, with its asset directory.
pub struct Management {
    pub cluster: ObjectId,
    pub kind: PlaneKind,
    pub plane: Plane,
    pub presence: Presence,
    pub assets: Rc<Assets>,
    /// What the directory is to say about the cluster.
    pub metadata: Metadata,
    /// Whether upstream's controllers run as children of this command.
    pub runs_providers: bool,
    /// Those that an embedded plane runs from now on, each with the version that it ran before.
    pub provider_versions: Vec<ProviderChange>,
    /// Whether they are as they last ran, with the same variables and customizations too.
    pub has_same_providers: bool,
    config: Option<Rc<InstallConfig>>,
    embedded: Mutex<Option<Embedded>>,
    copy: Mutex<Option<PlaneCopy>>,
}

impl Management {
    pub fn client(&self) -> &Client {
        &self.plane.client
    }

    pub fn config(&self) -> Option<&InstallConfig> {
        self.config.as_deref()
    }

    pub fn platform(&self) -> &'static dyn Infrastructure {
        platforms::named(&self.metadata.platform)
    }

    /// What its platform is told about the cluster.
    pub fn context(&self) -> ClusterContext<'_> {
        ClusterContext {
            id: &self.cluster,
            client: self.client(),
            presence: self.presence,
            config: self.config(),
            folder: Some(self.assets.local()),
        }
    }

    pub fn describe(&self) -> String {
        match self.kind {
            PlaneKind::Embedded => format!("embedded, in {}", self.assets.shown.display()),
            PlaneKind::Cluster if self.metadata.management.is_self => {
                format!("the cluster itself, at {}", self.plane.server())
            }
            PlaneKind::Cluster => self.plane.describe(),
        }
    }

    /// Adds the step that takes the directory. The embedded plane lives there, so opening that has taken it already.
    pub fn plan_claim<'p>(&'p self, plan: &mut Plan<'p>) {
        if self.kind == PlaneKind::Cluster {
            plan.then(claim_step(&self.assets), self.assets.claim(&self.metadata));
        }
    }

    /// The providers that the plane runs, and how.
    pub async fn providers(&self) -> Result<Vec<Setup>> {
        match self.kind {
            PlaneKind::Embedded => EmbeddedProviders::setups(&self.assets.plane()),
            PlaneKind::Cluster => Setup::read_all(self.client()).await,
        }
    }

    /// Makes the directory follow its cluster to another plane, and gives up the embedded one.
    pub async fn hand_over_to(&self, target: PlaneIdentity) -> Result<()> {
        let mut metadata = self.assets.metadata_unless_destroyed().unwrap_or_else(|| self.metadata.clone());
        (metadata.management, metadata.programs) = (target, None);
        (metadata.pivot, metadata.has_left_itself) = (None, false);
        self.assets.store(metadata)?;
        self.close().await;
        self.assets.remove_abandoned_plane().await
    }

    /// Only those that run as children of this command.
    pub async fn restart_controllers(&self, names: &'static [&'static str]) {
        if let Some(embedded) = &*self.embedded.lock().await {
            embedded.supervisor.restart(names);
        }
    }

    /// Does work on a copy. `None` if this is no copy, or as soon as the work asks for what takes an API server.
    pub async fn without_a_server<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let wanted = self.copy.lock().await.as_ref()?.server_is_wanted();
        tokio::select! {
            biased;
            () = wanted => None,
            outcome = work => Some(outcome),
        }
    }

    /// Releases the lock, and stops the embedded plane if it runs.
    pub async fn close(&self) {
        self.client().release_lock().await;
        if let Some(mut embedded) = self.embedded.lock().await.take() {
            embedded.stop().await;
        }
        if let Some(mut copy) = self.copy.lock().await.take() {
            copy.stop().await;
        }
    }
}

fn claim_step(assets: &Assets) -> Step {
    Step::new(STAGE, format!("Open {}", assets.shown.display())).on(Target::Host)
}
