use ctl::{
    config::install::{InstallConfig, Purpose},
    manifest::Object,
    render::{self, Inputs, Rendering},
    repository::{Connectivity, Sources},
};

const HEAD: &str = "apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.33.0
template: {from: template.yaml}
platform: {fake: {region: north, password: rendered-password}}
";
const ONE_POOL: &str = "compute: [{name: a, platform: {fake: {type: small}}}]";

async fn render(more: &str) -> Rendering {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    write("template.yaml", include_str!("../fixtures/cluster-template.yaml"));
    let purpose = Purpose::Provision { kubernetes_version: None, namespace: None };
    let config = InstallConfig::load(&write("c.yaml", &format!("{HEAD}{more}")), purpose).unwrap();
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
