//! What clusters need beside their providers and add-ons: the images of their control planes, and programs.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use crate::{
    config::{
        bundle::{Bundle, ControlPlaneKind, ControlPlanePin, PackageName},
        install::{InstallConfig, PlaneKind, addons::Manifest, is_kustomization},
    },
    files,
    hosted::spec::Images,
    manifest::Object,
    platforms,
    process::{Invocation, os},
    render::{kubeadm_images, manifests::ClusterManifests},
    report,
    repository::{
        Sources,
        image::host_architecture,
        programs::{DEFAULT_VERSION, Package},
    },
    version::Version,
};

#[derive(Default)]
pub struct Needs {
    control_planes: BTreeSet<ControlPlanePin>,
    packages: BTreeSet<Package>,
}

impl Needs {
    pub fn add_plane(&mut self, version: &Version) {
        let name = ControlPlaneKind::Hosted;
        let images = Images::in_use(None, version);
        self.control_planes.insert(ControlPlanePin { name, version: version.clone(), images });
    }

    pub async fn add_cluster(
        &mut self,
        config: &InstallConfig,
        manifests: &ClusterManifests,
        sources: &Sources,
    ) -> Result<()> {
        if let Some((settings, version)) = config.hosted.as_ref().zip(config.kubernetes_version.clone()) {
            let images = Images::in_use(Some(settings), &version);
            self.control_planes.insert(ControlPlanePin { name: ControlPlaneKind::Hosted, version, images });
        }
        let platform = platforms::named(&config.platform);
        match kubeadm_images::settings(&Vec::<Object>::from_iter(manifests.objects().cloned())) {
            Some(settings) => {
                let images = listed_by_kubeadm(&settings, sources).await.context("cannot list kubeadm's images")?;
                self.packages.extend(platform.packages(config, &settings.version, &images));
                let name = ControlPlaneKind::Kubeadm;
                self.control_planes.insert(ControlPlanePin { name, version: settings.version, images });
            }
            None => self.packages.extend(platform.packages(config, &DEFAULT_VERSION, &BTreeSet::new())),
        }
        let version = match &config.kubernetes_version {
            Some(version) if platform.runs_on_this_host() => version.clone(),
            _ => DEFAULT_VERSION,
        };
        self.packages.extend(for_ctl_itself(config).map(|name| Package::new(name, &version)));
        Ok(())
    }

    /// Adds them to a bundle for its architectures, and pins all of its images.
    pub async fn pin(self, bundle: &mut Bundle, sources: &Sources) -> Result<()> {
        bundle.control_planes = self.control_planes;
        for package in &self.packages {
            for architecture in &bundle.architectures {
                bundle.programs.push(sources.programs().pin(&package.clone().built_for(architecture)).await?);
            }
        }
        let mut digests = Vec::new();
        for (label, image) in bundle.images() {
            report::pending(format!("looking up {image}"));
            digests.push((image.clone(), sources.pin_image(&label, image, &bundle.architectures).await?));
        }
        bundle.digests.extend(digests);
        Ok(())
    }
}

/// What runs on the host of `ctl`.
fn for_ctl_itself(config: &InstallConfig) -> impl Iterator<Item = PackageName> {
    let may_be_embedded = config.hosted.is_none() && config.management != Some(PlaneKind::Cluster);
    let of_addons = config.addons.iter().flat_map(|addon| &addon.manifests);
    let builds = config.manifests.iter().any(|path| is_kustomization(path))
        || of_addons.into_iter().any(|manifest| matches!(manifest, Manifest::File(path) if is_kustomization(path)));
    let needs = [
        (PackageName::Kubernetes, may_be_embedded),
        (PackageName::Etcd, may_be_embedded),
        (PackageName::Helm, config.addons.iter().any(|addon| addon.chart.is_some())),
        (PackageName::Kubectl, builds),
    ];
    needs.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name))
}

/// Only kubeadm knows which etcd, CoreDNS and pause go with its version.
async fn listed_by_kubeadm(settings: &kubeadm_images::ImageSettings, sources: &Sources) -> Result<BTreeSet<String>> {
    os::ensure_linux("kubeadm", "make this bundle on a Linux host")?;
    let package = Package::new(PackageName::Kubeadm, &settings.version).built_for(host_architecture());
    let kubeadm = sources.programs().folder(&package).await?.join("kubeadm");
    let configuration = settings.configuration.to_string();
    let arguments = ["config", "images", "list", "--config=/dev/stdin"];
    let invocation = Invocation { stdin: configuration.as_bytes(), ..Invocation::new(&kubeadm, &arguments) };
    Ok(files::decode(invocation.run(|line| report::debug(line)).await?)?.lines().map(str::to_owned).collect())
}
