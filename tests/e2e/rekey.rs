//! `state rekey`, against a real MinIO.

use ctl::{capi::Contract, storage::encryption::Keys};

use crate::support::{
    management::kill_after_write,
    minio::Minio,
    promise::keep_shape,
    provider::{PROVISION, Scene},
    sops::AgeKey,
    workspace::Workspace,
};

const REKEY: &str = "state rekey --state s3://bucket/clusters";

fn runner(minio: &Minio, variables: &[(&str, &str)]) -> Workspace {
    let mut workspace = Workspace::new();
    minio.introduce_to(&mut workspace);
    variables.iter().for_each(|(name, value)| workspace.set(name, value));
    workspace
}

/// For each kept version, whether these keys open it.
async fn opened_by(minio: &Minio, keys: &Keys) -> Vec<bool> {
    let mut opened = Vec::new();
    for name in minio.names().await.iter().filter(|name| name.ends_with("key.age")) {
        opened.push(keys.decrypt(&minio.read(name).await).is_ok());
    }
    opened
}

/// Kills it after its first write, then after its second and so on. After each kill, `reader` must get at the state.
async fn through_kills(minio: &Minio, runner: &Workspace, command: &str, reader: &Workspace) {
    for answered in 1.. {
        let finished = kill_after_write(runner, &minio.proxy, command, answered).await;
        assert!(reader.ok("get clusters --state s3://bucket/clusters/demo").await.stdout.contains("demo"));
        if finished.is_some() {
            return;
        }
    }
}

#[tokio::test]
#[ignore = "needs conda"]
async fn every_version_changes_its_key_in_each_direction_wherever_a_run_is_killed() {
    let (minio, mut scene) = (Minio::start().await, Scene::new(Contract::V1beta2, "rekey").await);
    minio.introduce_to(&mut scene.workspace);
    for region in ["north", "south"] {
        scene.configure(&format!("state: s3://bucket/clusters/demo\nvariables: {{REGION: {region}}}"));
        scene.workspace.ok(&format!("{PROVISION} --unencrypted")).await;
    }
    let [first, second] = [(); 2].map(|()| AgeKey::generate());
    let [of_first, of_second] = [&first, &second].map(|key| Keys::parse(&key.private).unwrap());
    let reader = runner(&minio, &[("CTL_AGE_KEY", &format!("{}\n{}", first.private, second.private))]);
    let keyless = runner(&minio, &[]);
    keyless.run(REKEY).await.expect(2, "say which key is the new one");

    // Whoever rekeys needs no private key of the new recipients.
    let to_first = format!("{REKEY} --recipient {}", first.public);
    let before = minio.names().await;
    assert!(keyless.ok(&format!("{to_first} --dry-run")).await.stdout.contains("Encrypt version 2"));
    assert_eq!(minio.names().await, before);
    through_kills(&minio, &keyless, &to_first, &reader).await;
    assert_eq!(opened_by(&minio, &of_first).await, [true; 2]);
    assert!(minio.names().await.iter().all(|name| !name.ends_with(".tar.gz")));

    let to_second = format!("{REKEY} --recipient {}", second.public);
    keyless.run(&to_second).await.expect(3, "nothing was changed");
    through_kills(&minio, &runner(&minio, &[("CTL_AGE_KEY", &first.private)]), &to_second, &reader).await;
    assert_eq!(
        (opened_by(&minio, &of_first).await, opened_by(&minio, &of_second).await),
        (vec![false; 2], vec![true; 2])
    );

    scene.workspace.set("CTL_AGE_KEY", &second.private);
    scene.workspace.set("CTL_PASSPHRASE", "new horse");
    scene.workspace.run(PROVISION).await.expect(0, "`ctl state rekey` changes that");
    let changer = runner(&minio, &[("CTL_AGE_KEY", &second.private), ("CTL_NEW_PASSPHRASE", "new horse\n")]);
    assert!(kill_after_write(&changer, &minio.proxy, REKEY, 3).await.is_none());
    keep_shape("state rekey", &changer.ok(&format!("{REKEY} -o json")).await.json());
    scene.configure("state: s3://bucket/clusters/demo");
    scene.workspace.ok(PROVISION).await;
    assert!(!opened_by(&minio, &of_second).await.contains(&true));
    assert!(!opened_by(&minio, &Keys::of_passphrase("new horse")).await.contains(&false));

    scene.configure(&format!("state: {{url: s3://bucket/clusters/demo, recipients: [{}]}}", first.public));
    scene
        .workspace
        .run("state rekey -f install-config.yaml --unencrypted")
        .await
        .expect(3, "the next run would go back");
    scene.workspace.ok("state rekey -f install-config.yaml").await;
    through_kills(&minio, &reader, &format!("{REKEY} --unencrypted"), &reader).await;
    assert!(minio.names().await.iter().all(|name| name.ends_with(".tar.gz") || name.ends_with("lock.json")));
}
