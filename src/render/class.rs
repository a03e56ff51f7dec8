//! ClusterClasses. A cluster gets a copy of its own, so that editing one cluster's file never rolls another.

use serde_json::{Value, json};

use crate::{
    capi, files,
    manifest::{
        Object,
        references::{self, Reference},
    },
};

/// A hash of the class and its templates. Core copies it to the control plane and the pools, which shows that it has
/// acted on this very class.
pub const REVISION: &str = "ctl.cluster.x-k8s.io/class-revision";
const SELECTORS: [&str; 2] = ["machineDeploymentClass", "machinePoolClass"];

pub fn position(objects: &[Object]) -> Option<usize> {
    let id = objects.iter().find_map(capi::class_of)?;
    objects.iter().position(|object| object.id() == id)
}

/// Each definition of each patch.
pub fn definitions(class: &mut Object) -> impl Iterator<Item = &mut Value> {
    let patches = class.items_mut("/spec/patches").iter_mut();
    patches.filter_map(|patch| patch.get_mut("definitions")?.as_array_mut()).flatten()
}

/// Whether one operation of a patch replaces what is at `pointer`.
pub fn overwrites(operation: &Value, pointer: &str) -> bool {
    operation["path"].as_str().is_some_and(|path| format!("{pointer}/").starts_with(&format!("{path}/")))
}

/// The name of a patch that replaces a field in templates of this kind.
pub fn overwriter(class: &Object, kind: &str, pointer: &str) -> Option<String> {
    let items = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let does_so = |definition: &Value| {
        definition["selector"]["kind"] == kind
            && items(&definition["jsonPatches"]).iter().any(|operation| overwrites(operation, pointer))
    };
    let patch = class.items("/spec/patches").iter().find(|patch| items(&patch["definitions"]).iter().any(does_so))?;
    Some(patch["name"].as_str().unwrap_or_default().into())
}

/// The lists of worker classes that a patch's definition applies to.
pub fn selected(definition: &mut Value) -> impl Iterator<Item = &mut Vec<Value>> {
    let resources =
        definition.pointer_mut("/selector/matchResources").and_then(Value::as_object_mut).into_iter().flatten();
    resources
        .filter(|(key, _)| SELECTORS.contains(&key.as_str()))
        .filter_map(|(_, selector)| selector.get_mut("names")?.as_array_mut())
}

/// Adds a worker class that the same patches apply to as to the one called `model`.
pub fn add_worker(class: &mut Object, list: &str, worker: Value, model: &Value) {
    for names in
        definitions(class).flat_map(selected).filter(|names| names.contains(model) && !names.contains(&worker["class"]))
    {
        names.push(worker["class"].clone());
    }
    references::list(references::place(class.value_mut(), &format!("/spec/workers/{list}"))).push(worker);
}

/// Puts the cluster's name before those of the class and its templates.
pub fn make_private(objects: &mut [Object], cluster: &str) {
    let Some(index) = position(objects) else { return };
    for template in references::within(&objects[index]["spec"]) {
        if objects.iter().any(|object| template.names(object)) {
            references::rename(objects, &template, &format!("{cluster}-{}", template.name));
        }
    }
    let name = format!("{cluster}-{}", objects[index].name());
    objects[index].rename(&name);
    for object in objects.iter_mut().filter(|object| object.is(capi::GROUP, "Cluster")) {
        let pointer =
            if object.has("/spec/topology/classRef") { "/spec/topology/classRef/name" } else { "/spec/topology/class" };
        *references::place(object.value_mut(), pointer) = json!(name);
    }
}

pub fn stamp(objects: &mut [Object]) {
    let Some(index) = position(objects) else { return };
    let templates = references::within(&objects[index]["spec"]);
    let parts = objects.iter().filter(|object| templates.contains(&Reference::to(object))).chain([&objects[index]]);
    let revision = files::sha256(parts.map(|object| object["spec"].to_string()).collect::<String>());
    let mark = |holder: &mut Value| {
        let metadata = if holder.get("template").is_some() { "/template/metadata" } else { "/metadata" };
        *references::place(holder, &format!("{metadata}/annotations/{}", REVISION.replace('/', "~1"))) =
            revision[..16].into();
    };
    let class = &mut objects[index];
    mark(references::place(class.value_mut(), "/spec/controlPlane"));
    for (_, list, _) in capi::POOL_KINDS {
        class.items_mut(&format!("/spec/workers/{list}")).iter_mut().for_each(mark);
    }
}

pub fn revision(class: &Object) -> Option<&str> {
    class["spec"]["controlPlane"]["metadata"]["annotations"][REVISION].as_str()
}
