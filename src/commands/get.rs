use anyhow::{Context as _, Result};

use super::Context;
use crate::{
    cli::Kubeconfig,
    exit::Exit,
    files,
    manifest::capi,
    planes::{Plane, PlaneKind},
    providers::inventory::{Entry, Inventory},
    provision::{assets::Assets, kubeconfig_secret},
    report,
    ui::{Reply, table},
};

pub fn provider_table(entries: &[Entry]) -> String {
    let row = |entry: &Entry| [&entry.name, &entry.namespace, entry.kind.as_str(), &entry.version].map(str::to_owned);
    table::render(["NAME", "NAMESPACE", "TYPE", "VERSION"], entries.iter().map(row))
}

pub async fn providers(context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let entries = context.check("Read the inventory", Inventory::read(&context.reach().await?.client)).await?.entries;
    if entries.is_empty() {
        report::info("No providers are installed; `ctl init` installs them.");
    } else {
        reply.data(provider_table(&entries));
    }
    reply.field("providers", entries);
    Ok(())
}

pub async fn kubeconfig(arguments: &Kubeconfig, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let choice = context.global.kubeconfig();
    let assets = Assets::inspect(
        &arguments.dir.clone().unwrap_or_else(|| Assets::default_path(arguments.name.as_deref().unwrap_or_default())),
    )?;
    let recorded = assets.living().filter(|metadata| arguments.name.as_ref().is_none_or(|name| *name == metadata.name));
    let name = arguments.name.clone().or_else(|| Some(recorded.as_ref()?.name.clone()));
    let name =
        name.ok_or_else(|| Exit::Invalid.error(format!("{} holds no cluster; check --dir", assets.shown.display())))?;

    let is_embedded = recorded.as_ref().is_some_and(|metadata| metadata.management.kind == PlaneKind::Embedded);
    let text = if is_embedded && (arguments.dir.is_some() || !choice.is_explicit()) {
        // Only `provision` changes it, so the saved copy spares a start of the plane.
        files::read_text(&assets.kubeconfig())
            .with_context(|| format!("cluster {name} has no kubeconfig yet; run `ctl provision`"))?
    } else {
        let read = async {
            let client = Plane::reach(&choice).await?.client;
            let namespace =
                arguments.namespace.as_deref().or(recorded.as_ref().map(|metadata| metadata.namespace.as_str()));
            let id = kubeconfig_secret(&capi::cluster_id(namespace.unwrap_or(client.default_namespace()), &name));
            let text = client.get(&id).await?.and_then(|secret| secret.secret_text("value"));
            text.with_context(|| {
                format!("there is no kubeconfig in {id}; check the name and -n, or wait for the control plane")
            })
        };
        context.check("Read the kubeconfig", read).await?
    };
    reply.data(format!("{}\n", text.trim_end()));
    reply.field("kubeconfig", text);
    Ok(())
}
