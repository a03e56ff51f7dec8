//! Machines, judged by their Nodes as those are now, and the rollouts that replace them.

use k8s_openapi::api::core::v1::NodeSpec;

use super::finding::{Finding, Part};
use crate::{
    capi::{self, Machine},
    cluster::{
        LiveCluster,
        readiness::Expected,
        reported::{self, MachineStatus},
        rollout::{self, REPLACED_IN},
    },
    health::Health,
    k8s::Snapshot,
    manifest::{Object, status},
    platforms,
    report::count,
    text::age,
    workload::disruption::{Drain, Workloads},
};

/// The Nodes, or why they could not be read.
pub type Nodes<'a> = Result<&'a [Object], &'a str>;

/// Core may not have noted the node yet, if it runs only during a command.
pub fn node_of<'a>(machine: &Object, nodes: &'a [Object]) -> Option<&'a Object> {
    let machine = Machine::of(machine);
    nodes.iter().find(|node| match machine.node() {
        Some(name) => node.name() == name,
        None => machine.spec.provider_id.is_some() && node.spec::<NodeSpec>().provider_id == machine.spec.provider_id,
    })
}

fn node_problem(node: &Object) -> Option<String> {
    let ready = status::condition(node, "Ready");
    let cause = ready.map_or("it has not reported yet".into(), |ready| ready.message_line());
    (!status::is_ready(node)).then(|| format!("node {} is not Ready: {cause}", node.name()))
}

pub fn machine_health(machine: &Object, nodes: Nodes<'_>) -> Health {
    let problem = match nodes {
        _ if capi::failure(machine).is_some() => capi::failure(machine),
        // That is a rollout's.
        _ if machine.is_deleting() => None,
        _ if !MachineStatus(machine).has_server() => Some(capi::explain(capi::phase(machine), machine)),
        _ if !platforms::of(machine).gets_node(machine) => None,
        Ok(nodes) => node_of(machine, nodes).map_or(Some("it has no node".into()), node_problem),
        Err(reason) => return Health::Unknown(format!("the nodes: {reason}")),
    };
    problem.map_or(Health::Healthy, |problem| Health::Broken(format!("Machine {}: {problem}", machine.name())))
}

pub fn machines(seen: &Snapshot, nodes: Nodes<'_>) -> Finding {
    let machines = Vec::from_iter(seen.of_kind("Machine"));
    let summary = count(machines.len(), "Machine");
    let of_machines = machines.iter().map(|machine| machine_health(machine, nodes));
    let all = match nodes {
        Ok(all) => all,
        Err(reason) => {
            let unseen = Health::Unknown(format!("the nodes: {reason}"));
            return Finding::new(Part::Machines, summary).with(of_machines.chain([unseen]));
        }
    };
    let taken = Vec::from_iter(machines.iter().filter_map(|machine| node_of(machine, all)).map(Object::name));
    let others = all.iter().filter(|node| !taken.contains(&node.name()));
    let ready = all.iter().filter(|node| status::is_ready(node)).count();
    Finding::new(Part::Machines, format!("{summary}, {ready} of {} Ready", count(all.len(), "node")))
        .with(of_machines)
        .with_problems(others.filter_map(node_problem))
}

/// Whether machines are being replaced or removed, by the cluster's objects alone.
pub fn is_rolling_out(cluster: &Object, seen: &Snapshot) -> bool {
    let is_leaving = |machine: &Object| machine.is_deleting() || machine.annotation(REPLACED_IN).is_some();
    seen.of_kind("Machine").any(is_leaving)
        || !Expected::as_it_is(&cluster.id(), seen).rollouts(cluster, seen).is_empty()
}

/// What holds a Machine's deletion up. The cluster is asked, as no controller may have looked lately.
fn deletion_obstacle(machine: &Object, workloads: Option<&Workloads>) -> String {
    let node = Machine::of(machine).node().map(str::to_owned);
    let drain = node.map(|node| Drain { node, is_replaced: true, surges: true, ..Drain::default() });
    let of_node = drain.zip(workloads).and_then(|(drain, workloads)| workloads.predict(&[drain]).pop());
    let budgets = Vec::from_iter(of_node.iter().flat_map(|it| &it.blocked_by).map(ToString::to_string));
    let since = machine["metadata"]["deletionTimestamp"].as_str().and_then(|time| time.parse().ok());
    let state = format!("Machine {} has been leaving for {}", machine.name(), since.map(age).unwrap_or_default());
    match reported::condition(machine, "Deleting").filter(|deleting| deleting.is_true()) {
        _ if !budgets.is_empty() => format!("{state}: its drain is blocked by {}", budgets.join(", and ")),
        Some(deleting) => format!("{state}: {}", deleting.message_line()),
        None => state,
    }
}

pub async fn rollouts(live: &LiveCluster) -> Finding {
    let leaving = Vec::from_iter(live.machines().filter(|machine| machine.is_deleting()));
    let mut workloads = None;
    if !leaving.is_empty()
        && let Ok(workload) = live.workload().await
    {
        workloads = Workloads::read(workload).await.ok();
    }
    let mut unfinished = Vec::from_iter(leaving.iter().map(|machine| deletion_obstacle(machine, workloads.as_ref())));
    for machine in live.machines().filter(|it| it.annotation(REPLACED_IN).is_some() && !it.is_deleting()) {
        let name = machine.name();
        let pool = rollout::pool_name(machine);
        unfinished.push(format!("Machine {name} has left pool {pool}; `ctl machine replace {name}` removes it"));
    }
    unfinished.extend(live.expected().shortfalls(&live.cluster, &live.seen));
    if live.cluster.is_deleting() {
        unfinished.insert(0, "the cluster is being deleted; `ctl destroy` finishes that".into());
    }
    if capi::is_paused(&live.cluster) {
        unfinished.insert(0, format!("the cluster is paused; {}", capi::how_to_resume(&live.cluster)));
    }
    let summary = if unfinished.is_empty() { "none is under way" } else { "unfinished" };
    Finding::new(Part::Rollouts, summary).with_problems(unfinished)
}
