//! The pods of a workload, and the parts that `ctl` makes pods and Services of.

use std::{collections::BTreeMap, net::IpAddr};

use anyhow::{Context, Result};
use k8s_openapi::api::{
    apps::v1::DeploymentSpec,
    core::v1::{
        ContainerPort, EmptyDirVolumeSource, PodSpec, PodTemplateSpec, SeccompProfile, SecretVolumeSource, ServicePort,
        Volume, VolumeMount,
    },
    discovery::v1::{Endpoint, EndpointConditions, EndpointPort},
};
use serde_json::Value;

use super::Object;

pub const HOST_NAME: &str = "kubernetes.io/hostname";

impl Object {
    /// Where a workload has the template of its pods. Other projects' kinds, such as Argo's Rollout, use the same places.
    pub fn pod_template_pointer(&self) -> Option<&'static str> {
        match self.kind() {
            "CronJob" => Some("/spec/jobTemplate/spec/template"),
            "Deployment" | "StatefulSet" | "DaemonSet" | "Job" => Some("/spec/template"),
            _ => self.has("/spec/template/spec/containers").then_some("/spec/template"),
        }
    }

    pub fn is_workload(&self) -> bool {
        self.pod_template_pointer().is_some()
    }

    pub fn pod_template(&self) -> Result<PodTemplateSpec> {
        self.parse_at(self.pod_template_pointer().with_context(|| format!("{} has no pods", self.id()))?)
    }

    pub fn pod_spec(&self) -> Result<PodSpec> {
        Ok(self.pod_template()?.spec.unwrap_or_default())
    }

    /// A workload's containers and then its init containers. They are not parsed, so an edit loses no newer field.
    pub fn containers_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let template = self.pod_template_pointer().and_then(|pointer| self.value_mut().pointer_mut(pointer));
        let fields = template.and_then(|template| template.get_mut("spec")?.as_object_mut()).into_iter().flatten();
        let lists = fields.filter(|(key, _)| matches!(key.as_str(), "containers" | "initContainers"));
        lists.filter_map(|(_, list)| list.as_array_mut()).flatten()
    }

    /// Says whether a pod has all the `matchLabels` of this workload.
    pub fn selector(&self) -> impl Fn(&Self) -> bool {
        let wanted: BTreeMap<String, String> = self.spec::<DeploymentSpec>().selector.match_labels.unwrap_or_default();
        move |pod| wanted.iter().all(|(key, value)| pod.label(key) == Some(value))
    }
}

pub fn secret_volume(name: &str, secret: String, default_mode: Option<i32>) -> Volume {
    let source = SecretVolumeSource { secret_name: Some(secret), default_mode, ..Default::default() };
    Volume { name: name.into(), secret: Some(source), ..Default::default() }
}

pub fn empty_dir(name: &str) -> Volume {
    Volume { name: name.into(), empty_dir: Some(EmptyDirVolumeSource::default()), ..Default::default() }
}

pub fn mount(name: &str, path: &str) -> VolumeMount {
    VolumeMount { name: name.into(), mount_path: path.into(), ..Default::default() }
}

pub fn read_only_mount(name: &str, path: &str) -> VolumeMount {
    VolumeMount { read_only: Some(true), ..mount(name, path) }
}

pub fn container_port(name: &str, port: u16) -> ContainerPort {
    ContainerPort { name: Some(name.into()), container_port: port.into(), ..Default::default() }
}

pub fn service_port(name: &str, port: u16) -> ServicePort {
    ServicePort { name: Some(name.into()), port: port.into(), ..Default::default() }
}

pub fn default_seccomp_profile() -> Option<SeccompProfile> {
    Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None })
}

/// Leads a Service without a selector to those of the addresses that are of the first one's family.
pub fn endpoint_slice(namespace: &str, service: &str, addresses: &[IpAddr], ports: &[EndpointPort]) -> Object {
    let is_v4 = addresses.first().is_none_or(IpAddr::is_ipv4);
    let endpoint = |address: &IpAddr| Endpoint {
        addresses: vec![address.to_string()],
        conditions: Some(EndpointConditions { ready: Some(true), ..Default::default() }),
        ..Default::default()
    };
    let endpoints = addresses.iter().filter(|address| address.is_ipv4() == is_v4).map(endpoint);
    let mut slice = Object::new("discovery.k8s.io/v1", "EndpointSlice", namespace, service);
    slice.set_label("kubernetes.io/service-name", service);
    slice.set(&["addressType"], if is_v4 { "IPv4" } else { "IPv6" });
    slice.set(&["endpoints"], Vec::from_iter(endpoints));
    slice.set(&["ports"], ports);
    slice
}

#[cfg(test)]
#[test]
fn containers_are_found_in_any_kind_that_has_pods() {
    let template = "{template: {spec: {containers: [{name: a}], initContainers: [{name: b}]}}}";
    for (api_version, kind, spec, count) in [
        ("apps/v1", "Deployment", template, 2),
        ("apps.kruise.io/v1beta1", "StatefulSet", template, 2),
        ("argoproj.io/v1alpha1", "Rollout", template, 2),
        ("batch/v1", "CronJob", &format!("{{jobTemplate: {{spec: {template}}}}}"), 2),
        ("cluster.x-k8s.io/v1beta2", "MachineSet", "{template: {spec: {version: v1.34.0}}}", 0),
    ] {
        let text = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, spec: {spec}}}");
        assert_eq!(super::parse(&text).unwrap()[0].containers_mut().count(), count, "{kind}");
    }
}
