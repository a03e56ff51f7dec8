//! The clusters that a fleet's folder once described, and no longer does.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;

use crate::{
    capi,
    cluster::ClusterRecord,
    config::install::fleet::Member,
    k8s::Client,
    management::assets::Assets,
    manifest::ObjectId,
    operation::{Location, Operation},
    report,
};

/// A fleet goes by its folder's name, since each checkout has another path.
pub fn fleet_name(folder: &Path) -> Option<String> {
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into())
}

/// `reached` is the management cluster with one of the fleet's clusters, if any of them is on one.
pub async fn report(
    folders: &[&Path],
    members: &[Member],
    location: &Location,
    reached: Option<(Client, ObjectId)>,
    operation: &Operation,
) {
    let mut made = in_directories(folders, location);
    if let Some((client, member)) = reached {
        match operation.run_without_a_step(on_the_plane(folders, &client, &member)).await {
            Ok(recorded) => made.extend(recorded),
            Err(error) => report::warn(format!("cannot look for clusters that the fleet has left behind: {error:#}")),
        }
    }
    made.retain(|cluster| members.iter().all(|member| member.name.as_ref() != Some(&cluster.name)));
    for ObjectId { namespace, name, .. } in &made {
        report::warn(format!(
            "cluster {namespace}/{name} is left behind: it came from a folder of this name, and no file here \
             describes it; if it is this fleet's, restore its file, or run `ctl destroy cluster {name} -n {namespace}`"
        ));
    }
    operation.outcome.field("leftBehind", made);
}

fn in_directories(folders: &[&Path], location: &Location) -> BTreeSet<ObjectId> {
    let folders = Vec::from_iter(folders.iter().filter_map(|folder| folder.canonicalize().ok()));
    let is_in_fleet = |file: &Path| {
        // One that is still there in a subfolder has only been left out of this run.
        let depth = if file.exists() { 3 } else { usize::MAX };
        folders.iter().any(|folder| file.ancestors().take(depth).any(|above| above == folder))
    };
    let living = Assets::undestroyed_in(&location.dir.clone().unwrap_or_else(|| Assets::default_path("")));
    let made = living.iter().map(|(_, it)| it).filter(|it| it.install_config.as_deref().is_some_and(is_in_fleet));
    made.map(|metadata| capi::cluster_id(&metadata.namespace, &metadata.name)).collect()
}

async fn on_the_plane(folders: &[&Path], client: &Client, member: &ObjectId) -> Result<Vec<ObjectId>> {
    let names = Vec::from_iter(folders.iter().filter_map(|folder| fleet_name(folder)));
    let (records, _) = ClusterRecord::empty(client, member).others(|_| false).await?;
    let is_in_fleet = |record: &ClusterRecord| record.state().fleet.is_some_and(|fleet| names.contains(&fleet));
    Ok(records.into_iter().filter(is_in_fleet).map(|record| record.cluster).collect())
}
