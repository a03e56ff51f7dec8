use anyhow::Result;

use crate::{
    cli::{self, Part},
    operation::{Operation, fleet::Files},
    workflows::destroy::{
        CloudDeletions,
        run::{self, Extent, Request},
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
        Files { paths: &arguments.file, recursive: arguments.subfolders.recursive, at_once: arguments.parallel.count };
    let request =
        Request { files, name, namespace: arguments.namespace.as_deref(), location: &arguments.location, extent };
    run::destroy(request, operation).await
}
