//! Running machines get a platform's safe defaults only when a new type, image or version replaces them anyway.

use std::collections::BTreeSet;

use anyhow::Result;

use super::template_rotation::{differs, first_name};
use crate::{
    capi::{self, Cluster, MachineGroup},
    k8s::Client,
    manifest::{
        Object, ObjectId,
        references::{self, Reference},
    },
    render::manifests::ClusterManifests,
    report,
};

/// Takes the defaults out of each object whose machines would be replaced only for them.
pub async fn hold_back(client: &Client, manifests: &mut ClusterManifests) -> Result<()> {
    let defaults = manifests.machine_defaults.clone();
    for id in BTreeSet::from_iter(defaults.iter().map(|default| &default.object)) {
        let Some(wanted) = manifests.get(id).cloned() else { continue };
        let Some(live) = in_use_and_not_upgraded(client, manifests, &wanted).await? else { continue };
        let own = Vec::from_iter(defaults.iter().filter(|default| default.object == *id));
        if own.iter().all(|default| live.pointer(&default.pointer) == wanted.pointer(&default.pointer)) {
            continue;
        }
        let mut plain = wanted;
        own.iter().for_each(|default| default.undo(&mut plain));
        let mut as_live = plain.clone();
        as_live.rename(live.name());
        if !differs(client, &as_live, &live).await? {
            report::debug(format!("{id} gets the platform's safe defaults with the next replacement of its machines"));
            manifests.objects_mut().filter(|object| object.id() == *id).for_each(|object| *object = plain.clone());
        }
    }
    Ok(())
}

/// The live object in the place of `part`, unless its pool or control plane is new, or gets another version.
async fn in_use_and_not_upgraded(
    client: &Client,
    manifests: &ClusterManifests,
    part: &Object,
) -> Result<Option<Object>> {
    let reference = Reference::to(part);
    let mut holders = manifests.objects().filter(|object| references::within(&object["spec"]).contains(&reference));
    let Some(holder) = holders.next() else { return Ok(None) };
    let Some(live) = client.get_like(holder).await? else { return Ok(None) };

    let is_upgraded = if holder.is(capi::GROUP, "ClusterClass") {
        let cluster = client.get_like(&manifests.cluster).await?;
        cluster.is_none_or(|cluster| Cluster::of(&cluster).version() != Cluster::of(&manifests.cluster).version())
    } else {
        MachineGroup::of(&live).version() != MachineGroup::of(holder).version()
    };
    let held = references::within(&live["spec"]).into_iter().filter(|held| held.kind == reference.kind);
    let mut ids = held.map(|held| ObjectId { name: held.name, ..part.id() });
    match ids.find(|id| id.name == reference.name || first_name(id) == reference.name) {
        Some(id) if !is_upgraded => Ok(client.get(&id).await?),
        _ => Ok(None),
    }
}
