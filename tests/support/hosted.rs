//! A management cluster for hosted control planes. The tests take turns on it, as two cores carry no more.

use std::{path::Path, sync::Mutex};

use ctl::{
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
    pki::{Authority, Subject},
    platforms::local::workers::host,
};

use super::{
    apply, exists,
    nodes::{RealCluster, is_ready, release},
    server::{client_for, programs},
    tools,
    turns::{Turn, Turns},
    workspace::{Finished, Workspace},
};

pub const OLDER: &str = "v1.33.4";
pub const KEPT: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, namespace: kube-system}}";
/// What a node needs that shares its control groups and disk with others.
pub const KUBELET: &str =
    "{cgroupDriver: cgroupfs, cgroupsPerQOS: false, enforceNodeAllocatable: [none], failSwapOn: false,
    imageGCHighThresholdPercent: 100, evictionHard: {nodefs.available: 0%}, volumePluginDir: /var/lib/plugins}";

/// The management cluster.
pub struct Shared {
    cluster: RealCluster,
    pub address: String,
    version_of_b: Mutex<Option<String>>,
}

impl Shared {
    pub async fn start() -> Self {
        let (older, _) = release(OLDER);
        let mut cluster = RealCluster::prepare();
        cluster.add_etcd().await;
        cluster.add_control_plane(&older).await;
        cluster.add_control_plane(programs()).await;
        if let Some(upstream) = std::env::var_os("CTL_UPSTREAM_BIN").filter(|folder| !folder.is_empty()) {
            cluster
                .add_image(&konnectivity_image("server"), &Path::new(&upstream).join("proxy-server"), "/server")
                .await;
        }
        let address = RealCluster::node_address(&cluster.start(1).await).await;
        host::run("ip", &["route", "add", "172.30.0.0/16", "via", &address]).await.unwrap();
        Self { cluster, address, version_of_b: Mutex::default() }
    }

    pub fn version_of_b(&self) -> Option<String> {
        self.version_of_b.lock().unwrap().clone()
    }
}

/// One test's turn on the management cluster.
pub struct Host {
    pub shared: Turn<Shared>,
    pub client: Client,
}

pub fn konnectivity_image(program: &str) -> String {
    format!("registry.k8s.io/kas-network-proxy/proxy-{program}:v0.34.0")
}

pub fn newest() -> String {
    programs().version.to_string()
}

impl Host {
    /// `suits` is given the version of `b`, if that exists.
    pub async fn take(suits: impl FnOnce(Option<&str>) -> bool) -> Self {
        static TURNS: Turns<Shared> = Turns::new();
        let shared = TURNS.take(|shared| suits(shared.version_of_b().as_deref()), Shared::start).await;
        shared.cluster.enter();
        Self { client: shared.cluster.client().await, shared }
    }

    pub async fn without_tenants() -> Self {
        Self::take(|found| found.is_none()).await
    }

    /// An upgrade cannot be undone, so only an older `b` can be brought to the version.
    pub async fn with_b(version: &str) -> Self {
        let host = Self::take(|found| found.is_none_or(|found| [OLDER, version].contains(&found))).await;
        let found = host.shared.version_of_b();
        if found.as_deref() != Some(version) {
            host.workspace().ok(&host.describe_b(version)).await;
        }
        if found.is_none() {
            apply(&host.tenant("b").await, KEPT).await;
        }
        host
    }

    pub fn pass_on(self, version_of_b: &str) {
        *self.shared.version_of_b.lock().unwrap() = Some(version_of_b.into());
        self.shared.pass_on();
    }

    pub fn cluster(&self) -> &RealCluster {
        &self.shared.cluster
    }

    pub fn workspace(&self) -> &Workspace {
        &self.cluster().workspace
    }

    pub fn describe(&self, name: &str, version: &str, replicas: u8, hosted: &str) -> String {
        let file = format!(
            "{{apiVersion: v1, metadata: {{name: {name}}}, kubernetesVersion: {version}, platform: {{none: {{}}}},
              controlPlane: {{replicas: {replicas}, hosted: {{{hosted}}}}}}}"
        );
        self.workspace().write(&format!("{name}.yaml"), file);
        format!("provision -f {name}.yaml -o json")
    }

    /// One pod of the newest version, on a node port.
    pub fn describe_tenant(&self, name: &str, hosted: &str) -> String {
        let service = format!("{{type: NodePort, address: {}}}", self.shared.address);
        self.describe(name, &newest(), 1, &format!("service: {service}, kubelet: {KUBELET}, {hosted}"))
    }

    pub async fn in_tenant(&self, name: &str, arguments: &str) -> Finished {
        self.cluster().kubectl(&format!("--kubeconfig clusters/{name}/auth/kubeconfig {arguments}")).await
    }

    pub fn describe_b(&self, version: &str) -> String {
        let service = format!("{{type: NodePort, address: {}}}", self.shared.address);
        let rest = format!(
            "datastore: {{hostPath: /var/lib/etcd}}, addons: {{coreDNS: {}}}, kubelet: {KUBELET}",
            version == OLDER
        );
        self.describe("b", version, 2, &format!("service: {service}, {rest}"))
    }

    pub async fn tenant(&self, name: &str) -> Client {
        client_for(&self.workspace().path(&format!("clusters/{name}/auth/kubeconfig"))).await
    }

    pub async fn secret(&self, namespace: &str, name: &str) -> Object {
        self.client.get(&ObjectId::secret(namespace, name)).await.unwrap().unwrap()
    }

    pub async fn service_address(&self, namespace: &str, name: &str) -> String {
        self.client
            .get(&ObjectId::new("", "Service", namespace, name))
            .await
            .unwrap()
            .unwrap()
            .text("/spec/clusterIP")
            .into()
    }

    pub async fn prefix_of(&self, name: &str) -> String {
        let id = ctl::hosted::id_for(&ctl::capi::cluster_id("default", name));
        self.client.get(&id).await.unwrap().unwrap().annotation("ctl.cluster.x-k8s.io/tenant").unwrap().into()
    }

    /// Saves the certificate that etcd knows a tenant, or `root`, by.
    pub async fn take_identity(&self, user: &str) {
        let authority = Authority::load(self.secret("ctl-system", "ctl-etcd-ca").await.key_pair().unwrap()).unwrap();
        let identity = match user {
            "root" => authority.issue(Subject::client(user)).unwrap(),
            _ => self.secret("default", &format!("{user}-apiserver-etcd-client")).await.key_pair().unwrap(),
        };
        self.workspace().write("etcd-ca.crt", authority.identity.certificate);
        self.workspace().write(&format!("{user}.pem"), identity.certificate + &identity.key);
    }

    pub async fn etcdctl(&self, user: &str, arguments: &str) -> Finished {
        let endpoint = self.service_address("ctl-system", "ctl-etcd").await;
        let options =
            format!("--endpoints https://{endpoint}:2379 --cacert etcd-ca.crt --cert {user}.pem --key {user}.pem");
        self.cluster().run(&tools::beside(&programs().etcd, "etcdctl"), &format!("{options} {arguments}")).await
    }

    pub async fn pods_of(&self, name: &str) -> Vec<Object> {
        let pods = self
            .client
            .list(&Query::all("", "Pod").labelled("ctl.cluster.x-k8s.io/control-plane", name))
            .await
            .unwrap();
        pods.into_iter().filter(is_ready).collect()
    }

    pub async fn has_kept(&self, name: &str) -> bool {
        exists(&self.tenant(name).await, &ObjectId::new("", "ConfigMap", "kube-system", "kept")).await
    }
}
