//! Helm's manifests as objects, and objects as a manifest for Helm.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::hooks;
use crate::{
    files,
    manifest::{self, Object},
    yaml::{self, Content, Node},
};

/// Helm starts each template's objects with this line, and the template's path.
const SOURCE: &str = "\n---\n# Source: ";
/// Tells Helm which template an object of a post-renderer came from.
const TEMPLATE: &str = "postrenderer.helm.sh/postrender-filename";

/// What a chart renders.
#[derive(Clone, Default)]
pub struct Rendering {
    /// Those of the folders `crds`, which are no part of a release.
    pub crds: Vec<Object>,
    pub objects: Vec<Object>,
    pub hooks: Vec<Object>,
    /// By kind and name.
    templates: BTreeMap<(String, String), String>,
}

impl Rendering {
    pub fn parse(text: &str) -> Result<Self> {
        let mut rendering = Self::default();
        for (at, part) in format!("\n{text}").split(SOURCE).enumerate() {
            let (path, documents) = if at == 0 { ("", part) } else { part.split_once('\n').unwrap_or_default() };
            // The split has taken the newline that ends a last block of text.
            let objects = manifest::parse_with(&format!("{documents}\n"), |document| {
                name_if_generated(document);
                Ok(())
            });
            for object in objects.with_context(|| format!("what helm made of {path}"))? {
                rendering.add(path, object);
            }
        }
        keep_last_of_each(&mut rendering.objects);
        Ok(rendering)
    }

    fn add(&mut self, path: &str, mut object: Object) {
        let annotated = object.remove_annotation(TEMPLATE);
        let path = annotated.as_ref().and_then(|path| path.as_str()).unwrap_or(path);
        self.templates.insert((object.kind().into(), object.name().into()), path.into());
        // Helm would never remove a key that leaves `stringData`.
        object.encode_string_data();
        object.mark_secret_values();
        if hooks::is_hook(&object) {
            self.hooks.push(object);
        } else {
            self.objects.push(object);
        }
    }

    /// Moves these out of the objects and hooks.
    pub fn set_crds(&mut self, crds: Vec<Object>) {
        let ids = BTreeSet::from_iter(crds.iter().map(Object::id));
        self.objects.retain(|object| !ids.contains(&object.id()));
        self.hooks.retain(|hook| !ids.contains(&hook.id()));
        self.crds = crds;
    }

    /// Those of the release: the objects, and then the hooks.
    pub fn released(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().chain(&self.hooks)
    }

    pub fn take_released(&mut self) -> Vec<Object> {
        self.objects.drain(..).chain(self.hooks.drain(..)).collect()
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Object> {
        self.crds.iter_mut().chain(&mut self.objects).chain(&mut self.hooks)
    }

    /// What the post-renderer answers, for these of its objects.
    pub fn for_post_renderer<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Result<String> {
        let with_template = |object: &Object| {
            let mut object = object.clone();
            if let Some(path) = self.templates.get(&(object.kind().into(), object.name().into())) {
                object.set_annotation(TEMPLATE, path);
            }
            object
        };
        manifest_of(&Vec::from_iter(objects.into_iter().map(with_template)))
    }
}

pub fn manifest_of<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Result<String> {
    // Helm refuses a post-renderer that prints nothing.
    let mut manifest = String::from("# Checked by ctl\n");
    for object in objects {
        manifest += "---\n";
        manifest += &yaml::to_string_without_blocks(object)?;
    }
    Ok(manifest)
}

/// An object must have its name before it can be listed in the record, so `generateName` gets its suffix here.
fn name_if_generated(document: &mut Node) {
    let Content::Mapping(fields) = &mut document.content else { return };
    let Some(metadata) = fields.iter_mut().find(|field| field.key == "metadata") else { return };
    let has_name = metadata.value.get("name").is_some_and(|name| !name.is_null());
    let Content::Mapping(entries) = &mut metadata.value.content else { return };
    if let Some(entry) = entries.iter_mut().find(|entry| entry.key == "generateName" && !has_name)
        && let Content::Scalar { text, .. } = &mut entry.value.content
    {
        entry.key = "name".into();
        *text += &files::hex(fastrand::u32(..).to_be_bytes())[..5];
    }
}

/// Helm applies an object that a chart has twice, and the later one stays.
fn keep_last_of_each(objects: &mut Vec<Object>) {
    let last = BTreeMap::from_iter(objects.iter().enumerate().map(|(at, object)| (object.id(), at)));
    let mut positions = 0..;
    objects.retain(|object| positions.next().as_ref() == last.get(&object.id()));
}

#[cfg(test)]
#[test]
fn hooks_are_told_from_objects_and_each_object_counts_once() {
    let crd = "{apiVersion: v1, kind: Crd, metadata: {name: twice}}";
    let text = format!(
        "---\n# Source: a/charts/b/crds/c.yaml\n{crd}\n---\n# Source: a/crds/c.yaml\n{crd}\n---
# Source: a/templates/crds/t.yaml\napiVersion: v1\n# Source: its own\nkind: Map\nmetadata: {{name: m}}\ndata: |\n  # Source: text\n---
# Source: a/templates/h.yaml\n{{apiVersion: v1, kind: Job, metadata: {{generateName: j-, annotations: {{helm.sh/hook: x}}}}}}\n"
    );
    let Rendering { objects, hooks, .. } = Rendering::parse(&text).unwrap();
    assert_eq!([objects.len(), hooks.len()], [2, 1]);
    assert_eq!(objects[1]["data"], "# Source: text\n");
    assert!(hooks[0].name().starts_with("j-") && hooks[0].name().len() == 7);
}
