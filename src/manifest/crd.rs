//! What a CRD says of its kind. k8s-openapi's type would also parse the schemas, which can be megabytes.

use serde::Deserialize;

use super::Object;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CrdSpec {
    pub group: String,
    pub names: CrdNames,
    pub versions: Vec<CrdVersion>,
    scope: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CrdNames {
    pub kind: String,
    pub plural: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CrdVersion {
    pub name: String,
    pub served: bool,
    pub storage: bool,
}

impl CrdSpec {
    pub fn is_namespaced(&self) -> bool {
        self.scope == "Namespaced"
    }
}

impl Object {
    pub fn crd(&self) -> CrdSpec {
        self.spec()
    }

    /// Whether this is the CRD of the other object's kind.
    pub fn defines(&self, other: &Self) -> bool {
        self.is_crd().then(|| self.crd()).is_some_and(|crd| other.is(&crd.group, &crd.names.kind))
    }

    pub fn storage_version(&self) -> String {
        self.crd().versions.into_iter().find(|version| version.storage).unwrap_or_default().name
    }

    pub fn storage_api_version(&self) -> String {
        format!("{}/{}", self.crd().group, self.storage_version())
    }
}
