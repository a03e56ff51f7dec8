//! What can be known to be wrong with a hosted control plane before the first write.

use anyhow::Result;
use k8s_openapi::api::core::v1::NodeSystemInfo;

use super::{
    API_PORT, HostedControlPlane, TENANT,
    certificates::{AUTHORITIES, LEAVES},
    containers::Serving,
    datastore::{Datastore, shared::Shared},
};
use crate::{
    certificates::authority_in,
    config::install::hosted::ServiceType,
    controlplane::{certificates::SERVICE_ACCOUNTS, dns},
    inventory,
    k8s::{Cause, Client, Query},
    manifest::{Object, ObjectId},
    report,
    version::Version,
};

/// How many minor versions a kubelet may be behind its API server.
const KUBELET_SKEW: u64 = 3;

/// `supplied` gives an object that the same run is going to apply.
pub async fn problems(
    client: &Client,
    wanted: &Object,
    supplied: impl Fn(&ObjectId) -> Option<Object>,
) -> Result<Vec<String>> {
    let wanted = HostedControlPlane::new(client, wanted.clone())?;
    let namespace = wanted.object.namespace();
    let settings = wanted.location();
    let secret = async |name: &str| {
        let id = ObjectId::secret(namespace, name);
        match supplied(&id) {
            Some(secret) => anyhow::Ok(Client::update_for(&secret, None)),
            None => Ok(client.get(&id).await?),
        }
    };
    let mut problems = Vec::new();
    for purpose in AUTHORITIES {
        if let Some(Err(error)) = secret(&wanted.secret_name(purpose)).await?.as_ref().map(authority_in) {
            problems.push(format!("{error:#}"));
        }
    }
    match &settings.secret {
        None => problems.extend(Shared::new(client, settings).problems(&wanted.spec).await?),
        Some(name) => problems.extend(match secret(name).await? {
            Some(secret) => Datastore::external(&settings.endpoints, &secret).err().map(|error| format!("{error:#}")),
            None => Some(format!("controlPlane.hosted.datastore.secret: Secret {namespace}/{name} does not exist; create it, or add it to `manifests`")),
        }),
    }
    if let Err(error) = wanted.spec.service_address(dns::OFFSET) {
        problems.push(format!("networking.serviceNetwork: {error}; choose a larger one"));
    }
    problems.extend(wanted.clashes().await?);
    let live = HostedControlPlane::find(client, &wanted.cluster()).await?;
    if let Some(plane) = live.as_ref().filter(|live| live.spec.is_plane && !wanted.spec.is_plane) {
        return Ok(vec![plane.plane_refusal()]);
    }
    if let Some(live) = live.as_ref().filter(|live| live.has_data()) {
        problems.extend(live.encryption_problem(wanted.spec.settings.encryption).await?);
    }
    if let Some(live) = live.filter(HostedControlPlane::is_initialized) {
        problems.extend(wanted.changes_from(&live).await?);
        for purpose in AUTHORITIES.into_iter().chain([SERVICE_ACCOUNTS]) {
            let new = secret(&wanted.secret_name(purpose)).await?;
            let old = live.secret(purpose).await?;
            let replaced = new.zip(old).filter(|(new, old)| new.secret_value("tls.key") != old.secret_value("tls.key"));
            problems.extend(replaced.map(|(new, _)| {
                format!("manifests: {} would replace the key that the running cluster rests on; remove it", new.id())
            }));
        }
    }
    Ok(problems)
}

impl HostedControlPlane {
    /// Objects of others that have the names of ours, and settings that the API server refuses.
    async fn clashes(&self) -> Result<Vec<String>> {
        let secrets = LEAVES.map(|purpose| self.empty_secret(purpose));
        let parts =
            [self.exposure(), secrets.into(), vec![self.part("apps/v1", "Deployment", self.object.name())]].concat();
        let mut problems = inventory::conflicts(&self.client, &parts, |live| self.owner().has_marked(live)).await?;
        for mut object in self.exposure() {
            object.remove_metadata("ownerReferences");
            let refusal = self.client.dry_run(&object).await.err().filter(|error| error.cause == Cause::Invalid);
            problems.extend(refusal.map(|error| format!("{}: {error}", self.spec.name_of("service"))));
        }
        problems.extend(self.pod_refusal().await?);
        Ok(problems)
    }

    /// What the API server says to the settings of the pods, with stand-ins for what is not known yet.
    async fn pod_refusal(&self) -> Result<Option<String>> {
        let mut draft = self.clone();
        draft.object.set_annotation(TENANT, &"0".repeat(36));
        draft.object.set(
            &["spec", "controlPlaneEndpoint"],
            crate::capi::Endpoint { host: "api.invalid".into(), port: API_PORT },
        );
        let [mut deployment, _] = draft.workload(&[], "", Serving::Everybody).await?;
        deployment.remove_metadata("ownerReferences");
        let refusal = self.client.dry_run(&deployment).await.err().filter(|error| error.cause == Cause::Invalid);
        Ok(refusal.map(|error| format!("controlPlane.hosted: {error}")))
    }

    async fn changes_from(&self, live: &Self) -> Result<Vec<String>> {
        let new = &self.spec;
        let old = &live.spec;
        let exposure = |spec: &super::spec::Spec| {
            let service = &spec.settings.service;
            let by_name = service.ingress.as_ref().map(|ingress| (ingress.hostname.clone(), ingress.port));
            (by_name, service.kind)
        };
        let endpoint = live.endpoint()?;
        let service = &new.settings.service;
        let port = service.port.or((service.kind != ServiceType::NodePort).then_some(API_PORT));
        let address_moves = service
            .address
            .as_ref()
            .map_or(old.settings.service.address.is_some(), |address| *address != endpoint.host);
        let moves = service.ingress.is_none() && (address_moves || port.is_some_and(|port| port != endpoint.port));
        let [networks, old_networks] = [new, old].map(|spec| (&spec.pod_network, &spec.service_network, &spec.domain));
        let immutable = [
            ("networking".into(), networks != old_networks),
            (new.name_of("service"), moves || exposure(new) != exposure(old)),
        ];
        let mut problems = Vec::new();
        for (key, _) in immutable.iter().filter(|(_, has_changed)| *has_changed) {
            problems.push(format!(
                "{key}: this cannot change once the cluster runs, at {}; change it back",
                endpoint.url()
            ));
        }
        if new.version.series() > old.version.series() {
            match live.nodes_too_old_for(&new.version).await {
                Ok(too_old) => problems.extend(too_old),
                // An upgrade may be what mends a control plane that does not answer.
                Err(error) => report::warn(format!("not checking the nodes' versions: {error:#}")),
            }
        }
        Ok(problems)
    }

    async fn nodes_too_old_for(&self, version: &Version) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        for node in self.connect().await?.client.list(&Query::all("", "Node")).await? {
            let system: NodeSystemInfo = node.parse_at("/status/nodeInfo")?;
            if let Ok(kubelet) = system.kubelet_version.parse::<Version>()
                && kubelet.series().1 + KUBELET_SKEW < version.series().1
            {
                let id = node.id();
                problems
                    .push(format!("kubernetesVersion: {id} runs {kubelet}, too old for {version}; upgrade it first"));
            }
        }
        Ok(problems)
    }
}
