//! `certs rotate-ca`.

use anyhow::Result;

use super::{Context, approval::Ask};
use crate::{
    certificates::Renew,
    cli::RotateCa,
    cluster::snapshot,
    config::install::Wait,
    exit::Exit,
    hosted::{ControlPlane, Reconciler},
    management::{Management, OpenFor},
    plan::{Mode, Plan, Step, Target},
    report,
    ui::Reply,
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
        plan.then(save, snapshot::save_kubeconfig(management));
    }
}

pub async fn run(arguments: &RotateCa, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let choice = context.find(&arguments.cluster).await?;
    let management = context.open(&choice, OpenFor::Changing).await?;
    context.take_lock(management.client()).await?;
    let read = async {
        let live = ControlPlane::of_cluster(management.client(), &choice.cluster, None).await?;
        let live =
            live.ok_or_else(|| Exit::Invalid.error(format!("{} has no hosted control plane", choice.cluster)))?;
        live.ensure_ca_can_rotate().await.map(|()| live)
    };
    let live = context.check("Read the cluster", read).await?;
    if arguments.finish {
        return finish(&live, &management, context, reply).await;
    }
    let mut plan = Plan::default();
    plan.then(Step::new(TRUST, "Generate the new CA"), live.add_new_ca());
    plan_rollout(&mut plan, TRUST, &management);
    plan.then(Step::new(SIGN, "Put it in the place of the old one"), live.sign_with_new_ca());
    plan_rollout(&mut plan, SIGN, &management);
    plan.then(Step::new(SIGN, "Note that new nodes get only the new CA"), live.note_that_nodes_join_with_new_ca());
    let verdict = "The new CA signs, and both are trusted. Replace each node or run the printed script on it, \
                   restart the pods, and hand out new kubeconfigs. Then run this again with --finish.";
    context.carry_out(plan, verdict, reply).await?;
    if context.mode == Mode::Run {
        let script = context.run_without_a_step(live.node_script()).await?;
        // Standard output must be the script alone.
        reply.drop_summary();
        report::info(verdict);
        reply.data(&script);
        reply.field("nodeScript", script);
    }
    Ok(())
}

async fn finish(live: &ControlPlane, management: &Management, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let rotation = context.run_without_a_step(live.rotation()).await?;
    let mut plan = Plan::default();
    if let Some(rotation) = &rotation {
        let users_of_old_ca = context.check("Check the nodes and pods", live.users_of_old_ca(rotation)).await?;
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
    context.approve(&management.cluster.to_string(), &plan.deletions(), Ask::Never, reply).await?;
    context.carry_out(plan, &format!("Cluster {} trusts only its new CA.", management.cluster.name), reply).await
}
