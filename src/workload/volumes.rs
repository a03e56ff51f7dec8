//! The volumes that a cluster's storage drivers have made in the cloud. Cluster API knows nothing of them.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, Result};
use k8s_openapi::{
    api::core::v1::{PersistentVolumeSpec, PersistentVolumeStatus, PodSpec, ResourceQuotaSpec, ResourceQuotaStatus},
    apimachinery::pkg::api::resource::Quantity,
};
use serde::Serialize;

use super::{Workload, patiently};
use crate::{
    hosted::HostedControlPlane,
    inventory::{self, Until},
    k8s::{Cause, Client, Effect, Query, Snapshot},
    manifest::{Object, ObjectId, status::Readiness},
    plan::{Deletion, Target},
    report,
};

const KIND: &str = "PersistentVolume";
const PROVISIONER: &str = "pv.kubernetes.io/provisioned-by";
const REASON: &str = "--delete-volumes asks for it";
pub const QUOTA: &str = "ctl-delete-volumes";
const RELEASE_LIMIT: Duration = Duration::from_mins(3);

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Volume {
    pub name: String,
    pub driver: String,
    /// The cloud's name for it.
    pub handle: String,
    pub size: String,
    pub claim: Option<ObjectId>,
    /// Its reclaim policy says that it outlives its claim, so no flag deletes it.
    pub is_retained: bool,
    #[serde(skip)]
    uid: String,
}

impl std::fmt::Display for Volume {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({}, {} {})", self.name, self.size, self.driver, self.handle)?;
        self.claim.iter().try_for_each(|claim| write!(formatter, " of {claim}"))?;
        formatter.write_str(if self.is_retained { ", whose policy is Retain" } else { "" })
    }
}

impl Volume {
    /// `None` for one that somebody made by hand, or that lies on a node's own disk.
    fn of(object: &Object) -> Option<Self> {
        let spec: PersistentVolumeSpec = object.spec();
        if spec.host_path.is_some() || spec.local.is_some() {
            return None;
        }
        let is_bound = object.status::<PersistentVolumeStatus>().phase.as_deref() == Some("Bound");
        let claim = spec.claim_ref.unwrap_or_default();
        let namespace = claim.namespace.unwrap_or_default();
        let size = spec.capacity.and_then(|mut capacity| capacity.remove("storage"));
        Some(Self {
            name: object.name().into(),
            driver: object.annotation(PROVISIONER)?.into(),
            handle: spec.csi.map(|csi| csi.volume_handle).unwrap_or_default(),
            size: size.unwrap_or_default().0,
            claim: is_bound
                .then(|| ObjectId::new("", "PersistentVolumeClaim", &namespace, &claim.name.unwrap_or_default())),
            is_retained: spec.persistent_volume_reclaim_policy.as_deref() != Some("Delete"),
            uid: object.uid().into(),
        })
    }

    fn deletion(&self) -> Deletion {
        let named = Deletion::named(&ObjectId::new("", KIND, "", &self.name), REASON);
        Deletion { description: format!("volume {self}"), uid: Some(self.uid.clone()), ..named }
    }
}

pub struct Volumes<'a> {
    pub management: &'a Client,
    pub cluster: &'a ObjectId,
    pub hosted: Option<&'a HostedControlPlane>,
}

impl Volumes<'_> {
    async fn find(&self) -> Result<Option<(Workload, Vec<Volume>)>> {
        let Some(workload) = Workload::if_started(self.management, self.cluster, self.hosted).await? else {
            return Ok(None);
        };
        let volumes = workload.list(KIND, "/api/v1/persistentvolumes").await?.iter().filter_map(Volume::of).collect();
        Ok(Some((workload, volumes)))
    }

    pub async fn list(&self) -> Result<Vec<Volume>> {
        Ok(self.find().await?.map(|(_, volumes)| volumes).unwrap_or_default())
    }

    /// The volumes with their claims and those claims' pods, or one deletion for them all if the cluster does not answer.
    pub async fn plan(&self) -> Vec<Deletion> {
        let found = async {
            let Some((workload, volumes)) = self.find().await? else { return anyhow::Ok(Vec::new()) };
            let doomed = Vec::from_iter(volumes.into_iter().filter(|volume| !volume.is_retained));
            let claims = claims_of(&workload.client, &doomed).await?;
            let pods = pods_using(&workload.client, &claims).await?;
            let of_users = claims.iter().chain(&pods).map(|object| Deletion::of(object, REASON));
            Ok(doomed.iter().map(Volume::deletion).chain(of_users).collect())
        };
        let ObjectId { namespace, name, .. } = self.cluster;
        let all = format!("any volume that cluster {namespace}/{name} has provisioned, with its claim and its pods");
        let found = found.await.unwrap_or_else(|_| vec![Deletion::described(all, REASON).with_data()]);
        found.into_iter().map(|deletion| deletion.on(Target::Workload)).collect()
    }

    /// Deletes the claims, and waits until the drivers have deleted their volumes.
    pub async fn delete(&self, planned: &[Deletion]) -> Result<Effect> {
        let found = patiently(self.management, self.cluster, || self.find()).await?;
        let found =
            found.context("the volumes cannot be deleted; to leave them in the cloud, drop --delete-volumes")?;
        let Some((workload, mut volumes)) = found else { return Ok(Effect::None) };
        let is_planned = |volume: &Volume| {
            planned.iter().any(|it| it.object.is_none() || it.covers(&volume.deletion().on(Target::Workload)))
        };
        let stays = Vec::from_iter(volumes.extract_if(.., |volume| !volume.is_retained && !is_planned(volume)));
        stays
            .iter()
            .for_each(|volume| report::warn(format!("volume {volume} came after the plan, and stays in the cloud")));
        volumes.retain(|volume| !volume.is_retained);

        let client = &workload.client;
        let claims = claims_of(client, &volumes).await?;
        for namespace in BTreeSet::from_iter(claims.iter().map(Object::namespace)) {
            forbid_new_claims(client, namespace).await?;
        }
        let deletions = |objects: &[Object]| Vec::from_iter(objects.iter().map(|object| Deletion::of(object, REASON)));
        // The claims first, so that no new pod can take one up.
        inventory::prune(client, &deletions(&claims), Until::Requested).await?;
        inventory::prune(client, &deletions(&pods_using(client, &claims).await?), Until::Requested).await?;
        let left = |seen: &Snapshot| {
            let left = seen.all().filter(|live| volumes.iter().any(|volume| volume.uid == live.uid()));
            Vec::from_iter(left.map(|live| format!("{}: its driver has not deleted it yet", live.id())))
        };
        client.until_clear([Query::all("", KIND)], left).await?;
        Ok((!volumes.is_empty()).into())
    }
}

async fn claims_of(client: &Client, volumes: &[Volume]) -> Result<Vec<Object>> {
    Ok(client.existing(volumes.iter().filter_map(|volume| volume.claim.as_ref())).await?)
}

async fn pods_using(client: &Client, claims: &[Object]) -> Result<Vec<Object>> {
    let mut pods = Vec::new();
    for namespace in BTreeSet::from_iter(claims.iter().map(Object::namespace)) {
        let uses_one = |pod: &Object| {
            pod.spec::<PodSpec>().volumes.into_iter().flatten().any(|volume| {
                let name = match volume.ephemeral {
                    Some(_) => Some(format!("{}-{}", pod.name(), volume.name)),
                    None => volume.persistent_volume_claim.map(|claim| claim.claim_name),
                };
                let name = name.as_deref();
                claims.iter().any(|claim| claim.namespace() == namespace && Some(claim.name()) == name)
            })
        };
        pods.extend(client.list(&Query::all("", "Pod").within(namespace)).await?.into_iter().filter(uses_one));
    }
    Ok(pods)
}

fn no_claims() -> ResourceQuotaSpec {
    let hard = [("persistentvolumeclaims".into(), Quantity("0".into()))];
    ResourceQuotaSpec { hard: Some(hard.into()), ..Default::default() }
}

/// A StatefulSet would make its claim anew, and the driver a new volume for it.
async fn forbid_new_claims(client: &Client, namespace: &str) -> Result<()> {
    let mut quota = Object::new("v1", "ResourceQuota", namespace, QUOTA);
    quota.set(&["spec"], no_claims());
    match client.create(&quota).await {
        // An earlier run made it, or the namespace is being deleted.
        Err(error) if matches!(error.cause, Cause::Conflict | Cause::Access) => return Ok(()),
        created => created?,
    };
    let in_force = |seen: &Snapshot| match seen.all().any(|quota| quota.status::<ResourceQuotaStatus>().hard.is_some())
    {
        true => Ok(Readiness::Ready(())),
        false => Ok(Readiness::Pending(format!("{} is not in force yet", quota.id()))),
    };
    client.view([Query::one(&quota.id())]).until(in_force).await
}

pub async fn allow_new_claims(client: &Client) -> Result<Effect> {
    let is_ours = |quota: &&Object| quota.name() == QUOTA && quota.spec::<ResourceQuotaSpec>() == no_claims();
    let quotas = client.list(&Query::all("", "ResourceQuota")).await?;
    let deletions = Vec::from_iter(quotas.iter().filter(is_ours).map(|quota| Deletion::of(quota, REASON)));
    inventory::prune(client, &deletions, Until::Requested).await
}

/// Gives a driver that is about to go the time to delete the volumes whose claims are gone.
pub async fn until_released(client: &Client, driver: &str) -> Result<()> {
    let unclaimed = |seen: &Snapshot| {
        let has_claim = |claim: &ObjectId| seen.get(claim).is_some();
        let volumes = seen.of_kind(KIND).filter_map(Volume::of).filter(|it| it.driver == driver && !it.is_retained);
        let unclaimed = volumes.filter(|volume| !volume.claim.as_ref().is_some_and(has_claim));
        Vec::from_iter(unclaimed.map(|volume| format!("{driver} has yet to delete volume {}", volume.name)))
    };
    let queries = [Query::all("", KIND), Query::all("", "PersistentVolumeClaim").metadata_only()];
    tokio::time::timeout(RELEASE_LIMIT, client.until_clear(queries, unclaimed)).await.unwrap_or_else(|_| {
        report::warn(format!("{driver} has not deleted all the volumes whose claims are gone; they stay in the cloud"));
        Ok(())
    })
}
