//! What a cluster's objects say about its API server, and which of that a throwaway copy may use.

use anyhow::Result;

use crate::{
    capi::{self, Cluster, MachineGroup},
    cluster::flags::{self, Flag},
    config::preset::Program,
    hosted,
    manifest::{Object, ObjectId, encryption},
    version::Version,
    workflows::backup::Backup,
};

/// A flag that starts like one of these says where a server is, or has it call another.
const OF_ITS_PLACE: [&str; 22] = [
    "advertise-",
    "aggregator-",
    "api-audiences",
    "audit-",
    "authentication-",
    "authorization-",
    "bind-",
    "cert-dir",
    "client-ca",
    "cloud-",
    "egress-",
    "enable-aggregator",
    "encryption-",
    "endpoint-reconciler",
    "etcd-",
    "kubelet-",
    "oidc-",
    "peer-",
    "secure-port",
    "service-",
    "tracing-",
    "watch-cache",
];

pub struct Settings {
    /// `None` if the objects do not say.
    pub version: Option<Version>,
    pub service_network: String,
    pub flags: Vec<Flag>,
    /// The text of its EncryptionConfiguration.
    pub encryption: Option<String>,
    /// For a hosted control plane, under which its keys are.
    pub tenant: Option<String>,
}

impl Settings {
    /// `control_plane` may be a template. The keys come from the backup.
    pub fn of(
        id: &ObjectId,
        cluster: Option<&Object>,
        control_plane: Option<&Object>,
        backup: &Backup,
    ) -> Result<Self> {
        let cluster = cluster.map(Cluster::of);
        let mut services =
            cluster.as_ref().map(|it| it.spec.cluster_network.services.cidr_blocks.clone()).unwrap_or_default();
        let mut key = control_plane.and_then(|object| encryption::key_used_by(object, &id.name));
        if let Some(object) = control_plane.filter(|object| object.kind() == hosted::KIND) {
            let spec = hosted::Spec::of(object)?;
            key = spec.settings.encryption.map(|mode| mode.secret_key().into());
            services = spec.service_network;
        }
        let secret = backup.get(&ObjectId::secret(&id.namespace, &encryption::secret_name(&id.name)));
        let of_control_plane = control_plane.and_then(|object| MachineGroup::of(object).spec.version.parse().ok());
        let saved = backup.get(&hosted::id_for(id));
        Ok(Self {
            version: of_control_plane.or_else(|| cluster?.version().parse().ok()),
            service_network: if services.is_empty() { "10.96.0.0/12".into() } else { services.join(",") },
            flags: control_plane.map(flags::given_by).unwrap_or_default(),
            encryption: key.zip(secret).and_then(|(key, secret)| secret.secret_text(&key)),
            tenant: saved.map(|object| hosted::tenant_of(object).map(str::to_owned)).transpose()?,
        })
    }

    pub fn in_backup(id: &ObjectId, backup: &Backup) -> Result<Self> {
        let cluster = backup.get(id);
        let control_plane = cluster.and_then(capi::control_plane_of).unwrap_or_else(|| hosted::id_for(id));
        Self::of(id, cluster, backup.get(&control_plane), backup)
    }

    /// The API server's flags that name no file and no other server.
    pub fn of_behaviour(&self) -> impl Iterator<Item = &Flag> {
        self.flags.iter().filter(|Flag { program, name, value }| {
            let names_a_place = value.starts_with('/') || value.contains("://") || name.ends_with("-file");
            *program == Program::ApiServer
                && !names_a_place
                && !OF_ITS_PLACE.iter().any(|start| name.starts_with(start))
        })
    }
}
