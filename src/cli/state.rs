//! The flags of `state`.

use clap::{Args, Subcommand};

use super::Output;
use crate::operation::fleet::FleetSelector;

#[derive(Subcommand)]
pub enum State {
    /// Encrypt every kept version of remote state to other recipients, or with the passphrase in CTL_NEW_PASSPHRASE
    #[command(
        after_help = "The old key or passphrase comes from the usual variables.\n\nExamples:\n  ctl state rekey -f install-config.yaml\n  ctl state rekey --state s3://bucket/clusters --dry-run"
    )]
    Rekey(Rekey),
}

#[derive(Args)]
pub struct Rekey {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}
