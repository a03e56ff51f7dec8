//! Inside the hosted cluster: what `kubeadm join` reads, CoreDNS and kube-proxy, and tokens.

use std::{net::IpAddr, time::Duration};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{API_PORT, ControlPlane, exposure::Addresses, fill, spec::Spec};
use crate::{
    controlplane::certificates::{ADMIN, CLUSTER_CA},
    inventory::ADDON_MARK,
    k8s::{Access, Change, Client, FINGERPRINT, Query, Snapshot, Tunnel},
    manifest::{
        self, Object, ObjectId,
        joining::{self, Token},
    },
    pki,
    plan::{Deletion, Target},
    report, yaml,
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

impl ControlPlane {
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

    async fn authority_certificate(&self) -> Result<String> {
        self.secret(CLUSTER_CA).await?.and_then(|secret| secret.secret_text("tls.crt")).context("the cluster has no CA")
    }

    pub(super) async fn configure(&self, addresses: &Addresses) -> Result<Change> {
        let (tenant, spec) = (self.connect().await?, &self.spec);
        let (server, dns) = (addresses.public.url(), spec.service_address(10)?.to_string());
        let mut objects =
            [joining::permissions()?, manifest::parse(include_str!("../../manifests/hosted/join.yaml"))?].concat();
        objects.extend(self.kubeadm_settings(&server, &dns, &self.authority_certificate().await?)?);
        objects.extend(api_endpoints(addresses, &tenant.client).await?);

        let pods = spec.pod_network.join(",");
        let kube_proxy = [("IMAGE", spec.images.kube_proxy.as_str()), ("POD_NETWORK", &pods), ("SERVER", &server)];
        let core_dns = [("IMAGE", spec.images.core_dns.as_str()), ("DOMAIN", &spec.domain), ("DNS_ADDRESS", &dns)];
        let mut unwanted = Vec::new();
        for (is_wanted, text, variables) in [
            (spec.settings.addons.kube_proxy, include_str!("../../manifests/hosted/kube-proxy.yaml"), kube_proxy),
            (spec.settings.addons.core_dns, include_str!("../../manifests/hosted/coredns.yaml"), core_dns),
        ] {
            (if is_wanted { &mut objects } else { &mut unwanted }).extend(fill(text, &variables)?);
        }
        let mut change = tenant.client.converge_all(&objects).await?;
        let live = futures::future::try_join_all(unwanted.iter().map(|object| tenant.client.get_like(object))).await?;
        // One of the same name that the user or an add-on has applied is the replacement for it.
        let is_built_in =
            |live: &&Object| live.annotation(FINGERPRINT).is_some() && live.annotation(ADDON_MARK).is_none();
        for object in live.iter().flatten().filter(is_built_in) {
            change = change.max(tenant.client.delete_live(object).await?.into());
        }
        Ok(change)
    }

    fn kubeadm_settings(&self, server: &str, dns: &str, authority: &str) -> Result<[Object; 3]> {
        let spec = &self.spec;
        let cluster = json!({"server": server, "certificate-authority-data": BASE64_STANDARD.encode(authority)});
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
    pub async fn invite(&self, lifetime: Duration) -> Result<JoinToken> {
        let (tenant, token) = (self.connect().await?, Token::generate(lifetime)?);
        tenant.client.create(&token.to_secret()).await?;
        let info = ObjectId::new("", "ConfigMap", "kube-public", "cluster-info");
        let obstacle = |seen: &Snapshot| {
            let is_signed = seen.get(&info).is_some_and(|info| info.has(&format!("/data/jws-kubeconfig-{}", token.id)));
            (!is_signed).then(|| format!("the controller manager has not signed {info} for the token yet"))
        };
        tenant.client.until_clear([Query::one(&info)], obstacle).await?;
        let (server, hash) = (self.endpoint()?.url(), pki::public_key_hash(&self.authority_certificate().await?)?);
        let command = format!(
            "kubeadm join {} --token {} --discovery-token-ca-cert-hash sha256:{hash}",
            server.trim_start_matches("https://"),
            token.text()
        );
        Ok(JoinToken { command, expires: token.expires })
    }
}

/// The built-in add-ons that a running control plane has, and `wanted` turns off.
pub async fn dropped_addons(client: &Client, wanted: &Object) -> Result<Vec<Deletion>> {
    let Some(live) = client.get_like(wanted).await? else { return Ok(Vec::new()) };
    let (old, new) = (Spec::of(&live)?.settings.addons, Spec::of(wanted)?.settings.addons);
    let addons = [("kube-proxy", old.kube_proxy && !new.kube_proxy), ("CoreDNS", old.core_dns && !new.core_dns)];
    let deletion = |name| {
        let description = format!("the built-in {name} of {}", live.id());
        Deletion::described(description, "the file turns it off").on(Target::Workload)
    };
    Ok(addons.into_iter().filter(|(_, is_dropped)| *is_dropped).map(|(name, _)| deletion(name)).collect())
}

/// `None` if a host name does not resolve here, in which case any earlier addresses stand.
async fn api_endpoints(addresses: &Addresses, tenant: &Client) -> Result<Option<Object>> {
    let (host, port) = (addresses.direct.host.as_str(), addresses.direct.port);
    let found = tokio::net::lookup_host((host, port)).await.into_iter().flatten().map(|address| address.ip());
    let mut found: Vec<IpAddr> = found.filter(|address| !address.is_loopback()).collect();
    found.sort();
    found.dedup();
    let slice = joining::api_endpoints(&found, port);
    if found.is_empty() && tenant.get_like(&slice).await?.is_none() {
        report::warn(format!(
            "{host} does not resolve here, so pods cannot reach the Service `kubernetes`; run this again once it does"
        ));
    }
    Ok((!found.is_empty()).then_some(slice))
}
