//! Builds [`Node`]s from parser events, within limits that hostile input cannot pass.

use std::{borrow::Cow, collections::HashMap};

use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle, StrInput};

use super::{Content, Entry, Error, Node};

const DEEPEST: usize = 128;
const MOST_VALUES: usize = 3_000_000;
const MOST_ALIASED_BYTES: usize = 64 << 20;

/// The documents of a stream, less the empty ones.
pub fn parse(text: &str) -> Result<Vec<Node>, Error> {
    parse_with(text, Ok)
}

/// Converts each document as soon as it is read, so that only one is ever held as nodes.
pub fn parse_with<T>(text: &str, convert: impl FnMut(Node) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    documents(text, convert).map_err(|Error { line, mut message }| {
        if text.lines().skip(line.saturating_sub(2)).take(2).any(|nearby| nearby.contains('\u{a0}')) {
            message += "; this line or the one before has a non-breaking space, which YAML does not take for a space";
        }
        Error { line, message }
    })
}

fn documents<T>(text: &str, mut convert: impl FnMut(Node) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    // Files joined with `cat` keep each one's byte order mark.
    let text = if text.contains("\n\u{feff}") { Cow::Owned(text.replace("\n\u{feff}", "\n")) } else { text.into() };
    let mut options = Options::default();
    options.set_emit_comments(false);
    let parser = Parser::new_from_str_with_options(&text, options);
    let mut loader = Loader { source: &text, parser, anchors: HashMap::new(), aliased_bytes: 0, values: 0 };
    let mut documents = Vec::new();
    loop {
        match loader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (event, line) if event.is_node() => {
                documents.extend(
                    Some(loader.node(event, line, 0)?).filter(|node| !node.is_null()).map(&mut convert).transpose()?,
                );
            }
            _ => {}
        }
    }
}

struct Loader<'a> {
    source: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    aliased_bytes: usize,
    values: usize,
}

fn error(line: usize, message: &str) -> Error {
    Error { line, message: message.into() }
}

fn too_deep(line: usize) -> Error {
    error(line, &format!("nested more than {DEEPEST} levels deep"))
}

impl<'a> Loader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), Error> {
        match self.parser.next() {
            // The parser gives a missing value as `~`, which `Node::is_blank` must tell from a typed one.
            Some(Ok((Event::Scalar(text, ScalarStyle::Plain, anchor, tag), span)))
                if text == "~" && span.slice(self.source) != Some("~") =>
            {
                Ok((Event::Scalar("".into(), ScalarStyle::Plain, anchor, tag), span.start.line()))
            }
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(failure)) => Err(error(failure.marker().line(), &format!("not valid YAML: {}", failure.info()))),
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Node, Error> {
        if depth > DEEPEST {
            return Err(too_deep(line));
        }
        self.values += 1;
        if self.values > MOST_VALUES {
            return Err(error(line, &format!("it holds more than the limit of {MOST_VALUES} keys and values")));
        }
        let anchor = event.anchor_id();
        let content = match event {
            Event::Alias(id) => {
                let node = self.anchors.get(&id).ok_or_else(|| error(line, "an alias refers to its own container"))?;
                return copy(node, line, depth, &mut self.aliased_bytes);
            }
            Event::Scalar(text, style, _, tag) => {
                let typed = match tag {
                    Some(tag) => matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null")),
                    None => style == ScalarStyle::Plain,
                };
                Content::Scalar { text: text.into_owned(), typed }
            }
            Event::SequenceStart(..) => self.sequence(depth + 1)?,
            Event::MappingStart(..) => self.mapping(depth + 1)?,
            _ => return Err(error(line, "not valid YAML: a value is missing")),
        };
        let node = Node { file: 0, line, content };
        if let Some(id) = anchor {
            self.anchors.insert(id, copy(&node, line, depth, &mut self.aliased_bytes)?);
        }
        Ok(node)
    }

    fn sequence(&mut self, depth: usize) -> Result<Content, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Content::Sequence(items)),
                (event, line) => items.push(self.node(event, line, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Content, Error> {
        let mut entries = Vec::new();
        loop {
            let (event, line) = self.next()?;
            if matches!(event, Event::MappingEnd) {
                return Ok(Content::Mapping(entries));
            }
            let Content::Scalar { text: key, typed } = self.node(event, line, depth)?.content else {
                return Err(error(line, "a key must be plain text; is this an unfilled {{ placeholder }}?"));
            };
            let (event, value_line) = self.next()?;
            let value = self.node(event, value_line, depth)?;
            if typed && key == "<<" {
                merge(value, &mut entries)?;
            } else {
                entries.push(Entry { line, key, key_is_typed: typed, merged: false, value });
            }
        }
    }
}

fn merge(source: Node, entries: &mut Vec<Entry>) -> Result<(), Error> {
    match source.content {
        Content::Mapping(merged) => entries.extend(merged.into_iter().map(|entry| Entry { merged: true, ..entry })),
        // The first of several sources has priority, so it goes in last.
        Content::Sequence(sources) => sources.into_iter().rev().try_for_each(|source| merge(source, entries))?,
        Content::Scalar { .. } => return Err(error(source.line, "`<<` needs a mapping or a list of mappings")),
    }
    Ok(())
}

/// Clones an anchored node, charging its size to the stream's budget.
fn copy(node: &Node, line: usize, depth: usize, spent: &mut usize) -> Result<Node, Error> {
    charge(node, line, depth, spent)?;
    Ok(node.clone())
}

fn charge(node: &Node, line: usize, depth: usize, spent: &mut usize) -> Result<(), Error> {
    *spent += size_of::<Entry>();
    if depth > DEEPEST {
        return Err(too_deep(line));
    }
    if *spent > MOST_ALIASED_BYTES {
        return Err(error(line, &format!("aliases expand to more than {} MiB", MOST_ALIASED_BYTES >> 20)));
    }
    match &node.content {
        Content::Scalar { text, .. } => *spent += text.len(),
        Content::Sequence(items) => items.iter().try_for_each(|item| charge(item, line, depth + 1, spent))?,
        Content::Mapping(entries) => entries.iter().try_for_each(|entry| {
            *spent += entry.key.len();
            charge(&entry.value, line, depth + 1, spent)
        })?,
    }
    Ok(())
}
