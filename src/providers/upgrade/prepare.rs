//! Fetches, renders and checks a whole upgrade or rollback. It writes nothing.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use futures::future::{join_all, try_join_all};
use serde::{Serialize, Serializer};

use super::{
    Transition, Update, Upgrade, check,
    cluster::{Cluster, SAVED_VERSION},
    targets, variables,
};
use crate::{
    capi::{self, Contract},
    config::{
        install::providers::Customizations,
        provider::{ProviderId, ProviderRequest, ProviderType},
    },
    exit::Exit,
    k8s::Client,
    manifest::Object,
    providers::{
        cert_manager::{self, Found},
        components::Components,
        images,
        installed::{Installed, drop_present},
        inventory::Entry,
        select::check_kinds_are_served,
        state::{Previous, Settings, State, Stored},
        upgrade::Deletion,
    },
    repository::{Release, Sources},
};

const CONSEQUENCE: &str = "nothing was changed";

const OUTDATED: &str = "it is the release that an earlier upgrade saved";

#[derive(PartialEq, Eq)]
enum Direction {
    Upgrade,
    Rollback,
}

pub enum Goal {
    /// Each provider's newest release for this contract.
    Contract(Contract),
    Providers(Vec<ProviderRequest>),
}

/// A provider that `customizations` names and the goal does not stays at its version.
pub async fn prepare(
    client: &Client,
    goal: &Goal,
    customizations: &Customizations,
    sources: &Sources,
) -> Result<Upgrade> {
    let (cluster, found) = tokio::try_join!(Cluster::read(client), cert_manager::find(client))?;
    let mut ids: Vec<ProviderId> = match goal {
        Goal::Contract(_) => cluster.inventory.entries.iter().map(Entry::id).collect(),
        Goal::Providers(requests) => {
            requests.iter().map(|request| request.id.clone()).collect::<BTreeSet<_>>().into_iter().collect()
        }
    };
    let of_goal = ids.clone();
    ids.extend(customizations.keys().filter(|id| !of_goal.contains(id)).cloned());
    ids.sort();
    let recipes = join_all(ids.iter().map(async |id| {
        let recipe = async {
            let entry = cluster.entry(id)?;
            let mut release = if of_goal.contains(id) { target(&cluster, entry, goal, sources).await? } else { None };
            let asked = customizations.get(id);
            if release.is_none() && asked.is_some() {
                let version = cluster.state(entry).pending.map_or_else(|| entry.version.clone(), |it| it.version);
                release = Some(sources.repository(id)?.release(&version.parse()?).await?);
            }
            let mut recipe = release.map(|release| cluster.recipe(entry, release));
            if let Some((recipe, asked)) = recipe.as_mut().zip(asked) {
                recipe.customization = asked.clone();
            }
            Ok(recipe)
        };
        Some((id, recipe.await.transpose()?))
    }));
    let recipes = recipes.await.into_iter().flatten().collect();
    let is_settled = |components: &Components| {
        let state = cluster.state(&components.entry);
        let has_its_images = |object: &Object| {
            cluster.installed.get(&object.id()).is_none_or(|live| images::of(live) == images::of(object))
        };
        // Only a bundle says more about a release than its version.
        let is_current = |current: Settings| match sources.bundle() {
            Some(_) => current == components.settings() && components.objects.iter().all(has_its_images),
            None => Settings { digest: components.digest.clone(), ..current } == components.settings(),
        };
        state.pending.is_none()
            && state.current.is_some_and(is_current)
            && cluster.inventory.entries.contains(&components.entry)
    };
    let (mut settled, moving): (Vec<_>, Vec<_>) =
        Components::render_all(recipes, &sources.config, CONSEQUENCE)?.into_iter().partition(is_settled);

    drop_present(client, settled.iter_mut().map(|components| &mut components.objects).collect()).await?;

    let mut problems = contract_problems(&cluster, &moving, sources).await?;
    let mut surprises = Vec::new();
    for components in &moving {
        let entry = cluster.entry(&components.entry.id())?;
        problems.extend(
            targets::skew_problem(entry, &components.entry.version.parse()?)
                .into_iter()
                .chain(components.misnamed_crds()),
        );
        match cluster.state(entry) {
            State { current: None, pending: None, .. } => {
                surprises.extend(variables::unexplained(&cluster, entry, sources).await)
            }
            state => variables::announce_changes(entry, &state.saved_variables(), &components.variables),
        }
    }
    Exit::Invalid.fail_if_any(CONSEQUENCE, &problems)?;

    let cert_manager = match found {
        Found::Ours(_) if cert_manager::is_ours_to_upgrade(sources) => {
            outdated_cert_manager(&cluster.installed, sources).await?
        }
        _ => None,
    };
    let upgrade = assemble(client, cluster, moving, settled, cert_manager, Direction::Upgrade).await?;
    Ok(Upgrade { surprises, ..upgrade })
}

/// Restores what the last upgrade saved, for these providers or else for all that it moved.
pub async fn prepare_rollback(client: &Client, providers: &[ProviderRequest], sources: &Sources) -> Result<Upgrade> {
    let cluster = Cluster::read(client).await?;
    let is_named = |entry: &&Entry| providers.is_empty() || providers.iter().any(|request| request.id == entry.id());
    let mut moving = Vec::new();
    for entry in cluster.inventory.entries.iter().filter(is_named) {
        let Some(Previous { settings, objects }) = Previous::read(client, entry).await? else { continue };
        objects.iter().for_each(Object::mark_secret_values);
        // Only core's contract matters to the check below, and its CRD says which that is.
        let stored = objects
            .iter()
            .find(|object| object.name() == capi::CLUSTER_CRD)
            .and_then(|crd| crd.storage_version().parse().ok());
        moving.push(Components {
            entry: Entry { version: settings.version, ..entry.clone() },
            contract: stored.unwrap_or(Contract::V1beta1),
            objects,
            variables: settings.variables,
            customization: settings.customization,
            keeps_text: cluster.state(entry).keeps_text,
            digest: settings.digest,
            certificates: cluster.state(entry).builtin_certificates.then(Vec::new),
        });
    }
    Exit::Invalid.fail_if_any(CONSEQUENCE, &contract_problems(&cluster, &moving, sources).await?)?;
    assemble(client, cluster, moving, Vec::new(), None, Direction::Rollback).await
}

/// An interrupted upgrade keeps its target, even if the inventory says that it has arrived.
async fn target(cluster: &Cluster, entry: &Entry, goal: &Goal, sources: &Sources) -> Result<Option<Release>> {
    let version = match (goal, cluster.state(entry).pending) {
        (Goal::Providers(requests), _) => {
            let request = requests.iter().rfind(|request| request.id == entry.id());
            let pinned = || Some(sources.bundle()?.pin(&entry.name)?.version.clone());
            request
                .and_then(|request| request.version.clone())
                .or_else(pinned)
                .context("name the version to go to, as in NAME:VERSION")?
        }
        (Goal::Contract(_), Some(pending)) => pending.version.parse()?,
        // A provider that got there while the rest were interrupted must not run ahead of them.
        (Goal::Contract(_), None) if cluster.has_arrived_early(entry) => return Ok(None),
        (Goal::Contract(contract), None) => return targets::next(entry, *contract, sources).await,
    };
    sources.repository(&entry.id())?.release(&version).await.map(Some)
}

/// Every provider, moving or not, must fit the core that the cluster ends up with.
async fn contract_problems(cluster: &Cluster, moving: &[Components], sources: &Sources) -> Result<Vec<String>> {
    let new_core = moving.iter().find(|components| components.entry.kind == ProviderType::Core);
    let core = new_core.map_or(cluster.contract, |components| components.contract);
    let mut problems: Vec<String> =
        moving.iter().filter_map(|components| components.entry.misfit(components.contract, core)).collect();
    if !core.accepts(cluster.contract) {
        for entry in cluster
            .inventory
            .entries
            .iter()
            .filter(|entry| !moving.iter().any(|components| components.entry.id() == entry.id()))
        {
            let version = entry.version.parse()?;
            problems
                .extend(entry.misfit(sources.repository_with(&entry.id(), &version)?.contract(&version).await?, core));
        }
    }
    Ok(problems)
}

/// Its new objects, if the configured release is newer than the installed one or differs from it. Never an older one.
async fn outdated_cert_manager(installed: &Installed, sources: &Sources) -> Result<Option<Vec<Object>>> {
    let wanted = Some(&sources.config.cert_manager.version);
    let parts: Vec<&Object> =
        installed.cert_manager().filter(|part| !part.is_crd() && !part.is("", "Namespace")).collect();
    if parts.iter().any(|part| cert_manager::version_of(part).as_ref() > wanted) {
        return Ok(None);
    }
    let objects = cert_manager::release(sources).await?;
    let is_current = |object: &Object| {
        let live = installed.get(&object.id()).filter(|live| cert_manager::version_of(live).as_ref() == wanted);
        live.is_some_and(|live| images::of(live) == images::of(object))
    };
    let has_leftovers = parts.iter().any(|part| cert_manager::version_of(part).as_ref() != wanted);
    Ok((has_leftovers || !objects.iter().all(is_current)).then_some(objects))
}

/// Is written as a [`Previous`], with a copy of only one object in memory at a time.
#[derive(Serialize)]
struct RunningRelease<'a> {
    settings: Settings,
    #[serde(serialize_with = "each_restorable")]
    objects: Vec<&'a Object>,
}

fn each_restorable<S: Serializer>(objects: &[&Object], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(objects.iter().map(|live| restorable(live)))
}

/// What to apply to get a live object back. What others have filled in is left for them to fill in again.
fn restorable(live: &Object) -> Object {
    let mut object = live.without_server_fields();
    object.remove_metadata("finalizers");
    object.remove_annotation("deployment.kubernetes.io/revision");
    for config in object.client_configs_mut() {
        config.remove("caBundle");
    }
    if object.is("", "Service") && object.text("/spec/clusterIP") != "None" {
        let _ = ["clusterIP", "clusterIPs"].map(|key| object.remove("/spec", key));
    }
    object
}

async fn assemble(
    client: &Client,
    cluster: Cluster,
    moving: Vec<Components>,
    settled: Vec<Components>,
    cert_manager: Option<Vec<Object>>,
    direction: Direction,
) -> Result<Upgrade> {
    let is_rollback = direction == Direction::Rollback;
    let installed = &cluster.installed;
    let objects: Vec<&Object> =
        moving.iter().flat_map(|components| &components.objects).chain(cert_manager.iter().flatten()).collect();
    check_kinds_are_served(client, &objects, CONSEQUENCE).await?;
    // An object that one provider drops and another takes up is not pruned.
    let wanted = objects.iter().map(|object| object.id()).collect();
    let of_providers =
        moving.iter().map(|to| check::update(client, &to.objects, installed.release_of(&to.entry), installed, &wanted));
    let of_cert_manager =
        cert_manager.iter().map(|objects| check::update(client, objects, installed.cert_manager(), installed, &wanted));
    let (checked, mut of_cert_manager) = tokio::try_join!(try_join_all(of_providers), try_join_all(of_cert_manager))?;
    let problems: Vec<String> =
        checked.iter().chain(&of_cert_manager).flat_map(|(_, problems)| problems.clone()).collect();
    Exit::Invalid.fail_if_any(CONSEQUENCE, &problems)?;

    let saved_release =
        |entry: &Entry, reason| installed.get(&Previous::id(entry)).map(|live| Deletion::of(live, reason));
    let mut transitions = Vec::new();
    for (to, (update, _)) in moving.into_iter().zip(checked) {
        let from = cluster.entry(&to.entry.id())?.clone();
        let state = cluster.state(&to.entry);
        let settings = state.current.clone().unwrap_or_else(|| Settings {
            version: from.version.clone(),
            variables: to.variables.clone(),
            ..Settings::default()
        });
        let previous = (!is_rollback && state.pending.is_none())
            .then(|| RunningRelease { settings, objects: installed.release_of(&from).collect() });
        let mut previous = previous.map(|release| Previous::secret_with(&release, &from)).transpose()?;
        previous.iter_mut().for_each(|secret| secret.set_annotation(SAVED_VERSION, &from.version));
        let restored = if is_rollback { saved_release(&from, "the rollback uses up the saved release") } else { None };
        transitions.push(Transition { previous, restored, from, to, state, update });
    }
    let is_moving = |entry: &Entry| transitions.iter().any(|transition| transition.from == *entry);
    let resting = || cluster.inventory.entries.iter().filter(|entry| !is_moving(entry));
    let is_new_upgrade =
        !is_rollback && !transitions.is_empty() && cluster.states.values().all(|state| state.pending.is_none());
    let moved_last = || resting().filter(|entry| cluster.has_previous(entry));
    let is_settled = |entry: &Entry| settled.iter().any(|components| components.entry == *entry);
    Ok(Upgrade {
        outdated: if is_new_upgrade {
            moved_last().filter_map(|entry| saved_release(entry, OUTDATED)).collect()
        } else {
            Vec::new()
        },
        awaited: moved_last().filter(|entry| !is_new_upgrade && !is_rollback && !is_settled(entry)).cloned().collect(),
        renewable: resting().filter(|entry| cluster.state(entry).builtin_certificates).cloned().collect(),
        cert_manager: cert_manager.zip(of_cert_manager.pop().map(|(update, _): (Update, _)| update)),
        surprises: Vec::new(),
        installed: cluster.installed,
        transitions,
        settled,
    })
}
