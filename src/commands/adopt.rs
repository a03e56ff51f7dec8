use std::path::PathBuf;

use anyhow::Result;

use super::{Context, input::Input};
use crate::{
    capi,
    cli::{Adopt, Overrides},
    k8s::Lock,
    ui::Reply,
    workflows::adopt::{Adoption, INSTALL_CONFIG},
};

pub async fn run(arguments: &Adopt, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = context.management().await?.client;
    let name = &arguments.name;
    let cluster = capi::cluster_id(arguments.namespace.name.as_deref().unwrap_or(client.default_namespace()), name);
    let folder = arguments.write_to.clone().unwrap_or_else(|| PathBuf::from(name));
    context.guard(&client, Lock::for_cluster(&client, &cluster, &context.lock_options)).await?;
    let adoption = context.check("Read the cluster's objects", Adoption::prepare(&client, &cluster)).await?;
    adoption.check_folder(&folder)?;

    let trial = crate::files::temp_dir()?;
    adoption.write(trial.path())?;
    let input = Input::load(&trial.path().join(INSTALL_CONFIG), &Overrides::default(), None, context, reply).await?;
    adoption.check_rendering(input.manifests.objects())?;

    reply.field("objects", adoption.objects());
    reply.field("files", adoption.paths(&folder));
    let file = folder.join(INSTALL_CONFIG);
    let verdict = format!(
        "Cluster {name} is adopted. To change it, edit the files, and run:\n  ctl provision -f {}",
        file.display()
    );
    context.carry_out(adoption.plan(&folder), &verdict, reply).await
}
