//! What `backup` in an install-config asks for: a backup before each disruptive change, and a word about an old one.

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Place, STAGE,
    create::{self, Destination, Snapshots},
    identity, subject_of,
};
use crate::{
    cluster::{
        ClusterRecord,
        credentials::secret_id,
        status::{Finding, Part},
    },
    config::install::backup,
    exit::Exit,
    k8s::Effect,
    management::Management,
    operation::Operation,
    plan::{Deletion, Plan, Step, Target},
    report,
    text::age,
};

const REMEDY: &str = "to go on without a backup, pass --skip-check backup";

/// Adds the step that makes it.
pub fn plan<'p>(plan: &mut Plan<'p>, settings: &backup::Backup, management: &'p Management, operation: &'p Operation) {
    let outdated = settings.keep.map(|keep| {
        Deletion::described(format!("the cluster's backups beyond the newest {keep}"), "of backup.keep")
            .on(Target::Host)
    });
    let step = Step::new(STAGE, "Back up the cluster").on(Target::Host).details([&settings.to]);
    plan.then(step.deleting(&outdated).without_limit(), async {
        let failed = |error| Exit::of(&error).error(format!("the cluster was not changed: {error:#}; {REMEDY}"));
        Box::pin(make(management, operation)).await.map_err(failed)
    });
}

async fn make(management: &Management, operation: &Operation) -> Result<Effect> {
    let destination = Destination::new(None, None, None, management.config())?;
    let backup = create::of_cluster(management, Snapshots::All, operation).await?;
    if !backup.lacking().is_empty() {
        return Err(Exit::Machine.error("its etcd gives no snapshot"));
    }
    let (plan, place) = destination.plan(&backup, Some(&management.cluster), operation).await?;
    operation.engine.run(plan).await?;
    report::info(format!("The cluster is backed up in {place}."));
    operation.outcome.field("backup", place.to_string());
    Ok(Effect::Changed)
}

/// When the newest whole backup of this very cluster was made.
async fn newest(settings: &backup::Backup, management: &Management) -> Result<Option<Timestamp>> {
    let place: Place = settings.to.parse().map_err(anyhow::Error::msg)?;
    if place.is_missing_folder() {
        return Ok(None);
    }
    let subject = subject_of(Some(&management.cluster), None);
    // A cluster on this host is backed up without its objects.
    let own = match management.platform().runs_on_this_host() {
        true => Some(identity(None, &management.plane.identity().await?.unwrap_or_default())),
        false => {
            management.client().get(&secret_id(&management.cluster, "ca")).await?.map(|it| identity(Some(&it), ""))
        }
    };
    let labels = place.list().await?.into_iter().map(|backup| backup.label);
    let is_own = |found: &Option<String>| found.is_none() || own.is_none() || *found == own;
    Ok(labels
        .filter(|label| label.of == subject && label.complete && is_own(&label.identity))
        .map(|label| label.created)
        .max())
}

pub async fn finding(management: &Management) -> Finding {
    let Some(config) = management.config() else {
        return match ClusterRecord::open(management.client(), &management.cluster).await {
            Ok(record) if record.state().has_backup_max_age => {
                Finding::unseen(Part::Backup, "only the install-config says where the backups are; pass -f")
            }
            Ok(_) => Finding::new(Part::Backup, "the cluster has no record of a limit on its age"),
            Err(error) => Finding::unseen(Part::Backup, error),
        };
    };
    let Some(settings) = &config.backup else {
        return Finding::new(Part::Backup, "the install-config asks for none");
    };
    let newest = match newest(settings, management).await {
        Ok(newest) => newest,
        Err(error) => return Finding::unseen(Part::Backup, error),
    };
    let summary = newest.map_or("there is none".into(), |created| format!("the newest is {} old", age(created)));
    let is_too_old =
        |limit| newest.is_none_or(|created| created.duration_until(Timestamp::now()).unsigned_abs() > limit);
    let problem = format!("{} has none within backup.maxAge; run `ctl backup create`", settings.to);
    Finding::new(Part::Backup, summary).with_problems(settings.max_age.is_some_and(is_too_old).then_some(problem))
}
