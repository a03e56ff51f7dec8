use anyhow::Result;

use crate::{
    cli::Gather,
    config::install::fleet::is_fleet,
    exit::Exit,
    files,
    operation::{
        ClusterSelector, Operation,
        fleet::{self, ResultWords},
    },
    workflows::gather::run,
};

pub async fn run(arguments: &Gather, operation: &Operation) -> Result<()> {
    let inputs = &arguments.clusters.files.paths;
    if let Some(output) = &arguments.write_to {
        if is_fleet(inputs) {
            return Err(Exit::Usage
                .error("--write-to names one archive, and each cluster of a fleet gets its own; leave it out"));
        }
        inputs.iter().try_for_each(|input| files::ensure_is_another(input, output, "--write-to"))?;
    }
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        run::gather(cluster, arguments.write_to.clone(), operation).await
    };
    fleet::for_each(&arguments.clusters, ResultWords::always("gathered"), operation, work).await
}
