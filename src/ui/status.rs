//! `status`, as tables.

use crate::{
    cluster::status::{Finding, Status},
    text::{sanitized, shortened, table},
    workflows::status::OfCluster,
};

/// The JSON has every reason, and each whole.
const MOST_REASONS: usize = 5;
const WIDEST_REASON: usize = 200;
const WIDEST_IN_A_FLEET: usize = 100;

fn state(status: &Status) -> String {
    format!("{}{}", status.health, if status.hibernated { ", hibernated" } else { "" })
}

fn rows(finding: &Finding) -> Vec<[String; 3]> {
    let reasons = Vec::from_iter(finding.reasons());
    let mut lines =
        Vec::from_iter(reasons.iter().take(MOST_REASONS).map(|it| shortened(&sanitized(it), WIDEST_REASON)));
    if reasons.len() > MOST_REASONS {
        lines.push(format!("and {} more", reasons.len() - MOST_REASONS));
    }
    let first = [finding.part.to_string(), finding.health.to_string(), sanitized(&finding.summary)];
    [first].into_iter().chain(lines.iter().map(|line| [String::new(), String::new(), format!("- {line}")])).collect()
}

pub fn of_one(OfCluster { name, namespace, status }: &OfCluster) -> String {
    let parts = table(["PART", "HEALTH", "SEEN"], status.parts.iter().flat_map(rows));
    format!("Cluster {namespace}/{name} at {:.0}: {}\n\n{parts}", status.observed, state(status))
}

pub fn of_fleet(clusters: &[OfCluster]) -> String {
    let row = |OfCluster { name, namespace, status }: &OfCluster| {
        let reason = sanitized(&status.reasons().into_iter().next().unwrap_or_default());
        let reason = Vec::from_iter(reason.split_whitespace()).join(" ");
        [namespace.clone(), name.clone(), state(status), shortened(&reason, WIDEST_IN_A_FLEET)]
    };
    table(["NAMESPACE", "NAME", "HEALTH", "FIRST REASON"], clusters.iter().map(row))
}
