//! Saves a cluster's objects to the asset directory, with nothing secret in them.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{credentials, facts::Facts};
use crate::{
    capi, files,
    k8s::Query,
    management::site::Site,
    manifest::{Object, ObjectId},
    render::manifests::ClusterManifests,
    secrets, yaml,
};

pub async fn save_kubeconfig(site: &Site<'_>) -> Result<()> {
    let secret = site.client()?.get(&capi::kubeconfig_secret(&site.cluster)).await?;
    secret.map(|secret| credentials::save_kubeconfig(site, &secret)).transpose().map(drop)
}

pub async fn save(site: &Site<'_>, manifests: &ClusterManifests) -> Result<Facts> {
    let (client, assets) = (site.client()?, &site.assets);
    let is_read_apart = |id: &ObjectId| id.is("", "Secret") || id.is(capi::GROUP, "Machine") || *id == site.cluster;
    let applied: BTreeSet<ObjectId> = manifests.objects().map(Object::id).filter(|id| !is_read_apart(id)).collect();
    let queries = [Query::covering(&applied), Facts::queries(&site.cluster).into()].concat();
    let (seen, ()) = tokio::try_join!(async { Ok(client.snapshot(&queries).await?) }, save_kubeconfig(site))?;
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
    Ok(Facts::read(&site.cluster, &seen))
}

pub fn masked(object: &Object) -> Object {
    let mut object = object.clone();
    object.remove("/metadata", "managedFields");
    mask(object.value_mut(), false);
    object
}

/// Controllers write credentials too, such as a join token, so a field is also masked for its name.
fn mask(value: &mut Value, is_sensitive: bool) {
    match value {
        Value::String(text) if is_sensitive && !text.is_empty() => *text = secrets::MASK.into(),
        Value::String(text) => *text = secrets::redact(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, is_sensitive)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, value)| mask(value, secrets::is_sensitive_name(key)))
        }
        _ => {}
    }
}
