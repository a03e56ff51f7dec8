use anyhow::Result;

use crate::{
    capi,
    cli::{BackupCreate, BackupSource, BackupVerify},
    config::install::fleet::is_fleet,
    exit::Exit,
    manifest::ObjectId,
    operation::{
        ClusterSelector, Operation,
        fleet::{self, ResultWords},
    },
    report,
    text::{age, table},
    workflows::{
        backup::{Place, Unpack, create, create::Snapshots, read, subject_of},
        rehearsal,
    },
};

pub async fn create(arguments: &BackupCreate, operation: &Operation) -> Result<()> {
    let BackupCreate { clusters, to, keep, .. } = arguments;
    let is_one_file = to.as_ref().is_some_and(|to| to.file.is_some());
    if is_one_file && keep.is_some() {
        return Err(Exit::Usage.error("--keep needs --to to be a folder or a prefix"));
    }
    if is_one_file && is_fleet(&clusters.files.paths) {
        return Err(
            Exit::Usage.error("each cluster of a fleet gets a backup of its own; give --to a folder or a prefix")
        );
    }
    if clusters.namespace.is_some() && !clusters.only_cluster().is_given() {
        return Err(
            Exit::Usage.error("a backup is of every namespace, or of one cluster; leave out -n, or name the cluster")
        );
    }
    let snapshots = if arguments.skip_cloud_etcd { Snapshots::Restorable } else { Snapshots::All };
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        create::run(&create::Request { cluster, to: to.as_ref(), keep: *keep, snapshots }, operation).await
    };
    fleet::for_each(clusters, ResultWords::always("backed up"), operation, work).await
}

/// Where to look, and for the backups of which cluster. It opens neither state nor plane, which may be what is lost.
async fn source_of(
    cluster: &ClusterSelector,
    from: Option<&Place>,
    operation: &Operation,
) -> Result<(Place, Option<ObjectId>)> {
    let config = operation.config_of_existing(cluster.file.as_deref()).await?;
    let name = cluster.name.as_ref().or(config.as_ref().map(|config| &config.name));
    let namespace = cluster.namespace.as_ref().or(config.as_ref().map(|config| &config.namespace));
    let id = name.map(|name| capi::cluster_id(namespace.map_or("default", String::as_str), name));
    Ok((read::source(from, config.as_ref())?, id))
}

pub async fn verify(arguments: &BackupVerify, operation: &Operation) -> Result<()> {
    if arguments.start {
        crate::process::wipe_temporary_files_at_exit()?;
    }
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        let (source, cluster) = source_of(cluster, arguments.source.from.as_ref(), operation).await?;
        let unpack = if arguments.start { Unpack::All } else { Unpack::None };
        let backup = read::verify(&source, cluster.as_ref(), unpack, operation).await?;
        if arguments.start { rehearsal::of_backup(&backup, operation).await } else { Ok(()) }
    };
    fleet::for_each(&arguments.source.clusters, ResultWords::always("whole"), operation, work).await
}

pub async fn list(arguments: &BackupSource, operation: &Operation) -> Result<()> {
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        list_one(cluster, arguments.from.as_ref(), operation).await
    };
    fleet::for_each(&arguments.clusters, ResultWords::always("listed"), operation, work).await
}

async fn list_one(cluster: &ClusterSelector, from: Option<&Place>, operation: &Operation) -> Result<()> {
    let (source, cluster) = source_of(cluster, from, operation).await?;
    let mut backups = operation.check_input("List the backups", source.list()).await?;
    if let Some(cluster) = &cluster {
        backups.retain(|backup| backup.label.of == subject_of(Some(cluster), None));
    }
    if backups.is_empty() {
        let of = cluster.map(|cluster| format!(" of cluster {}", cluster.name)).unwrap_or_default();
        report::info(format!("{source} holds no backup{of}."));
    } else {
        let rows = backups
            .iter()
            .map(|it| [it.name.clone(), age(it.label.created), indicatif::HumanBytes(it.bytes).to_string()]);
        operation.outcome.data(table(["NAME", "AGE", "SIZE"], rows));
    }
    operation.outcome.add_to_headline([report::count(backups.len(), "backup")]);
    operation.outcome.field("backups", backups);
    Ok(())
}
