//! From a provider's Deployment inside a plane to the one that runs it on the host. No I/O.
//!
//! Whoever uses the plane can write that Deployment, so only what is listed here is carried over.

use serde_json::{Map, Value, json};

use crate::{
    capi::Endpoint,
    files,
    manifest::{Object, ObjectId, references},
    report,
};

const CONTAINER: &str =
    "name image imagePullPolicy command args workingDir env envFrom resources volumeMounts terminationMessagePolicy";
const IDENTITY: &str = "runAsUser runAsGroup runAsNonRoot";
const CREDENTIALS: &str = "ctl-plane-credentials";
/// Where every Kubernetes client looks for those of its own cluster.
const CREDENTIALS_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// An object's name on the host. The hash keeps the plane's namespaces apart, and its server's Secrets out of reach.
pub fn host_name(id: &ObjectId) -> String {
    let start: String = id.name.replace('.', "-").chars().take(40).collect();
    let prefix = if start.starts_with(|first: char| first.is_ascii_lowercase()) { "" } else { "x" };
    format!("{prefix}{start}-{}", &files::sha256(id.to_string())[..12])
}

fn only(value: &Value, keys: &str) -> Value {
    let kept = keys.split(' ').filter_map(|key| Some((key.to_owned(), value.get(key)?.clone())));
    Value::Object(kept.collect::<Map<_, _>>())
}

fn each(list: &Value, change: impl FnMut(&Value) -> Value) -> Vec<Value> {
    list.as_array().into_iter().flatten().map(change).collect()
}

pub fn service_account(deployment: &Object) -> &str {
    deployment["spec"]["template"]["spec"]["serviceAccountName"].as_str().unwrap_or("default")
}

/// The Secret inside the plane that holds the token of a Deployment's service account.
pub fn token_of(deployment: &Object) -> ObjectId {
    ObjectId::secret(deployment.namespace(), &format!("{}-ctl-token", service_account(deployment)))
}

/// The pod's spec, and the plane's Secrets and ConfigMaps that it reads copies of.
pub fn for_host(deployment: &Object, server: &Endpoint) -> (Value, Vec<ObjectId>) {
    let given = &deployment["spec"]["template"]["spec"];
    let container = |container: &Value| confined(container, deployment, server);
    let mut volumes = each(&given["volumes"], |volume| harmless(volume, deployment));
    volumes.push(json!({"name": CREDENTIALS, "secret": {"secretName": token_of(deployment).name}}));
    let mut pod = json!({
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "containers": each(&given["containers"], container),
        "initContainers": each(&given["initContainers"], container),
        "volumes": volumes,
        "securityContext": only(&given["securityContext"], &format!("{IDENTITY} fsGroup")),
        "terminationGracePeriodSeconds": given["terminationGracePeriodSeconds"].as_u64().unwrap_or(30).min(30),
    });
    pod["securityContext"]["seccompProfile"] = json!({"type": "RuntimeDefault"});

    let mut inputs = Vec::new();
    let mut copy = |kind: &str, name: &str| {
        let id = ObjectId::new("", kind, deployment.namespace(), name);
        inputs.push(id.clone());
        host_name(&id)
    };
    references::visit_inputs(&mut pod, &mut |kind, name| *name = copy(kind, name));
    let login = |secret: &Value| json!({"name": copy("Secret", secret["name"].as_str().unwrap_or_default())});
    pod["imagePullSecrets"] = each(&given["imagePullSecrets"], login).into();
    (pod, inputs)
}

fn confined(given: &Value, deployment: &Object, server: &Endpoint) -> Value {
    let mut container = only(given, CONTAINER);
    container["ports"] = each(&given["ports"], |port| only(port, "name containerPort protocol")).into();
    let mut security = only(&given["securityContext"], &format!("{IDENTITY} readOnlyRootFilesystem"));
    (security["allowPrivilegeEscalation"], security["capabilities"]) = (false.into(), json!({"drop": ["ALL"]}));
    container["securityContext"] = security;

    for key in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(mut probe) = given.get(key).filter(|probe| probe.is_object()).cloned() else { continue };
        // The kubelet would call any host that a probe names.
        references::visit(&mut probe, &mut |value| drop(value.as_object_mut().map(|fields| fields.remove("host"))));
        if key == "readinessProbe" {
            // The usual 10 s between probes would be a third of a plane's start.
            json_patch::merge(&mut probe, &json!({"periodSeconds": 1, "failureThreshold": 30}));
        }
        container[key] = probe;
    }

    let address =
        [("KUBERNETES_SERVICE_HOST", server.host.clone()), ("KUBERNETES_SERVICE_PORT", server.port.to_string())];
    let environment = references::list(&mut container["env"]);
    environment.retain(|setting| !address.iter().any(|(name, _)| setting["name"] == *name));
    for setting in environment.iter_mut() {
        let value = match setting["valueFrom"]["fieldRef"]["fieldPath"].as_str() {
            Some("metadata.namespace") => deployment.namespace(),
            Some("spec.serviceAccountName") => service_account(deployment),
            _ => continue,
        };
        *setting = json!({"name": setting["name"], "value": value});
    }
    environment.extend(address.map(|(name, value)| json!({"name": name, "value": value})));
    let mounts = references::list(&mut container["volumeMounts"]);
    mounts.retain(|mount| mount["mountPath"] != CREDENTIALS_PATH);
    mounts.push(json!({"name": CREDENTIALS, "mountPath": CREDENTIALS_PATH, "readOnly": true}));
    container
}

/// Anything that could reach the host, such as its disks or a token that it signs, becomes an empty folder.
fn harmless(given: &Value, deployment: &Object) -> Value {
    let mut volume = only(given, "name secret configMap emptyDir downwardAPI");
    let mut sources = each(&given["projected"]["sources"], |source| only(source, "secret configMap downwardAPI"));
    sources.retain(|source| *source != json!({}));
    if !sources.is_empty() {
        volume["projected"] = only(&given["projected"], "defaultMode");
        volume["projected"]["sources"] = sources.into();
    }
    if volume == only(given, "name") {
        report::warn(format!(
            "{} gets an empty folder for volume {}, which needs the host",
            deployment.id(),
            given["name"]
        ));
        volume["emptyDir"] = json!({});
    }
    volume
}

#[cfg(test)]
mod tests {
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
        let (pod, inputs) = for_host(&deployment.unwrap()[0], &Endpoint { host: "10.0.0.1".into(), port: 6443 });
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
