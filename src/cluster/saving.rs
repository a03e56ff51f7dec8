//! Saves a cluster's objects to the asset directory, with nothing secret in them.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{credentials, facts::Facts};
use crate::{
    capi,
    cluster::credentials::users_kubeconfig,
    files,
    k8s::Query,
    management::Management,
    manifest::{Object, ObjectId, references},
    render::manifests::ClusterManifests,
    secrets, yaml,
};

/// The one that needs no plugin, for hooks.
pub async fn save_kubeconfig(management: &Management) -> Result<()> {
    let secret = management.client().get(&capi::kubeconfig_secret(&management.cluster)).await?;
    secret.map(|secret| credentials::save_kubeconfig(management, &secret)).transpose().map(drop)
}

/// The one that lasts.
pub async fn save_users_kubeconfig(management: &Management) -> Result<()> {
    let client = management.client();
    let cluster = &management.cluster;
    let assets = &management.assets;
    let secret = match users_kubeconfig(client, cluster).await? {
        Some(secret) => Some(secret),
        None => client.get(&capi::kubeconfig_secret(cluster)).await?,
    };
    let Some(secret) = secret else { return Ok(()) };
    let text = credentials::save_kubeconfig(management, &secret)?.unwrap_or_default();
    // The provider's own ends within a year, and may be the only way into a cluster that manages itself.
    if credentials::is_of_kubeadm(&secret) && credentials::ends_within_a_year(&assets.kubeconfig()) {
        let authority = client.get(&credentials::secret_id(cluster, "ca")).await?;
        if let Some(lasting) = credentials::renewed(&text, authority.as_ref())? {
            assets.save_kubeconfig(lasting)?;
        }
    }
    Ok(())
}

pub async fn save(management: &Management, manifests: &ClusterManifests) -> Result<Facts> {
    let client = management.client();
    let assets = &management.assets;
    let is_read_apart =
        |id: &ObjectId| id.is("", "Secret") || id.is(capi::GROUP, "Machine") || *id == management.cluster;
    let applied: BTreeSet<ObjectId> = manifests.objects().map(Object::id).filter(|id| !is_read_apart(id)).collect();
    let queries = [Query::covering(&applied), Facts::queries(&management.cluster).into()].concat();
    let (seen, ()) =
        tokio::try_join!(async { Ok(client.snapshot(&queries).await?) }, save_users_kubeconfig(management))?;
    let objects: Vec<&Object> =
        seen.all().filter(|object| is_read_apart(&object.id()) || applied.contains(&object.id())).collect();

    let mut metadata = assets.metadata().context("the directory has no metadata")?;
    let current: BTreeSet<ObjectId> = objects.iter().map(|object| object.id()).collect();
    metadata.saved.difference(&current).try_for_each(|id| files::remove(&assets.manifest(id)))?;
    // A file of the same name that we did not write is the user's.
    let is_foreign = |id: &ObjectId| !metadata.saved.contains(id) && assets.manifest(id).exists();
    let ours: BTreeSet<ObjectId> = current.into_iter().filter(|id| !is_foreign(id)).collect();
    metadata.saved.clone_from(&ours);
    metadata.template_version.clone_from(&manifests.template_version);
    assets.store(metadata)?;
    for object in objects.into_iter().filter(|object| ours.contains(&object.id())) {
        files::write_private(&assets.manifest(&object.id()), yaml::to_string(&masked(object))?)?;
    }
    Ok(Facts::read(&management.cluster, &seen))
}

/// Of a Secret only the names of its keys stay, and nothing of the files and commands that machines get.
pub fn masked(object: &Object) -> Object {
    const SCRIPTS: [&str; 6] =
        ["content", "additionalConfig", "bootCommands", "preKubeadmCommands", "postKubeadmCommands", "jsonPatches"];
    let is_secret = object.is("", "Secret");
    let mut object = object.clone();
    object.remove_metadata("managedFields");
    object.remove_annotation("kubectl.kubernetes.io/last-applied-configuration");
    references::visit(object.value_mut(), &mut |value| match value {
        Value::String(text) => *text = secrets::scrub(text),
        Value::Object(fields) => {
            let is_named_secret = fields.get("name").and_then(Value::as_str).is_some_and(secrets::is_sensitive_name);
            for (key, field) in fields {
                if SCRIPTS.contains(&key.as_str()) || key == "value" && is_named_secret || key == "data" && is_secret {
                    references::visit(field, &mut blank);
                } else if secrets::is_sensitive_name(key) {
                    // Controllers write credentials too, such as a join token.
                    field.as_array_mut().into_iter().flatten().for_each(blank);
                    blank(field);
                }
            }
        }
        _ => {}
    });
    object
}

fn blank(value: &mut Value) {
    if value.as_str().is_some_and(|text| !text.is_empty()) {
        *value = secrets::MASK.into();
    }
}
