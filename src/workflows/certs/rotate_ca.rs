//! `certs rotate-ca`.

use anyhow::Result;

use crate::{
    certificates::Renew,
    cluster::saving,
    config::install::Wait,
    exit::Exit,
    hosted::{HostedControlPlane, Reconciler},
    management::{Management, OpenFor},
    operation::{Ask, Change, ClusterSelector, Operation},
    plan::{Mode, Plan, Step, Target},
    report,
};

const TRUST: &str = "Trust both CAs";
const SIGN: &str = "Sign with the new CA";
const FINISH: &str = "Drop the old CA";

fn plan_rollout<'p>(plan: &mut Plan<'p>, stage: &str, management: &'p Management) {
    let step = Step::new(stage, "Issue the certificates and roll out the pods").fails_as(Exit::Machine);
    plan.then(step.limit(None, Wait::Api.default_limit(), "--timeout"), async {
        Reconciler::new(management.client(), &management.cluster, Renew::LeavesWhenDue).run().await
    });
    if management.assets.metadata_unless_destroyed().is_some() {
        let save = Step::new(stage, "Save the cluster's kubeconfig").on(Target::Host);
        plan.then(save, saving::save_kubeconfig(management));
    }
}

/// `finishes` asks for its second half, in which the old CA goes.
pub async fn run(cluster: &ClusterSelector, finishes: bool, operation: &Operation) -> Result<()> {
    let choice = operation.find(cluster).await?;
    let management = operation.open(&choice, OpenFor::Changing).await?;
    operation.take_lock(management.client()).await?;
    let read = async {
        let live = HostedControlPlane::of_cluster(management.client(), &choice.cluster, None).await?;
        let live =
            live.ok_or_else(|| Exit::Invalid.error(format!("{} has no hosted control plane", choice.cluster)))?;
        live.ensure_ca_can_rotate().await.map(|()| live)
    };
    let live = operation.check("Read the cluster", read).await?;
    if finishes {
        return finish(&live, &management, operation).await;
    }
    let mut plan = Plan::default();
    plan.then(Step::new(TRUST, "Generate the new CA"), live.add_new_ca());
    plan_rollout(&mut plan, TRUST, &management);
    plan.then(Step::new(SIGN, "Put it in the place of the old one"), live.sign_with_new_ca());
    plan_rollout(&mut plan, SIGN, &management);
    plan.then(Step::new(SIGN, "Note that new nodes get only the new CA"), live.note_that_nodes_join_with_new_ca());
    let verdict = "The new CA signs, and both are trusted. Replace each node or run the printed script on it, \
                   restart the pods, and hand out new kubeconfigs. Then run this again with --finish.";
    operation.carry_out(Change::new(plan).ending_with(verdict)).await?;
    if operation.mode == Mode::Run {
        let script = operation.run_without_a_step(live.node_script()).await?;
        // Standard output must be the script alone.
        operation.outcome.take_summary();
        report::info(verdict);
        operation.outcome.data(&script);
        operation.outcome.field("nodeScript", script);
    }
    Ok(())
}

async fn finish(live: &HostedControlPlane, management: &Management, operation: &Operation) -> Result<()> {
    let rotation = operation.run_without_a_step(live.rotation()).await?;
    let mut plan = Plan::default();
    if let Some(rotation) = &rotation {
        let users_of_old_ca = operation.check("Check the nodes and pods", live.users_of_old_ca(rotation)).await?;
        let problem = |node| format!("node {node} rests on the old CA; replace it, or run the script on it");
        Exit::Invalid
            .fail_if_any("the old CA stays trusted", &Vec::from_iter(users_of_old_ca.nodes.iter().map(problem)))?;
        if !users_of_old_ca.pods.is_empty() {
            let pods = report::some_of(&users_of_old_ca.pods, ", ");
            report::warn(format!("these pods are older than the new CA; restart those that use the API: {pods}"));
        }
        plan.then(Step::new(FINISH, "Forget the old CA").deleting([&rotation.deletion()]), live.drop_old_ca(rotation));
    }
    plan_rollout(&mut plan, FINISH, management);
    operation
        .carry_out(
            Change::new(plan)
                .asking(management.cluster.to_string(), Ask::Never)
                .ending_with(format!("Cluster {} trusts only its new CA.", management.cluster.name)),
        )
        .await
}
