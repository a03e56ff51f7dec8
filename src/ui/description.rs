//! `describe cluster`'s tree, as a table.

use console::{Term, measure_text_width, style};

use crate::{
    capi,
    manifest::status::Condition,
    report,
    text::{age, sanitized, shortened, table},
    workflows::describe::Node,
};

/// The least room that a name or a message gets.
const NARROWEST: usize = 20;

struct Row {
    cells: [String; 9],
    /// Whether its condition is true, so that its reason says nothing new.
    holds: bool,
}

/// On a terminal, or with `COLUMNS`, the table is made to fit.
pub fn render(root: &Node<'_>) -> String {
    let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let width = given.or_else(|| Some(usize::from(Term::stdout().size_checked()?.1)));
    let mut rows = Vec::new();
    add(root, "", "", &mut rows);
    let whole = table(
        ["NAME", "REPLICAS", "AVAILABLE", "READY", "UP TO DATE", "STATUS", "REASON", "SINCE", "MESSAGE"],
        rows.iter().map(|row| row.cells.clone()),
    );
    match width.filter(|width| widest(&whole) > *width) {
        Some(width) => narrow(&rows, width),
        None => whole,
    }
}

fn widest(text: &str) -> usize {
    text.lines().map(measure_text_width).max().unwrap_or_default()
}

/// With fewer columns, and each message below its row.
fn narrow(rows: &[Row], width: usize) -> String {
    let with_names_of = |room: usize| {
        let shortened = rows.iter().map(|row| {
            let [name, replicas, _, ready, _, status, _, since, _] = &row.cells;
            let wanted = replicas.rsplit('/').next().unwrap_or_default();
            let ready = if ready.is_empty() { String::new() } else { format!("{ready}/{wanted}") };
            [shortened(name, room), ready, status.clone(), since.clone()]
        });
        table(["NAME", "READY", "STATUS", "SINCE"], shortened)
    };
    let others = widest(&with_names_of(NARROWEST)).saturating_sub(NARROWEST);
    let table = with_names_of(width.saturating_sub(others).max(NARROWEST));
    let mut lines = table.lines();
    let mut text = format!("{}\n", lines.next().unwrap_or_default());
    for (line, row) in lines.zip(rows) {
        let [name, .., reason, _, message] = &row.cells;
        text += &format!("{line}\n");
        let indent = name.chars().take_while(|letter| !letter.is_alphanumeric()).count() + 2;

        let said = [if row.holds { "" } else { reason }, message].join(" ");
        for part in wrapped(&said, width.saturating_sub(indent).max(NARROWEST)) {
            text += &format!("{:indent$}{part}\n", "");
        }
    }
    text
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| measure_text_width(line) + measure_text_width(word) < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

fn add(node: &Node<'_>, branch: &str, trunk: &str, rows: &mut Vec<Row>) {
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
    let name = format!("{branch}{}", node.title);
    rows.push(Row {
        cells: [name, replicas, available, ready, up_to_date, status, reason, since, message],
        holds: node.condition.is_some_and(|condition| condition.is_true()),
    });
    for condition in &node.conditions {
        let [status, reason, since, message] = cells(*condition);
        let name = format!("{trunk}{}   {}", if node.children.is_empty() { " " } else { "│" }, condition.kind);
        let none = String::new;
        let cells = [name, none(), none(), none(), none(), status, reason, since, message];
        rows.push(Row { cells, holds: condition.is_true() });
    }
    for (position, child) in node.children.iter().enumerate() {
        let (fork, onward) = if position + 1 == node.children.len() { ("└─", "  ") } else { ("├─", "│ ") };
        add(child, &format!("{trunk}{fork}"), &format!("{trunk}{onward}"), rows);
    }
}

fn cells(condition: Condition<'_>) -> [String; 4] {
    let status = style(format!("{}: {}", condition.kind, condition.status));
    let status = if capi::is_blocking(&condition) { status.red() } else { status.green() };
    let age = condition.since.parse().map(age);
    let message = condition.message.split_whitespace().collect::<Vec<_>>().join(" ");
    [status.to_string(), sanitized(condition.reason), age.unwrap_or_default(), sanitized(&message)]
}
