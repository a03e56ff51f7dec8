//! The pods: an API server, a controller manager and a scheduler in each.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    API_PORT, HostedControlPlane, LABEL, PKI,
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
    manifest::{Object, references, selector::with_label},
};

const CHECKSUM: &str = "ctl.cluster.x-k8s.io/certificates";
/// The API server's own files. Their text is in the pod's annotations, so a change rolls the pods.
const FILES: &str = "/etc/kubernetes/ctl";
/// Each Secret is a folder below [`PKI`], and a container has only those that its flags name.
const SECRETS: [&str; 11] = [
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

fn container(name: &str, image: &str, flags: &Flags, [cpu, memory]: [&str; 2], health: Value) -> Value {
    let mounts = SECRETS
        .iter()
        .filter(|purpose| flags.name_a_file_in(&Path::new(PKI).join(purpose)))
        .map(|purpose| json!({"name": purpose, "mountPath": format!("{PKI}/{purpose}"), "readOnly": true}));
    json!({
        "name": name,
        "image": image,
        "volumeMounts": Vec::from_iter(mounts),
        "resources": {"requests": {"cpu": cpu, "memory": memory}},
        "livenessProbe": {"httpGet": health, "initialDelaySeconds": 60, "timeoutSeconds": 15, "failureThreshold": 8},
        "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}},
    })
}

fn mount(container: &mut Value, mounts: impl IntoIterator<Item = Value>) {
    references::list(&mut container["volumeMounts"]).extend(mounts);
}

fn socket_mount() -> Value {
    json!({"name": "konnectivity", "mountPath": SOCKET_FOLDER})
}

/// A container for one of Kubernetes' own components.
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
        let (port, path) = self.health;
        let health = json!({"scheme": "HTTPS", "port": port, "path": path});
        let mut container = container(self.component.name(), self.image, &flags, self.requests, health);
        container["command"] = flags.command(self.component).into();
        if let Some(resources) = &self.settings.resources {
            container["resources"] = resources.clone();
        }
        mount(&mut container, self.settings.extra_volume_mounts.clone());
        container
    }
}

impl HostedControlPlane {
    fn purpose(&self) -> Purpose {
        Purpose::Workload { service_network: self.spec.service_network.join(",") }
    }

    /// Each by the flag that names it.
    fn files(&self) -> Vec<(&'static str, String)> {
        let settings = &self.spec.settings;
        let files = [
            ("oidc-ca-file", settings.oidc.as_ref().and_then(|oidc| oidc.ca.clone())),
            ("audit-policy-file", settings.audit_policy.as_ref().map(Value::to_string)),
            (
                "egress-selector-config-file",
                self.has_konnectivity().then(|| konnectivity::egress_selector().to_string()),
            ),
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

    fn api_server(&self, datastore: &[String], serving: Serving) -> Result<Value> {
        let mut settings = self.spec.settings.api_server.clone();
        if serving == Serving::Nobody {
            settings.extra_args.remove("api-audiences");
        }
        let container = Container {
            component: Component::ApiServer,
            image: &self.spec.images.api_server,
            flags: self.api_server_flags(datastore, serving)?,
            settings: &settings,
            requests: ["100m", "256Mi"],
            // A restart would not mend the datastore.
            health: (API_PORT, "/livez?exclude=etcd"),
        };
        let mut container = container.into_value();
        container["env"] = json!([{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}]);
        container["ports"] = json!([{"name": "https", "containerPort": API_PORT}]);
        container["readinessProbe"] = json!({"httpGet": {"scheme": "HTTPS", "port": API_PORT, "path": "/readyz"}, "periodSeconds": 1, "timeoutSeconds": 15, "failureThreshold": 3});
        mount(&mut container, (!self.files().is_empty()).then(|| json!({"name": "files", "mountPath": FILES})));
        mount(&mut container, self.has_konnectivity().then(socket_mount));
        Ok(container)
    }

    /// The containers beside the API server.
    fn companions(&self, is_rotating: bool) -> Vec<Value> {
        let images = &self.spec.images;
        let settings = &self.spec.settings;
        let controller_manager = Container {
            component: Component::ControllerManager,
            image: &images.controller_manager,
            flags: self.controller_manager_flags(is_rotating),
            settings: &settings.controller_manager,
            requests: ["25m", "64Mi"],
            health: (10257, "/healthz"),
        };
        let scheduler = Container {
            component: Component::Scheduler,
            image: &images.scheduler,
            flags: flags::scheduler(PKI.as_ref()),
            settings: &settings.scheduler,
            requests: ["25m", "32Mi"],
            health: (10259, "/healthz"),
        };
        let mut containers = vec![controller_manager.into_value()];
        containers.extend((!self.spec.is_plane).then(|| scheduler.into_value()));
        if self.has_konnectivity() {
            let flags = self.konnectivity_flags();
            let health = json!({"port": HEALTH_PORT, "path": "/healthz"});
            let mut server =
                container("konnectivity-server", &images.konnectivity_server, &flags, ["10m", "32Mi"], health);
            server["args"] = flags.arguments().iter().map(|argument| argument.display().to_string()).collect();
            server["ports"] = json!([{"name": "konnectivity", "containerPort": AGENT_PORT}]);
            mount(&mut server, [socket_mount()]);
            containers.push(server);
        }
        containers
    }

    fn pod_template(&self, containers: &[Value], checksum: &str) -> Value {
        let name = self.object.name();
        let pods = &self.spec.settings.pods;
        let mounts = Vec::from_iter(containers.iter().filter_map(|it| it["volumeMounts"].as_array()).flatten());
        // An isolated plane has no scheduler, and without this volume the pods that a release made would roll.
        let is_used = |purpose: &&&str| **purpose == SCHEDULER || mounts.iter().any(|mount| mount["name"] == **purpose);
        let of_secret = |purpose: &&str| json!({"name": purpose, "secret": {"secretName": self.secret_name(purpose), "defaultMode": 0o440}});
        let mut volumes = Vec::from_iter(SECRETS.iter().filter(is_used).map(of_secret));

        let mut labels = pods.labels.clone();
        let mut annotations = pods.annotations.clone();
        let mut files = Vec::new();
        labels.insert(LABEL.into(), name.into());
        annotations.insert(CHECKSUM.into(), checksum.into());
        for (flag, text) in self.files() {
            let key = format!("ctl.cluster.x-k8s.io/{flag}");
            files.push(json!({"path": flag, "fieldRef": {"fieldPath": format!("metadata.annotations['{key}']")}}));
            annotations.insert(key, text);
        }
        volumes.extend((!files.is_empty()).then(|| json!({"name": "files", "downwardAPI": {"items": files}})));
        volumes.extend(self.has_konnectivity().then(|| json!({"name": "konnectivity", "emptyDir": {}})));
        volumes.extend(pods.extra_volumes.clone());

        let mut spread = pods.topology_spread_constraints.clone();
        if spread.is_empty() {
            spread.push(
                json!({"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway"}),
            );
        }
        for constraint in spread.iter_mut().filter(|constraint| constraint["labelSelector"].is_null()) {
            constraint["labelSelector"] = json!({"matchLabels": {LABEL: name}});
        }
        let mut pod = json!({
            "automountServiceAccountToken": false,
            "enableServiceLinks": false,
            "securityContext": {"runAsNonRoot": true, "runAsUser": 65532, "fsGroup": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
            "topologySpreadConstraints": spread,
            "containers": containers,
            "volumes": volumes,
        });
        let placement = json!({
            "nodeSelector": (!pods.node_selector.is_empty()).then_some(&pods.node_selector),
            "tolerations": (!pods.tolerations.is_empty()).then_some(&pods.tolerations),
            "affinity": pods.affinity,
        });
        json_patch::merge(&mut pod, &placement);
        json!({"metadata": {"labels": labels, "annotations": annotations}, "spec": pod})
    }

    /// The Deployment and its disruption budget. `checksum` changes with any certificate, which rolls the pods.
    pub(super) async fn workload(&self, datastore: &[String], checksum: &str, serving: Serving) -> Result<[Object; 2]> {
        let mut containers = vec![self.api_server(datastore, serving)?];
        if serving == Serving::Everybody {
            containers.extend(self.companions(self.rotation().await?.is_some()));
        }
        let name = self.object.name();
        let selector = with_label(LABEL, name);
        let mut deployment = self.part("apps/v1", "Deployment", name);
        let spec = json!({
            "replicas": if serving == Serving::Everybody { self.spec.replicas } else { 1 },
            "selector": selector,
            "revisionHistoryLimit": 2,
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}},
            "template": self.pod_template(&containers, checksum),
        });
        deployment.set(&["spec"], spec);
        let mut budget = self.part("policy/v1", "PodDisruptionBudget", name);
        budget.set(&["spec", "maxUnavailable"], 1);
        budget.set(&["spec", "selector"], selector);
        Ok([deployment, budget])
    }
}
