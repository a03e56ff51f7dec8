//! Isolated planes, as real pods.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, Mutex},
};

use ctl::{
    capi,
    k8s::{Cause, Client, Query},
    manifest::{self, Object, ObjectId},
    platforms::local::workers::host,
};
use serde_json::{Value, json};

use crate::support::{
    apply, eventually, exists, http,
    in_memory::{EXAMPLE, IMAGES},
    management::{real_providers, write_config},
    metrics, names, needs,
    nodes::{DIRECTORY, RealCluster, until_ready},
    promise::keep_shape,
    server::{access_for, client_for, programs},
    set_status,
    workspace::Workspace,
};

/// Each plane, its core, and the port at which the test answers for that core's webhooks.
const TEAMS: [(&str, &str, u16); 2] = [("old", "v1.10.10", 9001), ("new", "v1.13.5", 9002)];
const PROVIDER: &str = "ctl.cluster.x-k8s.io/plane-provider";

async fn host_cluster(data: &Path) -> RealCluster {
    let mut cluster = RealCluster::prepare();
    cluster.add_etcd().await;
    cluster.add_control_plane(programs()).await;
    write_config(&cluster.workspace, &data.join("corpus/providers"), "docker", "latest", "");
    cluster
}

/// All that is on the host, but for what comes and goes by itself and for the datastore that planes share.
async fn everything(client: &Client) -> BTreeSet<ObjectId> {
    let kinds = client
        .listable(|group| !["coordination.k8s.io", "certificates.k8s.io", "networking.k8s.io"].contains(&group))
        .await;
    let queries = Vec::from_iter(kinds.unwrap().iter().map(|resource| resource.query().metadata_only()));
    let seen = client.snapshot(&queries).await.unwrap();
    seen.all().map(Object::id).filter(|id| id.namespace != "ctl-system" && id.name != "ctl-system").collect()
}

async fn enter(workspace: &Workspace, name: &str) -> Client {
    workspace.write(name, workspace.ok(&format!("plane kubeconfig {name}")).await.stdout);
    client_for(&workspace.path(name)).await
}

/// Admits everything, with the certificate that the plane has issued. Returns the paths that it is asked at.
async fn serve_webhooks(plane: &Client, port: u16) -> Arc<Mutex<Vec<String>>> {
    let secret = plane.get(&ObjectId::secret("capi-system", "capi-webhook-service-cert")).await.unwrap().unwrap();
    let (listener, asked) =
        (tokio::net::TcpListener::bind(("192.0.2.1", port)).await.unwrap(), Arc::<Mutex<Vec<_>>>::default());
    let log = asked.clone();
    http::serve(listener, secret.key_pair().as_ref(), move |request| {
        log.lock().unwrap().push(request.uri().path().to_owned());
        let mut review: Value = serde_json::from_slice(request.body()).unwrap();
        review["response"] = json!({"uid": review["request"]["uid"], "allowed": true});
        std::future::ready(http::respond(200, review.to_string()))
    });
    asked
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA"]
async fn two_planes_hold_two_versions_of_core_and_open_only_to_their_own() {
    let data = needs::test_data();
    let mut cluster = host_cluster(&data).await;
    host::run("ip", &["address", "add", "192.0.2.1/32", "dev", "lo"]).await.unwrap();
    for (name, version, port) in TEAMS {
        cluster.workspace.write("relay", include_str!("../fixtures/relay.sh").replace("_PORT_", &port.to_string()));
        let (relay, busybox) = (cluster.workspace.path("relay"), host::find("busybox").unwrap());
        let contents = [
            (&*relay, "/manager"),
            (&busybox, "/bin/busybox"),
            (&relay, "/probes/readyz"),
            (&relay, "/probes/healthz"),
        ];
        cluster.add_image_of(&IMAGES[0].1.replace("v1.13.5", version), &contents).await;
        let flags = format!("--core cluster-api:{version} -b - -c - --cert-manager builtin");
        cluster.workspace.ok(&format!("bundle create {flags} --output {name}.yaml")).await;
    }
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    let exposure = format!("--service-type NodePort --address {}", RealCluster::node_address(&client).await);
    apply(&client, "{apiVersion: v1, kind: Namespace, metadata: {name: plane-taken}}").await;
    cluster.kubectl("delete storageclass local").await.expect(0, "");
    let before = everything(&client).await;

    workspace
        .run("plane create old --bundle old.yaml")
        .await
        .expect(3, "set --storage-class to one that it has, or --host-path");
    workspace
        .run("plane create taken --bundle old.yaml --host-path /etcd")
        .await
        .expect(3, "Namespace plane-taken exists");
    let create =
        |name: &str| format!("plane create {name} --bundle {name}.yaml {exposure} --host-path /var/lib/etcd -o json");
    assert!(workspace.ok(&format!("{} --dry-run", create("old"))).await.stdout.contains("Wait for cluster-api"));
    assert_eq!(everything(&client).await, before);

    // One gets a namespace that an administrator has prepared.
    apply(
        &client,
        "{apiVersion: v1, kind: Namespace, metadata: {name: prepared, labels: {ctl.cluster.x-k8s.io/plane: new}}}",
    )
    .await;
    let rough = cluster.through_faults().await;
    let make = async |(name, _, port)| {
        let first = format!("{} --wait-providers=false", create(name));
        match name {
            "old" => workspace.ok_through_kills(&first).await,
            _ => keep_shape("plane create", &workspace.ok(&format!("{first} {rough}")).await.json()),
        }
        let plane = enter(workspace, name).await;
        let asked = serve_webhooks(&plane, port).await;
        assert_eq!(
            workspace.ok(&format!("{} --metrics-file {name}.prom", create(name))).await.json()["changed"],
            false
        );
        assert!(asked.lock().unwrap().iter().any(|path| path.starts_with("/mutate-")));
        plane
    };
    let (old, new) = tokio::join!(make(TEAMS[0]), make(TEAMS[1]));
    assert_eq!(metrics::read(&workspace.path("old.prom"))["ctl_stage_ready_seconds_count plane create Readiness"], 1.0);
    for (plane, contract, (name, version, _)) in [(&old, "v1beta1", TEAMS[0]), (&new, "v1beta2", TEAMS[1])] {
        assert_eq!(plane.get(&ObjectId::crd(capi::CLUSTER_CRD)).await.unwrap().unwrap().storage_version(), contract);
        assert_eq!(
            workspace.ok(&format!("get providers --plane {name} -o json")).await.json()["providers"][0]["version"],
            version
        );
        workspace.ok(&format!("bundle verify {name}.yaml --cluster --plane {name}")).await;
    }
    let listed = workspace.ok("plane list -o json").await.json();
    keep_shape("plane list", &listed);
    let row = |at: usize| ["name", "namespace", "state"].map(|key| listed["planes"][at][key].as_str().unwrap());
    assert_eq!([row(0), row(1)], [["old", "plane-old", "Ready"], ["new", "prepared", "Ready"]]);
    let outside = everything(&client).await;
    let outside = outside.difference(&before).filter(|id| id.namespace.is_empty() && id.kind != "Namespace");
    assert_eq!(
        Vec::from_iter(outside.map(|id| id.name.as_str())),
        [ctl::hosted::CRD, "v1alpha1.controlplane.cluster.x-k8s.io"]
    );

    credentials_open_one_plane(&cluster, &client).await;
    a_plane_is_no_cluster_and_has_one_namespace(workspace, &client).await;

    workspace.run("upgrade apply --bundle new.yaml --kubeconfig old").await.expect(8, "--plane old");
    workspace.ok("upgrade apply --bundle new.yaml --plane old --wait-providers=false").await;
    assert_eq!(workspace.ok("plane list -o json").await.json()["planes"][0]["images"], json!([IMAGES[0].1]));

    let held = "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c, namespace: default, finalizers: [test.example/cloud]}, spec: {clusterNetwork: {serviceDomain: test}}}";
    apply(&old, held).await;
    set_status(&old, &manifest::parse(held).unwrap()[0], crate::moving::provisioned()).await.unwrap();
    workspace.ok("move --plane old --to-plane new").await;
    assert!(!exists(&old, &capi::cluster_id("default", "c")).await);
    apply(&new, "{apiVersion: v1, kind: ConfigMap, metadata: {name: stuck, namespace: default, finalizers: [test.example/never]}}").await;
    workspace.run("plane delete new").await.expect(2, "Cluster default/c (it is named");
    let delete_new = async {
        let mut run = workspace.spawn(&format!("plane delete new --yes {rough}"));
        run.until_it_says("held by finalizer test.example/cloud").await;
        until_ready(&client, Query::all("", "Pod").within("prepared"), 2).await;
        new.patch(&capi::cluster_id("default", "c"), &json!({"metadata": {"finalizers": null}})).await.unwrap();
        run.finish().await.expect(0, "")
    };
    tokio::join!(delete_new, workspace.ok_through_kills("plane delete old --yes"));
    assert_eq!(workspace.ok("plane delete old -o json").await.json()["changed"], false);
    eventually("nothing is left", async || everything(&client).await == before).await;
}

async fn credentials_open_one_plane(cluster: &RealCluster, host: &Client) {
    let workspace = &cluster.workspace;
    let servers = ["old", "new", &format!("{DIRECTORY}/auth/kubeconfig")].map(|file| workspace.path(file));
    for (own, namespace) in ["plane-old", "prepared"].into_iter().enumerate() {
        let pod = until_ready(host, Query::all("", "Pod").within(namespace).with_label(PROVIDER), 1).await.remove(0);
        let inside = async |command: &str| {
            cluster
                .kubectl(&format!("exec -n {namespace} {} -- busybox {command}", pod.name()))
                .await
                .expect(0, "")
                .stdout
        };
        let token = inside("cat /var/run/secrets/kubernetes.io/serviceaccount/token").await;
        let service = host.get(&ObjectId::new("", "Service", namespace, "plane")).await.unwrap().unwrap();
        assert!(
            inside("env").await.contains(&format!("KUBERNETES_SERVICE_HOST={}\n", service.text("/spec/clusterIP")))
        );
        let admin = access_for(&servers[own]).await.config.auth_info;
        for login in [admin, kube::config::AuthInfo { token: Some(token.into()), ..Default::default() }] {
            for (other, server) in servers.iter().enumerate() {
                let mut access = access_for(server).await;
                access.config.auth_info = login.clone();
                let refusal =
                    Client::new(&access).unwrap().peek("/api/v1/secrets").await.err().map(|error| error.cause);
                assert_eq!(refusal, (own != other).then_some(Cause::Access), "{namespace} at {server:?}");
            }
        }
    }
}

async fn a_plane_is_no_cluster_and_has_one_namespace(workspace: &Workspace, host: &Client) {
    assert_eq!(
        workspace.ok(&format!("get clusters -A -o json --kubeconfig {DIRECTORY}/auth/kubeconfig")).await.json()["clusters"],
        json!([])
    );
    workspace.run("destroy cluster plane -n plane-old --yes").await.expect(3, "is an isolated plane");
    workspace.run("get providers --plane absent").await.expect(8, "has no plane absent");
    let label = async |value: Value| {
        let patch = json!({"metadata": {"labels": {"ctl.cluster.x-k8s.io/plane": value}}});
        host.patch(&ObjectId::namespace("plane-taken"), &patch).await.unwrap();
    };
    label("old".into()).await;
    for command in ["plane create old --bundle old.yaml", "plane delete old --yes", "get providers --plane old"] {
        workspace.run(command).await.expect(8, "the namespaces plane-old, plane-taken all have the label");
    }
    label(Value::Null).await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn upstream_provisions_through_a_plane_whose_deletion_takes_the_cluster_first() {
    let (controllers, data) = (needs::upstream_bin(), needs::test_data());
    let mut cluster = host_cluster(&data).await;
    for (label, image) in IMAGES {
        cluster.add_image(image, &controllers.join(label), "/manager").await;
    }
    cluster.workspace.set("CLUSTER_TOPOLOGY", "true");
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    let before = everything(&client).await;
    workspace.ok(&format!("bundle create {} --cert-manager builtin --output b.yaml", real_providers("v1.13.5"))).await;
    workspace.ok("plane create team --bundle b.yaml --host-path /var/lib/etcd").await;

    let kubectl = programs().kubectl().unwrap();
    workspace.script(
        "hook",
        &format!(
            "cat > input.json\n{} --kubeconfig \"$(grep -o '/proc/[^\"]*' input.json)\" get clusters > seen",
            kubectl.display()
        ),
    );
    let small = EXAMPLE.replace("replicas: 3", "replicas: 1");
    workspace.write(
        "c.yaml",
        format!("{small}bundle: b.yaml\nhooks: {{postProvision: [./hook], postDestroy: [touch, destroyed]}}"),
    );
    let provision = "provision -f c.yaml --plane team --wait nodes -o json";
    assert_eq!(workspace.ok(provision).await.json()["machines"].as_array().unwrap().len(), 2);
    assert_eq!(workspace.ok(provision).await.json()["changed"], false);
    assert!(workspace.read("seen").contains("in-memory"));
    workspace.run("destroy -f c.yaml --yes").await.expect(3, "pass --plane team");
    assert!(workspace.ok("describe cluster in-memory --plane team").await.stdout.contains("KubeadmControlPlane"));
    assert_eq!(workspace.ok("get clusters --plane team -o json").await.json()["clusters"][0]["phase"], "Provisioned");
    assert!(workspace.ok("gather in-memory --plane team -o json").await.stdout.contains("capd-controller-manager"));
    workspace.write("backup/.keep", "");
    workspace.ok("move --plane team --to-directory backup").await;
    assert!(
        manifest::parse(&workspace.read("backup/Cluster_default_in-memory.yaml")).unwrap()[0].has("/spec/topology")
    );
    workspace.ok("plane create spare --bundle b.yaml").await;
    workspace.ok("move --from-directory backup --to-plane spare").await;
    assert_eq!(workspace.ok("get clusters --plane spare -o json").await.json()["clusters"][0]["name"], "in-memory");
    workspace.run("plane delete spare --abandon-clusters").await.expect(2, "whose infrastructure stays");
    let abandoned = workspace.ok("plane delete spare --abandon-clusters --yes").await;
    assert!(!abandoned.stderr.contains("Delete the Cluster") && !workspace.path("destroyed").exists());
    workspace.ok("certs renew --plane team").await;
    assert_eq!(names(&client, Query::all(manifest::CRD_GROUP, manifest::CRD)).await, [ctl::hosted::CRD]);

    let log = workspace.ok("plane delete team --yes").await.stderr;
    let at = |text| log.find(text).unwrap();
    assert!(at("Delete the Cluster and wait until it is gone: done") < at("Remove the API server"), "{log}");
    assert!(workspace.path("destroyed").exists() && !exists(&client, &ObjectId::namespace("plane-team")).await);
    eventually("nothing is left", async || everything(&client).await == before).await;
}
