//! A machine's version and kubeadm configuration: what an edit of them takes, and what kubeadm is given. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::{
    capi::kubeadm::OWN_COMMANDS,
    config::install::{Taint, ssh::LabelsAndTaints},
    files,
    manifest::{Object, references},
    version::Version,
};

pub const KUBEADM_API: &str = "kubeadm.k8s.io/v1beta4";
const LOCAL_MODE: &str = "ControlPlaneKubeletLocalMode";
const COMMANDS: [&str; 3] = ["bootCommands", "preKubeadmCommands", "postKubeadmCommands"];
/// The parts of a ClusterConfiguration that Cluster API passes on to kubeadm's ConfigMap after an edit.
const PASSED_ON: [&str; 9] = [
    "/apiServer",
    "/controllerManager",
    "/scheduler",
    "/etcd/local",
    "/dns/imageRepository",
    "/dns/imageTag",
    "/imageRepository",
    "/featureGates",
    "/encryptionAlgorithm",
];
/// By the start of a field's path. The first match counts, and any other field takes a reset.
const IMPACTS: [(&str, Impact); 29] = [
    ("node.discovery", Impact::None),
    ("clusterConfiguration.controlPlaneEndpoint", Impact::None),
    ("node.timeouts", Impact::Objects),
    ("node.bootstrapTokens", Impact::Objects),
    ("node.skipPhases", Impact::Objects),
    ("node.nodeRegistration.ignorePreflightErrors", Impact::Objects),
    ("node.nodeRegistration.imagePull", Impact::Objects),
    ("verbosity", Impact::Objects),
    ("node.nodeRegistration.taints", Impact::Node),
    ("kubeletExtraArgs.node-labels", Impact::Node),
    ("kubeletExtraArgs.provider-id", Impact::Reset),
    ("kubeletExtraArgs.hostname-override", Impact::Reset),
    ("kubeletExtraArgs.root-dir", Impact::Reset),
    ("kubeletExtraArgs.", Impact::Restart),
    ("node.patches", Impact::Restart),
    ("clusterConfiguration.apiServer", Impact::Restart),
    ("clusterConfiguration.controllerManager", Impact::Restart),
    ("clusterConfiguration.scheduler", Impact::Restart),
    ("clusterConfiguration.dns", Impact::Restart),
    ("clusterConfiguration.imageRepository", Impact::Restart),
    ("clusterConfiguration.featureGates", Impact::Restart),
    ("clusterConfiguration.certificateValidityPeriodDays", Impact::Restart),
    ("clusterConfiguration.etcd.local.image", Impact::Restart),
    ("clusterConfiguration.etcd.local.extra", Impact::Restart),
    ("ownCommands", Impact::Restart),
    ("version", Impact::Restart),
    ("format", Impact::Objects),
    ("files", Impact::Restart),
    ("users", Impact::Restart),
];

/// What it takes to bring an edit to a machine that has joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    None,
    /// Only Cluster API's objects follow.
    Objects,
    /// Its Node gets other labels or taints.
    Node,
    /// It is drained, and its programs restart.
    Restart,
    Reset,
}

#[derive(Clone)]
pub struct KubeadmSpec {
    pub version: String,
    /// That of a KubeadmConfig. A control plane's own has both an init and a join configuration.
    pub spec: Object,
    is_of_control_plane: bool,
}

fn flatten(path: &str, value: &Value, fields: &mut BTreeMap<String, Value>) {
    match value {
        Value::Object(children) => {
            for (key, child) in children {
                flatten(format!("{path}.{key}").trim_start_matches('.'), child, fields);
            }
        }
        Value::Null => {}
        // To kubeadm, an empty list of taints is not the same as none.
        Value::Array(items) if items.is_empty() && !path.ends_with("taints") => {}
        _ => drop(fields.insert(path.into(), value.clone())),
    }
}

/// v1beta1 keeps flags in a mapping.
fn as_flag_list(flags: &Value) -> Vec<Value> {
    match flags {
        Value::Object(fields) => fields.iter().map(|(name, value)| json!({"name": name, "value": value})).collect(),
        other => other.as_array().cloned().unwrap_or_default(),
    }
}

fn text_of<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

fn only_has(value: &Value, keys: &[&str]) -> bool {
    value.as_object().into_iter().flatten().all(|(key, _)| keys.contains(&key.as_str()))
}

impl KubeadmSpec {
    pub fn new(version: &str, spec: &Value, is_of_control_plane: bool) -> Self {
        Self { version: version.into(), spec: spec.clone().into(), is_of_control_plane }
    }

    pub fn of_control_plane(control_plane: &Object) -> Self {
        Self::new(control_plane.text("/spec/version"), &control_plane["spec"]["kubeadmConfigSpec"], true)
    }

    /// Whether it is that of the machine on which `kubeadm init` ran.
    pub fn is_first(&self) -> bool {
        self.is_of_control_plane && !self.spec.has("/joinConfiguration/controlPlane")
    }

    /// As the control plane provider gives it to one machine. It replaces a machine that has any other.
    pub fn for_machine(&self, is_first: bool) -> Self {
        let mut own = self.clone();
        if !self.is_of_control_plane {
            return own;
        }
        own.spec.remove("", if is_first { "joinConfiguration" } else { "initConfiguration" });
        if !is_first && !own.spec.has("/joinConfiguration/controlPlane") {
            own.spec.set(&["joinConfiguration", "controlPlane"], json!({}));
        }
        let has_gate = self.version.parse::<Version>().is_ok_and(|it| ((1, 31)..(1, 36)).contains(&it.series()));
        if has_gate && own.spec["clusterConfiguration"]["featureGates"][LOCAL_MODE].is_null() {
            own.spec.set(&["clusterConfiguration", "featureGates", LOCAL_MODE], true);
        }
        own
    }

    /// The init or join configuration of one machine.
    pub fn node(&self) -> &Value {
        &self.spec[if self.is_first() { "initConfiguration" } else { "joinConfiguration" }]
    }

    /// By name. A flag may be given more than once.
    pub fn kubelet_flags(&self) -> BTreeMap<String, Vec<String>> {
        let mut flags = BTreeMap::<_, Vec<_>>::new();
        for flag in as_flag_list(&self.node()["nodeRegistration"]["kubeletExtraArgs"]) {
            flags.entry(text_of(&flag, "name").to_owned()).or_default().push(text_of(&flag, "value").to_owned());
        }
        flags
    }

    pub fn labels_and_taints(&self) -> LabelsAndTaints {
        let lists = self.kubelet_flags().remove("node-labels").unwrap_or_default();
        let pairs = lists.iter().flat_map(|list| list.split(',')).filter_map(|pair| pair.split_once('='));
        let usual = || Vec::from_iter(self.is_of_control_plane.then(Taint::of_control_plane));
        LabelsAndTaints {
            labels: pairs.map(|(key, value)| (key.trim().into(), value.trim().into())).collect(),
            taints: serde_json::from_value(self.node()["nodeRegistration"]["taints"].clone())
                .unwrap_or_else(|_| usual()),
        }
    }

    pub fn commands(&self, key: &str) -> impl Iterator<Item = &str> {
        self.spec[key].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn own_commands(&self) -> Vec<&str> {
        self.commands("preKubeadmCommands").filter(|command| OWN_COMMANDS.contains(command)).collect()
    }

    fn users_commands(&self, key: &str) -> Vec<&str> {
        self.commands(key).filter(|command| !OWN_COMMANDS.contains(command)).collect()
    }

    /// The entries of `files` or `users` that the other lacks, or has differently.
    pub fn entries_not_in(&self, other: &Self, list: &str) -> Vec<&Value> {
        let pointer = format!("/{list}");
        self.spec.items(&pointer).iter().filter(|entry| !other.spec.items(&pointer).contains(entry)).collect()
    }

    /// Each by its path, with dots.
    fn fields(&self) -> BTreeMap<String, Value> {
        let mut spec = self.spec.clone();
        spec.set(&["node"], self.node());
        spec.remove("/node/nodeRegistration", "kubeletExtraArgs");
        spec.remove("", "initConfiguration");
        spec.remove("", "joinConfiguration");
        spec.set(&["kubeletExtraArgs"], self.kubelet_flags());
        spec.set(&["ownCommands"], self.own_commands());
        spec.set(&["version"], &self.version);
        COMMANDS.iter().for_each(|key| spec.set(&[key], self.users_commands(key)));
        if !self.is_of_control_plane {
            spec.remove("", "clusterConfiguration");
        }
        let mut fields = BTreeMap::new();
        flatten("", &spec, &mut fields);
        fields
    }

    pub fn digest(&self) -> String {
        files::sha256(format!("{}{}", self.version, *self.spec))[..12].into()
    }

    /// Each field in which two machines' specs differ, with what it takes to go from this one to `new`.
    pub fn edits(&self, new: &Self) -> BTreeMap<String, Impact> {
        let [before, after] = [self.fields(), new.fields()];
        let paths = BTreeSet::from_iter(before.keys().chain(after.keys()));
        let impact = |path: &str| match path {
            "files" if !self.can_change_files(new) => Impact::Reset,
            "users" if !self.can_change_users(new) => Impact::Reset,
            _ => IMPACTS.iter().find(|(start, _)| path.starts_with(start)).map_or(Impact::Reset, |(_, it)| *it),
        };
        let changed = paths.into_iter().filter(|path| before.get(*path) != after.get(*path));
        changed.map(|path| (path.clone(), impact(path))).collect()
    }

    pub fn impact(&self, new: &Self) -> Impact {
        self.edits(new).into_values().max().unwrap_or(Impact::None)
    }

    /// Not one that is appended to, or that a command has read, as that command does not run again.
    fn can_change_files(&self, new: &Self) -> bool {
        let commands = Vec::from_iter(COMMANDS.iter().flat_map(|key| new.users_commands(key)));
        let all = [self.spec.items("/files"), new.spec.items("/files")].concat();
        [self.entries_not_in(new, "files"), new.entries_not_in(self, "files")].concat().iter().all(|file| {
            only_has(file, &["path", "owner", "permissions", "encoding", "content", "contentFrom", "append"])
                && !all.iter().any(|other| other["path"] == file["path"] && other["append"] == true)
                && !commands.iter().any(|command| command.contains(text_of(file, "path")))
        })
    }

    /// Only their keys and their sudo rules.
    fn can_change_users(&self, new: &Self) -> bool {
        let changed = [self.entries_not_in(new, "users"), new.entries_not_in(self, "users")].concat();
        changed.iter().all(|user| {
            only_has(user, &["name", "sshAuthorizedKeys", "sudo", "shell"])
                && changed.iter().all(|other| other["name"] != user["name"] || other["shell"] == user["shell"])
        })
    }

    /// The flags that make kubeadm treat an upgrade as it did the bootstrap.
    pub fn upgrade_flags(&self) -> Vec<String> {
        let ignored = self.node()["nodeRegistration"]["ignorePreflightErrors"].as_array().into_iter().flatten();
        let ignored = ignored.filter_map(Value::as_str).map(|name| format!("--ignore-preflight-errors={name}"));
        ignored.chain(self.patches_flag()).collect()
    }

    pub fn patches_flag(&self) -> Option<String> {
        self.node()["patches"]["directory"].as_str().map(|folder| format!("--patches={folder}"))
    }

    /// kubeadm's add-ons that the control plane goes without, as in `addon/kube-proxy`.
    pub fn skipped_addons(&self) -> Vec<String> {
        let phases = self.spec.items("/initConfiguration/skipPhases").iter().filter_map(Value::as_str);
        phases.filter(|phase| phase.starts_with("addon")).map(str::to_owned).collect()
    }

    /// kubeadm's ClusterConfiguration, with this control plane's settings in the place of those that `stored` has.
    pub fn cluster_configuration(&self, stored: &Object) -> Object {
        let own = self.for_machine(true);
        let given = &own.spec["clusterConfiguration"];
        let mut merged = stored.clone();
        for pointer in PASSED_ON {
            match given.pointer(pointer) {
                Some(value) => *references::place(merged.value_mut(), pointer) = value.clone(),
                None => references::remove_with_empty_parents(&mut merged, pointer),
            }
        }
        references::visit(merged.value_mut(), &mut |value| {
            if let Some(flags) = value.get_mut("extraArgs") {
                *flags = as_flag_list(flags).into();
            }
        });
        if let Some(days) = given["certificateValidityPeriodDays"].as_u64() {
            merged.set(&["certificateValidityPeriod"], format!("{}h0m0s", days.saturating_mul(24)));
        }
        merged.set(&["apiVersion"], KUBEADM_API);
        merged.set(&["kind"], "ClusterConfiguration");
        merged.set(&["kubernetesVersion"], &self.version);
        merged
    }

    /// kubeadm's InitConfiguration for a control plane host, with its Jinja yet to be filled in.
    pub fn init_configuration(&self, node: &str) -> Object {
        let mut configuration = Object::from(json!({"apiVersion": KUBEADM_API, "kind": "InitConfiguration"}));
        let registration = &self.node()["nodeRegistration"];
        configuration.set(&["nodeRegistration"], registration);
        configuration.set(&["nodeRegistration", "name"], node);
        configuration.set(&["nodeRegistration", "kubeletExtraArgs"], as_flag_list(&registration["kubeletExtraArgs"]));
        configuration.set(&["localAPIEndpoint", "advertiseAddress"], "{{ ds.meta_data.local_ipv4 }}");
        if self.patches_flag().is_some() {
            configuration.set(&["patches"], &self.node()["patches"]);
        }
        configuration
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine(version: &str, patch: &str) -> KubeadmSpec {
        let mut spec =
            json!({"preKubeadmCommands": ["sh /etc/setup.sh"], "files": [{"path": "/etc/setup.sh", "content": "a"}]});
        json_patch::merge(&mut spec, &crate::yaml::from_str(patch).unwrap());
        KubeadmSpec::new(version, &spec, true).for_machine(false)
    }

    #[test]
    fn an_edit_takes_no_more_than_it_must_and_an_unknown_one_a_reset() {
        let flag = |name| {
            format!("joinConfiguration: {{nodeRegistration: {{kubeletExtraArgs: [{{name: {name}, value: a=b}}]}}}}")
        };
        for (patch, impact) in [
            ("joinConfiguration: {discovery: {bootstrapToken: {token: a}}}", Impact::None),
            ("verbosity: 5", Impact::Objects),
            (&flag("node-labels"), Impact::Node),
            ("joinConfiguration: {nodeRegistration: {taints: []}}", Impact::Node),
            (&flag("max-pods"), Impact::Restart),
            ("clusterConfiguration: {apiServer: {certSANs: [a]}}", Impact::Restart),
            ("files: [{path: /etc/setup.sh, content: a}, {path: /etc/other, content: a}]", Impact::Restart),
            ("users: [{name: core, sshAuthorizedKeys: [a]}]", Impact::Restart),
            ("preKubeadmCommands: ['set -a; . /etc/ctl/proxy.env; set +a', sh /etc/setup.sh]", Impact::Restart),
            (&flag("provider-id"), Impact::Reset),
            ("files: [{path: /etc/setup.sh, content: b}]", Impact::Reset),
            ("files: [{path: /etc/setup.sh, content: a}, {path: /etc/hosts, append: true}]", Impact::Reset),
            ("users: [{name: core, passwd: a}]", Impact::Reset),
            ("postKubeadmCommands: [date]", Impact::Reset),
            ("clusterConfiguration: {etcd: {local: {dataDir: /data}}}", Impact::Reset),
            ("somethingNew: a", Impact::Reset),
        ] {
            assert_eq!(machine("v1.34.3", "{}").impact(&machine("v1.34.3", patch)), impact, "{patch}");
        }
        assert_eq!(machine("v1.35.6", "{}").impact(&machine("v1.36.0", "{}")), Impact::Restart);
    }

    #[test]
    fn the_providers_own_gate_goes_with_1_36_from_the_config_map_too_and_the_rest_of_that_stays() {
        let stored =
            Object::from(json!({"featureGates": {LOCAL_MODE: true}, "dns": {"disabled": true}, "clusterName": "a"}));
        let merged = |version| machine(version, "{}").cluster_configuration(&stored);
        assert_eq!(merged("v1.35.6")["featureGates"], json!({LOCAL_MODE: true}));
        let expected = json!({
            "apiVersion": KUBEADM_API, "kind": "ClusterConfiguration", "kubernetesVersion": "v1.36.0",
            "dns": {"disabled": true}, "clusterName": "a",
        });
        assert_eq!(*merged("v1.36.0"), expected);
    }
}
