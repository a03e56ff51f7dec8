//! Has Helm make a release's next revision, and mends what has drifted from the latest.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use serde_json::{Map, Value};

use super::{
    drift,
    helm::{REPLACING, UNCHECKED},
    history::History,
    hooks,
    keeping::may_go,
    lasting,
    release::{Release, read_live},
    rendering::manifest_of,
};
use crate::{
    addons::{AddonRecord, essentials::Role, waiting},
    exit::Exit,
    inventory::{self, Until},
    k8s::{Cause, Client, Effect},
    manifest::{Object, ObjectId},
    plan::{Deletion, Planned},
    report,
    repository::programs::Helm,
};

/// The step has a limit of its own, which ends helm.
const NO_TIMEOUT: &str = "--timeout=8760h";

/// What the plan has shown.
pub struct Permitted<'p> {
    /// The objects that the add-on no longer has.
    pub dropped: Planned<'p>,
    /// Hooks and old revisions.
    pub foreseen: &'p [Deletion],
}

/// Writes objects of a release without a revision.
async fn write(client: &Client, record: &AddonRecord, objects: Vec<&Object>) -> Result<Effect> {
    if objects.is_empty() {
        return Ok(Effect::None);
    }
    record.client().take_lock().await?;
    record.save().await?;
    let write_one = async |object: &Object| {
        let live = client.get_like(object).await?;
        match &live {
            Some(live) => ensure!(record.owns(live), record.inventory().conflict(live)),
            None if record.inventory().entries.get(&object.id()).is_some_and(|entry| entry.uid.is_none()) => {}
            None => {
                record.edit_inventory(|inventory| inventory.list(&object.id(), None));
                record.save().await?;
            }
        }
        let written = client.mend_as_helm(object, live.as_ref()).await?;
        record.edit_inventory(|inventory| inventory.list(&object.id(), Some(&written)));
        Ok(Effect::between(live.as_ref(), &written))
    };
    let change = client.in_order(objects.iter().copied(), write_one).await?;
    client.until_established(objects.into_iter().filter(|object| object.is_crd())).await?;
    record.save().await.map(|()| change)
}

/// Puts back the Secrets of the deployed revision that somebody has deleted, as a chart may refuse to render without them.
pub async fn restore_secrets(client: &Client, record: &AddonRecord) -> Result<Effect> {
    let Some(installed) = &record.helm else { return Ok(Effect::None) };
    let history = History::read(client, installed.id()).await?;
    if !history.is_installed() || !history.is_of(&record.inventory().owner) {
        return Ok(Effect::None);
    }
    let listed = record.ids();
    let objects = history.current().into_iter().flat_map(|current| &current.rendering.objects);
    let mut secrets = Vec::from_iter(objects.filter(|it| it.is("", "Secret") && listed.contains(&it.id())));
    let live = read_live(client, secrets.iter().copied()).await?;
    secrets.retain(|secret| !live.contains_key(&secret.id()));
    write(client, record, secrets).await
}

impl Release<'_> {
    /// Writes what the chart has and Helm needs before it starts: its namespace, and the CRDs of its own objects.
    pub async fn apply_prerequisites(&self, client: &Client, record: &AddonRecord) -> Result<Effect> {
        let kinds = BTreeSet::from_iter(self.rendering.released().map(|object| (object.group(), object.kind())));
        let is_needed = |object: &Object| match object.is_crd() {
            // Helm is not given a hook's CRD once that exists.
            true if hooks::is_hook(object) && self.live.contains_key(&object.id()) => true,
            true => kinds.contains(&(object.crd().group.as_str(), object.crd().names.kind.as_str())),
            false => object.id() == ObjectId::namespace(&self.history.id.namespace),
        };
        let is_lacking = |object: &Object| match self.live.get(&object.id()) {
            Some(live) => self.is_due && object.is_crd() && record.owns(live) && !Client::is_satisfied(object, live),
            None => true,
        };
        let all = self.rendering.objects.iter().chain(self.due_hooks());
        write(client, record, all.filter(|it| is_needed(it) && is_lacking(it)).collect()).await
    }

    /// `own` are the add-on's other objects.
    pub async fn deliver(
        &mut self,
        client: &Client,
        record: &mut AddonRecord,
        own: &[Object],
        permitted: &Permitted<'_>,
    ) -> Result<Effect> {
        if self.is_due {
            let objects = self.stamped(client, record, own, &self.live).await?;
            self.revise(client, record, &objects, permitted).await?;
            self.history = History::read(client, self.history.id.clone()).await?;
            self.live = read_live(client, &self.rendering.objects).await?;
            lasting::fill_placeholders(&mut self.rendering.objects, &self.live);
            self.list_revised(client, record).await?;
        }
        record.edit_details(|settings| settings.note_revision(self.history.latest.as_ref(), &self.kubernetes));

        // Also after Helm, as a hook may have made a Secret that a pod reads.
        let objects = self.stamped(client, record, own, &self.live).await?;
        let drifted = drift::drifted(client, &objects, &self.live).await?;
        record.details.is_complete &= drifted.is_empty();
        // An error may quote them.
        drifted.iter().for_each(|(object, _)| record.mark_secret_fields_of(object));
        let mended = write(client, record, drifted.into_iter().map(|(object, _)| object).collect()).await?;
        Ok(mended.max(self.is_due.into()))
    }

    async fn revise(
        &self,
        client: &Client,
        record: &mut AddonRecord,
        objects: &[Object],
        permitted: &Permitted<'_>,
    ) -> Result<()> {
        let foreseen = Planned::from_iter(permitted.foreseen);
        let is_server_side = self.is_server_side(client, objects).await?;
        let hooks = self.hooks_for_helm(record, &foreseen, is_server_side)?;
        let manifest = self.rendering.for_post_renderer(objects.iter().chain(&hooks))?;

        record.client().take_lock().await?;
        self.list_coming(record);
        record.save().await?;
        self.enlisted.mark(client, record).await?;
        let live = objects.iter().filter_map(|object| self.live.get(&object.id()));
        try_join_all(live.map(|live| client.hand_to_helm(live))).await?;
        let mut outdated = self.history.outdated(self.template.addon);
        outdated.retain(|revision| permitted.foreseen.iter().any(|planned| planned.covers(revision)));
        inventory::prune(client, &outdated, Until::Requested).await?;

        let whole = self.hide_from_helm(client, record, objects, &permitted.dropped).await?;
        let outcome = self.run_helm(client, record, &manifest, is_server_side).await;
        if let Some((current, whole)) = self.history.current().zip(whole) {
            // So that a rollback has them.
            current.edit(client, |document| document["manifest"] = whole).await?;
        }
        outcome?;
        self.remove_dropped_keys(client, objects).await
    }

    /// A release that is applied client-side stays so, as under Helm.
    async fn is_server_side(&self, client: &Client, objects: &[Object]) -> Result<bool> {
        if self.history.is_installed() && self.history.current().is_some_and(|current| !current.is_server_side) {
            return Ok(false);
        }
        let Some(refusal) = self.refusal(client, objects).await? else { return Ok(true) };
        report::warn(format!("{} is applied client-side, as Helm 3 does: {refusal}", self.history.id));
        Ok(false)
    }

    /// Helm deletes a hook's object by its name, so it is given only those that it may delete.
    fn hooks_for_helm(
        &self,
        record: &AddonRecord,
        foreseen: &Planned<'_>,
        is_server_side: bool,
    ) -> Result<Vec<Object>> {
        let is_spared = |hook: &Object| {
            let id = hook.id();
            record.inventory().borrowed.contains(&id) || hooks::holds_data(hook) && self.live.contains_key(&id)
        };
        let replaced = self.due_hooks().filter(|hook| !is_spared(hook)).filter_map(|hook| self.live.get(&hook.id()));
        let unplanned = Vec::from_iter(replaced.filter(|live| !foreseen.has(live)).map(|live| live.id().to_string()));
        Exit::Hook.fail_if_any("run the command again, as the plan did not show that these hooks run", &unplanned)?;

        let mut hooks = Vec::from_iter(self.rendering.hooks.iter().filter(|hook| !is_spared(hook)).cloned());
        hooks.iter_mut().for_each(|hook| hooks::make_repeatable(hook, is_server_side));
        Ok(hooks)
    }

    /// A hook gets a new UID each time that it runs. Until that is known, its mark shows that it is ours.
    fn list_coming(&self, record: &mut AddonRecord) {
        let borrowed = record.inventory().borrowed.clone();
        for id in self.due_hooks().map(Object::id).filter(|id| !borrowed.contains(id)) {
            record.edit_inventory(|inventory| inventory.list(&id, None));
        }
        let listed = record.ids();
        let hooks = self.rendering.hooks.iter().map(Object::id).chain(self.held.iter().cloned());
        let left_out = self.rendering.objects.iter().map(Object::id).filter(|id| borrowed.contains(id));
        record.edit_details(|settings| {
            settings.is_complete = false;
            if let Some(installed) = &mut settings.helm {
                installed.hooks = hooks.filter(|id| listed.contains(id)).collect();
                installed.borrowed = left_out.collect();
                installed.kubernetes.clone_from(&self.kubernetes);
            }
        });
    }

    async fn list_revised(&self, client: &Client, record: &mut AddonRecord) -> Result<()> {
        for object in &self.rendering.objects {
            if let Some(live) = self.live.get(&object.id()).filter(|live| record.owns(live)) {
                record.edit_inventory(|inventory| inventory.list_applied(object, live));
            }
        }
        let hooks = record.helm.as_ref().map(|installed| installed.hooks.clone()).unwrap_or_default();
        let left = BTreeSet::from_iter(record.owned(client, &hooks).await?.iter().map(Object::id));
        record.edit_inventory(|inventory| inventory.entries.retain(|id, _| left.contains(id) || !hooks.contains(id)));
        record.edit_details(|settings| settings.helm.iter_mut().for_each(|it| it.hooks.clone_from(&left)));
        Ok(())
    }

    /// Helm deletes by name what the last revision has and the next lacks, and fails over an API that is gone. So what
    /// it must not delete, or cannot read, is taken out of that revision. Returns the manifest as it was, if so.
    async fn hide_from_helm(
        &self,
        client: &Client,
        record: &AddonRecord,
        objects: &[Object],
        dropped: &Planned<'_>,
    ) -> Result<Option<Value>> {
        let Some(current) = self.history.current() else { return Ok(None) };
        if !self.history.is_installed() {
            return Ok(None);
        }
        let coming = BTreeSet::from_iter(objects.iter().map(Object::id));
        let may_see = async |object: &Object| {
            match client.resource(object.api_version(), object.kind()).await {
                Err(error) if error.cause == Cause::NotServed => return anyhow::Ok(false),
                served => served?,
            };
            let id = object.id();
            if coming.contains(&id) {
                return Ok(true);
            }
            // A namespace or a CRD goes later, and only if it is empty.
            let may_delete =
                |live: Object| !id.is_namespace_or_crd() && record.owns(&live) && may_go(&live) && dropped.has(&live);
            Ok(client.get_metadata(&id).await?.is_none_or(may_delete))
        };
        let verdicts = try_join_all(current.rendering.objects.iter().map(may_see)).await?;
        if !verdicts.contains(&false) {
            return Ok(None);
        }
        let seen =
            current.rendering.objects.iter().zip(verdicts).filter_map(|(object, is_seen)| is_seen.then_some(object));
        let manifest = manifest_of(seen)?.into();
        current.edit(client, |document| Some(std::mem::replace(&mut document["manifest"], manifest))).await
    }

    async fn run_helm(
        &self,
        client: &Client,
        record: &AddonRecord,
        manifest: &str,
        is_server_side: bool,
    ) -> Result<()> {
        let verb: &[&str] = match self.history.is_installed() {
            true => &["upgrade", "--reset-values", "--history-max=0"],
            false => &["install", "--replace", "--skip-crds"],
        };
        let method: &[&str] =
            if is_server_side { &["--server-side=true", "--force-conflicts"] } else { &["--server-side=false"] };
        let labels = self.history.labels_flag(&record.inventory().owner, &self.digest);
        let command = [verb, method, &UNCHECKED, &REPLACING, &[&labels, NO_TIMEOUT, "--hide-notes"]].concat();

        let with_pods = Vec::from_iter(self.due_hooks().filter(|hook| hooks::has_pods(hook)));
        let helm = self.template.run(Some(client), &command, &self.history.id.name, manifest);
        let helm = waiting::explaining(client, &with_pods, helm);
        // No other chart's pods may run before these have.
        let is_awaited = Role::of(&record.name, record.ids()) >= Role::CloudController;
        if with_pods.is_empty() || is_awaited { helm.await } else { Helm::in_long_turn(helm).await }.map(drop)
    }

    /// Helm never removes a key that it once wrote as `stringData`.
    async fn remove_dropped_keys(&self, client: &Client, objects: &[Object]) -> Result<()> {
        if self.history.current().is_none_or(|current| current.is_made_by_ctl()) {
            return Ok(());
        }
        let current = self.current_objects();
        for secret in objects.iter().filter(|object| object.is("", "Secret")) {
            let old = current.get(&secret.id()).and_then(|old| old["data"].as_object());
            let dropped = old.into_iter().flat_map(Map::keys).filter(|key| secret["data"][key].is_null());
            let nulls = Map::from_iter(dropped.map(|key| (key.clone(), Value::Null)));
            if !nulls.is_empty() {
                client.set_field(&secret.id(), &["data"], nulls).await?;
            }
        }
        Ok(())
    }
}
