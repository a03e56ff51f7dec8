//! Cluster templates, filled in as `clusterctl generate cluster` does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use crate::{
    capi,
    config::clusterctl::ClusterctlConfig,
    k8s::Client,
    manifest::{self, Object, ObjectId, namespace},
    repository::{Document, Repository},
    subst::{Lookup, Template},
    version::Version,
    yaml,
};

/// Substitutes and parses a file, naming all the variables that it lacks.
pub fn fill(document: &Document, lookup: Lookup<'_>, config: &ClusterctlConfig) -> Result<Vec<Object>> {
    manifest::parse(&substitute(document, lookup, config)?).with_context(|| filled_in(document, lookup))
}

fn filled_in(document: &Document, lookup: Lookup<'_>) -> String {
    match blame(&document.text, lookup) {
        Some(reason) => format!("{}: {reason}", document.source),
        None => format!("{}, with its variables filled in", document.source),
    }
}

/// Says which variable keeps a template from parsing, if one does.
pub fn blame(text: &str, lookup: Lookup<'_>) -> Option<String> {
    let template = Template::parse(text).ok()?;
    let parses = |text: &str| yaml::parse(text).is_ok();
    if parses(&template.render(lookup).ok()?) { None } else { template.blame(lookup, parses) }
}

pub fn substitute(document: &Document, lookup: Lookup<'_>, config: &ClusterctlConfig) -> Result<String> {
    ensure_is_complete(document, lookup, config)?;
    parse(document)?.render(lookup).with_context(|| document.source.clone())
}

pub fn ensure_is_complete(document: &Document, lookup: Lookup<'_>, config: &ClusterctlConfig) -> Result<()> {
    let missing = parse(document)?.missing(lookup);
    ensure!(
        missing.is_empty(),
        "{} needs {}; set each in the environment or in {}",
        document.source,
        missing.join(", "),
        config.describe()
    );
    Ok(())
}

pub fn parse(document: &Document) -> Result<Template<'_>> {
    Template::parse(&document.text).with_context(|| document.source.clone())
}

pub struct ClusterTemplate<'a> {
    pub config: &'a ClusterctlConfig,
    /// Set by the command, so above the environment and the config file.
    pub fixed: BTreeMap<&'static str, String>,
}

#[derive(Default)]
pub struct Rendered {
    pub text: String,
    ids: Vec<ObjectId>,
    /// Those that its Clusters use.
    pub classes: BTreeSet<ObjectId>,
}

impl ClusterTemplate<'_> {
    /// One object at a time becomes text, so that a large template is never held whole as objects.
    pub fn render(&self, document: &Document, namespace: &str) -> Result<Rendered> {
        let lookup = |name: &str| self.fixed.get(name).cloned().or_else(|| self.config.variable(name));
        let mut rendered = Rendered::default();
        let add = |mut object: Object| {
            namespace::retarget(&mut object, namespace)?;
            rendered.ids.push(object.id());
            rendered.classes.extend(capi::class_of(&object));
            rendered.text += if rendered.text.is_empty() { "" } else { "---\n" };
            rendered.text += &yaml::to_string(&object)?;
            Ok(())
        };
        manifest::parse_each(&substitute(document, &lookup, self.config)?, add)
            .with_context(|| filled_in(document, &lookup))?;
        Ok(rendered)
    }

    /// The text of each ClusterClass that the template uses, does not hold, and that the cluster does not have.
    pub async fn classes(
        &self,
        template: &Rendered,
        repository: &Repository<'_>,
        version: &Version,
        cluster: Option<&Client>,
    ) -> Result<Vec<String>> {
        let exists = async |id: &ObjectId| match cluster {
            Some(client) => anyhow::Ok(client.get(id).await?.is_some()),
            None => Ok(false),
        };
        let mut classes = Vec::new();
        for class in template.classes.iter().filter(|class| !template.ids.contains(class)) {
            if exists(class).await? {
                continue;
            }
            let file = repository.required_file(version, &format!("clusterclass-{}.yaml", class.name)).await?;
            let Rendered { text, ids, .. } = self.render(&file, &class.namespace)?;
            for id in ids {
                ensure!(
                    !exists(&id).await?,
                    "{id} exists in the cluster, but {class}, whose file holds it, does not; remove it, or create the class"
                );
            }
            classes.push(text);
        }
        Ok(classes)
    }
}
