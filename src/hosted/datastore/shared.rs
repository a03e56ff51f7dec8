//! An etcd that `ctl` deploys on first use, for any number of hosted control planes.

use anyhow::{Context, Result};
use k8s_openapi::api::{
    apps::v1::StatefulSetSpec,
    core::v1::{NodeSpec, ServiceSpec},
};

use super::{
    DEFAULT, Datastore, NAMESPACE, PORT,
    member::{DATASTORE, Member, Settings},
};
use crate::{
    certificates::{Ca, CaRenewal, Certificate, Renew, Status, authority_in},
    config::install::hosted::Location,
    controlplane::LOOPBACK,
    exit::Exit,
    hosted::{APP, exposure::cluster_endpoint, network_policy, spec::Spec},
    k8s::{Cause, Client, Effect, Query, Snapshot},
    manifest::{
        IS_DEFAULT_CLASS, Object, ObjectId,
        pods::{self, HOST_NAME},
        status,
    },
    pki::{KeyType, Subject},
    report,
    version::Version,
};

/// On its Service, once it is to have more than one member.
pub(super) const REPLICAS: &str = "ctl.cluster.x-k8s.io/replicas";
/// Earlier releases of 3.6 have published ways around the roles that keep tenants apart.
const FIRST_SAFE: Version = Version::new(3, 6, 14);

#[derive(Clone)]
pub struct Shared {
    pub(super) client: Client,
    pub location: Location,
    /// That of its Service, and the start of its other objects'.
    pub(in crate::hosted) name: String,
}

impl Shared {
    pub fn new(client: &Client, location: &Location) -> Self {
        let name = location.name.as_ref().map_or(DEFAULT.into(), |name| format!("{DEFAULT}-{name}"));
        Self { client: client.clone(), location: location.clone(), name }
    }

    /// The default one, whether or not it exists, and the named ones that do.
    pub async fn list(client: &Client) -> Result<Vec<Self>> {
        let services = match client.list(&Query::all("", "Service").within(NAMESPACE).with_label(APP)).await {
            Err(error) if error.cause == Cause::Access => Vec::new(),
            listed => listed?,
        };
        let prefix = format!("{DEFAULT}-");
        let named = services.iter().filter_map(|service| Location::named(service.name().strip_prefix(&prefix)?).ok());
        Ok([Location::default()].into_iter().chain(named).map(|location| Self::new(client, &location)).collect())
    }

    /// The members that have a vote.
    pub(super) fn pods(&self) -> Query {
        Query::all("", "Pod").within(NAMESPACE).labelled(APP, &self.name)
    }

    pub(super) fn service_id(&self) -> ObjectId {
        ObjectId::new("", "Service", NAMESPACE, &self.name)
    }

    fn secret(&self, purpose: &str) -> Object {
        Object::new("v1", "Secret", NAMESPACE, &format!("{}-{purpose}", self.name))
    }

    /// Its CA and its Service.
    async fn parts(&self) -> Result<Option<(Object, Object)>> {
        let authority = self.secret("ca").id();
        let service = self.service_id();
        let (authority, service) = tokio::try_join!(self.client.get(&authority), self.client.get(&service))?;
        Ok(authority.zip(service))
    }

    pub(super) fn queries(&self) -> [Query; 3] {
        [("apps", "StatefulSet"), ("", "Service"), ("", "Pod")]
            .map(|(group, kind)| Query::all(group, kind).within(NAMESPACE))
    }

    pub(super) fn members_in(&self, seen: &Snapshot) -> Vec<Member> {
        let sets = seen
            .of_kind("StatefulSet")
            .filter(|set| set.spec::<StatefulSetSpec>().service_name.as_ref() == Some(&self.name));
        let services = seen.of_kind("Service").filter(|service| service.label(DATASTORE) == Some(&self.name));
        let names = sets.map(Object::name).chain(services.filter_map(Member::name_in));
        let member = |name| {
            let member = Member::new(&self.name, name);
            let find = |group, kind, name: &str| seen.get(&ObjectId::new(group, kind, NAMESPACE, name)).cloned();
            Member {
                set: find("apps", "StatefulSet", name),
                service: find("", "Service", &member.name_of_service()),
                pod: find("", "Pod", &member.pod_name()),
                ..member
            }
        };
        std::collections::BTreeSet::from_iter(names).into_iter().map(member).collect()
    }

    /// How many members it is to have, and those that it has.
    pub(super) async fn members(&self) -> Result<(usize, Vec<Member>)> {
        let service = self.client.get(&self.service_id()).await?;
        if let Some(replicas) = service.and_then(|service| service.annotation(REPLICAS)?.parse().ok()) {
            return Ok((replicas, self.members_in(&self.client.snapshot(&self.queries()).await?)));
        }
        // One member takes no right to list StatefulSets or Services.
        let mut only = Member::new(&self.name, &self.name);
        only.set = self.client.get(&ObjectId::new("apps", "StatefulSet", NAMESPACE, &self.name)).await?;
        if only.set.is_none() {
            return Ok((1, Vec::new()));
        }
        only.pod = self.client.list(&self.pods()).await?.pop();
        Ok((1, vec![only]))
    }

    pub async fn find(&self) -> Result<Option<Datastore>> {
        let (parts, (_, members)) = tokio::try_join!(self.parts(), self.members())?;
        if members.iter().all(|member| member.set.is_none()) {
            return Ok(None);
        }
        let (authority, service) = parts
            .with_context(|| format!("{} or {} is gone; restore it", self.secret("ca").id(), self.service_id()))?;
        let authority = authority_in(&authority)?;
        // By address, so that a management cluster needs no DNS.
        Ok(Some(Datastore {
            endpoints: vec![cluster_endpoint(&service)?.url()],
            trusted: authority.identity.certificate.clone(),
            authority,
            host: Some((self.client.clone(), self.pods())),
        }))
    }

    /// Why the settings cannot be met, if they cannot.
    pub async fn problems(&self, spec: &Spec) -> Result<Vec<String>> {
        let settings = &spec.settings.datastore;
        let (replicas, members) = self.members().await?;
        let Some(set) = members.iter().find_map(|member| member.set.as_ref()) else {
            return Ok(Vec::from_iter(self.storage_problem(spec).await?));
        };
        let actual = Settings::of(set)?;
        let mut problems = Vec::new();
        let mut refuse = |key: &str, actual: &str, remedy: &str| {
            let key = spec.name_of(&format!("datastore.{key}"));
            let id = set.id();
            problems.push(format!("{key}: {id}, which other clusters may share, has {actual:?}; {remedy}"));
        };
        for (key, wanted, actual) in [
            ("hostPath", &settings.host_path, actual.host_path),
            ("storageClass", &settings.storage_class, actual.storage_class),
            ("size", &settings.size, actual.size),
        ] {
            let actual = actual.unwrap_or_default();
            if wanted.as_ref().is_some_and(|wanted| *wanted != actual) {
                refuse(key, &actual, "write that, or leave it out, or migrate to a datastore with another name");
            }
        }
        if settings.replicas.is_some_and(|wanted| wanted < replicas) {
            refuse("replicas", &replicas.to_string(), "a datastore never shrinks, so write that, or leave it out");
        }
        // An image that does not run may be taken back.
        let running = members.iter().filter(|member| member.is_ready() && !member.is_outdated());
        let images = running.filter_map(|member| Some(Settings::of(member.set.as_ref()?).ok()?.image));
        if let Some(running) = images.max_by_key(|image| Version::of_image(image)) {
            let wanted = settings.image.as_deref().unwrap_or(&running);
            if !may_follow(wanted, &running) {
                refuse("image", &running, "write that, or one whose tag is a later version, by one minor at most");
            } else if settings.image.is_some() && mixes_tenants(wanted) {
                report::warn(format!(
                    "{} runs {wanted}, in which a tenant can get around the roles that keep it from the others; \
                     take `datastore.image` out of the file, or set it to etcd {FIRST_SAFE} or later",
                    self.location
                ));
            }
        }
        Ok(problems)
    }

    /// The image to bring it to though the file names none, as the one that it runs does not keep tenants apart.
    pub async fn safer_image(&self, spec: &Spec) -> Result<Option<String>> {
        let (_, members) = self.members().await?;
        let images = members.iter().filter_map(|member| Some(Settings::of(member.set.as_ref()?).ok()?.image));
        let images = Vec::from_iter(images);
        let usual = &spec.images.etcd;
        let is_needed = spec.settings.datastore.image.is_none() && images.iter().any(|image| mixes_tenants(image));
        let is_possible = !mixes_tenants(usual) && images.iter().all(|image| may_follow(usual, image));
        Ok((is_needed && is_possible).then(|| usual.clone()))
    }

    async fn storage_problem(&self, spec: &Spec) -> Result<Option<String>> {
        if spec.settings.datastore.host_path.is_some() {
            return Ok(None);
        }
        let classes = self.client.list(&Query::all("storage.k8s.io", "StorageClass")).await?;
        let is_default = |class: &Object| class.annotation(IS_DEFAULT_CLASS) == Some("true");
        let lack = match &spec.settings.datastore.storage_class {
            Some(name) if !classes.iter().any(|class| class.name() == name) => format!("StorageClass {name}"),
            None if !classes.iter().any(is_default) => "default StorageClass".into(),
            _ => return Ok(None),
        };
        let [key, class, path] =
            ["datastore", "datastore.storageClass", "datastore.hostPath"].map(|key| spec.name_of(key));
        Ok(Some(format!("{key}: the management cluster has no {lack}; set {class} to one that it has, or {path}")))
    }

    pub async fn deploy_if_missing(&self, spec: &Spec) -> Result<()> {
        if self.find().await?.is_some() {
            return Ok(());
        }
        self.deploy(spec).await?;
        // Another first tenant may have been quicker, with other settings.
        Exit::Infrastructure.fail_if_any("the datastore is not as asked for", &self.problems(spec).await?)
    }

    /// With one member. Every write creates and none overwrites, so two first tenants end with the same datastore.
    async fn deploy(&self, spec: &Spec) -> Result<()> {
        let client = &self.client;
        let asked = spec.settings.datastore.clone();
        let settings = Settings {
            image: spec.images.etcd.clone(),
            host_path: asked.host_path,
            storage_class: asked.storage_class,
            size: asked.size,
        };
        let node = self.choose_node(&settings, &[]).await?;
        let set = Member::new(&self.name, &self.name).new_set(&settings, node.as_deref(), None)?;
        let mut namespace = Object::new("v1", "Namespace", "", NAMESPACE);
        if settings.host_path.is_some() {
            namespace.set_label("pod-security.kubernetes.io/enforce", "privileged");
        }
        client.create(&namespace).await?;
        let mut service = Object::new("v1", "Service", NAMESPACE, &self.name);
        service.set_label(APP, &self.name);
        let selector = Some([(APP.into(), self.name.clone())].into());
        service.set(
            &["spec"],
            ServiceSpec { selector, ports: Some(vec![pods::service_port("client", PORT)]), ..Default::default() },
        );
        client.create(&service).await?;
        self.reconcile_authority(CaRenewal::Never, None).await?;
        self.issue(Renew::LeavesWhenDue).await?;
        Ok(client.create(&set).await.map(drop)?)
    }

    pub(super) async fn confine(&self) -> Result<Effect> {
        let mut policy = network_policy::for_datastore(NAMESPACE, &self.name, PORT);
        policy.set_label(APP, &self.name);
        network_policy::converge(&self.client, &policy, |live| live.label(APP) == Some(&self.name)).await
    }

    /// For a folder on a node: one with the fewest members. The scheduler places a member that has a claim.
    pub(super) async fn choose_node(&self, settings: &Settings, members: &[Member]) -> Result<Option<String>> {
        if settings.host_path.is_none() {
            return Ok(None);
        }
        let mut usable = Vec::new();
        for node in self.client.list(&Query::all("", "Node")).await?.iter().filter(|node| status::is_ready(node)) {
            let spec: NodeSpec = node.parse_spec()?;
            let is_tainted = spec.taints.iter().flatten().any(|taint| taint.effect != "PreferNoSchedule");
            if !is_tainted && spec.unschedulable != Some(true) {
                usable.extend(node.label(HOST_NAME).map(str::to_owned));
            }
        }
        let chosen = usable.into_iter().min_by_key(|node| members.iter().filter(|it| it.node() == Some(node)).count());
        chosen.context("no node of the management cluster is Ready for the datastore").map(Some)
    }

    async fn reconcile_authority(&self, renewal: CaRenewal, stored: Option<Object>) -> Result<(Effect, Object)> {
        let secret = self.secret("ca");
        Ca { name: secret.name(), key_type: KeyType::Ecdsa, renewal }
            .reconcile(&self.client, secret.clone(), stored)
            .await
    }

    /// etcd reads its certificate anew for each connection, so a renewal needs no restart.
    pub async fn issue(&self, renew: Renew) -> Result<Effect> {
        let (Some((stored, service)), (_, members)) = tokio::try_join!(self.parts(), self.members())? else {
            return Ok(Effect::None);
        };
        let (renewed, stored) = self.reconcile_authority(renew.into(), Some(stored)).await?;
        let authority = authority_in(&stored)?;
        let mut hosts = vec![LOOPBACK.into(), format!("{}.{NAMESPACE}.svc", self.name)];
        for service in members.iter().filter_map(|member| member.service.as_ref()).chain([&service]) {
            hosts.push(cluster_endpoint(service)?.host);
        }
        let server = Certificate::new(Subject::server(&self.name, &hosts), &authority);
        Ok(server.reconcile(&self.client, self.secret("server"), renew).await?.0.max(renewed))
    }

    /// None for a user who may not read them.
    pub async fn certificates(&self) -> Result<Vec<Status>> {
        let mut statuses = Vec::new();
        for purpose in ["ca", "server"] {
            match self.client.get_like(&self.secret(purpose)).await {
                Err(error) if error.cause == Cause::Access => {}
                found => statuses.extend(found?.map(|secret| Status::of(&secret, "hosted-datastore"))),
            }
        }
        Ok(statuses)
    }

    /// A member is ready only while it is part of a quorum.
    pub async fn until_ready(&self) -> Result<()> {
        let obstacles = |seen: &Snapshot| {
            if seen.all().any(|pod| !pod.is_deleting() && status::is_ready(pod)) {
                return Vec::new();
            }
            let describe = |pod: &Object| {
                format!("{}: {}", pod.id(), status::pod_obstacle(pod).unwrap_or_else(|| "not ready".into()))
            };
            let obstacles = Vec::from_iter(seen.all().map(describe));
            if obstacles.is_empty() {
                vec![format!("StatefulSet {NAMESPACE}/{} has no pod yet", self.name)]
            } else {
                obstacles
            }
        };
        self.client.until_clear([self.pods()], obstacles).await
    }
}

fn mixes_tenants(image: &str) -> bool {
    Version::of_image(image).is_some_and(|version| version.series() == FIRST_SAFE.series() && version < FIRST_SAFE)
}

/// etcd goes up by one minor version at a time, and never down.
fn may_follow(wanted: &str, running: &str) -> bool {
    let is_next = |(new, old): (Version, Version)| new >= old && new.series() <= (old.series().0, old.series().1 + 1);
    wanted == running || Version::of_image(wanted).zip(Version::of_image(running)).is_some_and(is_next)
}

#[cfg(test)]
#[test]
fn an_image_goes_forward_by_one_minor_version_at_most() {
    let allowed = ["a:3.5.16-0", "b:v3.5.16", "a:3.5.33-0", "a:3.6.14-0", "a:3.5.15-0", "a:3.7.0-0", "a:latest"];
    assert_eq!(allowed.map(|image| may_follow(image, "a:3.5.16-0")), [true, true, true, true, false, false, false]);
}
