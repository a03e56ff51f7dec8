//! `adopt` from start to end. The files that it writes must render to the very objects that it has read.

use std::path::Path;

use anyhow::Result;

use super::{Adoption, INSTALL_CONFIG};
use crate::{
    capi,
    operation::{Change, Input, Operation, Overrides},
};

pub async fn adopt(name: &str, namespace: Option<&str>, folder: &Path, operation: &Operation) -> Result<()> {
    let client = operation.management().await?.client;

    let cluster = capi::cluster_id(namespace.unwrap_or(client.default_namespace()), name);

    operation.guard_cluster(&client, &cluster).await?;
    let adoption = operation.check("Read the cluster's objects", Adoption::prepare(&client, &cluster)).await?;
    adoption.check_folder(folder)?;

    let trial = crate::files::temp_dir()?;
    adoption.write(trial.path())?;
    let input = Input::load(&trial.path().join(INSTALL_CONFIG), &Overrides::default(), None, operation).await?;
    adoption.check_rendering(input.manifests.objects())?;

    operation.outcome.field("objects", adoption.objects());
    operation.outcome.field("files", adoption.paths(folder));
    let file = folder.join(INSTALL_CONFIG);
    let verdict = format!(
        "Cluster {name} is adopted. To change it, edit the files, and run:\n  ctl provision -f {}",
        file.display()
    );
    operation.carry_out(Change::new(adoption.plan(folder)).ending_with(verdict)).await
}
