//! Hosted control planes: a cluster's API server, controller manager and scheduler as pods of the management cluster.
//!
//! There is no operator. A `CtlControlPlane` holds all that is wanted, and `ctl` reconciles from it when it runs.

pub mod certificates;
mod changes;
mod containers;
pub mod datastore;
mod deployment;
mod encryption;
mod exposure;
mod konnectivity;
mod network_policy;
pub mod preflight;
mod reconcile;
mod rollout;
pub mod rotation;
pub mod spec;
mod teardown;
mod tenant;
mod transfer;

use anyhow::{Context, Result};

pub use self::{
    changes::Changes,
    reconcile::Reconciler,
    spec::{Spec, is_initialized},
    teardown::{check_removal, release, until_pods_end},
    tenant::Tenant,
};
use crate::{
    capi,
    exit::Exit,
    inventory::{CONTROL_PLANE_LABEL as LABEL, Owner},
    k8s::{Cause, Client, Query},
    manifest::{Object, ObjectId},
};

const PKI: &str = "/etc/kubernetes/pki";
pub const KIND: &str = "CtlControlPlane";
pub const CRD: &str = "ctlcontrolplanes.controlplane.cluster.x-k8s.io";
pub const TEMPLATE_CRD: &str = "ctlcontrolplanetemplates.controlplane.cluster.x-k8s.io";

const FINALIZER: &str = "ctl.cluster.x-k8s.io/datastore";
/// The name of its user, role and key prefix in the datastore. An annotation, unlike the UID, survives a restore.
const TENANT: &str = "ctl.cluster.x-k8s.io/tenant";
/// Set while clients may hold a resource version that the datastore has yet to reach.
const RELIST: &str = "ctl.cluster.x-k8s.io/relist";
pub const APP: &str = "app.kubernetes.io/name";
const API_PORT: u16 = 6443;

/// A cluster's control plane has its name.
pub fn id_for(cluster: &ObjectId) -> ObjectId {
    ObjectId::new(capi::CONTROL_PLANE_GROUP, KIND, &cluster.namespace, &cluster.name)
}

/// The cluster that an object stands for: a Cluster, or a control plane, which on platform `none` is all there is.
pub fn cluster_behind(object: &Object) -> Option<ObjectId> {
    let is_root = object.is(capi::GROUP, "Cluster") || object.is(capi::CONTROL_PLANE_GROUP, KIND);
    is_root.then(|| capi::cluster_id(object.namespace(), object.name()))
}

pub fn is_hosted(cluster: &Object) -> bool {
    capi::control_plane_of(cluster) == Some(id_for(&cluster.id()))
}

/// The name under which a control plane has its keys in a datastore.
pub fn tenant_of(control_plane: &Object) -> Result<&str> {
    // Anyone who may edit the object could write here, and a slash or `root` would reach beyond the tenant.
    let is_ours =
        |name: &&str| name.len() == 36 && name.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
    let name = control_plane.annotation(TENANT).filter(is_ours);
    name.with_context(|| format!("{} has no valid annotation {TENANT}", control_plane.id()))
}

/// A live `CtlControlPlane`.
#[derive(Clone)]
pub struct HostedControlPlane {
    pub client: Client,
    pub object: Object,
    pub spec: Spec,
}

impl HostedControlPlane {
    pub fn new(client: &Client, object: Object) -> Result<Self> {
        Ok(Self { client: client.clone(), spec: Spec::of(&object)?, object })
    }

    pub async fn find(client: &Client, cluster: &ObjectId) -> Result<Option<Self>> {
        client.get(&id_for(cluster)).await?.map(|object| Self::new(client, object)).transpose()
    }

    /// Asks for one only if the live Cluster refers to it or does not exist, as a user need have no right to the kind.
    pub async fn of_cluster(client: &Client, id: &ObjectId, cluster: Option<&Object>) -> Result<Option<Self>> {
        let found = match cluster {
            Some(cluster) if !is_hosted(cluster) => None,
            Some(_) => Self::find(client, id).await?,
            None => Self::if_readable(client, id).await?,
        };
        match found {
            Some(found) if found.spec.is_plane => Err(Exit::Invalid.error(found.plane_refusal())),
            found => Ok(found),
        }
    }

    pub async fn if_readable(client: &Client, cluster: &ObjectId) -> Result<Option<Self>> {
        match client.get(&id_for(cluster)).await {
            Err(error) if error.cause == Cause::Access => Ok(None),
            found => found?.map(|object| Self::new(client, object)).transpose(),
        }
    }

    fn plane_refusal(&self) -> String {
        format!("{} is an isolated plane, not a cluster; see `ctl plane --help`", self.object.id())
    }

    /// An empty `namespace` means all.
    pub async fn list(client: &Client, namespace: &str) -> Result<Vec<Self>> {
        let objects = match client.list(&Query::all(capi::CONTROL_PLANE_GROUP, KIND).within(namespace)).await {
            Err(error) if error.cause == Cause::Access => {
                crate::report::warn(format!("leaving out hosted control planes: {error}"));
                Vec::new()
            }
            listed => listed?,
        };
        objects.into_iter().map(|object| Self::new(client, object)).collect()
    }

    pub fn cluster(&self) -> ObjectId {
        capi::cluster_id(self.object.namespace(), self.object.name())
    }

    pub fn is_initialized(&self) -> bool {
        is_initialized(&self.object)
    }

    /// Whether it has taken over the data of an earlier object.
    pub fn is_restored(&self) -> bool {
        self.object.annotation(TENANT).is_some_and(|tenant| tenant != self.object.uid())
    }

    fn has_data(&self) -> bool {
        self.is_initialized() || self.is_restored()
    }

    fn endpoint(&self) -> Result<capi::Endpoint> {
        capi::Endpoint::of(&self.object)
            .with_context(|| format!("{} has no endpoint yet; run `ctl provision`", self.object.id()))
    }

    pub fn members(&self, group: &str, kind: &str) -> Query {
        Query::all(group, kind).within(self.object.namespace()).labelled(LABEL, self.object.name())
    }

    fn owner(&self) -> Owner {
        Owner::ControlPlane(self.object.name().into())
    }

    /// An object that goes when the control plane does.
    fn part(&self, api_version: &str, kind: &str, name: &str) -> Object {
        let mut part = Object::new(api_version, kind, self.object.namespace(), name);
        self.owner().mark(&mut part);
        part.set_label(capi::CLUSTER_NAME, self.object.name());
        part.set_owner(&self.object);
        part
    }

    fn secret_name(&self, purpose: &str) -> String {
        format!("{}-{purpose}", self.object.name())
    }

    async fn secret(&self, purpose: &str) -> Result<Option<Object>> {
        let secret = self.client.get(&ObjectId::secret(self.object.namespace(), &self.secret_name(purpose))).await?;
        Ok(secret.inspect(Object::mark_secret_values))
    }
}
