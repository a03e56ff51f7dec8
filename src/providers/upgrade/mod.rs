//! Moving providers between releases in place. An upgrade and a rollback are the same plan with different objects.

mod check;
mod cluster;
mod prepare;
pub mod targets;
mod variables;

use anyhow::Result;
use futures::future::try_join_all;

pub use self::prepare::{Goal, prepare, prepare_rollback};
use super::{
    cert_manager,
    components::Components,
    install::{self, Options, is_definition},
    installed::Installed,
    inventory::Entry,
    state::{State, Stored},
};
use crate::{
    config::provider::ProviderType,
    inventory::{self, Until},
    k8s::{Client, Difference, Effect, crds_in_use},
    manifest::Object,
    plan::{Deletion, Plan, Step},
};

const SAVE: &str = "Save";
const UPDATE: &str = "Update";

/// One provider's move.
pub struct Transition {
    pub from: Entry,
    pub to: Components,
    state: State,
    /// What to restore in a rollback, packed. `None` when an interrupted run saved it, or this is the rollback.
    previous: Option<Object>,
    /// In a rollback, the deletion of the saved release.
    restored: Option<Deletion>,
    update: Update,
}

/// What it takes to get from one set of live objects to the next, beyond applying them.
#[derive(Default)]
struct Update {
    /// Live CRDs that have stored a version which the new ones lack.
    migrations: Vec<Migration>,
    dropped: Vec<Deletion>,
}

struct Migration {
    live: Object,
    /// For a CRD whose very storage version goes: the new one, with the old versions still listed.
    bridge: Option<Object>,
}

pub struct Upgrade {
    pub transitions: Vec<Transition>,
    /// Asked for, and already as asked. They hold only the objects that have gone missing.
    pub settled: Vec<Components>,
    /// Settings of a provider that clusterctl installed, which this run would change without having been told to.
    pub surprises: Vec<String>,
    cert_manager: Option<(Vec<Object>, Update)>,
    installed: Installed,
    /// What an earlier upgrade saved, which a rollback of this one must not restore.
    outdated: Vec<Deletion>,
    renewable: Vec<Entry>,
    /// The providers that the last upgrade moved, which a run with nothing left to change still waits for.
    awaited: Vec<Entry>,
}

impl Upgrade {
    pub fn plan<'a>(&'a self, client: &'a Client, options: &Options) -> Plan<'a> {
        let mut plan = Plan::default();
        if !self.transitions.is_empty() {
            plan.add(
                Step::new(SAVE, "Save the running releases and the intent").deleting(&self.outdated),
                self.save(client),
            );
        }
        let saved = plan.ends();
        let cert_manager = self.cert_manager.as_ref().map(|(objects, update)| {
            let step = Step::new(UPDATE, format!("Update {}", cert_manager::NAME))
                .after(saved.clone())
                .details(objects.iter().map(Object::id))
                .deleting(&update.dropped);
            plan.add(step, async move {
                self.apply(client, objects.iter().collect(), update).await?;
                inventory::prune(client, &update.dropped, Until::Requested).await.map(|_| Effect::Changed)
            })
        });
        let mut core_definitions = None;
        for transition @ Transition { to, update, .. } in &self.transitions {
            let title = format!("{} to {}", to.entry.name, to.entry.version);
            let step = |what: &str, objects: &[&Object]| {
                Step::new(UPDATE, format!("Update {title}: {what}")).details(objects.iter().map(|object| object.id()))
            };
            let (definitions, rest): (Vec<_>, Vec<_>) = to.objects.iter().partition(|object| is_definition(object));
            let defined =
                plan.add(step("CRDs", &definitions).after(saved.clone()), self.apply(client, definitions, update));
            let applied = install::with_certificates(&mut plan, client, UPDATE, to, defined, |plan, earlier| {
                let controllers =
                    step("controllers", &rest).after([earlier]).after(core_definitions).after(cert_manager);
                plan.add(options.awaiting_cert_manager(controllers), async move {
                    client.until_established(crds_in_use(&to.objects, &rest)).await?;
                    self.apply(client, rest, update).await
                })
            });
            if to.entry.kind == ProviderType::Core {
                core_definitions = Some(defined);
            }
            let finish =
                Step::new(UPDATE, format!("Prune and record {} {}", to.entry.name, to.entry.version)).after([applied]);
            let details =
                update.dropped.iter().filter_map(|deletion| Some(format!("delete {}", deletion.object.as_ref()?)));
            let finish = finish.details(details).deleting(update.dropped.iter().chain(&transition.restored));
            plan.add(finish, transition.finish(client));
        }
        for components in &self.settled {
            let step = Step::new(UPDATE, format!("Check {} {}", components.entry.name, components.entry.version));
            plan.add(step.after(cert_manager), client.apply_all(&components.objects));
        }
        install::plan_renewals(&mut plan, client, UPDATE, &self.renewable);
        plan
    }

    /// Takes the CRDs that the releases have dropped out of the plan, and returns them.
    pub fn keep_crds(&mut self) -> Vec<Deletion> {
        let of_providers = self.transitions.iter_mut().map(|transition| &mut transition.update);
        let updates = of_providers.chain(self.cert_manager.iter_mut().map(|(_, update)| update));
        updates.flat_map(|update| update.dropped.extract_if(.., |deletion| deletion.holds_data)).collect()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        let moved = self.transitions.iter().map(|transition| &transition.to);
        moved.chain(&self.settled).map(|components| &components.entry).chain(&self.awaited)
    }

    /// Every provider is marked before any is touched, so that a rerun or a rollback finds them all.
    async fn save(&self, client: &Client) -> Result<Effect> {
        inventory::prune(client, &self.outdated, Until::Requested).await?;
        try_join_all(self.transitions.iter().map(|transition| async move {
            if let Some(previous) = &transition.previous {
                client.apply(previous).await?;
            }
            State { pending: Some(transition.to.settings()), ..transition.state.clone() }
                .write(client, &transition.from)
                .await
        }))
        .await?;
        Ok(Effect::Changed)
    }

    async fn apply(&self, client: &Client, objects: Vec<&Object>, update: &Update) -> Result<Effect> {
        client
            .in_order(objects, |object| async move {
                if let Some(live) = self.installed.get(&object.id()) {
                    client.take_over(live).await?;
                }
                match update.migrations.iter().find(|migration| migration.live.id() == object.id()) {
                    Some(Migration { live, bridge: None }) => client.migrate(live).await?,
                    Some(Migration { bridge: Some(bridge), .. }) => {
                        client.apply(bridge).await?;
                        client.forget_versions(bridge).await?;
                    }
                    None => {}
                }
                client.apply(object).await.map(|_| Effect::Changed)
            })
            .await
    }

    /// What [`Self::plan`] would change, our own bookkeeping aside.
    pub async fn differences(&self, client: &Client) -> Result<Vec<Difference>> {
        let records: Vec<Object> = self.transitions.iter().map(|transition| transition.to.entry.to_object()).collect();
        let updates = self.cert_manager.iter().map(|(objects, update)| (objects, update));
        let updates: Vec<_> = updates
            .chain(self.transitions.iter().map(|transition| (&transition.to.objects, &transition.update)))
            .collect();
        let missing = self.settled.iter().flat_map(|components| &components.objects);
        let mut differences =
            client.differences(updates.iter().flat_map(|(objects, _)| *objects).chain(missing).chain(&records)).await?;
        for id in updates.iter().flat_map(|(_, update)| &update.dropped).flat_map(|deletion| &deletion.object) {
            differences.extend(Difference::between(self.installed.get(id), None)?);
        }
        Ok(differences)
    }
}

impl Transition {
    async fn finish(&self, client: &Client) -> Result<Effect> {
        inventory::prune(client, &self.update.dropped, Until::Requested).await?;
        self.to.entry.record(client).await?;
        State { current: Some(self.to.settings()), pending: None, ..self.state.clone() }
            .write(client, &self.from)
            .await?;
        inventory::prune(client, self.restored.as_slice(), Until::Requested).await?;
        Ok(Effect::Changed)
    }
}
