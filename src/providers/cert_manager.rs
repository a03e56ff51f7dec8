//! cert-manager, which issues the providers' webhook certificates. Ours is marked as clusterctl marks its own.

use anyhow::{Context, Result};

use super::{CORE_LABEL, MANAGED_LABEL, images};
use crate::{
    config::bundle::{Bundle, CERT_MANAGER},
    exit::{Exit, OrExit},
    k8s::{self, Cause, Client, Query},
    manifest::{self, Object, ObjectId, status::Readiness},
    repository::Sources,
    version::Version,
};

pub const NAME: &str = CERT_MANAGER;
pub const GROUP: &str = "cert-manager.io";
const VERSION_ANNOTATION: &str = "cert-manager.clusterctl.cluster.x-k8s.io/version";
const APP_LABEL: &str = "app.kubernetes.io/name";

/// Who issues webhook certificates.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// Use the cluster's cert-manager, and install one if it has none
    Auto,
    /// Wait for a cert-manager that somebody else installs
    External,
    /// ctl issues the certificates itself; no cert-manager is needed
    Builtin,
}

#[derive(PartialEq, Eq)]
pub enum Found {
    Nothing,
    /// Installed, perhaps only in part, by clusterctl or by us. The oldest version on any of its parts.
    Ours(Option<Version>),
    Foreign,
}

/// Looks at objects rather than at whether it answers, so that a slow or broken one is never taken for none.
pub async fn find(client: &Client) -> Result<Found> {
    let crd = ObjectId::crd(&format!("certificates.{GROUP}"));
    let deployments = Query::all("apps", "Deployment").at("apps/v1").labelled(APP_LABEL, NAME).metadata_only();
    let (crd, deployments) = tokio::try_join!(client.get_metadata(&crd), client.list(&deployments))?;
    let parts = || crd.iter().chain(&deployments);
    Ok(if parts().any(|part| part.label(CORE_LABEL) != Some(NAME)) {
        Found::Foreign
    } else {
        parts().map(version_of).min().map_or(Found::Nothing, Found::Ours)
    })
}

/// Whether an upgrade may move it: not if somebody else provides it, or the bundle says nothing of it.
pub fn is_ours_to_upgrade(sources: &Sources) -> bool {
    !sources.config.cert_manager.externally_provisioned
        && sources.bundle().is_none_or(|bundle| bundle.cert_manager.is_some())
}

pub fn version_of(object: &Object) -> Option<Version> {
    object.annotation(VERSION_ANNOTATION)?.parse().ok()
}

/// The configured release's objects. They take no variables, and keep their namespaces.
pub async fn release(sources: &Sources) -> Result<Vec<Object>> {
    if let Some(bundle) = sources.bundle().filter(|bundle| bundle.cert_manager.is_none()) {
        return Err(Exit::Invalid.error(format!(
            "{} has no cert-manager; pass --cert-manager builtin, or external if something else installs it",
            bundle.title()
        )));
    }
    let settings = &sources.config.cert_manager;
    let read = async {
        let repository = sources.cert_manager_repository()?;
        let file = repository.required_file(&settings.version, &repository.components_file).await?;
        let objects = manifest::parse(&file.text).context(file.source.clone())?;
        anyhow::ensure!(
            !objects.is_empty(),
            "{} holds no objects; check the URL, or download the file again",
            file.source
        );
        Ok(objects)
    };
    let mut objects = read
        .await
        .context("cannot get cert-manager, which --cert-manager=builtin does without")
        .or_exit(Exit::Invalid)?;
    let relocations = sources.bundle().map(Bundle::relocations).unwrap_or_default();
    for object in &mut objects {
        images::relocate(object, &relocations);
        images::apply_overrides(object, NAME, &sources.config);
        if manifest::namespace::is_cluster_scoped(object.kind()) {
            object.remove_metadata("namespace");
        }
        object.set_label(MANAGED_LABEL, "");
        object.set_label(CORE_LABEL, NAME);
        object.set_annotation(VERSION_ANNOTATION, &settings.version.to_string());
    }
    Ok(objects)
}

pub fn is_needed_by<'a>(mut objects: impl Iterator<Item = &'a Object>) -> bool {
    objects.any(|object| object.group() == GROUP)
}

/// Waits until its kinds exist. Applying them then waits for its webhook, which is the real test.
pub async fn until_served(client: &Client) -> Result<()> {
    k8s::poll(std::time::Duration::from_secs(5), || async {
        for kind in ["Issuer", "Certificate"] {
            match client.preferred_resource(GROUP, kind).await {
                Err(error) if error.cause == Cause::NotServed => {
                    client.forget(GROUP);
                    return Ok(Readiness::Pending("cert-manager's CRDs are not installed yet".into()));
                }
                found => found?,
            };
        }
        Ok(Readiness::Ready(()))
    })
    .await
}
