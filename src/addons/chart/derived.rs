//! What a chart makes of a secret, by any encoding or hash: all that comes out otherwise with another secret.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;

use super::{helm::Template, rendering::Rendering};
use crate::{manifest::references, secrets};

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
fn with_other_secrets(values: &Value) -> Option<Value> {
    let mut other = values.clone();
    references::visit_texts(&mut other, |text| {
        if secrets::is_in(text) {
            *text = text.chars().map(shifted).collect();
        }
    });
    (other != *values).then_some(other)
}

/// Keeps out of all output each text of `rendering` that is not also there when `render` is given other secrets.
pub async fn mark<'a>(
    template: &Template<'a>,
    rendering: &Rendering,
    render: impl AsyncFnOnce(&Template<'a>) -> Result<Rendering>,
) {
    let Some(values) = with_other_secrets(&template.values) else { return };
    // A chart that refuses the other secrets gives no sign of what is free of them.
    let other = render(&template.with_values(values)).await.unwrap_or_default();
    let unaffected: HashSet<&str> = other.released().flat_map(|other| secrets::texts_in(other)).collect();
    for object in rendering.released().filter(|object| !object.is_crd()) {
        let names = [object.api_version(), object.kind(), object.namespace(), object.name()];
        let is_derived = |text: &&str| !unaffected.contains(text) && !names.contains(text);
        secrets::texts_in(object).into_iter().filter(is_derived).for_each(secrets::mark);
    }
}
