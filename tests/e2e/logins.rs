//! The logins that the clouds' tools and CI systems leave behind. Scripts stand in for those tools.

use std::sync::{Arc, Mutex};

use ctl::{manifest::Object, workload::Workload};
use serde_json::json;

use crate::support::{apply, http, minio::Minio, server::Server, tools, workspace::Workspace};

fn workspace() -> Workspace {
    let mut workspace = Workspace::new();
    workspace.set("PATH", format!("{}:{}", workspace.path("bin").display(), tools::search_path()));
    workspace
}

#[tokio::test]
#[ignore = "needs conda"]
async fn s3_takes_a_pasted_key_and_a_profile() {
    let minio = Minio::start().await;
    let mut workspace = workspace();
    minio.introduce_to(&mut workspace);
    let list = "backup list --from s3://bucket/backups";
    let (_, secret) = workspace.environment.pop().unwrap();
    let (_, key) = workspace.environment.pop().unwrap();
    let plain = workspace.environment.len();

    workspace.set("AWS_SECRET_ACCESS_KEY", format!("{secret}\r\n"));
    workspace.set("AWS_ACCESS_KEY_ID", format!("{key}\n"));
    workspace.ok(list).await;
    workspace.set("AWS_ACCESS_KEY_ID", format!("{key}\n{key}"));
    workspace.run(list).await.expect(3, "AWS_ACCESS_KEY_ID has more than one line");

    workspace.environment.truncate(plain);
    workspace.set("AWS_PROFILE", "team");
    let exported = json!({"Version": 1, "AccessKeyId": key, "SecretAccessKey": secret});
    workspace.script("bin/aws", &format!(r#"[ "$AWS_PROFILE $2" != "team export-credentials" ] || echo '{exported}'"#));
    workspace.ok(list).await;
    workspace.script("bin/aws", "echo 'the SSO session has expired' >&2; exit 1");
    assert!(workspace.run(list).await.stderr.contains("the SSO session has expired"));
}

#[tokio::test]
async fn google_takes_a_workload_identity_and_azure_its_usual_names_and_az_login() {
    let (listener, port) = http::listen().await;
    let seen = Arc::<Mutex<String>>::default();
    let last = seen.clone();
    http::serve(listener, None, move |request| {
        *last.lock().unwrap() = request.headers()["authorization"].to_str().unwrap().into();
        std::future::ready(http::respond(403, ""))
    });
    let sent = async |workspace: &Workspace, url: &str| {
        let said = workspace.run(&format!("backup list --from {url}")).await.stderr;
        assert!(said.contains("403"), "{said}");
        seen.lock().unwrap().clone()
    };
    let mut workspace = workspace();
    for name in ["GOOGLE_BASE_URL", "AZURE_STORAGE_ENDPOINT"] {
        workspace.set(name, format!("http://127.0.0.1:{port}"));
    }
    for name in ["GOOGLE_ALLOW_HTTP", "AZURE_ALLOW_HTTP"] {
        workspace.set(name, "true");
    }

    workspace.write("login.json", r#"{"type": "external_account"}"#);
    workspace.set("GOOGLE_APPLICATION_CREDENTIALS", "login.json");
    workspace.script("bin/gcloud", "echo from-gcloud");
    assert_eq!(sent(&workspace, "gs://bucket/a").await, "Bearer from-gcloud");

    workspace.set("AZURE_STORAGE_ACCOUNT", "account");
    workspace.write(".azure/azureProfile.json", "{}");
    let token = json!({"accessToken": "from-az", "expiresOn": "2099-01-01 00:00:00.000000", "tokenType": "Bearer"});
    workspace.script("bin/az", &format!("echo '{token}'"));
    assert_eq!(sent(&workspace, "az://container/a").await, "Bearer from-az");
    workspace.set("AZURE_STORAGE_KEY", "a2V5");
    assert!(sent(&workspace, "az://container/a").await.starts_with("SharedKey account:"));
}

#[tokio::test]
async fn a_managed_clusters_token_is_read_again_once_it_is_refused() {
    let server = Server::start("renewed-token");
    let management = server.client().await;
    let valid = std::fs::read_to_string(&server.kubeconfig).unwrap();
    let mut expired: serde_json::Value = ctl::yaml::from_str(&valid).unwrap();
    expired["users"][0]["user"] = json!({"token": "expired"});
    let mut secret = Object::new("v1", "Secret", "default", "demo-kubeconfig");
    secret.set_secret_value("value", expired.to_string());
    apply(&management, &secret.to_string()).await;

    let workload = Workload::following(&management, &expired.to_string(), &secret.id()).await.unwrap();
    assert!(workload.nodes().await.is_err());
    secret.set_secret_value("value", valid);
    apply(&management, &secret.to_string()).await;
    assert!(workload.nodes().await.unwrap().is_empty());
    assert!(!workload.client.kubeconfig().await.unwrap().to_string().contains("expired"));
}
