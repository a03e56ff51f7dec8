//! Calls helm. Values and manifests go by standard input, as a file or the process list would show their secrets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{history::Stored, rendering::Rendering, source};
use crate::{
    config::install::addons::{Addon, Chart},
    files,
    k8s::Client,
    manifest::Object,
    process::{Failure, Invocation},
    report,
    repository::{Sources, charts::Remote, programs::Helm},
    version::Version,
};

const RUN: &str = include_str!("../../../templates/helm/run.sh");
const PLUGIN: [(&str, &str); 2] = [
    ("plugin.yaml", include_str!("../../../templates/helm/plugin.yaml")),
    ("post-render.sh", include_str!("../../../templates/helm/post-render.sh")),
];
/// What `ctl` checks by itself, and more strictly.
pub const UNCHECKED: [&str; 2] = ["--take-ownership", "--disable-openapi-validation"];
/// Has Helm install the call's manifest in the place of what it renders.
pub const REPLACING: [&str; 2] = ["--post-renderer=ctl", "--post-renderer-args=replace"];

/// Why helm failed, as far as that decides what comes next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// A template or the chart's schema did not accept the values or the cluster.
    Refused,
    KubernetesVersion,
    /// Another try may succeed.
    Passing,
    Other,
}

impl Fault {
    pub fn of(error: &anyhow::Error) -> Self {
        const REFUSED: [&str; 3] = ["execution error at", "executing \"", "specifications of the schema"];
        const PASSING: [&str; 12] = [
            "failed calling webhook",
            "cluster unreachable",
            "connection refused",
            "connection reset",
            "connection lost",
            ": EOF",
            "i/o timeout",
            "TLS handshake",
            "etcdserver:",
            "unable to handle the request",
            // Another cluster's add-on has just taken the release's name.
            "name that is still in use",
            "release: already exists",
        ];
        let said = error.downcast_ref::<Failure>().map(|failure| failure.last_lines.join("\n")).unwrap_or_default();
        let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
        match () {
            () if says(&PASSING) => Self::Passing,
            () if says(&REFUSED) => Self::Refused,
            () if says(&["chart requires kubeVersion"]) => Self::KubernetesVersion,
            () => Self::Other,
        }
    }
}

/// One run of helm.
pub struct Call<'a> {
    pub helm: &'a Helm,
    /// Without one, helm reaches no cluster.
    pub client: Option<&'a Client>,
    pub values: &'a Value,
    /// For [`REPLACING`].
    pub manifest: &'a str,
}

impl Call<'_> {
    /// Returns what helm printed.
    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        let run = async {
            let folder = files::temp_dir()?;
            self.prepare(folder.path()).await?;
            let folder_name = folder.path().to_string_lossy();
            let program = self.helm.program.to_string_lossy();
            let arguments = [&["-c", RUN, "run.sh", &folder_name, &program], arguments].concat();
            let input = format!("{}\n{}", self.values, self.manifest);
            let shell = Invocation { stdin: input.as_bytes(), ..Invocation::new(Path::new("/bin/sh"), &arguments) };
            shell.run(|line| report::debug(line)).await
        };
        let printed = Helm::in_turn(run).await.map_err(|error| match error.downcast::<Failure>() {
            Ok(failure) => Failure { program: self.helm.program.clone(), ..failure }.into(),
            Err(error) => error,
        });
        Ok(String::from_utf8(printed?)?)
    }

    async fn prepare(&self, folder: &Path) -> Result<()> {
        let plugin = folder.join("plugins/ctl");
        fs_err::create_dir_all(&plugin)?;
        for (name, text) in PLUGIN {
            fs_err::write(plugin.join(name), text)?;
        }
        match self.client {
            Some(client) => files::write_private(&folder.join("kubeconfig"), client.kubeconfig().await?.to_string()),
            None => Ok(()),
        }
    }
}

pub fn remote(chart: &Chart) -> Option<Remote<'_>> {
    Some(Remote { name: &chart.location, repository: chart.repository.as_deref(), version: chart.version.as_ref()? })
}

/// What a chart is told that it is rendered for.
#[derive(Clone, Copy)]
pub enum Occasion {
    /// The next revision of the release that has the add-on's name.
    NextRevision,
    /// Revision 1.
    First { is_upgrade: bool },
}

/// A chart with its values.
pub struct Template<'a> {
    pub helm: &'a Helm,
    pub addon: &'a Addon,
    pub values: Value,
    pub chart: PathBuf,
    /// Holds a chart that was downloaded.
    _download: Option<tempfile::TempDir>,
}

impl<'a> Template<'a> {
    pub async fn new(addon: &'a Addon, chart: &Chart, values: Value, sources: &'a Sources) -> Result<Self> {
        let mut path = PathBuf::from(&chart.location);
        let mut download = None;
        if let Some(remote) = remote(chart) {
            path = download.insert(files::temp_dir()?).path().join("chart.tgz");
            fs_err::write(&path, &*sources.chart(remote).await?)?;
        }
        Ok(Self { helm: sources.helm().await?, addon, values, chart: path, _download: download })
    }

    /// The same chart with other values, for as long as this one lasts.
    pub fn with_values(&self, values: Value) -> Self {
        Self { helm: self.helm, addon: self.addon, values, chart: self.chart.clone(), _download: None }
    }

    /// Differs if the chart or its values do.
    pub fn digest(&self) -> Result<String> {
        Ok(files::sha256(source::digest(&self.chart)? + &self.values.to_string()))
    }

    /// Runs `verb` with `flags`, for a release of this name.
    pub async fn run(&self, client: Option<&Client>, command: &[&str], name: &str, manifest: &str) -> Result<String> {
        let namespace = format!("--namespace={}", self.addon.namespace);
        let chart = self.chart.to_string_lossy();
        let arguments = [command, &[&namespace, "--values=-", "--", name, &chart]].concat();
        Call { helm: self.helm, client, values: &self.values, manifest }.run(&arguments).await
    }

    /// The chart sees an empty cluster, which has `apis` beside Kubernetes' own.
    pub async fn render_offline(&self, version: Option<&Version>, apis: &[&str]) -> Result<Rendering> {
        let mut flags = Vec::from_iter(apis.iter().map(|api| format!("--api-versions={api}")));
        flags.extend(version.map(|version| format!("--kube-version={version}")));
        let command =
            Vec::from_iter(["template", "--include-crds"].into_iter().chain(flags.iter().map(String::as_str)));
        let printed = self.run(None, &command, &self.addon.name, "").await?;
        let mut rendering = Rendering::parse(&printed)?;
        // A file of CRDs may have Helm's comments in it already, so those cannot say which objects came from it.
        if printed.contains("/crds/") {
            rendering.set_crds(self.only_crds(None, &command).await?);
        }
        Ok(rendering)
    }

    /// The CRDs of the folders `crds`, for a chart that does not render offline.
    pub async fn render_crds(&self, client: &Client) -> Result<Vec<Object>> {
        self.only_crds(Some(client), &[&["template", "--dry-run=server", "--include-crds"][..], &UNCHECKED].concat())
            .await
    }

    async fn only_crds(&self, client: Option<&Client>, command: &[&str]) -> Result<Vec<Object>> {
        let printed = self.run(client, &[command, &REPLACING].concat(), &self.addon.name, "# nothing").await?;
        Ok(Rendering::parse(&printed)?.take_released())
    }

    /// Against the cluster, to which it writes nothing.
    pub async fn render(&self, client: &Client, occasion: Occasion) -> Result<Rendering> {
        let verb: &[&str] = match occasion {
            Occasion::NextRevision => &["upgrade", "--reset-values", "--output=json"],
            Occasion::First { is_upgrade: true } => &["template", "--is-upgrade"],
            Occasion::First { is_upgrade: false } => &["template"],
        };
        let command = [verb, &["--dry-run=server"], &UNCHECKED].concat();
        match (self.run(Some(client), &command, &self.addon.name, "").await, occasion) {
            (Ok(printed), Occasion::NextRevision) => {
                serde_json::from_str::<Stored>(&printed).context("what helm printed")?.rendering()
            }
            (Ok(printed), Occasion::First { .. }) => Rendering::parse(&printed),
            // Helm also fails over a kind that the cluster lacks so far, but only after it has called the post-renderer.
            // That is the second choice, as Helm can change a folded block of text on its way there.
            (Err(error), _) if Fault::of(&error) == Fault::Other => {
                let command = [&command[..], &["--post-renderer=ctl", "--post-renderer-args=capture"]].concat();
                let captured = self.run(Some(client), &command, &self.addon.name, "").await;
                Rendering::parse(&captured.map_err(|_| error)?)
            }
            (Err(error), _) => Err(error),
        }
    }
}
