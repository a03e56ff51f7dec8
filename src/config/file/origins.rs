//! A merged file as YAML, with the file and line that each value came from.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{ConfigFile, merge::path_to};
use crate::yaml::{Content, Entry, Node};

/// Longer lines do not push the others' comments out.
const WIDEST_ALIGNED: usize = 60;

struct Line {
    text: String,
    /// Of a value: its path, and its file and line.
    origin: Option<(String, String)>,
}

/// What YAML reads as the same scalar.
fn spelling(text: &str, is_typed: bool) -> String {
    match text {
        "" if is_typed => "null".into(),
        _ if is_typed && !text.contains('\n') => text.into(),
        _ => Value::from(text).to_string(),
    }
}

/// Of a key that `<<` has brought in too, the one that counts.
fn last_of_each(entries: &[Entry]) -> Vec<&Entry> {
    let mut seen = BTreeSet::new();
    let mut last = Vec::from_iter(entries.iter().rev().filter(|entry| seen.insert(&entry.key)));
    last.reverse();
    last
}

impl ConfigFile {
    /// `lead` starts the node's first line, and `indent` those of its parts.
    fn add_lines(&self, node: &Node, path: &str, lead: String, indent: usize, lines: &mut Vec<Line>) {
        let whole = match &node.content {
            Content::Scalar { text, typed } => Some(spelling(text, *typed)),
            Content::Sequence(items) => items.is_empty().then(|| "[]".into()),
            Content::Mapping(entries) => entries.is_empty().then(|| "{}".into()),
        };
        if let Some(whole) = whole {
            let origin = format!("{}:{}", self.paths[node.file].display(), node.line);
            return lines.push(Line { text: lead + &whole, origin: Some((path.into(), origin)) });
        }
        // An item's first part shares the line of its dash, and a key's starts a new one.
        let mut first_lead = Some(lead);
        if let Some(key) = first_lead.take_if(|lead| lead.ends_with(": ")) {
            lines.push(Line { text: key.trim_end().into(), origin: None });
        }
        let mut next_lead = || first_lead.take().unwrap_or_else(|| " ".repeat(indent));
        for (index, item) in node.items().iter().enumerate() {
            self.add_lines(item, &format!("{path}[{index}]"), next_lead() + "- ", indent + 2, lines);
        }
        for Entry { key, key_is_typed, value, .. } in last_of_each(node.entries()) {
            let lead = format!("{}{}: ", next_lead(), spelling(key, *key_is_typed));
            self.add_lines(value, &path_to(path, key), lead, indent + 2, lines);
        }
    }

    fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        self.add_lines(&self.root, "", String::new(), 0, &mut lines);
        lines
    }

    /// Each value has its origin in a comment.
    pub fn annotated(&self) -> String {
        let lines = self.lines();
        let widths = lines.iter().map(|line| line.text.chars().count());
        let width = widths.filter(|width| *width <= WIDEST_ALIGNED).max().unwrap_or_default();
        let show = |Line { text, origin }: &Line| match origin {
            Some((_, origin)) => format!("{text:width$}  # {origin}\n"),
            None => format!("{text}\n"),
        };
        lines.iter().map(show).collect()
    }

    /// `FILE:LINE`, by the path of each value.
    pub fn origins(&self) -> BTreeMap<String, String> {
        self.lines().into_iter().filter_map(|line| line.origin).collect()
    }
}
