//! Labels, and selectors in Kubernetes' syntax.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    str::FromStr,
};

use kube::core::{Expression, SelectorExt};

use super::reader::Field;
use crate::manifest::is_dns_name;

const NAME_RULE: &str = "at most 63 letters, digits, `-`, `_` and `.`, starting and ending with a letter or digit";

pub type Labels = BTreeMap<String, String>;

fn is_label_name(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|letter| is_plain(letter) || "-_.".contains(letter))
}

pub fn key(text: &str) -> Result<&str, String> {
    let is_valid = match text.split_once('/') {
        Some((domain, name)) => is_dns_name(domain) && is_label_name(name),
        None => is_label_name(text),
    };
    is_valid.then_some(text).ok_or(format!("`{text}` is not a key; after an optional `DOMAIN/`, use {NAME_RULE}"))
}

pub fn check_value(text: &str) -> Result<String, String> {
    (text.is_empty() || is_label_name(text)).then(|| text.into()).ok_or(format!("use {NAME_RULE}"))
}

pub(super) fn value(field: &Field<'_>) -> Option<String> {
    field.check(check_value(if field.node.is_null() { "" } else { field.text()? }))
}

/// A label with no value counts as absent, as it does where it removes that of a base.
pub(super) fn read(field: &Field<'_>) -> Labels {
    let set = field.entries().into_iter().filter(|(_, field)| !field.node.is_null());
    set.filter_map(|(name, field)| Some((field.check(key(name))?.to_owned(), value(&field)?))).collect()
}

#[derive(Clone)]
pub struct Selector(kube::core::Selector);

impl Selector {
    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.matches(labels)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

fn requirement(text: &str) -> Result<Expression, String> {
    let name = |text: &str| key(text.trim()).map(str::to_owned);
    let value =
        |text: &str| check_value(text.trim()).map_err(|rule| format!("`{}` is not a value; {rule}", text.trim()));
    if let Some((head, list)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        let values = list.split(',').map(value).collect::<Result<BTreeSet<_>, _>>()?;
        return match head.split_whitespace().collect::<Vec<_>>()[..] {
            [label, "in"] => Ok(Expression::In(name(label)?, values)),
            [label, "notin"] => Ok(Expression::NotIn(name(label)?, values)),
            _ => Err("write a set as `stage in (dev,staging)` or `stage notin (prod)`".into()),
        };
    }
    if let Some((label, other)) = text.split_once("!=") {
        return Ok(Expression::NotEqual(name(label)?, value(other)?));
    }
    if let Some((label, wanted)) = text.split_once("==").or_else(|| text.split_once('=')) {
        return Ok(Expression::Equal(name(label)?, value(wanted)?));
    }
    match text.strip_prefix('!') {
        Some(label) => Ok(Expression::DoesNotExist(name(label)?)),
        None => Ok(Expression::Exists(name(text)?)),
    }
}

impl FromStr for Selector {
    type Err = String;

    /// Unlike kubectl it refuses an empty one, which is most likely a variable that was not set.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().is_empty() {
            return Err("it is empty; write it as stage=dev, or leave the flag out to take every cluster".into());
        }
        let mut is_in_set = false;
        let parts = text.split(|letter| {
            is_in_set = letter == '(' || is_in_set && letter != ')';
            letter == ',' && !is_in_set
        });
        parts.map(|part| requirement(part.trim())).collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
#[test]
fn a_selector_means_what_it_does_to_kubectl() {
    let labels =
        Labels::from([("stage", "dev"), ("a.example/tier", "")].map(|(key, value)| (key.into(), value.into())));
    let matches = |text: &str| text.parse::<Selector>().map(|selector| selector.matches(&labels)).ok();
    for text in
        ["stage=dev", "stage == dev", "stage in (dev, qa),!team", "team!=a", "team notin (a)", "a.example/tier="]
    {
        assert_eq!(matches(text), Some(true), "{text}");
    }
    for text in ["stage=prod", "stage!=dev", "stage notin (dev,qa)", "team", "!stage", "stage=dev,team=a", "team="] {
        assert_eq!(matches(text), Some(false), "{text}");
    }
    for text in
        ["", "stage=dev,", "stage in dev", "stage in (dev", "stage is (dev)", "=dev", "stage=a b", "stage=dev=qa"]
    {
        assert_eq!(matches(text), None, "{text}");
    }
}
