//! The plan that installs providers.

use std::time::Duration;

use anyhow::Result;

use super::{
    cert_manager, certificates,
    components::Components,
    inventory::{Entry, ProviderList},
    readiness,
    select::{CertManagerWork, Selection},
    service_operator,
    state::{State, Stored},
    watched,
};
use crate::{
    certificates::Renew,
    config::provider::ProviderType,
    k8s::{Client, Difference, Effect, crds_in_use},
    manifest::Object,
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

    pub fn wait_for(&self, entry: &Entry) -> Step {
        Step::new("Readiness", format!("Wait for {}", entry.name)).limit(
            self.wait_limit,
            DEFAULT_WAIT,
            "--wait-provider-timeout",
        )
    }

    /// Adds a wait for each provider, after all the steps so far.
    pub fn plan_waits<'a>(&self, plan: &mut Plan<'a>, client: &'a Client, entries: &'a [Entry]) {
        let done = plan.ends();
        if self.wait {
            for entry in entries.iter() {
                plan.add(self.wait_for(entry).after(done.clone()), readiness::until_ready(client, entry));
            }
        }
    }
}

/// What must exist before the rest of a release can be applied.
pub(super) fn is_definition(object: &Object) -> bool {
    object.is_crd() || object.is("", "Namespace")
}

/// What needs only its namespace, and does nothing until a controller uses it.
fn is_setting(object: &Object) -> bool {
    object.group() == "rbac.authorization.k8s.io"
        || ["ServiceAccount", "ConfigMap", "Secret", "Service"].iter().any(|kind| object.is("", kind))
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
    let entry = &components.entry;
    let Some(requests) = &components.certificates else {
        return controllers(plan, after);
    };
    // First, so that no pod has to wait for its Secret.
    let issue = Step::new(stage, format!("Issue the webhook certificates of {}", entry.name)).after([after]);
    let issued = plan.add(issue, certificates::issue(client, entry, requests, Renew::WhenDue));
    let applied = controllers(plan, issued);
    plan.add(Step::new(stage, format!("Inject the CA of {}", entry.name)).after([applied]), async move {
        let change = certificates::inject(client, entry).await?;
        if !components.objects.iter().any(service_operator::is) {
            return Ok(change);
        }
        service_operator::until_it_has_installed(client, &components.objects).await?;
        Ok(change.max(certificates::inject(client, entry).await?))
    })
}

pub fn plan<'a>(client: &'a Client, selection: &'a Selection, options: &Options) -> Plan<'a> {
    let mut plan = Plan::default();
    let inventory = (!selection.inventory.has_crd)
        .then(|| plan.add(Step::new(INSTALL, "Create the inventory"), ProviderList::create_crd(client)));
    let cert_manager = match &selection.cert_manager {
        CertManagerWork::None => None,
        CertManagerWork::Await => Some(plan.add(
            options.awaiting_cert_manager(Step::new(INSTALL, "Wait for cert-manager")),
            cert_manager::until_served(client),
        )),
        CertManagerWork::Install(objects) => {
            let step = Step::new(INSTALL, "Apply cert-manager").details(objects.iter().map(Object::id));
            Some(plan.add(step, async move {
                let change = client.apply_all(objects).await?;
                cert_manager::until_served(client).await.map(|()| change)
            }))
        }
    };
    let mut core_definitions = None;
    let mut records = Vec::new();
    let mut core_record = None;
    for provider in &selection.providers {
        let components = &provider.components;
        let entry = &provider.components.entry;
        let title = format!("{} {}", entry.name, entry.version);
        let verb = if provider.is_installed { "Restore what is missing of" } else { "Apply" };
        let step = |what: &str, objects: &[&Object]| {
            Step::new(INSTALL, format!("{verb} {title}: {what}")).details(objects.iter().map(|object| object.id()))
        };
        let (definitions, rest): (Vec<_>, Vec<_>) =
            components.objects.iter().partition(|object| is_definition(object) || is_setting(object));

        let stand_ins = watched::crds(entry).unwrap_or_default();
        let define = step("namespace, rights and CRDs", &[&definitions[..], &Vec::from_iter(&stand_ins)].concat());
        let defined = plan.add(define, async move {
            let (crds, small): (Vec<_>, Vec<_>) = definitions.into_iter().partition(|object| object.is_crd());
            // These go first, because every request is slow once the server is busy with new CRDs.
            let change = client.apply_all(small).await?;
            anyhow::Ok(change.max(client.apply_all(crds).await?).max(watched::supply(client, entry).await?))
        });
        let applied = with_certificates(&mut plan, client, INSTALL, components, defined, |plan, earlier| {
            // A controller exits if it starts before core's kinds exist.
            let controllers = step("controllers", &rest).after([earlier]).after(core_definitions).after(cert_manager);
            plan.add(options.awaiting_cert_manager(controllers), async move {
                let save = async {
                    if provider.is_installed {
                        return Ok(());
                    }
                    state_of(components).write(client, entry).await
                };
                anyhow::Ok(tokio::try_join!(apply_rest(client, &components.objects, rest), save)?.0)
            })
        });
        let step = Step::new(INSTALL, format!("Record {title}")).after([applied]).after(inventory);
        if entry.kind == ProviderType::Core {
            core_definitions = Some(defined);
            core_record = if provider.is_installed { None } else { Some((step, entry)) };
        } else if !provider.is_installed {
            records.push(plan.add(step, entry.record(client)));
        }
    }
    // Last, because the default providers are chosen only while no core is recorded: a rerun must still choose them.
    if let Some((step, entry)) = core_record {
        plan.add(step.after(records), entry.record(client));
    }
    plan_renewals(&mut plan, client, INSTALL, &selection.renewable);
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

fn state_of(components: &Components) -> State {
    State {
        current: Some(components.settings()),
        pending: None,
        builtin_certificates: components.certificates.is_some(),
        keeps_text: components.keeps_text,
    }
}

/// Applies what follows a release's CRDs, once those that it has instances of are established.
async fn apply_rest(client: &Client, all: &[Object], rest: Vec<&Object>) -> Result<Effect> {
    client.until_established(crds_in_use(all, &rest)).await?;
    client.apply_all(rest).await
}

/// What [`plan`] would change, our own bookkeeping aside.
pub async fn differences(client: &Client, selection: &Selection) -> Result<Vec<Difference>> {
    let cert_manager = if let CertManagerWork::Install(objects) = &selection.cert_manager { &objects[..] } else { &[] };
    let changed =
        cert_manager.iter().chain(selection.providers.iter().flat_map(|provider| &provider.components.objects));
    let new = selection.providers.iter().filter(|provider| !provider.is_installed);
    let records: Vec<Object> = new.map(|provider| provider.components.entry.to_object()).collect();
    client.differences(changed.chain(&records)).await
}
