//! Checks a cluster's objects against the management plane before the first write.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use futures::future::join_all;

use super::{certificate_lifetime, forbidden_edits, hosting, postponed_defaults, pruning::Obsolete, template_rotation};
use crate::{
    capi,
    certificates::authority_in,
    cluster::{credentials, moved, record::ClusterRecord},
    config::{
        install::Hook,
        provider::{ProviderId, ProviderType},
    },
    exit::{Exit, OrExit},
    hosted, k8s,
    k8s::{Cause, Client, FINGERPRINT, Reason},
    management::{Management, Presence},
    manifest::{Object, ObjectId, group_of},
    platforms,
    providers::{contract, inventory::ProviderList, state},
    render::manifests::ClusterManifests,
    report,
};

const CONSEQUENCE: &str = "nothing was provisioned";

/// What a run will do, given what the plane holds.
pub struct Checked {
    /// With each object's true scope, and each template's present name.
    pub manifests: ClusterManifests,
    /// As this run will store it.
    pub record: ClusterRecord,
    pub obsolete: Obsolete,
    /// Those of the manifests' objects that exist.
    pub live: BTreeMap<ObjectId, Object>,
}

pub async fn check(management: &Management, manifests: &ClusterManifests) -> Result<Checked> {
    let client = management.client();
    let mut manifests = manifests.clone();
    if management.presence == Presence::Absent {
        Exit::Invalid.fail_if_any(CONSEQUENCE, &manifests.unfit_networks)?;
        let record = ClusterRecord::empty(client, &management.cluster);
        certificate_lifetime::extend(management, &mut manifests, None, &record).await?;
        return Ok(Checked { manifests, record, obsolete: Obsolete::default(), live: BTreeMap::new() });
    }
    // The user cannot change the API version of what a provider's template gives.
    if management.config().is_some_and(|config| config.template.from.is_none()) {
        for object in manifests.objects().filter(|object| manifests.generated.contains(&object.id())) {
            k8s::hide_warnings(&format!("{} {} is deprecated", object.api_version(), object.kind()));
        }
    }
    check_kinds(management, &mut manifests).await?;
    check_customizations(management).await?;

    let read_cluster = async {
        match manifests.hosted() {
            Some(control_plane) if manifests.is_standalone => {
                anyhow::Ok(client.get_like(control_plane).await?.as_ref().map(crate::hosted::spec::stand_in))
            }
            _ => Ok(client.get_like(&manifests.cluster).await?),
        }
    };
    let (record, cluster) = tokio::try_join!(ClusterRecord::open(client, &management.cluster), read_cluster)?;
    let cluster = cluster.as_ref();
    if cluster.is_none() {
        moved::refuse_if_moved(management).await?;
        Exit::Invalid.fail_if_any(CONSEQUENCE, &manifests.unfit_networks)?;
    }
    if let Some(cluster) = cluster {
        if cluster.is_deleting() {
            return Err(
                Exit::Invalid.error(format!("{} is being deleted; let `ctl destroy` finish first", management.cluster))
            );
        }
        let hosted = match manifests.hosted() {
            Some(wanted) => client.get_like(wanted).await?,
            None => None,
        };
        if hosted.iter().chain([cluster]).any(capi::is_hibernated) {
            let name = &management.cluster.name;
            return Err(Exit::Invalid.error(format!(
                "cluster {name} is hibernated, and stays so; run `ctl wake {name}` before you change it"
            )));
        }
        if capi::is_paused(cluster) {
            report::warn(format!(
                "{} is paused, so no controller will act on a change; {}",
                cluster.id(),
                capi::how_to_resume(cluster)
            ));
        }
        Exit::Invalid.fail_if_any(CONSEQUENCE, &forbidden_edits::refusals(management, &manifests, cluster).await?)?;
    }
    Exit::Invalid.fail_if_any(CONSEQUENCE, &forbidden_edits::held_pools(client, &manifests).await?)?;
    Exit::Invalid.fail_if_any(CONSEQUENCE, &hosting::check(client, &mut manifests).await?)?;
    if cluster.is_some_and(capi::infrastructure_ready) {
        manifests.defer_pools();
    }
    check_class_exists(client, &manifests).await?;
    certificate_lifetime::extend(management, &mut manifests, cluster, &record).await?;
    postponed_defaults::hold_back(client, &mut manifests).await?;
    let mut generated = template_rotation::rotate(client, &mut manifests).await?;
    generated.retain(|superseded| record.inventory().uses(superseded));
    generated.extend(manifests.objects().map(Object::id).filter(|id| manifests.generated.contains(id)));
    record.edit(|state| state.generated.extend(generated));
    let obsolete = Obsolete::find(management, &mut manifests, cluster, &record).await?;
    check_first_pool(management, &manifests, &obsolete)?;
    let objects: Vec<&Object> = manifests.objects().collect();
    let live = client.get_all_like(objects.iter().copied()).await?;
    record.edit(|state| {
        // What was done for an earlier cluster of this name must be done again for a new one.
        let was_torn_down = state.teardown.take().is_some();
        let keeps =
            |hook: Hook| !hook.is_for_destroy() && (cluster.is_some() || hook == Hook::PreProvision && !was_torn_down);
        state.hooks.retain(|hook, _| keeps(*hook));
        state.retired.retain(|_| cluster.is_some());
        state.has_let_go = false;
        state.deletion_protection = management.config().is_some_and(|config| config.deletion_protection);
        state.has_addons |= management.config().is_some_and(|config| !config.addons.is_empty());
        state.has_backup_max_age = management.config().and_then(|config| config.backup.as_ref()?.max_age).is_some();
        state.has_destroy_hooks =
            management.config().is_some_and(|config| config.hooks.keys().any(|hook| hook.is_for_destroy()));
    });

    let retired = record.state().retired;
    let pairs = objects.iter().copied().zip(live.iter().map(Option::as_ref));
    let pairs = Vec::from_iter(pairs.filter(|(object, _)| !retired.contains(&object.id())));
    adopt(&record, &pairs).await?;
    let written = pairs.iter().filter(|(object, _)| !record.inventory().borrowed.contains(&object.id()));
    let mut updates = Vec::from_iter(written.filter_map(|(object, live)| Client::update_for(object, *live)));
    if manifests.hosted().is_some() && !manifests.is_standalone && cluster.is_none() {
        // A provider may refuse to have neither an endpoint nor a load balancer.
        hosting::point_at(client, &manifests.cluster, &mut updates, &capi::Endpoint::stand_in()).await?;
    }
    let is_testable = is_cluster_testable(management, &manifests, &updates, &live);
    let testable = updates.iter().filter(|update| is_testable || update.id() != management.cluster);
    if management.presence == Presence::Live {
        validate(client, testable.collect(), &live.iter().flatten().map(Object::id).collect()).await?;
    }
    check_authority(management, &manifests).await?;
    credentials::check_names_are_free(management, manifests.bootstrap_data.keys()).await.or_exit(Exit::Invalid)?;
    warn_of_missing_data(management, &manifests, &retired).await?;
    let live = objects.iter().map(|object| object.id()).zip(live).filter_map(|(id, live)| Some((id, live?))).collect();
    Ok(Checked { manifests, record, obsolete, live })
}

/// One cluster's run does not change the providers of a management cluster, on which others rely.
async fn check_customizations(management: &Management) -> Result<()> {
    let Some(config) = management.config().filter(|config| config.customizations.values().any(|it| !it.is_empty()))
    else {
        return Ok(());
    };
    if !management.kind.always_runs() {
        return Ok(());
    }
    Exit::Invalid
        .fail_if_any(CONSEQUENCE, &state::unmet(management.client(), &config.customizations, &config.file).await?)
}

/// With manifests of one's own, the first pool is the one that they describe. Another cannot take its place.
fn check_first_pool(management: &Management, manifests: &ClusterManifests, obsolete: &Obsolete) -> Result<()> {
    let Some(first) = management.config().and_then(|config| config.compute.first()) else {
        return Ok(());
    };
    if manifests.is_from_template || management.platform().has_own_core() {
        return Ok(());
    }
    let was_copy =
        obsolete.leaving.pools.iter().any(|id| id.name == format!("{}-{}", management.cluster.name, first.name));
    let problem = format!(
        "{}: pool {} would replace the pool that `manifests` describe; put that one first again, if need be with no replicas",
        first.origin, first.name
    );
    Exit::Invalid.fail_if_any(CONSEQUENCE, was_copy.then_some(problem).as_slice())
}

/// Core judges a Cluster by its class as that is now, and spends seconds looking for one that does not exist yet.
fn is_cluster_testable(
    management: &Management,
    manifests: &ClusterManifests,
    updates: &[Object],
    live: &[Option<Object>],
) -> bool {
    let Some(class) = manifests.class().filter(|class| updates.iter().any(|update| update.id() == class.id())) else {
        return true;
    };
    let terms = |class: &Object| {
        let lists = [("variables", "name"), ("workers/machineDeployments", "class"), ("workers/machinePools", "class")];
        lists.map(|(list, key)| {
            Vec::from_iter(class.items(&format!("/spec/{list}")).iter().map(|item| item[key].clone()))
        })
    };
    let is_patched =
        management.config().is_some_and(|config| config.patches.iter().any(|patch| patch.kind == "Cluster"));
    match live.iter().flatten().find(|object| object.id() == class.id()) {
        Some(stored) => terms(stored) == terms(class),
        None => is_patched || !manifests.is_from_template,
    }
}

/// Core accepts a Cluster whose class is missing, and then waits for ever.
async fn check_class_exists(client: &Client, manifests: &ClusterManifests) -> Result<()> {
    if !manifests.is_from_template || manifests.class().is_some() {
        return Ok(());
    }
    match capi::class_of(&manifests.cluster) {
        Some(class) if client.get_metadata(&class).await?.is_none() => Err(Exit::Invalid.error(format!(
            "{class} does not exist, and there is no clusterclass-{}.yaml beside the template; create it, or list its file under `manifests`",
            class.name
        ))),
        _ => Ok(()),
    }
}

async fn check_kinds(management: &Management, manifests: &mut ClusterManifests) -> Result<()> {
    let client = management.client();
    let contract = contract::installed(client).await?;
    // A real run would first give the embedded plane the providers that its copy lacks.
    let is_final = management.presence == Presence::Live;
    if is_final && contract.is_none() && !manifests.is_standalone && !manifests.defines(&manifests.cluster) {
        let flag = if management.platform().has_provider() {
            format!(" --infrastructure {}", management.metadata.platform)
        } else {
            String::new()
        };
        let remedy = format!("run `ctl init{flag}` on it first");
        return Err(
            Exit::Management.error(format!("Cluster API is not installed on {}; {remedy}", management.describe()))
        );
    }
    let crds: Vec<Object> = manifests.objects().filter(|object| object.is_crd()).cloned().collect();
    if is_final && management.kind.always_runs() {
        until_served(client, manifests).await?;
    }
    let mut unserved = BTreeSet::new();
    for object in manifests.objects_mut() {
        let namespaced = match crds.iter().find(|crd| crd.defines(object)) {
            Some(crd) => crd.crd().is_namespaced(),
            None => match client.resource(object.api_version(), object.kind()).await {
                Err(error) if error.cause == Cause::NotServed => {
                    unserved.extend(is_final.then_some(explain_unserved(client, object).await));
                    continue;
                }
                resource => resource?.namespaced,
            },
        };
        if !namespaced {
            object.remove_metadata("namespace");
        }
    }
    if management.kind.always_runs() && !manifests.is_standalone && management.platform().has_provider() {
        // Providers may have been installed by other means, and a tenant may not be allowed to read the inventory.
        let provider = ProviderId::new(ProviderType::Infrastructure, &management.metadata.platform);
        match ProviderList::read(client).await {
            Ok(inventory) if inventory.instances(&provider).next().is_some() => {}
            Ok(_) if !unserved.is_empty() => {
                unserved.insert(format!(
                    "the inventory has no {provider}; run `ctl init --infrastructure {}`",
                    management.metadata.platform
                ));
            }
            Ok(inventory) if !inventory.entries.is_empty() && management.metadata.platform != "none" => {
                report::warn(format!("the inventory has no {provider}; make sure that its controller runs"))
            }
            Ok(_) => {}
            Err(error) => report::debug(format!("not checking the inventory: {error:#}")),
        }
    }
    if management.runs_providers && !unserved.is_empty() {
        unserved.insert(
            "to have the embedded plane run a further provider, list its label under `providers` in the install-config"
                .into(),
        );
    }
    Exit::Management.fail_if_any(CONSEQUENCE, &Vec::from_iter(unserved))
}

/// `init --wait-providers=false` may end before the server has established the CRDs.
async fn until_served(client: &Client, manifests: &ClusterManifests) -> Result<()> {
    let of_providers = manifests.objects().filter(|object| object.id().is_custom() && !manifests.defines(object));
    let mut kinds = BTreeSet::from_iter(of_providers.map(|object| (object.api_version(), object.kind())));
    if !manifests.is_standalone {
        kinds.insert((manifests.cluster.api_version(), "Machine"));
    }
    let mut awaited = BTreeSet::new();
    for (api_version, kind) in kinds {
        let is_unserved = client.resource(api_version, kind).await.is_err_and(|error| error.cause == Cause::NotServed);
        if is_unserved && awaited.insert(group_of(api_version)) {
            client.until_group_is_established(group_of(api_version)).await?;
        }
    }
    Ok(())
}

async fn explain_unserved(client: &Client, object: &Object) -> String {
    let kind = object.kind();
    let api_version = object.api_version();
    match client.preferred_resource(object.group(), kind).await {
        Ok(served) => format!(
            "the management plane serves {kind} as {}, not as {api_version}; change the manifests, or the provider's version",
            served.api_version
        ),
        Err(_) => format!(
            "the management plane does not serve {kind} of {api_version}; check the spelling, or install its provider"
        ),
    }
}

/// A dry run finds a misspelt field in a Machine now, rather than after the infrastructure has been built.
async fn validate(client: &Client, updates: Vec<&Object>, existing: &BTreeSet<ObjectId>) -> Result<()> {
    let mut problems = Vec::new();
    for (update, outcome) in updates.iter().zip(join_all(updates.iter().map(|object| client.dry_run(object))).await) {
        let Err(error) = outcome else { continue };
        match error.cause {
            _ if error.reason == Reason::FeatureOff => {
                problems.push(format!(
                    "{error}; set the feature's variable, such as CLUSTER_TOPOLOGY=true, and run `ctl upgrade apply`"
                ));
            }
            Cause::Invalid => problems.push(error.to_string()),
            // Such as a change to a field that the provider holds immutable.
            _ if error.is_denial() && existing.contains(&update.id()) => problems.push(error.to_string()),
            Cause::Network | Cause::Tls | Cause::Access => return Err(error.into()),
            // Its namespace, its CRD or an object that a webhook looks up may be yet to come.
            _ => report::debug(format!("leaving this to the real apply: {error}")),
        }
    }
    Exit::Invalid.fail_if_any(CONSEQUENCE, &problems)
}

/// Tries out the user's CA, if we are going to issue the kubeconfig from it.
async fn check_authority(management: &Management, manifests: &ClusterManifests) -> Result<()> {
    let find = async |id: ObjectId| match manifests.objects().find(|object| object.id() == id) {
        Some(secret) => Ok(Client::update_for(secret, None)),
        None => anyhow::Ok(management.client().get(&id).await?),
    };
    if !manifests.has_control_plane_provider()
        && find(capi::kubeconfig_secret(&management.cluster)).await?.is_none()
        && let Some(authority) = find(credentials::secret_id(&management.cluster, "ca")).await?
    {
        authority_in(&authority)?;
    }
    Ok(())
}

async fn warn_of_missing_data(
    management: &Management,
    manifests: &ClusterManifests,
    retired: &BTreeSet<ObjectId>,
) -> Result<()> {
    if management.config().is_some_and(|config| config.hooks.contains_key(&Hook::BootstrapData)) {
        return Ok(());
    }
    let names = manifests
        .plain_machines()
        .map(|machine| capi::Machine::of(machine).spec.bootstrap.data_secret_name)
        .filter(|name| !name.is_empty());
    let mut needed: BTreeSet<ObjectId> =
        names.map(|name| ObjectId::secret(&management.cluster.namespace, &name)).collect();
    let from_roles = manifests.bootstrap_data.keys().map(|role| credentials::secret_id(&management.cluster, role));
    for supplied in manifests.objects().map(Object::id).chain(from_roles).chain(retired.iter().cloned()) {
        needed.remove(&supplied);
    }
    for id in needed {
        if management.client().get(&id).await?.is_none() {
            report::warn(format!("a Machine boots from {id}, which does not exist; give its data in `bootstrapData`"));
        }
    }
    Ok(())
}

/// Lists the objects in the record, and fails if one of them is somebody else's.
async fn adopt(record: &ClusterRecord, wanted: &[(&Object, Option<&Object>)]) -> Result<()> {
    // All clusters have the same CRDs of ours, in the version of the last `ctl` that ran.
    let mut ours = Vec::from([hosted::CRD, hosted::TEMPLATE_CRD].map(ObjectId::crd));
    for platform in platforms::BUILT_IN {
        ours.extend(platform.crds()?.iter().map(Object::id));
    }
    let is_our_crd = |live: &Object| ours.contains(&live.id()) && live.annotation(FINGERPRINT).is_some();
    Exit::Invalid.fail_if_any(CONSEQUENCE, &record.adopt(wanted, is_our_crd).await?)?;

    let state = record.state();
    let mut unwanted = record.ids();
    unwanted.retain(|id| wanted.iter().all(|(object, _)| object.id() != *id));
    unwanted.retain(|id| !state.retired.contains(id) && !state.generated.contains(id));
    let dropped =
        Vec::from_iter(record.owned(record.client(), &unwanted).await?.iter().map(|live| live.id().to_string()));
    if !dropped.is_empty() {
        report::warn(format!(
            "no longer in the manifests, and kept until `destroy`: {}",
            report::some_of(&dropped, ", ")
        ));
    }
    Ok(())
}
