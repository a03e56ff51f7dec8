//! Finding and fetching etcd and the Kubernetes programs. Stand-ins that only tell their name show which one ran.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use ctl::files::sha256;

use crate::support::{http, workspace::Workspace};

const PROVISION: &str = "provision -f local.yaml --kubernetes-version v1.99.1";
const KUBERNETES: [&str; 4] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"];

fn stand_in(source: &str) -> String {
    format!("if [ \"$1\" = --version ]; then echo Kubernetes v1.99.1; else echo 'I came from {source}'; exit 1; fi")
}

/// Its PATH holds only `path/`, so no real program or conda is found.
fn workspace() -> Workspace {
    let mut workspace = Workspace::new();
    workspace.set("PATH", workspace.path("path").display());
    workspace.write("local.yaml", include_str!("../../examples/local.yaml"));
    workspace
}

type Files = Arc<Mutex<HashMap<String, Vec<u8>>>>;

async fn mirror(workspace: &mut Workspace) -> Files {
    let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let program = format!("#!/bin/sh\n{}", stand_in("the mirror")).into_bytes();
    let mut files = HashMap::new();
    for name in KUBERNETES {
        let path = format!("/k8s/v1.99.1/bin/linux/{architecture}/{name}");
        files.extend([(format!("{path}.sha256"), sha256(&program).into_bytes()), (path, program.clone())]);
    }
    let archived = |path: String| {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        let mut header = tar::Header::new_gnu();
        header.set_size(program.len() as u64);
        archive.append_data(&mut header, path, program.as_slice()).unwrap();
        archive.into_inner().unwrap().finish().unwrap()
    };
    let (name, helm) =
        (format!("helm-v4.2.0-linux-{architecture}.tar.gz"), archived(format!("linux-{architecture}/helm")));
    files.insert(format!("/helm/{name}.sha256sum"), format!("{}  {name}\n", sha256(&helm)).into());
    files.insert(format!("/helm/{name}"), helm);
    let folder = format!("etcd-v3.6.5-linux-{architecture}");
    let archive = archived(format!("{folder}/etcd"));
    files.insert(
        "/etcd/v3.6.5/SHA256SUMS".into(),
        format!("00  other.zip\n{}  {folder}.tar.gz\n", sha256(&archive)).into(),
    );
    files.insert(format!("/etcd/v3.6.5/{folder}.tar.gz"), archive);

    let (files, (listener, port)) = (Arc::new(Mutex::new(files)), http::listen().await);
    let served = files.clone();
    http::serve(listener, None, move |request| {
        let file = served.lock().unwrap().get(request.uri().path()).cloned();
        async { file.map_or_else(|| http::respond(404, ""), |file| http::respond(200, file)) }
    });
    workspace.set("CTL_KUBERNETES_MIRROR", format!("http://user:mirror-password@127.0.0.1:{port}/k8s/"));
    workspace.set("CTL_ETCD_MIRROR", format!("http://127.0.0.1:{port}/etcd"));
    workspace.set("CTL_HELM_MIRROR", format!("http://127.0.0.1:{port}/helm"));
    files
}

#[tokio::test]
async fn helm_is_fetched_when_a_chart_needs_it() {
    let mut workspace = workspace();
    mirror(&mut workspace).await;
    workspace.chart("app", "");
    workspace.write("local.yaml", workspace.read("local.yaml") + "addons: [{name: app, chart: app}]");
    workspace.run("validate -f local.yaml").await.expect(3, "helm");
    assert!(workspace.read(".cache/ctl/programs/helm/bin/helm").contains("I came from the mirror"));
}

#[tokio::test]
async fn official_releases_are_verified_then_cached() {
    let mut workspace = workspace();
    let files = mirror(&mut workspace).await;
    let whole = files.lock().unwrap().clone();
    for tampered in ["kube-scheduler", ".tar.gz"] {
        files
            .lock()
            .unwrap()
            .iter_mut()
            .filter(|(path, _)| path.ends_with(tampered))
            .for_each(|(_, file)| file.push(b'!'));
        assert!(!workspace.run(PROVISION).await.expect(1, "not the published").stderr.contains("mirror-password"));
        assert!(!workspace.path(".cache/ctl/programs/etcd").exists() && !workspace.path("clusters").exists());
        files.lock().unwrap().clone_from(&whole);
    }
    workspace.run(PROVISION).await.expect(8, "I came from the mirror");
    files.lock().unwrap().clear();
    workspace.run(&format!("{PROVISION} --dir other")).await.expect(8, "I came from the mirror");
    workspace
        .run("provision -f local.yaml --dir third --kubernetes-version v1.99.2")
        .await
        .expect(1, "404")
        .expect(1, "CTL_KUBERNETES_MIRROR");
}

#[tokio::test]
async fn conda_is_used_when_it_is_on_path() {
    let mut workspace = workspace();
    workspace.environment.retain(|(name, _)| !["CTL_ETCD_MIRROR", "CTL_KUBERNETES_MIRROR"].contains(&name.as_str()));
    workspace.script("program", &stand_in("conda"));
    let install = format!("for name in etcd {}; do /bin/cp ~/program \"$7/bin/$name\"; done", KUBERNETES.join(" "));
    workspace.script("path/micromamba", &format!("echo \"$@\" >> ~/conda.log; /bin/mkdir -p \"$7/bin\"; {install}"));
    workspace.run(PROVISION).await.expect(8, "I came from conda");
    let calls = workspace.read("conda.log");
    assert!(
        calls.contains("--override-channels --channel conda-forge") && calls.contains("kubernetes-server=1.99.1"),
        "{calls}"
    );
}

#[tokio::test]
async fn kubebuilder_assets_come_before_path() {
    let mut workspace = workspace();
    for folder in ["assets", "path"] {
        KUBERNETES
            .iter()
            .chain(&["etcd"])
            .for_each(|name| workspace.script(&format!("{folder}/{name}"), &stand_in(folder)));
    }
    workspace.run("provision -f local.yaml").await.expect(8, "I came from path");
    workspace.set("KUBEBUILDER_ASSETS", "assets");
    workspace.run("provision -f local.yaml --dir other").await.expect(8, "I came from assets");
}
