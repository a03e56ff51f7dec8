//! Random plans, with other people's objects planted around them.

use std::collections::{BTreeMap, BTreeSet};

use ctl::{
    capi::{self, Contract},
    k8s::Query,
    manifest::{Object, ObjectId},
};

use crate::{
    ownership::kinds_in_two_versions,
    support::{
        DeleteByName, apply, is_exhaustive,
        provider::{DESTROY, FAKE, PROVISION, Scene},
    },
};

const GROUP: &str = "foreign.example";
const KINDS: [(&str, &str); 4] =
    [("v1", "ConfigMap"), ("v1", "Secret"), ("foreign.example/v1", "Widget"), ("foreign.example/v1alpha1", "Gadget")];

struct Trial {
    scene: Scene,
    random: fastrand::Rng,
    of_manifests: Vec<Object>,
    of_addon: Vec<Object>,
    /// As they were planted.
    foreign: Vec<Object>,
}

fn with_content(mut object: Object, content: &str) -> Object {
    match object.kind() {
        "Secret" => object.set_secret_value("key", content),
        _ => object.set(&["data", "key"], content),
    }
    object
}

impl Trial {
    async fn new(seed: u64) -> Self {
        let scene = Scene::new(Contract::V1beta2, &format!("foreign-{seed}")).await;
        apply(&scene.client, &kinds_in_two_versions(GROUP)).await;
        scene.supply_kubeconfig();
        let random = fastrand::Rng::with_seed(seed);
        let mut trial = Self { scene, random, of_manifests: Vec::new(), of_addon: Vec::new(), foreign: Vec::new() };
        trial.of_manifests = Vec::from_iter((0..4).map(|at| trial.any_object(&format!("own-{at}"))));
        trial.of_addon = Vec::from_iter((0..4).map(|at| trial.any_object(&format!("addon-{at}"))));
        trial
    }

    fn any_object(&mut self, name: &str) -> Object {
        let (api_version, kind) = self.random.choice(KINDS).unwrap();
        with_content(Object::new(api_version, kind, &self.scene.namespace, name), "ours")
    }

    fn write_files(&self) {
        let text = |objects: &[Object]| String::from_iter(objects.iter().map(|object| format!("---\n{}\n", **object)));
        let nothing_else = "{apiVersion: v1, kind: ConfigMap, metadata: {name: always}}\n";
        self.scene.workspace.write("capi/random.yaml", format!("{nothing_else}{}", text(&self.of_manifests)));
        self.scene.workspace.write("addon.yaml", text(&self.of_addon));
        let addon = "addons: [{name: a, target: management, manifests: [addon.yaml]}]";
        self.scene.configure(if self.of_addon.is_empty() { "" } else { addon });
    }

    async fn plant(&mut self, object: Object) {
        self.scene.client.create(&object).await.unwrap();
        self.foreign.push(self.scene.client.get_like(&object).await.unwrap().unwrap());
    }

    /// Some of ours, taken at random.
    fn some(&mut self) -> Vec<Object> {
        self.of_manifests.iter().chain(&self.of_addon).filter(|_| self.random.u8(..4) == 0).cloned().collect()
    }

    /// Plants an object under the name of one of ours. One with other content must stop a run, and leaves the files.
    async fn take_the_name_of(&mut self, ours: Object) {
        if self.random.bool() {
            return self.plant(ours).await;
        }
        self.plant(with_content(ours.clone(), "theirs")).await;
        self.write_files();
        let before = self.everything().await;
        let run = self.scene.workspace.run(&format!("{PROVISION} --yes")).await;
        assert!(run.code != Some(0) && run.stderr.contains(&format!("{} is ", ours.id())), "{}", run.stderr);
        // An add-on can be rendered only for a cluster that exists.
        if self.of_manifests.contains(&ours) || before.values().any(|object| object.kind() == "Cluster") {
            assert!(before.keys().eq(self.everything().await.keys()), "a conflict comes before the first write");
        }
        self.of_manifests.retain(|object| object.id() != ours.id());
        self.of_addon.retain(|object| object.id() != ours.id());
    }

    /// By UID.
    async fn everything(&self) -> BTreeMap<String, Object> {
        let of_cluster =
            [(capi::GROUP, "Cluster"), (capi::GROUP, "Machine"), (FAKE, "FakeCluster"), (FAKE, "FakeMachine")];
        let queries = KINDS
            .iter()
            .map(|(version, kind)| Query::all(version.rsplit_once('/').unwrap_or_default().0, kind).at(version));
        let queries = queries.chain(of_cluster.map(|(group, kind)| Query::all(group, kind)));
        let namespace = Query::one(&ObjectId::namespace(&self.scene.namespace));
        let queries = Vec::from_iter(queries.map(|query| query.within(&self.scene.namespace)).chain([namespace]));
        let seen = self.scene.client.snapshot(&queries).await.unwrap();
        seen.all().map(|object| (object.uid().to_owned(), object.clone())).collect()
    }

    async fn run_as_planned(&self, command: &str) {
        self.write_files();
        let planned = self.scene.workspace.ok(&format!("{command} --dry-run -o json")).await.json();
        let before = self.everything().await;
        let done = self.scene.workspace.ok(&format!("{command} -o json")).await.json();
        let after = self.everything().await;

        let context = format!("`{command}` in {}", self.scene.namespace);
        assert_eq!(done["deletions"], planned["deletions"], "{context}");
        let listed = planned["deletions"].as_array().unwrap().iter().filter(|deletion| !deletion["object"].is_null());
        let listed = BTreeSet::from_iter(listed.map(|deletion| before[deletion["uid"].as_str().unwrap()].id()));
        let gone = before.iter().filter(|(uid, _)| !after.contains_key(*uid)).map(|(_, object)| object.id());
        assert_eq!(BTreeSet::from_iter(gone), listed, "{context}");
        for planted in &self.foreign {
            assert_eq!(after.get(planted.uid()).map(|live| &**live), Some(&**planted), "{context}");
        }
    }
}

#[tokio::test]
async fn nothing_foreign_is_touched_and_what_goes_is_what_the_dry_run_listed() {
    for seed in 0..if is_exhaustive() { 40 } else { 8 } {
        let mut trial = Trial::new(seed).await;
        let (client, provision) = (trial.scene.client.clone(), format!("{PROVISION} --yes"));
        // Otherwise the namespace is ours, and goes unless something is planted in it later.
        if trial.random.bool() {
            trial.plant(Object::new("v1", "Namespace", "", &trial.scene.namespace)).await;
            for ours in trial.some() {
                trial.take_the_name_of(ours).await;
            }
        }
        trial.run_as_planned(&provision).await;

        for at in 0..trial.random.usize(..3) {
            let mut neighbour = trial.any_object(&format!("neighbour-{at}"));
            neighbour.set_label("app", "theirs");
            trial.plant(neighbour).await;
        }
        for ours in trial.some() {
            if trial.foreign.iter().all(|planted| planted.id() != ours.id()) {
                client.delete(&ours.id()).await.unwrap();
                trial.take_the_name_of(ours).await;
            }
        }
        trial.of_addon.retain(|_| trial.random.bool());
        trial.of_manifests.retain(|_| trial.random.bool());
        trial.run_as_planned(&provision).await;

        // A copy has all our marks, and only its UID tells it apart.
        for ours in trial.some() {
            if trial.foreign.iter().all(|planted| planted.id() != ours.id()) {
                let copy = client.get_like(&ours).await.unwrap().unwrap().without_server_fields();
                client.delete(&ours.id()).await.unwrap();
                trial.plant(copy).await;
            }
        }
        trial.run_as_planned(DESTROY).await;
        let is_foreign = |object: &Object| trial.foreign.iter().any(|planted| planted.uid() == object.uid());
        let left = trial.everything().await.into_values().filter(|it| !is_foreign(it) && it.kind() != "Namespace");
        assert_eq!(Vec::from_iter(left), [], "seed {seed}");
    }
}
