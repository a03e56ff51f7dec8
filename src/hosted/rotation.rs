//! Replacing a hosted cluster's CA in three stages: trust both, sign with the new one, and drop the old one.
//!
//! The Secret `<cluster>-ca-rotation` exists from the first stage to the last, and every rollout goes by it.

use anyhow::{Context, Result};

use super::{HostedControlPlane, LABEL, certificates::CA_NAME};
use crate::{
    certificates::{CA_CRT, authority_in, with_key_pair},
    controlplane::certificates::CLUSTER_CA,
    exit::Exit,
    inventory,
    k8s::{Client, Effect, Query},
    manifest::{Object, ObjectId, quoting},
    pki::{self, Authority, Identity, KeyType},
    plan::Deletion,
};

pub(super) const ROTATION: &str = "ca-rotation";
/// On the CA's Secret: when the new one took over.
pub(super) const ROTATED: &str = "ctl.cluster.x-k8s.io/rotated";
/// On the rotation's Secret: since when a node that joins knows only the new CA.
const JOINS_SINCE: &str = "ctl.cluster.x-k8s.io/joins-since";
/// On a Node: the hash of the CA that it was renewed for.
const NODE_CA: &str = "ctl.cluster.x-k8s.io/ca";
const CROSS_SIGNED: &str = "cross-signed.crt";

pub struct Rotation {
    secret: Object,
    new: Identity,
    /// The old CA's certificate and the new one's.
    pub(super) both: String,
    cross_signed: String,
}

/// What still rests on the old CA.
#[derive(Default)]
pub struct UsersOfOldCa {
    pub nodes: Vec<String>,
    pub pods: Vec<String>,
}

impl Rotation {
    fn is_signed_by(&self, authority: &Authority) -> bool {
        authority.identity.key == self.new.key
    }

    pub(super) fn chain_for(&self, signer: &Authority) -> &str {
        if self.is_signed_by(signer) { &self.cross_signed } else { "" }
    }

    pub fn deletion(&self) -> Deletion {
        Deletion::of(&self.secret, "it keeps the old CA trusted")
    }

    fn joins_since(&self) -> Option<jiff::Timestamp> {
        self.secret.annotation(JOINS_SINCE)?.parse().ok()
    }
}

impl HostedControlPlane {
    pub async fn rotation(&self) -> Result<Option<Rotation>> {
        let Some(secret) = self.secret(ROTATION).await? else { return Ok(None) };
        let read = || Some((secret.key_pair()?, secret.secret_text(CA_CRT)?, secret.secret_text(CROSS_SIGNED)?));
        let (new, both, cross_signed) =
            read().with_context(|| format!("{} is not ctl's, or is damaged; rename or restore it", secret.id()))?;
        Ok(Some(Rotation { secret, new, both, cross_signed }))
    }

    async fn ca_secret(&self) -> Result<Object> {
        self.irreplaceable_secret(CLUSTER_CA).await?.context("the cluster has no CA yet; run `ctl provision`")
    }

    pub async fn ensure_ca_can_rotate(&self) -> Result<()> {
        self.ensure_it_is_running()?;
        let secret = self.ca_secret().await?;
        if secret.label(LABEL).is_none() {
            return Err(Exit::Invalid.error(format!("{} is a CA of your own, which ctl never replaces", secret.id())));
        }
        Ok(())
    }

    /// The next rollout trusts both CAs.
    pub async fn add_new_ca(&self) -> Result<Effect> {
        if self.rotation().await?.is_some() {
            return Ok(Effect::None);
        }
        let old = authority_in(&self.ca_secret().await?)?;
        let new = tokio::task::spawn_blocking(|| Authority::generate(CA_NAME, KeyType::Rsa)).await??.identity;
        let mut secret = with_key_pair(self.empty_secret(ROTATION), &new);
        secret.set_secret_value(CA_CRT, format!("{}{}", old.identity.certificate, new.certificate));
        secret.set_secret_value(CROSS_SIGNED, old.cross_sign(CA_NAME, &new)?);
        secret.mark_secret_values();
        self.client.create(&secret).await?;
        Ok(Effect::Changed)
    }

    async fn rotation_under_way(&self) -> Result<Rotation> {
        self.rotation().await?.context("somebody has ended the rotation meanwhile")
    }

    /// The next rollout has certificates from the new CA. Every pod must trust that by now.
    pub async fn sign_with_new_ca(&self) -> Result<Effect> {
        let rotation = self.rotation_under_way().await?;
        let stored = self.ca_secret().await?;
        if rotation.is_signed_by(&authority_in(&stored)?) {
            return Ok(Effect::None);
        }
        let mut secret = with_key_pair(stored.clone(), &rotation.new);
        secret.set_annotation(ROTATED, &format!("{:.0}", jiff::Timestamp::now()));
        self.client.replace(&secret, &stored).await?;
        Ok(Effect::Changed)
    }

    /// For once that rollout is over.
    pub async fn note_that_nodes_join_with_new_ca(&self) -> Result<Effect> {
        let rotation = self.rotation_under_way().await?;
        if rotation.joins_since().is_some() {
            return Ok(Effect::None);
        }

        self.client.annotate(&rotation.secret.id(), JOINS_SINCE, jiff::Timestamp::now()).await?;
        Ok(Effect::Changed)
    }

    /// What gives a node the new CA, and a certificate from it. It holds no secret.
    pub async fn node_script(&self) -> Result<String> {
        let certificate = self.authority_certificate().await?;
        let settings = [
            ("server", self.endpoint()?.url()),
            ("annotation", NODE_CA.into()),
            ("hash", pki::public_key_hash(&certificate)?),
            ("certificate", certificate),
        ];
        let settings = settings.map(|(name, value)| format!("{name}={}\n", quoting::for_shell(&value, None))).concat();
        Ok(include_str!("../../templates/hosted/renew-node.sh").replacen("# SETTINGS\n", &settings, 1))
    }

    pub async fn users_of_old_ca(&self, rotation: &Rotation) -> Result<UsersOfOldCa> {
        let Some(since) = rotation.joins_since() else {
            return Err(Exit::Invalid.error("the new CA does not sign yet; run the command without --finish first"));
        };
        let tenant = self.connect().await?;
        let hash = pki::public_key_hash(&rotation.new.certificate)?;
        let [nodes, pods] = ["Node", "Pod"].map(|kind| Query::all("", kind));
        let (nodes, pods) = tokio::try_join!(tenant.client.list(&nodes), tenant.client.list(&pods))?;
        let is_old = |node: &&Object| node.created() <= Some(since) && node.annotation(NODE_CA) != Some(&hash);
        let rotated = self.ca_secret().await?.annotation(ROTATED).and_then(|time| time.parse().ok());
        let is_stale = |pod: &&Object| {
            pod.created() < rotated && crate::manifest::status::pod_phase(pod) == "Running" && !pod.is_deleting()
        };
        Ok(UsersOfOldCa {
            nodes: nodes.iter().filter(is_old).map(|node| node.name().into()).collect(),
            pods: pods.iter().filter(is_stale).map(|pod| format!("{}/{}", pod.namespace(), pod.name())).collect(),
        })
    }

    /// The next rollout refuses the old CA.
    pub async fn drop_old_ca(&self, rotation: &Rotation) -> Result<Effect> {
        Ok(inventory::prune_one(&self.client, &rotation.secret).await?.into())
    }

    /// An API server only ever adds to the client CAs that it publishes for aggregated APIs.
    pub(super) async fn unpublish_old_ca(&self, tenant: &Client) -> Result<Effect> {
        let secret = self.ca_secret().await?;
        if secret.annotation(ROTATED).is_none() || self.rotation().await?.is_some() {
            return Ok(Effect::None);
        }
        let id = ObjectId::new("", "ConfigMap", "kube-system", "extension-apiserver-authentication");
        let published = tenant.get(&id).await?;
        if published.is_none_or(|published| pki::certificates_in(published.text("/data/client-ca-file")).count() < 2) {
            return Ok(Effect::None);
        }
        self.until_ended(Object::is_deleting).await?;
        tenant.set_field(&id, &["data", "client-ca-file"], &self.authority_certificate().await?).await?;
        Ok(Effect::Changed)
    }
}
