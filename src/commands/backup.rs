use anyhow::Result;

use crate::{
    cli::{BackupCreate, BackupSource},
    exit::Exit,
    operation::Operation,
    report,
    text::{age, table},
    workflows::backup::create,
};

pub async fn create(arguments: &BackupCreate, operation: &Operation) -> Result<()> {
    let BackupCreate { cluster, to, keep, .. } = arguments;
    if keep.is_some() && to.file.is_some() {
        return Err(Exit::Usage.error("--keep needs --to to be a folder or a prefix"));
    }
    if cluster.namespace.is_some() && !cluster.is_given() {
        return Err(
            Exit::Usage.error("a backup is of every namespace, or of one cluster; leave out -n, or name the cluster")
        );
    }
    create::run(cluster, to, *keep, operation).await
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
