use anyhow::Result;

use crate::{
    cli::{self, Part},
    operation::{
        Operation,
        fleet::{Files, FleetSelector},
    },
    workflows::destroy::{
        CloudDeletions,
        run::{self, Extent},
    },
};

pub async fn run(arguments: &cli::Destroy, operation: &Operation) -> Result<()> {
    let deletes = CloudDeletions { load_balancers: !arguments.keep_load_balancers, volumes: arguments.delete_volumes };
    let whole = Extent::Cluster { deletes, skips_unreachable_hosts: arguments.skip_unreachable_hosts };
    let (extent, name) = match &arguments.part {
        Some(Part::Bootstrap { name }) => (Extent::Bootstrap, name.as_deref()),
        Some(Part::Cluster { name }) => (whole, name.as_deref()),
        None => (whole, None),
    };
    let files =
        Files { paths: arguments.file.clone(), flags: arguments.fleet.clone(), location: arguments.location.clone() };
    let selector = FleetSelector { name: name.map(str::to_owned), namespace: arguments.namespace.clone(), files };
    run::destroy(&selector, extent, operation).await
}
