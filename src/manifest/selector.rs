//! Label selectors.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

pub fn with_label(key: &str, value: &str) -> LabelSelector {
    LabelSelector { match_labels: Some([(key.into(), value.into())].into()), match_expressions: None }
}

/// `operator` is `Exists` or `DoesNotExist`.
pub fn by_key(key: &str, operator: &str) -> LabelSelector {
    let requirement = LabelSelectorRequirement { key: key.into(), operator: operator.into(), values: None };
    LabelSelector { match_expressions: Some(vec![requirement]), match_labels: None }
}
