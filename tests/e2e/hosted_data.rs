//! The data of hosted control planes: a replicated datastore, backups, migration and `move`.

use std::{
    cell::{Cell, RefCell},
    path::Path,
    time::Duration,
};

use ctl::{
    capi,
    hosted::HostedControlPlane,
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
    pki::{Authority, KeyType},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    DeleteByName, apply,
    chaos::Fault,
    eventually, exists, figure,
    hosted::{Host, KEPT, newest},
    is_exhaustive, names, needs,
    nodes::{is_ready, until_ready},
    proxy::Proxy,
    server::client_for,
};

fn config_map(name: &str) -> Object {
    Object::new("v1", "ConfigMap", "default", name)
}

fn members() -> Query {
    Query::all("", "Pod").within("ctl-system")
}

async fn datastores(host: &Host, flags: &str) -> Value {
    host.workspace().ok(&format!("describe datastore -o json {flags}")).await.json()["datastores"].take()
}

fn tenants_of(datastore: &Value) -> Vec<&str> {
    datastore["tenants"].as_array().unwrap().iter().map(|it| it["cluster"]["name"].as_str().unwrap()).collect()
}

async fn kill_member(host: &Host, pod: &Object) {
    let restarts = |pod: &Object| pod["status"]["containerStatuses"][0]["restartCount"].as_u64();
    let pod = host.client.get_like(pod).await.unwrap().unwrap();
    host.cluster().kill(&pod).await;
    eventually("it restarts", async || restarts(&host.client.get_like(&pod).await.unwrap().unwrap()) > restarts(&pod))
        .await;
}

async fn lose_volume(host: &Host, pod: &Object) {
    let claim = ObjectId::new("", "PersistentVolumeClaim", "ctl-system", &format!("data-{}", pod.name()));
    let claim = host.client.get(&claim).await.unwrap().unwrap();
    let volume = host.cluster().node_folder(pod.text("/spec/nodeName")).join("var-lib/volumes");
    for entry in std::fs::read_dir(volume.join(claim.text("/spec/volumeName"))).unwrap() {
        std::fs::remove_dir_all(entry.unwrap().path()).unwrap();
    }
    kill_member(host, pod).await;
    eventually("it is down", async || !is_ready(&host.client.get_like(pod).await.unwrap().unwrap())).await;
}

/// `first` is the `ctl` that deploys the datastore.
async fn grow_and_lose_members(host: &Host, first: &Path) {
    let workspace = host.workspace();
    workspace.ok_with(first, &host.describe_tenant("w", "")).await;
    let (tenant, acknowledged, number) = (host.tenant("w").await, RefCell::new(Vec::new()), Cell::new(0));
    let write = async {
        loop {
            let name = format!("n{}", number.replace(number.get() + 1));
            if tenant.create(&config_map(&name)).await.is_ok() {
                acknowledged.borrow_mut().push(name);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    let goes_on = async || {
        let before = acknowledged.borrow().len();
        eventually("writes go on", async || acknowledged.borrow().len() > before + 3).await;
    };
    let disturb = async {
        let provision = host.describe_tenant("w", "datastore: {replicas: 3, image: 'registry.k8s.io/etcd:3.6.14-0'}");
        workspace.ok_through_kills(&provision).await;
        let pods = until_ready(&host.client, members(), 3).await;
        for pod in &pods {
            kill_member(host, pod).await;
            goes_on().await;
            until_ready(&host.client, members(), 3).await;
        }
        lose_volume(host, &pods[0]).await;
        goes_on().await;
        eventually("the member is replaced", async || workspace.ok(&provision).await.json()["deletions"] != json!([]))
            .await;
        let now = until_ready(&host.client, members(), 3).await;
        assert!(now.iter().all(|pod| pod.name() != pods[0].name()));
        // The new member must have it all for the other two to form a quorum.
        kill_member(host, &pods[1]).await;
        goes_on().await;
        until_ready(&host.client, members(), 3).await;
        workspace.ok("defragment").await;
        assert_eq!(workspace.ok(&provision).await.json()["changed"], false);
    };
    tokio::select! { () = write => {}, () = disturb => {} }

    let stored = names(&tenant, Query::all("", "ConfigMap").within("default")).await;
    let acknowledged = acknowledged.take();
    assert_eq!(Vec::from_iter(acknowledged.iter().filter(|name| !stored.contains(name))), [""; 0]);
    figure(&format!("{} acknowledged writes through the loss of etcd members", acknowledged.len()));
    let datastore = &datastores(host, "").await[0];
    assert_eq!((tenants_of(datastore), datastore["members"].as_array().unwrap().len()), (vec!["w"], 3));
    assert!(datastore["tenants"][0]["keys"].as_u64().unwrap() > acknowledged.len() as u64);
    let budget = ObjectId::new("policy", "PodDisruptionBudget", "ctl-system", "ctl-etcd");
    assert_eq!(host.client.get(&budget).await.unwrap().unwrap()["status"]["currentHealthy"], 3);
    workspace.run(&host.describe_tenant("w", "datastore: {replicas: 1}")).await.expect(3, "never shrinks");
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_datastore_grows_and_loses_members_and_no_write() {
    let host = Host::without_tenants().await;
    grow_and_lose_members(&host, &host.workspace().binary).await;
}

#[tokio::test]
#[ignore = "needs root, CTL_RELEASED_BIN"]
async fn the_released_datastore_grows_and_loses_members_and_no_write() {
    grow_and_lose_members(&Host::without_tenants().await, &needs::released_ctl()).await;
}

/// Each object's name and UID, but for those that come and go by themselves.
async fn contents(tenant: &Client) -> Vec<String> {
    let kinds = [("", "ConfigMap"), ("", "Secret"), ("", "Namespace"), ("rbac.authorization.k8s.io", "ClusterRole")];
    let seen = tenant.snapshot(&kinds.map(|(group, kind)| Query::all(group, kind))).await.unwrap();
    seen.all().map(|object| format!("{} {}", object.id(), object.uid())).collect()
}

/// Tenant `a`, with every setting that a file can give its pods.
fn describe_a(host: &Host, datastore: &str) -> String {
    let pods = "podMetadata: {labels: {team: a}}, nodeSelector: {kubernetes.io/os: linux}, tolerations: [{operator: Exists}],
        extraVolumes: [{name: tokens, configMap: {name: tokens}}],
        apiServer: {extraArgs: {token-auth-file: /tokens/all}, extraVolumeMounts: [{name: tokens, mountPath: /tokens}]}";
    let provision = host.describe_tenant("a", &format!("datastore: {{name: {datastore}}}, {pods}"));
    let ca = json!(Authority::generate("issuer", KeyType::Ecdsa).unwrap().identity.certificate);
    if !host.workspace().path("issuer.pem").exists() {
        host.workspace().write("issuer.pem", ca.as_str().unwrap());
    }
    let components = "encryption: true, auditPolicy: {rules: [{level: Metadata, users: [visitor]}]},
        oidc: {issuerURL: 'https://127.0.0.1:1', clientID: '$(POD_IP)', ca: {fromFile: issuer.pem}}, hosted:";
    host.workspace().write("a.yaml", host.workspace().read("a.yaml").replace("hosted:", components));
    provision + " --yes"
}

#[tokio::test]
#[ignore = "needs root"]
async fn one_of_three_tenants_is_restored_and_migrated_and_the_others_see_no_change() {
    let host = Host::without_tenants().await;
    let workspace = host.workspace();
    apply(&host.client, "{apiVersion: v1, kind: ConfigMap, metadata: {name: tokens, namespace: default}, data: {all: 'known,visitor,1'}}").await;
    // etcd's revision is then higher in the second datastore than it gets in the first, so no client has to be turned away.
    workspace.ok(&host.describe_tenant("c", "datastore: {name: second}")).await;
    let c = host.tenant("c").await;
    let busy = (0..2500).map(|number| config_map(&format!("n{number}")));
    futures::future::join_all(busy.map(async |object| c.create(&object).await.unwrap())).await;
    let server = workspace.ok(&describe_a(&host, "default")).await.json()["endpoint"].take();
    workspace.ok(&host.describe_tenant("b", "")).await;
    let (a, b) = (host.tenant("a").await, host.tenant("b").await);
    apply(&a, "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, stringData: {key: plain-text}}")
        .await;
    apply(&a, KEPT).await;

    let pod = host.pods_of("a").await.remove(0);
    assert_eq!((pod.label("team"), pod.text("/spec/nodeSelector/kubernetes.io~1os")), (Some("a"), "linux"));
    host.take_identity("root").await;
    let stored =
        host.etcdctl("root", &format!("get /{}/secrets/default/s -w fields", host.prefix_of("a").await)).await.stdout;
    assert!(stored.contains("k8s:enc:secretbox") && !stored.contains("plain-text"), "{stored}");
    let visit = format!(
        "--kubeconfig /dev/null --server https://{}:{} --insecure-skip-tls-verify --token known get pods",
        server["host"].as_str().unwrap(),
        server["port"]
    );
    host.cluster().kubectl(&visit).await.expect(1, r#"User "visitor" cannot list"#);
    let log = host.cluster().kubectl(&format!("logs {} -c kube-apiserver", pod.name())).await.stdout;
    assert!(log.contains(r#""username":"visitor""#), "the audit log");

    // A controller manager is still starting when `provision` ends.
    for tenant in [&a, &b, &c] {
        eventually("each namespace has its CA", async || {
            contents(tenant).await.iter().filter(|line| line.contains("kube-root-ca.crt")).count() == 4
        })
        .await;
    }
    let saved = contents(&a).await;
    let proxy = Proxy::start(&workspace.path("clusters/local-workers/auth/kubeconfig")).await;
    workspace.write("through-proxy", proxy.kubeconfig());
    proxy.break_tunnels([Fault::Dropped].into_iter().chain(is_exhaustive().then_some(Fault::Stall)));
    workspace.ok("backup create a --to backups --unencrypted --kubeconfig through-proxy --dir fresh").await;
    assert!(proxy.has_broken_all_tunnels());
    let started = workspace.ok("backup verify --from backups --start -o json").await.json();
    assert!(started["rehearsals"][0]["objects"].as_u64().unwrap() > 100, "{started:#}");
    workspace.ok("status a --offline").await;
    a.delete(&ObjectId::new("", "ConfigMap", "kube-system", "kept")).await.unwrap();
    let later = a.create(&config_map("later")).await.unwrap();
    let of_b = b.create(&config_map("later")).await.unwrap();
    let others = async || (host.pods_of("b").await, host.pods_of("c").await, contents(&b).await, contents(&c).await);
    let before = others().await;
    let restore = "backup restore a --from backups";
    assert!(workspace.ok(restore).await.stdout.contains("--roll-back restores it all the same"));
    workspace.run(&format!("{restore} --roll-back")).await.expect(2, "--yes");
    host.client.delete(&ObjectId::secret("default", "a-encryption")).await.unwrap();
    let roll_back = format!("{restore} --roll-back --yes");
    // After a kill, the API turns its clients away for 75 s, and the Service leads to that pod for a moment more.
    if is_exhaustive() {
        workspace.ok_through_kills(&roll_back).await;
        eventually("it lets clients in", async || host.tenant("a").await.probe("/api").await.is_ok()).await;
    } else {
        workspace.ok(&roll_back).await;
    }
    assert_eq!(contents(&a).await, saved);
    let watch = format!("/api/v1/configmaps?watch=true&timeoutSeconds=2&resourceVersion={}", later.resource_version());
    assert!(a.text(&watch).await.unwrap().contains("too old resource version"));

    // Stopped after its first write to the other datastore, and taken back.
    let migrate = describe_a(&host, "second");
    workspace.run(migrate.trim_end_matches("--yes")).await.expect(2, "the keys of CtlControlPlane default/a");
    let mut run = workspace.spawn(&migrate);
    run.until_it_says("Copying and comparing").await;
    run.signal(Signal::KILL).await;
    workspace.run("backup create a --to backups --unencrypted").await.expect(3, "is migrating");
    workspace.ok(&describe_a(&host, "default")).await;
    assert_eq!(contents(&a).await, saved);
    assert_eq!(tenants_of(&datastores(&host, "second").await[0]), ["c"]);

    workspace.ok_through_kills(&describe_a(&host, "second")).await;
    assert_eq!(contents(&a).await, saved);
    let all = datastores(&host, "").await;
    assert_eq!([tenants_of(&all[0]), tenants_of(&all[1])], [vec!["b"], vec!["a", "c"]]);
    let left = host.etcdctl("root", &format!("get --prefix /{}/ --keys-only", host.prefix_of("a").await)).await;
    assert_eq!(left.expect(0, "").stdout, "");
    assert_eq!(others().await, before);
    assert_eq!(b.get_like(&of_b).await.unwrap().unwrap().resource_version(), of_b.resource_version());
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_datastore_on_an_unsafe_etcd_is_upgraded_and_a_full_one_takes_writes_again_once_it_is_defragmented() {
    let host = Host::without_tenants().await;
    let workspace = host.workspace();
    workspace.ok(&host.describe_tenant("a", "datastore: {image: 'registry.k8s.io/etcd:3.6.5-0'}")).await;
    workspace.ok(&host.describe_tenant("a", "")).await;
    let member = until_ready(&host.client, members(), 1).await.remove(0);
    assert_eq!(member.text("/spec/containers/0/image"), "registry.k8s.io/etcd:3.6.14-0");

    let id = ObjectId::new("apps", "StatefulSet", "ctl-system", "ctl-etcd");
    let set = host.client.get(&id).await.unwrap().unwrap();
    let small: Value = set["spec"]["template"].to_string().replace("4294967296", "16000000").parse().unwrap();
    host.client.patch(&id, &json!({"spec": {"template": small}})).await.unwrap();
    eventually("it has the small quota", async || {
        host.client
            .list(&members())
            .await
            .unwrap()
            .iter()
            .any(|pod| is_ready(pod) && pod.to_string().contains("16000000"))
    })
    .await;
    let tenant = host.tenant("a").await;
    let mut large = config_map("large");
    for round in 0.. {
        large.set(&["data", "text"], format!("{round}{}", "x".repeat(900_000)));
        let written = tokio::time::timeout(Duration::from_secs(3), tenant.apply(&large)).await;
        if !matches!(written, Ok(Ok(_))) && datastores(&host, "").await[0]["isFull"] == true {
            break;
        }
    }
    assert!(workspace.ok("describe datastore").await.stdout.contains("run `ctl defragment default`"));
    workspace.ok("defragment").await;
    tenant.apply(&large).await.unwrap();
    workspace.run("defragment absent").await.expect(3, "there is no datastore absent");
}

/// Through the management cluster, as the tenant's name leads nowhere.
async fn has_kept(management: &Client) -> bool {
    let live = HostedControlPlane::find(management, &capi::cluster_id("default", "a")).await.unwrap().unwrap();
    exists(&live.connect().await.unwrap().client, &ObjectId::new("", "ConfigMap", "kube-system", "kept")).await
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_EXHAUSTIVE"]
async fn a_tenant_moves_to_another_management_cluster_and_is_restored_on_the_first() {
    let host = Host::without_tenants().await;
    let workspace = host.workspace();
    workspace.write("other.yaml", workspace.read("local-workers.yaml").replace("name: local-workers", "name: other"));
    let _other = host.cluster().removing("clusters/other");
    workspace.ok("provision -f other.yaml --wait nodes").await;
    let (there, other) =
        ("clusters/other/auth/kubeconfig", client_for(&workspace.path("clusters/other/auth/kubeconfig")).await);
    let provision = host.describe("a", &newest(), 1, "service: {ingress: {hostname: api.a.test}}") + " --wait machines";
    workspace.ok(&provision).await;
    let live = HostedControlPlane::find(&host.client, &capi::cluster_id("default", "a")).await.unwrap().unwrap();
    apply(&live.connect().await.unwrap().client, KEPT).await;
    workspace.run("move --to-directory .").await.expect(3, "use `ctl backup create`");

    let moving = format!("move --cluster a --to-kubeconfig {there}");
    let mut run = workspace.spawn(&moving);
    run.until_it_says("Copying and comparing").await;
    run.signal(Signal::KILL).await;
    workspace.run(&format!("{provision} --lock-timeout 1m")).await.expect(3, "is being moved");
    workspace.write("edited.yaml", workspace.read("a.yaml").replace("service:", "datastore: {name: second}, service:"));
    workspace.run("provision -f edited.yaml --yes").await.expect(3, "is being moved");
    workspace.ok(&format!("{moving} --abort --lock-timeout 1m")).await;
    assert!(has_kept(&host.client).await);
    assert_eq!(tenants_of(&datastores(&host, &format!("--kubeconfig {there}")).await[0]), [""; 0]);

    workspace.ok_through_kills(&format!("{moving} --lock-timeout 1m")).await;
    assert!(has_kept(&other).await);
    host.take_identity("root").await;
    assert_eq!(host.etcdctl("root", "get --prefix / --keys-only").await.expect(0, "").stdout, "");
    for kind in ["Secret", "Pod"] {
        eventually("the source has none", async || {
            names(&host.client, Query::all("", kind).within("default")).await.is_empty()
        })
        .await;
    }
    let on_other = format!("--kubeconfig {there} --dir moved");
    workspace.ok(&format!("{provision} {on_other}")).await;

    workspace.ok(&format!("backup create --to backups --unencrypted --kubeconfig {there}")).await;
    workspace.run("backup restore --from backups").await.expect(3, "still answers");
    workspace.ok(&format!("destroy -f a.yaml --yes {on_other}")).await;
    workspace.ok_through_kills("backup restore -f a.yaml --dir restored --from backups --original-is-gone").await;
    workspace.ok(&format!("{provision} --dir restored")).await;
    assert!(has_kept(&host.client).await);
}
