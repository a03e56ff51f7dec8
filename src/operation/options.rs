//! What the user says that many commands share: which cluster, where it is, and what needs no question.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use crate::{
    config::install::state::{BucketUrl, Encryption, Recipient},
    exit::Exit,
    k8s::KubeconfigChoice,
    management::{PlaneKind, state::place::Layout},
    manifest,
    repository::Connectivity,
    version::Version,
};

/// What holds for a whole command.
pub struct Settings {
    /// As in `backup create`.
    pub command: &'static str,
    pub kubeconfig: KubeconfigChoice,
    /// The `clusterctl.yaml`.
    pub config: Option<PathBuf>,
    pub bundle: Option<PathBuf>,
    pub connectivity: Connectivity,
    pub timeout: Option<Duration>,
    pub lock_timeout: Duration,
    pub preview: Preview,
    pub approval: Approval,
    pub accepts_new_host_keys: bool,
    /// Whether it may change a cluster's asset directory or its embedded plane.
    pub writes_assets: bool,
}

#[derive(Args, Default)]
pub struct Overrides {
    /// The cluster's namespace, in place of metadata.namespace
    #[arg(short, long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    /// The cluster's Kubernetes version, in place of kubernetesVersion
    #[arg(long, value_name = "VERSION")]
    pub kubernetes_version: Option<Version>,
}

#[derive(Args, Clone, Default)]
pub struct Location {
    /// The cluster's asset directory, or for a fleet the folder of them [default: clusters/NAME]
    #[arg(long, global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]
    #[arg(long, global = true, value_name = "PLANE")]
    pub management: Option<PlaneKind>,
    /// On the embedded plane, run the providers' programs from here, each named by its label, and pull no image
    #[arg(long, global = true, value_name = "DIR")]
    pub controller_dir: Option<PathBuf>,
    #[command(flatten)]
    pub state: StateFlags,
}

#[derive(Args, Clone, Default)]
pub struct StateFlags {
    /// The object store that keeps the asset directory, as in s3://bucket/demo, or a fleet's prefix of them
    #[arg(id = "state", long, global = true, value_name = "URL")]
    pub url: Option<BucketUrl>,
    /// Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]
    #[arg(long, global = true, value_name = "KEY")]
    pub recipient: Vec<Recipient>,
    /// Store the state or the backup unencrypted, with the credentials in it
    #[arg(long, global = true, conflicts_with = "recipient")]
    pub unencrypted: bool,
    #[arg(skip)]
    pub layout: Layout,
}

impl StateFlags {
    /// `None` if the flags leave it open.
    pub fn encryption(&self) -> Option<Encryption> {
        let is_given = self.unencrypted || !self.recipient.is_empty();
        is_given.then(|| Encryption { recipients: self.recipient.clone(), is_off: self.unencrypted })
    }
}

impl Location {
    pub fn is_given(&self) -> bool {
        self.dir.is_some() || self.state.url.is_some() || self.management.is_some()
    }

    pub fn of(dir: Option<PathBuf>, state: &StateFlags) -> Self {
        Self { dir, state: state.clone(), ..Self::default() }
    }
}

/// The ways to say which cluster.
#[derive(Args, Clone)]
pub struct ClusterSelector {
    /// The cluster's name. It may be left out with -f or --dir
    #[arg(value_parser = parse_cluster_name)]
    pub name: Option<String>,
    /// The cluster's install-config, whose secret values are then masked too
    #[arg(short, long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The cluster's namespace [default: from the directory, the file or the kubeconfig]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub location: Location,
}

impl ClusterSelector {
    pub fn require_file(&self) -> anyhow::Result<&Path> {
        self.file.as_deref().ok_or_else(|| Exit::Usage.error("give the install-config with -f"))
    }

    /// Whether any flag names a cluster.
    pub fn is_given(&self) -> bool {
        self.name.is_some() || self.file.is_some() || self.location.dir.is_some() || self.location.state.url.is_some()
    }

    /// Its name, if that is all that was given.
    pub fn bare_name(&self) -> Option<&str> {
        if self.file.is_some() || self.location.is_given() { None } else { self.name.as_deref() }
    }
}

/// The ways to name a plane through its cluster, for a command that otherwise takes the kubeconfig's.
#[derive(Args)]
pub struct PlaneOfCluster {
    /// Use the plane of this install-config's cluster
    #[arg(short, long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Preview {
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print how the objects would change, and change nothing
    #[arg(long)]
    pub diff: bool,
    /// With --diff, exit 10 if a run would do anything, or wait for anything
    #[arg(long, requires = "diff")]
    pub exit_code: bool,
}

#[derive(Args, Clone, Default)]
pub struct Approval {
    /// Do not ask before deleting. Needed for that where there is no terminal
    #[arg(short, long, global = true)]
    pub yes: bool,
    /// Do not ask, and do nothing but what this saved plan has shown
    #[arg(long, global = true, value_name = "FILE")]
    pub plan: Option<PathBuf>,
    /// With --dry-run or --diff, save the plan, for --plan
    #[arg(long, global = true, value_name = "FILE", conflicts_with = "plan")]
    pub save_plan: Option<PathBuf>,
}

pub fn parse_namespace(text: &str) -> Result<String, &'static str> {
    manifest::is_dns_label(text).then(|| text.into()).ok_or("use lower-case letters, digits and `-`")
}

pub fn parse_cluster_name(text: &str) -> Result<String, &'static str> {
    manifest::is_dns_name(text).then(|| text.into()).ok_or("use lower-case letters, digits, `-` and `.`")
}
