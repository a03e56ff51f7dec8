use ctl::{
    cluster::{
        readiness::{self, Expected},
        rollout::Leaving,
    },
    exit::Exit,
    manifest::status::Readiness,
};
use serde_json::json;

use crate::{Objects, cluster};

fn expected() -> Expected {
    let applied = [Objects::running().get("pool").id()].into();
    Expected { cluster: cluster(), applied, retired: [].into(), leaving: Leaving::default(), class_revision: None }
}

/// What it waits for. Empty if it is ready.
fn pending<T>(readiness: anyhow::Result<Readiness<T>>) -> String {
    match readiness.unwrap() {
        Readiness::Ready(_) => String::new(),
        Readiness::Pending(reason) => reason,
    }
}

fn with_failed_worker() -> Objects {
    Objects::running().with_status("worker", json!({"phase": "Failed", "failureMessage": "no such image"}))
}

#[test]
fn infrastructure_needs_its_flag_in_either_contract_and_an_endpoint() {
    let unprovisioned = || Objects::running().with_status("demo", json!({"initialization": null}));
    for (objects, reason) in [
        (Objects::running(), ""),
        (unprovisioned().with_status("demo", json!({"infrastructureReady": true})), ""),
        (unprovisioned(), "Cluster default/demo: its infrastructure is not ready"),
        (unprovisioned().patched("demo", json!({"spec": {"paused": true}})), "Cluster default/demo: it is paused"),
        (
            Objects::running().patched("demo", json!({"spec": {"controlPlaneEndpoint": {"port": 0}}})),
            "Cluster default/demo: it has no control plane endpoint yet",
        ),
    ] {
        assert_eq!(pending(readiness::infrastructure(&cluster(), &objects.seen())), reason);
    }
}

#[test]
fn each_goal_waits_for_more_of_a_machine() {
    let reached = |status| {
        let (expected, seen) = (expected(), Objects::running().with_status("worker", status).seen());
        [expected.provisioned(&seen), expected.joined(&seen), expected.nodes_ready(&seen)]
            .map(|it| pending(it).is_empty())
    };
    assert_eq!(reached(json!({"phase": "Provisioning", "nodeRef": null})), [false, false, false]);
    assert_eq!(reached(json!({"phase": "Provisioned", "nodeRef": null})), [true, false, false]);
    assert_eq!(reached(json!({"conditions": [{"type": "NodeReady", "status": "False"}]})), [true, true, false]);
    assert_eq!(reached(json!({})), [true, true, true]);
}

#[test]
fn machines_that_do_not_exist_yet_are_waited_for() {
    for (missing, reason) in [
        ("worker", "MachineDeployment default/pool: 0 of 1 Machines exist"),
        ("cp-0", "KubeadmControlPlane default/cp: 0 of 1 Machines exist"),
        ("cp", "KubeadmControlPlane default/cp does not exist"),
    ] {
        assert_eq!(pending(expected().provisioned(&Objects::running().without(missing).seen())), reason);
    }
}

#[test]
fn a_failed_machine_ends_the_wait_even_while_others_are_missing() {
    let error = expected().provisioned(&with_failed_worker().without("cp-0").seen()).unwrap_err();
    assert_eq!(Exit::of(&error), Exit::Machine);
    assert_eq!(error.to_string(), "Machine default/worker failed: no such image");
}

#[test]
fn a_failed_machine_does_not_count_if_the_edit_replaces_or_removes_it() {
    let retyped = json!({"spec": {"template": {"spec": {"infrastructureRef": {"name": "large"}}}}});
    assert!(expected().check_for_failure(&with_failed_worker().patched("pool", retyped).seen()).is_ok());

    let leaving = Leaving { pools: expected().applied, entries: Vec::new() };
    let removing = Expected { leaving, applied: [].into(), ..expected() };
    assert_eq!(pending(removing.provisioned(&with_failed_worker().seen())), "");
}

#[test]
fn a_cluster_that_is_deleted_meanwhile_is_an_error() {
    let error = expected().provisioned(&Objects::running().without("demo").seen()).unwrap_err();
    assert!(error.to_string().starts_with("somebody deleted Cluster default/demo"));
}

#[test]
fn a_machine_pool_is_up_once_it_has_its_servers_and_can_be_left_for_later() {
    let with_pool = |servers: &[&str]| {
        let mut objects = Objects::running();
        objects.0.push(
            json!({
                "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool", "metadata": {"name": "set", "namespace": "default"},
                "spec": {"replicas": 2, "providerIDList": servers}, "status": {"phase": "ScalingUp"},
            })
            .into(),
        );
        objects.seen()
    };
    assert_eq!(pending(expected().provisioned(&with_pool(&["a", "b"]))), "");
    assert!(pending(expected().provisioned(&with_pool(&["a"]))).contains("MachinePool default/set"));
    assert_eq!(pending(expected().provisioned_without_pools(&with_pool(&["a"]))), "");
}

#[test]
fn add_ons_wait_until_a_topologys_control_plane_runs_the_new_version() {
    let at = |version: &str| Objects::running().patched("demo", json!({"spec": {"topology": {"version": version}}}));
    let waits =
        |objects: Objects| pending(expected().control_plane_upgraded(&objects.seen())).contains("not at v1.34.0");
    let told = || at("v1.34.0").patched("cp", json!({"spec": {"version": "v1.34.0"}}));
    assert!(!waits(at("v1.33.0")) && waits(at("v1.34.0")) && waits(told()));
    assert!(!waits(told().with_status("cp", json!({"version": "v1.34.0"}))));
}
