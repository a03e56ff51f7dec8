use ctl::{capi::Cluster, cluster::rollout};
use serde_json::{Value, json};

use crate::Objects;

fn obstacle(name: &str, patch: Value) -> String {
    let objects = Objects::running().patched(name, patch);
    let obstacle = rollout::obstacle(objects.get(name), None, &objects.seen());
    obstacle.map(|line| line.split_once(": ").unwrap().1.to_owned()).unwrap_or_default()
}

const OUTDATED: &str = "1 of 1 Machines are yet to be replaced";

#[test]
fn a_pool_rolls_out_what_its_machine_set_lacks() {
    let machines = |spec| json!({"spec": {"template": {"spec": spec}}});
    for (patch, expected) in [
        (json!({}), ""),
        (machines(json!({"version": "v1.34.0"})), OUTDATED),
        (machines(json!({"infrastructureRef": {"name": "large"}})), OUTDATED),
        (machines(json!({"failureDomain": "b"})), OUTDATED),
        (machines(json!({"minReadySeconds": 5})), ""),
        (json!({"spec": {"replicas": 0}}), "1 Machines exist, and 0 are wanted"),
        (json!({"metadata": {"generation": 2}}), "its controller has not seen the change yet"),
    ] {
        assert_eq!(obstacle("pool", patch.clone()), expected, "{patch}");
    }
}

#[test]
fn a_pool_that_replaces_no_machine_by_itself_is_not_waited_for() {
    let on_delete = json!({"type": "OnDelete"});
    for mut spec in
        [json!({"paused": true}), json!({"rollout": {"strategy": on_delete}}), json!({"strategy": on_delete})]
    {
        spec["template"] = json!({"spec": {"version": "v1.34.0"}});
        assert_eq!(obstacle("pool", json!({ "spec": spec })), "");
    }
}

#[test]
fn a_control_plane_says_in_either_contract_that_it_has_old_machines() {
    for (patch, expected) in [
        (json!({}), ""),
        (json!({"spec": {"version": "v1.33.1"}}), OUTDATED),
        (json!({"status": {"upToDateReplicas": 0}}), OUTDATED),
        (json!({"status": {"upToDateReplicas": null, "updatedReplicas": 0}}), OUTDATED),
        (json!({"status": {"version": "v1.32.9"}}), "it still runs v1.32.9"),
    ] {
        assert_eq!(obstacle("cp", patch.clone()), expected, "{patch}");
    }
}

#[test]
fn a_field_that_a_provider_uses_for_something_else_hides_no_other() {
    let patch = json!({"spec": {"version": "v1.34.0", "strategy": "InPlace"}, "status": {"addresses": "none"}});
    assert_eq!(obstacle("cp", patch), OUTDATED);
}

#[test]
fn a_managed_control_plane_may_choose_its_patch_release() {
    let with_running = |version| {
        let managed = json!({"kind": "AWSManagedControlPlane", "status": {"version": version}});
        rollout::is_upgrading(Objects::running().patched("cp", managed).get("cp"), "v1.33.0")
    };
    assert!(!with_running("v1.33.7-eks-4") && with_running("v1.32"));
}

#[test]
fn a_topology_is_done_once_core_has_reconciled_this_generation() {
    let obstacle = |generation, status, reason| {
        let condition = json!({"type": "TopologyReconciled", "observedGeneration": generation, "status": status, "reason": reason, "message": "* upgrading"});
        let patch =
            json!({"metadata": {"generation": 2}, "spec": {"topology": {}}, "status": {"conditions": [condition]}});
        rollout::topology_obstacle(&Cluster::of(Objects::running().patched("demo", patch).get("demo")))
    };
    assert_eq!(obstacle(1, "True", "").unwrap(), "Cluster default/demo: core has not acted on its topology yet");
    assert_eq!(obstacle(2, "False", "Upgrading").unwrap(), "Cluster default/demo: upgrading");
    assert_eq!(obstacle(2, "False", "MachineDeploymentsUpgradeDeferred"), None);
    assert_eq!(obstacle(2, "True", ""), None);
}

#[test]
fn a_template_is_in_use_until_its_machine_set_is_empty() {
    assert_eq!(rollout::templates_in_use(&Objects::running().seen())[0].name, "small");
    let emptied = Objects::running().patched("set", json!({"spec": {"replicas": 0}}));
    assert!(rollout::templates_in_use(&emptied.seen()).is_empty());
}
