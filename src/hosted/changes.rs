//! What a `provision` removes from a control plane and its datastore, found before the first write.

use anyhow::Result;

use super::{
    HostedControlPlane,
    datastore::{Datastore, migration::Migration, shared::Shared},
};
use crate::{
    config::install::hosted::Addons,
    exit::Exit,
    k8s::Client,
    manifest::{Object, ObjectId},
    plan::{Deletion, Target},
};

#[derive(Default)]
pub struct Changes {
    pub(super) addons: Vec<Deletion>,
    pub(super) lost_members: Vec<Deletion>,
    /// For a datastore whose etcd does not keep tenants apart.
    pub(super) safer_image: Option<String>,
    /// A new one, or one that an earlier run left unfinished.
    pub(super) migration: Option<Migration>,
    /// The keys that the migration leaves behind.
    pub(super) old_keys: Option<Deletion>,
}

impl Changes {
    /// `supplied` gives an object that the same run is going to apply.
    pub async fn find(
        client: &Client,
        wanted: &Object,
        supplied: impl Fn(&ObjectId) -> Option<Object>,
    ) -> Result<Self> {
        let wanted = HostedControlPlane::new(client, wanted.clone())?;
        let mut changes = Self::default();
        if !wanted.location().is_external() {
            let shared = Shared::new(client, wanted.location());
            (changes.lost_members, changes.safer_image) =
                tokio::try_join!(shared.lost_members(), shared.safer_image(&wanted.spec))?;
        }
        if let Some(live) = HostedControlPlane::find(client, &wanted.cluster()).await? {
            changes.addons = live.addons_missing_from(&wanted.spec.settings.addons);
            changes.migration = live.migration_to(&wanted, supplied).await?;
            changes.old_keys = changes.migration.as_ref().and_then(|it| it.deletion(&live, wanted.location()));
        }
        Ok(changes)
    }
}

impl HostedControlPlane {
    fn addons_missing_from(&self, new: &Addons) -> Vec<Deletion> {
        let old = &self.spec.settings.addons;
        let addons = [
            ("kube-proxy", old.kube_proxy && !new.kube_proxy),
            ("CoreDNS", old.core_dns && !new.core_dns),
            ("Konnectivity", old.konnectivity && !new.konnectivity),
        ];
        let deletion = |name| {
            let description = format!("the built-in {name} of {}", self.object.id());
            Deletion::described(description, "the file turns it off").on(Target::Workload)
        };
        addons.into_iter().filter(|(_, is_dropped)| *is_dropped).map(|(name, _)| deletion(name)).collect()
    }

    async fn migration_to(
        &self,
        wanted: &Self,
        supplied: impl Fn(&ObjectId) -> Option<Object>,
    ) -> Result<Option<Migration>> {
        let from = self.location();
        let to = wanted.location();
        let refuse = |problem| Err(Exit::Invalid.error(format!("{}: {problem}", self.spec.name_of("datastore"))));
        if let Some(unfinished) = self.migration()? {
            if !unfinished.can_end_at(to) {
                return refuse(format!("the migration to {} is unfinished; provision with that first", unfinished.to));
            }
            return Ok(Some(unfinished));
        }
        if from == to || !self.has_data() {
            return Ok(None);
        }
        // An unfinished move may count on the data where it is.
        self.ensure_it_is_settled()?;
        if self.is_restored()
            && let Some(copy) = self.other_with_same_data().await?
        {
            return refuse(format!("a migration would take the data from {copy} too; destroy the copy"));
        }
        let secret = to.secret.as_ref().and_then(|name| supplied(&ObjectId::secret(self.object.namespace(), name)));
        let target = match secret.and_then(|secret| Client::update_for(&secret, None)) {
            Some(secret) => Some(Datastore::external(&to.endpoints, &secret)?),
            None => self.datastore(to).await?,
        };
        let holds_it = match target {
            Some(target) => target.has_tenant(self.tenant_name()?).await?,
            None => false,
        };
        match holds_it {
            false => Ok(Some(Migration::new(from, to))),
            // It is the same etcd at other addresses, or its owner has restored a snapshot there.
            true if from.is_external() && to.is_external() => Ok(None),
            true => refuse(format!("{to} holds this cluster already, so it may be {from} itself; change it back")),
        }
    }
}
