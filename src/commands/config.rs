use anyhow::Result;
use serde_json::json;

use crate::{cli::ListFormat, operation::Operation, repository::shown, text::table, yaml};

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
