//! The pods: an API server, a controller manager and a scheduler in each.

use std::path::Path;

use anyhow::Result;
use k8s_openapi::api::apps::v1::DeploymentStatus;
use serde_json::{Value, json};

use super::{API_PORT, ControlPlane, LABEL};
use crate::{
    config::install::hosted,
    controlplane::{
        certificates::{
            CLUSTER_CA, CONTROLLER_MANAGER, ETCD_CLIENT, FRONT_PROXY, KUBELET, SCHEDULER, SERVICE_ACCOUNTS, SERVING,
        },
        flags::{self, Component, Flags, Purpose},
    },
    k8s::{Query, Snapshot},
    manifest::{
        Object,
        status::{self, Readiness},
    },
};

const CHECKSUM: &str = "ctl.cluster.x-k8s.io/certificates";
const PKI: &str = "/etc/kubernetes/pki";
/// Each Secret is a folder below [`PKI`], and a container has only those that its flags name.
const MOUNTED: [&str; 8] =
    [CLUSTER_CA, SERVICE_ACCOUNTS, SERVING, KUBELET, FRONT_PROXY, ETCD_CLIENT, CONTROLLER_MANAGER, SCHEDULER];

struct Container<'a> {
    component: Component,
    image: &'a str,
    flags: Flags,
    settings: &'a hosted::Component,
    /// The default for its requests of CPU and memory.
    requests: [&'a str; 2],
    health: (u16, &'a str),
}

impl Container<'_> {
    fn into_value(self) -> Value {
        let flags = self.flags.with_extra(&self.settings.extra_args);
        let mounts = MOUNTED
            .iter()
            .filter(|purpose| flags.name_a_file_in(&Path::new(PKI).join(purpose)))
            .map(|purpose| json!({"name": purpose, "mountPath": format!("{PKI}/{purpose}"), "readOnly": true}));
        let ([cpu, memory], (port, path)) = (self.requests, self.health);
        json!({
            "name": self.component.name(),
            "image": self.image,
            "command": flags.command(self.component),
            "volumeMounts": Vec::from_iter(mounts),
            "resources": self.settings.resources.clone().unwrap_or_else(|| json!({"requests": {"cpu": cpu, "memory": memory}})),
            "livenessProbe": {"httpGet": {"scheme": "HTTPS", "port": port, "path": path}, "initialDelaySeconds": 60, "timeoutSeconds": 15, "failureThreshold": 8},
            "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}},
        })
    }
}

impl ControlPlane {
    fn purpose(&self) -> Purpose {
        Purpose::Workload { service_network: self.spec.service_network.join(",") }
    }

    fn api_server_flags(&self, datastore: &[String]) -> Result<Flags> {
        Ok(flags::api_server(PKI.as_ref(), &self.purpose(), &self.spec.domain, &datastore.join(","))
            .with("secure-port", API_PORT.to_string())
            .with("advertise-address", "$(POD_IP)")
            .with("external-hostname", self.endpoint()?.host)
            .with("etcd-prefix", format!("/{}", self.tenant_name()?))
            .with("etcd-compaction-interval", "0")
            .with("etcd-db-metric-poll-interval", "0")
            // It goes on serving until every node has stopped sending it connections.
            .with("shutdown-delay-duration", "5s")
            .with("shutdown-send-retry-after", "true"))
    }

    fn controller_manager_flags(&self) -> Flags {
        flags::controller_manager(PKI.as_ref(), &self.purpose())
            .with("controllers", "*,bootstrapsigner,tokencleaner")
            .with("cluster-name", self.object.name())
            .with("allocate-node-cidrs", "true")
            .with("cluster-cidr", self.spec.pod_network.join(","))
            .with("service-cluster-ip-range", self.purpose().service_network())
            // Any folder that exists, as it would try to create its own.
            .with("flex-volume-plugin-dir", PKI)
    }

    /// The Deployment and its disruption budget. `checksum` changes with any certificate, which rolls the pods.
    pub(super) fn workload(&self, datastore: &[String], checksum: &str) -> Result<[Object; 2]> {
        let (name, images, settings) = (self.object.name(), &self.spec.images, &self.spec.settings);
        let mut containers = [
            Container {
                component: Component::ApiServer,
                image: &images.api_server,
                flags: self.api_server_flags(datastore)?,
                settings: &settings.api_server,
                requests: ["100m", "256Mi"],
                // A restart would not mend the datastore.
                health: (API_PORT, "/livez?exclude=etcd"),
            },
            Container {
                component: Component::ControllerManager,
                image: &images.controller_manager,
                flags: self.controller_manager_flags(),
                settings: &settings.controller_manager,
                requests: ["25m", "64Mi"],
                health: (10257, "/healthz"),
            },
            Container {
                component: Component::Scheduler,
                image: &images.scheduler,
                flags: flags::scheduler(PKI.as_ref()),
                settings: &settings.scheduler,
                requests: ["25m", "32Mi"],
                health: (10259, "/healthz"),
            },
        ]
        .map(Container::into_value);
        containers[0]["env"] = json!([{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}]);
        containers[0]["ports"] = json!([{"name": "https", "containerPort": API_PORT}]);
        containers[0]["readinessProbe"] = json!({"httpGet": {"scheme": "HTTPS", "port": API_PORT, "path": "/readyz"}, "periodSeconds": 1, "timeoutSeconds": 15, "failureThreshold": 3});

        let selector = json!({"matchLabels": {LABEL: name}});
        let pod = json!({
            "automountServiceAccountToken": false,
            "enableServiceLinks": false,
            "securityContext": {"runAsNonRoot": true, "runAsUser": 65532, "fsGroup": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
            "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": selector}],
            "containers": containers[..if self.spec.is_plane { 2 } else { 3 }],
            "volumes": MOUNTED.map(|purpose| json!({"name": purpose, "secret": {"secretName": self.secret_name(purpose), "defaultMode": 0o440}})),
        });
        let mut deployment = self.part("apps/v1", "Deployment", name);
        let spec = json!({
            "replicas": self.spec.replicas,
            "selector": selector,
            "revisionHistoryLimit": 2,
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}},
            "template": {"metadata": {"labels": {LABEL: name}, "annotations": {CHECKSUM: checksum}}, "spec": pod},
        });
        deployment.set(&["spec"], spec);
        let mut budget = self.part("policy/v1", "PodDisruptionBudget", name);
        budget.set(&["spec"], json!({"maxUnavailable": 1, "selector": selector}));
        Ok([deployment, budget])
    }

    /// Returns once only pods of the present spec serve.
    pub async fn until_rolled_out(&self) -> Result<()> {
        let id = self.part("apps/v1", "Deployment", self.object.name()).id();
        let once_rolled_out = |seen: &Snapshot| {
            let Some(deployment) = seen.get(&id) else { return Ok(Readiness::Pending(format!("{id} does not exist"))) };
            let counts: DeploymentStatus = deployment.parse_at("/status")?;
            let old = (counts.replicas > counts.updated_replicas).then(|| "old pods still serve".into());
            let Some(obstacle) = status::rollout_obstacle(deployment).or(old) else { return Ok(Readiness::Ready(())) };
            let cause = seen.of_kind("Pod").filter(|pod| !pod.is_deleting()).find_map(status::pod_obstacle);
            let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
            Ok(Readiness::Pending(format!("{id}: {obstacle}{cause}")))
        };
        self.client.view([Query::one(&id), self.members("", "Pod")]).until(once_rolled_out).await
    }
}
