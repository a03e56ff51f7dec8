//! The verbs of `plane` that concern isolated planes.

use anyhow::Result;

use crate::{
    cli::PlaneCreate,
    management::isolated::{Isolated, Settings},
    operation::Operation,
    providers::{cert_manager::Mode, select::Requested},
    report,
    text::{age, table},
    workflows::planes::{create, list},
};

pub async fn create(arguments: &PlaneCreate, operation: &Operation) -> Result<()> {
    let (named, declined) = arguments.providers.requests()?;
    let requested = Requested { declined, cert_manager: Some(Mode::Builtin), ..Requested::exactly(named) };
    let settings = Settings {
        version: arguments.kubernetes_version.clone(),
        service_type: arguments.service_type,
        address: arguments.address.clone(),
        storage_class: arguments.storage_class.clone(),
        host_path: arguments.host_path.clone(),
    };
    create::run(&arguments.name, &settings, requested, (&arguments.waiting).into(), operation).await
}

pub async fn list(operation: &Operation) -> Result<()> {
    let client = operation.host_of_planes().await?.client;
    let planes = operation.check("List the planes", list::read(&client)).await?;
    if planes.is_empty() {
        report::info("There are no isolated planes; `ctl plane create NAME --bundle FILE` makes one.");
    } else {
        let rows = planes.iter().map(|plane| {
            let endpoint = plane.endpoint.clone().unwrap_or_default();
            let age = plane.created.map(age).unwrap_or_default();
            [plane.name.clone(), plane.namespace.clone(), plane.state.into(), endpoint, age]
        });
        operation.outcome.data(table(["NAME", "NAMESPACE", "STATE", "ENDPOINT", "AGE"], rows));
    }
    operation.outcome.field("planes", planes);
    Ok(())
}

pub async fn kubeconfig(name: &str, operation: &Operation) -> Result<()> {
    let client = operation.host_of_planes().await?.client;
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
    let text = operation.check("Read the kubeconfig", read).await?;
    operation.outcome.data(format!("{}\n", text.trim_end()));
    operation.outcome.field("kubeconfig", text);
    Ok(())
}
