//! The flags of `plane`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{Output, parse_namespace};

#[derive(Subcommand)]
pub enum Plane {
    /// Start the embedded plane and its providers, and leave them running
    #[command(after_help = "Example:\n  ctl plane up --dir clusters/demo")]
    Up(PlaneUp),
    /// Stop the embedded plane. Its data stays
    #[command(after_help = "Example:\n  ctl plane down --dir clusters/demo")]
    Down(PlaneDirectory),
    /// Print the admin kubeconfig of a plane that is up
    #[command(after_help = "Example:\n  ctl plane kubeconfig --dir clusters/demo > plane.kubeconfig")]
    Kubeconfig(PlaneDirectory),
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
