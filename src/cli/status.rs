//! The flags of `status`.

use clap::Args;

use super::Output;
use crate::operation::fleet::FleetSelector;

#[derive(Args)]
#[command(mut_arg("name", |name| name.help("The cluster's name [default: with neither -f nor --dir, every cluster that `get clusters` lists]")))]
pub struct Status {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// Look at the clusters of every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["name", "file", "namespace", "dir", "state"])]
    pub all_namespaces: bool,
    /// Wait until everything is healthy, for 20 minutes or --timeout
    #[arg(long)]
    pub wait: bool,
    #[command(flatten)]
    pub output: Output,
}
