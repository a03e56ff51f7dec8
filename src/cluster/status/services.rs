//! What a cluster rests on beside its machines: its add-ons, its certificates and its providers.

use anyhow::Result;

use super::finding::{Finding, Part};
use crate::{
    addons::{self, AddonClients},
    certificates,
    health::Health,
    management::Management,
    providers::{inventory::ProviderList, readiness},
    report::count,
};

pub fn of_addons(addons: &[addons::Status]) -> Finding {
    let healthy = addons.iter().filter(|addon| addon.health() == Health::Healthy).count();
    let summary = if addons.is_empty() { "none".into() } else { format!("{healthy} of {} healthy", addons.len()) };
    Finding::new(Part::Addons, summary).with(addons.iter().map(addons::Status::health))
}

pub async fn addons(management: &Management) -> Finding {
    match addons::inspect_all(&AddonClients::new(management.client(), &management.cluster), false).await {
        Ok(addons) => of_addons(&addons),
        Err(error) => Finding::unseen(Part::Addons, error),
    }
}

pub fn certificates(all: &[certificates::Status]) -> Finding {
    let first = all.iter().filter_map(|certificate| certificate.expires).min();
    let summary =
        first.map_or("none".into(), |end| format!("{}, of which the first ends on {}", all.len(), end.strftime("%F")));
    let health = |certificate: &certificates::Status| match certificate.health() {
        Health::Broken(name) => {
            let end =
                certificate.expires.map_or("cannot be read".into(), |end| format!("ends on {}", end.strftime("%F")));
            Health::Broken(format!("{name} {end}; run `ctl certs renew`"))
        }
        other => other,
    };
    Finding::new(Part::Certificates, summary).with(all.iter().map(health))
}

pub async fn providers(management: &Management) -> Finding {
    let look = async || -> Result<Finding> {
        if !management.kind.always_runs() {
            let summary = match management.providers().await?.len() {
                0 => "none".into(),
                number => format!("{}, which run during a command", count(number, "provider")),
            };
            return Ok(Finding::new(Part::Providers, summary));
        }
        let installed = ProviderList::read(management.client()).await?.entries;
        let obstacles = match management.plane.isolated() {
            Some(isolated) => {
                let copies = [isolated.copies("apps", "Deployment"), isolated.copies("", "Pod")];
                readiness::rollout_obstacles(&isolated.host.snapshot(&copies).await?)
            }
            None => readiness::rollout_obstacles(&management.client().snapshot(&readiness::workloads()).await?),
        };
        Ok(Finding::new(Part::Providers, count(installed.len(), "provider")).with_problems(obstacles))
    };
    look().await.unwrap_or_else(|error| Finding::unseen(Part::Providers, error))
}
