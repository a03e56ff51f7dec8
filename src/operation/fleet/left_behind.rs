//! The clusters that a fleet's folder once described, and no longer does.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::Result;

use super::Fleet;
use crate::{
    capi,
    cluster::ClusterRecord,
    config::install::{
        fleet::Member,
        state::{BucketUrl, State},
    },
    k8s::Client,
    management::{
        assets::{Assets, Metadata},
        state::place,
    },
    manifest::ObjectId,
    operation::{Location, Operation},
    report,
    storage::Bucket,
};

/// A fleet goes by its folder's name, since each checkout has another path.
pub fn fleet_name(folder: &Path) -> Option<String> {
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into())
}

/// A cluster, and its remote state if it was found by that.
type Found = BTreeMap<ObjectId, Option<BucketUrl>>;

impl Fleet<'_> {
    /// Warns of each, and returns them. It changes no exit code, as the command has done what it was asked.
    pub async fn report_left_behind(&self, operation: &Operation) -> Vec<ObjectId> {
        let folders = self.folders();
        if folders.is_empty() || operation.engine.ensure_it_may_go_on().is_err() {
            return Vec::new();
        }
        // Any cluster could be that file's.
        if let Some(unnamed) = self.members.iter().chain(&self.others).find(|member| member.name.is_none()) {
            let file = unnamed.file.display();
            report::warn(format!("cannot look for clusters that the fleet has left behind, as {file} gives no name"));
            return Vec::new();
        }
        let described =
            BTreeSet::from_iter(self.members.iter().chain(&self.others).filter_map(|it| it.name.as_deref()));
        let mut found =
            Found::from_iter(in_directories(&folders, self.location).into_iter().map(|cluster| (cluster, None)));
        let mut add = |look: Result<Found>| match look {
            Ok(more) => found.extend(more),
            Err(error) => report::warn(format!("cannot look for clusters that the fleet has left behind: {error:#}")),
        };
        if let Some(plane) = self.connector.reached() {
            let member = capi::cluster_id(&self.members[0].namespace, &self.members[0].label());
            add(operation.run_without_a_step(on_the_plane(&folders, &plane.client, &member)).await);
        }
        for prefix in self.prefixes() {
            add(operation.run_without_a_step(in_the_bucket(&prefix, &described, &folders)).await);
        }
        found.retain(|cluster, _| !described.contains(cluster.name.as_str()));
        for (ObjectId { namespace, name, .. }, state) in &found {
            let (origin, target) = match state {
                Some(url) => (format!("{url} holds its state"), format!("--state {url}")),
                None => ("it came from a folder of this name".into(), format!("cluster {name} -n {namespace}")),
            };
            report::warn(format!(
                "cluster {namespace}/{name} is left behind: {origin}, and no file here describes it; \
if it is this fleet's, restore its file, or run `ctl destroy {target}`"
            ));
        }
        let clusters = Vec::from_iter(found.into_keys());
        operation.outcome.field("leftBehind", &clusters);
        clusters
    }

    /// The places below which the members have their state, each in a folder of its name.
    fn prefixes(&self) -> Vec<BucketUrl> {
        if let Some(url) = &self.location.state.url {
            return vec![url.clone()];
        }
        let prefix = |member: &Member| {
            let State { url, is_shared, .. } = member.state.clone()?;
            let above = url.prefix.rsplit_once('/').filter(|(_, last)| Some(*last) == member.name.as_deref());
            if is_shared {
                Some(url)
            } else {
                above.map(|(above, _)| BucketUrl { prefix: above.into(), ..url.clone() })
            }
        };
        let distinct = BTreeMap::from_iter(self.members.iter().filter_map(prefix).map(|url| (url.to_string(), url)));
        distinct.into_values().collect()
    }
}

async fn in_the_bucket(prefix: &BucketUrl, described: &BTreeSet<&str>, folders: &[&Path]) -> Result<Found> {
    let mut found = Found::new();
    for name in Bucket::open(prefix)?.folders().await?.iter().filter(|name| !described.contains(name.as_str())) {
        let url = prefix.join(name);
        match place::metadata_at(&url).await {
            Ok(Some(metadata)) if !metadata.destroyed && !is_elsewhere_in_the_repository(&metadata, folders) => {
                found.insert(capi::cluster_id(&metadata.namespace, &metadata.name), Some(url));
            }
            Ok(_) => {}
            Err(error) => report::warn(format!("no file here describes {url}, which may be left behind: {error:#}")),
        }
    }
    Ok(found)
}

/// Whether its file is outside the `-f` folders. Each checkout has another path, so only the end of the recorded one counts.
fn is_elsewhere_in_the_repository(metadata: &Metadata, folders: &[&Path]) -> bool {
    let Some(recorded) = &metadata.install_config else { return false };
    let is_its_file = |root: &Path| {
        let ends = recorded.ancestors().skip(1).filter_map(|above| recorded.strip_prefix(above).ok());
        ends.map(|end| root.join(end))
            .any(|file| file.is_file() && Member::read(&file).name.as_ref() == Some(&metadata.name))
    };
    let here = std::env::current_dir().unwrap_or_default();
    folders.iter().filter_map(|folder| folder.canonicalize().ok()).any(|folder| {
        let root = folder.ancestors().find(|above| above.join(".git").exists());
        is_its_file(root.unwrap_or(if folder.starts_with(&here) { &here } else { &folder }))
    })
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

async fn on_the_plane(folders: &[&Path], client: &Client, member: &ObjectId) -> Result<Found> {
    let names = Vec::from_iter(folders.iter().filter_map(|folder| fleet_name(folder)));
    let (records, _) = ClusterRecord::empty(client, member).others(|_| false).await?;
    let is_in_fleet = |record: &ClusterRecord| record.state().fleet.is_some_and(|fleet| names.contains(&fleet));
    Ok(records.into_iter().filter(is_in_fleet).map(|record| (record.cluster, None)).collect())
}
