//! The steps that bring each add-on in line with the file: record, apply, wait, prune.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use tokio::sync::OnceCell;

use super::facts::Facts;
use super::inventory::{Entry, Inventory, OWNER};
use super::{AddonClients, RenderedAddons, STAGE, checksums, health, removal};
use crate::capi::Endpoint;
use crate::certificates::Renew;
use crate::config::install::addons::{Addon, AddonTarget};
use crate::exit::Exit;
use crate::k8s::{Cause, Change, Client, Difference, Query, Seen};
use crate::manifest::status::{self, Readiness};
use crate::manifest::{Object, ObjectId};
use crate::plan::{Plan, Step, StepId, Target};
use crate::report;
use crate::version::Version;

pub struct AddonInstaller<'a> {
    rendered: &'a RenderedAddons<'a>,
    clients: OnceCell<AddonClients>,
    facts: OnceCell<Facts>,
}

/// An add-on as it should be.
struct Wanted {
    objects: Vec<Object>,
    /// Lists them and its generated Secrets.
    inventory: Inventory,
}

async fn version_of(client: &Client) -> Result<Option<Version>> {
    Ok(serde_json::from_str::<Object>(&client.text("/version").await?)?.text("/gitVersion").parse().ok())
}

impl<'a> AddonInstaller<'a> {
    pub fn new(rendered: &'a RenderedAddons<'a>) -> Self {
        Self { rendered, clients: OnceCell::new(), facts: OnceCell::new() }
    }

    fn addons(&self) -> &'a [Addon] {
        &self.rendered.config.addons
    }

    fn clients(&self) -> Result<&AddonClients> {
        self.clients.get().context("the management plane is not open")
    }

    /// Checks what needs the management plane, and writes nothing.
    pub async fn open(&self, management: &Client) -> Result<()> {
        let (rendered, cluster) = (self.rendered, self.rendered.cluster.id());
        let mut problems = Vec::new();
        for (addon, chart) in self.addons().iter().filter_map(|addon| Some((addon, addon.chart.as_ref()?))) {
            for (id, key) in rendered.references(chart, &rendered.facts.with(&BTreeMap::new()))? {
                // The cluster's own Secrets come with it.
                if !id.name.starts_with(&format!("{}-", cluster.name)) {
                    problems.extend(
                        rendered
                            .secret_value(management, &id, &key)
                            .await
                            .err()
                            .map(|error| format!("{}: {error:#}", addon.origin)),
                    );
                }
            }
        }
        self.clients.get_or_init(async || AddonClients::new(management, &cluster)).await;
        Exit::Invalid.unless_none("nothing was provisioned", &problems)
    }

    /// Adds a step for each add-on, after `start` and those that it depends on.
    pub fn plan<'p>(&'p self, plan: &mut Plan<'p>, start: StepId, limited: impl Fn(Step) -> Step) {
        let mut steps = BTreeMap::new();
        for addon in self.addons() {
            let target = if addon.target == AddonTarget::Cluster { Target::Workload } else { Target::Management };
            let earlier =
                Vec::from_iter(addon.depends_on.iter().filter_map(|name| steps.get(name).copied()).chain([start]));
            let step =
                Step::new(STAGE, format!("Deliver {}", addon.name)).on(target).fails_as(Exit::Hook).after(earlier);
            steps.insert(&addon.name, plan.add(limited(step), self.deliver(addon)));
        }
    }

    async fn facts(&self) -> Result<&Facts> {
        let read = async || {
            let clients = self.clients()?;
            let holder = self
                .rendered
                .supplied(&crate::hosted::id_for(&clients.cluster))
                .map_or_else(|| clients.cluster.clone(), Object::id);
            let endpoint = clients
                .management
                .get(&holder)
                .await?
                .as_ref()
                .and_then(Endpoint::of)
                .context("the cluster has no endpoint")?;
            let (version, management_version) = tokio::try_join!(
                version_of(clients.client(AddonTarget::Cluster).await?),
                version_of(&clients.management)
            )?;
            let mut facts = self.rendered.facts.clone();
            // The file's comes first, so that a preview shows what an upgrade will bring.
            (facts.endpoint, facts.version, facts.management_version) =
                (endpoint, facts.version.or(version), management_version);
            Ok(facts)
        };
        self.facts.get_or_try_init(read).await
    }

    async fn wanted(&self, addon: &Addon) -> Result<Wanted> {
        let clients = self.clients()?;
        let (client, rendered) = (
            clients.client(addon.target).await?,
            self.rendered.render(addon, self.facts().await?, Some(&clients.management)).await?,
        );
        let mut inventory = Inventory::new(&clients.cluster, &addon.name, addon.target);
        (inventory.namespace, inventory.depends_on, inventory.secrets) =
            (addon.namespace.clone(), addon.depends_on.clone(), rendered.secrets);
        let mut objects = rendered.objects;
        let crds =
            Vec::from_iter(objects.iter().chain(self.rendered.before(addon)).filter(|object| object.is_crd()).cloned());
        for object in &mut objects {
            let is_namespaced = match crds.iter().find(|crd| crd.defines(object)) {
                Some(crd) => crd.text("/spec/scope") == "Namespaced",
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
        let is_used =
            !inventory.secrets.is_empty() || objects.iter().any(|object| object.namespace() == addon.namespace);
        // A user who is confined to the cluster's namespace may not read it.
        let exists = addon.target == AddonTarget::Management && addon.namespace == clients.cluster.namespace;
        if is_used && !exists && objects.iter().all(|object| object.id() != home.id()) {
            objects.push(home);
        }
        objects.iter_mut().for_each(|object| object.set_annotation(OWNER, &inventory.owner()));

        let secrets = inventory.secrets.iter().map(|secret| inventory.blank(secret).id());
        let mut ids = Vec::from_iter(objects.iter().map(Object::id).chain(secrets));
        let mut refusals = Vec::new();
        for live in try_join_all(ids.iter().map(|id| client.get_metadata(id)))
            .await?
            .iter()
            .flatten()
            .filter(|live| !self.may_take(&inventory, live))
        {
            if live.is("", "Namespace") {
                ids.retain(|id| *id != live.id());
                objects.retain(|object| object.id() != live.id());
            } else {
                let owner = live
                    .annotation(OWNER)
                    .map_or_else(|| "somebody else's".into(), |owner| format!("of add-on {owner}"));
                refusals.push(format!(
                    "{} is {owner}; delete it, or hand it over with the annotation {OWNER}={}",
                    live.id(),
                    inventory.owner()
                ));
            }
        }
        Exit::Hook.unless_none(&format!("add-on {} was not applied", addon.name), &refusals)?;
        ids.sort();
        ids.dedup();
        inventory.objects = ids.into_iter().map(|id| Entry { id, fields: None }).collect();
        Ok(Wanted { objects, inventory })
    }

    /// An object that has moved from one of the cluster's add-ons to another changes hands.
    fn may_take(&self, inventory: &Inventory, live: &Object) -> bool {
        let of_cluster = format!("{}/{}/", inventory.cluster.namespace, inventory.cluster.name);
        let sibling = live.annotation(OWNER).and_then(|owner| owner.strip_prefix(&of_cluster));
        sibling.is_some_and(|name| {
            name == inventory.name
                || self.rendered.holders(inventory.target, &live.id()).iter().all(|holder| holder.name != name)
        })
    }

    async fn stamped(client: &Client, objects: &[Object]) -> Result<Vec<Object>> {
        let mut stamped = objects.to_vec();
        try_join_all(stamped.iter_mut().map(|object| checksums::stamp(client, object, objects))).await?;
        Ok(stamped)
    }

    async fn updates(client: &Client, objects: &[Object]) -> Result<Vec<Object>> {
        let update = async |object: &Object| {
            let live = client.get_like(object).await?;
            let Some(update) = Client::update_for(object, live.as_ref()) else { return anyhow::Ok(None) };
            // The server spells some values its own way, as 0.5 CPU is 500m, and only it can say that they are the same.
            Ok((live.is_none() || client.difference(&update).await?.is_some()).then_some(update))
        };
        Ok(try_join_all(objects.iter().map(update)).await?.into_iter().flatten().collect())
    }

    async fn stored(&self) -> Result<Vec<Inventory>> {
        Inventory::of(&self.clients()?.management, &self.clients()?.cluster).await
    }

    /// What `stored` lists that is no longer wanted, by it or by another add-on.
    fn dropped(&self, stored: &Inventory, wanted: Option<&Inventory>) -> Vec<ObjectId> {
        let has_moved = |id| self.rendered.holders(stored.target, id).iter().any(|holder| holder.name != stored.name);
        stored
            .ids()
            .filter(|id| wanted.is_none_or(|wanted| wanted.ids().all(|other| other != *id)) && !has_moved(id))
            .cloned()
            .collect()
    }

    async fn deliver(&self, addon: &Addon) -> Result<Change> {
        let (clients, Wanted { objects, mut inventory }) = (self.clients()?, self.wanted(addon).await?);
        let client = clients.client(addon.target).await?;
        let stored = self.stored().await?.into_iter().find(|stored| stored.id() == inventory.id());
        let known = stored.as_ref().map_or(&[][..], |stored| &stored.objects);
        let added = Vec::from_iter(
            inventory.objects.iter().filter(|entry| known.iter().all(|old| old.id != entry.id)).cloned(),
        );
        let mut interim = inventory.clone();
        interim.objects = [known, &added].concat();

        let mut change = if added.is_empty() { Change::None } else { interim.save(&clients.management).await? };
        change = change.max(client.converge_all(objects.iter().filter(|object| object.is("", "Namespace"))).await?);
        change = change.max(inventory.issue(clients, Renew::LeavesWhenDue).await?);
        let objects = Self::stamped(client, &objects).await?;
        let updates = Self::updates(client, &objects).await?;
        if !updates.is_empty() {
            clients.management.hold_guard().await?;
            change = change.max(interim.save(&clients.management).await?);
            change = change.max(client.apply_all(&updates).await?);
        }
        client.until_established(objects.iter().filter(|object| object.is_crd())).await?;
        if addon.waits {
            until_healthy(client, &objects).await?;
        }
        if let Some(dropped) =
            stored.map(|stored| self.dropped(&stored, Some(&inventory))).filter(|dropped| !dropped.is_empty())
        {
            clients.management.hold_guard().await?;
            change = change.max(removal::prune(client, &inventory, &dropped).await?);
        }
        // Of two add-ons that made a namespace at the same time, one has kept it.
        for id in Vec::from_iter(inventory.ids().filter(|id| id.is("", "Namespace")).cloned()) {
            if client.get_metadata(&id).await?.is_some_and(|live| !inventory.owns(&live)) {
                inventory.objects.retain(|entry| entry.id != id);
            }
        }
        inventory.is_complete = true;
        Ok(change.max(inventory.settle(clients).await?))
    }

    async fn abandoned(&self) -> Result<Vec<Inventory>> {
        let mut stored = self.stored().await?;
        stored.retain(|stored| {
            self.addons().iter().all(|addon| (&addon.name, addon.target) != (&stored.name, stored.target))
        });
        Ok(stored)
    }

    /// Removes the add-ons that the file no longer has.
    pub async fn remove_abandoned(&self) -> Result<Change> {
        let abandoned = self.abandoned().await?;
        for inventory in &abandoned {
            report::info(format!("Removing add-on {}, which the file no longer has.", inventory.name));
            let dropped = self.dropped(inventory, None);
            removal::remove(self.clients()?, inventory, |id| !dropped.contains(id))
                .await
                .with_context(|| format!("add-on {}", inventory.name))?;
        }
        Ok((!abandoned.is_empty()).into())
    }

    /// For a cluster that does not exist yet, with a stand-in for its endpoint.
    pub async fn creations(&self) -> Result<Vec<Difference>> {
        let rendered =
            try_join_all(self.addons().iter().map(|addon| self.rendered.render(addon, &self.rendered.facts, None)))
                .await?;
        rendered
            .iter()
            .flat_map(|rendered| &rendered.objects)
            .filter_map(|object| Difference::between(None, Some(object)).transpose())
            .collect()
    }

    pub async fn differences(&self) -> Result<Vec<Difference>> {
        let (clients, stored) = (self.clients()?, self.stored().await?);
        if stored.is_empty() && (self.addons().is_empty() || clients.client(AddonTarget::Cluster).await.is_err()) {
            return self.creations().await;
        }
        let wanted = try_join_all(self.addons().iter().map(|addon| self.wanted(addon))).await?;
        let mut differences = Vec::new();
        for Wanted { objects, inventory } in &wanted {
            let client = clients.client(inventory.target).await?;
            differences.extend(
                client.differences(&Self::updates(client, &Self::stamped(client, objects).await?).await?).await?,
            );
        }
        for stored in &stored {
            let successor =
                wanted.iter().map(|wanted| &wanted.inventory).find(|inventory| inventory.id() == stored.id());
            for live in
                removal::removable(clients.client(stored.target).await?, stored, &self.dropped(stored, successor))
                    .await?
            {
                differences.extend(Difference::between(Some(&live), None)?);
            }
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
    let check = |seen: &Seen| {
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
