//! What the nodes of a hosted cluster see of it: DNS, a new CA, another datastore, and Konnectivity.

use std::{path::PathBuf, time::Duration};

use base64::prelude::{BASE64_STANDARD, Engine};
use ctl::{
    k8s::{Client, Query},
    manifest::{Object, ObjectId, status},
    pki::{Authority, KeyType, Subject},
    platforms::local::workers::host,
};
use serde_json::{Value, json};

use crate::support::{
    apply, eventually,
    hosted::{Host, KUBELET, konnectivity_image, newest},
    http,
    kubeadm::{Machine, kube_proxy_image},
    needs,
    nodes::{BUSYBOX, is_ready, release, until_ready},
    server::client_for,
    set_status,
};

/// Joins a node to tenant `a`.
async fn join(host: &Host, mut archives: Vec<PathBuf>) -> Machine {
    let (cluster, (_, kubelet)) = (host.cluster(), release(&newest()));
    let command = host.workspace().ok("get join-command a").await.stdout;
    archives.push(cluster.image(BUSYBOX, &[(&host::find("busybox").unwrap(), "/bin/busybox")]).await);
    archives.push(kube_proxy_image(cluster, &newest(), &kubelet).await);
    let machine = Machine::join(cluster, &host.shared.address, &kubelet, command.trim(), &archives).await;
    until_ready(&host.tenant("a").await, Query::all("", "Node"), 1).await;
    machine
}

async fn run_pod(tenant: &Client, name: &str, script: &str) {
    let mut pod = Object::new("v1", "Pod", "default", name);
    pod.set_label("app", name);
    pod.set(&["spec", "containers"], json!([{"name": "main", "image": BUSYBOX, "args": ["sh", "-c", script]}]));
    tenant.create(&pod).await.unwrap();
    until_ready(tenant, Query::one(&pod.id()), 1).await;
}

async fn until_it_prints(host: &Host, arguments: &str, text: &str) {
    eventually(&format!("`{arguments}` prints {text}"), async || {
        host.in_tenant("a", &format!("--request-timeout 5s {arguments}")).await.stdout.contains(text)
    })
    .await;
}

#[tokio::test]
#[ignore = "needs root, conda"]
async fn a_node_stays_ready_and_resolves_names_through_a_rotation_of_the_ca() {
    let host = Host::without_tenants().await;
    let (workspace, provision) = (host.workspace(), host.describe_tenant("a", ""));
    workspace.ok(&provision).await;
    let machine = join(&host, vec![host.cluster().core_dns_image().await]).await;
    let tenant = host.tenant("a").await;
    run_pod(&tenant, "p", "echo started; exec busybox sleep 1000").await;
    let lookup = "exec p -- busybox nslookup -type=a kubernetes.default.svc.cluster.local";
    until_it_prints(&host, lookup, "Address: 10.96.0.1").await;
    workspace.write("old.kubeconfig", workspace.read("clusters/a/auth/kubeconfig"));
    let ready_since = async || {
        let node = host.tenant("a").await.list(&Query::all("", "Node")).await.unwrap().remove(0);
        assert!(is_ready(&node));
        status::condition(&node, "Ready").unwrap().since.to_owned()
    };
    let since = ready_since().await;

    workspace.ok_through_kills("certs rotate-ca a").await;
    let as_before = "--kubeconfig old.kubeconfig logs p";
    // The Service leads to a replaced pod for a moment more.
    eventually("the old kubeconfig works", async || host.cluster().kubectl(as_before).await.code == Some(0)).await;

    workspace.run("certs rotate-ca a --finish").await.expect(3, "node joiner rests on the old CA");
    machine.shell(&workspace.ok("certs rotate-ca a").await.stdout).await;
    workspace.ok("certs rotate-ca a --finish").await.expect(0, "default/p");

    eventually("the old CA is refused", async || {
        host.cluster().kubectl(as_before).await.stderr.contains("certificate signed by unknown authority")
    })
    .await;
    host.cluster().kubectl(&format!("{as_before} --insecure-skip-tls-verify")).await.expect(1, "logged in");
    let (tenant, ca) = (host.tenant("a").await, host.secret("default", "a-ca").await.secret_text("tls.crt").unwrap());
    let published = ObjectId::new("", "ConfigMap", "kube-system", "extension-apiserver-authentication");
    assert_eq!(tenant.get(&published).await.unwrap().unwrap().text("/data/client-ca-file"), ca);
    // CoreDNS and kube-proxy know of a new Service only if they reach the API.
    apply(&tenant, "{apiVersion: v1, kind: Service, metadata: {name: new, namespace: default}, spec: {clusterIP: 10.96.0.77, ports: [{port: 80}]}}").await;
    until_it_prints(&host, &lookup.replace("kubernetes.", "new."), "Address: 10.96.0.77").await;
    assert_eq!(ready_since().await, since);
    assert_eq!(workspace.ok(&provision).await.json()["changed"], false);
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_EXHAUSTIVE"]
async fn a_kubelet_sees_new_pods_after_a_migration_to_a_datastore_with_a_lower_revision() {
    let host = Host::without_tenants().await;
    let workspace = host.workspace();
    workspace.ok(&host.describe_tenant("a", "addons: {coreDNS: false}")).await;
    let (_machine, tenant) = (join(&host, Vec::new()).await, host.tenant("a").await);
    for number in 0..3000 {
        let patch = json!({"metadata": {"labels": {"number": number.to_string()}}});
        tenant.patch(&ObjectId::namespace("default"), &patch).await.unwrap();
    }
    run_pod(&tenant, "before", "exec busybox sleep 1000").await;
    let migrate = host.describe_tenant("a", "addons: {coreDNS: false}, datastore: {name: second}");
    workspace.ok(&format!("{migrate} --yes")).await.expect(0, "turns its clients away");
    run_pod(&tenant, "after", "exec busybox sleep 1000").await;
    let before = tenant.get(&ObjectId::new("", "Pod", "default", "before")).await.unwrap().unwrap();
    assert_eq!(before["status"]["containerStatuses"][0]["restartCount"], 0);
}

/// The tenant's Service `hook` leads to a pod, which passes each connection on to a webhook in this process.
async fn add_webhook(host: &Host, tenant: &Client) {
    let gateway = format!("{}.1", host.shared.address.rsplit_once('.').unwrap().0);
    let listener = tokio::net::TcpListener::bind((gateway.as_str(), 0)).await.unwrap();
    let relay =
        format!("exec busybox nc -ll -p 443 -e /bin/busybox nc {gateway} {}", listener.local_addr().unwrap().port());
    let authority = Authority::generate("hook", KeyType::Ecdsa).unwrap();
    let identity = authority.issue(Subject::server("hook", &["hook.default.svc".into()])).unwrap();
    http::serve(listener, Some(&identity), |request| async move {
        let mut review: Value = serde_json::from_slice(request.body()).unwrap();
        review["response"] =
            json!({"uid": review["request"]["uid"], "allowed": false, "status": {"message": "said the hook"}});
        http::respond(200, review.to_string())
    });
    run_pod(tenant, "hook", &format!("echo started; {relay}")).await;
    let bundle = BASE64_STANDARD.encode(&authority.identity.certificate);
    let objects = format!(
        "{{apiVersion: v1, kind: Service, metadata: {{name: hook, namespace: default}}, spec: {{selector: {{app: hook}}, ports: [{{port: 443}}]}}}}
---
{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {{name: hook}}, webhooks: [{{
  name: hook.example.test, sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 3,
  rules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [resourcequotas]}}],
  clientConfig: {{caBundle: {bundle}, service: {{name: hook, namespace: default}}}}}}]}}"
    );
    apply(tenant, &objects).await;
}

#[tokio::test]
#[ignore = "needs root, CTL_UPSTREAM_BIN"]
async fn konnectivity_reaches_a_node_behind_a_firewall_from_every_replica() {
    let host = Host::without_tenants().await;
    let (workspace, address) = (host.workspace(), &host.shared.address);
    let describe = |is_on: bool| {
        let rest = format!("kubelet: {KUBELET}, addons: {{coreDNS: false, konnectivity: {is_on}}}");
        host.describe("a", &newest(), 2, &format!("service: {{type: NodePort, address: {address}}}, {rest}"))
    };
    workspace.ok(&describe(false)).await;
    let agent = needs::upstream_bin().join("proxy-agent");
    let machine =
        join(&host, vec![host.cluster().image(&konnectivity_image("agent"), &[(&agent, "/agent")]).await]).await;
    let tenant = host.tenant("a").await;
    add_webhook(&host, &tenant).await;
    machine
        .shell("for chain in INPUT FORWARD; do iptables -w -I $chain -i eth0 -m conntrack --ctstate NEW -j DROP; done")
        .await;
    host.in_tenant("a", "logs hook --request-timeout 3s").await.expect(1, "");
    eventually("the webhook is out of reach", async || {
        host.in_tenant("a", "create quota q --dry-run=server").await.stderr.contains("failed calling webhook")
    })
    .await;

    workspace.ok(&describe(true)).await;
    for pod in host.pods_of("a").await {
        let of_pod = format!("--server https://{}:6443 --tls-server-name kubernetes", pod.text("/status/podIP"));
        until_it_prints(&host, &format!("{of_pod} logs hook"), "started").await;
        until_it_prints(&host, &format!("{of_pod} exec hook -- busybox hostname"), "hook").await;
        host.in_tenant("a", &format!("{of_pod} create quota q")).await.expect(1, "said the hook");
    }
    assert_eq!(workspace.ok(&describe(true)).await.json()["changed"], false);
    workspace.ok(&describe(false)).await.expect(0, "the built-in Konnectivity");
    assert!(
        tenant
            .list(&Query::all("apps", "DaemonSet").labelled("k8s-app", "konnectivity-agent"))
            .await
            .unwrap()
            .is_empty()
    );
}

/// The Ingress controller is this test: it passes each connection to the port that the Ingress has for its name.
async fn pass_through(listener: tokio::net::TcpListener, routes: Vec<(String, String)>) {
    while let Ok((mut outer, _)) = listener.accept().await {
        let routes = routes.clone();
        tokio::spawn(async move {
            let mut hello = [0; 4096];
            tokio::time::sleep(Duration::from_millis(50)).await;
            outer.peek(&mut hello).await.ok()?;
            let is_asked_for = |name: &str| hello.windows(name.len()).any(|part| part == name.as_bytes());
            let (_, backend) = routes.iter().find(|(name, _)| is_asked_for(name))?;
            let mut inner = tokio::net::TcpStream::connect(backend).await.ok()?;
            tokio::io::copy_bidirectional(&mut outer, &mut inner).await.ok()
        });
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_UPSTREAM_BIN"]
async fn konnectivitys_agent_gets_through_each_kind_of_service_and_an_ingress() {
    let host = Host::without_tenants().await;
    let workspace = host.workspace();
    let (listener, port) = http::listen().await;
    let mut listener = Some(listener);
    // Both names must resolve here, and neither may be part of the other.
    let ingress = format!("ingress: {{hostname: api.test, konnectivityHostname: localhost, port: {port}}}");
    for (name, service) in [("inner", "type: ClusterIP"), ("balanced", "type: LoadBalancer"), ("routed", &ingress)] {
        let provision =
            host.describe(name, &newest(), 1, &format!("service: {{{service}}}, addons: {{konnectivity: true}}"));
        let mut run = workspace.spawn(&format!("{provision} --wait machines"));
        if name == "balanced" {
            run.until_it_says("has no load balancer yet").await;
            let status = json!({"loadBalancer": {"ingress": [{"ip": host.service_address("default", name).await}]}});
            set_status(&host.client, &Object::new("v1", "Service", "default", name), status).await.unwrap();
        }
        run.finish().await.expect(0, "");
        let address = host.service_address("default", name).await;
        if let Some(ingress) =
            host.client.get(&ObjectId::new("networking.k8s.io", "Ingress", "default", name)).await.unwrap()
        {
            let service = host.client.get(&ObjectId::new("", "Service", "default", name)).await.unwrap().unwrap();
            let route = |rule: &Value| {
                let wanted = &rule["http"]["paths"][0]["backend"]["service"]["port"]["name"];
                let port = service.items("/spec/ports").iter().find(|port| port["name"] == *wanted).unwrap();
                (rule["host"].as_str().unwrap().into(), format!("{address}:{}", port["port"]))
            };
            tokio::spawn(pass_through(
                listener.take().unwrap(),
                ingress.items("/spec/rules").iter().map(route).collect(),
            ));
        }

        // The agent runs here, with the DaemonSet's own address.
        let admin = host.secret("default", &format!("{name}-kubeconfig")).await.secret_text("value").unwrap();
        let direct = ctl::manifest::kubeconfig::with_server(&admin, &format!("https://{address}:6443")).unwrap();
        workspace.write("direct", direct);
        let id = ObjectId::new("apps", "DaemonSet", "kube-system", "konnectivity-agent");
        let agents = client_for(&workspace.path("direct")).await.get(&id).await.unwrap().unwrap();
        let token =
            "--kubeconfig direct -n kube-system create token konnectivity-agent --audience system:konnectivity-server";
        workspace.write("token", host.cluster().kubectl(token).await.expect(0, "").stdout.trim());
        workspace.write("ca.crt", host.secret("default", &format!("{name}-ca")).await.secret_text("tls.crt").unwrap());
        let mut command = workspace.command(&needs::upstream_bin().join("proxy-agent"));
        command.args(agents.items("/spec/template/spec/containers/0/args").iter().filter_map(Value::as_str));
        let mut agent = crate::support::workspace::Running::start(command.args([
            "--ca-cert=ca.crt",
            "--service-account-token-path=token",
            "-v=2",
        ]));
        agent.until_it_says("Connect to server").await;
        agent.kill().await;
        workspace.ok(&format!("destroy cluster {name} --yes")).await;
    }
}
