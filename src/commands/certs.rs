use anyhow::Result;

use crate::{
    certificates::{Renew, Status},
    health::Health,
    operation::{
        ClusterSelector, Operation,
        fleet::{self, FleetSelector, ResultWords},
    },
    report,
    text::table,
    workflows::certs::run,
};

pub async fn renew(clusters: &FleetSelector, if_due: bool, operation: &Operation) -> Result<()> {
    let when = if if_due { Renew::WhenDue } else { Renew::Now };
    let work = async |cluster: &ClusterSelector, operation: &Operation| run::renew(cluster, when, operation).await;
    fleet::for_each(clusters, ResultWords { changed: "renewed", unchanged: "none is due" }, operation, work).await
}

pub async fn check(clusters: &FleetSelector, operation: &Operation) -> Result<()> {
    fleet::for_each(clusters, ResultWords::always("none is due"), operation, check_one).await
}

async fn check_one(cluster: &ClusterSelector, operation: &Operation) -> Result<()> {
    let found = run::read(cluster, operation).await?;
    let row = |status: &&Status| {
        let (absent, state) = match status.health() {
            Health::Healthy => ("", "ok"),
            Health::Broken(_) => ("unreadable", "due"),
            Health::Unknown(_) => ("", "unknown"),
        };
        let expires = status.expires.map_or(absent.into(), |expiry| expiry.to_string());
        [status.provider.clone(), status.namespace.clone(), status.secret.clone(), expires, state.into()]
    };
    let all = found.statuses();
    if all.is_empty() {
        report::info("There are no certificates here. For a cluster on another plane, give -f, --dir or --state.");
    } else {
        operation.outcome.data(table(["PROVIDER", "NAMESPACE", "NAME", "EXPIRES", "STATUS"], all.iter().map(row)));
    }
    operation.outcome.field("certificates", &all);
    found.ensure_all_are_well("run `ctl certs renew --if-due`")
}
