//! What the rendered kubeadm configuration does, once the real kubeadm has turned it into flags for the real programs.

use std::path::{Path, PathBuf};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ctl::{
    k8s::{Access, Client},
    manifest::{self, Object, encryption},
    pki::{Authority, KeyType, Subject},
    platforms::local::workers::host,
};
use serde_json::{Value, json};

use crate::{
    platforms::for_production,
    support::{
        apply,
        clouds::{self, edited, of_kind},
        eventually, http,
        in_memory::leave_the_network,
        nodes::release,
        secret,
        server::{access_for, client_for, programs},
        tools,
        workspace::{Running, Workspace},
    },
};

const ADDRESS: &str = "192.0.2.60";

/// A control plane machine, whose root is the folder `root/` of a workspace.
struct Machine {
    workspace: Workspace,
    kubeadm: PathBuf,
    kubelet: PathBuf,
}

/// An install-config for the kubeadm example's objects, which need no provider's release.
pub fn small_config() -> Value {
    let template = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kubeadm/cluster.yaml");
    json!({
        "apiVersion": "v1", "metadata": {"name": "demo"}, "kubernetesVersion": programs().version,
        "platform": {"docker": {}}, "template": {"from": template}, "compute": [{"name": "worker"}],
    })
}

/// v1beta1 has them in mappings.
pub fn flags_as_lists(content: &mut Value) {
    manifest::references::visit(content, &mut |value| {
        for (key, field) in value.as_object_mut().into_iter().flatten() {
            if let Some(flags) = field.as_object().filter(|_| key.ends_with("xtraArgs")) {
                *field = flags.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            }
        }
    });
}

/// One of Cluster API's copies of a kubeadm type, as the bootstrap provider writes it for kubeadm.
pub fn for_kubeadm(kind: &str, content: &Value) -> Value {
    let mut content = if content.is_null() { json!({}) } else { content.clone() };
    flags_as_lists(&mut content);
    let mut merged = edited(content, &format!("{{apiVersion: kubeadm.k8s.io/v1beta4, kind: {kind}}}"));
    // The first is a field of v1beta1 alone, and the second is Jinja.
    for (parent, key) in [("/apiServer", "timeoutForControlPlane"), ("/nodeRegistration", "name")] {
        merged.pointer_mut(parent).and_then(Value::as_object_mut).map(|fields| fields.remove(key));
    }
    merged
}

impl Machine {
    /// Moves this thread to a network of its own.
    async fn new() -> Self {
        let (_, kubelet) = release(&programs().version.to_string());
        leave_the_network();
        host::run("ip", &["address", "add", ADDRESS, "dev", "lo"]).await.unwrap();
        Self { workspace: Workspace::new(), kubeadm: tools::beside(&kubelet, "kubeadm"), kubelet }
    }

    fn start(&self, program: &Path, arguments: &[String]) -> Running {
        Running::start(self.workspace.command(program).args(arguments))
    }

    /// Writes the files as cloud-init would, and has kubeadm write the certificates and the static pods.
    async fn configure(&self, control_plane: &Object) {
        let (spec, workspace) = (&control_plane["spec"]["kubeadmConfigSpec"], &self.workspace);
        ctl::files::remove(&workspace.path("root")).unwrap();
        let mut key = Object::new("v1", "Secret", "default", "demo-encryption");
        encryption::generate(&mut key).unwrap();
        for file in spec["files"].as_array().into_iter().flatten() {
            let content = match file["content"].as_str() {
                Some(text) if file["encoding"] == "base64" => BASE64_STANDARD.decode(text).unwrap(),
                Some(text) => text.into(),
                None => key.secret_value(file["contentFrom"]["secret"]["key"].as_str().unwrap()).unwrap_or_default(),
            };
            workspace.write(&format!("root{}", file["path"].as_str().unwrap()), content);
        }
        let init = for_kubeadm("InitConfiguration", &spec["initConfiguration"]);
        let init = edited(
            init,
            &format!(
                "{{localAPIEndpoint: {{advertiseAddress: {ADDRESS}}}, nodeRegistration: {{name: one, criSocket: 'unix:///none'}}}}"
            ),
        );
        let mut cluster = for_kubeadm("ClusterConfiguration", &spec["clusterConfiguration"]);
        cluster["kubernetesVersion"] = json!(programs().version);
        workspace.write("root/kubeadm.yaml", ctl::yaml::to_stream(&[init, cluster]).unwrap());
        for command in
            ["config validate", "init phase certs all", "init phase kubeconfig all", "init phase control-plane all"]
        {
            let line = format!("{command} --config /kubeadm.yaml --rootfs {}", workspace.path("root").display());
            self.start(&self.kubeadm, &Vec::from_iter(line.split(' ').map(str::to_owned))).finish().await.expect(0, "");
        }
    }

    /// Runs a static pod's command, which sees only the paths that the pod mounts.
    fn run_pod(&self, program: &Path, more: &[&str]) -> Running {
        let name = program.file_name().unwrap().display();
        let pod = manifest::parse(&self.workspace.read(&format!("root/etc/kubernetes/manifests/{name}.yaml")))
            .unwrap()
            .remove(0);
        let mounts = pod.items("/spec/containers/0/volumeMounts");
        let on_host = |flag: &Value| match flag.as_str().unwrap().split_once("=/") {
            Some((name, path)) => {
                let is_mounted = |mount: &Value| format!("/{path}").starts_with(mount["mountPath"].as_str().unwrap());
                assert!(mounts.iter().any(is_mounted), "the pod does not mount /{path}");
                format!("{name}={}", self.workspace.path("root").join(path).display())
            }
            None => flag.as_str().unwrap().into(),
        };
        let is_kept = |flag: &String| more.iter().all(|ours| ours.split('=').next() != flag.split('=').next());
        let flags = pod.items("/spec/containers/0/command")[1..].iter().map(on_host).filter(is_kept);
        self.start(program, &Vec::from_iter(flags.chain(more.iter().map(ToString::to_string))))
    }

    fn kubeconfig(&self) -> PathBuf {
        self.workspace.path("root/etc/kubernetes/super-admin.conf")
    }

    /// etcd and the API server.
    async fn serve(&self) -> (Client, [Running; 2]) {
        let etcd = self.start(&programs().etcd, &["--data-dir=root/etcd".into()]);
        let plain = ["--etcd-servers=http://127.0.0.1:2379", "--etcd-cafile=", "--etcd-certfile=", "--etcd-keyfile="];
        let mut api_server = self.run_pod(&programs().api_server, &plain);
        api_server.until_it_says("Serving securely").await;
        let client = client_for(&self.kubeconfig()).await;
        eventually("the API server is ready", async || client.probe("/readyz").await.is_ok()).await;
        (client, [etcd, api_server])
    }

    /// A kubelet that has taken its flags goes on to its container runtime, and ends for lack of one.
    async fn kubelet_takes(&self, registration: &Value) -> bool {
        let registration = &for_kubeadm("", &json!({"nodeRegistration": registration}))["nodeRegistration"];
        let flags = registration["kubeletExtraArgs"].as_array().into_iter().flatten();
        assert!(flags.clone().all(|flag| flag["name"] != "config"), "it would lose the DNS and the CA of kubeadm's");
        let flags = flags.filter(|flag| flag["name"] != "config-dir");
        let flags =
            flags.map(|flag| format!("--{}={}", flag["name"].as_str().unwrap(), flag["value"].as_str().unwrap()));
        // It would look at this one only later.
        assert!(flags.clone().all(|flag| flag.strip_prefix("--cloud-provider=").is_none_or(|name| name == "external")));
        let root = self.workspace.path("root/kubelet").display().to_string();
        let ours = [
            format!("--root-dir={root}"),
            format!("--cert-dir={root}"),
            "--container-runtime-endpoint=unix:///none".into(),
        ];
        let said = self.start(&self.kubelet, &Vec::from_iter(flags.chain(ours))).finish().await.stderr;
        said.contains("validate service connection")
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA"]
async fn the_real_programs_take_every_flag_of_each_example() {
    let mut machine = Machine::new().await;
    machine.workspace.know_clouds(&[]);
    for platform in clouds::PLATFORMS {
        let objects = machine.workspace.render(&for_production(clouds::example(platform))).await;
        let control_plane = of_kind(&objects, "KubeadmControlPlane");
        machine.configure(control_plane).await;
        let (_, mut servers) = machine.serve().await;
        let mut controllers = machine.run_pod(&programs().controller_manager, &[]);
        let mut scheduler = machine.run_pod(&programs().scheduler, &[]);
        controllers.until_it_says("Caches are synced").await;
        scheduler.until_it_says("uccessfully acquired lease").await;
        for process in servers.iter_mut().chain([&mut controllers, &mut scheduler]) {
            process.kill().await;
        }

        let of_workers = &of_kind(&objects, "KubeadmConfigTemplate")["spec"]["template"]["spec"];
        let of_control_plane = &control_plane["spec"]["kubeadmConfigSpec"];
        for part in [
            &of_control_plane["initConfiguration"],
            &of_control_plane["joinConfiguration"],
            &of_workers["joinConfiguration"],
        ] {
            assert!(machine.kubelet_takes(&part["nodeRegistration"]).await, "{platform}: {part}");
        }
    }
    assert!(
        !machine.kubelet_takes(&json!({"kubeletExtraArgs": {"feature-gates": "DisableCloudProviders=false"}})).await
    );
}

/// Serves an issuer's keys, and returns its URL, its CA and a token of its own.
pub async fn issuer(address: &str) -> (String, String, String) {
    let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    let listener = tokio::net::TcpListener::bind((address, 0)).await.unwrap();
    let (url, point) = (format!("https://{}", listener.local_addr().unwrap()), key.public_key().as_ref());
    let encoded = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
    let document = json!({
        "issuer": url, "jwks_uri": format!("{url}/keys"),
        "keys": [{"kty": "EC", "crv": "P-256", "x": encoded(&point[1..33]), "y": encoded(&point[33..])}],
    });
    let authority = Authority::generate("issuer", KeyType::Ecdsa).unwrap();
    let identity = authority.issue(Subject::server("issuer", &[address.into()])).unwrap();
    http::serve(listener, Some(&identity), move |_| std::future::ready(http::respond(200, document.to_string())));

    let expires = jiff::Timestamp::now().as_second() + 3600;
    let claims =
        json!({"iss": url, "aud": "kubernetes", "exp": expires, "sub": "1", "name": "tester", "teams": ["vision"]});
    let signed = [json!({"alg": "ES256"}), claims].map(|part| encoded(part.to_string().as_bytes())).join(".");
    let signature = key.sign(&aws_lc_rs::rand::SystemRandom::new(), signed.as_bytes()).unwrap();
    (url, authority.identity.certificate, format!("{signed}.{}", encoded(signature.as_ref())))
}

/// The keys of `controlPlane` for OIDC, encryption and an audit log.
pub fn secured(issuer: &str, ca: &str) -> Value {
    json!({
        "oidc": {
            "issuerURL": issuer, "ca": ca, "clientID": "kubernetes",
            "usernameClaim": "name", "usernamePrefix": "sso:", "groupsClaim": "teams", "groupsPrefix": "sso:",
        },
        "encryption": true,
        "auditPolicy": {"rules": [{"level": "Metadata", "resources": [{"group": "", "resources": ["secrets"]}]}]},
        "extraArgs": {"apiServer": {"oidc-signing-algs": "ES256"}},
    })
}

/// Returns once the issuer's user has been refused the Secret `sealed` by name.
pub async fn ask_as_user(kubeconfig: &Path, token: String) {
    let admin = access_for(kubeconfig).await;
    let mut as_user = admin.config.clone();
    as_user.auth_info = kube::config::AuthInfo { token: Some(token.into()), ..Default::default() };
    let user = Client::new(&Access { config: as_user, ..admin }).unwrap();
    eventually("the API server knows the user", async || {
        user.text("/api/v1/namespaces/default/secrets/sealed")
            .await
            .is_err_and(|error| error.message.contains("sso:tester"))
    })
    .await;
}

#[tokio::test]
#[ignore = "needs root"]
async fn secrets_are_encrypted_requests_are_audited_and_an_oidc_user_is_known() {
    let machine = Machine::new().await;
    let (url, ca, token) = issuer("127.0.0.1").await;
    let mut config = small_config();
    config["controlPlane"] = secured(&url, &ca);
    machine.configure(of_kind(&machine.workspace.render(&config).await, "KubeadmControlPlane")).await;
    let (client, _servers) = machine.serve().await;

    apply(&client, &secret("default", "sealed", "not-in-the-clear")).await;
    let mut stored = machine.start(
        &tools::beside(&programs().etcd, "etcdctl"),
        &["get", "/registry/secrets/default/sealed", "-w", "json"].map(str::to_owned),
    );
    let stored = BASE64_STANDARD.decode(stored.finish().await.json()["kvs"][0]["value"].as_str().unwrap()).unwrap();
    assert!(
        stored.starts_with(b"k8s:enc:secretbox:v1:key1:")
            && !String::from_utf8_lossy(&stored).contains("not-in-the-clear")
    );

    ask_as_user(&machine.kubeconfig(), token).await;
    eventually("the audit log has the refusal", async || {
        let log = machine.workspace.read("root/var/log/kubernetes/audit/audit.log");
        log.lines().any(|line| ["sso:tester", "sso:vision", "sealed", "forbid"].iter().all(|word| line.contains(word)))
    })
    .await;
}
