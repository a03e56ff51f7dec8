//! Updates in place: a new version or setting comes to each host where it stands, one host at a time.
//!
//! A control plane or a pool is paused meanwhile, as Cluster API would replace its machines. Each Machine and its
//! KubeadmConfig follow their host at once, and the group's own spec changes last.

mod group;
mod job;
mod member;
mod rollout;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};

use self::{group::Group, rollout::Rollout};
use super::{controllers::Controllers, in_use::InUse, kubeadm_spec::Impact};
use crate::{
    capi,
    k8s::Effect,
    manifest::Object,
    plan::{Plan, Step, Target},
    platforms::{ClusterContext, Edit, UpdateInPlace},
};

/// How many hosts get their programs and images at one time.
const AT_ONCE: usize = 16;

#[derive(Default)]
pub struct InPlace {
    groups: Vec<Group>,
}

impl InPlace {
    /// `objects` are as the file has them.
    pub async fn find(cluster: &ClusterContext<'_>, objects: &[&Object], hosts: &[InUse<'_>]) -> Result<Self> {
        let is_group = |it: &&&Object| it.kind() == "KubeadmControlPlane" || it.is(capi::GROUP, "MachineDeployment");
        let find = objects.iter().filter(is_group).map(|wanted| Group::find(cluster, wanted, objects, hosts));
        let found = if hosts.is_empty() { Vec::new() } else { futures::future::try_join_all(find).await? };
        Ok(Self { groups: found.into_iter().flatten().collect() })
    }

    pub fn updates(&self) -> Vec<UpdateInPlace> {
        self.groups.iter().filter(|group| group.resets.is_empty()).map(Group::update).collect()
    }

    /// Whether any host needs programs: for its update, or as it is reset and joins anew.
    pub fn needs_programs(&self) -> bool {
        self.groups.iter().any(|group| !group.resets.is_empty()) || self.restarting().next().is_some()
    }

    fn restarting(&self) -> impl Iterator<Item = (&Group, &member::Member)> {
        let all = self.groups.iter().flat_map(|group| group.members.iter().map(move |member| (group, member)));
        all.filter(|(_, member)| member.impact == Impact::Restart)
    }

    /// Nothing on any host is changed before all of them have what they need.
    pub fn plan_control_plane<'p>(
        &'p self,
        plan: &mut Plan<'p>,
        controllers: &'p Controllers,
        edit: &'p dyn Edit,
        step: &dyn Fn(&str) -> Step,
    ) {
        if self.restarting().next().is_some() {
            let control_plane = self.groups.iter().find(|group| group.is_control_plane());
            let stage = move |(group, member)| async move {
                Rollout { group, controllers }.stage(member, control_plane.map(|it| &it.after)).await
            };
            let all = stream::iter(self.restarting()).map(stage).buffer_unordered(AT_ONCE).try_collect::<()>();
            plan.then(step("Put the programs and images on the hosts").on(Target::Host), all);
        }
        for group in self.groups.iter().filter(|group| group.is_control_plane()) {
            plan_group(plan, Rollout { group, controllers }, edit, step);
        }
    }

    pub fn plan_pools<'p>(
        &'p self,
        plan: &mut Plan<'p>,
        controllers: &'p Controllers,
        edit: &'p dyn Edit,
        step: &dyn Fn(&str) -> Step,
    ) {
        for group in self.groups.iter().filter(|group| !group.is_control_plane()) {
            plan_group(plan, Rollout { group, controllers }, edit, step);
        }
    }

    /// Cluster API replaces these machines, once it has been told of the edit.
    pub fn plan_resets<'p>(&'p self, plan: &mut Plan<'p>, controllers: &'p Controllers, step: &dyn Fn(&str) -> Step) {
        for group in self.groups.iter().filter(|group| !group.resets.is_empty()) {
            let reset = step(&format!("Reset the hosts of {}, and join them anew", group.title));
            let deletions = group.resets.iter().map(|(_, deletion)| deletion);
            plan.then(reset.deleting(deletions), Rollout { group, controllers }.until_replaced());
        }
    }
}

fn plan_group<'p>(plan: &mut Plan<'p>, rollout: Rollout<'p>, edit: &'p dyn Edit, step: &dyn Fn(&str) -> Step) {
    let group = rollout.group;
    let title = &group.title;
    if !group.resets.is_empty() && !group.has_begun {
        return;
    }
    if group.resets.is_empty() {
        plan.then(step(&format!("Pause {title}")), rollout.begin());
    }
    for member in &group.members {
        let update = step(&format!("Update host {} in place", member.claim.host)).details(member.edited_fields());
        plan.then(update.on(Target::Host), async move { rollout.update(member).await.map(|()| Effect::Changed) });
    }
    plan.then(step(&format!("Resume {title}")).deleting(&group.unjoined), rollout.finish(edit));
}
