//! The objects of one member of a shared datastore. No I/O.
//!
//! Each member is a StatefulSet of its own, so that it has its own flags and can be replaced under a new name. Its peers
//! know it by the address of a Service of its own, so that the management cluster needs no DNS.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use k8s_openapi::{
    api::{
        apps::v1::{StatefulSetSpec, StatefulSetStatus},
        core::v1::{
            HostPathVolumeSource, PersistentVolumeClaim, PersistentVolumeClaimSpec, PodSecurityContext, PodSpec,
            PodStatus, ServiceSpec, Volume, VolumeResourceRequirements,
        },
    },
    apimachinery::pkg::{api::resource::Quantity, apis::meta::v1::ObjectMeta},
};

use super::{DEFAULT, NAMESPACE, PORT};
use crate::{
    controlplane::{Component, LOOPBACK, flags},
    hosted::{APP, exposure::cluster_endpoint},
    manifest::{
        Object, fill,
        pods::{self, HOST_NAME},
        status,
    },
};

pub const PEER_PORT: u16 = 2380;
/// On a member's pod and Service, with the datastore's name.
pub const DATASTORE: &str = "ctl.cluster.x-k8s.io/datastore";

const MEMBER: &str = "ctl.cluster.x-k8s.io/member";
const DATA_VOLUME: &str = "data";
const DEFAULT_SIZE: &str = "8Gi";
/// A node that restarts is back before then.
const GIVEN_UP_AFTER: jiff::SignedDuration = jiff::SignedDuration::from_mins(5);

/// What all the members have in common.
#[derive(Clone)]
pub struct Settings {
    pub image: String,
    pub host_path: Option<String>,
    pub storage_class: Option<String>,
    pub size: Option<String>,
}

impl Settings {
    pub fn of(set: &Object) -> Result<Self> {
        let set: StatefulSetSpec = set.parse_spec()?;
        let pod = set.template.spec.unwrap_or_default();
        let claim = set.volume_claim_templates.into_iter().flatten().find_map(|claim| claim.spec).unwrap_or_default();
        Ok(Self {
            image: pod.containers.into_iter().find_map(|etcd| etcd.image).unwrap_or_default(),
            host_path: pod.volumes.into_iter().flatten().find_map(|volume| Some(volume.host_path?.path)),
            storage_class: claim.storage_class_name,
            size: claim.resources.and_then(|resources| Some(resources.requests?.remove("storage")?.0)),
        })
    }

    fn claim(&self) -> PersistentVolumeClaim {
        let size = Quantity(self.size.as_deref().unwrap_or(DEFAULT_SIZE).into());
        let spec = PersistentVolumeClaimSpec {
            access_modes: Some(vec!["ReadWriteOnce".into()]),
            storage_class_name: self.storage_class.clone(),
            resources: Some(VolumeResourceRequirements {
                requests: Some([("storage".into(), size)].into()),
                limits: None,
            }),
            ..Default::default()
        };
        let metadata = ObjectMeta { name: Some(DATA_VOLUME.into()), ..Default::default() };
        PersistentVolumeClaim { metadata, spec: Some(spec), status: None }
    }
}

fn keep_data_on_node(pod: &mut PodSpec, path: &str, node: Option<&str>) {
    let folder = HostPathVolumeSource { path: path.into(), type_: Some("DirectoryOrCreate".into()) };
    let volume = Volume { name: DATA_VOLUME.into(), host_path: Some(folder), ..Default::default() };
    pod.volumes.get_or_insert_default().push(volume);
    // The kubelet makes the folder for root. On another node it would be empty.
    let seccomp_profile = pods::default_seccomp_profile();
    pod.security_context = Some(PodSecurityContext { run_as_user: Some(0), seccomp_profile, ..Default::default() });
    pod.node_selector = node.map(|node| [(HOST_NAME.into(), node.into())].into());
}

/// Any of its objects may be missing, after a kill or a loss.
#[derive(Clone, Default)]
pub struct Member {
    pub name: String,
    /// The name of the datastore's Service, and of its first member.
    pub datastore: String,
    pub set: Option<Object>,
    pub service: Option<Object>,
    pub pod: Option<Object>,
}

impl Member {
    pub fn new(datastore: &str, name: &str) -> Self {
        Self { name: name.into(), datastore: datastore.into(), ..Self::default() }
    }

    pub fn pod_name(&self) -> String {
        format!("{}-0", self.name)
    }

    pub fn peer_url(&self) -> Option<String> {
        Some(cluster_endpoint(self.service.as_ref()?).ok()?.url())
    }

    pub fn node(&self) -> Option<&str> {
        let chosen =
            self.set.as_ref().and_then(|set| set["spec"]["template"]["spec"]["nodeSelector"][HOST_NAME].as_str());
        chosen.or_else(|| self.pod.as_ref()?["spec"]["nodeName"].as_str())
    }

    pub fn is_ready(&self) -> bool {
        self.set.is_some() && self.pod.as_ref().is_some_and(|pod| !pod.is_deleting() && status::is_ready(pod))
    }

    /// Whether its pod has yet to be made from the StatefulSet as that is now.
    pub fn is_outdated(&self) -> bool {
        self.set.as_ref().is_some_and(|set| {
            let seen: StatefulSetStatus = set.status();
            let revision = self.pod.as_ref().and_then(|pod| pod.label("controller-revision-hash"));
            !status::is_observed(set, seen.observed_generation) || revision != seen.update_revision.as_deref()
        })
    }

    pub fn obstacle(&self) -> Option<String> {
        match &self.pod {
            Some(_) if self.is_ready() => None,
            Some(pod) => {
                Some(format!("{}: {}", pod.id(), status::pod_obstacle(pod).unwrap_or_else(|| "not ready".into())))
            }
            None => Some(format!("member {} has no pod", self.name)),
        }
    }

    /// Why it will not come back, if so. That holds only while the others have a quorum.
    pub fn loss(&self, now: jiff::Timestamp) -> Option<&'static str> {
        if self.set.is_none() {
            return Some("the member has no StatefulSet");
        }
        let pod = self.pod.as_ref().filter(|pod| !status::is_ready(pod))?;
        let containers = pod.status::<PodStatus>().container_statuses.unwrap_or_default();
        let keeps_failing = containers
            .iter()
            .any(|etcd| etcd.restart_count > 0 && etcd.state.as_ref().is_some_and(|state| state.running.is_none()));
        let since = status::condition(pod, "Ready").and_then(|ready| ready.since.parse().ok()).or(pod.created())?;
        if keeps_failing {
            Some("the member cannot start")
        } else {
            (now.duration_since(since) > GIVEN_UP_AFTER).then_some("the member has been down for over 5 minutes")
        }
    }

    pub fn new_service(&self) -> Object {
        let mut service = Object::new("v1", "Service", NAMESPACE, &self.name_of_service());
        service.set_label(DATASTORE, &self.datastore);
        service.set_label(MEMBER, &self.name);
        let spec = ServiceSpec {
            selector: Some([("statefulset.kubernetes.io/pod-name".into(), self.pod_name())].into()),
            // No member is ready before it has reached its peers.
            publish_not_ready_addresses: Some(true),
            ports: Some(vec![pods::service_port("peer", PEER_PORT)]),
            ..Default::default()
        };
        service.set(&["spec"], spec);
        service
    }

    pub fn name_of_service(&self) -> String {
        format!("{}-peer", self.name)
    }

    pub fn name_in(service: &Object) -> Option<&str> {
        service.label(MEMBER)
    }

    /// `joining` is the whole `--initial-cluster` of a new member.
    fn command(&self, joining: Option<&str>) -> Vec<String> {
        // Members may share a node's folder.
        let data = Path::new("/data").join(if self.name == DEFAULT { "etcd" } else { &self.name });
        let client_url = format!("https://{LOOPBACK}:{PORT}");
        let pki = Path::new("/pki");
        let peer_url = self.peer_url().unwrap_or_else(|| format!("http://{LOOPBACK}:{PEER_PORT}"));
        let mut flags = flags::etcd(&self.name, &data, pki, &client_url, &peer_url)
            .with("listen-client-urls", format!("https://0.0.0.0:{PORT}"))
            .with("listen-metrics-urls", "http://0.0.0.0:2381")
            // The gateway would speak to etcd with the server's own certificate.
            .with("enable-grpc-gateway", "false")
            // A compaction concerns every tenant, so no API server makes one.
            .with("auto-compaction-mode", "periodic")
            .with("auto-compaction-retention", "5m")
            .with("quota-backend-bytes", "4294967296");
        if self.service.is_some() {
            flags = flags
                .with("listen-peer-urls", format!("https://0.0.0.0:{PEER_PORT}"))
                .with_key_pair("peer-cert-file", "peer-key-file", pki)
                .with("peer-trusted-ca-file", pki.join("ca.crt"))
                .with("peer-client-cert-auth", "true")
                // The same CA signs the tenants' certificates.
                .with("peer-cert-allowed-cn", &self.datastore)
                // A peer calls from its pod's address, and its certificate names its Service's.
                .with("experimental-peer-skip-client-san-verification", "true")
                // With only itself to ask, a member that has lost its data fails, and cannot vote on what it forgot.
                .with("initial-cluster-state", "existing");
        }
        if let Some(all) = joining {
            flags = flags.with("initial-cluster", all);
        }
        flags.command(Component::Etcd)
    }

    /// For the first member, or with `joining` for a learner, which the datastore's Service does not lead to.
    pub fn new_set(&self, settings: &Settings, node: Option<&str>, joining: Option<&str>) -> Result<Object> {
        let variables = [("NAME", self.name.as_str()), ("DATASTORE", &self.datastore)];
        let mut set = fill(include_str!("../../../manifests/hosted/etcd.yaml"), &variables)?.remove(0);
        let mut spec: StatefulSetSpec = set.parse_spec()?;
        let labels = match joining {
            Some(_) => BTreeMap::from([(MEMBER.into(), self.name.clone()), (DATASTORE.into(), self.datastore.clone())]),
            None => BTreeMap::from([(APP.into(), self.datastore.clone())]),
        };
        spec.selector.match_labels = Some(labels.clone());
        spec.template.metadata.get_or_insert_default().labels = Some(labels);
        let pod = spec.template.spec.get_or_insert_default();
        pod.containers[0].image = Some(settings.image.clone());
        pod.containers[0].command = Some(self.command(joining));
        match &settings.host_path {
            Some(path) => keep_data_on_node(pod, path, node),
            None => spec.volume_claim_templates = Some(vec![settings.claim()]),
        }
        set.set(&["spec"], spec);
        Ok(set)
    }

    /// Its StatefulSet as it should be once it has a vote, if that is not how it is.
    pub fn update(&self, image: Option<&str>) -> Option<Object> {
        let live = self.set.as_ref()?;
        let mut set = live.clone();
        let etcd = set.containers_mut().next()?;
        if let Some(image) = image {
            etcd["image"] = image.into();
        }
        if self.service.is_some() {
            etcd["command"] = self.command(None).into();
            for label in [APP, DATASTORE] {
                set.set(&["spec", "template", "metadata", "labels", label], self.datastore.as_str());
            }
        }
        (set["spec"] != live["spec"]).then_some(set)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_member_is_lost_only_if_it_keeps_failing_or_stays_down() {
        let start: jiff::Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
        let loss = |ready: &str, restarts: u8, state: &str, minutes| {
            let mut pod = Object::new("v1", "Pod", NAMESPACE, "a-0");
            let etcd = json!({"name": "etcd", "restartCount": restarts, "state": {state: {}}});
            let ready = json!({"type": "Ready", "status": ready, "lastTransitionTime": start});
            pod.set(&["status"], json!({"conditions": [ready], "containerStatuses": [etcd]}));
            let member = Member { set: Some(pod.clone()), pod: Some(pod), ..Member::default() };
            member.loss(start + jiff::SignedDuration::from_mins(minutes)).is_some()
        };
        assert!(loss("False", 1, "waiting", 0) && loss("False", 0, "running", 6));
        assert!(!loss("True", 3, "running", 60) && !loss("False", 1, "running", 1) && !loss("False", 0, "waiting", 4));
    }
}
