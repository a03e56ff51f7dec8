//! The plan of `destroy`: the Cluster first, and what its teardown may need only once it is gone.

use std::{cell::RefCell, collections::BTreeSet};

use anyhow::Result;

use crate::{
    addons::{self, AddonClients, inventory::Inventory},
    capi,
    cluster::{
        bootstrap,
        facts::Facts,
        hibernation::{Hibernation, Waking},
        hooks::{self, limited},
        record::{CREATED, Ledger},
    },
    config::install::{Hook, Wait, addons::AddonTarget},
    exit::Exit,
    hosted::{self, ControlPlane},
    k8s::{Cause, Change, Query, Seen, removal},
    management::{
        PlaneKind,
        site::{self, Site},
    },
    manifest::{Object, ObjectId, status::Readiness},
    plan::{Engine, Plan, Step, Target},
    platforms::local::Intent,
    process::Detached,
    report, workload,
};

const TEARDOWN: &str = "Teardown";
const CLEAN_UP: &str = "Clean-up";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Cluster,
    Bootstrap,
}

pub struct Destroy<'a> {
    site: &'a Site<'a>,
    scope: Scope,
    /// What will go, for the user to confirm.
    pub doomed: Vec<String>,
    /// `None` when the plane was not opened.
    survey: Option<Survey<'a>>,
}

struct Survey<'a> {
    /// Set if the cluster sleeps.
    hibernation: Option<Hibernation<'a>>,
    addons: Vec<Inventory>,
    ledger: Ledger,
    facts: Facts,
    /// A stand-in, if there is only a hosted control plane.
    cluster: Option<Object>,
    hosted: Option<ControlPlane>,
    /// What we created and no other cluster uses, beside the Cluster.
    rest: RefCell<BTreeSet<ObjectId>>,
}

impl<'a> Destroy<'a> {
    /// Finds out what there is to remove, and changes no cluster.
    ///
    /// A dry run may not start the embedded plane, which writes to its directory, so it lists the saved objects.
    pub async fn survey(site: &'a Site<'a>, scope: Scope, engine: &Engine, dry_run: bool) -> Result<Self> {
        let living = site.assets.living();
        if site.kind == PlaneKind::Embedded && (dry_run || living.is_none()) {
            let bootstrap = crate::cluster::facts::bootstrap_machine(&site.cluster);
            let saved = living
                .iter()
                .flat_map(|metadata| &metadata.saved)
                .filter(|id| scope == Scope::Cluster || **id == bootstrap);
            let doomed = saved.map(ToString::to_string).collect();
            return Ok(Self { site, scope, doomed, survey: None }.with_host_items());
        }
        let mut opening = Plan::default();
        site.plan_opening(&mut opening, Intent::Remove);
        if site.kind == PlaneKind::Cluster && living.is_some() && !dry_run {
            site.plan_claim(&mut opening);
        }
        engine.run(opening).await.map_err(|error| match Exit::of(&error) {
            Exit::Management if site.is_local() && site.kind == PlaneKind::Embedded => {
                let plane = site.assets.shown.join("plane");
                Exit::Management
                    .error(format!("{error:#}\nIf its data is damaged, delete {} and run this again.", plane.display()))
            }
            _ => error,
        })?;
        let (survey, doomed) =
            engine.perform(Step::new(site::STAGE, "Find the cluster's objects"), Self::look(site, scope)).await?;
        Ok(Self { site, scope, doomed, survey: Some(survey) }.with_host_items())
    }

    fn with_host_items(mut self) -> Self {
        let assets = &self.site.assets;
        if self.scope == Scope::Cluster {
            let processes = Detached::under(&assets.local()).len();
            self.doomed.extend((processes > 0).then(|| format!("the cluster's processes on this host ({processes})")));
            self.doomed.extend(assets.living().map(|_| format!("its keys and data in {}", assets.shown.display())));
        }
        self
    }

    async fn look(site: &'a Site<'a>, scope: Scope) -> Result<(Survey<'a>, Vec<String>)> {
        let client = site.client()?;
        let ledger = Ledger::open(client, &site.cluster).await?;
        let seen = client.snapshot(&Facts::queries(&site.cluster)).await?;
        let hosted = ControlPlane::behind(client, &site.cluster, seen.get(&site.cluster)).await?;
        if site.kind == PlaneKind::Embedded && scope == Scope::Cluster {
            let clusters = client.list(&Query::all(capi::GROUP, "Cluster").metadata_only()).await?;
            let others = clusters.iter().filter(|cluster| cluster.id() != site.cluster);
            let orphans = others.map(|cluster| {
                format!(
                    "the embedded plane goes too, and is the only record of {}; delete or move that first",
                    cluster.id()
                )
            });
            Exit::Invalid.unless_none("nothing was destroyed", &orphans.collect::<Vec<_>>())?;
        }
        let record = ledger.record();
        let rest = if scope == Scope::Bootstrap {
            bootstrap::objects(site, &ledger).await?
        } else {
            Self::unshared(site, &ledger, &BTreeSet::new())
                .await?
                .into_iter()
                .chain(Self::owned_secrets(site).await?)
                .collect()
        };
        let mut doomed = removal::existing(client, &rest).await?;
        if scope == Scope::Cluster {
            doomed.extend(seen.all().map(Object::id).chain(ledger.exists().then(|| ledger.id())));
            doomed.extend(hosted.iter().map(|hosted| hosted.object.id()));
            if !doomed.is_empty() {
                doomed.extend(Self::own_namespace(site).await?);
            }
            if record.has_destroy_hooks && site.config.is_none() {
                report::warn("the cluster's install-config has destroy hooks, which run only when it is given with -f");
            }
        }
        let cluster =
            seen.get(&site.cluster).cloned().or_else(|| Some(hosted::spec::stand_in(&hosted.as_ref()?.object)));
        let facts =
            Facts { endpoint: cluster.as_ref().and_then(capi::Endpoint::of), ..Facts::read(&site.cluster, &seen) };
        let sleeps = hosted.iter().map(|hosted| &hosted.object).chain(&cluster).any(capi::is_hibernated);
        let hibernation = if sleeps { Some(Hibernation::survey(site).await?) } else { None };
        let addons = if record.has_addons && scope == Scope::Cluster {
            Inventory::of(client, &site.cluster).await?
        } else {
            Vec::new()
        };
        let addon_names = Vec::from_iter(addons.iter().map(|addon| format!("add-on {}", addon.name)));
        let survey = Survey { facts, cluster, hosted, ledger, rest: rest.into(), hibernation, addons };
        let in_order = crate::manifest::waves(doomed, ObjectId::clone).into_iter().rev().flatten();
        let (cluster, others): (Vec<_>, Vec<_>) = in_order.partition(|id| *id == site.cluster);
        Ok((
            survey,
            cluster
                .iter()
                .chain(&others)
                .map(|id| {
                    if removal::is_container(id) {
                        format!("{id}, unless it holds something else")
                    } else if id.kind == hosted::KIND {
                        format!("{id}, with its pods, keys and all that the cluster has stored")
                    } else {
                        id.to_string()
                    }
                })
                .chain(addon_names)
                .collect(),
        ))
    }

    /// What we created and no other cluster needs, beside the Cluster and what is `known` to be so.
    async fn unshared(site: &Site<'_>, ledger: &Ledger, known: &BTreeSet<ObjectId>) -> Result<BTreeSet<ObjectId>> {
        let mut open = &ledger.record().created - known;
        open.remove(&site.cluster);
        Ok(&open - &ledger.claimed_by_others(&open, |other, id| other.uses(id) && !other.has_let_go).await?)
    }

    /// The cluster's namespace, if we made it.
    async fn own_namespace(site: &Site<'_>) -> Result<Option<ObjectId>> {
        match site.client()?.get(&ObjectId::namespace(&site.cluster.namespace)).await {
            Err(error) if error.cause == Cause::Access => Ok(None),
            found => {
                Ok(found?.filter(|namespace| namespace.annotation(CREATED).is_some()).map(|namespace| namespace.id()))
            }
        }
    }

    /// Garbage collection would take these, but only some time after we have said that all is gone.
    async fn owned_secrets(site: &Site<'_>) -> Result<Vec<ObjectId>> {
        let ObjectId { namespace, name, .. } = &site.cluster;
        let secrets = site
            .client()?
            .list(&Query::all("", "Secret").within(namespace).labelled(capi::CLUSTER_NAME, name).metadata_only())
            .await?;
        let is_owned = |secret: &&Object| matches!(secret.items("/metadata/ownerReferences"), [owner] if owner["kind"] == "Cluster" && owner["name"] == **name);
        Ok(secrets.iter().filter(is_owned).map(Object::id).collect())
    }

    /// The other namespaces that have a Cluster of this name, if this one has none.
    pub async fn namesakes(&self) -> Result<Vec<String>> {
        if self.survey.is_none() || !self.doomed.is_empty() {
            return Ok(Vec::new());
        }
        let anywhere = Query::one(&ObjectId { namespace: String::new(), ..self.site.cluster.clone() }).metadata_only();
        let found = match self.site.client()?.list(&anywhere).await {
            Err(error) if error.cause == Cause::Access => Vec::new(),
            found => found?,
        };
        let is_here = found.iter().any(|cluster| cluster.id() == self.site.cluster);
        Ok(found.iter().filter(|_| !is_here).map(|cluster| cluster.namespace().to_owned()).collect())
    }

    pub fn plan(&self, keeps_load_balancers: bool) -> Plan<'_> {
        let site = self.site;
        let slow = |stage, name: &str| limited(Step::new(stage, name), site.config, Wait::Destroy);
        let mut plan = Plan::default();
        let has_objects = !self.doomed.is_empty() && (self.survey.is_some() || site.assets.living().is_some());
        if self.scope == Scope::Bootstrap {
            if has_objects {
                plan.then(slow(TEARDOWN, "Remove the bootstrap machine"), async {
                    bootstrap::retire(site, &self.surveyed()?.ledger).await
                });
            }
            return plan;
        }
        if has_objects {
            // Once the Cluster is being deleted, the controller that would release them may be gone.
            let is_running =
                |survey: &Survey<'_>| survey.cluster.as_ref().is_some_and(|cluster| !cluster.is_deleting());
            let has_addons =
                |side| self.survey.iter().flat_map(|survey| &survey.addons).any(|addon| addon.target == side);
            let running = self.survey.as_ref().filter(|survey| is_running(survey));
            // A local cluster owns nothing outside its folder, so it need not wake to give that back.
            let sleeping = running.and_then(|survey| survey.hibernation.as_ref());
            if let Some(hibernation) = sleeping.filter(|_| !site.is_local()) {
                hibernation.plan_waking(
                    &mut plan,
                    if has_addons(AddonTarget::Cluster) { Waking::ForItsAddons } else { Waking::ForItsApi },
                );
            }
            self.plan_hook(&mut plan, TEARDOWN, Hook::PreDestroy);
            if !keeps_load_balancers && !site.is_local() && self.survey.as_ref().is_none_or(is_running) {
                plan.then(slow(TEARDOWN, "Delete the cluster's LoadBalancer Services").on(Target::Workload), async {
                    workload::remove_load_balancers(site.client()?, &site.cluster, self.surveyed()?.hosted.as_ref())
                        .await
                });
            }
            let answers = running.is_some() && (sleeping.is_none() || !site.is_local());
            for (side, name, target) in [
                (AddonTarget::Cluster, "Remove the add-ons in the cluster", Target::Workload),
                (AddonTarget::Management, "Remove the add-ons beside it", Target::Management),
            ] {
                if has_addons(side) {
                    plan.then(slow(TEARDOWN, name).on(target).fails_as(Exit::Hook), async move {
                        addons::removal::remove_side(&AddonClients::new(site.client()?, &site.cluster), side, answers)
                            .await
                    });
                }
            }
            plan.then(
                slow(TEARDOWN, "Delete the Cluster and wait until it is gone").details([&site.cluster]),
                self.delete_cluster(),
            );
            plan.then(slow(CLEAN_UP, "Delete the Secrets and other objects"), self.delete_rest());
            self.plan_hook(&mut plan, CLEAN_UP, Hook::PostDestroy);
            plan.then(Step::new(CLEAN_UP, "Delete the record, and the namespace if ctl made it"), self.delete_record());
        }
        let is_ours = site.assets.metadata().is_some_and(|metadata| metadata.name == site.cluster.name);
        if is_ours || site.kind == PlaneKind::Embedded {
            plan.then(
                Step::new(CLEAN_UP, format!("Clear {}", site.assets.shown.display())).on(Target::Host),
                self.clear_directory(),
            );
        }
        plan
    }

    fn plan_hook<'p>(&'p self, plan: &mut Plan<'p>, stage: &str, hook: Hook) {
        let Some(step) = hooks::step(self.site, stage, hook) else { return };
        plan.then(step, async move {
            let Survey { ledger, facts, cluster, .. } = self.surveyed()?;
            // With neither, an earlier run got to the end, hooks included.
            if cluster.is_none() && !ledger.exists() {
                return Ok(Change::None);
            }
            // Until the Cluster is deleted, it can still change, and the hooks should see it as it last was.
            if ledger.record().teardown.is_none() || cluster.as_ref().is_some_and(|cluster| !cluster.is_deleting()) {
                ledger.edit(|record| record.teardown = Some(facts.clone()));
            }
            hooks::run_once(self.site, ledger, hook, &ledger.record().teardown.unwrap_or_default()).await
        });
    }

    fn surveyed(&self) -> Result<&Survey<'a>> {
        self.survey.as_ref().ok_or_else(|| Exit::Other.error("the management plane is not open"))
    }

    async fn delete_cluster(&self) -> Result<Change> {
        let (client, id) = (self.site.client()?, &self.site.cluster);
        let Survey { ledger, facts, cluster, hosted, .. } = self.surveyed()?;
        let Some(cluster) = cluster else { return Ok(Change::None) };
        if !cluster.is_deleting()
            && (ledger.exists() || self.site.config.is_some_and(|config| !config.hooks.is_empty()))
        {
            ledger.update(|record| record.teardown = Some(facts.clone())).await?;
        }
        let Some(hosted) = hosted else { return self.until_deleted(cluster).await };
        // Core deletes the control plane after the workers, and waits for it. Without core, that falls to us.
        let delete = async {
            self.until_deleted(cluster).await?;
            Ok(client.delete(&hosted.object.id()).await?)
        };
        tokio::try_join!(hosted::release(client, id), delete).map(|_| Change::Made)
    }

    async fn until_deleted(&self, cluster: &Object) -> Result<Change> {
        let (client, id) = (self.site.client()?, &self.site.cluster);
        if !client.delete(id).await? {
            return Ok(Change::Made);
        }
        let referents =
            ["/spec/controlPlaneRef", "/spec/infrastructureRef"].map(|pointer| capi::referent(cluster, pointer));
        let mut view = client.view(Facts::queries(id).into_iter().chain(Query::covering(referents.iter().flatten())));
        let blockers = |seen: &Seen| match seen.get(id).filter(|cluster| cluster.is_deleting()) {
            Some(_) => seen.all().map(removal::blocker).collect(),
            None => Vec::new(),
        };
        view.until(|seen| Ok(Readiness::unless(&blockers(seen)))).await?;
        Ok(Change::Made)
    }

    async fn delete_rest(&self) -> Result<Change> {
        let (client, Survey { ledger, rest, hosted, .. }) = (self.site.client()?, self.surveyed()?);
        let contents = || Vec::from_iter(rest.borrow().iter().filter(|id| !removal::is_container(id)).cloned());
        let change =
            removal::remove(client, contents().into_iter().chain(Self::owned_secrets(self.site).await?)).await?;
        if hosted.is_none() && ledger.record().created.contains(&hosted::id_for(&self.site.cluster)) {
            hosted::until_pods_end(client, &self.site.cluster).await?;
        }
        if ledger.record().created.iter().all(|id| *id == self.site.cluster || rest.borrow().contains(id)) {
            return Ok(change);
        }
        // Clusters that go at the same time would each leave what they share to the other.
        ledger.update(|record| record.has_let_go = true).await?;
        let known = rest.borrow().clone();
        let freed = Self::unshared(self.site, ledger, &known).await?;
        rest.borrow_mut().extend(freed);
        removal::remove(client, contents()).await.map(|_| Change::Made)
    }

    async fn delete_record(&self) -> Result<Change> {
        let (client, Survey { ledger, rest, .. }) = (self.site.client()?, self.surveyed()?);
        let mut deleted = Vec::new();
        let mut remove = async |containers: Vec<ObjectId>| {
            // The embedded plane is about to be deleted whole.
            for id in containers.into_iter().filter(|_| self.site.kind == PlaneKind::Cluster) {
                if removal::remove_if_empty(client, &id, &ledger.id()).await? {
                    deleted.push(id);
                }
            }
            anyhow::Ok(())
        };
        let containers = Vec::from_iter(rest.borrow().iter().filter(|id| removal::is_container(id)).cloned());
        remove(containers).await?;
        let mut namespace = Self::own_namespace(self.site).await?;
        if namespace.is_some() && !ledger.has_neighbours().await? {
            remove(Vec::from_iter(namespace.take())).await?;
        }
        let had_record = ledger.exists() && client.delete(&ledger.id()).await?;
        // Of clusters that go at the same time, only the last to delete its record sees none.
        if namespace.is_some() && !ledger.has_neighbours().await? {
            remove(Vec::from_iter(namespace)).await?;
        }
        client.release_guard().await;
        for id in &deleted {
            removal::await_container(client, id).await?;
        }
        Ok((had_record || !deleted.is_empty()).into())
    }

    async fn clear_directory(&self) -> Result<Change> {
        let assets = &self.site.assets;
        let was_living = assets.living().is_some();
        self.site.close().await;
        if assets.metadata().is_some() && !assets.is_locked() {
            assets.lock()?;
        }
        Ok((assets.clear().await? || was_living).into())
    }
}
