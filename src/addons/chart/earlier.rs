//! Charts whose objects an earlier `ctl` applied by itself. Each becomes a release with no hook run a second time.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    helm::{Call, REPLACING, Template},
    history::History,
    hooks,
    rendering::manifest_of,
};
use crate::{
    addons::{
        AddonRecord,
        record::{Applied, FinishedHooks},
        scope::Scopes,
    },
    config::install::visible_entries,
    files,
    k8s::Client,
    manifest::{Object, ObjectId},
    repository::programs::Helm,
};

impl Applied {
    /// `None` if the chart and its values are as they were, and else the install or upgrade that is now due.
    pub fn successor(&self, template: &Template<'_>) -> Result<Option<Self>> {
        let digest = files::sha256(digest_of(&template.chart)? + &template.values.to_string());
        let is_upgrade = self.is_upgrade || self.finished_hooks == FinishedHooks::All;
        Ok((digest != self.digest).then_some(Self { digest, is_upgrade, finished_hooks: FinishedHooks::None }))
    }

    /// To Helm the release is new, so the events that are still due must be those of an install. No others may be.
    pub fn relabel(&self, hooks: &mut Vec<Object>) {
        let occasion = if self.is_upgrade { "upgrade" } else { "install" };
        let due: &[&str] = match self.finished_hooks {
            FinishedHooks::None => &["pre", "post"],
            FinishedHooks::Pre => &["post"],
            FinishedHooks::All => &[],
        };
        hooks.retain_mut(|hook| {
            let written = hook.annotation(hooks::EVENTS).unwrap_or_default().split(',').map(str::trim);
            let mut events = Vec::from_iter(written.filter(|event| !event.ends_with("-install")).map(str::to_owned));
            let is_due = |time: &&&str| hooks::is_for(hook, &format!("{time}-{occasion}"));
            events.extend(due.iter().filter(is_due).map(|time| format!("{time}-install")));
            hook.set_annotation(hooks::EVENTS, &events.join(","));
            !events.is_empty()
        });
    }
}

/// [`Template::digest`] has refused a circular link before this is called.
fn digest_of(path: &Path) -> Result<String> {
    if !path.is_dir() {
        return Ok(if path.is_file() { files::sha256(files::read_bytes(path)?) } else { String::new() });
    }
    Ok(files::sha256(visible_entries(path)?.iter().map(|entry| digest_of(entry)).collect::<Result<String>>()?))
}

/// The hooks for a removal, which were kept in a Secret.
pub async fn delete_hooks(client: &Client, record: &AddonRecord) -> Result<Vec<Object>> {
    let id = ObjectId::secret(&record.namespace, &format!("ctl-delete-hooks.{}", record.name));
    let secret = if record.ids().contains(&id) { client.get(&id).await? } else { None };
    let Some(text) = secret.filter(|secret| record.owns(secret)).and_then(|it| it.secret_value("hooks.json")) else {
        return Ok(Vec::new());
    };
    serde_json::from_slice(&text).with_context(|| format!("cannot read {id}; delete it to do without its hooks"))
}

/// Makes a release that has only these hooks, so that Helm can run them when it uninstalls that.
pub async fn install_hooks(
    helm: &Helm,
    client: &Client,
    record: &AddonRecord,
    history: &History,
    hooks: &[Object],
) -> Result<()> {
    let chart = files::temp_dir()?;
    fs_err::create_dir(chart.path().join("templates"))?;
    fs_err::write(chart.path().join("Chart.yaml"), "{apiVersion: v2, name: hooks, version: 0.0.0}")?;
    // Helm calls no post-renderer for an empty chart.
    fs_err::write(chart.path().join("templates/any.yaml"), "{apiVersion: v1, kind: ConfigMap, metadata: {name: any}}")?;

    let owner = record.inventory().owner.clone();
    let mut hooks = hooks.to_vec();
    for hook in &mut hooks {
        Scopes::default().place_any(client, hook, &history.id.namespace).await?;
        owner.mark(hook);
    }
    let namespace = format!("--namespace={}", history.id.namespace);
    let path = chart.path().to_string_lossy();
    let labels = history.labels_flag(&owner, &files::sha256(""));
    let arguments = [&["install", "--no-hooks"], &REPLACING[..], &[&namespace, &labels, "--", &history.id.name, &path]];
    let call = Call { helm, client: Some(client), values: &json!({}), manifest: &manifest_of(&hooks)? };
    call.run(&arguments.concat()).await.map(drop)
}

#[cfg(test)]
#[test]
fn only_the_hooks_that_are_due_run_at_the_install() {
    let relabelled = |is_upgrade, finished_hooks| {
        let mut hooks =
            Vec::from(["pre-install, pre-upgrade", "post-install", "post-upgrade", "pre-delete"].map(|events| {
                let mut hook = Object::new("batch/v1", "Job", "n", "j");
                hook.set_annotation(hooks::EVENTS, events);
                hook
            }));
        Applied { digest: String::new(), is_upgrade, finished_hooks }.relabel(&mut hooks);
        Vec::from_iter(hooks.iter().map(|hook| hook.annotation(hooks::EVENTS).unwrap())).join(" ")
    };
    assert_eq!(relabelled(false, FinishedHooks::All), "pre-upgrade post-upgrade pre-delete");
    assert_eq!(relabelled(false, FinishedHooks::Pre), "pre-upgrade post-install post-upgrade pre-delete");
    assert_eq!(relabelled(true, FinishedHooks::None), "pre-upgrade,pre-install post-upgrade,post-install pre-delete");
}
