//! A connection to a management plane's API server.
use std::{rc::Rc, sync::Arc};

use anyhow::{Context, Result};
use tokio::sync::OnceCell;

use super::{
    PlaneKind,
    assets::{Assets, PlaneIdentity},
    isolated::Isolated,
};
use crate::{
    exit::{Exit, Failure, OrExit},
    hosted::Tenant,
    inventory::PLANE_LABEL,
    k8s::{Cause, Client, KubeconfigChoice},
    manifest::{Object, ObjectId},
    process::os::PrivateFile,
    report,
    version::Version,
};

/// The first release in which server-side apply is generally available.
const OLDEST_KUBERNETES: Version = Version::new(1, 22, 0);

#[derive(Clone)]
pub struct Plane {
    pub client: Client,
    /// How another program, such as a hook, reaches it.
    pub kubeconfig: Option<String>,
    pub context: Option<String>,
    pub(super) connection: Option<Arc<Connection>>,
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
        match &choice.plane {
            Some(name) => Isolated::require(&client, name).await?.open().await,
            None => Ok(Self { client, kubeconfig: access.kubeconfig, context: access.context, connection: None }),
        }
    }

    /// The directory's own cluster.
    pub async fn reach_workload(assets: &Assets) -> Result<Self> {
        Self::reach(&KubeconfigChoice { file: Some(assets.kubeconfig()), ..KubeconfigChoice::default() }).await
    }

    /// One that no other program is told of.
    pub(super) fn of(client: Client) -> Self {
        Self { client, kubeconfig: None, context: None, connection: None }
    }

    /// A client holds one lock, so work under another needs its own.
    pub fn with_client(&self, client: &Client) -> Self {
        Self { client: client.clone(), ..self.clone() }
    }

    /// Its lasting address, which a tunnel's is not.
    pub fn server(&self) -> String {
        self.isolated().and_then(Isolated::endpoint).unwrap_or_else(|| self.client.server())
    }

    pub fn describe(&self) -> String {
        if let Some(plane) = self.isolated() {
            return format!("plane {} on the cluster at {}", plane.name, plane.host.server());
        }
        let context = self.context.as_ref().map(|context| format!(" (context {context})")).unwrap_or_default();
        format!("the cluster at {}{context}", self.client.server())
    }

    /// What tells this cluster from any other, at whatever address. `None` if we may not read it.
    pub async fn identity(&self) -> Result<Option<String>> {
        Ok(self.kube_system().await?.map(|namespace| namespace.uid().to_owned()))
    }

    /// What an asset directory notes of it.
    pub async fn identify(&self) -> Result<PlaneIdentity> {
        Ok(PlaneIdentity {
            kind: PlaneKind::Cluster,
            server: Some(self.server()),
            plane: self.isolated().map(|plane| plane.name.clone()),
            uid: self.identity().await?,
            is_self: false,
        })
    }

    pub fn isolated(&self) -> Option<&Isolated> {
        self.connection.as_ref().map(|connection| &connection.plane)
    }

    /// Refuses an isolated plane that was not reached through its host, where its controllers run.
    pub async fn ensure_it_runs_providers(&self) -> Result<()> {
        let name = self.kube_system().await?.and_then(|namespace| namespace.label(PLANE_LABEL).map(str::to_owned));
        match name { Some(name) if self.connection.is_none() => Err(Exit::Management.error(format!(
                "this is the isolated plane {name}; to change its providers, use its host's kubeconfig and --plane {name}" ))), _ => Ok(()),
        }
    }

    async fn kube_system(&self) -> Result<Option<Object>> {
        match self.client.get(&ObjectId::namespace("kube-system")).await {
            Err(error) if error.cause == Cause::Access => Ok(None),
            found => Ok(found?),
        }
    }
}

/// What keeps the way into a plane open.
pub struct Connection {
    pub plane: Isolated,
    _tunnel: Tenant,
    _kubeconfig: PrivateFile,
}

impl Isolated {
    /// Connects through the host's API server, which works wherever the host's kubeconfig does.
    pub async fn open(&self) -> Result<Plane> {
        let tunnel = self.running_server()?.connect().await;
        let tunnel = tunnel.with_context(|| format!("plane {}", self.name)).or_exit(Exit::Management)?;
        // For hooks.
        let file = PrivateFile::new(&tunnel.kubeconfig)?;
        Ok(Plane {
            client: tunnel.client.clone(),
            kubeconfig: Some(file.path()),
            context: None,
            connection: Some(Arc::new(Connection { plane: self.clone(), _tunnel: tunnel, _kubeconfig: file })),
        })
    }
}

/// The way to the kubeconfig's plane, which a fleet's clusters take together.
#[derive(Clone)]
pub struct Connector {
    pub choice: KubeconfigChoice,
    is_for_fleet: bool,
    /// Kept, so that a tunnel stays open until the locks behind it are released.
    reached: Rc<OnceCell<Result<Plane, Failure>>>,
}

impl Connector {
    pub fn new(choice: KubeconfigChoice) -> Self {
        Self { choice, is_for_fleet: false, reached: Rc::default() }
    }

    pub fn for_fleet(choice: KubeconfigChoice) -> Self {
        Self { is_for_fleet: true, ..Self::new(choice) }
    }

    /// A cluster that manages itself needs no kubeconfig but the one in its directory.
    pub async fn reach_itself(&self, identity: &PlaneIdentity, assets: &Assets) -> Result<Plane> {
        if !assets.kubeconfig().exists() {
            return self.reach().await;
        }
        // The flags may also name the plane that it has left.
        if self.choice.is_explicit()
            && let Ok(plane) = self.reach().await
            && plane.identify().await?.is(identity)
        {
            return Ok(plane);
        }
        Plane::reach_workload(assets).await
    }

    /// The plane, if anybody has reached it.
    pub fn reached(&self) -> Option<&Plane> {
        self.reached.get()?.as_ref().ok()
    }

    /// Only the first call connects. Each gives a client of its own, as a client holds one lock.
    pub async fn reach(&self) -> Result<Plane> {
        let first = async || {
            let plane = Plane::reach(&self.choice).await.map_err(|error| Exit::of(&error).failure(error))?;
            Ok(if self.is_for_fleet { Plane { client: plane.client.for_fleet(), ..plane } } else { plane })
        };
        let plane = self.reached.get_or_init(first).await.clone()?;
        Ok(Plane { client: plane.client.without_lock(), ..plane })
    }
}
