//! A cluster's objects, checked and split into the two stages.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::{MachineDefault, Rendering, is_cluster};
use crate::{
    capi,
    config::install::InstallConfig,
    exit::Exit,
    hosted,
    manifest::{Object, ObjectId, namespace, references},
    report,
    version::Version,
};

/// On an object, `infrastructure` or `machines` overrides the stage that its role gives it.
const STAGE: &str = "ctl.cluster.x-k8s.io/stage";
const MACHINE_KINDS: [&str; 4] = ["Machine", "MachineSet", "MachineDeployment", "MachinePool"];

#[derive(Clone)]
pub struct ClusterManifests {
    pub cluster: Object,
    /// The Cluster is among them.
    pub infrastructure: Vec<Object>,
    pub machines: Vec<Object>,
    /// By role.
    pub bootstrap_data: BTreeMap<String, Vec<u8>>,
    /// What is removed once the file no longer asks for it. An object of `manifests` stays until `destroy`.
    pub generated: BTreeSet<ObjectId>,
    pub is_from_template: bool,
    /// Set for a hosted control plane alone. `cluster` is then a stand-in, and is not applied.
    pub is_standalone: bool,
    pub template_version: Option<Version>,
    pub machine_defaults: Vec<MachineDefault>,
    /// Why no new cluster would start with these networks. One that runs cannot change them.
    pub unfit_networks: Vec<String>,
}

impl ClusterManifests {
    pub fn new(config: &InstallConfig, rendering: Rendering) -> Result<Self> {
        let problems: Vec<String> = rendering.explain_missing().chain(rendering.problems.iter().cloned()).collect();
        let Rendering { mut objects, generated, is_from_template, is_standalone, template_version, .. } = rendering;
        let file = config.file.display();
        if !rendering.ignored.is_empty() {
            let keys = rendering.ignored.join(", ");
            report::warn_once(format!("{file}: ignoring what only OpenShift uses, as ctl installs Kubernetes: {keys}"));
        }
        let refuse = |problems: &[String]| Exit::Invalid.fail_if_any(&format!("{file} cannot be used"), problems);
        refuse(&problems)?;
        rendering
            .warnings
            .iter()
            .chain(rendering.unsuitable.iter().map(|it| &it.explanation))
            .for_each(report::warn_once);
        objects.iter_mut().for_each(|object| complete(object, config));
        let is_hosted = |object: &&Object| object.kind() == hosted::KIND;
        let stand_in = if is_standalone { objects.iter().find(is_hosted).map(hosted::spec::stand_in) } else { None };
        refuse(&flaws(config, &[&objects[..], stand_in.as_slice()].concat()))?;

        let mut bootstrap_data = config.bootstrap_data.clone();
        if let Some((role, data)) = rendering.default_bootstrap_data {
            bootstrap_data.entry(role.into()).or_insert_with(|| data.into());
        }
        let cluster =
            objects.iter().chain(&stand_in).find(|object| is_cluster(object)).context("there is no Cluster")?.clone();
        let later = machine_stage(&cluster, &objects, &config.mapping.infrastructure_pools);
        let (machines, infrastructure) = objects.into_iter().partition(|object| later.contains(&object.id()));
        Ok(Self {
            cluster,
            infrastructure,
            machines,
            bootstrap_data,
            generated,
            is_from_template,
            is_standalone,
            template_version,
            machine_defaults: rendering.machine_defaults,
            unfit_networks: rendering.unfit_networks,
        })
    }

    /// Once a managed control plane is up, the pools that it waited for must follow it, as other workers do.
    pub fn defer_pools(&mut self) {
        let objects: Vec<Object> = self.objects().cloned().collect();
        let later = machine_stage(&self.cluster, &objects, &[]);
        (self.machines, self.infrastructure) = objects.into_iter().partition(|object| later.contains(&object.id()));
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Object> {
        self.objects().find(|object| object.id() == *id)
    }

    pub fn class(&self) -> Option<&Object> {
        self.get(&capi::class_of(&self.cluster)?)
    }

    pub fn control_plane(&self) -> Option<&Object> {
        self.get(&capi::control_plane_of(&self.cluster)?)
    }

    pub fn hosted(&self) -> Option<&Object> {
        self.control_plane().filter(|object| object.kind() == hosted::KIND)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.infrastructure.iter().chain(&self.machines)
    }

    pub fn objects_mut(&mut self) -> impl Iterator<Item = &mut Object> {
        self.infrastructure.iter_mut().chain(&mut self.machines)
    }

    pub fn plain_machines(&self) -> impl Iterator<Item = &Object> {
        self.objects().filter(|object| object.is(capi::GROUP, "Machine"))
    }

    /// Whether a control plane provider will issue the cluster's CA and kubeconfig.
    pub fn has_control_plane_provider(&self) -> bool {
        self.cluster.has("/spec/controlPlaneRef") || capi::has_topology(&self.cluster)
    }

    /// Whether the objects include the CRD of this one's kind.
    pub fn defines(&self, object: &Object) -> bool {
        self.infrastructure.iter().any(|crd| crd.defines(object))
    }
}

pub fn is_machine_kind(object: &Object) -> bool {
    object.group() == capi::GROUP && MACHINE_KINDS.contains(&object.kind())
}

/// Whether a control plane runs on Machines, unlike a managed or hosted one.
pub fn makes_machines(control_plane: &Object) -> bool {
    let templates = ["/spec/machineTemplate", "/spec/infrastructureTemplate", "/spec/infrastructureRef"];
    control_plane.kind() == "KubeadmControlPlane" || templates.iter().any(|pointer| control_plane.has(pointer))
}

/// The objects that come and go with a Machine or a pool, beside itself.
pub fn parts_of(machine: &Object) -> impl Iterator<Item = ObjectId> {
    let parts = [capi::Machine::of(machine).spec, capi::MachineGroup::of(machine).spec.template.spec];
    parts.into_iter().flat_map(|spec| spec.referents(machine)).filter(|id| !id.kind.ends_with("Template"))
}

fn complete(object: &mut Object, config: &InstallConfig) {
    if namespace::is_cluster_scoped(object.kind()) {
        object.remove_metadata("namespace");
    } else if object.namespace().is_empty() {
        object.set(&["metadata", "namespace"], config.namespace.as_str());
    }
    // Core adds this label too, but the wait must find the object even while core is down.
    if is_machine_kind(object) {
        object.set_label(capi::CLUSTER_NAME, &config.name);
    }
    if is_cluster(object) || object.kind() == hosted::KIND {
        config.labels.iter().for_each(|(key, value)| object.set_label(key, value));
    }
    object.mark_secret_values();
}

fn flaws(config: &InstallConfig, objects: &[Object]) -> Vec<String> {
    let wanted = capi::cluster_id(&config.namespace, &config.name);
    let mut flaws = Vec::new();
    match objects.iter().filter(|object| is_cluster(object)).map(Object::id).collect::<Vec<_>>().as_slice() {
        [found] if *found == wanted => {}
        [found] => flaws.push(format!(
            "manifests: they hold {found}, not {wanted}; use ${{CLUSTER_NAME}} and ${{NAMESPACE}} in them"
        )),
        found => flaws.push(format!("manifests: they must hold one Cluster, and hold {}", found.len())),
    }
    let mut seen = BTreeSet::new();
    for object in objects {
        let id = object.id();
        if is_machine_kind(object)
            && (capi::Machine::of(object).spec.cluster_name.as_str(), object.namespace())
                != (&config.name, &config.namespace)
        {
            flaws
                .push(format!("manifests: {id} does not belong to {wanted}; check its namespace and spec.clusterName"));
        }
        if let Some(replicas) = even_control_plane(object, objects) {
            flaws.push(format!(
                "controlPlane.replicas: {replicas} is even, and etcd on these machines needs an odd number; use {}",
                replicas + 1
            ));
        }
        if object.annotation(STAGE).is_some_and(|stage| !["infrastructure", "machines"].contains(&stage)) {
            flaws.push(format!("manifests: {id}: annotation {STAGE} must be infrastructure or machines"));
        }
        if !seen.insert(id.clone()) {
            flaws.push(format!("manifests: {id} appears twice; remove one"));
        }
    }
    flaws
}

/// The size of a kubeadm control plane, if its provider would refuse that.
fn even_control_plane(object: &Object, objects: &[Object]) -> Option<u64> {
    let (control_plane, pointer) = match object.kind() {
        "KubeadmControlPlane" => (object, "/spec/replicas"),
        "KubeadmControlPlaneTemplate" => (object, "/spec/topology/controlPlane/replicas"),
        _ => return None,
    };
    let configuration = super::kubeadm::configuration_of(control_plane.kind())?;
    let has_own_etcd = !control_plane.has(&format!("{configuration}/clusterConfiguration/etcd/external"));
    let sized = objects.iter().find(|other| capi::has_topology(other)).unwrap_or(object);
    sized.pointer(pointer)?.as_u64().filter(|replicas| replicas % 2 == 0 && has_own_etcd)
}

/// The objects that make machines, and so must not exist before the infrastructure is ready.
fn machine_stage(cluster: &Object, objects: &[Object], infrastructure_pools: &[String]) -> BTreeSet<ObjectId> {
    let control_plane = capi::control_plane_of(cluster);
    let mut later = BTreeSet::new();
    for object in objects {
        let is_awaited =
            || references::within(&object["spec"]).iter().any(|part| infrastructure_pools.contains(&part.kind));
        if is_machine_kind(object) && !is_awaited() {
            later.extend(parts_of(object).chain([object.id()]));
        } else if control_plane == Some(object.id()) && makes_machines(object) {
            later.insert(object.id());
        }
    }
    for object in objects.iter().filter(|object| !is_cluster(object)) {
        match object.annotation(STAGE) {
            Some("machines") => later.insert(object.id()),
            Some(_) => later.remove(&object.id()),
            None => continue,
        };
    }
    later
}

#[cfg(test)]
mod tests {
    use super::*;

    fn later(control_plane: &str, infrastructure_pools: &[String]) -> Vec<String> {
        let objects = crate::manifest::parse(&format!(
            "
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {{name: c}}
spec: {{controlPlaneRef: {{apiGroup: cp.test, kind: Plane, name: c}}}}
---
{{apiVersion: cp.test/v1, kind: Plane, metadata: {{name: c}}, spec: {control_plane}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {{name: p}}
spec: {{template: {{spec: {{
  infrastructureRef: {{apiVersion: i.test/v1, kind: Group, name: p}},
  bootstrap: {{configRef: {{apiVersion: b.test/v1, kind: ConfigTemplate, name: p}}}}}}}}}}
---
{{apiVersion: v1, kind: ConfigMap, metadata: {{name: m, annotations: {{{STAGE}: machines}}}}}}
"
        ))
        .unwrap();
        machine_stage(&objects[0], &objects, infrastructure_pools).iter().map(|id| id.kind.clone()).collect()
    }

    #[test]
    fn a_control_plane_is_infrastructure_unless_it_makes_machines() {
        assert_eq!(later("{}", &[]), ["ConfigMap", "MachinePool", "Group"]);
        assert_eq!(later("{machineTemplate: {}}", &[]), ["ConfigMap", "MachinePool", "Plane", "Group"]);
    }

    #[test]
    fn a_pool_that_a_managed_control_plane_waits_for_is_infrastructure() {
        assert_eq!(later("{}", &["Group".into()]), ["ConfigMap"]);
    }
}
