//! `init`, `upgrade` and `delete`: changing the providers of a management cluster.

pub mod delete;
mod embedded;
pub mod init;
pub mod planes;
pub mod upgrade;

use std::time::Duration;

use anyhow::Result;

use crate::{
    management::Plane,
    operation::{Change, Operation},
    plan::{Mode, Plan, Step},
    providers::{
        install::{self, Options},
        inventory::{Entry, ProviderList},
        select::{self, Requested, Selection},
        setup::Setup,
    },
    repository::Sources,
    text::table,
};

/// Whether to wait for the providers, and how long for each.
#[derive(Clone, Copy)]
pub struct Waiting {
    pub waits: bool,
    pub limit: Option<Duration>,
}

impl Waiting {
    pub fn options(self, sources: &Sources) -> Options {
        Options { wait: self.waits, wait_limit: self.limit, cert_manager_limit: sources.config.cert_manager.timeout }
    }
}

/// What it takes to give a plane the providers of another, for a pivot or a restore.
pub struct Installation<'a> {
    plane: &'a Plane,
    selection: Selection,
    entries: Vec<Entry>,
    options: Options,
}

impl<'a> Installation<'a> {
    pub async fn like(setups: &[Setup], plane: &'a Plane, sources: &Sources, operation: &Operation) -> Result<Self> {
        operation.guard_providers(&plane.client).await?;
        let select = async {
            let requested = Requested::like(setups, &ProviderList::read(&plane.client).await?)?;
            select::select(&plane.client, &requested, sources).await
        };
        let selection = operation.check("Read and check the providers", select).await?;
        let entries = selection.entries().cloned().collect();
        Ok(Self { plane, selection, entries, options: Waiting { waits: true, limit: None }.options(sources) })
    }

    /// It ends once they are ready.
    pub fn plan(&self) -> Plan<'_> {
        let client = &self.plane.client;
        let mut plan = install::plan(client, &self.selection, &self.options);
        self.options.plan_waits(&mut plan, client, &self.entries);
        // The client may have found these kinds missing earlier.
        let objects = self.selection.providers.iter().flat_map(|provider| &provider.components.objects);
        let crds = objects.filter(|object| object.is_crd());
        plan.then(Step::new("Readiness", "Wait for the providers' kinds"), client.until_established(crds));
        plan
    }
}

pub fn provider_table(entries: &[Entry]) -> String {
    let row = |entry: &Entry| [&entry.name, &entry.namespace, entry.kind.as_str(), &entry.version].map(str::to_owned);
    table(["NAME", "NAMESPACE", "TYPE", "VERSION"], entries.iter().map(row))
}

/// Sorts them, and puts them into the outcome.
pub(super) fn record<'a>(entries: impl Iterator<Item = &'a Entry>, operation: &Operation) -> Vec<Entry> {
    let mut entries: Vec<Entry> = entries.cloned().collect();
    entries.sort();
    operation.outcome.field("providers", &entries);
    entries
}

/// Carries out a change that installs or updates these providers, and waits for them.
async fn carry_out<'a>(
    mut change: Change<'a>,
    plane: &'a Plane,
    entries: &'a [Entry],
    options: &Options,
    operation: &Operation,
) -> Result<()> {
    match plane.isolated() {
        Some(isolated) => isolated.plan_controllers(&mut change.plan, &plane.client, entries, Some(options)),
        None => options.plan_waits(&mut change.plan, &plane.client, entries),
    }
    operation.carry_out(change).await?;
    if operation.mode == Mode::Preview {
        return Ok(());
    }
    if entries.is_empty() {
        operation.outcome.summary("No provider had to change.");
        return Ok(());
    }
    let state = if options.wait { "ready" } else { "installed, and may still be starting" };
    let remark = if operation.engine.changed_anything() { "" } else { "; nothing had to change" };
    operation.outcome.summary(provider_table(entries));
    operation.outcome.summary(format!("The providers are {state}{remark}."));
    Ok(())
}
