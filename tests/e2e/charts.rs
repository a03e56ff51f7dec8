//! A chart's hooks, lookups and generated values, beside what Helm itself makes of them.

use ctl::{
    k8s::{Client, Query},
    manifest::ObjectId,
};
use serde_json::{Value, json};

use crate::{
    addons::writes,
    support::{
        apply, names,
        nodes::RealCluster,
        registry::{Registry, host_architecture},
        workspace::{Finished, Workspace},
    },
};

const WIDGETS: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

async fn login(client: &Client, namespace: &str) -> [String; 2] {
    let secret = client.get(&ObjectId::secret(namespace, "login")).await.unwrap().unwrap();
    ["password", "url"].map(|key| secret.secret_text(key).unwrap())
}

/// Each object's name and data, less the bookkeeping of either tool and what is random.
async fn content(client: &Client, namespace: &str) -> Vec<Value> {
    let kinds = [("", "ConfigMap"), ("", "Secret"), ("batch", "Job"), ("example.test", "Widget")];
    let seen = client.snapshot(&kinds.map(|(group, kind)| Query::all(group, kind).within(namespace))).await.unwrap();
    let own = seen.all().filter(|it| !it.name().starts_with("sh.helm.") && !it.name().starts_with("ctl-delete-hooks."));
    own.map(|it| json!([it.kind(), it.name(), (it.kind() == "ConfigMap").then(|| &it["data"])])).collect()
}

/// The names of the chart's objects that a run has written, in order.
fn applied(run: &Finished) -> Vec<&str> {
    let patches =
        writes(run).into_iter().filter(|request| request.starts_with("PATCH") && request.contains("/by-ctl/"));
    let names = patches.filter_map(|request| request.split('?').next()?.rsplit('/').next());
    names.filter(|name| ["z-first", "a-second", "seen", "after", "goodbye"].contains(name)).collect()
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_chart_with_hooks_a_lookup_and_a_password_gives_what_helm_install_does() {
    let mut cluster = RealCluster::prepare();
    cluster.workspace.add_helm();
    cluster.add_busybox().await;
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    apply(
        &client,
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: site, namespace: default}, data: {name: north}}",
    )
    .await;
    workspace.chart("chart", include_str!("../fixtures/addons/like-helm.yaml"));
    workspace.write("chart/crds/widgets.yaml", WIDGETS);
    let plain = workspace.read("local-workers.yaml");
    let provision = async |values: &str| {
        let addon = format!("addons: [{{name: app, namespace: by-ctl, chart: chart, values: {{{values}}}}}]");
        workspace.write("local-workers.yaml", format!("{plain}{addon}"));
        workspace.run("provision -f local-workers.yaml -v -o json").await
    };

    provision("host: one, outcome: 'false'").await.expect(6, "hook Job by-ctl/a-second: Failed=True");
    assert_eq!(applied(&provision("host: one").await.expect(0, "")), ["z-first", "a-second", "seen", "after"]);
    workspace.helm("install app chart --namespace by-helm --create-namespace --set host=one").await;
    let ours = content(&client, "by-ctl").await;
    assert_eq!(ours, content(&client, "by-helm").await);
    assert!(
        json!(ours)
            .to_string()
            .contains(r#""hasGadgets":"false","hasWidgets":"true","isUpgrade":"false","site":"north""#)
    );

    let [password, _] = login(&client, "by-ctl").await;
    let again = provision("host: one").await.expect(0, "");
    assert_eq!((again.json()["changed"].clone(), applied(&again)), (json!(false), vec![]));
    assert_eq!(applied(&provision("host: two").await.expect(0, "")), ["z-first", "a-second", "seen"]);
    assert_eq!(login(&client, "by-ctl").await, [password.clone(), format!("db://app:{password}@two")]);
    assert_eq!(
        workspace
            .ok("get addons local-workers --dir clusters/local-workers -o json --management embedded")
            .await
            .json()["addons"][0]["state"],
        "Healthy"
    );

    workspace.write("local-workers.yaml", &plain);
    assert_eq!(applied(&workspace.ok("provision -f local-workers.yaml -v").await), ["goodbye"]);
    assert_eq!(names(&client, Query::all("batch", "Job").within("by-ctl")).await, [""; 0]);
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
