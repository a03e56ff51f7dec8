//! What the phase and the conditions of an object say. It may be any provider's, so no shape is an error.

use crate::manifest::{
    Object,
    status::{Condition, conditions_at},
};

/// Cluster API's own names for failures that no retry mends.
const TERMINAL_REASONS: [&str; 5] =
    ["InvalidConfiguration", "UnsupportedChange", "InsufficientResources", "CreateError", "JoinClusterTimeoutError"];
const TERMINAL_WORDS: [&str; 3] = ["Terminal", "Unrecoverable", "Irrecoverable"];

/// Conditions for which `False` is the quiet state.
const ACTIVITIES: [&str; 10] = [
    "Paused",
    "Deleting",
    "Updating",
    "RollingOut",
    "ScalingUp",
    "ScalingDown",
    "Remediating",
    "Failed",
    "Failure",
    "TerminalFailure",
];

pub fn phase(object: &Object) -> &str {
    Some(object.text("/status/phase")).filter(|phase| !phase.is_empty()).unwrap_or("Pending")
}

pub fn is_provisioned(machine: &Object) -> bool {
    matches!(phase(machine), "Provisioned" | "Running")
}

/// The conditions of the standard kind, which v1beta1 keeps in a field of their own.
pub fn standard_conditions(object: &Object) -> impl Iterator<Item = Condition<'_>> {
    let nested = "/status/v1beta2/conditions";
    conditions_at(object, if object.has(nested) { nested } else { "/status/conditions" })
}

/// A condition of the standard kind, which says what generation it describes.
pub fn standard_condition<'a>(object: &'a Object, kind: &str) -> Option<Condition<'a>> {
    let mut all = standard_conditions(object).chain(conditions_at(object, "/status/conditions"));
    all.find(|condition| condition.kind == kind)
}

/// The conditions of both contracts, the object's own first.
pub fn conditions(object: &Object) -> impl Iterator<Item = Condition<'_>> {
    let places = ["/status/conditions", "/status/v1beta2/conditions", "/status/deprecated/v1beta1/conditions"];
    places.into_iter().flat_map(|pointer| conditions_at(object, pointer))
}

/// The provider's message, if the object has failed for good.
pub fn failure(object: &Object) -> Option<String> {
    let from_fields = ["/status", "/status/deprecated/v1beta1"].into_iter().find_map(|status| {
        match (object.text(&format!("{status}/failureReason")), object.text(&format!("{status}/failureMessage"))) {
            ("", "") => None,
            (only, "") | ("", only) => Some(only.to_owned()),
            (reason, message) => Some(format!("{reason}: {message}")),
        }
    });
    from_fields
        .or_else(|| conditions(object).find(is_terminal).map(|condition| condition.to_string()))
        .or_else(|| (phase(object) == "Failed").then(|| explain("its phase is Failed", object)))
}

/// Severity `Error` is not enough: providers also use it for calls that they will try again.
fn is_terminal(condition: &Condition<'_>) -> bool {
    if matches!(condition.kind, "Failed" | "Failure" | "TerminalFailure") {
        return condition.is_true();
    }
    let reason = condition.reason;
    let says_so = TERMINAL_WORDS.iter().any(|word| reason.contains(word)) && !reason.contains("NonTerminal");
    condition.status == "False" && (says_so || TERMINAL_REASONS.contains(&reason))
}

/// Whether a condition is out of its quiet state.
pub fn is_blocking(condition: &Condition<'_>) -> bool {
    condition.is_true() == ACTIVITIES.contains(&condition.kind)
}

/// `state`, followed by the condition that holds the object back. The others mostly follow from that.
pub fn explain(state: &str, object: &Object) -> String {
    // Causes come before their effects, and summaries, which repeat the others, last.
    let rank = |condition: &Condition<'_>| match condition.kind {
        "Paused" | "Deleting" => 0,
        kind if kind.starts_with("Bootstrap") || kind.starts_with("Infrastructure") => 1,
        "Ready" | "Available" => 4,
        _ if condition.status == "Unknown" => 3,
        _ => 2,
    };
    let cause = conditions_at(object, "/status/conditions").filter(is_blocking).min_by_key(rank);
    cause.map_or(state.into(), |cause| format!("{state}; {cause}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn with_status(status: Value) -> Object {
        json!({ "status": status }).into()
    }

    fn false_because(reason: &str) -> Value {
        json!({"type": "InfrastructureReady", "status": "False", "severity": "Error", "reason": reason, "message": "m"})
    }

    #[test]
    fn a_failure_is_found_in_either_shape() {
        let cases = [
            (json!({"failureReason": "CreateError", "failureMessage": "m"}), "CreateError: m"),
            (json!({"deprecated": {"v1beta1": {"failureMessage": "m"}}}), "m"),
            (json!({"phase": "Failed"}), "its phase is Failed"),
            (json!({"conditions": [false_because("TerminalError")]}), "InfrastructureReady=False (TerminalError: m)"),
            (json!({"conditions": [{"type": "Failed", "status": "True"}]}), "Failed=True"),
        ];
        for (status, message) in cases {
            assert_eq!(failure(&with_status(status)).as_deref(), Some(message));
        }
    }

    #[test]
    fn an_error_that_the_provider_retries_only_blocks() {
        let quiet = json!({"type": "Paused", "status": "False"});
        let summary = json!({"type": "Ready", "status": "False", "reason": "NotReady"});
        let machine = with_status(json!({"conditions": [summary, quiet, false_because("InstanceProvisionFailed")]}));
        assert_eq!(failure(&machine), None);
        assert_eq!(explain("Pending", &machine), "Pending; InfrastructureReady=False (InstanceProvisionFailed: m)");
    }
}
