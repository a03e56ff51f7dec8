//! Which keys an install-config may have.

use crate::config::reader::Schema;

const COMPONENT: &[&str] = &["extraArgs", "resources"];

#[rustfmt::skip]
pub const KEYS: Schema = &[
    ("", &[
        "apiVersion", "kind", "metadata", "baseDomain", "kubernetesVersion", "controlPlane", "compute", "networking",
        "platform", "management", "manifests", "variables", "patches", "bootstrapData", "hooks", "timeouts",
        "template", "bundle", "providers", "addons", "sshKey", "proxy", "additionalTrustBundle", "additionalTrustBundlePolicy",
        "pullSecret", "capabilities", "featureSet", "featureGates", "cpuPartitioningMode", "bootstrapInPlace",
        "osImageStream", "publish", "credentialsMode", "fips", "imageDigestSources", "imageContentSources",
    ]),
    ("metadata", &["name", "namespace", "creationTimestamp"]),
    ("controlPlane", &["name", "replicas", "platform", "hosted", "hyperthreading", "architecture"]),
    ("controlPlane.hosted", &["service", "datastore", "addons", "apiServer", "controllerManager", "scheduler", "kubelet"]),
    ("controlPlane.hosted.service", &["type", "address", "port", "annotations", "ingress", "certSANs"]),
    ("controlPlane.hosted.service.ingress", &["hostname", "port", "className", "annotations"]),
    ("controlPlane.hosted.datastore", &["image", "hostPath", "storageClass", "size", "endpoints", "secret"]),
    ("controlPlane.hosted.addons", &["coreDNS", "kubeProxy"]),
    ("controlPlane.hosted.apiServer", COMPONENT),
    ("controlPlane.hosted.controllerManager", COMPONENT),
    ("controlPlane.hosted.scheduler", COMPONENT),
    ("compute", &["name", "replicas", "platform", "autoscaling", "hosted", "hyperthreading", "architecture"]),
    ("compute.autoscaling", &["min", "max"]),
    ("template", &["flavor", "version", "from"]),
    ("proxy", &["httpProxy", "httpsProxy", "noProxy"]),
    ("networking", &[
        "clusterNetwork", "serviceNetwork", "machineNetwork", "networkType", "ovnKubernetesConfig", "clusterNetworkMTU",
        "clusterNetworks", "serviceCIDR", "machineCIDR", "type",
    ]),
    ("networking.machineNetwork", &["cidr"]),
    ("networking.clusterNetworks", &["cidr", "hostSubnetLength"]),
    ("networking.clusterNetwork", &["cidr", "hostPrefix"]),
    ("addons", &[
        "name", "target", "namespace", "manifests", "chart", "repository", "version", "values", "secrets", "images",
        "architecture", "dependsOn", "wait",
    ]),
    ("addons.manifests", &["url", "sha256"]),
    ("addons.secrets", &["name", "type", "ca", "user", "group", "hosts"]),
    ("patches", &["target", "patch"]),
    ("patches.target", &["kind", "name"]),
    ("hooks", &["preProvision", "infraReady", "bootstrapData", "postProvision", "preDestroy", "postDestroy"]),
    ("timeouts", &["infrastructure", "machines", "api", "nodes", "addons", "hooks", "destroy"]),
];

/// Keys that configure OpenShift itself. They get one notice.
#[rustfmt::skip]
pub const OPENSHIFT_ONLY: &[&str] = &[
    "pullSecret", "capabilities", "featureSet", "featureGates", "cpuPartitioningMode", "bootstrapInPlace",
    "osImageStream", "publish", "credentialsMode", "fips", "imageDigestSources", "imageContentSources",
    "additionalTrustBundlePolicy", "hyperthreading", "architecture", "networkType", "ovnKubernetesConfig",
    "clusterNetworkMTU", "hostPrefix", "type", "hostSubnetLength",
];
