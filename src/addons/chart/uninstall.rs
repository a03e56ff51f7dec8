//! Has Helm uninstall a release, and run the chart's hooks for that.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    earlier,
    enlisting::Enlisted,
    helm::Call,
    history::{History, Status},
    hooks,
    rendering::manifest_of,
};
use crate::{
    addons::{AddonRecord, target_of, waiting},
    inventory::{self, ReleaseId, Until},
    k8s::Client,
    manifest::{self, Object, ObjectId},
    plan::Deletion,
    report,
    repository::programs::{Helm, ProgramSources},
};

const PRE: &str = "pre-delete";
const POST: &str = "post-delete";

pub struct Uninstall {
    history: History,
    pub enlisted: Enlisted,
    /// Those that run at the removal.
    hooks: Vec<Object>,
}

impl Uninstall {
    /// `None` if the add-on has no release, or that is somebody else's by now. It writes nothing.
    pub async fn find(client: &Client, record: &AddonRecord) -> Result<Option<Self>> {
        let Some(id) = record.release_id() else { return Ok(None) };
        let history = History::read(client, id).await?;
        let is_ours = history.is_of(&record.inventory().owner);
        let (mut hooks, enlisted) = match &history.latest {
            Some(latest) if is_ours => {
                (latest.rendering.hooks.clone(), Enlisted::find(client, &history, record).await?)
            }
            None if record.release.is_some() => (earlier::delete_hooks(client, record).await?, Enlisted::default()),
            _ => return Ok(None),
        };
        hooks.retain(|hook| hooks::is_for(hook, "delete"));
        Ok((is_ours || !hooks.is_empty()).then_some(Self { history, enlisted, hooks }))
    }

    pub fn deletions(&self, record: &AddonRecord, reason: &str) -> Vec<Deletion> {
        let mut deletions = hooks::deletions(&self.hooks, &record.name, target_of(record.target));
        deletions.extend(self.history.removal(record, reason));
        deletions
    }

    fn has_hook(&self, event: &str) -> bool {
        self.hooks.iter().any(|hook| hooks::is_for(hook, event))
    }

    /// Picks the objects that go before [`Self::run`]. Its hooks may need the others.
    pub fn goes_first(&self) -> impl Fn(&ObjectId) -> bool {
        let has_pre = self.has_hook(PRE);
        let spares_the_rest = self.has_hook(POST) && self.history.latest.is_some();
        let released = BTreeSet::from_iter(self.history.in_use().flat_map(|it| &it.rendering.objects).map(Object::id));
        move |id| !has_pre && !id.is_namespace_or_crd() && (!spares_the_rest || released.contains(id) || id.is_custom())
    }

    /// `may_go` picks the objects that Helm may delete.
    pub async fn run(
        mut self,
        client: &Client,
        record: &AddonRecord,
        programs: &ProgramSources,
        may_go: impl Fn(&Object) -> bool,
    ) -> Result<()> {
        let helm = Helm::obtain(programs).await?;
        self.list_hooks(client, record).await?;
        if self.history.latest.is_none() {
            earlier::install_hooks(&helm, client, record, &self.history, &self.hooks).await?;
            self.history = History::read(client, self.history.id.clone()).await?;
        }
        let latest = self.history.latest.as_ref().context("somebody has just uninstalled it")?;

        // Helm deletes all at once, and so a controller before its resources. It does so only between two hooks.
        let named = if self.has_hook(PRE) && self.has_hook(POST) { &latest.rendering.objects[..] } else { &[] };
        let owned = record.owned(client, &Vec::from_iter(named.iter().map(Object::id))).await?;
        let doomed = BTreeSet::from_iter(owned.iter().filter(|live| may_go(live)).map(Object::id));
        let manifest = manifest_of(latest.rendering.objects.iter().filter(|it| doomed.contains(&it.id())))?;
        let resumes = latest.status == Status::Uninstalling;
        let edit = |document: &mut Value| {
            self.edit_hooks(document, resumes);
            document["manifest"] = manifest.into();
        };
        latest.edit(client, edit).await?;

        let ReleaseId { namespace, name } = &self.history.id;
        let namespace = format!("--namespace={namespace}");
        let call = Call { helm: &helm, client: Some(client), values: &json!({}), manifest: "" };
        let arguments = ["uninstall", &namespace, "--cascade=foreground", "--timeout=5m", "--", name];
        let with_pods = Vec::from_iter(self.hooks.iter().filter(|hook| hooks::has_pods(hook)));
        waiting::explaining(client, &with_pods, call.run(&arguments)).await.map(drop)
    }

    /// Lists the hooks in the record, and drops those whose names are taken by what Helm may not delete.
    async fn list_hooks(&mut self, client: &Client, record: &AddonRecord) -> Result<()> {
        for hook in std::mem::take(&mut self.hooks) {
            match client.get_metadata(&hook.id()).await? {
                Some(_) if hooks::holds_data(&hook) => {}
                Some(live) if !record.owns(&live) => {
                    report::warn(format!("a hook does not run, as {}", record.inventory().conflict(&live)));
                }
                _ => {
                    record.edit_inventory(|inventory| inventory.list(&hook.id(), None));
                    self.hooks.push(hook);
                }
            }
        }
        record.save().await
    }

    /// Leaves Helm the hooks that it may run, and has not yet.
    fn edit_hooks(&self, document: &mut Value, resumes: bool) {
        let stored = manifest::references::list(&mut document["hooks"]);
        stored.retain(|it| self.hooks.iter().any(|hook| it["kind"] == hook.kind() && it["name"] == hook.name()));
        let is_pre = |hook: &Value| hook["events"].as_array().is_some_and(|events| events.contains(&PRE.into()));
        let have_run = stored.iter().filter(|it| is_pre(it)).all(|hook| hook["last_run"]["phase"] == "Succeeded");
        for hook in stored {
            manifest::references::list(&mut hook["events"]).retain(|event| !(resumes && have_run && event == PRE));
            if let Some(policies) = hook["delete_policies"].as_array_mut().filter(|it| !it.is_empty()) {
                policies.push(hooks::REPLACE.into());
            }
        }
    }
}

/// Deletes the revisions that a failed uninstall has left.
pub async fn remove_revisions(client: &Client, record: &AddonRecord) -> Result<()> {
    let Some(id) = record.release_id() else { return Ok(()) };
    let deletions = History::read(client, id).await?.removal(record, "");
    inventory::prune(client, &deletions, Until::Requested).await.map(drop)
}
