//! The cluster template that describes a running cluster: that of platform `ssh`, with the cluster's own settings. No I/O.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::inspection::{HostFile, Inspected, Inspection, KUBEADMS_PODS};
use crate::{
    capi::{
        self,
        kubeadm::{Content, File},
    },
    manifest::{self, Object, references},
    platforms::ssh::template::CLUSTER,
};

const CARRIED: [&str; 10] = [
    "/apiServer",
    "/controllerManager",
    "/scheduler",
    "/etcd/local",
    "/dns/imageRepository",
    "/dns/imageTag",
    "/certificatesDir",
    "/imageRepository",
    "/featureGates",
    "/encryptionAlgorithm",
];
/// These are each host's own, or the template has them already.
const PER_HOST: [&str; 6] = [
    "node-ip",
    "provider-id",
    "hostname-override",
    "container-runtime-endpoint",
    "pod-infra-container-image",
    "register-with-taints",
];
const FILES: &str = "${CLUSTER_NAME}-files";
/// The most that Cluster API allows.
const MOST_DAYS: i64 = 1095;

/// Puts variables in the place of what is secret in a value, and keeps its other texts from being read as variables.
pub type Hide<'a> = &'a mut dyn FnMut(&mut Value);

/// Cluster API refuses an empty mapping or list.
fn without_empty_parts(value: &Value) -> Option<Value> {
    match value {
        Value::Object(fields) => {
            let kept = fields.iter().filter_map(|(key, field)| Some((key.clone(), without_empty_parts(field)?)));
            Some(Value::Object(kept.collect())).filter(|kept| *kept != json!({}))
        }
        Value::Array(items) if items.is_empty() => None,
        Value::Null => None,
        other => Some(other.clone()),
    }
}

fn cluster_configuration(stored: &Object) -> Value {
    let mut configuration = json!({});
    for pointer in CARRIED {
        if let Some(value) = stored.pointer(pointer).and_then(without_empty_parts) {
            *references::place(&mut configuration, pointer) = value;
        }
    }
    let period = stored.text("/certificateValidityPeriod").parse::<jiff::SignedDuration>().ok();
    configuration["certificateValidityPeriodDays"] =
        period.map_or(365, |it| it.as_hours() / 24).clamp(1, MOST_DAYS).into();
    configuration
}

/// Those that all of these hosts have. Any other stays on its host.
fn common_flags(hosts: &[&Inspected]) -> Value {
    let mut flags = hosts.first().map(|it| it.kubelet_flags()).unwrap_or_default();
    flags.retain(|name, value| {
        !PER_HOST.contains(&name.as_str()) && hosts.iter().all(|it| it.kubelet_flags().get(name) == Some(value))
    });
    flags.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}

/// Those beside kubeadm's that every control plane host has alike, such as kube-vip.
pub fn common_static_pods(cluster: &Inspection) -> Vec<HostFile> {
    let hosts = cluster.hosts_of(true);
    let mut pods = hosts.first().map(|it| it.manifests()).unwrap_or_default();
    pods.retain(|pod| !KUBEADMS_PODS.contains(&pod.pod_name()) && hosts.iter().all(|it| it.manifests().contains(pod)));
    pods
}

fn skipped_phases(cluster: &Inspection) -> Vec<&'static str> {
    // Kubespray has a CoreDNS of its own, which kubeadm's would overwrite.
    let has_own_dns =
        cluster.configuration.flag("/dns/disabled") || cluster.hosts.iter().any(Inspected::is_of_kubespray);
    let phases =
        [("addon/coredns", has_own_dns || !cluster.has_core_dns), ("addon/kube-proxy", cluster.kube_proxy.is_none())];
    phases.into_iter().filter(|(_, is_skipped)| *is_skipped).map(|(phase, _)| phase).collect()
}

fn describe_control_plane(object: &mut Object, cluster: &Inspection, files: &[File], hide: Hide<'_>) {
    let mut configuration = cluster_configuration(&cluster.configuration);
    hide(&mut configuration);
    object.set(&["spec", "kubeadmConfigSpec", "clusterConfiguration"], configuration);
    if !files.is_empty() {
        object.set(&["spec", "kubeadmConfigSpec", "files"], files);
    }
    let skipped = skipped_phases(cluster);
    if !skipped.is_empty() {
        object.set(&["spec", "kubeadmConfigSpec", "initConfiguration", "skipPhases"], skipped);
    }
    // The provider would restart these pods for an image that is merely spelt another way. kubeadm upgrades both.
    object.set_annotation("controlplane.cluster.x-k8s.io/skip-coredns", "");
    let repository =
        Some(cluster.configuration.text("/imageRepository")).filter(|it| !it.is_empty()).unwrap_or("registry.k8s.io");
    let usual = format!("{repository}/kube-proxy:{}", cluster.version());
    if cluster.kube_proxy.as_ref().is_some_and(|it| it.text("/spec/template/spec/containers/0/image") != usual) {
        object.set_annotation("controlplane.cluster.x-k8s.io/skip-kube-proxy", "");
    }
}

fn describe_nodes(object: &mut Object, spec: &str, cluster: &Inspection, hosts: &[&Inspected], hide: Hide<'_>) {
    let mut flags = common_flags(hosts);
    hide(&mut flags);
    for part in ["initConfiguration", "joinConfiguration"] {
        if let Some(list) = object.value_mut().pointer_mut(&format!("{spec}/{part}/nodeRegistration/kubeletExtraArgs"))
        {
            references::list(list).extend(flags.as_array().into_iter().flatten().cloned());
        }
    }
    let authority = cluster.kubelet_configuration.text("/authentication/x509/clientCAFile");
    if !["", "/etc/kubernetes/pki/ca.crt"].contains(&authority) {
        *references::place(object.value_mut(), &format!("{spec}/joinConfiguration/caCertPath")) = authority.into();
    }
}

pub fn objects(cluster: &Inspection, hide: Hide<'_>) -> Result<Vec<Object>> {
    let mut secret = Object::new("v1", "Secret", "", FILES);
    secret.set_label(capi::CLUSTER_NAME, "${CLUSTER_NAME}");
    secret.set_label(capi::MOVE, "");
    let mut files = Vec::new();
    for (number, file) in (1..).zip(cluster.files.iter().cloned().chain(common_static_pods(cluster))) {
        let key = format!("file-{number}");
        let mut hidden = json!({"content": BASE64_STANDARD.encode(&file.content)});
        hide(&mut hidden);
        secret.set(&["stringData", &key], &hidden["content"]);
        files.push(File::new(&file.path.replace('$', "$$"), &file.mode, Content::encoded_in_secret(FILES, &key)));
    }

    let mut objects = manifest::parse(CLUSTER)?;
    for object in &mut objects {
        match object.kind() {
            "Cluster" => object.set(&["spec", "clusterNetwork"], networks(&cluster.configuration)),
            "KubeadmControlPlane" => {
                describe_control_plane(object, cluster, &files, hide);
                describe_nodes(object, "/spec/kubeadmConfigSpec", cluster, &cluster.hosts_of(true), hide);
            }
            "KubeadmConfigTemplate" => {
                describe_nodes(object, "/spec/template/spec", cluster, &cluster.hosts_of(false), hide)
            }
            _ => {}
        }
    }
    objects.extend((!files.is_empty()).then_some(secret));
    Ok(objects)
}

fn networks(stored: &Object) -> Option<Value> {
    let ranges =
        |key: &str| Vec::from_iter(stored.text(key).split(',').map(str::trim).filter(|range| !range.is_empty()));
    without_empty_parts(&json!({
        "pods": {"cidrBlocks": ranges("/networking/podSubnet")},
        "services": {"cidrBlocks": ranges("/networking/serviceSubnet")},
        "serviceDomain": stored["networking"]["dnsDomain"],
    }))
}
