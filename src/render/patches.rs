//! The install-config's `patches`, which come after every other key but `registries`.

use super::{Rendering, kubeadm};
use crate::{
    capi::{self, kubeadm::OWN_COMMANDS},
    config::{
        install::{InstallConfig, Patch, PatchBody},
        suggestion,
    },
    manifest::{self, Object},
    report,
};

/// Returns the problems.
pub fn apply(config: &InstallConfig, Rendering { objects, warnings, .. }: &mut Rendering) -> Vec<String> {
    let mut problems = Vec::new();
    for patch in &config.patches {
        // The objects of a class can be named as the provider's file names them.
        let has_exact =
            |name: &String| objects.iter().any(|object| object.kind() == patch.kind && object.name() == name);
        let name = patch
            .name
            .as_ref()
            .map(|name| if has_exact(name) { name.clone() } else { format!("{}-{name}", config.name) });
        let is_target =
            |object: &Object| object.kind() == patch.kind && name.as_ref().is_none_or(|name| object.name() == name);
        if !objects.iter().any(is_target) {
            problems.push(format!("{}: its target matches no object; {}", patch.origin, candidates(patch, objects)));
        }
        for object in objects.iter_mut().filter(|object| is_target(object)) {
            match &patch.patch {
                PatchBody::Merge(merge) => {
                    warnings.extend(replaced_pools(patch, merge, object));
                    let before = own_commands(object);
                    json_patch::merge(object.value_mut(), merge);
                    warnings.extend((own_commands(object) < before).then(|| dropped_commands(patch, object)));
                }
                PatchBody::Json(operations) => {
                    let failure = json_patch::patch(object.value_mut(), operations).err();
                    problems.extend(failure.map(|error| format!("{}: {}: {error}", patch.origin, object.id())));
                }
            }
            problems.extend(manifest::flaw(object).map(|flaw| format!("{}: after this patch, {flaw}", patch.origin)));
        }
    }
    problems
}

fn candidates(patch: &Patch, objects: &[Object]) -> String {
    let names = Vec::from_iter(objects.iter().filter(|it| it.kind() == patch.kind).map(|it| it.name().to_owned()));
    let kinds = std::collections::BTreeSet::from_iter(objects.iter().map(Object::kind));
    match suggestion(&patch.kind, kinds.iter().copied()) {
        _ if !names.is_empty() => format!("those of kind {} are {}", patch.kind, report::some_of(&names, ", ")),
        Some(close) => format!("did you mean `{close}`?"),
        None => format!("the kinds are {}", Vec::from_iter(kinds).join(", ")),
    }
}

fn replaced_pools(patch: &Patch, merge: &serde_json::Value, object: &Object) -> Option<String> {
    let mut lists = capi::POOL_KINDS.iter().map(|(_, list, _)| format!("/spec/topology/workers/{list}"));
    let list = lists.find(|list| merge.pointer(list).is_some() && object.has(list))?;
    Some(format!(
        "{}: a merge patch replaces all of {list}, so `compute` has no effect, and a pool that the patch lacks is deleted; \
         to change one pool, use a JSON patch, as in [{{op: add, path: {list}/0/FIELD, value: VALUE}}]",
        patch.origin
    ))
}

fn commands_of(object: &Object) -> String {
    format!("{}/preKubeadmCommands", kubeadm::configuration_of(object.kind()).unwrap_or_default())
}

fn own_commands(object: &Object) -> usize {
    object.items(&commands_of(object)).iter().filter(|command| OWN_COMMANDS.iter().any(|own| *command == own)).count()
}

fn dropped_commands(patch: &Patch, object: &Object) -> String {
    let list = commands_of(object);
    format!(
        "{}: a merge patch replaces all of {list}, with the commands for `proxy` and `additionalTrustBundle`; \
         to add a command, use a JSON patch, as in [{{op: add, path: {list}/-, value: COMMAND}}]",
        patch.origin
    )
}
