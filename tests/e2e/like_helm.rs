//! Takes a chart through its life twice, with `helm` on one cluster and with `ctl` on another, and compares the two.

use std::{cell::RefCell, collections::BTreeMap, path::Path, time::Duration};

use ctl::{
    k8s::{Client, Query},
    manifest::{self, Object, ObjectId, references},
};
use serde_json::{Value, json};

use crate::{
    addons::{scene, writes},
    support::{
        apply, needs,
        provider::{PROVISION, Scene},
        server::Server,
        set_status,
    },
};

type Content = BTreeMap<ObjectId, Object>;

/// What an API server makes for itself.
const OF_THE_SERVER: [&str; 9] = [
    "APIService",
    "ComponentStatus",
    "Endpoints",
    "EndpointSlice",
    "Event",
    "IPAddress",
    "Lease",
    "FlowSchema",
    "PriorityLevelConfiguration",
];

struct Side {
    server: Server,
    client: Client,
    /// What it had at the start.
    before: Content,
    /// The Jobs that have run, in order.
    jobs: RefCell<Vec<String>>,
}

impl Side {
    async fn new(server: Server) -> Self {
        let client = server.client().await;
        apply(&client, "{apiVersion: v1, kind: Namespace, metadata: {name: app}}").await;
        apply(
            &client,
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: site, namespace: default}, data: {name: north}}",
        )
        .await;
        let mut side = Self { server, client, before: Content::new(), jobs: RefCell::default() };
        side.before = side.content().await;
        side
    }

    /// Every object but the revisions, less what the server makes up and `ctl` notes for itself.
    async fn content(&self) -> Content {
        // The kinds change with the charts.
        let client = self.server.client().await;
        let mut content = Content::new();
        for resource in client.listable(|_| true).await.unwrap() {
            if OF_THE_SERVER.contains(&resource.kind.as_str()) {
                continue;
            }
            let objects = client.list(&resource.query()).await.unwrap().into_iter();
            let is_new = |it: &Object| !self.before.contains_key(&it.id()) && it["type"] != "helm.sh/release.v1";
            content.extend(objects.filter(is_new).map(|object| (object.id(), comparable(&object))));
        }
        content
    }

    /// No pod runs here, so this plays the Job controller.
    async fn completing_jobs<T>(&self, work: impl Future<Output = T>) -> T {
        let complete = async {
            loop {
                for job in self.client.list(&Query::all("batch", "Job")).await.unwrap() {
                    let conditions = ["SuccessCriteriaMet", "Complete"].map(|it| json!({"type": it, "status": "True"}));
                    let now = jiff::Timestamp::now();
                    let status =
                        json!({"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions});
                    if !job.has("/status/conditions") {
                        self.jobs.borrow_mut().push(job.name().into());
                        set_status(&self.client, &job, status).await.unwrap();
                    }
                }
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        tokio::select! {
            outcome = work => outcome,
            never = complete => never,
        }
    }
}

fn comparable(live: &Object) -> Object {
    let mut object = live.without_server_fields();
    for key in ["clusterIP", "clusterIPs", "healthCheckNodePort"] {
        object.remove("/spec", key);
    }
    references::visit(object.value_mut(), &mut |value| {
        let Value::Object(fields) = value else { return };
        fields.retain(|key, _| !["nodePort", "controller-uid"].iter().any(|made_up| key.ends_with(made_up)));
        if let Some(Value::Object(annotations)) = fields.get_mut("annotations") {
            let is_ours = |key: &str| key.contains("ctl.cluster.x-k8s.io/") || key == "helm.sh/hook-delete-policy";
            annotations.retain(|key, _| !is_ours(key) && key != "deprecated.daemonset.template.generation");
            if annotations.is_empty() {
                fields.remove("annotations");
            }
        }
    });
    object
}

/// Blanks each text of `live` in which two renderings differ.
fn blank_made_up(live: &mut Value, first: &Value, second: &Value) {
    match live {
        _ if first == second => {}
        Value::Object(fields) => fields.iter_mut().for_each(|(key, it)| blank_made_up(it, &first[key], &second[key])),
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(at, it)| blank_made_up(it, &first[at], &second[at]))
        }
        _ => *live = "made up".into(),
    }
}

#[track_caller]
fn assert_same(what: &str, helms: &Content, ours: &Content) {
    assert_eq!(Vec::from_iter(helms.keys()), Vec::from_iter(ours.keys()), "{what}");
    let differing = helms.iter().filter(|(id, object)| ours[id] != **object);
    let patches =
        Vec::from_iter(differing.map(|(id, object)| format!("{id}: {}", json_patch::diff(object, &ours[id]))));
    assert_eq!(patches, [""; 0], "{what}");
}

struct Trial {
    scene: Scene,
    by_helm: Side,
    by_ctl: Side,
    chart: String,
}

impl Trial {
    async fn new(name: &str, chart: &str) -> Self {
        let (mut scene, server, _) = scene(name).await;
        scene.workspace.add_helm();
        let (by_helm, by_ctl) = (Side::new(Server::start(&format!("{name}-helm"))).await, Side::new(server).await);
        Self { scene, by_helm, by_ctl, chart: chart.into() }
    }

    async fn helm(&self, side: &Side, arguments: &str) -> String {
        let arguments = format!("{arguments} --namespace app --kubeconfig {}", side.server.kubeconfig.display());
        side.completing_jobs(self.scene.workspace.helm(&arguments)).await
    }

    async fn install_by_helm(&self, side: &Side, values: &Value) {
        self.scene.workspace.write("values.yaml", values.to_string());
        self.helm(side, &format!("upgrade --install app {} --values values.yaml", self.chart)).await;
    }

    /// Returns its writes.
    async fn provision(&self, has_addon: bool) -> Vec<String> {
        let addon = json!({"name": "app", "namespace": "app", "chart": self.chart, "valuesFiles": ["values.yaml"], "wait": false});
        self.scene.configure(&format!("addons: {}", json!(Vec::from_iter(has_addon.then_some(addon)))));
        let run = self.by_ctl.completing_jobs(self.scene.workspace.ok(&format!("{PROVISION} --yes -v"))).await;
        writes(&run).into_iter().map(Into::into).collect()
    }

    async fn assert_agreement(&self, stage: &str) {
        let what = format!("{}, {stage}", self.chart);
        let (mut helms, mut ours) = (self.by_helm.content().await, self.by_ctl.content().await);
        let render = async || {
            let text = self.scene.workspace.helm(&format!("template app {} -n app -f values.yaml", self.chart)).await;
            let mut objects = manifest::parse(&text).unwrap();
            objects.iter_mut().for_each(Object::encode_string_data);
            objects
        };
        for (first, second) in render().await.iter().zip(&render().await) {
            for object in helms.values_mut().chain(ours.values_mut()) {
                if (object.kind(), object.name()) == (first.kind(), first.name()) {
                    blank_made_up(object.value_mut(), first, second);
                }
            }
        }
        assert_same(&what, &helms, &ours);
        assert_eq!(self.by_helm.jobs.take(), self.by_ctl.jobs.take(), "{what}");

        let release = async |side| {
            let mut history: Value = serde_json::from_str(&self.helm(side, "history app -o json").await).unwrap();
            references::list(&mut history).iter_mut().for_each(|revision| revision["updated"] = Value::Null);
            (history, self.helm(side, "get values app -o json").await)
        };
        assert_eq!(release(&self.by_helm).await, release(&self.by_ctl).await, "{what}");
    }

    async fn install_change_and_remove(&self, values: &[Value]) {
        for (at, values) in values.iter().enumerate() {
            self.install_by_helm(&self.by_helm, values).await;
            self.provision(true).await;
            self.assert_agreement(&format!("revision {}", at + 1)).await;
        }
        assert_eq!(self.provision(true).await, [""; 0], "{}", self.chart);
        self.assert_agreement("unchanged").await;

        self.helm(&self.by_helm, "uninstall app").await;
        self.provision(false).await;
        let mut helms = self.by_helm.content().await;
        let ours = self.by_ctl.content().await;
        // Helm leaves these behind.
        helms.retain(|id, it| ours.contains_key(id) || !it.is_crd() && it.annotation("helm.sh/hook").is_none());
        assert_eq!(Vec::from_iter(helms.keys()), Vec::from_iter(ours.keys()), "{}, removed", self.chart);
        assert_eq!(self.by_helm.jobs.take(), self.by_ctl.jobs.take(), "{}, removed", self.chart);
        assert_eq!(self.helm(&self.by_ctl, "list --short").await, "");
    }

    /// It changes nothing, not even what the chart has made up.
    async fn take_over(&self, values: &Value) {
        self.install_by_helm(&self.by_ctl, values).await;
        let before = self.by_ctl.content().await;
        self.provision(true).await;
        let mut after = self.by_ctl.content().await;
        // The hooks of an upgrade have run.
        after.retain(|id, object| before.contains_key(id) || object.annotation("helm.sh/hook").is_none());
        assert_same(&format!("{}, taken over", self.chart), &before, &after);
        assert_eq!(self.provision(true).await, [""; 0], "{}", self.chart);
    }
}

#[tokio::test]
async fn a_chart_with_hooks_a_lookup_a_password_and_a_crd() {
    let trial = Trial::new("like-helm-hooks", "./chart").await;
    trial.scene.workspace.chart("chart", include_str!("../fixtures/addons/like-helm.yaml"));
    let crd = include_str!("../fixtures/addons/widgets.yaml");
    trial.scene.workspace.write("chart/crds/widgets.yaml", crd);
    // Helm does not wait for a CRD, so its chart would see that only now and then.
    trial.by_helm.client.converge_all(&manifest::parse(crd).unwrap()).await.unwrap();
    trial.install_change_and_remove(&[json!({"host": "one"}), json!({"host": "two"})]).await;
}

#[tokio::test]
async fn a_chart_whose_objects_and_fields_come_and_go() {
    let trial = Trial::new("like-helm-fields", "./chart").await;
    trial.scene.workspace.chart("chart", include_str!("../fixtures/addons/changing.yaml"));
    trial
        .scene
        .workspace
        .chart("chart/charts/part", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: '{{ .Values.name }}'}}");
    let (first, second) = (json!({"extra": true, "part": {"name": "old"}}), json!({"part": {"name": "new"}}));
    trial.install_change_and_remove(&[first.clone(), second]).await;
    trial.take_over(&first).await;
}

/// Each `public-charts/NAME.tgz`, with the values of `NAME.json` if there is one: a list of those for each revision.
#[tokio::test]
#[ignore = "needs CTL_UPSTREAM_BIN"]
async fn public_charts() {
    let folder =
        std::fs::read_dir(needs::upstream_bin().join("public-charts")).unwrap().map(|entry| entry.unwrap().path());
    let charts = Vec::from_iter(folder.filter(|path| path.extension().is_some_and(|it| it == "tgz")));
    assert!(!charts.is_empty());
    for chart in charts {
        let values: Vec<Value> = match std::fs::read(Path::new(&chart).with_extension("json")) {
            Ok(text) => serde_json::from_slice(&text).unwrap(),
            Err(_) => vec![json!({}), json!({"global": {"trial": "changed"}})],
        };
        let name = format!("like-helm-{}", &ctl::files::sha256(chart.display().to_string())[..8]);
        let trial = Trial::new(&name, chart.to_str().unwrap()).await;
        trial.install_change_and_remove(&values).await;
        trial.take_over(&values[0]).await;
    }
}
