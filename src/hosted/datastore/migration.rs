//! Taking a control plane's data to another datastore. An annotation says at every moment which of the two has it.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Datastore;
use crate::{
    config::install::hosted::Location,
    files,
    hosted::{HostedControlPlane, RELIST},
    k8s::Effect,
    plan::Deletion,
    report::{self, count},
};

const MIGRATION: &str = "ctl.cluster.x-k8s.io/migration";
const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Stage {
    /// Nothing has been done, and the target may not even exist.
    Planned,
    /// The source has the data, and the target perhaps a part of it.
    Copying,
    /// The target has the data, and may have had writes since.
    Copied,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Migration {
    format_version: u64,
    pub from: Location,
    pub to: Location,
    stage: Stage,
}

impl Migration {
    pub fn new(from: &Location, to: &Location) -> Self {
        Self { format_version: FORMAT_VERSION, from: from.clone(), to: to.clone(), stage: Stage::Planned }
    }

    /// Whether a file that names `wanted` can end it, forwards or back.
    pub fn can_end_at(&self, wanted: &Location) -> bool {
        *wanted == self.to || *wanted == self.from && self.stage != Stage::Copied
    }

    /// What goes when it ends at `wanted`.
    pub fn deletion(&self, control_plane: &HostedControlPlane, wanted: &Location) -> Option<Deletion> {
        let keys_in = |location| format!("the keys of {} in {location}", control_plane.object.id());
        if *wanted == self.to {
            let reason = format!("{} has them from then on", self.to);
            return Some(Deletion::described(keys_in(&self.from), &reason).with_data());
        }
        (self.stage == Stage::Copying).then(|| Deletion::described(keys_in(&self.to), "they are an unfinished copy"))
    }
}

impl HostedControlPlane {
    pub(in crate::hosted) fn migration(&self) -> Result<Option<Migration>> {
        let parsed = self.object.annotation(MIGRATION).map(|text| files::parse_stored(text, FORMAT_VERSION));
        parsed.transpose().with_context(|| format!("cannot use the annotation {MIGRATION} of {}", self.object.id()))
    }

    /// Every datastore that may have keys of it.
    pub(in crate::hosted) fn locations(&self) -> Result<Vec<Location>> {
        Ok(match self.migration()? {
            None => vec![self.location().clone()],
            Some(Migration { from, stage: Stage::Planned, .. }) => vec![from],
            Some(Migration { from, to, .. }) => vec![from, to],
        })
    }

    pub(in crate::hosted) async fn note(&self, migration: &Migration) -> Result<()> {
        self.annotate(MIGRATION, Some(&serde_json::to_string(migration)?)).await
    }

    /// Stops the pods, and leaves the tenant locked out of `source`. `copy` is the control plane that goes on from there.
    pub(in crate::hosted) async fn copy_data(&self, source: &Datastore, target: &Datastore, copy: &Self) -> Result<()> {
        let tenant = self.tenant_name()?;
        self.stop_pods().await?;
        source.lock_out(tenant).await?;
        let keys = source.keys_of(tenant).await?;
        ensure!(keys.count() > 0, "the datastore has no keys of {}; restore it, or a backup", self.object.id());
        report::info(format!("Copying and comparing {} of {}.", count(keys.count(), "key"), self.object.id()));
        target.replace_keys(tenant, &keys).await?;
        if target.revision().await? <= source.revision().await? {
            copy.annotate(RELIST, Some("true")).await?;
        }
        target.add_tenant(tenant).await
    }

    /// Leaves the data in the datastore that the spec names, which is `wanted`.
    pub(in crate::hosted) async fn migrate(&self, wanted: &Datastore) -> Result<Effect> {
        let Some(migration) = self.migration()? else { return Ok(Effect::None) };
        let Migration { from, to, stage, .. } = &migration;
        let tenant = self.tenant_name()?;
        if self.location() == from {
            if *stage == Stage::Copying {
                wanted.add_tenant(tenant).await?;
            }
            return Ok(Effect::Changed);
        }
        if *stage == Stage::Copied {
            return Ok(Effect::None);
        }
        let source = self.existing_datastore(from).await?;
        if *stage == Stage::Planned {
            // Together these prove that the two are not one etcd under two names.
            ensure!(
                source.has_tenant(tenant).await?,
                "{from} lacks this cluster; change the file back, and restore it"
            );
            ensure!(!wanted.has_tenant(tenant).await?, "{to} holds this cluster already; change the file back");
            wanted.secure_for(tenant).await?;
            self.note(&Migration { stage: Stage::Copying, ..migration.clone() }).await?;
        }
        self.copy_data(&source, wanted, self).await?;
        self.note(&Migration { stage: Stage::Copied, ..migration }).await?;
        Ok(Effect::Changed)
    }

    /// For once the pods serve from the datastore that the spec names.
    pub(in crate::hosted) async fn end_migration(&self) -> Result<Effect> {
        if self.migration()?.is_none() {
            return Ok(Effect::None);
        }
        for other in self.locations()?.iter().filter(|location| *location != self.location()) {
            if let Some(datastore) = self.datastore(other).await? {
                datastore.evict(self.tenant_name()?).await?;
            }
        }
        self.annotate(MIGRATION, None).await?;
        Ok(Effect::Changed)
    }
}

#[cfg(test)]
#[test]
fn a_migration_can_be_taken_back_only_until_the_target_has_the_data() {
    let [from, to, third] = ["a", "b", "c"].map(|name| Location::named(name).unwrap());
    let ends = |stage| [&from, &to, &third].map(|it| Migration { stage, ..Migration::new(&from, &to) }.can_end_at(it));
    assert_eq!([Stage::Planned, Stage::Copying].map(ends), [[true, true, false]; 2]);
    assert_eq!(ends(Stage::Copied), [false, true, false]);
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Migration>("migration.json", FORMAT_VERSION);
}
