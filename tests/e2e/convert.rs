//! `convert`, against core's own schemas and its conversion webhook.

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::{
    capi,
    manifest::{self, Object, ObjectId},
    yaml,
};
use serde_json::{Value, json};

use crate::support::{in_memory, management::assert_same, needs, server::client_for, workspace::Workspace};

const OLD: &str = "
apiVersion: v1
kind: List
items:
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata: {name: pool, namespace: a}
  spec:
    clusterName: demo
    minReadySeconds: 0
    revisionHistoryLimit: 3
    selector: {matchLabels: null}
    strategy: {rollingUpdate: {maxSurge: 0, deletePolicy: Oldest}}
    template:
      metadata: {labels: {empty: ''}}
      spec:
        bootstrap: {dataSecretName: ''}
        failureDomain: ''
        infrastructureRef: {apiVersion: i.test/v1, kind: Size, name: small, namespace: b}
        nodeDrainTimeout: 1h1m1.5s
        nodeDeletionTimeout: '0'
---
{apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, metadata: {name: kept}, spec: {a: ''}}
";

#[tokio::test]
async fn fields_move_what_is_lost_is_named_and_other_kinds_pass_through() {
    let workspace = Workspace::new();
    workspace.write("old.yaml", OLD);
    let run = workspace.ok("convert old.yaml -o new.yaml --to-version v1beta2").await;
    run.expect(0, "MachineDeployment a/pool: spec.revisionHistoryLimit: left out")
        .expect(0, "spec.template.spec.infrastructureRef: its namespace is left out")
        .expect(0, "spec.template.spec.nodeDrainTimeout: cut to whole seconds")
        .expect(0, "Converted 1 object to v1beta2, and left 1 unchanged.");
    let [pool, kept] = &manifest::parse(&workspace.read("new.yaml")).unwrap()[..] else { panic!() };
    let machine = json!({
        "bootstrap": {"dataSecretName": ""}, "minReadySeconds": 0,
        "infrastructureRef": {"apiGroup": "i.test", "kind": "Size", "name": "small"},
        "deletion": {"nodeDrainTimeoutSeconds": 3661, "nodeDeletionTimeoutSeconds": 0},
    });
    let spec = json!({
        "clusterName": "demo", "selector": {}, "deletion": {"order": "Oldest"},
        "rollout": {"strategy": {"rollingUpdate": {"maxSurge": 0}}},
        "template": {"metadata": {"labels": {"empty": ""}}, "spec": machine},
    });
    assert_eq!((pool.api_version(), &pool["spec"]), ("cluster.x-k8s.io/v1beta2", &spec));
    assert_eq!(*kept, manifest::parse(OLD).unwrap()[1]);
    assert_eq!(workspace.ok("convert new.yaml").await.stdout, workspace.read("new.yaml"));

    workspace.run("convert old.yaml -o old.yaml").await.expect(2, "would replace old.yaml");
    workspace.run("convert old.yaml --to-version v1").await.expect(2, "v1beta2");
    for (text, complaint) in [
        (
            OLD.replace("1h1m1.5s", "soon"),
            "bad.yaml: line 2: MachineDeployment a/pool: spec.template.spec.nodeDrainTimeout",
        ),
        (OLD.replace("kind: MachineDeployment", "kind: Pool"), "has no such kind"),
        ("just text".into(), "expected a Kubernetes object"),
    ] {
        workspace.write("bad.yaml", text);
        workspace.run("convert bad.yaml -o out.yaml").await.expect(3, complaint);
    }
    assert!(!workspace.path("out.yaml").exists());
}

fn core_crds(version: &str) -> Vec<Object> {
    let file = needs::test_data().join(format!("corpus/providers/cluster-api/{version}/core-components.yaml"));
    let objects = manifest::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
    objects.into_iter().filter(|object| object.is_crd() && object.crd().group == capi::GROUP).collect()
}

fn schema<'a>(crd: &'a Object, version: &str) -> &'a Value {
    &crd.items("/spec/versions").iter().find(|it| it["name"] == version).unwrap()["schema"]["openAPIV3Schema"]
}

/// A value with every field that the schema has. No two are the same, so one that lands in another's place shows.
fn sample(key: &str, schema: &Value, count: &mut u32) -> Value {
    *count += 1;
    match schema["type"].as_str().unwrap_or_default() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        _ if key == "openAPIV3Schema" => json!({"type": "string"}),
        "object" if let Some(fields) = schema["properties"].as_object() => {
            fields.iter().map(|(key, field)| (key.clone(), sample(key, field, count))).collect()
        }
        "object" if schema["additionalProperties"].is_object() => {
            json!({"key": sample("", &schema["additionalProperties"], count)})
        }
        "object" => json!({}),
        "array" => json!([sample("", &schema["items"], count)]),
        "boolean" => true.into(),
        "string" if key.to_lowercase().ends_with("timeout") => format!("{count}m0s").into(),
        "string" if schema["format"] == "date-time" => format!("2{count:03}-01-01T00:00:00Z").into(),
        "string" if key == "apiVersion" => format!("group{count}.test/v1").into(),
        "string" => format!("text{count}").into(),
        _ => (*count).into(),
    }
}

/// An object of each kind with all fields of v1beta1, and what `convert` makes of it.
async fn samples(crds: &[Object]) -> Vec<(Value, Value)> {
    let sample_of = |crd: &Object| {
        let mut object = sample("", schema(crd, "v1beta1"), &mut 0);
        (object["apiVersion"], object["kind"]) = ("cluster.x-k8s.io/v1beta1".into(), crd.crd().names.kind.into());
        object["metadata"] = json!({"name": "sample"});
        object
    };
    let (workspace, old) = (Workspace::new(), Vec::from_iter(crds.iter().map(sample_of)));
    workspace.write("old.yaml", yaml::to_stream(&old).unwrap());
    let new = yaml::parse_with(&workspace.ok("convert old.yaml").await.stdout, yaml::Node::into_value).unwrap();
    assert_eq!((old.len(), new.len()), (8, 8));
    old.into_iter().zip(new).collect()
}

fn assert_is_declared(value: &Value, schema: &Value, path: &str) {
    for item in value.as_array().into_iter().flatten() {
        assert_is_declared(item, &schema["items"], path);
    }
    for (key, field) in value.as_object().into_iter().flatten().filter(|_| schema["properties"].is_object()) {
        assert!(schema["properties"][key].is_object(), "v1beta2 has no {path}.{key}");
        assert_is_declared(field, &schema["properties"][key], &format!("{path}.{key}"));
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn every_field_of_v1beta1_ends_where_v1beta2_has_one() {
    let crds = core_crds("v1.14.0");
    for (crd, (_, new)) in crds.iter().zip(samples(&crds).await) {
        assert_is_declared(&new, schema(crd, "v1beta2"), crd.name());
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn the_result_is_that_of_cores_own_webhook() {
    let (workspace, controllers) = in_memory::workspace();
    workspace.ok(&format!("plane up -f c.yaml --controller-dir {}", controllers.display())).await;
    let client = client_for(&workspace.path("clusters/in-memory/plane/kubeconfig")).await;
    let crd = client.get(&ObjectId::crd(capi::CLUSTER_CRD)).await.unwrap().unwrap();
    let webhook = |key: &str| crd.text(&format!("/spec/conversion/webhook/clientConfig/{key}")).to_owned();
    let authority = reqwest::Certificate::from_pem(&BASE64_STANDARD.decode(webhook("caBundle")).unwrap()).unwrap();
    let caller = reqwest::Client::builder().tls_certs_only([authority]).no_proxy().build().unwrap();
    for (old, ours) in samples(&core_crds("v1.13.5")).await {
        let request = json!({"uid": "1", "desiredAPIVersion": "cluster.x-k8s.io/v1beta2", "objects": [old]});
        let review = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview", "request": request});
        let answer = caller.post(webhook("url")).body(review.to_string()).send().await.unwrap().bytes().await.unwrap();
        let answer: Value = serde_json::from_slice(&answer).unwrap();
        assert_eq!(answer["response"]["result"]["status"], "Success", "{answer}");
        assert_same(answer["response"]["convertedObjects"].as_array().unwrap(), &[ours]);
    }
}
