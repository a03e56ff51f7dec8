//! `controlPlane.hosted`. The same types are stored in the cluster, as part of a `CtlControlPlane`.

mod datastore;
mod pods;

use std::{collections::BTreeMap, net::IpAddr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::{
    datastore::{Datastore, Location},
    pods::Pods,
};
use super::components::{Encryption, Oidc};
use crate::{
    config::reader::{Field, Section},
    manifest::is_dns_name,
};

/// Flags that the certificates, the Service and the tenants' separation depend on.
const FIXED_FLAGS: [&str; 13] = [
    "etcd-servers",
    "etcd-prefix",
    "etcd-cafile",
    "etcd-certfile",
    "etcd-keyfile",
    "secure-port",
    "bind-address",
    "tls-cert-file",
    "tls-private-key-file",
    "client-ca-file",
    "kubeconfig",
    "service-cluster-ip-range",
    "endpoint-reconciler-type",
];

type Pairs = BTreeMap<String, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hosted {
    pub service: Service,
    pub datastore: Datastore,
    pub addons: Addons,
    pub api_server: Component,
    pub controller_manager: Component,
    pub scheduler: Component,
    /// A merge patch on the KubeletConfiguration that joining nodes get. As JSON text, which keeps its nulls.
    pub kubelet: Option<String>,
    pub pods: Pods,
    // These three are keys of `controlPlane` itself.
    pub oidc: Option<Oidc>,
    pub encryption: Option<Encryption>,
    pub audit_policy: Option<Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServiceType {
    ClusterIP,
    NodePort,
    #[default]
    LoadBalancer,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Service {
    #[serde(rename = "type")]
    pub kind: ServiceType,
    pub address: Option<String>,
    pub port: Option<u16>,
    pub annotations: Pairs,
    pub ingress: Option<Ingress>,
    #[serde(rename = "certSANs")]
    pub more_names: Vec<String>,
}

impl std::str::FromStr for ServiceType {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(text.into()).map_err(|_| "expected ClusterIP, NodePort or LoadBalancer")
    }
}

impl Service {
    pub fn is_internal(&self) -> bool {
        self.kind == ServiceType::ClusterIP && self.ingress.is_none() && self.address.is_none()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ingress {
    pub hostname: String,
    pub konnectivity_hostname: Option<String>,
    pub port: Option<u16>,
    pub class_name: Option<String>,
    pub annotations: Pairs,
}

impl Ingress {
    /// The Ingress tells Konnectivity's agents from the API's clients by the name that they ask for.
    pub fn name_for_agents(&self) -> String {
        self.konnectivity_hostname.clone().unwrap_or_else(|| format!("konnectivity-{}", self.hostname))
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Addons {
    #[serde(rename = "coreDNS")]
    pub core_dns: bool,
    pub kube_proxy: bool,
    pub konnectivity: bool,
}

impl Default for Addons {
    fn default() -> Self {
        Self { core_dns: true, kube_proxy: true, konnectivity: false }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Component {
    pub extra_args: Pairs,
    pub resources: Option<Value>,
    pub extra_volume_mounts: Vec<Value>,
}

fn pairs(record: &Section<'_>, key: &str) -> Pairs {
    let pair = |(name, field): (&str, Field<'_>)| Some((name.to_owned(), field.text()?.to_owned()));
    record.entries(key).into_iter().filter_map(pair).collect()
}

fn port(record: &Section<'_>) -> Option<u16> {
    let field = record.get("port")?;
    field.check(field.text()?.parse().ok().filter(|port| *port > 0).ok_or("expected a port, from 1 to 65535"))
}

fn host(field: &Field<'_>) -> Option<String> {
    field.check(parse_host(field.text()?))
}

pub fn parse_host(text: &str) -> Result<String, String> {
    let is_valid = text.parse::<IpAddr>().is_ok() || is_dns_name(text.strip_prefix("*.").unwrap_or(text));
    is_valid
        .then(|| text.into())
        .ok_or(format!("`{text}` is neither an IP address nor a host name; give no port or scheme"))
}

fn mapping(field: &Field<'_>) -> Option<Value> {
    field.mapping()?.value()
}

fn mappings(record: &Section<'_>, key: &str) -> Vec<Value> {
    record.items(key).iter().filter_map(mapping).collect()
}

impl Hosted {
    pub fn read(field: &Field<'_>) -> Self {
        let top = field.section();
        let pods = pods::read(&top);
        let part = |key| top.get(key).map(|field| component(field, &pods)).unwrap_or_default();
        let addons = top.get("addons").map(Field::section);
        let switch = |key| addons.as_ref().and_then(|addons| addons.get(key)?.switch());
        Self {
            service: top.get("service").map(service).unwrap_or_default(),
            datastore: top.get("datastore").map(datastore::read).unwrap_or_default(),
            addons: Addons {
                core_dns: switch("coreDNS").unwrap_or(true),
                kube_proxy: switch("kubeProxy").unwrap_or(true),
                konnectivity: switch("konnectivity").unwrap_or(false),
            },
            api_server: part("apiServer"),
            controller_manager: part("controllerManager"),
            scheduler: part("scheduler"),
            kubelet: top.get("kubelet").and_then(mapping).map(|patch| patch.to_string()),
            pods,
            ..Self::default()
        }
    }
}

fn service(field: &Field<'_>) -> Service {
    let record = field.section();
    let kind = record.get("type").and_then(Field::parse);
    let ingress = record.get("ingress").map(Field::section).map(|ingress| Ingress {
        hostname: ingress.require("hostname", "api.example.test").and_then(host).unwrap_or_default(),
        konnectivity_hostname: ingress.get("konnectivityHostname").and_then(host),
        port: port(&ingress),
        class_name: ingress.filled("className"),
        annotations: pairs(&ingress, "annotations"),
    });
    if kind == Some(ServiceType::NodePort) {
        record.require("address", "ADDRESS-OF-A-NODE");
    }
    Service {
        kind: kind.unwrap_or(if ingress.is_some() { ServiceType::ClusterIP } else { ServiceType::default() }),
        address: record.get("address").and_then(host),
        port: port(&record),
        annotations: pairs(&record, "annotations"),
        more_names: record.items("certSANs").iter().filter_map(host).collect(),
        ingress,
    }
}

fn component(field: &Field<'_>, pods: &Pods) -> Component {
    let record = field.section();
    for (flag, field) in record.entries("extraArgs") {
        if flag.starts_with('-') {
            field.problem("write the flag's name without dashes before it");
        } else if FIXED_FLAGS.contains(&flag) {
            field.problem("ctl sets this flag, and it cannot be changed; remove it");
        }
    }
    Component {
        extra_args: pairs(&record, "extraArgs"),
        resources: record.get("resources").and_then(mapping),
        extra_volume_mounts: pods::mounts(&record, pods),
    }
}
