//! The work of each step of `provision`.

use anyhow::{Context, Result};
use tokio::task::JoinHandle;

use super::{Goal, Provision};
use crate::{
    capi,
    cluster::{
        bootstrap, credentials,
        facts::{self, Facts},
        readiness::{self, Expected},
        rollout, saving,
    },
    config::install::Hook,
    exit::{Exit, OrExit},
    hosted,
    k8s::{self, Effect, Query},
    manifest::{Object, status::Readiness},
    pki::{Authority, Identity, KeyType},
    platforms::Edit,
    render::{class, manifests},
    report,
    workflows::provision::hosting,
    workload::Workload,
};

const CONTROL_PLANE_APPLIED: &str = "ctl.cluster.x-k8s.io/control-plane-applied";
const BOOTSTRAP_GROUP: &str = "bootstrap.cluster.x-k8s.io";
/// Their simulated API servers take only an RSA key.
const IN_MEMORY: [&str; 3] = ["DevCluster", "InMemoryCluster", "VCenterSimulator"];

type Check = fn(&Expected, &k8s::Snapshot) -> Result<Readiness>;

#[async_trait::async_trait(?Send)]
impl Edit for Provision<'_> {
    async fn apply(&self, object: &Object) -> Result<Effect> {
        self.record.apply(self.management.client(), [object]).await
    }

    async fn apply_machines(&self) -> Result<Effect> {
        let machines = &self.manifests.machines;
        let cluster = self.live_cluster()?;
        let change = self.converge(machines).await?;
        // Core looks again for a control plane that it once missed only after 30 s, or when the Cluster changes.
        let control_plane = capi::control_plane_of(cluster);
        let came_late = machines.iter().any(|object| Some(object.id()) == control_plane);
        if !came_late || cluster.annotation(CONTROL_PLANE_APPLIED).is_some() {
            return Ok(change);
        }
        self.management.client().annotate(&cluster.id(), CONTROL_PLANE_APPLIED, "true").await?;
        Ok(Effect::Changed)
    }
}

impl Provision<'_> {
    pub(super) fn live_cluster(&self) -> Result<&Object> {
        self.cluster.get().context("the infrastructure is not ready")
    }

    /// Each hook gets only what its own stage has settled, so that its input is the same on a rerun.
    pub(super) async fn facts_for(&self, hook: Hook) -> Result<Facts> {
        Ok(match hook {
            Hook::PreProvision => Facts::default(),
            Hook::InfraReady | Hook::BootstrapData => {
                Facts { endpoint: capi::Endpoint::of(self.live_cluster()?), machines: Vec::new() }
            }
            _ => {
                saving::save_kubeconfig(self.management).await?;
                let hosted = self.manifests.hosted().map(|object| Query::one(&object.id()));
                let queries = Vec::from_iter(Facts::queries(&self.management.cluster).into_iter().chain(hosted));
                Facts::read(&self.management.cluster, &self.management.client().snapshot(&queries).await?)
            }
        })
    }

    async fn converge(&self, objects: &[Object]) -> Result<Effect> {
        let retired = self.record.state().retired;
        self.record.store().await?;
        self.record
            .apply(self.management.client(), objects.iter().filter(|object| !retired.contains(&object.id())))
            .await
    }

    pub(super) async fn apply_infrastructure(&self) -> Result<Effect> {
        let manifests = &self.manifests;
        let mut objects = manifests.infrastructure.clone();
        if let Some(endpoint) = self.hosted.endpoint() {
            objects.retain(|object| !hosting::comes_first(object));
            hosting::point_at(self.management.client(), &manifests.cluster, &mut objects, endpoint).await?;
        }
        self.converge(&objects).await
    }

    pub(super) async fn describe_hosted(&self) -> Result<Effect> {
        let first = self.manifests.infrastructure.iter().filter(|object| hosting::comes_first(object));
        self.hosted.note_migration().await?;
        hosting::upgrade_topology(self.management.client(), &self.manifests.cluster).await?;
        self.converge(&Vec::from_iter(first.cloned())).await
    }

    pub(super) async fn await_infrastructure(&self) -> Result<()> {
        let id = &self.management.cluster;
        let manifests = &self.manifests;
        if manifests.is_standalone {
            let live = self
                .management
                .client()
                .get(&hosted::id_for(id))
                .await?
                .context("somebody deleted the control plane")?;
            self.cluster.get_or_init(|| hosted::spec::stand_in(&live));
            return Ok(());
        }
        let referents = [capi::infrastructure_of(&manifests.cluster), capi::control_plane_of(&manifests.cluster)];
        let mut view = self.management.client().view(Query::covering(referents.iter().flatten().chain([id])));
        let cluster = view
            .until(|seen| {
                let readiness = readiness::infrastructure(id, seen)?;
                // An RSA key takes long enough to be felt, so it is made while there is nothing else to do.
                if matches!(readiness, Readiness::Pending(_)) && !manifests.has_control_plane_provider() {
                    self.new_authority.borrow_mut().get_or_insert_with(|| self.generate_authority());
                }
                Ok(readiness)
            })
            .await?;
        self.cluster.get_or_init(|| cluster);
        Ok(())
    }

    pub(super) async fn issue_credentials(&self) -> Result<Effect> {
        let authority = async { self.new_authority.take().unwrap_or_else(|| self.generate_authority()).await? };
        credentials::issue(self.management, self.live_cluster()?, authority).await
    }

    pub(super) async fn store_bootstrap_data(&self) -> Result<Effect> {
        let facts = self.facts_for(Hook::BootstrapData).await?;
        credentials::store_bootstrap_data(
            self.management,
            &self.record,
            self.live_cluster()?,
            &facts,
            &self.manifests.bootstrap_data,
        )
        .await
    }

    /// A worker may not be newer than its control plane. In a topology, core keeps that order itself.
    pub(super) async fn upgrade_control_plane(&self) -> Result<Effect> {
        let client = self.management.client();
        let wanted = self.manifests.control_plane().context("there is no control plane")?;
        let version = capi::MachineGroup::of(wanted).spec.version;
        if !client.get_like(wanted).await?.is_some_and(|live| rollout::is_upgrading(&live, &version)) {
            return Ok(Effect::None);
        }
        let change = self.apply(wanted).await?;
        let expected = self.expected()?;
        let mut view = client.view(expected.queries(self.live_cluster()?));
        self.unless_refused(Exit::Machine, view.until(|seen| expected.control_plane_settled(seen))).await?;
        Ok(change)
    }

    pub(super) async fn await_machines(&self, check: Check) -> Result<()> {
        self.unless_refused(Exit::Machine, self.until_machines_pass(check)).await
    }

    async fn until_machines_pass(&self, check: Check) -> Result<()> {
        let client = self.management.client();
        let expected = self.expected()?;
        let cluster = self.live_cluster()?;
        // Core writes a topology's pools before it reports on the Cluster, but their watches may deliver them later.
        loop {
            self.watch_machines(check).await?;
            if !capi::has_topology(cluster)
                || check(&expected, &client.snapshot(&expected.queries(cluster)).await?)? == Readiness::Ready(())
            {
                return Ok(());
            }
            if let Some(view) = self.machines.lock().await.as_mut() {
                view.changed().await?;
            }
        }
    }

    pub(super) async fn prune(&self) -> Result<Effect> {
        // What runs on a pool that goes needs somewhere to move to.
        if self.obsolete.has_pools() && self.goal >= Goal::Api {
            self.watch_machines(Expected::joined).await?;
        }
        let change = self.obsolete.remove(self.management.client(), &self.record).await?;
        Ok(change.max(self.addons.remove_abandoned().await.or_exit(Exit::Hook)?))
    }

    pub(super) fn expected(&self) -> Result<Expected> {
        let retired = self.record.state().retired;
        let ids = self.manifests.objects().filter(|object| manifests::is_machine_kind(object)).map(Object::id);
        Ok(Expected {
            cluster: self.management.cluster.clone(),
            applied: ids.filter(|id| !retired.contains(id)).collect(),
            retired,
            leaving: self.obsolete.leaving.clone(),
            class_revision: self.manifests.class().and_then(class::revision).map(str::to_owned),
        })
    }

    pub(super) async fn watch_machines<T>(
        &self,
        check: impl Fn(&Expected, &k8s::Snapshot) -> Result<Readiness<T>>,
    ) -> Result<T> {
        let client = self.management.client();
        let expected = self.expected()?;
        let queries = expected.queries(self.live_cluster()?);
        let mut view = self.machines.lock().await;
        view.get_or_insert_with(|| client.view(queries)).until(|seen| check(&expected, seen)).await
    }

    pub(super) async fn unless_a_machine_fails<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if self.manifests.is_standalone {
            return work.await;
        }
        let failure = self.watch_machines(|expected, seen| {
            expected.check_for_failure(seen).map(|_| Readiness::Pending(String::new()))
        });
        tokio::select! {
            outcome = work => outcome,
            outcome = failure => outcome,
        }
    }

    pub(super) async fn await_api(&self) -> Result<()> {
        let id = capi::kubeconfig_secret(&self.management.cluster);
        let mut view = self.management.client().view([Query::one(&id)]);
        let kubeconfig = view
            .until(|seen| {
                let saved = seen
                    .get(&id)
                    .map(|secret| credentials::save_kubeconfig(self.management, secret))
                    .transpose()?
                    .flatten();
                Ok(saved.map_or_else(|| Readiness::Pending(format!("{id} does not exist yet")), Readiness::Ready))
            })
            .await?;
        drop(view);
        // It has answered through the management cluster, and may have no other way in from here.
        if self
            .management
            .config()
            .and_then(|config| config.hosted.as_ref())
            .is_some_and(|hosted| hosted.service.is_internal())
        {
            report::info("The Service is a ClusterIP, so the kubeconfig works only where that address can be reached.");
            return Ok(());
        }
        let workload = Workload::following(self.management.client(), &kubeconfig, &id).await?;
        self.workload.get_or_init(|| workload).until_answering().await
    }

    pub(super) async fn retire_bootstrap(&self) -> Result<Effect> {
        let record = &self.record;
        let workload = self.workload.get().context("the cluster's API has not answered")?;
        if !record.state().retired.contains(&facts::bootstrap_machine(&self.management.cluster)) {
            let machines = self.facts_for(Hook::PostProvision).await?.machines;
            self.unless_a_machine_fails(bootstrap::until_dispensable(&workload.client, &machines)).await?;
        }
        let change = bootstrap::retire(self.management, record, &self.bootstrap).await?;
        workload.until_answering().await?;
        Ok(change)
    }

    /// An RSA key costs a hundred times as much, so it is only for a cluster whose providers may need one.
    fn generate_authority(&self) -> JoinHandle<Result<Identity>> {
        let may_need_rsa = |object: &Object| object.group() == BOOTSTRAP_GROUP || IN_MEMORY.contains(&object.kind());
        let key_type = if self.manifests.objects().any(may_need_rsa) { KeyType::Rsa } else { KeyType::Ecdsa };
        tokio::task::spawn_blocking(move || Ok(Authority::generate("kubernetes", key_type)?.identity))
    }
}
