//! From a provider's Deployment inside a plane to the one that runs it on the host. No I/O.
//!
//! Whoever uses the plane can write that Deployment, so only what is listed here is carried over.

use anyhow::Result;
use k8s_openapi::api::core::v1::{
    Capabilities, Container, ContainerPort, EnvVar, LocalObjectReference, PodSecurityContext, PodSpec, Probe,
    SecurityContext, Volume, VolumeProjection,
};

use crate::{
    capi::Endpoint,
    files,
    manifest::{Object, ObjectId, pods, references},
    report,
};

const CREDENTIALS: &str = "ctl-plane-credentials";
/// Where every Kubernetes client looks for those of its own cluster.
const CREDENTIALS_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// An object's name on the host. The hash keeps the plane's namespaces apart, and its server's Secrets out of reach.
pub fn host_name(id: &ObjectId) -> String {
    let start: String = id.name.replace('.', "-").chars().take(40).collect();
    let prefix = if start.starts_with(|first: char| first.is_ascii_lowercase()) { "" } else { "x" };
    format!("{prefix}{start}-{}", &files::sha256(id.to_string())[..12])
}

pub fn service_account(pod: &PodSpec) -> &str {
    pod.service_account_name.as_deref().unwrap_or("default")
}

/// The Secret inside the plane that holds the token of a pod's service account.
pub fn token_of(namespace: &str, pod: &PodSpec) -> ObjectId {
    ObjectId::secret(namespace, &format!("{}-ctl-token", service_account(pod)))
}

/// The pod's spec, and the plane's Secrets and ConfigMaps that it reads copies of.
pub fn for_host(deployment: &Object, server: &Endpoint) -> Result<(PodSpec, Vec<ObjectId>)> {
    let given = deployment.pod_spec()?;
    let namespace = deployment.namespace();
    let container = |container: &Container| confined(container.clone(), &given, namespace, server);
    let mut volumes =
        Vec::from_iter(given.volumes.iter().flatten().map(|volume| without_host_access(volume.clone(), deployment)));
    volumes.push(pods::secret_volume(CREDENTIALS, token_of(namespace, &given).name, None));
    let security = given.security_context.clone().unwrap_or_default();
    let pod = PodSpec {
        automount_service_account_token: Some(false),
        enable_service_links: Some(false),
        containers: given.containers.iter().map(container).collect(),
        init_containers: Some(given.init_containers.iter().flatten().map(container).collect()),
        volumes: Some(volumes),
        security_context: Some(PodSecurityContext {
            run_as_user: security.run_as_user,
            run_as_group: security.run_as_group,
            run_as_non_root: security.run_as_non_root,
            fs_group: security.fs_group,
            seccomp_profile: pods::default_seccomp_profile(),
            ..Default::default()
        }),
        termination_grace_period_seconds: Some(given.termination_grace_period_seconds.unwrap_or(30).min(30)),
        ..Default::default()
    };

    let mut inputs = Vec::new();
    let mut copy = |kind: &str, name: &str| {
        let id = ObjectId::new("", kind, namespace, name);
        inputs.push(id.clone());
        host_name(&id)
    };
    let mut pod = serde_json::to_value(pod)?;
    references::visit_inputs(&mut pod, &mut |kind, name| *name = copy(kind, name));
    let mut pod: PodSpec = serde_json::from_value(pod)?;
    let logins = given.image_pull_secrets.iter().flatten();
    pod.image_pull_secrets =
        Some(logins.map(|secret| LocalObjectReference { name: copy("Secret", &secret.name) }).collect());
    Ok((pod, inputs))
}

fn confined(given: Container, pod: &PodSpec, namespace: &str, server: &Endpoint) -> Container {
    let mut mounts = given.volume_mounts.unwrap_or_default();
    mounts.retain(|mount| mount.mount_path != CREDENTIALS_PATH);
    mounts.push(pods::read_only_mount(CREDENTIALS, CREDENTIALS_PATH));
    let inner_port = |port| ContainerPort { host_ip: None, host_port: None, ..port };
    // The usual 10 s between probes would be a third of a plane's start.
    let frequent = |probe| Probe { period_seconds: Some(1), failure_threshold: Some(30), ..probe };
    let security = given.security_context.unwrap_or_default();
    Container {
        name: given.name,
        image: given.image,
        image_pull_policy: given.image_pull_policy,
        command: given.command,
        args: given.args,
        working_dir: given.working_dir,
        env: Some(environment(given.env.unwrap_or_default(), pod, namespace, server)),
        env_from: given.env_from,
        resources: given.resources,
        volume_mounts: Some(mounts),
        termination_message_policy: given.termination_message_policy,
        ports: Some(given.ports.into_iter().flatten().map(inner_port).collect()),
        liveness_probe: given.liveness_probe.map(without_host),
        readiness_probe: given.readiness_probe.map(without_host).map(frequent),
        startup_probe: given.startup_probe.map(without_host),
        security_context: Some(SecurityContext {
            run_as_user: security.run_as_user,
            run_as_group: security.run_as_group,
            run_as_non_root: security.run_as_non_root,
            read_only_root_filesystem: security.read_only_root_filesystem,
            allow_privilege_escalation: Some(false),
            capabilities: Some(Capabilities { add: None, drop: Some(vec!["ALL".into()]) }),
            ..Default::default()
        }),
        ..Default::default()
    }
}

/// The kubelet would call any host that a probe names.
fn without_host(mut probe: Probe) -> Probe {
    probe.http_get.iter_mut().for_each(|action| action.host = None);
    probe.tcp_socket.iter_mut().for_each(|action| action.host = None);
    probe
}

/// The controller is to see the plane as its cluster, and itself as running there.
fn environment(mut variables: Vec<EnvVar>, pod: &PodSpec, namespace: &str, server: &Endpoint) -> Vec<EnvVar> {
    let fixed = |name: &str, value: &str| EnvVar { name: name.into(), value: Some(value.into()), value_from: None };
    let port = server.port.to_string();
    let address = [fixed("KUBERNETES_SERVICE_HOST", &server.host), fixed("KUBERNETES_SERVICE_PORT", &port)];
    variables.retain(|variable| address.iter().all(|ours| ours.name != variable.name));
    for variable in &mut variables {
        match variable.value_from.as_ref().and_then(|source| Some(source.field_ref.as_ref()?.field_path.as_str())) {
            Some("metadata.namespace") => *variable = fixed(&variable.name, namespace),
            Some("spec.serviceAccountName") => *variable = fixed(&variable.name, service_account(pod)),
            _ => {}
        }
    }
    [variables, address.into()].concat()
}

/// Anything that could reach the host, such as its disks or a token that it signs, becomes an empty folder.
fn without_host_access(given: Volume, deployment: &Object) -> Volume {
    let Volume { name, secret, config_map, empty_dir, downward_api, mut projected, .. } = given;
    for sources in projected.iter_mut().flat_map(|projected| &mut projected.sources) {
        for source in sources.iter_mut() {
            let VolumeProjection { secret, config_map, downward_api, .. } = source.clone();
            *source = VolumeProjection { secret, config_map, downward_api, ..Default::default() };
        }
        sources.retain(|source| *source != VolumeProjection::default());
    }
    let projected = projected.filter(|projected| projected.sources.iter().flatten().next().is_some());
    let volume = Volume { secret, config_map, empty_dir, downward_api, projected, ..Default::default() };
    if volume == Volume::default() {
        report::warn(format!("{} gets an empty folder for volume {name:?}, which needs the host", deployment.id()));
        return pods::empty_dir(&name);
    }
    Volume { name, ..volume }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nothing_that_reaches_the_host_is_carried_over() {
        let deployment = crate::manifest::parse(
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: plane}, spec: {template: {spec: {
              hostNetwork: true, hostPID: true, nodeName: chosen, serviceAccountName: admin, tolerations: [{operator: Exists}],
              imagePullSecrets: [{name: plane-ca}],
              volumes: [{name: a, hostPath: {path: /}}, {name: b, secret: {secretName: plane-ca}},
                        {name: c, projected: {sources: [{serviceAccountToken: {path: t}}, {secret: {name: plane-sa}}]}},
                        {name: d, persistentVolumeClaim: {claimName: any}}],
              initContainers: [{name: i, envFrom: [{secretRef: {name: plane-sa}}], securityContext: {privileged: true}}],
              containers: [{name: m, ports: [{containerPort: 1, hostPort: 1}], lifecycle: {postStart: {httpGet: {host: node}}},
                            livenessProbe: {httpGet: {host: node, port: 1}}, securityContext: {capabilities: {add: [SYS_ADMIN]}},
                            env: [{name: HOME, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]}]}}}}",
        );
        let (pod, inputs) =
            for_host(&deployment.unwrap()[0], &Endpoint { host: "10.0.0.1".into(), port: 6443 }).unwrap();
        let pod = json!(pod);
        let text = pod.to_string();
        for word in
            "host node privileged SYS_ADMIN Exists Claim serviceAccountName \"serviceAccountToken plane-ca\" plane-sa\""
                .split(' ')
        {
            assert!(!text.contains(word), "{word} in {text}");
        }
        assert_eq!(pod["containers"][0]["env"][0], json!({"name": "HOME", "value": "plane"}));
        assert!(inputs.contains(&ObjectId::secret("plane", "admin-ctl-token")));
    }
}
