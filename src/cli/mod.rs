//! The command line's grammar.

mod backups;
mod bundles;
mod clusters;
mod install_config;
mod planes;
mod providers;
mod state;
mod status;
mod usage;

use std::{ffi::OsString, path::PathBuf, time::Duration};

use clap::{
    Args, Parser, Subcommand, ValueEnum,
    error::{ContextKind, ContextValue},
};

use self::usage::Usage;
pub use self::{backups::*, bundles::*, clusters::*, install_config::*, planes::*, providers::*, state::*, status::*};
use crate::{
    config::{install::hosted, parse_duration, parse_duration_or_zero},
    k8s::KubeconfigChoice,
    management::background,
    operation::{
        Approval, ClusterSelector, Location, Overrides, PlaneOfCluster, Preview, Settings, StateFlags,
        parse_cluster_name, parse_namespace,
    },
    platforms::HiddenCommand,
    repository::Connectivity,
    ui::{Format, LogFormat},
};

/// A fast, resumable installer for Cluster API
#[derive(Parser)]
#[command(name = "ctl", version, after_help = "Example:\n  ctl provision -f install-config.yaml")]
pub struct Cli {
    #[command(subcommand)]
    pub verb: Verb,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Install Cluster API providers on the management cluster
    #[command(
        after_help = "On a new cluster, init adds cluster-api and the kubeadm providers; -b - and -c - decline the latter.\n\nExample:\n  ctl init --infrastructure docker:v1.13.5"
    )]
    Init(Init),
    /// Create a cluster, or bring it in line with its install-config
    #[command(
        after_help = "Examples:\n  ctl provision -f install-config.yaml\n  ctl provision -f fleet/ --waves stage=dev,staging,prod"
    )]
    Provision(Provision),
    /// Say whether a cluster or a fleet is healthy. It exits 11 if not, and 12 if it could not look
    #[command(after_help = "Examples:\n  ctl status -f install-config.yaml\n  ctl status -f fleet/ --wait")]
    Status(Status),
    /// Replace one machine of a cluster, or run a command on each
    #[command(subcommand, after_help = "Example:\n  ctl machine replace demo-general-x7k2p -f install-config.yaml")]
    Machine(Machine),
    /// Remove a cluster, or only its bootstrap machine
    #[command(after_help = "Examples:\n  ctl destroy -f install-config.yaml\n  ctl destroy cluster demo --yes")]
    Destroy(Destroy),
    /// Scale a cluster's workers to zero, and stop what can be stopped of its control plane
    #[command(after_help = "Example:\n  ctl hibernate demo")]
    Hibernate(Hibernation),
    /// Bring a hibernated cluster back to its earlier size
    #[command(after_help = "Example:\n  ctl wake demo")]
    Wake(Hibernation),
    /// Check an install-config and its manifests, without any cluster
    #[command(after_help = "Example:\n  ctl validate -f install-config.yaml")]
    Validate(Validate),
    /// Print the clusters, the installed providers, or a cluster's add-ons, kubeconfig or join command
    #[command(subcommand, after_help = "Example:\n  ctl get providers")]
    Get(Get),
    /// Plan, apply or roll back an upgrade of providers
    #[command(subcommand, after_help = "Example:\n  ctl upgrade plan")]
    Upgrade(Upgrade),
    /// Remove providers from the management cluster
    #[command(after_help = "Example:\n  ctl delete --infrastructure docker")]
    Delete(Delete),
    /// Write an install-config, or print objects from one, from a template or from a provider's release
    #[command(subcommand, after_help = "Example:\n  ctl generate cluster demo --kubernetes-version v1.34.3")]
    Generate(Generate),
    /// Show the state of a cluster, or of the datastores of hosted control planes
    #[command(subcommand, after_help = "Example:\n  ctl describe cluster demo")]
    Describe(Describe),
    /// Give a datastore of hosted control planes its free space back, and clear its quota alarm
    #[command(after_help = "Example:\n  ctl defragment")]
    Defragment {
        /// The datastore's name
        #[arg(default_value = "default", value_parser = hosted::Location::named)]
        name: hosted::Location,
        /// Print the plan and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Move a namespace's clusters to another management cluster, or through a directory
    #[command(after_help = "Example:\n  ctl move -n team-a --to-kubeconfig target.kubeconfig")]
    Move(Move),
    /// Back up a management cluster or a cluster's etcd, and restore it
    #[command(subcommand, after_help = "Example:\n  ctl backup create --to s3://bucket/backups")]
    Backup(Backup),
    /// Work on the state that an object store keeps
    #[command(subcommand, after_help = "Example:\n  ctl state rekey -f install-config.yaml")]
    State(State),
    /// Write an install-config for a cluster that another tool made, and take its objects over
    #[command(
        after_help = "Examples:\n  ctl adopt demo -n team-a\n  ctl adopt demo --ssh admin@192.0.2.11 admin@192.0.2.12"
    )]
    Adopt(Adopt),
    /// Pin a set of providers, check it, and carry it to a site with no network
    #[command(subcommand, after_help = "Example:\n  ctl bundle create -i aws --output bundle.yaml")]
    Bundle(Bundle),
    /// Give a team its own Cluster API on a shared cluster, or keep an embedded plane running
    #[command(subcommand, after_help = "Example:\n  ctl plane create team-a --bundle bundle.yaml")]
    Plane(Plane),
    /// Write a cluster's objects, conditions, events and controller logs to one archive, without secrets
    #[command(after_help = "Example:\n  ctl gather -f install-config.yaml")]
    Gather(Gather),
    /// Check or renew the certificates that ctl has issued
    #[command(subcommand, after_help = "Example:\n  ctl certs check")]
    Certs(Certs),
    /// Rewrite Cluster API's v1beta1 objects as v1beta2, without any cluster
    #[command(after_help = "Example:\n  ctl convert cluster.yaml --output converted.yaml")]
    Convert(Convert),
    /// Show the configuration
    #[command(subcommand, after_help = "Example:\n  ctl config repositories")]
    Config(Config),
    /// Commands that clusterctl has in alpha
    #[command(subcommand, after_help = "Example:\n  ctl alpha rollout pause machinedeployment/demo-worker")]
    Alpha(Alpha),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(ctl completion bash)")]
    Completion {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the version of ctl
    #[command(after_help = "Example:\n  ctl version -o short")]
    Version {
        /// The form of the result
        #[arg(short, long, value_name = "FORMAT", default_value = "text")]
        output: VersionFormat,
    },
    #[command(flatten)]
    OfPlatform(HiddenCommand),
    #[command(name = background::COMMAND, hide = true)]
    KeepPlane { folder: PathBuf, programs: String },
    #[command(external_subcommand)]
    Plugin(Vec<OsString>),
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum VersionFormat {
    Text,
    Short,
    Yaml,
    Json,
}

#[derive(Args)]
pub struct Output {
    /// The form of the result on stdout
    #[arg(short = 'o', long = "output", global = true, value_name = "FORMAT", default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The management cluster's kubeconfig [default: $KUBECONFIG, then ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The context to use in the kubeconfig [default: its current one]
    #[arg(long, global = true, value_name = "NAME")]
    pub kubeconfig_context: Option<String>,
    /// Work in this isolated plane on that cluster
    #[arg(long, global = true, value_name = "NAME", value_parser = parse_plane_name)]
    pub plane: Option<String>,
    /// The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Take every release from this bundle's file or archive, byte for byte
    #[arg(long, global = true, value_name = "FILE")]
    pub bundle: Option<PathBuf>,
    /// Write the outcome and the time of each stage to this file, in Prometheus' text format
    #[arg(long, global = true, value_name = "FILE")]
    pub metrics_file: Option<PathBuf>,
    /// Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// How long to wait for another run that holds the lock [default: not at all]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_duration_or_zero)]
    pub lock_timeout: Option<Duration>,
    /// Download nothing; use only local repositories, a bundle's archive and the cache
    #[arg(long, global = true)]
    pub offline: bool,
    /// The form of progress, warnings and errors on stderr
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
    /// Also log each request. The level may be left out
    #[arg(
        short = 'v',
        long = "v",
        visible_alias = "verbose",
        global = true,
        value_name = "LEVEL",
        default_value_t = 0,
        overrides_with = "verbosity"
    )]
    pub verbosity: u8,
    /// Print only requested data, warnings and errors
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

impl Global {
    pub fn settings(&self, usage: &Usage) -> Settings {
        Settings {
            command: usage.name,
            kubeconfig: KubeconfigChoice {
                file: self.kubeconfig.clone(),
                context: self.kubeconfig_context.clone(),
                plane: self.plane.clone(),
            },
            config: self.config.clone(),
            bundle: self.bundle.clone(),
            connectivity: if self.offline { Connectivity::Offline } else { Connectivity::Online },
            timeout: self.timeout,
            lock_timeout: self.lock_timeout.unwrap_or_default(),
            preview: usage.preview,
            approval: usage.approval.clone(),
            accepts_new_host_keys: usage.host_keys.accept_new_host_keys,
            writes_assets: usage.writes_assets,
        }
    }
}

impl Cli {
    /// Parses the process's arguments, or exits with help or a usage error.
    pub fn from_environment() -> Self {
        let arguments = with_verbosity_levels(without_switch_values(std::env::args_os()));
        Self::try_parse_from(&arguments).unwrap_or_else(|error| with_cluster_tip(error, &arguments).exit())
    }
}

/// `ctl hibernate demo` takes a bare name, so people also try `ctl destroy demo`.
fn with_cluster_tip(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let Some(ContextValue::String(name)) = error.get(ContextKind::InvalidSubcommand) else { return error };
    let is_typo = error.get(ContextKind::SuggestedSubcommand).is_some();
    let parses_with_cluster_at =
        |at: usize| Cli::try_parse_from([&arguments[..at], &["cluster".into()], &arguments[at..]].concat()).is_ok();
    if !is_typo && (0..arguments.len()).any(|at| arguments[at] == **name && parses_with_cluster_at(at)) {
        let tip = format!("for the cluster of that name, write 'cluster {name}'");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

/// clusterctl's switches also take `=true` and `=false`, which scripts use to pass a variable.
fn without_switch_values(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    fn is_switch(command: &clap::Command, name: &str) -> bool {
        let is_it =
            |flag: &clap::Arg| flag.get_long() == Some(name) && matches!(flag.get_action(), clap::ArgAction::SetTrue);
        command.get_arguments().any(is_it) || command.get_subcommands().any(|inner| is_switch(inner, name))
    }
    let plain = |argument: OsString| match argument.to_str().and_then(|text| text.strip_prefix("--")?.split_once('=')) {
        Some((name, value @ ("true" | "false"))) if is_switch(&<Cli as clap::CommandFactory>::command(), name) => {
            (value == "true").then(|| format!("--{name}").into())
        }
        _ => Some(argument),
    };
    arguments.filter_map(plain).collect()
}

/// Lets `-v` stand alone, as in most tools, while `-v 5` works as in clusterctl.
fn with_verbosity_levels(mut arguments: Vec<OsString>) -> Vec<OsString> {
    for index in 0..arguments.len() {
        let has_level =
            arguments.get(index + 1).and_then(|next| next.to_str()).is_some_and(|next| next.parse::<u8>().is_ok());
        if !has_level && ["-v", "-vv", "-vvv", "--v", "--verbose"].iter().any(|flag| arguments[index] == *flag) {
            arguments[index] = "--v=1".into();
        }
    }
    arguments
}

fn parse_plane_name(text: &str) -> Result<String, &'static str> {
    parse_namespace(text)
        .ok()
        .filter(|name| name.len() <= 50)
        .ok_or("use at most 50 lower-case letters, digits and `-`")
}
