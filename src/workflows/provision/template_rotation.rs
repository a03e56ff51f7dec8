//! Machine templates cannot be edited, and editing one would replace no machine. One that has changed is therefore
//! applied under a second name, which ends in a hash of its content, and what refers to it follows.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;

use crate::{
    capi, files,
    k8s::{Cause, Client, FINGERPRINT},
    manifest::{
        Object, ObjectId,
        references::{self, Reference},
    },
    render::manifests::{ClusterManifests, is_machine_kind},
};

const HASH_LENGTH: usize = 8;
/// The azure provider names a Secret after each machine template, and the bootstrap data refers to it.
const DERIVED_SUFFIX: &str = "-azure-json";

/// Renames the templates that have changed, and returns the ids that they had.
pub async fn rotate(client: &Client, manifests: &mut ClusterManifests) -> Result<BTreeSet<ObjectId>> {
    let holds_templates = |object: &&Object| {
        is_machine_kind(object) || object.is(capi::GROUP, "ClusterClass") || Some(*object) == manifests.control_plane()
    };
    let held: Vec<Reference> =
        manifests.objects().filter(holds_templates).flat_map(|object| references::within(&object["spec"])).collect();
    let mut superseded = BTreeSet::new();
    // Infrastructure first, as its new name may change a bootstrap template.
    for is_infrastructure in [true, false] {
        let templates = manifests.objects().filter(|object| {
            object.kind().ends_with("Template")
                && object.group().starts_with("infrastructure.") == is_infrastructure
                && held.contains(&Reference::to(object))
        });
        let renamed =
            try_join_all(templates.map(async |template| {
                anyhow::Ok(second_name(client, template).await?.map(|name| (template.id(), name)))
            }));
        for (id, name) in renamed.await?.into_iter().flatten() {
            rename(manifests, &id, &name);
            superseded.insert(id);
        }
    }
    Ok(superseded)
}

/// The name that a template has in the file.
pub fn first_name(id: &ObjectId) -> &str {
    let is_hash = |suffix: &str| suffix.len() == HASH_LENGTH && suffix.chars().all(|letter| letter.is_ascii_hexdigit());
    match id.name.rsplit_once('-') {
        Some((first, suffix)) if id.kind.ends_with("Template") && is_hash(suffix) => first,
        _ => &id.name,
    }
}

async fn second_name(client: &Client, template: &Object) -> Result<Option<String>> {
    let name = format!("{}-{}", template.name(), &files::sha256(template["spec"].to_string())[..HASH_LENGTH]);
    Ok(match client.get_like(template).await? {
        Some(live) => differs(client, template, &live).await?.then_some(name),
        None => client.get_metadata(&ObjectId { name: name.clone(), ..template.id() }).await?.map(|_| name),
    })
}

/// Whether the live template's content is another. A change to its labels alone is made in place.
pub(super) async fn differs(client: &Client, template: &Object, live: &Object) -> Result<bool> {
    let Some(update) = Client::update_for(template, Some(live)) else { return Ok(false) };
    if live.annotation(FINGERPRINT) == update.annotation(FINGERPRINT) {
        return Ok(false);
    }
    // Only the server knows what applying would leave of a field that was dropped.
    match client.preview(&update).await {
        Ok(after) => Ok(after["spec"] != live["spec"]),
        Err(error) if error.cause == Cause::Invalid || error.is_denial() => Ok(true),
        Err(error) => Err(error.into()),
    }
}

fn rename(manifests: &mut ClusterManifests, id: &ObjectId, name: &str) {
    let old = Reference { kind: id.kind.clone(), name: id.name.clone() };
    for stage in [&mut manifests.infrastructure, &mut manifests.machines] {
        references::rename(stage, &old, name);
        if id.group.starts_with("infrastructure.") {
            for object in stage.iter_mut() {
                references::visit(object.value_mut(), &mut |value| {
                    if value.as_str().and_then(|text| text.strip_suffix(DERIVED_SUFFIX)) == Some(&id.name) {
                        *value = format!("{name}{DERIVED_SUFFIX}").into();
                    }
                });
            }
        }
    }
    manifests.generated.insert(ObjectId { name: name.into(), ..id.clone() });
}
