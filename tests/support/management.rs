//! A management cluster of a test's own, with provider releases to install on it.

use std::path::Path;

use ctl::{
    k8s::{Client, Query},
    manifest::{self, ObjectId},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{
    proxy::Proxy,
    server::Server,
    workspace::{Finished, Running, Workspace},
};

pub const PROVIDERS: [(&str, &str, &str, &str); 4] = [
    ("cluster-api", "CoreProvider", "cluster-api", "core"),
    ("kubeadm", "BootstrapProvider", "bootstrap-kubeadm", "bootstrap"),
    ("kubeadm", "ControlPlaneProvider", "control-plane-kubeadm", "control-plane"),
    ("fake", "InfrastructureProvider", "infrastructure-fake", "infrastructure"),
];

pub struct Management {
    pub workspace: Workspace,
    pub client: Client,
    pub proxy: Proxy,
    pub server: Server,
}

impl Management {
    pub async fn start(name: &str) -> Self {
        let server = Server::start(name);
        let management = Self {
            workspace: Workspace::new(),
            client: server.client().await,
            proxy: Proxy::start(&server.kubeconfig).await,
            server,
        };
        management.workspace.write(".kube/config", management.proxy.kubeconfig());
        management
    }

    pub async fn with_small_providers(name: &str) -> Self {
        let management = Self::start(name).await;
        write_small_providers(&management.workspace);
        management
    }

    pub async fn inventory(&self) -> Vec<String> {
        let providers = self.workspace.ok("get providers -o json").await.json()["providers"].clone();
        let line = |entry: &Value| ["name", "version", "namespace"].map(|key| entry[key].as_str().unwrap()).join(" ");
        providers.as_array().unwrap().iter().map(line).collect()
    }
}

/// Each provider has v1.0.0 for contract v1beta1, and v2.0.0 for v1beta2.
pub fn write_small_providers(workspace: &Workspace) {
    for (version, contract) in [("v1.0.0", "v1beta1"), ("v2.0.0", "v1beta2")] {
        for (_, _, label, prefix) in PROVIDERS {
            let (kind, group) = if prefix == "core" {
                ("Cluster", "cluster.x-k8s.io".into())
            } else {
                ("Thing", format!("{prefix}.cluster.x-k8s.io"))
            };
            let fields = [
                ("LABEL", label),
                ("KIND", kind),
                ("PLURAL", &format!("{}s", kind.to_lowercase())),
                ("GROUP", &group),
                ("CONTRACT", contract),
            ];
            let components =
                fields.iter().fold(include_str!("../fixtures/components.yaml").to_owned(), |text, (name, value)| {
                    text.replace(&format!("_{name}_"), value)
                });
            workspace.write(&format!("releases/{label}/{version}/{prefix}-components.yaml"), components);
            workspace
                .write(&format!("releases/{label}/{version}/metadata.yaml"), include_str!("../fixtures/metadata.yaml"));
        }
    }
    write_config(workspace, &workspace.path("releases"), "fake", "latest", "SHARED_SETTING: from-the-file");
}

pub fn write_config(workspace: &Workspace, releases: &Path, infrastructure: &str, version: &str, more: &str) {
    let entry = |(name, kind, label, prefix): (&str, &str, &str, &str)| {
        let path = format!("{label}/{version}/{prefix}-components.yaml").replace("fake", infrastructure);
        json!({"name": name.replace("fake", infrastructure), "type": kind, "url": releases.join(path)})
    };
    workspace
        .write(".config/cluster-api/clusterctl.yaml", format!("providers: {}\n{more}", json!(PROVIDERS.map(entry))));
}

/// cert-manager's kinds, with none of its programs.
pub async fn install_cert_manager_crds(client: &Client, data: &Path) {
    let objects = manifest::parse(
        &std::fs::read_to_string(data.join("corpus/providers/cert-manager/v1.21.1/cert-manager.yaml")).unwrap(),
    )
    .unwrap();
    client.converge_all(objects.iter().filter(|object| object.is_crd())).await.unwrap();
}

pub fn deployment(label: &str) -> ObjectId {
    ObjectId::new("apps", "Deployment", &format!("{label}-system"), label)
}

/// The flags that name the four real providers in one version.
pub fn real_providers(version: &str) -> String {
    format!("--core cluster-api:{version} -b kubeadm:{version} -c kubeadm:{version} -i docker:{version}")
}

/// Starts upstream's clusterctl, with each of its look-ups on the internet turned off.
pub fn clusterctl(workspace: &Workspace, programs: &Path, arguments: &str) -> Running {
    let mut command = workspace.command(&programs.join("clusterctl"));
    Running::start(
        command.args(arguments.split_whitespace()).env("GOPROXY", "off").env("CLUSTERCTL_DISABLE_VERSIONCHECK", "true"),
    )
}

impl Management {
    /// With cert-manager's CRDs, and the real releases in `clusterctl.yaml`.
    pub async fn with_real_providers(name: &str, data: &Path) -> Self {
        let management = Self::start(name).await;
        install_cert_manager_crds(&management.client, data).await;
        let releases = data.join("corpus/providers");
        let cert_manager = format!(
            "cert-manager: {{url: {}/cert-manager/latest/cert-manager.yaml, version: v1.21.1}}",
            releases.display()
        );
        write_config(&management.workspace, &releases, "docker", "latest", &cert_manager);
        management
    }

    /// Kills a command as one of its writes lands. `Some` if it finished with fewer writes than that.
    pub async fn kill_after_write(&self, command: &str, answered: usize) -> Option<Finished> {
        kill_after_write(&self.workspace, &self.proxy, command, answered).await
    }

    /// Every object with a provider's label, less what differs between any two clusters and what only `ctl` keeps.
    pub async fn installed(&self) -> Vec<Value> {
        let kinds = [
            ("", "Namespace ServiceAccount Service Secret ConfigMap"),
            ("apps", "Deployment"),
            ("rbac.authorization.k8s.io", "Role RoleBinding ClusterRole ClusterRoleBinding"),
            (manifest::CRD_GROUP, manifest::CRD),
            (manifest::ADMISSION_GROUP, "MutatingWebhookConfiguration ValidatingWebhookConfiguration"),
            ("cert-manager.io", "Certificate Issuer"),
            ("clusterctl.cluster.x-k8s.io", "Provider"),
        ];
        let queries = kinds.iter().flat_map(|(group, kinds)| kinds.split(' ').map(|kind| Query::all(group, kind)));
        let queries: Vec<Query> = queries.map(|query| query.with_label("cluster.x-k8s.io/provider")).collect();
        let seen = self.client.snapshot(&queries).await.unwrap();
        let mut objects: Vec<_> = seen
            .all()
            .filter(|object| object.label("ctl.cluster.x-k8s.io/role").is_none())
            .map(manifest::Object::without_server_fields)
            .collect();
        objects.sort_by_key(manifest::Object::id);
        for object in &mut objects {
            let _ = ["clusterIP", "clusterIPs"].map(|key| object.remove("/spec", key));
        }
        objects.iter().map(|object| (**object).clone()).collect()
    }
}

pub async fn kill_after_write(
    workspace: &Workspace,
    proxy: &Proxy,
    command: &str,
    answered: usize,
) -> Option<Finished> {
    let swallowed = proxy.swallow_write_after(answered);
    let mut run = workspace.spawn(command);
    let finished = tokio::select! {
        () = swallowed => None,
        finished = run.finish() => Some(finished.expect(0, "")),
    };
    if finished.is_none() {
        run.signal(Signal::KILL).await;
        super::count_kill(command);
    }
    proxy.restore();
    finished
}

/// Compares object by object, since the whole lists run to megabytes.
#[track_caller]
pub fn assert_same(left: &[Value], right: &[Value]) {
    let names = |objects: &[Value]| {
        Vec::from_iter(objects.iter().map(|object| format!("{} {}", object["kind"], object["metadata"]["name"])))
    };
    assert_eq!(names(left), names(right));
    for (left, right) in left.iter().zip(right).filter(|(left, right)| left != right) {
        let difference =
            ctl::k8s::Difference::between(Some(&left.clone().into()), Some(&right.clone().into())).unwrap();
        assert!(difference.is_none(), "{}", difference.unwrap().diff);
    }
}
