use anyhow::Result;

use crate::{
    cli::{BackupCreate, BackupSource, BackupVerify},
    exit::Exit,
    operation::Operation,
    report,
    text::{age, table},
    workflows::{
        backup::{Unpack, create, create::Snapshots, read},
        rehearsal,
    },
};

pub async fn create(arguments: &BackupCreate, operation: &Operation) -> Result<()> {
    let BackupCreate { cluster, to, keep, .. } = arguments;
    if keep.is_some() && to.as_ref().is_some_and(|to| to.file.is_some()) {
        return Err(Exit::Usage.error("--keep needs --to to be a folder or a prefix"));
    }
    if cluster.namespace.is_some() && !cluster.is_given() {
        return Err(
            Exit::Usage.error("a backup is of every namespace, or of one cluster; leave out -n, or name the cluster")
        );
    }
    let snapshots = if arguments.skip_cloud_etcd { Snapshots::Restorable } else { Snapshots::All };
    create::run(&create::Request { cluster, to: to.as_ref(), keep: *keep, snapshots }, operation).await
}

pub async fn verify(arguments: &BackupVerify, operation: &Operation) -> Result<()> {
    if arguments.start {
        crate::process::wipe_temporary_files_at_exit()?;
    }
    let unpack = if arguments.start { Unpack::All } else { Unpack::None };
    let backup = read::verify(&arguments.source.from, unpack, operation).await?;
    if arguments.start { rehearsal::of_backup(&backup, operation).await } else { Ok(()) }
}

pub async fn list(arguments: &BackupSource, operation: &Operation) -> Result<()> {
    let backups = operation.check_input("List the backups", arguments.from.list()).await?;
    if backups.is_empty() {
        report::info(format!("{} holds no backup.", arguments.from));
    } else {
        let rows = backups
            .iter()
            .map(|it| [it.name.clone(), age(it.label.created), indicatif::HumanBytes(it.bytes).to_string()]);
        operation.outcome.data(table(["NAME", "AGE", "SIZE"], rows));
    }
    operation.outcome.field("backups", backups);
    Ok(())
}
