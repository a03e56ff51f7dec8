//! `get kubeconfig --merge`, `--ttl` and `--user`.

use ctl::manifest::kubeconfig::client_identity;
use serde_json::{Value, json};

use crate::support::{
    server::{client_for, programs},
    workspace::Workspace,
};

const OWN: &str = "
apiVersion: v1
kind: Config
current-context: work
contexts: [{name: work, context: {cluster: work, user: work}}]
clusters: [{name: work, cluster: {server: 'https://127.0.0.1:9'}}]
users: [{name: work, user: {token: mine}}]
";

#[tokio::test]
async fn short_lived_credentials_work_and_a_merge_replaces_only_its_own_entries() {
    let workspace = Workspace::new().with_programs();
    workspace.write("c.yaml", include_str!("../../examples/local.yaml"));
    workspace.ok("provision -f c.yaml").await;

    let issued = workspace.ok("get kubeconfig local --ttl 8h").await.stdout;
    let expiry = ctl::pki::expiry(&client_identity(&issued).unwrap().certificate).unwrap();
    assert_eq!((expiry.duration_since(jiff::Timestamp::now()).as_mins() + 10) / 60, 8);
    workspace.write("issued", issued);
    client_for(&workspace.path("issued")).await.probe("/api/v1/namespaces").await.unwrap();

    workspace.run("get kubeconfig local --user ada").await.expect(2, "--ttl");
    workspace.write("ada", workspace.ok("get kubeconfig local --ttl 1h --user ada --group a --group b:c").await.stdout);
    let whoami = "--kubeconfig ada auth whoami -o jsonpath={.status.userInfo.username}{.status.userInfo.groups}";
    let kubectl = programs().kubectl().unwrap();
    assert_eq!(workspace.ok_with(&kubectl, whoami).await.stdout, r#"ada["a","b:c","system:authenticated"]"#);
    let refused = client_for(&workspace.path("ada")).await.probe("/api/v1/namespaces").await.unwrap_err();
    assert!(refused.to_string().contains("ada"), "{refused}");

    workspace.write("dotfiles/config", OWN);
    std::fs::create_dir(workspace.path(".kube")).unwrap();
    std::os::unix::fs::symlink("../dotfiles/config", workspace.path(".kube/config")).unwrap();
    workspace.run("get kubeconfig local --merge=work").await.expect(3, "it has another cluster called work");
    assert_eq!(workspace.read("dotfiles/config"), OWN);
    // As by a kubectl that holds it for a moment.
    workspace.write(".kube/config.lock", "");
    let mut waiting = workspace.spawn("get kubeconfig local --merge -v");
    waiting.until_it_says("trying again").await;
    assert_eq!(workspace.read("dotfiles/config"), OWN);
    std::fs::remove_file(workspace.path(".kube/config.lock")).unwrap();
    waiting.finish().await.expect(0, "Added context");
    for flags in ["", "--ttl 1h"] {
        assert_eq!(workspace.ok(&format!("get kubeconfig local --merge {flags}")).await.stdout, "");
    }
    let mut merged: Value = ctl::yaml::from_str(&workspace.read("dotfiles/config")).unwrap();
    assert_eq!((&merged["current-context"], &merged["users"][0]["user"]["token"]), (&json!("work"), &json!("mine")));
    assert_eq!(merged["users"].as_array().unwrap().len(), 2);
    merged["current-context"] = json!("local");
    workspace.write("merged", merged.to_string());
    client_for(&workspace.path("merged")).await.probe("/api/v1/namespaces").await.unwrap();
    workspace.ok("destroy -f c.yaml --yes").await;
}
