//! The Secrets that an add-on asks for. They live beside its other objects, are made once, and renewed when due.

use anyhow::{Context, Result};
use futures::future::try_join_all;

use super::{
    AddonClients, checksums,
    inventory::{Inventory, OWNER},
};
use crate::{
    capi::Endpoint,
    certificates::{Renew, Status},
    config::install::addons::{AddonTarget, Generated, SecretType},
    hosted::{
        ControlPlane,
        certificates::{Leaf, authority_in, load_authority, set_pair, status_of},
    },
    k8s::{Change, Client},
    manifest::{Object, ObjectId, references},
    pki::{Authority, KeyType, Subject},
};

impl Inventory {
    pub(super) fn blank(&self, secret: &Generated) -> Object {
        let mut blank = Object::new("v1", "Secret", &self.namespace, &secret.name);
        blank.set_annotation(OWNER, &self.owner());
        blank
    }

    /// Issues what is missing or due. With a `renewal`, a CA near its end is signed anew too.
    pub(super) async fn issue(&self, clients: &AddonClients, renewal: Option<Renew>) -> Result<Change> {
        let client = clients.client(self.target).await?;
        let mut authorities: Vec<(&String, Authority)> = Vec::new();
        let mut change = Change::None;
        for secret in &self.secrets {
            let (mut blank, default_user) = (self.blank(secret), format!("ctl:addon:{}", self.name));
            let subject = Subject {
                name: secret.user.as_deref().unwrap_or(&default_user),
                group: secret.group.as_deref(),
                hosts: &secret.hosts,
            };
            let ensure = async |authority: &Authority, server| {
                let leaf = Leaf { subject, authority, trusted: &authority.identity.certificate, server };
                anyhow::Ok(leaf.ensure(client, self.blank(secret), renewal.unwrap_or(Renew::WhenDue)).await?.0)
            };
            // It may have been another add-on's.
            if client.get_metadata(&blank.id()).await?.is_some_and(|live| !self.owns(&live)) {
                client
                    .patch(&blank.id(), &serde_json::json!({"metadata": {"annotations": {OWNER: self.owner()}}}))
                    .await?;
            }
            change = change.max(match secret.kind {
                SecretType::Ca => {
                    let found = client.get_like(&blank).await?;
                    let is_new = found.is_none();
                    let live = match found {
                        Some(live) => live,
                        None => {
                            set_pair(&mut blank, &Authority::generate(&secret.name, KeyType::Ecdsa)?.identity);
                            client.create(&blank).await?
                        }
                    };
                    authorities
                        .push((&secret.name, load_authority(client, &live, &secret.name, renewal.is_some()).await?));
                    is_new.into()
                }
                SecretType::Certificate => {
                    let (_, authority) = authorities
                        .iter()
                        .find(|(name, _)| Some(*name) == secret.ca.as_ref())
                        .context("its CA is not listed")?;
                    ensure(authority, None).await?
                }
                SecretType::Kubeconfig => {
                    let (authority, server) = self
                        .way_in(&clients.management)
                        .await
                        .with_context(|| format!("cannot make the kubeconfig {}", secret.name))?;
                    ensure(&authority, Some((self.cluster.name.as_str(), server.url()))).await?
                }
            });
        }
        Ok(change)
    }

    /// The cluster's CA, and its API as the add-on's pods reach it.
    async fn way_in(&self, management: &Client) -> Result<(Authority, Endpoint)> {
        let id = ObjectId::secret(&self.cluster.namespace, &format!("{}-ca", self.cluster.name));
        let authority = authority_in(
            &management
                .get(&id)
                .await?
                .with_context(|| format!("{id} does not exist, as with a managed control plane"))?,
        )?;
        let cluster = management.get(&self.cluster).await?;
        let endpoint = match ControlPlane::behind(management, &self.cluster, cluster.as_ref()).await? {
            Some(hosted) if self.target == AddonTarget::Management => hosted.inner_endpoint().await?,
            Some(hosted) => Endpoint::of(&hosted.object),
            None => cluster.as_ref().and_then(Endpoint::of),
        };
        Ok((authority, endpoint.context("the cluster has no endpoint")?))
    }

    pub async fn certificates(&self, clients: &AddonClients) -> Result<Vec<Status>> {
        let (client, holder) =
            (clients.client(self.target).await?, format!("addon/{}/{}", self.cluster.name, self.name));
        let read = async |secret| {
            let blank = self.blank(secret);
            anyhow::Ok(status_of(
                &client.get_like(&blank).await?.inspect(Object::mark_secret_values).unwrap_or(blank),
                &holder,
            ))
        };
        try_join_all(self.secrets.iter().map(read)).await
    }

    pub async fn renew(&self, clients: &AddonClients, renewal: Renew) -> Result<Change> {
        Ok(self.issue(clients, Some(renewal)).await?.max(self.restamp(clients).await?))
    }

    /// Rolls those of its workloads whose checksums no longer fit, without the install-config.
    async fn restamp(&self, clients: &AddonClients) -> Result<Change> {
        let client = clients.client(self.target).await?;
        let mut change = Change::None;
        for id in self.ids().filter(|id| ["apps", "batch"].contains(&id.group.as_str())) {
            let Some(live) = client.get(id).await?.filter(|live| self.owns(live)) else { continue };
            let mut stamped = live.clone();
            checksums::stamp(client, &mut stamped, &[]).await?;
            if let Some(template) = checksums::template_of(&live).filter(|_| stamped != live) {
                let (pointer, mut patch) = (format!("{template}/metadata/annotations"), serde_json::json!({}));
                *references::place(&mut patch, &pointer) = stamped.pointer(&pointer).cloned().unwrap_or_default();
                client.patch(id, &patch).await?;
                change = Change::Made;
            }
        }
        if change == Change::Made {
            self.clone().settle(clients).await?;
        }
        Ok(change)
    }
}
