//! Edits the kubeadm configuration that a control plane or a bootstrap template holds, in either API version.

use serde::Serialize;
use serde_json::{Value, json};

use super::class;
use crate::{
    capi,
    config::preset::{Flags, Program},
    manifest::{Object, references},
};

/// Why something cannot be applied, where [`configures_all`] is false.
pub const NOT_ALL: &str = "not every machine is configured by kubeadm";
pub const OVERWRITTEN: &str = "a patch of the ClusterClass overwrites it";

/// Where a kind holds its kubeadm configuration.
pub fn configuration_of(kind: &str) -> Option<&'static str> {
    match kind {
        "KubeadmConfig" => Some("/spec"),
        "KubeadmConfigTemplate" => Some("/spec/template/spec"),
        "KubeadmControlPlane" => Some("/spec/kubeadmConfigSpec"),
        "KubeadmControlPlaneTemplate" => Some("/spec/template/spec/kubeadmConfigSpec"),
        _ => None,
    }
}

pub fn is_control_plane(kind: &str) -> bool {
    kind.starts_with("KubeadmControlPlane")
}

pub fn configures_all(objects: &[Object]) -> bool {
    let is_other_bootstrap =
        |object: &Object| object.group().starts_with("bootstrap.") && configuration_of(object.kind()).is_none();
    let lacks_bootstrap =
        |object: &Object| capi::is_pool(&object.id()) && !object.has("/spec/template/spec/bootstrap/configRef");
    objects.iter().any(|object| configuration_of(object.kind()).is_some())
        && !objects.iter().any(|object| is_other_bootstrap(object) || lacks_bootstrap(object))
}

pub fn is_v1beta1(api_version: &str) -> bool {
    api_version.ends_with("/v1beta1")
}

/// The pointers to what an object of this kind says of its nodes. Only a control plane has a first one.
pub fn registrations(kind: &str) -> Vec<String> {
    let parts = is_control_plane(kind).then_some("initConfiguration").into_iter().chain(["joinConfiguration"]);
    parts.filter_map(|part| Some(format!("{}/{part}/nodeRegistration", configuration_of(kind)?))).collect()
}

/// The pointers to a program's flags in an object of this kind.
pub fn flag_lists(kind: &str, program: Program) -> Vec<String> {
    let part = match program {
        Program::Kubelet => return registrations(kind).iter().map(|it| format!("{it}/kubeletExtraArgs")).collect(),
        Program::ApiServer => "apiServer",
        Program::ControllerManager => "controllerManager",
        Program::Scheduler => "scheduler",
        Program::Etcd => "etcd/local",
    };
    let configuration = if is_control_plane(kind) { configuration_of(kind) } else { None };
    configuration.iter().map(|configuration| format!("{configuration}/clusterConfiguration/{part}/extraArgs")).collect()
}

/// v1beta1 keeps flags in a mapping, and v1beta2 in a list.
pub fn flag<'a>(object: &'a Object, list: &str, name: &str) -> Option<&'a str> {
    let listed = || object.items(list).iter().find(|flag| flag["name"] == name)?.get("value");
    object.pointer(list)?.get(name).or_else(listed)?.as_str()
}

pub fn set_flag(object: &mut Object, list: &str, name: &str, value: Option<&str>) {
    if flag(object, list, name) == value {
        return;
    }
    let is_mapping = is_v1beta1(object.api_version());
    let flags = references::place(object.value_mut(), list);
    if is_mapping {
        json_patch::merge(flags, &json!({name: value}));
    } else {
        references::list(flags).retain(|flag| flag["name"] != name);
        references::list(flags).extend(value.map(|value| json!({"name": name, "value": value})));
    }
    // v1beta2 refuses an empty list or mapping.
    if *flags == json!([]) || *flags == json!({}) {
        references::remove_with_empty_parents(object, list);
    }
}

/// Sets a program's flags in each chosen configuration. False if a class's patch would discard them.
pub fn set_flags(objects: &mut [Object], program: Program, flags: &Flags, is_chosen: impl Fn(&str) -> bool) -> bool {
    let lists_in = |kind: &str| if is_chosen(kind) { flag_lists(kind, program) } else { Vec::new() };
    for object in objects.iter_mut() {
        for list in lists_in(object.kind()) {
            flags.iter().for_each(|(name, value)| set_flag(object, &list, name, value.as_deref()));
        }
    }
    restore_after_patches(objects, lists_in, |list, api_version| {
        let set = flags.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let add = |(name, value)| match is_v1beta1(api_version) {
            true => json!({"op": "add", "path": format!("{list}/{name}"), "value": value}),
            false => json!({"op": "add", "path": format!("{list}/-"), "value": {"name": name, "value": value}}),
        };
        set.map(add).collect()
    })
}

/// Puts items first in a list of each chosen configuration. False if a class's patch would discard them.
pub fn prepend(objects: &mut [Object], list: &str, items: &[impl Serialize], is_chosen: fn(&str) -> bool) -> bool {
    insert(objects, list, items, is_chosen, End::Front)
}

/// Like [`prepend`], for items that go last in every configuration.
pub fn append(objects: &mut [Object], list: &str, items: &[impl Serialize]) -> bool {
    insert(objects, list, items, |_| true, End::Back)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Front,
    Back,
}

fn insert(objects: &mut [Object], list: &str, items: &[impl Serialize], is_chosen: fn(&str) -> bool, end: End) -> bool {
    let items = Vec::from_iter(items.iter().map(|item| json!(item)));
    if items.is_empty() {
        return true;
    }
    let lists_in = |kind: &str| match configuration_of(kind) {
        Some(pointer) if is_chosen(kind) => vec![format!("{pointer}/{list}")],
        _ => Vec::new(),
    };
    for object in objects.iter_mut() {
        for pointer in lists_in(object.kind()) {
            let present = references::list(references::place(object.value_mut(), &pointer));
            // An entry of the template's with the same name gives way.
            present
                .retain(|entry| !items.iter().any(|item| item.get("name").is_some_and(|name| *name == entry["name"])));
            let at = if end == End::Front { 0 } else { present.len() };
            present.splice(at..at, items.iter().cloned());
        }
    }
    // Core allows only 0 and `-` as an index.
    restore_after_patches(objects, lists_in, |list, _| {
        let add = |item, index: &str| json!({"op": "add", "path": format!("{list}/{index}"), "value": item});
        match end {
            End::Front => items.iter().rev().map(|item| add(item, "0")).collect(),
            End::Back => items.iter().map(|item| add(item, "-")).collect(),
        }
    })
}

/// Follows each patch of the class that replaces one of the lists with the operations that put our part back.
fn restore_after_patches(
    objects: &mut [Object],
    lists_in: impl Fn(&str) -> Vec<String>,
    restore: impl Fn(&str, &str) -> Vec<Value>,
) -> bool {
    let Some(class) = class::position(objects) else { return true };
    let mut survives = true;
    for definition in class::definitions(&mut objects[class]) {
        let [kind, api_version] =
            ["kind", "apiVersion"].map(|key| definition["selector"][key].as_str().unwrap_or_default().to_owned());
        for list in lists_in(&kind) {
            let operations = references::list(references::place(definition, "/jsonPatches"));
            let Some(last) = operations.iter().rfind(|operation| class::overwrites(operation, &list)) else { continue };
            survives &= last["path"] == *list && last["op"] != "remove";
            operations.extend(restore(&list, &api_version));
        }
    }
    survives
}
