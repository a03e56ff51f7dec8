//! Stand-ins for the CRDs of other projects, which a provider's controller watches and so cannot start without.

use anyhow::{Context, Result};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionNames, CustomResourceDefinitionSpec, CustomResourceDefinitionVersion,
    CustomResourceValidation, JSONSchemaProps,
};

use super::inventory::Entry;
use crate::{
    config::{platform::Platform, provider::ProviderType},
    k8s::{Cause, Client, Effect},
    manifest::{CRD, Object},
};

const NOTE: &str = "ctl.cluster.x-k8s.io/stand-in";

/// They take any content, and are not the provider's, so the real ones can be applied over them.
pub fn crds(entry: &Entry) -> Result<Vec<Object>> {
    if entry.kind != ProviderType::Infrastructure {
        return Ok(Vec::new());
    }
    let stand_in = |watched: &String| {
        let [name, version, kind] = watched.split('/').collect::<Vec<_>>()[..] else { return None };
        let (plural, group) = name.split_once('.')?;
        let mut crd = Object::new("apiextensions.k8s.io/v1", CRD, "", name);
        crd.set_annotation(NOTE, &format!("{} cannot start without this kind", entry.name));
        let schema = JSONSchemaProps {
            type_: Some("object".into()),
            x_kubernetes_preserve_unknown_fields: Some(true),
            ..Default::default()
        };
        let version = CustomResourceDefinitionVersion {
            name: version.into(),
            served: true,
            storage: true,
            schema: Some(CustomResourceValidation { open_api_v3_schema: Some(schema) }),
            ..Default::default()
        };
        let spec = CustomResourceDefinitionSpec {
            group: group.into(),
            scope: "Namespaced".into(),
            names: CustomResourceDefinitionNames { plural: plural.into(), kind: kind.into(), ..Default::default() },
            versions: vec![version],
            ..Default::default()
        };
        crd.set(&["spec"], spec);
        Some(crd)
    };
    let watched = Platform::load(&entry.provider_name)?.watches;
    watched
        .iter()
        .map(|it| stand_in(it).with_context(|| format!("watches: write `{it}` as PLURAL.GROUP/VERSION/KIND")))
        .collect()
}

/// Creates those that the cluster lacks.
pub async fn supply(client: &Client, entry: &Entry) -> Result<Effect> {
    let mut created = Vec::new();
    for crd in crds(entry)? {
        match client.create(&crd).await {
            Err(error) if error.cause == Cause::Conflict => {}
            outcome => created.push(outcome.map(|_| crd)?),
        }
    }
    client.until_established(&created).await?;
    Ok((!created.is_empty()).into())
}
