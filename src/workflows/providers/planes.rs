//! Which management planes an `upgrade` is for: the kubeconfig's, that of one cluster, or those of a fleet.

use anyhow::Result;
use tokio::sync::OnceCell;

use super::embedded;
use crate::{
    capi::Contract,
    exit::{Exit, Failure},
    management::{OpenFor, Plane, PlaneSelection},
    operation::{
        ClusterSelector, Operation, cluster_subject,
        fleet::{Files, Fleet, ResultWords, Rollout},
    },
    providers::{contract, inventory::ProviderList},
    report,
    workflows::status,
};

pub enum ProviderPlane {
    /// That of the kubeconfig, which any number of clusters share.
    Shared,
    /// A cluster that manages itself.
    Own(PlaneSelection),
    Embedded(PlaneSelection),
}

impl ProviderPlane {
    async fn of(cluster: &ClusterSelector, operation: &Operation) -> Result<Self> {
        let Some(choice) = operation.find_if_named(cluster).await? else { return Ok(Self::Shared) };
        let is_self = choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.management.is_self);
        if choice.kind.lives_in_directory() {
            return Ok(Self::Embedded(choice));
        }
        if is_self || choice.config.as_ref().is_some_and(|config| config.is_self_managed) {
            return Ok(Self::Own(choice));
        }
        // That refuses a cluster which is on another plane than the kubeconfig's.
        operation.open(&choice, OpenFor::Reading).await.map(|_| Self::Shared)
    }

    /// What its deletions and releases are listed under, in a saved plan too.
    pub fn subject(&self) -> String {
        match self {
            Self::Shared => "the providers".into(),
            Self::Own(choice) | Self::Embedded(choice) => {
                format!("the providers of {}", cluster_subject(&choice.cluster))
            }
        }
    }

    /// `None` for an embedded plane, which runs only while a command needs it.
    pub async fn reach(&self, operation: &Operation) -> Result<Option<Plane>> {
        match self {
            Self::Shared => operation.reach().await.map(Some),
            Self::Own(choice) => Ok(Some(operation.open(choice, OpenFor::Reading).await?.plane.clone())),
            Self::Embedded(_) => Ok(None),
        }
    }

    /// Its providers, and their contract.
    pub async fn inventory(&self, reached: Option<&Plane>) -> Result<(ProviderList, Contract)> {
        match (self, reached) {
            (_, Some(Plane { client, .. })) => tokio::try_join!(ProviderList::read(client), contract::required(client)),
            (Self::Embedded(choice), None) => embedded::inventory(choice),
            _ => anyhow::bail!("the plane has not been reached"),
        }
    }
}

/// An upgrade of a plane that several waves share would reach them all in the first.
fn refuse_shared_plane_in_waves(fleet: &Fleet<'_>, rollout: &Rollout) -> Result<()> {
    let waves = fleet.waves(rollout)?;
    let sharing = waves.iter().filter_map(|wave| wave.members.iter().find(|member| !fleet.has_own_plane(member)));
    match Vec::from_iter(sharing.map(|member| member.label())) {
        names if names.len() > 1 => Err(Exit::Usage.error(format!(
            "--waves: {} are in different waves and on one management cluster; upgrade that without --waves",
            names.join(", ")
        ))),
        _ => Ok(()),
    }
}

/// Runs the work once for each plane.
pub async fn for_each(
    files: &Files,
    rollout: &Rollout,
    words: ResultWords,
    operation: &Operation,
    work: impl AsyncFn(&ProviderPlane, &Operation) -> Result<()>,
) -> Result<()> {
    let Some(fleet) = Fleet::to_roll_out(files, rollout, operation)? else {
        return Box::pin(work(&ProviderPlane::of(&files.only_cluster(), operation).await?, operation)).await;
    };
    refuse_shared_plane_in_waves(&fleet, rollout)?;
    let shared: OnceCell<(Option<String>, Result<(), Failure>)> = OnceCell::new();
    let of_member = async |cluster: &ClusterSelector, operation: &Operation| {
        let plane = ProviderPlane::of(cluster, operation).await?;
        if !matches!(plane, ProviderPlane::Shared) {
            return Box::pin(work(&plane, operation)).await;
        }
        let first = async || {
            let outcome = Box::pin(work(&plane, operation)).await;
            (report::member(), outcome.map_err(|error| Exit::of(&error).failure(error)))
        };
        let (first, outcome) = shared.get_or_init(first).await;
        let other = first.iter().filter(|_| *first != report::member());
        operation.outcome.add_to_headline(other.map(|name| format!("see {name}, which is on the same plane")));
        Ok(outcome.clone()?)
    };
    let soak =
        async |cluster: &ClusterSelector, operation: &Operation| status::soak(cluster, rollout.soak, operation).await;
    fleet.roll_out(rollout, words, operation, of_member, soak).await
}
