//! Bundles and their archives.

use std::path::Path;

use ctl::manifest::ObjectId;
use serde_json::json;

use crate::support::{
    DeleteByName,
    in_memory::leave_the_network,
    management::{Management, deployment, real_providers, write_config, write_small_providers},
    metrics, needs,
    registry::{Registry, host_architecture},
    server::programs,
    workspace::{Running, Workspace},
};

const QUICKLY: &str = "--wait-providers=false";
const CONFIG: &str = ".config/cluster-api/clusterctl.yaml";
const COMPONENTS: &str = "releases/infrastructure-fake/v2.0.0/infrastructure-components.yaml";

fn with_providers() -> Workspace {
    let workspace = Workspace::new();
    write_small_providers(&workspace);
    workspace
}

#[tokio::test]
async fn a_cluster_gets_the_bytes_of_its_bundle_and_drift_is_reported() {
    let management = Management::with_small_providers("bundles").await;
    let (workspace, proxy) = (&management.workspace, &management.proxy);
    workspace.ok("bundle create --core cluster-api:v1.0.0 -b - -c - -i fake --output old.yaml --preview --end-of-life 2020-01-31").await;
    workspace.ok("bundle create -c - -i fake --output new.yaml").await;
    workspace.run("bundle create --core cluster-api:v1.0.0 -i fake:v2.0.0").await.expect(3, "cannot run together");
    workspace.run("init --bundle old.yaml -i fake:v2.0.0").await.expect(3, "pins infrastructure-fake to v1.0.0");
    workspace.run("init --bundle old.yaml -b kubeadm").await.expect(3, "does not hold bootstrap-kubeadm");
    assert_eq!(proxy.take_writes(), [""; 0]);

    let init = workspace.ok(&format!("init --bundle old.yaml {QUICKLY} --metrics-file init.prom")).await;
    init.expect(0, "is a preview").expect(0, "reached its end of life on 2020-01-31");
    let old = ["cluster-api v1.0.0 cluster-api-system", "infrastructure-fake v1.0.0 infrastructure-fake-system"];
    assert_eq!(management.inventory().await, old);
    let samples = metrics::read(&workspace.path("init.prom"));
    assert_eq!(
        (samples["ctl_run_success init"], samples["ctl_stage_ready_seconds_bucket init Install +Inf"]),
        (1.0, 1.0)
    );
    let pins = async |flags: &str| {
        workspace.ok(&format!("bundle create {flags} -o json")).await.json()["bundle"]["providers"].clone()
    };
    assert_eq!(pins("--from-cluster").await, pins("--bundle old.yaml").await);

    workspace.ok("bundle verify old.yaml --cluster").await;
    let patch =
        json!({"spec": {"template": {"spec": {"containers": [{"name": "manager", "image": "patched.test/a:1"}]}}}});
    management.client.patch(&deployment("cluster-api"), &patch).await.unwrap();
    let drift = async |file: &str| {
        workspace.run(&format!("bundle verify {file} --cluster -o json")).await.expect(10, "differs").json()["drift"]
            .clone()
    };
    assert_eq!(
        drift("old.yaml").await,
        json!([{"provider": "cluster-api", "difference": "it runs patched.test/a:1, which the bundle does not name"}])
    );
    assert_eq!(drift("new.yaml").await.as_array().unwrap().len(), 3);
    let plan = workspace
        .ok("upgrade plan --bundle new.yaml -o json")
        .await
        .expect(0, "bootstrap-kubeadm is in the bundle and not installed");
    assert_eq!(plan.json()["plans"][0]["providers"][1]["nextVersion"], "v2.0.0");

    let sound = workspace.read(COMPONENTS);
    workspace.write(COMPONENTS, format!("{sound} "));
    proxy.take_writes();
    for command in [
        "upgrade apply --bundle new.yaml --metrics-file failed.prom",
        "bundle verify new.yaml",
        "bundle export new.yaml --output x.tar",
    ] {
        workspace.run(command).await.expect(3, "infrastructure-components.yaml has changed");
    }
    assert!(proxy.take_writes().is_empty() && !workspace.path("x.tar").exists());
    let samples = metrics::read(&workspace.path("failed.prom"));
    let keys = [
        "run_success upgrade apply",
        "run_exit_code upgrade apply",
        "stage_unfinished upgrade apply Check",
        "stage_ready_seconds_count upgrade apply Check",
    ];
    assert_eq!(keys.map(|key| samples[&format!("ctl_{key}")]), [0.0, 3.0, 1.0, 0.0]);

    workspace.write(COMPONENTS, sound);
    workspace.ok(&format!("upgrade apply --bundle new.yaml {QUICKLY}")).await;
    workspace.ok(&format!("init --bundle new.yaml {QUICKLY}")).await;
    workspace.ok("bundle verify new.yaml --cluster").await;
    workspace.run("upgrade apply --bundle old.yaml").await.expect(2, "would go back from v2.0.0 to v1.0.0");

    workspace.write("new.yaml", workspace.read("new.yaml") + "imageRegistry: site.test");
    assert_eq!(drift("new.yaml").await.as_array().unwrap().len(), 3);
    workspace.ok(&format!("upgrade apply --bundle new.yaml {QUICKLY}")).await;
    workspace.ok("bundle verify new.yaml --cluster").await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA"]
async fn an_archive_installs_the_real_releases_with_no_network_no_cache_and_no_settings() {
    let data = needs::test_data();
    let (maker, releases) = (Workspace::new(), data.join("corpus/providers"));
    programs();
    leave_the_network();
    let cert_manager = format!("cert-manager: {{url: {}/cert-manager/latest/cert-manager.yaml}}", releases.display());
    write_config(&maker, &releases, "docker", "latest", &cert_manager);
    maker.ok(&format!("bundle create {} --output bundle.yaml", real_providers("v1.13.5"))).await;
    // The sources are then out of reach, as they are at such a site.
    maker.ok("bundle export bundle.yaml --output bundle.tar").await;
    let archive = std::fs::read(maker.path("bundle.tar")).unwrap();
    let (from, to) = (releases.display().to_string(), "/".repeat(releases.as_os_str().len()));
    let archive = String::from_utf8_lossy(&archive).replace(&from, &to);

    let management = Management::start("air-gap").await;
    management.workspace.write("bundle.tar", archive);
    // cert-manager's webhook has no pod here.
    let stand_in = async {
        for kind in ctl::manifest::WEBHOOK_KINDS {
            let id = ObjectId::new(ctl::manifest::ADMISSION_GROUP, kind, "", "cert-manager-webhook");
            crate::support::eventually("cert-manager is applied", async || {
                management.client.delete(&id).await.unwrap()
            })
            .await;
        }
    };
    let init = format!("init --bundle bundle.tar --offline {QUICKLY}");
    tokio::join!(management.workspace.ok(&init), stand_in);
    assert_eq!(management.inventory().await.len(), 4);
    management.workspace.ok("bundle verify bundle.tar --cluster --offline").await;
    let template = "generate cluster c --flavor in-memory --kubernetes-version v1.34.3 --bundle bundle.tar --offline";
    assert!(management.workspace.ok(template).await.stdout.contains("kind: ClusterClass"));
    assert!(!management.workspace.path(".cache").exists());
}

/// A sound archive with one more entry, whose name is written as given.
fn with_entry(sound: &Path, name: &str, kind: tar::EntryType) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(0);
    header.set_cksum();
    [&header.as_bytes()[..], &std::fs::read(sound).unwrap()].concat()
}

#[tokio::test]
async fn exports_are_identical_and_a_tampered_or_escaping_archive_is_refused() {
    let workspace = with_providers();
    workspace.write("releases/infrastructure-fake/v2.0.0/cluster-template-big.yaml", "# any");
    workspace.run("bundle create -i fake --template absent.yaml").await.expect(3, "has absent.yaml");
    workspace.ok("bundle create -i fake --output b.yaml").await;
    assert!(workspace.read("b.yaml").contains("cluster-template-big.yaml"));
    let bytes = |name: &str| std::fs::read(workspace.path(name)).unwrap();
    for suffix in ["tar", "tar.gz"] {
        workspace.ok(&format!("bundle export b.yaml --output first.{suffix}")).await;
        workspace.write(COMPONENTS, workspace.read(COMPONENTS));
        workspace.ok(&format!("bundle export b.yaml --output second.{suffix}")).await;
        workspace.ok(&format!("bundle export first.{suffix} --output third.{suffix}")).await;
        assert!(
            ["second", "third"]
                .iter()
                .all(|name| bytes(&format!("{name}.{suffix}")) == bytes(&format!("first.{suffix}")))
        );
    }
    workspace.run("bundle export b.yaml --output b.yaml").await.expect(2, "would replace b.yaml");
    workspace.write("notes", "mine");
    workspace.run("bundle export b.yaml --output notes").await.expect(2, "notes is not an archive");
    workspace.run("bundle create -i fake --output notes").await.expect(2, "notes is not a bundle");
    assert_eq!(workspace.read("notes"), "mine");
    workspace.ok("bundle export b.yaml --output second.tar").await;
    workspace.ok("bundle create -i fake --output b.yaml").await;

    let (sound, file) = (workspace.path("first.tar"), tar::EntryType::Regular);
    for (archive, complaint) in [
        (
            workspace.read("first.tar").replace("# any", "# new").into_bytes(),
            "cluster-template-big.yaml in bad.tar has changed",
        ),
        (with_entry(&sound, "../escaped", file), "the path ../escaped leaves the archive"),
        (with_entry(&sound, "providers/../../escaped", file), "leaves the archive"),
        (with_entry(&sound, "/escaped", file), "leaves the archive"),
        (with_entry(&sound, "providers", tar::EntryType::Symlink), "is a link"),
        (with_entry(&sound, "./bundle.yaml", file), "holds bundle.yaml twice"),
        (bytes("first.tar")[..700].into(), "not a sound archive"),
        (bytes("first.tar.gz")[..700].into(), "not a sound archive"),
        (workspace.read("b.yaml").replace("formatVersion: 1", "formatVersion: 4\nmore: 1").into(), "use a newer ctl"),
        (workspace.read("b.yaml").replace("metadata.yaml", "../x").into(), "files.../x: not a file's name"),
        (workspace.read("b.yaml").replace("source:", "sorce:").into(), "did you mean `source`?"),
    ] {
        workspace.write("bad.tar", archive);
        workspace.run("init --bundle bad.tar --offline").await.expect(3, complaint);
    }
}

#[tokio::test]
async fn images_travel_in_the_archive_to_the_embedded_plane_and_to_a_registry() {
    let (mut workspace, mut origin, site) =
        (crate::processes::workspace(), Registry::start().await, Registry::start().await);
    workspace.set("FAKE_TOKEN", "cloud-token");
    workspace.set("CTL_REGISTRY_MIRRORS", format!("127.0.0.1:9={}", origin.address));
    workspace.write(COMPONENTS, workspace.read(COMPONENTS).replace("image: example.test", "image: 127.0.0.1:9"));
    let program = include_bytes!("../fixtures/controller.py");
    origin.push("fake/controller:v2.0.0", &[("s390x", b"another"), (host_architecture(), program)]).await;
    origin.push("proxy:1", &[(host_architecture(), b"a proxy")]).await;
    origin.log_in(&workspace);
    let made = workspace.ok("bundle create -b - -c - -i fake --cert-manager builtin --output b.yaml").await;
    assert!(made.stdout.contains("ctl init --bundle b.yaml --cert-manager builtin"));
    for name in ["first", "second"] {
        workspace.ok(&format!("bundle export b.yaml --images --output {name}.tar")).await;
    }
    let archive = std::fs::read(workspace.path("first.tar")).unwrap();
    assert!(archive == std::fs::read(workspace.path("second.tar")).unwrap());
    workspace
        .run("bundle export b.yaml --images --architecture s390x --output x.tar")
        .await
        .expect(1, "no image for linux/s390x");
    origin.stop().await;
    ["releases", CONFIG].iter().for_each(|path| ctl::files::remove(&workspace.path(path)).unwrap());

    // skopeo unpacks an archive with its files' owners, which only root may do.
    tar::Archive::new(&archive[..]).unpack(workspace.path("unpacked")).unwrap();
    let source = if rustix::process::geteuid().is_root() { "oci-archive:first.tar" } else { "oci:unpacked" };
    let inspect = ["inspect", &format!("{source}:127.0.0.1:9/proxy:1")];
    let seen = Running::start(workspace.command("skopeo".as_ref()).args(inspect)).finish().await.expect(0, "");
    assert_eq!(seen.json()["Architecture"], host_architecture());
    let mut damaged = archive.clone();
    damaged[archive.windows(7).position(|window| window == b"a proxy").unwrap()] ^= 1;
    workspace.write("damaged.tar", damaged);
    workspace.run("bundle verify damaged.tar").await.expect(3, "is missing or has changed");

    workspace.set("FAKE_PASSWORD", "unimportant");
    workspace.write("install-config.yaml", workspace.read("install-config.yaml") + "\nbundle: first.tar");
    workspace.ok("plane up -f install-config.yaml --offline").await;
    assert_eq!(crate::processes::seen(&workspace)["environment"]["FROM_IMAGE"], "yes");
    ctl::files::remove(&workspace.path(".cache")).unwrap();
    workspace.ok("destroy --dir clusters/demo --yes --offline").await;

    let push = format!("bundle push first.tar --registry {}/capi --output site.tar -o json", site.address);
    workspace.run(&push).await.expect(1, "docker login");
    site.log_in(&workspace);
    workspace.ok(&push).await;
    let moved = format!("{0}/capi/fake/controller:v2.0.0\n{0}/capi/proxy:1\n", site.address);
    assert_eq!(workspace.ok("init list-images --bundle site.tar --cert-manager builtin").await.stdout, moved);
    ctl::files::remove(&workspace.path(".cache")).unwrap();
    workspace.ok("plane up -f install-config.yaml --bundle site.tar").await;
    workspace.ok("plane down --dir clusters/demo").await;
}

#[tokio::test]
async fn a_released_archive_opens_whole() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compat/bundle.tar.gz");
    let workspace = Workspace::new();
    assert!(workspace.ok(&format!("bundle verify {sample} --offline")).await.stdout.contains("2 files"));
    let printed =
        workspace.ok(&format!("generate provider --core cluster-api --bundle {sample} --offline")).await.stdout;
    assert!(printed.contains("name: capi-system"));
}
