//! One archive of what is known about a cluster, with nothing secret in it.
//!
//! It is wanted most when things are broken, so whatever cannot be read is noted in the archive and passed over.

mod logs;

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::Duration,
};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use futures::future::join_all;

pub use self::logs::{Log, of_directory as logs_of_directory};
use crate::{
    capi,
    cluster::{record::Ledger, snapshot},
    files,
    k8s::{Client, Query},
    management::{Plane, site::Site},
    manifest::{Object, references, status},
    secrets, yaml,
};

pub const FILE: &str = "gather.tar.gz";
/// For each read. A conversion webhook that is down would otherwise be waited for.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Diagnostics {
    objects: Vec<Object>,
    events: Vec<Object>,
    logs: Vec<Log>,
    gaps: RefCell<Vec<String>>,
}

impl Diagnostics {
    /// If the plane is not open, only what the asset directory holds.
    pub async fn collect(site: &Site<'_>, mut logs: Vec<Log>) -> Self {
        let mut diagnostics = Self::default();
        if let Ok(plane @ Plane { client, .. }) = site.plane() {
            let events = Query::all("", "Event").within(&site.cluster.namespace);
            let (objects, events, of_pods) = tokio::join!(
                diagnostics.objects_of(site, client),
                diagnostics.attempt("the events", client.list(&events)),
                logs::of_pods(plane, &diagnostics)
            );
            let is_about_them =
                |event: &Object| objects.iter().any(|object| object.name() == event.text("/involvedObject/name"));
            diagnostics.events = events.into_iter().filter(is_about_them).collect();
            diagnostics.objects = objects;
            logs.extend(of_pods);
        } else {
            diagnostics
                .gaps
                .get_mut()
                .push("the management plane is not open, so the objects are those last saved".into());
            let saved = site.assets.metadata().into_iter().flat_map(|metadata| metadata.saved);
            let texts = saved.filter_map(|id| files::read_text(&site.assets.manifest(&id)).ok());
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

    async fn objects_of(&self, site: &Site<'_>, client: &Client) -> Vec<Object> {
        let cluster = &site.cluster;
        let record = async { Ledger::open(client, cluster).await.map(|ledger| ledger.record()) };
        let (record, kinds) = tokio::join!(
            self.attempt("the record", record),
            self.attempt("the kinds", client.listable(|group| group.ends_with(capi::GROUP)))
        );
        let kinds = kinds
            .iter()
            .filter(|resource| resource.namespaced)
            .map(|resource| (resource.kind.as_str(), resource.query()));
        let lists = kinds
            .chain([("Secret", Query::all("", "Secret"))])
            .map(async |(kind, query)| self.attempt(kind, client.list(&query.within(&cluster.namespace))).await);
        let all = join_all(lists).await.concat();
        // Another cluster's Secrets too, as the controllers' logs are shared.
        all.iter().for_each(Object::mark_secret_values);
        let is_ours = |object: &Object| {
            object.label(capi::CLUSTER_NAME) == Some(&cluster.name)
                || object.id() == *cluster
                || record.uses(&object.id())
        };
        let referents: BTreeSet<_> = all
            .iter()
            .filter(|object| is_ours(object))
            .flat_map(|object| references::within(&object["spec"]))
            .collect();
        all.into_iter()
            .filter(|object| is_ours(object) || referents.contains(&references::Reference::to(object)))
            .collect()
    }

    pub fn has_objects(&self) -> bool {
        !self.objects.is_empty()
    }

    pub fn gaps(&self) -> Vec<String> {
        self.gaps.borrow().clone()
    }

    /// Each controller's last error about the objects that `complaint` names, or about their parts.
    pub fn last_errors(&self, complaint: &str) -> Vec<String> {
        let is_named =
            |object: &&Object| [":", " "].iter().any(|end| complaint.contains(&format!("{}{end}", object.id())));
        let named = self.objects.iter().filter(is_named);
        let names = named.flat_map(|object| {
            references::within(&object["spec"]).into_iter().map(|part| part.name).chain([object.name().into()])
        });
        let namespace = self.objects.first().map(Object::namespace).unwrap_or_default();
        let names: BTreeSet<String> = names.map(|name| format!("{namespace}/{name}")).collect();
        self.logs.iter().filter_map(|log| Some(format!("{} logged: {}", log.name, log.last_error(&names)?))).collect()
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
                yaml::to_string(&harmless(object))?,
            );
        }
        content
            .extend(self.logs.iter().map(|log| (format!("logs/{}.log", log.name.replace('/', "_")), log.text.clone())));
        content.extend((!self.gaps().is_empty()).then(|| ("gaps.txt".into(), self.gaps().join("\n") + "\n")));

        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (name, text) in &content {
            let (text, mut header) = (secrets::scrub(text), tar::Header::new_gnu());
            header.set_size(text.len() as u64);
            header.set_mode(0o600);
            header.set_mtime(jiff::Timestamp::now().as_second().unsigned_abs());
            archive.append_data(&mut header, format!("gather/{name}"), text.as_bytes())?;
        }
        files::write_private(path, archive.into_inner()?.finish()?)?;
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

/// Of a Secret only the names of its keys stay, and nothing of the files and commands that machines get.
fn harmless(object: &Object) -> Object {
    let mut object = snapshot::masked(object);
    object.remove("/metadata/annotations", "kubectl.kubernetes.io/last-applied-configuration");
    let is_secret = object.is("", "Secret");
    references::visit(object.value_mut(), &mut |value| {
        let is_named_secret = value["name"].as_str().is_some_and(secrets::is_sensitive_name);
        let scripts =
            ["content", "additionalConfig", "bootCommands", "preKubeadmCommands", "postKubeadmCommands", "jsonPatches"];
        for key in scripts.into_iter().chain(is_named_secret.then_some("value")) {
            value.get_mut(key).into_iter().for_each(|content| *content = secrets::MASK.into());
        }
        let data = value.get_mut("data").filter(|_| is_secret).and_then(serde_json::Value::as_object_mut);
        data.into_iter().flatten().for_each(|(_, item)| *item = secrets::MASK.into());
    });
    object
}
