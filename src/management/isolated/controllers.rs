//! Runs a plane's providers on its host, and leads the plane's Services to them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use k8s_openapi::{
    api::{
        apps::v1::DeploymentSpec,
        core::v1::{PodSpec, PodTemplateSpec, ServicePort, ServiceSpec},
        discovery::v1::EndpointPort,
    },
    apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta},
};

use super::{
    Isolated,
    pod::{self, host_name},
};
use crate::{
    capi::Endpoint,
    files, inventory,
    k8s::{Client, Effect, Query, Snapshot},
    management::wiring,
    manifest::{Object, ObjectId, pods},
    plan::{Plan, Step},
    providers::{MANAGED_LABEL, PROVIDER_LABEL, install::Options, inventory::Entry, readiness},
};

/// On each copy, with its provider's label. Cluster API's own label would make it the host's provider's.
const PROVIDER: &str = "ctl.cluster.x-k8s.io/plane-provider";
const CONTROLLER: &str = "ctl.cluster.x-k8s.io/plane-controller";
const INPUTS: &str = "ctl.cluster.x-k8s.io/inputs";
const MOST_REPLICAS: i32 = 3;
const KINDS: [(&str, &str); 4] = [("apps", "Deployment"), ("", "Service"), ("", "Secret"), ("", "ConfigMap")];

impl Isolated {
    /// Adds steps after all those so far. They wait for `entries` if `options` say so.
    pub fn plan_controllers<'a>(
        &'a self,
        plan: &mut Plan<'a>,
        inside: &'a Client,
        entries: &'a [Entry],
        options: Option<&Options>,
    ) {
        let run = plan.then(Step::new("Controllers", "Run the providers' controllers on the host"), self.run(inside));
        let Some(options) = options.filter(|options| options.wait) else { return };
        for entry in entries {
            plan.add(options.wait_for(entry).after([run]), async move {
                let queries = [("apps", "Deployment"), ("", "Pod")].map(|(group, kind)| self.copies(group, kind));
                let queries = queries.map(|query| query.labelled(PROVIDER, &entry.name));
                self.host.until_clear(queries, readiness::rollout_obstacles).await?;
                readiness::until_ready_elsewhere(inside, entry).await
            });
        }
    }

    /// The providers' objects of one kind on the host.
    pub fn copies(&self, group: &str, kind: &str) -> Query {
        Query::all(group, kind).within(self.namespace.name()).with_label(PROVIDER)
    }

    async fn run(&self, inside: &Client) -> Result<Effect> {
        let server = self.running_server()?.inner_endpoint().await?.context("the API server has no Service")?;
        let installed = [("apps", "Deployment"), ("", "Service")]
            .map(|(group, kind)| Query::all(group, kind).with_label(MANAGED_LABEL));
        let release = Vec::from_iter(inside.snapshot(&installed).await?.all().cloned());
        let deployments =
            release.iter().filter(|object| object.kind() == "Deployment" && object.label(PROVIDER_LABEL).is_some());
        let copies =
            try_join_all(deployments.map(|deployment| self.copies_of(deployment, &release, &server, inside))).await?;
        let wanted: BTreeMap<ObjectId, Object> = copies.into_iter().flatten().map(|copy| (copy.id(), copy)).collect();
        let mut change = self.host.converge_all(wanted.values()).await?;

        let live = self.host.snapshot(&KINDS.map(|(group, kind)| self.copies(group, kind))).await?;
        let copy_of = |service: &Object| {
            live.get(&ObjectId::new("", "Service", self.namespace.name(), &host_name(&service.id())))
        };
        let services = release.iter().filter(|object| object.kind() == "Service");
        let slices = services.filter_map(|service| Some(endpoint_slice(service, copy_of(service)?)));
        change = change.max(inside.converge_all(&slices.collect::<Result<Vec<_>>>()?).await?);
        for stale in live.all().filter(|object| !wanted.contains_key(&object.id())) {
            change = change.max(inventory::prune_one(&self.host, stale).await?.into());
        }
        Ok(change)
    }

    /// All that the host needs to run one Deployment.
    async fn copies_of(
        &self,
        deployment: &Object,
        release: &[Object],
        server: &Endpoint,
        inside: &Client,
    ) -> Result<Vec<Object>> {
        let owner = &self.running_server()?.object;
        let provider = deployment.label(PROVIDER_LABEL).unwrap_or_default();
        let blank = |original: &Object| {
            let mut copy =
                Object::new(original.api_version(), original.kind(), self.namespace.name(), &host_name(&original.id()));
            copy.set_label(PROVIDER, provider);
            copy.set_owner(owner);
            copy
        };
        let spec: DeploymentSpec = deployment.parse_spec()?;
        issue_token(deployment.namespace(), &spec.template.spec.unwrap_or_default(), inside).await?;
        let (pod, inputs) = pod::for_host(deployment, server)?;
        let mut copies = Vec::new();
        let mut settings = String::new();
        // One that is missing may be optional. If it is not, the kubelet says so.
        for input in
            try_join_all(BTreeSet::from_iter(&inputs).into_iter().map(|id| inside.get(id))).await?.iter().flatten()
        {
            input.mark_secret_values();
            let mut copy = blank(input);
            for key in ["data", "binaryData"].into_iter().filter(|key| input[key].is_object()) {
                copy.set(&[key], input[key].clone());
            }
            let secret_type = input["type"].as_str().unwrap_or_default();
            if secret_type.starts_with("kubernetes.io/docker") {
                copy.set(&["type"], secret_type);
            }
            // A controller loads a renewed certificate without a restart.
            if secret_type != "kubernetes.io/tls" {
                settings += &copy.to_string();
            }
            copies.push(copy);
        }

        let mut copy = blank(deployment);
        let labels = BTreeMap::from([(CONTROLLER.into(), copy.name().into()), (PROVIDER.into(), provider.into())]);
        let annotations = BTreeMap::from([(INPUTS.into(), files::sha256(settings))]);
        let metadata =
            ObjectMeta { labels: Some(labels.clone()), annotations: Some(annotations), ..Default::default() };
        let spec = DeploymentSpec {
            replicas: Some(spec.replicas.unwrap_or(1).min(MOST_REPLICAS)),
            revision_history_limit: Some(2),
            selector: LabelSelector { match_labels: Some(labels.clone()), match_expressions: None },
            template: PodTemplateSpec { metadata: Some(metadata), spec: Some(pod) },
            ..Default::default()
        };
        copy.set(&["spec"], spec);
        copies.push(copy);

        let inner_port = |port| ServicePort { node_port: None, app_protocol: None, ..port };
        for (service, ports) in
            wiring::services_of(deployment, release)?.into_iter().filter(|(_, ports)| !ports.is_empty())
        {
            let mut copy = blank(service);
            let ports = Vec::from_iter(ports.into_iter().map(inner_port));
            copy.set(
                &["spec"],
                ServiceSpec { selector: Some(labels.clone()), ports: Some(ports), ..Default::default() },
            );
            copies.push(copy);
        }
        Ok(copies)
    }
}

/// The controller then has in the plane just the rights that its release grants it, with a token that never expires.
async fn issue_token(namespace: &str, pod: &PodSpec, inside: &Client) -> Result<()> {
    let id = pod::token_of(namespace, pod);
    let account = pod::service_account(pod);
    let has_token = |secret: &Object| secret.secret_value("token").is_some();
    if inside.get(&id).await?.as_ref().is_some_and(has_token) {
        return Ok(());
    }
    let account_id = ObjectId::new("", "ServiceAccount", &id.namespace, account);
    let until = async |id: &ObjectId, is_ready: fn(&Object) -> bool, state: &str| {
        let lacks = |seen: &Snapshot| (!seen.get(id).is_some_and(is_ready)).then(|| format!("{id} {state}"));
        inside.until_clear([Query::one(id)], lacks).await
    };
    // A token's Secret is deleted if it comes before its account.
    until(&account_id, |_| true, "does not exist").await?;
    let mut secret = Object::new("v1", "Secret", &id.namespace, &id.name);
    secret.set(&["type"], "kubernetes.io/service-account-token");
    secret.set_annotation("kubernetes.io/service-account.name", account);
    inside.create(&secret).await?;
    until(&id, has_token, "has no token from the plane's controller manager yet").await
}

/// The API server calls a webhook at its Service's endpoints, so the release's names and certificates hold as they are.
fn endpoint_slice(service: &Object, copy: &Object) -> Result<Object> {
    let ServiceSpec { cluster_ip, ports, .. } = copy.parse_spec()?;
    let address = cluster_ip.unwrap_or_default().parse().with_context(|| format!("{} has no address", copy.id()))?;
    let port = |ServicePort { name, protocol, port, .. }| EndpointPort {
        name,
        protocol,
        port: Some(port),
        app_protocol: None,
    };
    let ports = Vec::from_iter(ports.into_iter().flatten().map(port));
    let mut slice = pods::endpoint_slice(service.namespace(), service.name(), &[address], &ports);
    slice.set_owner(service);
    Ok(slice)
}
