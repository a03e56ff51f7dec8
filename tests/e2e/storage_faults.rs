//! An object store and an etcd that stall, hang up or refuse, and a `ctl` that is killed as it writes to them.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use ctl::{
    k8s::Snapshot,
    manifest::Object,
    pki::{Authority, Identity, Subject},
};
use rustix::process::Signal;
use serde_json::json;
use tokio::net::TcpStream;

use crate::{
    state::{ok, runner},
    support::{
        chaos::{self, Fault},
        eventually, exists, figure, http, is_exhaustive,
        management::kill_after_write,
        minio::Minio,
        provider::{DESTROY, PROVISION, Provider},
        proxy::{Call, WatchFault},
        server::{client_for, live_client_for},
        workspace::Workspace,
    },
};

const STATE: &str = "state: {url: s3://bucket/demo, unencrypted: true}";

fn is_save(call: &Call) -> bool {
    call.method == "PUT" && call.path.contains("state.tar.gz")
}

fn counted(fault: Option<Fault>) -> Option<Fault> {
    fault.map(|fault| fault.counted("the store"))
}

async fn assert_nothing_is_left_to_do(minio: &Minio) {
    runner(minio, STATE).ok(&format!("{PROVISION} --diff --exit-code")).await;
    figure("command under faults");
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_save_that_stalls_or_loses_its_answer_is_made_good_and_so_is_a_tenth_of_all_requests() {
    let minio = Minio::start().await;
    let mut saves = [Fault::Stall, Fault::LostReply, Fault::Dropped, Fault::Unavailable].into_iter();
    let mut locks = [Fault::LostReply].into_iter();
    minio.proxy.inject(move |call| match call.method.as_str() {
        _ if is_save(call) => counted(saves.next()),
        "PUT" if call.path.ends_with("lock.json") => counted(locks.next()),
        _ => None,
    });
    ok(&runner(&minio, STATE), PROVISION).await;
    assert_nothing_is_left_to_do(&minio).await;

    for seed in if is_exhaustive() { 0..3 } else { 0..1 } {
        minio.proxy.disturb(seed);
        assert_eq!(ok(&runner(&minio, STATE), DESTROY).await["found"], true);
        figure("command under faults");
        assert_eq!(ok(&runner(&minio, STATE), PROVISION).await["changed"], true);
        assert_nothing_is_left_to_do(&minio).await;
    }
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_run_outlasts_an_outage_of_a_store_that_takes_one_write_a_second_to_an_object() {
    let (minio, mut written) = (Minio::start().await, HashMap::<String, Instant>::new());
    minio.proxy.inject(move |call| {
        let is_too_soon = written.get(&call.path).is_some_and(|last| call.at - *last < Duration::from_secs(1));
        if call.is_any_write() && !is_too_soon {
            written.insert(call.path.clone(), call.at);
        }
        counted((call.is_any_write() && is_too_soon).then_some(Fault::TooManyRequests))
    });
    let outage = async {
        eventually("it saves", async || minio.proxy.calls().iter().any(is_save)).await;
        minio.proxy.cut(WatchFault::Dropped);
        tokio::time::sleep(Duration::from_secs(if is_exhaustive() { 20 } else { 12 })).await;
        minio.proxy.restore();
        figure("fault Outage of the store");
    };
    let workspace = runner(&minio, STATE);
    tokio::join!(ok(&workspace, PROVISION), outage);
    assert_nothing_is_left_to_do(&minio).await;
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_signal_ends_a_run_whose_save_is_never_answered() {
    let minio = Minio::start().await;
    minio.proxy.inject(|call| counted(is_save(call).then_some(Fault::Stall)));
    let workspace = runner(&minio, STATE);
    let mut run = workspace.spawn(PROVISION);
    run.until("it saves", || minio.proxy.calls().iter().any(is_save)).await;
    run.signal(Signal::TERM).await.expect(143, "run the same command again");
    eventually("its plane has stopped", async || workspace.processes().is_empty()).await;
    minio.proxy.inject(|_| None);
    ok(&workspace, PROVISION).await;
}

/// Plays the provider of each plane that comes up, and notes the UID of each machine that it is shown.
async fn play_provider(kubeconfig: PathBuf, seen: Arc<Mutex<BTreeSet<String>>>) {
    // A plane may stop as soon as its Machine is up, so none comes up before its FakeMachine is noted.
    let note = |shown: &Snapshot| {
        let mut seen = seen.lock().unwrap();
        seen.extend(shown.of_kind("FakeMachine").map(|machine| machine.uid().to_owned()));
        !seen.is_empty() || shown.of_kind("Machine").next().is_none()
    };
    let look = async || Provider::pass_once(&live_client_for(&kubeconfig).await?, "default", note).await.ok();
    loop {
        // The client of a plane that was killed would be patient for minutes.
        let _ = tokio::time::timeout(Duration::from_secs(3), look()).await;
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_runner_that_is_killed_at_any_write_to_the_store_leaves_one_cluster() {
    let (minio, seen) = (Minio::start().await, Arc::<Mutex<BTreeSet<String>>>::default());
    let workspace = runner(&minio, STATE);
    tokio::spawn(play_provider(workspace.path("clusters/demo/plane/kubeconfig"), seen.clone()));
    for command in [PROVISION, DESTROY] {
        let points = (0..).map(|turn| if is_exhaustive() { turn } else { 3 * 3_usize.pow(turn as u32) });
        for answered in points {
            let finished = kill_after_write(&workspace, &minio.proxy, command, answered).await;
            workspace.kill_processes("").await;
            ctl::files::remove(&workspace.path("clusters")).unwrap();
            if finished.is_some() {
                break;
            }
            figure("kill at a write to the store");
        }
        assert_eq!(seen.lock().unwrap().len(), 1);
    }
    assert_eq!(workspace.ok(&format!("{DESTROY} -o json")).await.json()["found"], false);
}

async fn answer_with_503(client: TcpStream, identity: &Identity) -> Option<()> {
    let mut connection = h2::server::handshake(http::tls_as(identity).accept(client).await.ok()?).await.ok()?;
    while let Some(Ok((_, mut answer))) = connection.accept().await {
        answer.send_response(hyper::Response::builder().status(503).body(()).unwrap(), true).ok()?;
        Fault::Unavailable.counted("etcd");
    }
    None
}

/// Leads `ctl` to a local cluster's etcd through a relay whose first connections get these faults.
async fn disturb_etcd(workspace: &Workspace, faults: [Fault; 3]) {
    let (path, (listener, port)) = ("clusters/local/local/layout.json", http::listen().await);
    let mut layout = workspace.json(path);
    let authority = Authority::load(serde_json::from_value(layout["etcdAuthority"].clone()).unwrap()).unwrap();
    let identity = authority.issue(Subject::server("relay", &["127.0.0.1".into()])).unwrap();
    let real = std::mem::replace(&mut layout["members"]["local-master-0"]["etcd"], json!(port));
    workspace.write(path, layout.to_string());
    tokio::spawn(async move {
        let mut faults = faults.into_iter();
        while let Ok((client, _)) = listener.accept().await {
            let (fault, identity) = (faults.next(), identity.clone());
            let server = TcpStream::connect(format!("127.0.0.1:{real}")).await.unwrap();
            match fault {
                Some(Fault::Unavailable) => drop(tokio::spawn(async move { answer_with_503(client, &identity).await })),
                _ => drop(tokio::spawn(chaos::relay(client, server, move || fault))),
            }
        }
    });
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_backup_goes_in_parts_through_faults_of_etcd_and_of_the_store_and_a_killed_one_is_no_backup() {
    let (minio, mut workspace) = (Minio::start().await, Workspace::new().with_programs());
    minio.introduce_to(&mut workspace);
    workspace.add_etcdutl().await;
    workspace.write("c.yaml", include_str!("../../examples/local.yaml"));
    workspace.write("temporary/.keep", "");
    workspace.set("TMPDIR", workspace.path("temporary").display());
    workspace.ok("provision -f c.yaml").await;
    let (client, mut random) =
        (client_for(&workspace.path("clusters/local/auth/kubeconfig")).await, fastrand::Rng::with_seed(1));
    for number in 0..8 {
        let mut secret = Object::new("v1", "Secret", "default", &format!("noise-{number}"));
        secret.set_secret_value("noise", Vec::from_iter((0..1_000_000).map(|_| random.u8(..))));
        client.create(&secret).await.unwrap();
    }
    let (create, verify) =
        ("backup create -f c.yaml --to s3://bucket/b --unencrypted", "backup verify --from s3://bucket/b");
    let temporary_files = || std::fs::read_dir(workspace.path("temporary")).unwrap().count() - 1;

    // The upload begins, gets at least two parts, and is completed.
    for answered in 0.. {
        assert!(kill_after_write(&workspace, &minio.proxy, create, answered).await.is_none());
        figure("kill at a write to the store");
        assert_eq!(temporary_files(), 1);
        let verified = workspace.run(verify).await;
        assert_eq!(temporary_files(), 0);
        if verified.code == Some(0) {
            assert!(answered >= 3, "{answered}");
            break;
        }
        verified.expect(3, "holds no backup");
    }

    let layout = workspace.read("clusters/local/local/layout.json");
    disturb_etcd(&workspace, [Fault::Dropped, Fault::Unavailable, Fault::Stall]).await;
    // Each request for a backup fails once, in one way or another.
    let mut faults = [Fault::LostReply, Fault::Dropped, Fault::Unavailable].into_iter().cycle();
    let mut failed = BTreeSet::new();
    minio.proxy.inject(move |call| {
        let is_completion = call.method == "POST" && call.path.contains("uploadId");
        let fault = if is_completion { Some(Fault::LostReply) } else { faults.next() };
        counted(fault.filter(|_| failed.insert((call.method.clone(), call.path.clone()))))
    });
    workspace.ok(&format!("{create} --keep 1")).await;
    figure("command under faults");
    assert_eq!(minio.names().await.len(), 1);
    workspace.write("clusters/local/local/layout.json", layout);

    let later = client.create(&Object::new("v1", "ConfigMap", "default", "later")).await.unwrap().id();
    minio.proxy.disturb(0);
    workspace.ok("backup restore -f c.yaml --from s3://bucket/b --roll-back --yes").await;
    figure("command under faults");
    let kept = ctl::manifest::ObjectId::secret("default", "noise-7");
    assert_eq!((exists(&client, &kept).await, exists(&client, &later).await), (true, false));
    workspace.ok("destroy -f c.yaml --yes").await;
}
