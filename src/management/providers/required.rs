//! Which providers a cluster's objects need, and with which features.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;

use crate::{
    capi,
    config::{
        clusterctl::ClusterctlConfig,
        install::providers::Customizations,
        provider::{CORE_NAME, ProviderId, ProviderRequest, ProviderType},
    },
    manifest::{Object, references},
    providers::{select::KUBEADM, setup::Setup},
    report,
    repository::Sources,
    secrets,
    version::Version,
};

const GROUPS: [(&str, ProviderType); 4] = [
    ("bootstrap.cluster.x-k8s.io", ProviderType::Bootstrap),
    (capi::CONTROL_PLANE_GROUP, ProviderType::ControlPlane),
    ("ipam.cluster.x-k8s.io", ProviderType::Ipam),
    ("addons.cluster.x-k8s.io", ProviderType::Addon),
];

/// The default asks for nothing beyond what the plane has run before.
#[derive(Default)]
pub struct RequiredProviders {
    /// A version given here replaces the one that the plane has run.
    pub providers: BTreeMap<ProviderId, Option<Version>>,
    /// The version for a provider that the plane has not run yet.
    pub first_versions: BTreeMap<ProviderId, Version>,
    /// They win over the earlier start and the environment.
    pub variables: BTreeMap<String, String>,
    /// `None` leaves them as they are.
    pub customizations: Option<Customizations>,
    pub controller_dir: Option<PathBuf>,
}

impl RequiredProviders {
    /// The providers of another plane, for its objects.
    pub fn like<'a>(setups: &[Setup], objects: impl Iterator<Item = &'a Object>) -> Result<Self> {
        let mut required = Self::default();
        for setup in setups {
            required.providers.insert(setup.id()?, Some(setup.version.clone()));
            required.customizations.get_or_insert_default().insert(setup.id()?, setup.customization.clone());
            required.variables.extend(setup.variables.clone().unwrap_or_default());
        }
        required.turn_on(objects.flat_map(features_of));
        Ok(required)
    }

    /// Those that another plane has stored may have expired long ago.
    pub fn take_credentials_from(&mut self, config: &ClusterctlConfig) {
        for (name, value) in self.variables.iter_mut().filter(|(name, _)| secrets::is_sensitive_name(name)) {
            if let Some(given) = config.variable(name).filter(|given| !given.is_empty() && given != value) {
                report::info(format!("The providers get this run's {name}, in place of the stored one."));
                *value = given;
            }
        }
    }

    fn turn_on(&mut self, features: impl IntoIterator<Item = &'static str>) {
        for feature in features {
            self.variables.entry(feature.into()).or_insert_with(|| "true".into());
        }
    }

    pub fn add(&mut self, request: &ProviderRequest) {
        let version = self.providers.entry(request.id.clone()).or_default();
        *version = request.version.clone().or(version.take());
    }

    /// A provider's kinds start with its name, as with `KamajiControlPlane` and `InClusterIPPool`.
    pub fn add_for<'a>(&mut self, objects: impl Iterator<Item = &'a Object>, sources: &Sources) -> Result<()> {
        let bundled = sources.bundle().into_iter().flat_map(|bundle| &bundle.providers).map(|provider| provider.id());
        let known = Vec::from_iter(sources.config.repositories()?.into_keys().chain(bundled));
        let mut need = |id: ProviderId| _ = self.providers.entry(id).or_default();
        need(ProviderId::new(ProviderType::Core, CORE_NAME));
        let mut features = Vec::new();
        for object in objects {
            let kind = GROUPS.iter().find(|(group, _)| *group == object.group()).map(|(_, kind)| *kind);
            let makes_it = |id: &&ProviderId| {
                Some(id.kind) == kind && object.kind().to_lowercase().starts_with(&id.name.replace('-', ""))
            };
            known.iter().filter(makes_it).max_by_key(|id| id.name.len()).cloned().map(&mut need);
            if object.kind().starts_with("KubeadmControlPlane") {
                need(ProviderId::new(ProviderType::Bootstrap, KUBEADM));
            }
            features.extend(features_of(object));
        }
        self.turn_on(features);
        Ok(())
    }
}

/// The variables that turn on what an object needs.
fn features_of(object: &Object) -> Vec<&'static str> {
    let mut uses_ignition = false;
    if object.kind().starts_with("Kubeadm") {
        references::visit(&mut object["spec"].clone(), &mut |value| uses_ignition |= value["format"] == "ignition");
    }
    let features = [
        ("CLUSTER_TOPOLOGY", capi::has_topology(object)),
        ("EXP_MACHINE_POOL", object.kind().contains("MachinePool")),
        ("EXP_CLUSTER_RESOURCE_SET", object.kind() == "ClusterResourceSet"),
        ("EXP_CAPG_GKE", object.kind().starts_with("GCPManaged")),
        ("EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION", uses_ignition),
        ("EXP_BOOTSTRAP_FORMAT_IGNITION", uses_ignition),
    ];
    features.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name)).collect()
}
