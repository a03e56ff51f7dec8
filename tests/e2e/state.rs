//! Remote state, against a real MinIO and the embedded plane.

use std::time::Duration;

use ctl::{capi::Contract, k8s::Client, manifest::ObjectId};
use object_store::ObjectStoreExt;
use rustix::process::Signal;
use serde_json::json;

use crate::support::{
    minio::Minio,
    promise::keep_shape,
    provider::{self, DESTROY, PROVISION, Provider},
    server::client_for,
    workspace::{Running, Workspace},
};

const SECRET: &str = "planted-cloud-password";
const STATE: &str = "state: s3://bucket/demo";
const HELD: &str = "hooks: {preProvision: [./hook, preProvision]}";

/// A runner with no kubeconfig, and manifests that bring their own CRDs.
pub fn runner(minio: &Minio, more: &str) -> Workspace {
    let mut workspace = Workspace::new().with_programs();
    minio.introduce_to(&mut workspace);
    workspace.set("CLOUD_PASSWORD", SECRET);
    provider::write_cluster(&workspace, Contract::V1beta2);
    provider::configure(&workspace, "default", more);
    workspace.write(
        "capi/crds.json",
        json!({"apiVersion": "v1", "kind": "List", "items": provider::crds(Contract::V1beta2)}).to_string(),
    );
    workspace
}

fn with_passphrase(minio: &Minio, more: &str) -> Workspace {
    let mut workspace = runner(minio, more);
    workspace.set("CTL_PASSPHRASE", "correct horse\n");
    workspace
}

/// Starts a command, and a provider on its plane.
pub async fn start(workspace: &Workspace, command: &str) -> (Running, Client, Provider) {
    let mut run = workspace.spawn(command);
    run.until_it_says("Start the embedded plane: done").await;
    let connect = async || client_for(&workspace.path("clusters/demo/plane/kubeconfig")).await;
    connect().await.converge_all(&provider::crds(Contract::V1beta2)).await.unwrap();
    let client = connect().await;
    let provider = Provider::start(&client, Contract::V1beta2, "default");
    (run, client, provider)
}

pub async fn ok(workspace: &Workspace, command: &str) -> serde_json::Value {
    let (mut run, _, provider) = start(workspace, &format!("{command} -o json")).await;
    let result = run.finish().await.expect(0, "").json();
    provider.stop();
    result
}

async fn held(workspace: &Workspace) -> Running {
    workspace.write("hold-preProvision", "");
    let mut run = workspace.spawn(PROVISION);
    run.until_it_says("Run hook preProvision").await;
    run
}

#[tokio::test]
#[ignore = "needs conda"]
async fn what_a_provider_has_seen_outlives_the_runner_and_another_finishes_and_destroys_it() {
    let minio = Minio::start().await;
    let (first, id) =
        (with_passphrase(&minio, STATE), ObjectId::new(provider::FAKE, "FakeMachine", "default", "demo-master-0"));
    let (run, client, provider) = start(&first, PROVISION).await;
    let seen = |seen: &ctl::k8s::Snapshot| seen.get(&id).is_none().then(String::new);
    client.until_clear([ctl::k8s::Query::one(&id)], seen).await.unwrap();
    let uid = client.get(&id).await.unwrap().unwrap().uid().to_owned();
    run.signal(Signal::KILL).await;
    provider.stop();
    drop(first);

    // The kill may come before or after the first Machine, so only another one is certain to be in the summary.
    let grown = || {
        let workspace = with_passphrase(&minio, STATE);
        provider::write_machine(&workspace, Contract::V1beta2, "master-1", "master");
        workspace
    };
    let second = grown();
    keep_shape("provision with remote state", &ok(&second, PROVISION).await);
    assert!(second.read("clusters/demo/manifests/FakeMachine-default-demo-master-0.yaml").contains(&uid));
    minio.assert_it_hides(SECRET).await;
    let mut grep = second.command("grep".as_ref());
    let found = Running::start(grep.args(["-rlE", &format!("PRIVATE KEY|client-key-data|{SECRET}"), "clusters"]))
        .finish()
        .await;
    assert_eq!(found.stdout, "clusters/demo/auth/kubeconfig\n");

    let (third, before) = (grown(), minio.names().await);
    let lock = minio.read("demo/lock.json").await;
    assert!(third.ok(&format!("{PROVISION} --diff --exit-code")).await.stdout.is_empty());
    let kubeconfig = third.ok("get kubeconfig --state s3://bucket/demo").await.stdout;
    assert_eq!(kubeconfig, second.read("clusters/demo/auth/kubeconfig"));
    assert_eq!((minio.names().await, minio.read("demo/lock.json").await), (before.clone(), lock));
    assert!(!third.path("clusters").exists());

    let mistyped = with_passphrase(&minio, "state: s3://bucket/dmeo\nmanagement: embedded").ok(DESTROY).await;
    assert!(mistyped.stdout.contains("no record of cluster demo in clusters/demo or s3://bucket/dmeo"), "{mistyped:?}");
    assert!(mistyped.stdout.contains("has not looked at the cloud"));
    third.ok("destroy --state s3://bucket/demo --dry-run --save-plan plan.json").await;
    assert_eq!(ok(&third, "destroy --state s3://bucket/demo --plan plan.json").await["found"], true);
    let after = minio.names().await;
    assert!(before.iter().all(|name| after.contains(name)), "earlier versions stay");
    // Its own directory still has the cluster, and the state knows better.
    assert_eq!(second.ok("destroy --dir clusters/demo --yes -o json").await.json()["found"], false);
}

#[tokio::test]
#[ignore = "needs conda"]
async fn of_two_runners_one_exits_9_and_one_that_loses_the_lock_stops() {
    let mut minio = Minio::start().await;
    let runners = [(); 2].map(|()| with_passphrase(&minio, &format!("{STATE}\n{HELD}")));
    runners.iter().for_each(|runner| runner.write("hold-preProvision", ""));
    let [mut one, mut other] = runners.each_ref().map(|runner| runner.spawn(PROVISION));
    let (loser, is_first) = tokio::select! { it = one.finish() => (it, true), it = other.finish() => (it, false) };
    loser.expect(9, "another ctl holds s3://bucket/demo: `ctl provision` as process");
    let mut winner = if is_first { other } else { one };
    winner.until_it_says("Run hook preProvision").await;

    // As a runner on another host would leave it, which then vanishes.
    let taken = json!({"formatVersion": 1, "generation": 7, "holder": "another", "process": "elsewhere 1", "renewed": "2999-01-01T00:00:00Z"});
    minio.write("demo/lock.json", taken.to_string()).await;
    winner.finish().await.expect(9, "another run has taken the lock");
    assert!(runners.iter().all(|runner| runner.processes().is_empty()));

    let mut next = held(&runners[0]).await;
    assert!(minio.names().await.iter().any(|name| name.starts_with("demo/versions/00000008/")));
    minio.stop().await;
    let code = tokio::time::timeout(Duration::from_secs(120), next.finish()).await.unwrap().code;
    assert!(matches!(code, Some(8 | 9)), "{code:?}");
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_directory_moves_into_a_bucket_for_two_recipients_and_no_wrong_key_or_place_gets_at_it() {
    let (minio, keys) = (Minio::start().await, [(); 2].map(|()| age::pq::Identity::generate()));
    let private = |index: usize| age::secrecy::ExposeSecret::expose_secret(&keys[index].to_string()).to_owned();
    let mut owner = runner(&minio, "");
    ok(&owner, PROVISION).await;
    let with_state = format!("{PROVISION} --state s3://bucket/demo");
    owner
        .run(&with_state)
        .await
        .expect(3, "set CTL_PASSPHRASE or CTL_AGE_KEY, give --recipient, or pass --unencrypted");
    owner.run(&format!("{PROVISION} --state s3://absent/demo")).await.expect(8, "check that the bucket exists");
    let recipients = keys.each_ref().map(|key| key.to_public().to_string());
    provider::configure(
        &owner,
        "default",
        &format!("state: {}", json!({"url": "s3://bucket/demo", "recipients": recipients})),
    );
    assert_eq!(ok(&owner, PROVISION).await["changed"], false);
    minio.assert_it_hides(SECRET).await;
    owner
        .run(&format!("{PROVISION} --state s3://bucket/other"))
        .await
        .expect(3, "is a copy of the state in s3://bucket/demo");
    owner.run("plane up --dir clusters/demo").await.expect(3, "runs only for the length of a command");

    let mut other = with_passphrase(&minio, "");
    other.run(&with_state).await.expect(3, "put the private key in CTL_AGE_KEY");
    other.set("CTL_AGE_KEY", age::secrecy::ExposeSecret::expose_secret(&age::pq::Identity::generate().to_string()));
    other.run(&with_state).await.expect(3, "the private key is not the one that it was encrypted with");
    other.write("key.txt", format!("\u{feff}# created: today\r\n{}\r\n", private(1)));
    other.set("CTL_AGE_KEY_FILE", "key.txt");
    other.run("destroy cluster another --state s3://bucket/demo --yes").await.expect(3, "is the state of cluster demo");
    assert_eq!(ok(&other, &with_state).await["changed"], false);

    owner.set("CTL_AGE_KEY", private(0));
    assert_eq!(ok(&owner, DESTROY).await["found"], true);
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_cluster_has_one_state_whether_its_file_its_folder_or_no_flag_names_it() {
    let minio = Minio::start().await;
    let workspace = runner(&minio, "");
    workspace.write("fleet/demo.yaml", workspace.read("install-config.yaml").replace("[capi]", "[../capi]"));
    let forget = |folder| ctl::files::remove(&workspace.path(folder)).unwrap();
    let has_nothing_to_do = async |how: &str| {
        forget("clusters");
        workspace.ok(&format!("provision --wait machines --diff --exit-code {how}")).await;
    };
    for (prefix, first) in [("of-file", "fleet/demo.yaml"), ("of-folder", "fleet")] {
        ["clusters", ".local"].into_iter().for_each(forget);
        ok(&workspace, &format!("provision -f {first} --wait machines --state s3://bucket/{prefix} --unencrypted"))
            .await;
        has_nothing_to_do("-f fleet/demo.yaml").await;
        forget(".local");
        has_nothing_to_do(&format!("-f fleet/demo.yaml --state s3://bucket/{prefix}")).await;
        has_nothing_to_do(&format!("-f fleet --state s3://bucket/{prefix}")).await;
    }
    let locks = Vec::from_iter(minio.names().await.into_iter().filter(|name| name.ends_with("lock.json")));
    assert_eq!(locks, ["of-file/lock.json", "of-folder/demo/lock.json"]);
}

#[tokio::test]
#[ignore = "needs conda"]
async fn an_older_version_never_takes_the_place_of_one_that_is_damaged_or_gone() {
    let minio = Minio::start().await;
    let [workspace, fresh] = [(); 2].map(|()| runner(&minio, "state: {url: s3://bucket/demo, unencrypted: true}"));
    ok(&workspace, PROVISION).await;
    provider::write_machine(&workspace, Contract::V1beta2, "master-1", "master");
    ok(&workspace, PROVISION).await;
    let newest = minio.names().await.into_iter().rfind(|name| name.ends_with("state.tar.gz")).unwrap();
    let (content, saved) = (minio.read(&newest).await, "clusters/demo/manifests/Machine-default-demo-master-1.yaml");

    minio.write(&newest, &content[..content.len() / 2]).await;
    workspace.run(PROVISION).await.expect(3, "cannot use the state");
    minio.store.delete(&newest.as_str().into()).await.unwrap();
    for runner in [&workspace, &fresh] {
        runner.run(PROVISION).await.expect(3, "lacks its state.tar.gz");
    }
    assert!(workspace.path(saved).exists());
    minio.write(&newest, content).await;
    assert_eq!(ok(&workspace, PROVISION).await["changed"], false);
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_command_that_reads_takes_nothing_from_one_that_has_yet_to_start_its_plane() {
    let minio = Minio::start().await;
    let workspace = runner(&minio, "state: {url: s3://bucket/demo, unencrypted: true}");
    ok(&workspace, PROVISION).await;
    let seed = workspace.path("clusters/demo/plane/etcd-seed.tar.gz");
    let mut run = workspace.spawn(&format!("{PROVISION} -o json"));
    let pid = rustix::process::Pid::from_raw(run.pid() as i32).unwrap();
    run.until("the state is checked out", || seed.exists()).await;
    rustix::process::kill_process(pid, Signal::STOP).unwrap();
    let was_waiting = seed.exists();
    workspace.ok("get kubeconfig -f install-config.yaml").await;
    assert_eq!(seed.exists(), was_waiting);
    rustix::process::kill_process(pid, Signal::CONT).unwrap();
    assert_eq!(run.finish().await.expect(0, "").json()["changed"], false);
}
