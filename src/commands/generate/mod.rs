pub mod install_config;

use std::{ffi::OsString, path::Path};

use anyhow::{Context, Result};

use crate::{
    capi::Contract,
    cli::{GenerateCluster, GenerateManifests, GenerateProvider, GenerateYaml},
    config::{install, provider::ProviderRequest},
    exit::Exit,
    files,
    manifest::{self, Object},
    operation::{Input, Operation},
    providers::{
        components::{Components, ComponentsInput},
        images, template,
    },
    text::bullets,
    workflows::generate_cluster::{self, Request, Source},
    yaml,
};

pub(super) fn deliver(text: String, write_to: Option<&OsString>, operation: &Operation) -> Result<()> {
    match write_to.filter(|path| !path.is_empty() && *path != "-").map(Path::new) {
        // A pipe or a device cannot be replaced, and a link should keep pointing where it does.
        Some(path) if path.is_symlink() || (path.exists() && !path.is_file()) => fs_err::write(path, text)?,
        Some(path) => files::write_private(path, text)?,
        None => operation.outcome.data(text),
    }
    Ok(())
}

pub async fn cluster(arguments: &GenerateCluster, operation: &Operation) -> Result<()> {
    if let Some((input, output)) = arguments.from.as_ref().zip(arguments.rendering.write_to.as_ref()) {
        files::ensure_is_another(input.as_ref(), output.as_ref(), "--write-to")?;
    }
    let source = match (&arguments.from, &arguments.from_config_map) {
        (Some(location), _) => Source::Document(location),
        (None, Some(name)) => Source::ConfigMap {
            name,
            namespace: arguments.from_config_map_namespace.as_deref(),
            key: &arguments.from_config_map_key,
        },
        (None, None) => {
            Source::Release { provider: arguments.infrastructure.as_deref(), flavor: arguments.flavor.as_deref() }
        }
    };
    let request = Request {
        name: &arguments.name,
        namespace: arguments.rendering.target_namespace.as_deref(),
        kubernetes_version: arguments.kubernetes_version.as_ref(),
        control_plane_machine_count: arguments.control_plane_machine_count,
        worker_machine_count: arguments.worker_machine_count,
        source,
        lists_variables: arguments.list_variables,
    };
    deliver(generate_cluster::render(&request, operation).await?, arguments.rendering.write_to.as_ref(), operation)
}

pub async fn yaml(arguments: &GenerateYaml, operation: &Operation) -> Result<()> {
    let sources = operation.sources().await?;
    let render = async {
        let document = sources.document(&arguments.from).await?;
        if arguments.list_variables {
            return Ok(bullets("Variables", template::parse(&document)?.variables().keys()));
        }
        let text = template::substitute(&document, &|name| sources.config.variable(name), &sources.config)?;
        let documents = yaml::parse_with(&text, yaml::Node::into_value);
        yaml::to_stream(&documents.context(document.source)?)
    };
    operation.outcome.data(operation.check_input("Render the file", render).await?);
    Ok(())
}

pub async fn provider(arguments: &GenerateProvider, operation: &Operation) -> Result<()> {
    let [ProviderRequest { id, version }] = &arguments.providers.requests()?.0[..] else {
        return Err(Exit::Usage.error("name exactly one provider, as in --infrastructure aws"));
    };
    let sources = operation.sources().await?;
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
        operation.check_input("Render the provider", async { render.await.with_context(|| id.to_string()) }).await?;
    deliver(text, arguments.rendering.write_to.as_ref(), operation)
}

pub async fn manifests(arguments: &GenerateManifests, operation: &Operation) -> Result<()> {
    let Input { manifests, .. } = Input::load(&arguments.file, &arguments.overrides, None, operation).await?;
    for (stage, objects) in [("infrastructure", manifests.infrastructure), ("machines", manifests.machines)] {
        let objects = manifest::waves(objects, Object::id).concat();
        if !objects.is_empty() && arguments.stage.as_ref().is_none_or(|wanted| wanted == stage) {
            operation.outcome.data(format!("---\n# Stage: {stage}\n{}", yaml::to_stream(&objects)?));
        }
        operation.outcome.field(stage, objects);
    }
    Ok(())
}

pub fn schema(operation: &Operation) -> Result<()> {
    operation.outcome.data(format!("{:#}\n", install::schema::json_schema()?));
    Ok(())
}
