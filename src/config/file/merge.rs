//! How a file goes over its base. As in kustomize, maps merge, lists of named items merge by name, and null removes.

use std::collections::BTreeMap;

use anyhow::Context;
use serde_json::Value;

use crate::{
    config::reference,
    yaml::{self, Content, Entry, Node},
};

/// kustomize's key for an item that is to go, or a mapping that is not to be merged.
const DIRECTIVE: &str = "$patch";

/// The name of a pool that gives none.
pub const DEFAULT_POOL: &str = "worker";

pub struct Error {
    pub file: usize,
    pub line: usize,
    pub message: String,
}

fn error(node: &Node, path: &str, message: &str) -> Error {
    Error { file: node.file, line: node.line, message: format!("{path}: {message}") }
}

#[derive(PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

fn take_directive(node: &mut Node, path: &str) -> Result<Directive, Error> {
    let directive = match node.get(DIRECTIVE).map(Node::as_text) {
        None | Some(Some("merge")) => Directive::Merge,
        Some(Some("replace")) => Directive::Replace,
        Some(Some("delete")) => Directive::Delete,
        Some(_) => return Err(error(node, path, "`$patch` must be delete or replace")),
    };
    if let Content::Mapping(entries) = &mut node.content {
        entries.retain(|entry| entry.key != DIRECTIVE);
    }
    Ok(directive)
}

/// `None` if the value is to go.
fn merge_or_remove(base: Node, mut over: Node, path: &str) -> Result<Option<Node>, Error> {
    match take_directive(&mut over, path)? {
        Directive::Delete => Ok(None),
        // As when its items are commented out, which must not take those of the base along.
        _ if over.is_blank() && !base.is_null() => {
            Err(error(&over, path, "it has no value; write `null` to remove that of the base, or delete the line"))
        }
        _ if over.is_null() && !base.is_null() => Ok(None),
        Directive::Replace => settled(over, path),
        Directive::Merge => merge(base, over, path).map(Some),
    }
}

/// A value that goes over nothing, without its directives. `None` if it is to go.
fn settled(mut node: Node, path: &str) -> Result<Option<Node>, Error> {
    // There, they are meant for whatever applies the patch.
    if path.ends_with(".patch") || node.get("kind").is_some() {
        return Ok(Some(node));
    }
    if take_directive(&mut node, path)? == Directive::Delete {
        return Ok(None);
    }
    match &mut node.content {
        Content::Mapping(entries) => {
            for entry in std::mem::take(entries) {
                let value = settled(entry.value, &path_to(path, &entry.key))?;
                entries.extend(value.map(|value| Entry { value, ..entry }));
            }
        }
        Content::Sequence(items) => {
            for item in std::mem::take(items).into_iter().filter(|item| !replaces_list(item)) {
                items.extend(settled(item, path)?);
            }
        }
        _ => {}
    }
    Ok(Some(node))
}

/// Whether an item is only `$patch: replace`.
fn replaces_list(item: &Node) -> bool {
    item.entries().len() == 1 && item.get(DIRECTIVE).and_then(Node::as_text) == Some("replace")
}

/// For values that come from no file.
pub fn merge_values(base: &Value, over: &Value) -> anyhow::Result<Value> {
    let node = |value: &Value| yaml::parse(&value.to_string())?.pop().context("it is empty");
    let merged = merge(node(base)?, node(over)?, "").map_err(|error| anyhow::anyhow!(error.message))?;
    Ok(merged.into_value()?)
}

pub fn merge(base: Node, over: Node, path: &str) -> Result<Node, Error> {
    // A value comes from one place, so `fromSops` takes the place of `fromEnv`.
    let is_same_source = reference::source_of(&base) == reference::source_of(&over);
    let content = match (base.content, over.content) {
        (Content::Mapping(base), Content::Mapping(over)) if is_same_source => {
            Content::Mapping(mappings(base, over, path)?)
        }
        (Content::Sequence(base), Content::Sequence(over)) => Content::Sequence(lists(base, over, path)?),
        (_, over) => over,
    };
    Ok(Node { file: over.file, line: over.line, content })
}

/// With each key once. One that is typed twice is a mistake, which the merge would hide from the reader.
fn distinct(written: Vec<Entry>, path: &str) -> Result<Vec<Entry>, Error> {
    let mut places = BTreeMap::new();
    let mut entries: Vec<Entry> = Vec::new();
    for entry in written {
        let place = *places.entry(entry.key.clone()).or_insert(entries.len());
        match entries.get_mut(place) {
            None => entries.push(entry),
            Some(earlier) if earlier.merged || entry.merged => *earlier = entry,
            Some(earlier) => {
                let message = format!("already set on line {}; remove one of the two", earlier.line);
                return Err(Error { line: entry.line, ..error(&entry.value, &path_to(path, &entry.key), &message) });
            }
        }
    }
    Ok(entries)
}

pub fn path_to(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

fn mappings(base: Vec<Entry>, over: Vec<Entry>, path: &str) -> Result<Vec<Entry>, Error> {
    let base = distinct(base, path)?;
    let places = BTreeMap::from_iter(base.iter().enumerate().map(|(place, entry)| (entry.key.clone(), place)));
    let mut merged = Vec::from_iter(base.into_iter().map(Some));
    for entry in distinct(over, path)? {
        match places.get(&entry.key).and_then(|place| Some((*place, merged[*place].take()?))) {
            Some((place, earlier)) => {
                let value = merge_or_remove(earlier.value, entry.value, &path_to(path, &entry.key))?;
                merged[place] = value.map(|value| Entry { value, ..entry });
            }
            None => {
                let value = settled(entry.value, &path_to(path, &entry.key))?;
                merged.push(value.map(|value| Entry { value, ..entry }));
            }
        }
    }
    Ok(merged.into_iter().flatten().collect())
}

/// What an item of the list at `path` is called, with the defaults that the reader gives it.
fn name_of(item: &Node, path: &str) -> Option<String> {
    let text = |key| item.get(key).filter(|value| !value.is_null()).and_then(Node::as_text);
    let default = match path {
        "addons" => text("preset"),
        "providers" => item.as_text().and_then(|text| text.split(':').next()),
        "compute" if matches!(item.content, Content::Mapping(_)) => Some(DEFAULT_POOL),
        _ => None,
    };
    text("name").or(default).map(str::to_owned)
}

fn lists(base: Vec<Node>, over: Vec<Node>, path: &str) -> Result<Vec<Node>, Error> {
    let names = |items: &[Node]| items.iter().map(|item| name_of(item, path)).collect::<Option<Vec<_>>>();
    let is_replacement = base.is_empty() || over.is_empty() || over.iter().any(replaces_list);
    let Some(of_base) = names(&base).filter(|_| !is_replacement) else {
        let items = over.into_iter().filter(|item| !replaces_list(item));
        return items.filter_map(|item| settled(item, path).transpose()).collect();
    };
    if let Some(unnamed) = over.iter().find(|item| name_of(item, path).is_none()) {
        let remedy = "give it one, or to drop the base's items, add the item `$patch: replace`";
        return Err(error(unnamed, path, &format!("this item has no `name`, and those of the base have; {remedy}")));
    }
    let of_over = names(&over).unwrap_or_default();
    // A name is taken once, so one that is typed twice stays twice for the reader to find.
    let mut places = BTreeMap::from_iter(of_base.into_iter().zip(0..));
    let mut merged = Vec::from_iter(base.into_iter().map(Some));
    for (name, mut item) in of_over.into_iter().zip(over) {
        let path = format!("{path}[{name}]");
        match places.remove(&name).and_then(|place: usize| Some((place, merged[place].take()?))) {
            Some((place, earlier)) => merged[place] = merge_or_remove(earlier, item, &path)?,
            None if take_directive(&mut item, &path)? == Directive::Delete => {
                return Err(error(&item, &path, "no base has an item of this name to delete; check the name"));
            }
            None => merged.push(settled(item, &path)?),
        }
    }
    Ok(merged.into_iter().flatten().collect())
}
