//! `describe cluster` and `alpha rollout`, and the kubeconfigs that every command must take.

use ctl::{
    capi::Contract,
    manifest::Object,
    pki::{Authority, KeyType, Subject},
};
use rustix::process::Signal;
use serde_json::json;

use crate::support::{
    apply, http,
    provider::{Cloud, PROVISION, Scene, shared_server, write_machine},
    proxy::kubeconfig_for,
    set_status,
    workspace::Workspace,
};

under_both_contracts!(a_rollout_is_restarted_paused_and_resumed);

async fn a_rollout_is_restarted_paused_and_resumed(contract: Contract) {
    let scene = Scene::new(contract, "rollout").await;
    apply(&scene.client, &format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: rollout}}}}\n---\n{{apiVersion: cluster.x-k8s.io/{contract}, kind: MachineDeployment, metadata: {{name: md, namespace: rollout}}}}")).await;
    let rollout = async |action: &str| {
        scene.workspace.run(&format!("alpha rollout {action} MachineDeployment/md -n rollout")).await
    };
    rollout("pause").await.expect(0, "");
    assert!(rollout("pause").await.expect(0, "").stdout.contains("paused already"));
    rollout("restart").await.expect(3, "resume it first");
    rollout("resume").await.expect(0, "");
    rollout("restart").await.expect(0, "");
    let deployment = scene.get("MachineDeployment", "md").await.unwrap();
    assert!(
        !deployment.flag("/spec/paused")
            && deployment.has(if contract == Contract::V1beta1 { "/spec/rolloutAfter" } else { "/spec/rollout/after" })
    );
    scene.workspace.run("alpha rollout pause machine/md").await.expect(2, "has no rollout");
}

#[tokio::test]
async fn describe_folds_machines_shows_what_blocks_and_follows_changes() {
    let scene = Scene::new(Contract::V1beta2, "describe").await;
    write_machine(&scene.workspace, scene.contract, "master-1", "master");
    scene.workspace.ok(PROVISION).await;
    let blocked =
        json!({"conditions": [{"type": "Ready", "status": "False", "reason": "NoQuota", "message": "ask for more"}]});
    set_status(&scene.client, &scene.get("FakeMachine", "demo-master-1").await.unwrap(), blocked).await.unwrap();
    let describe = async |flags: &str| {
        let table = scene.workspace.ok(&format!("describe cluster demo -n describe {flags}")).await.stdout;
        Vec::from_iter(table.lines().skip(1).map(|line| {
            line.split("   ")
                .map(str::trim_end)
                .filter(|cell| !cell.is_empty())
                .collect::<Vec<_>>()
                .join("|")
                .replace("| ", "|")
                .replace("| ", "|")
        }))
    };
    assert_eq!(
        describe("").await,
        [
            "Cluster describe/demo",
            "├─FakeCluster describe/demo",
            "└─ControlPlane",
            "  └─2 Machines...|2|0|0|0|See demo-master-0, demo-master-1"
        ]
    );
    assert!(
        describe("--grouping=false").await[5]
            .ends_with("└─FakeMachine describe/demo-master-1|Ready: False|NoQuota|ask for more")
    );
    assert_eq!(describe("--grouping=false --echo").await.len(), 7);
    assert_eq!(
        scene.workspace.ok("describe cluster demo -n describe -o json").await.json()["tree"]["children"][1]["children"]
            [0]["replicas"]["current"],
        2
    );
    scene.workspace.run("describe cluster nope").await.expect(1, "Cluster default/nope does not exist");

    let mut watch =
        scene.workspace.spawn("describe cluster demo -n describe --watch --show-conditions machine/demo-master-0+");
    watch.until_it_says("Machine describe/demo-master-0").await;
    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    watch.until_it_says("no quota yet").await;
    watch.signal(Signal::TERM).await;
}

#[tokio::test]
async fn a_credential_plugin_may_give_a_certificate_that_expires_at_once() {
    let workspace = Workspace::new();
    let text = std::fs::read_to_string(&shared_server(Contract::V1beta2).kubeconfig).unwrap();
    let mut config = Object::from(ctl::yaml::parse(&text).unwrap().remove(0).into_value().unwrap());
    let stored = Object::from(json!({"data": config["users"][0]["user"]}));
    let [certificate, key] = ["client-certificate-data", "client-key-data"].map(|key| stored.secret_text(key).unwrap());
    let status = json!({"clientCertificateData": certificate, "clientKeyData": key, "expirationTimestamp": jiff::Timestamp::now()});
    workspace.write(
        "credential",
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status})
            .to_string(),
    );
    workspace.script(".kube/plugin", "echo ran >> ~/runs; cat ~/credential");
    config.items_mut("/users")[0]["user"] = json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "./plugin", "interactiveMode": "Never"}});
    workspace.write(".kube/config", config.to_string());
    workspace.ok("get providers").await;
    assert!(workspace.read("runs").lines().count() > 2, "it is asked again for each request");

    workspace.script(".kube/plugin", "echo a-token-in-the-wrong-form; echo 'log in first' >&2; exit 1");
    assert!(!workspace.run("get providers").await.expect(8, "log in first").stderr.contains("wrong-form"));

    workspace.write("pkcs8.key", key);
    assert!(
        workspace
            .command("openssl".as_ref())
            .args("ec -in pkcs8.key -out .kube/sec1.key".split(' '))
            .output()
            .await
            .unwrap()
            .status
            .success()
    );
    workspace.write(".kube/client.crt", certificate);
    config.items_mut("/users")[0]["user"] = json!({"client-certificate": "client.crt", "client-key": "sec1.key"});
    workspace.write(".kube/config", config.to_string());
    workspace.ok("get providers").await;
}

#[tokio::test]
async fn a_token_file_a_server_name_and_a_path_prefix_are_honoured_and_a_wrong_ca_is_not() {
    let (workspace, (listener, port)) = (Workspace::new(), http::listen().await);
    let [authority, other] = ["right", "wrong"].map(|name| Authority::generate(name, KeyType::Ecdsa).unwrap());
    http::serve(
        listener,
        Some(&authority.issue(Subject::server("api", &["api.test".into()])).unwrap()),
        |request| async move {
            match (request.uri().path(), request.headers()["authorization"] == "Bearer from-a-file") {
                ("/k8s/clusters/a/version", true) => http::respond(200, r#"{"gitVersion": "v1.21.9-eks-1"}"#),
                _ => http::respond(401, ""),
            }
        },
    );
    let mut config: serde_json::Value =
        serde_json::from_str(&kubeconfig_for(&format!("https://127.0.0.1:{port}/k8s/clusters/a"))).unwrap();
    config["clusters"][0]["cluster"]["certificate-authority"] = "ca.crt".into();
    config["clusters"][0]["cluster"]["tls-server-name"] = "api.test".into();
    config["users"][0]["user"] = json!({"tokenFile": "token"});
    workspace.write(".kube/config", config.to_string());
    workspace.write(".kube/token", "from-a-file\n");
    for (trusted, message) in [(&other, "TLS failed"), (&authority, "runs Kubernetes v1.21.9; upgrade it")] {
        workspace.write(".kube/ca.crt", &trusted.identity.certificate);
        workspace.run("get providers").await.expect(8, message);
    }
}
