//! `describe cluster`'s tree, as a table.

use console::style;

use super::{lines::sanitized, table};
use crate::{capi, manifest::status::Condition, report, workflows::describe::Node};

pub fn render(root: &Node<'_>) -> String {
    let mut rows = Vec::new();
    add(root, "", "", &mut rows);
    table::render(
        ["NAME", "REPLICAS", "AVAILABLE", "READY", "UP TO DATE", "STATUS", "REASON", "SINCE", "MESSAGE"],
        rows,
    )
}

fn add(node: &Node<'_>, branch: &str, trunk: &str, rows: &mut Vec<[String; 9]>) {
    let [replicas, available, ready, up_to_date] = node.replicas.map_or_else(Default::default, |replicas| {
        let desired = replicas.desired.map(|desired| format!("/{desired}")).unwrap_or_default();
        [
            format!("{}{desired}", replicas.current),
            replicas.available.to_string(),
            replicas.ready.to_string(),
            replicas.up_to_date.to_string(),
        ]
    });
    let [status, reason, since, mut message] = node.condition.map(cells).unwrap_or_default();
    if !node.members.is_empty() {
        message =
            format!("See {}", report::some_of(&Vec::from_iter(node.members.iter().map(ToString::to_string)), ", "));
    }
    rows.push([
        format!("{branch}{}", node.title),
        replicas,
        available,
        ready,
        up_to_date,
        status,
        reason,
        since,
        message,
    ]);
    for condition in &node.conditions {
        let [status, reason, since, message] = cells(*condition);
        let name = format!("{trunk}{}   {}", if node.children.is_empty() { " " } else { "│" }, condition.kind);
        let none = String::new;
        rows.push([name, none(), none(), none(), none(), status, reason, since, message]);
    }
    for (position, child) in node.children.iter().enumerate() {
        let (fork, onward) = if position + 1 == node.children.len() { ("└─", "  ") } else { ("├─", "│ ") };
        add(child, &format!("{trunk}{fork}"), &format!("{trunk}{onward}"), rows);
    }
}

fn cells(condition: Condition<'_>) -> [String; 4] {
    let status = style(format!("{}: {}", condition.kind, condition.status));
    let status = if capi::is_blocking(&condition) { status.red() } else { status.green() };
    let age = condition.since.parse().map(super::age);
    let message = condition.message.split_whitespace().collect::<Vec<_>>().join(" ");
    [status.to_string(), sanitized(condition.reason), age.unwrap_or_default(), sanitized(&message)]
}
