use std::path::Path;

use super::*;

const PROVISION: Purpose<'static> = Purpose::Provision { kubernetes_version: None, namespace: None };

fn problems(text: &str) -> Vec<String> {
    InstallConfig::draft(&ConfigFile::with_bases(Path::new("c.yaml"), text).unwrap(), PROVISION)
        .unwrap()
        .1
        .iter()
        .map(ToString::to_string)
        .collect()
}

fn valid(text: &str, purpose: Purpose<'_>) -> InstallConfig {
    let (config, problems) =
        InstallConfig::draft(&ConfigFile::with_bases(Path::new("c.yaml"), text).unwrap(), purpose).unwrap();
    assert_eq!(problems, []);
    config
}

#[test]
fn every_problem_is_reported_at_once_with_its_line_path_and_remedy() {
    let text = "\
apiVersion: v1
metadata: {name: Demo}
kubernetesVersion: 1.30
controlplane: {}
replicas: 3
compute: [{name: worker, replicas: two}]
networking:
  clusterNetwork: [{cidr: 10.0.0.1/16}]
  serviceNetwork: [10.0.1.0/24]
platform: {local: {}}
hooks: {infraRedy: [x], preDestroy: ./x.sh}
timeouts: {machines: 20}
variables: {A: {fromEnv: CTL_NO_SUCH_VARIABLE}}
apiVersion: v1
";
    assert_eq!(
        problems(text),
        [
            "c.yaml:2: metadata.name: `Demo` is not valid; use lower-case letters, digits and `-`, starting and ending with a letter or digit",
            "c.yaml:3: kubernetesVersion: `1.30` is not a full version; write all three numbers, as in v1.34.3",
            "c.yaml:4: controlplane: unknown key; did you mean `controlPlane`?",
            "c.yaml:5: replicas: unknown key here; did you mean `controlPlane.replicas`?",
            "c.yaml:6: compute[0].replicas: expected a whole number from 0 to 100000",
            "c.yaml:8: networking.clusterNetwork[0].cidr: 10.0.0.1/16 has host bits set; did you mean 10.0.0.0/16?",
            "c.yaml:9: networking.serviceNetwork[0]: 10.0.1.0/24 overlaps 10.0.0.1/16 in networking.clusterNetwork[0].cidr; choose ranges that are apart",
            "c.yaml:11: hooks.infraRedy: unknown key; did you mean `infraReady`?",
            "c.yaml:11: hooks.preDestroy: expected a program and its arguments as a list, as in [./dns.sh, --zone, example.test]",
            "c.yaml:12: timeouts.machines: `20` is not a duration; write a positive number with a unit, as in 90s, 15m or 1h30m",
            "c.yaml:13: variables.A: the environment variable CTL_NO_SUCH_VARIABLE is not set; export it",
            "c.yaml:14: apiVersion: already set on line 1; remove one of the two",
        ]
    );
}

#[test]
fn an_empty_file_is_told_what_to_add() {
    let expected = [
        "c.yaml:1: apiVersion: missing; add `apiVersion: v1`",
        "c.yaml:1: metadata: missing; add `metadata: {name: demo}`",
        "c.yaml:1: platform: missing; add `platform: {local: {}}`",
    ];
    assert_eq!(problems(""), expected);
}

#[test]
fn a_field_that_cannot_be_applied_is_an_error_unless_it_is_empty() {
    let text = "apiVersion: v1\nmetadata: {name: a}\nplatform: {local: {}}\nsshKey: ''\naddons: {}\nproviders: [cluster-api]\n";
    assert_eq!(problems(text), ["c.yaml:6: providers: platform local cannot apply it; remove it"]);
}

#[test]
fn fields_become_variables() {
    let text = "\
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: 1.34.3
controlPlane: {replicas: '5'}
compute: []
networking: {serviceNetwork: [172.30.0.0/16]}
platform: {my-cloud: {projectID: 0012, rootVolume: {size: 1.30}, zones: [a, b]}}
manifests: [Cargo.toml]
";
    let config = valid(text, PROVISION);
    let variables: Vec<_> =
        config.variables.iter().map(|(name, variable)| format!("{name}={}", variable.value)).collect();
    let expected = [
        "CLUSTER_NAME=demo",
        "CONTROL_PLANE_MACHINE_COUNT=5",
        "KUBERNETES_VERSION=v1.34.3",
        "MY_CLOUD_PROJECT_ID=0012",
        "MY_CLOUD_ROOT_VOLUME_SIZE=1.30",
        r#"MY_CLOUD_ZONES=["a","b"]"#,
        "NAMESPACE=default",
        r#"SERVICE_CIDR=["172.30.0.0/16"]"#,
        "WORKER_MACHINE_COUNT=0",
    ];
    assert_eq!(variables, expected);
}

#[test]
fn destroy_needs_nothing_that_only_provision_uses() {
    let text = "apiVersion: v1\nmetadata: {name: a}\nplatform: {aws: {}}\nmanifests: [gone/]\n\
                variables: {A: {fromEnv: CTL_NO_SUCH_VARIABLE}}\nhooks: {infraReady: [./gone.sh]}\n";
    assert_eq!(valid(text, Purpose::Destroy).name, "a");
}

#[test]
fn pools_nodes_and_templates_are_checked_too() {
    let text = "\
apiVersion: v1
metadata: {name: a}
platform: {aws: {}}
compute: [{name: a, platform: {gcp: {type: x}}, autoscaling: {min: 3, max: 1}}]
sshKey: '-----BEGIN OPENSSH PRIVATE KEY-----'
proxy: {httpProxy: 'proxy:3128', noProxy: a b}
additionalTrustBundle: nonsense
template: {flavor: ../x, version: 2}
providers: [kubeadm]
";
    let problems = problems(text);
    let keys: Vec<&str> = problems.iter().map(|problem| problem.split(": ").nth(1).unwrap()).collect();
    let expected = "compute[0].autoscaling compute[0].platform.gcp sshKey proxy.httpProxy proxy.noProxy \
                    additionalTrustBundle template.flavor template.version providers[0]";
    assert_eq!(keys.join(" "), expected);
}

#[test]
fn the_management_plane_is_one_that_the_cluster_can_run_on() {
    let file = |rest: &str| format!("apiVersion: v1\nmetadata: {{name: a}}\n{rest}\n");
    for purpose in [PROVISION, Purpose::Destroy] {
        let management = |rest| valid(&file(rest), purpose).management;
        assert_eq!(management("platform: {aws: {}}"), None);
        assert_eq!(management("management: cluster\nplatform: {aws: {}}"), Some(PlaneKind::Cluster));
        assert_eq!(management("management: embedded\nplatform: {local: {}}"), Some(PlaneKind::Embedded));
    }
    for (rest, problem) in [
        ("management: itself\nplatform: {aws: {}}", "expected cluster, embedded or self"),
        ("management: self\nplatform: {local: {}}", "platform local runs only on the embedded plane"),
        ("management: cluster\nplatform: {local: {}}", "platform local runs only on the embedded plane"),
        (
            "management: embedded\nplatform: {none: {}}\ncontrolPlane: {hosted: {}}",
            "controlPlane.hosted needs a management cluster",
        ),
    ] {
        let found = problems(&file(rest)).join("\n");
        assert!(found.starts_with(&format!("c.yaml:3: management: {problem}")), "{found}");
    }
}

#[test]
fn a_key_is_ignored_only_where_the_schema_says_that_it_is_openshifts() {
    let text = "\
apiVersion: v1
metadata: {name: a}
platform: {none: {}}
fips: true
publish: ''
controlPlane: {architecture: arm64, hosted: {service: {type: ClusterIP}}}
networking: {type: OVNKubernetes, clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}]}
";
    let ignored = ["fips", "controlPlane.architecture", "networking.type", "networking.clusterNetwork[0].hostPrefix"];
    assert_eq!(valid(text, PROVISION).ignored, ignored);
}
