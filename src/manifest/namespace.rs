//! Moving objects to another namespace, along with their references to it.

use anyhow::{Result, bail};
use serde_json::Value;

use super::Object;

pub const INJECT_CA_FROM: &str = "cert-manager.io/inject-ca-from";

const CLUSTER_SCOPED: [&str; 24] = [
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterIssuer",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "FlowSchema",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PodSecurityPolicy",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
];

/// Whether a well-known kind has no namespace. For any other kind the API server has the last word.
pub fn is_cluster_scoped(kind: &str) -> bool {
    CLUSTER_SCOPED.contains(&kind)
}

/// Rewrites the same fields as clusterctl, so that either tool installs the same objects.
pub fn retarget(object: &mut Object, target: &str) -> Result<()> {
    let origin = object.namespace().to_owned();
    let rewrite = |parent: &mut Value, pointer: &str| {
        if let Some(Value::Object(reference)) = parent.pointer_mut(pointer) {
            reference.insert("namespace".into(), target.into());
        }
    };
    if !is_cluster_scoped(object.kind()) {
        object.set(&["metadata", "namespace"], target);
    }
    match object.kind() {
        "Namespace" => object.set(&["metadata", "name"], target),
        "RoleBinding" | "ClusterRoleBinding" => {
            let subjects = object.items_mut("/subjects").iter_mut();
            let namespaced =
                subjects.filter(|subject| subject["namespace"].as_str().is_some_and(|name| !name.is_empty()));
            namespaced.for_each(|subject| rewrite(subject, ""));
        }
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" | "CustomResourceDefinition" => {
            for service in object.client_configs_mut().into_iter().filter_map(|config| config.get_mut("service")) {
                rewrite(service, "");
            }
            retarget_injection(object, target)?;
        }
        "APIService" => {
            rewrite(object.value_mut(), "/spec/service");
            retarget_injection(object, target)?;
        }
        "Certificate" => {
            for name in object.items_mut("/spec/dnsNames") {
                if let Value::String(name) = name {
                    *name = name.replacen(&format!(".{origin}."), &format!(".{target}."), 1);
                }
            }
        }
        _ => {}
    }
    Ok(())
}

fn retarget_injection(object: &mut Object, target: &str) -> Result<()> {
    let Some(source) = object.annotation(INJECT_CA_FROM) else { return Ok(()) };
    let [_, certificate] = source.split('/').collect::<Vec<_>>()[..] else {
        bail!("{}: annotation {INJECT_CA_FROM} must be NAMESPACE/NAME", object.id());
    };
    object.set_annotation(INJECT_CA_FROM, &format!("{target}/{certificate}"));
    Ok(())
}
