//! What a kubelet would give a Deployment's container: its environment, and its volumes as files.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::{controlplane::LOOPBACK, files, manifest::Object, report};

type Content = BTreeMap<String, Vec<u8>>;

/// The controller itself, as against a metrics proxy beside it.
pub fn container(deployment: &Object) -> &Value {
    let containers = deployment.items("/spec/template/spec/containers");
    let by_rank = |container: &&Value| (container["name"] != "manager", container["name"] == "kube-rbac-proxy");
    containers.iter().min_by_key(by_rank).unwrap_or(&Value::Null)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub struct Pod<'a> {
    pub deployment: &'a Object,
    /// Where its Secrets and ConfigMaps are.
    pub objects: Vec<&'a Object>,
    /// Stands in for the container's `/`.
    pub root: PathBuf,
}

impl Pod<'_> {
    /// `source` is a reference, which may be optional.
    fn content(&self, kind: &str, source: &Value) -> Result<Content> {
        let name = source["secretName"].as_str().unwrap_or(text(&source["name"]));
        let Some(object) = self.objects.iter().find(|object| object.is("", kind) && object.name() == name) else {
            ensure!(source["optional"] == true, "it needs {kind} {name}, which its release does not hold");
            return Ok(Content::new());
        };
        let (encoded, plain) = if kind == "Secret" { ("data", "stringData") } else { ("binaryData", "data") };
        let mut content = Content::new();
        for (key, value) in object[encoded].as_object().into_iter().flatten() {
            let decoded = BASE64_STANDARD.decode(text(value).split_whitespace().collect::<String>()).ok();
            content.insert(
                key.clone(),
                decoded.with_context(|| {
                    format!("{key} of {kind} {name} is not base64; check the variable that gives it")
                })?,
            );
        }
        content.extend(
            object[plain].as_object().into_iter().flatten().map(|(key, value)| (key.clone(), text(value).into())),
        );
        Ok(content)
    }

    fn field(&self, path: &str) -> String {
        match path {
            "metadata.namespace" => self.deployment.namespace(),
            "metadata.name" => self.deployment.name(),
            "spec.serviceAccountName" => self.deployment.text("/spec/template/spec/serviceAccountName"),
            "spec.nodeName" => "localhost",
            "status.podIP" | "status.podIPs" | "status.hostIP" => LOOPBACK,
            _ => "",
        }
        .into()
    }

    pub fn environment(&self) -> Result<BTreeMap<String, String>> {
        let (container, mut environment) = (container(self.deployment), BTreeMap::new());
        let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for source in items(&container["envFrom"]) {
            for (kind, key) in [("Secret", "secretRef"), ("ConfigMap", "configMapRef")]
                .into_iter()
                .filter(|(_, key)| source[key].is_object())
            {
                let content = self.content(kind, &source[key])?;
                environment.extend(
                    content.iter().map(|(name, value)| (format!("{}{name}", text(&source["prefix"])), lossy(value))),
                );
            }
        }
        for setting in items(&container["env"]) {
            let from = &setting["valueFrom"];
            let value = match [("Secret", "secretKeyRef"), ("ConfigMap", "configMapKeyRef")]
                .into_iter()
                .find(|(_, key)| from[key].is_object())
            {
                Some((kind, key)) => {
                    self.content(kind, &from[key])?.get(text(&from[key]["key"])).map(|value| lossy(value))
                }
                None if from.is_object() => from["fieldRef"]["fieldPath"].as_str().map(|path| self.field(path)),
                None => Some(expand(text(&setting["value"]), &environment)),
            };
            environment.extend(value.map(|value| (text(&setting["name"]).to_owned(), value)));
        }
        Ok(environment)
    }

    /// Writes the volumes below `root`, and returns the paths that they have in the container.
    pub fn mount(&self) -> Result<Vec<String>> {
        files::remove(&self.root)?;
        files::create_private_dir(&self.root.join("tmp"))?;
        let mut mounted = Vec::new();
        for mount in items(&container(self.deployment)["volumeMounts"]) {
            let volume = self
                .deployment
                .items("/spec/template/spec/volumes")
                .iter()
                .find(|volume| volume["name"] == mount["name"]);
            // A host path is where it was.
            let Some(volume) = volume.filter(|volume| volume["hostPath"].is_null()) else { continue };
            let (path, mut content) = (text(&mount["mountPath"]).trim_end_matches('/'), self.volume(volume)?);
            let place = below(&self.root, path)?;
            match mount["subPath"].as_str().and_then(|key| content.remove(key)) {
                Some(file) => files::write_private(&place, file)?,
                None => {
                    files::create_private_dir(&place)?;
                    content.iter().try_for_each(|(name, file)| files::write_private(&below(&place, name)?, file))?;
                }
            }
            mounted.push(path.into());
        }
        Ok(mounted)
    }

    fn volume(&self, volume: &Value) -> Result<Content> {
        let mut all = Content::new();
        for source in items(&volume["projected"]["sources"]).iter().chain([volume]) {
            if source["serviceAccountToken"].is_object() {
                report::debug(format!(
                    "{} gets no service account token: no cloud trusts the embedded plane",
                    self.deployment.id()
                ));
            }
            for (kind, key) in [("Secret", "secret"), ("ConfigMap", "configMap")]
                .into_iter()
                .filter(|(_, key)| source[key].is_object())
            {
                let content = self.content(kind, &source[key])?;
                match items(&source[key]["items"]) {
                    [] => all.extend(content),
                    chosen => all.extend(chosen.iter().filter_map(|item| {
                        Some((text(&item["path"]).into(), content.get(text(&item["key"]))?.clone()))
                    })),
                }
            }
        }
        Ok(all)
    }
}

fn below(folder: &Path, path: &str) -> Result<PathBuf> {
    let relative = Path::new(path.trim_start_matches('/'));
    ensure!(
        relative.components().all(|part| matches!(part, Component::Normal(_))),
        "the path {path} of a volume leaves its folder"
    );
    Ok(folder.join(relative))
}

/// Fills in `$(NAME)`, as Kubernetes does in arguments and settings.
pub fn expand(text: &str, environment: &BTreeMap<String, String>) -> String {
    let fill = |part: &str| {
        environment.iter().fold(part.to_owned(), |part, (name, value)| part.replace(&format!("$({name})"), value))
    };
    text.split("$$").map(fill).collect::<Vec<_>>().join("$")
}
