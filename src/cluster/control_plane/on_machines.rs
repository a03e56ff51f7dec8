//! What all control planes on machines share: the CAs and the kubeconfig, which are Secrets on the management plane.

use anyhow::{Context, Result};
use futures::future::try_join_all;

use crate::{
    capi,
    certificates::{KUBECONFIG, Renew, Status, authority_in, certificate_in},
    cluster::credentials::{self, secret_id},
    config::install::Wait,
    controlplane::{ControlPlane, WithTimeout, kubeadm_etcd::KubeadmEtcd},
    etcd::Membership,
    exit::Exit,
    inventory::CREATED,
    k8s::{Client, Effect},
    manifest::{Object, ObjectId},
    plan::{Plan, Step},
};

/// By Cluster API's contract, each is in the Secret `<cluster>-<purpose>`.
const PURPOSES: [&str; 5] = ["ca", "etcd", "proxy", "apiserver-etcd-client", "kubeconfig"];

pub struct OnMachines {
    client: Client,
    cluster: ObjectId,
    secrets: Vec<Object>,
    machines: Box<dyn ControlPlane>,
}

#[async_trait::async_trait(?Send)]
impl ControlPlane for OnMachines {
    async fn etcd(&self, api: Option<&Client>) -> Result<Option<Membership>> {
        // An external etcd's CA comes without its key.
        let Some(authority) = self.secret(&secret_id(&self.cluster, "etcd")).filter(|it| it.key_pair().is_some())
        else {
            return self.machines.etcd(api).await;
        };
        let client = api.context("it is reached through the API server")?;
        KubeadmEtcd { client, authority: authority_in(authority)? }.membership().await
    }

    fn certificates(&self) -> Vec<Status> {
        let provider = format!("cluster/{}", self.cluster.name);
        let of_secrets = self.secrets.iter().map(|secret| Status::of(secret, &provider));
        of_secrets.chain(self.machines.certificates()).collect()
    }

    fn unreachable(&self) -> Vec<String> {
        self.machines.unreachable()
    }

    fn plan_renewal<'p>(&'p self, plan: &mut Plan<'p>, renew: Renew, stage: &str, with_timeout: WithTimeout<'_>) {
        // A user's own is never replaced.
        let is_issued = |secret: &&Object| secret.annotation(CREATED).is_some() || credentials::is_of_kubeadm(secret);
        if let Some(secret) = self.secret(&capi::kubeconfig_secret(&self.cluster)).filter(is_issued)
            && (renew == Renew::Now || Status::of(secret, "").due)
        {
            let step = Step::new(stage, "Renew the kubeconfig").fails_as(Exit::Machine);
            plan.then(with_timeout(step, Wait::Machines), self.renew_kubeconfig(secret));
        }
        self.machines.plan_renewal(plan, renew, stage, with_timeout);
    }

    fn plan_replacement<'p>(&'p self, plan: &mut Plan<'p>, stage: &str, with_timeout: WithTimeout<'_>) {
        self.machines.plan_replacement(plan, stage, with_timeout);
    }
}

impl OnMachines {
    pub async fn read(client: &Client, cluster: &ObjectId, machines: Box<dyn ControlPlane>) -> Result<Self> {
        let ids = PURPOSES.map(|purpose| secret_id(cluster, purpose));
        let secrets = try_join_all(ids.iter().map(|id| client.get(id))).await?.into_iter().flatten();
        let secrets = secrets.filter(|secret| certificate_in(secret).is_some()).collect();
        Ok(Self { client: client.clone(), cluster: cluster.clone(), secrets, machines })
    }

    fn secret(&self, id: &ObjectId) -> Option<&Object> {
        self.secrets.iter().find(|secret| secret.id() == *id)
    }

    async fn renew_kubeconfig(&self, secret: &Object) -> Result<Effect> {
        let authority = self.secret(&secret_id(&self.cluster, "ca"));
        // Its provider may have been quicker.
        let live = self.client.get_like(secret).await?.with_context(|| format!("somebody deleted {}", secret.id()))?;
        let text = live.secret_text(KUBECONFIG).unwrap_or_default();
        let Some(text) = credentials::renewed(&text, authority)? else { return Ok(Effect::None) };
        let mut renewed = Object::new("v1", "Secret", live.namespace(), live.name());
        renewed.set_secret_value(KUBECONFIG, text);
        renewed.mark_secret_values();
        self.client.patch(&live.id(), &renewed).await?;
        Ok(Effect::Changed)
    }
}
