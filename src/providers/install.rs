//! The plan that installs providers.

use std::{
    collections::{BTreeSet, HashSet},
    time::Duration,
};

use anyhow::Result;

use super::{
    MANAGED_LABEL, cert_manager,
    certificates::{self, Renew},
    components::Components,
    inventory::{Entry, Inventory},
    readiness,
    select::{CertManagerWork, Selected, Selection},
    state::{State, Stored},
};
use crate::{
    config::provider::ProviderType,
    k8s::{Change, Client, Difference, Query},
    manifest::{Object, ObjectId},
    plan::{Plan, Step, StepId},
};

const DEFAULT_WAIT: Duration = Duration::from_mins(5);
const INSTALL: &str = "Install";

pub struct Options {
    pub wait: bool,
    pub wait_limit: Option<Duration>,
    /// How long cert-manager may take to accept our objects.
    pub cert_manager_limit: Duration,
}

impl Options {
    pub(super) fn awaiting_cert_manager(&self, step: Step) -> Step {
        step.limit(None, self.cert_manager_limit, "cert-manager.timeout")
    }

    /// Adds a wait for each provider, after all the steps so far.
    pub(super) fn plan_waits<'a>(
        &self,
        plan: &mut Plan<'a>,
        client: &'a Client,
        entries: impl Iterator<Item = &'a Entry>,
    ) {
        let done = plan.ends();
        for entry in entries.filter(|_| self.wait) {
            let step = Step::new("Readiness", format!("Wait for {}", entry.name)).after(done.clone());
            plan.add(
                step.limit(self.wait_limit, DEFAULT_WAIT, "--wait-provider-timeout"),
                readiness::until_ready(client, entry),
            );
        }
    }
}

/// What must exist before the rest of a release can be applied.
pub(super) fn is_definition(object: &Object) -> bool {
    object.is_crd() || object.is("", "Namespace")
}

/// Adds the two steps of builtin certificates around the one that `controllers` adds, and returns the last.
pub(super) fn with_certificates<'a>(
    plan: &mut Plan<'a>,
    client: &'a Client,
    stage: &str,
    components: &'a Components,
    after: StepId,
    controllers: impl FnOnce(&mut Plan<'a>, StepId) -> StepId,
) -> StepId {
    let (entry, Some(requests)) = (&components.entry, &components.certificates) else {
        return controllers(plan, after);
    };
    // First, so that no pod has to wait for its Secret.
    let issue = Step::new(stage, format!("Issue the webhook certificates of {}", entry.name)).after([after]);
    let issued = plan.add(issue, certificates::issue(client, entry, requests, Renew::WhenDue));
    let applied = controllers(plan, issued);
    plan.add(
        Step::new(stage, format!("Inject the CA of {}", entry.name)).after([applied]),
        certificates::inject(client, entry),
    )
}

pub fn plan<'a>(client: &'a Client, selection: &'a Selection, options: &Options) -> Plan<'a> {
    let mut plan = Plan::default();
    let inventory = (!selection.inventory.has_crd())
        .then(|| plan.add(Step::new(INSTALL, "Create the inventory"), Inventory::create_crd(client)));
    let cert_manager = match &selection.cert_manager {
        CertManagerWork::None => None,
        CertManagerWork::Await => Some(plan.add(
            options.awaiting_cert_manager(Step::new(INSTALL, "Wait for cert-manager")),
            cert_manager::until_served(client),
        )),
        CertManagerWork::Install(objects) => {
            let step = Step::new(INSTALL, "Apply cert-manager").details(objects.iter().map(Object::id));
            Some(plan.add(step, apply_missing(client, objects.iter().collect())))
        }
    };
    let (mut core_definitions, mut records, mut core_record) = (None, Vec::new(), None);
    for provider in &selection.providers {
        let (components, entry) = (&provider.components, &provider.components.entry);
        let title = format!("{} {}", entry.name, entry.version);
        let verb = if provider.is_installed { "Check" } else { "Apply" };
        let step = |what: &str, objects: &[&Object]| {
            Step::new(INSTALL, format!("{verb} {title}: {what}")).details(objects.iter().map(|object| object.id()))
        };
        let (definitions, rest): (Vec<_>, Vec<_>) = components.objects.iter().partition(|object| is_definition(object));

        let defined = plan.add(step("namespace and CRDs", &definitions), install(client, provider, definitions));
        let applied = with_certificates(&mut plan, client, INSTALL, components, defined, |plan, earlier| {
            // A controller exits if it starts before core's kinds exist.
            let controllers = step("controllers", &rest).after([earlier]).after(core_definitions).after(cert_manager);
            plan.add(options.awaiting_cert_manager(controllers), install(client, provider, rest))
        });
        let step = Step::new(INSTALL, format!("Record {title}")).after([applied]).after(inventory);
        if entry.kind == ProviderType::Core {
            core_definitions = Some(defined);
            core_record = Some((step, components)).filter(|_| !provider.is_installed);
        } else if !provider.is_installed {
            records.push(plan.add(step, record(client, components)));
        }
    }
    // Last, because the default providers are chosen only while no core is recorded: a rerun must still choose them.
    if let Some((step, components)) = core_record {
        plan.add(step.after(records), record(client, components));
    }
    plan_renewals(&mut plan, client, INSTALL, &selection.renewable);
    options.plan_waits(&mut plan, client, selection.entries());
    plan
}

/// For providers with builtin certificates that this run does not otherwise touch.
pub(super) fn plan_renewals<'a>(plan: &mut Plan<'a>, client: &'a Client, stage: &str, entries: &'a [Entry]) {
    for entry in entries {
        plan.add(
            Step::new(stage, format!("Renew the certificates of {} if due", entry.name)),
            certificates::renew(client, entry, Renew::WhenDue),
        );
    }
}

async fn record(client: &Client, components: &Components) -> Result<Change> {
    let state = State {
        current: Some(components.settings()),
        pending: None,
        builtin_certificates: components.certificates.is_some(),
    };
    state.write(client, &components.entry).await?;
    components.entry.record(client).await
}

/// Of an installed provider, only what has gone missing is applied: changing its settings is an upgrade's job.
async fn install(client: &Client, provider: &Selected, objects: Vec<&Object>) -> Result<Change> {
    if provider.is_installed { apply_missing(client, objects).await } else { client.apply_all(objects).await }
}

pub(super) async fn apply_missing(client: &Client, objects: Vec<&Object>) -> Result<Change> {
    client.apply_all(missing(client, objects).await?).await
}

async fn missing<'a>(client: &Client, mut objects: Vec<&'a Object>) -> Result<Vec<&'a Object>> {
    let queries = objects
        .iter()
        .map(|object| Query::all(object.group(), object.kind()).at(object.api_version()).within(object.namespace()));
    let queries: BTreeSet<Query> = queries.map(|query| query.with_label(MANAGED_LABEL).metadata_only()).collect();
    let seen = client.snapshot(&Vec::from_iter(queries)).await?;
    let present: HashSet<ObjectId> = seen.all().map(Object::id).collect();
    // A kind that we took for namespaced may not be.
    objects.retain(|object| {
        !present.contains(&object.id()) && !present.contains(&ObjectId { namespace: String::new(), ..object.id() })
    });
    Ok(objects)
}

/// What [`plan`] would change, our own bookkeeping aside.
pub async fn differences(client: &Client, selection: &Selection) -> Result<Vec<Difference>> {
    let mut changed = match &selection.cert_manager {
        CertManagerWork::Install(objects) => missing(client, objects.iter().collect()).await?,
        _ => Vec::new(),
    };
    let mut records = Vec::new();
    for Selected { components, is_installed } in &selection.providers {
        let objects = components.objects.iter().collect();
        changed.extend(if *is_installed { missing(client, objects).await? } else { objects });
        records.extend((!is_installed).then(|| components.entry.to_object()));
    }
    client.differences(changed.into_iter().chain(&records)).await
}
