//! What an edit means for one control plane or pool. Nothing here writes.

use std::cell::Cell;

use anyhow::Result;
use futures::future::try_join_all;

use super::member::Member;
use crate::{
    capi::{self, Machine, MachineGroup, PAUSED, UPDATING_IN_PLACE},
    config::install::ssh::CONTROL_PLANE_POOL,
    exit::Exit,
    k8s::{Client, members},
    manifest::{Object, ObjectId},
    plan::Deletion,
    platforms::{
        ClusterContext, UpdateInPlace,
        ssh::{
            api,
            in_use::InUse,
            kubeadm_spec::{Impact, KubeadmSpec},
        },
    },
};

const CONSEQUENCE: &str = "nothing was provisioned";

pub struct Group {
    /// As in `pool worker`.
    pub title: String,
    /// As the file has it.
    pub wanted: Object,
    pub before: KubeadmSpec,
    pub after: KubeadmSpec,
    /// Whether an earlier run has paused it.
    pub has_begun: bool,
    /// Whether any host has something else than the group's own object says.
    pub has_moved: Cell<bool>,
    /// Those that have something to take up, in the order in which they do.
    pub members: Vec<Member>,
    /// Whether a host runs the new version already.
    pub has_new_version: bool,
    /// A pool's Machines that have not joined, and would do so with the old spec.
    pub unjoined: Vec<Deletion>,
    /// If the edit cannot be made in place: each Machine, with what its host loses.
    pub resets: Vec<(ObjectId, Deletion)>,
}

/// `None` if kubeadm does not configure its machines. A template that does not exist yet is among `objects`.
async fn spec_of(client: &Client, group: &Object, objects: &[&Object]) -> Result<Option<KubeadmSpec>> {
    if group.kind() == "KubeadmControlPlane" {
        return Ok(Some(KubeadmSpec::of_control_plane(group)));
    }
    let group = MachineGroup::of(group);
    let Some(id) = group.templates().into_iter().find(|id| id.kind == "KubeadmConfigTemplate") else { return Ok(None) };
    let version = group.api_version().rsplit('/').next().unwrap_or_default();
    let mut template =
        client.get_like(&Object::new(&format!("{}/{version}", id.group), &id.kind, &id.namespace, &id.name)).await?;
    if let (None, Some(coming)) = (&template, objects.iter().find(|object| object.id() == id)) {
        template = Some(client.preview(coming).await?);
    }
    Ok(template.map(|template| KubeadmSpec::new(group.version(), &template["spec"]["template"]["spec"], false)))
}

fn belongs_to(machine: &Object, group: &Object) -> bool {
    match group.kind() {
        "KubeadmControlPlane" => machine.owners().any(|owner| owner.kind == group.kind() && owner.name == group.name()),
        _ => {
            machine.label(capi::DEPLOYMENT_NAME) == Some(group.name())
                && machine.owners().any(|it| it.kind == "MachineSet")
        }
    }
}

fn resetting_fields(old: &KubeadmSpec, new: &KubeadmSpec) -> impl Iterator<Item = String> + use<> {
    let fields = old.edits(new).into_iter().filter(|(_, impact)| *impact == Impact::Reset);
    fields.map(|(path, _)| path.trim_start_matches("node.").to_owned())
}

impl Group {
    /// `None` if its machines have nothing to take up, or if their owner has told Cluster API to leave them.
    pub async fn find(
        cluster: &ClusterContext<'_>,
        wanted: &Object,
        objects: &[&Object],
        hosts: &[InUse<'_>],
    ) -> Result<Option<Self>> {
        let client = cluster.client;
        let own = Vec::from_iter(
            hosts.iter().filter(|used| belongs_to(&used.machine, wanted) && !used.machine.is_deleting()),
        );
        let is_control_plane = wanted.kind() == "KubeadmControlPlane";
        // No kubelet may be newer than an API server, so a control plane host that leaves is updated too.
        let has_joined = |used: &&&InUse<'_>| used.host.is_intact() && !used.host.has_failed();
        let joined =
            Vec::from_iter(own.iter().filter(has_joined).filter(|it| is_control_plane || it.stays(cluster.id)));
        let Some(live) = client.get_like(wanted).await? else { return Ok(None) };
        let has_begun = live.annotation(PAUSED) == Some(UPDATING_IN_PLACE);
        if !has_begun && (joined.is_empty() || !MachineGroup::of(&live).replaces_machines()) {
            return Ok(None);
        }
        let next = match Client::update_for(wanted, Some(&live)) {
            Some(update) => client.preview(&update).await?,
            None if has_begun => live.clone(),
            None => return Ok(None),
        };
        let (before, after) = tokio::try_join!(spec_of(client, &live, &[]), spec_of(client, &next, objects))?;
        let Some((before, after)) = before.zip(after) else { return Ok(None) };
        let [live_inputs, next_inputs] = [&live, &next].map(|group| {
            let group = MachineGroup::of(group);
            let (templates, _, failure_domain) = group.machine_inputs();
            (
                Vec::from_iter(templates.into_iter().filter(|id| id.kind != "KubeadmConfigTemplate")),
                failure_domain.to_owned(),
            )
        });
        let is_same = before.version == after.version && before.spec == after.spec;
        if !has_begun && is_same && MachineGroup::of(&live).templates() == MachineGroup::of(&next).templates() {
            return Ok(None);
        }

        let mut members = try_join_all(joined.iter().map(|used| Member::read(client, used, wanted, &after))).await?;
        let mut fields = Vec::from_iter(members.iter().flat_map(|it| resetting_fields(&it.old, &it.new)));
        fields.extend((live_inputs != next_inputs).then(|| "the machine template".into()));
        fields.sort();
        fields.dedup();
        let has_moved = members.iter().any(|it| it.old.impact(&before.for_machine(it.old.is_first())) > Impact::None);
        let has_new_version = members.iter().any(|it| it.old.version == after.version);
        members.retain(|it| fields.is_empty() && (it.impact > Impact::None || it.begun.is_some()));
        members.sort_by_key(|it| it.begun.is_none());

        let pool = own.first().map_or(wanted.name(), |used| api::pool_of(&used.machine, cluster.id));
        let title = if is_control_plane { "the control plane".into() } else { format!("pool {pool}") };
        let reason = format!("an edit of {} cannot be made in place", fields.join(" and "));
        let reset = |used: &InUse<'_>| {
            let description = format!("the node of host {}, with its containers and its labels", used.host.host);
            (used.machine.id(), Deletion::described(description, &reason))
        };
        let resets = joined.iter().filter(|_| !fields.is_empty()).map(|used| reset(used)).collect();
        let mut group = Self {
            title,
            wanted: wanted.clone(),
            before,
            after,
            has_begun,
            has_moved: has_moved.into(),
            members,
            has_new_version,
            unjoined: Vec::new(),
            resets,
        };
        if is_control_plane {
            Exit::Invalid.fail_if_any(CONSEQUENCE, group.refusal(cluster, &own, &reason).as_slice())?;
        } else if group.resets.is_empty() {
            group.unjoined = unjoined(cluster, wanted, &own).await?;
        }
        Ok(Some(group))
    }

    pub fn is_control_plane(&self) -> bool {
        self.wanted.kind() == "KubeadmControlPlane"
    }

    fn refusal(&self, cluster: &ClusterContext<'_>, own: &[&InUse<'_>], reason: &str) -> Option<String> {
        let ssh = cluster.config?.ssh.as_ref()?;
        if !self.resets.is_empty() {
            // Its provider would wait for ever for a second host.
            let is_alone = own.len() == 1 && ssh.hosts_of(CONTROL_PLANE_POOL).count() == 1 && own[0].stays(cluster.id);
            return is_alone
                .then(|| format!("controlPlane: {reason}, and it has no second host; undo the edit, or add a host"));
        }
        let dead = own.iter().find(|used| used.host.obstacle().is_some())?;
        self.members.iter().any(|member| member.impact == Impact::Restart).then(|| {
            format!(
                "controlPlane: etcd could lose its quorum if another host restarted while {} is away; \
                 provision once with only the hosts changed, and then make this edit",
                dead.host.host
            )
        })
    }

    pub fn update(&self) -> UpdateInPlace {
        let restarting = self.members.iter().filter(|member| member.impact == Impact::Restart);
        UpdateInPlace {
            group: self.wanted.id(),
            machines: self.members.len() as u64,
            drained: restarting.map(|member| member.machine.clone()).collect(),
        }
    }
}

/// One whose bootstrap has failed, or whose host leaves, is another step's.
async fn unjoined(cluster: &ClusterContext<'_>, pool: &Object, own: &[&InUse<'_>]) -> Result<Vec<Deletion>> {
    let mut machines = cluster.client.list(&members(cluster.id, "Machine")).await?;
    let is_taken_care_of = |machine: &Object| {
        let used = own.iter().find(|used| used.machine.id() == machine.id());
        used.is_some_and(|used| {
            used.host.has_failed() || !used.stays(cluster.id) || api::is_bootstrapped(used.ssh_machine)
        })
    };
    machines.retain(|it| {
        belongs_to(it, pool) && !it.is_deleting() && Machine::of(it).node().is_none() && !is_taken_care_of(it)
    });
    Ok(machines
        .iter()
        .map(|machine| Deletion::of(machine, "it has not joined, and was made before the edit"))
        .collect())
}
