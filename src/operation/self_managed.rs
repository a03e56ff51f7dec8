//! Which plane a file with `management: self` is on, where its directory does not say.

use anyhow::Result;

use super::{Location, Operation};
use crate::{capi, cluster::self_managed::Relation, config::install::InstallConfig, exit::Exit, management::PlaneKind};

const TO_CREATE: &str = "to create the cluster anew, pass --management embedded";

async fn look_at_kubeconfig(config: &InstallConfig, operation: &Operation) -> Result<Relation> {
    let cluster = capi::cluster_id(&config.namespace, &config.name);
    operation
        .run_without_a_step(async { Relation::of(&operation.connector.reach().await?.client, &cluster).await })
        .await
}

/// `None` leaves it to the directory. A second cluster of the name is never made on a guess.
pub async fn plane_to_provision_on(
    config: &InstallConfig,
    location: &Location,
    operation: &Operation,
) -> Result<Option<PlaneKind>> {
    let assets = operation.flags(location).assets(&config.name)?;
    let kubeconfig = &operation.connector.choice;
    let name = &config.name;
    if assets.metadata_unless_destroyed().is_some() {
        return Ok(None);
    }
    if location.management.is_some() || !kubeconfig.exists() {
        return Ok(location.management);
    }
    let doubt = match look_at_kubeconfig(config, operation).await {
        Ok(Relation::Manages) => return Ok(Some(PlaneKind::Cluster)),
        Ok(Relation::None) if !kubeconfig.is_explicit() => return Ok(Some(PlaneKind::Embedded)),
        Ok(Relation::Itself) => format!(
            "the kubeconfig is that of cluster {name}, which does not manage itself yet; run this with its --dir or --state"
        ),
        Ok(_) => format!(
            "the kubeconfig's cluster does not manage cluster {name}; pass the cluster's own kubeconfig, or, {TO_CREATE}"
        ),
        // It is the one that has been destroyed.
        Err(_) if assets.metadata().is_some() => return Ok(Some(PlaneKind::Embedded)),
        Err(error) => return Err(error.context(format!("cannot tell whether cluster {name} exists ({TO_CREATE})"))),
    };
    Err(Exit::Invalid.error(doubt))
}

/// For any other command.
pub async fn plane_of_existing(
    config: &InstallConfig,
    location: &Location,
    operation: &Operation,
) -> Result<Option<PlaneKind>> {
    let assets = operation.flags(location).assets(&config.name)?;
    if assets.metadata_unless_destroyed().is_some() {
        return Ok(None);
    }
    // The directory may be of an earlier cluster of the name.
    let may_be_new =
        assets.metadata().is_some() && location.management.is_none() && operation.connector.choice.exists();
    let is_new = may_be_new && matches!(look_at_kubeconfig(config, operation).await, Ok(Relation::Manages));
    Ok(location.management.or(is_new.then_some(PlaneKind::Cluster)))
}
