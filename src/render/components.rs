//! Puts `controlPlane.oidc`, `encryption`, `auditPolicy` and `extraArgs` into the kubeadm control plane.

use serde_json::Value;

use super::kubeadm;
use crate::{
    capi::kubeadm::{Content, File, HostPathMount, Source},
    config::{
        install::{
            InstallConfig,
            components::{Components, Encryption, Oidc},
        },
        preset::{Flags, Program},
    },
    manifest::{Object, encryption},
};

const OIDC_CA: &str = "/etc/kubernetes/ctl/oidc-ca.pem";
const AUDIT_POLICY: &str = "/etc/kubernetes/ctl/audit-policy.json";
const AUDIT_FOLDER: &str = "/var/log/kubernetes/audit";

/// What one key gives the API server.
#[derive(Default)]
struct Additions {
    flags: Flags,
    files: Vec<File>,
    volumes: Vec<HostPathMount>,
}

impl Additions {
    fn flag(&mut self, name: &str, value: impl Into<String>) {
        self.flags.insert(name.into(), Some(value.into()));
    }

    fn file(&mut self, flag: &str, path: &str, content: Content) {
        self.files.push(File::new(path, "0600", content));
        self.volumes.push(HostPathMount::read_only_file(flag, path));
        self.flag(flag, path);
    }

    fn for_oidc(oidc: &Oidc) -> Self {
        let mut additions = Self { flags: oidc.flags.clone(), ..Self::default() };
        oidc.ca.iter().for_each(|ca| additions.file("oidc-ca-file", OIDC_CA, Content::encoded(ca)));
        additions
    }

    fn for_encryption(mode: Encryption, cluster: &str) -> Self {
        let secret = Source::Secret { name: encryption::secret_name(cluster), key: mode.secret_key().into() };
        let content = Content::From { content_from: secret };
        let mut additions = Self::default();
        additions.file("encryption-provider-config", encryption::FILE, content);
        additions
    }

    fn for_audit(policy: &Value) -> Self {
        let mut additions = Self::default();
        additions.file("audit-policy-file", AUDIT_POLICY, Content::encoded(&policy.to_string()));
        additions.flag("audit-log-path", format!("{AUDIT_FOLDER}/audit.log"));
        // At most 1.1 GB, on a disk that etcd may share.
        for (name, value) in [("maxsize", "100"), ("maxbackup", "10"), ("maxage", "30")] {
            additions.flag(&format!("audit-log-{name}"), value);
        }
        additions.volumes.push(HostPathMount::folder("audit-log", AUDIT_FOLDER));
        additions
    }

    fn apply(&self, objects: &mut [Object]) -> bool {
        let mut survives = kubeadm::set_flags(objects, Program::ApiServer, &self.flags, kubeadm::is_control_plane);
        survives &= kubeadm::prepend(objects, "files", &self.files, kubeadm::is_control_plane);
        let volumes = "clusterConfiguration/apiServer/extraVolumes";
        survives &= kubeadm::prepend(objects, volumes, &self.volumes, kubeadm::is_control_plane);
        survives
    }
}

/// Returns the problems.
pub fn apply(config: &InstallConfig, objects: &mut [Object]) -> Vec<String> {
    if config.hosted.is_some() {
        return Vec::new();
    }
    let Components { oidc, encryption, audit_policy, extra_args } = &config.components;
    let mut outcomes = Vec::new();
    if let Some(given) = oidc {
        outcomes.push((&given.origin, Additions::for_oidc(&given.value).apply(objects)));
    }
    if let Some(given) = encryption {
        outcomes.push((&given.origin, Additions::for_encryption(given.value, &config.name).apply(objects)));
    }
    if let Some(given) = audit_policy {
        outcomes.push((&given.origin, Additions::for_audit(&given.value).apply(objects)));
    }
    if let Some(given) = extra_args {
        let set =
            |(program, flags): (&Program, _)| kubeadm::set_flags(objects, *program, flags, kubeadm::is_control_plane);
        outcomes.push((&given.origin, given.value.iter().all(set)));
    }
    let absence = absence(objects);
    let problem = |(origin, survives): (&String, bool)| {
        let reason = absence.clone().or((!survives).then(|| kubeadm::OVERWRITTEN.into()))?;
        Some(format!("{origin}: cannot be applied: {reason}; remove it, or use `patches`"))
    };
    outcomes.into_iter().filter_map(problem).collect()
}

/// What the cluster has in the place of a kubeadm control plane, if it has none.
pub fn absence(objects: &[Object]) -> Option<String> {
    if objects.iter().any(|object| kubeadm::is_control_plane(object.kind())) {
        return None;
    }
    Some(match objects.iter().map(Object::kind).find(|kind| kind.contains("ControlPlane")) {
        Some(kind) => format!("kubeadm does not set up the control plane, which is a {kind}"),
        None => "the cluster's objects hold no KubeadmControlPlane, and no template of one".into(),
    })
}
