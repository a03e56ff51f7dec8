//! Checks a blueprint against the management plane before the first write.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::{join_all, try_join_all};

use super::{changes, hosting, pruning::Obsolete, rotation};
use crate::{
    capi,
    cluster::{credentials, record::Ledger},
    config::{
        install::Hook,
        provider::{ProviderId, ProviderType},
    },
    exit::{Exit, OrExit},
    k8s::{Cause, Client},
    management::{PlaneKind, site::Site},
    manifest::{Object, ObjectId},
    providers::{contract, inventory::Inventory},
    render::manifests::ClusterManifests,
    report,
};

const CONSEQUENCE: &str = "nothing was provisioned";

/// What a run will do, given what the plane holds.
pub struct Checked {
    /// With each object's true scope, and each template's present name.
    pub manifests: ClusterManifests,
    /// As this run will store it.
    pub ledger: Ledger,
    pub obsolete: Obsolete,
}

pub async fn check(site: &Site<'_>, manifests: &ClusterManifests) -> Result<Checked> {
    let client = site.client()?;
    let mut manifests = manifests.clone();
    check_kinds(site, &mut manifests).await?;

    let read_cluster = async {
        match manifests.hosted().filter(|_| manifests.is_standalone) {
            Some(control_plane) => {
                anyhow::Ok(client.get_like(control_plane).await?.as_ref().map(crate::hosted::spec::stand_in))
            }
            None => Ok(client.get_like(&manifests.cluster).await?),
        }
    };
    let (ledger, cluster) = tokio::try_join!(Ledger::open(client, &site.cluster), read_cluster)?;
    let cluster = cluster.as_ref();
    if let Some(cluster) = cluster {
        if cluster.is_deleting() {
            return Err(
                Exit::Invalid.error(format!("{} is being deleted; let `ctl destroy` finish first", site.cluster))
            );
        }
        let hosted = match manifests.hosted() {
            Some(wanted) => client.get_like(wanted).await?,
            None => None,
        };
        if hosted.iter().chain([cluster]).any(capi::is_hibernated) {
            let name = &site.cluster.name;
            return Err(Exit::Invalid.error(format!(
                "cluster {name} is hibernated, and stays so; run `ctl wake {name}` before you change it"
            )));
        }
        Exit::Invalid.unless_none(CONSEQUENCE, &changes::refusals(client, &manifests, cluster).await?)?;
    }
    Exit::Invalid.unless_none(CONSEQUENCE, &hosting::check(client, &mut manifests).await?)?;
    if cluster.is_some_and(capi::infrastructure_ready) {
        manifests.defer_pools();
    }
    check_class_exists(client, &manifests).await?;
    let superseded = rotation::rotate(client, &mut manifests).await?;
    ledger.edit(|record| {
        let superseded: Vec<ObjectId> = superseded.into_iter().filter(|id| record.uses(id)).collect();
        record.generated.extend(
            manifests.objects().map(Object::id).filter(|id| manifests.generated.contains(id)).chain(superseded),
        );
    });
    let mut obsolete = Obsolete::find(client, &mut manifests, cluster, &ledger).await?;
    if let Some(config) = site.config.filter(|_| site.is_local()) {
        obsolete.note_local_workers(client, config).await?;
    }
    check_first_pool(site, &manifests, &obsolete)?;
    let objects: Vec<&Object> = manifests.objects().collect();
    let live = try_join_all(objects.iter().map(|object| client.get_like(object))).await?;
    ledger.edit(|record| {
        // What was done for an earlier cluster of this name must be done again for a new one.
        let was_torn_down = record.teardown.take().is_some();
        let keeps =
            |hook: Hook| !hook.is_for_destroy() && (cluster.is_some() || hook == Hook::PreProvision && !was_torn_down);
        record.hooks.retain(|hook, _| keeps(*hook));
        record.retired.retain(|_| cluster.is_some());
        record.has_addons |= site.config.is_some_and(|config| !config.addons.is_empty());
        record.has_destroy_hooks =
            site.config.is_some_and(|config| config.hooks.keys().any(|hook| hook.is_for_destroy()));
    });

    let retired = ledger.record().retired;
    let pairs = objects.iter().zip(&live).filter(|(object, _)| !retired.contains(&object.id()));
    let mut updates: Vec<Object> =
        pairs.filter_map(|(object, live)| Client::update_for(object, live.as_ref())).collect();
    if manifests.hosted().is_some() && !manifests.is_standalone && cluster.is_none() {
        // A provider may refuse to have neither an endpoint nor a load balancer.
        hosting::point_at(client, &manifests.cluster, &mut updates, &capi::Endpoint::stand_in()).await?;
    }
    let is_testable = is_cluster_testable(site, &manifests, &updates, &live);
    let testable = updates.iter().filter(|update| is_testable || update.id() != site.cluster);
    validate(client, testable.collect(), &live.iter().flatten().map(Object::id).collect()).await?;
    check_authority(site, &manifests).await?;
    credentials::check_names_are_free(site, manifests.bootstrap_data.keys()).await.or_exit(Exit::Invalid)?;
    warn_of_missing_data(site, &manifests, &retired).await?;
    note_ownership(site, &ledger, &objects, &live).await?;
    Ok(Checked { manifests, ledger, obsolete })
}

/// With manifests of one's own, the first pool is the one that they describe. Another cannot take its place.
fn check_first_pool(site: &Site<'_>, manifests: &ClusterManifests, obsolete: &Obsolete) -> Result<()> {
    let Some(first) = site
        .config
        .and_then(|config| config.compute.first())
        .filter(|_| !manifests.is_from_template && !site.is_local())
    else {
        return Ok(());
    };
    let was_copy = obsolete.leaving.pools.iter().any(|id| id.name == format!("{}-{}", site.cluster.name, first.name));
    let problem = format!(
        "{}: pool {} would replace the pool that `manifests` describe; put that one first again, if need be with no replicas",
        first.origin, first.name
    );
    Exit::Invalid.unless_none(CONSEQUENCE, was_copy.then_some(problem).as_slice())
}

/// Core judges a Cluster by its class as that is now, and spends seconds looking for one that does not exist yet.
fn is_cluster_testable(
    site: &Site<'_>,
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
    let is_patched = site.config.is_some_and(|config| config.patches.iter().any(|patch| patch.kind == "Cluster"));
    match live.iter().flatten().find(|object| object.id() == class.id()) {
        Some(stored) => terms(stored) == terms(class),
        None => is_patched || !manifests.is_from_template,
    }
}

/// Core accepts a Cluster whose class is missing, and then waits for ever.
async fn check_class_exists(client: &Client, manifests: &ClusterManifests) -> Result<()> {
    match capi::class_of(&manifests.cluster).filter(|_| manifests.is_from_template && manifests.class().is_none()) {
        Some(class) if client.get_metadata(&class).await?.is_none() => Err(Exit::Invalid.error(format!(
            "{class} does not exist, and there is no clusterclass-{}.yaml beside the template; create it, or list its file under `manifests`",
            class.name
        ))),
        _ => Ok(()),
    }
}

async fn check_kinds(site: &Site<'_>, manifests: &mut ClusterManifests) -> Result<()> {
    let client = site.client()?;
    let contract = contract::installed(&site.plane()?.client).await?;
    if contract.is_none() && !manifests.is_standalone && !manifests.defines(&manifests.cluster) {
        let remedy = format!("run `ctl init --infrastructure {}` on it first", site.platform);
        return Err(
            Exit::Management.error(format!("Cluster API is not installed on {}; {remedy}", site.describe_plane()))
        );
    }
    let crds: Vec<Object> = manifests.objects().filter(|object| object.is_crd()).cloned().collect();
    let mut unserved = BTreeSet::new();
    for object in manifests.objects_mut() {
        let namespaced = match crds.iter().find(|crd| crd.defines(object)) {
            Some(crd) => crd.text("/spec/scope") == "Namespaced",
            None => match client.resource(object.api_version(), object.kind()).await {
                Err(error) if error.cause == Cause::NotServed => {
                    unserved.insert(explain_unserved(client, object).await);
                    continue;
                }
                resource => resource?.namespaced,
            },
        };
        if !namespaced {
            object.remove("/metadata", "namespace");
        }
    }
    if site.kind == PlaneKind::Cluster && !manifests.is_standalone {
        // Providers may have been installed by other means, and a tenant may not be allowed to read the inventory.
        let provider = ProviderId::new(ProviderType::Infrastructure, &site.platform);
        match Inventory::read(client).await {
            Ok(inventory) if inventory.instances(&provider).next().is_some() => {}
            Ok(_) if !unserved.is_empty() => {
                unserved.insert(format!(
                    "the inventory has no {provider}; run `ctl init --infrastructure {}`",
                    site.platform
                ));
            }
            Ok(inventory) if !inventory.entries.is_empty() && site.platform != "none" => {
                report::warn(format!("the inventory has no {provider}; make sure that its controller runs"))
            }
            Ok(_) => {}
            Err(error) => report::debug(format!("not checking the inventory: {error:#}")),
        }
    }
    if site.providers.is_some() && !unserved.is_empty() {
        unserved.insert(
            "to have the embedded plane run a further provider, list its label under `providers` in the install-config"
                .into(),
        );
    }
    Exit::Management.unless_none(CONSEQUENCE, &Vec::from_iter(unserved))
}

async fn explain_unserved(client: &Client, object: &Object) -> String {
    let (kind, api_version) = (object.kind(), object.api_version());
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
            _ if error.is_denial() && error.message.contains("feature flag") => {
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
    Exit::Invalid.unless_none(CONSEQUENCE, &problems)
}

/// Tries out the user's CA, if we are going to issue the kubeconfig from it.
async fn check_authority(site: &Site<'_>, manifests: &ClusterManifests) -> Result<()> {
    let find = async |id: ObjectId| match manifests.objects().find(|object| object.id() == id) {
        Some(secret) => Ok(Client::update_for(secret, None)),
        None => anyhow::Ok(site.client()?.get(&id).await?),
    };
    if !manifests.has_control_plane_provider()
        && find(capi::kubeconfig_secret(&site.cluster)).await?.is_none()
        && let Some(authority) = find(credentials::secret_id(&site.cluster, "ca")).await?
    {
        crate::certificates::authority_in(&authority)?;
    }
    Ok(())
}

async fn warn_of_missing_data(
    site: &Site<'_>,
    manifests: &ClusterManifests,
    retired: &BTreeSet<ObjectId>,
) -> Result<()> {
    if site.config.is_some_and(|config| config.hooks.contains_key(&Hook::BootstrapData)) {
        return Ok(());
    }
    let names = manifests
        .plain_machines()
        .map(|machine| machine.text("/spec/bootstrap/dataSecretName"))
        .filter(|name| !name.is_empty());
    let mut needed: BTreeSet<ObjectId> = names.map(|name| ObjectId::secret(&site.cluster.namespace, name)).collect();
    let from_roles = manifests.bootstrap_data.keys().map(|role| credentials::secret_id(&site.cluster, role));
    for supplied in manifests.objects().map(Object::id).chain(from_roles).chain(retired.iter().cloned()) {
        needed.remove(&supplied);
    }
    for id in needed {
        if site.client()?.get(&id).await?.is_none() {
            report::warn(format!("a Machine boots from {id}, which does not exist; give its data in `bootstrapData`"));
        }
    }
    Ok(())
}

/// Decides, for each object that is new to the record, whether `destroy` will remove it.
async fn note_ownership(site: &Site<'_>, ledger: &Ledger, objects: &[&Object], live: &[Option<Object>]) -> Result<()> {
    let record = ledger.record();
    let own_namespace = ObjectId::namespace(&site.cluster.namespace);
    let ids = objects.iter().map(|object| object.id()).zip(live.iter().map(Option::is_some));
    let new: Vec<(ObjectId, bool)> = ids.filter(|(id, _)| !record.uses(id) && *id != own_namespace).collect();
    // An object that ctl made for another cluster goes with the last cluster that uses it.
    let existing = new.iter().filter(|(_, exists)| *exists).map(|(id, _)| id.clone()).collect();
    let shared = ledger.claimed_by_others(&existing, |other, id| other.created.contains(id)).await?;
    ledger.edit(|record| {
        record.has_let_go = false;
        for (id, exists) in new {
            let is_ours = !exists || shared.contains(&id);
            (if is_ours { &mut record.created } else { &mut record.borrowed }).insert(id);
        }
    });
    let wanted: BTreeSet<ObjectId> = objects.iter().map(|object| object.id()).collect();
    let dropped: Vec<String> = record
        .created
        .iter()
        .filter(|id| !wanted.contains(id) && !record.retired.contains(id) && !record.generated.contains(id))
        .map(ToString::to_string)
        .collect();
    if !dropped.is_empty() {
        report::warn(format!(
            "no longer in the manifests, and kept until `destroy`: {}",
            report::some_of(&dropped, ", ")
        ));
    }
    Ok(())
}
