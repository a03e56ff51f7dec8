//! What a `CtlControlPlane` says, and how it fits among a cluster's other objects. No I/O.

use std::{collections::BTreeSet, net::IpAddr};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{FINALIZER, KIND};
use crate::{
    capi::{self, Endpoint},
    config::{bundle::HOSTED_LABEL, install::hosted::Hosted},
    controlplane::dns,
    exit::{Exit, OrExit},
    files,
    manifest::{self, Object, references},
    repository::Sources,
    version::Version,
};

const FORMAT_VERSION: u64 = 1;
const ETCD_IMAGE: &str = "registry.k8s.io/etcd:3.6.14-0";
const KONNECTIVITY_IMAGES: [&str; 2] =
    ["registry.k8s.io/kas-network-proxy/proxy-server:v0.34.0", "registry.k8s.io/kas-network-proxy/proxy-agent:v0.34.0"];
const DEFAULT_PODS: &str = "10.244.0.0/16";
const DEFAULT_SERVICES: &str = "10.96.0.0/16";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    format_version: u64,
    pub version: Version,
    pub replicas: u32,
    pub pod_network: Vec<String>,
    pub service_network: Vec<String>,
    pub domain: String,
    pub images: Images,
    /// That of an isolated plane, which has no nodes and no scheduler.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_plane: bool,
    #[serde(flatten)]
    pub settings: Hosted,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Images {
    pub api_server: String,
    pub controller_manager: String,
    pub scheduler: String,
    pub kube_proxy: String,
    #[serde(rename = "coreDNS")]
    pub core_dns: String,
    pub etcd: String,
    #[serde(default)]
    pub konnectivity_server: String,
    #[serde(default)]
    pub konnectivity_agent: String,
}

impl Images {
    fn new(settings: &Hosted, version: &Version, sources: &Sources) -> Self {
        let mut images = Self::usual(version, |name| sources.image(name, HOSTED_LABEL));
        if let Some(own) = &settings.datastore.image {
            images.etcd = sources.bundle().and_then(|bundle| bundle.relocations().remove(own)).unwrap_or(own.clone());
        }
        images
    }

    fn usual(version: &Version, image: impl Fn(&str) -> String) -> Self {
        let of_release = |name| image(&format!("registry.k8s.io/{name}:{}", version.to_string().replace('+', "_")));
        let [konnectivity_server, konnectivity_agent] = KONNECTIVITY_IMAGES.map(&image);
        Self {
            api_server: of_release("kube-apiserver"),
            controller_manager: of_release("kube-controller-manager"),
            scheduler: of_release("kube-scheduler"),
            kube_proxy: of_release("kube-proxy"),
            core_dns: image(dns::IMAGE),
            etcd: image(ETCD_IMAGE),
            konnectivity_server,
            konnectivity_agent,
        }
    }

    /// Those that a cluster with these settings runs, for a bundle. Without settings, those of an isolated plane.
    pub fn in_use(settings: Option<&Hosted>, version: &Version) -> BTreeSet<String> {
        let usual = Self::usual(version, str::to_owned);
        let etcd = settings.and_then(|settings| settings.datastore.image.clone()).unwrap_or(usual.etcd);
        let mut images = BTreeSet::from([usual.api_server, usual.controller_manager, etcd]);
        if let Some(Hosted { addons, .. }) = settings {
            images.insert(usual.scheduler);
            images.extend(addons.kube_proxy.then_some(usual.kube_proxy));
            images.extend(addons.core_dns.then_some(usual.core_dns));
            if addons.konnectivity {
                images.extend([usual.konnectivity_server, usual.konnectivity_agent]);
            }
        }
        images
    }
}

impl Spec {
    /// The networks are the Cluster's.
    pub fn new(settings: Hosted, version: Version, replicas: u32, cluster: &Object, sources: &Sources) -> Result<Self> {
        let network: capi::ClusterNetwork = cluster.parse_at("/spec/clusterNetwork")?;
        let or_default =
            |ranges: Vec<String>, default: &str| if ranges.is_empty() { vec![default.into()] } else { ranges };
        Ok(Self {
            format_version: FORMAT_VERSION,
            is_plane: false,
            replicas,
            pod_network: or_default(network.pods.cidr_blocks, DEFAULT_PODS),
            service_network: or_default(network.services.cidr_blocks, DEFAULT_SERVICES),
            domain: network.service_domain.unwrap_or_else(|| dns::DOMAIN.into()),
            images: Images::new(&settings, &version, sources),
            version,
            settings,
        })
    }

    /// What the user calls a setting: a key of the install-config, or a flag of `ctl plane create`.
    pub fn name_of(&self, key: &str) -> String {
        match key {
            "datastore" if self.is_plane => "the datastore".into(),
            "datastore.storageClass" if self.is_plane => "--storage-class".into(),
            "datastore.hostPath" if self.is_plane => "--host-path".into(),
            "service" if self.is_plane => "--service-type and --address".into(),
            _ => format!("controlPlane.hosted.{key}"),
        }
    }

    pub fn of(object: &Object) -> Result<Self> {
        let spec = files::parse_stored(&object["spec"].to_string(), FORMAT_VERSION);
        spec.with_context(|| format!("cannot use {}", object.id())).or_exit(Exit::Management)
    }

    /// The CRD, and the control plane of this cluster.
    pub fn objects(&self, cluster: &Object) -> Result<Vec<Object>> {
        let mut object =
            Object::new(&format!("{}/v1alpha1", capi::CONTROL_PLANE_GROUP), KIND, cluster.namespace(), cluster.name());
        object.set_label(capi::CLUSTER_NAME, cluster.name());
        if capi::has_topology(cluster) {
            // Core takes an existing control plane into a topology only with this label.
            object.set_label(capi::TOPOLOGY_OWNED, "");
        }
        object.set(&["metadata", "finalizers"], vec![FINALIZER]);
        object.set(&["spec"], serde_json::to_value(self)?);
        references::visit(object.value_mut(), &mut |value| {
            value.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| !field.is_null()));
        });
        Ok([manifest::parse(include_str!("../../manifests/hosted/crd.yaml"))?, vec![object]].concat())
    }

    /// An address of the first service network, counted from its base.
    pub fn service_address(&self, offset: u8) -> Result<IpAddr> {
        dns::service_address(self.service_network.first().context("there is no service network")?.parse()?, offset)
    }
}

/// Makes a Cluster refer to its hosted control plane, in the form of its own API version.
pub fn refer(cluster: &mut Object) {
    let reference = match cluster.api_version().ends_with("v1beta1") {
        true => {
            json!({"apiVersion": format!("{}/v1alpha1", capi::CONTROL_PLANE_GROUP), "kind": KIND, "name": cluster.name()})
        }
        false => json!({"apiGroup": capi::CONTROL_PLANE_GROUP, "kind": KIND, "name": cluster.name()}),
    };
    cluster.set(&["spec", "controlPlaneRef"], reference);
}

/// Platform `none` has no Cluster. This is what one would say, for the code that asks.
pub fn stand_in(control_plane: &Object) -> Object {
    let mut cluster =
        Object::new(&format!("{}/v1beta2", capi::GROUP), "Cluster", control_plane.namespace(), control_plane.name());
    refer(&mut cluster);
    cluster.set(&["spec", "controlPlaneEndpoint"], Endpoint::of(control_plane));
    let is_up = is_initialized(control_plane);
    cluster.set(&["status", "phase"], if is_up { "Provisioned" } else { "Provisioning" });
    for key in ["creationTimestamp", "deletionTimestamp", "annotations"] {
        cluster.set(&["metadata", key], control_plane["metadata"][key].clone());
    }
    cluster
}

/// Whether a control plane has ever served.
pub fn is_initialized(control_plane: &Object) -> bool {
    control_plane.flag("/status/initialized")
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Spec>("control-plane.json", FORMAT_VERSION);
}
