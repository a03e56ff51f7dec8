//! One archive of what is known about a cluster, with nothing secret in it.
//!
//! It is wanted most when things are broken, so whatever cannot be read is noted in the archive and passed over.

pub mod run;

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::Duration,
};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use futures::future::join_all;

use crate::{
    capi,
    cluster::{record::ClusterRecord, saving},
    files,
    k8s::{Client, Query},
    management::{
        Management, Presence,
        logs::{self, Log},
    },
    manifest::{Object, references, status},
    secrets,
    tarball::Tarball,
    yaml,
};

pub const FILE: &str = "gather.tar.gz";
/// For each read. A conversion webhook that is down would otherwise be waited for.
pub const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Diagnostics {
    objects: Vec<Object>,
    events: Vec<Object>,
    logs: Vec<Log>,
    gaps: RefCell<Vec<String>>,
    /// Without the Secrets' values, those cannot be found in what else is read.
    has_read_secrets: Cell<bool>,
}

impl Diagnostics {
    /// If the plane is not open, only what the asset directory holds.
    pub async fn collect(management: &Management, mut logs: Vec<Log>) -> Self {
        let mut diagnostics = Self::default();
        let plane = &management.plane;
        let client = management.client();
        if management.presence != Presence::Absent {
            let events = Query::all("", "Event").within(&management.cluster.namespace);
            let (objects, events, of_pods) = tokio::join!(
                diagnostics.objects_of(management, client),
                diagnostics.attempt("the events", client.list(&events)),
                diagnostics.logs_of_pods(plane)
            );
            let is_about_them =
                |event: &Object| objects.iter().any(|object| object.name() == event.text("/involvedObject/name"));
            diagnostics.events = events.into_iter().filter(is_about_them).collect();
            diagnostics.objects = objects;
            logs.extend(of_pods);
            for log in management.platform().host_logs(&management.context()).await {
                let log = log.map(|(name, text)| Some(Log { name, text })).map_err(|error| format!("{error:#}"));
                logs.extend(diagnostics.attempt("the logs of a host", async { log }).await);
            }
        } else {
            diagnostics
                .gaps
                .get_mut()
                .push("the management plane is not open, so the objects are those last saved".into());
            let saved = management.assets.metadata().into_iter().flat_map(|metadata| metadata.saved);
            let texts = saved.filter_map(|id| files::read_text(&management.assets.manifest(&id)).ok());
            diagnostics.objects = texts.filter_map(|text| crate::manifest::parse(&text).ok()).flatten().collect();
        }
        Self { logs, ..diagnostics }
    }

    async fn attempt<T: Default, E: std::fmt::Display>(
        &self,
        what: &str,
        read: impl Future<Output = Result<T, E>>,
    ) -> T {
        let reason = match tokio::time::timeout(PATIENCE, read).await {
            Ok(Ok(found)) => return found,
            Ok(Err(error)) => format!("{error:#}"),
            Err(_) => format!("no answer in {PATIENCE:?}"),
        };
        self.gaps.borrow_mut().push(format!("cannot read {what}: {reason}"));
        T::default()
    }

    async fn logs_of_pods(&self, plane: &crate::management::Plane) -> Vec<Log> {
        const MOST_LINES: usize = 5000;
        let logs = self.attempt("the providers' pods", logs::of_pods(plane)).await;
        let reads = logs.into_iter().map(async |log| Log {
            text: self.attempt(&format!("the log of {}", log.name), log.tail(MOST_LINES)).await,
            name: log.name,
        });
        join_all(reads).await
    }

    async fn objects_of(&self, management: &Management, client: &Client) -> Vec<Object> {
        let cluster = &management.cluster;
        let record = async { ClusterRecord::open(client, cluster).await.map(Some) };
        let (record, kinds) = tokio::join!(
            self.attempt("the record", record),
            self.attempt("the kinds", client.listable(|group| group.ends_with(capi::GROUP)))
        );
        let kinds = kinds
            .iter()
            .filter(|resource| resource.namespaced)
            .map(|resource| (resource.kind.as_str(), resource.query()));
        let lists =
            kinds.map(async |(kind, query)| self.attempt(kind, client.list(&query.within(&cluster.namespace))).await);
        let secrets = async { client.list(&Query::all("", "Secret").within(&cluster.namespace)).await.map(Some) };
        let (lists, secrets) = tokio::join!(join_all(lists), self.attempt("Secret", secrets));
        self.has_read_secrets.set(secrets.is_some());
        let all = [lists.concat(), secrets.unwrap_or_default()].concat();
        // Another cluster's Secrets too, as the controllers' logs are shared.
        all.iter().for_each(Object::mark_secret_values);
        // The file and its keys may not be at hand, and the record knows where their values went.
        if let Some(record) = &record {
            all.iter().for_each(|object| record.mark_secret_fields_of(object));
        }
        let is_ours = |object: &Object| {
            object.label(capi::CLUSTER_NAME) == Some(&cluster.name)
                || object.id() == *cluster
                || record.as_ref().is_some_and(|record| record.inventory().uses(&object.id()))
        };
        let referents = BTreeSet::from_iter(references::in_specs(all.iter().filter(|object| is_ours(object))));
        all.into_iter()
            .filter(|object| is_ours(object) || referents.contains(&references::Reference::to(object)))
            .collect()
    }

    pub fn has_objects(&self) -> bool {
        !self.objects.is_empty()
    }

    pub fn is_masked(&self) -> bool {
        self.has_read_secrets.get()
    }

    pub fn gaps(&self) -> Vec<String> {
        let unmasked = "the Secrets were not read, so their values may stand in the objects, events and logs";
        self.gaps.borrow().iter().cloned().chain((!self.is_masked()).then(|| unmasked.into())).collect()
    }

    /// Each controller's last error about the objects that are not ready, or about their parts.
    pub fn last_errors(&self, logs: &[Log]) -> Vec<String> {
        let is_unready = |object: &&Object| match object.kind() {
            _ if capi::failure(object).is_some() => true,
            "Cluster" => !capi::infrastructure_ready(object),
            "Machine" if !capi::is_provisioned(object) => true,
            _ => capi::conditions(object).any(|condition| capi::is_blocking(&condition)),
        };
        let unready = Vec::from_iter(self.objects.iter().filter(is_unready));
        // What holds a Machine up holds its pool and its Cluster up too, and their errors would only hide the cause.
        let is_stuck =
            |object: &&Object| object.kind() == "Machine" && (!capi::is_provisioned(object) || object.is_deleting());
        let has_stuck = unready.iter().any(is_stuck);
        let named = unready.into_iter().filter(|object| !has_stuck || is_stuck(object));
        let names = named.flat_map(|object| {
            references::within(&object["spec"]).into_iter().map(|part| part.name).chain([object.name().into()])
        });
        let namespace = self.objects.first().map(Object::namespace).unwrap_or_default();
        let names: BTreeSet<String> = names.map(|name| format!("{namespace}/{name}")).collect();
        logs.iter().filter_map(|log| Some(format!("{} logged: {}", log.name, log.last_error(&names)?))).collect()
    }

    /// Returns the names of the files in it.
    pub fn write(&self, path: &Path) -> Result<Vec<String>> {
        let mut content = BTreeMap::from([
            ("conditions.txt".to_owned(), self.conditions()),
            ("events.txt".into(), self.event_lines()),
        ]);
        for object in &self.objects {
            content.insert(
                format!("objects/{}-{}.yaml", object.kind(), object.name().replace('/', "_")),
                yaml::to_string(&saving::masked(object))?,
            );
        }
        content
            .extend(self.logs.iter().map(|log| (format!("logs/{}.log", log.name.replace('/', "_")), log.text.clone())));
        content.extend((!self.gaps().is_empty()).then(|| ("gaps.txt".into(), self.gaps().join("\n") + "\n")));

        let mut archive = Tarball::new(GzEncoder::new(Vec::new(), Compression::fast()), 0o600).dated_now();
        for (name, text) in &content {
            archive.add(&format!("gather/{name}"), secrets::scrub(text).as_bytes())?;
        }
        files::write_private(path, archive.finish()?.finish()?)?;
        Ok(content.into_keys().collect())
    }

    fn conditions(&self) -> String {
        let lines = self.objects.iter().flat_map(|object| {
            let conditions = ["/status/conditions", "/status/v1beta2/conditions"]
                .into_iter()
                .flat_map(|pointer| status::conditions_at(object, pointer));
            conditions.map(|condition| {
                format!("{} {}: {condition}\n", if capi::is_blocking(&condition) { '!' } else { ' ' }, object.id())
            })
        });
        lines.collect()
    }

    fn event_lines(&self) -> String {
        let line = |event: &Object| {
            let fields =
                ["/lastTimestamp", "/type", "/involvedObject/kind", "/involvedObject/name", "/reason", "/message"];
            fields.map(|pointer| event.text(pointer)).join(" ") + "\n"
        };
        self.events.iter().map(line).collect::<BTreeSet<String>>().into_iter().collect()
    }
}
