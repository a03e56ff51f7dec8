//! A cluster that has left its plane must be neither made anew there nor called destroyed.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    exit::{Exit, OrExit},
    files,
    inventory::{self, Until},
    k8s::{Access, Client},
    management::{Management, Plane, assets::PlaneIdentity},
    manifest::{Object, ObjectId},
    plan::Deletion,
};

const FORMAT_VERSION: u64 = 1;
const KEY: &str = "moved.json";
/// On the ConfigMap, with the cluster's name.
const LABEL: &str = "ctl.cluster.x-k8s.io/moved";

/// What a move leaves on the source, in the cluster's place.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    format_version: u64,
    to: PlaneIdentity,
    at: jiff::Timestamp,
}

fn id_for(cluster: &ObjectId) -> ObjectId {
    ObjectId::new("", "ConfigMap", &cluster.namespace, &format!("{}-ctl.moved", cluster.name))
}

pub fn is_note(object: &Object) -> bool {
    object.label(LABEL).is_some()
}

pub async fn leave_note(source: &Client, cluster: &ObjectId, target: &Plane) -> Result<()> {
    let id = id_for(cluster);
    let note = Note { format_version: FORMAT_VERSION, to: target.identify().await?, at: jiff::Timestamp::now() };
    let mut config_map = Object::new("v1", "ConfigMap", &id.namespace, &id.name);
    config_map.set_label(LABEL, &cluster.name);
    config_map.set(&["data", KEY], serde_json::to_string(&note)?);
    let conflicts = inventory::conflicts(source, [&config_map], is_note).await?;
    Exit::Invalid.fail_if_any("cannot note where the cluster has gone", &conflicts)?;
    source.apply(&config_map).await?;
    Ok(())
}

/// The deletion of the note of an earlier move, for a cluster that is on this plane again.
pub async fn outdated_note(client: &Client, cluster: &ObjectId) -> Result<Option<Deletion>> {
    let note = client.get_metadata(&id_for(cluster)).await?.filter(is_note);
    Ok(note.map(|note| Deletion::of(&note, "the cluster has come back to this plane")))
}

pub async fn remove_note(client: &Client, cluster: &ObjectId) -> Result<()> {
    inventory::prune(client, outdated_note(client, cluster).await?.as_slice(), Until::Requested).await.map(drop)
}

/// For a plane that lacks the cluster. It fails if that has gone elsewhere.
pub async fn refuse_if_moved(management: &Management) -> Result<()> {
    let ObjectId { namespace, name, .. } = &management.cluster;
    let assets = &management.assets;
    if let Some(stored) = management.client().get(&id_for(&management.cluster)).await?.filter(is_note) {
        let note = files::parse_stored(stored["data"][KEY].as_str().unwrap_or_default(), FORMAT_VERSION);
        let Note { to, at, .. } =
            note.with_context(|| format!("cannot use {}", stored.id())).or_exit(Exit::Management)?;
        let server = to.server.unwrap_or_default();
        let place = to.plane.map_or_else(|| format!("the cluster at {server}"), |plane| format!("plane {plane}"));
        return Err(Exit::Invalid.error(format!(
            "cluster {name} was moved to {place} at {at:.0}; use that plane, with another --dir. Once the cluster is \
             destroyed, `kubectl delete configmap -n {namespace} {}` frees its name here",
            stored.name()
        )));
    }
    let was_to_pivot = management.config().is_some_and(|config| config.is_self_managed)
        && !management.kind.lives_in_directory()
        && assets.kubeconfig().exists();
    if management.metadata.management.is_self || was_to_pivot || still_runs(management).await {
        return Err(Exit::Invalid.error(format!(
            "cluster {name} is no longer on the plane that {} names; pass the kubeconfig of the one that has it now, and another --dir",
            assets.shown.display()
        )));
    }
    Ok(())
}

/// clusterctl leaves no note, but the kubeconfig in the directory still leads to the cluster.
async fn still_runs(management: &Management) -> bool {
    let assets = &management.assets;
    if management.kind.lives_in_directory() || assets.metadata_unless_destroyed().is_none() {
        return false;
    }
    let look = async {
        let text = files::read_text(&assets.kubeconfig()).ok()?;
        let client = Client::new(&Access::from_secret(&text).await.ok()?).ok()?;
        Some(Object::from(client.peek("/api/v1/namespaces/kube-system").await.ok()?))
    };
    look.await.is_some_and(|found| management.metadata.management.uid.as_deref() != Some(found.uid()))
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Note>("moved.json", FORMAT_VERSION);
}
