//! Platform `ssh` on test hosts, with plain Machines. The test plays as much of core as those need.

use ctl::{
    capi::{self, Contract},
    k8s::{Client, Query, Snapshot},
    manifest::{Object, ObjectId},
    platforms::INFRASTRUCTURE_GROUP,
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    certs::ends,
    support::{
        DeleteByName,
        hosts::{TestHosts, VIRTUAL_IP, etcd_tag},
        nodes::until_ready,
        provider::{FINALIZER, crd, crds},
        server::{Server, client_for, programs},
        workspace::{Running, Workspace},
    },
};

const PROVISION: &str = "provision -f c.yaml --wait machines -o json";
const DESTROY: &str = "destroy -f c.yaml --yes";

/// Passes the provider's state up to a Cluster or a Machine, and its deletion down.
async fn reconcile(client: &Client, owner: &Object, seen: &Snapshot) -> anyhow::Result<()> {
    let part = client.get(&capi::infrastructure_of(owner).unwrap()).await?;
    if owner.is_deleting() {
        let machines =
            seen.of_kind("Machine").filter(|it| owner.kind() == "Cluster" && it.namespace() == owner.namespace());
        match machines.chain(&part).find(|left| !left.is_deleting()) {
            Some(left) => drop(client.delete(&left.id()).await?),
            None if part.is_none()
                && (owner.kind() == "Machine"
                    || seen.of_kind("Machine").all(|it| it.namespace() != owner.namespace())) =>
            {
                client.patch(&owner.id(), &json!({"metadata": {"finalizers": null}})).await?
            }
            None => {}
        }
        return Ok(());
    }
    let Some(part) = part else { return Ok(()) };
    if part.owners().next().is_none() {
        let endpoint = json!({"controlPlaneEndpoint": part["spec"]["controlPlaneEndpoint"]});
        client.patch(&owner.id(), &json!({"metadata": {"finalizers": [FINALIZER]}, "spec": endpoint})).await?;
        let metadata = json!({"labels": {capi::CLUSTER_NAME: "demo"}, "ownerReferences": [owner.as_owner()]});
        client.patch(&part.id(), &json!({"metadata": metadata})).await?;
    }
    let is_up = part.flag("/status/initialization/provisioned");
    let status = json!({"phase": if is_up { "Provisioned" } else { "Provisioning" }, "initialization": {"infrastructureProvisioned": is_up}});
    if owner["status"] != status {
        client.apply_status(owner, status).await?;
    }
    Ok(())
}

async fn play_core(client: Client) {
    loop {
        let seen = client.snapshot(&["Cluster", "Machine"].map(|kind| Query::all(capi::GROUP, kind))).await.unwrap();
        for owner in seen.all() {
            // A write can lose a race with a deletion.
            let _ = reconcile(&client, owner, &seen).await;
        }
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    }
}

async fn management(workspace: &mut Workspace, name: &str) -> Server {
    let server = Server::start(name);
    let client = server.client().await;
    client.converge_all(&crds(Contract::V1beta2)).await.unwrap();
    workspace.set("KUBECONFIG", server.kubeconfig.display());
    tokio::spawn(play_core(client));
    server
}

/// A cluster with one Machine for each host, all of which boot from this cloud-config.
fn configure(workspace: &Workspace, namespace: &str, ssh: &Value, cloud_config: &str) {
    let object = |group: &str, kind: &str, name: &str, spec: Value| {
        let version = if group == capi::GROUP { "v1beta2" } else { "v1alpha1" };
        let mut object = Object::new(&format!("{group}/{version}"), kind, namespace, name);
        object.set(&["spec"], spec);
        object
    };
    let of = |kind: &str, name: &str| json!({"infrastructureRef": {"apiGroup": INFRASTRUCTURE_GROUP, "kind": kind, "name": name}});
    let mut objects = vec![
        object(capi::GROUP, "Cluster", "demo", of("SSHCluster", "demo")),
        object(INFRASTRUCTURE_GROUP, "SSHCluster", "demo", json!({})),
    ];
    for host in ssh["hosts"].as_array().unwrap() {
        let name = format!("demo-{}", host["pool"].as_str().unwrap());
        let mut spec = of("SSHMachine", &name);
        json_patch::merge(
            &mut spec,
            &json!({"clusterName": "demo", "version": programs().version, "bootstrap": {"dataSecretName": "demo-all"}}),
        );
        let mut machine = object(capi::GROUP, "Machine", &name, spec);
        machine.set_label(ctl::platforms::POOL, host["pool"].as_str().unwrap());
        objects.extend([machine, object(INFRASTRUCTURE_GROUP, "SSHMachine", &name, json!({}))]);
    }
    workspace.write("objects.yaml", ctl::yaml::to_stream(&objects).unwrap());
    let config = json!({
        "apiVersion": "v1", "metadata": {"name": "demo", "namespace": namespace}, "platform": {"ssh": ssh},
        "manifests": ["objects.yaml"], "bootstrapData": {"all": cloud_config},
    });
    workspace.write("c.yaml", config.to_string());
}

async fn test_hosts(name: &str) -> (TestHosts, Server) {
    let mut hosts = TestHosts::new(&[&programs().version.to_string()]).await;
    let server = management(&mut hosts.workspace, name).await;
    (hosts, server)
}

#[tokio::test]
#[ignore = "needs root"]
async fn every_host_is_checked_before_any_is_changed_and_all_problems_come_at_once() {
    let (mut hosts, _server) = test_hosts("ssh-checks").await;
    let mut listed = vec![hosts.add(11, "control-plane").await];
    for (number, pool) in [(12, "taken"), (13, "changed"), (14, "plain"), (15, "twin")] {
        listed.push(hosts.add(number, pool).await);
    }
    hosts.start(16).await;
    listed.extend([
        json!({"address": "192.0.2.16", "pool": "new"}),
        json!({"address": "192.0.2.11", "port": 23, "pool": "absent"}),
    ]);
    let workspace = &hosts.workspace;
    let mut other = listed[1].clone();
    other["pool"] = json!("control-plane");
    configure(workspace, "other", &json!({"user": "root", "hosts": [other]}), "#cloud-config");
    workspace.ok(&format!("{PROVISION} --dir other")).await;
    workspace.write("known_hosts", workspace.read("known_hosts").replace(&hosts.public_key(13), &hosts.public_key(11)));
    std::fs::remove_file(hosts.path(14, "/etc/sudoers.d/admin")).unwrap();
    std::fs::write(hosts.path(15, "/etc/machine-id"), hosts.read(11, "/etc/machine-id")).unwrap();
    let (bare, known) = (hosts.written(11).await, workspace.read("known_hosts"));

    configure(workspace, "default", &json!({"user": "admin", "hosts": listed}), "#cloud-config");
    let mut refused = workspace.run(&format!("{PROVISION} --yes")).await;
    for problem in [
        "192.0.2.12: it belongs to another cluster, other/demo",
        "192.0.2.13: its host key has changed",
        "192.0.2.14: cannot become root (sudo: a password is required)",
        "192.0.2.15: it shares with 192.0.2.11 the machine id",
        "192.0.2.16: its host key is not known; if SHA256:",
        "192.0.2.11 port 23: cannot log in",
    ] {
        refused = refused.expect(3, problem);
    }
    let refused =
        workspace.run(&format!("{PROVISION} --accept-new-host-keys")).await.expect(3, "its host key has changed");
    assert!(!refused.stderr.contains("is not known"));
    assert_eq!((hosts.written(11).await, workspace.read("known_hosts")), (bare, known.clone()));

    let check = async |host: Value, flags: &str| {
        configure(workspace, "default", &json!({"user": "admin", "hosts": [host]}), "#cloud-config");
        workspace.run(&format!("provision -f c.yaml --wait infrastructure {flags}")).await
    };
    let new = |key: Option<String>| json!({"address": "192.0.2.16", "pool": "control-plane", "hostKey": key});
    check(new(Some(hosts.public_key(11))), "--dry-run").await.expect(3, "its host key has changed");
    check(new(Some(hosts.public_key(16))), "--dry-run").await.expect(0, "");
    check(new(None), "--dry-run --accept-new-host-keys").await.expect(0, "");
    assert_eq!(workspace.read("known_hosts"), known);
    check(new(None), "--accept-new-host-keys").await.expect(0, "Trusting these new host keys");
    check(new(None), "--dry-run").await.expect(0, "");
}

const CLOUD_CONFIG: &str = r#"## template: jinja
#cloud-config
write_files:
  - {path: /etc/app/it's a $file, content: "{{ ds.meta_data.local_hostname }} {{ ds.meta_data.local_ipv4 }} top-secret", permissions: "0640"}
  - {path: /etc/hosts, content: MTkyLjAuMi45IG1vcmUK, encoding: base64, append: true}
  - {path: /etc/edited, content: ours}
users:
  - {name: core, groups: "adm, operators", sudo: "ALL=(ALL) NOPASSWD:ALL", ssh_authorized_keys: [ssh-ed25519 AAAA]}
runcmd:
  - "false"
  - [sh, -c, 'echo "$0" >>/var/log/runs', "it's run"]
  - cat /proc/[0-9]*/cmdline >/var/log/commands
  - while [ -e /var/log/hold ]; do sleep 0.1; done
  - echo token abcdef.0123456789abcdef; test ! -e /var/log/fail || { echo it went wrong; false; } && mkdir -p /run/cluster-api && echo success >/run/cluster-api/bootstrap-success.complete
  - "true"
"#;

#[tokio::test]
#[ignore = "needs root"]
async fn a_cloud_config_runs_once_through_a_kill_and_a_lost_link_and_destroy_undoes_it() {
    let (mut hosts, _server) = test_hosts("ssh-bootstrap").await;
    let listed = [hosts.add(11, "control-plane").await, hosts.add(12, "worker").await];
    let (workspace, bare, hosts_file) = (&hosts.workspace, hosts.written(11).await, hosts.read(11, "/etc/hosts"));
    configure(workspace, "default", &json!({"user": "admin", "hosts": listed}), CLOUD_CONFIG);
    for (number, path) in [(11, "/var/log/hold"), (12, "/var/log/hold"), (12, "/var/log/fail")] {
        std::fs::write(hosts.path(number, path), "").unwrap();
    }

    let mut run = workspace.spawn(PROVISION);
    run.until("a host is being prepared", || hosts.path(11, "/var/lib/ctl/uploads").exists()).await;
    run.signal(Signal::KILL).await;
    let mut run = workspace.spawn(&format!("{PROVISION} --lock-timeout 1m"));
    run.until("both bootstraps run", || [11, 12].iter().all(|it| hosts.path(*it, "/var/log/commands").exists())).await;
    hosts.set_link(11, "down").await;
    run.signal(Signal::KILL).await;
    std::fs::remove_file(hosts.path(11, "/var/log/hold")).unwrap();
    hosts.set_link(11, "up").await;

    let mut run = workspace.spawn(&format!("{PROVISION} --lock-timeout 1m"));
    run.until_it_says("Wait for the machines").await;
    std::fs::remove_file(hosts.path(12, "/var/log/hold")).unwrap();
    let failed = run.finish().await.expect(5, "host 192.0.2.12: its bootstrap failed").expect(5, "it went wrong");
    assert!(!failed.stderr.contains("0123456789abcdef"));
    assert!(workspace.ok("gather -f c.yaml -o json").await.json()["files"].to_string().contains("host-192.0.2.12"));
    std::fs::remove_file(hosts.path(12, "/var/log/fail")).unwrap();
    workspace.ok(PROVISION).await;
    assert_eq!(workspace.ok(PROVISION).await.json()["changed"], false);

    assert_eq!([11, 12].map(|it| hosts.read(it, "/var/log/runs")), ["it's run\n", "it's run\nit's run\n"]);
    assert_eq!(hosts.read(11, "/etc/app/it's a $file"), "host11 192.0.2.11 top-secret");
    assert_eq!(hosts.read(12, "/etc/hosts").matches("192.0.2.9 more").count(), 1);
    assert!(hosts.read(11, "/home/core/.ssh/authorized_keys").contains("ssh-ed25519 AAAA"));
    assert!(hosts.read(11, "/etc/sudoers.d/ctl-core").starts_with("core ALL="));
    assert!(!hosts.read(11, "/var/log/commands").contains("top-secret"));

    std::fs::write(hosts.path(11, "/etc/edited"), "theirs").unwrap();
    hosts.set_link(12, "down").await;
    workspace.run(DESTROY).await.expect(4, "192.0.2.12: cannot log in").expect(4, "--skip-unreachable-hosts");
    assert!(hosts.path(11, "/var/lib/ctl/claim").exists());
    let destroyed = workspace.ok("destroy cluster demo --yes --skip-unreachable-hosts").await;
    destroyed
        .expect(0, "Kubernetes on host 192.0.2.11")
        .expect(0, "and so stay: /etc/edited")
        .expect(0, "192.0.2.12 is left as it is");
    std::fs::remove_file(hosts.path(11, "/etc/edited")).unwrap();
    assert_eq!((hosts.written(11).await, hosts.read(11, "/etc/hosts")), (bare, hosts_file));
    assert!(!hosts.read(11, "/etc/passwd").contains("core:"));

    hosts.set_link(12, "up").await;
    let mut by_hand = workspace.command(&workspace.path("bin/ssh"));
    Running::start(by_hand.args(["admin@192.0.2.12", "sudo sh /var/lib/ctl/reset"])).finish().await.expect(0, "");
    assert!(!hosts.path(12, "/var/lib/ctl").exists() && !hosts.path(12, "/usr/local/bin/kubelet").exists());
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_stock_server_is_prepared_as_the_plan_says_and_given_back_as_it_was() {
    let (mut hosts, _server) = test_hosts("ssh-stock").await;
    let listed = [hosts.add(11, "control-plane").await];
    let mut ssh = json!({"user": "admin", "hosts": listed, "sudoPassword": hosts.make_stock_server(11).await});
    hosts.run(11, "ufw allow 6443/tcp").await;
    hosts.workspace.set("WRONG", "it is not");
    let (workspace, rules) = (&hosts.workspace, async || hosts.run(11, "ufw show added").await);
    let watches = || hosts.read(11, "/run/sysctl/max_user_watches").trim().to_owned();
    let before = rules().await;

    configure(workspace, "default", &ssh, "#cloud-config");
    let plan = workspace.ok("provision -f c.yaml --dry-run").await.stdout;
    for change in ["turn swap off", "set fs.inotify.max_user_watches=524288", "open ufw"] {
        assert!(plan.contains(&format!("192.0.2.11: {change}")), "{plan}");
    }
    let log = workspace.ok(PROVISION).await.stderr;
    assert!(rules().await.contains("ufw allow from 192.0.2.11\n") && !log.contains("$ecret"));
    assert!(hosts.read(11, "/run/meminfo").contains("SwapTotal: 0 kB") && watches() == "524288");
    assert_eq!(workspace.ok(PROVISION).await.json()["changed"], false);
    workspace.ok(DESTROY).await;
    assert_eq!(rules().await, before);
    assert!(watches().starts_with("8192"));

    ssh["sudoPassword"] = json!({"fromEnv": "WRONG"});
    configure(workspace, "default", &ssh, "#cloud-config");
    workspace.run(PROVISION).await.expect(3, "give the right `sudoPassword`");
}

/// Without ctl's mark, it is a cluster that kubeadm has made.
async fn preview_its_adoption(hosts: &TestHosts) {
    let adopt = async || hosts.workspace.run("adopt other --dry-run --ssh admin@192.0.2.11").await;
    adopt().await.expect(3, "ctl manages it already, in cluster default/demo");
    hosts.run(11, "mv /var/lib/ctl /var/lib/aside").await;
    let plan = adopt().await.expect(0, "").stdout;
    assert!(plan.contains("other-etcd") && plan.contains("192.0.2.11: create /var/lib/ctl"), "{plan}");
    hosts.run(11, "echo 'maxPods: 7' >>/var/lib/kubelet/config.yaml").await;
    adopt().await.expect(3, "an upgrade would undo its own maxPods");
    assert!(!hosts.path(11, "/var/lib/ctl").exists() && !hosts.workspace.path("other").exists());
    hosts.run(11, "mv /var/lib/aside /var/lib/ctl").await;
}

async fn renew_as_if_kubeadms_provider_had_made_it(hosts: &TestHosts, management: &Client) {
    let config = Object::new("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfig", "default", "first");
    management.converge_all(&[crd(Contract::V1beta2, config.group(), config.kind()), config.clone()]).await.unwrap();
    let labels = json!({capi::CLUSTER_NAME: "demo", capi::CONTROL_PLANE: ""});
    let owner = json!({"apiVersion": "v1", "kind": "KubeadmControlPlane", "name": "demo", "uid": "1"});
    let spec = json!({"providerID": "host11", "bootstrap": {"configRef": {"name": "first"}}});
    let id = |group, kind| ObjectId::new(group, kind, "default", "demo-control-plane");
    let patch = json!({"metadata": {"labels": labels, "ownerReferences": [owner]}, "spec": spec});
    management.patch(&id(capi::GROUP, "Machine"), &patch).await.unwrap();
    management.patch(&id(INFRASTRUCTURE_GROUP, "SSHMachine"), &json!({"metadata": {"labels": labels}})).await.unwrap();

    let on_the_host = async || {
        let all = ends(&hosts.workspace.ok("certs check -f c.yaml -o json").await.json());
        Vec::from_iter(all.into_iter().filter(|(name, _)| name.starts_with("192.0.2.11:")).map(|(_, end)| end))
    };
    let before = on_the_host().await;
    hosts.workspace.ok("certs renew -f c.yaml").await;
    let after = on_the_host().await;
    assert!(before.len() == 11 && before.iter().zip(&after).all(|(old, new)| old < new), "{before:?} {after:?}");
    let noted = management.get_like(&config).await.unwrap().unwrap();
    assert_eq!(
        noted.annotation("machine.cluster.x-k8s.io/certificates-expiry").unwrap().parse().ok(),
        after.into_iter().min()
    );
}

#[tokio::test]
#[ignore = "needs root"]
async fn kubeadm_makes_a_prepared_host_a_ready_node_behind_the_virtual_ip_and_its_volumes_outlive_it() {
    let (mut hosts, server) = test_hosts("ssh-kubeadm").await;
    let (version, host) = (programs().version.to_string(), hosts.add(11, "control-plane").await);
    let (bare, images) = (hosts.written(11).await, hosts.images(&version, &programs().etcd, &[]).await);
    let settings = json!({
        "apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration", "kubernetesVersion": version,
        "controlPlaneEndpoint": VIRTUAL_IP, "etcd": {"local": {"imageTag": etcd_tag()}},
    });
    let cloud_config = json!({
        "write_files": [{"path": "/run/kubeadm/kubeadm.yaml", "content": ctl::yaml::to_string(&settings).unwrap()}],
        "runcmd": [
            "join-network",
            "mkdir -p /var/log/volume /var/lib/kubelet/volume; touch /var/log/volume/data; mount --bind /var/log/volume /var/lib/kubelet/volume",
            "kubeadm init --config /run/kubeadm/kubeadm.yaml --skip-phases addon --ignore-preflight-errors SystemVerification,Swap",
        ],
    });
    let ssh = json!({"user": "admin", "virtualIP": VIRTUAL_IP, "images": [images], "hosts": [host]});
    configure(&hosts.workspace, "default", &ssh, &format!("#cloud-config\n{cloud_config}"));
    hosts.workspace.ok(PROVISION).await;
    let client = client_for(&hosts.path(11, "/etc/kubernetes/admin.conf")).await;
    assert!(client.server().contains(VIRTUAL_IP));
    until_ready(&client, Query::one(&ObjectId::new("", "Node", "", "host11")), 1).await;
    preview_its_adoption(&hosts).await;
    renew_as_if_kubeadms_provider_had_made_it(&hosts, &server.client().await).await;

    hosts.workspace.ok(DESTROY).await;
    assert_eq!(hosts.written(11).await, bare);
    assert!(hosts.path(11, "/var/log/volume/data").exists());
    assert!(
        !hosts
            .read(11, "/proc/1/net/tcp6")
            .lines()
            .any(|socket| socket.contains(":192B ") && socket.contains(":0000 0A"))
    );
    assert!(!hosts.read(11, "/proc/1/net/fib_trie").contains(&format!("{VIRTUAL_IP}\n")));
}

#[tokio::test]
async fn a_file_whose_hosts_do_not_fit_is_refused_by_name() {
    let workspace = Workspace::new();
    let example: Value = ctl::yaml::from_str(include_str!("../../examples/ssh.yaml")).unwrap();
    let one = "[{address: a, pool: control-plane}]";
    for (patch, message) in [
        ("platform: {ssh: {virtualIP: null}}", "add `virtualIP`, or a load balancer as `endpoint`"),
        ("platform: {ssh: {virtualIP: 192.0.2.11}}", "a host has this address"),
        ("platform: {ssh: {endpoint: 'a:b'}}", "as HOST:PORT"),
        ("compute: [{name: worker, replicas: 2}]", "pool `worker` has 2 replicas, and 1 of the hosts"),
        ("compute: [{name: workers}]", "is `worker`, which does not exist"),
        ("compute: [{name: worker, rollout: {maxSurge: 1}}]", "no spare host for a surge"),
        ("platform: {ssh: {hosts: [{address: -oProxyCommand=x, pool: worker}]}}", "only a host's name or IP address"),
        ("platform: {ssh: {hosts: [{address: a, pool: worker, hostKey: 'SHA256:abc'}]}}", "not a fingerprint"),
        (
            "platform: {ssh: {hosts: [{address: a, pool: worker}, {address: a, port: 22, pool: worker}]}}",
            "a is listed twice",
        ),
        ("platform: {ssh: {hosts: []}}", "hosts"),
        ("healthCheck: true", "while ctl does not run"),
        ("registries: [{name: docker.io}]", "registries[0]: it sets nothing"),
        ("registries: [{name: 'a/../b', mirrors: [m]}]", "registries[0].name: expected the registry's host"),
        ("registries: [{name: a, mirrors: ['https://me:secret@m']}]", "give the login in an entry of its own"),
        ("registries: [{name: a, mirrors: ['http://m']}, {name: m, username: a, password: b}]", "https"),
        ("addons: [{preset: load-balancer}]", "addresses"),
    ] {
        workspace.write("c.yaml", crate::support::clouds::edited(example.clone(), patch).to_string());
        workspace.run("validate -f c.yaml --offline").await.expect(3, message);
    }
    let patch = format!(
        "{{addons: null, compute: null, controlPlane: null, platform: {{ssh: {{virtualIP: null, hosts: {one}}}}}}}"
    );
    let objects = workspace.render(&crate::support::clouds::edited(example, &patch)).await;
    let of_kind = |kind| crate::support::clouds::of_kind(&objects, kind)["spec"].clone();
    assert_eq!(of_kind("SSHCluster")["controlPlaneEndpoint"], json!({"host": "a", "port": 6443}));
    assert_eq!(of_kind("KubeadmControlPlane")["replicas"], 1);
    assert!(objects.iter().all(|object| object.kind() != "MachineDeployment"));
}
