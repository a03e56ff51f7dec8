//! The containers of a control plane's pod: an API server, a controller manager, a scheduler and a Konnectivity server.

use std::path::Path;

use anyhow::Result;
use k8s_openapi::{
    api::core::v1::{
        Capabilities, Container, EnvVar, EnvVarSource, HTTPGetAction, ObjectFieldSelector, Probe, ResourceRequirements,
        SecurityContext, VolumeMount,
    },
    apimachinery::pkg::{api::resource::Quantity, util::intstr::IntOrString},
};
use serde_json::Value;

use super::{
    API_PORT, HostedControlPlane, PKI,
    encryption::ENCRYPTION,
    konnectivity::{self, AGENT_PORT, HEALTH_PORT, KONNECTIVITY, SOCKET_FOLDER},
    rotation::ROTATION,
};
use crate::{
    certificates::CA_CRT,
    config::install::hosted,
    controlplane::{
        certificates::{
            CLUSTER_CA, CONTROLLER_MANAGER, ETCD_CLIENT, FRONT_PROXY, KUBELET, SCHEDULER, SERVICE_ACCOUNTS, SERVING,
        },
        flags::{self, Component, Flags, Purpose},
    },
    manifest::{
        pods::{container_port, mount, read_only_mount},
        references,
    },
};

pub(super) const FILES_VOLUME: &str = "files";
pub(super) const SOCKET_VOLUME: &str = "konnectivity";
/// The API server's own files. Their text is in the pod's annotations, so a change rolls the pods.
const FILES: &str = "/etc/kubernetes/ctl";
/// Each Secret is a folder below [`PKI`], and a container has only those that its flags name.
pub(super) const SECRETS: [&str; 11] = [
    CLUSTER_CA,
    SERVICE_ACCOUNTS,
    SERVING,
    KUBELET,
    FRONT_PROXY,
    ETCD_CLIENT,
    CONTROLLER_MANAGER,
    SCHEDULER,
    ENCRYPTION,
    KONNECTIVITY,
    ROTATION,
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Serving {
    Everybody,
    /// The API server runs alone, and takes no certificate or service account's token.
    Nobody,
}

fn http(port: u16, path: &str) -> HTTPGetAction {
    HTTPGetAction { port: IntOrString::Int(port.into()), path: Some(path.into()), ..Default::default() }
}

fn https(port: u16, path: &str) -> HTTPGetAction {
    HTTPGetAction { scheme: Some("HTTPS".into()), ..http(port, path) }
}

fn container(name: &str, image: &str, flags: &Flags, [cpu, memory]: [&str; 2], health: HTTPGetAction) -> Container {
    let secrets = SECRETS.iter().filter(|purpose| flags.name_a_file_in(&Path::new(PKI).join(purpose)));
    let requests = [("cpu".into(), Quantity(cpu.into())), ("memory".into(), Quantity(memory.into()))];
    Container {
        name: name.into(),
        image: Some(image.into()),
        volume_mounts: Some(secrets.map(|purpose| read_only_mount(purpose, &format!("{PKI}/{purpose}"))).collect()),
        resources: Some(ResourceRequirements { requests: Some(requests.into()), ..Default::default() }),
        liveness_probe: Some(Probe {
            http_get: Some(health),
            initial_delay_seconds: Some(60),
            timeout_seconds: Some(15),
            failure_threshold: Some(8),
            ..Default::default()
        }),
        security_context: Some(SecurityContext {
            allow_privilege_escalation: Some(false),
            read_only_root_filesystem: Some(true),
            capabilities: Some(Capabilities {
                drop: Some(vec!["ALL".into()]),
                add: Some(vec!["NET_BIND_SERVICE".into()]),
            }),
            ..Default::default()
        }),
        ..Default::default()
    }
}

/// A container for one of Kubernetes' own components.
fn component(
    component: Component,
    image: &str,
    flags: &Flags,
    requests: [&str; 2],
    health: HTTPGetAction,
) -> Container {
    Container { command: Some(flags.command(component)), ..container(component.name(), image, flags, requests, health) }
}

/// The user's parts go in unparsed, as they may have fields that are newer than our types.
fn with_settings(container: Container, settings: &hosted::Component, last_mounts: &[VolumeMount]) -> Result<Value> {
    let mut container = serde_json::to_value(container)?;
    if let Some(resources) = &settings.resources {
        container["resources"] = resources.clone();
    }
    let mounts = references::list(&mut container["volumeMounts"]);
    mounts.extend(settings.extra_volume_mounts.clone());
    for mount in last_mounts {
        mounts.push(serde_json::to_value(mount)?);
    }
    Ok(container)
}

impl HostedControlPlane {
    fn purpose(&self) -> Purpose {
        Purpose::Workload { service_network: self.spec.service_network.join(",") }
    }

    /// Each by the flag that names it.
    pub(super) fn files(&self) -> Vec<(&'static str, String)> {
        let settings = &self.spec.settings;
        let files = [
            ("oidc-ca-file", settings.oidc.as_ref().and_then(|oidc| oidc.ca.clone())),
            ("audit-policy-file", settings.audit_policy.as_ref().map(Value::to_string)),
            ("egress-selector-config-file", self.has_konnectivity().then(konnectivity::egress_selector)),
        ];
        files.into_iter().filter_map(|(flag, text)| Some((flag, text?))).collect()
    }

    fn api_server_flags(&self, datastore: &[String], serving: Serving) -> Result<Flags> {
        let settings = &self.spec.settings;
        let mut flags = flags::api_server(PKI.as_ref(), &self.purpose(), &self.spec.domain, &datastore.join(","))
            .with("secure-port", API_PORT.to_string())
            .with("advertise-address", "$(POD_IP)")
            .with("external-hostname", self.endpoint()?.host)
            .with("etcd-prefix", format!("/{}", self.tenant_name()?))
            .with("etcd-compaction-interval", "0")
            .with("etcd-db-metric-poll-interval", "0")
            // It goes on serving until every node has stopped sending it connections.
            .with("shutdown-delay-duration", "5s")
            .with("shutdown-send-retry-after", "true");
        for (flag, _) in self.files() {
            flags = flags.with(flag, format!("{FILES}/{flag}"));
        }
        for (flag, value) in settings.oidc.iter().flat_map(|oidc| &oidc.flags) {
            // The kubelet would take `$(NAME)` for a variable.
            flags = flags.with(flag, value.as_deref().unwrap_or_default().replace('$', "$$"));
        }
        if settings.audit_policy.is_some() {
            flags = flags.with("audit-log-path", "-");
        }
        if let Some(mode) = settings.encryption {
            flags = flags.with("encryption-provider-config", format!("{PKI}/{ENCRYPTION}/{}", mode.secret_key()));
        }
        if serving == Serving::Nobody {
            flags = flags.without("client-ca-file").with("api-audiences", "nobody");
        }
        Ok(flags)
    }

    fn controller_manager_flags(&self, is_rotating: bool) -> Flags {
        let flags = flags::controller_manager(PKI.as_ref(), &self.purpose())
            .with("controllers", "*,bootstrapsigner,tokencleaner")
            .with("cluster-name", self.object.name())
            .with("allocate-node-cidrs", "true")
            .with("cluster-cidr", self.spec.pod_network.join(","))
            .with("service-cluster-ip-range", self.purpose().service_network())
            // Any folder that exists, as it would try to create its own.
            .with("flex-volume-plugin-dir", PKI);
        if is_rotating { flags.with("root-ca-file", format!("{PKI}/{ROTATION}/{CA_CRT}")) } else { flags }
    }

    pub(super) fn api_server(&self, datastore: &[String], serving: Serving) -> Result<Value> {
        let settings = &self.spec.settings.api_server;
        let mut extra_args = settings.extra_args.clone();
        if serving == Serving::Nobody {
            extra_args.remove("api-audiences");
        }
        let flags = self.api_server_flags(datastore, serving)?.with_extra(&extra_args);
        // A restart would not mend the datastore.
        let health = https(API_PORT, "/livez?exclude=etcd");
        let pod_ip = ObjectFieldSelector { field_path: "status.podIP".into(), api_version: None };
        let pod_ip = EnvVarSource { field_ref: Some(pod_ip), ..Default::default() };
        let container = Container {
            env: Some(vec![EnvVar { name: "POD_IP".into(), value: None, value_from: Some(pod_ip) }]),
            ports: Some(vec![container_port("https", API_PORT)]),
            readiness_probe: Some(Probe {
                http_get: Some(https(API_PORT, "/readyz")),
                period_seconds: Some(1),
                timeout_seconds: Some(15),
                failure_threshold: Some(3),
                ..Default::default()
            }),
            ..component(Component::ApiServer, &self.spec.images.api_server, &flags, ["100m", "256Mi"], health)
        };
        let mut mounts = Vec::new();
        if !self.files().is_empty() {
            mounts.push(mount(FILES_VOLUME, FILES));
        }
        if self.has_konnectivity() {
            mounts.push(mount(SOCKET_VOLUME, SOCKET_FOLDER));
        }
        with_settings(container, settings, &mounts)
    }

    pub(super) fn controller_manager(&self, is_rotating: bool) -> Result<Value> {
        let settings = &self.spec.settings.controller_manager;
        let flags = self.controller_manager_flags(is_rotating).with_extra(&settings.extra_args);
        let image = &self.spec.images.controller_manager;
        let container =
            component(Component::ControllerManager, image, &flags, ["25m", "64Mi"], https(10257, "/healthz"));
        with_settings(container, settings, &[])
    }

    pub(super) fn scheduler(&self) -> Result<Value> {
        let settings = &self.spec.settings.scheduler;
        let flags = flags::scheduler(PKI.as_ref()).with_extra(&settings.extra_args);
        let image = &self.spec.images.scheduler;
        let container = component(Component::Scheduler, image, &flags, ["25m", "32Mi"], https(10259, "/healthz"));
        with_settings(container, settings, &[])
    }

    pub(super) fn konnectivity_server(&self) -> Result<Value> {
        let flags = self.konnectivity_flags();
        let image = &self.spec.images.konnectivity_server;
        let mut server =
            container("konnectivity-server", image, &flags, ["10m", "32Mi"], http(HEALTH_PORT, "/healthz"));
        server.args = Some(flags.arguments().iter().map(|argument| argument.display().to_string()).collect());
        server.ports = Some(vec![container_port("konnectivity", AGENT_PORT)]);
        server.volume_mounts.get_or_insert_default().push(mount(SOCKET_VOLUME, SOCKET_FOLDER));
        Ok(serde_json::to_value(server)?)
    }
}
