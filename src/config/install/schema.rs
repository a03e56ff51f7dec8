//! Which keys an install-config may have.

use crate::config::reader::Schema;

const POOL: &[&str] = &["name", "replicas", "platform", "hosted", "hyperthreading", "architecture"];

#[rustfmt::skip]
pub const KEYS: Schema = &[
    ("", &[
        "apiVersion", "kind", "metadata", "baseDomain", "kubernetesVersion", "controlPlane", "compute", "networking",
        "platform", "manifests", "variables", "patches", "bootstrapData", "hooks", "timeouts",
        "template", "addons", "sshKey", "proxy", "additionalTrustBundle", "additionalTrustBundlePolicy",
        "pullSecret", "capabilities", "featureSet", "featureGates", "cpuPartitioningMode", "bootstrapInPlace",
        "osImageStream", "publish", "credentialsMode", "fips", "imageDigestSources", "imageContentSources",
    ]),
    ("metadata", &["name", "namespace", "creationTimestamp"]),
    ("controlPlane", POOL),
    ("compute", POOL),
    ("networking", &[
        "clusterNetwork", "serviceNetwork", "machineNetwork", "networkType", "ovnKubernetesConfig", "clusterNetworkMTU",
    ]),
    ("networking.clusterNetwork", &["cidr", "hostPrefix"]),
    ("patches", &["target", "patch"]),
    ("patches.target", &["kind", "name"]),
    ("hooks", &["preProvision", "infraReady", "bootstrapData", "postProvision", "preDestroy", "postDestroy"]),
    ("timeouts", &["infrastructure", "machines", "api", "nodes", "hooks", "destroy"]),
];

/// Keys that configure OpenShift itself. They get one notice.
#[rustfmt::skip]
pub const OPENSHIFT_ONLY: &[&str] = &[
    "pullSecret", "capabilities", "featureSet", "featureGates", "cpuPartitioningMode", "bootstrapInPlace",
    "osImageStream", "publish", "credentialsMode", "fips", "imageDigestSources", "imageContentSources",
    "additionalTrustBundlePolicy", "hyperthreading", "architecture", "networkType", "ovnKubernetesConfig",
    "clusterNetworkMTU", "hostPrefix",
];

const SET_IN_OBJECTS: &str = "set it in the objects under `manifests`";

/// Keys that `ctl` cannot apply, by the last part of their path, with what to do instead. Dropping one would mislead.
pub const UNSUPPORTED: &[(&str, &str)] = &[
    ("template", "list the template's file under `manifests`"),
    ("addons", "apply them from the postProvision hook"),
    ("hosted", "put a control plane provider's object under `manifests`"),
    ("sshKey", SET_IN_OBJECTS),
    ("proxy", SET_IN_OBJECTS),
    ("additionalTrustBundle", SET_IN_OBJECTS),
    ("machineNetwork", SET_IN_OBJECTS),
];
