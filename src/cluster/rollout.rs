//! Whether a cluster's machines are the ones that its objects now describe. Pure functions.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{
    capi,
    k8s::Seen,
    manifest::{
        Object, ObjectId,
        references::{self, Reference},
    },
    render::class::REVISION,
};

pub const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
pub const POOL_NAME: &str = "cluster.x-k8s.io/pool-name";
/// What a MachineSet differs from its MachineDeployment in, when its machines are to be replaced.
const IDENTITY: [&str; 4] = ["infrastructureRef/name", "bootstrap/configRef/name", "version", "failureDomain"];

/// The pools that are about to be removed. Their state, failed or not, holds nothing up.
#[derive(Clone, Default)]
pub struct Leaving {
    pub pools: BTreeSet<ObjectId>,
    /// A topology's entries, each as the label that its objects carry.
    pub entries: Vec<(&'static str, String)>,
}

impl Leaving {
    pub fn includes(&self, object: &Object) -> bool {
        let is_of = |pool: &ObjectId| {
            let label = if pool.kind == "MachinePool" { POOL_NAME } else { DEPLOYMENT_NAME };
            object.id() == *pool || object.label(label) == Some(&pool.name)
        };
        self.pools.iter().any(is_of) || self.entries.iter().any(|(label, name)| object.label(label) == Some(name))
    }
}

fn owner<'a>(object: &Object, seen: &'a Seen) -> Option<&'a Object> {
    let owner = object
        .items("/metadata/ownerReferences")
        .iter()
        .find(|owner| owner["controller"] == true || owner["kind"] == "MachineDeployment")?;
    let group = owner["apiVersion"].as_str()?.split_once('/')?.0;
    seen.get(&ObjectId::new(group, owner["kind"].as_str()?, object.namespace(), owner["name"].as_str()?))
}

/// The control plane, deployment or pool that a Machine belongs to.
fn maker<'a>(machine: &Object, seen: &'a Seen) -> Option<&'a Object> {
    let direct = owner(machine, seen)?;
    Some(owner(direct, seen).filter(|_| direct.kind() == "MachineSet").unwrap_or(direct))
}

/// The major and minor numbers of a version. Managed control planes leave out the third, or add a suffix.
pub fn series(version: &str) -> Option<(u64, u64)> {
    let mut numbers = version.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn is_unseen(object: &Object) -> bool {
    object.number("/status/observedGeneration").is_some_and(|seen| Some(seen) < object.number("/metadata/generation"))
}

fn differs_from_maker(machine: &Object, seen: &Seen) -> bool {
    let Some((direct, maker)) = owner(machine, seen).zip(maker(machine, seen)) else { return false };
    if direct.kind() == "MachineSet" {
        let pointers = IDENTITY.map(|field| format!("/spec/template/spec/{field}"));
        return pointers.iter().any(|pointer| direct.text(pointer) != maker.text(pointer));
    }
    let says_so = capi::standard_condition(machine, "UpToDate").is_some_and(|condition| condition["status"] == "False");
    says_so || maker.has("/spec/version") && machine.text("/spec/version") != maker.text("/spec/version")
}

/// Whether a Machine is due to be replaced, or may turn out to be once its controllers have caught up.
pub fn may_be_replaced(machine: &Object, cluster: &Object, class_revision: Option<&str>, seen: &Seen) -> bool {
    let is_behind = |maker: &Object| {
        is_unseen(maker) || class_revision.is_some_and(|wanted| maker.annotation(REVISION) != Some(wanted))
    };
    differs_from_maker(machine, seen)
        || maker(machine, seen).is_some_and(is_behind)
        || cluster.has("/spec/topology") && is_unseen(cluster)
}

/// Why core has yet to carry a topology over to the control plane and the pools, if it has.
pub fn topology_obstacle(cluster: &Object) -> Option<String> {
    cluster.has("/spec/topology").then_some(())?;
    let condition = capi::standard_condition(cluster, "TopologyReconciled").unwrap_or(&Value::Null);
    let is_current = condition["observedGeneration"]
        .as_u64()
        .map_or(!is_unseen(cluster), |seen| Some(seen) >= cluster.number("/metadata/generation"));
    let is_done =
        condition["status"] == "True" || condition["reason"].as_str().is_some_and(|reason| reason.contains("Deferred"));
    let words = condition["message"].as_str().unwrap_or_default().split_whitespace().filter(|word| *word != "*");
    let message = Some(words.collect::<Vec<_>>().join(" ")).filter(|message| !message.is_empty() && is_current);
    (!(is_current && is_done)).then(|| {
        format!("{}: {}", cluster.id(), message.unwrap_or_else(|| "core has not acted on its topology yet".into()))
    })
}

/// Why a control plane, deployment or pool has not finished changing, if it has not.
pub fn obstacle(maker: &Object, class_revision: Option<&str>, seen: &Seen) -> Option<String> {
    let strategy = ["/spec/rollout/strategy/type", "/spec/strategy/type"].map(|pointer| maker.text(pointer));
    if capi::is_paused(maker) || strategy.contains(&"OnDelete") {
        return None;
    }
    let own: Vec<&Object> = seen
        .of_kind("Machine")
        .filter(|machine| self::maker(machine, seen).is_some_and(|found| found.id() == maker.id()))
        .collect();
    let existing =
        (own.len() as u64).max(maker.number("/status/replicas").filter(|_| maker.kind() == "MachinePool").unwrap_or(0));
    let counted =
        ["/status/upToDateReplicas", "/status/updatedReplicas"].iter().find_map(|pointer| maker.number(pointer));
    let behind = counted
        .filter(|_| maker.group() == capi::CONTROL_PLANE_GROUP)
        .map_or(0, |current| maker.number("/status/replicas").unwrap_or(0).saturating_sub(current));
    let outdated = behind.max(own.iter().filter(|machine| differs_from_maker(machine, seen)).count() as u64);
    let state = match maker.number("/spec/replicas") {
        _ if is_unseen(maker) || class_revision.is_some_and(|wanted| maker.annotation(REVISION) != Some(wanted)) => {
            "its controller has not seen the change yet".into()
        }
        _ if outdated > 0 => format!("{outdated} of {existing} Machines are yet to be replaced"),
        Some(wanted) if existing > wanted => format!("{existing} Machines exist, and {wanted} are wanted"),
        _ if lags(maker) => format!("it still runs {}", maker.text("/status/version")),
        _ => return None,
    };
    Some(format!("{}: {}", maker.id(), capi::explain(&state, maker)))
}

/// A managed control plane chooses its own patch release, so only the minor version counts.
fn lags(control_plane: &Object) -> bool {
    let [running, wanted] = ["/status/version", "/spec/version"].map(|pointer| series(control_plane.text(pointer)));
    running.is_some() && running < wanted
}

/// Whether a live control plane is yet to get to a version, or to finish getting there.
pub fn is_upgrading(control_plane: &Object, version: &str) -> bool {
    let running = control_plane.text("/status/version");
    control_plane.text("/spec/version") != version
        || lags(control_plane)
        || crate::render::manifests::makes_machines(control_plane) && !running.is_empty() && running != version
}

/// The templates that a MachineSet could still make a Machine from.
pub fn templates_in_use(seen: &Seen) -> Vec<Reference> {
    let active = seen.of_kind("MachineSet").filter(|set| set.number("/spec/replicas") != Some(0));
    active.flat_map(|set| references::within(&set["spec"])).collect()
}
