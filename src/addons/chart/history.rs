//! A release's revisions, which Helm keeps in Secrets.

use std::{collections::BTreeSet, io::Write, time::Duration};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::rendering::Rendering;
use crate::{
    addons::{AddonRecord, record::Settings, scope::Scopes, target_of},
    config::install::addons::Addon,
    files,
    inventory::{Owner, ReleaseId},
    k8s::{Client, Query},
    manifest::{MergePatch, Object, references},
    plan::Deletion,
    report, secrets,
};

/// On each revision since `ctl` has had the release: a hash of the add-on's mark.
const OWNER: &str = "ctl.cluster.x-k8s.io/owner";
/// What `ctl` made a revision from. A later revision inherits the label, so it holds the number too.
const MADE_FROM: &str = "ctl.cluster.x-k8s.io/made-from";
const KEY: &str = "release";
/// Helm's own default.
const MOST_REVISIONS: usize = 10;
/// How long somebody else's unfinished revision is given, as nothing shows whether their helm still runs.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Deployed,
    Failed,
    Uninstalled,
    Uninstalling,
    /// Also `pending-install`, `pending-upgrade` and `pending-rollback`.
    #[default]
    #[serde(other)]
    Unfinished,
}

/// The parts of Helm's document that `ctl` reads.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stored {
    version: u64,
    info: Info,
    chart: StoredChart,
    config: Value,
    manifest: String,
    hooks: Vec<StoredHook>,
    apply_method: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Info {
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredChart {
    metadata: ChartName,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ChartName {
    pub name: String,
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredHook {
    path: String,
    name: String,
    manifest: String,
    last_run: HookRun,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookRun {
    phase: String,
}

impl Stored {
    pub fn rendering(&self) -> Result<Rendering> {
        let hooks = self.hooks.iter().map(|hook| format!("\n---\n# Source: {}\n{}\n", hook.path, hook.manifest));
        Rendering::parse(&hooks.fold(self.manifest.trim_end().to_owned(), |text, hook| text + &hook))
    }
}

pub struct Revision {
    pub number: u64,
    pub status: Status,
    pub chart: ChartName,
    pub values: Value,
    pub is_server_side: bool,
    pub rendering: Rendering,
    /// The names of the hooks that it has started.
    pub started_hooks: BTreeSet<String>,
    /// Its metadata only.
    secret: Object,
}

fn decode<T: DeserializeOwned>(secret: &Object) -> Result<T> {
    let read = || {
        let packed = BASE64_STANDARD.decode(secret.secret_value(KEY).unwrap_or_default())?;
        anyhow::Ok(serde_json::from_slice(&files::read_bytes_from(GzDecoder::new(&packed[..]))?)?)
    };
    read().with_context(|| format!("{} holds no Helm release that can be read", secret.id()))
}

async fn whole(client: &Client, secret: &Object) -> Result<Object> {
    let id = secret.id();
    client.get(&id).await?.with_context(|| format!("somebody has just deleted {id}; run the command again"))
}

impl Revision {
    async fn read(client: &Client, release: &ReleaseId, secret: &Object) -> Result<Self> {
        let stored: Stored = decode(&whole(client, secret).await?)?;
        let mut rendering = stored.rendering().with_context(|| format!("revision {} of {release}", stored.version))?;
        let mut scopes = Scopes::default();
        scopes.learn(rendering.released());
        for object in rendering.all_mut() {
            scopes.place_any(client, object, &release.namespace).await?;
        }
        Ok(Self {
            number: stored.version,
            started_hooks: stored
                .hooks
                .into_iter()
                .filter(|it| !it.last_run.phase.is_empty())
                .map(|it| it.name)
                .collect(),
            status: stored.info.status,
            chart: stored.chart.metadata,
            values: if stored.config.is_null() { json!({}) } else { stored.config },
            is_server_side: stored.apply_method == "ssa",
            rendering,
            secret: secret.clone(),
        })
    }

    /// Keeps out of all output those of its values that are named like credentials, unless `known` has them too.
    pub fn mark_credentials_beside(&self, known: &Value) {
        let known = secrets::texts_in(known);
        references::visit(&mut self.values.clone(), &mut |value| {
            let fields = value.as_object().into_iter().flatten().filter(|(key, _)| secrets::is_sensitive_name(key));
            fields.filter_map(|(_, field)| field.as_str()).filter(|text| !known.contains(text)).for_each(secrets::mark);
        });
    }

    pub fn is_deployed_from(&self, digest: &str) -> bool {
        self.status == Status::Deployed && self.secret.label(MADE_FROM) == Some(&made_from(self.number, digest))
    }

    pub fn is_made_by_ctl(&self) -> bool {
        self.secret.label(MADE_FROM).is_some_and(|label| label.starts_with(&format!("{}.", self.number)))
    }

    /// Changes Helm's document, for what no command of Helm does. Returns what `change` does.
    pub async fn edit<T>(&self, client: &Client, change: impl FnOnce(&mut Value) -> T) -> Result<T> {
        let live = whole(client, &self.secret).await?;
        let mut document: Value = decode::<serde_json::Map<_, _>>(&live)?.into();
        let outcome = change(&mut document);
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        packed.write_all(document.to_string().as_bytes())?;

        let mut secret = live.clone();
        secret.set_secret_value(KEY, BASE64_STANDARD.encode(packed.finish()?));
        secret.set_label("status", document["info"]["status"].as_str().unwrap_or_default());
        // It no longer is what its chart and values make.
        secret.remove_label(MADE_FROM);
        client.replace(&secret, &live).await?;
        Ok(outcome)
    }
}

fn made_from(number: u64, digest: &str) -> String {
    format!("{number}.{}", &digest[..32])
}

fn label_of(owner: &Owner) -> String {
    files::sha256(owner.to_string())[..32].into()
}

fn number_of(secret: &Object) -> u64 {
    secret.label("version").and_then(|number| number.parse().ok()).unwrap_or_default()
}

pub struct History {
    pub id: ReleaseId,
    /// The metadata of each revision's Secret, oldest first.
    pub secrets: Vec<Object>,
    pub latest: Option<Revision>,
    /// Set if the latest is not the one that is deployed.
    deployed: Option<Revision>,
}

impl History {
    /// It is empty if there is no such release.
    pub async fn read(client: &Client, id: ReleaseId) -> Result<Self> {
        let query = Query::all("", "Secret").within(&id.namespace).labelled("name", &id.name).metadata_only();
        let mut secrets = client.list(&query).await?;
        secrets.retain(|secret| secret.label("owner") == Some("helm"));
        secrets.sort_by_key(number_of);

        let mut history = Self { id, secrets, latest: None, deployed: None };
        let Some((latest, earlier)) = history.secrets.split_last() else { return Ok(history) };
        let is_deployed = |secret: &&Object| secret.label("status") == Some("deployed");
        if let Some(deployed) = earlier.iter().rfind(is_deployed)
            && !is_deployed(&latest)
        {
            history.deployed = Some(Revision::read(client, &history.id, deployed).await?);
        }
        history.latest = Some(Revision::read(client, &history.id, latest).await?);
        Ok(history)
    }

    /// The one that Helm upgrades from.
    pub fn current(&self) -> Option<&Revision> {
        self.deployed.as_ref().or(self.latest.as_ref())
    }

    /// Those whose objects may be in the cluster, oldest first.
    pub fn in_use(&self) -> impl Iterator<Item = &Revision> {
        self.deployed.iter().chain(&self.latest)
    }

    /// Whether an install has come to its end, so that what follows is an upgrade.
    pub fn is_installed(&self) -> bool {
        let has_succeeded = |secret: &Object| matches!(secret.label("status"), Some("deployed" | "superseded"));
        let is_removed = self.latest.as_ref().is_some_and(|latest| latest.status == Status::Uninstalled);
        self.secrets.iter().any(has_succeeded) && !is_removed
    }

    pub fn is_of(&self, owner: &Owner) -> bool {
        self.secrets.iter().any(|secret| secret.label(OWNER) == Some(&label_of(owner)))
    }

    /// Whether there is a release, and it is not this owner's.
    pub fn is_foreign(&self, owner: &Owner) -> bool {
        !self.is_of(owner) && self.latest.as_ref().is_some_and(|latest| latest.status != Status::Uninstalled)
    }

    pub fn is_of_another_addon(&self, owner: &Owner) -> bool {
        !self.is_of(owner) && self.secrets.iter().any(|secret| secret.label(OWNER).is_some())
    }

    fn next_number(&self) -> u64 {
        self.secrets.last().map_or(1, |latest| number_of(latest) + 1)
    }

    /// Helm's flag that marks the next revision.
    pub fn labels_flag(&self, owner: &Owner, digest: &str) -> String {
        format!("--labels={OWNER}={},{MADE_FROM}={}", label_of(owner), made_from(self.next_number(), digest))
    }

    /// Stands for the next revision in a diff.
    pub fn next_secret(&self) -> Object {
        let name = format!("sh.helm.release.v1.{}.v{}", self.id.name, self.next_number());
        let mut secret = Object::new("v1", "Secret", &self.id.namespace, &name);
        secret.set(&["type"], "helm.sh/release.v1");
        secret
    }

    /// The revisions that make room for the next.
    pub fn outdated(&self, addon: &Addon) -> Vec<Deletion> {
        let oldest = self.secrets.iter().take((self.secrets.len() + 1).saturating_sub(MOST_REVISIONS));
        let reason = format!("add-on {}: a release keeps {MOST_REVISIONS} revisions", addon.name);
        let unused = oldest.filter(|secret| secret.label("status") != Some("deployed"));
        unused.map(|secret| Deletion::of(secret, &reason).on(target_of(addon.target))).collect()
    }

    /// The deletion of every revision, if the release is the add-on's.
    pub fn removal(&self, record: &AddonRecord, reason: &str) -> Vec<Deletion> {
        let reason = format!("add-on {}: {reason}", record.name);
        if !self.is_of(&record.inventory().owner) {
            return Vec::new();
        }
        self.secrets.iter().map(|secret| Deletion::of(secret, &reason).on(target_of(record.target))).collect()
    }

    pub fn is_interrupted(&self) -> bool {
        self.latest.as_ref().is_some_and(|latest| matches!(latest.status, Status::Unfinished | Status::Uninstalling))
    }

    /// Helm refuses to go on from a revision that was interrupted, and goes on from one that has failed.
    ///
    /// The caller holds the cluster's lock, so no other `ctl` is at work. Somebody else's helm may be.
    pub async fn end_interruption(&self, client: &Client) -> Result<()> {
        let foreign = self.latest.as_ref().filter(|it| it.status == Status::Unfinished && !it.is_made_by_ctl());
        if let Some(started) = foreign.and_then(|revision| revision.secret.created()) {
            let age = Duration::try_from(jiff::Timestamp::now().duration_since(started)).unwrap_or_default();
            report::pending(format!("somebody else has begun to change {}", self.id));
            tokio::time::sleep(PATIENCE.saturating_sub(age)).await;
        }
        let now = Self::read(client, self.id.clone()).await?;
        ensure!(
            now.next_number() == self.next_number(),
            "somebody else is changing {}; run the command again",
            self.id
        );
        let Some(revision) = now.latest.as_ref() else { return Ok(()) };
        if !now.is_interrupted() {
            return Ok(());
        }
        report::info(format!("Revision {} of {} was interrupted, and now counts as failed.", revision.number, self.id));
        let failed =
            MergePatch::default().field(&["info", "status"], "failed").field(&["info", "description"], "Interrupted");
        revision.edit(client, |document| failed.apply_to(document)).await
    }

    /// Takes our labels off, after which the release is anybody's.
    pub async fn let_go(&self, client: &Client) -> Result<()> {
        for secret in self.secrets.iter().filter(|secret| secret.label(OWNER).is_some()) {
            client.patch(&secret.id(), &MergePatch::default().label(OWNER, None).label(MADE_FROM, None)).await?;
        }
        Ok(())
    }
}

impl Settings {
    pub fn note_revision(&mut self, latest: Option<&Revision>, kubernetes: &str) {
        let Some((installed, latest)) = self.helm.as_mut().zip(latest) else { return };
        installed.chart.clone_from(&latest.chart.name);
        installed.version.clone_from(&latest.chart.version);
        installed.revision = latest.number;
        installed.kubernetes = kubernetes.into();
        self.release = None;
    }
}
