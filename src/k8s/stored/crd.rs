//! A CRD is stored as `v1beta1`, which no server serves any more.

use serde_json::{Value, json};

use crate::manifest::Object;

/// What all versions have in common is stored once, under the first name.
const OF_EACH_VERSION: [(&str, &str); 4] = [
    ("validation", "schema"),
    ("subresources", "subresources"),
    ("additionalPrinterColumns", "additionalPrinterColumns"),
    ("selectableFields", "selectableFields"),
];

fn take(parent: &mut Value, key: &str) -> Option<Value> {
    parent.as_object_mut()?.remove(key)
}

fn items<'a>(parent: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    parent.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

pub fn convert_to_v1(crd: &mut Object) {
    let Some(spec) = crd.value_mut().get_mut("spec").filter(|spec| spec.is_object()) else { return };
    take(spec, "version");
    if spec["preserveUnknownFields"] == false {
        take(spec, "preserveUnknownFields");
    }
    for (common, own) in OF_EACH_VERSION {
        if let Some(value) = take(spec, common) {
            for version in items(spec, "versions").filter_map(Value::as_object_mut) {
                version.insert(own.into(), value.clone());
            }
        }
    }
    for column in items(spec, "versions").flat_map(|version| items(version, "additionalPrinterColumns")) {
        if let Some(path) = take(column, "JSONPath") {
            column["jsonPath"] = path;
        }
    }
    if let Some(conversion) = spec.get_mut("conversion")
        && let Some(config) = take(conversion, "webhookClientConfig")
    {
        let versions = take(conversion, "conversionReviewVersions");
        conversion["webhook"] = json!({"clientConfig": config, "conversionReviewVersions": versions});
    }
}
