//! Waits for an add-on's objects, and says what holds them up.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::health;
use crate::{
    k8s::{Client, Query, Snapshot},
    manifest::{
        Object, ObjectId,
        status::{self, Readiness},
    },
};

/// Why a pod that is named after the object does not run, in brackets.
fn cause(seen: &Snapshot, id: &ObjectId) -> String {
    let is_its = |pod: &&Object| pod.namespace() == id.namespace && pod.name().starts_with(&format!("{}-", id.name));
    let cause = seen.of_kind("Pod").filter(is_its).find_map(status::pod_obstacle);
    cause.map(|cause| format!(" ({cause})")).unwrap_or_default()
}

fn queries_for(objects: &[&Object]) -> Vec<Query> {
    let with_pods = objects.iter().filter(|object| object.is_workload());
    let namespaces = BTreeSet::from_iter(with_pods.map(|object| object.namespace()));
    let mut queries = Query::covering(&Vec::from_iter(objects.iter().map(|object| object.id())));
    queries.extend(namespaces.into_iter().map(|namespace| Query::all("", "Pod").within(namespace)));
    queries
}

pub async fn until_healthy<'a>(client: &Client, objects: impl IntoIterator<Item = &'a Object>) -> Result<()> {
    let watched = Vec::from_iter(objects.into_iter().filter(|object| health::is_watched(object)));
    let check = |seen: &Snapshot| {
        let mut obstacles = Vec::new();
        for id in watched.iter().map(|object| object.id()) {
            let Some(live) = seen.get(&id) else {
                obstacles.push(format!("{id} does not exist"));
                continue;
            };
            ensure!(health::failure(live).is_none(), health::failure(live).unwrap_or_default());
            obstacles.extend(health::obstacle(live).map(|obstacle| format!("{id}: {obstacle}{}", cause(seen, &id))));
        }
        Ok(Readiness::unless(&obstacles))
    };
    if watched.is_empty() { Ok(()) } else { client.view(queries_for(&watched)).until(check).await }
}

/// Says which of the `hooks` have not finished, for as long as `helm` runs.
pub async fn explaining<T>(client: &Client, hooks: &[&Object], helm: impl Future<Output = T>) -> T {
    let check = |seen: &Snapshot| {
        let explain =
            |id: ObjectId| Some(format!("hook {id}: {}{}", health::obstacle(seen.get(&id)?)?, cause(seen, &id)));
        let unfinished = hooks.iter().find_map(|hook| explain(hook.id()));
        Ok(Readiness::unless(&[unfinished.unwrap_or_else(|| "Helm is at work".into())]))
    };
    let explain = async {
        if !hooks.is_empty() {
            // Only the explanation is lost if the watch fails.
            let _: Result<()> = client.view(queries_for(hooks)).until(check).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        outcome = helm => outcome,
        never = explain => never,
    }
}
