//! One machine of a group that is updated in place, and its objects.

use anyhow::{Context, Result};

use crate::{
    capi::Machine,
    k8s::Client,
    manifest::{Object, status::Readiness},
    platforms::ssh::{
        api::{self, Claim},
        checks::Facts,
        in_use::InUse,
        kubeadm_spec::{Impact, KubeadmSpec},
        node::patiently,
    },
};

/// On an SSHMachine from before its host is touched until it is back in service, with the digest of the new spec.
const UPDATING: &str = "ctl.cluster.x-k8s.io/updating-to";

pub struct Member {
    pub machine: Object,
    pub claim: Claim,
    pub facts: Facts,
    pub node: String,
    pub provider_id: String,
    /// As its objects have it.
    pub old: KubeadmSpec,
    pub new: KubeadmSpec,
    pub impact: Impact,
    /// The digest of the spec that an earlier run has begun to give it.
    pub begun: Option<String>,
    config: Object,
    ssh_machine: Object,
}

impl Member {
    /// `wanted` is the group's object, and `after` its spec.
    pub async fn read(client: &Client, used: &InUse<'_>, wanted: &Object, after: &KubeadmSpec) -> Result<Self> {
        let machine = Machine::of(&used.machine);
        let id = machine.spec.bootstrap.config_ref.id(&used.machine).context("it has no KubeadmConfig")?;
        let version = wanted.api_version().rsplit('/').next().unwrap_or_default();
        let named = Object::new(&format!("{}/{version}", id.group), &id.kind, &id.namespace, &id.name);
        let config = client.get_like(&named).await?.with_context(|| format!("somebody deleted {id}"))?;
        let old = KubeadmSpec::new(&machine.spec.version, &config["spec"], used.is_of_control_plane());
        let new = after.for_machine(old.is_first());
        let facts = used.host.facts.as_ref().ok().context("its host does not answer")?.clone();
        Ok(Self {
            claim: used.host.claim()?,
            node: machine.node().unwrap_or(&facts.hostname).into(),
            provider_id: api::provider_id(used.ssh_machine),
            impact: old.impact(&new),
            begun: used.ssh_machine.annotation(UPDATING).map(str::to_owned),
            machine: used.machine.clone(),
            ssh_machine: used.ssh_machine.clone(),
            facts,
            old,
            new,
            config,
        })
    }

    pub fn edited_fields(&self) -> Vec<String> {
        let edits = self.old.edits(&self.new).into_iter().filter(|(_, impact)| *impact > Impact::None);
        edits.map(|(path, _)| path.trim_start_matches("node.").into()).collect()
    }

    pub async fn note_update(&self, client: &Client, digest: Option<String>) -> Result<()> {
        patiently(async || Ok(Readiness::Ready(client.annotate(&self.ssh_machine.id(), UPDATING, &digest).await?)))
            .await
    }

    /// Has its objects say what its host now is.
    pub async fn update_objects(&self, client: &Client) -> Result<()> {
        patiently(async || {
            let live = client
                .get_like(&self.config)
                .await?
                .with_context(|| format!("somebody deleted {}", self.config.id()))?;
            let mut config = live.clone();
            config.set(&["spec"], &self.new.spec);
            if let Some(discovery) = live.pointer("/spec/joinConfiguration/discovery") {
                config.set(&["spec", "joinConfiguration", "discovery"], discovery);
            }
            client.replace(&config, &live).await?;
            Ok(Readiness::Ready(()))
        })
        .await?;

        // Its MachineSet may write the old version back once, from its cache.
        let id = self.machine.id();
        patiently(async || {
            let live = client.get(&id).await?.with_context(|| format!("somebody deleted {id}"))?;
            let machine = Machine::of(&live);
            if machine.spec.version != self.new.version {
                client.set_field(&id, &["spec", "version"], &self.new.version).await?;
            } else if !machine.is_stale() {
                return Ok(Readiness::Ready(()));
            }
            Ok(Readiness::Pending(format!("core has not seen the change to {id} yet")))
        })
        .await
    }
}

#[cfg(test)]
impl Member {
    pub fn between(old: KubeadmSpec, new: KubeadmSpec, facts: Facts) -> Self {
        let object = Object::new("v1", "Any", "default", "a");
        Self {
            machine: object.clone(),
            claim: Claim { host: "a".parse().unwrap(), token: "a".into() },
            facts,
            node: "a".into(),
            provider_id: "a".into(),
            impact: old.impact(&new),
            old,
            new,
            begun: None,
            config: object.clone(),
            ssh_machine: object,
        }
    }
}
