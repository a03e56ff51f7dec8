//! The end of the bootstrap machine, `<cluster>-bootstrap`.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;

use super::{
    facts::{self, Machine, Role},
    record::ClusterRecord,
};
use crate::{
    capi,
    inventory::{self, CREATED, Until},
    k8s::{self, Cause, Client, Effect, members},
    management::Management,
    manifest::{Object, ObjectId, status::Readiness},
    plan::Deletion,
    render::manifests::parts_of,
};

pub const REASON: &str = "the cluster no longer needs its bootstrap machine";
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

/// The bootstrap Machine and what belongs to it alone, among these Machines. None of them need exist yet.
pub fn ids<'a>(cluster: &ObjectId, machines: impl IntoIterator<Item = &'a Object>) -> BTreeSet<ObjectId> {
    let machines = Vec::from_iter(machines.into_iter().map(capi::Machine::of));
    let id = facts::bootstrap_machine(cluster);
    let Some(machine) = machines.iter().find(|machine| machine.id() == id) else { return BTreeSet::new() };
    let data = &machine.spec.bootstrap.data_secret_name;
    let is_shared = machines.iter().any(|other| other.id() != id && other.spec.bootstrap.data_secret_name == *data);
    let secret = (!is_shared && !data.is_empty()).then(|| ObjectId::secret(&id.namespace, data));
    parts_of(machine).chain(secret).chain([id]).collect()
}

/// What is left of it, whether its removal is yet to start or was interrupted.
pub async fn deletions(management: &Management, record: &ClusterRecord) -> Result<Vec<Deletion>> {
    let client = management.client();
    let cluster = &management.cluster;
    let state = record.state();
    let machines = client.list(&members(cluster, "Machine")).await?;
    let is_ours = |live: &&Object| {
        let is_its_data = state.bootstrap_secrets.contains(&live.id()) && live.annotation(CREATED).is_some();
        // A Machine that the user names is the cluster's, whoever made it.
        record.owns(live) || is_its_data || machines.iter().any(|machine| machine.uid() == live.uid())
    };
    let live = client.existing(&(&ids(cluster, &machines) | &state.retired)).await?;
    Ok(live.iter().filter(is_ours).map(|live| Deletion::of(live, REASON)).collect())
}

pub async fn retire(management: &Management, record: &ClusterRecord, planned: &[Deletion]) -> Result<Effect> {
    let mut deletions = deletions(management, record).await?;
    deletions.retain(|deletion| planned.iter().any(|planned| planned.covers(deletion)));
    if deletions.is_empty() {
        return Ok(Effect::None);
    }
    // Recorded first, or a run that followed a kill would create the machine again.
    record
        .update(|state| state.retired.extend(deletions.iter().filter_map(|deletion| deletion.object.clone())))
        .await?;
    inventory::prune(management.client(), &deletions, Until::Gone).await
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
