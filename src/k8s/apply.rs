//! Server-side apply: of one object, of one only if it differs, and of many in dependency order.

use futures::future::try_join_all;
use http::Method;
use serde_json::Value;

use super::{
    ApiError, Client,
    client::FOR_A_WEBHOOK,
    objects::MANAGER,
    request::{JSON, NO_VERSION, Request},
};
use crate::{
    capi,
    files::sha256,
    manifest::{self, MergePatch, Object},
    retry::{retry, when},
};

/// Holds a hash of what was last applied. The live object alone cannot show that a field was dropped from the file.
pub const FINGERPRINT: &str = "ctl.cluster.x-k8s.io/applied";
/// The cluster that an object was made for, as `NAMESPACE/CLUSTER`.
pub const OWNER: &str = "ctl.cluster.x-k8s.io/owner";
const APPLY_PATCH: &str = "application/apply-patch+yaml";

/// Whether work has changed anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    #[default]
    None,
    Changed,
}

impl Effect {
    pub fn between(before: Option<&Object>, after: &Object) -> Self {
        (before.map(Object::resource_version) != Some(after.resource_version())).into()
    }
}

impl From<bool> for Effect {
    fn from(changed: bool) -> Self {
        if changed { Self::Changed } else { Self::None }
    }
}

impl FromIterator<Effect> for Effect {
    fn from_iter<T: IntoIterator<Item = Self>>(changes: T) -> Self {
        changes.into_iter().max().unwrap_or_default()
    }
}

impl Client {
    /// Applies an object, taking over any field that it sets. Only the resulting metadata comes back.
    pub async fn apply(&self, object: &Object) -> Result<Object, ApiError> {
        Ok(self.send(&self.apply_request(for_apply(object), "", MANAGER).await?).await?.into())
    }

    pub async fn apply_status(&self, object: &Object, status: Value) -> Result<(), ApiError> {
        let mut update = Object::new(object.api_version(), object.kind(), object.namespace(), object.name());
        update.set(&["status"], status);
        self.send(&self.apply_request(update, "/status", MANAGER).await?).await.map(drop)
    }

    /// Has the server validate an object, webhooks included, and store nothing.
    pub async fn dry_run(&self, object: &Object) -> Result<(), ApiError> {
        self.send(&self.dry_run_request(object).await?).await.map(drop)
    }

    /// Does not wait for a webhook that is down.
    pub async fn dry_run_once(&self, object: &Object) -> Result<(), ApiError> {
        let request = self.dry_run_request(object).await?;
        retry(FOR_A_WEBHOOK, when(ApiError::is_webhook_down), || self.send_once(&request)).await.map(drop)
    }

    /// The object as applying it would leave it.
    pub async fn preview(&self, object: &Object) -> Result<Object, ApiError> {
        Ok(self.send(&Request { accept: JSON, ..self.dry_run_request(object).await? }).await?.into())
    }

    /// Applies objects whatever is there, in dependency order.
    pub async fn apply_all<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> anyhow::Result<Effect> {
        self.in_order(objects, |object| async move { self.apply(object).await.map(|_| Effect::Changed) }).await
    }

    /// Applies an object unless the live one already says all that it says.
    pub async fn converge(&self, object: &Object) -> Result<Effect, ApiError> {
        let live = self.get_like(object).await?;
        let Some(update) = Self::update_for(object, live.as_ref()) else { return Ok(Effect::None) };
        Ok(Effect::between(live.as_ref(), &self.apply(&update).await?))
    }

    /// Applies only over what was read: that very object, or none. Anything else is a conflict.
    pub async fn apply_over(&self, update: &Object, live: Option<&Object>) -> Result<Object, ApiError> {
        let request = self.apply_request(only_over(update, live), "", MANAGER).await?;
        let applied = Object::from(self.send(&request).await?);
        // `wake` puts the bounds back by a patch, and an apply removes only what an apply has set.
        if live.is_some_and(has_our_bounds) && !capi::is_autoscaled(update) && capi::is_autoscaled(&applied) {
            let patch =
                MergePatch::default().annotation(capi::AUTOSCALER_MIN, None).annotation(capi::AUTOSCALER_MAX, None);
            self.patch(&update.id(), &patch).await?;
        }
        Ok(applied)
    }

    /// Whether the live object has every value that this one sets.
    pub fn is_satisfied(object: &Object, live: &Object) -> bool {
        let Some(mut update) = Self::update_for(object, Some(live)) else { return true };
        update.remove_annotation(FINGERPRINT);
        is_contained(&for_apply(&update), live)
    }

    /// What [`Self::converge`] would send, given the live object.
    pub fn update_for(object: &Object, live: Option<&Object>) -> Option<Object> {
        let mut update = object.clone();
        update.set_annotation(FINGERPRINT, &sha256(object.to_string())[..32]);
        // The server keeps no `stringData`, so it could never be compared.
        update.encode_string_data();
        let Some(live) = live else { return Some(update) };
        drop_placeholders(update.value_mut(), live);
        let is_unchanged = update.annotation(FINGERPRINT) == live.annotation(FINGERPRINT);
        if object.group().ends_with(".cluster.x-k8s.io") {
            keep_defaults(update.value_mut(), live, is_unchanged);
        }
        if is_unchanged && object.group().ends_with(capi::GROUP) {
            keep_versions_of_references(update.value_mut(), live);
        }
        // Leaving the field out would not do: if we are its only manager, applying would remove it.
        if (capi::is_autoscaled(object) || capi::is_autoscaled(live) && !has_our_bounds(live))
            && object.has("/spec/replicas")
            && live.has("/spec/replicas")
        {
            update.set(&["spec", "replicas"], live["spec"]["replicas"].clone());
        }
        (!is_contained(&for_apply(&update), live)).then_some(update)
    }

    /// Writes objects with `write`, concurrently where their order allows.
    ///
    /// A CRD is awaited only if one of the objects is of its kind: the server establishes them one by one, and slowly.
    pub async fn in_order<'a, F, E>(
        &self,
        objects: impl IntoIterator<Item = &'a Object>,
        write: impl Fn(&'a Object) -> F,
    ) -> anyhow::Result<Effect>
    where
        F: Future<Output = Result<Effect, E>>,
        anyhow::Error: From<E>,
    {
        let objects: Vec<&Object> = objects.into_iter().collect();
        let mut change = Effect::None;
        for wave in manifest::waves(objects.iter().copied(), |object| object.id()) {
            change = change.max(try_join_all(wave.iter().map(|object| write(object))).await?.into_iter().collect());
            self.until_established(crds_in_use(wave, &objects)).await?;
        }
        Ok(change)
    }

    /// Converges objects in dependency order, and leaves every CRD among them ready for use.
    pub async fn converge_all<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> anyhow::Result<Effect> {
        let objects: Vec<&Object> = objects.into_iter().collect();
        let change = self.in_order(objects.iter().copied(), |object| self.converge(object)).await?;
        self.until_established(objects.into_iter().filter(|object| object.is_crd())).await?;
        Ok(change)
    }

    async fn dry_run_request(&self, object: &Object) -> Result<Request, ApiError> {
        self.apply_request(for_apply(object), "", &format!("{MANAGER}&dryRun=All")).await
    }

    /// Takes the object, so that only its text is held while the request waits for its turn. `options` name the manager.
    pub(super) async fn apply_request(
        &self,
        object: Object,
        subresource: &str,
        options: &str,
    ) -> Result<Request, ApiError> {
        let path = self.resource(object.api_version(), object.kind()).await?.path(object.namespace(), object.name());
        // An apply refuses a CRD's unknown fields anyway, and `Strict` has the server parse its megabytes twice.
        let validation = if object.is_crd() { "Ignore" } else { "Strict" };
        let path = format!("{path}{subresource}?{options}&force=true&fieldValidation={validation}");
        let action = format!("apply {}", object.id());
        Ok(Request::write(action, Method::PATCH, path, APPLY_PATCH, &object).for_metadata())
    }
}

/// The CRDs that any of `objects` is an instance of.
pub fn crds_in_use<'a>(candidates: impl IntoIterator<Item = &'a Object>, objects: &[&Object]) -> Vec<&'a Object> {
    candidates.into_iter().filter(|crd| crd.is_crd() && objects.iter().any(|object| crd.defines(object))).collect()
}

/// The body of a write that succeeds only over this very object, or over none.
pub(super) fn only_over(update: &Object, live: Option<&Object>) -> Object {
    let mut body = for_apply(update);
    match live {
        Some(live) => body.set(&["metadata", "uid"], live.uid()),
        None => body.set(&["metadata", "resourceVersion"], NO_VERSION),
    }
    body
}

/// Leaves out what the server and its controllers own, so that applying never undoes their work.
pub fn for_apply(object: &Object) -> Object {
    let mut object = object.without_server_fields();
    if object.has("/aggregationRule") {
        object.remove("", "rules");
    }
    // Generated manifests hold an encoded newline where a CA will be injected.
    for config in object.client_configs_mut() {
        config.retain(|key, value| key != "caBundle" || !matches!(value.as_str(), Some("" | "Cg==")));
    }
    object
}

/// Whether we set the autoscaler's annotations, in which case applying an object without them ends the autoscaling.
fn has_our_bounds(live: &Object) -> bool {
    let ours = live.managed_fields().iter().filter(|entry| entry["manager"] == "ctl");
    ours.map(|entry| &entry["fieldsV1"]["f:metadata"]["f:annotations"])
        .any(|fields| fields.get(format!("f:{}", capi::AUTOSCALER_MIN)).is_some())
}

/// Takes the live value for each empty text that a provider's webhook has filled in, and may hold immutable.
///
/// If the object has changed, the user may have emptied the field. It then counts only if it is known to be filled in.
fn keep_defaults(wanted: &mut Value, live: &Value, is_unchanged: bool) {
    const FILLED_IN: [&str; 1] = ["sshPublicKey"];
    for (key, value) in wanted.as_object_mut().into_iter().flatten() {
        if *value == "" && live[key].is_string() && (is_unchanged || FILLED_IN.contains(&key.as_str())) {
            *value = live[key].clone();
        }
        keep_defaults(value, &live[key], is_unchanged);
    }
}

/// Core stores a reference without its version, and gives a v1beta1 reader the newest one.
fn keep_versions_of_references(wanted: &mut Value, live: &Value) {
    let group = |reference: &Value| reference["apiVersion"].as_str().map(|it| manifest::group_of(it).to_owned());
    for (key, value) in wanted.as_object_mut().into_iter().flatten() {
        if key.ends_with("Ref") && group(value).is_some() && group(value) == group(&live[key]) {
            value["apiVersion"] = live[key]["apiVersion"].clone();
        }
        keep_versions_of_references(value, &live[key]);
    }
}

/// Drops the `controlPlaneEndpoint: {host: "", port: 0}` of a template once a controller has filled it in.
fn drop_placeholders(wanted: &mut Value, live: &Value) {
    const ENDPOINT: &str = "/spec/controlPlaneEndpoint";
    if let Some((Value::Object(fields), live)) = wanted.pointer_mut(ENDPOINT).zip(live.pointer(ENDPOINT)) {
        fields.retain(|key, value| (*value != "" && *value != 0) || live[key].is_null() || live[key] == *value);
    }
}

/// Whether `live` has every value of `wanted`. The server adds defaults and leaves out zero values.
pub fn is_contained(wanted: &Value, live: &Value) -> bool {
    match (wanted, live) {
        (Value::Null, _) => true,
        (Value::Object(fields), _) => fields.iter().all(|(key, value)| is_contained(value, &live[key])),
        (Value::Array(wanted), Value::Array(live)) => {
            let mut live = live.iter();
            wanted.iter().all(|item| live.any(|candidate| is_contained(item, candidate)))
        }
        (Value::Array(items), Value::Null) => items.is_empty(),
        (_, Value::Null) => *wanted == "" || *wanted == false || *wanted == 0,
        _ => wanted == live,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn applied(object: &Object) -> Object {
        Client::update_for(object, None).unwrap()
    }

    #[test]
    fn defaults_and_filled_placeholders_are_no_reason_to_write() {
        let wanted =
            Object::from(json!({"spec": {"controlPlaneEndpoint": {"host": "", "port": 0}, "list": [{"a": 1}]}}));
        let mut live = applied(&wanted);
        live.set(
            &["spec"],
            json!({"controlPlaneEndpoint": {"host": "lb", "port": 443}, "list": [{"a": 1, "default": 2}]}),
        );
        assert_eq!(Client::update_for(&wanted, Some(&live)), None);
    }

    #[test]
    fn what_a_providers_webhook_has_filled_in_stays_and_what_the_user_has_emptied_goes() {
        let machine = |spec| Object::from(json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1", "spec": spec}));
        let wanted = machine(json!({"sshPublicKey": "", "subnet": ""}));
        let mut live = applied(&wanted);
        live.set(&["spec"], json!({"sshPublicKey": "generated", "subnet": "chosen"}));
        assert_eq!(Client::update_for(&wanted, Some(&live)), None);

        let mut live = applied(&machine(json!({"sshPublicKey": "", "subnet": "given"})));
        live.set(&["spec", "sshPublicKey"], "generated");
        let update = Client::update_for(&wanted, Some(&live)).unwrap();
        assert_eq!(update["spec"], json!({"sshPublicKey": "generated", "subnet": ""}));
    }

    #[test]
    fn a_reference_that_reads_back_in_a_newer_version_is_no_reason_to_write() {
        let reference = json!({"apiVersion": "controlplane.cluster.x-k8s.io/v1beta1", "name": "a"});
        let wanted =
            Object::from(json!({"apiVersion": "cluster.x-k8s.io/v1beta1", "spec": {"controlPlaneRef": reference}}));
        let mut live = applied(&wanted);
        live.set(&["spec", "controlPlaneRef", "apiVersion"], "controlplane.cluster.x-k8s.io/v1beta2");
        assert_eq!(Client::update_for(&wanted, Some(&live)), None);
        live.set(&["spec", "controlPlaneRef", "name"], "b");
        assert!(Client::update_for(&wanted, Some(&live)).is_some());
    }

    #[test]
    fn drift_and_a_dropped_field_are_reasons_to_write() {
        let wanted = Object::from(json!({"spec": {"a": 1, "b": 2}}));
        let mut drifted = applied(&wanted);
        drifted.set(&["spec", "a"], 5);
        assert!(Client::update_for(&wanted, Some(&drifted)).is_some());
        assert_eq!(Client::update_for(&json!({"spec": {"a": ""}}).into(), Some(&drifted)).unwrap()["spec"]["a"], "");
        assert!(Client::update_for(&json!({"spec": {"a": 1}}).into(), Some(&applied(&wanted))).is_some());
    }
}
