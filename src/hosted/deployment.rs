//! The pods: an API server, a controller manager and a scheduler in each.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    API_PORT, ControlPlane, LABEL,
    certificates::{
        CLUSTER_CA, CONTROLLER_MANAGER, DATASTORE, FRONT_PROXY, KUBELET, SCHEDULER, SERVICE_ACCOUNTS, SERVING,
    },
};
use crate::{
    config::install::hosted::Component,
    controlplane::FRONT_PROXY_CLIENT,
    k8s::{Query, Seen},
    manifest::{
        Object,
        status::{self, Readiness},
    },
};

const CHECKSUM: &str = "ctl.cluster.x-k8s.io/certificates";
const PKI: &str = "/etc/kubernetes/pki";
/// Each Secret is a folder below [`PKI`], and a container has only those that its flags name.
const MOUNTED: [&str; 8] =
    [CLUSTER_CA, SERVICE_ACCOUNTS, SERVING, KUBELET, FRONT_PROXY, DATASTORE, CONTROLLER_MANAGER, SCHEDULER];

type Flags = Vec<(&'static str, String)>;

fn flags<const N: usize>(pairs: [(&'static str, &str); N]) -> Flags {
    pairs.map(|(flag, value)| (flag, value.to_owned())).into()
}

fn file(purpose: &str, key: &str) -> String {
    format!("{PKI}/{purpose}/{key}")
}

struct Container<'a> {
    name: &'a str,
    image: &'a str,
    flags: Flags,
    settings: &'a Component,
    /// The default for its requests of CPU and memory.
    requests: [&'a str; 2],
    health: (u16, &'a str),
}

impl Container<'_> {
    fn to_value(&self) -> Value {
        let mut flags: BTreeMap<&str, String> = self.flags.iter().cloned().collect();
        for (flag, value) in &self.settings.extra_args {
            // NodeRestriction must survive a list of further plugins.
            let kept = flags.get(flag.as_str()).filter(|_| flag == "enable-admission-plugins");
            flags.insert(flag, kept.map_or_else(|| value.clone(), |kept| format!("{kept},{value}")));
        }
        if flags.contains_key("authorization-config") {
            flags.remove("authorization-mode");
        }
        let is_named = |purpose: &&&str| flags.values().any(|value| value.starts_with(&file(purpose, "")));
        let mounts = MOUNTED
            .iter()
            .filter(is_named)
            .map(|purpose| json!({"name": purpose, "mountPath": format!("{PKI}/{purpose}"), "readOnly": true}));
        let arguments = flags.iter().map(|(flag, value)| format!("--{flag}={value}"));
        let ([cpu, memory], (port, path)) = (self.requests, self.health);
        json!({
            "name": self.name,
            "image": self.image,
            "command": Vec::from_iter(std::iter::once(self.name.to_owned()).chain(arguments)),
            "volumeMounts": Vec::from_iter(mounts),
            "resources": self.settings.resources.clone().unwrap_or_else(|| json!({"requests": {"cpu": cpu, "memory": memory}})),
            "livenessProbe": {"httpGet": {"scheme": "HTTPS", "port": port, "path": path}, "initialDelaySeconds": 60, "timeoutSeconds": 15, "failureThreshold": 8},
            "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}},
        })
    }
}

impl ControlPlane {
    fn api_server_flags(&self, datastore: &[String]) -> Result<Flags> {
        Ok(flags([
            ("secure-port", &API_PORT.to_string()),
            ("advertise-address", "$(POD_IP)"),
            ("external-hostname", &self.endpoint()?.host),
            // A pod's address means nothing inside the cluster, so ctl says where the Service `kubernetes` leads.
            ("endpoint-reconciler-type", "none"),
            ("service-cluster-ip-range", &self.spec.service_network.join(",")),
            ("allow-privileged", "true"),
            ("profiling", "false"),
            ("authorization-mode", "Node,RBAC"),
            ("enable-admission-plugins", "NodeRestriction"),
            ("enable-bootstrap-token-auth", "true"),
            // The management cluster would take a Service's address for one of its own.
            ("enable-aggregator-routing", "true"),
            ("tls-cert-file", &file(SERVING, "tls.crt")),
            ("tls-private-key-file", &file(SERVING, "tls.key")),
            ("client-ca-file", &file(SERVING, "ca.crt")),
            ("kubelet-client-certificate", &file(KUBELET, "tls.crt")),
            ("kubelet-client-key", &file(KUBELET, "tls.key")),
            ("kubelet-preferred-address-types", "InternalIP,ExternalIP,Hostname"),
            ("proxy-client-cert-file", &file(FRONT_PROXY, "tls.crt")),
            ("proxy-client-key-file", &file(FRONT_PROXY, "tls.key")),
            ("requestheader-client-ca-file", &file(FRONT_PROXY, "ca.crt")),
            ("requestheader-allowed-names", FRONT_PROXY_CLIENT),
            ("requestheader-username-headers", "X-Remote-User"),
            ("requestheader-group-headers", "X-Remote-Group"),
            ("requestheader-extra-headers-prefix", "X-Remote-Extra-"),
            ("service-account-issuer", &format!("https://kubernetes.default.svc.{}", self.spec.domain)),
            ("service-account-key-file", &file(SERVICE_ACCOUNTS, "tls.crt")),
            ("service-account-signing-key-file", &file(SERVICE_ACCOUNTS, "tls.key")),
            ("etcd-servers", &datastore.join(",")),
            ("etcd-prefix", &format!("/{}", self.tenant_name()?)),
            ("etcd-cafile", &file(DATASTORE, "ca.crt")),
            ("etcd-certfile", &file(DATASTORE, "tls.crt")),
            ("etcd-keyfile", &file(DATASTORE, "tls.key")),
            ("etcd-compaction-interval", "0"),
            ("etcd-db-metric-poll-interval", "0"),
            // It goes on serving until every node has stopped sending it connections.
            ("shutdown-delay-duration", "5s"),
            ("shutdown-send-retry-after", "true"),
        ]))
    }

    fn controller_manager_flags(&self) -> Flags {
        flags([
            ("kubeconfig", &file(CONTROLLER_MANAGER, "value")),
            ("profiling", "false"),
            ("controllers", "*,bootstrapsigner,tokencleaner"),
            ("use-service-account-credentials", "true"),
            ("cluster-name", self.object.name()),
            ("allocate-node-cidrs", "true"),
            ("cluster-cidr", &self.spec.pod_network.join(",")),
            ("service-cluster-ip-range", &self.spec.service_network.join(",")),
            ("root-ca-file", &file(CLUSTER_CA, "tls.crt")),
            ("cluster-signing-cert-file", &file(CLUSTER_CA, "tls.crt")),
            ("cluster-signing-key-file", &file(CLUSTER_CA, "tls.key")),
            ("service-account-private-key-file", &file(SERVICE_ACCOUNTS, "tls.key")),
            // Any folder that exists, as it would try to create its own.
            ("flex-volume-plugin-dir", PKI),
        ])
    }

    /// The Deployment and its disruption budget. `checksum` changes with any certificate, which rolls the pods.
    pub(super) fn workload(&self, datastore: &[String], checksum: &str) -> Result<[Object; 2]> {
        let (name, images, settings) = (self.object.name(), &self.spec.images, &self.spec.settings);
        let mut containers = [
            Container {
                name: "kube-apiserver",
                image: &images.api_server,
                flags: self.api_server_flags(datastore)?,
                settings: &settings.api_server,
                requests: ["100m", "256Mi"],
                // A restart would not mend the datastore.
                health: (API_PORT, "/livez?exclude=etcd"),
            },
            Container {
                name: "kube-controller-manager",
                image: &images.controller_manager,
                flags: self.controller_manager_flags(),
                settings: &settings.controller_manager,
                requests: ["25m", "64Mi"],
                health: (10257, "/healthz"),
            },
            Container {
                name: "kube-scheduler",
                image: &images.scheduler,
                flags: flags([("kubeconfig", &file(SCHEDULER, "value")), ("profiling", "false")]),
                settings: &settings.scheduler,
                requests: ["25m", "32Mi"],
                health: (10259, "/healthz"),
            },
        ]
        .map(|container| container.to_value());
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
        let obstacle = |seen: &Seen| {
            let Some(deployment) = seen.get(&id) else { return Some(format!("{id} does not exist")) };
            let old = deployment.number("/status/replicas") > deployment.number("/status/updatedReplicas");
            let obstacle = status::rollout_obstacle(deployment).or(old.then(|| "old pods still serve".into()))?;
            let cause = seen.of_kind("Pod").filter(|pod| !pod.is_deleting()).find_map(status::pod_obstacle);
            Some(format!("{id}: {obstacle}{}", cause.map(|cause| format!(" ({cause})")).unwrap_or_default()))
        };
        self.client
            .view([Query::one(&id), self.members("", "Pod")])
            .until(|seen| Ok(Readiness::unless(obstacle(seen).as_slice())))
            .await
    }
}
