//! Ends a wait when the cloud refuses something that no retry mends, such as a wrong password.
//!
//! A provider retries these as it does any error, so only its words tell them apart. The platform's data file lists those.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;
use tokio::time::sleep;

use super::Provision;
use crate::{
    capi,
    cluster::rollout,
    config::platform::KnownError,
    exit::Exit,
    inventory::{self, Until},
    k8s::{Query, Snapshot, members},
    management::{Management, logs},
    manifest::{Object, ObjectId},
    plan::Deletion,
    platforms::INFRASTRUCTURE_GROUP,
    report,
};

const PAUSE: Duration = Duration::from_secs(4);
/// How long a provider has to try again, once it has been asked to.
const SECOND_CHANCE: Duration = Duration::from_secs(12);
const RETRY: &str = "ctl.cluster.x-k8s.io/retry";

struct Refusal<'a> {
    known: &'a KnownError,
    words: String,
    /// For an event or a log line, which stay when the error has gone: what tells one occurrence from the next.
    occurrence: Option<String>,
}

fn known_errors(management: &Management) -> &[KnownError] {
    management.config().map_or(&[], |config| &config.mapping.errors)
}

/// The control plane's machines that have no server. Their provider waits for them, and so would replace none.
pub async fn unstarted(management: &Management) -> Result<Vec<Deletion>> {
    let query = members(&management.cluster, "Machine");
    let machines = management.client().list(&query).await?;
    let deletion =
        |machine: &Object| Deletion::of(machine, "it has never started").noting("if the file now asks for another");
    Ok(machines.iter().filter(|machine| has_no_server(machine)).map(deletion).collect())
}

fn has_no_server(machine: &Object) -> bool {
    let is_managed = machine.owners().any(|owner| owner.kind == "KubeadmControlPlane");
    let machine = capi::Machine::of(machine);
    is_managed && machine.spec.provider_id.is_none() && machine.node().is_none() && !machine.is_deleting()
}

impl Provision<'_> {
    pub(super) async fn unless_refused<T>(&self, exit: Exit, work: impl Future<Output = Result<T>>) -> Result<T> {
        if known_errors(self.management).is_empty() && self.unstarted.is_empty() {
            return work.await;
        }
        tokio::select! {
            outcome = work => outcome,
            refusal = self.until_refused() => {
                Err(exit.error(format!("{}\nTo mend it, {}.", refusal.words, refusal.known.remedy)))
            }
        }
    }

    async fn until_refused(&self) -> Refusal<'_> {
        loop {
            sleep(PAUSE).await;
            match self.confirmed_refusal().await {
                Ok(Some(refusal)) => return refusal,
                Ok(None) => {}
                // The wait itself reports what is wrong with the plane.
                Err(error) => report::debug(format!("cannot look for the provider's errors: {error:#}")),
            }
        }
    }

    async fn confirmed_refusal(&self) -> Result<Option<Refusal<'_>>> {
        let objects = self.unready_objects().await?;
        let earlier = self.refusals_of(&objects).await?;
        if earlier.is_empty() {
            return Ok(None);
        }
        // The cause may have been mended since, and the provider's next try be many minutes away.

        for object in objects.iter().filter(|object| object.group() != capi::GROUP) {
            self.management.client().annotate(&object.id(), RETRY, jiff::Timestamp::now()).await?;
        }
        sleep(SECOND_CHANCE).await;
        let has_recurred = |refusal: &Refusal<'_>| {
            earlier.iter().any(|it| std::ptr::eq(it.known, refusal.known))
                && (refusal.occurrence.is_none() || earlier.iter().all(|it| it.occurrence != refusal.occurrence))
        };
        Ok(self.refusals_of(&self.unready_objects().await?).await?.into_iter().find(has_recurred))
    }

    /// The provider's objects that are not ready, and then their Machines. Those about to be replaced are left out.
    async fn unready_objects(&self) -> Result<Vec<Object>> {
        let client = self.management.client();
        let id = &self.management.cluster;
        let expected = self.expected()?;
        let Some(cluster) = client.get(id).await? else { return Ok(Vec::new()) };
        let seen = client.snapshot(&expected.queries(&cluster)).await?;
        self.replace_unstarted(&seen).await?;
        if known_errors(self.management).is_empty() {
            return Ok(Vec::new());
        }

        // A user who is confined to a namespace may not find out which kinds there are.
        let kinds = client.listable(|group| group == INFRASTRUCTURE_GROUP).await.unwrap_or_default();
        let kinds = kinds.iter().filter(|kind| kind.namespaced && !kind.kind.ends_with("Template"));
        let of_kinds = kinds.map(|kind| kind.query().within(&id.namespace).labelled(capi::CLUSTER_NAME, &id.name));
        let referents = [capi::infrastructure_of(&cluster), capi::control_plane_of(&cluster)];
        let queries = Vec::from_iter(referents.iter().flatten().map(Query::one).chain(of_kinds));
        let of_provider = client.snapshot(&queries).await?;

        let machines = seen.of_kind("Machine").chain(seen.of_kind("MachinePool"));
        let (unready, settled): (Vec<_>, Vec<_>) =
            machines.partition(|machine| expected.awaits(machine, &cluster, &seen));
        let is_ready =
            |object: &Object| object.flag("/status/ready") || object.flag("/status/initialization/provisioned");
        let counts = |object: &&Object| {
            !is_ready(object)
                && !object.is_deleting()
                && !object.kind().starts_with("Kubeadm")
                && settled.iter().all(|machine| machine.name() != object.name())
        };
        Ok(of_provider.all().filter(counts).chain(unready).cloned().collect())
    }

    async fn replace_unstarted(&self, seen: &Snapshot) -> Result<()> {
        let is_due = |planned: &&Deletion| {
            let live = seen.of_kind("Machine").find(|machine| planned.is_of(machine));
            live.is_some_and(|machine| has_no_server(machine) && rollout::is_outdated(machine, seen))
        };
        let due = Vec::from_iter(self.unstarted.iter().filter(is_due).cloned());
        inventory::prune(self.management.client(), &due, Until::Requested).await.map(drop)
    }

    /// From the objects' conditions, their events, and the provider's log.
    async fn refusals_of(&self, objects: &[Object]) -> Result<Vec<Refusal<'_>>> {
        let management = self.management;
        let mut said = Vec::new();
        let ObjectId { namespace, .. } = &management.cluster;
        if objects.is_empty() {
            return Ok(Vec::new());
        }
        for object in objects {
            let blocking = capi::conditions(object).filter(capi::is_blocking);
            said.extend(blocking.map(|condition| (format!("{}: {condition}", object.id()), None)));
        }
        let events = management.client().list(&Query::all("", "Event").within(namespace)).await.unwrap_or_default();
        for event in events.iter().filter(|event| event["type"] == "Warning") {
            let about = objects.iter().find(|object| object.uid() == event.text("/involvedObject/uid"));
            let occurrence = Some(event.resource_version().to_owned());
            said.extend(about.map(|object| (format!("{}: {}", object.id(), event.text("/message")), occurrence)));
        }
        let names = BTreeSet::from_iter(objects.iter().map(|object| format!("{namespace}/{}", object.name())));
        let provider = format!("infrastructure-{}", management.metadata.platform);
        for log in logs::of_provider(management, &provider).await.unwrap_or_default() {
            said.extend(
                log.errors(&names).map(|(line, error)| (format!("{provider} logged: {error}"), Some(line.into()))),
            );
        }
        let recognise = |(words, occurrence): (String, Option<String>)| {
            let words = Vec::from_iter(words.split_whitespace()).join(" ");
            let known = known_errors(management).iter().find(|known| known.says.is_in(&words))?;
            Some(Refusal { known, words: logs::quote(&words), occurrence })
        };
        Ok(said.into_iter().filter_map(recognise).collect())
    }
}
