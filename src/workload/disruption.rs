//! What draining nodes does to the pods on them. It reads the cluster once, and the rest is pure.

use std::{collections::BTreeMap, fmt};

use anyhow::Result;
use k8s_openapi::{
    api::{
        core::v1::{PersistentVolumeSpec, PodSpec},
        policy::v1::PodDisruptionBudgetSpec,
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use kube::core::{Selector, SelectorExt};
use serde::Serialize;

use super::{Workload, fit};
use crate::{
    capi::Machine,
    manifest::{Object, pods::HOST_NAME, status},
};

/// A node that a change drains.
#[derive(Clone, Default)]
pub struct Drain {
    pub node: String,
    /// If not, its pool shrinks or goes.
    pub is_replaced: bool,
    /// Whether its successor comes before it goes.
    pub surges: bool,
    /// Set where a pool shrinks, as its controller chooses the nodes.
    pub is_uncertain: bool,
    /// Whether Cluster API gives up on the drain after a while, or makes none.
    pub has_time_limit: bool,
    /// Whether the very node returns, with its disk.
    pub comes_back: bool,
}

impl Drain {
    /// For work on a Machine's host. `None` if it has no node.
    pub fn in_place(machine: &Object) -> Option<Self> {
        let machine = Machine::of(machine);
        let has_time_limit = machine.drain_limit().is_some();
        Some(Self {
            node: machine.node()?.into(),
            is_replaced: true,
            comes_back: true,
            has_time_limit,
            ..Self::default()
        })
    }
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Disruption {
    pub node: String,
    pub is_uncertain: bool,
    /// The workloads that serve nothing for a while.
    pub down: Vec<Affected>,
    pub loses_data: Vec<Affected>,
    pub not_recreated: Vec<Affected>,
    pub blocked_by: Vec<Affected>,
    /// Those of `blocked_by` that no waiting gets past.
    #[serde(skip)]
    pub blocked_for_ever: Vec<Affected>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Affected {
    /// As in `Deployment default/web`.
    pub object: String,
    pub reason: String,
}

impl fmt::Display for Affected {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.object, self.reason)
    }
}

fn add(list: &mut Vec<Affected>, object: impl ToString, reason: &str) {
    let affected = Affected { object: object.to_string(), reason: reason.into() };
    if !list.contains(&affected) {
        list.push(affected);
    }
}

struct Pod {
    object: Object,
    spec: PodSpec,
    labels: BTreeMap<String, String>,
    /// The kind of its controller, and how a user knows that.
    controller: Option<(String, String)>,
    is_ready: bool,
}

impl Pod {
    fn new(object: Object) -> Self {
        let controller = object.owners().find(|owner| owner.controller == Some(true)).map(|owner| {
            let hash = object.label("pod-template-hash").map(|hash| format!("-{hash}"));
            let (kind, name) = match hash.and_then(|hash| owner.name.strip_suffix(&hash)) {
                Some(name) if owner.kind == "ReplicaSet" => ("Deployment", name),
                _ => (owner.kind.as_str(), owner.name.as_str()),
            };
            (kind.to_owned(), format!("{kind} {}/{name}", object.namespace()))
        });
        let labels = object.labels();
        Self { spec: object.spec(), is_ready: status::is_ready(&object), labels, controller, object }
    }

    fn node(&self) -> &str {
        self.spec.node_name.as_deref().unwrap_or_default()
    }

    /// By Cluster API's rules.
    fn is_evicted(&self) -> bool {
        self.controller.as_ref().is_none_or(|(kind, _)| kind != "DaemonSet")
            && self.object.annotation("kubernetes.io/config.mirror").is_none()
            && self.object.label("cluster.x-k8s.io/drain").is_none()
    }
}

struct Budget {
    object: Object,
    spec: PodDisruptionBudgetSpec,
    selector: Option<Selector>,
}

impl Budget {
    fn new(object: Object) -> Self {
        let spec: PodDisruptionBudgetSpec = object.spec();
        Self { selector: spec.selector.clone().and_then(|selector| selector.try_into().ok()), spec, object }
    }

    fn covers(&self, pod: &Pod) -> bool {
        pod.object.namespace() == self.object.namespace()
            && self.selector.as_ref().is_some_and(|it| it.matches(&pod.labels))
    }

    /// How many of so many pods must stay ready.
    fn needs(&self, pods: usize) -> usize {
        let scaled = |value: &IntOrString| match value {
            IntOrString::Int(number) => usize::try_from(*number).unwrap_or_default(),
            IntOrString::String(share) => {
                pods.saturating_mul(share.trim_end_matches('%').parse().unwrap_or_default()).div_ceil(100)
            }
        };
        match &self.spec.max_unavailable {
            Some(most) => pods.saturating_sub(scaled(most)),
            None => self.spec.min_available.as_ref().map_or(0, scaled),
        }
    }
}

pub struct Workloads {
    nodes: Vec<Object>,
    pods: Vec<Pod>,
    budgets: Vec<Budget>,
    volumes: Vec<PersistentVolumeSpec>,
}

impl Workloads {
    pub async fn read(workload: &Workload) -> Result<Self> {
        let (nodes, pods, budgets, volumes) = tokio::try_join!(
            workload.nodes(),
            workload.list("Pod", "/api/v1/pods"),
            workload.list("PodDisruptionBudget", "/apis/policy/v1/poddisruptionbudgets"),
            workload.list("PersistentVolume", "/api/v1/persistentvolumes"),
        )?;
        Ok(Self::new([nodes, pods, budgets, volumes].concat()))
    }

    pub fn new(objects: Vec<Object>) -> Self {
        let mut all = Self { nodes: Vec::new(), pods: Vec::new(), budgets: Vec::new(), volumes: Vec::new() };
        for object in objects {
            match object.kind() {
                "Node" => all.nodes.push(object),
                "PodDisruptionBudget" => all.budgets.push(Budget::new(object)),
                "PersistentVolume" => all.volumes.push(object.spec()),
                _ if object.is_deleting() || ["Succeeded", "Failed"].contains(&&*status::pod_phase(&object)) => {}
                _ => all.pods.push(Pod::new(object)),
            }
        }
        all
    }

    /// Only the nodes with something to say.
    pub fn predict(&self, drains: &[Drain]) -> Vec<Disruption> {
        let is_affected = |it: &Disruption| {
            [&it.down, &it.loses_data, &it.not_recreated, &it.blocked_by].iter().any(|list| !list.is_empty())
        };
        // A cluster's only node is not drained for work on its host.
        let made = drains.iter().filter(|drain| !drain.comes_back || self.nodes.len() > 1);
        made.map(|drain| self.of_node(drain, drains)).filter(is_affected).collect()
    }

    fn volumes_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = (&'a str, &'a PersistentVolumeSpec)> {
        let claims = pod.spec.volumes.iter().flatten().filter_map(|volume| volume.persistent_volume_claim.as_ref());
        claims.filter_map(|claim| {
            let wanted = (Some(pod.object.namespace()), Some(claim.claim_name.as_str()));
            let is_bound = |volume: &&PersistentVolumeSpec| {
                volume.claim_ref.as_ref().is_some_and(|it| (it.namespace.as_deref(), it.name.as_deref()) == wanted)
            };
            Some((claim.claim_name.as_str(), self.volumes.iter().find(is_bound)?))
        })
    }

    fn reaches_its_volumes(&self, pod: &Pod, node: &Object) -> bool {
        let mut selectors = self.volumes_of(pod).filter_map(|(_, it)| it.node_affinity.as_ref()?.required.as_ref());
        selectors.all(|selector| fit::selects(selector, node))
    }

    /// The drained node's pods that find no other place, in the room that the other nodes have left.
    fn homeless<'a>(&self, evicted: &[&'a Pod], drain: &Drain, stays: impl Fn(&str) -> bool) -> Vec<&'a Pod> {
        let mut room = BTreeMap::from_iter(self.nodes.iter().map(|node| (node.name(), fit::allocatable(node))));
        let take = |free: &mut fit::Amounts, pod: &Pod| {
            free.iter_mut().zip(fit::requests(&pod.spec)).for_each(|(free, request)| *free -= request);
        };
        for pod in &self.pods {
            room.entry(pod.node()).and_modify(|free| take(free, pod));
        }
        // It is like the node that it replaces, but for its name.
        let mut successor = self.nodes.iter().find(|node| drain.surges && node.name() == drain.node).cloned();
        if let Some(successor) = &mut successor {
            successor.rename("");
            successor.set_label(HOST_NAME, "");
        }
        let mut finds_place = |pod: &Pod| {
            if successor.iter().any(|node| fit::has_labels_for(&pod.spec, node) && self.reaches_its_volumes(pod, node))
            {
                return true;
            }
            let requests = fit::requests(&pod.spec);
            let fits = |node: &&Object| {
                stays(node.name())
                    && room[node.name()].iter().zip(requests).all(|(free, request)| request == 0.0 || request <= *free)
                    && fit::accepts(node, &pod.spec)
                    && self.reaches_its_volumes(pod, node)
            };
            let Some(node) = self.nodes.iter().find(fits) else { return false };
            room.entry(node.name()).and_modify(|free| take(free, pod));
            true
        };
        evicted.iter().copied().filter(|pod| pod.controller.is_none() || !finds_place(pod)).collect()
    }

    fn of_node(&self, drain: &Drain, all: &[Drain]) -> Disruption {
        let is_removed = |node: &str| all.iter().any(|it| it.node == node && !it.is_replaced && !it.is_uncertain);
        let stays = |node: &str| node != drain.node && !is_removed(node);
        let evicted = Vec::from_iter(self.pods.iter().filter(|pod| pod.node() == drain.node && pod.is_evicted()));
        let homeless = self.homeless(&evicted, drain, stays);
        let mut found =
            Disruption { node: drain.node.clone(), is_uncertain: drain.is_uncertain, ..Disruption::default() };
        for pod in evicted {
            self.add_losses(pod, drain, &mut found);
            self.add_budgets(pod, &homeless, &mut found);
            let Some((kind, workload)) = &pod.controller else {
                add(&mut found.not_recreated, pod.object.id(), "it has no controller");
                continue;
            };
            let replicas = Vec::from_iter(self.pods.iter().filter(|other| other.controller == pod.controller));
            if kind == "Job" || !pod.is_ready || replicas.iter().any(|other| other.is_ready && stays(other.node())) {
                continue;
            }
            let has_budget = self.budgets.iter().any(|budget| budget.covers(pod) && budget.needs(replicas.len()) > 0);
            if homeless.iter().any(|other| other.controller == pod.controller) {
                add(&mut found.down, workload, "its pods fit on no other node");
            } else if replicas.len() == 1 {
                add(&mut found.down, workload, "it has one replica");
            } else if !has_budget {
                add(&mut found.down, workload, "all its ready replicas go at once");
            }
        }
        if drain.has_time_limit {
            found.blocked_for_ever.clear();
        }
        found
    }

    fn add_losses(&self, pod: &Pod, drain: &Drain, found: &mut Disruption) {
        for volume in pod.spec.volumes.iter().flatten().filter(|volume| volume.empty_dir.is_some()) {
            add(&mut found.loses_data, pod.object.id(), &format!("emptyDir {}", volume.name));
        }
        for (claim, _) in
            self.volumes_of(pod).filter(|(_, it)| !drain.comes_back && (it.local.is_some() || it.host_path.is_some()))
        {
            add(&mut found.loses_data, pod.object.id(), &format!("claim {claim} is on the node's disk"));
        }
    }

    fn add_budgets(&self, pod: &Pod, homeless: &[&Pod], found: &mut Disruption) {
        let budgets = Vec::from_iter(self.budgets.iter().filter(|budget| budget.covers(pod)));
        for budget in &budgets {
            let covered = Vec::from_iter(self.pods.iter().filter(|pod| budget.covers(pod)));
            let ready = covered.iter().filter(|pod| pod.is_ready).count();
            let needed = budget.needs(covered.len());
            let lost = homeless.iter().filter(|pod| budget.covers(pod)).count();
            let lets_unready_go = budget.spec.unhealthy_pod_eviction_policy.as_deref() == Some("AlwaysAllow");
            let may_go =
                status::pod_phase(&pod.object) == "Pending" || !pod.is_ready && (lets_unready_go || ready >= needed);
            let obstacles = [
                (budgets.len() > 1, "another budget covers the same pod, so that cannot be evicted", true),
                (needed >= covered.len(), "it allows no eviction", true),
                (covered.len() - lost < needed, "the pods that it lets go first fit on no other node", true),
                (ready <= needed, "too few of its pods are ready now", false),
            ];
            let Some((_, reason, is_for_ever)) = obstacles.into_iter().find(|(holds, ..)| *holds && !may_go) else {
                continue;
            };
            add(&mut found.blocked_by, budget.object.id(), reason);
            if is_for_ever {
                add(&mut found.blocked_for_ever, budget.object.id(), reason);
            }
        }
    }
}
