//! Where a cluster is managed: its plane and its asset directory, and the steps that open them.

use std::cell::OnceCell;

use anyhow::{Context, Result};
use tokio::sync::Mutex;

use super::{
    assets::{Assets, Management, Metadata},
    embedding::{Providers, Tenure},
};
use crate::{
    config::install::{InstallConfig, LOCAL},
    exit::Exit,
    k8s::{Client, LockOptions},
    management::{Connector, Embedded, Plane, PlaneKind},
    manifest::ObjectId,
    plan::{Aborter, Engine, Plan, Step, Target},
    platforms::local::Intent,
    report,
    repository::programs::Programs,
};

pub const STAGE: &str = "Management plane";

/// What the command line says about the plane.
pub struct Placement {
    pub connector: Connector,
    pub management: Option<PlaneKind>,
    pub aborter: Aborter,
    /// `None` for a run that will write nothing.
    pub lock: Option<LockOptions>,
    pub offline: bool,
}

impl Placement {
    /// The flag decides, then the platform, then the directory, then whether there is a kubeconfig.
    pub fn choose(&self, platform: &str, assets: &Assets) -> Result<PlaneKind> {
        Ok(match (self.management, assets.living()) {
            (chosen, _)
                if self.connector.choice.plane.is_some()
                    && (platform == LOCAL || chosen == Some(PlaneKind::Embedded)) =>
            {
                return Err(Exit::Invalid.error("this cluster is for the embedded plane; leave out --plane"));
            }
            _ if self.connector.choice.plane.is_some() => PlaneKind::Cluster,
            (Some(PlaneKind::Cluster), None) if platform == LOCAL => {
                return Err(
                    Exit::Invalid.error("platform local runs only on the embedded plane; leave out --management")
                );
            }
            (Some(kind), _) => kind,
            _ if platform == LOCAL => PlaneKind::Embedded,
            (_, Some(metadata)) => metadata.management.kind,
            _ if self.connector.choice.exists() => PlaneKind::Cluster,
            _ => PlaneKind::Embedded,
        })
    }
}

pub struct Site<'a> {
    pub cluster: ObjectId,
    /// Empty when only the cluster's name is known.
    pub platform: String,
    pub kind: PlaneKind,
    pub assets: Assets,
    pub config: Option<&'a InstallConfig>,
    /// Set where the embedded plane runs upstream's providers.
    pub providers: Option<Providers<'a>>,
    pub tenure: Tenure,
    pub(crate) placement: Placement,
    management: OnceCell<Management>,
    pub(crate) programs: OnceCell<Programs>,
    pub(crate) plane: OnceCell<Plane>,
    pub(crate) embedded: Mutex<Embedded>,
}

impl<'a> Site<'a> {
    pub fn new(
        cluster: ObjectId,
        config: Option<&'a InstallConfig>,
        assets: Assets,
        placement: Placement,
    ) -> Result<Self> {
        let recorded = assets.living().map(|metadata| metadata.platform);
        let platform = recorded.or_else(|| Some(config?.platform.clone())).unwrap_or_default();
        let site = Self {
            kind: placement.choose(&platform, &assets)?,
            embedded: Embedded::new(&assets.plane(), placement.aborter.clone()).into(),
            placement,
            cluster,
            platform,
            assets,
            config,
            providers: None,
            tenure: Tenure::default(),
            management: OnceCell::new(),
            programs: OnceCell::new(),
            plane: OnceCell::new(),
        };
        site.check_directory()?;
        Ok(site)
    }

    fn check_directory(&self) -> Result<()> {
        let Some(recorded) = self.assets.living() else { return Ok(()) };
        if (&recorded.name, &recorded.namespace) != (&self.cluster.name, &self.cluster.namespace) {
            let owner = format!("cluster {}/{}", recorded.namespace, recorded.name);
            return Err(self.refusal(&owner, "name that cluster and namespace"));
        }
        if recorded.management.kind != self.kind {
            let kind = if self.kind == PlaneKind::Cluster { "embedded" } else { "cluster" };
            let owner = format!("a cluster on another management plane ({kind})");
            return Err(self.refusal(&owner, &format!("pass --management {kind}")));
        }
        Ok(())
    }

    /// Refuses an install-config that asks the directory's cluster for what it cannot become.
    pub fn check_config(&self) -> Result<()> {
        let Some((recorded, config)) = self.assets.living().zip(self.config) else { return Ok(()) };
        let wanted = config.kubernetes_version.as_ref().filter(|_| self.is_local());
        let owner = match recorded.programs.map(|programs| programs.version) {
            _ if recorded.platform != config.platform => format!("a cluster on platform {}", recorded.platform),
            Some(running) if wanted.is_some_and(|wanted| *wanted != running) => {
                format!("a local cluster of Kubernetes {running}, whose version cannot change")
            }
            _ => return Ok(()),
        };
        Err(self.refusal(&owner, "destroy that cluster first"))
    }

    fn refusal(&self, owner: &str, remedy: &str) -> anyhow::Error {
        Exit::Invalid
            .error(format!("{} belongs to {owner}; {remedy}, or choose another --dir", self.assets.shown.display()))
    }

    pub fn lock_patience(&self) -> std::time::Duration {
        self.placement.lock.as_ref().map(|lock| lock.patience).unwrap_or_default()
    }

    pub fn is_local(&self) -> bool {
        self.platform == LOCAL
    }

    pub fn plane(&self) -> Result<&Plane> {
        self.plane.get().context("the management plane is not open")
    }

    pub fn client(&self) -> Result<&Client> {
        Ok(&self.plane()?.client)
    }

    pub fn management(&self) -> Management {
        self.management.get().cloned().unwrap_or(Management { kind: self.kind, server: None, uid: None, plane: None })
    }

    pub fn programs(&self) -> Option<&Programs> {
        self.programs.get()
    }

    pub fn describe_plane(&self) -> String {
        match (self.kind, self.plane.get()) {
            (PlaneKind::Embedded, _) => format!("embedded, in {}", self.assets.shown.display()),
            (PlaneKind::Cluster, plane) => plane.map_or_else(|| "the kubeconfig's cluster".into(), Plane::describe),
        }
    }

    /// Adds the steps that make the plane usable. The embedded plane lives in the directory, so they take that too.
    pub fn plan_opening<'p>(&'p self, plan: &mut Plan<'p>, intent: Intent) {
        if self.kind == PlaneKind::Cluster {
            plan.then(
                Step::new(STAGE, "Reach the management cluster").read_only().extended_by(self.lock_patience()),
                self.reach(intent),
            );
            return;
        }
        report::info(format!("Management plane: {}", self.describe_plane()));
        self.plan_embedded(plan, intent);
    }

    /// Opens the plane of a cluster that must exist already.
    pub async fn open_existing(&self, engine: &Engine, intent: Intent) -> Result<()> {
        if self.kind == PlaneKind::Embedded && self.assets.living().is_none() {
            return Err(Exit::Invalid.error(format!("there is no {}; check the name, -n and --dir", self.cluster)));
        }
        let mut opening = Plan::default();
        self.plan_opening(&mut opening, intent);
        engine.run(opening).await
    }

    pub fn plan_claim<'p>(&'p self, plan: &mut Plan<'p>) {
        plan.then(Step::new(STAGE, format!("Open {}", self.assets.shown.display())).on(Target::Host), self.claim());
    }

    async fn reach(&self, intent: Intent) -> Result<()> {
        let plane = self.placement.connector.reach().await?;
        let found = Management::of(&plane).await?;
        if let Some(Metadata { management: recorded, .. }) = self.assets.living() {
            let is_same =
                recorded.uid.as_ref().zip(found.uid.as_ref()).map_or(recorded.server == found.server, |(a, b)| a == b);
            if !is_same {
                if let Some(name) = recorded.plane.filter(|name| found.plane.as_ref() != Some(name)) {
                    return Err(self.refusal(&format!("the isolated plane {name}"), &format!("pass --plane {name}")));
                }
                let owner = format!("another management cluster, last seen at {}", recorded.server.unwrap_or_default());
                return Err(self.refusal(&owner, "use that cluster's kubeconfig"));
            }
        }
        report::info(format!("Management plane: {}", plane.describe()));
        if let Some(options) = &self.placement.lock {
            let lock = crate::cluster::lock(&plane.client, &self.cluster, options);
            let namespace = crate::cluster::record::new_namespace(&self.cluster.namespace);
            plane.client.guard_with(if intent == Intent::Run { lock.creating(namespace) } else { lock }).await?;
        }
        self.management.get_or_init(|| found);
        self.plane.get_or_init(|| plane);
        Ok(())
    }

    async fn claim(&self) -> Result<()> {
        self.assets.check_is_usable()?;
        self.assets.lock()?;
        self.assets.remove_abandoned_plane().await?;
        let earlier = self.assets.living();
        if earlier.is_none() {
            self.assets.clear().await?;
        }
        let earlier = earlier.unwrap_or_else(|| Metadata::new(&self.cluster, &self.platform, self.management()));
        let file = self.config.and_then(|config| config.file.canonicalize().ok()).filter(|file| file.is_file());
        let install_config = file.or_else(|| earlier.install_config.clone());
        let mut metadata = earlier;
        (metadata.management, metadata.programs, metadata.install_config) =
            (self.management(), self.programs().cloned(), install_config);
        self.assets.store(metadata)
    }

    /// Releases the lock, and stops the embedded plane if it runs.
    pub async fn close(&self) {
        if let Some(plane) = self.plane.get() {
            plane.client.release_guard().await;
        }
        self.embedded.lock().await.stop().await;
    }
}
