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
};

/// Substitutes and parses a file, naming all the variables that it lacks.
pub fn fill(document: &Document, lookup: Lookup<'_>, config: &ClusterctlConfig) -> Result<Vec<Object>> {
    manifest::parse(&substitute(document, lookup, config)?)
        .with_context(|| format!("{}, with its variables filled in", document.source))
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

impl ClusterTemplate<'_> {
    pub fn render(&self, document: &Document, namespace: &str) -> Result<Vec<Object>> {
        let mut objects =
            fill(document, &|name| self.fixed.get(name).cloned().or_else(|| self.config.variable(name)), self.config)?;
        objects.iter_mut().try_for_each(|object| namespace::retarget(object, namespace))?;
        Ok(objects)
    }

    /// The objects of each ClusterClass that the template uses, does not hold, and that the cluster does not have.
    pub async fn classes(
        &self,
        objects: &[Object],
        repository: &Repository<'_>,
        version: &Version,
        cluster: Option<&Client>,
    ) -> Result<Vec<Object>> {
        let used: BTreeSet<ObjectId> = objects.iter().filter_map(capi::class_of).collect();
        let exists = async |id: &ObjectId| match cluster {
            Some(client) => anyhow::Ok(client.get(id).await?.is_some()),
            None => Ok(false),
        };
        let mut classes = Vec::new();
        for class in used.iter().filter(|class| !objects.iter().any(|object| object.id() == **class)) {
            if exists(class).await? {
                continue;
            }
            for object in self.render(
                &repository.required_file(version, &format!("clusterclass-{}.yaml", class.name)).await?,
                &class.namespace,
            )? {
                ensure!(
                    !exists(&object.id()).await?,
                    "{} exists in the cluster, but {class}, whose file holds it, does not; remove it, or create the class",
                    object.id()
                );
                classes.push(object);
            }
        }
        Ok(classes)
    }
}
