//! Providers as processes on the embedded plane, from a folder and from images.

use ctl::{capi::Contract, k8s::Query, manifest::Object};
use serde_json::{Value, json};

use crate::{
    day2::unpack,
    support::{
        eventually,
        management::write_config,
        provider::{self, FAKE, PROVISION, Provider},
        registry::{Registry, host_architecture},
        server::client_for,
        tools,
        workspace::Workspace,
    },
};

const CONTROLLER: &str = include_str!("../fixtures/controller.py");
const TOKEN: &str = "cloud-token-4711";
const SEEN: &str = "plane/controllers/infrastructure-fake/tmp/seen.json";

/// A core that is only CRDs, and an infrastructure provider whose FakeCluster needs its conversion webhook.
pub fn workspace() -> Workspace {
    let mut workspace = Workspace::new().with_programs();
    let (mut own, core): (Vec<Object>, Vec<Object>) =
        provider::crds(Contract::V1beta2).into_iter().partition(|crd| crd.text("/spec/group") == FAKE);
    own[0].value_mut()["spec"]["versions"][0]["deprecated"] = true.into();
    let current = own[0]["spec"]["versions"][0].clone();
    let mut older = current.clone();
    (older["name"], older["storage"]) = ("v1beta1".into(), false.into());
    own[0].set(&["spec", "versions"], json!([older, current]));
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"name": "webhook", "namespace": "fake-system", "path": "/convert"}}});
    own[0].set(&["spec", "conversion"], json!({"strategy": "Webhook", "webhook": webhook}));
    let stream = |crds: Vec<Object>, rest: &str| format!("{}---\n{rest}", ctl::yaml::to_stream(&crds).unwrap());
    let releases = [
        (
            "cluster-api/v2.0.0",
            "core",
            stream(core, "{apiVersion: v1, kind: Namespace, metadata: {name: capi-system}}"),
        ),
        ("infrastructure-fake/v2.0.0", "infrastructure", stream(own, include_str!("../fixtures/controller.yaml"))),
    ];
    for (folder, prefix, components) in releases {
        workspace.write(&format!("releases/{folder}/{prefix}-components.yaml"), components);
        workspace.write(&format!("releases/{folder}/metadata.yaml"), include_str!("../fixtures/metadata.yaml"));
    }
    workspace.write(
        "releases/infrastructure-fake/v2.0.0/cluster-template.yaml",
        include_str!("../fixtures/cluster-template.yaml"),
    );
    write_config(&workspace, &workspace.path("releases"), "fake", "latest", "FAKE_PASSWORD: unimportant");
    configure(&workspace, "north");
    let python = tools::find("python3");
    workspace.script("controllers/infrastructure-fake", &format!(r#"exec '{}' "$0.py" "$@""#, python.display()));
    workspace.write("controllers/infrastructure-fake.py", CONTROLLER);
    workspace.set("SECRET_OF_THE_USER", "not for controllers");
    workspace
}

fn configure(workspace: &Workspace, region: &str) {
    let platform = format!("platform: {{fake: {{region: {region}, defaultMachinePlatform: {{type: small}}}}}}");
    workspace.write(
        "install-config.yaml",
        format!("apiVersion: v1\nmetadata: {{name: demo}}\nkubernetesVersion: v1.34.0\n{platform}"),
    );
}

pub fn seen(workspace: &Workspace) -> Value {
    workspace.json(&format!("clusters/demo/{SEEN}"))
}

#[tokio::test]
async fn a_controller_gets_its_settings_and_webhooks_and_gets_them_again_after_a_restart() {
    let mut workspace = workspace();
    workspace
        .run(&format!("{PROVISION} --controller-dir controllers"))
        .await
        .expect(3, "infrastructure-components.yaml needs FAKE_TOKEN");
    workspace.set("FAKE_TOKEN", TOKEN);
    workspace
        .run(&format!("{PROVISION} --controller-dir releases"))
        .await
        .expect(3, "releases has no executable file infrastructure-fake");
    assert!(!workspace.path("clusters").exists());

    let plain = workspace.read("install-config.yaml");
    let with = |settings: &str| {
        workspace
            .write("install-config.yaml", format!("{plain}\nproviders: [{{name: infrastructure-fake, {settings}}}]"));
    };
    with("patches: [{spec: {template: {spec: {initContainers: [{name: first}]}}}}]");
    workspace.run(&format!("{PROVISION} --controller-dir controllers")).await.expect(3, "has init containers");
    with("env: {OWN: $(POD_NAMESPACE)}");

    // Nothing makes the infrastructure ready, so the run quotes what the controller logged.
    workspace.write("install-config.yaml", workspace.read("install-config.yaml") + "\ntimeouts: {infrastructure: 1s}");
    let stuck = workspace.run(&format!("{PROVISION} --controller-dir controllers")).await;
    let stuck = stuck.expect(7, "infrastructure-fake logged: the cloud refused [redacted]");
    assert!(
        stuck.stderr.contains("clusters/demo is the only record of this cluster") && workspace.processes().is_empty()
    );
    assert!(!stuck.stderr.contains("is deprecated"), "nobody can act on what the provider's template uses");
    let archive = unpack(&workspace.path("clusters/demo/gather.tar.gz"));
    assert!(
        archive["logs/infrastructure-fake.log"].contains("refused [redacted]")
            && archive.values().all(|text| !text.contains(TOKEN))
    );
    let first = seen(&workspace);
    assert_eq!(
        [&first["credentials"], &first["settings"], &first["flags"]["zone"]],
        [TOKEN, "verbose: true", "north-1"]
    );
    assert_eq!([&first["flags"]["leader-elect"], &first["flags"]["metrics-bind-address"]], ["false", "0"]);
    let environment = &first["environment"];
    assert_eq!([&environment["CLOUD_USER"], &environment["POD_NAMESPACE"]], ["robot", "fake-system"]);
    assert!(environment["SECRET_OF_THE_USER"].is_null() && environment["OWN"] == "$(POD_NAMESPACE)");

    // The directory alone is enough to start it again.
    workspace.environment.retain(|(name, _)| name != "FAKE_TOKEN");
    std::fs::rename(workspace.path("releases/cluster-api"), workspace.path("releases/gone")).unwrap();
    workspace.run("plane kubeconfig --dir clusters/demo").await.expect(8, "run `ctl plane up --dir clusters/demo`");
    assert_eq!(workspace.ok("plane up --dir clusters/demo -o json").await.json()["changed"], true);
    assert_eq!(workspace.ok("plane up --dir clusters/demo -o json").await.json()["changed"], false);
    assert!(
        seen(&workspace)["credentials"] == TOKEN
            && seen(&workspace)["environment"]["OWN"].is_string()
            && seen(&workspace)["flags"]["webhook-port"] != first["flags"]["webhook-port"]
    );
    configure(&workspace, "north");
    workspace.ok("plane up -f install-config.yaml").await;
    assert!(seen(&workspace)["environment"]["OWN"].is_null());
    workspace.write("plane.kubeconfig", workspace.ok("plane kubeconfig --dir clusters/demo").await.stdout);
    let client = client_for(&workspace.path("plane.kubeconfig")).await;
    let converted = client.list(&Query::all(FAKE, "FakeCluster").at(&format!("{FAKE}/v1beta1"))).await.unwrap();
    assert_eq!(converted[0].text("/spec/region"), "north");
    configure(&workspace, "south");
    workspace.run(PROVISION).await.expect(3, "the region is immutable");

    configure(&workspace, "north");
    let _provider = Provider::start(&client, Contract::V1beta2, "default");
    workspace.ok(PROVISION).await;
    assert_eq!(
        workspace.ok("get clusters -o json").await.json()["clusters"][0]["workers"],
        json!({"running": 3, "total": 3})
    );
    assert_eq!(
        workspace.ok("--kubeconfig plane.kubeconfig get providers -o json").await.json()["providers"][1]["version"],
        "v2.0.0"
    );

    // A controller that has run for a while is started again when it dies.
    tokio::time::sleep(std::time::Duration::from_secs(5)).await;
    let controller = || {
        workspace
            .processes()
            .into_iter()
            .find(|(_, command)| command.contains("infrastructure-fake.py"))
            .map(|(pid, _)| pid)
    };
    let before = controller();
    rustix::process::kill_process(before.unwrap(), rustix::process::Signal::KILL).unwrap();
    eventually("the controller is back", async || controller().is_some_and(|pid| Some(pid) != before)).await;

    let publish = |version: &str| {
        for file in ["infrastructure-components.yaml", "metadata.yaml"] {
            let content = workspace.read(&format!("releases/infrastructure-fake/v2.0.0/{file}"));
            workspace.write(&format!("releases/infrastructure-fake/{version}/{file}"), content);
        }
    };
    publish("v2.0.1");
    workspace.write(
        "install-config.yaml",
        workspace.read("install-config.yaml") + "\nproviders: [infrastructure-fake:v2.0.1]",
    );
    let shown =
        workspace.run(&format!("{PROVISION} --diff --exit-code")).await.expect(10, "1 provider would change").stdout;
    assert!(shown.contains("infrastructure-fake: from v2.0.0 to v2.0.1"), "{shown}");
    assert_eq!(workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], true);

    publish("v2.0.2");
    std::fs::rename(workspace.path("releases/gone"), workspace.path("releases/cluster-api")).unwrap();
    assert!(workspace.ok("upgrade plan -f install-config.yaml").await.stdout.contains("v2.0.2"));
    let upgrade = "upgrade apply -f install-config.yaml --contract v1beta2";
    workspace.run(upgrade).await.expect(3, "install-config.yaml: providers: it pins infrastructure-fake");
    configure(&workspace, "north");
    workspace.run(&format!("{upgrade} --diff --exit-code")).await.expect(10, "from v2.0.1 to v2.0.2");
    for is_changed in [true, false] {
        assert_eq!(workspace.ok(&format!("{upgrade} -o json")).await.json()["changed"], is_changed);
    }
    workspace.run("upgrade rollback -f install-config.yaml").await.expect(3, "cannot go back");

    // The plane has started again, with the new provider.
    let client = client_for(&workspace.path("clusters/demo/plane/kubeconfig")).await;
    let _provider = Provider::start(&client, Contract::V1beta2, "default");
    workspace.ok("destroy --dir clusters/demo --yes").await;
    assert!(workspace.processes().is_empty() && !workspace.path("clusters/demo/plane").exists());
}

#[tokio::test]
async fn the_program_comes_from_its_image_by_digest_through_a_mirror_with_a_login() {
    let (mut workspace, mut registry) = (workspace(), Registry::start().await);
    workspace.set("FAKE_TOKEN", TOKEN);
    // Both addresses are on loopback, and nothing listens at the image's own.
    let settings =
        workspace.read(".config/cluster-api/clusterctl.yaml") + "\nimages: {all: {repository: '127.0.0.1:9/fake'}}";
    workspace.write(".config/cluster-api/clusterctl.yaml", settings);
    workspace.set("CTL_REGISTRY_MIRRORS", format!("127.0.0.1:9={}/mirrored", registry.address));
    let (image, up) = ("mirrored/fake/controller:v2.0.0", "plane up -f install-config.yaml");
    registry.push(image, &[("s390x", b"another architecture")]).await;
    workspace.run(up).await.expect(1, "run `docker login`");
    registry.log_in(&workspace);
    workspace.run(up).await.expect(1, "it has no image for linux/");
    registry.push(image, &[("s390x", b"another architecture"), (host_architecture(), CONTROLLER.as_bytes())]).await;
    workspace.run(&format!("{up} --offline")).await.expect(1, "--offline forbids");
    assert!(!workspace.path("clusters").exists());
    workspace.ok(up).await;
    assert_eq!(seen(&workspace)["environment"]["FROM_IMAGE"], "yes");

    // The plane keeps to the image that it has run, though the tag moves and the cache is lost.
    registry.push(image, &[(host_architecture(), b"#!/bin/false")]).await;
    std::fs::remove_dir_all(workspace.path(".cache")).unwrap();
    assert_eq!(workspace.ok(&format!("{up} -o json")).await.json()["changed"], false);
    registry.stop().await;
    workspace.set("FAKE_TOKEN", "a-newer-token");
    workspace.ok(up).await.expect(0, "the providers keep the FAKE_TOKEN that they have run with");
    let before = workspace.read("install-config.yaml");
    workspace.write("install-config.yaml", format!("{before}\nvariables: {{FAKE_TOKEN: crash}}"));
    workspace.run(up).await.expect(8, "infrastructure-fake stopped");
    workspace.write("install-config.yaml", &before);
    workspace.ok(up).await;
    assert_eq!(seen(&workspace)["credentials"], TOKEN);
    workspace.write("install-config.yaml", format!("{before}\nvariables: {{FAKE_TOKEN: {{fromEnv: FAKE_TOKEN}}}}"));
    workspace.ok(up).await.expect(0, "started anew, since its providers have changed");
    assert_eq!(seen(&workspace)["credentials"], "a-newer-token");
    workspace.ok("plane down --dir clusters/demo").await;
    assert_eq!(workspace.processes(), []);
}

#[tokio::test]
async fn where_its_image_cannot_be_had_a_controller_comes_from_its_release() {
    let (mut workspace, up) = (workspace(), "plane up -f install-config.yaml --offline");
    workspace.set("FAKE_TOKEN", TOKEN);
    let name = format!("infrastructure-fake-linux-{}", host_architecture());
    workspace.write(&format!("releases/infrastructure-fake/v2.0.0/{name}"), CONTROLLER);
    workspace.ok(up).await.expect(0, &format!("Running the release's own {name}"));
    assert_eq!(seen(&workspace)["credentials"], TOKEN);
    let listed = workspace.ok("get providers --dir clusters/demo --offline").await.stdout;
    assert!(listed.contains("infrastructure-fake   "), "{listed}");
    workspace.ok("plane down --dir clusters/demo").await;
}
