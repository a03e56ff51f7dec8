//! Inside the hosted cluster: what `kubeadm join` reads, CoreDNS and kube-proxy, and tokens.

use std::{collections::BTreeSet, net::IpAddr, time::Duration};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{API_PORT, HostedControlPlane, exposure::Addresses, rotation::ROTATED};
use crate::{
    capi::Endpoint,
    config::install::hosted::ServiceType,
    controlplane::{
        certificates::{ADMIN, CLUSTER_CA},
        dns::{self, CoreDns},
    },
    inventory,
    inventory::ADDON_MARK,
    k8s::{Access, Client, Effect, FINGERPRINT, Query, Snapshot, Tunnel},
    manifest::{
        self, Object, ObjectId, fill,
        joining::{self, Token},
    },
    pki, report, yaml,
};

/// kubeadm reads its configuration as v1beta4 from this minor version on.
const FIRST_WITH_V1BETA4: u64 = 31;

/// The hosted cluster's API, reached through the management cluster, so that no Service type or firewall is in the way.
pub struct Tenant {
    pub client: Client,
    /// For other programs. It works for as long as the tunnel is open.
    pub kubeconfig: String,
    _tunnel: Tunnel,
}

pub struct JoinToken {
    pub command: String,
    pub expires: jiff::Timestamp,
}

fn config_map(namespace: &str, name: &str, key: &str, content: &Value) -> Result<Object> {
    let mut config_map = Object::new("v1", "ConfigMap", namespace, name);
    config_map.set(&["data", key], yaml::to_string(content)?);
    Ok(config_map)
}

impl HostedControlPlane {
    pub async fn admin_kubeconfig(&self) -> Result<String> {
        let kubeconfig = self.secret(ADMIN).await?.and_then(|secret| secret.secret_text("value"));
        kubeconfig.context("the cluster has no kubeconfig yet; run `ctl provision`")
    }

    pub async fn connect(&self) -> Result<Tenant> {
        let kubeconfig = self.admin_kubeconfig().await?;
        let tunnel = self
            .client
            .tunnel(self.members("", "Pod"), API_PORT)
            .await
            .with_context(|| format!("cannot reach {}", self.object.id()))?;
        let kubeconfig = manifest::kubeconfig::with_server(&kubeconfig, &format!("https://{}", tunnel.address))?;
        Ok(Tenant { client: Client::new(&Access::from_secret(&kubeconfig).await?)?, kubeconfig, _tunnel: tunnel })
    }

    pub(super) async fn authority_certificate(&self) -> Result<String> {
        self.secret(CLUSTER_CA).await?.and_then(|secret| secret.secret_text("tls.crt")).context("the cluster has no CA")
    }

    pub(super) async fn configure(&self, addresses: &Addresses) -> Result<Effect> {
        let tenant = self.connect().await?;
        let spec = &self.spec;
        let server = addresses.public.url();
        let dns = spec.service_address(dns::OFFSET)?;
        let mut objects =
            [joining::permissions()?, manifest::parse(include_str!("../../manifests/hosted/join.yaml"))?].concat();
        objects.extend(self.kubeadm_settings(&server, &dns.to_string(), &self.authority_certificate().await?)?);
        objects.extend(api_endpoints(addresses, &tenant.client).await?);

        let pods = spec.pod_network.join(",");
        let kube_proxy = [("IMAGE", spec.images.kube_proxy.as_str()), ("POD_NETWORK", &pods), ("SERVER", &server)];
        let core_dns = CoreDns { image: &spec.images.core_dns, domain: &spec.domain, address: dns, forwards: true };
        let for_agents = addresses.for_agents.as_ref().unwrap_or(&addresses.public);
        let port = for_agents.port.to_string();
        let agents = [("IMAGE", spec.images.konnectivity_agent.as_str()), ("HOST", &for_agents.host), ("PORT", &port)];
        let mut unwanted = Vec::new();
        for (is_wanted, addon) in [
            (
                spec.settings.addons.kube_proxy,
                fill(include_str!("../../manifests/hosted/kube-proxy.yaml"), &kube_proxy)?,
            ),
            (spec.settings.addons.core_dns, core_dns.objects()?),
            (self.has_konnectivity(), fill(include_str!("../../manifests/hosted/konnectivity.yaml"), &agents)?),
        ] {
            (if is_wanted { &mut objects } else { &mut unwanted }).extend(addon);
        }
        // They read the CA only when they start.
        if let Some(rotated) = self.secret(CLUSTER_CA).await?.as_ref().and_then(|secret| secret.annotation(ROTATED)) {
            for object in objects.iter_mut().filter(|object| object.is_workload()) {
                object.set(&["spec", "template", "metadata", "annotations", ROTATED], rotated);
            }
        }
        let mut change = tenant.client.converge_all(&objects).await?.max(self.unpublish_old_ca(&tenant.client).await?);
        let live = futures::future::try_join_all(unwanted.iter().map(|object| tenant.client.get_like(object))).await?;
        // One of the same name that the user or an add-on has applied is the replacement for it.
        let is_built_in =
            |live: &&Object| live.annotation(FINGERPRINT).is_some() && live.annotation(ADDON_MARK).is_none();
        for object in live.iter().flatten().filter(is_built_in) {
            change = change.max(inventory::prune_one(&tenant.client, object).await?.into());
        }
        Ok(change)
    }

    /// The load balancer's host name, if the Service `kubernetes` leads to none of the addresses that it has now.
    pub async fn moved_load_balancer(&self, tenant: &Client) -> Result<Option<String>> {
        if self.spec.settings.service.kind != ServiceType::LoadBalancer {
            return Ok(None);
        }
        let direct = self.current_addresses().await?.map(|addresses| addresses.direct);
        let Some(direct) = direct.filter(|it| it.host.parse::<IpAddr>().is_err()) else { return Ok(None) };
        let empty = joining::api_endpoints(&[], direct.port);
        let slice = tenant.get_like(&empty).await?.unwrap_or(empty);
        Ok(leads_elsewhere(&slice, &look_up(&direct).await).then_some(direct.host))
    }

    fn kubeadm_settings(&self, server: &str, dns: &str, authority: &str) -> Result<[Object; 3]> {
        let spec = &self.spec;
        let cluster = manifest::kubeconfig::cluster(server, authority);
        let info = json!({"apiVersion": "v1", "kind": "Config", "clusters": [{"name": "", "cluster": cluster}]});
        let kubeadm = json!({
            "apiVersion": if spec.version.series().1 >= FIRST_WITH_V1BETA4 { "kubeadm.k8s.io/v1beta4" } else { "kubeadm.k8s.io/v1beta3" },
            "kind": "ClusterConfiguration",
            "clusterName": self.object.name(),
            "kubernetesVersion": spec.version,
            "controlPlaneEndpoint": server.trim_start_matches("https://"),
            "networking": {"dnsDomain": spec.domain, "podSubnet": spec.pod_network.join(","), "serviceSubnet": spec.service_network.join(",")},
        });
        let mut kubelet = json!({
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "authentication": {"anonymous": {"enabled": false}, "webhook": {"enabled": true}, "x509": {"clientCAFile": "/etc/kubernetes/pki/ca.crt"}},
            "authorization": {"mode": "Webhook"},
            "cgroupDriver": "systemd",
            "clusterDNS": [dns],
            "clusterDomain": spec.domain,
            "rotateCertificates": true,
            "staticPodPath": "/etc/kubernetes/manifests",
        });
        json_patch::merge(&mut kubelet, &serde_json::from_str(spec.settings.kubelet.as_deref().unwrap_or("{}"))?);
        Ok([
            config_map("kube-public", "cluster-info", "kubeconfig", &info)?,
            config_map("kube-system", "kubeadm-config", "ClusterConfiguration", &kubeadm)?,
            config_map("kube-system", "kubelet-config", "kubelet", &kubelet)?,
        ])
    }

    /// Makes a token, and returns once `kubeadm join` can use it.
    pub async fn create_join_token(&self, lifetime: Duration) -> Result<JoinToken> {
        let tenant = self.connect().await?;
        let token = Token::generate(lifetime)?;
        tenant.client.create(&token.to_secret()).await?;
        let info = ObjectId::new("", "ConfigMap", "kube-public", "cluster-info");
        let obstacle = |seen: &Snapshot| {
            let is_signed =
                seen.get(&info).is_some_and(|info| info["data"][format!("jws-kubeconfig-{}", token.id)].is_string());
            (!is_signed).then(|| format!("the controller manager has not signed {info} for the token yet"))
        };
        tenant.client.until_clear([Query::one(&info)], obstacle).await?;
        let server = self.endpoint()?.url();
        let hash = pki::public_key_hash(&self.authority_certificate().await?)?;
        let command = format!(
            "kubeadm join {} --token {} --discovery-token-ca-cert-hash sha256:{hash}",
            server.trim_start_matches("https://"),
            token.text()
        );
        Ok(JoinToken { command, expires: token.expires })
    }
}

async fn look_up(Endpoint { host, port }: &Endpoint) -> Vec<IpAddr> {
    let found = tokio::net::lookup_host((host.as_str(), *port)).await.into_iter().flatten().map(|it| it.ip());
    BTreeSet::from_iter(found.filter(|address| !address.is_loopback())).into_iter().collect()
}

/// One answer need not have all of a name's addresses, so any in common will do.
fn leads_elsewhere(slice: &Object, current: &[IpAddr]) -> bool {
    let mut listed = slice.items("/endpoints").iter().filter_map(|it| it["addresses"][0].as_str()?.parse().ok());
    !current.is_empty() && !listed.any(|address| current.contains(&address))
}

/// `None` if a host name does not resolve here, in which case any earlier addresses stand.
async fn api_endpoints(addresses: &Addresses, tenant: &Client) -> Result<Option<Object>> {
    let host = addresses.direct.host.as_str();
    let port = addresses.direct.port;
    let found = look_up(&addresses.direct).await;
    let slice = joining::api_endpoints(&found, port);
    if found.is_empty() && tenant.get_like(&slice).await?.is_none() {
        report::warn(format!(
            "{host} does not resolve here, so pods cannot reach the Service `kubernetes`; run this again once it does"
        ));
    }
    if !found.is_empty() && host.parse::<IpAddr>().is_err() {
        report::warn(format!(
            "the Service `kubernetes` leads to the addresses that {host} has now; if they can change, \
             give the load balancer fixed ones"
        ));
    }
    Ok((!found.is_empty()).then_some(slice))
}

#[cfg(test)]
#[test]
fn the_service_leads_elsewhere_only_if_the_name_has_addresses_and_none_of_them_is_listed() {
    let [old, kept, new] = [1, 2, 3].map(|last| IpAddr::from([192, 0, 2, last]));
    let slice = joining::api_endpoints(&[old, kept], 443);
    assert_eq!([&[new][..], &[kept, new], &[]].map(|current| leads_elsewhere(&slice, current)), [true, false, false]);
}
