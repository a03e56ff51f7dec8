//! The Secrets that an add-on asks for. They live beside its other objects, are made once, and renewed when due.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use futures::future::try_join_all;

use super::{AddonClients, AddonRecord, checksums};
use crate::{
    capi::Endpoint,
    certificates::{Ca, Certificate, Renew, Status, authority_in},
    config::install::addons::{AddonTarget, Generated, SecretType},
    hosted::HostedControlPlane,
    inventory::ReleaseId,
    k8s::{Client, Effect},
    manifest::{Object, ObjectId, references},
    pki::{Authority, KeyType, Subject},
};

impl AddonRecord {
    pub(super) fn blank(&self, secret: &Generated) -> Object {
        let mut blank = Object::new("v1", "Secret", &self.namespace, &secret.name);
        self.inventory().owner.mark(&mut blank);
        blank
    }

    pub(super) async fn issue(&self, clients: &AddonClients, renew: Renew) -> Result<Effect> {
        let client = clients.client(self.target).await?;
        let default_user = format!("ctl:addon:{}", self.name);
        let mut authorities = BTreeMap::new();
        let mut change = Effect::None;
        for secret in &self.secrets {
            let blank = self.blank(secret);
            let id = blank.id();
            match client.get_metadata(&id).await? {
                Some(live) if !self.owns(&live) => anyhow::bail!(self.inventory().conflict(&live)),
                // It was another add-on's.
                Some(live) if !self.inventory().owner.has_marked(&live) => {
                    client.set_field(&id, &["metadata"], &blank["metadata"]).await?;
                }
                Some(_) => {}
                None => {
                    self.edit_inventory(|inventory| inventory.list(&id, None));
                    self.save().await?;
                }
            }
            let name = secret.user.as_deref().unwrap_or(&default_user);
            let subject = Subject { name, group: secret.group.as_deref(), hosts: &secret.hosts };
            change = change.max(match secret.kind {
                SecretType::Ca => {
                    let ca = Ca { name: &secret.name, key_type: KeyType::Ecdsa, renewal: renew.into() };
                    let stored = client.get_like(&blank).await?;
                    let (change, stored) = ca.reconcile(client, blank, stored).await?;
                    authorities.insert(&secret.name, authority_in(&stored)?);
                    change
                }
                SecretType::Certificate => {
                    let issuer =
                        secret.ca.as_ref().and_then(|ca| authorities.get(ca)).context("its CA is not listed")?;
                    Certificate::new(subject, issuer).reconcile(client, blank, renew).await?.0
                }
                SecretType::Kubeconfig => {
                    let found = self.cluster_ca_and_url(&clients.management).await;
                    let (issuer, server) =
                        found.with_context(|| format!("cannot make the kubeconfig {}", secret.name))?;
                    let kubeconfig = Certificate::new(subject, &issuer).in_kubeconfig(&self.cluster.name, &server);
                    kubeconfig.reconcile(client, blank, renew).await?.0
                }
            });
            self.owned(client, [&id]).await?;
        }
        Ok(change)
    }

    /// The URL is the one that the add-on's pods reach the cluster's API by.
    async fn cluster_ca_and_url(&self, management: &Client) -> Result<(Authority, String)> {
        let id = ObjectId::secret(&self.cluster.namespace, &format!("{}-ca", self.cluster.name));
        let secret = management.get(&id).await?;
        let secret = secret.with_context(|| format!("{id} does not exist, as with a managed control plane"))?;
        let cluster = management.get(&self.cluster).await?;
        let endpoint = match HostedControlPlane::of_cluster(management, &self.cluster, cluster.as_ref()).await? {
            Some(hosted) if self.target == AddonTarget::Management => hosted.inner_endpoint().await?,
            Some(hosted) => Endpoint::of(&hosted.object),
            None => cluster.as_ref().and_then(Endpoint::of),
        };
        Ok((authority_in(&secret)?, endpoint.context("the cluster has no endpoint")?.url()))
    }

    pub async fn certificates(&self, clients: &AddonClients) -> Result<Vec<Status>> {
        let client = clients.client(self.target).await?;
        let status = async |secret| {
            let blank = self.blank(secret);
            let stored = client.get_like(&blank).await?.unwrap_or(blank);
            Ok(Status::of(&stored, &format!("addon/{}/{}", self.cluster.name, self.name)))
        };
        try_join_all(self.secrets.iter().map(status)).await
    }

    pub async fn renew(&self, clients: &AddonClients, renew: Renew) -> Result<Effect> {
        let change = self.issue(clients, renew).await?.max(self.roll_workloads(clients).await?);
        if change == Effect::Changed {
            self.save().await?;
        }
        Ok(change)
    }

    /// Rolls those of its workloads whose checksums no longer fit, without the install-config.
    async fn roll_workloads(&self, clients: &AddonClients) -> Result<Effect> {
        let client = clients.client(self.target).await?;
        let mut change = Effect::None;
        for id in self.ids().iter().filter(|id| ["apps", "batch"].contains(&id.group.as_str())) {
            let Some(live) = client.get(id).await?.filter(|live| self.owns(live)) else { continue };
            let mut stamped = live.clone();
            let nothing = checksums::Coming::default();
            match ReleaseId::of(&live) {
                Some(_) => checksums::stamp_released(client, &mut stamped, &nothing, Some(&live), None).await?,
                None => checksums::stamp(client, &mut stamped, &nothing).await?,
            }
            if let Some(template) = checksums::template_of(&live).filter(|it| stamped.pointer(it) != live.pointer(it)) {
                let mut patch = serde_json::json!({});
                for pointer in ["", template].map(|holder| format!("{holder}/metadata/annotations")) {
                    *references::place(&mut patch, &pointer) = stamped.pointer(&pointer).cloned().unwrap_or_default();
                }
                client.patch(id, &patch).await?;
                change = Effect::Changed;
            }
        }
        if change == Effect::Changed {
            self.settle(clients).await?;
        }
        Ok(change)
    }
}
