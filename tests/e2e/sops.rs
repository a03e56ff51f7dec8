//! Secrets in git, with the real sops.

use ctl::capi::Contract;

use crate::support::{
    provider::{Cloud, PROVISION, Scene},
    sops::AgeKey,
    workspace::Workspace,
};

const MARK: &str = "planted-by-sops";

#[tokio::test]
#[ignore = "needs conda"]
async fn what_sops_decrypts_reaches_the_cluster_as_it_is_and_no_file_log_plan_or_archive() {
    let (mut scene, key) = (Scene::new(Contract::V1beta2, "sops").await, AgeKey::generate());
    scene.workspace.add_helm();
    scene.workspace.add_sops(&key);
    std::fs::create_dir(scene.workspace.path("tmp")).unwrap();
    scene.workspace.set("TMPDIR", scene.workspace.path("tmp").display());
    let workspace = &scene.workspace;
    scene.supply_kubeconfig();

    // ConfigMaps, since the values of a Secret are hidden whoever wrote them.
    let map = |name: &str, value: &str| {
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: '{name}'}}, data: {{value: '{value}'}}}}")
    };
    let write = async |turn: u8| {
        let secrets = format!("cloud: {{region.name: {MARK}-region-{turn}}}\ntoken: {MARK}-token-{turn}\n");
        workspace.write_encrypted("secrets.yaml", &secrets, &key, "").await;
        workspace
            .write_encrypted(
                "capi/own.yaml",
                &map("${CLUSTER_NAME}-own", &format!("{MARK}-$$-${{A}}-{turn}")),
                &key,
                "",
            )
            .await;
        workspace
            .write_encrypted(
                "addon.yaml",
                &map("of-addon", &format!("{MARK}-$$-{turn}")),
                &key,
                "--encrypted-regex ^data$",
            )
            .await;
        workspace.write_encrypted("values.yaml", &format!("password: {MARK}-values-{turn}\n"), &key, "").await;
    };
    workspace.chart("chart", &map("of-chart", "{{ .Values.password }} {{ .Values.token }}"));
    scene.configure(
        "variables: {REGION: {fromSops: {file: secrets.yaml, key: cloud.region.name}}}
addons:
  - {name: plain, target: management, manifests: [addon.yaml]}
  - {name: chart, target: management, chart: chart, valuesFiles: [values.yaml], values: {token: {fromSops: {file: secrets.yaml, key: token}}}}",
    );

    let mut said = String::new();
    let mut run = async |command: &str, code| {
        let run = workspace.run(&format!("{command} -v")).await.expect(code, "");
        said += &(run.stdout + &run.stderr);
    };
    for turn in [1, 2] {
        write(turn).await;
        run(&format!("{PROVISION} --diff --save-plan plan.json --markdown plan-{turn}.md -o json"), 0).await;
        run(&format!("{PROVISION} --plan plan.json"), 0).await;
    }
    let value = async |name| scene.get("ConfigMap", name).await.unwrap().text("/data/value").replace(MARK, "M");
    assert_eq!(
        [value("demo-own").await, value("of-addon").await, value("of-chart").await],
        ["M-$$-${A}-2", "M-$$-2", "M-values-2 M-token-2"]
    );
    assert_eq!(scene.get("FakeCluster", "demo").await.unwrap().text("/spec/region"), format!("{MARK}-region-2"));

    run("config view -f install-config.yaml", 0).await;
    run("gather -f install-config.yaml --write-to by-file.tar.gz", 0).await;
    run("gather demo -n sops --dir elsewhere --write-to by-name.tar.gz", 0).await;
    scene.provider.direct(|script| script.machines = Cloud::Fails);
    crate::support::eventually("it fails", async || {
        scene.get("Machine", "demo-master-0").await.unwrap().has("/status/deprecated")
    })
    .await;
    run(PROVISION, 5).await;
    workspace.write("said", said);
    assert!(
        workspace.path("clusters/demo/gather.tar.gz").exists() && workspace.read("plan-2.md").contains("(changed)")
    );
    assert_eq!(workspace.files_with(MARK).await, "");

    // A teardown needs no key.
    scene.workspace.set("SOPS_AGE_KEY", AgeKey::generate().private);
    scene.workspace.ok("destroy -f install-config.yaml --yes").await;
}

#[tokio::test]
#[ignore = "needs conda"]
async fn each_way_to_fail_names_its_line_and_remedy() {
    let (mut workspace, key) = (Workspace::new(), AgeKey::generate());
    let validate = async |workspace: &Workspace, place: &str, expected: &str| {
        let head = "apiVersion: v1\nmetadata: {name: demo}\nplatform: {local: {}}";
        workspace.write("c.yaml", format!("{head}\nbootstrapData: {{master: {{fromSops: {place}}}}}"));
        workspace
            .run("validate -f c.yaml")
            .await
            .expect(3, "c.yaml:4: bootstrapData.master.fromSops")
            .expect(3, expected);
    };
    workspace.write("plain.yaml", "token: a");
    validate(&workspace, "{file: plain.yaml, key: token}", "sops is not on PATH").await;
    workspace.add_sops(&key);
    workspace.write_encrypted("ours.yaml", "token: a\nall: {b: c}", &key, "").await;
    workspace.write_encrypted("theirs.yaml", "token: a", &AgeKey::generate(), "").await;
    for (place, expected) in [
        ("{file: plain.yaml, key: token}", "sops has not encrypted it"),
        ("{file: absent.yaml, key: token}", "absent.yaml is no file"),
        ("{file: theirs.yaml, key: token}", "cannot decrypt theirs.yaml"),
        ("{file: ours.yaml, key: tokne}", "did you mean `token`?"),
        ("{file: ours.yaml, key: all}", "name one value in it"),
        ("{file: ours.yaml}", "key: missing"),
    ] {
        validate(&workspace, place, expected).await;
    }
}
