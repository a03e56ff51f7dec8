//! `adopt`: an install-config for a cluster that another tool made, and a record that owns its objects.

mod export;
mod files;
pub mod hosts;
pub mod run;

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use self::{
    export::Export,
    files::{Files, INSTALL_CONFIG, MANIFESTS},
};
use crate::{
    capi,
    cluster::ClusterRecord,
    config::provider::{ProviderId, ProviderType},
    exit::Exit,
    hosted,
    inventory::PROVIDER_LABEL,
    k8s::{Client, Effect, Query, members},
    manifest::{Object, ObjectId, references},
    plan::{Plan, Step},
};

const STAGE: &str = "Adopt";
const CONSEQUENCE: &str = "nothing was adopted";
const ROOT_KINDS: [&str; 5] = ["MachineDeployment", "MachinePool", "MachineSet", "Machine", "MachineHealthCheck"];

pub struct Adoption {
    record: ClusterRecord,
    live: Vec<Object>,
    pub files: Files,
}

/// What a person has written: the Cluster, its pools and what those refer to, but nothing that a controller makes.
async fn written_objects(client: &Client, cluster: Object) -> Result<Vec<Object>> {
    let id = cluster.id();
    let mut objects = vec![cluster];
    let is_written = |object: &Object| object.label(capi::TOPOLOGY_OWNED).is_none() && !object.is_deleting();
    for kind in ROOT_KINDS {
        let found = client.list(&members(&id, kind)).await?;
        objects
            .extend(found.into_iter().filter(|it| is_written(it) && it.owners().all(|owner| owner.kind == "Cluster")));
    }
    let mut next = 0;
    while let Some(user) = objects.get(next) {
        let mut named = Vec::new();
        references::visit(&mut user["spec"].clone(), &mut |value| {
            let group = value["apiGroup"].as_str().or(value["apiVersion"].as_str().map(crate::manifest::group_of));
            let parts = group
                .filter(|group| group.ends_with(capi::GROUP))
                .zip(value["kind"].as_str())
                .zip(value["name"].as_str());
            named.extend(parts.map(|((group, kind), name)| ObjectId::new(group, kind, &id.namespace, name)));
        });
        for id in named {
            if objects.iter().all(|known| known.id() != id) {
                objects.extend(
                    client.get(&id).await?.filter(|found| is_written(found) && found.namespace() == id.namespace),
                );
            }
        }
        next += 1;
    }
    Ok(objects)
}

/// The provider that has installed the kind of its infrastructure.
async fn platform_of(client: &Client, cluster: &Object) -> Result<String> {
    let infrastructure = capi::infrastructure_of(cluster).context("it has no infrastructure yet")?;
    let resource = client.preferred_resource(&infrastructure.group, &infrastructure.kind).await?;
    let crd = client.get_metadata(&ObjectId::crd(&format!("{}.{}", resource.plural, infrastructure.group))).await?;
    let provider = crd.and_then(|crd| crd.label(PROVIDER_LABEL)?.parse::<ProviderId>().ok());
    let provider = provider.filter(|provider| provider.kind == ProviderType::Infrastructure);
    Ok(provider.with_context(|| format!("no installed provider has the kind {}", infrastructure.kind))?.name)
}

impl Adoption {
    /// Changes nothing.
    pub async fn prepare(client: &Client, id: &ObjectId) -> Result<Self> {
        let absent = || Exit::Invalid.error(format!("there is no {id}; check the name and -n"));
        let cluster = client.get(id).await?.ok_or_else(absent)?;
        if cluster.is_deleting() || hosted::is_hosted(&cluster) {
            return Err(Exit::Invalid.error(format!("{id} is being deleted, or has a hosted control plane of ctl's")));
        }
        let platform = platform_of(client, &cluster).await.with_context(|| format!("cannot adopt {id}"))?;
        let live = written_objects(client, cluster).await?;
        // Whatever a Secret beside it holds is secret in its objects too.
        client.list(&Query::all("", "Secret").within(&id.namespace)).await?.iter().for_each(export::mark_credentials);
        let export = Export::of(&live);

        let keys = vec![
            ("kubernetesVersion", json!(export.version)),
            ("controlPlane", export.replicas.map_or(Value::Null, |replicas| json!({"replicas": replicas}))),
            ("platform", json!({platform: {}})),
            ("management", json!("cluster")),
            ("manifests", json!([MANIFESTS])),
        ];
        let files = Files::new(id, keys, export)?;
        Ok(Self { record: ClusterRecord::open(client, id).await?, live, files })
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        self.live.iter().map(Object::id).collect()
    }

    pub fn check_folder(&self, folder: &Path) -> Result<()> {
        let mut problems = self.files.obstacles(folder);
        if self.record.exists() && !folder.join(INSTALL_CONFIG).exists() {
            problems.push(format!("ctl manages {} already; use the install-config that it has", self.record.cluster));
        }
        Exit::Invalid.fail_if_any(CONSEQUENCE, &problems)
    }

    /// The proof that `provision` will replace no machine: what the files render to is what is there.
    pub fn check_rendering<'a>(&self, rendered: impl Iterator<Item = &'a Object>) -> Result<()> {
        let differs = |object: &&Object| {
            let content = object.content();
            !self.live.iter().any(|live| live.id() == object.id() && Client::is_satisfied(&content, live))
        };
        let problems = rendered.filter(differs).map(|object| format!("{} would not stay as it is", object.id()));
        Exit::Other.fail_if_any(CONSEQUENCE, &Vec::from_iter(problems))
    }

    pub fn plan<'p>(&'p self, folder: &'p Path) -> Plan<'p> {
        let mut plan = self.files.plan(STAGE, folder);
        plan.then(Step::new(STAGE, "Record the objects as the cluster's").details(self.objects()), self.take_over());
        plan
    }

    async fn take_over(&self) -> Result<Effect> {
        let client = self.record.client();
        let record = &self.record;
        // A template that another cluster uses too is only borrowed.
        let is_own =
            |live: &&Object| live.owners().all(|owner| owner.kind != "Cluster" || owner.name == record.cluster.name);
        let own = Vec::from_iter(self.live.iter().filter(is_own));
        record.edit_inventory(|inventory| own.iter().for_each(|live| inventory.list(&live.id(), Some(live))));
        let change = Effect::from(!record.is_saved()?);
        record.store().await?;
        // Or else a field that is taken out of the file would stay.
        for live in own {
            let Some(live) = client.get_like(live).await? else { continue };
            client.take_over_from(&live, |entry| export::is_of_a_person(entry, &live)).await?;
        }
        Ok(change)
    }
}
