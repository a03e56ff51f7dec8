//! A cluster as a tree of its objects, each with the condition that says most about it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use crate::{
    capi,
    capi::{Cluster, Machine, MachineGroup},
    cluster::{
        LiveCluster, status,
        status::{Replicas, condition, headline, replicas},
    },
    k8s::{Client, Query, Snapshot, members},
    management::PlaneKind,
    manifest::{Object, ObjectId, status::Condition},
};

#[derive(Default)]
pub struct Options {
    /// Each is `all`, `Kind` or `Kind/name`, perhaps with a `+` for only the conditions that have something to say.
    pub show_conditions: Vec<String>,
    pub show_machine_sets: bool,
    pub show_resource_sets: bool,
    pub show_templates: bool,
    pub echo: bool,
    pub grouping: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node<'a> {
    pub title: String,
    pub object: Option<ObjectId>,
    /// For a folded row, the Machines in it.
    pub members: Vec<&'a str>,
    pub replicas: Option<Replicas>,
    pub condition: Option<Condition<'a>>,
    /// The others, where they were asked for.
    pub conditions: Vec<Condition<'a>>,
    pub children: Vec<Node<'a>>,
}

/// What the tree needs, as far as `seen` reveals it: the providers' kinds are known only from references.
pub fn queries(cluster: &ObjectId, seen: &Snapshot, options: &Options) -> Vec<Query> {
    let referents = seen.all().flat_map(|object| parts(object).into_iter().chain(capi::control_plane_of(object)));
    let of_providers: BTreeSet<Query> =
        referents.map(|id| Query::all(&id.group, &id.kind).within(&id.namespace)).collect();
    let bindings = options
        .show_resource_sets
        .then(|| Query::all("addons.cluster.x-k8s.io", "ClusterResourceSetBinding").within(&cluster.namespace));
    let of_core = capi::GROUP_KINDS.iter().chain(&["Machine"]).map(|kind| members(cluster, kind));
    [Query::one(cluster)].into_iter().chain(of_core).chain(bindings).chain(of_providers).collect()
}

/// Where no controller has looked since the last command, the nodes are asked.
pub async fn read(client: &Client, id: &ObjectId, plane: PlaneKind, options: &Options) -> Result<Snapshot> {
    let of_core = client.snapshot(&queries(id, &Snapshot::default(), options)).await?;
    let seen = client.snapshot(&queries(id, &of_core, options)).await?;
    if !plane.always_runs()
        && let Some(live) = LiveCluster::read(client, id).await?.filter(|live| !live.is_hibernated())
    {
        return Ok(status::with_live_nodes(&seen, live.nodes().await));
    }
    Ok(seen)
}

/// The infrastructure and the bootstrap object of a Machine, or the infrastructure of a Cluster.
fn parts(object: &Object) -> Vec<ObjectId> {
    Machine::of(object).spec.referents(object)
}

fn is_owned_by(object: &Object, owner: &Object) -> bool {
    object.owners().any(|reference| reference.kind == owner.kind() && reference.name == owner.name())
}

fn heading<'a>(title: impl ToString, children: Vec<Node<'a>>) -> Node<'a> {
    Node { title: title.to_string(), children, ..Node::default() }
}

struct Builder<'a> {
    seen: &'a Snapshot,
    options: &'a Options,
    unplaced: Vec<&'a Object>,
}

pub fn tree<'a>(cluster: &'a Object, seen: &'a Snapshot, options: &'a Options) -> Node<'a> {
    let mut builder = Builder { seen, options, unplaced: seen.of_kind("Machine").collect() };
    let infrastructure = capi::infrastructure_of(cluster).and_then(|id| seen.get(&id));
    let mut children = Vec::from_iter(infrastructure.map(|object| builder.node(object, Vec::new())));

    let machines = builder.take_machines(|machine| machine.label(capi::CONTROL_PLANE).is_some());
    children.extend(match capi::control_plane_of(cluster).and_then(|id| seen.get(&id)) {
        Some(control_plane) => Some(builder.node(control_plane, machines)),
        None => (!machines.is_empty()).then(|| heading("ControlPlane", machines)),
    });
    let mut workers: Vec<Node<'a>> = seen
        .of_kind("MachineDeployment")
        .chain(seen.of_kind("MachinePool"))
        .map(|pool| builder.workers(pool))
        .collect();
    let others = builder.take_machines(|_| true);
    workers.extend((!others.is_empty()).then(|| heading("Other", others)));
    children.extend((!workers.is_empty()).then(|| heading("Workers", workers)));

    let bindings =
        seen.of_kind("ClusterResourceSetBinding").filter(|binding| binding.text("/spec/clusterName") == cluster.name());
    let names = bindings
        .flat_map(|binding| binding.items("/spec/bindings"))
        .filter_map(|binding| binding["clusterResourceSetName"].as_str());
    let sets: Vec<Node<'a>> =
        names.map(|name| heading(format!("ClusterResourceSet {}/{name}", cluster.namespace()), Vec::new())).collect();
    children.extend((!sets.is_empty()).then(|| heading("ClusterResourceSets", sets)));
    builder.node(cluster, children)
}

impl<'a> Builder<'a> {
    fn node(&self, object: &'a Object, children: Vec<Node<'a>>) -> Node<'a> {
        let group = MachineGroup::of(object);
        let cluster = Cluster::of(object);
        let version = [group.version(), cluster.version()].into_iter().find(|version| !version.is_empty());
        let version = version.map(|version| format!(", {version}")).unwrap_or_default();
        let templates = if self.options.show_templates { group.templates() } else { Vec::new() }.into_iter();
        Node {
            title: format!("{}{version}", object.id()),
            object: Some(object.id()),
            members: Vec::new(),
            replicas: replicas(object),
            condition: headline(object),
            conditions: self.asked_conditions(object),
            children: templates.map(|id| heading(id, Vec::new())).chain(children).collect(),
        }
    }

    fn filter_for(&self, object: &Object) -> Option<&String> {
        let names = ["all".to_owned(), object.kind().into(), format!("{}/{}", object.kind(), object.name())];
        self.options
            .show_conditions
            .iter()
            .find(|filter| names.iter().any(|name| name.eq_ignore_ascii_case(filter.trim_end_matches('+'))))
    }

    fn asked_conditions(&self, object: &'a Object) -> Vec<Condition<'a>> {
        let Some(filter) = self.filter_for(object) else { return Vec::new() };
        capi::standard_conditions(object)
            .filter(|condition| !filter.ends_with('+') || capi::is_blocking(condition))
            .collect()
    }

    fn workers(&mut self, pool: &'a Object) -> Node<'a> {
        let sets: Vec<&Object> = self.seen.of_kind("MachineSet").filter(|set| is_owned_by(set, pool)).collect();
        let mut children = Vec::new();
        if self.options.show_machine_sets {
            for set in sets.iter() {
                let machines = self.take_machines(|machine| is_owned_by(machine, set));
                children.push(self.node(set, machines));
            }
        }
        children
            .extend(self.take_machines(|machine| sets.iter().chain([&pool]).any(|owner| is_owned_by(machine, owner))));
        self.node(pool, children)
    }

    /// Rows for the Machines that belong here. Those in the same state share one.
    fn take_machines(&mut self, belongs: impl Fn(&Object) -> bool) -> Vec<Node<'a>> {
        let state = |machine: &'a Object| {
            ["Available", "Ready", "UpToDate", "Deleting"]
                .map(|kind| condition(machine, kind).map(|found| (found.status, found.reason)))
        };
        let mut groups: Vec<Vec<&'a Object>> = Vec::new();
        for machine in self.unplaced.extract_if(.., |machine| belongs(machine)).collect::<Vec<_>>() {
            let may_fold = |machine| self.options.grouping && self.filter_for(machine).is_none();
            match groups
                .iter_mut()
                .find(|group| may_fold(machine) && may_fold(group[0]) && state(group[0]) == state(machine))
            {
                Some(group) => group.push(machine),
                None => groups.push(vec![machine]),
            }
        }
        groups.iter().map(|group| self.machines(group)).collect()
    }

    fn machines(&self, group: &[&'a Object]) -> Node<'a> {
        let first = group[0];
        let count = group.len() as u64;
        let verdict = |object| headline(object).map(|condition| (condition.status, condition.reason));
        let adds_something = |part: &&'a Object| {
            self.options.echo || verdict(part).is_some_and(|own| own.0 != "True" && Some(own) != verdict(first))
        };
        let parts = parts(first).into_iter().filter_map(|id| self.seen.get(&id)).filter(adds_something);
        if count == 1 {
            return self.node(first, parts.map(|part| self.node(part, Vec::new())).collect());
        }
        let times = |one: Replicas| Replicas {
            current: count,
            desired: None,
            available: one.available * count,
            ready: one.ready * count,
            up_to_date: one.up_to_date * count,
        };
        Node {
            members: group.iter().map(|machine| machine.name()).collect(),
            replicas: replicas(first).map(times),
            condition: headline(first),
            ..heading(format!("{count} Machines..."), Vec::new())
        }
    }
}
