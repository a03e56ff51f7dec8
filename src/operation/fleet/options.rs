//! What the user says about a fleet: which clusters, how many at once, and in which order.

use std::{num::NonZeroUsize, path::PathBuf, str::FromStr, time::Duration};

use clap::Args;

use crate::{
    config::{
        labels::{self, Selector},
        parse_duration_or_zero,
    },
    operation::{ClusterSelector, Location, parse_cluster_name, parse_namespace},
};

#[derive(Args, Clone, Default)]
pub struct FleetFlags {
    /// Whether to take the install-configs in the subfolders of a -f folder. It is required if there are any
    #[arg(long, global = true, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub recursive: Option<bool>,
    /// Take only the clusters whose metadata.labels match, as in stage=dev or 'stage in (dev,staging)'
    #[arg(short = 'l', long, global = true, value_name = "SELECTOR")]
    pub selector: Option<Selector>,
    /// How many clusters to work on at once [default: 10, or as many embedded planes as fit in memory]
    #[arg(long, global = true, value_name = "N", value_parser = parse_count)]
    pub parallel: Option<NonZeroUsize>,
}

/// The install-configs of one cluster or a fleet, and where their directories and planes are.
#[derive(Args, Clone, Default)]
pub struct Files {
    /// The cluster's install-config. Several, or a folder of them, make a fleet
    #[arg(id = "file", short = 'f', long = "file", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub flags: FleetFlags,
    #[command(flatten)]
    pub location: Location,
}

/// The ways to say which cluster, or which fleet.
#[derive(Args)]
pub struct FleetSelector {
    /// The cluster's name. It may be left out with -f or --dir
    #[arg(value_parser = parse_cluster_name)]
    pub name: Option<String>,
    /// The cluster's namespace [default: from the directory, the file or the kubeconfig]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args, Default)]
pub struct Rollout {
    /// Change a fleet in this order of a label's values, as in stage=dev,staging,prod. A failure stops the later waves
    #[arg(long, value_name = "LABEL=VALUES")]
    pub waves: Option<Waves>,
    /// How long each cluster of a wave must stay healthy before the next wave begins
    #[arg(long, value_name = "DURATION", default_value = "30s", requires = "waves", value_parser = parse_duration_or_zero)]
    pub soak: Duration,
    /// Go on with the later waves after a failure
    #[arg(long)]
    pub keep_going: bool,
    /// Also write the fleet's plan or result to this file, as Markdown for a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Waves {
    pub label: String,
    pub values: Vec<String>,
}

impl Files {
    /// For a command that is given no fleet.
    pub fn only_cluster(&self) -> ClusterSelector {
        ClusterSelector {
            name: None,
            file: self.paths.first().cloned(),
            namespace: None,
            location: self.location.clone(),
        }
    }
}

impl FleetSelector {
    /// For a command that is given no fleet.
    pub fn only_cluster(&self) -> ClusterSelector {
        ClusterSelector { name: self.name.clone(), namespace: self.namespace.clone(), ..self.files.only_cluster() }
    }
}

impl FromStr for Waves {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "write a label and its values in order, as in stage=dev,staging,prod";
        let (label, list) = text.split_once('=').ok_or(EXPECTED)?;
        let mut values = Vec::new();
        for value in list.split(',').map(str::trim) {
            if values.iter().any(|earlier| earlier == value) {
                return Err(format!("`{value}` is listed twice; remove one"));
            }
            values.push(labels::check_value(value).ok().filter(|value| !value.is_empty()).ok_or(EXPECTED)?);
        }
        Ok(Self { label: labels::key(label.trim())?.into(), values })
    }
}

pub fn parse_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "give a whole number, 1 or more")
}
