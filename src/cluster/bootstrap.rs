//! The end of the bootstrap machine, `<cluster>-bootstrap`.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;

use super::{
    facts::{self, Machine, Role},
    record::Ledger,
};
use crate::{
    k8s::{self, Cause, Change, Client, removal},
    management::site::Site,
    manifest::{Object, ObjectId, status::Readiness},
    render::manifests::parts_of,
};

const SERVERS: &str = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes";
/// Where an OpenShift-style bootstrap machine says how far it has come.
const PROGRESS: &str = "/api/v1/namespaces/kube-system/configmaps/bootstrap";

/// Waits for as long as the new cluster shows that it still depends on the bootstrap machine.
pub async fn until_dispensable(workload: &Client, machines: &[Machine]) -> Result<()> {
    let read = async |path| match workload.peek(path).await {
        Err(error) if error.cause == Cause::NotFound => Ok(None),
        outcome => outcome.map(|value| Some(Object::from(value))),
    };
    k8s::poll(Duration::from_secs(5), || async {
        Ok(match tokio::try_join!(read(SERVERS), read(PROGRESS)) {
            Ok((servers, progress)) => Readiness::unless(
                dependence(servers.as_ref(), progress.as_ref(), machines).map(str::to_owned).as_slice(),
            ),
            Err(error) => Readiness::Pending(error.to_string()),
        })
    })
    .await
}

fn dependence(servers: Option<&Object>, progress: Option<&Object>, machines: &[Machine]) -> Option<&'static str> {
    if progress.is_some_and(|progress| progress.text("/data/status") != "complete") {
        return Some("ConfigMap kube-system/bootstrap does not say `status: complete` yet");
    }
    let endpoints = servers.into_iter().flat_map(|slice| slice.items("/endpoints"));
    let serving: Vec<&str> = endpoints.filter_map(|endpoint| endpoint["addresses"][0].as_str()).collect();
    let addresses = |is_bootstrap: bool| {
        let chosen = machines.iter().filter(move |machine| (machine.role == Role::Bootstrap) == is_bootstrap);
        chosen.flat_map(|machine| &machine.addresses).map(|address| address.address.as_str())
    };
    // A lone server is the bootstrap machine, unless the addresses prove that it is another.
    let is_another = |server| {
        addresses(false).any(|own| own == server)
            || (addresses(true).count() > 0 && addresses(true).all(|own| own != server))
    };
    matches!(serving[..], [only] if !is_another(only)).then_some("only the bootstrap machine serves the API so far")
}

/// The bootstrap Machine and what belongs to it alone, whether its removal is yet to start or was interrupted.
pub async fn objects(site: &Site<'_>, ledger: &Ledger) -> Result<BTreeSet<ObjectId>> {
    let id = facts::bootstrap_machine(&site.cluster);
    let machines = site.client()?.list(&facts::members(&site.cluster, "Machine")).await?;
    let record = ledger.record();
    let mut ids = record.retired.clone();
    if let Some(machine) = machines.iter().find(|machine| machine.id() == id) {
        let data = |machine: &Object| machine.text("/spec/bootstrap/dataSecretName").to_owned();
        let is_shared = machines.iter().any(|other| other.id() != id && data(other) == data(machine));
        let is_ours = |secret: &ObjectId| record.bootstrap_secrets.contains(secret) || record.created.contains(secret);
        let secret =
            Some(ObjectId::secret(&id.namespace, &data(machine))).filter(|secret| !is_shared && is_ours(secret));
        ids.extend(parts_of(machine).chain(secret).chain([id.clone()]));
    }
    Ok(ids)
}

pub async fn retire(site: &Site<'_>, ledger: &Ledger) -> Result<Change> {
    let ids = objects(site, ledger).await?;
    if ids.is_empty() {
        return Ok(Change::None);
    }
    // Recorded first, or a run that followed a kill would create the machine again.
    let recorded = ledger.update(|record| record.retired.clone_from(&ids)).await?;
    Ok(recorded.max(removal::remove(site.client()?, ids).await?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_bootstrap_machine_stays_while_it_is_the_only_server() {
        let machine = |role, address| {
            serde_json::from_value(
                json!({"name": "", "role": role, "phase": "", "addresses": [{"type": "InternalIP", "address": address}]}),
            )
        };
        let machines: [Machine; 2] =
            [machine("bootstrap", "10.0.0.1").unwrap(), machine("control-plane", "10.0.0.2").unwrap()];
        let served_by = |addresses: &[&str]| {
            Object::from(json!({"endpoints": Vec::from_iter(addresses.iter().map(|one| json!({"addresses": [one]})))}))
        };
        assert!(dependence(Some(&served_by(&["10.0.0.1"])), None, &machines).is_some());
        assert_eq!(dependence(Some(&served_by(&["10.0.0.2"])), None, &machines), None);
        assert_eq!(dependence(Some(&served_by(&["10.0.0.1", "10.0.0.2"])), None, &machines), None);
        assert!(dependence(None, Some(&json!({"data": {"status": "progressing"}}).into()), &machines).is_some());
    }
}
