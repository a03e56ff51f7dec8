//! Which of a template's objects belong to the control plane.

use super::{class, is_cluster};
use crate::{
    capi,
    manifest::{
        Object,
        references::{self, Reference},
    },
};

/// The control plane, its machines' template and the cluster's infrastructure, or the class's templates of these.
pub fn parts(objects: &[Object]) -> Vec<Reference> {
    let mut parts: Vec<Reference> = match class::position(objects) {
        Some(index) => ["controlPlane", "infrastructure"]
            .iter()
            .flat_map(|key| references::within(&objects[index]["spec"][key]))
            .collect(),
        None => references::in_specs(objects.iter().filter(|object| is_cluster(object))),
    };
    let control_planes = objects.iter().filter(|object| object.group() == capi::CONTROL_PLANE_GROUP);
    parts.extend(references::in_specs(control_planes));
    parts
}

/// What describes the control plane's machines, as against the workers or the cluster as a whole.
pub fn of_machines(objects: &[Object]) -> Vec<Object> {
    let parts = parts(objects);
    let is_of_machines = |object: &Object| !object.kind().trim_end_matches("Template").ends_with("Cluster");
    let is_plain = |object: &Object| object.label(capi::CONTROL_PLANE).is_some() || capi::has_topology(object);
    let of_plain = references::in_specs(objects.iter().filter(|object| is_plain(object)));
    let is_part =
        |object: &Object| parts.iter().chain(&of_plain).any(|part| part.names(object)) && is_of_machines(object);
    objects.iter().filter(|object| is_part(object) || is_plain(object)).cloned().collect()
}
