//! A chart's Helm release: taken over, handed back, changed by others, and killed at every write.

use ctl::{
    capi::Contract,
    files::sha256,
    k8s::Query,
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};

use crate::{
    addons::writes,
    support::{
        DeleteByName, apply,
        management::kill_after_write,
        names, needs,
        provider::{DESTROY, PROVISION, Scene},
        workspace::Finished,
    },
};

const CHART: &str = include_str!("../fixtures/addons/database.yaml");

/// The add-on `app` in the namespace `NAME-app` of the management cluster, where a proxy sees Helm's requests too.
struct App {
    scene: Scene,
    namespace: String,
}

impl App {
    async fn new(name: &str) -> Self {
        let mut scene = Scene::new(Contract::V1beta2, name).await;
        scene.workspace.add_helm();
        scene.supply_kubeconfig();
        scene.workspace.chart("chart", CHART);
        scene.configure("");
        Self { scene, namespace: format!("{name}-app") }
    }

    fn configure(&self, more: &str) {
        let addon = format!("name: app, target: management, namespace: {}, wait: false", self.namespace);
        self.scene.configure(&format!("addons: [{{{addon}, {more}}}]"));
    }

    async fn provision(&self, flags: &str) -> Finished {
        self.scene.workspace.run(&format!("{PROVISION} -v {flags}")).await
    }

    async fn deliver(&self, values: &str) -> Finished {
        self.configure(&format!("chart: chart, values: {{{values}}}"));
        self.provision("").await.expect(0, "")
    }

    async fn helm(&self, arguments: &str) -> String {
        self.scene.workspace.helm(&format!("{arguments} --namespace {}", self.namespace)).await
    }

    async fn revisions(&self) -> Vec<String> {
        let history: Vec<Value> = serde_json::from_str(&self.helm("history app -o json").await).unwrap();
        history.iter().map(|it| format!("{} {}", it["revision"], it["status"].as_str().unwrap())).collect()
    }

    async fn status(&self) -> Value {
        crate::addons::listed(&self.scene.workspace).await.pop().unwrap_or_default()
    }

    fn id(&self, kind: &str, name: &str) -> ObjectId {
        ObjectId::new(if kind == "Deployment" { "apps" } else { "" }, kind, &self.namespace, name)
    }

    async fn get(&self, kind: &str, name: &str) -> Object {
        self.scene.client.get(&self.id(kind, name)).await.unwrap().unwrap()
    }

    async fn all(&self, kind: &str) -> Vec<String> {
        names(&self.scene.client, Query::all("", kind).within(&self.namespace)).await
    }

    async fn password(&self) -> String {
        self.get("Secret", "login").await.secret_text("password").unwrap()
    }

    /// A pod restarts if and only if its template changes.
    async fn pods(&self) -> [Value; 2] {
        let template = async |name| self.get("Deployment", name).await["spec"]["template"].clone();
        [template("database").await, template("web").await]
    }

    async fn create_map(&self, name: &str) {
        let metadata = format!("{{name: {name}, namespace: {}}}", self.namespace);
        let map = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {metadata}, data: {{whose: theirs}}}}");
        self.scene.client.create(&ctl::manifest::parse(&map).unwrap()[0]).await.unwrap();
    }

    async fn assert_is_settled(&self) {
        assert_eq!(writes(&self.provision("").await.expect(0, "")), [""; 0]);
    }
}

#[tokio::test]
async fn helms_release_is_taken_over_after_an_approval_and_handed_back() {
    for is_server_side in [true, false] {
        let app = App::new(&format!("takeover-{is_server_side}")).await;
        let set = "settings.old=a,settings.dbPassword=from-before,maps={dropped},hooks.seed=pre-install";
        app.helm(&format!("install app ./chart --create-namespace --server-side={is_server_side} --set {set}")).await;
        let (password, pods) = (app.password().await, app.pods().await);

        app.configure("chart: chart, values: {settings: {new: b}}");
        app.provision("").await.expect(2, "takes the release over");
        app.scene.configure("");
        app.provision("").await.expect(0, "");
        app.configure("chart: chart, keep: true, values: {settings: {new: b}}");
        let refused = app.provision("").await.expect(2, "takes the release over");
        assert!(
            ["-  old: a", "+  new: b", "/dropped"].iter().all(|it| refused.stderr.contains(it)),
            "{}",
            refused.stderr
        );
        assert!(!refused.stderr.contains("from-before") && !refused.stderr.contains(&password));
        assert_eq!((writes(&refused), app.revisions().await), (vec![], vec!["1 deployed".into()]));

        app.provision("--yes").await.expect(0, "");
        assert_eq!(app.get("ConfigMap", "settings").await["data"], json!({"new": "b"}));
        assert_eq!(app.all("ConfigMap").await, ["seed", "settings"]);
        let [database, web] = app.pods().await;
        assert!(app.password().await == password && database == pods[0] && web != pods[1]);
        assert_eq!(app.revisions().await, ["1 superseded", "2 deployed"]);
        app.assert_is_settled().await;

        app.scene.configure("");
        app.provision("").await.expect(0, "the record of add-on app, whose objects stay");
        assert_eq!((app.status().await, app.password().await), (Value::Null, password));
        assert_eq!(app.get("Secret", "login").await.annotation("ctl.cluster.x-k8s.io/addon"), None);
        app.scene.workspace.ok(DESTROY).await;
        app.helm("upgrade app ./chart --set settings.new=c").await;
        assert_eq!(app.pods().await[0], database);
    }
}

#[tokio::test]
async fn drift_is_mended_without_a_revision_and_a_rollback_with_one() {
    let app = App::new("drift").await;
    let workspace = &app.scene.workspace;
    workspace.write("first.yaml", "settings: {a: first, b: first, c: first, d: '${cluster.name}'}");
    workspace.write("second.yaml", "settings: {b: second, c: second}");
    app.configure("chart: chart, valuesFiles: [first.yaml, second.yaml], values: {settings: {c: own}}");
    app.provision("").await.expect(0, "");
    let merged = json!({"a": "first", "b": "second", "c": "own", "d": "${cluster.name}"});
    assert_eq!(app.get("ConfigMap", "settings").await["data"], merged);

    let (client, password, pods) = (&app.scene.client, app.password().await, app.pods().await);
    client.patch(&app.id("ConfigMap", "settings"), &json!({"data": {"a": "edited"}})).await.unwrap();
    client.delete(&app.id("Secret", "login")).await.unwrap();
    assert_eq!(app.status().await["state"], "Drifted");
    app.provision("").await.expect(0, "");
    assert_eq!((app.password().await, app.pods().await), (password, pods.clone()));
    assert_eq!(app.get("ConfigMap", "settings").await["data"], merged);

    // A password that the chart has made up is the user's to change.
    client.patch(&app.id("Secret", "login"), &json!({"stringData": {"password": "by-hand"}})).await.unwrap();
    app.provision("").await.expect(0, "");
    let [database, web] = app.pods().await;
    assert!(app.password().await == "by-hand" && database != pods[0] && web == pods[1]);
    assert_eq!(app.revisions().await, ["1 deployed"]);
    app.assert_is_settled().await;

    app.deliver("maps: [second]").await;
    app.deliver("maps: [third]").await;
    app.helm("rollback app 2").await;
    let status = app.status().await;
    assert_eq!(
        ["state", "chart", "version", "revision"].map(|key| status[key].clone()),
        [json!("Drifted"), json!("chart"), json!("1.0.0"), json!(4)]
    );
    app.provision("").await.expect(0, "");
    assert_eq!(
        (app.all("ConfigMap").await, app.password().await),
        (vec!["settings".into(), "third".into()], "by-hand".into())
    );

    for count in 6..=11 {
        let run = app.deliver(&format!("count: {count}")).await;
        assert_eq!(run.stderr.contains("sh.helm.release.v1.app.v1 (add-on app: a release keeps"), count == 11);
    }
    assert_eq!(app.revisions().await.len(), 10);
}

#[tokio::test]
async fn what_a_chart_renders_only_once_stays_and_comes_back() {
    // With `site`, the chart does not render without a cluster.
    for site in [false, true] {
        let app = App::new(&format!("once-{site}")).await;
        app.scene.workspace.chart("chart", include_str!("../fixtures/addons/once.yaml"));
        let deliver = async |host: &str| app.deliver(&format!("site: {site}, host: {host}")).await;
        let texts = async || {
            let text = async |name, key| app.get("Secret", name).await.secret_text(key).unwrap();
            let url = text("login", "url").await.replace("@two", "@one");
            [url, text("login", "password").await, text("guarded", "password").await, text("filled", "token").await]
        };
        deliver("one").await;
        for (name, key) in [("guarded", "password"), ("filled", "token")] {
            app.scene.client.patch(&app.id("Secret", name), &json!({"stringData": {key: "by-hand"}})).await.unwrap();
        }
        let before = texts().await;
        deliver("one").await;
        assert_eq!(texts().await, before);

        app.scene.client.delete(&app.id("Secret", "login")).await.unwrap();
        deliver("two").await;
        assert!(app.get("Secret", "login").await.secret_text("url").unwrap().ends_with("@two/db"));
        app.scene.client.delete(&app.id("Secret", "guarded")).await.unwrap();
        assert_eq!(app.status().await["state"], "Drifted");
        deliver("two").await;
        assert_eq!(texts().await, before);
        app.assert_is_settled().await;
    }
}

#[tokio::test]
async fn crds_are_installed_from_a_rendered_file_and_upgraded_as_a_hook() {
    let app = App::new("crds").await;
    let crd = |kind: &str| {
        let widgets = include_str!("../fixtures/addons/widgets.yaml").replace("example.test", "crds.test");
        widgets.replace("widget", &kind.to_lowercase()).replace("Widget", kind)
    };
    let workspace = &app.scene.workspace;
    workspace.write("chart/crds/a.yaml", format!("---\n# Source: other/templates/a.yaml\n{}", crd("Dial")));
    let marks = "annotations: {helm.sh/hook: 'pre-install,pre-upgrade', size: '{{ .Values.size }}'}, name:";
    workspace.chart("chart", &crd("Knob").replacen("name:", marks, 1));
    app.deliver("size: small").await;
    app.deliver("size: large").await;
    let live = async |name| app.scene.client.get(&ObjectId::crd(name)).await.unwrap().unwrap();
    assert_eq!(live("knobs.crds.test").await.annotation("size"), Some("large"));
    assert_eq!(live("dials.crds.test").await.annotation("meta.helm.sh/release-name"), None);
    app.assert_is_settled().await;
}

#[tokio::test]
async fn an_object_beside_a_chart_may_be_of_a_kind_that_the_charts_templates_define() {
    let app = App::new("beside").await;
    let workspace = &app.scene.workspace;
    workspace.chart("chart", &include_str!("../fixtures/addons/widgets.yaml").replace("example.test", "beside.test"));
    workspace.write("widget.yaml", "{apiVersion: beside.test/v1, kind: Widget, metadata: {name: one}}");
    app.configure("chart: chart, manifests: [widget.yaml]");
    app.provision("").await.expect(0, "");
    app.assert_is_settled().await;
}

#[tokio::test]
async fn helm_is_kept_from_deleting_what_is_not_ours() {
    let app = App::new("spared").await;
    app.deliver("maps: [at-upgrade, at-removal, kept], hooks: {goodbye: pre-delete, gone: post-delete}").await;
    let replace = async |name| {
        app.scene.client.delete(&app.id("ConfigMap", name)).await.unwrap();
        app.create_map(name).await;
    };
    replace("at-upgrade").await;
    let keep = json!({"metadata": {"annotations": {"ctl.cluster.x-k8s.io/keep": "true"}}});
    app.scene.client.patch(&app.id("ConfigMap", "kept"), &keep).await.unwrap();
    app.create_map("hook").await;
    let of_another_release = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-install"}}});
    app.scene.client.patch(&app.id("ConfigMap", "hook"), &of_another_release).await.unwrap();
    app.configure("chart: chart, values: {hooks: {hook: pre-upgrade}}");
    assert_eq!(writes(&app.provision("").await.expect(6, "/hook is somebody else's")), [""; 0]);

    app.deliver("maps: [at-removal], hooks: {goodbye: pre-delete, gone: post-delete, hook: test}").await;
    assert_eq!(app.all("ConfigMap").await, ["at-removal", "at-upgrade", "hook", "kept", "settings"]);
    assert!(app.helm("get manifest app --revision 1").await.contains("at-upgrade"));

    replace("at-removal").await;
    app.create_map("goodbye").await;
    app.scene.configure("");
    app.provision("").await.expect(0, "a hook does not run");
    assert_eq!(app.all("ConfigMap").await, ["at-removal", "at-upgrade", "goodbye", "hook", "kept"]);
    assert_eq!(app.get("ConfigMap", "goodbye").await["data"]["whose"], "theirs");
    assert_eq!(app.all("Secret").await, [""; 0]);
}

#[tokio::test]
async fn a_kill_at_any_write_is_finished_by_the_next_run() {
    let app = App::new("killed").await;
    app.provision("").await.expect(0, "");
    let through_kills = async || {
        let (command, scene) = (format!("{PROVISION} --yes --lock-timeout 20s"), &app.scene);
        // Helm starts over each time, so each run is given more writes than the one before.
        let mut answered = 1;
        while kill_after_write(&scene.workspace, &scene.proxy, &command, answered).await.is_none() {
            answered += 1;
        }
        assert!(answered > 3);
    };
    let hooks = "hooks: {before: 'pre-install,pre-upgrade,pre-delete', after: 'post-install,post-upgrade,post-delete'}";
    app.configure(&format!("chart: chart, values: {{maps: [old], {hooks}}}"));
    through_kills().await;
    let (password, pods) = (app.password().await, app.pods().await);

    app.configure(&format!("chart: chart, values: {{maps: [new], settings: {{a: b}}, {hooks}}}"));
    through_kills().await;
    let [database, web] = app.pods().await;
    assert!(app.password().await == password && database == pods[0] && web != pods[1]);
    assert_eq!(app.all("ConfigMap").await, ["after", "before", "new", "settings"]);
    let revisions = app.revisions().await;
    assert!(
        revisions.last().unwrap().ends_with("deployed") && !revisions.concat().contains("pending"),
        "{revisions:?}"
    );
    app.assert_is_settled().await;

    app.scene.configure("");
    through_kills().await;
    assert_eq!([app.all("ConfigMap").await, app.all("Secret").await].concat(), [""; 0]);
}

#[tokio::test]
async fn a_release_follows_its_add_on_into_another_namespace_and_out_of_the_chart() {
    let mut app = App::new("former").await;
    app.deliver("").await;
    let first = std::mem::replace(&mut app.namespace, "former-other".into());
    app.configure("chart: chart");
    app.provision("--yes").await.expect(0, "sh.helm.release.v1.app.v1 (add-on app: the file no longer has it)");
    assert_eq!(names(&app.scene.client, Query::all("", "Secret").within(&first)).await, [""; 0]);
    assert_eq!(app.revisions().await, ["1 deployed"]);

    app.scene.workspace.write("plain.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}");
    app.configure("manifests: [plain.yaml]");
    app.provision("").await.expect(0, "");
    assert_eq!([app.all("ConfigMap").await, app.all("Secret").await].concat(), ["settings"]);
    assert_eq!(app.status().await["revision"], Value::Null);
}

const EARLIER_VALUES: &str = r#"{"hooks":{"goodbye":"pre-delete","seed":"pre-install,pre-upgrade"}}"#;

/// No hook runs, and no Secret or pod changes.
async fn assert_becomes_a_release(app: &App) {
    let state = async || (app.get("Secret", "login").await["data"].clone(), app.pods().await);
    let (before, seed) = (state().await, app.get("ConfigMap", "seed").await);
    app.configure(&format!("chart: chart, values: {EARLIER_VALUES}"));
    app.provision("").await.expect(0, "");
    assert_eq!((state().await, app.get("ConfigMap", "seed").await), (before, seed));
    assert_eq!(app.revisions().await, ["1 deployed"]);
    assert_eq!(app.all("Secret").await, ["login", "sh.helm.release.v1.app.v1"]);
    app.assert_is_settled().await;
    // The fields are Helm's now, so it can remove them.
    assert_eq!(app.get("Secret", "login").await.annotation("ctl.cluster.x-k8s.io/applied"), None);
}

async fn assert_runs_its_hook_at_the_removal(app: &App) {
    app.scene.configure("");
    let run = app.provision("").await.expect(0, "");
    assert!(writes(&run).iter().any(|it| it.starts_with("DELETE") && it.contains("/goodbye")), "{}", run.stderr);
    assert_eq!([app.all("ConfigMap").await, app.all("Secret").await].concat(), [""; 0]);
}

/// Leaves the add-on as record format 2 has a chart: applied like manifests, with its hooks for a removal in a Secret.
async fn in_format_2(name: &str) -> App {
    let app = App::new(name).await;
    let workspace = &app.scene.workspace;
    workspace.write("values.json", EARLIER_VALUES);
    let mut objects = ctl::manifest::parse(&app.helm("template app ./chart -f values.json").await).unwrap();
    let mut stored = Object::new("v1", "Secret", "", "ctl-delete-hooks.app");
    let mut goodbye = objects.remove(objects.iter().position(|object| object.name() == "goodbye").unwrap());
    goodbye.set(&["metadata", "namespace"], app.namespace.as_str());
    stored.set_secret_value("hooks.json", json!([goodbye]).to_string());
    objects.push(stored);
    workspace.write("applied.json", json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
    app.configure("manifests: [applied.json]");
    app.provision("").await.expect(0, "");

    let id = app.scene.id("ConfigMap", "demo-ctl.management.app");
    let record = app.scene.client.get(&id).await.unwrap().unwrap();
    let mut record: Value = serde_json::from_str(record["data"]["inventory.json"].as_str().unwrap()).unwrap();
    let of_chart = sha256(sha256(workspace.read("chart/Chart.yaml")) + &sha256(sha256(CHART)));
    record["release"] =
        json!({"digest": sha256(of_chart + EARLIER_VALUES), "isUpgrade": false, "finishedHooks": "all"});
    app.scene.client.patch(&id, &json!({"data": {"inventory.json": record.to_string()}})).await.unwrap();
    app
}

#[tokio::test]
async fn a_chart_in_record_format_2_becomes_a_release_or_is_removed_with_its_hooks() {
    let app = in_format_2("format-2").await;
    assert_becomes_a_release(&app).await;
    assert_runs_its_hook_at_the_removal(&app).await;
    assert_runs_its_hook_at_the_removal(&in_format_2("format-2-removed").await).await;
}

#[tokio::test]
#[ignore = "needs CTL_RELEASED_BIN"]
async fn a_chart_of_the_last_release_becomes_a_release_or_is_removed_with_its_hooks() {
    for (name, is_migrated) in [("released-chart", true), ("released-chart-removed", false)] {
        let app = App::new(name).await;
        app.configure(&format!("chart: chart, values: {EARLIER_VALUES}"));
        app.scene.workspace.ok_with(&needs::released_ctl(), PROVISION).await;
        if is_migrated {
            assert_becomes_a_release(&app).await;
        }
        assert_runs_its_hook_at_the_removal(&app).await;
    }
}

#[tokio::test]
async fn two_clusters_have_add_ons_of_one_name_in_one_namespace() {
    let (first, mut second) = (App::new("namesake-a").await, App::new("namesake-b").await);
    second.namespace.clone_from(&first.namespace);
    apply(&first.scene.client, "{apiVersion: v1, kind: Namespace, metadata: {name: namesake-a-app}}").await;
    for app in [&first, &second] {
        let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}-{{ .Values.of }}'}}";
        app.scene.workspace.chart("chart", map);
        app.deliver("of: '${cluster.namespace}'").await;
        app.assert_is_settled().await;
    }
    assert_eq!(first.helm("list --short").await, "app\ndemo-app\n");
    second.scene.workspace.ok(DESTROY).await;
    assert_eq!(
        (first.helm("list --short").await, first.all("ConfigMap").await),
        ("app\n".into(), vec!["app-namesake-a".into()])
    );
}
