//! The install-config's `patches`, which come after everything else.

use crate::{
    config::{install::InstallConfig, suggestion},
    manifest::{self, Object},
};

/// Returns the problems.
pub fn apply(config: &InstallConfig, objects: &mut [Object]) -> Vec<String> {
    let mut problems = Vec::new();
    for patch in &config.patches {
        // The objects of a class can be named as the provider's file names them.
        let is_named = |object: &Object, name: &String| object.name() == name;
        let has_exact =
            |name: &String| objects.iter().any(|object| object.kind() == patch.kind && is_named(object, name));
        let name = patch
            .name
            .as_ref()
            .map(|name| if has_exact(name) { name.clone() } else { format!("{}-{name}", config.name) });
        let is_target =
            |object: &Object| object.kind() == patch.kind && name.as_ref().is_none_or(|name| is_named(object, name));
        if !objects.iter().any(is_target) {
            let close = suggestion(&patch.kind, objects.iter().map(Object::kind)).filter(|close| *close != patch.kind);
            let hint =
                close.map_or_else(|| "check its kind and name".into(), |close| format!("did you mean `{close}`?"));
            problems.push(format!("{}: its target matches no object; {hint}", patch.origin));
        }
        for object in objects.iter_mut().filter(|object| is_target(object)) {
            json_patch::merge(object.value_mut(), &patch.patch);
            problems.extend(manifest::flaw(object).map(|flaw| format!("{}: after this patch, {flaw}", patch.origin)));
        }
    }
    problems
}
