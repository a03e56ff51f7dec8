//! The steps that bring each add-on in line with the file: record, apply, wait, prune.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use tokio::sync::OnceCell;

use super::{
    AddonClients, AddonRecord, RenderedAddons, STAGE, checksums,
    facts::Facts,
    health, hooks,
    record::{FinishedHooks, Release, Settings},
    removal::{self, Removal},
    render::Live,
    values,
};
use crate::{
    capi,
    capi::Endpoint,
    certificates::Renew,
    config::install::addons::{Addon, AddonTarget, FROM_SECRET},
    exit::Exit,
    inventory::ADDON_MARK,
    k8s::{Cause, Change, Client, Difference, Query, Snapshot},
    manifest::{
        Object, ObjectId,
        status::{self, Readiness},
    },
    plan::{Deletion, Plan, Step, StepId, Target},
    report,
};

const DROPPED: &str = "the file no longer has it";

pub struct AddonInstaller<'a> {
    rendered: &'a RenderedAddons<'a>,
    clients: AddonClients,
    facts: OnceCell<Facts>,
    removals: Vec<Removal>,
    /// By add-on, what its pending hooks may delete.
    hook_deletions: BTreeMap<&'a str, Vec<Deletion>>,
}

/// An add-on as it should be.
struct Wanted {
    objects: Vec<Object>,
    hooks: Vec<Object>,
    /// Those of the objects, of its hooks and of its generated Secrets.
    ids: BTreeSet<ObjectId>,
    record: AddonRecord,
}

impl Wanted {
    fn pending_hooks(&self) -> Vec<&Object> {
        hooks::of(&self.hooks, &self.record.release.as_ref().map(Release::pending_events).unwrap_or_default())
    }
}

impl<'a> AddonInstaller<'a> {
    pub fn new(rendered: &'a RenderedAddons<'a>, management: &Client) -> Self {
        let clients = AddonClients::new(management, &rendered.cluster.id());
        // Until the cluster says which hooks are pending, any may be.
        let hook_deletions = rendered.drafted().map(|(addon, draft)| {
            let hooks = hooks::of(&draft.hooks, &["pre-install", "post-install", "pre-upgrade", "post-upgrade"]);
            (addon.name.as_str(), hooks::deletions(&hooks, &addon.name, addon.target))
        });
        Self {
            rendered,
            clients,
            facts: OnceCell::new(),
            removals: Vec::new(),
            hook_deletions: hook_deletions.collect(),
        }
    }

    fn addons(&self) -> &'a [Addon] {
        &self.rendered.config.addons
    }

    /// Checks what needs the management plane, and writes nothing.
    pub async fn check(&self) -> Result<()> {
        let (rendered, AddonClients { management, cluster, .. }) = (self.rendered, &self.clients);
        let mut problems = Vec::new();
        for (addon, chart) in self.addons().iter().filter_map(|addon| Some((addon, addon.chart.as_ref()?))) {
            for (name, key) in values::references_in(&chart.values, FROM_SECRET) {
                // The cluster's own Secrets come with it, and so does the name that its infrastructure gives.
                let filled = rendered.facts.with(&BTreeMap::new()).fill(&name)?;
                if !filled.starts_with(&format!("{}-", cluster.name)) && !name.contains("${infrastructure.") {
                    let failure = rendered.secret_value(management, &(filled, key)).await.err();
                    problems.extend(failure.map(|error| format!("{}: {error:#}", addon.origin)));
                }
            }
        }
        Exit::Invalid.unless_none("nothing was provisioned", &problems)
    }

    /// Finds the conflicts, as far as the cluster answers, and what the file no longer asks for. It writes nothing.
    pub async fn prepare(&mut self) -> Result<()> {
        // Apart, so that the run does not keep what this finds of the cluster before its changes.
        let before = Self::new(self.rendered, &self.clients.management);
        let records = before.stored().await?;
        let is_up = !(records.is_empty() && self.addons().is_empty()) && before.facts().await.is_ok();
        let mut wanted_ids = BTreeMap::new();
        for addon in self.addons().iter().filter(|_| is_up) {
            // One that needs another's CRD or Secret first is checked at its own step.
            let Ok(wanted) = before.wanted(addon).await else { continue };
            before.adopt(before.clients.client(addon.target).await?, &wanted).await?;
            self.hook_deletions
                .insert(&addon.name, hooks::deletions(&wanted.pending_hooks(), &addon.name, addon.target));
            wanted_ids.insert(&addon.name, wanted.ids);
        }
        for record in records {
            let addon = self.addons().iter().find(|addon| (&addon.name, addon.target) == (&record.name, record.target));
            let wanted = addon.map(|it| wanted_ids.remove(&it.name).unwrap_or_else(|| before.drafted(it, &record)));
            let dropped = before.dropped(&record, &wanted.unwrap_or_default());
            let is_readable = is_up || record.target == AddonTarget::Management;
            let client = if is_readable { Some(before.clients.client(record.target).await?) } else { None };
            let removal = Removal::of(record, client, &dropped, DROPPED).await?;
            self.removals.push(if addon.is_some() { removal } else { removal.whole(client, DROPPED).await? });
        }
        Ok(())
    }

    /// Those of the recorded objects that an add-on still wants, judged by its draft while the cluster is down.
    fn drafted(&self, addon: &Addon, record: &AddonRecord) -> BTreeSet<ObjectId> {
        let is_held =
            |id: &ObjectId| self.rendered.addons_with(addon.target, id).iter().any(|it| it.name == addon.name);
        let hooks = self.rendered.drafted().filter(|(it, _)| it.name == addon.name).flat_map(|(_, draft)| &draft.hooks);
        let hooks = BTreeSet::from_iter(hooks.map(Object::id));
        record
            .ids()
            .into_iter()
            .filter(|id| is_held(id) || hooks.contains(id) || *id == ObjectId::namespace(&addon.namespace))
            .collect()
    }

    fn removal_of(&self, addon: &Addon) -> Option<&Removal> {
        self.removals
            .iter()
            .find(|removal| (&removal.record.name, removal.record.target) == (&addon.name, addon.target))
    }

    /// Takes the namespaces and CRDs out of the plan, and returns them.
    pub fn keep_containers(&mut self) -> Vec<Deletion> {
        self.removals.iter_mut().flat_map(Removal::take_containers).collect()
    }

    /// The deletions of [`Self::remove_abandoned`].
    pub fn abandoned(&self) -> impl Iterator<Item = &Deletion> {
        self.removals.iter().filter(|removal| removal.is_whole()).flat_map(Removal::deletions)
    }

    /// Adds a step for each add-on, after `start` and those that it depends on.
    pub fn plan<'p>(&'p self, plan: &mut Plan<'p>, start: StepId, limited: impl Fn(Step) -> Step) {
        let mut steps = BTreeMap::new();
        for addon in self.addons() {
            let target = removal::target_of(addon.target);
            let earlier =
                Vec::from_iter(addon.depends_on.iter().filter_map(|name| steps.get(name).copied()).chain([start]));
            let step =
                Step::new(STAGE, format!("Deliver {}", addon.name)).on(target).fails_as(Exit::Hook).after(earlier);
            let step = step.deleting(self.removal_of(addon).into_iter().flat_map(Removal::deletions));
            let step = step.deleting(self.hook_deletions.get(addon.name.as_str()).into_iter().flatten());
            steps.insert(&addon.name, plan.add(limited(step), self.install(addon)));
        }
    }

    async fn facts(&self) -> Result<&Facts> {
        let read = async || {
            let clients = &self.clients;
            let holder = self
                .rendered
                .supplied(&crate::hosted::id_for(&clients.cluster))
                .map_or_else(|| clients.cluster.clone(), Object::id);
            let cluster = clients.management.get(&clients.cluster).await?;
            let infrastructure = match cluster.as_ref().and_then(capi::infrastructure_of) {
                Some(id) => clients.management.get(&id).await?,
                None => None,
            };
            let endpoint = clients
                .management
                .get(&holder)
                .await?
                .as_ref()
                .and_then(Endpoint::of)
                .context("the cluster has no endpoint")?;
            let (version, management_version) = tokio::try_join!(
                clients.client(AddonTarget::Cluster).await?.kubernetes_version(),
                clients.management.kubernetes_version()
            )?;
            let mut facts = self.rendered.facts.clone();
            facts.infrastructure = infrastructure;
            // The file's comes first, so that a preview shows what an upgrade will bring.
            (facts.endpoint, facts.version, facts.management_version) =
                (endpoint, facts.version.or(version), management_version);
            Ok(facts)
        };
        self.facts.get_or_try_init(read).await
    }

    async fn wanted(&self, addon: &Addon) -> Result<Wanted> {
        let clients = &self.clients;
        let (management, client) = (&clients.management, clients.client(addon.target).await?);
        let mut settings = Settings {
            name: addon.name.clone(),
            target: addon.target,
            namespace: addon.namespace.clone(),
            depends_on: addon.depends_on.clone(),
            secrets: Vec::new(),
            is_complete: false,
            release: None,
            reads_secrets: None,
        };
        let mut record = AddonRecord::new(management, &clients.cluster, settings.clone());
        if let Some(stored) = management.get(&record.id()).await? {
            record = AddonRecord::parse(management, &stored)?;
            settings.is_complete = record.is_complete;
        }
        let live = Live { management, target: client, earlier: record.exists().then_some(&record.details) };
        let rendered = self.rendered.render(addon, self.facts().await?, Some(live)).await?;
        let reads_secrets = Some(rendered.reads_secrets);
        record.details = Settings { secrets: rendered.secrets, release: rendered.release, reads_secrets, ..settings };
        let (mut objects, mut hooks) = (rendered.objects, rendered.hooks);
        let crds = Vec::from_iter(
            objects.iter().chain(&hooks).chain(self.rendered.before(addon)).filter(|object| object.is_crd()).cloned(),
        );
        for object in objects.iter_mut().chain(&mut hooks) {
            let is_namespaced = match crds.iter().find(|crd| crd.defines(object)) {
                Some(crd) => crd.crd().is_namespaced(),
                None => match client.resource(object.api_version(), object.kind()).await {
                    Err(error) if error.cause == Cause::NotServed => {
                        return Err(
                            anyhow::Error::from(error).context("if another add-on has the CRD, list that in dependsOn")
                        );
                    }
                    resource => resource?.namespaced,
                },
            };
            if !is_namespaced {
                object.remove("/metadata", "namespace");
            }
        }
        let home = Object::new("v1", "Namespace", "", &addon.namespace);
        let is_used = !record.secrets.is_empty()
            || objects.iter().chain(&hooks).any(|object| object.namespace() == addon.namespace);
        // A user who is confined to the cluster's namespace may not read it.
        let exists = addon.target == AddonTarget::Management && addon.namespace == clients.cluster.namespace;
        if is_used && !exists && objects.iter().all(|object| object.id() != home.id()) {
            objects.push(home);
        }
        objects.iter_mut().for_each(|object| record.inventory().owner.mark(object));
        let secrets = record.secrets.iter().map(|secret| record.blank(secret).id());
        let ids = objects.iter().chain(&hooks).map(Object::id).chain(secrets).collect();
        Ok(Wanted { objects, hooks, ids, record })
    }

    /// Lists the add-on's objects in its record, and fails if one is somebody else's. It writes nothing.
    async fn adopt(&self, client: &Client, Wanted { objects, record, .. }: &Wanted) -> Result<()> {
        let secrets = Vec::from_iter(record.secrets.iter().map(|secret| record.blank(secret)));
        let live = try_join_all(objects.iter().chain(&secrets).map(|object| client.get_like(object))).await?;
        let pairs = Vec::from_iter(objects.iter().chain(&secrets).zip(live.iter().map(Option::as_ref)));
        let mut conflicts = record.adopt(&pairs, |live| self.has_left_a_sibling(record, live)).await?;
        // A generated Secret has no content yet that another could equal.
        let is_borrowed = |live: &&Object| record.inventory().borrowed.contains(&live.id());
        let taken = live[objects.len()..].iter().flatten().filter(is_borrowed);
        conflicts.extend(taken.map(|live| record.inventory().conflict(live)));
        Exit::Hook.unless_none(&format!("add-on {} was not applied", record.name), &conflicts)
    }

    /// An object that has moved from one of the cluster's add-ons to another changes hands.
    fn has_left_a_sibling(&self, record: &AddonRecord, live: &Object) -> bool {
        let of_cluster = format!("{}/{}/", record.cluster.namespace, record.cluster.name);
        let sibling = live.annotation(ADDON_MARK).and_then(|owner| owner.strip_prefix(&of_cluster));
        let owners = self.rendered.addons_with(record.target, &live.id());
        sibling.is_some_and(|name| name != record.name && owners.iter().all(|holder| holder.name != name))
    }

    async fn stamped(client: &Client, objects: &[Object]) -> Result<Vec<Object>> {
        let mut stamped = objects.to_vec();
        try_join_all(stamped.iter_mut().map(|object| checksums::stamp(client, object, objects))).await?;
        Ok(stamped)
    }

    /// Those of the objects that applying would change, each with how.
    async fn changes(client: &Client, wanted: &Wanted) -> Result<Vec<(Object, Difference)>> {
        let change = async |object: Object| {
            let live = client.get_like(&object).await?;
            let Some(update) = Client::update_for(&object, live.as_ref()) else { return anyhow::Ok(None) };
            // The server spells some values its own way, as 0.5 CPU is 500m, and only it can say that they are the same.
            Ok(client.difference(&update).await?.map(|difference| (object, difference)))
        };
        let mut objects = Self::stamped(client, &wanted.objects).await?;
        objects.retain(|object| !wanted.record.inventory().borrowed.contains(&object.id()));
        Ok(try_join_all(objects.into_iter().map(change)).await?.into_iter().flatten().collect())
    }

    async fn stored(&self) -> Result<Vec<AddonRecord>> {
        AddonRecord::of(&self.clients.management, &self.clients.cluster).await
    }

    /// What a record lists that is no longer wanted, by its add-on or by another.
    fn dropped(&self, record: &AddonRecord, wanted: &BTreeSet<ObjectId>) -> BTreeSet<ObjectId> {
        let has_moved =
            |id: &ObjectId| self.rendered.addons_with(record.target, id).iter().any(|it| it.name != record.name);
        record.ids().into_iter().filter(|id| !wanted.contains(id) && !has_moved(id)).collect()
    }

    async fn install(&self, addon: &Addon) -> Result<Change> {
        let (clients, mut wanted) = (&self.clients, self.wanted(addon).await?);
        let client = clients.client(addon.target).await?;
        let mut change = Change::None;
        // As under Helm, a chart's CRDs come before it is rendered for good.
        if addon.chart.is_some() && self.install_new_crds(client, &mut wanted).await? == Change::Made {
            (wanted, change) = (self.wanted(addon).await?, Change::Made);
        }
        let listed = wanted.record.ids();
        self.adopt(client, &wanted).await?;
        wanted.record.details.is_complete &= wanted.record.ids() == listed;
        let namespaces = wanted.objects.iter().filter(|object| object.is("", "Namespace"));
        change = change.max(wanted.record.apply(client, namespaces).await?);
        change = change.max(wanted.record.issue(clients, Renew::LeavesWhenDue).await?);
        change = change.max(self.run_hooks(client, &mut wanted, FinishedHooks::Pre).await?);
        let changes = Self::changes(client, &wanted).await?;
        if !changes.is_empty() {
            clients.management.take_lock().await?;
            wanted.record.details.is_complete = false;
            change = change.max(wanted.record.apply(client, changes.iter().map(|(object, _)| object)).await?);
        }
        client.until_established(wanted.objects.iter().filter(|object| object.is_crd())).await?;
        change = change.max(self.run_hooks(client, &mut wanted, FinishedHooks::All).await?);
        let Wanted { objects, ids, mut record, .. } = wanted;
        if addon.waits {
            until_healthy(client, &objects).await?;
        }
        let dropped = self.dropped(&record, &ids);
        let removal = self.removal_of(addon).filter(|_| !dropped.is_empty());
        if let Some(removal) = removal {
            change = change.max(removal.prune(client, &record, |id| dropped.contains(id)).await?);
        }
        // What the plan did not foresee stays listed, for the next run's plan.
        let mut unplanned = record.owned(client, &dropped).await?;
        unplanned
            .retain(|live| removal::may_go(live) && !removal.is_some_and(|it| it.deletions().any(|d| d.is_of(live))));
        for live in &unplanned {
            report::warn(format!("add-on {} no longer has {}; a later run removes it", addon.name, live.id()));
        }
        let stays = |id: &ObjectId| ids.contains(id) || unplanned.iter().any(|live| live.id() == *id);
        record.edit_inventory(|inventory| inventory.retain(stays));
        record.details.is_complete = true;
        record.settle(clients).await.map(|()| change)
    }

    async fn install_new_crds(&self, client: &Client, wanted: &mut Wanted) -> Result<Change> {
        let mut crds = Vec::from_iter(wanted.objects.iter().filter(|object| object.is_crd()));
        let present = client.existing(&Vec::from_iter(crds.iter().map(|crd| crd.id()))).await?;
        crds.retain(|crd| present.iter().all(|live| live.id() != crd.id()));
        if crds.is_empty() {
            return Ok(Change::None);
        }
        self.adopt(client, wanted).await?;
        wanted.record.details.is_complete = false;
        wanted.record.apply(client, crds).await
    }

    /// Runs the hooks that bring the release up to `goal`, unless an earlier run has.
    async fn run_hooks(&self, client: &Client, wanted: &mut Wanted, goal: FinishedHooks) -> Result<Change> {
        let Some(release) = wanted.record.release.clone().filter(|release| release.finished_hooks < goal) else {
            return Ok(Change::None);
        };
        let due = hooks::of(&wanted.hooks, &release.pending_events()[..1]);
        if !due.is_empty() {
            self.clients.management.take_lock().await?;
            wanted.record.details.is_complete = false;
            let planned = self.hook_deletions.get(wanted.record.name.as_str()).map_or(&[][..], Vec::as_slice);
            hooks::run(client, &wanted.record, &due, planned).await?;
        }
        wanted.record.details.release = Some(Release { finished_hooks: goal, ..release });
        wanted.record.save().await.map(|()| (!due.is_empty()).into())
    }

    /// Removes the add-ons that the file no longer has.
    pub async fn remove_abandoned(&self) -> Result<Change> {
        let removals = Vec::from_iter(self.removals.iter().filter(|removal| removal.is_whole()));
        for removal in removals.iter().filter(|removal| removal.deletions().next().is_some()) {
            report::info(format!("Removing add-on {}, which the file no longer has.", removal.record.name));
        }
        Removal::run_all(&removals, &self.clients, Err).await
    }

    /// For a cluster that does not exist yet, with a stand-in for its endpoint.
    pub async fn creations(&self) -> Result<Vec<Difference>> {
        let drafts = self.addons().iter().map(|addon| self.rendered.render(addon, &self.rendered.facts, None));
        let drafts = try_join_all(drafts).await?;
        let objects = drafts.iter().flat_map(|rendered| &rendered.objects);
        objects.filter_map(|object| Difference::between(None, Some(object)).transpose()).collect()
    }

    pub async fn differences(&self) -> Result<Vec<Difference>> {
        let clients = &self.clients;
        if self.removals.is_empty() && (self.addons().is_empty() || clients.client(AddonTarget::Cluster).await.is_err())
        {
            return self.creations().await;
        }
        for record in self.removals.iter().map(|removal| &removal.record) {
            record.mark_secret_fields(clients.client(record.target).await?).await?;
        }
        let mut differences = Vec::new();
        for wanted in try_join_all(self.addons().iter().map(|addon| self.wanted(addon))).await? {
            let client = clients.client(wanted.record.target).await?;
            self.adopt(client, &wanted).await?;
            differences.extend(Self::changes(client, &wanted).await?.into_iter().map(|(_, difference)| difference));
            for hook in wanted.pending_hooks() {
                differences.extend(Difference::between(None, Some(hook))?);
            }
        }
        let inside = self.removals.iter().flat_map(Removal::deletions).filter(|it| it.target == Target::Workload);
        for deletion in inside {
            differences.extend(deletion.difference(clients.client(AddonTarget::Cluster).await?).await?);
        }
        Ok(differences)
    }
}

async fn until_healthy(client: &Client, objects: &[Object]) -> Result<()> {
    let watched = Vec::from_iter(objects.iter().filter(|object| health::is_watched(object)));
    let ids = Vec::from_iter(watched.iter().map(|object| object.id()));
    let with_pods = watched.iter().filter(|object| object.has("/spec/template/spec/containers"));
    let namespaces = std::collections::BTreeSet::from_iter(with_pods.map(|object| object.namespace()));
    let pods = namespaces.into_iter().map(|namespace| Query::all("", "Pod").within(namespace));
    let check = |seen: &Snapshot| {
        let mut obstacles = Vec::new();
        for id in &ids {
            let Some(live) = seen.get(id) else {
                obstacles.push(format!("{id} does not exist"));
                continue;
            };
            ensure!(health::failure(live).is_none(), health::failure(live).unwrap_or_default());
            let is_its =
                |pod: &&Object| pod.namespace() == id.namespace && pod.name().starts_with(&format!("{}-", id.name));
            let cause = || {
                seen.of_kind("Pod")
                    .filter(is_its)
                    .find_map(status::pod_obstacle)
                    .map(|cause| format!(" ({cause})"))
                    .unwrap_or_default()
            };
            obstacles.extend(health::obstacle(live).map(|obstacle| format!("{id}: {obstacle}{}", cause())));
        }
        Ok(Readiness::unless(&obstacles))
    };
    if ids.is_empty() { Ok(()) } else { client.view(Query::covering(&ids).into_iter().chain(pods)).until(check).await }
}
