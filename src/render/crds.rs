//! Checks a cluster's objects against the CRDs of their providers' releases, for `validate`, which has no server to ask.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::join_all;

use super::{manifests::ClusterManifests, schema};
use crate::{
    capi,
    config::{
        install::InstallConfig,
        provider::{CORE_NAME, ProviderId, ProviderType},
    },
    manifest::Object,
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

async fn crds_of(id: &ProviderId, version: Option<&Version>, sources: &Sources) -> Result<(Version, Vec<Object>)> {
    let release = sources.repository(id)?.choose(version, capi::Contract::V1beta2).await?;
    // No CRD depends on a variable.
    let text = Template::parse(&release.components.text)?.render(&|_| Some("x".into()))?;
    let documents = yaml::parse_with(&text, yaml::Node::into_value)?;
    Ok((release.version, documents.into_iter().map(Object::from).filter(Object::is_crd).collect()))
}
