//! The step that brings an add-on in line with the file: record, apply, release, wait, prune.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, Result};
use backon::ExponentialBuilder;

use super::{
    AddonInstaller,
    chart::{
        delivery::{self, Permitted},
        helm::Fault,
        history::History,
        keeping,
    },
    checksums,
    waiting::until_healthy,
    wanted::Wanted,
};
use crate::{
    certificates::Renew,
    config::install::addons::Addon,
    inventory::{self, Until},
    k8s::{Effect, crds_in_use},
    manifest::ObjectId,
    plan::{Deletion, Planned},
    report,
    retry::{retry, when},
};

/// Helm gives up at the first request that fails. Each try may leave a failed revision, so they are few.
const FOR_A_PASSING_FAULT: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_secs(1)).with_max_times(7);

/// The Secrets and ConfigMaps that its pods read, and that do not exist.
async fn absent_inputs(wanted: &Wanted<'_>) -> Result<BTreeSet<ObjectId>> {
    let mut inputs = &BTreeSet::from_iter(wanted.all().flat_map(checksums::inputs_of)) - &wanted.ids();
    for live in wanted.client.existing(&inputs).await? {
        inputs.remove(&live.id());
    }
    Ok(inputs)
}

impl<'a> AddonInstaller<'a> {
    pub(super) async fn install(&self, addon: &'a Addon) -> Result<Effect> {
        let deliver = || Box::pin(self.deliver(addon));
        let may_pass = |error: &anyhow::Error| {
            report::pending(format!("{error:#}"));
            Fault::of(error) == Fault::Passing
        };
        let (mut wanted, change) = retry(FOR_A_PASSING_FAULT, when(may_pass), deliver).await?;
        if addon.waits {
            let absent = if change == Effect::Changed { absent_inputs(&wanted).await? } else { BTreeSet::new() };
            until_healthy(wanted.client, wanted.all()).await?;
            // Its own controller has made a Secret that its pods read. That checksum must not be left to the next run.
            if !wanted.client.existing(&absent).await?.is_empty() {
                wanted = retry(FOR_A_PASSING_FAULT, when(may_pass), deliver).await?.0;
                until_healthy(wanted.client, wanted.all()).await?;
            }
        }
        Ok(change.max(self.prune(addon, wanted).await?))
    }

    async fn deliver<'w>(&'w self, addon: &'w Addon) -> Result<(Wanted<'w>, Effect)> {
        let mut wanted = self.without_release(addon).await?;
        let mut change = wanted.create_crds().await?;
        wanted = match self.adopted(addon, wanted).await {
            Err(error) if Fault::of(&error) == Fault::Refused => {
                let Wanted { client, record, .. } = self.without_release(addon).await?;
                if delivery::restore_secrets(client, &record).await? == Effect::None {
                    return Err(error);
                }
                change = Effect::Changed;
                self.adopted(addon, self.without_release(addon).await?).await?
            }
            adopted => adopted?,
        };
        if let Some(release) = wanted.release.as_ref().filter(|release| release.history.is_interrupted()) {
            self.clients.management.take_lock().await?;
            release.history.end_interruption(wanted.client).await?;
            wanted = self.adopted(addon, self.without_release(addon).await?).await?;
        }
        change = change.max(self.remove_former_release(addon, &wanted).await?);

        let namespaces = wanted.objects.iter().filter(|object| object.is("", "Namespace"));
        change = change.max(wanted.record.apply(wanted.client, namespaces).await?);
        let prerequisites = self.apply_prerequisites(&mut wanted).await?;
        // The chart may look them up.
        if prerequisites == Effect::Changed && wanted.release.is_some() {
            wanted = self.adopted(addon, self.without_release(addon).await?).await?;
        }
        change = change.max(prerequisites);

        let dropped = self.dropped(&wanted.record, &wanted.ids());
        let Wanted { release: Some(release), record, objects, client, .. } = &mut wanted else {
            return Ok((wanted, change));
        };
        let planned = self.removal_of(addon).into_iter().flat_map(|removal| removal.deletions());
        let permitted = Permitted {
            dropped: planned.filter(|it| it.object.as_ref().is_some_and(|id| dropped.contains(id))).collect(),
            foreseen: self.foreseen(addon),
        };
        change = change.max(release.deliver(client, record, objects, &permitted).await.with_context(|| addon.title())?);
        // Helm has not waited for the CRDs among its templates, and this run may remember their kinds as missing.
        client.until_established(crds_in_use(&release.rendering.objects, &Vec::from_iter(&*objects))).await?;
        let kinds = release.kinds();
        change = change.max(wanted.apply(|object| kinds.has_kind_of(object)).await?);
        Ok((wanted, change))
    }

    async fn adopted<'w>(&self, addon: &Addon, wanted: Wanted<'w>) -> Result<Wanted<'w>> {
        let listed = wanted.record.ids();
        let mut wanted = wanted.with_release().await?;
        if let Some(release) = &wanted.release {
            release.ensure_takeover_is_in(self.foreseen(addon))?;
        }
        wanted.adopt().await?;
        wanted.record.details.is_complete &= wanted.record.ids() == listed;
        Ok(wanted)
    }

    /// Its revisions go before the record forgets it. Its objects go with the others that the file no longer has.
    async fn remove_former_release(&self, addon: &Addon, wanted: &Wanted<'_>) -> Result<Effect> {
        let Some(former) = wanted.former.clone() else { return Ok(Effect::None) };
        let revisions = History::read(wanted.client, former.clone()).await?;
        if !revisions.is_of(&wanted.record.inventory().owner) {
            return Ok(Effect::None);
        }
        let planned = Planned::from_iter(self.foreseen(addon));
        anyhow::ensure!(
            revisions.secrets.iter().all(|secret| planned.has(secret)),
            "{former} has to go, which the plan did not show; run the command again"
        );
        self.clients.management.take_lock().await?;
        let deletions = Vec::from_iter(revisions.secrets.iter().map(|secret| Deletion::of(secret, "")));
        inventory::prune(wanted.client, &deletions, Until::Requested).await
    }

    /// All that comes before Helm.
    async fn apply_prerequisites(&self, wanted: &mut Wanted<'_>) -> Result<Effect> {
        let mut change = Effect::None;
        let mut kinds = Default::default();
        if let Some(release) = &wanted.release {
            change = release.apply_prerequisites(wanted.client, &wanted.record).await?;
            kinds = release.kinds();
        }
        change = change.max(wanted.record.issue(&self.clients, Renew::LeavesWhenDue).await?);
        Ok(change.max(wanted.apply(|object| !kinds.has_kind_of(object)).await?))
    }

    async fn prune(&self, addon: &Addon, wanted: Wanted<'_>) -> Result<Effect> {
        let ids = wanted.ids();
        let Wanted { client, mut record, .. } = wanted;
        let dropped = self.dropped(&record, &ids);
        let removal = if dropped.is_empty() { None } else { self.removal_of(addon) };
        let change = match removal {
            Some(removal) => removal.prune(client, &record, |id| dropped.contains(id)).await?,
            None => Effect::None,
        };
        // What the plan did not foresee stays listed, for the next run's plan.
        let planned = Planned::from_iter(removal.into_iter().flat_map(|removal| removal.deletions()));
        let mut stays = ids;
        for live in record.owned(client, &dropped).await? {
            if keeping::may_go(&live) && !planned.has(&live) {
                report::warn(format!("add-on {} no longer has {}; a later run removes it", addon.name, live.id()));
                stays.insert(live.id());
            }
        }
        record.edit_inventory(|inventory| inventory.retain(|id| stays.contains(id)));
        record.details.is_complete = true;
        record.settle(&self.clients).await.map(|()| change)
    }
}
