//! The flags of `backup`.

use std::num::NonZeroUsize;

use clap::{Args, Subcommand};

use super::{Approval, HostKeys, Output};
use crate::{
    operation::fleet::{FleetSelector, parse_count},
    workflows::backup::Place,
};

#[derive(Subcommand)]
pub enum Backup {
    /// Back up a management cluster, one cluster, or each cluster of a fleet
    #[command(
        after_help = "Examples:\n  ctl backup create --to s3://bucket/backups --keep 14\n  ctl backup create -f install-config.yaml --to backups/"
    )]
    Create(BackupCreate),
    /// List the backups in a folder or under a prefix
    #[command(after_help = "Example:\n  ctl backup list --from s3://bucket/backups")]
    List(BackupSource),
    /// Check that a backup is whole and that your key opens it, and say what it holds
    #[command(after_help = "Example:\n  ctl backup verify --from s3://bucket/backups")]
    Verify(BackupVerify),
    /// Install a backup's providers and objects, or bring back a cluster whose etcd has lost quorum
    #[command(
        after_help = "Examples:\n  ctl backup restore --from s3://bucket/backups\n  ctl backup restore --from backups/ -f install-config.yaml"
    )]
    Restore(BackupRestore),
}

#[derive(Args)]
pub struct BackupCreate {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// A folder, or a prefix such as s3://bucket/backups. A name that ends in .age or .tar.gz is the file itself [default: backup.to in the install-config]
    #[arg(long, value_name = "DEST")]
    pub to: Option<Place>,
    /// Take no snapshot of the etcd of clusters on a provider's machines, as for those whose API is out of reach
    #[arg(long)]
    pub skip_cloud_etcd: bool,
    /// Afterwards, delete all but the newest N backups of the same cluster there [default: delete none]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub keep: Option<NonZeroUsize>,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct BackupSource {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// A backup, or the folder or prefix whose newest backup is meant [default: backup.to in the install-config]
    #[arg(long, value_name = "SOURCE", required_unless_present = "file")]
    pub from: Option<Place>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct BackupVerify {
    #[command(flatten)]
    pub source: BackupSource,
    /// Also start an API server on a throwaway copy of each snapshot, and read every object
    #[arg(long)]
    pub start: bool,
}

#[derive(Args)]
pub struct BackupRestore {
    #[command(flatten)]
    pub source: BackupSource,
    /// Go on without proof that the plane which was backed up has stopped managing the clusters
    #[arg(long)]
    pub original_is_gone: bool,
    /// Put the cluster's etcd back to the snapshot even though its API answers
    #[arg(long)]
    pub roll_back: bool,
    #[command(flatten)]
    pub host_keys: HostKeys,
    #[command(flatten)]
    pub approval: Approval,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
}
