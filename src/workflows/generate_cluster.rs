//! `generate cluster`, with clusterctl's results.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use tokio::sync::OnceCell;

use crate::{
    config::provider::{ProviderId, ProviderRequest, ProviderType},
    management::Plane,
    manifest::ObjectId,
    operation::Operation,
    providers::{
        inventory::ProviderList,
        template::{self, ClusterTemplate},
    },
    report,
    repository::{Document, Repository, Sources},
    text::bullets,
    version::Version,
};

pub struct Request<'a> {
    pub name: &'a str,
    pub namespace: Option<&'a str>,
    pub kubernetes_version: Option<&'a Version>,
    pub control_plane_machine_count: Option<u32>,
    pub worker_machine_count: Option<u32>,
    pub source: Source<'a>,
    pub lists_variables: bool,
}

/// Where the template comes from.
pub enum Source<'a> {
    /// A file, a URL or standard input.
    Document(&'a str),
    ConfigMap {
        name: &'a str,
        namespace: Option<&'a str>,
        key: &'a str,
    },
    /// `provider` is `NAME` or `NAME:VERSION`.
    Release {
        provider: Option<&'a str>,
        flavor: Option<&'a str>,
    },
}

pub async fn render(request: &Request<'_>, operation: &Operation) -> Result<String> {
    let generator = Generator { request, operation, sources: operation.sources().await?, plane: OnceCell::new() };
    operation.check_input("Render the template", generator.render()).await
}

struct Generator<'a> {
    request: &'a Request<'a>,
    operation: &'a Operation,
    sources: Sources,
    /// Reached only if something depends on it.
    plane: OnceCell<Plane>,
}

impl Generator<'_> {
    async fn plane(&self) -> Result<&Plane> {
        self.plane.get_or_try_init(async || self.operation.connector.reach().await).await
    }

    async fn render(&self) -> Result<String> {
        let request = self.request;
        let choice = self.operation.settings.kubeconfig.clone();
        let namespace = match request.namespace {
            Some(namespace) => namespace.to_owned(),
            None if choice.exists() => choice.default_namespace().await?,
            None => "default".into(),
        };
        let template = ClusterTemplate { config: &self.sources.config, fixed: self.fixed_variables(&namespace)? };
        let (document, release) = self.source().await?;
        if request.lists_variables {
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
        let request = self.request;
        let mut fixed = BTreeMap::from([("CLUSTER_NAME", request.name.into()), ("NAMESPACE", namespace.into())]);
        fixed.extend(request.kubernetes_version.map(|version| ("KUBERNETES_VERSION", version.to_string())));
        for (name, flag, least) in [
            ("CONTROL_PLANE_MACHINE_COUNT", request.control_plane_machine_count, 1),
            ("WORKER_MACHINE_COUNT", request.worker_machine_count, 0),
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
        let (provider, flavor) = match self.request.source {
            Source::Document(location) => return Ok((self.sources.document(location).await?, None)),
            Source::ConfigMap { name, namespace, key } => {
                let client = &self.plane().await?.client;
                let id = ObjectId::new("", "ConfigMap", namespace.unwrap_or(client.default_namespace()), name);
                let config_map = client.get(&id).await?.with_context(|| format!("{id} does not exist"))?;
                let text = config_map["data"][key].as_str();
                let text = text.with_context(|| format!("{id} has no key {key}; see --from-config-map-key"))?;
                return Ok((Document { source: id.to_string(), text: text.into() }, None));
            }
            Source::Release { provider, flavor } => (provider, flavor.filter(|flavor| !flavor.is_empty())),
        };
        let (id, version) = self.provider(provider).await?;
        let name = flavor.map_or("cluster-template.yaml".into(), |flavor| format!("cluster-template-{flavor}.yaml"));
        let repository = self.sources.repository(&id).with_context(|| id.to_string())?;
        Ok((repository.required_file(&version, &name).await?, Some((repository, version))))
    }

    /// The infrastructure provider and its version: from `-i`, then from the bundle, then from the cluster.
    async fn provider(&self, named: Option<&str>) -> Result<(ProviderId, Version)> {
        let parse = |text: &str| ProviderRequest::parse(ProviderType::Infrastructure, text);
        let named = named.map(parse).transpose()?;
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
