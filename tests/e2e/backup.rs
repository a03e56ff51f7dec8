//! `backup`, between real API servers, and for the etcd of a local cluster.

use ctl::{
    capi,
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};

use crate::{
    moving::{MOVED, contents, create_cluster},
    support::{
        DeleteByName, chaos, exists,
        management::{Management, deployment},
        minio::Minio,
        promise::keep_shape,
        server::client_for,
        set_status,
        workspace::Workspace,
    },
};

/// Reports each provider's pods as ready.
async fn play_kubelet(client: Client) {
    loop {
        for deployment in client.list(&Query::all("apps", "Deployment")).await.unwrap_or_default() {
            let counts = ["replicas", "readyReplicas", "availableReplicas", "updatedReplicas", "observedGeneration"];
            let _ = set_status(&client, &deployment, counts.into_iter().map(|key| (key, 1)).collect()).await;
        }
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    }
}

async fn with_clusters(name: &str) -> Management {
    let mut source = Management::with_small_providers(name).await;
    source.workspace.set("OWN_SETTING", "as-it-was-installed");
    source.workspace.ok("init -b - -c - -i fake --wait-providers=false").await;
    create_cluster(&source.client, "default").await;
    create_cluster(&source.client, "team").await;
    source
}

async fn empty(name: &str) -> Management {
    let mut target = Management::with_small_providers(name).await;
    target.workspace.set("CTL_PASSPHRASE", "correct horse");
    tokio::spawn(play_kubelet(target.client.clone()));
    target
}

/// Has the API server of `other` answer at the address that `gone` had.
async fn answer_in_place_of(gone: &Client, other: &Client) {
    let [from, to] =
        [gone, other].map(|client| client.server().trim_start_matches("https://").trim_end_matches('/').to_owned());
    let listener = TcpListener::bind(from).await.unwrap();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(chaos::relay(client, TcpStream::connect(&to).await.unwrap(), || None));
        }
    });
}

#[tokio::test]
async fn a_management_cluster_comes_back_on_an_empty_one_once_it_is_gone() {
    let (mut source, mut target) = (with_clusters("backup").await, empty("backup-target").await);
    let (folder, paused) = (target.workspace.path("backups"), capi::cluster_id("team", "demo"));
    let create = format!("backup create --to {} --kubeconfig {}", folder.display(), source.server.kubeconfig.display());
    source.workspace.run(&create).await.expect(3, "set CTL_PASSPHRASE");
    source.workspace.set("CTL_PASSPHRASE", "correct horse");
    source.client.patch(&paused, &json!({"spec": {"paused": true}})).await.unwrap();
    source.proxy.take_writes();
    source.workspace.ok("backup create --to own.age").await;
    assert!(source.proxy.calls().iter().all(|call| !call.is_any_write()));
    source.workspace.run("backup create --to own.age").await.expect(1, "own.age exists");
    let created = source.workspace.ok(&format!("{create} -o json")).await.json();
    keep_shape("backup create", &created);
    keep_shape("backup list", &target.workspace.ok("backup list --from backups -o json").await.json());
    keep_shape("backup verify", &target.workspace.ok("backup verify --from backups -o json").await.json());

    let (restore, sealed) =
        ("backup restore --from backups", std::fs::read(created["backup"].as_str().unwrap()).unwrap());
    target.workspace.run(restore).await.expect(3, "still answers").expect(3, "--original-is-gone");
    source.client.patch(&paused, &json!({"metadata": {"finalizers": null}})).await.unwrap();
    source.client.delete(&paused).await.unwrap();
    source.workspace.run("backup restore --from own.age").await.expect(3, "may have moved to another plane");
    source.server.stop().await;
    target.workspace.run(restore).await.expect(3, "cannot tell whether the original");
    answer_in_place_of(&source.client, &target.client).await;
    target.workspace.write("cut.age", &sealed[..sealed.len() - 1]);
    target.workspace.run("backup restore --from cut.age").await.expect(3, "cut.age: it is damaged or cut short");
    target.workspace.set("CTL_PASSPHRASE", "wrong horse");
    target.workspace.run(restore).await.expect(3, "CTL_PASSPHRASE is not the one");
    target.workspace.environment.pop();
    target.workspace.ok(&format!("{restore} --dry-run")).await;
    assert!(target.proxy.calls().iter().all(|call| !call.is_any_write()));

    target.workspace.ok_through_kills(restore).await;
    assert_eq!(contents(&target.client, "default").await, MOVED);
    assert_eq!(contents(&target.client, "team").await, [&["Cluster/demo paused"], &MOVED[1..]].concat());
    let controller = target.client.get(&deployment("infrastructure-fake")).await.unwrap().unwrap();
    assert_eq!(controller.text("/spec/template/spec/containers/0/args/1"), "as-it-was-installed");

    // A cluster that is there does not get back what it has dropped since, and stays paused if a person has paused it.
    target.client.delete(&ObjectId::secret("default", "demo-ca")).await.unwrap();
    target.client.patch(&capi::cluster_id("default", "demo"), &json!({"spec": {"paused": true}})).await.unwrap();
    target.client.patch(&paused, &json!({"metadata": {"finalizers": null}})).await.unwrap();
    target.client.delete(&paused).await.unwrap();
    keep_shape("backup restore", &target.workspace.ok(&format!("{restore} -o json")).await.json());
    assert_eq!(contents(&target.client, "default").await, ["Cluster/demo paused", MOVED[1], MOVED[3]]);
}

#[tokio::test]
async fn a_backup_without_a_clusters_etcd_is_kept_and_marked_and_nothing_relies_on_it() {
    let source = with_clusters("backup-incomplete").await;
    let (workspace, create) = (&source.workspace, "backup create --to backups --unencrypted --keep 1 -o json");
    let whole = workspace.ok(create).await.json()["backup"].take();
    // Its API, and so its etcd, cannot be reached.
    let on_ssh = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "SSHCluster", "name": "demo"});
    source
        .client
        .patch(&capi::cluster_id("team", "demo"), &json!({"spec": {"infrastructureRef": on_ssh}}))
        .await
        .unwrap();

    let created = workspace.run(create).await.expect(5, "lacks the etcd of Cluster team/demo").json();
    assert!(created["complete"] == false && created["backup"].as_str().unwrap().ends_with("_incomplete.tar.gz"));
    let listed = workspace.ok("backup list --from backups -o json").await.json();
    assert_eq!([&listed["backups"][0]["complete"], &listed["backups"][1]["complete"]], [true, false]);
    workspace.run("backup verify --from backups").await.expect(3, "is incomplete");
    workspace.run("backup restore --from backups").await.expect(3, "nothing was restored").expect(3, "is incomplete");
    workspace.ok(&format!("backup verify --from {}", whole.as_str().unwrap())).await;
}

#[tokio::test]
#[ignore = "needs conda"]
async fn retention_deletes_only_older_backups_of_the_same_thing() {
    let (minio, mut source) = (Minio::start().await, with_clusters("backup-kept").await);
    minio.introduce_to(&mut source.workspace);
    let key = age::pq::Identity::generate();
    source.workspace.set("CTL_AGE_KEY", age::secrecy::ExposeSecret::expose_secret(&key.to_string()));
    for place in ["s3://bucket/backups", "folder"] {
        let create = async |more: &str| {
            let result = source.workspace.ok(&format!("backup create --to {place} -o json {more}")).await.json();
            result["backup"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()
        };
        let (of_one, _oldest) = (create("demo -n team").await, create("").await);
        let kept = [of_one, create("").await, create("--keep 2").await];
        create("--keep 1 --dry-run").await;
        let listed = source.workspace.ok(&format!("backup list --from {place} -o json")).await.json();
        assert_eq!(
            Vec::from_iter(listed["backups"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap())),
            kept
        );
        source.workspace.run(&format!("backup verify --from {place}")).await.expect(3, "holds backups of");
        let verified = source.workspace.ok(&format!("backup verify --from {place}/{} -o json", kept[0])).await.json();
        assert_eq!(verified["clusters"], json!([capi::cluster_id("team", "demo")]));
    }
    minio.assert_it_hides("demo-ca").await;
}

#[tokio::test]
async fn a_local_cluster_that_has_lost_two_of_three_members_comes_back() {
    let workspace = Workspace::new().with_programs();
    workspace.add_etcdutl().await;

    workspace.write("c.yaml", include_str!("../../examples/local.yaml").replace("replicas: 1", "replicas: 3"));
    workspace.ok("provision -f c.yaml").await;
    let client = client_for(&workspace.path("clusters/local/auth/kubeconfig")).await;
    let [kept, later] = ["kept", "later"].map(|name| Object::new("v1", "ConfigMap", "default", name));
    client.create(&kept).await.unwrap();
    workspace.ok("backup create -f c.yaml --to backups --unencrypted").await;
    client.create(&later).await.unwrap();
    let restore = "backup restore -f c.yaml --from backups";
    assert!(workspace.ok(restore).await.stdout.contains("its etcd stays as it is"));
    workspace.kill_processes("").await;
    workspace.run(&format!("{restore} --yes")).await.expect(3, "nothing was restored").expect(3, "has its data");
    workspace.ok("provision -f c.yaml").await;
    assert!(exists(&client, &later.id()).await);

    for machine in std::fs::read_dir(workspace.path("clusters/local/local/machines")).unwrap().skip(1) {
        let folder = machine.unwrap().path();
        workspace.kill_processes(folder.to_str().unwrap()).await;
        ctl::files::remove(&folder).unwrap();
    }
    let status = workspace.run("status -f c.yaml --offline").await.expect(11, "").stdout;
    assert!(status.contains("of 3 members serve") && status.contains("- member local-master-"), "{status}");
    workspace.run(restore).await.expect(2, "--yes");
    workspace.ok(&format!("{restore} --yes")).await;
    assert_eq!((exists(&client, &kept.id()).await, exists(&client, &later.id()).await), (true, false));
    client.create(&later).await.unwrap();
    workspace.ok("destroy -f c.yaml --yes").await;
}
