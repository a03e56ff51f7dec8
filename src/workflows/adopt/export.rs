//! From live objects to manifests: without what controllers have written, and with variables for what is secret. Pure.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    capi,
    manifest::{Object, references},
    secrets,
};

const VERSION_FIELDS: [&str; 4] =
    ["/spec/version", "/spec/template/spec/version", "/spec/topology/version", "/spec/kubernetesVersion"];
/// The fields that hold a file or a script.
const CONTENT_KEYS: [&str; 6] = ["content", "additionalConfig", "userData", "customData", "cloudInit", "auth"];
/// They take no credential.
const HARMLESS_PROGRAMS: [&str; 9] =
    ["chmod", "chown", "hostname", "hostnamectl", "mkdir", "modprobe", "swapoff", "sysctl", "systemctl"];

#[derive(Default)]
pub struct Export {
    pub objects: Vec<Object>,
    /// The control plane's.
    pub version: Option<String>,
    pub replicas: Option<u64>,
    /// By the name of their variables.
    pub secrets: BTreeMap<String, String>,
}

/// Unlike [`Object::mark_secret_values`], it passes over a user's name, which objects hold in the open.
pub fn mark_credentials(secret: &Object) {
    let keys = secret["data"].as_object().into_iter().flatten().map(|(key, _)| key);
    keys.filter(|key| secrets::is_sensitive_name(key))
        .filter_map(|key| secret.secret_text(key))
        .for_each(|text| secrets::mark(&text));
}

/// A manager that writes an object's status or holds it with a finalizer is its controller.
fn is_of_a_controller(entry: &Value, live: &Object) -> bool {
    let shows_it = |other: &Value| {
        let metadata = &other["fieldsV1"]["f:metadata"];
        other["subresource"] == "status"
            || metadata["f:finalizers"].is_object()
            || metadata["f:ownerReferences"].is_object()
    };
    let is_a_tool = entry["manager"].as_str().is_some_and(|name| name.starts_with("kubectl") || name.ends_with("ctl"));
    !is_a_tool && live.managed_fields().iter().any(|other| other["manager"] == entry["manager"] && shows_it(other))
}

/// Whether an entry of `managedFields` has only what the export has too.
pub fn is_of_a_person(entry: &Value, live: &Object) -> bool {
    let metadata = &entry["fieldsV1"]["f:metadata"];
    entry["manager"].as_str().is_some_and(|name| name.starts_with("kubectl"))
        && entry["apiVersion"] == live.api_version()
        && metadata["f:finalizers"].is_null()
        && metadata["f:ownerReferences"].is_null()
}

/// Each list has the `fieldsV1` at this place. Applying a controller's field would undo its next change.
fn drop_fields_of_controllers(value: &mut Value, controllers: &[&Value], others: &[&Value]) {
    let Value::Object(fields) = value else { return };
    fields.retain(|key, field| {
        let [controllers, others] =
            [controllers, others].map(|all| Vec::from_iter(all.iter().filter_map(|it| it.get(format!("f:{key}")))));
        drop_fields_of_controllers(field, &controllers, &others);
        let has_rest =
            field.as_object().is_some_and(|rest| !rest.is_empty()) && controllers.iter().any(|it| **it != json!({}));
        controllers.is_empty() || !others.is_empty() || has_rest
    });
}

fn as_written(live: &Object) -> Object {
    let mut object = live.without_server_fields();
    let (controllers, others): (Vec<&Value>, Vec<&Value>) =
        live.managed_fields().iter().partition(|it| is_of_a_controller(it, live));
    let [controllers, others] =
        [controllers, others].map(|all| Vec::from_iter(all.into_iter().map(|entry| &entry["fieldsV1"])));
    // If nobody else has any of its spec, the names of the managers tell nothing.
    if others.iter().any(|fields| fields["f:spec"].is_object()) {
        drop_fields_of_controllers(object.value_mut(), &controllers, &others);
    }
    let _ = ["ownerReferences", "finalizers", "generateName"].map(|key| object.remove_metadata(key));
    for key in ["kubectl.kubernetes.io/last-applied-configuration", capi::MOVED_FROM] {
        object.remove_annotation(key);
    }
    if object["metadata"]["annotations"] == json!({}) {
        object.remove_metadata("annotations");
    }
    object
}

/// One call of such a program, with nothing that a shell would make more of.
fn is_harmless_command(command: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " -_./:\"'{}".contains(letter);
    let program = command.split(' ').next().unwrap_or_default();
    HARMLESS_PROGRAMS.contains(&program) && command.chars().all(is_plain)
}

/// No rule finds every secret in a file or a command, so those count as one unless they are known not to be.
fn may_be_secret(key: &str, text: &str, is_named_secret: bool) -> bool {
    let is_content = CONTENT_KEYS.contains(&key) || text.trim().contains('\n');
    // A ClusterClass takes commands through variables of any name.
    let may_be_command = key.ends_with("Commands") || key == "value" && text.contains(' ') || text.contains(" -");
    let is_command = may_be_command && !is_harmless_command(text);
    // Such a key may only name a Secret.
    let is_credential = secrets::is_sensitive_name(key) && !key.to_lowercase().ends_with("secret");
    let decoded = BASE64_STANDARD.decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let has_secret_form = |text: &str| secrets::scrub(text) != text || text.contains("Bearer ");
    !text.trim().is_empty()
        && (is_content
            || is_command
            || is_credential
            || key == "value" && is_named_secret
            || has_secret_form(text)
            || decoded.as_deref().is_some_and(has_secret_form))
}

impl Export {
    /// The Cluster comes first.
    pub fn of(live: &[Object]) -> Self {
        let mut export = Self::default();
        let Some(cluster) = live.first() else { return export };
        let control_plane = live.iter().find(|object| Some(object.id()) == capi::control_plane_of(cluster));
        let (sized, size) =
            control_plane.map_or((cluster, "/spec/topology/controlPlane/replicas"), |it| (it, "/spec/replicas"));
        let version = VERSION_FIELDS.iter().find_map(|field| sized.pointer(field)?.as_str());
        // The variable is always spelt in full.
        let version =
            version.filter(|text| text.parse::<crate::version::Version>().is_ok_and(|it| it.to_string() == *text));
        export.version = version.map(str::to_owned);
        for original in live {
            let mut object = as_written(original);
            export.hide_secrets("", object.value_mut(), false);
            for field in VERSION_FIELDS {
                if let Some(value) =
                    object.value_mut().pointer_mut(field).filter(|value| version.is_some() && value.as_str() == version)
                {
                    *value = "${KUBERNETES_VERSION}".into();
                }
            }
            if let Some(value) = object.value_mut().pointer_mut(size)
                && original.id() == sized.id()
            {
                export.replicas = std::mem::replace(value, "${CONTROL_PLANE_MACHINE_COUNT}".into()).as_u64();
            }
            export.objects.push(object);
        }
        export
    }

    /// It also keeps any other `$` from being read as a variable.
    pub fn hide_secrets(&mut self, key: &str, value: &mut Value, is_named_secret: bool) {
        match value {
            Value::String(text) if may_be_secret(key, text, is_named_secret) => {
                // In quotes, YAML reads it back as it was, with its last newline. A name that says "secret" forbids that.
                let is_plain =
                    text.starts_with(char::is_alphabetic) && !text.contains(char::is_whitespace) && text.len() > 5;
                let (prefix, content) =
                    if is_plain { ("SECRET", text.clone()) } else { ("QUOTED", json!(text).to_string()) };
                let known = self.secrets.iter().find(|(_, known)| **known == content).map(|(name, _)| name.clone());
                let name = known.unwrap_or_else(|| format!("{prefix}_{}", self.secrets.len() + 1));
                *text = format!("${{{name}}}");
                self.secrets.insert(name, content);
            }
            Value::String(_) => references::visit_texts(value, |text| *text = text.replace('$', "$$")),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_secrets(key, item, is_named_secret)),
            Value::Object(fields) => {
                let is_named_secret =
                    fields.get("name").and_then(Value::as_str).is_some_and(secrets::is_sensitive_name);
                fields.iter_mut().for_each(|(key, field)| self.hide_secrets(key, field, is_named_secret));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
#[test]
fn no_file_or_command_stays_in_the_manifests_unless_it_is_known_to_be_harmless() {
    let key = BASE64_STANDARD.encode("-----BEGIN PRIVATE KEY-----\nplanted\n-----END PRIVATE KEY-----");
    let commands = [
        "curl -H 'Authorization: Bearer planted' https://a.test",
        "tailscale up --authkey planted",
        "mkdir /a && login planted",
        "hostnamectl set-hostname \"{{ ds.meta_data.hostname }}\"",
    ];
    let files =
        json!([{"path": "/a/config.json", "content": r#"{"auths": {"a": {"auth": "planted"}}}"#}, {"content": key}]);
    let variables = json!([{"name": "a", "value": key}, {"name": "b", "value": ["login planted"]}]);
    let spec = json!({"preKubeadmCommands": commands, "files": files, "variables": variables});
    let export = Export::of(&[json!({"kind": "Cluster", "metadata": {"name": "a"}, "spec": spec}).into()]);
    let text = export.objects[0].to_string();
    assert!(!text.contains("planted") && !text.contains(&key), "{text}");
    assert!(text.contains("hostnamectl set-hostname") && text.contains("/a/config.json"), "{text}");
    assert_eq!(export.secrets.len(), 6);
}
