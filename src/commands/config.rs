use anyhow::Result;
use serde_json::json;

use super::Context;
use crate::{
    cli::ListFormat,
    repository::shown,
    ui::{Reply, table},
    yaml,
};

pub async fn repositories(format: ListFormat, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let all = context.sources().await?.config.repositories()?;
    let rows = all.iter().map(|(id, url)| {
        let (folder, file) = url.split_at(url.rfind('/').map_or(0, |slash| slash + 1));
        [id.name.clone(), id.kind.as_str().into(), shown(folder), file.into()]
    });
    let as_json = |[name, kind, url, file]: [String; 4]| json!({"name": name, "type": kind, "url": url, "file": file});
    reply.field("repositories", Vec::from_iter(rows.clone().map(as_json)));
    reply.data(match format {
        ListFormat::Yaml => yaml::to_string(&Vec::from_iter(
            rows.map(|[name, kind, url, file]| json!({"Name": name, "ProviderType": kind, "URL": url, "File": file})),
        ))?,
        _ => table::render(["NAME", "TYPE", "URL", "FILE"], rows),
    });
    Ok(())
}
