//! Files that sops has encrypted, once they are decrypted. They exist only in memory, with their values marked as secret.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::suggestion::suggestion;
use crate::{
    report, secrets,
    yaml::{self, Content, Node},
};

/// By default sops encrypts these too, but they only say which object it is, as plans and logs must.
const IDENTITY: [&str; 5] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace", "/type"];

pub struct Plaintext {
    documents: Vec<Node>,
    /// The same, with `$$` for each `$` of a value that was encrypted.
    escaped: Vec<Value>,
}

/// By real path, each with its content or with why it has none.
#[derive(Clone, Default)]
pub struct Decrypted(pub BTreeMap<PathBuf, Result<Arc<Plaintext>, String>>);

/// Whether a YAML or JSON file has the metadata that sops adds.
pub fn is_encrypted(text: &str) -> bool {
    let has_mac = |document: Node| Ok(document.get("sops").is_some_and(|metadata| metadata.get("mac").is_some()));
    text.contains("ENC[") && yaml::parse_with(text, has_mac).is_ok_and(|found| found.contains(&true))
}

/// Marks and escapes each value that does not stand in the encrypted document as it is.
fn protect(value: &mut Value, encrypted: &Value, pointer: &str, public: &[&str]) {
    match value {
        _ if *value == *encrypted || public.contains(&pointer) => {}
        Value::Object(fields) => {
            for (key, field) in fields {
                protect(field, &encrypted[key], &format!("{pointer}/{key}"), public);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                protect(item, &encrypted[index], &format!("{pointer}/{index}"), public);
            }
        }
        Value::String(text) => {
            secrets::mark(text);
            *text = text.replace('$', "$$");
        }
        other => secrets::mark(&other.to_string()),
    }
}

/// A key may have dots of its own, as `data.tls.key` has.
fn find<'a>(node: &'a Node, path: &str) -> Option<&'a Node> {
    let child = |key: &str| node.get(key).or_else(|| node.items().get(key.parse::<usize>().ok()?));
    let below = |(dot, _)| find(child(&path[..dot])?, &path[dot + 1..]);
    child(path).or_else(|| path.match_indices('.').find_map(below))
}

impl Plaintext {
    /// `decrypted` is YAML. Of a file in another format, every value counts as encrypted.
    pub fn new(encrypted: &str, decrypted: &str) -> Result<Self> {
        let documents = yaml::parse(decrypted)?;
        let encrypted = yaml::parse_with(encrypted, Node::into_value).unwrap_or_default();
        let mut escaped = Vec::new();
        for (index, document) in documents.iter().enumerate() {
            let mut value = document.clone().into_value()?;
            let is_object = value["apiVersion"].is_string() && value["kind"].is_string();
            let public = if is_object { &IDENTITY[..] } else { &[] };
            protect(&mut value, encrypted.get(index).unwrap_or(&Value::Null), "", public);
            escaped.push(value);
        }
        Ok(Self { documents, escaped })
    }

    /// `key` has a dot between its steps, as in `database.password`.
    pub fn value_of(&self, key: &str) -> Result<&str> {
        let Some(node) = self.documents.iter().find_map(|document| find(document, key)) else {
            let keys = Vec::from_iter(self.documents.iter().flat_map(Node::entries).map(|entry| entry.key.clone()));
            match suggestion(key, keys.iter().map(String::as_str)) {
                Some(close) => bail!("it has no key {key}; did you mean `{close}`?"),
                None => bail!("it has no key {key}; its keys are {}", report::some_of(&keys, ", ")),
            }
        };
        match &node.content {
            _ if node.is_null() => Ok(""),
            Content::Scalar { text, .. } => Ok(text),
            _ => bail!("{key} is a list or a mapping; name one value in it, as in {key}.password"),
        }
    }

    pub fn documents(&self) -> &[Node] {
        &self.documents
    }

    pub fn text(&self) -> Result<String> {
        yaml::to_stream(&self.documents.iter().cloned().map(Node::into_value).collect::<Result<Vec<_>, _>>()?)
    }

    /// As a template, in which a `$` of a password is no variable.
    pub fn template(&self) -> Result<String> {
        yaml::to_stream(&self.escaped)
    }
}

impl Decrypted {
    /// `None` for a file that is not encrypted.
    pub fn get(&self, path: &Path) -> Result<Option<&Plaintext>> {
        let found = if self.0.is_empty() { None } else { path.canonicalize().ok().and_then(|real| self.0.get(&real)) };
        let found = found.map(|found| found.as_deref().map_err(|problem| anyhow!("{problem}"))).transpose();
        found.with_context(|| format!("cannot decrypt {}", path.display()))
    }
}
