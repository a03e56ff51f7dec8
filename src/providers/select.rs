//! Decides what `init` installs, and checks all of it before anything is written.

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;

use super::{
    components::Components,
    inventory::{Entry, Inventory},
};
use crate::{
    config::{
        clusterctl::ClusterctlConfig,
        provider::{CORE_NAME, ProviderId, ProviderRequest, ProviderType},
    },
    exit::Exit,
    k8s::{Cause, Client},
    manifest::{Object, capi::Contract},
    planes::Plane,
    report,
    repository::{Release, Repository},
    version::Version,
};

const KUBEADM: &str = "kubeadm";

/// What the command line asks for.
pub struct Wishes {
    pub providers: Vec<ProviderRequest>,
    /// The types given as `-`, which get no default.
    pub declined: Vec<ProviderType>,
    pub namespace: Option<String>,
    pub validate: bool,
}

pub struct Selected {
    pub components: Components,
    pub is_installed: bool,
}

pub struct Selection {
    pub inventory: Inventory,
    /// In install order.
    pub providers: Vec<Selected>,
    /// Installed providers that a first `init` adds unasked. A run that finishes an earlier one waits for them too.
    pub implied: Vec<Entry>,
}

impl Wishes {
    fn defaults(&self) -> impl Iterator<Item = ProviderId> {
        let defaults = [
            (ProviderType::Core, CORE_NAME),
            (ProviderType::Bootstrap, KUBEADM),
            (ProviderType::ControlPlane, KUBEADM),
        ];
        let is_open =
            |kind| !self.declined.contains(&kind) && !self.providers.iter().any(|request| request.id.kind == kind);
        defaults.into_iter().filter(move |(kind, _)| is_open(*kind)).map(|(kind, name)| ProviderId::new(kind, name))
    }
}

pub async fn select(plane: &Plane, wishes: &Wishes, config: &ClusterctlConfig) -> Result<Selection> {
    let (inventory, installed_contract) = tokio::try_join!(Inventory::read(&plane.client), plane.contract())?;
    let mut requests = wishes.providers.clone();
    let mut implied = Vec::new();
    if inventory.default_name(ProviderType::Core).is_none() {
        requests.extend(wishes.defaults().map(|id| ProviderRequest { id, version: None }));
    } else {
        wishes.defaults().for_each(|id| implied.extend(inventory.instances(&id).cloned()));
    }
    requests.sort_by_key(|request| request.id.clone());
    requests.dedup();
    if let Some([twice, _]) = requests.array_windows().find(|[a, b]| a.id == b.id) {
        return Err(Exit::Invalid.error(format!("{} is asked for in two versions; a cluster holds one", twice.id)));
    }

    // Core comes first, and its contract decides which releases of the others count as the latest.
    let mut contract = installed_contract;
    let mut releases = Vec::new();
    for request in &requests {
        let release = fetch(request, &inventory, contract.unwrap_or(Contract::V1beta2), config);
        if request.id.kind == ProviderType::Core {
            contract = contract.or(release.as_ref().ok().map(|release| release.contract));
        }
        releases.push(release);
    }
    let providers = render_all(&requests, releases, &inventory, wishes, config)?;
    check_contracts(&providers, contract, installed_contract.is_some(), wishes.validate)?;
    check_kinds_are_served(&plane.client, &providers).await?;
    Ok(Selection { inventory, providers, implied })
}

/// Without a version, an installed provider stays as it is, so that a repeated `init` survives a new release.
fn fetch(
    request: &ProviderRequest,
    inventory: &Inventory,
    core: Contract,
    config: &ClusterctlConfig,
) -> Result<Release> {
    let id = &request.id;
    ensure!(
        inventory.instances(id).count() <= 1,
        "it is installed in several namespaces, and a cluster may hold it only once; remove all but one"
    );
    let repository = Repository::open(config, id)?;
    let installed = inventory
        .default_version(id)
        .map(str::parse::<Version>)
        .transpose()
        .context("its inventory entry is not valid")?;
    let asked = request.version.as_ref().or(repository.pinned.as_ref());
    if let Some((installed, asked)) = installed.as_ref().zip(asked) {
        ensure!(
            installed == asked,
            "{installed} is installed, and a cluster holds one version of a provider; `init` does not upgrade it to {asked}, `upgrade apply` does"
        );
    }
    match asked.or(installed.as_ref()) {
        Some(version) => repository.release(version),
        None => repository.latest(core),
    }
}

/// Parses the releases side by side, and reports the problems of all of them together.
fn render_all(
    requests: &[ProviderRequest],
    releases: Vec<Result<Release>>,
    inventory: &Inventory,
    wishes: &Wishes,
    config: &ClusterctlConfig,
) -> Result<Vec<Selected>> {
    let render = |id: &ProviderId, release: Result<Release>| {
        let (installed, asked) = (inventory.default_namespace(id), wishes.namespace.as_deref());
        if let Some((installed, asked)) = installed.zip(asked) {
            ensure!(
                installed == asked,
                "it is installed in namespace {installed}, and a cluster may hold it only once; leave out --target-namespace"
            );
        }
        Ok(Selected {
            components: Components::render(id, &release?, asked.or(installed), config)?,
            is_installed: installed.is_some(),
        })
    };
    let outcomes: Vec<Result<Selected>> = std::thread::scope(|scope| {
        let threads: Vec<_> = requests
            .iter()
            .zip(releases)
            .map(|(request, release)| scope.spawn(|| render(&request.id, release)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let failures = requests
        .iter()
        .zip(&outcomes)
        .filter_map(|(request, outcome)| Some(format!("{}: {:#}", request.id, outcome.as_ref().err()?)));
    refuse(Exit::Invalid, &failures.collect::<Vec<_>>())?;
    outcomes.into_iter().collect()
}

fn check_contracts(
    providers: &[Selected],
    core: Option<Contract>,
    core_is_installed: bool,
    validate: bool,
) -> Result<()> {
    let core = core.ok_or_else(|| {
        Exit::Management.error(
            "the inventory lists a core provider, but the Cluster CRD is gone; run init with --core to restore it",
        )
    })?;
    let new = || providers.iter().filter(|provider| !provider.is_installed).map(|provider| &provider.components);
    let fits = |components: &Components| {
        if components.entry.kind == ProviderType::Core {
            components.contract == core
        } else {
            core.accepts(components.contract)
        }
    };
    let mismatches = new().filter(|components| !fits(components)).map(|Components { entry, contract, .. }| {
        format!("{} {} implements contract {contract}, but the core provider implements {core}; choose a version for {core}", entry.name, entry.version)
    });
    let exit = if core_is_installed { Exit::Management } else { Exit::Invalid };
    let checked = refuse(exit, &mismatches.collect::<Vec<_>>())
        .and_then(|()| refuse(Exit::Invalid, &new().flat_map(Components::misnamed_crds).collect::<Vec<_>>()));
    match checked {
        Err(error) if !validate => {
            report::warn(format!("going on because of --validate=false: {error}"));
            Ok(())
        }
        checked => checked,
    }
}

async fn check_kinds_are_served(client: &Client, providers: &[Selected]) -> Result<()> {
    let objects = || providers.iter().flat_map(|provider| &provider.components.objects);
    let is_defined_here = |object: &Object| objects().any(|crd| crd.defines(object));
    let kinds: std::collections::BTreeSet<_> = objects()
        .filter(|object| !is_defined_here(object))
        .map(|object| (object.api_version(), object.kind()))
        .collect();
    let lookups = kinds.into_iter().map(|(api_version, kind)| async move {
        match client.resource(api_version, kind).await {
            Ok(_) => Ok(None),
            Err(error) if error.cause != Cause::NotServed => Err(error),
            Err(_) if api_version.starts_with("cert-manager.io/") => {
                Ok(Some("the providers need cert-manager, and the cluster has none; install it first".to_owned()))
            }
            Err(_) => Ok(Some(format!("the providers need {kind} of {api_version}, which the cluster does not serve"))),
        }
    });
    let mut problems: Vec<String> = try_join_all(lookups).await?.into_iter().flatten().collect();
    problems.dedup();
    refuse(Exit::Management, &problems)
}

fn refuse(exit: Exit, problems: &[String]) -> Result<()> {
    exit.unless_none("nothing was installed", problems)
}
