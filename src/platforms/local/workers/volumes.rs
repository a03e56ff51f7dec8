//! The default StorageClass of a local cluster. No provisioner runs, so each node keeps some folders ready as volumes.

use std::path::Path;

use anyhow::Result;
use futures::future::try_join_all;
use k8s_openapi::{
    api::core::v1::{
        LocalVolumeSource, NodeSelector, NodeSelectorRequirement, NodeSelectorTerm, PersistentVolumeSpec,
        VolumeNodeAffinity,
    },
    apimachinery::pkg::api::resource::Quantity,
};

use crate::{
    k8s::{Client, Query},
    manifest::{IS_DEFAULT_CLASS, Object, pods::HOST_NAME},
};

const CLASS: &str = "local";
const NODE: &str = "ctl.cluster.x-k8s.io/node";
const FREE_PER_NODE: usize = 10;
/// It only has to be more than any claim asks for. Nothing enforces it.
const CAPACITY: &str = "1Ti";

/// A default of the user's stays the default.
pub async fn install_class(workload: &Client) -> Result<()> {
    let classes = workload.list(&Query::all("storage.k8s.io", "StorageClass")).await?;
    if classes.iter().any(|class| class.name() == CLASS || class.annotation(IS_DEFAULT_CLASS) == Some("true")) {
        return Ok(());
    }
    let mut class = Object::new("storage.k8s.io/v1", "StorageClass", "", CLASS);
    class.set_annotation(IS_DEFAULT_CLASS, "true");
    class.set(&["provisioner"], "kubernetes.io/no-provisioner");
    class.set(&["volumeBindingMode"], "WaitForFirstConsumer");
    class.set(&["reclaimPolicy"], "Retain");
    Ok(workload.create(&class).await.map(drop)?)
}

fn volume(node: &str, name: &str) -> Object {
    let mut volume = Object::new("v1", "PersistentVolume", "", name);
    volume.set_label(NODE, node);
    let on_node =
        NodeSelectorRequirement { key: HOST_NAME.into(), operator: "In".into(), values: Some(vec![node.into()]) };
    let term = NodeSelectorTerm { match_expressions: Some(vec![on_node]), match_fields: None };
    let spec = PersistentVolumeSpec {
        storage_class_name: Some(CLASS.into()),
        access_modes: Some(vec!["ReadWriteOnce".into()]),
        capacity: Some([("storage".into(), Quantity(CAPACITY.into()))].into()),
        local: Some(LocalVolumeSource { path: format!("/var/lib/volumes/{name}"), fs_type: None }),
        node_affinity: Some(VolumeNodeAffinity { required: Some(NodeSelector { node_selector_terms: vec![term] }) }),
        ..Default::default()
    };
    volume.set(&["spec"], spec);
    volume
}

/// `folder` is the node's. A folder that has been used is never offered again.
pub async fn top_up(workload: &Client, node: &str, folder: &Path) -> Result<()> {
    let place = |name: &str| folder.join("var-lib/volumes").join(name);
    let present = workload.list(&Query::all("", "PersistentVolume").labelled(NODE, node)).await?;
    let free = Vec::from_iter(
        present.iter().filter(|volume| volume.spec::<PersistentVolumeSpec>().claim_ref.is_none()).map(Object::name),
    );
    let is_unused = |name: &String| {
        present.iter().all(|volume| volume.name() != name)
            && std::fs::read_dir(place(name)).map_or(!place(name).exists(), |mut entries| entries.next().is_none())
    };
    let names = (0..usize::MAX).map(|number| format!("{node}-{number}")).filter(is_unused);
    let new = Vec::from_iter(names.take(FREE_PER_NODE.saturating_sub(free.len())));
    // The free ones may be from an earlier node of this name.
    for name in free.into_iter().chain(new.iter().map(String::as_str)) {
        fs_err::create_dir_all(place(name))?;
        // As a provisioner leaves it, for a pod of any user. The node's own folder is private.
        fs_err::set_permissions(place(name), std::os::unix::fs::PermissionsExt::from_mode(0o777))?;
    }
    try_join_all(new.iter().map(async |name| workload.create(&volume(node, name)).await)).await?;
    Ok(())
}
