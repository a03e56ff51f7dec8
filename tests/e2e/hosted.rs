//! Hosted control planes, as real pods.
//!
//! Most share a tenant `b`. They do not depend on each other, but in the order of their names, which is the harness's,
//! it is made only once.

use std::{cell::Cell, path::Path, time::Duration};

use ctl::{
    inventory::CONTROL_PLANE_LABEL,
    k8s::Query,
    manifest::{Object, ObjectId, kubeconfig, status},
    pki::{Authority, KeyType},
    platforms::local::workers::host,
};
use rustix::process::Signal;
use serde_json::json;

use crate::{
    kubeadm,
    support::{
        DeleteByName, apply, clouds, eventually, grant,
        hosted::{Host, KEPT, OLDER, newest},
        kubeadm::{Machine, kube_proxy_image},
        names, needs,
        nodes::{BUSYBOX, DIRECTORY, release, until_ready},
        set_status,
        workspace::Workspace,
    },
};

const EXAMPLE: &str = include_str!("../../examples/hosted.yaml");

#[tokio::test]
async fn a_wrong_file_is_refused_with_the_key_to_change() {
    let workspace = Workspace::new();
    workspace.write("c.yaml", EXAMPLE);
    workspace.ok("validate -f c.yaml").await;
    workspace.run("provision -f c.yaml --management embedded").await.expect(3, "the embedded plane runs no pods");
    for (old, new, complaint) in [
        ("LoadBalancer", "NodePort", "controlPlane.hosted.service.address: missing"),
        ("LoadBalancer", "Balancer", "expected ClusterIP, NodePort or LoadBalancer"),
        ("LoadBalancer", "LoadBalancer, address: 'https://a:1'", "give no port or scheme"),
        ("service:", "servce:", "did you mean `service`?"),
        (
            "service: {type: LoadBalancer}",
            "apiServer: {extraArgs: {etcd-prefix: /other}}",
            "etcd-prefix: ctl sets this flag",
        ),
        (
            "service: {type: LoadBalancer}",
            "datastore: {endpoints: ['http://a:2379'], secret: s}",
            "expected https://HOST:PORT",
        ),
        ("service: {type: LoadBalancer}", "datastore: {replicas: 2}", "datastore.replicas: expected 1, 3 or 5"),
        ("service: {type: LoadBalancer}", "datastore: {name: A.b}", "lower-case letters, digits and hyphens"),
        ("service: {type: LoadBalancer}", "apiServer: {extraVolumeMounts: [{name: a}]}", "that of no volume"),
        ("kubernetesVersion: v1.34.3", "", "kubernetesVersion: missing"),
        ("name: hosted", "name: a.b", "has no dot"),
        ("none: {}", "local: {}", "platform local runs its own control plane"),
        ("platform:", "compute: [{replicas: 1}]\nplatform:", "platform none makes no machines"),
    ] {
        workspace.write("c.yaml", EXAMPLE.replace(old, new));
        workspace.run("validate -f c.yaml").await.expect(3, complaint);
    }
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_first_tenant_brings_the_datastore_through_kills() {
    let host = Host::without_tenants().await;
    let workspace = host.workspace();
    host.client.delete(&ObjectId::new("storage.k8s.io", "StorageClass", "", "local")).await.unwrap();
    workspace.run(&host.describe("b", OLDER, 1, "")).await.expect(3, "has no default StorageClass");
    let provision = host.describe_b(OLDER);
    let mut first = workspace.spawn(&provision);
    first.until_it_says("ctl-etcd").await;
    first.signal(Signal::KILL).await;
    workspace.ok_through_kills(&provision).await;
    assert_eq!(workspace.ok(&provision).await.json()["endpoint"]["host"], host.shared.address);
    assert_eq!(workspace.ok(&provision).await.json()["changed"], false);
    workspace.ok(&format!("{provision} --diff --exit-code")).await;
    let namespaces = host.cluster().kubectl("--kubeconfig clusters/b/auth/kubeconfig get namespaces").await;
    assert!(namespaces.expect(0, "").stdout.contains("kube-public"));
    let tenant = host.tenant("b").await;
    apply(&tenant, KEPT).await;
    assert_eq!(names(&tenant, Query::all("apps", "Deployment")).await, ["coredns"]);
    let other = Authority::generate("other", KeyType::Ecdsa).unwrap().identity;
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "b-ca"}, "stringData": {"tls.crt": other.certificate, "tls.key": other.key}});
    workspace.write("ca.json", secret.to_string());
    for (old, new, complaint) in [
        ("platform:", "manifests: [ca.json], platform:", "would replace the key"),
        ("type: NodePort,", "type: NodePort, port: 29999,", "controlPlane.hosted.service: this cannot change"),
        ("addons:", "tolerations: [{operator: Perhaps}], addons:", "tolerations[0].operator"),
        ("replicas: 2,", "replicas: 2, encryption: true,", "provision with decryptOnly first"),
        ("/var/lib/etcd", "/var/lib/other", "which other clusters may share"),
    ] {
        workspace.write("edited.yaml", workspace.read("b.yaml").replace(old, new));
        workspace.run("provision -f edited.yaml").await.expect(3, complaint);
    }
    let listed = workspace.ok("get clusters -o json").await.json();
    assert_eq!(
        (&listed["clusters"][0]["version"], &listed["clusters"][0]["controlPlane"]),
        (&json!(OLDER), &json!({"running": 2, "total": 2}))
    );
    host.pass_on(OLDER);
}

#[tokio::test]
#[ignore = "needs root"]
async fn an_upgrade_drops_no_request() {
    let (host, version) = (Host::with_b(OLDER).await, &newest());
    let workspace = host.workspace();
    workspace
        .run(&host.describe_b("v1.35.0"))
        .await
        .expect(3, "goes through v1.34, whose newest release cannot be looked up");
    assert!(host.pods_of("b").await.iter().all(|pod| pod.to_string().contains(OLDER)));
    let answers = Cell::new(0);
    let ask = async {
        loop {
            // A new connection each time, and no second try.
            host.tenant("b").await.probe("/api/v1/namespaces/kube-system/configmaps/kept").await.unwrap();
            answers.set(answers.get() + 1);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let provision = host.describe_b(version);
    tokio::select! {
        _ = workspace.ok(&provision) => assert!(answers.get() > 10),
        () = ask => {}
    }
    let tenant = host.tenant("b").await;
    assert!(tenant.text("/version").await.unwrap().contains(version));
    for (group, kind, name) in [("apps", "DaemonSet", "kube-proxy"), ("", "ConfigMap", "kubeadm-config")] {
        assert!(
            tenant
                .get(&ObjectId::new(group, kind, "kube-system", name))
                .await
                .unwrap()
                .unwrap()
                .to_string()
                .contains(version)
        );
    }
    assert_eq!(names(&tenant, Query::all("apps", "Deployment")).await, [""; 0], "CoreDNS was switched off");
    let replacement = "{apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system, annotations: {ctl.cluster.x-k8s.io/addon: default/b/dns}}}";
    apply(&tenant, replacement).await;
    assert_eq!(workspace.ok(&provision).await.json()["changed"], false, "an add-on's CoreDNS is not the built-in one");
    workspace.run(&host.describe_b(OLDER)).await.expect(3, "cannot go back");
    host.pass_on(version);
}

#[tokio::test]
#[ignore = "needs root"]
async fn kubeadm_joins_a_node_with_its_pools_labels_and_taints_whose_pod_reaches_the_api() {
    let version = &newest();
    let host = Host::with_b(version).await;
    let (_, kubelet) = &release(version);
    let (cluster, tenant) = (host.cluster(), host.tenant("b").await);
    let command = host.workspace().ok("get join-command b --ttl 10m").await.stdout;
    let busybox = cluster.image(BUSYBOX, &[(&host::find("busybox").unwrap(), "/bin/busybox")]).await;
    let archives = [busybox, kube_proxy_image(cluster, version, kubelet).await];
    let pool = "compute: [{labels: {team: vision}, taints: [{key: gpu, value: a100, effect: PreferNoSchedule}]}]";
    let objects = Workspace::new().render(&clouds::edited(kubeadm::small_config(), pool)).await;
    let of_pool = &clouds::of_kind(&objects, "KubeadmConfigTemplate")["spec"]["template"]["spec"]["joinConfiguration"];
    let mut join = kubeadm::for_kubeadm("JoinConfiguration", of_pool);
    let ["kubeadm", "join", endpoint, "--token", token, _, hash] = command.split_whitespace().collect::<Vec<_>>()[..]
    else {
        panic!("{command}")
    };
    join["discovery"]["bootstrapToken"] =
        json!({"apiServerEndpoint": endpoint, "token": token, "caCertHashes": [hash]});
    cluster.workspace.write("join.json", join.to_string());
    let command = format!("kubeadm join --config {}", cluster.workspace.path("join.json").display());
    let machine = Machine::join(cluster, &host.shared.address, kubelet, &command, &archives).await;
    let node = until_ready(&tenant, Query::all("", "Node"), 1).await.remove(0);
    assert_eq!(node.label("team"), Some("vision"));
    assert!(node.items("/spec/taints").contains(&json!({"key": "gpu", "value": "a100", "effect": "PreferNoSchedule"})));
    // The Service `kubernetes` answers only if kube-proxy and its endpoint are right.
    let script = "until busybox nc -w 1 $KUBERNETES_SERVICE_HOST 443 </dev/null; do busybox sleep 1; done; echo reached; busybox sleep 1000";
    apply(&tenant, &format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p, namespace: default}}, spec: {{containers: [{{name: p, image: '{BUSYBOX}', args: [sh, -c, '{script}']}}]}}}}")).await;
    until_ready(&tenant, Query::all("", "Pod"), 2).await;
    eventually("kubectl shows its log", async || {
        cluster.kubectl("--kubeconfig clusters/b/auth/kubeconfig logs p").await.stdout.contains("reached")
    })
    .await;
    drop(machine);
    host.pass_on(version);
}

#[tokio::test]
#[ignore = "needs root"]
async fn objects_outlive_every_pod() {
    let version = &newest();
    let host = Host::with_b(version).await;
    host.cluster().kubectl("delete pods --all --all-namespaces --grace-period 1").await.expect(0, "");
    until_ready(&host.client, Query::all("", "Pod"), 3).await;
    eventually("it answers again", async || host.tenant("b").await.probe("/readyz").await.is_ok()).await;
    assert!(host.has_kept("b").await);
    assert_eq!(host.workspace().ok(&host.describe_b(version)).await.json()["endpoint"]["host"], host.shared.address);
    host.pass_on(version);
}

#[tokio::test]
#[ignore = "needs root"]
async fn renewing_certificates_rolls_the_pods_and_every_chain_verifies() {
    let host = Host::with_b(&newest()).await;
    let workspace = host.workspace();
    let checked = workspace.ok("certs check -o json").await.json();
    crate::certs::assert_all_last_three_years(&checked);
    let listed = checked["certificates"].as_array().unwrap().clone();
    assert_eq!(listed.len(), 11);
    assert_eq!(workspace.ok("certs renew --if-due -o json").await.json()["changed"], false);
    let certificate = async |namespace: &str, name: &str| {
        let secret = host.secret(namespace, name).await;
        secret
            .secret_text("tls.crt")
            .or_else(|| Some(kubeconfig::client_identity(&secret.secret_text("value")?)?.certificate))
            .unwrap()
    };
    let places = Vec::from_iter(
        listed.iter().map(|status| (status["namespace"].as_str().unwrap(), status["secret"].as_str().unwrap())),
    );
    let before = futures::future::join_all(places.iter().map(|(namespace, name)| certificate(namespace, name))).await;
    let pods = host.pods_of("b").await;
    workspace.ok("certs renew").await;
    // One that is being deleted may serve too.
    let now = host.client.list(&Query::all("", "Pod").labelled(CONTROL_PLANE_LABEL, "b")).await.unwrap();
    for pod in now.iter().filter(|pod| status::is_ready(pod)) {
        assert!(pods.iter().all(|old| old.name() != pod.name()), "{} still serves", pod.id());
    }
    assert!(host.has_kept("b").await);

    for ((namespace, name), before) in places.into_iter().zip(before) {
        let (authority, purpose) = match name {
            "b-proxy" | "b-front-proxy-client" => (("default", "b-proxy"), "sslclient"),
            "ctl-etcd-ca" | "b-apiserver-etcd-client" => (("ctl-system", "ctl-etcd-ca"), "sslclient"),
            "ctl-etcd-server" => (("ctl-system", "ctl-etcd-ca"), "sslserver"),
            "b-apiserver" => (("default", "b-ca"), "sslserver"),
            _ => (("default", "b-ca"), "sslclient"),
        };
        let now = certificate(namespace, name).await;
        assert_eq!(now == before, name == authority.1, "{name}: a CA stays, and all else is new");
        workspace.write("leaf.crt", now);
        workspace.write("ca.crt", certificate(authority.0, authority.1).await);
        let verify = format!("verify -x509_strict -purpose {purpose} -CAfile ca.crt leaf.crt");
        host.cluster().run(Path::new("openssl"), &verify).await.expect(0, "");
    }
    host.pass_on(&newest());
}

#[tokio::test]
#[ignore = "needs root"]
async fn restored_elsewhere_a_tenant_is_not_destroyed_by_a_user_who_cannot_see_the_original() {
    let host = Host::with_b(&newest()).await;
    let (workspace, client) = (host.workspace(), &host.client);
    for namespace in ["restored", "ctl-system"] {
        grant(client, "team", namespace, "'*'").await;
    }
    let original = client.get(&ctl::hosted::id_for(&ctl::capi::cluster_id("default", "b"))).await.unwrap().unwrap();
    let mut copy = original.without_server_fields();
    copy.set(&["metadata", "namespace"], "restored");
    client.create(&copy).await.unwrap();
    workspace.act_as("team", &workspace.path(&format!("{DIRECTORY}/auth/kubeconfig")), "team.kubeconfig");

    let destroy = "destroy cluster b -n restored --dir clusters/restored --yes";
    workspace.run(&format!("{destroy} --kubeconfig team.kubeconfig")).await.expect(8, "a look at all namespaces");
    assert!(!client.get(&copy.id()).await.unwrap().unwrap().is_deleting());
    workspace.run(destroy).await.expect(0, "keeping its data");
    assert!(host.has_kept("b").await);
    host.pass_on(&newest());
}

#[tokio::test]
#[ignore = "needs root"]
async fn tenants_stay_apart_in_a_shared_datastore() {
    let version = &newest();
    let host = Host::with_b(version).await;
    let (workspace, client) = (host.workspace(), &host.client);
    let store = async |name: &str, certificate: &str, key: &str| {
        let mut secret = Object::new("v1", "Secret", "default", name);
        secret.set_secret_value("tls.crt", certificate);
        secret.set_secret_value("tls.key", key);
        client.apply(&secret).await.unwrap();
    };

    // `a` has a CA of the user's, and a load balancer, whose cloud is this test.
    let (own, provision) =
        (Authority::generate("own", KeyType::Ecdsa).unwrap().identity, host.describe("a", version, 1, ""));
    store("a-ca", &own.certificate, &ctl::pki::signing_key().unwrap()).await;
    workspace.run(&provision).await.expect(3, "the key does not belong to the certificate");
    store("a-ca", &own.certificate, &own.key).await;
    let mut run = workspace.spawn(&provision);
    run.until_it_says("has no load balancer yet").await;
    let status = json!({"loadBalancer": {"ingress": [{"ip": host.service_address("default", "a").await}]}});
    set_status(client, &Object::new("v1", "Service", "default", "a"), status).await.unwrap();
    run.finish().await.expect(0, "");
    assert_eq!(host.secret("default", "a-apiserver").await.secret_text("ca.crt").unwrap(), own.certificate);
    apply(&host.tenant("a").await, KEPT).await;

    // `a-b` takes the same etcd as an external one, and has an Ingress, which no controller serves.
    let datastore = host.secret("ctl-system", "ctl-etcd-ca").await.key_pair().unwrap();
    store("external", &datastore.certificate, &datastore.key).await;
    let external =
        format!("{{endpoints: ['{}:2379'], secret: external}}", host.service_address("ctl-system", "ctl-etcd").await);
    let provision = host.describe(
        "a-b",
        version,
        1,
        &format!("datastore: {external}, service: {{ingress: {{hostname: api.a-b.test}}}}"),
    );
    let rough = host.cluster().through_faults().await;
    assert_eq!(
        workspace.ok(&format!("{provision} --wait machines {rough}")).await.json()["endpoint"],
        json!({"host": "api.a-b.test", "port": 443})
    );
    assert_eq!(names(client, Query::all("networking.k8s.io", "Ingress")).await, ["a-b"]);

    let tenants = ["a", "a-b", "b"];
    let prefixes = futures::future::join_all(tenants.map(|name| host.prefix_of(name))).await;
    host.take_identity("root").await;
    for (user, own) in tenants.iter().zip(&prefixes) {
        host.take_identity(user).await;
        assert!(
            host.etcdctl(user, &format!("get --prefix /{own}/ --keys-only"))
                .await
                .stdout
                .contains("/namespaces/default")
        );
        let others = prefixes.iter().filter(|prefix| *prefix != own).map(|prefix| format!("/{prefix}/"));
        for prefix in others.chain(["/".into()]) {
            for verb in ["get", "del"] {
                host.etcdctl(user, &format!("{verb} --prefix {prefix}")).await.expect(1, "permission denied");
            }
        }
    }

    // A copy of the object, as a restore would make, must not take the original's data along.
    let mut copy = client
        .get(&ctl::hosted::id_for(&ctl::capi::cluster_id("default", "b")))
        .await
        .unwrap()
        .unwrap()
        .without_server_fields();
    copy.rename("copy");
    client.create(&copy).await.unwrap();
    workspace.ok("destroy cluster copy --yes").await.expect(0, "keeping its data");
    workspace.ok("destroy cluster a --yes").await;
    let keys = host.etcdctl("root", "get --prefix / --keys-only").await.stdout;
    let (users, roles) =
        (host.etcdctl("root", "user list").await.stdout, host.etcdctl("root", "role list").await.stdout);
    for listing in [keys, users, roles] {
        assert_eq!(Vec::from_iter(prefixes.iter().map(|prefix| listing.contains(prefix))), [false, true, true]);
    }
    assert!(host.has_kept("b").await);
    assert_eq!(workspace.ok(&format!("{provision} --wait machines")).await.json()["changed"], false);
    workspace.ok(&format!("destroy cluster a-b --yes {rough}")).await;
    for name in ["a-ca", "external"] {
        assert!(client.delete(&ObjectId::secret("default", name)).await.unwrap(), "{name} is the user's, and stays");
    }
    host.pass_on(version);
}

#[tokio::test]
#[ignore = "needs root"]
async fn the_last_tenant_is_destroyed_through_kills_and_leaves_nothing() {
    let host = Host::with_b(&newest()).await;
    host.workspace().ok_through_kills("destroy cluster b --yes").await;
    host.take_identity("root").await;
    assert_eq!(host.etcdctl("root", "get --prefix / --keys-only").await.expect(0, "").stdout, "");
    for kind in ["Secret", "Pod"] {
        assert_eq!(names(&host.client, Query::all("", kind).within("default")).await, [""; 0]);
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_RELEASED_BIN"]
async fn the_released_tenant_is_upgraded_and_destroyed() {
    let host = Host::without_tenants().await;
    let (workspace, provision) = (host.workspace(), host.describe_b(OLDER));
    workspace.ok_with(&needs::released_ctl(), &provision).await;
    apply(&host.tenant("b").await, KEPT).await;
    apply(&host.client, "{apiVersion: v1, kind: Secret, metadata: {name: theirs, namespace: default}}").await;

    let pods = names(&host.client, Query::all("", "Pod")).await;
    workspace.ok(&provision).await;
    assert_eq!(names(&host.client, Query::all("", "Pod")).await, pods, "no pod has to restart");
    assert_eq!(workspace.ok(&provision).await.json()["changed"], false);
    workspace.ok(&host.describe_b(&newest())).await;
    assert!(host.has_kept("b").await);
    workspace.ok("destroy cluster b --yes").await;
    host.take_identity("root").await;
    assert_eq!(host.etcdctl("root", "get --prefix / --keys-only").await.expect(0, "").stdout, "");
    assert_eq!(names(&host.client, Query::all("", "Secret").within("default")).await, ["theirs"]);
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn what_a_template_delivers_for_control_plane_nodes_may_run_on_workers() {
    let mut workspace = Workspace::new();
    workspace.know_clouds(&[]);
    let pinned = |objects: Vec<Object>| {
        let texts = objects.iter().flat_map(|it| [&it["data"], &it["stringData"]]).filter_map(|it| it.as_object());
        let texts = texts.flat_map(|entries| entries.values()).filter_map(|text| text.as_str());
        let delivered = texts.flat_map(|text| ctl::manifest::parse(text).unwrap_or_default());
        let pods = Vec::from_iter(
            delivered.map(|object| object["spec"]["template"]["spec"].clone()).filter(|pod| !pod.is_null()),
        );
        let is_pinned =
            |pod: &&serde_json::Value| format!("{}{}", pod["nodeSelector"], pod["affinity"]).contains("node-role");
        (pods.len(), pods.iter().filter(is_pinned).count())
    };
    for platform in ["aws", "vsphere"] {
        let config = clouds::edited(clouds::example(platform), "addons: null");
        let (all, on_control_plane) = pinned(workspace.render(&config).await);
        assert_eq!(on_control_plane, 2, "{platform}");
        assert_eq!(
            pinned(workspace.render(&clouds::edited(config, "controlPlane: {hosted: {}, platform: null}")).await),
            (all, 0)
        );
    }
}

#[tokio::test]
async fn a_cluster_class_gets_a_hosted_control_plane_and_loses_what_only_the_old_one_needed() {
    let workspace = Workspace::new();
    workspace.write("class.yaml", include_str!("../fixtures/hosted-class.yaml"));
    let config = clouds::edited(
        ctl::yaml::from_str(EXAMPLE).unwrap(),
        "{platform: {none: null, plain: {}}, template: {from: class.yaml}}",
    );
    let objects = workspace.render(&config).await;
    let class = clouds::of_kind(&objects, "ClusterClass");
    assert_eq!(class.name(), clouds::of_kind(&objects, "Cluster").text("/spec/topology/classRef/name"));
    assert_eq!(
        class.text("/spec/controlPlane/templateRef/name"),
        clouds::of_kind(&objects, "CtlControlPlaneTemplate").name()
    );
    assert_eq!(Vec::from_iter(class.items("/spec/patches").iter().map(|patch| &patch["name"])), ["backend"]);
    assert!(objects.iter().all(|object| !object.kind().starts_with("Kubeadm")));
}
