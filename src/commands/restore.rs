use anyhow::Result;

use crate::{
    cli::BackupRestore,
    operation::{
        ClusterSelector, Operation,
        fleet::{self, ResultWords},
    },
    workflows::restore::{Request, run},
};

pub async fn run(arguments: &BackupRestore, operation: &Operation) -> Result<()> {
    let BackupRestore { source, original_is_gone, roll_back, .. } = arguments;
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        let request = Request {
            cluster,
            source: source.from.as_ref(),
            original_is_gone: *original_is_gone,
            roll_back: *roll_back,
        };
        run::restore(&request, operation).await
    };
    fleet::for_each(&source.clusters, ResultWords { changed: "restored", unchanged: "unchanged" }, operation, work)
        .await
}
