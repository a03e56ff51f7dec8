//! Which of an add-on's objects have a namespace.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::{
    k8s::{Cause, Client},
    manifest::Object,
};

/// By group and kind, whether the objects of CRDs that the cluster may not have yet are namespaced.
#[derive(Clone, Default)]
pub struct Scopes(BTreeMap<(String, String), bool>);

impl Scopes {
    /// Takes note of the CRDs among `objects`.
    pub fn learn<'a>(&mut self, objects: impl IntoIterator<Item = &'a Object>) {
        for crd in objects.into_iter().filter(|object| object.is_crd()).map(Object::crd) {
            self.0.insert((crd.group.clone(), crd.names.kind.clone()), crd.is_namespaced());
        }
    }

    fn of(&self, object: &Object) -> Option<bool> {
        self.0.get(&(object.group().into(), object.kind().into())).copied()
    }

    pub fn has_kind_of(&self, object: &Object) -> bool {
        self.of(object).is_some()
    }

    /// Gives an object `namespace` if it lacks one, or none if its kind has none. It fails for an unknown kind.
    pub async fn place(&self, client: &Client, object: &mut Object, namespace: &str) -> Result<()> {
        let is_namespaced = match self.of(object) {
            Some(is_namespaced) => is_namespaced,
            None => match client.resource(object.api_version(), object.kind()).await {
                Err(error) if error.cause == Cause::NotServed => {
                    return Err(
                        anyhow::Error::from(error).context("if another add-on has the CRD, list that in dependsOn")
                    );
                }
                resource => resource?.namespaced,
            },
        };
        put(object, is_namespaced, namespace);
        Ok(())
    }

    /// Like [`Self::place`], but takes an unknown kind to be namespaced.
    pub async fn place_any(&self, client: &Client, object: &mut Object, namespace: &str) -> Result<()> {
        let is_namespaced = match self.of(object) {
            Some(is_namespaced) => is_namespaced,
            None => match client.preferred_resource(object.group(), object.kind()).await {
                Err(error) if error.cause == Cause::NotServed => true,
                resource => resource?.namespaced,
            },
        };
        put(object, is_namespaced, namespace);
        Ok(())
    }
}

fn put(object: &mut Object, is_namespaced: bool, namespace: &str) {
    if !is_namespaced {
        object.remove_metadata("namespace");
    } else if object.namespace().is_empty() {
        object.set(&["metadata", "namespace"], namespace);
    }
}
