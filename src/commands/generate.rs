use std::{collections::BTreeMap, path::Path};

use anyhow::{Context as _, Result, ensure};
use tokio::sync::OnceCell;

use super::{Context, context::requests, input::Input};
use crate::{
    capi::Contract,
    cli::{GenerateCluster, GenerateManifests, GenerateProvider, Rendering},
    config::{
        install::json_schema,
        provider::{ProviderRequest, ProviderType},
    },
    exit::Exit,
    files,
    management::Plane,
    manifest::{self, Object, ObjectId},
    providers::{
        components::{Components, ComponentsInput},
        inventory::Inventory,
        template::{self, ClusterTemplate},
    },
    report,
    repository::{Document, Repository, Sources},
    ui::Reply,
    version::Version,
    yaml,
};

fn deliver(text: String, rendering: &Rendering, reply: &mut Reply) -> Result<()> {
    match rendering.write_to.as_ref().filter(|path| !path.is_empty() && *path != "-").map(Path::new) {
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

pub async fn yaml(from: &str, list_variables: bool, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let sources = context.sources().await?;
    let render = async {
        let document = sources.document(from).await?;
        if list_variables {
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
        let release = match version.as_ref().or(repository.pinned.as_ref()) {
            Some(version) => repository.release(version).await?,
            None => repository.latest(Contract::V1beta2).await?,
        };
        let variables = if arguments.describe {
            bullets("Variables", template::parse(&release.components)?.variables().keys())
        } else {
            String::new()
        };
        let recipe = ComponentsInput {
            namespace: arguments.rendering.target_namespace.clone(),
            is_raw: arguments.raw || arguments.describe,
            ..ComponentsInput::new(id, release)
        };
        let mut components = Components::render(recipe, &sources.config)?;
        if !arguments.describe {
            return yaml::to_stream(&components.objects);
        }
        let (images, entry) = (bullets("Images", components.images()), &components.entry);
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
    deliver(text, &arguments.rendering, reply)
}

pub async fn manifests(arguments: &GenerateManifests, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let Input { manifests, .. } =
        Input::load(&arguments.input.file, &arguments.input.overrides, None, context, reply).await?;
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
    reply.data(format!("{:#}\n", json_schema::build()?));
    Ok(())
}

pub async fn cluster(arguments: &GenerateCluster, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    if let Some((input, output)) = arguments.from.as_ref().zip(arguments.rendering.write_to.as_ref()) {
        files::ensure_is_another(input.as_ref(), output.as_ref(), "--write-to")?;
    }
    let generator = Generator { arguments, context, sources: context.sources().await?, plane: OnceCell::new() };
    let text = context.check_input("Render the template", generator.render()).await?;
    deliver(text, &arguments.rendering, reply)
}

struct Generator<'a> {
    arguments: &'a GenerateCluster,
    context: &'a Context<'a>,
    sources: Sources,
    /// Reached only if something depends on it.
    plane: OnceCell<Plane>,
}

impl Generator<'_> {
    async fn plane(&self) -> Result<&Plane> {
        self.plane.get_or_try_init(async || self.context.connector.reach().await).await
    }

    async fn render(&self) -> Result<String> {
        let (arguments, choice) = (self.arguments, self.context.global.kubeconfig());
        let namespace = match &arguments.rendering.target_namespace {
            Some(namespace) => namespace.clone(),
            None if choice.exists() => choice.default_namespace().await?,
            None => "default".into(),
        };
        let template = ClusterTemplate { config: &self.sources.config, fixed: self.fixed_variables(&namespace)? };
        let (document, release) = self.source().await?;
        if arguments.list_variables {
            return list_variables(&document, &template);
        }
        let objects = template.render(&document, &namespace)?;
        let mut classes = Vec::new();
        if let Some((repository, version)) =
            release.filter(|_| objects.iter().any(|object| object.has("/spec/topology")))
        {
            let plane = if choice.exists() {
                self.plane()
                    .await
                    .map_err(|error| report::warn(format!("including every ClusterClass: {error:#}")))
                    .ok()
            } else {
                None
            };
            classes = template.classes(&objects, &repository, &version, plane.map(|plane| &plane.client)).await?;
        }
        yaml::to_stream(&[classes, objects].concat())
    }

    fn fixed_variables(&self, namespace: &str) -> Result<BTreeMap<&'static str, String>> {
        let arguments = self.arguments;
        let mut fixed = BTreeMap::from([("CLUSTER_NAME", arguments.name.clone()), ("NAMESPACE", namespace.into())]);
        fixed.extend(arguments.kubernetes_version.as_ref().map(|version| ("KUBERNETES_VERSION", version.to_string())));
        for (name, flag, least) in [
            ("CONTROL_PLANE_MACHINE_COUNT", arguments.control_plane_machine_count, 1),
            ("WORKER_MACHINE_COUNT", arguments.worker_machine_count, 0),
        ] {
            let count = flag
                .map(|count| count.to_string())
                .or_else(|| self.sources.config.variable(name))
                .unwrap_or_else(|| least.to_string());
            ensure!(
                count.parse::<u32>().is_ok_and(|count| count >= least),
                "{name} must be a whole number, at least {least}"
            );
            fixed.insert(name, count);
        }
        Ok(fixed)
    }

    /// The template, and the release that it came from if it did.
    async fn source(&self) -> Result<(Document, Option<(Repository<'_>, Version)>)> {
        let arguments = self.arguments;
        if let Some(location) = &arguments.from {
            return Ok((self.sources.document(location).await?, None));
        }
        if let Some(name) = &arguments.from_config_map {
            let (client, key) = (&self.plane().await?.client, &arguments.from_config_map_key);
            let id = ObjectId::new(
                "",
                "ConfigMap",
                arguments.from_config_map_namespace.as_deref().unwrap_or(client.default_namespace()),
                name,
            );
            let config_map = client.get(&id).await?.with_context(|| format!("{id} does not exist"))?;
            let text = config_map["data"][key]
                .as_str()
                .with_context(|| format!("{id} has no key {key}; see --from-config-map-key"))?;
            return Ok((Document { source: id.to_string(), text: text.into() }, None));
        }
        let (id, version) = match arguments
            .infrastructure
            .as_deref()
            .map(|text| ProviderRequest::parse(ProviderType::Infrastructure, text))
            .transpose()?
        {
            Some(ProviderRequest { id, version: Some(version) }) => (id, version),
            Some(ProviderRequest { id, .. })
                if let Some(pin) = self.sources.bundle().and_then(|bundle| bundle.pin(&id.to_string())) =>
            {
                (id, pin.version.clone())
            }
            named => {
                let plane = self
                    .plane()
                    .await
                    .context("the provider's version is taken from the cluster, unless you pass -i NAME:VERSION")?;
                let inventory = Inventory::read(&plane.client).await?;
                let name = named
                    .as_ref()
                    .map(|request| request.id.name.as_str())
                    .or(inventory.default_name(ProviderType::Infrastructure));
                let id = ProviderRequest::parse(
                    ProviderType::Infrastructure,
                    name.context("not exactly one infrastructure provider is installed; name one with -i")?,
                )?
                .id;
                let version = inventory
                    .default_version(&id)
                    .with_context(|| format!("{id} is not installed; pass -i {}:VERSION", id.name))?
                    .parse()?;
                (id, version)
            }
        };
        let flavor = arguments
            .flavor
            .as_ref()
            .filter(|flavor| !flavor.is_empty())
            .map(|flavor| format!("-{flavor}"))
            .unwrap_or_default();
        let repository = self.sources.repository(&id).with_context(|| id.to_string())?;
        Ok((
            repository.required_file(&version, &format!("cluster-template{flavor}.yaml")).await?,
            Some((repository, version)),
        ))
    }
}

fn list_variables(document: &Document, template: &ClusterTemplate<'_>) -> Result<String> {
    let (mut required, mut optional) = (Vec::new(), Vec::new());
    for (name, default) in template::parse(document)?.variables() {
        let known = template
            .fixed
            .get(name)
            .cloned()
            .or_else(|| template.config.variable(name).filter(|_| name == "KUBERNETES_VERSION"));
        match known.or(default.map(|default| if default.starts_with('"') { default } else { format!("{default:?}") })) {
            Some(default) => optional.push((name, default)),
            None => required.push(name),
        }
    }
    let width = optional.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let optional = bullets(
        "\nOptional Variables",
        optional.iter().map(|(name, default)| format!("{name:width$}  (defaults to {default})")),
    );
    Ok(format!("{}{optional}\n", bullets("Required Variables", required)))
}
