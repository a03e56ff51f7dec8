//! The mark that says whom `ctl` made an object for.

use crate::manifest::{Object, ObjectId};

pub const CLUSTER_MARK: &str = crate::k8s::OWNER;
/// `NAMESPACE/CLUSTER/ADD-ON`.
pub const ADDON_MARK: &str = "ctl.cluster.x-k8s.io/addon";
/// Cluster API's own, which clusterctl sets too.
pub const PROVIDER_LABEL: &str = "cluster.x-k8s.io/provider";
pub const CONTROL_PLANE_LABEL: &str = "ctl.cluster.x-k8s.io/control-plane";
pub const PLANE_LABEL: &str = "ctl.cluster.x-k8s.io/plane";
/// On the namespaces and credentials that `ctl` makes for a cluster outside its record.
pub const CREATED: &str = "ctl.cluster.x-k8s.io/created";
/// Set by a user, to the object's own UID, so that no copy of the object is handed over too.
pub(super) const ADOPT: &str = "ctl.cluster.x-k8s.io/adopt";

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";

/// A Helm release.
#[derive(Clone, PartialEq)]
pub struct ReleaseId {
    pub namespace: String,
    pub name: String,
}

impl ReleaseId {
    /// The release that Helm has marked an object for.
    pub fn of(live: &Object) -> Option<Self> {
        Some(Self {
            namespace: live.annotation(RELEASE_NAMESPACE)?.into(),
            name: live.annotation(RELEASE_NAME)?.into(),
        })
    }

    /// As Helm does.
    pub fn mark(&self, object: &mut Object) {
        object.set_annotation(RELEASE_NAMESPACE, &self.namespace);
        object.set_annotation(RELEASE_NAME, &self.name);
        object.set_label(MANAGED_BY, "Helm");
    }

    pub fn unmark(object: &mut Object) {
        object.remove_annotation(RELEASE_NAMESPACE);
        if object.remove_annotation(RELEASE_NAME).is_some() {
            object.remove_label(MANAGED_BY);
        }
    }

    pub fn has_marked(&self, live: &Object) -> bool {
        Self::of(live).as_ref() == Some(self)
    }
}

impl std::fmt::Display for ReleaseId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Helm release {}/{}", self.namespace, self.name)
    }
}

#[derive(Clone, PartialEq)]
pub enum Owner {
    Cluster(ObjectId),
    Addon { cluster: ObjectId, name: String, release: Option<ReleaseId> },
    Provider(String),
    ControlPlane(String),
    Plane(String),
}

enum Mark {
    Annotation(&'static str, String),
    /// For owners that have no stored record: a list by this label is their record.
    Label(&'static str, String),
}

impl Owner {
    fn its_mark(&self) -> Mark {
        match self {
            Self::Cluster(id) => Mark::Annotation(CLUSTER_MARK, format!("{}/{}", id.namespace, id.name)),
            Self::Addon { cluster, name, .. } => {
                Mark::Annotation(ADDON_MARK, format!("{}/{}/{name}", cluster.namespace, cluster.name))
            }
            Self::Provider(name) => Mark::Label(PROVIDER_LABEL, name.clone()),
            Self::ControlPlane(name) => Mark::Label(CONTROL_PLANE_LABEL, name.clone()),
            Self::Plane(name) => Mark::Label(PLANE_LABEL, name.clone()),
        }
    }

    pub fn mark(&self, object: &mut Object) {
        match self.its_mark() {
            Mark::Annotation(key, value) => object.set_annotation(key, &value),
            Mark::Label(key, value) => object.set_label(key, &value),
        }
    }

    pub fn has_marked(&self, live: &Object) -> bool {
        // A user's `helm upgrade` or `helm rollback` may take our mark off, and leaves Helm's.
        if let Self::Addon { release: Some(release), .. } = self
            && live.annotation(ADDON_MARK).is_none()
        {
            return release.has_marked(live);
        }
        match self.its_mark() {
            Mark::Annotation(key, value) => live.annotation(key) == Some(&value),
            Mark::Label(key, value) => live.label(key) == Some(&value),
        }
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self {
            Self::Cluster(_) => "cluster",
            Self::Addon { .. } => "add-on",
            Self::Provider(_) => "provider",
            Self::ControlPlane(_) => "control plane",
            Self::Plane(_) => "plane",
        };
        let (Mark::Annotation(_, name) | Mark::Label(_, name)) = self.its_mark();
        write!(formatter, "{kind} {name}")
    }
}
