//! The plan that makes a plane's namespace and API server.

use anyhow::Result;

use super::{Isolated, LABEL, SERVER};
use crate::{
    capi,
    certificates::Renew,
    config::install::hosted::{Hosted, ServiceType},
    exit::Exit,
    hosted::{self, Reconciler, spec::Spec},
    inventory::Owner,
    k8s::{Client, Effect},
    manifest::{Object, ObjectId},
    plan::{Plan, Step},
    repository::{Sources, programs::DEFAULT_VERSION},
    version::Version,
};

const STAGE: &str = "API server";
/// From here on, an API server finds a webhook's address in EndpointSlices.
const OLDEST: Version = Version::new(1, 34, 0);
/// None that makes pods or endpoints.
const CONTROLLERS: &str = "clusterrole-aggregation,garbagecollector,namespace,resourcequota,root-ca-cert-publisher,serviceaccount,serviceaccount-token";

/// What the flags say. What they leave out stays as it is.
#[derive(Default)]
pub struct Settings {
    pub version: Option<Version>,
    pub service_type: Option<ServiceType>,
    pub address: Option<String>,
    pub storage_class: Option<String>,
    pub host_path: Option<String>,
}

pub struct PlaneCreation<'a> {
    host: &'a Client,
    pub plane: Isolated,
    is_new: bool,
    objects: Vec<Object>,
    reconciler: Reconciler,
}

impl Settings {
    fn spec(&self, live: Option<&Spec>, cluster: &Object, sources: &Sources) -> Result<Spec> {
        let mut hosted = live.map(|live| live.settings.clone()).unwrap_or_else(|| {
            let mut hosted = Hosted::default();
            hosted.service.kind = ServiceType::ClusterIP;
            hosted
        });
        let service = &mut hosted.service;
        let datastore = &mut hosted.datastore;
        service.kind = self.service_type.unwrap_or(service.kind);
        service.address = self.address.clone().or(service.address.take());
        if self.storage_class.is_some() || self.host_path.is_some() {
            (datastore.storage_class, datastore.host_path) = (self.storage_class.clone(), self.host_path.clone());
        }
        if service.kind == ServiceType::NodePort && service.address.is_none() {
            return Err(Exit::Usage.error("--service-type NodePort needs --address, with the address of a node"));
        }
        let flags = [("controllers", CONTROLLERS), ("leader-elect", "false")];
        hosted.controller_manager.extra_args = flags.map(|(flag, value)| (flag.into(), value.into())).into();

        let running = live.map(|live| &live.version);
        let version = &self.version.as_ref().or(running).cloned().unwrap_or(DEFAULT_VERSION);
        let is_next = |running: &Version| version >= running && version.series().1 <= running.series().1 + 1;
        if *version < OLDEST || !running.is_none_or(is_next) {
            return Err(Exit::Invalid.error(format!(
                "--kubernetes-version: choose {} or later, and raise a plane by one minor version at a time",
                running.unwrap_or(&OLDEST)
            )));
        }
        let mut spec = Spec::new(hosted, version.clone(), 1, cluster, sources)?;
        spec.is_plane = true;
        Ok(spec)
    }
}

impl<'a> PlaneCreation<'a> {
    /// Writes nothing.
    pub async fn check(host: &'a Client, name: &str, settings: &Settings, sources: &Sources) -> Result<Self> {
        let found = Isolated::find(host, name).await?;
        let is_new = found.is_none();
        let plane = found.unwrap_or_else(|| {
            let mut namespace = Object::new("v1", "Namespace", "", &format!("plane-{name}"));
            Owner::Plane(name.into()).mark(&mut namespace);
            namespace.set_label("pod-security.kubernetes.io/enforce", "baseline");
            Isolated { name: name.into(), host: host.clone(), namespace, server: None }
        });
        if plane.is_deleting() {
            return Err(plane.refusal());
        }
        let id = plane.server_id();
        let cluster = Object::new(&format!("{}/v1beta2", capi::GROUP), "Cluster", &id.namespace, SERVER);
        let objects =
            settings.spec(plane.server.as_ref().map(|live| &live.spec), &cluster, sources)?.objects(&cluster)?;
        let mut problems = Vec::new();
        if is_new && host.get(&plane.namespace.id()).await?.is_some() {
            let namespace = plane.namespace.id();
            problems.push(format!(
                "{namespace} exists; choose another name, or hand it over with the label {LABEL}={name}"
            ));
        }
        for wanted in objects.iter().filter(|object| !object.is_crd()) {
            problems.extend(hosted::preflight::problems(host, wanted, |_| None).await?);
        }
        Exit::Invalid.fail_if_any(&format!("plane {name} cannot be made"), &problems)?;
        Ok(Self { host, plane, is_new, objects, reconciler: Reconciler::new(host, &id, Renew::LeavesWhenDue) })
    }

    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        let namespace = &self.plane.namespace;
        if self.is_new {
            plan.then(Step::new(STAGE, format!("Create {}", namespace.id())), async {
                Ok(self.host.create(namespace).await.map(|_| Effect::Changed)?)
            });
        }
        let describe = Step::new(STAGE, "Describe the API server").details(self.objects.iter().map(Object::id));
        plan.then(describe, self.host.converge_all(&self.objects));
        self.reconciler.plan(&mut plan, STAGE, |step| step);
        plan
    }
}

impl Isolated {
    /// Lets a `ctl` that was given the plane's own kubeconfig see where it is.
    pub async fn sign(&self, inside: &Client) -> Result<Effect> {
        let id = ObjectId::namespace("kube-system");
        if inside.get(&id).await?.is_some_and(|namespace| namespace.label(LABEL).is_some()) {
            return Ok(Effect::None);
        }
        inside.set_field(&id, &["metadata", "labels", LABEL], &self.name).await?;
        Ok(Effect::Changed)
    }
}
