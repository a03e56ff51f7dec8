//! From an install-config to the cluster's objects, split into the two stages. It calls no server.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use crate::{
    config::{clusterctl::ClusterctlConfig, install::InstallConfig, suggestion},
    exit::Exit,
    files, local,
    manifest::{self, Object, ObjectId, capi, namespace},
    report,
    subst::Template,
};

/// On an object, `infrastructure` or `machines` overrides the stage that its role gives it.
const STAGE: &str = "ctl.cluster.x-k8s.io/stage";
const MACHINE_KINDS: [&str; 4] = ["Machine", "MachineSet", "MachineDeployment", "MachinePool"];
const DEFAULT_COUNTS: [(&str, &str); 2] = [("CONTROL_PLANE_MACHINE_COUNT", "3"), ("WORKER_MACHINE_COUNT", "3")];

#[derive(Clone)]
pub struct Blueprint {
    pub cluster: Object,
    /// The Cluster is among them.
    pub infrastructure: Vec<Object>,
    pub machines: Vec<Object>,
    /// By role.
    pub bootstrap_data: BTreeMap<String, Vec<u8>>,
}

impl Blueprint {
    pub fn render(config: &InstallConfig, settings: &ClusterctlConfig) -> Result<Self> {
        let mut problems = Vec::new();
        let mut bootstrap_data = config.bootstrap_data.clone();
        let mut objects = read_manifests(config, settings, &mut problems);
        if config.is_local() && !objects.iter().any(is_cluster) {
            objects.extend(local::template::render(config)?);
            let (role, data) = local::template::DEFAULT_BOOTSTRAP_DATA;
            bootstrap_data.entry(role.into()).or_insert_with(|| data.into());
        }
        let refuse = |problems: &[String]| {
            Exit::Invalid.unless_none(&format!("{} cannot be used", config.file.display()), problems)
        };
        refuse(&problems)?;

        apply_patches(config, &mut objects, &mut problems);
        objects.iter_mut().for_each(|object| complete(object, config));
        problems.extend(flaws(config, &objects));
        refuse(&problems)?;

        let cluster = objects.iter().find(|object| is_cluster(object)).context("there is no Cluster")?.clone();
        let later = machine_stage(&cluster, &objects);
        let (machines, infrastructure) = objects.into_iter().partition(|object| later.contains(&object.id()));
        Ok(Self { cluster, infrastructure, machines, bootstrap_data })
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
        self.cluster.has("/spec/controlPlaneRef") || self.cluster.has("/spec/topology")
    }

    /// Whether the objects include the CRD of this one's kind.
    pub fn defines(&self, object: &Object) -> bool {
        self.infrastructure.iter().any(|crd| crd.defines(object))
    }
}

fn is_cluster(object: &Object) -> bool {
    object.is(capi::GROUP, "Cluster")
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
    let specs = ["/spec", "/spec/template/spec"].into_iter();
    let references =
        specs.flat_map(|spec| [format!("{spec}/infrastructureRef"), format!("{spec}/bootstrap/configRef")]);
    references.filter_map(|pointer| capi::referent(machine, &pointer)).filter(|id| !id.kind.ends_with("Template"))
}

fn read_manifests(config: &InstallConfig, settings: &ClusterctlConfig, problems: &mut Vec<String>) -> Vec<Object> {
    let lookup = |name: &str| {
        let from_file = config.variables.get(&name.to_uppercase()).map(|variable| variable.value.clone());
        let default = || DEFAULT_COUNTS.iter().find(|(known, _)| *known == name).map(|(_, count)| count.to_string());
        from_file.or_else(|| settings.variable(name)).or_else(default)
    };
    let (mut objects, mut used) = (Vec::new(), BTreeSet::new());
    for file in &config.manifests {
        let mut read = || -> Result<()> {
            let text = files::read_text(file)?;
            let template = Template::parse(&text)?;
            used.extend(template.mentions().into_iter().map(str::to_uppercase));
            let missing = template.missing(&lookup);
            problems.extend(missing.iter().map(|name| format!("{}: {}", file.display(), how_to_set(name, config))));
            if missing.is_empty() {
                objects.extend(manifest::parse(&template.render(&lookup))?);
            }
            Ok(())
        };
        if let Err(error) = read() {
            problems.push(format!("{}: {error:#}", file.display()));
        }
    }
    if !config.is_local() && problems.is_empty() {
        let unused = config.variables.iter().filter(|(name, _)| !used.contains(*name));
        for (name, origin) in unused.filter_map(|(name, variable)| Some((name, variable.origin.as_ref()?))) {
            report::warn(format!("{origin}: has no effect, since no manifest uses ${{{name}}}"));
        }
    }
    objects
}

fn how_to_set(name: &str, config: &InstallConfig) -> String {
    let remedy = match name {
        "KUBERNETES_VERSION" => "set `kubernetesVersion`, or pass --kubernetes-version".into(),
        "BASE_DOMAIN" => "set `baseDomain`".into(),
        _ => format!("set `variables.{name}`, or export it"),
    };
    let close = suggestion(name, config.variables.keys().map(String::as_str));
    format!(
        "${{{name}}} has no value; {remedy}{}",
        close.map(|close| format!(" (the file sets {close})")).unwrap_or_default()
    )
}

fn apply_patches(config: &InstallConfig, objects: &mut [Object], problems: &mut Vec<String>) {
    for patch in &config.patches {
        let is_target = |object: &Object| {
            object.kind() == patch.kind && patch.name.as_ref().is_none_or(|name| name == object.name())
        };
        if !objects.iter().any(is_target) {
            let close = suggestion(&patch.kind, objects.iter().map(Object::kind)).filter(|close| *close != patch.kind);
            let hint =
                close.map_or_else(|| "check its kind and name".into(), |close| format!("did you mean `{close}`?"));
            problems.push(format!("{}: its target matches no object; {hint}", patch.origin));
        }
        for object in objects.iter_mut().filter(|object| is_target(object)) {
            json_patch::merge(object.value_mut(), &patch.patch);
            problems.extend(manifest::flaw(object).map(|flaw| format!("{}: after this patch, {flaw}", patch.origin)));
        }
    }
}

fn complete(object: &mut Object, config: &InstallConfig) {
    if namespace::is_cluster_scoped(object.kind()) {
        object.remove("/metadata", "namespace");
    } else if object.namespace().is_empty() {
        object.set(&["metadata", "namespace"], config.namespace.as_str());
    }
    // Core adds this label too, but the wait must find the object even while core is down.
    if is_machine_kind(object) {
        object.set_label(capi::CLUSTER_NAME, &config.name);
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
            && (object.text("/spec/clusterName"), object.namespace()) != (&config.name, &config.namespace)
        {
            flaws
                .push(format!("manifests: {id} does not belong to {wanted}; check its namespace and spec.clusterName"));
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

/// The objects that make machines, and so must not exist before the infrastructure is ready.
fn machine_stage(cluster: &Object, objects: &[Object]) -> BTreeSet<ObjectId> {
    let control_plane = capi::referent(cluster, "/spec/controlPlaneRef");
    let mut later = BTreeSet::new();
    for object in objects {
        if is_machine_kind(object) {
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

    fn later(control_plane: &str) -> Vec<String> {
        let objects = manifest::parse(&format!(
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
        machine_stage(&objects[0], &objects).iter().map(|id| id.kind.clone()).collect()
    }

    #[test]
    fn a_control_plane_is_infrastructure_unless_it_makes_machines() {
        assert_eq!(later("{}"), ["ConfigMap", "MachinePool", "Group"]);
        assert_eq!(later("{machineTemplate: {}}"), ["ConfigMap", "MachinePool", "Plane", "Group"]);
    }
}
