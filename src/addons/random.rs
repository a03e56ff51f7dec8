//! Keeps what a chart makes up at each rendering, such as a password. Two renderings show which fields those are.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::{manifest::Object, pki};

/// A certificate with less time left than this is made anew.
const RENEWAL_MARGIN: jiff::SignedDuration = jiff::SignedDuration::from_hours(30 * 24);

/// A text that differs between two renderings. A Secret's is decoded.
struct Field {
    object: usize,
    pointer: String,
    is_encoded: bool,
    first: String,
    second: String,
    live: Option<String>,
}

fn decoded(text: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok()
}

impl Field {
    fn read(index: usize, pointer: String, [first, second]: [&Object; 2], live: Option<&Object>) -> Self {
        let is_data = first.is("", "Secret") && pointer.starts_with("/data/") || pointer.ends_with("/caBundle");
        let is_encoded = is_data && [first, second].iter().all(|object| decoded(object.text(&pointer)).is_some());
        let text = |object: &Object| {
            let written = object.pointer(&pointer)?.as_str()?;
            if is_encoded { decoded(written) } else { Some(written.into()) }
        };
        let live = live.and_then(|live| match pointer.strip_prefix("/stringData") {
            Some(key) => decoded(live.pointer(&format!("/data{key}"))?.as_str()?),
            None => text(live),
        });
        let [first, second] = [first, second].map(|object| text(object).unwrap_or_default());
        Self { object: index, pointer, is_encoded, first, second, live }
    }

    fn is_key_or_certificate(&self) -> bool {
        self.first.contains("-----BEGIN ")
    }

    /// Whether it is made up from end to end.
    fn is_password(&self) -> bool {
        let (start, end) = common_ends(&self.first, &self.second);
        !self.first.contains('\n') && self.first.len() >= 6 && start.len() < 4 && end.len() < 4
    }
}

fn differing(first: &Value, second: &Value, pointer: &str) -> Vec<String> {
    let below = |step: String, first, second| differing(first, second, &format!("{pointer}/{step}"));
    match (first, second) {
        (Value::String(first), Value::String(second)) if first != second => vec![pointer.into()],
        (Value::Array(first), Value::Array(second)) => {
            first.iter().zip(second).enumerate().flat_map(|(at, (a, b))| below(at.to_string(), a, b)).collect()
        }
        (Value::Object(fields), _) => {
            let escaped = |key: &str| key.replace('~', "~0").replace('/', "~1");
            fields.iter().flat_map(|(key, first)| below(escaped(key), first, &second[key])).collect()
        }
        _ => Vec::new(),
    }
}

/// How both texts start and end, less any word that the difference cuts through.
fn common_ends<'a>(first: &'a str, second: &str) -> (&'a str, &'a str) {
    let is_same = |(a, b): &(char, char)| a == b;
    let start: usize = first.chars().zip(second.chars()).take_while(is_same).map(|(a, _)| a.len_utf8()).sum();
    let backwards = first[start..].chars().rev().zip(second.chars().rev());
    let end: usize = backwards.take_while(is_same).map(|(a, _)| a.len_utf8()).sum();
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "+/.".contains(letter);
    (first[..start].trim_end_matches(is_in_word), first[first.len() - end..].trim_start_matches(is_in_word))
}

/// The first rendering, with the live line for each line that is made up.
fn with_live_lines(first: &str, second: &str, live: &str) -> String {
    let live = Vec::from_iter(live.split('\n'));
    let lines = first.split('\n').zip(second.split('\n').chain(std::iter::repeat(""))).enumerate();
    let choose = |(at, (first, second)): (usize, (&str, &str))| {
        let (start, end) = common_ends(first, second);
        let mut candidates = live.get(at).into_iter().chain(&live).filter(|_| first != second);
        candidates.find(|line| line.starts_with(start) && line.ends_with(end)).unwrap_or(&first).to_string()
    };
    Vec::from_iter(lines.map(choose)).join("\n")
}

/// `again` is a second rendering of `objects`, and `live` what the cluster has of each.
///
/// Keys and certificates belong together. All are made anew if one is missing or due, or if the chart `has_changed`.
pub fn keep(objects: &mut [Object], again: &[Object], live: &[Option<Object>], has_changed: bool) {
    let mut fields = Vec::new();
    for (index, (first, live)) in objects.iter().zip(live).enumerate() {
        let Some(second) = again.iter().find(|second| second.id() == first.id()) else { continue };
        let read = |pointer| Field::read(index, pointer, [first, second], live.as_ref());
        fields.extend(differing(first, second, "").into_iter().map(read));
    }
    let is_due = |text: &String| pki::expiry(text).is_some_and(|end| end < jiff::Timestamp::now() + RENEWAL_MARGIN);
    let mut certificates = fields.iter().filter(|field| field.is_key_or_certificate());
    let renews = has_changed || certificates.any(|field| field.live.as_ref().is_none_or(is_due));

    // A password may also stand inside other texts, such as a URL.
    let mut passwords = Vec::from_iter(fields.iter().filter(|field| field.is_password()));
    passwords.sort_by_key(|field| field.live.is_none());
    let with_kept_passwords = |text: &str| {
        passwords.iter().fold(text.to_owned(), |text, field| {
            let kept = field.live.as_ref().unwrap_or(&field.first);
            text.replace(&field.first, kept).replace(&field.second, kept)
        })
    };
    for field in &fields {
        let (first, second) = (with_kept_passwords(&field.first), with_kept_passwords(&field.second));
        let text = match &field.live {
            Some(live) if field.is_key_or_certificate() && !renews => live.clone(),
            Some(live) if !field.is_key_or_certificate() => with_live_lines(&first, &second, live),
            _ => first,
        };
        if let Some(place) = objects[field.object].value_mut().pointer_mut(&field.pointer) {
            *place = if field.is_encoded { BASE64_STANDARD.encode(text) } else { text }.into();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        k8s::Client,
        pki::{Authority, KeyType},
    };

    fn secret(data: Value) -> Object {
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": data}).into()
    }

    fn kept(first: Value, second: Value, live: Value, has_changed: bool) -> Value {
        let mut objects = [secret(first)];
        keep(&mut objects, &[secret(second)], &[Client::update_for(&secret(live), None)], has_changed);
        objects[0]["stringData"].clone()
    }

    #[test]
    fn a_password_stays_while_the_settings_around_it_change() {
        let data = |password: &str, cookie: &str, host: &str| {
            let file = format!("host = {host}\ncookie = {cookie}\n");
            json!({"password": password, "url": format!("db://me:{password}@{host}"), "file": file})
        };
        let (first, second) = (data("first-word", "aaa", "new"), data("other-text", "abb", "new"));
        assert_eq!(kept(first, second, data("live-secret", "ccc", "old"), true), data("live-secret", "ccc", "new"));
    }

    #[test]
    fn certificates_stay_or_are_renewed_together() {
        let new = || Authority::generate("ca", KeyType::Ecdsa).unwrap().identity;
        let [first, second, live] = [new(), new(), new()].map(|it| json!({"crt": it.certificate, "key": it.key}));
        assert_eq!(kept(first.clone(), second.clone(), live.clone(), false), live);
        assert_eq!(kept(first.clone(), second.clone(), json!({"crt": live["crt"]}), false), first);
        assert_eq!(kept(first.clone(), second, live, true), first);
    }
}
