//! `state rekey`, for one cluster, a fleet, or all that is below a prefix.

use anyhow::Result;

use crate::{
    config::install::{InstallConfig, state::BucketUrl},
    exit::{Exit, OrExit},
    management::{
        self, PlaneSelection,
        state::{self, place, rekey::Rekey},
    },
    operation::{
        Ask, Change, ClusterSelector, Operation, StateFlags,
        fleet::{self, FleetSelector, ResultWords},
    },
    plan::{Mode, Step, Target},
    report::{self, count},
    storage::{
        Bucket,
        encryption::{self, Keys, NEW_PASSPHRASE, Protection},
    },
};

pub async fn run(clusters: &FleetSelector, operation: &Operation) -> Result<()> {
    fleet::for_each(clusters, ResultWords { changed: "rekeyed", unchanged: "unchanged" }, operation, one).await?;
    if operation.engine.changed_anything() {
        report::info("Give every runner the new key. Backups stay encrypted with the key that they were made with.");
        if !clusters.files.paths.is_empty() {
            report::info(
                "For the states of clusters that no file describes, run this with `--state PREFIX` and no -f.",
            );
        }
    }
    Ok(())
}

/// The flags or the new passphrase say it, or else the file. They must not differ, or the next run would undo this one.
fn target(flags: &StateFlags, config: Option<&InstallConfig>) -> Result<Protection> {
    let in_file = config.and_then(|config| Some((&config.file, &config.state.as_ref()?.encryption)));
    let in_file = in_file.filter(|(_, encryption)| !encryption.is_open());
    let asked = flags.encryption().or_else(|| in_file.map(|(_, encryption)| encryption.clone()));
    let target = match (encryption::new_passphrase()?, asked) {
        (Some(_), _) if flags.encryption().is_some() => {
            return Err(Exit::Usage.error(format!("give either {NEW_PASSPHRASE} or the flag, not both")));
        }
        (Some(passphrase), _) => Protection::Passphrase(passphrase),
        (None, Some(asked)) => Keys::default().protection(&asked, &[])?,
        (None, None) => {
            let ways = "give --recipient, or list `state.recipients` in the file";
            return Err(Exit::Usage.error(format!("say which key is the new one: set {NEW_PASSPHRASE}, {ways}")));
        }
    };
    if let Some((file, written)) = in_file {
        let of_file = Keys::default().protection(written, &[])?;
        if (of_file.recipients(), of_file.suffix()) != (target.recipients(), target.suffix()) {
            let file = file.display();
            return Err(Exit::Invalid.error(format!(
                "{file}: state: it asks for other keys, to which the next run would go back; edit `recipients` or `unencrypted` first"
            )));
        }
    }
    // That refuses a mix of classic and post-quantum keys before the first write.
    if matches!(target, Protection::Recipients(_)) {
        target.encryptor().or_exit(Exit::Invalid)?;
    }
    Ok(target)
}

async fn one(cluster: &ClusterSelector, operation: &Operation) -> Result<()> {
    if !cluster.is_given() {
        return Err(PlaneSelection::unnamed());
    }
    let config = operation.config_of_existing(cluster.file.as_deref()).await?;
    let target = target(&cluster.location.state, config.as_ref())?;
    let name = cluster.name.as_deref().or(config.as_ref().map(|config| config.name.as_str()));
    let url = operation.locate_state(&cluster.location, name, config.as_ref()).await?;
    let url = url.ok_or_else(|| Exit::Invalid.error("the cluster has no remote state; give its URL with --state"))?;

    let mut places = operation.run_without_a_step(place::all_below(&url)).await?;
    places.retain(|place| name.is_none() || *place == url);
    if places.is_empty() {
        return Err(Exit::Invalid.error(format!("{url} holds no state; check it")));
    }
    operation.outcome.field("states", Vec::from_iter(places.iter().map(ToString::to_string)));
    // One state's failure must not leave the others to the old key.
    let mut results = Vec::new();
    for place in &places {
        results.push(locked(place, &target, operation).await);
    }
    fleet::last_failure(results)
}

async fn locked(url: &BucketUrl, target: &Protection, operation: &Operation) -> Result<()> {
    let bucket = Bucket::open(url)?;
    if operation.mode == Mode::Preview {
        return rekey(&bucket, target, operation).await;
    }
    let step = Step::new(management::STAGE, format!("Lock the state in {url}")).on(Target::Host);
    let take = state::take_lock(&bucket, &operation.lock_options, operation.engine.aborter());
    let (lock, mut renewal) = operation.engine.perform(step.extended_by(operation.lock_options.patience), take).await?;
    let outcome = rekey(&bucket, target, operation).await;
    renewal.shutdown().await;
    outcome
        .and(operation.engine.clean_up(Step::new("Finish", "Release the lock").on(Target::Host), lock.release()).await)
}

async fn rekey(bucket: &Bucket, target: &Protection, operation: &Operation) -> Result<()> {
    let url = &bucket.url;
    let keys = Keys::from_environment()?;
    let rekey = operation.check_input("Read the kept versions", Rekey::prepare(bucket, &keys, target)).await?;
    let versions = count(rekey.pending(), "version");
    operation.outcome.add_to_headline((rekey.pending() > 0).then(|| versions.clone()));
    let verdict = format!("Rekeyed {versions} of {url}.");
    operation.carry_out(Change::new(rekey.plan()).asking(url.to_string(), Ask::Never).ending_with(verdict)).await?;
    let consequence = "these older versions keep their key; run this again with that key, or delete their folders";
    Exit::Invalid.fail_if_any(consequence, &rekey.unreadable)
}
