//! The flags of `status`.

use std::path::PathBuf;

use clap::Args;

use super::{Location, Output, Parallel, Subfolders, parse_cluster_name, parse_namespace};

#[derive(Args)]
pub struct Status {
    /// The cluster's name [default: with neither -f nor --dir, every cluster that `get clusters` lists]
    #[arg(value_parser = parse_cluster_name)]
    pub name: Option<String>,
    /// The cluster's install-config. Several, or a folder of them, make a fleet
    #[arg(short, long, value_name = "FILE")]
    pub file: Vec<PathBuf>,
    /// The cluster's namespace [default: from the directory, the file or the kubeconfig]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    /// Look at the clusters of every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["name", "file", "namespace", "dir", "state"])]
    pub all_namespaces: bool,
    /// Wait until everything is healthy, for 20 minutes or --timeout
    #[arg(long)]
    pub wait: bool,
    #[command(flatten)]
    pub subfolders: Subfolders,
    #[command(flatten)]
    pub parallel: Parallel,
    #[command(flatten)]
    pub location: Location,
    #[command(flatten)]
    pub output: Output,
}
