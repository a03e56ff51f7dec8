//! The verbs of `plane` that concern isolated planes.

use anyhow::Result;
use serde::Serialize;

use super::{Context, context::requests, get::provider_table, init};
use crate::{
    capi,
    cli::PlaneCreate,
    exit::Exit,
    k8s::Snapshot,
    management::{
        Plane,
        isolated::{self, Isolated, PlaneCreation, Settings},
    },
    manifest::status,
    plan::{Plan, Step},
    providers::{
        self,
        cert_manager::Mode,
        install::{self, Options},
        inventory::Entry,
        select::{self, Requested, Selection},
    },
    report,
    ui::{Reply, age, table},
};

pub async fn host(context: &Context<'_>) -> Result<Plane> {
    if context.global.plane.is_some() {
        return Err(
            Exit::Usage.error("this command works on the host; name the plane as its argument, not with --plane")
        );
    }
    context.reach().await
}

pub async fn create(arguments: &PlaneCreate, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let name = &arguments.name;
    let (named, declined) = requests(&arguments.providers)?;
    let sources = context.sources().await?;
    let requested =
        Requested { declined, cert_manager: Some(Mode::Builtin), ..Requested::exactly(named) }.within(sources.bundle());
    let host = host(context).await?;
    report::info(format!("Host: {}", host.describe()));
    context.guard(&host.client, isolated::lock(&host.client, name, &context.lock_options)).await?;
    let settings = Settings {
        version: arguments.kubernetes_version.clone(),
        service_type: arguments.service_type,
        address: arguments.address.clone(),
        storage_class: arguments.storage_class.clone(),
        host_path: arguments.host_path.clone(),
    };
    let creation =
        context.check("Check the host", PlaneCreation::check(&host.client, name, &settings, &sources)).await?;
    let options = init::options(&arguments.waiting, &sources);

    // Before any write. A plane that does not answer is about to be mended, and is checked after that.
    let check = async {
        match creation.plane.open().await {
            Ok(plane) => select::select(&plane.client, &requested, &sources).await.map(Some),
            Err(_) if creation.plane.has_run() => select::releases(&requested, &sources).await.map(|_| None),
            Err(_) => select::for_new_plane(&requested, &sources).await.map(Some),
        }
    };
    let selection = context.check_input("Read and check the providers", check).await?;
    if arguments.dry_run {
        let entries = init::list(selection.iter().flat_map(Selection::entries), reply);
        let mut plan = creation.plan();
        if let Some(selection) = &selection {
            plan.append(providers_plan(&creation.plane, &host, selection, &entries, &options));
        }
        return context.carry_out(plan, "", reply).await;
    }

    let outcome = async {
        context.engine.run(creation.plan()).await?;
        let enter = async {
            let isolated = Isolated::require(&host.client, name).await?;
            let plane = isolated.open().await?;
            plane.client.guard_with(providers::lock(&plane.client, &context.lock_options)).await?;
            Ok((select::select(&plane.client, &requested, &sources).await?, isolated, plane))
        };
        let step = Step::new("Install", "Reach the plane and read its providers");
        let (selection, isolated, plane) =
            context.engine.perform(step.extended_by(context.lock_options.patience), enter).await?;
        let entries = init::list(selection.entries(), reply);
        let outcome = context.engine.run(providers_plan(&isolated, &plane, &selection, &entries, &options)).await;
        plane.client.release_lock().await;
        outcome.map(|()| (isolated, entries))
    };
    let outcome = outcome.await;
    reply.timings(&context.engine);
    let (isolated, entries) = outcome?;
    reply.field(
        "plane",
        serde_json::json!({"name": name, "namespace": isolated.namespace.name(), "endpoint": isolated.endpoint()}),
    );
    reply.summary(provider_table(&entries));
    reply.summary(format!(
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    name: String,
    namespace: String,
    state: &'static str,
    endpoint: Option<String>,
    /// Each controller's image.
    images: Vec<String>,
    created: Option<jiff::Timestamp>,
}

fn summarise(plane: &Isolated, deployments: &Snapshot) -> Summary {
    let state = match deployments.all().find_map(status::rollout_obstacle) {
        _ if plane.is_deleting() => "Deleting",
        _ if !plane.has_run() || deployments.all().count() < 2 => "Unfinished",
        Some(_) => "Degraded",
        None => "Ready",
    };
    let controllers = deployments.all().filter(|deployment| deployment.label(capi::CLUSTER_NAME).is_none());
    Summary {
        name: plane.name.clone(),
        namespace: plane.namespace.name().into(),
        state,
        endpoint: plane.endpoint(),
        images: controllers.flat_map(providers::images::of).collect(),
        created: plane.namespace.created(),
    }
}

pub async fn list(context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = host(context).await?.client;
    let read = async {
        let mut summaries = Vec::new();
        for plane in Isolated::list(&client).await? {
            let server = plane.server.as_ref().map(|server| server.members("apps", "Deployment"));
            let queries = Vec::from_iter(server.into_iter().chain([plane.copies("apps", "Deployment")]));
            summaries.push(summarise(&plane, &client.snapshot(&queries).await?));
        }
        Ok(summaries)
    };
    let planes = context.check("List the planes", read).await?;
    if planes.is_empty() {
        report::info("There are no isolated planes; `ctl plane create NAME --bundle FILE` makes one.");
    } else {
        let rows = planes.iter().map(|plane| {
            let endpoint = plane.endpoint.clone().unwrap_or_default();
            let age = plane.created.map(age).unwrap_or_default();
            [plane.name.clone(), plane.namespace.clone(), plane.state.into(), endpoint, age]
        });
        reply.data(table::render(["NAME", "NAMESPACE", "STATE", "ENDPOINT", "AGE"], rows));
    }
    reply.field("planes", planes);
    Ok(())
}

pub async fn kubeconfig(name: &str, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = host(context).await?.client;
    let read = async {
        let plane = Isolated::require(&client, name).await?;
        let server = plane.running_server()?;
        if server.spec.settings.service.is_internal() {
            report::warn(format!(
                "its address is a ClusterIP. From outside, run `kubectl -n {} port-forward service/plane 6443`, and use --server https://127.0.0.1:6443",
                plane.namespace.name()
            ));
        }
        server.admin_kubeconfig().await
    };
    let text = context.check("Read the kubeconfig", read).await?;
    reply.data(format!("{}\n", text.trim_end()));
    reply.field("kubeconfig", text);
    Ok(())
}
