//! The flags of the commands on providers.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::{ArgAction, Args, Subcommand, ValueEnum};

use super::{Approval, Output, Preview, parse_cluster_name, parse_namespace};
use crate::{
    capi::Contract,
    config::{
        parse_duration,
        provider::{ProviderRequest, ProviderType},
    },
    exit::{Exit, OrExit},
    operation::fleet::{Files, FleetFlags, FleetSelector, Rollout},
    providers::cert_manager::Mode,
    version::Version,
};

/// In place of a provider's name: none of this type.
const NONE: &str = "-";

#[derive(Args)]
#[command(next_help_heading = "Providers, each as NAME or NAME:VERSION")]
pub struct Providers {
    /// The core provider
    #[arg(global = true, long, value_name = "PROVIDER")]
    pub core: Option<String>,
    /// Bootstrap providers
    #[arg(global = true, short, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub bootstrap: Vec<String>,
    /// Control plane providers
    #[arg(global = true, short, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub control_plane: Vec<String>,
    /// Infrastructure providers
    #[arg(global = true, short, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub infrastructure: Vec<String>,
    /// IP address management providers
    #[arg(global = true, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub ipam: Vec<String>,
    /// Runtime extension providers
    #[arg(global = true, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub runtime_extension: Vec<String>,
    /// Add-on providers
    #[arg(global = true, long, value_name = "PROVIDER", value_delimiter = ',')]
    pub addon: Vec<String>,
}

impl Providers {
    /// The providers that the flags name, and the types that they decline.
    pub fn requests(&self) -> Result<(Vec<ProviderRequest>, Vec<ProviderType>)> {
        let Providers { core, bootstrap, control_plane, infrastructure, ipam, runtime_extension, addon } = self;
        let by_type = [
            (ProviderType::Core, core.as_slice()),
            (ProviderType::Bootstrap, bootstrap),
            (ProviderType::ControlPlane, control_plane),
            (ProviderType::Infrastructure, infrastructure),
            (ProviderType::Ipam, ipam),
            (ProviderType::RuntimeExtension, runtime_extension),
            (ProviderType::Addon, addon),
        ];
        let mut requests = Vec::new();
        let mut declined = Vec::new();
        for (kind, values) in by_type {
            for value in values.iter().filter(|value| !value.is_empty()) {
                // A provider exists once, so the namespace of the old form NAMESPACE/NAME adds nothing.
                match value.rsplit('/').next().unwrap_or(value) {
                    NONE if kind == ProviderType::Core => {
                        return Err(Exit::Usage.error("--core -: every cluster needs the core provider"));
                    }
                    NONE => declined.push(kind),
                    text => requests.push(ProviderRequest::parse(kind, text).or_exit(Exit::Usage)?),
                }
            }
        }
        Ok((requests, declined))
    }
}

#[derive(Args)]
pub struct Waiting {
    /// Wait until the providers and their webhooks answer
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, default_value_t = true, default_missing_value = "true")]
    pub wait_providers: bool,
    /// How long to wait for each provider, in seconds or with a unit [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub wait_provider_timeout: Option<Duration>,
}

impl From<&Waiting> for crate::workflows::providers::Waiting {
    fn from(flags: &Waiting) -> Self {
        Self { waits: flags.wait_providers, limit: flags.wait_provider_timeout }
    }
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    parse_duration(&if text.parse::<u32>().is_ok() { format!("{text}s") } else { text.into() })
}

#[derive(Args)]
pub struct Init {
    #[command(subcommand)]
    pub listing: Option<ListImages>,
    /// The namespace for every provider of this call [default: each provider's own]
    #[arg(short = 'n', long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub target_namespace: Option<String>,
    /// Who issues the webhook certificates [default: as for the installed core provider, else auto]
    #[arg(long, global = true, value_name = "MODE")]
    pub cert_manager: Option<Mode>,
    /// Refuse providers whose contract or CRD names do not fit
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, default_value_t = true, default_missing_value = "true")]
    pub validate: bool,
    /// A file whose `providers` give args, env and patches to the providers' Deployments
    #[arg(long, value_name = "FILE")]
    pub customize: Option<PathBuf>,
    #[command(flatten)]
    pub waiting: Waiting,
    #[command(flatten)]
    pub preview: Preview,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub providers: Providers,
}

#[derive(Subcommand)]
pub enum ListImages {
    /// List the container images that init would need
    #[command(after_help = "Example:\n  ctl init list-images --infrastructure aws")]
    ListImages,
}

#[derive(Subcommand)]
pub enum Upgrade {
    /// Show the release that each provider can go to
    #[command(after_help = "Example:\n  ctl upgrade plan")]
    Plan {
        #[command(flatten)]
        files: Box<Files>,
        #[command(flatten)]
        output: Output,
    },
    /// Move providers to other releases, in place
    #[command(
        after_help = "Examples:\n  ctl upgrade apply --contract v1beta2\n  ctl upgrade apply -i aws:v2.11.1 --diff"
    )]
    Apply(UpgradeApply),
    /// Restore the releases that the last upgrade replaced
    #[command(after_help = "Example:\n  ctl upgrade rollback")]
    Rollback(Rollback),
}

#[derive(Args)]
pub struct UpgradeApply {
    /// Take each provider to its newest release for this contract, in place of naming them
    #[arg(long, value_name = "CONTRACT")]
    pub contract: Option<Contract>,
    /// A file whose `providers` give args, env and patches to the providers' Deployments
    #[arg(long, value_name = "FILE")]
    pub customize: Option<PathBuf>,

    #[command(flatten)]
    pub common: Rollback,
}

#[derive(Args)]
pub struct Rollback {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub rollout: Rollout,
    #[command(flatten)]
    pub approval: Approval,
    #[command(flatten)]
    pub waiting: Waiting,
    #[command(flatten)]
    pub preview: Preview,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub providers: Providers,
}

#[derive(Args)]
pub struct Delete {
    /// Delete every provider
    #[arg(long)]
    pub all: bool,
    /// Also delete the providers' namespaces, unless they hold something of others
    #[arg(long)]
    pub include_namespace: bool,
    /// Also delete the providers' CRDs, which must hold no objects
    #[arg(long)]
    pub include_crd: bool,
    #[command(flatten)]
    pub approval: Approval,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub providers: Providers,
}

#[derive(Subcommand)]
pub enum Certs {
    /// List the certificates of a plane or of one cluster. Exits 1 if one is within 30 days of its end, or cannot be read
    #[command(after_help = "Examples:\n  ctl certs check -o json\n  ctl certs check -f install-config.yaml")]
    Check {
        #[command(flatten)]
        clusters: Box<FleetSelector>,
        #[command(flatten)]
        output: Output,
    },
    /// Issue the certificates of a plane or of one cluster anew
    #[command(after_help = "Examples:\n  ctl certs renew --if-due\n  ctl certs renew -f install-config.yaml")]
    Renew {
        #[command(flatten)]
        clusters: Box<FleetSelector>,
        /// Only those within 30 days of their end
        #[arg(long)]
        if_due: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Give a hosted cluster a new CA, and print the script that renews a node
    #[command(after_help = "Examples:\n  ctl certs rotate-ca demo >renew-node.sh\n  ctl certs rotate-ca demo --finish")]
    RotateCa(Box<super::RotateCa>),
}

#[derive(Subcommand)]
pub enum Config {
    /// Print an install-config with its bases merged in, and the file and line that each value came from
    #[command(after_help = "Example:\n  ctl config view -f fleet/staging/eu.yaml")]
    View {
        /// The install-config. Several, or a folder of them, make a fleet
        #[arg(short, long, value_name = "FILE", required = true)]
        file: Vec<std::path::PathBuf>,
        #[command(flatten)]
        fleet: FleetFlags,
        #[command(flatten)]
        output: Output,
    },
    /// List the providers that can be installed, and where each comes from
    #[command(after_help = "Example:\n  ctl config repositories -o yaml")]
    Repositories {
        /// The form of the result
        #[arg(short, long, value_name = "FORMAT", default_value = "text")]
        output: ListFormat,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ListFormat {
    Text,
    Yaml,
    Json,
}

#[derive(Subcommand)]
pub enum Generate {
    /// Write an install-config, asking for what the chosen template needs
    #[command(
        after_help = "Without a terminal, the flags give the answers.\n\nExample:\n  ctl generate install-config --platform aws --write-to install-config.yaml"
    )]
    InstallConfig(super::GenerateInstallConfig),
    /// Print the objects that an install-config gives, Secrets included
    #[command(after_help = "Example:\n  ctl generate manifests -f install-config.yaml")]
    Manifests(super::GenerateManifests),
    /// Print the JSON Schema of an install-config, for editors
    #[command(after_help = "Example:\n  ctl generate schema > install-config.schema.json")]
    Schema,
    /// Write a man page for each command to a folder
    #[command(after_help = "Example:\n  ctl generate man ~/.local/share/man/man1")]
    Man {
        /// Created if it is missing
        folder: std::path::PathBuf,
    },
    /// Print a workload cluster's objects, from a template
    #[command(after_help = "Example:\n  ctl generate cluster demo -i aws --kubernetes-version v1.34.3")]
    Cluster(GenerateCluster),
    /// Print a provider's objects
    #[command(after_help = "Example:\n  ctl generate provider --core cluster-api:v1.13.5")]
    Provider(GenerateProvider),
    /// Fill in the variables of any YAML file
    #[command(after_help = "Example:\n  ctl generate yaml --from template.yaml")]
    Yaml(GenerateYaml),
}

#[derive(Args)]
pub struct GenerateYaml {
    /// A file, an https URL, or - for standard input
    #[arg(long, value_name = "SOURCE", default_value = "-")]
    pub from: String,
    /// List the variables instead
    #[arg(long)]
    pub list_variables: bool,
}

#[derive(Args)]
pub struct Convert {
    /// A file, an https URL, or - for standard input
    #[arg(default_value = "-")]
    pub source: String,
    /// Write to this file, with mode 0600, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<std::ffi::OsString>,
    /// The API version to convert to
    #[arg(long, value_name = "VERSION", default_value = "v1beta2", value_parser = ["v1beta2"])]
    pub to_version: String,
}

#[derive(Args)]
pub struct Rendering {
    /// The objects' namespace [default: for a cluster the kubeconfig's, for a provider its own]
    #[arg(short = 'n', long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub target_namespace: Option<String>,
    /// Write to this file, with mode 0600, not to standard output
    #[arg(long, value_name = "FILE")]
    pub write_to: Option<std::ffi::OsString>,
}

#[derive(Args)]
pub struct GenerateCluster {
    /// The cluster's name
    #[arg(value_parser = parse_cluster_name)]
    pub name: String,
    #[command(flatten)]
    pub rendering: Rendering,
    /// Sets KUBERNETES_VERSION
    #[arg(long, value_name = "VERSION")]
    pub kubernetes_version: Option<Version>,
    /// Sets CONTROL_PLANE_MACHINE_COUNT [default: 1]
    #[arg(long, value_name = "COUNT")]
    pub control_plane_machine_count: Option<u32>,
    /// Sets WORKER_MACHINE_COUNT [default: 0]
    #[arg(long, value_name = "COUNT")]
    pub worker_machine_count: Option<u32>,
    /// The provider whose template to use, as NAME or NAME:VERSION [default: the installed one]
    #[arg(short, long, value_name = "PROVIDER", conflicts_with_all = ["from", "from_config_map"])]
    pub infrastructure: Option<String>,
    /// Which of the provider's templates to use
    #[arg(short, long, conflicts_with_all = ["from", "from_config_map"])]
    pub flavor: Option<String>,
    /// Take the template from a file, an https URL, or - for standard input
    #[arg(long, value_name = "SOURCE", conflicts_with = "from_config_map")]
    pub from: Option<String>,
    /// Take the template from a ConfigMap on the management cluster
    #[arg(long, value_name = "NAME")]
    pub from_config_map: Option<String>,
    /// That ConfigMap's namespace [default: the kubeconfig's]
    #[arg(long, value_name = "NAMESPACE", requires = "from_config_map")]
    pub from_config_map_namespace: Option<String>,
    /// That ConfigMap's key
    #[arg(long, value_name = "KEY", default_value = "template")]
    pub from_config_map_key: String,
    /// List the template's variables instead
    #[arg(long)]
    pub list_variables: bool,
}

#[derive(Args)]
pub struct GenerateProvider {
    #[command(flatten)]
    pub rendering: Rendering,
    /// Print the release's variables and images instead
    #[arg(long)]
    pub describe: bool,
    /// Leave the variables as they are written
    #[arg(long)]
    pub raw: bool,
    #[command(flatten)]
    pub providers: Providers,
}
