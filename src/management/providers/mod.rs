//! Upstream's providers as processes beside the embedded plane.

mod controller;
mod flags;
mod pod;
mod required;
mod stored;

use std::{path::Path, time::Duration};

use anyhow::{Context, Result};
use futures::future::try_join_all;

use self::controller::Controller;
pub use self::{
    required::RequiredProviders,
    stored::{EmbeddedProviders, ProviderChange},
};
use super::wiring::{self, Address};
use crate::{
    config::platform::Platform,
    controlplane::LOOPBACK,
    inventory,
    k8s::{self, Access, Client, Query},
    manifest::{ADMISSION_GROUP, Object, WEBHOOK_KINDS, status::Readiness},
    pki::{Authority, KeyType, Subject},
    process::{Restart, Supervisor, ensure_free},
    providers::{PROVIDER_LABEL, inventory::ProviderList, service_operator, watched},
};

const HEALTH_PAUSE: Duration = Duration::from_millis(100);

/// Installs the providers, starts their controllers, and returns once their webhooks answer.
///
/// Ports and certificates are new each time, so everything that points at a controller is written again.
/// In a move, the target may be on this host too. A provider that cannot run twice then stays off, with its webhooks.
pub async fn start(
    supervisor: &mut Supervisor,
    folder: &Path,
    releases: &EmbeddedProviders,
    client: &Client,
    is_moving: bool,
) -> Result<()> {
    let authority = Authority::generate("webhook-ca", KeyType::Ecdsa)?;
    let identity = authority.issue(Subject::server("webhook", &[LOOPBACK.into(), "localhost".into()]))?;
    let mut objects = Vec::new();
    let mut controllers = Vec::new();
    let prepared = try_join_all(releases.providers.iter().map(async |provider| {
        let prepare = |deployment| Controller::prepare(provider, deployment, folder, &identity, &authority);
        try_join_all(provider.deployments().map(prepare)).await.with_context(|| provider.components.entry.name.clone())
    }));
    for (provider, own) in releases.providers.iter().zip(prepared.await?) {
        let entry = &provider.components.entry;
        let release = &provider.components.objects;
        let fixed_ports = Platform::load(&entry.provider_name)?.fixed_ports;
        let is_off = is_moving && !fixed_ports.is_empty();
        if !is_off {
            for port in fixed_ports.iter() {
                ensure_free(*port).with_context(|| {
                    format!("{} always listens on port {port}, so a host can run it only once", entry.name)
                })?;
            }
        }
        let address = |deployment: &Object| {
            let controller = own.iter().find(|controller| controller.deployment == deployment.name())?;
            Some(Address {
                url: format!("https://{LOOPBACK}:{}", controller.webhook_port),
                authority: &authority.identity.certificate,
            })
        };
        let mut release = release.clone();
        for deployment in provider.deployments() {
            let mut crds = service_operator::crds(deployment, &provider.program(deployment)?.path)?;
            crds.iter_mut().for_each(|crd| crd.set_label(PROVIDER_LABEL, &entry.name));
            release.extend(crds);
        }
        let wired = wiring::for_api_server(&release, address).with_context(|| entry.name.clone())?;
        objects.extend(wired.into_iter().filter(|object| !(is_off && WEBHOOK_KINDS.contains(&object.kind()))));
        if !is_off {
            controllers.extend(own);
        }
    }

    remove_stale_webhooks(client, &objects).await?;
    tokio::try_join!(
        ProviderList::create_crd(client),
        client.apply_all(objects.iter().filter(|object| !object.id().is_custom()))
    )?;
    try_join_all(releases.providers.iter().map(|provider| watched::supply(client, &provider.components.entry))).await?;
    // A controller exits if a kind that it watches does not exist.
    client.until_established(objects.iter().filter(|object| object.is_crd())).await?;
    let health: Vec<_> =
        controllers.iter().map(|controller| (controller.server.name.clone(), controller.health.clone())).collect();
    for controller in controllers {
        supervisor.start(controller.server, Restart::OnceSettled)?;
    }
    let entries = Vec::from_iter(releases.providers.iter().map(|provider| provider.components.entry.to_object()));
    tokio::try_join!(
        client.converge_all(&entries),
        try_join_all(health.iter().map(|(name, url)| until_healthy(name, url.as_deref())))
    )?;
    // An object of a provider's own kind cannot be stored before its webhooks run.
    client.apply_all(objects.iter().filter(|object| object.id().is_custom())).await.map(drop)
}

/// One that no controller serves would refuse every object.
pub async fn remove_stale_webhooks(client: &Client, wanted: &[Object]) -> Result<()> {
    let queries =
        WEBHOOK_KINDS.map(|kind| Query::all(ADMISSION_GROUP, kind).with_label(PROVIDER_LABEL).metadata_only());
    for stale in
        client.snapshot(&queries).await?.all().filter(|live| !wanted.iter().any(|object| object.id() == live.id()))
    {
        inventory::prune_one(client, stale).await?;
    }
    Ok(())
}

async fn until_healthy(name: &str, url: Option<&str>) -> Result<()> {
    let Some(url) = url else { return Ok(()) };
    let url: http::Uri = url.parse()?;
    let client =
        Client::new(&Access::anonymous(format!("http://{}", url.authority().context("no address")?).parse()?))?;
    k8s::poll(HEALTH_PAUSE, || async {
        Ok(match client.probe(url.path()).await {
            Ok(()) => Readiness::Ready(()),
            Err(_) => Readiness::Pending(format!("{name} is starting")),
        })
    })
    .await
}
