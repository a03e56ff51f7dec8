//! The settings that keep a kubeadm control plane's certificates from ending. None of them replaces a machine early.

use anyhow::Result;
use serde_json::Value;

use crate::{
    capi,
    certificates::DUE_DAYS,
    cluster::{ClusterRecord, rollout::series},
    k8s::Reason,
    management::{Management, Presence},
    manifest::{Object, references},
    render::{kubeadm, manifests::ClusterManifests},
};

/// The most that Cluster API allows.
const DAYS: i64 = 1095;
/// The first whose kubeadm has the setting.
const FIRST_KUBERNETES: (u64, u64) = (1, 31);
const VALIDITY: &str = "/kubeadmConfigSpec/clusterConfiguration/certificateValidityPeriodDays";
const CA_VALIDITY: &str = "/kubeadmConfigSpec/clusterConfiguration/caCertificateValidityPeriodDays";

/// A template from `manifests` may serve other clusters too.
pub fn control_plane_in(manifests: &ClusterManifests) -> Option<&Object> {
    let is_own_template = |object: &&Object| manifests.is_from_template && kubeadm::is_control_plane(object.kind());
    let own = manifests.control_plane().or_else(|| manifests.objects().find(is_own_template));
    own.filter(|object| kubeadm::is_control_plane(object.kind()))
}

fn is_template(object: &Object) -> bool {
    object.kind().ends_with("Template")
}

fn in_spec(object: &Object, field: &str) -> String {
    format!("{}{field}", if is_template(object) { "/spec/template/spec" } else { "/spec" })
}

fn number(object: &Object, field: &str) -> Option<i64> {
    object.pointer(&in_spec(object, field)).and_then(Value::as_i64)
}

fn with(object: &Object, field: &str, days: i64) -> Object {
    let mut changed = object.clone();
    *references::place(changed.value_mut(), &in_spec(object, field)) = days.into();
    changed
}

/// The field that has the provider itself replace a machine whose certificates are due.
fn rollout_field(object: &Object) -> &'static str {
    match kubeadm::is_v1beta1(object.api_version()) {
        true => "/rolloutBefore/certificatesExpiryDays",
        false => "/rollout/before/certificatesExpiryDays",
    }
}

/// What the file itself says stays. `cluster` is the live one.
pub async fn extend(
    management: &Management,
    manifests: &mut ClusterManifests,
    cluster: Option<&Object>,
    record: &ClusterRecord,
) -> Result<()> {
    let Some(mut wanted) = control_plane_in(manifests).cloned() else { return Ok(()) };
    let live_id = cluster.and_then(capi::control_plane_of).or(capi::control_plane_of(&manifests.cluster));
    let live = match live_id {
        Some(id) if management.presence != Presence::Absent => management.client().get(&id).await?,
        _ => None,
    };
    // One that is only borrowed is never written.
    if live.as_ref().is_some_and(|live| !is_template(&wanted) && !record.owns(live)) {
        return Ok(());
    }

    if number(&wanted, VALIDITY).is_none() {
        let lasting = with(&wanted, VALIDITY, DAYS);
        let is_wanted = match &live {
            // Adding or removing it would replace every machine.
            Some(live) => number(live, VALIDITY) == Some(DAYS),
            None => is_supported(management, manifests, &lasting).await,
        };
        if is_wanted {
            wanted = lasting;
        }
    }
    // No controller runs between two commands on the embedded plane, nor for a built-in platform.
    let is_to_pivot = management.config().is_some_and(|config| config.is_self_managed);
    let is_watched = (management.kind.always_runs() || is_to_pivot) && management.platform().has_provider();
    // A changed template would be a changed class, which an existing cluster has not asked for.
    let is_new_to_it = is_template(&wanted) && live.is_some_and(|live| number(&live, rollout_field(&live)).is_none());
    let has_room = number(&wanted, VALIDITY).is_none_or(|days| days > 2 * DUE_DAYS);
    if is_watched && !is_new_to_it && has_room && number(&wanted, rollout_field(&wanted)).is_none() {
        wanted = with(&wanted, rollout_field(&wanted), DUE_DAYS);
    }
    let id = wanted.id();
    manifests.objects_mut().filter(|object| object.id() == id).for_each(|object| object.clone_from(&wanted));
    Ok(())
}

async fn is_supported(management: &Management, manifests: &ClusterManifests, lasting: &Object) -> bool {
    let version = if is_template(lasting) {
        manifests.cluster.text("/spec/topology/version")
    } else {
        lasting.text("/spec/version")
    };
    if series(version) < Some(FIRST_KUBERNETES) || number(lasting, CA_VALIDITY).is_some_and(|days| days < DAYS) {
        return false;
    }
    // An older provider lacks the field. Any other refusal is for the checks that follow.
    management.presence == Presence::Absent
        || !management.client().dry_run(lasting).await.is_err_and(|error| error.reason == Reason::UnknownField)
}
