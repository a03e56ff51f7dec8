//! Taking turns with upstream's clusterctl, on real releases. It needs `CTL_UPSTREAM_BIN` and `CTL_TEST_DATA`.

use ctl::{
    capi,
    k8s::Query,
    manifest::{ADMISSION_GROUP, Object, ObjectId, WEBHOOK_KINDS},
};
use serde_json::json;

use crate::support::{
    DeleteByName, apply, exists,
    management::{Management, assert_same, clusterctl, real_providers},
    names, needs, set_status,
    workspace::Workspace,
};

/// No controller runs here, so nothing would answer the webhooks.
async fn remove_webhooks(management: &Management) {
    for object in
        management.client.snapshot(&WEBHOOK_KINDS.map(|kind| Query::all(ADMISSION_GROUP, kind))).await.unwrap().all()
    {
        management.client.delete(&object.id()).await.unwrap();
    }
}

async fn create_cluster(management: &Management) {
    let client = management.server.client().await;
    let mut cluster = Object::new("cluster.x-k8s.io/v1beta2", "Cluster", "default", "demo");
    cluster.set(
        &["spec", "infrastructureRef"],
        json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "DevCluster", "name": "demo"}),
    );
    let owner = client.create(&cluster).await.unwrap().as_owner();
    let owned = format!(
        "{{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevCluster, metadata: {{name: demo, namespace: default, ownerReferences: [{owner}]}}, spec: {{backend: {{inMemory: {{}}}}}}}}"
    );
    apply(
        &client,
        &format!("{owned}\n---\n{{apiVersion: v1, kind: Secret, metadata: {{name: demo-ca, namespace: default}}}}"),
    )
    .await;
}

/// Checks that the whole cluster is here and running, and reports it ready as its controllers would.
async fn holds_the_cluster(management: &Management) {
    let client = management.server.client().await;
    let cluster = client.get(&capi::cluster_id("default", "demo")).await.unwrap().unwrap();
    let infrastructure =
        client.get(&capi::referent(&cluster, "/spec/infrastructureRef").unwrap()).await.unwrap().unwrap();
    assert_eq!(infrastructure.items("/metadata/ownerReferences"), [cluster.as_owner()]);
    assert!(!capi::is_paused(&cluster) && exists(&client, &ObjectId::secret("default", "demo-ca")).await);
    let initialized = json!({"type": "ControlPlaneInitialized", "status": "True", "reason": "Initialized", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    set_status(
        &client,
        &cluster,
        json!({"initialization": {"infrastructureProvisioned": true}, "conditions": [initialized]}),
    )
    .await
    .unwrap();
}

async fn remove_cluster(management: &Management) {
    let client = management.server.client().await;
    for id in [
        ObjectId::new("infrastructure.cluster.x-k8s.io", "DevCluster", "default", "demo"),
        capi::cluster_id("default", "demo"),
        ObjectId::secret("default", "demo-ca"),
    ] {
        client.delete(&id).await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn each_tool_plans_upgrades_moves_and_deletes_what_the_other_installed() {
    let (programs, data) = (needs::upstream_bin(), needs::test_data());
    let (mut ours, mut theirs) = (
        Management::with_real_providers("interop-ours", &data).await,
        Management::with_real_providers("interop-theirs", &data).await,
    );
    let upstream = async |management: &Management, arguments: &str| {
        clusterctl(&management.workspace, &programs, arguments).finish().await.expect(0, "")
    };
    let (old, new) = (real_providers("v1.12.11"), real_providers("v1.13.5"));
    ours.workspace.set("CLUSTER_TOPOLOGY", "true");
    theirs.workspace.set("CLUSTER_TOPOLOGY", "true");
    ours.workspace.ok(&format!("init {old} --wait-providers=false")).await;
    upstream(&theirs, &format!("init {old}")).await;
    assert_same(&ours.installed().await, &theirs.installed().await);

    let rows = |plan: &str| Vec::from_iter(plan.lines().filter(|line| line.contains("Provider ")).map(str::to_owned));
    let plan = rows(&upstream(&ours, "upgrade plan").await.stdout);
    assert_eq!((plan.len(), &plan), (4, &rows(&theirs.workspace.ok("upgrade plan").await.stdout)));

    let setting = theirs.workspace.environment.pop().unwrap();
    theirs.workspace.run(&format!("upgrade apply {new}")).await.expect(2, "capi-controller-manager: --feature-gates");
    theirs.workspace.environment.push(setting);
    theirs.workspace.ok(&format!("upgrade apply {new} --wait-providers=false")).await;
    upstream(&ours, &format!("upgrade apply {new}")).await;
    assert_same(&ours.installed().await, &theirs.installed().await);

    tokio::join!(remove_webhooks(&ours), remove_webhooks(&theirs));
    create_cluster(&ours).await;
    holds_the_cluster(&ours).await;
    let to = |target: &Management| format!("move --to-kubeconfig {}", target.server.kubeconfig.display());
    upstream(&ours, &to(&theirs)).await;
    holds_the_cluster(&theirs).await;
    theirs.workspace.ok(&to(&ours)).await;
    holds_the_cluster(&ours).await;
    for folder in ["by-ctl", "by-clusterctl"] {
        std::fs::create_dir(ours.workspace.path(folder)).unwrap();
    }
    ours.workspace.ok("move --to-directory by-ctl").await;
    upstream(&ours, "move --to-directory by-clusterctl").await;
    upstream(&ours, &format!("{} --from-directory by-ctl", to(&theirs))).await;
    holds_the_cluster(&theirs).await;
    remove_cluster(&theirs).await;
    ours.workspace.ok(&format!("{} --from-directory by-clusterctl", to(&theirs))).await;
    holds_the_cluster(&theirs).await;

    upstream(&ours, "delete --all").await;
    theirs.workspace.ok("delete --all").await;
    assert_eq!((ours.inventory().await, theirs.inventory().await), (vec![], vec![]));
    assert_eq!(names(&ours.client, Query::all("", "Secret").with_label("cluster.x-k8s.io/provider")).await, [""; 0]);
    assert!(
        theirs
            .installed()
            .await
            .iter()
            .all(|object| object["kind"] == "Namespace" || object["kind"] == "CustomResourceDefinition")
    );
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn listings_and_real_config_files_read_as_in_clusterctl() {
    let (programs, data) = (needs::upstream_bin(), needs::test_data());
    let workspace = Workspace::new();
    crate::support::management::write_config(&workspace, &data.join("corpus/providers"), "openstack", "latest", "");
    let both = async |arguments: &str| {
        (
            workspace.ok(arguments).await.stdout,
            clusterctl(&workspace, &programs, arguments).finish().await.expect(0, "").stdout,
        )
    };
    let template = data.join("corpus/providers/infrastructure-openstack/v0.14.7/cluster-template.yaml");
    for arguments in [
        "generate provider --core cluster-api:v1.13.5 --describe",
        "generate cluster demo -n a -i openstack:v0.14.7 --list-variables",
        &format!("generate yaml --list-variables --from {}", template.display()),
    ] {
        let (ours, theirs) = both(arguments).await;
        assert_eq!(ours, theirs, "{arguments}");
    }

    // The built-in lists differ by clusterctl's version, so what each file adds to them is compared.
    let (built_in, their_built_in) = both("config repositories").await;
    let words =
        |table: &str| Vec::from_iter(table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")));
    let added =
        |table: &str, base: &str| Vec::from_iter(words(table).into_iter().filter(|row| !words(base).contains(row)));
    for file in std::fs::read_dir(data.join("corpus/clusterctl-configs")).unwrap() {
        let (ours, theirs) = both(&format!("config repositories --config {}", file.unwrap().path().display())).await;
        assert!(!added(&ours, &built_in).is_empty());
        assert_eq!(added(&ours, &built_in), added(&theirs, &their_built_in));
    }
}
