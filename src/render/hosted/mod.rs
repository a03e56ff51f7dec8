//! Puts a hosted control plane in the place of the one that a template has.

mod resource_sets;
mod topology;

use anyhow::Result;

use super::{Renderer, Rendering, is_cluster, set_networks};
use crate::{
    capi,
    config::install::{DEFAULT_REPLICAS, hosted::Hosted},
    hosted::spec::{self, Spec},
    manifest::{
        Object,
        references::{self, Reference},
    },
    repository::Sources,
};

impl Renderer<'_> {
    /// Takes out the control plane on machines, with all that only it needs.
    pub(super) fn make_room_for_hosted(&self, objects: &mut Vec<Object>) -> Result<()> {
        resource_sets::allow_on_workers(objects)?;
        topology::replace_control_plane(objects)?;
        let Some(cluster) = objects.iter_mut().find(|object| is_cluster(object)) else { return Ok(()) };
        let replaced = capi::control_plane_of(cluster);
        let infrastructure = capi::infrastructure_of(cluster);
        spec::refer(cluster);
        let is_replaced = |object: &Object| {
            let checks_it = object.is(capi::GROUP, "MachineHealthCheck")
                && object["spec"]["selector"]["matchLabels"].get(capi::CONTROL_PLANE).is_some();
            checks_it || Some(object.id()) == replaced
        };
        let its = references::in_specs(objects.iter().filter(|object| is_replaced(object)));
        let needed = references::in_specs(objects.iter().filter(|object| !is_replaced(object)));
        objects.retain(|object| {
            !is_replaced(object) && (!its.contains(&Reference::to(object)) || needed.contains(&Reference::to(object)))
        });

        // The provider is told the endpoint, and must make none of its own.
        for object in objects.iter_mut().filter(|object| Some(object.id()) == infrastructure) {
            object.remove("/spec", "controlPlaneEndpoint");
            for (pointer, value) in self.config.mapping.hosted.get(object.kind()).into_iter().flatten() {
                *references::place(object.value_mut(), pointer) = value.clone();
            }
        }
        for template in objects.iter_mut() {
            let kind = template.kind().strip_suffix("Template");
            for (pointer, value) in kind.and_then(|kind| self.config.mapping.hosted.get(kind)).into_iter().flatten() {
                *references::place(template.value_mut(), &format!("/spec/template{pointer}")) = value.clone();
            }
        }
        Ok(())
    }

    /// Whether the field behind a variable takes effect through the hosted control plane.
    pub(super) fn is_for_hosted(&self, variable: &str, rendering: &Rendering) -> bool {
        match variable {
            "KUBERNETES_VERSION" | "CONTROL_PLANE_MACHINE_COUNT" => self.config.hosted.is_some(),
            "POD_CIDR" | "SERVICE_CIDR" => rendering.is_standalone,
            _ => false,
        }
    }

    /// The CRD and the control plane. They come last, as they copy the Cluster's networks.
    pub(super) fn hosted_objects(
        &self,
        settings: &Hosted,
        objects: &[Object],
        sources: &Sources,
    ) -> Result<Vec<Object>> {
        let config = self.config;
        let Some(version) = config.kubernetes_version.clone() else {
            anyhow::bail!("kubernetesVersion: missing; a hosted control plane needs it");
        };
        let mut stand_in = Object::new("", "Cluster", &config.namespace, &config.name);
        set_networks(&mut stand_in, config);
        let cluster = objects.iter().find(|object| is_cluster(object)).unwrap_or(&stand_in);
        let mut settings = Hosted {
            oidc: config.components.oidc.as_ref().map(|given| given.value.clone()),
            encryption: config.components.encryption.as_ref().map(|given| given.value),
            audit_policy: config.components.audit_policy.as_ref().map(|given| given.value.clone()),
            ..settings.clone()
        };
        settings
            .service
            .more_names
            .extend(config.base_domain.iter().map(|domain| format!("api.{}.{domain}", config.name)));
        Spec::new(settings, version, config.control_plane.replicas.unwrap_or(DEFAULT_REPLICAS), cluster, sources)?
            .objects(cluster)
    }
}
