//! Bundles that hold all that a site needs: images by digest, control planes and programs.

use std::path::{Path, PathBuf};

use ctl::{
    k8s::Query,
    manifest,
    pki::{Authority, KeyType},
    repository::programs::{DEFAULT_VERSION, OF_A_HOST, Package, PackageName},
};
use serde_json::{Value, json};

use crate::support::{
    figure,
    hosts::{IMAGE, TestHosts},
    http,
    management::write_small_providers,
    nodes::{release, until_ready},
    registry::{Registry, host_architecture},
    server::{client_for, programs},
    tools,
    workspace::{Running, Workspace},
};

const OTHER: &str = "s390x";
const ADDON: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: downloaded}}";

/// Where `ctl` would have put an official release. Each program is a script with this body.
fn cache(workspace: &Workspace, name: PackageName, architecture: &str, body: impl Fn(&str) -> String) {
    let package = Package::new(name, &DEFAULT_VERSION).built_for(architecture);
    for program in name.programs() {
        workspace.script(&format!(".cache/ctl/programs/{package}/bin/{program}"), &body(program));
    }
}

fn real(program: &str) -> PathBuf {
    match program {
        "etcd" => programs().etcd.clone(),
        "kubeadm" => tools::beside(&release(&DEFAULT_VERSION.to_string()).1, program),
        _ => programs().api_server.with_file_name(program),
    }
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_bundle_for_two_architectures_keeps_its_digests_and_programs_on_the_way_to_a_site() {
    let (mut maker, mut origin, site) = (Workspace::new(), Registry::start().await, Registry::start().await);
    write_small_providers(&maker);
    origin.log_in(&maker);
    maker.set("CTL_REGISTRY_MIRRORS", format!("registry.k8s.io={0},images.test={0}", origin.address));
    for name in OF_A_HOST.into_iter().chain([PackageName::Kubernetes, PackageName::Etcd]) {
        cache(&maker, name, host_architecture(), |program| format!(r#"exec {} "$@""#, real(program).display()));
        cache(&maker, name, OTHER, |program| format!("# {program} for another processor"));
    }
    let (listener, port) = http::listen().await;
    http::serve(listener, None, |_| async { http::respond(200, ADDON) });
    let download = json!({"url": format!("http://127.0.0.1:{port}/a.yaml"), "sha256": ctl::files::sha256(ADDON)});
    let with = |more: Value| {
        let mut config =
            json!({"apiVersion": "v1", "metadata": {"name": "demo"}, "kubernetesVersion": DEFAULT_VERSION});
        json_patch::merge(&mut config, &more);
        config.to_string()
    };
    let on_hosts = json!({"ssh": {"hosts": [{"address": "192.0.2.11", "pool": "control-plane"}]}});
    let files = [
        ("ssh.yaml", with(json!({"platform": on_hosts, "addons": [{"name": "a", "manifests": [download]}]}))),
        (
            "hosted.yaml",
            with(json!({"platform": {"none": {}}, "controlPlane": {"hosted": {"addons": {"konnectivity": false}}}})),
        ),
        ("local.yaml", with(json!({"platform": {"local": {}}}))),
    ];
    files.iter().for_each(|(name, text)| maker.write(name, text));

    let mut listing = maker.command(&real("kubeadm"));
    listing.args(["config", "images", "list", "--kubernetes-version", &DEFAULT_VERSION.to_string()]);
    let listed = Running::start(&mut listing).finish().await.expect(0, "").stdout
        + &maker.ok("init list-images --cert-manager builtin").await.stdout
        + "registry.k8s.io/etcd:3.6.14-0";
    for image in listed.lines() {
        origin
            .push(
                image.split_once('/').unwrap().1,
                &[(host_architecture(), b"first"), (OTHER, b"other"), ("riscv64", b"unwanted")],
            )
            .await;
    }
    let create = format!(
        "bundle create -f ssh.yaml -f hosted.yaml --cert-manager builtin --architecture {},{OTHER}",
        host_architecture()
    );
    maker.ok(&format!("{create} --output b.yaml")).await;
    maker.ok("bundle verify b.yaml").await;
    let api_server = format!("kube-apiserver:{DEFAULT_VERSION}");
    origin.push(&api_server, &[(host_architecture(), b"moved"), (OTHER, b"moved")]).await;
    maker.ok("bundle export b.yaml --images --output b.tar").await;
    let archive = std::fs::read(maker.path("b.tar")).unwrap();
    let holds = |part: &[u8]| archive.windows(part.len()).position(|window| window == part);
    assert!(holds(b"first").and(holds(b"other\0")).is_some() && holds(b"moved\0").or(holds(b"unwanted")).is_none());
    cache(&maker, PackageName::Runc, OTHER, |_| "# another build".into());
    maker
        .run("bundle export b.yaml --output c.tar")
        .await
        .expect(3, "is not the runc-v1.4.3-s390x that the bundle pins");
    origin.stop().await;

    let workspace = Workspace::new();
    files.iter().for_each(|(name, text)| workspace.write(name, text));
    let mut damaged = archive.clone();
    damaged[holds(b"# runc for another").unwrap()] ^= 1;
    workspace.write("b.tar", damaged);
    workspace.run("bundle verify b.tar --offline").await.expect(3, "runc is missing or has changed");
    workspace.write("b.tar", &archive);
    workspace.ok("bundle verify b.tar --offline").await;
    site.log_in(&workspace);
    let (registry, push) = (format!("{}/site", site.address), "bundle push b.tar --output site.tar --registry");
    workspace.ok(&format!("{push} {registry}")).await;

    let rendered = async |file: &str, kind: &str| {
        let printed = workspace.ok(&format!("generate manifests -f {file} --bundle site.tar --offline")).await.stdout;
        manifest::parse(&printed).unwrap().into_iter().find(|object| object.kind() == kind).unwrap()
    };
    let kubeadm =
        &rendered("ssh.yaml", "KubeadmControlPlane").await["spec"]["kubeadmConfigSpec"]["clusterConfiguration"];
    assert_eq!(
        (&kubeadm["imageRepository"], &kubeadm["dns"]["imageRepository"]),
        (&json!(registry), &json!(format!("{registry}/coredns")))
    );
    let hosted = rendered("hosted.yaml", "CtlControlPlane").await;
    let digest = hosted.text("/spec/images/apiServer").strip_prefix(&format!("{registry}/{api_server}@")).unwrap();
    let pushed = format!("docker://{registry}/kube-apiserver@{digest}");
    let inspect = ["inspect", "--tls-verify=false", "--no-tags", "--override-arch", OTHER, &pushed];
    let seen = Running::start(workspace.command("skopeo".as_ref()).args(inspect)).finish().await.expect(0, "");
    assert_eq!(seen.json()["Architecture"], OTHER);
    workspace.ok("validate -f ssh.yaml --bundle site.tar --offline").await;
    workspace.write("newer.yaml", files[0].1.replace(&DEFAULT_VERSION.to_string(), "v1.35.0"));
    workspace
        .run("validate -f newer.yaml --bundle site.tar --offline")
        .await
        .expect(3, "has no images of Kubernetes v1.35.0");

    // Nothing is on PATH or in the cache, so the plane runs the archive's programs.
    workspace.ok("provision -f local.yaml --wait infrastructure --bundle site.tar --offline").await;
    let etcd = workspace.json("clusters/demo/metadata.json")["programs"]["etcd"].clone();
    assert!(Path::new(etcd.as_str().unwrap()).starts_with(workspace.path(".cache/ctl/programs")));
}

/// Pushes each image of an archive that `assemble` has made, under its path.
async fn publish(workspace: &Workspace, archive: &str, registry: &Registry) {
    let mut reader = tar::Archive::new(std::fs::File::open(archive).unwrap());
    let index: Value = serde_json::from_reader(reader.entries().unwrap().next().unwrap().unwrap()).unwrap();
    for name in index[0]["RepoTags"].as_array().unwrap().iter().filter_map(Value::as_str) {
        let target = format!("docker://{}/{}", registry.address, name.split_once('/').unwrap().1);
        let copy = ["copy", "--dest-tls-verify=false", &format!("docker-archive:{archive}:{name}"), &target];
        Running::start(workspace.command("skopeo".as_ref()).args(copy)).finish().await.expect(0, "");
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn with_no_route_out_one_bundle_and_a_registry_give_a_self_managed_cluster() {
    let version = DEFAULT_VERSION.to_string();
    let mut hosts = TestHosts::new(&[&version]).await;
    let mut config = hosts.with_kubeadm(&["control-plane", "worker"]).await;
    (config["management"], config["addons"]) = (json!("self"), json!([{"name": "sleeper", "chart": "chart"}]));
    hosts.use_version(&mut config, &version).await;
    let archives = config["platform"]["ssh"].as_object_mut().unwrap().remove("images").unwrap();
    let pod =
        json!({"metadata": {"labels": {"app": "sleeper"}}, "spec": {"containers": [{"name": "a", "image": IMAGE}]}});
    let spec = json!({"selector": {"matchLabels": {"app": "sleeper"}}, "template": pod});
    let deployment =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "sleeper"}, "spec": spec});
    hosts.workspace.chart("chart", &ctl::yaml::to_string(&deployment).unwrap());
    hosts.workspace.write("c.yaml", config.to_string());

    let (workspace, mut origin) = (&mut hosts.workspace, Registry::start().await);
    origin.log_in(workspace);
    for archive in archives.as_array().unwrap() {
        publish(workspace, archive.as_str().unwrap(), &origin).await;
    }
    let path = workspace.environment.iter().rfind(|(name, _)| name == "PATH").unwrap().clone();
    workspace.add_helm();
    workspace.environment.push(path);
    // conda-forge's builds take the places of the official ones.
    for name in [PackageName::Kubernetes, PackageName::Etcd, PackageName::Helm] {
        let package = Package::new(name, &DEFAULT_VERSION).built_for(host_architecture());
        let bin = workspace.path(&format!(".cache/ctl/programs/{package}/bin"));
        std::fs::create_dir_all(&bin).unwrap();
        for program in name.programs() {
            let source = if *program == "helm" { workspace.path("bin/helm") } else { real(program) };
            std::os::unix::fs::symlink(source, bin.join(program)).unwrap();
        }
    }
    workspace.set("CTL_REGISTRY_MIRRORS", format!("registry.k8s.io={0},ctl.invalid={0}", origin.address));
    let flags = format!("-f c.yaml --cert-manager builtin --architecture {}", host_architecture());
    workspace.ok(&format!("bundle create {flags} --output bundle.yaml")).await;
    workspace.ok("bundle export bundle.yaml --images --output bundle.tar").await;

    // The site has the archive, the install-config with its chart, and ssh.
    origin.stop().await;
    workspace.set("CTL_REGISTRY_MIRRORS", "");
    let programs = std::fs::read_dir(workspace.path("bin")).unwrap().map(|entry| entry.unwrap().path());
    let leftovers = [".cache", ".config", ".docker"].map(|name| workspace.path(name));
    programs.filter(|path| !path.ends_with("ssh")).chain(leftovers).for_each(|path| ctl::files::remove(&path).unwrap());
    let authority = Authority::generate("site", KeyType::Ecdsa).unwrap();
    let site = Registry::for_hosts("192.0.2.1", &authority, false).await;
    workspace.write("site.crt", &authority.identity.certificate);
    workspace.set("SSL_CERT_FILE", workspace.path("site.crt").display());
    for number in [11, 12] {
        std::fs::write(hosts.path(number, "/etc/ssl/certs/site.pem"), &authority.identity.certificate).unwrap();
    }
    let (workspace, start) = (&hosts.workspace, std::time::Instant::now());
    workspace.ok(&format!("bundle push bundle.tar --registry {}/capi --output site.tar", site.address)).await;
    let result = workspace.ok("provision -f c.yaml --bundle site.tar --wait nodes -o json").await.json();
    figure(&format!("ssh: an air-gapped push and provision took {:.0?}", start.elapsed()));
    assert_eq!(result["management"]["self"], true);

    let client = client_for(&workspace.path("clusters/demo/auth/kubeconfig")).await;
    until_ready(&client, Query::all("", "Node"), 2).await;
    let mut pinned = until_ready(&client, Query::all("", "Pod").with_label("cluster.x-k8s.io/provider"), 3).await;
    pinned.extend(until_ready(&client, Query::all("", "Pod").labelled("app", "sleeper"), 1).await);
    assert!(pinned.iter().all(|pod| pod.text("/spec/containers/0/image").contains("@sha256:")));
    for pod in client.list(&Query::all("", "Pod")).await.unwrap() {
        assert!(pod.text("/spec/containers/0/image").starts_with(&site.address), "{}", pod.id());
    }
    ctl::files::remove(&workspace.path(".cache")).unwrap();
    workspace.ok("destroy -f c.yaml --bundle site.tar --yes").await;
    assert!(!hosts.path(11, "/var/lib/ctl").exists() && !hosts.path(12, "/var/lib/ctl").exists());
}
