//! YAML as Kubernetes reads and writes it. Only this module imports a YAML crate.

mod load;
mod scalar;

use anyhow::Context;
use serde_json::{Map, Value};

pub use self::{
    load::{parse, parse_with},
    scalar::boolean,
};

/// Never quotes the text, which may hold a secret.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    pub line: usize,
    pub message: String,
}

/// A value with its line. Aliases and merge keys are already resolved.
#[derive(Clone, Debug)]
pub struct Node {
    /// Where several files are merged, the number of the one that it is from.
    pub file: usize,
    pub line: usize,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// `typed` is false where quotes or a tag make it text, whatever it looks like.
    Scalar {
        text: String,
        typed: bool,
    },
    Sequence(Vec<Node>),
    /// In file order. Where a key repeats, the last one wins.
    Mapping(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub line: usize,
    pub key: String,
    pub key_is_typed: bool,
    /// Whether a `<<` key brought it here.
    pub merged: bool,
    pub value: Node,
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(&self.content, Content::Scalar { text, typed: true } if scalar::is_null(text))
    }

    /// Whether it is a null that nobody has typed.
    pub fn is_blank(&self) -> bool {
        self.is_null() && self.as_text() == Some("")
    }

    /// A mapping's entries. Any other node has none.
    pub fn entries(&self) -> &[Entry] {
        if let Content::Mapping(entries) = &self.content { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rfind(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// A list's items. Any other node has none.
    pub fn items(&self) -> &[Self] {
        if let Content::Sequence(items) = &self.content { items } else { &[] }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Content::Scalar { text, .. } = &self.content { Some(text) } else { None }
    }

    pub fn into_value(self) -> Result<Value, Error> {
        match self.content {
            Content::Scalar { text, typed: false } => Ok(Value::String(text)),
            Content::Scalar { text, typed: true } => scalar::resolve(text, self.line),
            Content::Sequence(items) => items.into_iter().map(Self::into_value).collect(),
            Content::Mapping(entries) => {
                let mut map = Map::new();
                for Entry { line, key, key_is_typed, value, .. } in entries {
                    let key = match if key_is_typed { scalar::resolve(key, line)? } else { Value::String(key) } {
                        Value::String(text) => text,
                        other => other.to_string(),
                    };
                    map.insert(key, value.into_value()?);
                }
                Ok(Value::Object(map))
            }
        }
    }
}

/// Reads the first document.
pub fn from_str<T: serde::de::DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    let document = parse(text)?.into_iter().next().context("it is empty")?;
    Ok(serde_json::from_value(document.into_value()?)?)
}

pub fn to_string(value: &impl serde::Serialize) -> anyhow::Result<String> {
    // A long line stays one line, for grep and for diffs.
    Ok(serde_saphyr::to_string_with_options(value, serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX })?)
}

/// With text of several lines in quotes. Go's YAML library can change a block of text that it reads and writes again.
pub fn to_string_without_blocks(value: &impl serde::Serialize) -> anyhow::Result<String> {
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX, prefer_block_scalars: false };
    Ok(serde_saphyr::to_string_with_options(value, options)?)
}

/// Documents with `---` between them.
pub fn to_stream(documents: &[impl serde::Serialize]) -> anyhow::Result<String> {
    Ok(documents.iter().map(to_string).collect::<Result<Vec<_>, _>>()?.join("---\n"))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn value(text: &str) -> Value {
        from_str(text).unwrap()
    }

    #[test]
    fn scalars_mean_what_they_mean_to_kubectl() {
        let read =
            value("[0644, 0o17, 0x1F, 1_000, 1e3, 1.0, 1.5, 089, yes, No, y, yEs, 'on', ~, 12e4567, 1:30, =, !!str 1]");
        let meant = json!([
            420, 15, 31, 1000, 1000, 1, 1.5, 89, true, false, true, "yEs", "on", null, "12e4567", "1:30", "=", "1"
        ]);
        assert_eq!(read, meant);
        assert_eq!(value("{on: 1, 0644: 2}"), json!({"true": 1, "420": 2}));
    }

    #[test]
    fn a_later_merge_or_key_wins() {
        assert_eq!(value("[&b {q: 1}, {<<: *b, q: 2}, {q: 2, <<: *b}]"), json!([{"q": 1}, {"q": 2}, {"q": 1}]));
        assert_eq!(value("<<: [{a: 1}, {a: 2, b: 2}]"), json!({"a": 1, "b": 2}));
    }

    #[test]
    fn empty_documents_and_inner_byte_order_marks_are_skipped() {
        assert_eq!(parse("---\n# nothing\n---\n\u{feff}a: 1\n---\n").unwrap().len(), 1);
    }

    #[test]
    fn alias_bombs_and_deep_nesting_are_refused() {
        let levels = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        let bomb: String = std::iter::once("a0: &a0 x\n".to_owned()).chain(levels).collect();
        assert!(parse(&bomb).unwrap_err().message.contains("aliases expand"));
        let tower = (1..300).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1));
        let tower: String = std::iter::once("a0: &a0 x\n".to_owned()).chain(tower).collect();
        assert!(parse(&tower).unwrap_err().message.contains("nested"));
        assert!(parse(&"[".repeat(200)).is_err());
    }

    fn documents() -> impl Strategy<Value = Value> {
        let text = || "[-a-c0-9:# \n\r\t'\"\u{85}\u{2028}\u{feff}é]{0,12}|(word ){30}";
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            text().prop_map(Value::from)
        ];
        scalar.prop_recursive(4, 40, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::btree_map(text(), inner, 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_document_reads_back_the_same(written in documents()) {
            let written = json!({"top": written});
            prop_assert_eq!(&value(&to_string_without_blocks(&written).unwrap()), &written);
            prop_assert_eq!(value(&to_string(&written).unwrap()), written);
        }

        #[test]
        fn written_text_reads_back_the_same(text in "[-+0-9a-fnoxyNY_.:#<~ \n\t'\"]{0,8}|\\PC{0,100}") {
            let written = json!({ text.clone(): [text] });
            prop_assert_eq!(value(&to_string(&written).unwrap()), written);
        }
    }
}
