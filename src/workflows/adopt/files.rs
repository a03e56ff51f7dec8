//! The folder that `adopt` writes: an install-config, the cluster's objects, and what is secret in them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::export::Export;
use crate::{
    files,
    manifest::ObjectId,
    operation::{Input, Operation, Overrides},
    plan::{Plan, Step, Target},
    yaml,
};

pub const INSTALL_CONFIG: &str = "install-config.yaml";
pub const MANIFESTS: &str = "cluster.yaml";

struct File {
    /// In the folder.
    path: PathBuf,
    content: String,
    is_secret: bool,
}

pub struct Files(Vec<File>);

impl Files {
    /// `keys` are those of the install-config beside its name. A null leaves one out.
    pub fn new(cluster: &ObjectId, keys: Vec<(&str, Value)>, export: Export) -> Result<Self> {
        let public = |path: &str, content| File { path: path.into(), content, is_secret: false };
        let mut config = vec![
            ("apiVersion", json!("v1")),
            ("metadata", json!({"name": cluster.name, "namespace": cluster.namespace})),
        ];
        config.extend(keys);
        let mut all = vec![public(MANIFESTS, yaml::to_stream(&export.objects)?)];
        if !export.secrets.is_empty() {
            let reference = |name: &String| (name.clone(), json!({"fromFile": format!("secrets/{name}")}));
            config.push(("variables", export.secrets.keys().map(reference).collect()));
            all.push(public("secrets/.gitignore", "*\n".into()));
            let secret =
                |(name, content)| File { path: Path::new("secrets").join::<String>(name), content, is_secret: true };
            all.extend(export.secrets.into_iter().map(secret));
        }
        let sections = config.iter().filter(|(_, value)| !value.is_null());
        let sections = sections.map(|(key, value)| yaml::to_string(&json!({*key: value})));
        all.push(public(INSTALL_CONFIG, sections.collect::<Result<_>>()?));
        Ok(Self(all))
    }

    pub fn paths(&self, folder: &Path) -> Vec<PathBuf> {
        self.0.iter().map(|file| folder.join(&file.path)).collect()
    }

    /// Only what an earlier run has written may be there.
    pub fn obstacles(&self, folder: &Path) -> Vec<String> {
        let in_the_way = self.0.iter().zip(self.paths(folder)).filter(|(file, path)| {
            path.exists() && files::read_bytes(path).ok().is_none_or(|present| present != file.content.as_bytes())
        });
        in_the_way.map(|(_, path)| format!("{} exists; choose another --write-to", path.display())).collect()
    }

    fn write(&self, folder: &Path) -> Result<()> {
        self.0.iter().try_for_each(|file| match file.is_secret {
            true => files::write_private(&folder.join(&file.path), &file.content),
            false => files::write_shared(&folder.join(&file.path), &file.content),
        })
    }

    /// Renders them from a temporary folder.
    pub async fn try_out(&self, operation: &Operation) -> Result<Input> {
        let trial = files::temp_dir()?;
        self.write(trial.path())?;
        Input::load(&trial.path().join(INSTALL_CONFIG), &Overrides::default(), None, operation).await
    }

    pub fn plan<'p>(&'p self, stage: &str, folder: &'p Path) -> Plan<'p> {
        let paths = self.paths(folder);
        let step =
            Step::new(stage, "Write the files").on(Target::Host).details(paths.iter().map(|path| path.display()));
        let mut plan = Plan::default();
        plan.then(step, async { self.write(folder) });
        plan
    }
}

pub fn verdict(name: &str, folder: &Path) -> String {
    let file = folder.join(INSTALL_CONFIG);
    format!("Cluster {name} is adopted. To change it, edit the files, and run:\n  ctl provision -f {}", file.display())
}
