//! Settings that would stop a cluster from starting, and what the clouds' data files make of a file.

use ctl::{
    config::install::{ConfigFile, InstallConfig, Purpose},
    manifest::Object,
};
use serde_json::{Value, json};

use crate::{
    kubeadm::small_config,
    support::{
        clouds::{edited, example, of_kind},
        nodes::release,
        server::programs,
        workspace::{Finished, Workspace},
    },
};

fn on_ssh(more: &str) -> Value {
    let hosts = "[{address: 192.0.2.11, pool: control-plane}, {address: 192.0.2.14, pool: worker}]";
    let text = format!(
        "{{apiVersion: v1, metadata: {{name: demo}}, kubernetesVersion: v1.34.3, platform: {{ssh: {{hosts: {hosts}}}}}}}"
    );
    edited(ctl::yaml::from_str(&text).unwrap(), more)
}

async fn validate(workspace: &Workspace, config: &Value) -> Finished {
    workspace.write("c.yaml", config.to_string());
    workspace.run("validate -f c.yaml --offline").await
}

fn with_clouds() -> Workspace {
    let mut workspace = Workspace::new();
    workspace.know_clouds(&[]);
    workspace
}

#[tokio::test]
async fn networks_that_kubernetes_cannot_start_with_are_refused() {
    let workspace = Workspace::new();
    for (networking, reason) in [
        ("clusterNetwork: [{cidr: 10.128.0.0/25}]", "must be from /8 to /24"),
        ("clusterNetwork: [{cidr: 10.128.0.0/14}, {cidr: 'fd00:10::/32'}]", "must be from /48 to /64"),
        ("clusterNetwork: [{cidr: 10.128.0.0/16}, {cidr: 10.129.0.0/16}]", "one of IPv4 and one of IPv6"),
        ("clusterNetwork: [{cidr: 192.0.0.0/16}]", "holds the cluster's own address 192.0.2.11"),
        ("serviceNetwork: ['fd00:172::/112', 172.30.0.0/16]", "put an IPv4 network first"),
    ] {
        validate(&workspace, &on_ssh(&format!("networking: {{{networking}}}"))).await.expect(3, reason);
    }
    let small = "{networking: {clusterNetwork: [{cidr: 10.128.0.0/25}]}, controlPlane: {extraArgs: {controllerManager: {node-cidr-mask-size: 27}}}}";
    validate(&workspace, &on_ssh(small)).await.expect(0, "");
}

#[tokio::test]
#[ignore = "needs conda"]
async fn validate_asks_the_real_programs() {
    let mut workspace = Workspace::new();
    let (_, kubelet) = release(&programs().version.to_string());
    let kubeadm = crate::support::tools::beside(&kubelet, "kubeadm");
    let folders = [&programs().api_server, &kubelet, &kubeadm].map(|program| program.parent().unwrap());
    workspace.set("KUBEBUILDER_ASSETS", std::env::join_paths(folders).unwrap().display());
    let config = |more: &str| edited(on_ssh(more), &format!("kubernetesVersion: {}", programs().version));
    let names = "[{target: {kind: KubeadmControlPlane}, patch: {spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {certSANs: [no_name]}}}}}}]";
    for (more, reason) in [
        ("controlPlane: {extraArgs: {apiServer: {evnet-ttl: 2h}}}", "unknown flag: --evnet-ttl"),
        ("controlPlane: {extraArgs: {apiServer: {event-ttl: two}}}", "--event-ttl"),
        ("controlPlane: {extraArgs: {kubelet: {max-pod: 5}}}", "kubelet refuses its flags"),
        (&format!("patches: {names}"), "no_name"),
    ] {
        validate(&workspace, &config(more)).await.expect(3, reason);
    }
    validate(&workspace, &config("controlPlane: {extraArgs: {apiServer: {event-ttl: 2h}, kubelet: {max-pods: 5}}}"))
        .await
        .expect(0, "");
}

#[tokio::test]
async fn registries_reach_every_machine_with_their_logins_in_a_secret_and_a_control_plane_can_take_workloads() {
    let config = on_ssh(
        r#"{controlPlane: {schedulable: true},
            patches: [{target: {kind: KubeadmConfigTemplate}, patch: {spec: {template: {spec: {preKubeadmCommands: [own]}}}}}],
            registries: [
            {name: docker.io, mirrors: [mirror.test/v2/hub]}, {name: mirror.test, username: robot, password: 'a"b\c'}]}"#,
    );
    let objects = Workspace::new().render(&config).await;
    let control_plane = &of_kind(&objects, "KubeadmControlPlane")["spec"]["kubeadmConfigSpec"];
    for spec in [control_plane, &of_kind(&objects, "KubeadmConfigTemplate")["spec"]["template"]["spec"]] {
        let file = |path: &str| spec["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap();
        let expected = "server = \"https://registry-1.docker.io\"\n\n[host.\"https://mirror.test/v2/hub\"]\n\
                        capabilities = [\"pull\", \"resolve\"]\noverride_path = true\n";
        assert_eq!(file("/etc/containerd/certs.d/docker.io/hosts.toml")["content"], expected);
        let logins = file("/etc/ctl/registry-logins.toml");
        assert_eq!(logins["contentFrom"]["secret"]["name"], of_kind(&objects, "Secret").name());
        assert!(logins["permissions"] == "0600" && !spec.to_string().contains("robot"));
        assert_eq!(spec["preKubeadmCommands"].as_array().unwrap().last().unwrap(), ctl::capi::kubeadm::USE_REGISTRIES);
    }
    for part in ["initConfiguration", "joinConfiguration"] {
        assert_eq!(control_plane[part]["nodeRegistration"]["taints"], json!([]));
    }
}

#[tokio::test]
async fn the_hosts_bypass_the_proxy_and_a_neighbour_changes_no_machine() {
    let workspace = Workspace::new();
    let mut config = on_ssh("proxy: {httpsProxy: 'http://proxy.test:3128'}");
    let files =
        async |config: &Value| of_kind(&workspace.render(config).await, "KubeadmConfigTemplate")["spec"].to_string();
    let before = files(&config).await;
    assert!(before.contains(",192.0.2.0/24'"), "{before}");
    config["platform"]["ssh"]["hosts"].as_array_mut().unwrap().push(json!({"address": "192.0.2.15", "pool": "worker"}));
    assert_eq!(files(&config).await, before);
    config["proxy"]["noProxy"] = json!("192.0.2.0/28");
    assert!(!files(&config).await.contains("192.0.2.0/24"));

    let patch = json!({"spec": {"kubeadmConfigSpec": {"preKubeadmCommands": ["own"]}}});
    config["patches"] = json!([{"target": {"kind": "KubeadmControlPlane"}, "patch": patch}]);
    validate(&workspace, &config).await.expect(0, "with the commands for `proxy`");
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_network_preset_serves_both_families_and_a_preset_of_ones_own_finds_its_chart() {
    let mut workspace = Workspace::new();
    workspace.add_helm();
    workspace.write(".config/ctl/presets/chart/Chart.yaml", "{apiVersion: v2, name: own, version: 1.0.0}");
    workspace.write(".config/ctl/presets/chart/templates/a.yaml", "{{ fail (toJson .Values) }}");
    let networks = "{clusterNetwork: [{cidr: 10.128.0.0/14}, {cidr: 'fd00:10::/56'}]}";
    for (preset, value) in
        [("calico", r#""blockSize":122,"cidr":"fd00:10::/56""#), ("cilium", r#""ipv6":{"enabled":true}"#)]
    {
        let more =
            format!("{{networking: {networks}, addons: [{{preset: {preset}, chart: .config/ctl/presets/chart}}]}}");
        validate(&workspace, &on_ssh(&more)).await.expect(3, value);
    }

    workspace.write(".config/ctl/presets/common.yaml", "own: {chart: chart, values: {mine: 1}}");
    let local = json!({"apiVersion": "v1", "metadata": {"name": "demo"}, "platform": {"local": {}}, "addons": [{"preset": "own"}]});
    validate(&workspace, &local).await.expect(3, r#"{"mine":1}"#);
}

#[tokio::test]
async fn what_only_a_plane_with_pods_can_do_is_refused_on_the_embedded_one() {
    let workspace = Workspace::new();
    let config = edited(small_config(), "{management: embedded, compute: [{name: a, autoscaling: {min: 1, max: 3}}]}");
    validate(&workspace, &config).await.expect(3, "nothing can act on its `autoscaling`");
    workspace.write("c.yaml", edited(config.clone(), "{management: null, addons: [{preset: autoscaler}]}").to_string());
    workspace.run("provision -f c.yaml --offline").await.expect(3, "this management plane runs no pods");
    validate(&workspace, &edited(config, "management: cluster")).await.expect(0, "add `{preset: autoscaler}`");

    let head = "apiVersion: runtime.cluster.x-k8s.io/v1beta2, kind: ExtensionConfig, metadata: {name: hooks}";
    workspace
        .write("hooks.yaml", format!("{{{head}, spec: {{clientConfig: {{service: {{name: hooks, namespace: a}}}}}}}}"));
    workspace.write("c.yaml", edited(small_config(), "manifests: [hooks.yaml]").to_string());
    workspace.run("provision -f c.yaml --offline").await.expect(3, "give the extension's `url`");
}

#[tokio::test]
async fn a_variable_is_read_in_its_own_case_fills_a_list_and_is_named_if_it_breaks_the_yaml() {
    let mut workspace = Workspace::new();
    workspace
        .write("t.yaml", "apiVersion: v1\nkind: Thing\nmetadata: {name: a}\nother: ${OTHER}\nlist: [${Servers}]\n");
    workspace.set("OTHER", "a.b");
    workspace.set("Servers", "[");
    workspace
        .run("generate cluster demo --from t.yaml -n default")
        .await
        .expect(3, "the value of ${Servers} breaks the YAML");
    let config = edited(small_config(), "{manifests: [t.yaml], variables: {Servers: [a, b]}}");
    assert_eq!(of_kind(&workspace.render(&config).await, "Thing")["list"], json!(["a", "b"]));
}

#[tokio::test]
async fn a_long_ttl_is_told_its_limit_and_an_embedded_cluster_needs_no_kubeconfig_to_be_missed() {
    let workspace = Workspace::new();
    workspace.run("get kubeconfig demo --ttl 87600h").await.expect(2, "give at most 8760h");
    workspace.ok("destroy cluster demo --management embedded --yes").await;
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn new_aws_machines_have_encrypted_disks_and_need_a_token_unless_a_patch_says_otherwise() {
    let workspace = with_clouds();
    let machines = async |config: Value| {
        let templates = workspace.render(&config).await.into_iter().filter(|it| it.kind() == "AWSMachineTemplate");
        let of = |it: Object| {
            let spec = &it["spec"]["template"]["spec"];
            let metadata = &spec["instanceMetadataOptions"];
            format!(
                "{} {} {}",
                spec["rootVolume"]["encrypted"], metadata["httpTokens"], metadata["httpPutResponseHopLimit"]
            )
        };
        std::collections::BTreeSet::from_iter(templates.map(of))
    };
    assert_eq!(
        machines(example("aws")).await,
        [r#"true "required" 2"#, r#"true "required" 3"#].map(String::from).into()
    );
    let spec = "{instanceMetadataOptions: {httpTokens: optional, httpPutResponseHopLimit: 1}}";
    let patch =
        format!("patches: [{{target: {{kind: AWSMachineTemplate}}, patch: {{spec: {{template: {{spec: {spec}}}}}}}}}]");
    assert_eq!(machines(edited(example("aws"), &patch)).await, [r#"true "optional" 1"#.to_owned()].into());
    let dual = edited(
        example("aws"),
        "{addons: null, networking: {clusterNetwork: [{cidr: 10.128.0.0/14}, {cidr: 'fd00:10::/56'}]}}",
    );
    validate(&workspace, &dual).await.expect(3, "gives machines no IPv6");
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn a_managed_pool_gets_its_zones_its_bounds_and_its_version() {
    let workspace = with_clouds();
    let managed = |platform: &str, flavor: &str, pool: &str| {
        let more = format!(
            "{{template: {{flavor: {flavor}}}, controlPlane: null, networking: null, addons: null, compute: [{pool}]}}"
        );
        let mut config = edited(example(platform), &more);
        config["platform"][platform].as_object_mut().unwrap().remove("defaultMachinePlatform");
        config
    };
    let objects = workspace
        .render(&managed("gcp", "gke", "{name: a, replicas: 2, zones: [europe-west1-b, europe-west1-c]}"))
        .await;
    let pool = json!({"nodeLocations": ["europe-west1-b", "europe-west1-c"], "scaling": {"enableAutoscaling": false}});
    assert_eq!(of_kind(&objects, "GCPManagedMachinePool")["spec"], pool);
    assert_eq!(of_kind(&objects, "GCPManagedControlPlane")["spec"]["version"], "v1.34.3");
    validate(&workspace, &managed("gcp", "gke", "{name: a, replicas: 2}")).await.expect(3, "each of 3 zones");

    let scaled = "name: a, autoscaling: {min: 3, max: 9}";
    let for_aks = format!("{{{scaled}, zones: [1, 2], platform: {{azure: {{type: Standard_D4s_v5}}}}}}");
    for (config, kind, highest) in [
        (managed("gcp", "gke", &format!("{{{scaled}}}")), "GCPManagedMachinePool", "maxCount"),
        (managed("aws", "eks-managedmachinepool", &format!("{{{scaled}}}")), "AWSManagedMachinePool", "maxSize"),
        (managed("azure", "aks", &for_aks), "AzureManagedMachinePool", "maxSize"),
    ] {
        validate(&workspace, &edited(config.clone(), "management: embedded")).await.expect(0, "");
        let objects = workspace.render(&config).await;
        let spec = &of_kind(&objects, kind)["spec"];
        assert_eq!(spec["scaling"][highest], 9);
        assert!(!kind.starts_with("Azure") || spec["availabilityZones"] == json!(["1", "2"]), "{spec}");
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn an_eleventh_hetzner_worker_has_room() {
    let workspace = with_clouds();
    for (replicas, is_in_the_group) in [(9, true), (11, false)] {
        let mut config = example("hetzner");
        config["compute"][0]["replicas"] = json!(replicas);
        let objects = workspace.render(&config).await;
        let templates = objects.iter().filter(|object| object.kind() == "HCloudMachineTemplate");
        let grouped = templates.filter(|object| object.has("/spec/template/spec/placementGroupName"));
        assert_eq!(grouped.count(), 1 + usize::from(is_in_the_group));
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn what_two_clusters_of_a_namespace_share_is_the_same_whatever_their_versions_and_control_planes() {
    let workspace = with_clouds();
    for (platform, flavor) in [("aws", "null"), ("vsphere", "null"), ("vsphere", "topology")] {
        let config = edited(example(platform), &format!("{{addons: null, template: {{flavor: {flavor}}}}}"));
        let first = workspace.render(&config).await;
        for other in
            ["kubernetesVersion: v1.35.1", "controlPlane: {hosted: {service: {type: LoadBalancer}}, platform: null}"]
        {
            for object in workspace.render(&edited(edited(config.clone(), other), "metadata: {name: other}")).await {
                let shared = first.iter().find(|it| it.id() == object.id());
                assert!(shared.is_none_or(|shared| *shared == object), "{platform}, {other}: {}", object.id());
            }
        }
    }
}

#[test]
fn calico_for_kubernetes_1_36_comes_after_the_chart_of_its_crds() {
    let charts = |version: &str| {
        let text = on_ssh(&format!("{{kubernetesVersion: {version}, addons: [{{preset: calico}}]}}")).to_string();
        let purpose = Purpose::Provision { kubernetes_version: None, namespace: None };
        let config = InstallConfig::new(&ConfigFile::alone("c.yaml".as_ref(), &text).unwrap(), purpose).unwrap();
        Vec::from_iter(config.addons.into_iter().map(|addon| addon.chart.unwrap().location))
    };
    assert_eq!(charts("v1.35.0"), ["tigera-operator"]);
    assert_eq!(charts("v1.36.0"), ["crd.projectcalico.org.v1", "tigera-operator"]);
}
