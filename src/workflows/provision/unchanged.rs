//! A run on the embedded plane that has nothing to do ends without starting it.
//!
//! It makes the same comparisons on a copy of the plane's data, and looks at the cluster itself. At any doubt, a whole run follows.

use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{
    Goal, Provision, comparison, encryption,
    preflight::{self, Checked},
    review::AtVersion,
};
use crate::{
    capi,
    cluster::{Facts, LiveCluster, change::Summary, credentials, readiness::Expected, status},
    exit::Exit,
    management::{Management, OpenFor, PlaneKind, PlaneSelection, background::BackgroundPlane},
    manifest::{kubeconfig, status::Readiness},
    pki,
    plan::Deletion,
    report,
};

/// The kubeadm control plane provider renews its kubeconfig in the second half of its year, if it runs.
const RENEWAL_WINDOW: jiff::SignedDuration = jiff::SignedDuration::from_hours(184 * 24);

fn may_be_unchanged(run: &AtVersion<'_>, selection: &PlaneSelection) -> bool {
    let is_plain = run.options.replaces.is_none() && !run.operation.approver.binds();
    // A local cluster's run also starts its processes.
    let has_only_objects = !selection.platform().has_own_core() && !run.input.config.is_self_managed;
    is_plain
        && has_only_objects
        && selection.kind == PlaneKind::Embedded
        && selection.assets.metadata_unless_destroyed().is_some()
        && selection.assets.kubeconfig().exists()
        && !BackgroundPlane::of(&selection.assets.plane()).is_running()
}

/// Ends the run, and returns what the cluster is. `None` if it takes a whole run.
pub async fn finish(run: &AtVersion<'_>, selection: &PlaneSelection) -> Result<Option<(Rc<Management>, Facts)>> {
    if !may_be_unchanged(run, selection) || run.operation.state_lacks_the_plane().await {
        return Ok(None);
    }
    // From before the copy is made, so that it stays true.
    selection.assets.lock()?;
    let management = match run.input.open(selection, OpenFor::Reading, run.operation).await {
        // A whole run needs no room for a copy.
        Err(error) if Exit::of(&error) == Exit::Management => {
            report::debug(format!("the plane has to start: {error:#}"));
            return Ok(None);
        }
        opened => opened?,
    };
    let facts = finish_on(run, &management).await;
    management.close().await;
    Ok(facts?.map(|facts| (management, facts)))
}

/// A whole run meets any error again, and reports it in its place.
async fn on_copy<T>(management: &Management, work: impl Future<Output = Result<T>>) -> Option<T> {
    let outcome = management.without_a_server(Box::pin(work)).await;
    let outcome = outcome.unwrap_or_else(|| Err(anyhow!("a request needs its API server")));
    outcome.inspect_err(|reason| report::debug(format!("the plane has to start: {reason:#}"))).ok()
}

async fn finish_on(run: &AtVersion<'_>, management: &Management) -> Result<Option<Facts>> {
    let engine = &run.operation.engine;
    // This spares a run with an edit the look at the hosts.
    let compare_objects = async {
        ensure!(management.has_same_providers, "its providers change");
        let Checked { manifests, record, obsolete, live } = preflight::check(management, &run.input.manifests).await?;
        let updates = comparison::updates(&manifests, &record, &obsolete, &live);
        ensure!(updates.is_empty() && record.is_saved()?, "an object changes");
        Ok(())
    };
    if engine
        .guard(&Provision::checking_step(), async { Ok(on_copy(management, compare_objects).await) })
        .await?
        .is_none()
    {
        return Ok(None);
    }
    management.assets.claim(&management.metadata).await?;

    let hosts = run.hosts(management).await?;
    let compare_all = async {
        let provision = run.prepare(management, hosts).await?;
        provision.ensure_nothing_is_due().await.map(|()| provision)
    };
    let check = async { Ok(on_copy(management, compare_all).await) };
    let Some(provision) = engine.perform(Provision::checking_step(), check).await? else { return Ok(None) };
    run.operation.outcome.field("summary", Summary { disruption: Some(Vec::new()), ..Summary::default() });
    for list in ["deletions", "remains"] {
        run.operation.outcome.field(list, Vec::<Deletion>::new());
    }
    provision.save(engine).await.map(Some)
}

fn ensure_none(reasons: &[String]) -> Result<()> {
    ensure!(reasons.is_empty(), reasons.join("; "));
    Ok(())
}

impl Provision<'_> {
    async fn ensure_nothing_is_due(&self) -> Result<()> {
        let client = self.management.client();
        let state = self.record.state();
        ensure!(self.updates().is_empty() && self.record.is_saved()?, "an object changes");
        ensure!(state.checked.is_none() && state.passing_through.is_none(), "a change is unfinished");
        ensure!(self.plan().deletions().is_empty() && self.obsolete.kept.is_empty(), "an object is no longer wanted");
        ensure!(self.hosts.iter().all(|hosts| hosts.updates_in_place().is_empty()), "a host is to be updated");
        let live = LiveCluster::read(client, &self.management.cluster).await?.context("there is no cluster")?;
        ensure_none(&self.other_steps(Some(&live)).await?)?;
        self.ensure_controllers_are_done(&live).await?;

        // These compare by themselves. A write would take an API server, which ends this attempt.
        self.cluster.get_or_init(|| live.cluster.clone());
        if self.goal > Goal::Infrastructure {
            if !self.manifests.has_control_plane_provider() {
                self.issue_credentials().await?;
            }
            if encryption::wanted(self.management).is_some() {
                encryption::generate(client, &live.cluster).await?;
            }
            if !self.manifests.bootstrap_data.is_empty() || !state.bootstrap_secrets.is_empty() {
                self.store_bootstrap_data().await?;
            }
        }
        ensure!(self.addon_changes().await?.is_empty(), "an add-on changes");
        Ok(())
    }

    /// As far as the objects and the nodes show.
    async fn ensure_controllers_are_done(&self, live: &LiveCluster) -> Result<()> {
        let client = self.management.client();
        let expected = self.expected()?;
        let seen = client.snapshot(&expected.queries(&live.cluster)).await?;
        let of_goal = match self.goal {
            Goal::Nodes => Expected::nodes_ready,
            Goal::Api if self.manifests.has_control_plane_provider() => Expected::joined,
            _ => Expected::provisioned,
        };
        for check in [Expected::provisioned, of_goal] {
            if let Readiness::Pending(reason) = check(&expected, &seen)? {
                bail!(reason);
            }
        }
        let secret = client.get(&capi::kubeconfig_secret(&self.management.cluster)).await?;
        let text = secret.filter(credentials::is_of_kubeadm).and_then(|secret| secret.secret_text("value"));
        let ends = text.as_deref().and_then(kubeconfig::client_identity).and_then(|own| pki::expiry(&own.certificate));
        ensure!(ends.is_none_or(|ends| ends > jiff::Timestamp::now() + RENEWAL_WINDOW), "the kubeconfig is due");

        // Without controllers, the Machines say how their nodes were at the last run.
        let machines = status::machines(&live.seen, live.nodes().await);
        ensure_none(&Vec::from_iter(machines.reasons().cloned()))?;
        ensure_none(&self.waits(live).await?)
    }
}
