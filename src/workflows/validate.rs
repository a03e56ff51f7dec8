//! Asks the Kubernetes programs that are at hand whether they would start with a cluster's settings.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Mutex,
};

use serde_json::{Value, json};

use crate::{
    capi,
    cluster::flags::{self, Flag},
    config::preset::Program,
    manifest::Object,
    process::{Failure, Invocation},
    render::{kubeadm, manifests::ClusterManifests},
    report::{self, locked},
    repository::programs::of_series,
    version::Version,
};

/// The first with the format of configuration that we write.
const OLDEST_KUBEADM: (u64, u64) = (1, 31);

/// A program of another minor version has other flags, and is not asked.
pub async fn refusals(manifests: &ClusterManifests, version: &Version) -> Vec<String> {
    let given = BTreeSet::from_iter(manifests.objects().flat_map(flags::given_by));
    let mut refusals = Vec::new();
    for program in Program::ALL.into_iter().filter(|program| *program != Program::Etcd) {
        // A machine's metadata fills in the others.
        let known = given.iter().filter(|flag| flag.program == program && !flag.value.contains("{{"));
        let mut arguments = Vec::from_iter(known.map(|Flag { name, value, .. }| format!("--{name}={value}")));
        if arguments.is_empty() {
            continue;
        }
        // With it, a program reads its flags and ends.
        arguments.push("--version".into());
        if let Some(said) = ask(program.name(), version, arguments, String::new()).await {
            refusals.push(format!("{} refuses its flags: {said}; check `extraArgs` and the template", program.name()));
        }
    }

    let control_plane = manifests.objects().find(|object| kubeadm::is_control_plane(object.kind()));
    if let Some(control_plane) = control_plane.filter(|_| version.series() >= OLDEST_KUBEADM) {
        let arguments = ["config", "validate", "--config", "/dev/stdin"].map(str::to_owned).into();
        let configuration = for_kubeadm(&manifests.cluster, control_plane, &given, version);
        let said = ask("kubeadm", version, arguments, configuration.to_string()).await;
        refusals
            .extend(said.map(|said| format!("kubeadm refuses the configuration of {}: {said}", control_plane.id())));
    }
    refusals
}

/// What both of Cluster API's versions spell as kubeadm does, and no machine has to fill in.
fn for_kubeadm(cluster: &Object, control_plane: &Object, flags: &BTreeSet<Flag>, version: &Version) -> Value {
    let configuration = kubeadm::configuration_of(control_plane.kind()).unwrap_or_default();
    let pointer = |path: &str| format!("{configuration}/clusterConfiguration/{path}");
    let names = control_plane.items(&pointer("apiServer/certSANs")).iter();
    let names = Vec::from_iter(names.filter_map(Value::as_str).filter(|name| !name.contains("{{")));
    let of_manager = flags.iter().filter(|flag| flag.program == Program::ControllerManager);
    let of_manager = Vec::from_iter(of_manager.map(|flag| json!({"name": flag.name, "value": flag.value})));
    let network = capi::Cluster::of(cluster).spec.cluster_network;
    json!({
        "apiVersion": "kubeadm.k8s.io/v1beta4",
        "kind": "ClusterConfiguration",
        "kubernetesVersion": version,
        "networking": {
            "podSubnet": network.pods.cidr_blocks.join(","),
            "serviceSubnet": network.services.cidr_blocks.join(","),
            "dnsDomain": network.service_domain,
        },
        "featureGates": control_plane.pointer(&pointer("featureGates")),
        "apiServer": {"certSANs": names},
        "controllerManager": {"extraArgs": of_manager},
    })
}

/// Why it refuses, if it is at hand and does. The clusters of a fleet mostly ask the same.
async fn ask(name: &str, version: &Version, arguments: Vec<String>, input: String) -> Option<String> {
    type Question = (PathBuf, Vec<String>, String);
    static ANSWERS: Mutex<BTreeMap<Question, Option<String>>> = Mutex::new(BTreeMap::new());
    let Some(program) = of_series(name, version.series()).await else {
        report::debug(format!("no {name} of {version}'s minor version is at hand, so it is not asked"));
        return None;
    };
    let question = (program, arguments, input);
    if let Some(answer) = locked(&ANSWERS).get(&question) {
        return answer.clone();
    }
    let answer = run(&question.0, &question.1, &question.2).await;
    locked(&ANSWERS).insert(question, answer.clone());
    answer
}

async fn run(program: &Path, arguments: &[String], input: &str) -> Option<String> {
    let invocation = Invocation { stdin: input.as_bytes(), ..Invocation::new(program, arguments) };
    let error = invocation.run(|line| report::debug(line)).await.err()?;
    let lines = error.downcast_ref::<Failure>().map(|failure| &failure.last_lines[..]).unwrap_or_default();
    let said = lines.iter().rfind(|line| !line.is_empty() && !line.starts_with("To see the stack trace"));
    Some(said.cloned().unwrap_or_else(|| format!("{error:#}")))
}
