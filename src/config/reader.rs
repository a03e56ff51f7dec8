//! Walks a config file and collects every problem in it, each with its line and key path.

use std::{
    cell::RefCell,
    fmt::Display,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::{
    file::{ConfigFile, path_to},
    sops::Decrypted,
    suggestion::suggestion,
};
use crate::{
    exit::Exit,
    report::count,
    yaml::{self, Content, Node},
};

/// A key that a file may have.
pub struct Key {
    /// The path of its mapping, with list indexes left out. Empty at the top level.
    pub parent: String,
    pub name: String,
    /// Whether it is accepted and has no effect.
    pub is_ignored: bool,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct Problem {
    file: String,
    line: usize,
    pub message: String,
    pub kind: ProblemKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    MissingKey,
    Invalid,
}

pub struct Document<'a> {
    file: &'a ConfigFile,
    keys: &'a [Key],
    problems: RefCell<Vec<Problem>>,
    /// The paths of the ignored keys that have a value.
    pub ignored: RefCell<Vec<String>>,
}

impl<'a> Document<'a> {
    pub fn new(file: &'a ConfigFile, keys: &'a [Key]) -> Self {
        Self { file, keys, problems: RefCell::default(), ignored: RefCell::default() }
    }

    pub fn root(&self) -> Field<'_> {
        Field { document: self, node: &self.file.root, line: self.file.root.line, path: String::new() }
    }

    /// The problems found, in file order.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.problems.take();
        problems.sort();
        problems.dedup();
        problems
    }

    pub fn finish(&self) -> Result<()> {
        refuse(self.file.path().display(), &self.problems())
    }
}

/// Fails with all of a file's problems, if it has any.
pub fn refuse(file: impl Display, problems: &[impl Display]) -> Result<()> {
    let problems = Vec::from_iter(problems.iter().map(ToString::to_string));
    Exit::Invalid.fail_if_any(&format!("{file} has {}", count(problems.len(), "problem")), &problems)
}

/// A value and where it stands. Each reading method records a problem when it returns nothing.
#[derive(Clone)]
pub struct Field<'a> {
    document: &'a Document<'a>,
    pub node: &'a Node,
    line: usize,
    pub path: String,
}

/// A mapping whose keys were checked against the schema.
pub struct Section<'a> {
    field: Field<'a>,
    entries: Vec<(&'a str, Field<'a>)>,
}

impl<'a> Field<'a> {
    pub fn problem(&self, message: impl Display) {
        self.report(ProblemKind::Invalid, format!("{message:#}"));
    }

    fn report(&self, kind: ProblemKind, message: String) {
        let message = if self.path.is_empty() { message } else { format!("{}: {message}", self.path) };
        let file = self.file().display().to_string();
        self.document.problems.borrow_mut().push(Problem { file, line: self.line, message, kind });
    }

    /// Reads what it can of the file, and forgets the problems that it meets meanwhile.
    pub fn leniently<T>(&self, read: impl FnOnce() -> T) -> T {
        let earlier = self.document.problems.take();
        let value = read();
        self.document.problems.replace(earlier);
        value
    }

    pub fn check<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.problem(error)).ok()
    }

    /// `file:line: path`, for a message made after the file was read.
    pub fn origin(&self) -> String {
        format!("{}:{}: {}", self.file().display(), self.line, self.path)
    }

    /// The file that wrote it.
    fn file(&self) -> &'a Path {
        &self.document.file.paths[self.node.file]
    }

    /// Whether a base wrote it.
    pub fn is_inherited(&self) -> bool {
        self.node.file != 0
    }

    /// The folder that a path in it starts from, as the user would name that.
    pub fn shown_folder(&self) -> &'a Path {
        self.document.file.folder_of(self.node)
    }

    /// The same folder, as an absolute path.
    pub fn folder(&self) -> PathBuf {
        std::path::absolute(crate::files::folder_of(self.file())).unwrap_or_else(|_| self.shown_folder().into())
    }

    /// A path, from the folder of the file that wrote it.
    pub fn path(&self) -> Option<PathBuf> {
        Some(self.folder().join(self.text()?))
    }

    pub fn decrypted(&self) -> &'a Decrypted {
        &self.document.file.decrypted
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.node.content, Content::Mapping(_))
    }

    pub fn is_empty(&self) -> bool {
        match &self.node.content {
            Content::Scalar { text, .. } => text.is_empty() || self.node.is_null(),
            Content::Sequence(items) => items.is_empty(),
            Content::Mapping(entries) => entries.is_empty(),
        }
    }

    /// A scalar exactly as written, so that `1.30` stays `1.30`.
    pub fn text(&self) -> Option<&'a str> {
        self.check(self.node.as_text().ok_or("expected a single value, not a list or mapping"))
    }

    pub fn value(&self) -> Option<serde_json::Value> {
        self.check(self.node.clone().into_value())
    }

    /// This field, if it is a mapping.
    pub fn mapping(&self) -> Option<&Self> {
        self.check(self.is_mapping().then_some(self).ok_or("expected a mapping, as in {key: value}"))
    }

    /// A variant of an enum, by its name.
    pub fn choice<T: DeserializeOwned>(&self, expected: &str) -> Option<T> {
        self.check(serde_json::from_value(self.text()?.into()).map_err(|_| format!("expected {expected}")))
    }

    pub fn parse<T: FromStr<Err: Display>>(&self) -> Option<T> {
        self.check(self.text()?.trim().parse())
    }

    /// Any of YAML's spellings of true and false, quoted or not.
    pub fn switch(&self) -> Option<bool> {
        self.check(yaml::boolean(self.text()?.trim()).ok_or("expected true or false"))
    }

    pub fn items(&self) -> Vec<Field<'a>> {
        let Content::Sequence(items) = &self.node.content else {
            self.problem("expected a list, as in [a, b]");
            return Vec::new();
        };
        let item = |(index, node): (usize, &'a Node)| self.child(node, node.line, format!("{}[{index}]", self.path));
        items.iter().enumerate().map(item).collect()
    }

    /// The entries of a mapping whose keys are the user's to choose.
    pub fn entries(&self) -> Vec<(&'a str, Field<'a>)> {
        let Content::Mapping(written) = &self.node.content else {
            if !self.node.is_null() {
                self.problem("expected a mapping, as in {key: value}");
            }
            return Vec::new();
        };
        let mut entries = std::collections::BTreeMap::new();
        for entry in written {
            let field = self.child(&entry.value, entry.line, self.path_to(&entry.key));
            let earlier = entries.insert(entry.key.as_str(), (field.clone(), entry.merged));
            if let Some((earlier, false)) = earlier
                && !entry.merged
            {
                field.problem(format!("already set on line {}; remove one of the two", earlier.line));
            }
        }
        entries.into_iter().map(|(key, (field, _))| (key, field)).collect()
    }

    /// Reads a mapping whose keys the document declares.
    pub fn section(&self) -> Section<'a> {
        let parent: String = self.path.split(['[', ']']).step_by(2).collect();
        let keys = self.document.keys.iter().filter(|key| key.parent == parent);
        let section = self.section_of(&Vec::from_iter(keys.clone().map(|key| key.name.as_str())));
        let ignored = keys.filter(|key| key.is_ignored).filter_map(|key| section.non_empty(&key.name));
        self.document.ignored.borrow_mut().extend(ignored.map(|field| field.path.clone()));
        section
    }

    pub fn section_of(&self, known: &[&str]) -> Section<'a> {
        let entries = self.entries();
        for (key, field) in entries.iter().filter(|(key, _)| !known.contains(key)) {
            let elsewhere = self.document.keys.iter().filter(|other| other.name == *key);
            let home =
                elsewhere.map(|other| other.parent.as_str()).min_by_key(|path| path.split_terminator('.').count());
            field.problem(match (home, suggestion(key, known.iter().copied())) {
                (Some(""), _) => format!("unknown key here; did you mean `{key}` at the top level?"),
                (_, Some(close)) => format!("unknown key; did you mean `{close}`?"),
                (Some(path), None) => format!("unknown key here; did you mean `{path}.{key}`?"),
                (None, None) if known.len() <= 8 => format!("unknown key; expected one of {}", known.join(", ")),
                (None, None) => "unknown key; remove it".into(),
            });
        }
        Section { field: self.clone(), entries }
    }

    /// Only warns of a likely misspelling, as a file that works in clusterctl must work here.
    pub fn tolerant_section(&self, known: &[&str]) -> Section<'a> {
        let section = self.open_section();
        for (key, field) in section.entries.iter().filter(|(key, _)| !known.contains(key)) {
            if let Some(close) = suggestion(key, known.iter().copied()) {
                crate::report::warn_once(format!("{}: unknown key; did you mean `{close}`?", field.origin()));
            }
        }
        section
    }

    /// Reads a mapping that may hold keys we do not know.
    pub fn open_section(&self) -> Section<'a> {
        Section { field: self.clone(), entries: self.entries() }
    }

    fn path_to(&self, key: &str) -> String {
        path_to(&self.path, key)
    }

    fn child(&self, node: &'a Node, line: usize, path: String) -> Self {
        Self { document: self.document, node, line, path }
    }
}

impl<'a> Section<'a> {
    /// A key with no value counts as absent.
    pub fn get(&self, key: &str) -> Option<&Field<'a>> {
        self.entries.iter().find(|(known, field)| *known == key && !field.node.is_null()).map(|(_, field)| field)
    }

    /// Like [`Self::get`], but an empty text, list or mapping counts as absent too.
    pub fn non_empty(&self, key: &str) -> Option<&Field<'a>> {
        self.get(key).filter(|field| !field.is_empty())
    }

    /// Reports each of these keys that is not empty.
    pub fn forbid(&self, keys: &[&str], reason: &str) {
        keys.iter().filter_map(|key| self.non_empty(key)).for_each(|field| field.problem(reason));
    }

    pub fn require(&self, key: &str, example: &str) -> Option<&Field<'a>> {
        let found = self.get(key);
        if found.is_none() && (self.field.is_mapping() || self.field.node.is_null()) {
            let missing = self.field.child(self.field.node, self.field.line, self.field.path_to(key));
            missing.report(ProblemKind::MissingKey, format!("missing; add `{key}: {example}`"));
        }
        found
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.get(key)?.text()
    }

    /// A key's text, unless that is empty.
    pub fn filled(&self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    pub fn items(&self, key: &str) -> Vec<Field<'a>> {
        self.get(key).map(Field::items).unwrap_or_default()
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        self.items(key).iter().filter_map(Field::text).map(str::to_owned).collect()
    }

    pub fn entries(&self, key: &str) -> Vec<(&'a str, Field<'a>)> {
        self.get(key).map(Field::entries).unwrap_or_default()
    }
}
