//! Has helm render a chart. It reads the cluster, and `ctl` does all the writing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::removal::KEEP;
use crate::{
    config::install::addons::{Addon, Chart},
    files,
    k8s::Client,
    manifest::{self, Object},
    process::Invocation,
    report,
    repository::{Sources, charts::Remote, programs::Helm},
    version::Version,
};

/// The first release that lets a chart look objects up while it only renders.
const WITH_LOOKUP: (u64, u64) = (3, 13);

/// A chart with its values, ready to render.
pub struct Template<'a> {
    helm: &'a Helm,
    addon: &'a Addon,
    values: String,
    chart: PathBuf,
    /// Differs if the chart or its values do.
    pub digest: String,
    scratch: tempfile::TempDir,
}

pub struct Target<'a> {
    pub version: Option<&'a Version>,
    /// Without one, the chart sees an empty cluster.
    pub client: Option<&'a Client>,
    pub is_upgrade: bool,
}

pub fn remote(chart: &Chart) -> Option<Remote<'_>> {
    Some(Remote { name: &chart.location, repository: chart.repository.as_deref(), version: chart.version.as_ref()? })
}

impl<'a> Template<'a> {
    pub async fn new(addon: &'a Addon, chart: &Chart, values: &Value, sources: &'a Sources) -> Result<Self> {
        let (scratch, values) = (files::temp_dir()?, values.to_string());
        let mut path = PathBuf::from(&chart.location);
        if let Some(remote) = remote(chart) {
            path = scratch.path().join("chart.tgz");
            fs_err::write(&path, &*sources.chart(remote).await?)?;
        }
        let digest = files::sha256(digest_of(&path, 0)? + &values);
        Ok(Self { helm: sources.helm().await?, addon, values, chart: path, digest, scratch })
    }

    pub async fn render(&self, target: &Target<'_>) -> Result<Vec<Object>> {
        let mut flags = Vec::from_iter(target.version.map(|version| format!("--kube-version={version}")));
        flags.extend(target.is_upgrade.then(|| "--is-upgrade".into()));
        let Some(client) = target.client else { return self.run(&flags).await };

        let kubeconfig = self.scratch.path().join("kubeconfig");
        files::write_private(&kubeconfig, client.kubeconfig().to_string())?;
        let access = [
            "--dry-run=server".into(),
            format!("--kubeconfig={}", kubeconfig.display()),
            // These two come from the environment otherwise, and could lead to another cluster.
            "--kube-context=ctl".into(),
            "--kube-apiserver=".into(),
        ];
        if self.helm.series >= (4, 0) {
            // Helm 4 also checks the objects against the cluster, which is ours to do.
            let unchecked = ["--take-ownership", "--disable-openapi-validation"].map(str::to_owned);
            match self.run(&[&flags[..], &access, &unchecked].concat()).await {
                // Until the chart's CRDs are installed, it renders only without the cluster.
                Err(error) if format!("{error:#}").contains("no matches for kind") => {}
                rendered => return rendered,
            }
        } else if self.helm.series >= WITH_LOOKUP {
            flags.extend(access);
        }
        flags.extend(client.api_versions().await?.iter().map(|version| format!("--api-versions={version}")));
        self.run(&flags).await
    }

    async fn run(&self, flags: &[String]) -> Result<Vec<Object>> {
        let (namespace, chart) = (format!("--namespace={}", self.addon.namespace), self.chart.display().to_string());
        // The values go by standard input, as a file or the process list would show their secrets.
        let fixed = [&namespace, "--include-crds", "--skip-tests", "--values=-", "--", &self.addon.name, &chart];
        let arguments = Vec::from_iter(["template"].into_iter().chain(flags.iter().map(String::as_str)).chain(fixed));
        let invocation =
            Invocation { stdin: self.values.as_bytes(), ..Invocation::new(&self.helm.program, &arguments) };
        let printed = String::from_utf8(invocation.run(|line| report::debug(line)).await?)?;
        let mut objects = manifest::parse(&printed).context("what helm printed")?;
        // Only here: in a plain manifest, it is left over from the chart that the file was made from.
        for kept in objects.iter_mut().filter(|object| object.annotation("helm.sh/resource-policy") == Some("keep")) {
            kept.set_annotation(KEEP, "true");
        }
        Ok(objects)
    }
}

/// Of a file, or of a folder's visible files.
fn digest_of(path: &Path, depth: usize) -> Result<String> {
    const DEEPEST: usize = 32;
    ensure!(depth < DEEPEST, "{} lies more than {DEEPEST} folders deep; is a link circular?", path.display());
    if !path.is_dir() {
        return Ok(if path.is_file() { files::sha256(files::read_bytes(path)?) } else { String::new() });
    }
    let entries = crate::config::install::visible_entries(path)?;
    Ok(files::sha256(entries.iter().map(|entry| digest_of(entry, depth + 1)).collect::<Result<String>>()?))
}
