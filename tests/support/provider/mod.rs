//! A scripted stand-in for core and a cloud's provider, on a real API server, under either contract.

mod controller;
mod rollout;

use std::{
    sync::{Arc, Mutex, OnceLock},
    time::Instant,
};

use ctl::{
    capi::{self, Contract},
    k8s::{Client, Query, Snapshot},
    manifest::{Object, ObjectId},
};
use serde_json::json;
use tokio::sync::watch;

use self::controller::Controller;
use super::{
    proxy::Proxy,
    server::{Server, runtime},
    workspace::Workspace,
};

pub const FAKE: &str = "infrastructure.cluster.x-k8s.io";
pub const FINALIZER: &str = "test.example/cloud";
const KINDS: [(&str, &str); 9] = [
    (capi::GROUP, "Cluster"),
    (capi::GROUP, "Machine"),
    (capi::GROUP, "MachineDeployment"),
    (capi::GROUP, "MachineSet"),
    (FAKE, "FakeCluster"),
    (FAKE, "FakeMachine"),
    (FAKE, "FakeMachineTemplate"),
    (FAKE, "FakeIdentity"),
    (capi::CONTROL_PLANE_GROUP, "FakeControlPlane"),
];

pub fn crds(contract: Contract) -> Vec<Object> {
    KINDS.map(|(group, kind)| crd(contract, group, kind)).into()
}

pub fn crd(contract: Contract, group: &str, kind: &str) -> Object {
    let plural = format!("{}s", kind.to_lowercase()).replace("ys", "ies");
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let strict = json!({"type": "object", "properties": {"size": {"type": "string"}}});
    let schema = json!({"type": "object", "properties": {"spec": if kind == "FakeMachine" { &strict } else { &open }, "status": open}});
    let mut crd = Object::new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", &format!("{plural}.{group}"));
    let spec = json!({
        "group": group, "names": {"kind": kind, "plural": plural},
        "scope": if kind == "FakeIdentity" { "Cluster" } else { "Namespaced" },
        "versions": [{"name": contract, "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}}],
    });
    crd.set(&["spec"], spec);
    crd
}

/// One server for each contract is shared by all tests, each of which keeps to a namespace.
pub fn shared_server(contract: Contract) -> &'static Server {
    static SERVERS: [OnceLock<Server>; 2] = [OnceLock::new(), OnceLock::new()];
    SERVERS[contract as usize].get_or_init(|| {
        let server = Server::start(&contract.to_string());
        let install =
            || runtime().block_on(async { server.client().await.converge_all(&crds(contract)).await.unwrap() });
        std::thread::scope(|scope| scope.spawn(install).join().unwrap());
        server
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cloud {
    Works,
    /// Reports a blocking condition, and gets no further.
    Stalls,
    Fails,
}

#[derive(Clone, Copy)]
pub struct Script {
    pub infrastructure: Cloud,
    pub machines: Cloud,
    pub deletes: bool,
    /// A control plane or MachineDeployment whose new Machines do not come up, which stops its rollout midway.
    pub holds: Option<&'static str>,
}

const ALL_WORKS: Script = Script { infrastructure: Cloud::Works, machines: Cloud::Works, deletes: true, holds: None };

fn queries(namespace: &str) -> Vec<Query> {
    let kinds = KINDS.iter().filter(|(_, kind)| *kind != "FakeIdentity");
    kinds.map(|(group, kind)| Query::all(group, kind).within(namespace)).collect()
}

pub struct Provider {
    script: watch::Sender<Script>,
    /// When each write that made something ready was sent.
    pub readied: Arc<Mutex<Vec<Instant>>>,
    task: OnceLock<tokio::task::AbortHandle>,
}

impl Provider {
    pub fn start(client: &Client, contract: Contract, namespace: &str) -> Self {
        let provider = Self { script: watch::Sender::new(ALL_WORKS), readied: Arc::default(), task: OnceLock::new() };
        let mut scripts = provider.script.subscribe();
        let mut view = client.view(queries(namespace));
        let controller = Controller { client: client.clone(), contract, readied: provider.readied.clone() };
        let task = tokio::spawn(async move {
            loop {
                let script = *scripts.borrow_and_update();
                // A write can lose a race with a deletion; the event that follows brings another pass.
                let _ = controller.pass(view.current().await.unwrap(), script).await;
                tokio::select! {
                    changed = view.changed() => changed.unwrap(),
                    Ok(()) = scripts.changed() => {}
                }
            }
        });
        provider.task.get_or_init(|| task.abort_handle());
        provider
    }

    /// For a plane that may be gone at any moment. It acts only if `accepts` what it has read.
    pub async fn pass_once(
        client: &Client,
        namespace: &str,
        accepts: impl Fn(&Snapshot) -> bool,
    ) -> anyhow::Result<()> {
        let seen = client.snapshot(&queries(namespace)).await?;
        if accepts(&seen) {
            let controller =
                Controller { client: client.clone(), contract: Contract::V1beta2, readied: Arc::default() };
            controller.pass(&seen, ALL_WORKS).await?;
        }
        Ok(())
    }

    /// Leaves all statuses to the test.
    pub fn stop(&self) {
        self.task.wait().abort();
    }

    pub fn direct(&self, change: impl FnOnce(&mut Script)) {
        self.script.send_modify(change);
    }
}

/// A user's folder with an install-config for cluster `demo`, aimed through a proxy at a scripted provider.
pub struct Scene {
    pub contract: Contract,
    pub namespace: String,
    pub workspace: Workspace,
    pub client: Client,
    pub proxy: Proxy,
    pub provider: Provider,
}

pub const PROVISION: &str = "provision -f install-config.yaml --wait machines";
pub const DESTROY: &str = "destroy -f install-config.yaml --yes";
pub const ALL_HOOKS: &str = "hooks:
  preProvision: [./hook, preProvision]
  infraReady: [./hook, infraReady]
  bootstrapData: [./hook, bootstrapData]
  postProvision: [./hook, postProvision]
  preDestroy: [./hook, preDestroy]
  postDestroy: [./hook, postDestroy]
";

/// Logs its start and end, keeps its input, and waits for as long as `hold-NAME` exists.
const HOOK: &str = r#"echo "start $1" >> hooks.log
cat > "$1.json"
while [ -e "hold-$1" ]; do sleep 0.05; done
[ "$1" != bootstrapData ] || echo '{"bootstrapData": {"master": "rewritten-by-the-hook"}}'
echo "end $1" >> hooks.log"#;

impl Scene {
    pub async fn new(contract: Contract, namespace: &str) -> Self {
        let server = shared_server(contract);
        let (client, proxy) = (server.client().await, Proxy::start(&server.kubeconfig).await);
        let provider = Provider::start(&client, contract, namespace);
        let scene =
            Self { contract, namespace: namespace.into(), workspace: Workspace::new(), client, proxy, provider };
        scene.workspace.write(".kube/config", scene.proxy.kubeconfig());
        write_cluster(&scene.workspace, contract);
        scene.configure("");
        scene
    }

    pub fn configure(&self, more: &str) {
        configure(&self.workspace, &self.namespace, more);
    }

    pub fn id(&self, kind: &str, name: &str) -> ObjectId {
        let group = KINDS.iter().find(|(_, known)| *known == kind).map_or("", |(group, _)| group);
        ObjectId::new(group, kind, &self.namespace, name)
    }

    pub async fn get(&self, kind: &str, name: &str) -> Option<Object> {
        self.client.get(&self.id(kind, name)).await.unwrap()
    }

    /// Every object in the namespace of a kind that these tests use, sorted.
    pub async fn objects(&self) -> Vec<String> {
        let kinds =
            KINDS.iter().filter(|(_, kind)| *kind != "FakeIdentity").chain(&[("", "Secret"), ("", "ConfigMap")]);
        let queries: Vec<Query> = kinds.map(|(group, kind)| Query::all(group, kind).within(&self.namespace)).collect();
        let mut objects: Vec<String> = self
            .client
            .snapshot(&queries)
            .await
            .unwrap()
            .all()
            .map(|object| format!("{}/{}", object.kind(), object.name()))
            .collect();
        objects.sort();
        objects
    }

    /// From now on, commands run as a user who has only these resources of the scene's namespace.
    pub async fn confine(&self, resources: &str) {
        super::grant(&self.client, "team", &self.namespace, resources).await;
        self.workspace.act_as("team", &shared_server(self.contract).kubeconfig, ".kube/config");
    }

    /// The hooks that ran to their end, in order.
    pub fn finished_hooks(&self) -> Vec<String> {
        self.workspace
            .read("hooks.log")
            .lines()
            .filter_map(|line| Some(line.strip_prefix("end ")?.to_owned()))
            .collect()
    }

    /// Supplies the cluster's kubeconfig, as a user may. The management cluster stands in for the new API.
    pub fn supply_kubeconfig(&self) {
        let value = std::fs::read_to_string(&shared_server(self.contract).kubeconfig).unwrap();
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "demo-kubeconfig"}, "stringData": {"value": value}});
        self.workspace.write("capi/kubeconfig.json", secret.to_string());
    }
}

pub fn configure(workspace: &Workspace, namespace: &str, more: &str) {
    let head = format!(
        "apiVersion: v1\nmetadata: {{name: demo, namespace: {namespace}}}\nplatform: {{fake: {{}}}}\nmanifests: [capi]\n"
    );
    workspace.write("install-config.yaml", format!("{head}bootstrapData: {{master: given-in-the-file}}\n{more}"));
}

pub fn reference(contract: Contract, group: &str, kind: &str, name: &str) -> String {
    match contract {
        Contract::V1beta1 => format!("{{apiVersion: {group}/v1beta1, kind: {kind}, name: '{name}'}}"),
        Contract::V1beta2 => format!("{{apiGroup: {group}, kind: {kind}, name: '{name}'}}"),
    }
}

pub fn write_cluster(workspace: &Workspace, contract: Contract) {
    let infrastructure = reference(contract, FAKE, "FakeCluster", "${CLUSTER_NAME}");
    let cluster = format!(
        "
apiVersion: cluster.x-k8s.io/{contract}
kind: Cluster
metadata: {{name: '${{CLUSTER_NAME}}'}}
spec: {{infrastructureRef: {infrastructure}}}
---
{{apiVersion: {FAKE}/{contract}, kind: FakeCluster, metadata: {{name: '${{CLUSTER_NAME}}'}}, spec: {{region: '${{REGION:=north}}'}}}}
---
{{apiVersion: v1, kind: Secret, metadata: {{name: credentials}}, stringData: {{password: '${{CLOUD_PASSWORD:=none}}'}}}}
"
    );
    workspace.write("capi/cluster.yaml", cluster);
    write_machine(workspace, contract, "master-0", "master");
    workspace.script("hook", HOOK);
}

pub fn write_machine(workspace: &Workspace, contract: Contract, suffix: &str, role: &str) {
    let name = format!("${{CLUSTER_NAME}}-{suffix}");
    let infrastructure = reference(contract, FAKE, "FakeMachine", &name);
    let machine = format!(
        "
apiVersion: cluster.x-k8s.io/{contract}
kind: Machine
metadata: {{name: '{name}', labels: {{cluster.x-k8s.io/control-plane: ''}}}}
spec:
  clusterName: ${{CLUSTER_NAME}}
  bootstrap: {{dataSecretName: '${{CLUSTER_NAME}}-{role}'}}
  infrastructureRef: {infrastructure}
---
{{apiVersion: {FAKE}/{contract}, kind: FakeMachine, metadata: {{name: '{name}'}}, spec: {{size: small}}}}
"
    );
    workspace.write(&format!("capi/{suffix}.yaml"), machine);
}
