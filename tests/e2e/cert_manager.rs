//! Who issues the webhook certificates: our cert-manager, somebody else's, or `ctl` itself.

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::manifest::{ADMISSION_GROUP, Object, ObjectId};
use serde_json::json;

use crate::support::{
    DeleteByName, apply, exists,
    management::{Management, write_config},
    needs,
};

const INIT: &str = "init -b - -c - --wait-providers=false";
const UPGRADE: &str = "upgrade apply --contract v1beta2 --wait-providers=false";
const RELEASE: &str = include_str!("../fixtures/cert-manager.yaml");
const CERTIFICATE: &str = "
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving, namespace: cluster-api-system}
spec: {issuerRef: {name: own}, secretName: webhook-tls, dnsNames: [webhook.cluster-api-system.svc]}
";

async fn needing_certificates(name: &str) -> Management {
    let management = Management::with_small_providers(name).await;
    let (workspace, path) = (&management.workspace, "releases/cluster-api/v2.0.0/core-components.yaml");
    workspace.write(
        path,
        workspace.read(path) + &include_str!("../fixtures/webhook.yaml").replace("_PORT_", "9") + CERTIFICATE,
    );
    for version in ["v1.0.0", "v1.1.0"] {
        workspace.write(
            &format!("releases/cert-manager/{version}/cert-manager.yaml"),
            RELEASE.replace("_VERSION_", version),
        );
    }
    choose(&management, "v1.0.0");
    management
}

fn choose(management: &Management, version: &str) {
    let releases = management.workspace.path("releases");
    let more = format!(
        "SHARED_SETTING: a\ncert-manager: {{url: {}/cert-manager/latest/cert-manager.yaml, version: {version}}}",
        releases.display()
    );
    write_config(&management.workspace, &releases, "fake", "latest", &more);
}

async fn running(management: &Management) -> Object {
    management.client.get(&ObjectId::new("apps", "Deployment", "cert-manager", "cert-manager")).await.unwrap().unwrap()
}

#[tokio::test]
async fn ours_is_installed_through_a_kill_then_upgraded_and_never_downgraded() {
    let management = needing_certificates("cert-manager").await;
    let images = "images.test/cert-manager:v1.0.0\nimages.test/cluster-api:v1beta2\n";
    assert_eq!(management.workspace.ok("init list-images -b - -c -").await.stdout, images);
    management.kill_after_write(INIT, 3).await;
    management.workspace.ok(INIT).await;
    let installed = running(&management).await;
    assert_eq!(installed.label("clusterctl.cluster.x-k8s.io/core"), Some("cert-manager"));
    assert_eq!(installed.annotation("cert-manager.clusterctl.cluster.x-k8s.io/version"), Some("v1.0.0"));

    choose(&management, "v1.1.0");
    assert!(
        management.workspace.ok("upgrade plan").await.stdout.contains("cert-manager will go from v1.0.0 to v1.1.0")
    );
    for version in ["v1.1.0", "v1.0.0"] {
        choose(&management, version);
        management.workspace.ok(UPGRADE).await;
        assert_eq!(
            running(&management).await.text("/spec/template/spec/containers/0/image"),
            "images.test/cert-manager:v1.1.0"
        );
    }
}

#[tokio::test]
async fn somebody_elses_is_awaited_and_never_touched() {
    let management = needing_certificates("cert-manager-foreign").await;
    let deployments = ctl::k8s::Query::all("apps", "Deployment").labelled("app.kubernetes.io/name", "cert-manager");
    let (crds, rest): (Vec<&str>, Vec<&str>) =
        RELEASE.split("---").partition(|document| document.contains("CustomResourceDefinition"));
    apply(
        &management.client,
        &rest
            .join("---")
            .replace("{name: cert-manager}\n", "{name: other}\n")
            .replace("namespace: cert-manager", "namespace: other"),
    )
    .await;
    let theirs = || management.client.list(&deployments);
    let before = theirs().await.unwrap();
    let mut run = management.workspace.spawn(INIT);
    run.until_it_says("cert-manager's CRDs are not installed yet").await;
    apply(&management.client, &crds.join("---")).await;
    run.finish().await.expect(0, "");
    management.workspace.ok(UPGRADE).await;
    assert_eq!((theirs().await.unwrap(), before[0].namespace()), (before.clone(), "other"));
}

#[tokio::test]
async fn builtin_certificates_are_issued_injected_checked_and_renewed() {
    let management = needing_certificates("builtin").await;
    let Management { workspace, client, .. } = &management;
    workspace.ok(&format!("{INIT} --cert-manager=builtin")).await;
    assert!(!exists(client, &ObjectId::namespace("cert-manager")).await);
    let id = ObjectId::secret("cluster-api-system", "webhook-tls");
    let verified = async || {
        let secret = client.get(&id).await.unwrap().unwrap();
        let webhook = client
            .get(&ObjectId::new(ADMISSION_GROUP, "MutatingWebhookConfiguration", "", "core"))
            .await
            .unwrap()
            .unwrap();
        workspace.write("ca.crt", BASE64_STANDARD.decode(webhook.text("/webhooks/0/clientConfig/caBundle")).unwrap());
        workspace.write("tls.crt", secret.secret_text("tls.crt").unwrap());
        let verify = "verify -CAfile ca.crt -purpose sslserver -verify_hostname webhook.cluster-api-system.svc tls.crt"
            .split(' ');
        assert!(workspace.command("openssl".as_ref()).args(verify).output().await.unwrap().status.success());
        secret.secret_text("tls.crt").unwrap()
    };
    let mut last = verified().await;
    workspace.ok("certs renew --if-due").await;
    assert_eq!(verified().await, last);

    let mut expiring = rcgen::CertificateParams::default();
    expiring.not_after = time::OffsetDateTime::now_utc() + time::Duration::days(29);
    let expiring = BASE64_STANDARD.encode(expiring.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap().pem());
    let authority = ObjectId::secret("cluster-api-system", "cluster-api-ctl-ca");
    for (aged, command) in [(&id, INIT), (&id, UPGRADE), (&authority, "certs renew --if-due")] {
        client.patch(aged, &json!({"data": {"tls.crt": expiring}})).await.unwrap();
        workspace.run("certs check").await.expect(1, "1 certificate due");
        workspace.ok(command).await;
        assert_eq!(workspace.ok("certs check -o json").await.json()["certificates"].as_array().unwrap().len(), 2);
        assert_ne!(std::mem::replace(&mut last, verified().await), last);
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn the_real_cert_manager_installs_and_upgrades() {
    let data = needs::test_data();
    let management = needing_certificates("cert-manager-real").await;
    for version in ["v1.19.1", "v1.21.1"] {
        let release =
            std::fs::read(data.join(format!("corpus/providers/cert-manager/{version}/cert-manager.yaml"))).unwrap();
        management.workspace.write(&format!("releases/cert-manager/{version}/cert-manager.yaml"), release);
    }
    choose(&management, "v1.19.1");
    let mut run = management.workspace.spawn(INIT);
    // No pod runs here, so nothing would answer its webhooks.
    let remove_webhooks = async {
        loop {
            for kind in ctl::manifest::WEBHOOK_KINDS {
                management
                    .client
                    .delete(&ObjectId::new(ADMISSION_GROUP, kind, "", "cert-manager-webhook"))
                    .await
                    .unwrap();
            }
            tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        }
    };
    tokio::select! {
        finished = run.finish() => drop(finished.expect(0, "")),
        () = remove_webhooks => {}
    }
    choose(&management, "v1.21.1");
    management.workspace.ok(UPGRADE).await;
    assert!(running(&management).await.text("/spec/template/spec/containers/0/image").ends_with(":v1.21.1"));
    assert_eq!(management.workspace.ok(&format!("{UPGRADE} -o json")).await.json()["changed"], false);
}
