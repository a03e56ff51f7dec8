//! An add-on as it should be in its cluster.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;

use super::{
    AddonClients, AddonRecord, RenderedAddons,
    chart::{
        helm::Template,
        keeping,
        release::{Release, Surroundings},
    },
    checksums, drafts,
    facts::Facts,
    record::Settings,
    scope::Scopes,
};
use crate::{
    config::install::addons::{Addon, AddonTarget},
    exit::{Exit, OrExit},
    inventory::{ADDON_MARK, ReleaseId},
    k8s::{Client, Difference, Effect},
    manifest::{Object, ObjectId},
};

pub(super) struct Wanted<'a> {
    rendered: &'a RenderedAddons<'a>,
    addon: &'a Addon,
    pub client: &'a Client,
    pub record: AddonRecord,
    /// Those that `ctl` applies: of its manifests, its preset and its chart's folders `crds`, and its namespace.
    pub objects: Vec<Object>,
    scopes: Scopes,
    /// The chart, until [`Self::with_release`] has rendered it.
    template: Option<Template<'a>>,
    pub release: Option<Release<'a>>,
    /// The release that it had so far, if it now has another or none.
    pub former: Option<ReleaseId>,
}

impl<'a> Wanted<'a> {
    /// It writes nothing.
    pub async fn without_release(
        rendered: &'a RenderedAddons<'a>,
        addon: &'a Addon,
        clients: &'a AddonClients,
        facts: &Facts,
    ) -> Result<Self> {
        let client = clients.client(addon.target).await?;
        let own = rendered.render(addon, facts, Some(&clients.management)).await.with_context(|| addon.title())?;
        let mut record = AddonRecord::open(clients, addon).await?;
        record.edit_details(|settings| {
            settings.namespace.clone_from(&addon.namespace);
            settings.depends_on.clone_from(&addon.depends_on);
            settings.keep = addon.keep;
            settings.secrets = own.secrets;
            settings.reads_secrets = Some(own.reads_secrets);
        });

        let mut objects = own.objects;
        let draft = rendered.draft(addon);
        let mut crds = match &own.template {
            Some(template) if draft.is_partial => template.render_crds(client).await.with_context(|| addon.title())?,
            _ => draft.chart.crds.clone(),
        };
        for crd in &mut crds {
            rendered.complete(crd, addon);
            if keeping::has_keep_policy(crd) {
                crd.set_annotation(keeping::KEEP, "true");
            }
        }
        let elsewhere = BTreeSet::from_iter(objects.iter().chain(&draft.chart.objects).map(Object::id));
        crds.retain(|crd| !elsewhere.contains(&crd.id()));
        record.edit_inventory(|inventory| inventory.optional = crds.iter().map(Object::id).collect());
        objects.append(&mut crds);

        let mut scopes = Scopes::default();
        scopes.learn(rendered.up_to(addon).chain(&objects));
        for object in &mut objects {
            scopes.place(client, object, &addon.namespace).await?;
        }
        let home = Object::new("v1", "Namespace", "", &addon.namespace);
        let is_used = own.template.is_some()
            || !record.secrets.is_empty()
            || objects.iter().any(|object| object.namespace() == addon.namespace);
        // A user who is confined to the cluster's namespace may not read it.
        let exists = addon.target == AddonTarget::Management && addon.namespace == clients.cluster.namespace;
        if is_used && !exists && objects.iter().all(|object| object.id() != home.id()) {
            objects.push(home);
        }
        objects.iter_mut().for_each(|object| record.inventory().owner.mark(object));
        Ok(Self {
            rendered,
            addon,
            client,
            record,
            objects,
            scopes,
            template: own.template,
            release: None,
            former: None,
        })
    }

    /// Adds the chart's release, if there is one. It writes nothing.
    pub async fn with_release(mut self) -> Result<Self> {
        let rendered = self.rendered;
        let addon = self.addon;
        self.former = self.record.helm.as_ref().map(|installed| installed.id());
        let Some(template) = self.template.take() else {
            self.record.edit_details(Settings::forget_release);
            return Ok(self);
        };
        let draft = rendered.draft(addon);
        let surroundings = Surroundings {
            client: self.client,
            scopes: &self.scopes,
            own: &self.objects,
            draft: (!draft.is_partial).then_some(&draft.chart),
            relocations: rendered.relocations(),
            complete: &|object| rendered.complete(object, addon),
        };
        let release = Release::find(template, &surroundings, &mut self.record).await.with_context(|| addon.title())?;
        self.former.take_if(|former| *former == release.history.id);
        // The chart may bring the namespace itself.
        let released = BTreeSet::from_iter(release.rendering.released().map(Object::id));
        self.objects.retain(|object| !released.contains(&object.id()));
        self.release = Some(release);
        Ok(self)
    }

    fn check_size(&self) -> Result<()> {
        let ids = Vec::from_iter(self.ids());
        let has_any = |ids: &[ObjectId]| ids.iter().any(|id| *id != ObjectId::namespace(&self.addon.namespace));
        ensure!(has_any(&ids) || !has_any(&Vec::from_iter(self.record.ids())), drafts::EMPTY);
        drafts::check_size(&ids)
    }

    /// All that is to stay in its record.
    pub fn ids(&self) -> BTreeSet<ObjectId> {
        let secrets = self.record.secrets.iter().map(|secret| self.record.blank(secret).id());
        let released = self.release.iter().flat_map(Release::ids);
        self.objects.iter().map(Object::id).chain(secrets).chain(released).collect()
    }

    /// Lists the add-on's objects in its record, and fails if one is somebody else's. It writes nothing.
    pub async fn adopt(&self) -> Result<()> {
        self.check_size().with_context(|| self.addon.title()).or_exit(Exit::Invalid)?;
        let record = &self.record;
        let secrets = Vec::from_iter(record.secrets.iter().map(|secret| record.blank(secret)));
        let own = Vec::from_iter(self.objects.iter().chain(&secrets));
        let live = self.client.get_all_like(own.iter().copied()).await?;
        let mut pairs = Vec::from_iter(own.into_iter().zip(live.iter().map(Option::as_ref)));
        pairs.extend(self.release.iter().flat_map(|release| release.to_adopt(record)));

        let mut conflicts = record.adopt(&pairs, |live| self.has_left_a_sibling(live) || self.is_taken(live)).await?;
        // A generated Secret has no content yet that another could equal.
        let is_borrowed = |live: &&Object| record.inventory().borrowed.contains(&live.id());
        let taken = live[self.objects.len()..].iter().flatten().filter(is_borrowed);
        conflicts.extend(taken.map(|live| record.inventory().conflict(live)));
        Exit::Hook.fail_if_any(&format!("add-on {} was not applied", record.name), &conflicts)
    }

    fn is_taken(&self, live: &Object) -> bool {
        self.release.as_ref().is_some_and(|release| release.enlisted.has(live))
    }

    /// An object that has moved from one of the cluster's add-ons to another changes hands.
    fn has_left_a_sibling(&self, live: &Object) -> bool {
        let cluster = &self.record.cluster;
        let of_cluster = format!("{}/{}/", cluster.namespace, cluster.name);
        let name = live.annotation(ADDON_MARK).and_then(|owner| owner.strip_prefix(&of_cluster));
        let Some(name) = name.filter(|name| *name != self.addon.name) else { return false };
        let may_have_it = |(sibling, draft): (&Addon, &drafts::Draft)| sibling.name == name && draft.is_partial;
        let holders = self.rendered.addons_with(self.addon.target, &live.id());
        holders.iter().all(|holder| holder.name != name) && !self.rendered.drafted().any(may_have_it)
    }

    /// Its own objects, and then those of the release.
    pub fn all(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().chain(self.release.iter().flat_map(|release| &release.rendering.objects))
    }

    /// Those of its own objects that applying would change, each with how.
    pub async fn changes(&self, picks: impl Fn(&Object) -> bool) -> Result<Vec<(Object, Difference)>> {
        let client = self.client;
        let coming = checksums::Coming::from_iter(self.all());
        let change = async |object: &Object, live: Option<Object>| {
            let mut object = object.clone();
            checksums::stamp(client, &mut object, &coming).await?;
            let Some(update) = Client::update_for(&object, live.as_ref()) else { return anyhow::Ok(None) };
            // The server spells some values its own way, as 0.5 CPU is 500m, and only it can say that they are the same.
            Ok(client.difference(&update).await?.map(|difference| (object, difference)))
        };
        let is_written = |object: &&Object| picks(object) && !self.record.inventory().borrowed.contains(&object.id());
        let written = Vec::from_iter(self.objects.iter().filter(is_written));
        let live = client.get_all_like(written.iter().copied()).await?;
        let changes = try_join_all(written.into_iter().zip(live).map(|(object, live)| change(object, live)));
        Ok(changes.await?.into_iter().flatten().collect())
    }

    /// Brings those of its own objects in line that `picks` names.
    pub async fn apply(&mut self, picks: impl Fn(&Object) -> bool) -> Result<Effect> {
        let changes = self.changes(&picks).await?;
        let mut change = Effect::None;
        if !changes.is_empty() {
            self.record.client().take_lock().await?;
            self.record.details.is_complete = false;
            change = self.record.apply(self.client, changes.iter().map(|(object, _)| object)).await?;
        }
        let is_borrowed = |object: &Object| self.record.inventory().borrowed.contains(&object.id());
        let crds = Vec::from_iter(self.objects.iter().filter(|it| it.is_crd() && picks(it) && !is_borrowed(it)));
        self.client.until_established(crds).await.map(|()| change)
    }

    /// As under Helm, a chart's CRDs come before it is rendered.
    pub async fn create_crds(&mut self) -> Result<Effect> {
        let mut absent = self.record.inventory().optional.clone();
        if absent.is_empty() {
            return Ok(Effect::None);
        }
        self.client.existing(&absent.clone()).await?.iter().for_each(|live| _ = absent.remove(&live.id()));
        if absent.is_empty() {
            return Ok(Effect::None);
        }
        self.apply(|object| absent.contains(&object.id())).await
    }
}
