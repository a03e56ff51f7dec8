//! A chart on a cluster with real pods, and in a bundle.

use ctl::{
    k8s::Query,
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};

use crate::{
    addons::writes,
    support::{
        eventually, names,
        nodes::{DIRECTORY, RealCluster, is_ready},
        registry::{Registry, host_architecture},
        workspace::Workspace,
    },
};

#[tokio::test]
#[ignore = "needs root"]
async fn a_password_outlasts_a_takeover_an_upgrade_a_kill_and_the_hand_back() {
    let mut cluster = RealCluster::prepare();
    cluster.workspace.add_helm();
    cluster.add_busybox().await;
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    workspace.chart("chart", include_str!("../fixtures/addons/database.yaml"));
    let helm = async |arguments: &str| workspace.helm(&format!("{arguments} --namespace app")).await;
    let last_revision = async || {
        let history: Vec<Value> = serde_json::from_str(&helm("history app -o json").await).unwrap();
        format!("{} {}", history.len(), history.last().unwrap()["status"].as_str().unwrap())
    };
    let pods = |app| names(&client, Query::all("", "Pod").within("app").labelled("app", app));
    let database = async || {
        let secret = client.get(&ObjectId::secret("app", "login")).await.unwrap().unwrap();
        (secret.secret_text("password").unwrap(), pods("database").await)
    };
    let (plain, provision) = (workspace.read("local-workers.yaml"), "provision -f local-workers.yaml -v");
    let configure = |values: &str| {
        let addon = format!("addons: [{{name: app, namespace: app, chart: chart, keep: true, values: {{{values}}}}}]");
        workspace.write("local-workers.yaml", format!("{plain}{addon}"));
    };

    helm("install app ./chart --create-namespace --wait --set-string migrate=true").await;
    let (before, web) = (database().await, pods("web").await);
    configure("migrate: 'true'");
    workspace.run(provision).await.expect(2, "takes the release over");
    workspace.ok(&format!("{provision} --yes")).await;
    assert_eq!((database().await, pods("web").await), (before.clone(), web.clone()));
    assert_eq!(writes(&workspace.ok(provision).await), [""; 0]);
    assert_eq!(last_revision().await, "2 deployed");

    configure("migrate: 'false'");
    workspace.run(provision).await.expect(6, "pre-upgrade hooks failed");
    configure("migrate: sleep 999, settings: {a: b}");
    let mut run = workspace.spawn(provision);
    let hooks = Query::all("", "Pod").within("app").labelled("job-name", "migrate");
    let sleeps = |pod: &Object| pod.text("/spec/containers/0/args/0") == "sleep" && is_ready(pod);
    eventually("the hook runs", async || client.list(&hooks).await.unwrap().iter().any(sleeps)).await;
    run.until_it_says("hook Job app/migrate").await;
    run.kill().await;
    assert_eq!(last_revision().await, "4 pending-upgrade");
    configure("migrate: 'true', settings: {a: b}");
    workspace.ok(provision).await;
    assert_eq!((database().await, last_revision().await), (before.clone(), "5 deployed".into()));
    assert_ne!(pods("web").await, web);
    let listed =
        workspace.ok(&format!("get addons local-workers --dir {DIRECTORY} -o json --management embedded")).await;
    assert_eq!(listed.json()["addons"][0]["state"], "Healthy");

    workspace.write("local-workers.yaml", &plain);
    workspace.ok(provision).await;
    assert_eq!((database().await, last_revision().await), (before, "5 deployed".into()));
    helm("uninstall app --wait").await;
    assert_eq!(names(&client, Query::all("", "Secret").within("app")).await, [""; 0]);
}

#[tokio::test]
async fn a_bundle_carries_a_users_preset_with_its_chart_and_images() {
    let (mut workspace, mut registry) = (Workspace::new(), Registry::start().await);
    workspace.add_helm();
    registry.log_in(&workspace);
    crate::support::management::write_small_providers(&workspace);
    for image in ["agent:1", "helper:1.0.0"] {
        registry.push(image, &[(host_architecture(), b"program")]).await;
    }
    let pod = format!("{{containers: [{{name: a, image: '{}/agent:1'}}]}}", registry.address);
    let agent =
        format!("apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {{name: agent}}\nspec: {{template: {{spec: {pod}}}}}");
    workspace.chart("agent", &agent);
    workspace.helm("package agent").await;
    let url = workspace.serve_charts(&workspace.path("")).await;
    let helper = format!("{}/helper:${{preset.version}}", registry.address);
    let preset =
        json!({"agent": {"chart": "agent", "repository": url, "versions": {"1.34": "1.0.0"}, "images": [helper]}});
    workspace.write(".config/ctl/presets/docker.yaml", preset.to_string());
    let config = crate::support::clouds::edited(
        crate::kubeadm::small_config(),
        "{addons: [{preset: agent}], kubernetesVersion: v1.34.3}",
    );
    workspace.write("c.yaml", config.to_string());

    let bundle = workspace.ok("bundle create -i fake -f c.yaml --output b.yaml -o json").await.json()["bundle"].clone();
    assert_eq!((&bundle["formatVersion"], bundle["addons"][0]["images"].as_array().unwrap().len()), (&json!(2), 2));
    // Only the add-on's images are in this registry.
    let mut without_others = bundle.clone();
    without_others["providers"].as_array_mut().unwrap().iter_mut().for_each(|provider| provider["images"] = json!([]));
    without_others.as_object_mut().unwrap().remove("certManager");
    workspace.write("b.yaml", without_others.to_string());
    workspace.ok("bundle export b.yaml --images --output b.tar").await;

    workspace.chart("agent", &format!("{agent}\n# changed"));
    workspace.helm("package agent").await;
    workspace.run("bundle verify b.yaml").await.expect(3, "chart agent 1.0.0 of");
    registry.stop().await;
    ctl::files::remove(&workspace.path(".cache")).unwrap();
    assert!(workspace.ok("bundle verify b.tar --offline").await.stdout.contains("and 2 images"));
    workspace.ok("validate -f c.yaml --bundle b.tar --offline").await;
    workspace.run("validate -f c.yaml --offline").await.expect(3, "--offline");
}
