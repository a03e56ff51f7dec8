//! Editing the file and running `provision` again, and what helps when a cluster is stuck or goes.

use std::{collections::BTreeMap, io::Read, path::Path};

use ctl::{
    capi::{self, Contract},
    k8s::Query,
    manifest::{Object, ObjectId},
};
use serde_json::json;

use crate::support::{
    apply, eventually, exists,
    management::kill_after_write,
    provider::{Cloud, DESTROY, PROVISION, Scene},
    server::Server,
};

pub const PASSWORD: &str = "cloud-password-4711";
pub const ONE_POOL: &str = "[{name: a, replicas: 2, platform: {fake: {type: small}}}]";

pub async fn scene(namespace: &str) -> Scene {
    scene_under(Contract::V1beta2, namespace).await
}

async fn scene_under(contract: Contract, namespace: &str) -> Scene {
    let mut scene = Scene::new(contract, namespace).await;
    let mut template = include_str!("../fixtures/cluster-template.yaml").to_owned();
    if contract == Contract::V1beta1 {
        template = template.replace("v1beta2", "v1beta1").replace("apiGroup", "apiVersion");
        template = template.replace(".x-k8s.io,", ".x-k8s.io/v1beta1,");
    }
    scene.workspace.write("template.yaml", template);
    scene.workspace.set("FAKE_PASSWORD", PASSWORD);
    edit(&scene, "v1.33.0", ONE_POOL, "");
    scene
}

pub fn edit(scene: &Scene, version: &str, compute: &str, more: &str) {
    let head = format!(
        "apiVersion: v1\nmetadata: {{name: demo, namespace: {}}}\ncontrolPlane: {{replicas: 1}}",
        scene.namespace
    );
    let platform = "platform: {fake: {region: north}}\ntemplate: {from: template.yaml}";
    scene.workspace.write(
        "install-config.yaml",
        format!("{head}\nkubernetesVersion: {version}\ncompute: {compute}\n{platform}\n{more}"),
    );
}

pub async fn of_kind(scene: &Scene, kind: &str) -> Vec<String> {
    scene
        .objects()
        .await
        .iter()
        .filter_map(|object| Some(object.strip_prefix(&format!("{kind}/"))?.to_owned()))
        .collect()
}

async fn size_of(scene: &Scene, pool: &str) -> String {
    let pool = scene.get("MachineDeployment", pool).await.unwrap();
    let template =
        scene.get("FakeMachineTemplate", pool.text("/spec/template/spec/infrastructureRef/name")).await.unwrap();
    format!("{} {}", pool["spec"]["replicas"], template.text("/spec/template/spec/size"))
}

/// The Machines of the control plane `demo-cp`, or of a pool.
pub async fn machines_of(scene: &Scene, group: &str) -> Vec<Object> {
    let machines = scene.client.list(&Query::all(capi::GROUP, "Machine").within(&scene.namespace)).await.unwrap();
    machines.into_iter().filter(|machine| machine.name().starts_with(group)).collect()
}

pub async fn versions_of(scene: &Scene, group: &str) -> Vec<String> {
    let machines = machines_of(scene, group).await;
    let mut versions = Vec::from_iter(machines.iter().map(|machine| machine.text("/spec/version").to_owned()));
    versions.sort();
    versions
}

/// The kinds of an object's owner, of that one's owner, and so on.
async fn owners_of(scene: &Scene, kind: &str, name: &str) -> Vec<String> {
    let (mut object, mut kinds) = (scene.get(kind, name).await.unwrap(), Vec::new());
    while let Some(owner) = object.items("/metadata/ownerReferences").first().cloned() {
        object = scene.get(owner["kind"].as_str().unwrap(), owner["name"].as_str().unwrap()).await.unwrap();
        assert_eq!(object["metadata"]["uid"], owner["uid"]);
        kinds.push(object.kind().to_owned());
    }
    kinds
}

pub fn unpack(archive: &Path) -> BTreeMap<String, String> {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(std::fs::File::open(archive).unwrap()));
    let files = archive.entries().unwrap().map(Result::unwrap).map(|mut entry| {
        let mut text = String::new();
        entry.read_to_string(&mut text).unwrap();
        (entry.path().unwrap().strip_prefix("gather").unwrap().display().to_string(), text)
    });
    files.collect()
}

#[tokio::test]
async fn pools_are_added_resized_and_given_a_new_template_and_removed_only_with_consent() {
    let scene = scene("pools").await;
    scene.workspace.ok(PROVISION).await;
    edit(
        &scene,
        "v1.33.0",
        "[{name: a, replicas: 1, platform: {fake: {type: large}}}, {name: b, replicas: 2, platform: {fake: {type: gpu}}}]",
        "",
    );
    let run = scene.workspace.ok(&format!("{PROVISION} -o json")).await;
    assert_eq!(run.json()["machines"].as_array().unwrap().len(), 4);
    assert_eq!([size_of(&scene, "demo-a").await, size_of(&scene, "demo-b").await], ["1 large", "2 gpu"]);
    let templates = of_kind(&scene, "FakeMachineTemplate").await;
    assert!(templates[0].starts_with("demo-a-") && templates[1..] == ["demo-b", "demo-cp"], "{templates:?}");
    scene.proxy.take_writes();
    scene.workspace.ok(PROVISION).await;
    assert_eq!(scene.proxy.take_writes(), [""; 0]);

    edit(&scene, "v1.33.0", "[{name: b, replicas: 2, platform: {fake: {type: gpu}}}]", "");
    scene
        .workspace
        .run(PROVISION)
        .await
        .expect(2, "MachineDeployment pools/demo-a, with its machines")
        .expect(2, "no terminal");
    let preview = scene.workspace.ok(&format!("{PROVISION} --diff")).await.stdout;
    assert!(preview.contains("+++ MachineDeployment pools/demo-a (delete)"), "{preview}");
    assert_eq!(scene.proxy.take_writes(), [""; 0]);
    scene.workspace.ok(&format!("{PROVISION} --yes")).await;
    assert_eq!(of_kind(&scene, "FakeMachineTemplate").await, ["demo-b", "demo-cp"]);
    assert_eq!(of_kind(&scene, "Machine").await, ["demo-b-0", "demo-b-1", "demo-cp-0"]);

    let listed = scene.workspace.ok("get clusters -n pools").await.stdout;
    assert!(
        listed
            .lines()
            .nth(1)
            .unwrap()
            .split_whitespace()
            .take(7)
            .eq("pools demo Provisioned v1.33.0 1/1 2/2 cluster".split(' ')),
        "{listed}"
    );
    scene.workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, [""; 0]);
}

#[tokio::test]
async fn a_change_that_is_killed_after_any_write_ends_the_same() {
    let scene = scene("killed-edit").await;
    let (command, after) = (format!("{PROVISION} --yes"), "[{name: b, replicas: 1, platform: {fake: {type: gpu}}}]");
    for writes in 0.. {
        edit(&scene, "v1.33.0", ONE_POOL, "");
        scene.workspace.ok(&command).await;
        edit(&scene, "v1.33.0", after, "variables: {FAKE_CONTROL_PLANE_MACHINE_TYPE: large}");
        let finished = kill_after_write(&scene.workspace, &scene.proxy, &command, writes).await;
        scene.workspace.ok(&command).await;
        let templates = of_kind(&scene, "FakeMachineTemplate").await;
        assert!(templates.len() == 2 && templates[0] == "demo-b", "after {writes} writes: {templates:?}");
        assert_eq!(
            scene.get("FakeMachineTemplate", &templates[1]).await.unwrap().text("/spec/template/spec/size"),
            "large"
        );
        assert_eq!(of_kind(&scene, "MachineDeployment").await, ["demo-b"]);
        if finished.is_some() {
            return assert!(writes > 6);
        }
    }
}

#[tokio::test]
async fn the_workers_get_a_new_version_only_once_the_control_plane_runs_it() {
    let scene = scene("new-version").await;
    scene.workspace.ok(PROVISION).await;
    scene.proxy.take_writes();
    let refused = [
        ("v1.36.1", "", "goes through v1.34, whose newest release cannot be looked up"),
        ("v1.32.9", "", "the control plane runs v1.33.0, and cannot go back to v1.32.9"),
        (
            "v1.33.0",
            "networking: {clusterNetwork: [{cidr: 10.8.0.0/16}]}",
            "networking.clusterNetwork: a running cluster cannot go from",
        ),
    ];
    for (version, more, message) in refused {
        edit(&scene, version, "[{name: a, replicas: 9, platform: {fake: {type: large}}}]", more);
        scene.workspace.run(PROVISION).await.expect(3, message);
    }
    assert_eq!(scene.proxy.take_writes(), [""; 0]);

    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    edit(&scene, "v1.34.0", ONE_POOL, "");
    let worker_version =
        async || scene.get("MachineDeployment", "demo-a").await.unwrap().text("/spec/template/spec/version").to_owned();
    // The second run finds the control plane changed already, and must wait all the same.
    for _ in 0..2 {
        scene
            .workspace
            .run(&format!("{PROVISION} --timeout 8s"))
            .await
            .expect(7, "FakeControlPlane new-version/demo-cp: its controller has not seen");
        assert_eq!(worker_version().await, "v1.33.0");
    }
    scene.provider.direct(|script| script.machines = Cloud::Works);
    scene.workspace.ok(PROVISION).await;
    assert_eq!(worker_version().await, "v1.34.0");
}

under_both_contracts!(
    an_upgrade_replaces_the_control_plane_and_then_the_workers,
    an_old_template_is_pruned_only_once_its_machines_are_replaced,
);

async fn an_upgrade_replaces_the_control_plane_and_then_the_workers(contract: Contract) {
    let (scene, old, new) = (scene_under(contract, "upgraded").await, "v1.33.0", "v1.34.0");
    scene.workspace.ok(PROVISION).await;
    scene.provider.direct(|script| script.holds = Some("demo-cp"));
    edit(&scene, new, ONE_POOL, "");

    let mut run = scene.workspace.spawn(PROVISION);
    run.until_it_says("demo-cp: 1 of 2 Machines are yet to be replaced").await;
    assert_eq!(versions_of(&scene, "demo-cp").await, [old, new]);
    assert_eq!(scene.get("MachineDeployment", "demo-a").await.unwrap().text("/spec/template/spec/version"), old);

    scene.provider.direct(|script| script.holds = Some("demo-a"));
    run.until_it_says("demo-a: 2 of 3 Machines are yet to be replaced").await;
    assert_eq!(versions_of(&scene, "demo-cp").await, [new]);
    assert_eq!(versions_of(&scene, "demo-a").await, [old, old, new]);
    assert_eq!(of_kind(&scene, "MachineSet").await.len(), 2);

    scene.provider.direct(|script| script.holds = None);
    run.finish().await.expect(0, "");
    assert_eq!(versions_of(&scene, "demo").await, [new; 3]);
    assert_eq!(of_kind(&scene, "FakeMachineTemplate").await, ["demo-a", "demo-cp"]);
    assert_eq!(scene.workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], false);
}

async fn an_old_template_is_pruned_only_once_its_machines_are_replaced(contract: Contract) {
    let scene = scene_under(contract, "retyped").await;
    scene.workspace.ok(PROVISION).await;
    let large_pool = ONE_POOL.replace("small", "large");
    for (group, more, progress) in
        [("demo-a", "", "2 of 3"), ("demo-cp", "variables: {FAKE_CONTROL_PLANE_MACHINE_TYPE: large}", "1 of 2")]
    {
        let before = machines_of(&scene, group).await;
        scene.provider.direct(|script| script.holds = Some(group));
        edit(&scene, "v1.33.0", &large_pool, more);

        let mut run = scene.workspace.spawn(PROVISION);
        run.until_it_says(&format!("{group}: {progress} Machines are yet to be replaced")).await;
        assert_eq!(of_kind(&scene, "FakeMachineTemplate").await.len(), 3);
        assert_eq!(owners_of(&scene, "FakeMachineTemplate", group).await, ["Cluster"]);

        scene.provider.direct(|script| script.holds = None);
        run.finish().await.expect(0, "");
        let after = machines_of(&scene, group).await;
        assert_eq!(after.len(), before.len());
        assert!(after.iter().all(|new| before.iter().all(|old| old["metadata"]["uid"] != new["metadata"]["uid"])));
        assert_eq!(scene.get("FakeMachineTemplate", group).await, None);
    }
    assert_eq!(size_of(&scene, "demo-a").await, "2 large");
    scene.workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, [""; 0]);
}

#[tokio::test]
async fn a_pool_goes_after_its_successor_is_up_and_its_template_after_its_last_machine() {
    let scene = scene("succeeded").await;
    scene.workspace.ok(PROVISION).await;
    assert_eq!(owners_of(&scene, "Machine", "demo-a-0").await, ["MachineSet", "MachineDeployment", "Cluster"]);
    assert_eq!(owners_of(&scene, "Machine", "demo-cp-0").await, ["FakeControlPlane", "Cluster"]);
    let draining = scene.id("Machine", "demo-a-0");
    scene.client.patch(&draining, &json!({"metadata": {"finalizers": ["test.example/drain"]}})).await.unwrap();
    scene.provider.direct(|script| script.holds = Some("demo-b"));
    edit(&scene, "v1.33.0", "[{name: b, replicas: 1, platform: {fake: {type: gpu}}}]", "");

    let mut run = scene.workspace.spawn(&format!("{PROVISION} --yes"));
    run.until_it_says("demo-b-0: Provisioning").await;
    assert_eq!(of_kind(&scene, "MachineDeployment").await, ["demo-a", "demo-b"]);
    assert_eq!(machines_of(&scene, "demo-a").await.len(), 2);

    scene.provider.direct(|script| script.holds = None);
    run.until_it_says("demo-a-0: held by finalizer test.example/drain").await;
    assert_eq!(of_kind(&scene, "FakeMachineTemplate").await, ["demo-a", "demo-b", "demo-cp"]);

    scene.client.patch(&draining, &json!({"metadata": {"finalizers": null}})).await.unwrap();
    run.finish().await.expect(0, "");
    let objects = scene.objects().await;
    assert!(objects.iter().all(|object| !object.contains("/demo-a")), "{objects:?}");
    assert_eq!(of_kind(&scene, "Machine").await, ["demo-b-0", "demo-cp-0"]);
}

#[tokio::test]
async fn a_safe_default_comes_to_running_machines_only_with_their_next_replacement() {
    let scene = scene("safe-defaults").await;
    let provision = async |version: &str, size: &str| {
        let pool = |name, size| format!("{{name: {name}, replicas: 1, platform: {{fake: {{type: {size}}}}}}}");
        edit(&scene, version, &format!("[{}, {}]", pool("a", size), pool("b", "small")), "");
        let changed = scene.workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"].clone();
        let templates = Query::all("infrastructure.cluster.x-k8s.io", "FakeMachineTemplate").within(&scene.namespace);
        let templates = scene.client.list(&templates).await.unwrap();
        (changed == true, templates.iter().filter(|it| it.flag("/spec/template/spec/encrypted")).count())
    };
    assert_eq!(provision("v1.33.0", "small").await, (true, 0));
    let defaults = "{compute: {type: {variables: [FAKE_NODE_MACHINE_TYPE]}}, safeDefaults: {machine: {FakeMachine: {/spec/encrypted: true}}}}";
    scene.workspace.write(".config/ctl/platforms/fake.yaml", defaults);
    assert_eq!(provision("v1.33.0", "small").await, (false, 0));
    assert_eq!(provision("v1.33.0", "large").await, (true, 1));
    assert_eq!(provision("v1.33.0", "large").await, (false, 1));
    assert_eq!(provision("v1.33.1", "large").await, (true, 3));
}

#[tokio::test]
async fn the_size_that_an_autoscaler_chose_is_kept() {
    let scene = scene("autoscaled").await;
    let pool = |size| format!("[{{name: a, autoscaling: {{min: 1, max: 5}}, platform: {{fake: {{type: {size}}}}}}}]");
    edit(&scene, "v1.33.0", &pool("small"), "");
    scene.workspace.ok(PROVISION).await;
    assert_eq!(size_of(&scene, "demo-a").await, "1 small");
    scene.client.patch(&scene.id("MachineDeployment", "demo-a"), &json!({"spec": {"replicas": 4}})).await.unwrap();
    assert_eq!(scene.workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], false);
    edit(&scene, "v1.33.0", &pool("large"), "");
    scene.workspace.ok(PROVISION).await;
    assert_eq!(size_of(&scene, "demo-a").await, "4 large");
    assert_eq!(scene.get("MachineDeployment", "demo-a").await.unwrap().annotation(capi::AUTOSCALER_MAX), Some("5"));
    edit(&scene, "v1.33.0", ONE_POOL, "");
    scene.workspace.ok(PROVISION).await;
    assert_eq!(size_of(&scene, "demo-a").await, "2 small");
}

#[tokio::test]
async fn a_failed_run_leaves_an_archive_without_secrets_and_gather_needs_only_the_name() {
    let scene = scene("gathered").await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    scene.workspace.run(&format!("{PROVISION} --timeout 8s")).await.expect(7, "no quota yet");
    assert!(unpack(&scene.workspace.path("clusters/demo/gather.tar.gz"))["logs/ctl.log"].contains("no quota yet"));
    let event = format!(
        "{{apiVersion: v1, kind: Event, metadata: {{name: e, namespace: gathered}}, reason: Refused, \
         involvedObject: {{kind: Cluster, name: demo, namespace: gathered}}, message: 'bad login {PASSWORD}'}}"
    );
    apply(&scene.client, &event).await;

    let mut elsewhere = crate::support::workspace::Workspace::new();
    elsewhere.set("KUBECONFIG", scene.workspace.path(".kube/config").display());
    elsewhere.run("gather other -n gathered").await.expect(3, "there is no Cluster gathered/other");
    elsewhere.ok("gather demo -n gathered").await;
    let files = unpack(&elsewhere.path("demo-gather.tar.gz"));
    assert!(
        files["conditions.txt"]
            .contains("! Cluster gathered/demo: InfrastructureReady=False (QuotaPending: no quota yet)")
    );
    assert!(files["events.txt"].contains("Refused bad login [redacted]"), "{files:?}");
    assert!(
        files["objects/Secret-demo-cloud.yaml"].contains("password")
            && files.contains_key("objects/FakeCluster-demo.yaml")
    );
    let encoded = scene.get("Secret", "demo-cloud").await.unwrap().text("/data/password").to_owned();
    assert!(files.values().all(|text| !text.contains(PASSWORD) && !text.contains(&encoded)));
}

#[tokio::test]
async fn destroy_waits_for_the_load_balancers_while_the_cluster_still_runs() {
    let (scene, workload) = (scene("balanced").await, Server::start("balanced"));
    let kubeconfig = json!({"value": std::fs::read_to_string(&workload.kubeconfig).unwrap()});
    scene.workspace.write(
        "kubeconfig.yaml",
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: demo-kubeconfig}}, stringData: {kubeconfig}}}"),
    );
    edit(&scene, "v1.33.0", "[]", "manifests: [kubeconfig.yaml]");
    scene.workspace.ok("provision -f install-config.yaml").await;
    let (inside, id) = (workload.client().await, |name| ObjectId::new("", "Service", "default", name));
    let services = "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: default, finalizers: [test.example/cloud]}, spec: {type: LoadBalancer, ports: [{port: 80}]}}\n---\n\
                    {apiVersion: v1, kind: Service, metadata: {name: plain, namespace: default}, spec: {ports: [{port: 80}]}}";
    apply(&inside, services).await;

    let stuck = scene.workspace.run(&format!("{DESTROY} --timeout 8s")).await;
    stuck.expect(7, "Service default/web: held by finalizer test.example/cloud").expect(7, "--keep-load-balancers");
    assert!(!scene.get("Cluster", "demo").await.unwrap().is_deleting());
    let mut run = scene.workspace.spawn(DESTROY);
    eventually("the Service is being deleted", async || inside.get(&id("web")).await.unwrap().unwrap().is_deleting())
        .await;
    inside.patch(&id("web"), &json!({"metadata": {"finalizers": null}})).await.unwrap();
    run.finish().await.expect(0, "");
    assert!(exists(&inside, &id("plain")).await && scene.objects().await.is_empty());
}

#[tokio::test]
async fn with_manifests_of_ones_own_only_a_templates_content_rotates_it_and_the_first_pool_stays_first() {
    let scene = scene("own").await;
    let configure = |compute: &str, patch: &str| {
        edit(
            &scene,
            "v1.33.0",
            compute,
            &format!("patches: [{{target: {{kind: FakeMachineTemplate}}, patch: {patch}}}]"),
        );
        let text = scene
            .workspace
            .read("install-config.yaml")
            .replace("template: {from: template.yaml}", "manifests: [template.yaml]");
        scene.workspace.write(
            "install-config.yaml",
            text.replace("{replicas: 1}", "{replicas: 1, platform: {fake: {type: medium}}}"),
        );
    };
    let two = "[{name: a, platform: {fake: {type: small}}}, {name: b, replicas: 1, platform: {fake: {type: gpu}}}]";
    for patch in ["{metadata: {labels: {a: b}}, spec: {extra: 1}}", "{spec: {extra: 1}}"] {
        configure(two, patch);
        scene.workspace.ok(PROVISION).await;
        assert_eq!(of_kind(&scene, "FakeMachineTemplate").await, ["demo-b", "demo-cp", "demo-md-0"]);
    }
    configure(two, "{spec: {}}");
    scene.workspace.ok(PROVISION).await;
    assert!(!of_kind(&scene, "FakeMachineTemplate").await.contains(&"demo-cp".into()));
    assert_eq!([size_of(&scene, "demo-md-0").await, size_of(&scene, "demo-b").await], ["3 small", "1 gpu"]);
    configure("[{name: b, platform: {fake: {type: gpu}}}]", "{spec: {}}");
    scene
        .workspace
        .run(&format!("{PROVISION} --yes"))
        .await
        .expect(3, "pool b would replace the pool that `manifests` describe");
}

#[tokio::test]
async fn a_diff_says_how_many_machines_the_edit_replaces() {
    let scene = scene("replacing").await;
    scene.workspace.ok(PROVISION).await;
    for (version, compute, count) in [
        ("v1.33.0", ONE_POOL.replace("2", "5"), 0),
        ("v1.33.0", ONE_POOL.replace("small", "large"), 2),
        ("v1.34.0", ONE_POOL.into(), 3),
    ] {
        edit(&scene, version, &compute, "");
        assert_eq!(scene.workspace.ok(&format!("{PROVISION} --diff -o json")).await.json()["replacedMachines"], count);
    }
    let diff = scene.workspace.ok(&format!("{PROVISION} --diff")).await.stdout;
    assert!(diff.contains("a: 2 replaced, from v1.33.0 to v1.34.0"), "{diff}");
}

#[tokio::test]
async fn a_diff_that_the_server_cannot_preview_yet_shows_no_field_of_others_as_lost() {
    let scene = scene("unpreviewed").await;
    scene.workspace.ok(PROVISION).await;
    // Core's webhook answers so about a pool whose worker class the same run has yet to add.
    let refusal = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unpreviewed}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: unpreviewed}}
    resourceRules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ['*'], operations: [UPDATE], resources: [clusters]}]
  validations: [{expression: '!has(object.spec.added)'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unpreviewed}
spec: {policyName: unpreviewed, validationActions: [Deny]}";
    apply(&scene.client, refusal).await;
    let (live, mut wanted) = (
        scene.get("Cluster", "demo").await.unwrap(),
        Object::new("cluster.x-k8s.io/v1beta2", "Cluster", "unpreviewed", "demo"),
    );
    wanted.set(&["spec"], live["spec"].clone());
    wanted.set(&["spec", "added"], true);
    eventually("the policy holds", async || scene.client.dry_run(&wanted).await.is_err()).await;

    let diff = scene.client.difference(&wanted).await.unwrap().unwrap().diff;
    assert!(
        !live.finalizers().is_empty() && diff.contains("+  added: true") && !diff.contains("-  finalizers"),
        "{diff}"
    );
}

#[tokio::test]
async fn gather_claims_to_have_removed_secrets_only_if_it_could_read_them() {
    let scene = scene("gather-confined").await;
    scene.workspace.ok(PROVISION).await;
    scene.confine("clusters, machines, configmaps, events").await;
    let run = scene.workspace.run("gather demo -n gather-confined").await.expect(0, "the Secrets were not read");
    assert!(!run.stdout.contains("secrets removed") && run.stdout.contains("may hold secret values"), "{}", run.stdout);
}
