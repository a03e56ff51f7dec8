//! Which release each provider can go to.

use anyhow::{Context, Result};
use futures::future::try_join_all;
use serde::Serialize;

use crate::{
    capi::Contract,
    config::{
        bundle::{Bundle, Provider},
        provider::ProviderType,
    },
    providers::{
        inventory::{Entry, ProviderList},
        select::KUBEADM,
    },
    report,
    repository::{Release, Sources},
    version::Version,
};

/// How many minor versions Cluster API's own providers may be raised by at once.
const LONGEST_JUMP: u64 = 3;
/// Older releases were not held to that.
const FIRST_WITH_SKEW_RULE: Version = Version::new(1, 10, 0);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    #[serde(flatten)]
    pub entry: Entry,
    pub next_version: Option<Version>,
}

impl Target {
    pub fn downgrade(&self) -> Option<String> {
        let current = self.entry.version.parse::<Version>().ok()?;
        let next = self.next_version.as_ref()?;
        (*next < current).then(|| format!("{} would go back from {current} to {next}", self.entry.name))
    }
}

#[derive(Serialize)]
pub struct Path {
    pub contract: Contract,
    pub providers: Vec<Target>,
}

/// The newest series that a provider may go to in one step, if there is a limit.
fn furthest_series(entry: &Entry) -> Option<(u64, u64)> {
    let current: Version = entry.version.parse().ok()?;
    let is_upstreams = entry.kind == ProviderType::Core || entry.provider_name == KUBEADM;
    (is_upstreams && current >= FIRST_WITH_SKEW_RULE).then(|| (current.series().0, current.series().1 + LONGEST_JUMP))
}

pub fn skew_problem(entry: &Entry, target: &Version) -> Option<String> {
    let (major, minor) = furthest_series(entry).filter(|furthest| target.series() > *furthest)?;
    Some(format!(
        "{} cannot go from {} to {target} in one step, which spans at most {LONGEST_JUMP} minor versions; go to v{major}.{minor} first",
        entry.name, entry.version
    ))
}

/// The newest stable release above the installed one that fits a cluster of this contract and can be reached at once.
pub async fn next(entry: &Entry, contract: Contract, sources: &Sources) -> Result<Option<Release>> {
    let find = async {
        let repository = sources.repository(&entry.id())?;
        let current = entry.version.parse::<Version>()?;
        let mut versions = repository.versions().await?;
        versions.retain(|version| version.is_stable() && *version > current && skew_problem(entry, version).is_none());
        repository.first_installable(&versions, |found| entry.misfit(found, contract).is_none()).await
    };
    find.await.with_context(|| entry.name.clone())
}

/// The installed providers that a bundle holds. It warns of those that only one of the two has.
pub fn in_bundle(inventory: &ProviderList, bundle: &Bundle) -> Vec<Target> {
    for id in bundle.providers.iter().map(Provider::id).filter(|id| inventory.instances(id).next().is_none()) {
        report::warn(format!("{id} is in the bundle and not installed; `init --bundle` adds it"));
    }
    let target = |entry: &Entry| {
        let pin = bundle.pin(&entry.name);
        if pin.is_none() {
            report::warn(format!("{} is not in the bundle, and stays at {}", entry.name, entry.version));
        }
        let next_version = Some(pin?.version.clone()).filter(|next| entry.version.parse().ok().as_ref() != Some(next));
        Some(Target { entry: entry.clone(), next_version })
    };
    inventory.entries.iter().filter_map(target).collect()
}

/// One path for the cluster's contract, and one for the next if core has a release for it.
pub async fn paths(inventory: &ProviderList, current: Contract, sources: &Sources) -> Result<Vec<Path>> {
    if let Some(bundle) = sources.bundle() {
        let contract = match bundle.providers.iter().find(|provider| provider.kind == ProviderType::Core) {
            Some(core) => sources.repository(&core.id())?.contract(&core.pin.version).await?,
            None => current,
        };
        return Ok(vec![Path { contract, providers: in_bundle(inventory, bundle) }]);
    }
    let mut paths = Vec::new();
    for contract in [Contract::V1beta1, Contract::V1beta2].into_iter().skip_while(|contract| *contract != current) {
        let target = async |entry: &Entry| {
            anyhow::Ok(Target {
                entry: entry.clone(),
                next_version: next(entry, contract, sources).await?.map(|release| release.version),
            })
        };
        let mut providers = try_join_all(inventory.entries.iter().map(target)).await?;
        providers.sort_by_key(|target| (target.entry.kind.as_str(), target.entry.name.clone()));
        if contract == current
            || providers.iter().any(|target| target.entry.kind == ProviderType::Core && target.next_version.is_some())
        {
            paths.push(Path { contract, providers });
        }
    }
    Ok(paths)
}
