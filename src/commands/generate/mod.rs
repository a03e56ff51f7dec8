mod cluster;

use std::{ffi::OsString, path::Path};

use anyhow::{Context as _, Result};

pub use self::cluster::cluster;
use super::{Context, context::requests, input::Input};
use crate::{
    capi::Contract,
    cli::{GenerateManifests, GenerateProvider, GenerateYaml},
    config::{install, provider::ProviderRequest},
    exit::Exit,
    files,
    manifest::{self, Object},
    providers::{
        components::{Components, ComponentsInput},
        images, template,
    },
    ui::Reply,
    yaml,
};

pub(super) fn deliver(text: String, write_to: Option<&OsString>, reply: &mut Reply) -> Result<()> {
    match write_to.filter(|path| !path.is_empty() && *path != "-").map(Path::new) {
        // A pipe or a device cannot be replaced, and a link should keep pointing where it does.
        Some(path) if path.is_symlink() || (path.exists() && !path.is_file()) => fs_err::write(path, text)?,
        Some(path) => files::write_private(path, text)?,
        None => reply.data(text),
    }
    Ok(())
}

fn bullets(heading: &str, items: impl IntoIterator<Item: AsRef<str>>) -> String {
    let lines: String = items.into_iter().map(|item| format!("  - {}\n", item.as_ref())).collect();
    if lines.is_empty() { lines } else { format!("{heading}:\n{lines}") }
}

pub async fn yaml(arguments: &GenerateYaml, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let sources = context.sources().await?;
    let render = async {
        let document = sources.document(&arguments.from).await?;
        if arguments.list_variables {
            return Ok(bullets("Variables", template::parse(&document)?.variables().keys()));
        }
        let text = template::substitute(&document, &|name| sources.config.variable(name), &sources.config)?;
        let documents = yaml::parse_with(&text, yaml::Node::into_value);
        yaml::to_stream(&documents.context(document.source)?)
    };
    reply.data(context.check_input("Render the file", render).await?);
    Ok(())
}

pub async fn provider(arguments: &GenerateProvider, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let [ProviderRequest { id, version }] = &requests(&arguments.providers)?.0[..] else {
        return Err(Exit::Usage.error("name exactly one provider, as in --infrastructure aws"));
    };
    let sources = context.sources().await?;
    let render = async {
        let repository = sources.repository(id)?;
        let release = repository.choose(version.as_ref(), Contract::V1beta2).await?;
        let variables = if arguments.describe {
            bullets("Variables", template::parse(&release.components)?.variables().keys())
        } else {
            String::new()
        };
        let input = ComponentsInput {
            namespace: arguments.rendering.target_namespace.clone(),
            is_raw: arguments.raw || arguments.describe,
            ..ComponentsInput::new(id, release)
        };
        let mut components = Components::render(input, &sources.config)?;
        if !arguments.describe {
            return yaml::to_stream(&components.objects);
        }
        let images = bullets("Images", images::list(&mut components.objects));
        let entry = &components.entry;
        let facts = [
            ("Name:", id.name.as_str()),
            ("Type:", id.kind.as_str()),
            ("URL:", &format!("{}/", repository.location())),
            ("Version:", &entry.version),
            ("File:", &repository.components_file),
            ("TargetNamespace:", &entry.namespace),
        ];
        Ok(format!("{}{variables}{images}\n", facts.map(|(key, value)| format!("{key:20}{value}\n")).concat()))
    };
    let text =
        context.check_input("Render the provider", async { render.await.with_context(|| id.to_string()) }).await?;
    deliver(text, arguments.rendering.write_to.as_ref(), reply)
}

pub async fn manifests(arguments: &GenerateManifests, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let Input { manifests, .. } = Input::load(&arguments.file, &arguments.overrides, None, context, reply).await?;
    for (stage, objects) in [("infrastructure", manifests.infrastructure), ("machines", manifests.machines)] {
        let objects = manifest::waves(objects, Object::id).concat();
        if !objects.is_empty() && arguments.stage.as_ref().is_none_or(|wanted| wanted == stage) {
            reply.data(format!("---\n# Stage: {stage}\n{}", yaml::to_stream(&objects)?));
        }
        reply.field(stage, objects);
    }
    Ok(())
}

pub fn schema(reply: &mut Reply) -> Result<()> {
    reply.data(format!("{:#}\n", install::schema::json_schema()?));
    Ok(())
}
