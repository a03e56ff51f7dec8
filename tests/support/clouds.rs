//! The six cloud platforms: their real releases, and the project's example for each.

use std::path::{Path, PathBuf};

use ctl::manifest::{self, Object};
use serde_json::{Value, json};

use super::{needs, workspace::Workspace};

pub const PLATFORMS: [&str; 6] = ["aws", "azure", "gcp", "hetzner", "openstack", "vsphere"];
const OF_CORE: [(&str, &str, &str); 3] = [
    ("cluster-api", "CoreProvider", "cluster-api/v1.13.5/core"),
    ("kubeadm", "BootstrapProvider", "bootstrap-kubeadm/v1.13.5/bootstrap"),
    ("kubeadm", "ControlPlaneProvider", "control-plane-kubeadm/v1.13.5/control-plane"),
];

pub fn example_file(platform: &str) -> PathBuf {
    let name = if platform == "hetzner" { "hetzner/install-config" } else { platform };
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("examples/{name}.yaml"))
}

/// It can be written anywhere.
pub fn example(platform: &str) -> Value {
    let file = example_file(platform);
    let mut config: Value = ctl::yaml::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
    for path in config.get_mut("manifests").and_then(Value::as_array_mut).into_iter().flatten() {
        *path = json!(file.with_file_name(path.as_str().unwrap()));
    }
    config
}

/// The components file of a platform's release.
pub fn release(platform: &str) -> PathBuf {
    let corpus = needs::test_data().join("corpus");
    let folders = ["providers", "more-providers"].map(|it| corpus.join(it).join(format!("infrastructure-{platform}")));
    let versions = folders.iter().flat_map(std::fs::read_dir).flatten().map(|entry| entry.unwrap().path());
    versions.max().unwrap().join("infrastructure-components.yaml")
}

pub fn core_releases() -> [PathBuf; 3] {
    OF_CORE.map(|(.., path)| needs::test_data().join(format!("corpus/providers/{path}-components.yaml")))
}

/// With no conversion, as no controller runs. Each object is validated in its own version before that.
pub fn crds(releases: impl IntoIterator<Item = PathBuf>) -> Vec<Object> {
    let objects =
        releases.into_iter().flat_map(|file| manifest::parse(&std::fs::read_to_string(file).unwrap()).unwrap());
    let mut crds = Vec::from_iter(objects.filter(Object::is_crd));
    crds.iter_mut().for_each(|crd| drop(crd.remove("/spec", "conversion")));
    crds
}

impl Workspace {
    /// Gives `ctl` the real releases, with `others` in their place or beside them, and the examples' secrets.
    pub fn know_clouds(&mut self, others: &[(&str, PathBuf)]) {
        let of_core = OF_CORE.iter().zip(core_releases()).map(|((name, kind, _), url)| (*name, *kind, url));
        let mut clouds = std::collections::BTreeMap::from(PLATFORMS.map(|name| (name, release(name))));
        clouds.extend([("docker", release("docker"))].into_iter().chain(others.iter().cloned()));
        let all = of_core.chain(clouds.into_iter().map(|(name, url)| (name, "InfrastructureProvider", url)));
        let providers = Vec::from_iter(all.map(|(name, kind, url)| json!({"name": name, "type": kind, "url": url})));
        self.write(".config/cluster-api/clusterctl.yaml", json!({"providers": providers}).to_string());
        for name in ["VSPHERE_PASSWORD", "HCLOUD_TOKEN", "OPENSTACK_CLOUD_YAML_B64", "AZURE_CLIENT_SECRET"] {
            self.set(name, "c2VjcmV0");
        }
    }

    pub async fn render(&self, config: &Value) -> Vec<Object> {
        self.write("c.yaml", config.to_string());
        manifest::parse(&self.ok("generate manifests -f c.yaml").await.stdout).unwrap()
    }
}

/// Applies a merge patch that is written in YAML.
pub fn edit(config: &mut Value, patch: &str) {
    json_patch::merge(config, &ctl::yaml::from_str(patch).unwrap());
}

pub fn edited(mut config: Value, patch: &str) -> Value {
    edit(&mut config, patch);
    config
}

#[track_caller]
pub fn of_kind<'a>(objects: &'a [Object], kind: &str) -> &'a Object {
    objects.iter().find(|object| object.kind() == kind).unwrap_or_else(|| panic!("no {kind} in {objects:?}"))
}

impl Workspace {
    /// A program in `bin/` that behaves as the Azure Service Operator does at its start, and its CRDs.
    pub fn add_service_operator(&self, name: &str) {
        self.script(
            &format!("bin/{name}"),
            r#"case "$*" in
                 --help) printf '  -crd-pattern string\n  -crd-management string\n  -webhook-port int\n' ;;
                 *--crd-management=none*) exec sleep 3600 ;;
               esac"#,
        );
        for (group, kind) in [
            ("containerservice.azure.com", "ManagedCluster"),
            ("containerservice.azure.com", "ManagedClustersAgentPool"),
            ("containerservice.azure.com", "Fleet"),
            ("resources.azure.com", "ResourceGroup"),
        ] {
            let plural = format!("{}s", kind.to_lowercase());
            let service =
                json!({"name": "azureserviceoperator-webhook-service", "namespace": "other", "path": "/convert"});
            let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
            let version = if group.starts_with("resources") { "v1api20200601" } else { "v1api20250801" };
            let mut crd = Object::new("apiextensions.k8s.io/v1", manifest::CRD, "", &format!("{plural}.{group}"));
            crd.set(&["spec"], json!({
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
                "conversion": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": {"service": service}}},
            }));
            let file = format!("bin/crds/apiextensions.k8s.io_v1_customresourcedefinition_{}.yaml", crd.name());
            self.write(&file, crd.to_string());
        }
    }
}
