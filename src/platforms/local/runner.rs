//! Runs the controllers of platform `local`.

use anyhow::Result;
use futures::future::join_all;

use super::{
    api::{LOCAL_CLUSTER, LOCAL_MACHINE, infrastructure_of},
    controllers::Controllers,
};
use crate::{
    capi,
    k8s::{Client, Query, Snapshot},
    manifest::{
        self, Object,
        status::{self, Readiness},
    },
    platforms::controller::{self, Controller, INFRASTRUCTURE_GROUP},
};

/// Providers before core, so that one pass carries a provider's state up to the Machine and the Cluster.
const KINDS: [(&str, &str); 4] = [
    (INFRASTRUCTURE_GROUP, LOCAL_CLUSTER),
    (INFRASTRUCTURE_GROUP, LOCAL_MACHINE),
    (capi::GROUP, "Machine"),
    (capi::GROUP, "Cluster"),
];

fn queries() -> Vec<Query> {
    KINDS.into_iter().chain([("", "Secret")]).map(|(group, kind)| Query::all(group, kind)).collect()
}

/// Installs the CRDs and makes one full pass, so that no status is left over from before a reboot.
///
/// The future that it returns keeps the controllers running, and ends only in an error.
pub async fn start(controllers: Controllers) -> Result<impl Future<Output = anyhow::Error> + Send> {
    let mut crds = manifest::parse(include_str!("../../../manifests/local/core.yaml"))?;
    crds.extend(manifest::parse(include_str!("../../../manifests/local/infrastructure.yaml"))?);
    controllers.client.converge_all(&crds).await?;
    for (_, kind) in KINDS {
        let seen = controllers.client.snapshot(&queries()).await?;
        join_all(seen.of_kind(kind).map(|object| controller::reconcile(&controllers, object, &seen))).await;
    }
    Ok(async move {
        let Err(error) =
            controller::run(&controllers, &controllers.client, queries(), &KINDS.map(|(_, kind)| kind)).await;
        error
    })
}

/// Waits until the controllers have started every process, and each Machine says so, as they end with the command.
pub async fn until_running(client: &Client) -> Result<()> {
    let mut view = client.view(KINDS.map(|(group, kind)| Query::all(group, kind)));
    view.until(|seen| {
        let infrastructure = || seen.of_kind(LOCAL_CLUSTER).chain(seen.of_kind(LOCAL_MACHINE));
        if let Some((object, failure)) = infrastructure().find_map(|object| Some((object, capi::failure(object)?))) {
            anyhow::bail!("{} failed: {failure}", object.id());
        }
        let lags = |machine: &&Object| {
            let says_so = status::condition(machine, "InfrastructureReady").is_some_and(|ready| ready.is_true());
            !says_so && !machine.is_deleting() && infrastructure_of(machine, seen).is_some()
        };
        let unready = infrastructure().filter(|object| !status::is_ready(object));
        let waiting = unready.chain(seen.of_kind("Machine").filter(lags));
        Ok(Readiness::unless(&Vec::from_iter(waiting.map(|object| capi::explain(&object.id().to_string(), object)))))
    })
    .await
}

impl Controller for Controllers {
    async fn reconcile(&self, object: &Object, seen: &Snapshot) -> Result<()> {
        match object.kind() {
            "Cluster" => self.reconcile_cluster(object, seen).await,
            "Machine" => self.reconcile_machine(object, seen).await,
            _ => self.reconcile_infrastructure(object, seen).await,
        }
    }
}
