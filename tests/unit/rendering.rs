use ctl::{
    config::install::{ConfigFile, InstallConfig, Purpose},
    manifest::Object,
    render::{self, Inputs, Rendering},
    repository::{Connectivity, Sources},
};
use serde_json::json;

const HEAD: &str = "apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.33.0
template: {from: template.yaml}
platform: {fake: {region: north, password: rendered-password}}
";
const ONE_POOL: &str = "compute: [{name: a, platform: {fake: {type: small}}}]";

async fn render(more: &str) -> Rendering {
    render_from(include_str!("../fixtures/cluster-template.yaml"), &format!("{HEAD}{more}")).await
}

/// The same template with kubeadm in it, in either API version.
async fn render_kubeadm(version: &str, more: &str) -> Rendering {
    let template = include_str!("../../examples/kubeadm/cluster.yaml").replace("v1beta2", version);
    render_from(&template, &format!("{}{more}", HEAD.replace("region: north, password: rendered-password", ""))).await
}

async fn render_from(template: &str, config: &str) -> Rendering {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    write("template.yaml", template);
    let purpose = Purpose::Provision { kubernetes_version: None, namespace: None };
    let config = InstallConfig::new(&ConfigFile::read(&write("c.yaml", config)).unwrap(), purpose).unwrap();
    let sources = Sources::load(Some(&write("clusterctl.yaml", "")), Connectivity::Offline).await.unwrap();
    let known_version = &|_| futures::FutureExt::boxed_local(async { Ok(None) });
    render::render(&Inputs { config: &config, sources: &sources, known_version, uses_environment: false })
        .await
        .unwrap()
}

fn each(rendering: &Rendering, kind: &str, pointer: &str) -> Vec<String> {
    let line = |object: &Object| format!("{} {}", object.name(), object.pointer(pointer).unwrap());
    rendering.objects.iter().filter(|object| object.kind() == kind).map(line).collect()
}

#[tokio::test]
async fn each_pool_gets_a_deployment_and_a_template_of_its_own() {
    let pools = "{name: a, platform: {fake: {type: small}}}, {name: b, replicas: 1, platform: {fake: {type: gpu}}}";
    let rendering = render(&format!("compute: [{pools}]")).await;
    assert_eq!(rendering.problems, [""; 0]);
    assert_eq!(each(&rendering, "MachineDeployment", "/spec/replicas"), ["demo-a 3", "demo-b 1"]);
    let sizes = each(&rendering, "FakeMachineTemplate", "/spec/template/spec/size");
    assert_eq!(sizes, [r#"demo-cp "small""#, r#"demo-a "small""#, r#"demo-b "gpu""#]);
}

#[tokio::test]
async fn a_pool_is_spread_over_its_zones() {
    let rendering = render("compute: [{name: a, replicas: 3, platform: {fake: {type: small, zones: [x, z]}}}]").await;
    assert_eq!(each(&rendering, "MachineDeployment", "/spec/replicas"), ["demo-a-x 2", "demo-a-z 1"]);
}

#[tokio::test]
async fn a_variable_is_missing_only_if_the_objects_still_need_it() {
    let missing = Vec::from_iter(render("compute: [{name: a}]").await.explain_missing());
    assert!(missing.len() == 1 && missing[0].contains("FAKE_NODE_MACHINE_TYPE"), "{missing:?}");
    assert!(render("compute: []").await.missing.is_empty());
}

#[tokio::test]
async fn a_field_that_changes_no_object_is_a_problem() {
    let problems = render("compute: [{name: a, platform: {fake: {type: small, colour: red}}}]").await.problems;
    assert!(problems.len() == 1 && problems[0].contains("colour: cannot be applied"), "{problems:?}");
}

#[tokio::test]
async fn patches_come_last_and_must_find_their_target() {
    let patch = |kind| format!("{ONE_POOL}\npatches: [{{target: {{kind: {kind}}}, patch: {{spec: {{replicas: 7}}}}}}]");
    assert_eq!(each(&render(&patch("MachineDeployment")).await, "MachineDeployment", "/spec/replicas"), ["demo-a 7"]);
    assert!(render(&patch("MachineDeploymnt")).await.problems[0].ends_with("did you mean `MachineDeployment`?"));
}

const PRODUCTION: &str = "
healthCheck: {unhealthyAfter: 90s, maxUnhealthy: 40%}
compute:
  - name: a
    labels: {team: vision, node-role.kubernetes.io/gpu: ''}
    taints: [{key: gpu, effect: NoSchedule}]
    version: v1.32.1
    rollout: {maxSurge: 25%}
";

fn assert_has(rendering: &Rendering, kind: &str, pointer: &str, value: serde_json::Value) {
    let object = rendering.objects.iter().rfind(|object| object.kind() == kind).unwrap();
    assert_eq!(object.pointer(pointer), Some(&value), "{pointer} of {object:?}");
}

#[tokio::test]
async fn the_keys_of_a_pool_and_the_health_check_take_the_form_of_either_api_version() {
    for (version, flags, strategy, most) in [
        ("v1beta1", json!({"node-labels": "team=vision"}), "strategy", "maxUnhealthy"),
        (
            "v1beta2",
            json!([{"name": "node-labels", "value": "team=vision"}]),
            "rollout/strategy",
            "remediation/triggerIf/unhealthyLessThanOrEqualTo",
        ),
    ] {
        let rendering = render_kubeadm(version, PRODUCTION).await;
        assert_eq!(rendering.problems, [""; 0]);
        let registration = json!({"kubeletExtraArgs": flags, "taints": [{"key": "gpu", "effect": "NoSchedule"}]});
        assert_has(
            &rendering,
            "KubeadmConfigTemplate",
            "/spec/template/spec/joinConfiguration/nodeRegistration",
            registration,
        );
        assert_has(
            &rendering,
            "MachineDeployment",
            "/spec/template/metadata/labels/node-role.kubernetes.io~1gpu",
            json!(""),
        );
        assert_has(&rendering, "MachineDeployment", "/spec/template/spec/version", json!("v1.32.1"));
        assert_has(&rendering, "MachineDeployment", &format!("/spec/{strategy}/rollingUpdate/maxSurge"), json!("25%"));
        assert_has(&rendering, "MachineHealthCheck", &format!("/spec/{most}"), json!("40%"));
    }
}

#[tokio::test]
async fn keys_that_need_kubeadm_are_refused_by_name_without_it() {
    let problems =
        render("controlPlane: {encryption: true}\ncompute: [{name: a, labels: {a: b}, platform: {fake: {type: x}}}]")
            .await
            .problems
            .join("\n");
    assert!(problems.contains("compute[0].labels: cannot be applied"), "{problems}");
    assert!(problems.contains("controlPlane.encryption: cannot be applied: kubeadm does not set up"), "{problems}");
}

const CLASS: &str = "
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: demo}
spec:
  topology:
    classRef: {name: small}
    version: ${KUBERNETES_VERSION}
    workers: {machineDeployments: [{name: md-0, class: worker}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: small}
spec:
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: cp}
  workers:
    machineDeployments:
      - class: worker
        bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: join}}
  patches:
    - name: flags
      definitions:
        - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}
          jsonPatches:
            - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs, value: []}
---
{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, metadata: {name: cp}}
---
{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {name: join}}
";

async fn render_class(more: &str) -> Rendering {
    render_from(CLASS, &format!("{}{more}", HEAD.replace("region: north, password: rendered-password", ""))).await
}

#[tokio::test]
async fn a_topology_takes_the_same_keys_and_a_flag_outlasts_the_patches_of_its_class() {
    let rendering = render_class(&format!("{PRODUCTION}controlPlane: {{extraArgs: {{profiling: false}}}}")).await;
    assert_eq!(rendering.problems, [""; 0]);
    let pool = "/spec/topology/workers/machineDeployments/0";
    assert_has(
        &rendering,
        "Cluster",
        &format!("{pool}/metadata/annotations/topology.cluster.x-k8s.io~1defer-upgrade"),
        json!(""),
    );
    assert_has(&rendering, "Cluster", &format!("{pool}/rollout/strategy/rollingUpdate/maxSurge"), json!("25%"));
    assert_has(&rendering, "Cluster", &format!("{pool}/healthCheck/enabled"), json!(true));
    assert_has(
        &rendering,
        "KubeadmConfigTemplate",
        "/spec/template/spec/joinConfiguration/nodeRegistration/taints/0/key",
        json!("gpu"),
    );
    assert_has(
        &rendering,
        "ClusterClass",
        "/spec/patches/0/definitions/0/jsonPatches/1/value",
        json!({"name": "profiling", "value": "false"}),
    );
}

#[tokio::test]
async fn a_merge_patch_on_a_topologys_pools_warns_and_a_json_patch_changes_one_of_them() {
    let patch = |body: &str| {
        format!("compute: [{{name: a}}, {{name: b}}]\npatches: [{{target: {{kind: Cluster}}, patch: {body}}}]")
    };
    let merged = render_class(&patch("{spec: {topology: {workers: {machineDeployments: [{name: a}]}}}}")).await;
    assert!(merged.warnings.join("").contains("JSON patch"), "{:?}", merged.warnings);

    let pools = "/spec/topology/workers/machineDeployments";
    let patched = render_class(&patch(&format!("[{{op: add, path: {pools}/1/minReadySeconds, value: 5}}]"))).await;
    assert_has(&patched, "Cluster", &format!("{pools}/1/minReadySeconds"), json!(5));
    assert_has(&patched, "Cluster", &format!("{pools}/0/replicas"), json!(3));
}

#[tokio::test]
async fn a_name_that_core_would_refuse_is_a_problem() {
    let pool = format!(
        "compute: [{{name: {}, zones: [{}, b], platform: {{fake: {{type: x}}}}}}]",
        "p".repeat(30),
        "z".repeat(30)
    );
    let problems = render(&pool).await.problems;
    assert!(problems.len() == 1 && problems[0].contains("63"), "{problems:?}");
}
