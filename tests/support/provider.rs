//! A scripted stand-in for core and a cloud's provider, on a real API server, under either contract.

use std::{
    sync::{Arc, Mutex, OnceLock},
    time::Instant,
};

use ctl::{
    capi::{self, Contract},
    k8s::{ApiError, Client, Query, Seen},
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{
    proxy::Proxy,
    server::{Server, runtime},
    set_status,
    workspace::Workspace,
};
use crate::support::DeleteByName;

pub const FAKE: &str = "infrastructure.cluster.x-k8s.io";
pub const FINALIZER: &str = "test.example/cloud";
/// On a Machine: the name of what made it, and its number there.
const MAKER: &str = "test.example/maker";
const KINDS: [(&str, &str); 8] = [
    (capi::GROUP, "Cluster"),
    (capi::GROUP, "Machine"),
    (capi::GROUP, "MachineDeployment"),
    (FAKE, "FakeCluster"),
    (FAKE, "FakeMachine"),
    (FAKE, "FakeMachineTemplate"),
    (FAKE, "FakeIdentity"),
    (capi::CONTROL_PLANE_GROUP, "FakeControlPlane"),
];

pub fn crds(contract: Contract) -> Vec<Object> {
    let crd = |(group, kind): (&str, &str)| {
        let plural = format!("{}s", kind.to_lowercase()).replace("ys", "ies");
        let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let strict = json!({"type": "object", "properties": {"size": {"type": "string"}}});
        let schema = json!({"type": "object", "properties": {"spec": if kind == "FakeMachine" { &strict } else { &open }, "status": open}});
        let mut crd =
            Object::new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", &format!("{plural}.{group}"));
        let spec = json!({
            "group": group, "names": {"kind": kind, "plural": plural},
            "scope": if kind == "FakeIdentity" { "Cluster" } else { "Namespaced" },
            "versions": [{"name": contract, "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}}],
        });
        crd.set(&["spec"], spec);
        crd
    };
    KINDS.map(crd).into()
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
}

pub struct Provider {
    script: watch::Sender<Script>,
    /// When each write that made something ready was sent.
    pub readied: Arc<Mutex<Vec<Instant>>>,
}

impl Provider {
    pub fn start(client: &Client, contract: Contract, namespace: &str) -> Self {
        let script = watch::Sender::new(Script { infrastructure: Cloud::Works, machines: Cloud::Works, deletes: true });
        let provider = Self { script, readied: Arc::default() };
        let mut scripts = provider.script.subscribe();
        let mut view = client.view(
            KINDS
                .iter()
                .filter(|(_, kind)| *kind != "FakeIdentity")
                .map(|(group, kind)| Query::all(group, kind).within(namespace)),
        );
        let controller = Controller { client: client.clone(), contract, readied: provider.readied.clone() };
        tokio::spawn(async move {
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
        provider
    }

    pub fn direct(&self, change: impl FnOnce(&mut Script)) {
        self.script.send_modify(change);
    }
}

struct Controller {
    client: Client,
    contract: Contract,
    readied: Arc<Mutex<Vec<Instant>>>,
}

impl Controller {
    async fn pass(&self, seen: &Seen, script: Script) -> Result<(), ApiError> {
        for cluster in seen.of_kind("Cluster") {
            let members =
                || seen.all().filter(|object| object.kind() != "Cluster" && object.name().starts_with(cluster.name()));
            if cluster.is_deleting() {
                if script.deletes {
                    for member in members() {
                        self.client.delete(&member.id()).await?;
                    }
                    self.client.patch(&cluster.id(), &json!({"metadata": {"finalizers": null}})).await?;
                }
                continue;
            }
            if cluster.finalizers().is_empty() {
                let endpoint = json!({"host": "127.0.0.1", "port": 9});
                self.client
                    .patch(
                        &cluster.id(),
                        &json!({"metadata": {"finalizers": [FINALIZER]}, "spec": {"controlPlaneEndpoint": endpoint}}),
                    )
                    .await?;
            }
            self.report(cluster, script.infrastructure).await?;
            for member in members() {
                match member.kind() {
                    "Machine" if is_surplus(member, seen) => drop(self.client.delete(&member.id()).await?),
                    "Machine" => self.report(member, script.machines).await?,
                    "MachineDeployment" | "FakeControlPlane" if script.machines == Cloud::Works => {
                        self.scale(cluster, member, seen).await?
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    async fn scale(&self, cluster: &Object, maker: &Object, seen: &Seen) -> Result<(), ApiError> {
        for index in 0..maker.number("/spec/replicas").unwrap() {
            let mut machine = Object::new(
                cluster.api_version(),
                "Machine",
                cluster.namespace(),
                &format!("{}-{index}", maker.name()),
            );
            machine.set_label(capi::CLUSTER_NAME, cluster.name());
            machine.set_label(
                if maker.kind() == "MachineDeployment" {
                    "cluster.x-k8s.io/deployment-name"
                } else {
                    capi::CONTROL_PLANE
                },
                maker.name(),
            );
            machine.set_annotation(MAKER, &format!("{} {index}", maker.name()));
            let version = maker.text("/spec/version");
            if !version.is_empty() {
                machine.set(&["spec", "version"], version);
            }
            if seen.get(&machine.id()).is_none_or(|live| live.text("/spec/version") != version) {
                self.client.apply(&machine).await?;
            }
        }
        let status =
            json!({"observedGeneration": maker["metadata"]["generation"], "version": maker.text("/spec/version")});
        if maker["status"] != status {
            set_status(&self.client, maker, status).await?;
        }
        Ok(())
    }

    async fn report(&self, object: &Object, cloud: Cloud) -> Result<(), ApiError> {
        let message = format!("the cloud refused {}", object.name());
        let status: Value = match (cloud, self.contract) {
            (Cloud::Works, contract) => {
                let mut status =
                    json!({"phase": "Provisioned", "addresses": [{"type": "InternalIP", "address": "192.0.2.7"}]});
                match contract {
                    Contract::V1beta1 => status["infrastructureReady"] = true.into(),
                    Contract::V1beta2 => status["initialization"] = json!({"infrastructureProvisioned": true}),
                }
                status
            }
            (Cloud::Stalls, _) => {
                let condition = json!({"type": "InfrastructureReady", "status": "False", "reason": "QuotaPending", "message": "no quota yet"});
                json!({"phase": "Provisioning", "conditions": [condition]})
            }
            (Cloud::Fails, Contract::V1beta1) => {
                json!({"phase": "Failed", "failureReason": "CreateError", "failureMessage": message})
            }
            (Cloud::Fails, Contract::V1beta2) => {
                json!({"phase": "Provisioning", "deprecated": {"v1beta1": {"failureReason": "CreateError", "failureMessage": message}}})
            }
        };
        if object["status"] != status {
            self.readied.lock().unwrap().extend((cloud == Cloud::Works).then(Instant::now));
            set_status(&self.client, object, status).await?;
        }
        Ok(())
    }
}

fn is_surplus(machine: &Object, seen: &Seen) -> bool {
    machine.annotation(MAKER).and_then(|made| made.split_once(' ')).is_some_and(|(name, index)| {
        !seen.all().any(|maker| maker.name() == name && maker.number("/spec/replicas") > index.parse().ok())
    })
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
