//! From an install-config and a provider's own template to objects.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use ctl::{
    capi,
    manifest::{self, Object},
};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::{
    clouds, needs, tools,
    workspace::{Running, Workspace},
};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn with_releases(releases: &Path, names: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    let entry = |name| json!({"name": name, "type": "InfrastructureProvider", "url": releases.join(format!("infrastructure-{name}/latest/infrastructure-components.yaml"))});
    workspace.write(
        ".config/cluster-api/clusterctl.yaml",
        json!({"providers": Vec::from_iter(names.iter().map(entry))}).to_string(),
    );

    workspace
}

/// With the real releases, and where they are.
fn real() -> (Workspace, PathBuf) {
    let mut workspace = Workspace::new();
    workspace.know_clouds(&[]);
    (workspace, needs::test_data().join("corpus"))
}

/// With the provider `fake`.
fn small() -> (Workspace, Workspace) {
    let releases = Workspace::new();
    releases
        .write("infrastructure-fake/v2.0.0/cluster-template.yaml", include_str!("../fixtures/cluster-template.yaml"));
    releases.write(
        "infrastructure-fake/v2.0.0/infrastructure-components.yaml",
        include_str!("../fixtures/controller.yaml"),
    );
    releases.write("infrastructure-fake/v2.0.0/metadata.yaml", include_str!("../fixtures/metadata.yaml"));
    (with_releases(&releases.path(""), &["fake"]), releases)
}

async fn render(workspace: &Workspace, config: &str) -> Vec<Object> {
    workspace
        .write("c.yaml", format!("apiVersion: v1\nmetadata: {{name: demo}}\nkubernetesVersion: v1.34.3\n{config}"));
    manifest::parse(&workspace.ok("generate manifests -f c.yaml").await.stdout).unwrap()
}

#[track_caller]
fn find<'a>(objects: &'a [Object], kind: &str, name: &str) -> &'a Object {
    objects
        .iter()
        .find(|object| object.kind() == kind && object.name() == name)
        .unwrap_or_else(|| panic!("no {kind} {name} in {objects:?}"))
}

/// Adds to a config exactly what the one message about it names.
async fn complete(workspace: &Workspace, config: &mut Value) -> Vec<String> {
    workspace.write("c.yaml", config.to_string());
    let message = workspace.run("validate -f c.yaml").await.expect(3, "has no value; set `").stderr;
    let keys: Vec<String> =
        message.split("set `").skip(1).map(|rest| rest.split('`').next().unwrap().to_owned()).collect();
    for key in &keys {
        let value = match key.as_str() {
            "kubernetesVersion" => "v1.34.3",
            "sshKey" => "ssh-ed25519 AAAA",
            "variables.CNI_RESOURCES" => "{}",
            _ => "c2V0",
        };
        *manifest::references::place(config, &format!("/{}", key.replace(['.', '['], "/").replace(']', ""))) =
            value.into();
    }
    workspace.write("c.yaml", config.to_string());
    keys
}

#[tokio::test]
async fn any_provider_gets_its_fields_as_variables_and_each_pool_its_own_objects() {
    let (workspace, _releases) = small();
    let objects = render(
        &workspace,
        "platform: {fake: {region: north, password: pw, token: for-the-controller}}\n\
         controlPlane: {platform: {fake: {type: medium}}}\n\
         networking: {serviceNetwork: [172.30.0.0/16]}\n\
         compute: [{name: a, replicas: 3, platform: {fake: {type: small, zones: [z1, z2]}}}, {name: b, platform: {fake: {type: gpu}}}]\n\
         patches: [{target: {kind: MachineDeployment, name: b}, patch: {spec: {minReadySeconds: 5}}}]",
    )
    .await;
    let size = |name| find(&objects, "FakeMachineTemplate", name).text("/spec/template/spec/size");
    assert_eq!(["demo-cp", "demo-a-z1", "demo-a-z2", "demo-b"].map(size), ["medium", "small", "small", "gpu"]);
    let pools = objects.iter().filter(|object| object.kind() == "MachineDeployment");
    let pools = pools.map(|pool| {
        format!("{} {} {}", pool.name(), pool["spec"]["replicas"], pool.text("/spec/template/spec/failureDomain"))
    });
    assert_eq!(pools.collect::<Vec<_>>(), ["demo-a-z1 2 z1", "demo-a-z2 1 z2", "demo-b 3 "]);
    assert_eq!(find(&objects, "MachineDeployment", "demo-b")["spec"]["minReadySeconds"], 5);
    assert_eq!(find(&objects, "Cluster", "demo").text("/spec/clusterNetwork/services/cidrBlocks/0"), "172.30.0.0/16");
    assert_eq!(objects.len(), 11);
}

#[tokio::test]
async fn every_missing_variable_and_every_field_without_effect_is_in_one_message() {
    let (workspace, _releases) = small();
    workspace.write(
        "c.yaml",
        "apiVersion: v1\nmetadata: {name: demo}\nplatform: {fake: {regoin: north}}\nsshKey: ssh-ed25519 AAAA\n\
         compute: [{name: a, platform: {fake: {type: small, password: pw}}}, {name: a}]\nnetworking: {machineNetwork: [{cidr: 10.0.0.0/16}]}\n\
         controlPlane: {platform: {fake: {nodeMachineType: huge}}}",
    );
    let message = workspace.run("validate -f c.yaml").await.expect(3, "").stderr;
    let expected = [
        "${FAKE_NODE_MACHINE_TYPE} has no value; set `compute[1].platform.fake.type`",
        "${KUBERNETES_VERSION} has no value; set `kubernetesVersion`",
        "${FAKE_PASSWORD} has no value; set `variables.FAKE_PASSWORD`",
        "${FAKE_REGION} has no value; set `variables.FAKE_REGION`, or export it (the file sets FAKE_REGOIN)",
        "c.yaml:5: compute[0].platform.fake.password: cannot be applied: the template does not use ${FAKE_PASSWORD} there",
        "c.yaml:5: compute[1]: give each pool a `name` of its own",
        "c.yaml:7: controlPlane.platform.fake.nodeMachineType: cannot be applied",
        "c.yaml:4: sshKey: cannot be applied",
        "c.yaml:6: networking.machineNetwork[0].cidr: cannot be applied",
        "c.yaml:3: platform.fake.regoin: cannot be applied",
    ];
    assert!(
        expected.iter().all(|line| message.contains(line)) && message.lines().count() == expected.len() + 1,
        "{message}"
    );
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn every_real_template_splits_into_machines_and_what_they_need() {
    let (workspace, corpus) = real();
    let entries = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(corpus.join("providers")).flat_map(entries).flat_map(entries);
    let templates: Vec<PathBuf> =
        files.filter(|file| file.file_name().unwrap().to_string_lossy().starts_with("cluster-template")).collect();
    assert!(templates.len() >= 30);
    for template in templates {
        let label = template.ancestors().nth(2).unwrap().file_name().unwrap().to_str().unwrap();
        let platform = label.strip_prefix("infrastructure-").unwrap_or("vsphere");
        let mut config = json!({"apiVersion": "v1", "metadata": {"name": "demo"}, "platform": {platform: {}}, "template": {"from": template}});
        complete(&workspace, &mut config).await;
        let stages = workspace.ok("generate manifests -f c.yaml -o json").await.json();
        let kinds = |stage: &str| {
            Vec::from_iter(stages[stage].as_array().unwrap().iter().map(|object| object["kind"].as_str().unwrap()))
        };
        let (first, second) = (kinds("infrastructure"), kinds("machines"));
        let expected: &[&str] = match () {
            () if first.contains(&"ClusterClass") => &[],
            () if first.contains(&"AWSManagedControlPlane") => &["AWSManagedMachinePool", "MachinePool"],
            () if first.contains(&"KamajiControlPlane") => &["MachineDeployment"],
            () => &["KubeadmControlPlane", "MachineDeployment"],
        };
        assert_eq!(second, expected, "{}: {first:?}", template.display());
        assert!(
            first.contains(&"Cluster")
                && !stages.to_string().contains("ctlunset")
                && !stages.to_string().contains("ctl-omitted"),
            "{}",
            template.display()
        );
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn each_real_install_config_renders_once_it_has_what_one_message_asks_for() {
    let (workspace, corpus) = real();
    let file = |name: &str| corpus.join(format!("install-configs/{name}.yaml"));
    let cases = [
        (
            "aws-root-volumes",
            1,
            vec![
                ("AWSCluster", "/spec/region", json!("us-west-2")),
                ("AWSCluster", "/spec/network/vpc/cidrBlock", json!("10.0.0.0/16")),
                ("Cluster", "/spec/clusterNetwork/pods/cidrBlocks", json!(["10.128.0.0/14"])),
                ("AWSMachineTemplate", "/spec/template/spec/instanceType", json!("m5.2xlarge")),
                (
                    "AWSMachineTemplate",
                    "/spec/template/spec/rootVolume",
                    json!({"encrypted": true, "iops": 4000, "size": 100, "type": "io1"}),
                ),
                ("AWSMachineTemplate", "/spec/template/spec/rootVolume/iops", json!(2000)),
                ("MachineDeployment", "/spec/replicas", json!(2)),
            ],
        ),
        (
            "openstack-machine-pools",
            2,
            vec![
                ("OpenStackCluster", "/spec/externalNetwork", json!({"filter": {"name": "external"}})),
                ("OpenStackCluster", "/spec/apiServerFloatingIP", json!("128.0.0.1")),
                ("OpenStackMachineTemplate", "/spec/template/spec/flavor", json!("m1.s2.xlarge")),
                ("OpenStackMachineTemplate", "/spec/template/spec/flavor", json!("ml.large")),
                (
                    "OpenStackMachineTemplate",
                    "/spec/template/spec/rootVolume",
                    json!({"sizeGiB": 30, "type": "performance"}),
                ),
                (
                    "KubeadmConfigTemplate",
                    "/spec/template/spec/users/0/sshAuthorizedKeys",
                    json!(["ssh-ed25519 AAAA..."]),
                ),
            ],
        ),
        (
            "vsphere-failure-domains",
            3,
            vec![
                ("VSphereCluster", "/spec/controlPlaneEndpoint/host", json!("192.168.46.201")),
                (
                    "VSphereMachineTemplate",
                    "/spec/template/spec/resourcePool",
                    json!("/example-datacenter/host/example-cluster/Resources"),
                ),
                (
                    "VSphereMachineTemplate",
                    "/spec/template/spec/network/devices/0/networkName",
                    json!("example-network"),
                ),
                ("VSphereMachineTemplate", "/spec/template/spec/numCPUs", json!(4)),
                ("VSphereMachineTemplate", "/spec/template/spec/memoryMiB", json!(32384)),
                ("Cluster", "/spec/clusterNetwork/services/cidrBlocks", json!(["172.30.0.0/16"])),
            ],
        ),
    ];
    for (name, asked, visible) in cases {
        let mut config =
            ctl::yaml::parse(&std::fs::read_to_string(file(name)).unwrap()).unwrap().remove(0).into_value().unwrap();
        assert_eq!(complete(&workspace, &mut config).await.len(), asked, "{name}");
        let run = workspace.ok("generate manifests -f c.yaml").await;
        assert_eq!(run.stderr.matches("warning").count(), 1, "{}", run.stderr);
        let objects = manifest::parse(&run.stdout).unwrap();
        for (kind, pointer, value) in visible {
            assert!(
                objects.iter().any(|object| object.kind() == kind && object.pointer(pointer) == Some(&value)),
                "{name}: {pointer}"
            );
        }
    }
    let refused = [
        ("baremetal-compact", &["replace it with `metal3`"][..]),
        ("none-single-node", &["platform.none: it names no provider"]),
        (
            "gcp-unfilled",
            &[
                "metadata.name: missing",
                "platform.gcp.projectID: missing",
                "platform.gcp.region: missing",
                "kubernetesVersion: missing",
            ],
        ),
    ];
    for (name, remedies) in refused {
        let run = Workspace::new().run(&format!("validate -f {} --offline", file(name).display())).await;
        remedies.iter().fold(run, |run, remedy| run.expect(3, remedy));
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn in_a_topology_a_pool_gets_overrides_or_a_worker_class_and_no_class_patch_undoes_a_field() {
    let (workspace, _) = real();
    let objects = render(
        &workspace,
        "platform: {aws: {region: r, sshKeyName: k, defaultMachinePlatform: {type: t3.large}}}\ntemplate: {flavor: simple-clusterclass}\n\
         variables: {CNI_RESOURCES: '{}'}\ncompute:\n- {name: a, replicas: 1}\n\
         - {name: b, autoscaling: {min: 1, max: 2}, platform: {aws: {type: c7i.large, rootVolume: {size: 99}}}}",
    )
    .await;
    let entries = find(&objects, "Cluster", "demo").items("/spec/topology/workers/machineDeployments");
    assert_eq!(entries[0], json!({"class": "default-worker", "name": "a", "replicas": 1}));
    assert_eq!(entries[1]["variables"]["overrides"], json!([{"name": "workerMachineType", "value": "c7i.large"}]));
    assert!(
        entries[1]["class"] == "default-worker-b"
            && entries[1]["replicas"].is_null()
            && capi::is_autoscaled(&entries[1])
    );
    let class = find(&objects, "ClusterClass", "demo-quick-start");
    let template = find(
        &objects,
        "AWSMachineTemplate",
        class.text("/spec/workers/machineDeployments/1/template/infrastructure/ref/name"),
    );
    assert_eq!(template["spec"]["template"]["spec"]["rootVolume"]["size"], 99);
    assert_eq!(
        class.items("/spec/patches/3/definitions/0/selector/matchResources/machineDeploymentClass/names").len(),
        2
    );

    let example = std::fs::read_to_string(project("examples/vsphere.yaml"))
        .unwrap()
        .replace("template: {", "template: {flavor: topology, ");
    workspace.write("c.yaml", example + "proxy: {httpProxy: 'http://proxy.test:3128', noProxy: .corp.test}");
    let objects = manifest::parse(&workspace.ok("generate manifests -f c.yaml").await.stdout).unwrap();
    let emptied = find(&objects, "ClusterClass", "demo-template").items("/spec/patches/0/definitions/1/jsonPatches");
    let restored = &emptied.last().unwrap()["value"]["content"];
    assert!(
        emptied[0]["value"] == json!([]) && restored.as_str().unwrap().contains("NO_PROXY='.corp.test,localhost,"),
        "{restored}"
    );

    workspace.write("c.yaml", "apiVersion: v1\nmetadata: {name: demo}\nkubernetesVersion: v1.34.3\nplatform: {docker: {defaultMachinePlatform: {image: mine}}}");
    workspace
        .run("validate -f c.yaml")
        .await
        .expect(3, "image: cannot be applied: patch customImage of the ClusterClass overwrites it");
}

#[tokio::test]
async fn the_wizard_asks_on_a_terminal_for_what_the_template_needs() {
    let (mut workspace, _releases) = small();
    workspace.set("TERM", "xterm");
    let line =
        format!("stty cols 160 rows 40; {} generate install-config --write-to c.yaml", workspace.binary.display());
    let mut run = Running::start(
        workspace.command(Path::new("script")).args(["-qefc", &line, "/dev/null"]).stdin(Stdio::piped()),
    );
    let dialogue = [
        ("Cluster name", "Shop"),
        ("`Shop` is not valid", "shop"),
        ("Namespace", ""),
        ("Platform", "fake"),
        ("Template flavor", ""),
        ("Kubernetes version", "1.34"),
        ("write all three numbers", "v1.34.3"),
        ("Control plane machines", "1"),
        ("Worker machines", ""),
        ("FAKE_NODE_MACHINE_TYPE (compute[0].platform.fake.type)", "large"),
        ("FAKE_PASSWORD is secret", "VAULT_PASSWORD"),
        ("FAKE_REGION", "north"),
    ];
    for (prompt, answer) in dialogue {
        run.until_it_says(prompt).await;
        run.stdin().write_all(format!("{answer}\r").as_bytes()).await.unwrap();
    }
    run.finish().await.expect(0, "");
    workspace.set("VAULT_PASSWORD", "pw");
    workspace.ok("validate -f c.yaml").await;

    let flags = "generate install-config --name shop --platform fake --control-plane-replicas 1 --var-from-env FAKE_PASSWORD=VAULT_PASSWORD";
    let lacking = workspace.run(flags).await.expect(2, "--kubernetes-version").expect(2, "--var FAKE_REGION=VALUE");
    assert_eq!(lacking.stdout, "");
    let complete =
        format!("{flags} --kubernetes-version v1.34.3 --var FAKE_REGION=north --var FAKE_NODE_MACHINE_TYPE=large");
    assert_eq!(workspace.ok(&complete).await.stdout, workspace.read("c.yaml"));
    workspace.run(&format!("{complete} --write-to c.yaml")).await.expect(3, "never overwritten");
    workspace.ok("generate install-config --platform local --write-to local.yaml").await;
    workspace.ok("validate -f local.yaml").await;
}

#[tokio::test]
async fn the_wizard_pins_the_plane_that_a_run_would_choose_now() {
    let (mut workspace, _releases) = small();
    let fake = "generate install-config --platform fake --kubernetes-version v1.34.3 --var FAKE_REGION=north \
                --var FAKE_NODE_MACHINE_TYPE=large";
    assert!(workspace.ok(fake).await.stdout.contains("\nmanagement: embedded\n"));

    workspace.write("kubeconfig", "{apiVersion: v1, kind: Config}");
    workspace.set("KUBECONFIG", "kubeconfig");
    assert!(workspace.ok(fake).await.stdout.contains("\nmanagement: cluster\n"));
    let local = workspace.ok("generate install-config --platform local").await;
    assert!(local.stdout.contains("\nmanagement: embedded\n"));
}

#[tokio::test]
async fn the_published_schema_is_current_and_tells_good_files_from_bad() {
    let (workspace, schema) = (Workspace::new(), project("schema/install-config.json"));
    assert!(
        workspace.ok("generate schema").await.stdout == std::fs::read_to_string(&schema).unwrap(),
        "run scripts/completions"
    );
    let check = "import sys, json, yaml, jsonschema; jsonschema.validate(yaml.safe_load(open(sys.argv[2])), json.load(open(sys.argv[1])))";
    let accepts = async |file: PathBuf| {
        workspace
            .command(&tools::find("python3"))
            .args(["-c", check])
            .args([&schema, &file])
            .output()
            .await
            .unwrap()
            .status
            .success()
    };
    let others = ["local.yaml", "in-memory.yaml", "kubeadm/install-config.yaml"].map(|it| project("examples").join(it));
    for example in clouds::PLATFORMS.map(clouds::example_file).into_iter().chain(others) {
        assert!(accepts(example.clone()).await, "{example:?}");
    }
    for partial in ["base/common.yaml", "base/aws.yaml", "base/prod.yaml", "fleet/dev/eu.yaml"] {
        assert!(accepts(project("examples/fleet").join(partial)).await, "{partial}");
    }
    workspace.write(
        "c.yaml",
        "{platform: {aws: null, ssh: {user: a}}, metadata: {name: null}, addons: [{name: a, $patch: delete}]}",
    );
    assert!(accepts(workspace.path("c.yaml")).await);
    for bad in ["controlplane: {}", "compute: [{replicas: -1}]", "template: {flavour: x}", "management: other"] {
        workspace.write("c.yaml", format!("apiVersion: v1\nmetadata: {{name: demo}}\nplatform: {{aws: {{}}}}\n{bad}"));
        assert!(!accepts(workspace.path("c.yaml")).await, "{bad}");
    }
}
