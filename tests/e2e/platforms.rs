//! The six clouds' data files, against their providers' real templates and CRDs.

use ctl::{
    config::{
        install::{ConfigFile, InstallConfig, Purpose},
        platform::{Platform, Role},
    },
    manifest::{Object, references},
    render::{self, Inputs},
    repository::{Connectivity, Sources},
};
use serde_json::{Value, json};

use crate::support::{
    clouds::{self, PLATFORMS, edited, example, of_kind},
    server::Server,
    workspace::Workspace,
};

/// Every key that is the same on all platforms.
pub const PRODUCTION: &str = "
baseDomain: example.test
proxy: {httpsProxy: 'http://proxy.test:3128'}
sshKey: ssh-ed25519 AAAA
healthCheck: {unhealthyAfter: 90s, maxUnhealthy: 40%}
controlPlane:
  labels: {tier: control, node-role.kubernetes.io/etcd: ''}
  taints: [{key: reserved, effect: PreferNoSchedule}]
  rollout: {maxSurge: 0}
  oidc: {issuerURL: 'https://127.0.0.1:9', clientID: kubernetes}
  encryption: true
  auditPolicy: {rules: [{level: Metadata}]}
  extraArgs: {profiling: false, scheduler: {v: 3}}
";
const OF_A_POOL: &str = "
labels: {team: vision, node-role.kubernetes.io/gpu: ''}
taints: [{key: gpu, value: true, effect: NoSchedule}]
rollout: {maxSurge: 25%, maxUnavailable: 1}
version: v1.34.1
";

fn workspace() -> Workspace {
    let mut workspace = Workspace::new();
    workspace.know_clouds(&[]);
    workspace
}

pub fn for_production(config: Value) -> Value {
    let mut config = edited(config, PRODUCTION);
    clouds::edit(&mut config["compute"][0], OF_A_POOL);
    config
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn a_real_api_server_accepts_each_example_and_each_production_key_against_the_real_crds() {
    let (workspace, server) = (workspace(), Server::start("examples"));
    let certificate = ctl::pki::Authority::generate("extra", ctl::pki::KeyType::Ecdsa).unwrap().identity.certificate;
    let mut objects = Vec::new();
    for platform in PLATFORMS {
        let mut more = edited(for_production(example(platform)), "publish: Internal");
        more["additionalTrustBundle"] = json!(certificate);
        more["addons"][0]["preset"] = json!("calico");
        for config in [example(platform), more] {
            objects.extend(workspace.render(&config).await);
        }
    }
    let classes = [
        edited(example("vsphere"), "template: {flavor: topology}"),
        edited(example("aws"), "{template: {flavor: simple-clusterclass}, variables: {CNI_RESOURCES: '{}'}}"),
        ctl::yaml::from_str(crate::support::in_memory::EXAMPLE).unwrap(),
    ];
    for config in classes {
        objects.extend(workspace.render(&for_production(config)).await);
    }

    let releases = PLATFORMS.into_iter().chain(["docker"]).map(clouds::release).chain(clouds::core_releases());
    let (mut crds, client) = (clouds::crds(releases), server.client().await);
    crds.retain(|crd| objects.iter().any(|object| crd.defines(object)));
    client.converge_all(&crds).await.unwrap();
    let outcomes = futures::future::join_all(objects.iter().map(|object| client.dry_run(object))).await;
    assert_eq!(Vec::from_iter(outcomes.iter().filter_map(|it| Some(it.as_ref().err()?.to_string()))), [""; 0]);
    let mut misspelt = of_kind(&objects, "AWSCluster").clone();
    misspelt.set(&["spec", "regoin"], "x");
    assert!(client.dry_run(&misspelt).await.is_err() && objects.len() > 150);
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn each_providers_own_traps_are_avoided() {
    let workspace = workspace();
    let render = async |platform, patch| workspace.render(&edited(example(platform), patch)).await;
    let cases = [
        ("aws", "{}", "AWSCluster", "/spec/sshKeyName", json!("")),
        ("aws", "{}", "AWSCluster", "/spec/network/cni/cniIngressRules/0/toPort", json!(8472)),
        ("aws", "publish: Internal", "AWSCluster", "/spec/controlPlaneLoadBalancer/scheme", json!("internal")),
        (
            "aws",
            "compute: [{zones: [us-east-1e], platform: {aws: {type: t}}}]",
            "AWSCluster",
            "/spec/network/vpc/availabilityZoneUsageLimit",
            json!(5),
        ),
        ("azure", "{}", "AzureCluster", "/spec/networkSpec/subnets/1/cidrBlocks", json!(["10.20.128.0/17"])),
        (
            "azure",
            "networking: {machineNetwork: [{cidr: 10.0.0.0/8}]}",
            "AzureCluster",
            "/spec/networkSpec/subnets/1/cidrBlocks",
            json!(["10.1.0.0/16"]),
        ),
        (
            "azure",
            "sshKey: ssh-rsa AAAA",
            "AzureMachineTemplate",
            "/spec/template/spec/sshPublicKey",
            json!("c3NoLXJzYSBBQUFB"),
        ),
        ("azure", "{}", "AzureClusterIdentity", "/spec/type", json!("ServicePrincipal")),
        (
            "gcp",
            "platform: {gcp: {controlPlaneSubnet: a, computeSubnet: b}}",
            "GCPCluster",
            "/spec/network",
            json!({"name": "demo"}),
        ),
    ];
    for (platform, patch, kind, pointer, value) in cases {
        assert_eq!(of_kind(&render(platform, patch).await, kind).pointer(pointer), Some(&value), "{platform} {patch}");
    }

    let as_text = async |platform, patch| serde_json::to_string(&render(platform, patch).await).unwrap();
    let without_presets = as_text("aws", "addons: null").await;
    assert!(
        without_presets.contains("cloud-controller-manager:v1.34.0") && without_presets.contains("\"demo-crs-ccm\"")
    );
    assert!(!as_text("aws", "{}").await.contains("ClusterResourceSet"));
    assert!(!as_text("gcp", "addons: null").await.contains("gce"));
    assert!(as_text("gcp", "{addons: null, kubernetesVersion: v1.30.9}").await.contains("\"gce\""));

    for (platform, patch, code, message) in [
        ("aws", "platform: {aws: {subnets: [subnet-1]}}", 3, "`subnets` needs `vpc.id` too"),
        (
            "aws",
            "platform: {aws: {defaultMachinePlatform: {rootVolume: {size: big}}}}",
            3,
            "rootVolume.size: expected a whole number",
        ),
        (
            "aws",
            "patches: [{target: {kind: KubeadmControlPlane}, patch: {spec: {replcas: 1}}}]",
            3,
            "did you mean `replicas`?",
        ),
        ("aws", "controlPlane: {replicas: 2}", 3, "2 is even"),
        ("aws", "{}", 0, "add `{preset: cilium}` to `addons`"),
        ("hetzner", "{}", 0, "add `{preset: cloud-controller}` to `addons`"),
        ("hetzner", "publish: Internal", 0, "The Kubernetes API is open to all"),
        ("azure", "platform: {azure: {clientSecret: null}}", 0, "set `platform.azure.machineIdentity.resourceGroup`"),
        (
            "aws",
            "{template: {flavor: eks-managedmachinepool}, controlPlane: {replicas: null, platform: null, encryption: true}}",
            3,
            "controlPlane.encryption: cannot be applied: kubeadm does not set up the control plane, which is a AWSManagedControlPlane",
        ),
    ] {
        workspace.write("c.yaml", edited(edited(example(platform), "addons: null"), patch).to_string());
        workspace.run("validate -f c.yaml").await.expect(code, message);
    }
    let bare_metal = "{addons: null, template: {flavor: hetzner-hcloud-control-planes}, compute: [{name: md-1, replicas: 1}], platform: {hetzner: {bareMetalPool: a}}}";
    workspace.write("c.yaml", edited(example("hetzner"), bare_metal).to_string());
    workspace.run("provision -f c.yaml --dry-run").await.expect(3, "not on the embedded plane");
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn the_wizard_writes_all_three_presets() {
    let flags = "--platform hetzner --kubernetes-version v1.34.3 --var HCLOUD_REGION=fsn1 --var SSH_KEY_NAME=k \
                 --var HCLOUD_CONTROL_PLANE_MACHINE_TYPE=a --var HCLOUD_WORKER_MACHINE_TYPE=b";
    let written: Value =
        ctl::yaml::from_str(&workspace().ok(&format!("generate install-config {flags}")).await.stdout).unwrap();
    assert_eq!(written["addons"], example("hetzner")["addons"]);
}

const MARK: &str = "plainmark";

/// Whether `found` is `model` with the text in the place of each mark, by the rules of whatever file that stands in.
fn has_it_intact(model: &Value, found: &Value, text: &str) -> bool {
    let documents = |file: &str| {
        let all = ctl::yaml::parse_with(file, ctl::yaml::Node::into_value).ok()?;
        all.iter().all(Value::is_object).then_some(Value::from(all))
    };
    match (model, found) {
        (Value::String(model), Value::String(found)) if model.contains(MARK) && model.contains('\n') => {
            match documents(model) {
                Some(model) => documents(found).is_some_and(|found| has_it_intact(&model, &found, text)),
                // The INI files have their values between double quotes, with JSON's escapes.
                None => model.replace(&json!(MARK).to_string(), &json!(text).to_string()) == *found,
            }
        }
        (Value::String(model), Value::String(found)) => model.replace(MARK, text) == *found,
        (Value::Array(model), Value::Array(found)) => {
            model.len() == found.len()
                && model.iter().zip(found).all(|(model, found)| has_it_intact(model, found, text))
        }
        (Value::Object(model), Value::Object(fields)) => {
            let is_intact = |(key, model): (&String, _)| has_it_intact(model, &found[key.replace(MARK, text)], text);
            model.len() == fields.len() && model.iter().all(is_intact)
        }
        _ => model == found,
    }
}

/// The objects, or else the problems.
async fn render_in_process(config: &Value, sources: &Sources) -> Result<Vec<Object>, String> {
    let purpose = Purpose::Provision { kubernetes_version: None, namespace: None };
    let (config, problems) = InstallConfig::draft(
        &ConfigFile::alone("c.yaml".as_ref(), &ctl::yaml::to_string(config).unwrap()).unwrap(),
        purpose,
    )
    .unwrap();
    let known_version = &|_| futures::FutureExt::boxed_local(async { Ok(None) });
    let rendering =
        render::render(&Inputs { config: &config, sources, known_version, uses_environment: false }).await.unwrap();
    let problems = Vec::from_iter(problems.iter().map(ToString::to_string).chain(rendering.problems));
    if problems.is_empty() { Ok(rendering.objects) } else { Err(problems.join("\n")) }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn any_text_in_any_field_arrives_intact_or_is_refused_by_name() {
    const PIECES: [&str; 26] = [
        "\\", "\"", "'", "#", " #", ": ", "- ", "\n", "\t", " ", "${A}", "$$", "{{", "}", "[", ",", "*a", "&", "|",
        "%", "é", "0", "1e3", "no", "~", "\\x41",
    ];
    let (workspace, mut random) = (workspace(), fastrand::Rng::with_seed(13));
    let clusterctl = workspace.path(".config/cluster-api/clusterctl.yaml");
    let sources = Sources::load(Some(&clusterctl), Connectivity::Offline).await.unwrap();
    let (mut intact, mut refused) = (0, 0);
    for platform in PLATFORMS {
        let mut base = edited(example(platform), "{manifests: null, publish: null}");
        references::visit(&mut base, &mut |value| {
            if value.get("fromEnv").is_some() {
                *value = json!("c2VjcmV0");
            }
        });
        let rules = Platform::load(platform).unwrap();
        let sections = [
            ("", rules.cluster.clone()),
            ("/controlPlane", rules.rules_for(Role::ControlPlane)),
            ("/compute/0", rules.rules_for(Role::Compute)),
        ];
        for (section, path) in
            sections.iter().flat_map(|(section, rules)| rules.keys().map(move |path| (section, path)))
        {
            let with = |text: &str| {
                let mut config = base.clone();
                *references::place(&mut config, &format!("{section}/platform/{platform}/{}", path.replace('.', "/"))) =
                    json!(text);
                config
            };
            let model = render_in_process(&with(MARK), &sources).await;
            for _ in 0..if crate::support::is_exhaustive() { 50 } else { 4 } {
                let text: String = (0..random.usize(1..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
                match (render_in_process(&with(&text), &sources).await, &model) {
                    (Ok(found), Ok(model)) => {
                        assert!(
                            has_it_intact(&json!(model), &json!(found), &text),
                            "{platform} {section} {path}: {text:?}"
                        );
                        intact += 1;
                    }
                    (Err(problems), _) => {
                        let name = path.split('.').rfind(|step| *step != "0").unwrap();
                        assert!(problems.contains(name) || model.is_err(), "{platform} {path}: {text:?}: {problems}");
                        refused += 1;
                    }
                    (Ok(_), Err(problems)) => panic!("{platform} {path}: {problems}"),
                }
            }
        }
    }
    println!("{intact} texts arrived intact, and {refused} were refused");
    assert!(intact > 4 * refused, "{intact} against {refused}");
}
