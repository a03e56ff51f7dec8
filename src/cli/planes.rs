//! The flags of `plane`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{Approval, Output, Providers, Waiting, parse_namespace, parse_plane_name};
use crate::{
    config::install::hosted::{self, ServiceType},
    version::Version,
};

#[derive(Subcommand)]
pub enum Plane {
    /// Make an isolated plane, or bring one in line: an API server and providers in one namespace
    #[command(after_help = "Example:\n  ctl plane create team-a --bundle bundle.yaml")]
    Create(Box<PlaneCreate>),
    /// Destroy an isolated plane's clusters, and then the plane
    #[command(after_help = "Example:\n  ctl plane delete team-a")]
    Delete(PlaneDelete),
    /// List the isolated planes
    #[command(after_help = "Example:\n  ctl plane list -o json")]
    List(Output),
    /// Start the embedded plane and its providers, and leave them running
    #[command(after_help = "Example:\n  ctl plane up --dir clusters/demo")]
    Up(PlaneUp),
    /// Stop the embedded plane. Its data stays
    #[command(after_help = "Example:\n  ctl plane down --dir clusters/demo")]
    Down(PlaneDirectory),
    /// Print the admin kubeconfig of an isolated plane, or of an embedded one that is up
    #[command(
        after_help = "Examples:\n  ctl plane kubeconfig team-a > team-a.kubeconfig\n  ctl plane kubeconfig --dir clusters/demo > plane.kubeconfig"
    )]
    Kubeconfig(PlaneKubeconfig),
}

#[derive(Args)]
pub struct PlaneUp {
    /// The cluster's asset directory [default with -f: clusters/NAME]
    #[arg(long, value_name = "DIR", required_unless_present = "file")]
    pub dir: Option<PathBuf>,
    /// Run the providers that this install-config needs. A new directory needs it
    #[arg(short, long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The cluster's namespace, in place of metadata.namespace
    #[arg(short, long, value_name = "NAMESPACE", requires = "file", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    /// Run the providers' programs from here, each named by its label, and pull no image
    #[arg(long, value_name = "DIR")]
    pub controller_dir: Option<PathBuf>,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct PlaneDirectory {
    /// The cluster's asset directory
    #[arg(long, value_name = "DIR")]
    pub dir: PathBuf,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct PlaneKubeconfig {
    /// An isolated plane's name
    #[arg(required_unless_present = "dir", value_parser = parse_plane_name)]
    pub name: Option<String>,
    /// The asset directory of an embedded plane
    #[arg(long, value_name = "DIR", conflicts_with = "name")]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct PlaneCreate {
    /// The plane's name
    #[arg(value_parser = parse_plane_name)]
    pub name: String,
    /// The version of the plane's API server [default: v1.34.3]
    #[arg(long, value_name = "VERSION")]
    pub kubernetes_version: Option<Version>,
    /// How the plane's own kubeconfig reaches it: ClusterIP, NodePort or LoadBalancer [default: ClusterIP]
    #[arg(long, value_name = "TYPE")]
    pub service_type: Option<ServiceType>,
    /// The address or host name in that kubeconfig. NodePort needs it
    #[arg(long, value_name = "HOST", value_parser = hosted::parse_host)]
    pub address: Option<String>,
    /// Where the shared etcd keeps its data, if it is not deployed yet [default: the default class]
    #[arg(long, value_name = "NAME")]
    pub storage_class: Option<String>,
    /// A folder on one node, in place of a storage class
    #[arg(long, value_name = "PATH", conflicts_with = "storage_class", value_parser = parse_host_path)]
    pub host_path: Option<String>,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub waiting: Waiting,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub providers: Providers,
}

#[derive(Args)]
pub struct PlaneDelete {
    /// The plane's name
    #[arg(value_parser = parse_plane_name)]
    pub name: String,
    #[command(flatten)]
    pub approval: Approval,
    /// Destroy no cluster, as when the plane cannot start. Their infrastructure stays, with no record of it
    #[arg(long)]
    pub abandon_clusters: bool,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

fn parse_host_path(text: &str) -> Result<String, &'static str> {
    text.starts_with('/').then(|| text.into()).ok_or("it must start with /")
}
