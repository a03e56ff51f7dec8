//! How the control plane's programs are set up: `oidc`, `encryption`, `auditPolicy` and `extraArgs`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    nodes::{Given, given},
    values,
};
use crate::{
    config::{
        preset::{Flags, Program},
        reader::{Field, Section},
    },
    manifest::{
        encryption::{DECRYPTING, ENCRYPTING},
        quoting,
    },
    yaml,
};

pub const KEYS: [&str; 4] = ["oidc", "encryption", "auditPolicy", "extraArgs"];
const OIDC_FLAGS: [(&str, &str); 6] = [
    ("issuerURL", "oidc-issuer-url"),
    ("clientID", "oidc-client-id"),
    ("usernameClaim", "oidc-username-claim"),
    ("usernamePrefix", "oidc-username-prefix"),
    ("groupsClaim", "oidc-groups-claim"),
    ("groupsPrefix", "oidc-groups-prefix"),
];
const AUDIT_LEVELS: [&str; 4] = ["None", "Metadata", "Request", "RequestResponse"];

#[derive(Default)]
pub struct Components {
    pub oidc: Option<Given<Oidc>>,
    pub encryption: Option<Given<Encryption>>,
    pub audit_policy: Option<Given<Value>>,
    pub extra_args: Option<Given<BTreeMap<Program, Flags>>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Oidc {
    pub flags: Flags,
    /// The certificates that the issuer's own is checked against.
    pub ca: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Encryption {
    On,
    /// Reads encrypted Secrets, and writes plain ones. A running cluster passes through this in either direction.
    DecryptOnly,
}

impl Encryption {
    /// The key of the Secret that has its configuration.
    pub fn secret_key(self) -> &'static str {
        if self == Self::On { ENCRYPTING } else { DECRYPTING }
    }

    /// Why API servers that use the Secret's key `used` cannot go to `wanted`. `is_settled` says that all of them use it.
    pub fn refusal(used: Option<&str>, wanted: Option<Self>, is_settled: bool) -> Option<&'static str> {
        match (used, wanted) {
            (Some(_), None) => {
                Some("the cluster may hold encrypted Secrets, which it could no longer read; use decryptOnly")
            }
            (None, Some(Self::On)) => Some(
                "the old API servers could not read what the new ones write; provision with decryptOnly first, and then with true",
            ),
            (Some(DECRYPTING), Some(Self::On)) if !is_settled => {
                Some("not every API server has the key yet; let a run with decryptOnly finish first")
            }
            _ => None,
        }
    }
}

impl Components {
    pub fn read(control_plane: &Section<'_>) -> Self {
        Self {
            oidc: given(control_plane, "oidc", |field| Some(oidc(field))),
            encryption: given(control_plane, "encryption", encryption),
            audit_policy: given(control_plane, "auditPolicy", audit_policy),
            extra_args: given(control_plane, "extraArgs", |field| Some(extra_args(field))),
        }
    }
}

fn oidc(field: &Field<'_>) -> Oidc {
    let entry = field.section();
    entry.require("clientID", "kubernetes");
    if let Some(field) = entry.require("issuerURL", "https://login.example.test") {
        let is_valid = |url: url::Url| url.scheme() == "https" && url.query().or(url.fragment()).is_none();
        let url = field.text().and_then(|text| url::Url::parse(text).ok());
        field.check(url.is_some_and(is_valid).then_some(()).ok_or("expected an https:// URL with no query"));
    }
    let flag = |(key, flag): (&str, &str)| {
        let field = entry.get(key)?;
        let text = entry.text(key)?;
        let is_plain = !text.is_empty() && !quoting::is_jinja(text) && !text.contains(char::is_control);
        field.check(is_plain.then(|| (flag.into(), Some(text.into()))).ok_or("expected one line, with no `{{` in it"))
    };
    let ca = entry.non_empty("ca").and_then(|ca| ca.check(values::certificates(&values::public_text(ca)?)));
    Oidc { flags: OIDC_FLAGS.into_iter().filter_map(flag).collect(), ca }
}

fn encryption(field: &Field<'_>) -> Option<Encryption> {
    let text = field.text()?.trim();
    match yaml::boolean(text) {
        Some(is_on) => is_on.then_some(Encryption::On),
        None if text == "decryptOnly" => Some(Encryption::DecryptOnly),
        None => field.check(Err("expected true, false or decryptOnly")),
    }
}

/// A policy in place, or the text of one.
fn audit_policy(field: &Field<'_>) -> Option<Value> {
    let policy = match field.is_mapping() && !values::is_reference(field) {
        true => field.value()?,
        false => field.check(yaml::from_str(&values::public_text(field)?))?,
    };
    field.check(complete_policy(policy))
}

/// An API server does not start with a policy that it cannot read.
fn complete_policy(mut policy: Value) -> Result<Value> {
    let rules = policy["rules"].as_array().map_or(&[][..], Vec::as_slice);
    ensure!(!rules.is_empty(), "expected a policy, as in {{rules: [{{level: Metadata}}]}}, or {{fromFile: PATH}}");
    for (index, rule) in rules.iter().enumerate() {
        let is_known = AUDIT_LEVELS.iter().any(|level| rule["level"] == *level);
        ensure!(is_known, "rules[{index}].level: expected one of {}", AUDIT_LEVELS.join(", "));
    }
    json_patch::merge(&mut policy, &json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy"}));
    Ok(policy)
}

/// By program. A flag that stands by itself is the API server's.
fn extra_args(field: &Field<'_>) -> BTreeMap<Program, Flags> {
    let mut all: BTreeMap<Program, Flags> = BTreeMap::new();
    for (key, field) in field.entries() {
        let (program, flags) = match serde_json::from_value(key.into()) {
            Ok(program) => (program, field.entries()),
            Err(_) if field.is_mapping() => {
                field.problem("unknown program; expected apiServer, controllerManager, scheduler, etcd or kubelet");
                continue;
            }
            Err(_) => (Program::ApiServer, vec![(key, field)]),
        };
        for (name, field) in flags {
            if name.starts_with('-') || name.contains(['=', ' ']) {
                field.problem("write a flag as `name: value`, with no dashes before its name");
            }
            let value = if field.node.is_null() { None } else { field.text().map(str::to_owned) };
            all.entry(program).or_default().insert(name.into(), value);
        }
    }
    all
}
