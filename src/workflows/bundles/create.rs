//! Resolves providers to releases, and pins those.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use futures::future::try_join_all;

use crate::{
    config::{
        bundle::{CERT_MANAGER, Pin, Provider},
        provider::{ProviderRequest, ProviderType},
    },
    exit::Exit,
    files,
    k8s::Client,
    manifest::{self, Object},
    providers::{
        cert_manager::{self, Found, Mode},
        images,
        inventory::ProviderList,
        select::{self, Requested},
    },
    report,
    repository::{METADATA, Repository, Sources},
    subst::Template,
    version::Version,
};

const DEFAULT_TEMPLATE: &str = "cluster-template.yaml";

/// What would install all that a cluster runs, and the version of its cert-manager if that is ours.
pub async fn running(client: &Client) -> Result<(Requested, Option<Version>)> {
    let (inventory, found) = tokio::try_join!(ProviderList::read(client), cert_manager::find(client))?;
    if inventory.core().is_none() {
        return Err(
            Exit::Management.error("the cluster runs no Cluster API; name providers in place of --from-cluster")
        );
    }
    let requests = inventory.entries.iter().map(|entry| {
        let version = entry.version.parse().with_context(|| format!("the inventory's entry for {}", entry.name))?;
        anyhow::Ok(ProviderRequest { id: entry.id(), version: Some(version) })
    });
    let version = if let Found::Ours(version) = found { version } else { None };
    let mode = if version.is_some() { Mode::Auto } else { Mode::External };
    Ok((Requested { cert_manager: Some(mode), ..Requested::exactly(requests.collect::<Result<_>>()?) }, version))
}

/// The providers, and cert-manager if they would install it. `templates` names files that no repository lists.
pub async fn pin(
    requested: &Requested,
    templates: &[String],
    sources: &Sources,
) -> Result<(Vec<Provider>, Option<Pin>)> {
    let mut needs_cert_manager = false;
    let mut providers = Vec::new();
    for (id, release) in select::releases(requested, sources).await? {
        let repository = sources.repository(&id)?;
        let objects = manifest::parse(&release.components.text).context(release.components.source)?;
        needs_cert_manager |= cert_manager::is_needed_by(objects.iter());
        let mut names = BTreeSet::from([METADATA.to_owned()]);
        if id.kind == ProviderType::Infrastructure {
            names.extend(templates.iter().cloned().chain(listed_templates(&repository, &release.version).await));
        }
        let pin = pin_release(&repository, &release.version, names, objects, sources).await?;
        providers.push(Provider { name: id.name, kind: id.kind, pin });
    }
    let absent =
        templates.iter().filter(|name| !providers.iter().any(|provider| provider.pin.files.contains_key(*name)));
    let absent =
        absent.map(|name| format!("--template: no infrastructure provider's release has {name}; check the name"));
    Exit::Invalid.fail_if_any("no bundle was made", &absent.collect::<Vec<_>>())?;

    if !needs_cert_manager || !requested.installs_cert_manager(sources) {
        return Ok((providers, None));
    }
    let repository = sources.cert_manager_repository()?;
    let version = &sources.config.cert_manager.version;
    let file = repository.required_file(version, &repository.components_file).await.context(CERT_MANAGER)?;
    let objects = manifest::parse(&file.text).context(file.source)?;
    Ok((providers, Some(pin_release(&repository, version, BTreeSet::new(), objects, sources).await?)))
}

async fn listed_templates(repository: &Repository<'_>, version: &Version) -> Vec<String> {
    let is_template = |name: &String| {
        ["cluster-template", "clusterclass-"].iter().any(|start| name.starts_with(start))
            && name.ends_with(".yaml")
            && crate::config::bundle::is_file_name(name)
    };
    match repository.file_names(version).await {
        Ok(names) => names.into_iter().filter(is_template).collect(),
        Err(error) => {
            report::warn(format!(
                "the bundle gets only {DEFAULT_TEMPLATE} from {}, and what --template names: {error:#}",
                repository.location()
            ));
            vec![DEFAULT_TEMPLATE.into()]
        }
    }
}

/// A name that the release has no file for is left out.
async fn pin_release(
    repository: &Repository<'_>,
    version: &Version,
    mut names: BTreeSet<String>,
    mut objects: Vec<Object>,
    sources: &Sources,
) -> Result<Pin> {
    names.insert(repository.components_file.clone());
    let sums = try_join_all(names.into_iter().map(async |name| {
        if let Some(file) = repository.overriding(version, &name)? {
            report::warn(format!("the bundle pins the override {}, which its source may lack; export it", file.source));
        }
        anyhow::Ok(repository.raw_file(version, &name).await?.map(|file| (name, files::sha256(file.content))))
    }));
    let files: BTreeMap<String, String> = sums.await?.into_iter().flatten().collect();
    let filled = |image: String| Ok(Template::parse(&image)?.render(&|name| sources.config.variable(name))?);
    let images = images::list(&mut objects).into_iter().map(filled).collect::<Result<_>>()?;
    Ok(Pin { version: version.clone(), source: repository.source(version), files, images })
}
