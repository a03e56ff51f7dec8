//! Each command and its own flags.

use std::{path::PathBuf, time::Duration};

use clap::{ArgAction, Args, Subcommand, ValueEnum};

use super::{parse_cluster_name, parse_namespace};
use crate::{
    config::parse_duration, local::balancer, planes::PlaneKind, provision::Goal, ui::Format, version::Version,
};

#[derive(Subcommand)]
pub enum Verb {
    /// Install Cluster API providers on the management cluster
    #[command(after_help = "Example:\n  ctl init --infrastructure docker:v1.13.5")]
    Init(Init),
    /// Create a cluster, or bring it in line with its install-config
    #[command(after_help = "Example:\n  ctl provision -f install-config.yaml")]
    Provision(Provision),
    /// Remove a cluster, or only its bootstrap machine
    #[command(after_help = "Examples:\n  ctl destroy -f install-config.yaml\n  ctl destroy cluster demo --yes")]
    Destroy(Destroy),
    /// Check an install-config and its manifests, without any cluster
    #[command(after_help = "Example:\n  ctl validate -f install-config.yaml")]
    Validate(Validate),
    /// Print the installed providers, or a cluster's kubeconfig
    #[command(subcommand, after_help = "Example:\n  ctl get providers")]
    Get(Get),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(ctl completion bash)")]
    Completion { shell: clap_complete::Shell },
    /// Print the version of ctl
    #[command(after_help = "Example:\n  ctl version -o short")]
    Version {
        /// The form of the result
        #[arg(short, long, value_name = "FORMAT", default_value = "text")]
        output: VersionFormat,
    },
    #[command(name = balancer::COMMAND, hide = true)]
    Balancer { port: u16, backends: Vec<u16> },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum VersionFormat {
    Text,
    Short,
    Json,
}

#[derive(Args)]
pub struct Output {
    /// The form of the result on stdout
    #[arg(short = 'o', long = "output", global = true, value_name = "FORMAT", default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
#[command(next_help_heading = "Providers, each as NAME or NAME:VERSION")]
pub struct Providers {
    /// The core provider [default on a new cluster: cluster-api]
    #[arg(long, value_name = "PROVIDER")]
    pub core: Option<String>,
    /// Bootstrap providers, or - for none [default on a new cluster: kubeadm]
    #[arg(short, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub bootstrap: Vec<String>,
    /// Control plane providers, or - for none [default on a new cluster: kubeadm]
    #[arg(short, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub control_plane: Vec<String>,
    /// Infrastructure providers
    #[arg(short, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub infrastructure: Vec<String>,
    /// IP address management providers
    #[arg(long, value_name = "PROVIDER", value_delimiter = ',')]
    pub ipam: Vec<String>,
    /// Runtime extension providers
    #[arg(long, value_name = "PROVIDER", value_delimiter = ',')]
    pub runtime_extension: Vec<String>,
    /// Add-on providers
    #[arg(long, value_name = "PROVIDER", value_delimiter = ',')]
    pub addon: Vec<String>,
}

#[derive(Args)]
pub struct Init {
    /// The namespace for every provider of this call [default: each provider's own]
    #[arg(short = 'n', long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub target_namespace: Option<String>,
    /// Wait until the providers and their webhooks answer
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, default_value_t = true, default_missing_value = "true")]
    pub wait_providers: bool,
    /// How long to wait for each provider, in seconds or with a unit [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub wait_provider_timeout: Option<Duration>,
    /// Refuse providers whose contract or CRD names do not fit
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, default_value_t = true, default_missing_value = "true")]
    pub validate: bool,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub providers: Providers,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    parse_duration(&if text.parse::<u32>().is_ok() { format!("{text}s") } else { text.into() })
}

#[derive(Args)]
pub struct ConfigFile {
    /// The install-config, or - for standard input
    #[arg(short, long, value_name = "FILE")]
    pub file: PathBuf,
    /// The cluster's namespace, in place of metadata.namespace
    #[arg(short, long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    /// The cluster's Kubernetes version, in place of kubernetesVersion
    #[arg(long, value_name = "VERSION")]
    pub kubernetes_version: Option<Version>,
}

#[derive(Args)]
pub struct Location {
    /// The cluster's asset directory [default: clusters/NAME]
    #[arg(long, global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// The management plane [default: embedded for platform local or without a kubeconfig, else cluster]
    #[arg(long, global = true, value_name = "PLANE")]
    pub management: Option<PlaneKind>,
}

#[derive(Args)]
pub struct Provision {
    #[command(flatten)]
    pub input: ConfigFile,
    #[command(flatten)]
    pub location: Location,
    /// How far to go
    #[arg(long, value_name = "GOAL", default_value = "api")]
    pub wait: Goal,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Validate {
    #[command(flatten)]
    pub input: ConfigFile,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Destroy {
    #[command(subcommand)]
    pub part: Option<Part>,
    /// The cluster's install-config, which also supplies the destroy hooks
    #[arg(short, long, global = true, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The cluster's namespace [default: from the file, the directory or the kubeconfig]
    #[arg(short, long, global = true, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub location: Location,
    /// Do not ask. Needed where there is no terminal
    #[arg(short, long, global = true)]
    pub yes: bool,
    /// Print the plan and change nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Subcommand)]
pub enum Part {
    /// Remove the whole cluster. This is the default
    #[command(after_help = "Example:\n  ctl destroy cluster demo -n team-a --yes")]
    Cluster {
        #[arg(value_parser = parse_cluster_name)]
        name: Option<String>,
    },
    /// Remove only the Machine NAME-bootstrap and its Secret
    #[command(after_help = "Example:\n  ctl destroy bootstrap --dir clusters/demo")]
    Bootstrap {
        #[arg(value_parser = parse_cluster_name)]
        name: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum Get {
    /// List the providers in the management cluster's inventory
    #[command(after_help = "Example:\n  ctl get providers -o json")]
    Providers {
        #[command(flatten)]
        output: Output,
    },
    /// Print a cluster's admin kubeconfig
    #[command(after_help = "Example:\n  ctl get kubeconfig demo > demo.kubeconfig")]
    Kubeconfig(Kubeconfig),
}

#[derive(Args)]
pub struct Kubeconfig {
    /// The cluster's name. It may be left out with --dir
    #[arg(value_parser = parse_cluster_name, required_unless_present = "dir")]
    pub name: Option<String>,
    /// The cluster's namespace [default: from the directory or the kubeconfig]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    /// The cluster's asset directory [default: clusters/NAME]
    #[arg(long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}
