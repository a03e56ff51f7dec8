//! Gives a ClusterClass a hosted control plane.
//!
//! The class only names the kind. `ctl` makes each cluster's `CtlControlPlane` from its file, and core adopts that.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    capi, hosted,
    manifest::{
        self, Object,
        references::{self, Reference},
    },
    render::class,
};

/// Takes the control plane out of what a patch applies to, and says whether anything is left.
fn without_control_plane(definition: &mut Value) -> bool {
    let Some(matched) = definition.pointer_mut("/selector/matchResources").and_then(Value::as_object_mut) else {
        return true;
    };
    matched.remove("controlPlane");
    matched.values().any(|value| *value != false)
}

pub fn replace_control_plane(objects: &mut Vec<Object>) -> Result<()> {
    let position = class::position(objects);
    let Some(cluster) = objects.iter_mut().find(|object| capi::has_topology(object)) else { return Ok(()) };
    cluster.remove("/spec/topology", "controlPlane");
    let Some(class_id) = capi::class_of(cluster) else { return Ok(()) };
    if position.is_none() {
        return Ok(());
    }
    let name = &class_id.name;

    let api_version = format!("{}/v1alpha1", capi::CONTROL_PLANE_GROUP);
    let mut template = Object::new(&api_version, &format!("{}Template", hosted::KIND), &class_id.namespace, name);
    template.set(&["spec", "template", "spec"], json!({}));
    let mut replaced = Vec::new();
    for class in objects.iter_mut().filter(|object| object.id() == class_id) {
        replaced.extend(references::within(&class["spec"]["controlPlane"]));
        let [reference, naming] = if class.api_version().ends_with("v1beta1") {
            ["ref", "namingStrategy"]
        } else {
            ["templateRef", "naming"]
        };
        let named = json!({"apiVersion": api_version, "kind": template.kind(), "name": name});
        class.set(&["spec", "controlPlane"], json!({reference: named, naming: {"template": "{{ .cluster.name }}"}}));
        let mut patches = class.items("/spec/patches").to_vec();
        patches.retain_mut(|patch| {
            let Some(definitions) = patch.get_mut("definitions").and_then(Value::as_array_mut) else { return true };
            definitions.retain_mut(without_control_plane);
            !definitions.is_empty()
        });
        class.remove("/spec", "patches");
        if !patches.is_empty() {
            class.set(&["spec", "patches"], patches);
        }
    }
    let needed = references::in_specs(objects.iter());
    objects.retain(|object| !replaced.contains(&Reference::to(object)) || needed.contains(&Reference::to(object)));
    objects.extend(manifest::parse(include_str!("../../../manifests/hosted/template-crd.yaml"))?);
    objects.push(template);
    Ok(())
}
