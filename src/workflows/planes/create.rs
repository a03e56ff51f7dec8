//! `plane create`: an API server in one namespace, and then its providers.

use anyhow::Result;

use crate::{
    management::{
        Plane,
        isolated::{self, Isolated, PlaneCreation, Settings},
    },
    operation::{Change, Operation},
    plan::{Mode, Plan, Step},
    providers::{
        self,
        install::{self, Options},
        inventory::Entry,
        select::{self, Requested, Selection},
    },
    report,
    workflows::providers::{Waiting, provider_table, record},
};

pub async fn run(
    name: &str,
    settings: &Settings,
    requested: Requested,
    waiting: Waiting,
    operation: &Operation,
) -> Result<()> {
    let sources = operation.sources().await?;
    let requested = requested.within(sources.bundle());
    let host = operation.host_of_planes().await?;
    report::info(format!("Host: {}", host.describe()));
    operation.guard(&host.client, isolated::lock(&host.client, name, &operation.lock_options)).await?;
    let creation =
        operation.check("Check the host", PlaneCreation::check(&host.client, name, settings, &sources)).await?;
    let options = waiting.options(&sources);

    // Before any write. A plane that does not answer is about to be mended, and is checked after that.
    let check = async {
        match creation.plane.open().await {
            Ok(plane) => select::select(&plane.client, &requested, &sources).await.map(Some),
            Err(_) if creation.plane.has_run() => select::releases(&requested, &sources).await.map(|_| None),
            Err(_) => select::for_new_plane(&requested, &sources).await.map(Some),
        }
    };
    let selection = operation.check_input("Read and check the providers", check).await?;
    if operation.mode == Mode::Preview {
        let entries = record(selection.iter().flat_map(Selection::entries), operation);
        let mut plan = creation.plan();
        if let Some(selection) = &selection {
            plan.append(providers_plan(&creation.plane, &host, selection, &entries, &options));
        }
        return operation.carry_out(Change::new(plan)).await;
    }

    let outcome = async {
        operation.engine.run(creation.plan()).await?;
        let enter = async {
            let isolated = Isolated::require(&host.client, name).await?;
            let plane = isolated.open().await?;
            plane.client.guard_with(providers::lock(&plane.client, &operation.lock_options)).await?;
            Ok((select::select(&plane.client, &requested, &sources).await?, isolated, plane))
        };
        let step = Step::new("Install", "Reach the plane and read its providers");
        let (selection, isolated, plane) =
            operation.engine.perform(step.extended_by(operation.lock_options.patience), enter).await?;
        let entries = record(selection.entries(), operation);
        let outcome = operation.engine.run(providers_plan(&isolated, &plane, &selection, &entries, &options)).await;
        plane.client.release_lock().await;
        outcome.map(|()| (isolated, entries))
    };
    let outcome = outcome.await;
    operation.record_timings();
    let (isolated, entries) = outcome?;
    operation.outcome.field(
        "plane",
        serde_json::json!({"name": name, "namespace": isolated.namespace.name(), "endpoint": isolated.endpoint()}),
    );
    operation.outcome.summary(provider_table(&entries));
    operation.outcome.summary(format!(
        "Plane {name} is {} in namespace {}. To use it:\n  ctl provision -f install-config.yaml --plane {name}",
        if options.wait { "ready" } else { "starting" },
        isolated.namespace.name()
    ));
    Ok(())
}

fn providers_plan<'a>(
    isolated: &'a Isolated,
    plane: &'a Plane,
    selection: &'a Selection,
    entries: &'a [Entry],
    options: &Options,
) -> Plan<'a> {
    let mut plan = install::plan(&plane.client, selection, options);
    plan.add(Step::new("Install", "Mark the plane as isolated"), isolated.sign(&plane.client));
    isolated.plan_controllers(&mut plan, &plane.client, entries, Some(options));
    plan
}
