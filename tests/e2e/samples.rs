//! A directory, remote state, a backup and a saved plan as a release has written them, in `tests/compat/COMMIT`.

use std::path::{Path, PathBuf};

use ctl::platforms::local::workers::host;

use crate::{
    state::{ok, runner},
    support::{
        minio::Minio,
        needs,
        provider::{DESTROY, PROVISION},
        workspace::Workspace,
    },
};

const STATE: &str = "--state s3://bucket/demo";
const BACKUP: &str = "backup.tar.gz.age";
const MACHINE: &str = "manifests/FakeMachine-default-demo-master-0.yaml";

fn with_passphrase(minio: &Minio) -> Workspace {
    let mut workspace = runner(minio, "");
    workspace.set("CTL_PASSPHRASE", "only a sample");
    workspace
}

async fn tar(workspace: &Workspace, arguments: &[&str]) {
    let folder = workspace.path("").display().to_string();
    host::run("tar", &[&["-C", &folder], arguments].concat()).await.unwrap();
}

async fn write_samples(ctl: &Path, samples: &Path) {
    let (minio, to) = (Minio::start().await, |name: &str| samples.join(name).display().to_string());
    let mut workspace = with_passphrase(&minio);
    workspace.binary = ctl.into();
    std::fs::create_dir_all(samples).unwrap();
    ok(&workspace, PROVISION).await;
    // Logs name the host, and nothing reads them.
    let flags = ["--exclude=*.log", "--owner=0", "--group=0", "--numeric-owner"];
    tar(&workspace, &[&flags[..], &["-czf", &to("directory.tar.gz"), "clusters"]].concat()).await;
    workspace.ok(&format!("backup create -f install-config.yaml --to {}", to(BACKUP))).await;
    workspace.ok(&format!("{DESTROY} --dry-run --save-plan {}", to("plan.json"))).await;
    ok(&workspace, &format!("{PROVISION} {STATE}")).await;
    for name in minio.names().await {
        ctl::files::write_private(&samples.join("state").join(&name), minio.read(&name).await).unwrap();
    }
}

async fn assert_they_open_whole(samples: &Path) {
    let (minio, from) = (Minio::start().await, |name: &str| samples.join(name).display().to_string());
    let uid_in = |workspace: &Workspace| {
        ctl::manifest::parse(&workspace.read(&format!("clusters/demo/{MACHINE}"))).unwrap()[0].uid().to_owned()
    };
    let of_directory = with_passphrase(&minio);
    tar(&of_directory, &["-xzf", &from("directory.tar.gz")]).await;
    let uid = uid_in(&of_directory);
    assert_eq!(ok(&of_directory, PROVISION).await["changed"], false);
    assert_eq!(uid_in(&of_directory), uid);
    let destroy = format!("destroy -f install-config.yaml --plan {}", from("plan.json"));
    assert_eq!(ok(&of_directory, &destroy).await["found"], true);

    let listed = host::run("find", &[&from("state"), "-type", "f", "-printf", "%P\\n"]).await.unwrap();
    for name in listed.lines() {
        minio.write(name, std::fs::read(samples.join("state").join(name)).unwrap()).await;
    }
    let of_state = with_passphrase(&minio);
    assert_eq!(ok(&of_state, &format!("{PROVISION} {STATE}")).await["changed"], false);
    assert_eq!(uid_in(&of_state), uid);

    let of_backup = with_passphrase(&minio);
    assert_eq!(of_backup.ok(&format!("backup verify --from {} -o json", from(BACKUP))).await.json()["complete"], true);
    let restore = format!(
        "backup restore -f install-config.yaml --from {} --management embedded --original-is-gone",
        from(BACKUP)
    );
    let restored = ok(&of_backup, &restore).await;
    assert!(restored["objects"].to_string().contains("demo-master-0"), "{restored}");
}

fn kept() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat")
}

#[tokio::test]
#[ignore = "needs conda"]
async fn what_each_release_has_written_opens_whole() {
    let entries = std::fs::read_dir(kept()).unwrap().map(|entry| entry.unwrap().path());
    let releases = Vec::from_iter(entries.filter(|path| path.is_dir()));
    assert!(!releases.is_empty());
    for samples in releases {
        assert_they_open_whole(&samples).await;
    }
}

/// `CTL_TEST_RECORD=COMMIT` keeps them.
#[tokio::test]
#[ignore = "needs conda, CTL_RELEASED_BIN"]
async fn what_the_last_release_writes_now_opens_whole() {
    let scratch = Workspace::new();
    let samples = std::env::var_os("CTL_TEST_RECORD").map_or(scratch.path("samples"), |commit| kept().join(commit));
    write_samples(&needs::released_ctl(), &samples).await;
    assert_they_open_whole(&samples).await;
}
