//! All that keeps `ctl` from representing a running cluster, each with its remedy. No I/O.

use super::inspection::{Inspected, Inspection};
use crate::{
    config::install::ssh::{API_PORT, OLDEST_MINOR},
    manifest::{Object, status},
    platforms::ssh::{kubeadm_files::KEY_PAIRS, kubeadm_spec::KUBEADM_API},
    version::Version,
};

/// The keys of a ClusterConfiguration that the install-config can carry, or that it has no need of.
const KNOWN: [&str; 18] = [
    "apiServer",
    "apiVersion",
    "caCertificateValidityPeriod",
    "certificateValidityPeriod",
    "certificatesDir",
    "clusterName",
    "controlPlaneEndpoint",
    "controllerManager",
    "dns",
    "encryptionAlgorithm",
    "etcd",
    "featureGates",
    "imageRepository",
    "kind",
    "kubernetesVersion",
    "networking",
    "proxy",
    "scheduler",
];
/// kubeadm sets these for each node.
const PER_NODE: [&str; 2] = ["containerRuntimeEndpoint", "resolvConf"];

/// Those that show before the cluster's API is asked.
pub fn of_control_plane(hosts: &[&Inspected], configuration: &Object) -> Vec<String> {
    let mut obstacles = Vec::new();
    let is_external = configuration.has("/etcd/external");
    if is_external {
        obstacles
            .push("its etcd is external, and ctl manages only one that kubeadm runs on the control plane hosts".into());
    }
    if configuration.api_version() != KUBEADM_API {
        obstacles
            .push(format!("its ConfigMap kubeadm-config is not of {KUBEADM_API}; run `kubeadm upgrade apply` once"));
    }
    let version = configuration.text("/kubernetesVersion");
    if version.parse::<Version>().ok().is_none_or(|version| version.series() < OLDEST_MINOR) {
        obstacles.push(format!(
            "it runs Kubernetes {version}; upgrade it to {}.{} or later",
            OLDEST_MINOR.0, OLDEST_MINOR.1
        ));
    }
    let keys = configuration.as_object().into_iter().flat_map(|fields| fields.keys());
    for key in keys.filter(|key| !KNOWN.contains(&key.as_str())) {
        obstacles.push(format!("its ConfigMap kubeadm-config has `{key}`, which Cluster API lacks; remove that"));
    }
    if hosts.len().is_multiple_of(2) && !is_external {
        obstacles.push(format!(
            "it has {} control plane hosts, and Cluster API needs an odd number; add or remove one",
            hosts.len()
        ));
    }
    for (purpose, certificate, key) in KEY_PAIRS.into_iter().filter(|(purpose, ..)| !is_external || *purpose != "etcd")
    {
        let pairs = Vec::from_iter(hosts.iter().map(|it| it.key_pair(certificate, key).map(|pair| pair.certificate)));
        if let Some(at) = pairs.iter().position(Option::is_none) {
            obstacles.push(format!(
                "{}: it lacks {certificate} or {key}, and Cluster API issues certificates itself; put both there",
                hosts[at].host
            ));
        } else if pairs.iter().any(|pair| *pair != pairs[0]) {
            obstacles.push(format!(
                "the control plane hosts differ in their {purpose} keys; name only the hosts of one cluster"
            ));
        }
    }
    obstacles
}

pub fn of_cluster(cluster: &Inspection) -> Vec<String> {
    let mut obstacles = Vec::new();
    for node in &cluster.nodes {
        if cluster.hosts.iter().all(|it| it.node.as_ref().is_none_or(|own| own.name() != node.name())) {
            obstacles
                .push(format!("node {} is on none of these hosts; name its host too, or delete the node", node.name()));
        }
    }
    for (at, it) in cluster.hosts.iter().enumerate() {
        let clash =
            |other: &Inspected| Some(format!("it shares with {} {}", other.host, it.facts.clash(&other.facts)?));
        let own = of_host(it, cluster).into_iter().chain(cluster.hosts[..at].iter().find_map(clash));
        obstacles.extend(own.map(|obstacle| format!("{}: {obstacle}", it.host)));
    }
    if let Some(etcd) = &cluster.etcd {
        obstacles.extend(etcd.unreachable.iter().map(|member| format!("cannot ask etcd's {member}")));
        let ailing = etcd.members.iter().filter_map(|member| Some((&member.name, member.problem.as_ref()?)));
        obstacles.extend(ailing.map(|(name, problem)| format!("etcd's member {name}: {problem}; mend or remove it")));
    }
    obstacles
}

fn of_host(it: &Inspected, cluster: &Inspection) -> Vec<String> {
    let Some(node) = &it.node else { return vec!["it is no node of this cluster; leave it out".into()] };
    let mut obstacles = Vec::new();
    let runtime = node.text("/status/nodeInfo/containerRuntimeVersion");
    let lacks = Vec::from_iter(it.facts.lacks.iter().map(String::as_str).chain(it.answer.all("lacks")));
    if !runtime.starts_with("containerd://") {
        obstacles.push(format!("its container runtime is {runtime}, and ctl knows only containerd"));
    } else if !lacks.is_empty() {
        obstacles.push(format!("it lacks {}; install that", lacks.join(", ")));
    }
    if it.facts.architecture.is_none() {
        obstacles.push("its architecture is neither amd64 nor arm64".into());
    }
    let version = node.text("/status/nodeInfo/kubeletVersion");
    if version != cluster.version() {
        obstacles.push(format!("its kubelet is {version}, and the cluster {}; finish that upgrade", cluster.version()));
    }
    if !status::is_ready(node) {
        obstacles.push(format!("its node {} is not Ready; mend it", node.name()));
    }
    if it.kubelet_flags().contains_key("cloud-provider") {
        obstacles.push("its kubelet has a cloud provider, and platform ssh has none".into());
    }
    let edited = hand_set_kubelet_fields(it, cluster);
    if !edited.is_empty() {
        obstacles.push(format!(
            "an upgrade would undo its own {} in /var/lib/kubelet/config.yaml; put the same into the ConfigMap kubelet-config",
            edited.join(", ")
        ));
    }
    if !it.is_of_control_plane() {
        return obstacles;
    }
    if !it.hand_set_flags.is_empty() {
        obstacles.push(format!(
            "an upgrade would undo {} in its static pods; put the same into the ConfigMap kubeadm-config",
            it.hand_set_flags.join(", ")
        ));
    }
    if let Some(port) = it.pod_flag("kube-apiserver", "secure-port").filter(|port| *port != API_PORT.to_string()) {
        obstacles.push(format!("its API server listens on port {port}, and ctl knows only {API_PORT}"));
    }
    if let Some(name) = it.pod_flag("etcd", "name").filter(|name| name != node.name()) {
        obstacles.push(format!(
            "its member of etcd is called {name}, and Cluster API would remove any not called {}",
            node.name()
        ));
    }
    obstacles
}

fn hand_set_kubelet_fields(it: &Inspected, cluster: &Inspection) -> Vec<String> {
    let own = it.kubelet_configuration();
    let fields = own.iter().filter_map(|own| own.as_object()).flatten();
    let differing = fields
        .filter(|(key, value)| !PER_NODE.contains(&key.as_str()) && cluster.kubelet_configuration[*key] != **value);
    differing.map(|(key, _)| key.clone()).collect()
}

#[cfg(test)]
#[test]
fn an_external_etcd_an_old_version_and_a_missing_key_are_listed_together() {
    use crate::platforms::ssh::script::Answer;
    let answer = ["ca.crt", "ca.key", "front-proxy-ca.crt", "sa.pub", "sa.key"]
        .map(|name| format!("{name}=600 YQ== /a"))
        .join("\n");
    let host = Inspected {
        host: "a".parse().unwrap(),
        facts: Default::default(),
        answer: Answer(answer),
        node: None,
        hand_set_flags: Vec::new(),
    };
    let configuration = serde_json::json!({"apiVersion": KUBEADM_API, "kubernetesVersion": "v1.31.4", "etcd": {"external": {}}, "other": 1});

    let found = of_control_plane(&[&host], &configuration.into());

    let expected = [
        "its etcd is external",
        "it runs Kubernetes v1.31.4",
        "has `other`",
        "a: it lacks front-proxy-ca.crt or front-proxy-ca.key",
    ];
    assert!(found.len() == 4 && found.iter().zip(expected).all(|(found, part)| found.contains(part)), "{found:#?}");
}
