//! Settings that a platform's data file gives machines unasked. Running machines are not replaced for these.

use serde_json::Value;

use super::{Renderer, control_plane};
use crate::{
    capi,
    config::{install::PatchBody, platform::Writes},
    manifest::{
        Object, ObjectId,
        references::{self, Reference},
    },
};

/// One field that has changed.
#[derive(Clone)]
pub struct MachineDefault {
    pub object: ObjectId,
    pub pointer: String,
    /// `None` if the field was absent.
    before: Option<Value>,
}

impl MachineDefault {
    pub fn undo(&self, object: &mut Object) {
        match &self.before {
            Some(value) => *references::place(object.value_mut(), &self.pointer) = value.clone(),
            None => references::remove_with_empty_parents(object, &self.pointer),
        }
    }
}

impl Renderer<'_> {
    /// It comes after the patches, and so leaves each field that has a value.
    pub(super) fn apply_machine_defaults(&self, objects: &mut [Object]) -> Vec<MachineDefault> {
        let mapping = &self.config.mapping;
        let of_control_plane = control_plane::parts(objects);
        let workers: u64 = objects.iter().filter(|object| capi::is_pool(&object.id())).map(largest_size).sum();
        let mut applied = Vec::new();
        for object in objects {
            let is_worker = !of_control_plane.contains(&Reference::to(object));
            if !is_worker {
                applied.extend(fill(&mapping.safe_defaults.control_plane, object));
            }
            applied.extend(fill(&mapping.safe_defaults.machine, object));

            // At the very limit the machines fit, and only the one that a replacement adds would not.
            if let Some(limit) = mapping.many_workers.as_ref().filter(|limit| is_worker && workers >= limit.most) {
                let mut writes = limit.set.clone();
                writes.values_mut().for_each(|fields| fields.retain(|pointer, _| !self.is_patched(pointer)));
                let changes = fill(&writes, object);
                applied.extend(changes.into_iter().filter(|_| workers == limit.most));
            }
        }
        applied
    }

    /// Whether one of the user's patches names this field.
    fn is_patched(&self, pointer: &str) -> bool {
        let field = pointer.rsplit('/').next().unwrap_or_default();
        self.config.patches.iter().any(|patch| match &patch.patch {
            PatchBody::Merge(merge) => merge.to_string().contains(field),
            PatchBody::Json(operations) => operations.to_string().contains(field),
        })
    }
}

fn largest_size(pool: &Object) -> u64 {
    let bound = pool.annotation(capi::AUTOSCALER_MAX).and_then(|text| text.parse().ok());
    bound.or(capi::MachineGroup::of(pool).spec.replicas).unwrap_or(0)
}

fn fill(writes: &Writes, object: &mut Object) -> Vec<MachineDefault> {
    let mut applied = Vec::new();
    for (pointer, value) in super::fields::writes_to(writes, object.kind()) {
        let before = object.pointer(&pointer).cloned();
        match (&before, value) {
            (Some(_), Value::Null) => references::remove_with_empty_parents(object, &pointer),
            (None, Value::Null) | (Some(_), _) => continue,
            (None, value) => *references::place(object.value_mut(), &pointer) = value.clone(),
        }
        applied.push(MachineDefault { object: object.id(), pointer, before });
    }
    applied
}
