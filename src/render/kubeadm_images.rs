//! Which images kubeadm runs, and pointing it at a bundle's own registry.

use serde_json::{Value, json};

use super::kubeadm;
use crate::{
    capi,
    config::bundle::{Bundle, ControlPlaneKind},
    manifest::{Object, references},
    version::Version,
};

/// What `kubeadm config images list` needs to know of a cluster.
pub struct ImageSettings {
    pub version: Version,
    /// A `ClusterConfiguration`.
    pub configuration: Value,
}

fn configuration_of(object: &Object) -> Option<String> {
    let base = kubeadm::configuration_of(object.kind())?;
    if !kubeadm::is_control_plane(object.kind()) {
        return None;
    }
    Some(format!("{base}/clusterConfiguration"))
}

/// That of the control plane, or else of a topology or of a pool.
fn version_in(objects: &[Object]) -> Option<Version> {
    let of_control_plane = objects.iter().filter(|object| object.group() == capi::CONTROL_PLANE_GROUP);
    let of_control_plane = of_control_plane.map(|object| object.text("/spec/version"));
    let of_others = ["/spec/topology/version", "/spec/template/spec/version"]
        .into_iter()
        .flat_map(|pointer| objects.iter().map(move |object| object.text(pointer)));
    of_control_plane.chain(of_others).find_map(|text| text.parse().ok())
}

/// `None` if kubeadm configures no machine.
pub fn settings(objects: &[Object]) -> Option<ImageSettings> {
    objects.iter().find(|object| kubeadm::configuration_of(object.kind()).is_some())?;
    let version = version_in(objects)?;
    let api_version = if version.series() < (1, 31) { "kubeadm.k8s.io/v1beta3" } else { "kubeadm.k8s.io/v1beta4" };
    let mut configuration =
        json!({"apiVersion": api_version, "kind": "ClusterConfiguration", "kubernetesVersion": version.to_string()});
    let given = objects.iter().find_map(|object| object.pointer(&configuration_of(object)?)).unwrap_or(&Value::Null);
    for part in ["", "/dns", "/etcd/local"] {
        for pointer in ["imageRepository", "imageTag"].map(|key| format!("{part}/{key}")) {
            if let Some(value) = given.pointer(&pointer).filter(|value| **value != "" && !value.is_null()) {
                *references::place(&mut configuration, &pointer) = value.clone();
            }
        }
    }
    Some(ImageSettings { version, configuration })
}

/// Does nothing unless the bundle has been pushed with kubeadm's images. Returns what is wrong.
pub fn relocate(objects: &mut [Object], bundle: &Bundle) -> Option<String> {
    bundle
        .control_planes
        .iter()
        .find(|pin| pin.name == ControlPlaneKind::Kubeadm && bundle.image_registry.is_some())?;
    let version = settings(objects)?.version;
    let repository_of = |name: &str| {
        let pushed = bundle.kubeadm_images(&version).filter_map(|image| bundle.pushed_name(image));
        pushed.filter_map(|image| Some(image.rsplit_once(&format!("/{name}:"))?.0.to_owned())).next()
    };
    if repository_of("kube-apiserver").is_none() {
        return Some(format!(
            "{} has no images of Kubernetes {version}; make one with -f and this file",
            bundle.title()
        ));
    }
    for object in objects {
        let Some(base) = configuration_of(object) else { continue };
        let has_own_etcd = !object.has(&format!("{base}/etcd/external"));
        let parts = [("", "kube-apiserver"), ("/dns", "coredns")].into_iter();
        for (part, name) in parts.chain(has_own_etcd.then_some(("/etcd/local", "etcd"))) {
            if let Some(repository) = repository_of(name) {
                *references::place(object.value_mut(), &format!("{base}{part}/imageRepository")) = repository.into();
            }
        }
    }
    None
}

/// The tag that a kubeadm control plane gives the image of its own etcd, in the place of kubeadm's choice.
pub fn etcd_tag(object: &Object) -> Option<&str> {
    object.pointer(&configuration_of(object)?)?["etcd"]["local"]["imageTag"].as_str()
}
