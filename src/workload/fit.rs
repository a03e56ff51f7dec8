//! Whether a pod could run on a node: by labels, taints, CPU and memory. The scheduler knows more, and may still refuse.

use k8s_openapi::api::core::v1::{
    NodeSelector, NodeSelectorRequirement, NodeSpec, NodeStatus, PodSpec, Taint, Toleration,
};

use crate::manifest::{Object, status};

const RESOURCES: [&str; 2] = ["cpu", "memory"];

/// Of each of [`RESOURCES`].
pub type Amounts = [f64; 2];

/// What the API server has accepted always parses.
fn amount(quantity: &str) -> f64 {
    let units = [("m", 1e-3), ("k", 1e3), ("M", 1e6), ("G", 1e9), ("T", 1e12), ("P", 1e15)];
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi"].into_iter().zip((1..).map(|power| 1024_f64.powi(power)));
    let scaled = |(unit, factor): (&str, f64)| Some(quantity.strip_suffix(unit)?.parse::<f64>().ok()? * factor);
    binary.chain(units).chain([("", 1.0)]).find_map(scaled).unwrap_or_default()
}

pub fn requests(pod: &PodSpec) -> Amounts {
    let requests = || pod.containers.iter().filter_map(|container| container.resources.as_ref()?.requests.as_ref());
    RESOURCES.map(|resource| requests().filter_map(|of| of.get(resource)).map(|quantity| amount(&quantity.0)).sum())
}

pub fn allocatable(node: &Object) -> Amounts {
    let allocatable = node.status::<NodeStatus>().allocatable.unwrap_or_default();
    RESOURCES.map(|resource| allocatable.get(resource).map_or(f64::MAX, |quantity| amount(&quantity.0)))
}

fn meets(value: Option<&str>, requirement: &NodeSelectorRequirement) -> bool {
    let values = requirement.values.as_deref().unwrap_or_default();
    let is_listed = values.iter().any(|listed| Some(listed.as_str()) == value);
    let number = |text: &str| text.parse::<i64>().ok();
    let numbers = value.and_then(number).zip(values.first().and_then(|bound| number(bound)));
    match requirement.operator.as_str() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers.is_some_and(|(value, bound)| value > bound),
        _ => numbers.is_some_and(|(value, bound)| value < bound),
    }
}

pub fn selects(selector: &NodeSelector, node: &Object) -> bool {
    selector.node_selector_terms.iter().any(|term| {
        term.match_expressions.iter().flatten().all(|it| meets(node.label(&it.key), it))
            && term.match_fields.iter().flatten().all(|it| meets(Some(node.name()), it))
    })
}

fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    let fits = |given: &Option<String>, actual: &str| given.as_deref().is_none_or(|it| it.is_empty() || it == actual);
    let has_value = toleration.operator.as_deref() == Some("Exists")
        || toleration.value.as_deref().unwrap_or_default() == taint.value.as_deref().unwrap_or_default();
    fits(&toleration.key, &taint.key) && fits(&toleration.effect, &taint.effect) && has_value
}

pub fn has_labels_for(pod: &PodSpec, node: &Object) -> bool {
    let affinity = pod.affinity.as_ref().and_then(|affinity| affinity.node_affinity.as_ref());
    let required = affinity.and_then(|it| it.required_during_scheduling_ignored_during_execution.as_ref());
    pod.node_selector.iter().flatten().all(|(key, value)| node.label(key) == Some(value))
        && required.is_none_or(|selector| selects(selector, node))
}

pub fn accepts(node: &Object, pod: &PodSpec) -> bool {
    let spec: NodeSpec = node.spec();
    let is_tolerated = |taint: &Taint| {
        taint.effect == "PreferNoSchedule" || pod.tolerations.iter().flatten().any(|it| tolerates(it, taint))
    };
    status::is_ready(node)
        && spec.unschedulable != Some(true)
        && spec.taints.iter().flatten().all(is_tolerated)
        && has_labels_for(pod, node)
}

#[cfg(test)]
#[test]
fn quantities_are_read_in_every_notation() {
    let read = ["250m", "2", "1Ki", "1.5Gi", "2k", "1e3"].map(amount);
    assert_eq!(read, [0.25, 2.0, 1024.0, 1_610_612_736.0, 2000.0, 1000.0]);
}
