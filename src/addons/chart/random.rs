//! Keeps what a chart makes up at each rendering, such as a password. Two renderings show which fields those are.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{hooks, pem::Blocks, within};
use crate::{
    manifest::{Object, ObjectId, references},
    secrets,
};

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
    /// Whether it is made up from end to end.
    fn is_password(&self) -> bool {
        let (start, end) = common_ends(&self.first, &self.second);
        let has_fixed_text = |part: &str| part.len() >= 4 && self.second.contains(part);
        let is_whole = !self.first.split(|letter: char| !letter.is_ascii_alphanumeric()).skip(1).any(has_fixed_text);
        !self.first.contains('\n') && self.first.len() >= 6 && start.len() < 4 && end.len() < 4 && is_whole
    }

    /// As `htpasswd` makes. Only its salt is made up, and it must follow its password.
    fn is_salted_hash(&self) -> bool {
        self.first.contains("$2a$")
    }
}

/// Finds the made-up fields of one object.
struct Search<'a> {
    object: usize,
    is_secret: bool,
    found: &'a mut Vec<Field>,
}

impl Search<'_> {
    fn walk(&mut self, pointer: &str, first: &Value, second: &Value, live: &Value) {
        match (first, second) {
            (Value::String(first), Value::String(second)) if first != second => {
                let is_data = self.is_secret && pointer.starts_with("/data/") || pointer.ends_with("/caBundle");
                let is_encoded = is_data && decoded(first).is_some() && decoded(second).is_some();
                let text = |written: &str| if is_encoded { decoded(written) } else { Some(written.into()) };
                let [first, second] = [first, second].map(|written| text(written).unwrap_or_default());
                let live = live.as_str().and_then(text);
                self.found.push(Field {
                    object: self.object,
                    pointer: pointer.into(),
                    is_encoded,
                    first,
                    second,
                    live,
                });
            }
            (Value::Array(first), Value::Array(second)) => {
                for (at, (first, second)) in first.iter().zip(second).enumerate() {
                    self.walk(&format!("{pointer}/{at}"), first, second, counterpart(first, at, live));
                }
            }
            (Value::Object(fields), _) => {
                for (key, first) in fields {
                    let step = key.replace('~', "~0").replace('/', "~1");
                    self.walk(&format!("{pointer}/{step}"), first, &second[key], &live[key]);
                }
            }
            _ => {}
        }
    }
}

/// The item of another list that stands for this one. An item with a name may have moved.
pub fn counterpart<'a>(item: &Value, at: usize, list: &'a Value) -> &'a Value {
    let Some(name) = item.get("name") else { return &list[at] };
    list.as_array().into_iter().flatten().rfind(|other| other["name"] == *name).unwrap_or(&Value::Null)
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

/// Gives an object with a made-up name the name that it has among the `earlier` ones, wherever it is mentioned.
///
/// A Job, a Pod and a hook have such a name so that they run again, and take the new one.
pub fn keep_names(objects: &mut [Object], again: &mut [Object], earlier: &BTreeSet<ObjectId>) {
    let present = BTreeSet::from_iter(objects.iter().map(Object::id));
    let mut unclaimed = Vec::from_iter(earlier.difference(&present));
    for at in 0..if objects.len() == again.len() { objects.len() } else { 0 } {
        let first = objects[at].id();
        let second = again[at].id();
        if first.name == second.name || first.kind != second.kind {
            continue;
        }
        let (start, end) = common_ends(&first.name, &second.name);
        let fits = |id: &&ObjectId| {
            let is_alike = id.name.len() == first.name.len() && id.name.starts_with(start) && id.name.ends_with(end);
            is_alike && id.is(&first.group, &first.kind) && id.namespace == first.namespace
        };
        let runs_anew = hooks::has_pods(&objects[at]) || hooks::is_hook(&objects[at]);
        let name = match unclaimed.iter().position(fits) {
            Some(found) if !runs_anew => &unclaimed.remove(found).name,
            _ => &first.name,
        };
        for (rendering, made_up) in [(&mut *objects, &first.name), (&mut *again, &second.name)] {
            for object in rendering {
                references::visit_texts(object.value_mut(), |text| *text = text.replace(made_up, name));
            }
        }
    }
}

/// Whether two sets of a chart's values differ in what is, or is named like, a credential.
pub fn differ_in_secrets(old: &Value, new: &Value) -> bool {
    let differs = |key: &str, old: &Value, new: &Value| {
        old != new && (secrets::is_sensitive_name(key) && !new.is_object() || differ_in_secrets(old, new))
    };
    match new {
        Value::Object(fields) => fields.iter().any(|(key, new)| differs(key, &old[key], new)),
        Value::Array(items) => items.iter().enumerate().any(|(at, new)| differs("", &old[at], new)),
        Value::String(text) => secrets::is_in(text),
        _ => false,
    }
}

/// `again` is a second rendering of `objects`, and `live` has what they were so far.
///
/// Returns whether it has let certificates be renewed.
pub fn keep(
    objects: &mut [Object],
    again: &[Object],
    live: &BTreeMap<ObjectId, Object>,
    has_other_credentials: bool,
) -> bool {
    let by_id = BTreeMap::from_iter(again.iter().map(|second| (second.id(), second)));
    let mut fields = Vec::new();
    for (object, first) in objects.iter().enumerate() {
        let id = first.id();
        // A hook may share its name with an object.
        let second = again.get(object).filter(|second| second.id() == id).or(by_id.get(&id).copied());
        let Some(second) = second else { continue };
        let live = live.get(&id).map_or(&Value::Null, |live| live);
        Search { object, is_secret: first.is("", "Secret"), found: &mut fields }.walk("", first, second, live);
    }
    let blocks = Blocks::of(fields.iter().map(|field| [Some(&field.first), Some(&field.second), field.live.as_ref()]));

    // A password may also stand inside other texts, such as a URL.
    let passwords = Vec::from_iter(fields.iter().filter(|field| field.is_password()));
    let with_kept = |text: &str| {
        let kept = passwords.iter().filter_map(|field| Some((field, field.live.as_ref()?)));
        kept.fold(blocks.put_into(text), |text, (field, live)| {
            text.replace(&field.first, live).replace(&field.second, live)
        })
    };
    // A new hash of a made-up password would not fit the password that is kept.
    let hashes_anew = has_other_credentials && !passwords.iter().any(|field| field.is_encoded);
    let mut texts = Vec::new();
    // What is kept in one text also goes into those that are new.
    let mut kept = BTreeMap::new();
    for field in &fields {
        let first = with_kept(&field.first);
        let parts = within::made_up(&first, &with_kept(&field.second));
        let values = match &field.live {
            Some(live) if !(hashes_anew && field.is_salted_hash()) => within::live_values(&first, &parts, live),
            _ => Vec::new(),
        };
        if !field.pointer.contains("/labels/") {
            let whole = if field.is_password() { field.live.as_deref() } else { None };
            let made = parts.iter().map(|part| &first[part.clone()]);
            made.chain(values.iter().map(|(_, value)| *value)).chain(whole).for_each(secrets::mark);
        }
        let long = values.iter().filter(|(part, _)| part.len() >= within::SHORTEST);
        kept.extend(long.map(|(part, value)| (first[part.clone()].to_owned(), *value)));
        texts.push(within::replaced(&first, &values));
    }
    for (field, text) in fields.iter().zip(texts) {
        let text = kept.iter().fold(text, |text, (made, live)| text.replace(made, live));
        if let Some(place) = objects[field.object].value_mut().pointer_mut(&field.pointer) {
            *place = if field.is_encoded { BASE64_STANDARD.encode(text) } else { text }.into();
        }
    }
    blocks.renews
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::pki::{self, Authority, KeyType, Subject};

    fn secret(name: &str, data: Value) -> Object {
        let mut secret = Object::new("v1", "Secret", "n", name);
        secret.set(&["stringData"], data);
        secret.encode_string_data();
        secret
    }

    fn assert_keeps([first, second, live]: [Value; 3], has_other_credentials: bool, expected: Value) {
        let mut objects = [secret("s", first)];
        let live = secret("s", live);
        keep(&mut objects, &[secret("s", second)], &[(live.id(), live)].into(), has_other_credentials);
        assert_eq!(objects[0]["data"], secret("s", expected)["data"]);
    }

    #[test]
    fn a_password_and_a_key_stay_while_the_settings_around_them_change() {
        let data = |password: &str, cookie: &str, key: &str, host: &str| {
            let file = format!("host = {host}\ncookie = {cookie}\n{key}");
            json!({"password": password, "url": format!("db://me:{password}@{host}"), "file": file, "key": key})
        };
        let [a, b, c] = [(); 3].map(|()| pki::signing_key().unwrap());
        let renderings = [
            data("first-word", "aaa", &a, "new"),
            data("other-text", "abb", &b, "new"),
            data("live-secret", "ccc", &c, "old"),
        ];
        assert_keeps(renderings, true, data("live-secret", "ccc", &c, "new"));
    }

    #[test]
    fn certificates_are_renewed_together_with_their_keys_and_no_other() {
        let new = |host: &str| {
            let authority = Authority::generate("ca", KeyType::Ecdsa).unwrap();
            let leaf = authority.issue(Subject::server("leaf", &[host.into()])).unwrap();
            let ca = authority.identity.certificate;
            json!({"ca": ca, "crt": leaf.certificate, "key": leaf.key, "signing": pki::signing_key().unwrap()})
        };
        let [first, second, live, other_host] = ["a.test", "a.test", "a.test", "b.test"].map(new);
        assert_keeps([first.clone(), second.clone(), live.clone()], true, live.clone());

        let mut keyless = live;
        keyless.as_object_mut().unwrap().remove("key");
        for live in [keyless, other_host] {
            let mut renewed = first.clone();
            renewed["signing"] = live["signing"].clone();
            assert_keeps([first.clone(), second.clone(), live], false, renewed);
        }
    }

    #[test]
    fn a_salted_hash_follows_its_password() {
        let hashes = ["first", "other", "stored"].map(|salt| json!({"auth": format!("me:$2a$10${salt}")}));
        assert_keeps(hashes.clone(), false, hashes[2].clone());
        assert_keeps(hashes.clone(), true, hashes[0].clone());
    }

    #[test]
    fn a_variable_keeps_its_own_value_when_another_is_put_before_it() {
        let pod = |variables: Value| Object::from(json!({"kind": "Pod", "env": variables}));
        let rendered = |token| pod(json!([{"name": "NEW", "value": "x"}, {"name": "TOKEN", "value": token}]));
        let live = pod(json!([{"name": "TOKEN", "value": "live-token"}, {"name": "LAST", "value": "something"}]));
        let mut objects = [rendered("first-token")];
        keep(&mut objects, &[rendered("other-words")], &[(live.id(), live)].into(), false);
        assert_eq!(objects[0], rendered("live-token"));
    }

    #[test]
    fn a_made_up_name_stays_unless_it_is_a_jobs() {
        let rendered = |suffix: &str, of_job: &str| {
            let mut job = Object::new("batch/v1", "Job", "n", &format!("run-{of_job}"));
            job.set(&["spec", "secretName"], format!("login-{suffix}"));
            [secret(&format!("login-{suffix}"), json!({})), job]
        };
        let mut objects = rendered("aaaa", "aaaa");
        let mut again = rendered("bbbb", "bbbb");
        keep_names(&mut objects, &mut again, &rendered("cccc", "cccc").iter().map(Object::id).collect());
        assert_eq!([objects, again], [rendered("cccc", "aaaa"), rendered("cccc", "aaaa")]);
    }
}
