//! Plans a step for each add-on, and finds out beforehand what those would change and delete.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::OnceCell;

use super::{
    AddonClients, AddonRecord, RenderedAddons, STAGE,
    chart::{helm::Fault, history::History, hooks, release},
    facts::Facts,
    removal::Removal,
    target_of, values,
    wanted::Wanted,
};
use crate::{
    capi,
    capi::Endpoint,
    config::install::addons::{Addon, AddonTarget, FROM_SECRET},
    exit::Exit,
    k8s::{Client, Difference, Effect},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step, StepId},
    report,
};

const DROPPED: &str = "the file no longer has it";
/// How many add-ons are looked at together. Each holds all its objects meanwhile.
pub(super) const AT_ONCE: usize = 4;

pub struct AddonInstaller<'a> {
    pub(super) rendered: &'a RenderedAddons<'a>,
    pub(super) clients: AddonClients,
    facts: OnceCell<Facts>,
    pub(super) removals: Vec<Removal>,
    /// By add-on, what is deleted or replaced when its release changes.
    of_releases: BTreeMap<&'a str, Vec<Deletion>>,
    takeovers: Vec<Difference>,
    /// The add-ons that the run has changed so far.
    changed: RefCell<Vec<String>>,
}

/// What a look at the cluster has shown of one add-on.
#[derive(Default)]
struct Forecast {
    /// The record, with the objects that its release turned out to have, and what is to stay in it.
    listed: Option<(AddonRecord, BTreeSet<ObjectId>)>,
    of_release: Vec<Deletion>,
    takeover: Vec<Difference>,
}

impl<'a> AddonInstaller<'a> {
    pub fn new(rendered: &'a RenderedAddons<'a>, management: &Client) -> Self {
        // Until the cluster says which hooks are due, any may be.
        let of_releases = rendered
            .drafted()
            .map(|(addon, draft)| (addon.name.as_str(), hooks::at_a_change(&draft.chart.hooks, addon)));
        Self {
            rendered,
            clients: AddonClients::new(management, &rendered.cluster.id()),
            facts: OnceCell::new(),
            removals: Vec::new(),
            of_releases: of_releases.collect(),
            takeovers: Vec::new(),
            changed: RefCell::default(),
        }
    }

    pub(super) fn addons(&self) -> &'a [Addon] {
        &self.rendered.config.addons
    }

    /// Checks what needs the management plane, and writes nothing.
    pub async fn check(&self) -> Result<()> {
        let rendered = self.rendered;
        let AddonClients { management, cluster, .. } = &self.clients;
        let mut problems = Vec::new();
        for (addon, chart) in self.addons().iter().filter_map(|addon| Some((addon, addon.chart.as_ref()?))) {
            for (name, key) in values::references_in(&chart.written_values(), FROM_SECRET) {
                // The cluster's own Secrets come with it, and so does the name that its infrastructure gives.
                let filled = rendered.facts.with(&BTreeMap::new()).fill(&name)?;
                if !filled.starts_with(&format!("{}-", cluster.name)) && !name.contains("${infrastructure.") {
                    let failure = rendered.secret_value(management, &(filled, key)).await.err();
                    problems.extend(failure.map(|error| format!("{}: {error:#}", addon.origin)));
                }
            }
        }
        Exit::Invalid.fail_if_any("nothing was provisioned", &problems)
    }

    /// Finds the conflicts, as far as the cluster answers, and what the file no longer asks for. It writes nothing.
    pub async fn prepare(&mut self, cluster_may_exist: bool) -> Result<()> {
        // Apart, so that the run does not keep what this finds of the cluster before its changes.
        let before = Self::new(self.rendered, &self.clients.management);
        let stored = match cluster_may_exist {
            true => AddonRecord::of(&self.clients.management, &self.clients.cluster).await?,
            false => Vec::new(),
        };
        let has_any = !(stored.is_empty() && self.addons().is_empty());
        let is_up = cluster_may_exist && has_any && before.facts().await.is_ok();

        let forecasts = stream::iter(self.addons()).map(|addon| before.forecast(addon, is_up));
        let forecasts: Vec<Forecast> = forecasts.buffered(AT_ONCE).try_collect().await?;
        for (addon, forecast) in self.addons().iter().zip(forecasts) {
            self.of_releases.insert(&addon.name, forecast.of_release);
            self.takeovers.extend(forecast.takeover);
            let Some((record, wanted)) = forecast.listed else { continue };
            let client = before.if_readable(addon.target, is_up).await?;
            let dropped = self.dropped(&record, &wanted);
            self.removals.push(Removal::of(record, client, &dropped, DROPPED).await?);
        }
        for record in stored {
            if !self.addons().iter().any(|addon| (&addon.name, addon.target) == (&record.name, record.target)) {
                let client = before.if_readable(record.target, is_up).await?;
                let removal = match record.keep {
                    true => Removal::handing_back(record, DROPPED),
                    false => Removal::whole(record, client, |record, id| self.has_moved(record, id), DROPPED).await?,
                };
                self.removals.push(removal);
            }
        }
        Ok(())
    }

    async fn if_readable(&self, target: AddonTarget, is_up: bool) -> Result<Option<&Client>> {
        let is_readable = is_up || target == AddonTarget::Management;
        Ok(if is_readable { Some(self.clients.client(target).await?) } else { None })
    }

    async fn forecast(&self, addon: &'a Addon, is_up: bool) -> Result<Forecast> {
        if !is_up {
            return self.guess(addon, is_up).await;
        }
        let wanted = match self.wanted(addon).await {
            Ok(wanted) => wanted,
            // One that needs another's CRD or Secret first is checked at its own step.
            Err(error) => {
                let guess = self.guess(addon, is_up).await?;
                let is_final = guess.listed.is_none() && self.is_final(addon, &error);
                return if is_final { Err(Exit::Invalid.error(format!("{error:#}"))) } else { Ok(guess) };
            }
        };
        wanted.adopt().await?;
        let client = wanted.client;
        let mut forecast = Forecast::default();
        if let Some(former) = wanted.former.clone() {
            forecast.of_release = History::read(client, former).await?.removal(&wanted.record, DROPPED);
        }
        if let Some(release) = &wanted.release {
            forecast.of_release.extend(release.deletions(self.facts().await?.version_of(addon.target)));
            if release.takeover.is_some() {
                forecast.takeover = Self::differences_of(&wanted).await?;
            }
        }
        let ids = wanted.ids();
        Ok(Forecast { listed: Some((wanted.record, ids)), ..forecast })
    }

    /// Whether the cluster has refused a chart that only it could check, and no step before it could change that.
    fn is_final(&self, addon: &Addon, error: &anyhow::Error) -> bool {
        let comes_first = addon.depends_on.is_empty() && addon.manifests.is_empty() && addon.secrets.is_empty();
        self.rendered.draft(addon).is_partial && comes_first && Fault::of(error) == Fault::Refused
    }

    /// Goes by the add-on's draft, its record and its release's history.
    async fn guess(&self, addon: &'a Addon, is_up: bool) -> Result<Forecast> {
        let draft = self.rendered.draft(addon);
        let record = AddonRecord::open(&self.clients, addon).await?;
        let mut of_release = hooks::at_a_change(&draft.chart.hooks, addon);
        if let Some(client) = self.if_readable(addon.target, is_up).await? {
            of_release.extend(release::deletions_by_history(client, addon, &record, DROPPED).await?);
        }
        let mut hooks = BTreeSet::from_iter(draft.chart.hooks.iter().map(Object::id));
        if addon.chart.is_some() {
            hooks.extend(record.helm.iter().flat_map(|installed| installed.hooks.clone()));
        }
        let is_held = |id: &ObjectId| {
            let holders = self.rendered.addons_with(addon.target, id);
            draft.is_partial || hooks.contains(id) || holders.iter().any(|holder| holder.name == addon.name)
        };
        let wanted = record.ids().into_iter().filter(is_held).collect();
        Ok(Forecast { listed: record.exists().then_some((record, wanted)), of_release, takeover: Vec::new() })
    }

    fn has_moved(&self, record: &AddonRecord, id: &ObjectId) -> bool {
        self.rendered.addons_with(record.target, id).iter().any(|holder| holder.name != record.name)
    }

    /// What a record lists that is no longer wanted, by its add-on or by another.
    pub(super) fn dropped(&self, record: &AddonRecord, wanted: &BTreeSet<ObjectId>) -> BTreeSet<ObjectId> {
        record.ids().into_iter().filter(|id| !wanted.contains(id) && !self.has_moved(record, id)).collect()
    }

    pub(super) fn removal_of(&self, addon: &Addon) -> Option<&Removal> {
        let is_its = |removal: &&Removal| (&removal.record.name, removal.record.target) == (&addon.name, addon.target);
        self.removals.iter().find(is_its)
    }

    pub(super) fn foreseen(&self, addon: &Addon) -> &[Deletion] {
        self.of_releases.get(addon.name.as_str()).map_or(&[], Vec::as_slice)
    }

    /// What the run changes in the releases that it takes over.
    pub fn takeovers(&self) -> &[Difference] {
        &self.takeovers
    }

    pub fn changed(&self) -> Vec<String> {
        self.changed.borrow().clone()
    }

    /// Takes the namespaces and CRDs out of the plan, and returns them.
    pub fn keep_namespaces_and_crds(&mut self) -> Vec<Deletion> {
        self.removals.iter_mut().flat_map(Removal::take_namespaces_and_crds).collect()
    }

    /// The deletions of [`Self::remove_abandoned`].
    pub fn abandoned(&self) -> impl Iterator<Item = &Deletion> {
        self.removals.iter().filter(|removal| removal.is_whole()).flat_map(Removal::deletions)
    }

    /// Adds a step for each add-on, after `start` and those that it depends on.
    pub fn plan<'p>(&'p self, plan: &mut Plan<'p>, start: StepId, with_timeout: impl Fn(Step) -> Step) {
        let mut steps = BTreeMap::new();
        for addon in self.addons() {
            let target = target_of(addon.target);
            let earlier =
                Vec::from_iter(addon.depends_on.iter().filter_map(|name| steps.get(name).copied()).chain([start]));
            let step =
                Step::new(STAGE, format!("Deliver {}", addon.name)).on(target).fails_as(Exit::Hook).after(earlier);
            let step = step.deleting(self.removal_of(addon).into_iter().flat_map(Removal::deletions));
            let deliver = async {
                let effect = self.install(addon).await?;
                self.changed.borrow_mut().extend((effect == Effect::Changed).then(|| addon.name.clone()));
                Ok(effect)
            };
            steps.insert(&addon.name, plan.add(with_timeout(step.deleting(self.foreseen(addon))), deliver));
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

    pub(super) async fn without_release<'w>(&'w self, addon: &'w Addon) -> Result<Wanted<'w>> {
        Wanted::without_release(self.rendered, addon, &self.clients, self.facts().await?).await
    }

    pub(super) async fn wanted<'w>(&'w self, addon: &'w Addon) -> Result<Wanted<'w>> {
        self.without_release(addon).await?.with_release().await
    }

    /// Removes the add-ons that the file no longer has.
    pub async fn remove_abandoned(&self) -> Result<Effect> {
        let removals = Vec::from_iter(self.removals.iter().filter(|removal| removal.is_whole()));
        for removal in removals.iter().filter(|removal| removal.deletions().next().is_some()) {
            let verb = if removal.record.keep { "Letting go of" } else { "Removing" };
            report::info(format!("{verb} add-on {}, which the file no longer has.", removal.record.name));
        }
        Removal::run_all(&removals, &self.clients, &self.rendered.sources.programs(), Err).await
    }

    pub(super) async fn differences_of(wanted: &Wanted<'_>) -> Result<Vec<Difference>> {
        wanted.record.mark_secret_fields(wanted.client).await?;
        let mut differences = Vec::from_iter(wanted.changes(|_| true).await?.into_iter().map(|(_, it)| it));
        if let Some(release) = &wanted.release {
            differences.extend(release.differences(wanted.client, &wanted.record, &wanted.objects).await?);
        }
        Ok(differences)
    }
}
