//! `init` on real API servers, with small providers made here and with real releases.

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::{
    k8s::Query,
    manifest::{self, CRD, CRD_GROUP, Object, ObjectId},
    pki::{Authority, KeyType, Subject},
};
use serde_json::{Value, json};

use crate::support::{
    DeleteByName, apply, eventually, exists, http, is_exhaustive,
    management::{Management, PROVIDERS, assert_same, deployment, install_cert_manager_crds, write_config},
    names, needs, set_status,
};

const INIT: &str = "init -i fake --wait-providers=false";

#[tokio::test]
async fn it_installs_records_and_then_leaves_alone() {
    let mut management = Management::with_small_providers("init").await;
    management.workspace.set("OWN_SETTING", "first");
    let Management { workspace, client, proxy, .. } = &management;
    workspace.write("releases/infrastructure-fake/v2.1.0/unfinished", "");
    assert!(
        workspace.ok(&format!("{INIT} --dry-run")).await.stdout.contains("Deployment cluster-api-system/cluster-api")
    );
    assert_eq!(proxy.take_writes(), [""; 0]);

    workspace.run(INIT).await.expect(0, "skipping");
    assert_eq!(proxy.take_writes().last().unwrap(), "PATCH providers/cluster-api");
    assert_eq!(
        management.inventory().await,
        PROVIDERS.map(|(_, _, label, _)| format!("{label} v2.0.0 {label}-system"))
    );
    let installed = client.get(&deployment("infrastructure-fake")).await.unwrap().unwrap();
    assert_eq!(installed["spec"]["template"]["spec"]["containers"][0]["args"], json!(["from-the-file", "first"]));
    assert_eq!(
        installed["metadata"]["labels"],
        json!({"clusterctl.cluster.x-k8s.io": "", "cluster.x-k8s.io/provider": "infrastructure-fake"})
    );

    // Neither a newer release nor other variables make a repeated init change what runs.
    for file in ["infrastructure-components.yaml", "metadata.yaml"] {
        workspace.write(
            &format!("releases/infrastructure-fake/v2.0.1/{file}"),
            workspace.read(&format!("releases/infrastructure-fake/v2.0.0/{file}")),
        );
    }
    management.workspace.set("OWN_SETTING", "second");
    let Management { workspace, client, proxy, .. } = &management;
    assert_eq!(workspace.ok(&format!("{INIT} -o json")).await.json()["changed"], false);
    workspace.run("init -i fake:v2.0.1").await.expect(3, "v2.0.0 is installed").expect(3, "upgrade");
    workspace.run("init -i fake -n elsewhere").await.expect(3, "installed in namespace infrastructure-fake-system");
    workspace.run("init -i fak").await.expect(3, "did you mean `fake`?");
    assert!(!proxy.calls().iter().any(|call| call.is_any_write()), "not even a lock");
    workspace.ok(&format!("{INIT} --diff --exit-code")).await;

    client.delete(&deployment("infrastructure-fake")).await.unwrap();
    assert!(
        workspace
            .run(&format!("{INIT} --diff --exit-code"))
            .await
            .expect(10, "1 object would change")
            .stdout
            .contains("- first\n")
    );
    workspace.ok(INIT).await;
    assert_eq!(proxy.take_writes(), ["PATCH deployments/infrastructure-fake"]);
}

#[tokio::test]
async fn everything_is_checked_before_the_first_write() {
    let management = Management::with_small_providers("init-checks").await;
    let Management { workspace, client, proxy, .. } = &management;
    workspace
        .run("init --core cluster-api:v1.0.0 -i fake:v2.0.0")
        .await
        .expect(3, "implements contract v1beta2, but the core provider implements v1beta1");
    workspace.run("init -i fake:v3.0.0").await.expect(3, "its versions are: v2.0.0, v1.0.0");
    let path = "releases/infrastructure-fake/v2.0.0/infrastructure-components.yaml";
    workspace
        .write(path, workspace.read(path) + "---\n{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: a}}");
    workspace
        .run(&format!("{INIT} --offline"))
        .await
        .expect(3, "cannot get cert-manager")
        .expect(3, "--offline forbids");
    write_config(workspace, &workspace.path("releases"), "fake", "latest", "");
    workspace
        .run(INIT)
        .await
        .expect(3, "/core-components.yaml needs SHARED_SETTING")
        .expect(3, "/infrastructure-components.yaml needs SHARED_SETTING");

    let foreign = include_str!("../../manifests/inventory-crd.yaml").replace("v1alpha3", "v1alpha2");
    apply(client, &foreign).await;
    for command in [INIT, "get providers"] {
        workspace.run(command).await.expect(8, "does not serve v1alpha3");
    }
    assert_eq!(proxy.take_writes(), [""; 0]);
}

#[tokio::test]
async fn a_v1beta1_cluster_gets_only_what_its_core_can_drive() {
    let management = Management::with_small_providers("init-v1beta1").await;
    management.workspace.ok("init --core cluster-api:v1.0.0 -b - -c - -n shared --wait-providers=false").await;
    management.workspace.run("init -i fake:v2.0.0").await.expect(8, "the core provider implements v1beta1");
    management.workspace.ok(&format!("{INIT} -n shared")).await;
    assert_eq!(management.inventory().await, ["cluster-api v1.0.0 shared", "infrastructure-fake v1.0.0 shared"]);
    management.proxy.take_writes();
    management.workspace.ok(&format!("{INIT} --core cluster-api")).await;
    assert_eq!(management.proxy.take_writes(), [""; 0]);
}

#[tokio::test]
async fn a_kill_after_any_write_is_mended_and_the_default_providers_still_come() {
    let management = Management::with_small_providers("init-killed").await;
    management.workspace.ok(INIT).await;
    let clean = management.installed().await;
    let mut random = fastrand::Rng::with_seed(1);
    for answered in (0..).filter(|_| is_exhaustive() || random.u8(..4) == 0) {
        // The namespaces stay, as each would take seconds to go.
        management.workspace.ok("delete --all --include-crd").await;
        eventually("the CRDs are gone", async || {
            names(&management.client, Query::all(CRD_GROUP, CRD)).await.len() == 1
        })
        .await;
        let finished = management.kill_after_write(INIT, answered).await;
        management.workspace.ok(INIT).await;
        assert_same(&management.installed().await, &clean);
        if finished.is_some() {
            return assert!(answered > 15, "{answered}");
        }
    }
}

#[tokio::test]
async fn it_waits_for_pods_then_the_ca_then_an_answer_from_the_webhook() {
    let management = Management::with_small_providers("init-wait").await;
    let Management { workspace, client, .. } = &management;
    let port = ctl::process::free_port().unwrap();
    let path = "releases/cluster-api/v2.0.0/core-components.yaml";
    workspace.write(
        path,
        workspace.read(path) + &include_str!("../fixtures/webhook.yaml").replace("_PORT_", &port.to_string()),
    );
    workspace
        .run("init -b - -c - --wait-provider-timeout 2")
        .await
        .expect(7, "Deployment cluster-api-system/cluster-api: its controller has not seen it yet");

    // With core recorded, this names no provider, and must still wait for the one that the first run chose.
    let mut run = workspace.spawn("init -b - -c -");
    let available = json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1});
    set_status(client, &client.get(&deployment("cluster-api")).await.unwrap().unwrap(), available).await.unwrap();
    run.until_it_says("waiting: cert-manager has not injected a CA").await;

    let authority = Authority::generate("webhook", KeyType::Ecdsa).unwrap();
    let id = ObjectId::new("admissionregistration.k8s.io", "MutatingWebhookConfiguration", "", "core");
    let mut webhooks = client.get(&id).await.unwrap().unwrap()["webhooks"].clone();
    webhooks[0]["clientConfig"]["caBundle"] = BASE64_STANDARD.encode(&authority.identity.certificate).into();
    client.patch(&id, &json!({"webhooks": webhooks})).await.unwrap();
    run.until_it_says("connection refused").await;

    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await.unwrap();
    http::serve(
        listener,
        Some(&authority.issue(Subject::server("webhook", &["127.0.0.1".into()])).unwrap()),
        |request| async move {
            let mut review: Value = serde_json::from_slice(request.body()).unwrap();
            review["response"] = json!({"uid": review["request"]["uid"], "allowed": true});
            http::respond(200, review.to_string())
        },
    );
    run.finish().await.expect(0, "");
    assert!(!exists(client, &ctl::capi::cluster_id("cluster-api-system", "ctl-webhook-probe")).await);
}

async fn installs_real_releases(version: &str, more: &str) {
    let data = needs::test_data();
    let management = Management::start(&format!("init-{version}")).await;
    let Management { workspace, client, proxy, .. } = &management;
    install_cert_manager_crds(client, &data).await;
    let releases = data.join("corpus/providers");
    write_config(workspace, &releases, "docker", version, "");
    let init = format!("init -i docker --wait-providers=false {more}");
    workspace.ok(&init).await;

    let namespaces =
        ["capi-system", "capi-kubeadm-bootstrap-system", "capi-kubeadm-control-plane-system", "capd-system"];
    for (entry, ((_, _, label, prefix), namespace)) in
        management.inventory().await.iter().zip(PROVIDERS.into_iter().zip(namespaces))
    {
        let label = label.replace("fake", "docker");
        assert_eq!(*entry, format!("{label} {version} {namespace}"));
        let objects: Vec<Object> = manifest::parse(
            &std::fs::read_to_string(releases.join(format!("{label}/{version}/{prefix}-components.yaml"))).unwrap(),
        )
        .unwrap();
        for object in objects {
            let live = client.get_like(&object).await.unwrap();
            assert_eq!(
                live.as_ref().and_then(|live| live.label("cluster.x-k8s.io/provider")),
                Some(label.as_str()),
                "{object:?}"
            );
        }
    }
    assert_eq!(management.inventory().await.len(), 4);
    proxy.take_writes();
    workspace.ok(&init).await;
    assert_eq!(proxy.take_writes(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn real_v1beta2_releases_install_and_a_second_init_writes_nothing() {
    installs_real_releases("v1.13.5", "--core cluster-api -b kubeadm -c kubeadm").await;
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn real_v1beta1_releases_install_and_a_second_init_writes_nothing() {
    installs_real_releases("v1.10.10", "").await;
}

#[tokio::test]
async fn a_crd_that_a_provider_watches_gets_a_stand_in_unless_the_cluster_has_it() {
    let Management { workspace, client, .. } = &Management::with_small_providers("init-watches").await;
    let real = crate::support::provider::crd(ctl::capi::Contract::V1beta2, "other.test", "Host");
    client.converge_all(std::slice::from_ref(&real)).await.unwrap();
    let before = client.get(&real.id()).await.unwrap();
    workspace
        .write(".config/ctl/platforms/fake.yaml", "watches: [images.other.test/v1/Image, hosts.other.test/v1/Host]");
    workspace.ok(INIT).await;
    apply(client, "{apiVersion: other.test/v1, kind: Image, metadata: {name: any, namespace: default}, spec: {a: b}}")
        .await;
    assert_eq!(client.get(&real.id()).await.unwrap(), before);
}

#[tokio::test]
async fn the_crds_that_azures_service_operator_installs_get_the_builtin_ca() {
    let Management { workspace, client, .. } = &Management::with_small_providers("init-operator").await;
    let config = ".config/cluster-api/clusterctl.yaml";
    std::fs::rename(workspace.path("releases/infrastructure-fake"), workspace.path("releases/infrastructure-azure"))
        .unwrap();
    workspace.write(config, workspace.read(config).replace("fake", "azure"));
    let path = "releases/infrastructure-azure/v2.0.0/infrastructure-components.yaml";
    let certificate = "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: serving, namespace: capz-system}, \
                       spec: {secretName: serving, dnsNames: [operator.test]}}";
    let operator = include_str!("../fixtures/service-operator.yaml");
    let components = format!("{}{operator}---\n{certificate}", workspace.read(path));
    workspace.write(path, components.replace("infrastructure-fake-system", "capz-system"));
    let mut run = workspace.spawn("init -i azure --cert-manager=builtin --wait-providers=false");
    run.until_it_says("azureserviceoperator-controller-manager: its controller has not seen it yet").await;

    workspace.add_service_operator("operator");
    let file = "bin/crds/apiextensions.k8s.io_v1_customresourcedefinition_resourcegroups.resources.azure.com.yaml";
    let mut crd = manifest::parse(&workspace.read(file).replace("\"other\"", "\"capz-system\"")).unwrap().remove(0);
    crd.set_label("app.kubernetes.io/name", "azure-service-operator");
    crd.set_annotation("cert-manager.io/inject-ca-from", "capz-system/serving");
    client.create(&crd).await.unwrap();
    let operator = ObjectId::new("apps", "Deployment", "capz-system", "azureserviceoperator-controller-manager");
    let available = json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1});
    set_status(client, &client.get(&operator).await.unwrap().unwrap(), available).await.unwrap();
    run.finish().await.expect(0, "");
    assert!(client.get(&crd.id()).await.unwrap().unwrap().has("/spec/conversion/webhook/clientConfig/caBundle"));
}
