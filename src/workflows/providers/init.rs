//! `init`: installs the providers that a management cluster lacks.

use anyhow::Result;

use super::{Waiting, carry_out, record};
use crate::{
    exit::Exit,
    operation::{Change, Operation},
    plan,
    providers::{
        cert_manager::Mode,
        install,
        inventory::ProviderList,
        select::{self, Requested},
    },
};

pub async fn run(requested: Requested, waiting: Waiting, operation: &Operation) -> Result<()> {
    let sources = operation.sources().await?;
    let requested = requested.within(sources.bundle());
    let plane = operation.plane_for_provider_changes().await?;
    let client = &plane.client;
    if plane.isolated().is_some() && requested.cert_manager.is_some_and(|mode| mode != Mode::Builtin) {
        return Err(Exit::Usage.error("an isolated plane runs no cert-manager; leave out --cert-manager"));
    }
    let requested =
        Requested { cert_manager: plane.isolated().map(|_| Mode::Builtin).or(requested.cert_manager), ..requested };
    operation.guard_providers(client).await?;
    let select =
        async || operation.check("Read and check the providers", select::select(client, &requested, &sources)).await;
    let mut selection = select().await?;
    if operation.mode == plan::Mode::Run && selection.providers.iter().any(|provider| !provider.is_installed) {
        // Another run may have installed something between our look and our turn.
        operation.take_lock(client).await?;
        if operation.check("Read the inventory again", ProviderList::read(client)).await?.entries
            != selection.inventory.entries
        {
            selection = select().await?;
        }
    }
    let entries = record(selection.entries(), operation);
    let options = waiting.options(&sources);
    let change =
        Change::new(install::plan(client, &selection, &options)).comparing(install::differences(client, &selection));
    carry_out(change, &plane, &entries, &options, operation).await
}
