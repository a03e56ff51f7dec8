//! A chart's hooks, which run one at a time and in Helm's order.

use anyhow::{Context, Result, bail};

use super::{AddonRecord, health, removal::target_of};
use crate::{
    config::install::addons::{Addon, AddonTarget},
    exit::Exit,
    inventory::Until,
    k8s::{Client, Query, Snapshot},
    manifest::{
        Object, ObjectId,
        status::{self, Readiness},
    },
    plan::Deletion,
};

const EVENTS: &str = "helm.sh/hook";
const KEY: &str = "hooks.json";
pub const ON_DELETE: [&str; 2] = ["pre-delete", "post-delete"];

fn lists(hook: &Object, annotation: &str, word: &str) -> bool {
    hook.annotation(annotation).is_some_and(|words| words.split(',').any(|it| it.trim() == word))
}

pub fn is_hook(object: &Object) -> bool {
    object.annotation(EVENTS).is_some()
}

/// Those that run at any of these events, in their order.
pub fn of<'a>(hooks: &'a [Object], events: &[&str]) -> Vec<&'a Object> {
    let mut chosen = Vec::from_iter(hooks.iter().filter(|hook| events.iter().any(|event| lists(hook, EVENTS, event))));
    let weight = |hook: &Object| hook.annotation("helm.sh/hook-weight")?.trim().parse::<i64>().ok();
    chosen.sort_by_key(|hook| (weight(hook).unwrap_or(0), hook.name()));
    chosen
}

/// Running a hook may delete its own object, unless that holds data.
pub fn deletions(hooks: &[&Object], addon: &str, target: AddonTarget) -> Vec<Deletion> {
    let reason = format!("add-on {addon}: it is a hook of the chart");
    let named = hooks.iter().map(|hook| Deletion::named(&hook.id(), &reason).on(target_of(target)));
    named.filter(|deletion| !deletion.holds_data).collect()
}

fn store_id(addon: &str, namespace: &str) -> ObjectId {
    ObjectId::secret(namespace, &format!("ctl-delete-hooks.{addon}"))
}

/// The Secret that keeps the hooks of a removal, as the file no longer has the chart by then.
pub fn store(addon: &Addon, hooks: &[Object]) -> Result<Option<Object>> {
    let (id, hooks) = (store_id(&addon.name, &addon.namespace), of(hooks, &ON_DELETE));
    let mut secret = Object::new("v1", "Secret", &id.namespace, &id.name);
    secret.set_secret_value(KEY, serde_json::to_vec(&hooks)?);
    Ok((!hooks.is_empty()).then_some(secret))
}

pub async fn stored(client: &Client, record: &AddonRecord) -> Result<Vec<Object>> {
    let id = store_id(&record.name, &record.namespace);
    let secret = if record.ids().contains(&id) { client.get(&id).await? } else { None };
    let Some(text) = secret.filter(|secret| record.owns(secret)).and_then(|secret| secret.secret_value(KEY)) else {
        return Ok(Vec::new());
    };
    serde_json::from_slice(&text).with_context(|| format!("cannot read {id}; delete it to do without its hooks"))
}

/// `planned` is what it may delete.
pub async fn run(client: &Client, record: &AddonRecord, hooks: &[&Object], planned: &[Deletion]) -> Result<()> {
    let policy = "helm.sh/hook-delete-policy";
    let delete = async |hook: &Object| {
        let id = hook.id();
        record.prune(client, planned, |live| live.id() == id && is_hook(live), Until::Gone).await?;
        // Or else `get addons` would miss it.
        if client.get_metadata(&id).await?.is_none() {
            record.edit_inventory(|inventory| inventory.retain(|listed| *listed != id));
        }
        anyhow::Ok(())
    };
    for hook in hooks {
        // A Job or a Pod runs only when it is new.
        let runs = hook.is("batch", "Job") || hook.is("", "Pod");
        if runs || hook.annotation(policy).is_none() || lists(hook, policy, "before-hook-creation") {
            delete(hook).await?;
        }
        let mut marked = (*hook).clone();
        record.inventory().owner.mark(&mut marked);
        let conflicts = record.adopt(&[(&marked, client.get_like(hook).await?.as_ref())], |_| false).await?;
        Exit::Hook.unless_none("a hook of the chart cannot run", &conflicts)?;
        record.apply(client, [&marked]).await?;
        let outcome = if runs { until_finished(client, &hook.id()).await } else { Ok(()) };
        if outcome.is_err() && lists(hook, policy, "hook-failed") {
            delete(hook).await?;
            record.save().await?;
        }
        outcome?;
    }
    for hook in hooks.iter().rev().filter(|hook| lists(hook, policy, "hook-succeeded")) {
        delete(hook).await?;
    }
    record.save().await
}

async fn until_finished(client: &Client, id: &ObjectId) -> Result<()> {
    let check = |seen: &Snapshot| {
        let Some(live) = seen.get(id) else { bail!("somebody deleted hook {id} while it ran") };
        let failed = status::condition(live, "Failed").filter(|failed| failed.is_true());
        let obstacle = match status::pod_phase(live).as_str() {
            _ if let Some(failed) = failed => bail!("hook {id}: {failed}; the next run starts it again"),
            _ if id.kind == "Job" => health::obstacle(live),
            "Failed" => bail!("hook {id} failed; the next run starts it again"),
            "Succeeded" => None,
            _ => Some(status::pod_obstacle(live).unwrap_or_else(|| "it has not finished".into())),
        };
        Ok(Readiness::unless(obstacle.map(|obstacle| format!("hook {id}: {obstacle}")).as_slice()))
    };
    client.view([Query::one(id)]).until(check).await
}
