//! The Service and the Ingress, and the addresses that follow from them.

use anyhow::{Context, Result};
use k8s_openapi::{
    api::{
        core::v1::{Service, ServicePort},
        networking::v1::{
            HTTPIngressPath, HTTPIngressRuleValue, IngressBackend, IngressRule, IngressServiceBackend,
            ServiceBackendPort,
        },
    },
    apimachinery::pkg::util::intstr::IntOrString,
};

use super::{API_PORT, HostedControlPlane, LABEL, konnectivity::AGENT_PORT};
use crate::{
    capi::Endpoint,
    config::install::hosted::{Ingress, ServiceType},
    controlplane::certificates::api_server_names,
    k8s::{Effect, Query, Snapshot},
    manifest::{Object, status::Readiness},
};

const INGRESS_PORT: u16 = 443;
const FOR_AGENTS: &str = "konnectivity";

#[derive(Clone)]
pub struct Addresses {
    /// What users and nodes are told.
    pub public: Endpoint,
    /// The Service's own. Pods use it: they ask for an IP address, so an Ingress would see no name to route by.
    pub direct: Endpoint,
    /// What Konnectivity's agents dial, if there are any.
    pub for_agents: Option<Endpoint>,
    cluster_address: String,
}

/// A Service's address inside its cluster, with its first port.
pub(super) fn cluster_endpoint(service: &Object) -> Result<Endpoint> {
    let spec = service.parse::<Service>()?.spec.unwrap_or_default();
    let port = spec.ports.iter().flatten().next().and_then(|first| first.port.try_into().ok());
    let (host, port) = spec.cluster_ip.zip(port).with_context(|| format!("{} has no address", service.id()))?;
    Ok(Endpoint { host, port })
}

fn service_port(name: &str, number: u16) -> ServicePort {
    ServicePort {
        name: Some(name.into()),
        protocol: Some("TCP".into()),
        port: number.into(),
        target_port: Some(IntOrString::Int(number.into())),
        ..Default::default()
    }
}

impl HostedControlPlane {
    fn service(&self) -> Object {
        let settings = &self.spec.settings.service;
        let name = self.object.name();
        let mut port = service_port("https", API_PORT);
        // Its nodes know a copy from another management cluster by the port that the original was given.
        let inherits = self.is_restored() && settings.kind == ServiceType::NodePort && settings.ingress.is_none();
        let inherited = if inherits { Endpoint::of(&self.object) } else { None };
        if let Some(chosen) = settings.port.or(inherited.map(|endpoint| endpoint.port)) {
            match settings.kind {
                ServiceType::NodePort => port.node_port = Some(chosen.into()),
                _ => port.port = chosen.into(),
            }
        }
        let mut ports = vec![port];
        if self.has_konnectivity() {
            ports.push(service_port(FOR_AGENTS, AGENT_PORT));
        }
        let mut service = self.part("v1", "Service", name);
        settings.annotations.iter().for_each(|(key, value)| service.set_annotation(key, value));
        service.set(&["spec", "type"], settings.kind);
        service.set(&["spec", "selector", LABEL], name);
        service.set(&["spec", "ports"], ports);
        service
    }

    fn ingress(&self, settings: &Ingress) -> Object {
        let mut ingress = self.part("networking.k8s.io/v1", "Ingress", self.object.name());
        // Clients show certificates, so TLS must reach the API server unopened.
        ingress.set_annotation("nginx.ingress.kubernetes.io/ssl-passthrough", "true");
        ingress.set_annotation("haproxy.org/ssl-passthrough", "true");
        settings.annotations.iter().for_each(|(key, value)| ingress.set_annotation(key, value));
        let rule = |host: &str, port: &str| {
            let port = ServiceBackendPort { name: Some(port.into()), number: None };
            let service = IngressServiceBackend { name: self.object.name().into(), port: Some(port) };
            let backend = IngressBackend { service: Some(service), resource: None };
            let path = HTTPIngressPath { path: Some("/".into()), path_type: "Prefix".into(), backend };
            IngressRule { host: Some(host.into()), http: Some(HTTPIngressRuleValue { paths: vec![path] }) }
        };
        let mut rules = vec![rule(&settings.hostname, "https")];
        rules.extend(self.has_konnectivity().then(|| rule(&settings.name_for_agents(), FOR_AGENTS)));
        ingress.set(&["spec", "rules"], rules);
        settings.class_name.iter().for_each(|class| ingress.set(&["spec", "ingressClassName"], class.as_str()));
        ingress
    }

    /// What [`Self::expose`] applies.
    pub(super) fn exposure(&self) -> Vec<Object> {
        let mut objects = vec![self.service()];
        objects.extend(self.spec.settings.service.ingress.as_ref().map(|settings| self.ingress(settings)));
        objects
    }

    pub(super) async fn expose(&self) -> Result<(Effect, Addresses)> {
        let change = self.client.converge_all(&self.exposure()).await?;
        let id = self.service().id();
        let pending = format!("{id} has no load balancer yet; without one, choose `service.type: NodePort`");
        let once_assigned = |seen: &Snapshot| {
            let service = seen.get(&id).map(Object::parse).transpose()?;
            let addresses = service.and_then(|service| self.addresses(service));
            Ok(addresses.map_or_else(|| Readiness::Pending(pending.clone()), Readiness::Ready))
        };
        Ok((change, self.client.view([Query::one(&id)]).until(once_assigned).await?))
    }

    /// `None` until the Service has them.
    pub(super) async fn current_addresses(&self) -> Result<Option<Addresses>> {
        let service = self.client.get_like(&self.service()).await?.as_ref().map(Object::parse).transpose()?;
        Ok(service.and_then(|service| self.addresses(service)))
    }

    fn addresses(&self, service: Service) -> Option<Addresses> {
        let settings = &self.spec.settings.service;
        let spec = service.spec?;
        let cluster_address = spec.cluster_ip?;
        let ports = spec.ports?;
        let balancer = service.status.and_then(|status| status.load_balancer?.ingress?.into_iter().next());
        let assigned = match settings.kind {
            ServiceType::ClusterIP => Some(cluster_address.clone()),
            ServiceType::NodePort => None,
            ServiceType::LoadBalancer => balancer.and_then(|balancer| balancer.ip.or(balancer.hostname)),
        };
        let host = settings.address.clone().or(assigned)?;
        let at_service = |name: &str| {
            let port = ports.iter().find(|port| port.name.as_deref() == Some(name))?;
            let number = if settings.kind == ServiceType::NodePort { port.node_port? } else { port.port };
            Some(Endpoint { host: host.clone(), port: number.try_into().ok()? })
        };
        let direct = at_service("https")?;
        let (public, for_agents) = match &settings.ingress {
            Some(ingress) => {
                let at_ingress = |host| Endpoint { host, port: ingress.port.unwrap_or(INGRESS_PORT) };
                (at_ingress(ingress.hostname.clone()), Some(at_ingress(ingress.name_for_agents())))
            }
            None => (direct.clone(), at_service(FOR_AGENTS)),
        };
        let for_agents = if self.has_konnectivity() { Some(for_agents?) } else { None };
        Some(Addresses { public, direct, for_agents, cluster_address })
    }

    /// Where pods of the management cluster reach the API server.
    pub async fn inner_endpoint(&self) -> Result<Option<Endpoint>> {
        self.client.get_like(&self.service()).await?.as_ref().map(cluster_endpoint).transpose()
    }

    /// Every name that the API server is reached by.
    pub(super) fn server_names(&self, addresses: &Addresses) -> Result<Vec<String>> {
        let name = self.object.name();
        let namespace = self.object.namespace();
        let own = vec![
            name.to_owned(),
            self.spec.service_address(1)?.to_string(),
            format!("{name}.{namespace}.svc"),
            format!("{name}.{namespace}.svc.cluster.local"),
            addresses.public.host.clone(),
            addresses.direct.host.clone(),
            addresses.cluster_address.clone(),
        ];
        let mut names =
            [api_server_names(&self.spec.domain), own, self.spec.settings.service.more_names.clone()].concat();
        names.extend(addresses.for_agents.iter().map(|endpoint| endpoint.host.clone()));
        names.sort();
        names.dedup();
        Ok(names)
    }
}
