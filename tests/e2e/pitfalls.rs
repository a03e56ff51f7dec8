//! Faults that users of other installers have hit, where no other test covers them. `docs/reference/reliability.md` lists all.

use std::sync::{Arc, Mutex};

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::{
    capi::Contract,
    manifest::{Object, ObjectId},
    pki::{Authority, KeyType, Subject},
};
use serde_json::{Value, json};
use tokio::io::AsyncBufReadExt;

use crate::support::{
    DeleteByName, apply, exists, http,
    management::Management,
    needs,
    provider::{Cloud, DESTROY, PROVISION, Scene},
    proxy::{Call, WatchFault, kubeconfig_for},
    workspace::{Running, Workspace},
};

/// An old version ends the run at once, and shows that the server was reached.
const REACHED: &str = "runs Kubernetes v1.2.3";

fn version() -> hyper::Response<http::Body> {
    http::respond(200, r#"{"gitVersion": "v1.2.3"}"#)
}

fn kubeconfig(server: &str) -> Value {
    serde_json::from_str(&kubeconfig_for(server)).unwrap()
}

#[tokio::test]
async fn a_users_file_is_untouched_and_a_preview_writes_not_even_a_lock() {
    let scene = Scene::new(Contract::V1beta2, "untouched").await;
    let workspace = &scene.workspace;
    scene.configure("variables: {REGION: 'a$$b${CLUSTER_NAME}'}\ntimeouts: {api: 1s}");
    let files = || ["install-config.yaml", "capi/cluster.yaml"].map(|file| workspace.read(file));
    let before = files();
    let preview = async |command: &str| {
        scene.proxy.take_writes();
        workspace.ok(command).await;
        assert!(!scene.proxy.calls().iter().any(Call::is_any_write), "{command}");
    };
    for command in [
        "provision -f install-config.yaml --dry-run",
        "provision -f install-config.yaml --diff",
        "generate manifests -f install-config.yaml",
    ] {
        preview(command).await;
    }
    workspace.run("provision -f install-config.yaml --dir .").await.expect(7, "(timeouts.api)");
    assert_eq!(scene.get("FakeCluster", "demo").await.unwrap().text("/spec/region"), "a$$b${CLUSTER_NAME}");
    preview(&format!("{DESTROY} --dir . --dry-run")).await;
    workspace
        .run("gather -f install-config.yaml --dir . --write-to ./install-config.yaml")
        .await
        .expect(2, "would replace");
    workspace
        .run("generate cluster c --from capi/cluster.yaml --write-to capi/cluster.yaml")
        .await
        .expect(2, "would replace");

    scene.provider.direct(|script| script.deletes = false);
    workspace.run(&format!("{DESTROY} --dir . --timeout 8s")).await.expect(7, "held by finalizer");
    assert!(!scene.client.get(&ObjectId::namespace("untouched")).await.unwrap().unwrap().is_deleting());
    scene.provider.direct(|script| script.deletes = true);
    workspace.ok(&format!("{DESTROY} --dir .")).await;
    assert_eq!(files(), before);
}

#[tokio::test]
async fn providers_are_managed_beside_a_broken_aggregated_api_and_leave_others_objects_alone() {
    let management = Management::with_small_providers("pitfalls").await;
    let (workspace, client) = (&management.workspace, &management.client);
    let broken = "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.broken.test},
        spec: {group: broken.test, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: absent, namespace: default}}}";
    apply(client, broken).await;
    let settings = ".config/cluster-api/clusterctl.yaml";
    workspace.write(settings, workspace.read(settings) + "\ncert-manager: {verison: v1.0.0}");
    let init = "init --core cluster-api:v1.0.0 -b - -c - --wait-providers=false";
    workspace.ok(init).await.expect(0, "cert-manager.verison: unknown key; did you mean `version`?");
    let namespace = ObjectId::namespace("cluster-api-system");
    client.patch(&namespace, &json!({"metadata": {"labels": {"team": "a"}}})).await.unwrap();
    apply(client, "{apiVersion: v1, kind: Secret, metadata: {name: theirs, namespace: cluster-api-system}}").await;
    let before = client.get(&namespace).await.unwrap().unwrap();

    management.proxy.take_writes();
    for command in
        ["upgrade plan", "upgrade apply --contract v1beta2 --diff", "delete --all --dry-run", "init -i fake --dry-run"]
    {
        workspace.ok(command).await;
    }
    assert!(!management.proxy.calls().iter().any(Call::is_any_write));

    // As after an install by clusterctl, whose release is no longer at hand.
    client.delete(&ObjectId::secret("cluster-api-system", "cluster-api-ctl-state")).await.unwrap();
    ctl::files::remove(&workspace.path("releases/cluster-api/v1.0.0")).unwrap();
    workspace
        .ok("upgrade apply --contract v1beta2 --wait-providers=false")
        .await
        .expect(0, "no variables are saved for it");
    let after = client.get(&namespace).await.unwrap().unwrap();
    assert_eq!((after.text("/metadata/uid"), after.label("team")), (before.text("/metadata/uid"), Some("a")));
    assert!(exists(client, &ObjectId::secret("cluster-api-system", "theirs")).await);

    for namespace in ["default", "kube-public"] {
        client.create(&Object::new("cluster.x-k8s.io/v1beta2", "Cluster", namespace, "c")).await.unwrap();
    }
    workspace.run("delete --all --include-crd").await.expect(3, "Cluster default/c, Cluster kube-public/c");
    workspace.ok("delete --all").await;
}

#[tokio::test]
async fn a_server_that_stays_busy_is_shown_and_ends_in_a_timeout() {
    let scene = Scene::new(Contract::V1beta2, "busy").await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    scene.configure("timeouts: {infrastructure: 6s}");
    let mut run = scene.workspace.spawn(PROVISION);
    run.until_it_says("[Infrastructure] waiting").await;
    scene.proxy.cut(WatchFault::Dropped);
    run.until_it_says("Wait for the infrastructure: stopped").await;
    scene.proxy.restore();
    run.finish().await.expect(7, "injected outage (trying again)");
}

#[tokio::test]
#[ignore = "needs root"]
async fn proxies_are_chosen_as_kubectl_chooses_them() {
    crate::support::in_memory::leave_the_network();
    let (listener, port) = http::listen().await;
    let (proxy, asked) = (format!("http://127.0.0.1:{port}"), Arc::new(Mutex::new(false)));
    let was_asked = asked.clone();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let line = tokio::io::BufReader::new(stream).lines().next_line().await.unwrap().unwrap();
            *was_asked.lock().unwrap() = line.starts_with("CONNECT");
        }
    });
    for (server, exempt, is_in_file, is_proxied) in [
        ("api.corp.test", "other.test", false, true),
        ("api.corp.test", "api.corp.test", false, false),
        ("api.corp.test", "a.test, .corp.test", false, false),
        ("192.0.2.9", "192.0.2.0/24", false, false),
        ("127.0.0.1:9", "", false, false),
        ("api.corp.test", "*", true, true),
    ] {
        let (mut workspace, mut config) = (Workspace::new(), kubeconfig(&format!("https://{server}")));
        let other = json!({"name": "other", "cluster": {"server": "https://other.test", "proxy-url": proxy}});
        config["clusters"].as_array_mut().unwrap().push(other);
        match is_in_file {
            true => config["clusters"][0]["cluster"]["proxy-url"] = proxy.as_str().into(),
            false => workspace.set("HTTPS_PROXY", &proxy),
        }
        workspace.set("NO_PROXY", exempt);
        workspace.write(".kube/config", config.to_string());
        workspace.run("get providers --timeout 1s").await.expect(7, "");
        assert_eq!(std::mem::take(&mut *asked.lock().unwrap()), is_proxied, "{server} with NO_PROXY={exempt}");
    }
}

#[tokio::test]
#[ignore = "needs root"]
async fn the_first_definition_wins_and_a_broken_kubeconfig_never_means_the_pods_own_cluster() {
    needs::root();
    let (mut workspace, (listener, port)) = (Workspace::new(), http::listen().await);
    let authority = Authority::generate("ca", KeyType::Ecdsa).unwrap();
    http::serve(listener, Some(&authority.issue(Subject::server("api", &["127.0.0.1".into()])).unwrap()), async |_| {
        version()
    });
    for (file, content) in [("token", "a"), ("namespace", "a"), ("ca.crt", &authority.identity.certificate)] {
        workspace.write(&format!("run/secrets/kubernetes.io/serviceaccount/{file}"), content);
    }
    workspace.set("KUBERNETES_SERVICE_HOST", "127.0.0.1");
    workspace.set("KUBERNETES_SERVICE_PORT", port);
    let in_pod = async |files: &str| {
        let script = format!("mount --bind run /var/run && KUBECONFIG={files} exec \"$0\" get providers");
        let mut command = workspace.command("unshare".as_ref());
        Running::start(command.args(["--mount", "sh", "-c", &script]).arg(&workspace.binary)).finish().await
    };
    in_pod("").await.expect(8, REACHED);
    workspace.write("broken", "clusters: [");
    in_pod("broken").await.expect(8, "cannot read kubeconfig");

    // Each form of a client's key, too.
    let mut first = kubeconfig(&format!("https://127.0.0.1:{port}"));
    first["clusters"][0]["cluster"]["certificate-authority-data"] =
        BASE64_STANDARD.encode(&authority.identity.certificate).into();
    first["users"][0]["user"] = json!({"client-certificate": "client.crt", "client-key": "client.key"});
    workspace.write("first", first.to_string());
    workspace.write("second", kubeconfig_for("https://127.0.0.1:9"));
    for (make, form) in [
        ("genrsa -traditional", "BEGIN RSA PRIVATE"),
        ("genrsa", "BEGIN PRIVATE"),
        ("ecparam -genkey -name prime256v1", "BEGIN EC PRIVATE"),
    ] {
        workspace.script(
            "make",
            &format!("openssl {make} > client.key; openssl req -x509 -key client.key -subj /CN=a > client.crt"),
        );
        Running::start(&mut workspace.command(&workspace.path("make"))).finish().await.expect(0, "");
        assert!(workspace.read("client.key").contains(form));
        in_pod("absent::first:second").await.expect(8, REACHED);
    }
}

#[tokio::test]
async fn a_plugins_token_is_renewed_when_it_expires_and_when_it_is_revoked() {
    let (workspace, (listener, port)) = (Workspace::new(), http::listen().await);
    let (authority, accepted) =
        (Authority::generate("ca", KeyType::Ecdsa).unwrap(), Arc::new(Mutex::new(String::new())));
    let wanted = accepted.clone();
    http::serve(
        listener,
        Some(&authority.issue(Subject::server("api", &["127.0.0.1".into()])).unwrap()),
        move |request| {
            let refusal = wanted.lock().unwrap().clone();
            std::future::ready(match request.headers()["authorization"] == "Bearer token-1" {
                true => http::respond(refusal[..3].parse().unwrap(), json!({"message": refusal[4..]}).to_string()),
                false => version(),
            })
        },
    );
    let mut config = kubeconfig(&format!("https://127.0.0.1:{port}"));
    config["clusters"][0]["cluster"]["certificate-authority-data"] =
        BASE64_STANDARD.encode(&authority.identity.certificate).into();
    config["users"][0]["user"] = json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "./plugin", "interactiveMode": "Never"}});
    workspace.write(".kube/config", config.to_string());
    for (refusal, expiry) in [("503 wait", "2020-01-01T00:00:00Z"), ("401 Unauthorized", "2999-01-01T00:00:00Z")] {
        *accepted.lock().unwrap() = refusal.into();
        let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "token-N", "expirationTimestamp": expiry}});
        workspace.write("credential", credential.to_string());
        workspace.write("runs", "");
        workspace.script(".kube/plugin", "echo >> ~/runs; sed s/-N/-$(wc -l < ~/runs)/ ~/credential");
        workspace.run("get providers").await.expect(8, REACHED);
    }
}
