//! Which cluster a command means, and which management plane it is on. Nothing here connects or writes.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;

use super::{
    PlaneKind,
    assets::{Assets, Metadata},
};
use crate::{
    capi,
    config::install::InstallConfig,
    exit::Exit,
    k8s::KubeconfigChoice,
    manifest::ObjectId,
    platforms::{self, Infrastructure},
    report,
    repository::install_config,
};

/// What the command line says about the plane.
#[derive(Clone, Default)]
pub struct Flags {
    pub kubeconfig: KubeconfigChoice,
    pub management: Option<PlaneKind>,
    pub dir: Option<PathBuf>,
    /// Set if `dir` is a temporary copy of remote state. Messages and plans name this directory in its place.
    pub stands_for: Option<PathBuf>,
    pub controller_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NamespaceSource {
    Flag,
    /// The install-config or the asset directory.
    Record,
    Default,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpenFor {
    /// Bringing the cluster up. A local cluster's processes are started.
    Starting,
    /// Any other change.
    Changing,
    /// It takes no lock. An embedded plane runs, with its controllers.
    Watching,
    /// It takes no lock, and stores nothing. Of an embedded plane, it gets a copy.
    Reading,
    /// Giving the cluster to another plane, which may run on this host too.
    Moving,
    /// `plane up`: it runs on until `plane down`.
    Background,
}

#[derive(Clone)]
pub struct PlaneSelection {
    pub cluster: ObjectId,
    pub namespace_source: NamespaceSource,
    /// Empty when only the cluster's name is known.
    pub platform: String,
    pub kind: PlaneKind,
    pub assets: Rc<Assets>,
    pub config: Option<Rc<InstallConfig>>,
    pub controller_dir: Option<PathBuf>,
}

impl Flags {
    pub fn assets(&self, cluster: &str) -> Result<Assets> {
        let mut assets = Assets::inspect(&self.dir.clone().unwrap_or_else(|| Assets::default_path(cluster)))?;
        if let Some(dir) = &self.stands_for {
            assets.shown.clone_from(dir);
        }
        Ok(assets)
    }

    /// The flags decide, then what the cluster cannot do without, then the directory, and then the file.
    fn plane_kind(&self, config: Option<&InstallConfig>, recorded: Option<&Metadata>) -> Result<Option<PlaneKind>> {
        let platform = recorded.map(|metadata| &metadata.platform).or(config.map(|config| &config.platform));
        let platform = platform.map_or("", String::as_str);
        let is_on_this_host = platforms::named(platform).runs_on_this_host();
        let is_isolated = self.kubeconfig.plane.is_some();
        if is_isolated && (is_on_this_host || self.management == Some(PlaneKind::Embedded)) {
            return Err(Exit::Invalid.error("this cluster is for the embedded plane; leave out --plane"));
        }
        if is_on_this_host && self.management == Some(PlaneKind::Cluster) && recorded.is_none() {
            return Err(Exit::Invalid
                .error(format!("platform {platform} runs only on the embedded plane; leave out --management")));
        }
        let needs_cluster = is_isolated || config.is_some_and(|config| config.hosted.is_some());
        let needed = needs_cluster.then_some(PlaneKind::Cluster).or(is_on_this_host.then_some(PlaneKind::Embedded));
        let pinned = config.and_then(|config| config.management);
        Ok(self.management.or(needed).or(recorded.map(|metadata| metadata.management.kind)).or(pinned))
    }

    /// For a cluster that may be new. If nothing says where it belongs, it takes the kubeconfig's cluster if there is one.
    pub fn plane_for(&self, config: &InstallConfig, assets: &Assets) -> Result<PlaneKind> {
        let usual = if self.kubeconfig.exists() { PlaneKind::Cluster } else { PlaneKind::Embedded };
        Ok(self.plane_kind(Some(config), assets.metadata_unless_destroyed().as_ref())?.unwrap_or(usual))
    }
}

impl PlaneSelection {
    /// The cluster that an install-config describes, whether or not it exists.
    pub fn for_config(flags: &Flags, config: Rc<InstallConfig>) -> Result<Self> {
        let assets = flags.assets(&config.name)?;
        let choice = Self {
            cluster: capi::cluster_id(&config.namespace, &config.name),
            namespace_source: NamespaceSource::Record,
            platform: config.platform.clone(),
            kind: flags.plane_for(&config, &assets)?,
            assets: assets.into(),
            config: Some(config.clone()),
            controller_dir: flags.controller_dir.clone(),
        };
        if config.hosted.is_some() && choice.kind == PlaneKind::Embedded {
            return Err(Exit::Invalid.error(
                "controlPlane.hosted: the embedded plane runs no pods; pass the --kubeconfig of a cluster that does",
            ));
        }
        if config.hosted.is_some() && flags.kubeconfig.plane.is_some() {
            return Err(Exit::Invalid.error("controlPlane.hosted: an isolated plane runs no pods; leave out --plane"));
        }
        if config.is_self_managed && flags.kubeconfig.plane.is_some() {
            return Err(Exit::Invalid.error("management: self cannot start from an isolated plane; leave out --plane"));
        }
        if choice.kind == PlaneKind::Cluster && flags.controller_dir.is_some() && !config.is_self_managed {
            let message = "--controller-dir is for the embedded plane; add --management embedded, or leave it out";
            return Err(Exit::Usage.error(message));
        }
        choice.check_directory()?;
        choice.assets.check_is_usable()?;
        choice.check_config(&config).map(|()| choice)
    }

    /// An existing cluster, by its name, its install-config or its asset directory.
    pub async fn find(
        flags: &Flags,
        name: Option<&str>,
        given_config: Option<InstallConfig>,
        namespace: Option<&str>,
    ) -> Result<Self> {
        let has_file = given_config.is_some();
        if let Some((config, name)) = given_config.as_ref().zip(name).filter(|(config, name)| config.name != *name) {
            let file = config.file.display();
            return Err(Exit::Usage.error(format!("{file} describes cluster {}, not {name}", config.name)));
        }
        let given_name = name.map(str::to_owned).or_else(|| Some(given_config.as_ref()?.name.clone()));
        if given_name.is_none() && flags.dir.is_none() {
            return Err(Self::unnamed());
        }
        let assets = flags.assets(given_name.as_deref().unwrap_or_default())?;
        let Some(name) = given_name.or_else(|| Some(assets.metadata()?.name)) else {
            let dir = assets.shown.display();
            return Err(Exit::Invalid.error(format!("{dir} holds no cluster; check --dir, or give the cluster's name")));
        };
        let config = if has_file { given_config } else { recorded_config(&assets, &name).await? };
        let recorded = assets.metadata().filter(|metadata| metadata.name == name);
        let is_same_platform =
            |metadata: &&Metadata| config.as_ref().is_none_or(|config| config.platform == metadata.platform);
        let relevant = recorded.as_ref().filter(|metadata| !metadata.destroyed || is_same_platform(metadata));
        let is_by_name_in_a_cluster = !has_file && flags.dir.is_none() && flags.kubeconfig.is_explicit();
        // Then the kubeconfig names the plane that it is leaving.
        let is_pivoting = relevant.is_some_and(|it| !it.destroyed && (it.pivot.is_some() || it.has_left_itself));
        let management = flags.management.or((is_by_name_in_a_cluster && !is_pivoting).then_some(PlaneKind::Cluster));
        let kind = Flags { management, ..flags.clone() }.plane_kind(config.as_ref(), relevant)?;

        let is_recorded = recorded.is_some() || config.as_ref().is_some_and(|config| config.namespace != "default");
        let namespace_source = match namespace {
            Some(_) => NamespaceSource::Flag,
            None if is_recorded => NamespaceSource::Record,
            None => NamespaceSource::Default,
        };
        // The directory before the file: `provision -n` may have overridden the file's namespace.
        let known = namespace.map(str::to_owned).or(recorded.map(|metadata| metadata.namespace));
        let namespace = match known.or_else(|| Some(config.as_ref()?.namespace.clone())) {
            Some(namespace) => namespace,
            None if kind == Some(PlaneKind::Embedded) => "default".into(),
            None => flags.kubeconfig.default_namespace().await?,
        };
        let platform = assets.metadata_unless_destroyed().map(|metadata| metadata.platform);
        let choice = Self {
            cluster: capi::cluster_id(&namespace, &name),
            namespace_source,
            platform: platform.or_else(|| Some(config.as_ref()?.platform.clone())).unwrap_or_default(),
            // Without a kubeconfig this fails, rather than report that a cluster we never looked for is gone.
            kind: kind.unwrap_or(PlaneKind::Cluster),
            assets: assets.into(),
            config: config.map(Rc::new),
            controller_dir: flags.controller_dir.clone(),
        };
        choice.check_directory().map(|()| choice)
    }

    /// The cluster of a directory whose plane is the embedded one.
    pub async fn embedded(flags: &Flags) -> Result<Self> {
        let assets = flags.assets("")?;
        if assets.metadata_unless_destroyed().is_none_or(|metadata| metadata.management.kind != PlaneKind::Embedded) {
            let dir = assets.shown.display();
            let remedy = "check --dir, or make one with `ctl plane up -f FILE`";
            return Err(Exit::Invalid.error(format!("{dir} holds no embedded plane; {remedy}")));
        }
        Self::find(flags, None, None, None).await
    }

    /// After a pivot, the same cluster on the plane that its directory names now.
    pub fn after_pivot(&self) -> Self {
        Self {
            kind: self.assets.metadata_unless_destroyed().map_or(self.kind, |metadata| metadata.management.kind),
            ..self.clone()
        }
    }

    pub fn platform(&self) -> &'static dyn Infrastructure {
        platforms::named(&self.platform)
    }

    /// For a change that needs the machines to run. On this host, opening the plane is what starts them.
    pub fn purpose_that_starts_machines(&self) -> OpenFor {
        if self.platform().runs_on_this_host() { OpenFor::Starting } else { OpenFor::Changing }
    }

    /// The one that the install-config names.
    pub fn bundle(&self) -> Option<&Path> {
        self.config.as_ref()?.bundle.as_deref()
    }

    /// While a pivot is unfinished, either plane may lack the cluster's objects.
    pub fn refuse_unfinished_pivot(&self, remedy: &str) -> Result<()> {
        if self.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.pivot.is_some()) {
            return Err(Exit::Invalid.error(format!("the cluster's pivot is unfinished; {remedy}")));
        }
        Ok(())
    }

    /// Whether there is a plane to open. An embedded one exists only as long as its cluster.
    pub fn has_plane(&self) -> bool {
        self.kind == PlaneKind::Cluster || self.assets.metadata_unless_destroyed().is_some()
    }

    pub fn unnamed() -> anyhow::Error {
        Exit::Usage.error("say which cluster: by its name, -f FILE or --dir DIR")
    }

    pub fn unknown(&self) -> anyhow::Error {
        Exit::Invalid.error(format!("there is no {}; check the name, -n and --dir", self.cluster))
    }

    fn check_directory(&self) -> Result<()> {
        let Some(recorded) = self.assets.metadata_unless_destroyed() else { return Ok(()) };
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
    fn check_config(&self, config: &InstallConfig) -> Result<()> {
        let Some(recorded) = self.assets.metadata_unless_destroyed() else { return Ok(()) };
        let file = config.file.display();
        let dir = self.assets.shown.display();
        match (config.management, self.kind) {
            (Some(PlaneKind::Embedded), PlaneKind::Cluster) => {
                report::warn(format!("{file}: the cluster has moved; set `management: cluster`"));
            }
            (Some(PlaneKind::Cluster), PlaneKind::Embedded) => {
                report::warn(format!("{file}: the cluster is still on the embedded plane; run `ctl move --dir {dir}`"));
            }
            _ => {}
        }
        let wanted = if self.platform().runs_on_this_host() { config.kubernetes_version.as_ref() } else { None };
        let owner = match recorded.programs.map(|programs| programs.version) {
            _ if recorded.platform != config.platform => format!("a cluster on platform {}", recorded.platform),
            Some(running) if wanted.is_some_and(|wanted| *wanted != running) => {
                format!("a local cluster of Kubernetes {running}, whose version cannot change")
            }
            _ => return Ok(()),
        };
        Err(self.refusal(&owner, "destroy that cluster first"))
    }

    pub(super) fn refusal(&self, owner: &str, remedy: &str) -> anyhow::Error {
        let dir = self.assets.shown.display();
        Exit::Invalid.error(format!("{dir} belongs to {owner}; {remedy}, or choose another --dir"))
    }
}

/// The install-config that made the directory, if it is still there and still describes this cluster.
async fn recorded_config(assets: &Assets, name: &str) -> Result<Option<InstallConfig>> {
    let file =
        assets.metadata_unless_destroyed().and_then(|metadata| metadata.install_config).filter(|file| file.is_file());
    let Some(file) = file else { return Ok(None) };
    Ok(Some(install_config::of_existing(&file).await?).filter(|config| config.name == name))
}
