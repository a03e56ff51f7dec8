//! Manifests on this host: a file as it is, or a kustomization as kustomize builds it.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Sources, programs::PackageName};
use crate::{
    config::{install::is_kustomization, sops},
    files,
    process::Invocation,
    report,
};

/// kustomize fetches a remote resource by itself, through git or over HTTP. These lead it nowhere.
const OFFLINE: [&str; 5] = [
    "GIT_ALLOW_PROTOCOL=file",
    "HTTPS_PROXY=http://127.0.0.1:0",
    "HTTP_PROXY=http://127.0.0.1:0",
    "NO_PROXY=",
    "no_proxy=",
];

impl Sources {
    pub async fn manifest_text(&self, path: &Path) -> Result<String> {
        if !is_kustomization(path) {
            return files::read_text(path);
        }
        let build = async {
            let (program, verb) = match which::which("kustomize") {
                Ok(program) => (program, "build"),
                Err(_) => (self.programs().program(PackageName::Kubectl).await?, "kustomize"),
            };
            let mut arguments = if self.is_offline() { OFFLINE.map(Into::into).into() } else { Vec::new() };
            arguments.extend([program, verb.into(), ".".into()]);
            let invocation = Invocation { folder: path, ..Invocation::new(Path::new("env"), &arguments) };
            let text = files::decode(invocation.run(|line| report::debug(line)).await?)?;
            // sops checks a whole file, which kustomize has taken apart.
            ensure!(
                !sops::is_encrypted(&text),
                "sops has encrypted one of its resources; list that file under `manifests`, beside the folder"
            );
            Ok(text)
        };
        build.await.with_context(|| format!("cannot build the kustomization in {}", path.display()))
    }
}
