use anyhow::Result;

use crate::{
    certificates::Status,
    health::Health,
    operation::{ClusterSelector, Operation},
    report,
    text::table,
    workflows::certs::run,
};

pub async fn check(cluster: &ClusterSelector, operation: &Operation) -> Result<()> {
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
