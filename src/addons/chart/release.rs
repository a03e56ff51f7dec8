//! What a chart's release should hold, and whether that takes a new revision. It writes nothing.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{
    Live, derived, drift,
    enlisting::Enlisted,
    helm::{Occasion, Template},
    history::History,
    hooks, lasting, pem, random,
    rendering::Rendering,
};
use crate::{
    addons::{
        AddonRecord, checksums,
        record::{Applied, Installed},
        scope::Scopes,
        target_of,
    },
    config::install::addons::{Addon, AddonTarget, LONGEST_NAME},
    exit::Exit,
    files,
    inventory::{Claim, ReleaseId},
    k8s::{Client, for_apply},
    manifest::{Object, ObjectId},
    plan::Deletion,
    version::Version,
};

pub struct Surroundings<'s> {
    pub client: &'s Client,
    pub scopes: &'s Scopes,
    /// The add-on's objects that are no part of the release.
    pub own: &'s [Object],
    /// What the chart renders for an empty cluster, if it does.
    pub draft: Option<&'s Rendering>,
    pub relocations: BTreeMap<String, String>,
    /// Makes the edits that each object of an add-on gets.
    pub complete: &'s dyn Fn(&mut Object),
}

pub struct Release<'a> {
    pub(super) template: Template<'a>,
    pub history: History,
    /// Of all that the manifest is made from.
    pub(super) digest: String,
    /// As it should be, less the checksums.
    pub rendering: Rendering,
    /// Whether Helm has to make a revision. If not, the manifest is that of the latest.
    pub(super) is_due: bool,
    /// The objects of `rendering` that exist.
    pub(super) live: Live,
    pub enlisted: Enlisted,
    /// What the record lists and the rendering lacks, and yet must stay.
    pub(super) held: BTreeSet<ObjectId>,
    /// Set if the release is not the add-on's yet.
    pub takeover: Option<Deletion>,
    /// The cluster's minor version of Kubernetes.
    pub(super) kubernetes: String,
}

pub(super) async fn read_live<'a>(client: &Client, objects: impl IntoIterator<Item = &'a Object>) -> Result<Live> {
    let live = client.get_all_like(objects).await?;
    Ok(live.into_iter().flatten().inspect(Object::mark_secret_values).map(|live| (live.id(), live)).collect())
}

fn minor(version: Option<&Version>) -> String {
    version.map(Version::series).map(|(major, minor)| format!("{major}.{minor}")).unwrap_or_default()
}

/// A release has the add-on's name, unless another cluster's add-on has taken that on the management cluster.
async fn history_of(client: &Client, addon: &Addon, record: &AddonRecord) -> Result<History> {
    let named = |name: &str| ReleaseId { namespace: addon.namespace.clone(), name: name.into() };
    let mut longer = format!("{}-{}", record.cluster.name, addon.name);
    if longer.len() > LONGEST_NAME {
        longer = format!("{}-{}", &longer[..LONGEST_NAME - 9], &files::sha256(&longer)[..8]);
    }
    if record.helm.as_ref().is_none_or(|installed| installed.id() != named(&longer)) {
        let history = History::read(client, named(&addon.name)).await?;
        if addon.target == AddonTarget::Cluster || !history.is_of_another_addon(&record.inventory().owner) {
            return Ok(history);
        }
    }
    History::read(client, named(&longer)).await
}

fn takeover(history: &History, addon: &Addon) -> Deletion {
    let description = match &history.latest {
        Some(latest) => format!("the values that {} has in revision {}", history.id, latest.number),
        None => format!("the settings of the objects that {} has left", history.id),
    };
    let reason = format!("add-on {} takes the release over, with the values of the file", addon.name);
    Deletion::described(description, &reason).with_data().on(target_of(addon.target))
}

/// What the history alone shows of [`Release::deletions`], and the release that the add-on leaves.
pub async fn deletions_by_history(
    client: &Client,
    addon: &Addon,
    record: &AddonRecord,
    reason: &str,
) -> Result<Vec<Deletion>> {
    let mut deletions = Vec::new();
    let mut former = record.helm.as_ref().map(Installed::id);
    if addon.chart.is_some() {
        let history = history_of(client, addon, record).await?;
        deletions.extend(history.outdated(addon));
        deletions.extend(history.is_foreign(&record.inventory().owner).then(|| takeover(&history, addon)));
        former.take_if(|former| *former == history.id);
    }
    if let Some(former) = former {
        deletions.extend(History::read(client, former).await?.removal(record, reason));
    }
    Ok(deletions)
}

impl<'a> Release<'a> {
    /// Notes the release in `record`, with the objects that Helm has made for it.
    pub async fn find(template: Template<'a>, around: &Surroundings<'_>, record: &mut AddonRecord) -> Result<Self> {
        let client = around.client;
        let addon = template.addon;
        let history = history_of(client, addon, record).await?;
        let listed = record.ids();
        record.edit_details(|settings| settings.name_release(&history.id));
        let mut release = Self {
            digest: files::sha256(template.digest()? + &serde_json::to_string(&around.relocations)?),
            enlisted: Enlisted::find(client, &history, record).await?,
            kubernetes: minor(client.kubernetes_version().await?.as_ref()),
            template,
            history,
            rendering: Rendering::default(),
            is_due: true,
            live: Live::new(),
            held: BTreeSet::new(),
            takeover: None,
        };
        for revision in release.history.in_use().filter(|revision| !revision.is_made_by_ctl()) {
            revision.mark_credentials_beside(&release.template.values);
        }

        let is_ours = release.history.is_of(&record.inventory().owner);
        match release.history.latest.as_ref().filter(|latest| is_ours && latest.is_deployed_from(&release.digest)) {
            Some(latest) => {
                release.rendering = latest.rendering.clone();
                release.check_stored(around, record).await?;
            }
            None => (release.rendering, release.live, _) = release.render(around, record).await?,
        }
        release.held = release.find_held(around, record).await?;

        // `helm uninstall` leaves what a chart wants kept, and `helm install` takes that up again.
        let is_left = |live: &Object| release.history.id.has_marked(live) && !listed.contains(&live.id());
        let has_leftovers = !is_ours && release.live.values().any(is_left);
        if has_leftovers || release.history.is_foreign(&record.inventory().owner) {
            release.takeover = Some(takeover(&release.history, addon));
        }
        Ok(release)
    }

    /// The chart is not rendered again for an unchanged release, unless the cluster gives a reason.
    async fn check_stored(&mut self, around: &Surroundings<'_>, record: &AddonRecord) -> Result<()> {
        let client = around.client;
        self.live = read_live(client, &self.rendering.objects).await?;
        self.is_due = false;

        let has_new_kubernetes = record.helm.as_ref().is_some_and(|installed| installed.kubernetes != self.kubernetes);
        let lacks_borrowed = Self::lacks_borrowed(client, record).await?;
        let has_drift = drift::is_any_altered(client, &self.rendering.objects, &self.live).await?;
        if !(has_new_kubernetes || lacks_borrowed || has_drift || self.rendering.objects.iter().any(pem::may_be_due)) {
            return Ok(());
        }
        let (fresh, live, renews) = self.render(around, record).await?;
        let borrowed = record.inventory().borrowed.clone();
        if renews || lacks_borrowed || has_new_kubernetes && drift::is_another(&self.rendering, &fresh, &borrowed) {
            (self.rendering, self.live, self.is_due) = (fresh, live, true);
        } else {
            drift::accept(&mut self.rendering.objects, &fresh.objects, &self.live);
        }
        Ok(())
    }

    /// Whether an object that was left out of the manifest as somebody else's is now gone, or handed over.
    async fn lacks_borrowed(client: &Client, record: &AddonRecord) -> Result<bool> {
        for id in record.helm.iter().flat_map(|installed| &installed.borrowed) {
            let live = client.get_metadata(id).await?;
            if live.is_none_or(|live| record.inventory().claim(&live, &live, &[]) == Claim::Ours) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The last install or upgrade of an earlier `ctl`, or the one that is due after it, and whether it is that.
    fn applied_earlier(&self, record: &AddonRecord) -> Result<Option<(Applied, bool)>> {
        let Some(applied) = record.release.as_ref() else { return Ok(None) };
        if self.history.is_installed() {
            return Ok(None);
        }
        Ok(Some(applied.successor(&self.template)?.map_or_else(|| (applied.clone(), false), |next| (next, true))))
    }

    /// Renders the chart, with the values that it has made up before. Also says whether certificates are renewed.
    async fn render(&self, around: &Surroundings<'_>, record: &AddonRecord) -> Result<(Rendering, Live, bool)> {
        let client = around.client;
        let history = &self.history;
        let earlier = self.applied_earlier(record)?;
        let can_upgrade = !history.is_interrupted() && history.id.name == self.template.addon.name;
        let occasion = match &earlier {
            Some((applied, _)) => Occasion::First { is_upgrade: applied.is_upgrade },
            None if history.is_installed() && can_upgrade => Occasion::NextRevision,
            None => Occasion::First { is_upgrade: history.is_installed() },
        };
        let mut first = self.template.render(client, occasion).await?;
        derived::mark(&self.template, &first, async |other| other.render(client, occasion).await).await;
        self.complete(&mut first, around).await?;
        let mut second = self.template.render(client, occasion).await?;
        self.complete(&mut second, around).await?;

        let stored = history.in_use().flat_map(|revision| revision.rendering.released());
        let stored = Live::from_iter(stored.map(|object| (object.id(), object.clone())));
        let count = first.objects.len();
        let mut all = first.take_released();
        let mut again = second.take_released();
        random::keep_names(&mut all, &mut again, &record.ids().into_iter().chain(stored.keys().cloned()).collect());
        let at_install = self.data_at_install(around);
        let mut live = read_live(client, all.iter().chain(at_install.iter().copied())).await?;

        // What has been deleted comes back as the last revision had it.
        let before = Live::from_iter(stored.clone().into_iter().chain(live.clone()));
        let has_other_values = match &earlier {
            Some((_, has_changed)) => *has_changed,
            None => history.current().is_some_and(|current| current.values != self.template.values),
        };
        let has_other_credentials = has_other_values
            && history.current().is_none_or(|it| random::differ_in_secrets(&it.values, &self.template.values));
        let renews = random::keep(&mut all, &again, &before, has_other_credentials);
        first.hooks = all.split_off(count);
        first.objects = all;

        let mut ours = Live::from_iter(live.clone().into_iter().filter(|(_, live)| record.owns(live)));
        ours.extend(stored);
        ours.retain(|_, object| !hooks::is_hook(object));
        lasting::carry_over(&mut first.objects, &at_install, &ours, &live);
        lasting::fill_placeholders(&mut first.objects, &live);
        let released = BTreeSet::from_iter(first.released().map(Object::id));
        live.retain(|id, _| released.contains(id));
        if !has_other_values && history.current().is_none_or(|current| !current.is_made_by_ctl()) {
            checksums::keep_those_of_the_chart(&mut first.objects, &live);
        }
        if let Some((applied, _)) = earlier {
            applied.relabel(&mut first.hooks);
        }
        first.objects.iter_mut().for_each(|object| history.id.mark(object));
        for object in first.all_mut() {
            record.inventory().owner.mark(object);
            object.mark_secret_values();
        }
        Ok((first, live, renews))
    }

    async fn complete(&self, rendering: &mut Rendering, around: &Surroundings<'_>) -> Result<()> {
        let namespace = &self.history.id.namespace;
        let mut scopes = around.scopes.clone();
        scopes.learn(rendering.released());
        for object in rendering.all_mut() {
            (around.complete)(object);
            *object = for_apply(object);
        }
        for object in &mut rendering.objects {
            scopes.place(around.client, object, namespace).await?;
        }
        for hook in &mut rendering.hooks {
            scopes.place_any(around.client, hook, namespace).await?;
        }
        Ok(())
    }

    /// Without a draft, any that the release has may be one that only its install renders.
    fn data_at_install<'s>(&'s self, around: &Surroundings<'s>) -> Vec<&'s Object> {
        let known = around.draft.or(self.history.current().map(|current| &current.rendering));
        let is_own =
            |object: &Object| around.own.iter().any(|own| own.name() == object.name() && own.id() == object.id());
        let objects = known.into_iter().flat_map(|rendering| &rendering.objects);
        objects.filter(|object| lasting::holds_data(&object.id()) && !is_own(object)).collect()
    }

    /// As under Helm, the object of a hook stays although the chart no longer renders it.
    async fn find_held(&self, around: &Surroundings<'_>, record: &AddonRecord) -> Result<BTreeSet<ObjectId>> {
        if !self.is_due {
            return Ok(record.helm.iter().flat_map(|it| it.hooks.union(&it.borrowed)).cloned().collect());
        }
        let mut absent = record.ids();
        for object in self.rendering.released().chain(around.own) {
            absent.remove(&object.id());
        }
        let live = around.client.existing(&absent).await?;
        Ok(live.into_iter().filter(hooks::is_hook).map(|live| live.id()).collect())
    }

    /// All of it that is to stay in the record.
    pub fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.rendering.released().map(Object::id).chain(self.held.iter().cloned())
    }

    /// The hooks that the next revision runs.
    pub(super) fn due_hooks(&self) -> impl Iterator<Item = &Object> {
        let event = if self.history.is_installed() { "upgrade" } else { "install" };
        self.rendering.hooks.iter().filter(move |hook| self.is_due && hooks::is_for(hook, event))
    }

    /// What is to be listed in `record`, each with the live object of its name.
    pub fn to_adopt(&self, record: &AddonRecord) -> Vec<(&Object, Option<&Object>)> {
        let all = self.rendering.objects.iter().chain(self.due_hooks());
        let pairs = all.map(|object| (object, self.live.get(&object.id())));
        let is_listed = |live: &Object| record.inventory().entries.get(&live.id()).is_some_and(|it| it.uid.is_some());
        pairs
            .filter(|(_, live)| self.is_due || live.is_none_or(|live| !is_listed(live) || !record.owns(live)))
            .collect()
    }

    /// The kinds that only the release brings.
    pub fn kinds(&self) -> Scopes {
        let mut kinds = Scopes::default();
        kinds.learn(self.rendering.released());
        kinds
    }

    /// What the next revision deletes beside the objects that it drops. `version` is the one that the run leads to.
    pub fn deletions(&self, version: Option<&Version>) -> Vec<Deletion> {
        let addon = self.template.addon;
        let mut deletions = match self.is_due {
            true => hooks::deletions(self.due_hooks(), &addon.name, target_of(addon.target)),
            false if version.is_some() && minor(version) != self.kubernetes => {
                hooks::at_a_change(&self.rendering.hooks, addon)
            }
            false => return Vec::new(),
        };
        deletions.extend(self.history.outdated(addon));
        deletions.extend(self.takeover.clone());
        deletions
    }

    pub fn ensure_takeover_is_in(&self, plan: &[Deletion]) -> Result<()> {
        match self.takeover.as_ref().filter(|takeover| !plan.iter().any(|planned| planned.covers(takeover))) {
            None => Ok(()),
            Some(_) => Err(Exit::Usage.error(format!(
                "{} exists, which the plan did not show; run the command again to take it over",
                self.history.id
            ))),
        }
    }
}
