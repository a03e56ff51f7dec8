//! The command line's grammar.

mod verbs;

use std::{ffi::OsString, path::PathBuf, time::Duration};

use clap::{Args, Parser};

pub use self::verbs::*;
use crate::{config::parse_duration, k8s::KubeconfigChoice, manifest, ui::LogFormat};

/// A fast, resumable installer for Cluster API
#[derive(Parser)]
#[command(name = "ctl", version, after_help = "Example:\n  ctl provision -f install-config.yaml")]
pub struct Cli {
    #[command(subcommand)]
    pub verb: Verb,
    #[command(flatten)]
    pub global: Global,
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
    /// The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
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
    pub fn kubeconfig(&self) -> KubeconfigChoice {
        KubeconfigChoice { file: self.kubeconfig.clone(), context: self.kubeconfig_context.clone() }
    }
}

impl Cli {
    /// Parses the process's arguments, or exits with help or a usage error.
    pub fn from_environment() -> Self {
        Self::parse_from(with_verbosity_levels(std::env::args_os().collect()))
    }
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

fn parse_namespace(text: &str) -> Result<String, &'static str> {
    manifest::is_dns_label(text).then(|| text.into()).ok_or("use lower-case letters, digits and `-`")
}

fn parse_cluster_name(text: &str) -> Result<String, &'static str> {
    manifest::is_dns_name(text).then(|| text.into()).ok_or("use lower-case letters, digits, `-` and `.`")
}
