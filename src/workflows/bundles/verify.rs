//! Compares a bundle with its sources, and with what a cluster runs.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use futures::future::join_all;
use serde::Serialize;

use crate::{
    config::bundle::{Bundle, CERT_MANAGER},
    exit::Exit,
    k8s::{Client, Query},
    manifest::Object,
    providers::{
        MANAGED_LABEL, PROVIDER_LABEL,
        cert_manager::{self, Found},
        images,
        inventory::ProviderList,
    },
    repository::Sources,
};

#[derive(Serialize)]
pub struct Drift {
    pub provider: String,
    pub difference: String,
}

/// Fails with every file that has changed or is gone. Returns how many files, and archived or pinned images, are sound.
pub async fn sources(bundle: &Bundle, sources: &Sources) -> Result<(usize, usize)> {
    let mut outcomes = Vec::new();
    let mut images = Vec::new();
    for (label, pin) in bundle.pins() {
        let repository = sources.bundled_repository(&label)?.context("no bundle is open")?;
        outcomes.extend(join_all(pin.files.keys().map(async |name| repository.verify(name).await.map(drop))).await);
    }
    for pin in bundle.charts() {
        outcomes.push(sources.chart(pin.into()).await.map(drop));
    }
    for pin in bundle.manifests() {
        outcomes.push(sources.pinned(&pin.url, &pin.sha256).await.map(drop));
    }
    for pin in &bundle.programs {
        outcomes.push(sources.programs().verify(pin).await);
    }
    for (label, image) in bundle.images() {
        images.push(sources.verify_image(&label, image).await.context(image.clone()));
    }
    let of_files = outcomes.iter().filter_map(|file| file.as_ref().err());
    let errors = of_files.chain(images.iter().filter_map(|image| image.as_ref().err()));
    // A source that does not answer has not been shown to differ.
    let exit = if errors.clone().any(|error| Exit::of(error) == Exit::Invalid) { Exit::Invalid } else { Exit::Other };
    let problems = Vec::from_iter(errors.map(|error| format!("{error:#}")));
    exit.fail_if_any(&format!("{} does not verify", bundle.title()), &problems)?;
    Ok((outcomes.len(), images.iter().flatten().filter(|is_held| **is_held).count()))
}

pub async fn drift(bundle: &Bundle, client: &Client, sources: &Sources) -> Result<Vec<Drift>> {
    let deployments = async { Ok(client.list(&Query::all("apps", "Deployment").with_label(MANAGED_LABEL)).await?) };
    let (inventory, found, deployments) =
        tokio::try_join!(ProviderList::read(client), cert_manager::find(client), deployments)?;
    let mut installed =
        Vec::from_iter(inventory.entries.iter().map(|entry| (entry.name.clone(), entry.version.clone())));
    if let Found::Ours(version) = &found {
        installed
            .push((CERT_MANAGER.into(), version.as_ref().map_or("an unknown version".into(), ToString::to_string)));
    }
    let mut drift = Vec::new();
    for (label, version) in &installed {
        let is_its = |deployment: &&Object| deployment.label(PROVIDER_LABEL).unwrap_or(CERT_MANAGER) == label;
        let differences = match bundle.pin(label) {
            None => vec![format!("{version} is installed, and the bundle does not hold it")],
            Some(pin) if version.parse().ok().as_ref() != Some(&pin.version) => {
                vec![format!("{version} is installed, and the bundle pins {}", pin.version)]
            }
            Some(pin) => {
                let running = deployments.iter().filter(is_its).flat_map(images::of).collect();
                image_drift(&running, &pin.images.iter().map(|image| sources.image(image, label)).collect())
            }
        };
        drift.extend(differences.into_iter().map(|difference| Drift { provider: label.clone(), difference }));
    }
    // A cluster may have another's cert-manager, or need none.
    let is_absent = |label: &String| label != CERT_MANAGER && !installed.iter().any(|(known, _)| known == label);
    drift.extend(bundle.pins().filter(|(label, _)| is_absent(label)).map(|(provider, pin)| Drift {
        provider,
        difference: format!("it is not installed, and the bundle pins {}", pin.version),
    }));
    Ok(drift)
}

fn image_drift(running: &BTreeSet<String>, expected: &BTreeSet<String>) -> Vec<String> {
    if running.is_empty() && !expected.is_empty() {
        return vec!["it has no Deployment".into()];
    }
    running.difference(expected).map(|image| format!("it runs {image}, which the bundle does not name")).collect()
}
