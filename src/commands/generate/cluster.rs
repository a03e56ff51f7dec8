//! `generate cluster`, with clusterctl's results.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, ensure};
use tokio::sync::OnceCell;

use super::{bullets, deliver};
use crate::{
    cli::GenerateCluster,
    commands::Context,
    config::provider::{ProviderId, ProviderRequest, ProviderType},
    files,
    management::Plane,
    manifest::ObjectId,
    providers::{
        inventory::ProviderList,
        template::{self, ClusterTemplate},
    },
    report,
    repository::{Document, Repository, Sources},
    ui::Reply,
    version::Version,
};

pub async fn cluster(arguments: &GenerateCluster, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    if let Some((input, output)) = arguments.from.as_ref().zip(arguments.rendering.write_to.as_ref()) {
        files::ensure_is_another(input.as_ref(), output.as_ref(), "--write-to")?;
    }
    let generator = Generator { arguments, context, sources: context.sources().await?, plane: OnceCell::new() };
    let text = context.check_input("Render the template", generator.render()).await?;
    deliver(text, arguments.rendering.write_to.as_ref(), reply)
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
        let arguments = self.arguments;
        let choice = self.context.global.kubeconfig();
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
        let rendered = template.render(&document, &namespace)?;
        let Some((repository, version)) = release else {
            return Ok(rendered.text);
        };
        if rendered.classes.is_empty() {
            return Ok(rendered.text);
        }
        let warn = |error| report::warn(format!("including every ClusterClass: {error:#}"));
        let plane = if choice.exists() { self.plane().await.map_err(warn).ok() } else { None };
        let mut parts = template.classes(&rendered, &repository, &version, plane.map(|plane| &plane.client)).await?;
        parts.push(rendered.text);
        Ok(parts.join("---\n"))
    }

    fn fixed_variables(&self, namespace: &str) -> Result<BTreeMap<&'static str, String>> {
        let arguments = self.arguments;
        let mut fixed = BTreeMap::from([("CLUSTER_NAME", arguments.name.clone()), ("NAMESPACE", namespace.into())]);
        fixed.extend(arguments.kubernetes_version.as_ref().map(|version| ("KUBERNETES_VERSION", version.to_string())));
        for (name, flag, least) in [
            ("CONTROL_PLANE_MACHINE_COUNT", arguments.control_plane_machine_count, 1),
            ("WORKER_MACHINE_COUNT", arguments.worker_machine_count, 0),
        ] {
            let given = flag.map(|count| count.to_string()).or_else(|| self.sources.config.variable(name));
            let count = given.unwrap_or_else(|| least.to_string());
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
            let client = &self.plane().await?.client;
            let key = &arguments.from_config_map_key;
            let namespace = arguments.from_config_map_namespace.as_deref().unwrap_or(client.default_namespace());
            let id = ObjectId::new("", "ConfigMap", namespace, name);
            let config_map = client.get(&id).await?.with_context(|| format!("{id} does not exist"))?;
            let text = config_map["data"][key].as_str();
            let text = text.with_context(|| format!("{id} has no key {key}; see --from-config-map-key"))?;
            return Ok((Document { source: id.to_string(), text: text.into() }, None));
        }
        let (id, version) = self.provider().await?;
        let flavor = arguments.flavor.as_ref().filter(|flavor| !flavor.is_empty());
        let name = flavor.map_or("cluster-template.yaml".into(), |flavor| format!("cluster-template-{flavor}.yaml"));
        let repository = self.sources.repository(&id).with_context(|| id.to_string())?;
        Ok((repository.required_file(&version, &name).await?, Some((repository, version))))
    }

    /// The infrastructure provider and its version: from `-i`, then from the bundle, then from the cluster.
    async fn provider(&self) -> Result<(ProviderId, Version)> {
        let parse = |text: &str| ProviderRequest::parse(ProviderType::Infrastructure, text);
        let named = self.arguments.infrastructure.as_deref().map(parse).transpose()?;
        if let Some(ProviderRequest { id, version }) = &named {
            let pin = self.sources.bundle().and_then(|bundle| bundle.pin(&id.to_string()));
            if let Some(version) = version.as_ref().or(pin.map(|pin| &pin.version)) {
                return Ok((id.clone(), version.clone()));
            }
        }
        let plane = self.plane().await;
        let plane =
            plane.context("the provider's version is taken from the cluster, unless you pass -i NAME:VERSION")?;
        let inventory = ProviderList::read(&plane.client).await?;
        let sole = inventory.default_name(ProviderType::Infrastructure);
        let name = named.as_ref().map(|request| request.id.name.as_str()).or(sole);
        let id = parse(name.context("not exactly one infrastructure provider is installed; name one with -i")?)?.id;
        let version = inventory.default_version(&id);
        let version =
            version.with_context(|| format!("{id} is not installed; pass -i {}:VERSION", id.name))?.parse()?;
        Ok((id, version))
    }
}

fn list_variables(document: &Document, template: &ClusterTemplate<'_>) -> Result<String> {
    let mut required = Vec::new();
    let mut optional = Vec::new();
    for (name, default) in template::parse(document)?.variables() {
        let configured = || if name == "KUBERNETES_VERSION" { template.config.variable(name) } else { None };
        let known = template.fixed.get(name).cloned().or_else(configured);
        match known.or(default.map(|default| if default.starts_with('"') { default } else { format!("{default:?}") })) {
            Some(default) => optional.push((name, default)),
            None => required.push(name),
        }
    }
    let width = optional.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let optional = optional.iter().map(|(name, default)| format!("{name:width$}  (defaults to {default})"));
    let optional = bullets("\nOptional Variables", optional);
    Ok(format!("{}{optional}\n", bullets("Required Variables", required)))
}
