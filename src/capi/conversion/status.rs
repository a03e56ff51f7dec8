//! Where each field of a `status` went. v1beta1 has the new fields under `v1beta2`, and v1beta2 the old under `deprecated`.

use serde_json::{Value, json};

use super::fields::Fields;

const DEPRECATED: [&str; 8] = [
    "conditions",
    "failureReason",
    "failureMessage",
    "readyReplicas",
    "availableReplicas",
    "unavailableReplicas",
    "updatedReplicas",
    "fullyLabeledReplicas",
];

pub fn convert(kind: &str, status: &mut Fields<'_>) {
    for key in DEPRECATED {
        status.rename(key, &format!("deprecated.v1beta1.{key}"));
    }
    if let Some(Value::Object(fields)) = status.take("v1beta2") {
        fields.into_iter().for_each(|(key, value)| status.put(&key, value));
    }
    for (from, to) in [
        ("infrastructureReady", "infrastructureProvisioned"),
        ("controlPlaneReady", "controlPlaneInitialized"),
        ("bootstrapReady", "bootstrapDataSecretCreated"),
    ] {
        if status.take(from).is_some_and(|is_ready| is_ready == true) {
            status.put(&format!("initialization.{to}"), true.into());
        }
    }
    if let Some(node) = status.take("nodeRef") {
        status.put("nodeRef", json!({"name": node["name"]}));
    }
    if kind == "Cluster"
        && let Some(Value::Object(domains)) = status.take("failureDomains")
    {
        let listed = domains.iter().map(|(name, domain)| {
            json!({"name": name, "controlPlane": domain["controlPlane"] == true, "attributes": domain["attributes"]})
        });
        status.put("failureDomains", listed.collect());
    }
    status.within("variables", |variable| {
        variable.within("definitions", |definition| definition.rename("metadata", "deprecatedV1Beta1Metadata"));
    });
}
