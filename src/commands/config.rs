use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{
    cli::ListFormat,
    config::install::{ConfigFile, InstallConfig, Purpose},
    exit::{Exit, OrExit},
    manifest::references,
    operation::{
        ClusterSelector, Location, Operation,
        fleet::{Fleet, FleetFlags, ResultWords},
    },
    repository::shown,
    secrets,
    text::{sanitized, table},
    yaml,
};

pub async fn repositories(format: ListFormat, operation: &Operation) -> Result<()> {
    let all = operation.sources().await?.config.repositories()?;
    let rows = all.iter().map(|(id, url)| {
        let (folder, file) = url.split_at(url.rfind('/').map_or(0, |slash| slash + 1));
        [id.name.clone(), id.kind.as_str().into(), shown(folder), file.into()]
    });
    let as_json = |[name, kind, url, file]: [String; 4]| json!({"name": name, "type": kind, "url": url, "file": file});
    operation.outcome.field("repositories", Vec::from_iter(rows.clone().map(as_json)));
    operation.outcome.data(match format {
        ListFormat::Yaml => yaml::to_string(&Vec::from_iter(
            rows.map(|[name, kind, url, file]| json!({"Name": name, "ProviderType": kind, "URL": url, "File": file})),
        ))?,
        _ => table(["NAME", "TYPE", "URL", "FILE"], rows),
    });
    Ok(())
}

pub async fn view(paths: &[PathBuf], flags: &FleetFlags, operation: &Operation) -> Result<()> {
    let flags = FleetFlags { parallel: Some(NonZeroUsize::MIN), ..flags.clone() };
    let location = Location::default();
    let Some(fleet) = Fleet::find(paths, &flags, &location, operation)? else { return view_one(&paths[0], operation) };
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        operation.outcome.data("---\n");
        view_one(cluster.require_file()?, operation)
    };
    let outcome = fleet.run(ResultWords::always("merged"), operation, work).await;
    // The table would be no YAML.
    operation.outcome.take_summary();
    outcome
}

/// It decrypts nothing, and shows a file whatever its faults, as it is for finding them.
fn view_one(path: &Path, operation: &Operation) -> Result<()> {
    let file = ConfigFile::read(path)?;
    // That marks the credentials which are written in it.
    InstallConfig::draft(&file, Purpose::Destroy)?;
    let mut merged =
        file.root.clone().into_value().with_context(|| path.display().to_string()).or_exit(Exit::Invalid)?;
    references::visit(&mut merged, &mut |value| {
        if let Value::String(text) = value {
            *text = secrets::redact(text);
        }
    });
    operation.outcome.data(sanitized(&file.annotated()));
    operation.outcome.field("config", merged);
    operation.outcome.field("origins", file.origins());
    Ok(())
}
