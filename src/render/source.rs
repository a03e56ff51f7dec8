//! The files that a cluster's objects are rendered from.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::variables::{OMITTED, Scope, Variables, has_placeholder};
use crate::{
    capi,
    config::{
        install::InstallConfig,
        provider::{ProviderId, ProviderType},
        sops, suggestion,
    },
    manifest::{Object, filling::Misfit, namespace, references},
    platforms,
    providers::template,
    report,
    repository::{Document, Repository, Sources},
    subst::Template,
    version::Version,
    yaml,
};

/// Says which release a cluster was made from, or which is installed for it, if either is known.
pub type KnownVersion<'a> = &'a dyn Fn(ProviderId) -> futures::future::LocalBoxFuture<'a, Result<Option<Version>>>;

/// What is wrong in each file that has all its variables.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("; "))]
pub struct Unparsed(pub Vec<String>);

/// The release has no template of that flavor.
#[derive(Debug, thiserror::Error)]
#[error("template: {0}; check `template.flavor` and `template.version`")]
pub struct NoSuchTemplate(String);

#[derive(Default)]
pub struct Source<'a> {
    documents: Vec<Document>,
    namespace: &'a str,
    /// A template's objects all go to the cluster's namespace, as with clusterctl.
    is_template: bool,
    pub release: Option<(Repository<'a>, Version)>,
}

impl<'a> Source<'a> {
    pub async fn manifests(config: &'a InstallConfig, sources: &Sources) -> Result<Self> {
        let mut documents = Vec::new();
        for path in &config.manifests {
            let text = match config.decrypted.get(path)? {
                Some(plain) => plain.template()?,
                None => sources.manifest_text(path).await?,
            };
            documents.push(Document { source: path.display().to_string(), text });
        }
        Ok(Self { documents, namespace: &config.namespace, ..Self::default() })
    }

    pub async fn template(config: &'a InstallConfig, sources: &'a Sources, known: KnownVersion<'_>) -> Result<Self> {
        let mut source = Self { namespace: &config.namespace, is_template: true, ..Self::default() };
        if let Some(from) = &config.template.from {
            let document = sources.document(from).await.context("template.from")?;
            ensure!(
                !sops::is_encrypted(&document.text),
                "template.from: {from} is encrypted; keep its Secrets in a file of their own, under `manifests`"
            );
            source.documents.push(document);
            return Ok(source);
        }
        if let Some(text) = platforms::named(&config.platform).template() {
            let has_no_choice = config.template.flavor.is_none() && config.template.version.is_none();
            ensure!(
                has_no_choice,
                "template: platform {} has one template; remove it, or name your own in `from`",
                config.platform
            );
            source.documents.push(Document { source: "the template".into(), text: text.into() });
            return Ok(source);
        }
        let id = ProviderId::new(ProviderType::Infrastructure, &config.platform);
        let key = format!("platform.{}", config.platform);
        let repository = match (sources.repository(&id), &config.mapping.unavailable) {
            (Err(_), Some(remedy)) => bail!("{key}: {remedy}"),
            (Err(_), _) if suggestion(&config.platform, [platforms::DEFAULT]).is_some() => {
                bail!("{key}: no provider has this name; did you mean `{}`?", platforms::DEFAULT)
            }
            (repository, _) => repository.context(key)?,
        };
        let listed =
            config.providers.iter().find(|request| request.id == id).and_then(|request| request.version.clone());
        let version = match config.template.version.clone() {
            Some(version) => version,
            None if sources.bundle().is_some()
                && let Some(pinned) = repository.pinned.clone() =>
            {
                if let Some(other) = known(id.clone()).await?.filter(|known| *known != pinned) {
                    report::warn(format!(
                        "the bundle has the templates of {id} {pinned}, and the cluster or its plane {other}"
                    ));
                }
                pinned
            }
            None => match known(id).await?.or(listed).or(repository.pinned.clone()) {
                Some(version) => version,
                None => repository.latest(capi::Contract::V1beta2).await?.version,
            },
        };
        let flavor = config.template.flavor.as_ref().or(config.mapping.default_flavor.as_ref());
        let name = format!("cluster-template{}.yaml", flavor.map(|flavor| format!("-{flavor}")).unwrap_or_default());
        let missing = || NoSuchTemplate(format!("{} has no {version}/{name}", repository.location()));
        source.documents.push(repository.file(&version, &name).await?.with_context(missing)?);
        source.release = Some((repository, version));
        Ok(source)
    }

    /// Adds the file of a ClusterClass, from the release or from beside the template, if there is one.
    pub async fn add_class(&mut self, name: &str, config: &InstallConfig, sources: &Sources) -> Result<()> {
        let file = format!("clusterclass-{name}.yaml");
        let document = match (&self.release, &config.template.from) {
            (Some((repository, version)), _) => repository.file(version, &file).await?,
            (None, Some(from)) => {
                let beside = from.rsplit_once('/').map_or(file.clone(), |(folder, _)| format!("{folder}/{file}"));
                let found = sources.document(&beside).await;
                found.map_err(|error| report::debug(format!("no {file} beside the template: {error:#}"))).ok()
            }
            (None, None) => None,
        };
        self.documents.extend(document);
        Ok(())
    }

    /// Whether the provider's own components take a variable, as they do credentials.
    pub async fn provider_uses(&self, variable: &str) -> Result<bool> {
        let Some((repository, version)) = &self.release else { return Ok(false) };
        let Some(components) = repository.file(version, &repository.components_file).await? else { return Ok(false) };
        Ok(template::parse(&components)?.mentions().contains(&variable))
    }

    /// A variable that has no value leaves a placeholder, which [`Variables::missing`] looks for in the end.
    pub fn render(&self, variables: &Variables<'_>, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        let mut faults = Vec::new();
        let mut is_whole = true;
        for Document { source, text } in &self.documents {
            let fill = || anyhow::Ok(variables.fill(&Template::parse(text)?, source, scope)?);
            let Ok(filled) = fill().map_err(|error| faults.push(format!("{source}: {error:#}"))) else { continue };
            let may_be_a_placeholder = |error: &anyhow::Error| {
                let nearby = |error: &yaml::Error| {
                    filled.text.lines().skip(error.line.saturating_sub(3)).take(4).any(has_placeholder)
                };
                error.downcast_ref().is_none_or(nearby)
            };
            match filled.parse() {
                Ok(parsed) => objects.extend(parsed),
                Err(ref error) if let Some(misfit) = error.downcast_ref::<Misfit>() => {
                    let key = variables.key_of(&misfit.variable, scope);
                    faults.push(format!("{key}: its value {}; change it", misfit.reason));
                }
                // A file with placeholders in it need not parse.
                Err(ref error) if may_be_a_placeholder(error) && variables.require_all_variables(source) => {
                    is_whole = false
                }
                Err(error) => {
                    let blame = template::blame(text, &|name| variables.get(name, scope));
                    faults.push(format!("{source}: {}", blame.unwrap_or_else(|| format!("{error:#}"))));
                }
            }
        }
        if !is_whole || !faults.is_empty() {
            return Err(Unparsed(faults).into());
        }
        for object in &mut objects {
            if self.is_template {
                namespace::retarget(object, self.namespace)?;
                drop_blanks(object);
            } else if object.namespace().is_empty() && !namespace::is_cluster_scoped(object.kind()) {
                object.set(&["metadata", "namespace"], self.namespace);
            }
        }
        Ok(objects)
    }
}

/// Takes out what an empty or omitted variable leaves, which strict validation would refuse.
fn drop_blanks(object: &mut Object) {
    references::visit(object.value_mut(), &mut |value| match value {
        Value::Object(fields) => fields.retain(|_, field| !field.is_null() && *field != OMITTED),
        Value::Array(items) => items.retain(|item| !item.is_null() && *item != OMITTED),
        _ => {}
    });
}
