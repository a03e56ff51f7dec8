//! The Azure Service Operator, which comes with the azure provider. It installs its CRDs itself, from its image.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::bytes::RegexBuilder;

use super::inventory::Entry;
use crate::{
    config::install::manifest_files,
    files,
    k8s::{Client, Query},
    manifest::{
        self, CRD, CRD_GROUP, Object, ObjectId,
        status::{self, Readiness},
    },
    repository::image::CRD_FOLDER,
};

/// Keeps it from installing CRDs, and from then exiting so as to be started again.
pub const LEAVE_CRDS: (&str, &str) = ("crd-management", "none");

/// On one of its objects, `skip` keeps it from changing or deleting anything in Azure.
pub const RECONCILE_POLICY: &str = "serviceoperator.azure.com/reconcile-policy";

/// Which CRDs a Deployment installs, each as `GROUP/KIND` with wildcards. `None` for any other Deployment.
fn patterns(deployment: &Object) -> Option<Vec<String>> {
    let mut arguments = deployment
        .pod_spec()
        .into_iter()
        .flat_map(|pod| pod.containers)
        .filter_map(|container| container.args)
        .flatten();
    let list = arguments.find_map(|argument| Some(argument.strip_prefix("--crd-pattern=")?.to_owned()))?;
    Some(list.split(';').map(str::trim).filter(|pattern| !pattern.is_empty()).map(str::to_owned).collect())
}

pub fn is(deployment: &Object) -> bool {
    patterns(deployment).is_some()
}

fn matches(pattern: &str, text: &str) -> bool {
    let pattern = format!("^{}$", regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", "."));
    let regex = RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).build();
    regex.is_ok_and(|regex| regex.is_match(text.as_bytes()))
}

/// The CRDs that it would install, from the folder beside its program.
pub fn crds(deployment: &Object, program: &Path) -> Result<Vec<Object>> {
    let Some(patterns) = patterns(deployment).map(Vec::from_iter) else { return Ok(Vec::new()) };
    let folder = program.with_file_name(CRD_FOLDER);
    ensure!(
        folder.is_dir(),
        "{} is missing; copy it from the image of {}, or if it is in ctl's cache, delete the folder around it",
        folder.display(),
        deployment.name()
    );
    let mut crds = Vec::new();
    for file in manifest_files(&folder)? {
        // There are hundreds, and large. Each file's name ends in its group.
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let groups = patterns.iter().filter_map(|pattern| pattern.split('/').next());
        if groups.into_iter().any(|group| matches(&format!("*{group}"), &stem)) {
            crds.extend(manifest::parse(&files::read_text(&file)?).with_context(|| file.display().to_string())?);
        }
    }
    let name = |crd: &Object| format!("{}/{}", crd.crd().group, crd.crd().names.kind);
    crds.retain(|crd| patterns.iter().any(|pattern| matches(pattern, &name(crd))));
    Ok(crds)
}

/// It becomes ready only once its CRDs are as it wants them.
pub async fn until_it_has_installed(client: &Client, objects: &[Object]) -> Result<()> {
    for id in objects.iter().filter(|object| is(object)).map(Object::id) {
        let check = |seen: &crate::k8s::Snapshot| {
            let obstacle = seen.get(&id).map_or(Some("it does not exist".into()), status::rollout_obstacle);
            Ok(Readiness::unless(obstacle.map(|obstacle| format!("{id}: {obstacle}")).as_slice()))
        };
        client.view([Query::one(&id)]).until(check).await?;
    }
    Ok(())
}

/// Matches the CRDs that it has installed.
pub fn crd_query() -> Query {
    Query::all(CRD_GROUP, CRD).labelled("app.kubernetes.io/name", "azure-service-operator")
}

pub fn serves(id: &ObjectId) -> bool {
    id.group.ends_with(".azure.com")
}

/// Those that it has installed, and that call a webhook of this provider.
pub async fn installed_crds(client: &Client, entry: &Entry) -> Result<Vec<Object>> {
    if entry.provider_name != "azure" {
        return Ok(Vec::new());
    }
    let mut crds = client.list(&crd_query()).await?;
    crds.retain(|crd| crd.client_configs().any(|config| config["service"]["namespace"] == entry.namespace));
    Ok(crds)
}

#[cfg(test)]
#[test]
fn only_the_crds_that_match_a_pattern_are_taken_and_a_missing_folder_is_an_error() {
    let deployment = &manifest::parse(include_str!("../../tests/fixtures/service-operator.yaml")).unwrap()[0];
    let home = tempfile::tempdir().unwrap();
    let program = home.path().join("operator");
    assert!(crds(deployment, &program).unwrap_err().to_string().contains("crds is missing"));

    std::fs::create_dir(home.path().join(CRD_FOLDER)).unwrap();
    for name in ["ManagedCluster.containerservice", "Fleet.containerservice", "ResourceGroup.resources", "Disk.compute"]
    {
        let (kind, service) = name.split_once('.').unwrap();
        let mut crd = Object::new("apiextensions.k8s.io/v1", CRD, "", kind);
        crd.set(&["spec"], serde_json::json!({"group": format!("{service}.azure.com"), "names": {"kind": kind}}));
        std::fs::write(home.path().join(format!("{CRD_FOLDER}/{name}.azure.com.yaml")), crd.to_string()).unwrap();
    }
    assert_eq!(
        Vec::from_iter(crds(deployment, &program).unwrap().iter().map(Object::name)),
        ["ManagedCluster", "ResourceGroup"]
    );
}
