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
fn runner(minio: &Minio, more: &str) -> Workspace {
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
async fn start(workspace: &Workspace, command: &str) -> (Running, Client, Provider) {
    let mut run = workspace.spawn(command);
    run.until_it_says("Start the embedded plane: done").await;
    let connect = async || client_for(&workspace.path("clusters/demo/plane/kubeconfig")).await;
    connect().await.converge_all(&provider::crds(Contract::V1beta2)).await.unwrap();
    let client = connect().await;
    let provider = Provider::start(&client, Contract::V1beta2, "default");
    (run, client, provider)
}

async fn ok(workspace: &Workspace, command: &str) -> serde_json::Value {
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

    let second = with_passphrase(&minio, STATE);
    keep_shape("provision with remote state", &ok(&second, PROVISION).await);
    assert!(second.read("clusters/demo/manifests/FakeMachine-default-demo-master-0.yaml").contains(&uid));
    minio.assert_it_hides(SECRET).await;

    let (third, before) = (with_passphrase(&minio, STATE), minio.names().await);
    let lock = minio.read("demo/lock.json").await;
    assert!(third.ok(&format!("{PROVISION} --diff --exit-code")).await.stdout.is_empty());
    let kubeconfig = third.ok("get kubeconfig --state s3://bucket/demo").await.stdout;
    assert_eq!(kubeconfig, second.read("clusters/demo/auth/kubeconfig"));
    assert_eq!((minio.names().await, minio.read("demo/lock.json").await), (before.clone(), lock));
    assert!(!third.path("clusters").exists());

    assert_eq!(ok(&third, "destroy --state s3://bucket/demo --yes").await["found"], true);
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
    minio.store.put(&"demo/lock.json".into(), taken.to_string().into()).await.unwrap();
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
