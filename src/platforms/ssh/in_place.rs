//! The upgrade of a control plane that has one host, which Cluster API cannot replace.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{api::is_bootstrapped, controllers::Controllers, in_use::InUse};
use crate::{
    capi::{Machine, MachineGroup, PAUSED},
    config::install::ssh::CONTROL_PLANE_POOL,
    exit::Exit,
    k8s::{Client, Effect, Query, Snapshot},
    manifest::{MergePatch, Object, status},
    plan::Presence,
    platforms::ClusterContext,
    report,
    version::Version,
};

const LOCAL_MODE: &str = "ControlPlaneKubeletLocalMode";
const BY_US: &str = "ctl-upgrades-in-place";

pub struct InPlace {
    /// As the file has it.
    control_plane: Object,
    machine: Object,
    ssh_machine: Object,
}

impl InPlace {
    /// `None` if there is nothing to upgrade, or if Cluster API can do it. It refuses what nothing could do.
    pub async fn find(
        cluster: &ClusterContext<'_>,
        wanted: Option<&Object>,
        members: &[&InUse<'_>],
    ) -> Result<Option<Self>> {
        let wanted = wanted.filter(|wanted| wanted.kind() == "KubeadmControlPlane");
        let ([only], Some(wanted)) = (members, wanted) else { return Ok(None) };
        if !only.stays(cluster.id) || only.host.has_failed() || !is_bootstrapped(only.ssh_machine) {
            return Ok(None);
        }
        let live = cluster.client.get_like(wanted).await?.context("the control plane is gone")?;
        let ssh = cluster.config.and_then(|config| config.ssh.as_ref());
        let has_spare = ssh.is_some_and(|ssh| ssh.hosts_of(CONTROL_PLANE_POOL).count() > 1);
        if !has_spare {
            refuse_replacement(cluster, wanted, &live).await?;
        }
        let is_due = !has_spare && live["spec"]["version"] != wanted["spec"]["version"]
            || live.annotation(PAUSED) == Some(BY_US);
        let machine = only.machine.clone();
        let ssh_machine = only.ssh_machine.clone();
        Ok(is_due.then(|| Self { control_plane: wanted.clone(), machine, ssh_machine }))
    }

    /// The control plane's version changes last, so a run that follows a kill comes here again.
    pub async fn run(&self, client: &Client, controllers: &Controllers) -> Result<Effect> {
        let Self { control_plane, machine, ssh_machine } = self;
        let id = control_plane.id();
        let version = MachineGroup::of(control_plane).spec.version;
        let ignored =
            control_plane.items("/spec/kubeadmConfigSpec/initConfiguration/nodeRegistration/ignorePreflightErrors");
        let ignored = Vec::from_iter(ignored.iter().filter_map(|name| name.as_str())).join(",");
        report::warn("the cluster's API is away for a moment while its only host upgrades");

        // Its provider would replace a Machine whose version is not its own.
        client.annotate(&id, PAUSED, BY_US).await?;
        let unpaused = |seen: &Snapshot| {
            let is_paused = seen.all().any(|live| status::condition(live, "Paused").is_some_and(|it| it.is_true()));
            (!is_paused).then(|| format!("{id} has not paused yet"))
        };
        client.until_clear([Query::one(&id)], unpaused).await?;
        let upgraded = controllers.upgrade_in_place(ssh_machine, &version.parse()?, &ignored).await;
        let mut resumed = MergePatch::default().annotation(PAUSED, None);
        if upgraded.is_ok() {
            self.update_bootstrap_config(client, &version.parse()?).await?;
            client.set_field(&machine.id(), &["spec", "version"], &version).await?;
            // Once core has seen the change, so has the provider.
            let unseen = |seen: &Snapshot| {
                let is_stale =
                    seen.all().any(|live| live["status"]["observedGeneration"] != live["metadata"]["generation"]);
                is_stale.then(|| format!("core has not seen the change to {} yet", machine.id()))
            };
            client.until_clear([Query::one(&machine.id())], unseen).await?;
            resumed = resumed.spec("version", version);
        }
        client.patch(&id, &resumed).await?;
        upgraded.map(|()| Effect::Changed)
    }

    /// The provider would also replace a Machine whose KubeadmConfig is not the one that it makes for the new version.
    async fn update_bootstrap_config(&self, client: &Client, version: &Version) -> Result<()> {
        let Some(id) = Machine::of(&self.machine).spec.bootstrap.config_ref.id(&self.machine) else { return Ok(()) };
        let gates = feature_gates(&self.control_plane, version);
        let path = ["spec", "clusterConfiguration", "featureGates", LOCAL_MODE];
        // The API takes no empty mapping.
        let path = if gates.is_empty() { &path[..3] } else { &path };
        Ok(client.set_field(&id, path, gates.get(LOCAL_MODE)).await?)
    }
}

/// kubeadm's feature gates, as the provider gives them to a Machine of this version.
fn feature_gates(control_plane: &Object, version: &Version) -> BTreeMap<String, bool> {
    let given = control_plane.parse_at("/spec/kubeadmConfigSpec/clusterConfiguration/featureGates");
    let mut gates: BTreeMap<String, bool> = given.unwrap_or_default();
    if ((1, 31)..(1, 36)).contains(&version.series()) {
        gates.entry(LOCAL_MODE.into()).or_insert(true);
    }
    gates
}

/// Its provider would wait for ever for a second host.
async fn refuse_replacement(cluster: &ClusterContext<'_>, wanted: &Object, live: &Object) -> Result<()> {
    let Some(update) = Client::update_for(wanted, Some(live)) else {
        return Ok(());
    };
    if cluster.presence != Presence::Live {
        return Ok(());
    }
    let next = cluster.client.preview(&update).await?;
    let parts = ["/spec/kubeadmConfigSpec", "/spec/machineTemplate/spec/infrastructureRef"];
    let problem =
        "controlPlane: this edit replaces its machine, and it has no second host; undo the edit, or add a host";
    let problems =
        Vec::from_iter(parts.iter().any(|part| next.pointer(part) != live.pointer(part)).then(|| problem.to_owned()));
    Exit::Invalid.fail_if_any("nothing was provisioned", &problems)
}

#[cfg(test)]
#[test]
fn the_providers_own_gate_comes_with_1_31_and_goes_with_1_36() {
    let mut control_plane = Object::new("a/v1beta2", "KubeadmControlPlane", "", "a");
    let gate = |control_plane: &Object| {
        let at = |version: &str| feature_gates(control_plane, &version.parse().unwrap()).get(LOCAL_MODE).copied();
        ["v1.30.9", "v1.31.0", "v1.35.6", "v1.36.0"].map(at)
    };
    assert_eq!(gate(&control_plane), [None, Some(true), Some(true), None]);
    control_plane.set(&["spec", "kubeadmConfigSpec", "clusterConfiguration", "featureGates", LOCAL_MODE], false);
    assert_eq!(gate(&control_plane), [Some(false); 4]);
}
