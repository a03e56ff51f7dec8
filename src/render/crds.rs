//! Checks a cluster's objects against the CRDs of their providers' releases, for `validate`, which has no server to ask.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use anyhow::Result;
use futures::future::join_all;
use serde_json::Value;

use super::{manifests::ClusterManifests, schema};
use crate::{
    capi,
    config::{
        install::InstallConfig,
        provider::{CORE_NAME, ProviderId, ProviderType},
    },
    files,
    manifest::{Object, references},
    platforms,
    platforms::INFRASTRUCTURE_GROUP,
    providers::select::KUBEADM,
    report,
    repository::Sources,
    subst::Template,
    version::Version,
    yaml,
};

/// Returns the problems. A release that cannot be had is only a warning.
pub async fn check(config: &InstallConfig, manifests: &ClusterManifests, sources: &Sources) -> Vec<String> {
    let mut problems = Vec::new();
    if platforms::named(&config.platform).has_own_core() {
        return problems;
    }
    // Core's and kubeadm's releases are worth a download only for what the user wrote.
    let is_users = |object: &Object| {
        !manifests.generated.contains(&object.id()) || config.patches.iter().any(|patch| patch.kind == object.kind())
    };
    let provider_of = |object: &Object| match object.group() {
        INFRASTRUCTURE_GROUP => Some(ProviderId::new(ProviderType::Infrastructure, &config.platform)),
        _ if !is_users(object) => None,
        _ if object.kind().starts_with("KubeadmConfig") => Some(ProviderId::new(ProviderType::Bootstrap, KUBEADM)),
        _ if object.kind().starts_with("Kubeadm") => Some(ProviderId::new(ProviderType::ControlPlane, KUBEADM)),
        capi::GROUP | "addons.cluster.x-k8s.io" => Some(ProviderId::new(ProviderType::Core, CORE_NAME)),
        _ => None,
    };
    let objects = Vec::from_iter(manifests.objects().filter(|object| !manifests.defines(object)));
    let ids = BTreeSet::from_iter(objects.iter().copied().filter_map(provider_of));
    let releases = join_all(ids.iter().map(|id| {
        let listed = config.providers.iter().find(|request| request.id == *id).and_then(|it| it.version.as_ref());
        let of_template =
            if id.kind == ProviderType::Infrastructure { manifests.template_version.as_ref() } else { None };
        crds_of(id, listed.or(of_template), sources)
    }));
    for (id, release) in ids.iter().zip(releases.await) {
        let unchecked = |error| report::warn(format!("not checking the objects against the CRDs of {id}: {error:#}"));
        let Ok((version, crds)) = release.map_err(unchecked) else { continue };
        for object in &objects {
            let faults = crds.iter().find_map(|crd| schema::faults(object, crd)).unwrap_or_default();
            problems.extend(faults.iter().map(|fault| format!("{} (by {id} {version}): {fault}", object.id())));
        }
    }
    problems
}

async fn crds_of(id: &ProviderId, version: Option<&Version>, sources: &Sources) -> Result<(Version, Arc<[Object]>)> {
    // By the digest of their release, as a fleet would else parse megabytes for each cluster.
    static PARSED: Mutex<BTreeMap<String, Arc<[Object]>>> = Mutex::new(BTreeMap::new());
    let release = sources.repository(id)?.choose(version, capi::Contract::V1beta2).await?;
    let digest = files::sha256(&release.components.text);
    if let Some(crds) = report::locked(&PARSED).get(&digest) {
        return Ok((release.version, crds.clone()));
    }
    // No CRD depends on a variable.
    let text = Template::parse(&release.components.text)?.render(&|_| Some("x".into()))?;
    let documents = yaml::parse_with(&text, |document| document.into_value().map(without_descriptions))?;
    let crds: Arc<[Object]> = documents.into_iter().map(Object::from).filter(Object::is_crd).collect();
    report::locked(&PARSED).insert(digest, crds.clone());
    Ok((release.version, crds))
}

/// They are half of a CRD.
fn without_descriptions(mut crd: Value) -> Value {
    references::visit(&mut crd, &mut |value| {
        if let Value::Object(fields) = value {
            fields.retain(|key, field| key != "description" || !field.is_string());
        }
    });
    crd
}
