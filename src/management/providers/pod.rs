//! What a kubelet would give a Deployment's container: its environment, and its volumes as files.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::api::core::v1::{Container, EnvVarSource, KeyToPath, PodSpec, Volume};

use crate::{controlplane::LOOPBACK, files, manifest::Object, providers::controller::container, report};

type Content = BTreeMap<String, Vec<u8>>;

/// The kind and name of a Secret or ConfigMap, and whether it is optional.
type Reference<'a> = (&'static str, &'a str, Option<bool>);

pub struct Pod<'a> {
    deployment: &'a Object,
    spec: PodSpec,
    pub container: Container,
    /// Where its Secrets and ConfigMaps are.
    objects: Vec<&'a Object>,
}

impl<'a> Pod<'a> {
    pub fn new(deployment: &'a Object, objects: Vec<&'a Object>) -> Result<Self> {
        Ok(Self { deployment, spec: deployment.pod_spec()?, container: container(deployment)?, objects })
    }

    fn content(&self, (kind, name, optional): Reference<'_>) -> Result<Content> {
        let Some(object) = self.objects.iter().find(|object| object.is("", kind) && object.name() == name) else {
            ensure!(optional == Some(true), "it needs {kind} {name}, which its release does not hold");
            return Ok(Content::new());
        };
        // Not serde's errors, which would quote a secret value.
        let entries = |field: &str| object[field].as_object().into_iter().flatten();
        let (encoded, plain) = if kind == "Secret" { ("data", "stringData") } else { ("binaryData", "data") };
        let mut content = Content::new();
        for (key, value) in entries(encoded) {
            let text: String = value.as_str().unwrap_or_default().split_whitespace().collect();
            let flaw = || format!("{key} of {kind} {name} is not base64; check the variable that gives it");
            content.insert(key.clone(), BASE64_STANDARD.decode(text).ok().with_context(flaw)?);
        }
        content.extend(entries(plain).map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default().into())));
        Ok(content)
    }

    fn value_from(&self, source: &EnvVarSource) -> Result<Option<String>> {
        let (reference, key) = match (&source.secret_key_ref, &source.config_map_key_ref) {
            (Some(from), _) => (("Secret", from.name.as_str(), from.optional), &from.key),
            (_, Some(from)) => (("ConfigMap", from.name.as_str(), from.optional), &from.key),
            _ => return Ok(source.field_ref.as_ref().map(|field| self.field(&field.field_path).into())),
        };
        Ok(self.content(reference)?.get(key).map(|value| String::from_utf8_lossy(value).into()))
    }

    fn field(&self, path: &str) -> &str {
        match path {
            "metadata.namespace" => self.deployment.namespace(),
            "metadata.name" => self.deployment.name(),
            "spec.serviceAccountName" => self.spec.service_account_name.as_deref().unwrap_or_default(),
            "spec.nodeName" => "localhost",
            "status.podIP" | "status.podIPs" | "status.hostIP" => LOOPBACK,
            _ => "",
        }
    }

    pub fn environment(&self) -> Result<BTreeMap<String, String>> {
        let mut environment = BTreeMap::new();
        for source in self.container.env_from.iter().flatten() {
            let reference = match (&source.secret_ref, &source.config_map_ref) {
                (Some(from), _) => ("Secret", from.name.as_str(), from.optional),
                (_, Some(from)) => ("ConfigMap", from.name.as_str(), from.optional),
                _ => continue,
            };
            let prefix = source.prefix.as_deref().unwrap_or_default();
            for (name, value) in self.content(reference)? {
                environment.insert(format!("{prefix}{name}"), String::from_utf8_lossy(&value).into());
            }
        }
        for variable in self.container.env.iter().flatten() {
            let value = match &variable.value_from {
                Some(source) => self.value_from(source)?,
                None => Some(expand(variable.value.as_deref().unwrap_or_default(), &environment)),
            };
            environment.extend(value.map(|value| (variable.name.clone(), value)));
        }
        Ok(environment)
    }

    /// Writes the volumes below `root`, which stands in for `/`. Returns the paths that they have in the container.
    pub fn mount(&self, root: &Path) -> Result<Vec<String>> {
        files::remove(root)?;
        files::create_private_dir(&root.join("tmp"))?;
        let mut mounted = Vec::new();
        for mount in self.container.volume_mounts.iter().flatten() {
            let volume = self.spec.volumes.iter().flatten().find(|volume| volume.name == mount.name);
            // A host path is where it was.
            let Some(volume) = volume.filter(|volume| volume.host_path.is_none()) else { continue };
            let path = mount.mount_path.trim_end_matches('/');
            let mut content = self.volume(volume)?;
            let place = below(root, path)?;
            match mount.sub_path.as_ref().and_then(|key| content.remove(key)) {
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

    fn volume(&self, volume: &Volume) -> Result<Content> {
        let mut all = Content::new();
        let mut add = |reference, items: &Option<Vec<KeyToPath>>| {
            let content = self.content(reference)?;
            match items.as_deref().unwrap_or_default() {
                [] => all.extend(content),
                items => all
                    .extend(items.iter().filter_map(|item| Some((item.path.clone(), content.get(&item.key)?.clone())))),
            }
            anyhow::Ok(())
        };
        if let Some(from) = &volume.secret {
            add(("Secret", from.secret_name.as_deref().unwrap_or_default(), from.optional), &from.items)?;
        }
        if let Some(from) = &volume.config_map {
            add(("ConfigMap", &from.name, from.optional), &from.items)?;
        }
        for source in volume.projected.iter().flat_map(|projected| projected.sources.iter().flatten()) {
            if let Some(from) = &source.secret {
                add(("Secret", &from.name, from.optional), &from.items)?;
            } else if let Some(from) = &source.config_map {
                add(("ConfigMap", &from.name, from.optional), &from.items)?;
            } else if source.service_account_token.is_some() {
                let id = self.deployment.id();
                report::debug(format!("{id} gets no service account token: no cloud trusts the embedded plane"));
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
