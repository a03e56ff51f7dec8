//! The pipelines of `examples/fleet`, against MinIO and real API servers, with a fresh directory for each job.
//!
//! Only the cloud is a stand-in. One cluster is on the embedded plane, or with `CTL_TEST_EXHAUSTIVE` all nine.

use std::{collections::BTreeMap, path::Path, time::Duration};

use ctl::{capi::Contract, manifest::ObjectId, yaml};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::support::{
    is_exhaustive,
    minio::Minio,
    provider::{self, Provider, Scene},
    proxy::Proxy,
    server::{Server, live_client_for},
    sops::AgeKey,
    workspace::{Finished, Running, Workspace},
};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fleet");
const NAMESPACE: &str = "fleet-example";
const FLEET: &str = "-f fleet --recursive";
const SECRET: &str = "planted-in-the-fleet";

fn names(stages: &[&str]) -> Vec<String> {
    stages.iter().flat_map(|stage| ["ap", "eu", "us"].map(|region| format!("{stage}-{region}"))).collect()
}

fn example(file: &str) -> Value {
    yaml::from_str(&std::fs::read_to_string(Path::new(EXAMPLE).join(file)).unwrap()).unwrap()
}

/// What a job of the GitHub workflow has `ctl` do.
fn commands_of(job: &str) -> Vec<String> {
    let workflow = example("github-actions.yaml");
    let lines = workflow["jobs"][job]["steps"].as_array().unwrap().iter().filter_map(|step| step["run"].as_str());
    lines.filter(|line| line.starts_with("ctl ") || line.starts_with("./")).map(str::to_owned).collect()
}

fn copy(from: &Path, to: &Workspace) {
    assert!(
        std::process::Command::new("cp").arg("-r").arg(from.join(".")).arg(to.path("")).status().unwrap().success()
    );
}

struct Company {
    /// Its folder is the repository.
    scene: Scene,
    minio: Minio,
    key: AgeKey,
    /// Each cluster's API, all of which lead to one server.
    apis: BTreeMap<String, Proxy>,
    server: Server,
}

impl Company {
    async fn start() -> Self {
        let (scene, server) = (Scene::new(Contract::V1beta2, NAMESPACE).await, Server::start("fleet-example"));
        let mut company =
            Self { scene, minio: Minio::start().await, key: AgeKey::generate(), apis: BTreeMap::new(), server };
        company.scene.workspace.add_sops(&company.key);
        let repository = &company.scene.workspace;
        copy(EXAMPLE.as_ref(), repository);
        ["install-config.yaml", "capi/master-0.yaml"]
            .iter()
            .for_each(|file| std::fs::remove_file(repository.path(file)).unwrap());
        repository.write("capi/cluster.yaml", repository.read("capi/cluster.yaml").replace("REGION", "FAKE_REGION"));
        repository.write(
            "capi/kubeconfig.yaml",
            "{apiVersion: v1, kind: Secret, metadata: {name: '${CLUSTER_NAME}-kubeconfig'}, data: {value: '${API}'}}",
        );
        repository.write(
            "crds.json",
            json!({"apiVersion": "v1", "kind": "List", "items": provider::crds(Contract::V1beta2)}).to_string(),
        );
        repository.write_encrypted("secrets.sops.yaml", &format!("password: {SECRET}"), &company.key, "").await;
        repository.write("base/common.yaml", repository.read("base/common.yaml").replace("my-bucket", "bucket"));
        repository.write(
            "base/fake.yaml",
            format!(
                "{{extends: [common.yaml], metadata: {{namespace: {NAMESPACE}}}, management: cluster, manifests: [../capi],
                  variables: {{CLOUD_PASSWORD: {{fromSops: {{file: ../secrets.sops.yaml, key: password}}}}}}}}"
            ),
        );
        for name in names(&["dev", "staging", "prod"]) {
            use base64::prelude::{BASE64_STANDARD, Engine};
            let api = Proxy::start(&company.server.kubeconfig).await;
            let file = format!("fleet/{}.yaml", name.replace('-', "/"));
            let mut text = repository.read(&file).replace("aws", "fake");
            text += &format!("variables: {{API: {}}}\n", BASE64_STANDARD.encode(api.kubeconfig()));
            if name == "dev-eu" || is_exhaustive() {
                text += "management: embedded\nmanifests: [../../capi, ../../crds.json]\n";
            }
            repository.write(&file, text);
            company.apis.insert(name, api);
        }
        company
    }

    /// A fresh checkout, with only the pipeline's variables.
    fn runner(&self) -> Workspace {
        let mut runner = Workspace::new().with_programs();
        for part in ["base", "fleet", "addons", "capi", "crds.json", "secrets.sops.yaml", "provision.sh", ".kube"] {
            let copied = std::process::Command::new("cp")
                .arg("-r")
                .arg(self.scene.workspace.path(part))
                .arg(runner.path(""))
                .status();
            assert!(copied.unwrap().success());
        }
        runner.link(&runner.binary);
        runner.add_sops(&self.key);
        self.minio.introduce_to(&mut runner);
        std::fs::create_dir(runner.path("tmp")).unwrap();
        runner.set("TMPDIR", runner.path("tmp").display());
        runner.set("CTL_AGE_KEY", &self.key.private);
        runner.set("SOAK", "1s");
        runner.patience *= 3;
        runner
    }

    async fn plan(&self) -> Workspace {
        let runner = self.runner();
        job(&runner, "plan").await.expect(0, "");
        runner
    }

    fn runner_with_plan(&self, planner: &Workspace) -> Workspace {
        let runner = self.runner();
        runner.write("plan.json", planner.read("plan.json"));
        runner
    }

    /// The clusters whose API or objects have had a write since the last call.
    fn take_written(&self) -> Vec<String> {
        let paths = |proxy: &Proxy| {
            let writes = Vec::from_iter(proxy.calls().into_iter().filter(|call| call.is_write()).map(|call| call.path));
            proxy.take_writes();
            writes
        };
        let others = paths(&self.scene.proxy);
        let is_written =
            |name: &String| !paths(&self.apis[name]).is_empty() || others.iter().any(|path| path.contains(name));
        self.apis.keys().filter(|name| is_written(name)).cloned().collect()
    }

    async fn log_level(&self, cluster: &str) -> String {
        let id = ObjectId::new("", "ConfigMap", "kube-system", &format!("{cluster}-settings"));
        self.server.client().await.get(&id).await.unwrap().unwrap().text("/data/logLevel").into()
    }
}

fn start(runner: &Workspace, job: &str) -> Running {
    let mut shell = runner.command("bash".as_ref());
    Running::start(shell.args(["-ec", &commands_of(job).join("\n")]).process_group(0)).with_patience(runner.patience)
}

/// Meanwhile it plays the cloud's provider on each embedded plane that runs.
async fn with_provider<T>(runner: &Workspace, work: impl Future<Output = T>) -> T {
    let provide = async {
        loop {
            for name in names(&["dev", "staging", "prod"]) {
                if let Some(client) = live_client_for(&runner.path(&format!("clusters/{name}/plane/kubeconfig"))).await
                {
                    let pass = Provider::pass_once(&client, NAMESPACE, |_| true);
                    let _ = tokio::time::timeout(Duration::from_secs(5), pass).await;
                }
            }
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
    };
    tokio::select! { done = work => done, never = provide => never }
}

async fn job(runner: &Workspace, name: &str) -> Finished {
    let finished = with_provider(runner, start(runner, name).finish()).await;
    runner.write("job.log", format!("{}{}", finished.stdout, finished.stderr));
    assert_eq!(runner.files_with(SECRET).await, "");
    finished
}

fn with(result: &Value, key: &str, value: Value) -> Vec<String> {
    let matching = result["clusters"].as_array().unwrap().iter().filter(|cluster| cluster[key] == value);
    matching.map(|cluster| cluster["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
#[ignore = "needs conda"]
async fn its_pipelines_roll_an_edit_out_in_waves_stop_at_a_broken_add_on_and_finish_after_a_kill() {
    let company = Company::start().await;
    let repository = &company.scene.workspace;
    job(&company.runner_with_plan(&company.plan().await), "apply").await.expect(0, "");
    assert_eq!(company.take_written().len(), 9);

    repository.write("addons/debug.yaml", repository.read("addons/settings.yaml").replace("info", "debug"));
    let edit = "addons: [{name: settings, manifests: [../addons/debug.yaml]}]";
    repository.write("base/staging.yaml", repository.read("base/staging.yaml") + edit);
    let planner = company.plan().await;
    let comment = planner.read("plan.md");
    assert!(
        comment.contains("| staging | staging-ap, staging-eu, staging-us | would change: add-on settings |"),
        "{comment}"
    );
    assert_eq!(
        (comment.matches("<details>").count(), comment.matches("+  logLevel: debug").count()),
        (1, 1),
        "{comment}"
    );
    let runner = company.runner_with_plan(&planner);
    job(&runner, "apply").await.expect(0, "");
    assert_eq!(with(&runner.json("result.json"), "changes", json!("add-on settings")), names(&["staging"]));
    assert_eq!(company.take_written(), names(&["staging"]));
    assert_eq!([company.log_level("staging-us").await, company.log_level("prod-us").await], ["debug", "info"]);

    let add_quota = |amount: &str| {
        let quota = format!(
            "{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: '${{cluster.name}}'}}, spec: {{hard: {{pods: '{amount}'}}}}}}"
        );
        repository.write("addons/quota.yaml", quota);
    };
    add_quota("-1");
    repository.write(
        "base/common.yaml",
        repository.read("base/common.yaml") + "  - {name: quota, manifests: [../addons/quota.yaml]}\n",
    );
    let runner = company.runner_with_plan(&company.plan().await);
    company.minio.proxy.take_writes();
    assert_ne!(job(&runner, "apply").await.code, Some(0));
    assert_eq!(runner.json("result.json")["notTouched"], json!(names(&["staging", "prod"])));
    assert!(
        company.minio.proxy.calls().iter().all(|call| !call.is_write() || call.path.contains("/dev-")),
        "not even a lock"
    );
    assert_eq!(company.take_written(), names(&["dev"]));

    add_quota("100");
    let planner = company.plan().await;
    let killed = company.runner_with_plan(&planner);
    let mut run = start(&killed, "apply");
    with_provider(&killed, run.until_it_says("staging-eu: Deliver quota")).await;
    kill_process_group(Pid::from_raw(run.pid().try_into().unwrap()).unwrap(), Signal::KILL).unwrap();
    run.finish().await;
    job(&company.runner_with_plan(&planner), "apply").await.expect(0, "");
    company.runner().ok(&format!("provision {FLEET} --diff --exit-code")).await;

    std::fs::remove_file(repository.path("fleet/dev/us.yaml")).unwrap();
    let nightly = job(&company.runner(), "nightly").await.expect(0, "s3://bucket/clusters/dev-us holds its state");
    assert_eq!(
        (nightly.stdout.matches("backed up").count(), nightly.stdout.matches(" healthy").count()),
        (8, 8),
        "{}",
        nightly.stdout
    );
    company.minio.assert_it_hides(SECRET).await;
    assert_each_command_takes_the_fleet(&company).await;
}

/// For one cluster on each kind of plane.
async fn assert_each_command_takes_the_fleet(company: &Company) {
    for command in
        ["get clusters", "get addons", "describe cluster", "certs check", "backup verify", "hibernate", "wake"]
    {
        let runner = company.runner();
        let line = format!("{command} -f fleet/dev -l region!=us -o json");
        let result = with_provider(&runner, runner.ok(&line)).await.json();
        let found = result["clusters"].as_array().unwrap().iter().map(|cluster| &cluster["name"]);
        assert_eq!(Vec::from_iter(found), ["dev-ap", "dev-eu"], "{command}");
        // The other stages are in the bucket too, and their files are only outside this folder.
        let here = result["leftBehind"].as_array().unwrap().iter().filter(|id| id["namespace"] == NAMESPACE);
        assert_eq!(Vec::from_iter(here.map(|id| &id["name"])), ["dev-us"], "{command}");
    }
    let kubeconfig: Value = yaml::from_str(&company.runner().ok("get kubeconfig -f fleet/dev").await.stdout).unwrap();
    let contexts = kubeconfig["contexts"].as_array().unwrap().iter().map(|context| &context["name"]);
    assert_eq!(Vec::from_iter(contexts), ["dev-ap", "dev-eu"]);
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn it_has_nine_short_valid_files_and_the_same_commands_for_gitlab() {
    let gitlab = example("gitlab-ci.yaml");
    let of_gitlab = ["plan", "apply", "backup", "status"].map(|job| gitlab[job]["script"].as_str().unwrap());
    assert_eq!(["plan", "apply", "nightly"].map(commands_of).concat(), of_gitlab);

    let mut workspace = Workspace::new();
    workspace.know_clouds(&[]);
    copy(EXAMPLE.as_ref(), &workspace);
    // Their charts would have to be downloaded.
    workspace.write("base/aws.yaml", workspace.read("base/aws.yaml").split("addons:").next().unwrap());
    let result = workspace.ok("validate -f . --recursive -o json").await.json();
    assert_eq!(with(&result, "ok", json!(true)), names(&["dev", "prod", "staging"]));
    for cluster in result["clusters"].as_array().unwrap() {
        assert!(workspace.read(cluster["file"].as_str().unwrap()).lines().count() < 8);
    }
    let view = workspace.ok("config view -f fleet/prod/eu.yaml -o json").await.json();
    assert_eq!(view["config"]["backup"], json!({"to": "s3://my-bucket/backups", "keep": 30, "maxAge": "26h"}));
    assert_eq!(
        ["backup.keep", "backup.to"].map(|path| &view["origins"][path]),
        ["base/prod.yaml:6", "base/common.yaml:6"]
    );
}
