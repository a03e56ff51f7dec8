//! What Helm may create and delete when it runs a chart's hooks, so that it can be checked and planned.

use crate::{
    addons::target_of,
    config::install::addons::Addon,
    manifest::Object,
    plan::{Deletion, Target},
};

pub const EVENTS: &str = "helm.sh/hook";
const DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
pub const REPLACE: &str = "before-hook-creation";

pub fn is_hook(object: &Object) -> bool {
    object.annotation(EVENTS).is_some()
}

/// Whether one of its events has this in its name, as `pre-install` has `install`.
pub fn is_for(hook: &Object, event: &str) -> bool {
    hook.annotation(EVENTS).is_some_and(|events| events.to_lowercase().contains(event))
}

/// Whether Helm waits for it to finish.
pub fn has_pods(hook: &Object) -> bool {
    hook.is("batch", "Job") || hook.is("", "Pod")
}

/// Helm deletes a hook's object to create it anew, so one of these is left out once it exists.
pub fn holds_data(hook: &Object) -> bool {
    hook.id().is_namespace_or_crd() || hook.id().is_volume()
}

pub fn deletions<'a>(hooks: impl IntoIterator<Item = &'a Object>, addon: &str, target: Target) -> Vec<Deletion> {
    let reason = format!("add-on {addon}: it is a hook of the chart");
    let deletable = hooks.into_iter().filter(|hook| !holds_data(hook));
    deletable.map(|hook| Deletion::named(&hook.id(), &reason).on(target)).collect()
}

/// The deletions of those that run at an install or an upgrade.
pub fn at_a_change(hooks: &[Object], addon: &Addon) -> Vec<Deletion> {
    let may_run = hooks.iter().filter(|hook| is_for(hook, "install") || is_for(hook, "upgrade"));
    deletions(may_run, &addon.name, target_of(addon.target))
}

/// Has Helm replace what a killed or failed run has left of a hook. It would otherwise fail over that for ever.
pub fn make_repeatable(hook: &mut Object, is_server_side: bool) {
    let Some(policy) = hook.annotation(DELETE_POLICY).filter(|policy| !policy.contains(REPLACE)) else { return };
    // Server-side apply can write over an object, unless that has pods.
    if has_pods(hook) || !is_server_side {
        hook.set_annotation(DELETE_POLICY, &format!("{REPLACE},{policy}"));
    }
}
