//! What a chart makes of a secret, by any encoding or hash: all that comes out otherwise with another secret.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    manifest::{Object, references},
    secrets,
};

/// The next letter or digit, so that the text keeps its length and form, which a chart may check.
fn shifted(letter: char) -> char {
    match letter {
        'f' => 'a',
        'z' => 'g',
        'F' => 'A',
        'Z' => 'G',
        '9' => '0',
        _ if letter.is_ascii_alphanumeric() => char::from(letter as u8 + 1),
        _ if letter.is_alphanumeric() => 'x',
        _ => letter,
    }
}

/// `None` if the values hold no secret.
pub fn with_other_secrets(values: &Value) -> Option<Value> {
    let mut other = values.clone();
    references::visit_texts(&mut other, |text| {
        if secrets::is_in(text) {
            *text = text.chars().map(shifted).collect();
        }
    });
    (other != *values).then_some(other)
}

/// Keeps each text of `objects` that `others` lack out of all output.
pub fn mark(objects: &[Object], others: &[Object]) {
    let harmless: HashSet<&str> = others.iter().flat_map(|other| secrets::texts_in(other)).collect();
    for object in objects.iter().filter(|object| !object.is_crd()) {
        let names = [object.api_version(), object.kind(), object.namespace(), object.name()];
        let is_derived = |text: &&str| !harmless.contains(text) && !names.contains(text);
        secrets::texts_in(object).into_iter().filter(is_derived).for_each(secrets::mark);
    }
}
