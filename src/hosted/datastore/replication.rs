//! Growing a shared datastore, replacing its lost members, and changing its image: one member at a time.

use anyhow::{Context, Result, ensure};

use super::{
    Datastore, NAMESPACE,
    member::{Member, Settings},
    shared::{REPLICAS, Shared},
};
use crate::{
    certificates::Renew,
    config::install::hosted,
    etcd::{self, Etcd, ROOT},
    files,
    hosted::APP,
    inventory,
    k8s::{self, Effect, Query, Snapshot},
    manifest::{MergePatch, Object, ObjectId, status::Readiness},
    plan::Deletion,
    report,
};

/// The Lease keeps other processes out, and this the other clusters of a fleet.
static CHANGING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// None unless some member is ready, which shows that the rest have a quorum.
fn lost_among(members: &[Member]) -> Vec<(&Member, &'static str)> {
    let has_quorum = members.iter().any(Member::is_ready);
    let loss = |member| Some((member, Member::loss(member, jiff::Timestamp::now())?));
    if has_quorum { members.iter().filter_map(loss).collect() } else { Vec::new() }
}

/// The Service first: one that outlived its StatefulSet would be taken for a new member's.
fn objects_of(member: &Member) -> impl Iterator<Item = &Object> {
    member.service.iter().chain(&member.set)
}

fn entry_of<'a>(member: &Member, listed: &'a [etcd::Member]) -> Option<&'a etcd::Member> {
    let url = member.peer_url();
    listed.iter().find(|entry| entry.name == member.name || entry.peer_urls.first() == url.as_ref())
}

impl Shared {
    /// What replacing its lost members would delete.
    pub async fn lost_members(&self) -> Result<Vec<Deletion>> {
        let (_, members) = self.members().await?;
        let lost = lost_among(&members).into_iter();
        Ok(lost.flat_map(|(member, reason)| objects_of(member).map(move |live| Deletion::of(live, reason))).collect())
    }

    /// It removes only the members whose objects `approved` lists.
    pub async fn converge(&self, asked: &hosted::Datastore, approved: &[Deletion]) -> Result<Effect> {
        let (replicas, members) = self.members().await?;
        let wanted = asked.replicas.unwrap_or(1).max(replicas);
        let image = asked.image.as_deref();
        let is_settled = |member: &Member| member.set.is_some() && member.update(image).is_none();
        if approved.is_empty() && members.len() >= wanted && members.iter().all(is_settled) {
            self.until_ready().await?;
            if members.iter().any(Member::is_ready) {
                let down = members.iter().filter_map(Member::obstacle);
                down.for_each(|obstacle| report::warn(format!("{} lacks a member: {obstacle}", self.location)));
            }
            return Ok(Effect::None);
        }
        let _alone = CHANGING.lock().await;
        let lock = self.client.second_lock(NAMESPACE, &self.name);
        if let Some(lock) = &lock {
            lock.hold().await?;
        }
        let outcome = self.change(wanted, image, approved).await;
        if let Some(lock) = &lock {
            lock.release().await;
        }
        outcome.map(|()| Effect::Changed)
    }

    async fn change(&self, wanted: usize, image: Option<&str>, approved: &[Deletion]) -> Result<()> {
        let wanted = wanted.max(self.members().await?.0);
        if wanted > 1 {
            self.client.annotate(&self.service_id(), REPLICAS, wanted.to_string()).await?;
            self.until_ready().await?;
            self.remove_lost(approved).await?;
            self.connect_peers().await?;
            self.grow(wanted, image).await?;
            let mut budget = Object::new("policy/v1", "PodDisruptionBudget", NAMESPACE, &self.name);
            budget.set(&["spec", "minAvailable"], wanted / 2 + 1);
            budget.set(&["spec", "selector"], crate::manifest::selector::with_label(APP, &self.name));
            self.client.converge(&budget).await?;
        }
        let (_, mut members) = self.members().await?;
        // One that is down costs the quorum nothing, and the update may be what mends it.
        members.sort_by_key(Member::is_ready);
        for member in &members {
            self.update(&member.name, image).await?;
        }
        let (_, members) = self.members().await?;
        let nodes = std::collections::BTreeSet::from_iter(members.iter().filter_map(Member::node));
        if nodes.len() < members.len() {
            report::warn(format!("members of {} share a node, whose loss may stop it; add nodes", self.location));
        }
        Ok(())
    }

    pub(super) async fn at(&self, member: &Member) -> Result<Datastore> {
        let mut datastore = self.find().await?.context("the datastore was deleted meanwhile")?;
        let pod = ObjectId::new("", "Pod", NAMESPACE, &member.pod_name());
        datastore.host = Some((self.client.clone(), Query::one(&pod)));
        Ok(datastore)
    }

    /// A follower passes a promotion on without the caller's identity, so changes of members go to the leader.
    pub(super) async fn as_leader<T>(&self, work: impl AsyncFn(&Etcd) -> Result<T>) -> Result<T> {
        let if_leader = async |etcd: &Etcd| match etcd.status().await?.is_leader() {
            true => work(etcd).await.map(Some),
            false => Ok(None),
        };
        k8s::poll(super::LONGEST_PAUSE, || async {
            let (_, members) = self.members().await?;
            let mut obstacles = Vec::from_iter(members.iter().filter_map(Member::obstacle));
            for member in members.iter().filter(|member| member.is_ready()) {
                let datastore = self.at(member).await?;
                match datastore.attempt("", ROOT, &if_leader).await {
                    Ok(Some(value)) => return Ok(Readiness::Ready(value)),
                    Ok(None) => {}
                    Err(error) if super::is_final(&error) => return Err(error.context(self.location.to_string())),
                    Err(error) => obstacles.push(format!("{}: {error:#}", self.location)),
                }
            }
            Ok(Readiness::Pending(obstacles.join("\n")))
        })
        .await
    }

    async fn remove_lost(&self, approved: &[Deletion]) -> Result<()> {
        let (_, members) = self.members().await?;
        let is_approved = |live: &Object| approved.iter().any(|deletion| deletion.is_of(live));
        for member in members.iter().filter(|member| !member.is_ready() && objects_of(member).all(is_approved)) {
            let leave = async |etcd: &Etcd| match entry_of(member, &etcd.members().await?) {
                Some(entry) => etcd.remove_member(entry.id).await,
                None => Ok(()),
            };
            self.as_leader(leave).await?;
            for object in objects_of(member) {
                inventory::prune_one(&self.client, object).await?;
            }
            if let Some(set) = &member.set {
                let data = match Settings::of(set)?.host_path {
                    Some(path) => format!("its folder in {path} on node {}", member.node().unwrap_or_default()),
                    None => format!("its PersistentVolumeClaim {NAMESPACE}/data-{}", member.pod_name()),
                };
                report::warn(format!("member {} has left {}; delete {data}", member.name, self.location));
            }
        }
        Ok(())
    }

    /// The first member starts out with no address for peers.
    async fn connect_peers(&self) -> Result<()> {
        for member in self.members().await?.1.iter().filter(|member| member.service.is_none()) {
            self.client.create(&member.new_service()).await?;
        }
        self.issue(Renew::LeavesWhenDue).await?;
        let members = self.members().await?.1;
        let listed = self.as_leader(Etcd::members).await?;
        for member in &members {
            let Some((entry, url)) = entry_of(member, &listed).zip(member.peer_url()) else { continue };
            if entry.peer_urls != [url.as_str()] {
                self.as_leader(async |etcd| etcd.set_peer_url(entry.id, &url).await).await?;
            }
            if member.name == self.name {
                self.update(&member.name, None).await?;
            }
        }
        Ok(())
    }

    async fn grow(&self, wanted: usize, image: Option<&str>) -> Result<()> {
        loop {
            let members = self.members().await?.1;
            let listed = self.as_leader(Etcd::members).await?;
            let is_learner = |member: &&Member| entry_of(member, &listed).is_some_and(|entry| entry.is_learner);
            let is_new = |member: &&Member| member.set.is_none() && entry_of(member, &listed).is_none();
            if let Some(newcomer) = members.iter().find(is_learner).or(members.iter().find(is_new)) {
                self.admit(newcomer, &members, image).await?;
            } else if members.len() < wanted {
                // A name is never used twice, so no new member finds an old one's data.
                let suffix = files::sha256(jiff::Timestamp::now().to_string());
                let newcomer = Member::new(&self.name, &format!("{}-{}", self.name, &suffix[..5]));
                self.client.create(&newcomer.new_service()).await?;
                self.issue(Renew::LeavesWhenDue).await?;
            } else {
                let strays =
                    members.iter().filter(|member| member.set.is_none() || entry_of(member, &listed).is_none());
                let strays = Vec::from_iter(strays.map(|member| member.name.as_str())).join(", ");
                ensure!(strays.is_empty(), "{} has lost {strays}; run `ctl provision` to replace it", self.location);
                return Ok(());
            }
        }
    }

    async fn admit(&self, newcomer: &Member, members: &[Member], image: Option<&str>) -> Result<()> {
        let url = newcomer.peer_url().with_context(|| format!("member {} has no Service", newcomer.name))?;
        let announce = async |etcd: &Etcd| {
            if entry_of(newcomer, &etcd.members().await?).is_none() {
                etcd.add_learner(&url).await?;
            }
            etcd.members().await
        };
        let listed = self.as_leader(announce).await?;
        if newcomer.set.is_none() {
            let model = members.iter().filter(|member| member.is_ready()).find_map(|member| member.set.as_ref());
            let mut settings = Settings::of(model.context("no member is ready; run the command again")?)?;
            settings.image = image.map_or(settings.image, str::to_owned);
            let pair = |entry: &etcd::Member| {
                let name = if entry.peer_urls == [url.as_str()] { &newcomer.name } else { &entry.name };
                format!("{name}={}", entry.peer_urls.join(""))
            };
            let all = Vec::from_iter(listed.iter().map(pair)).join(",");
            let node = self.choose_node(&settings, members).await?;
            self.client.create(&newcomer.new_set(&settings, node.as_deref(), Some(&all))?).await?;
        }
        let promote = async |etcd: &Etcd| match entry_of(newcomer, &etcd.members().await?) {
            Some(entry) if !entry.is_learner => Ok(()),
            Some(entry) if !entry.name.is_empty() => etcd.promote(entry.id).await,
            _ => anyhow::bail!("member {} has not started", newcomer.name),
        };
        self.as_leader(promote).await
    }

    /// Restarts a member if its StatefulSet has to change, but never while another one is down.
    async fn update(&self, name: &str, image: Option<&str>) -> Result<()> {
        let mut view = self.client.view(self.queries());
        let own = |seen: &Snapshot| {
            let member = self.members_in(seen).into_iter().find(|member| member.name == name);
            member.with_context(|| format!("somebody deleted member {name}; run the command again"))
        };
        let once_safe = |seen: &Snapshot| {
            let member = own(seen)?;
            let others = self.members_in(seen).into_iter().filter(|other| other.name != name && other.set.is_some());
            let obstacle = others.filter_map(|other| other.obstacle()).next();
            Ok(match obstacle {
                Some(obstacle) if member.is_ready() && member.update(image).is_some() => Readiness::Pending(obstacle),
                _ => Readiness::Ready(member),
            })
        };
        let member = view.until(once_safe).await?;
        if let Some(set) = member.update(image) {
            let change = MergePatch::for_uid(set.uid()).spec("template", &set["spec"]["template"]);
            self.client.patch(&set.id(), &change).await?;
            // A StatefulSet does not replace a pod that is not ready.
            if let Some(pod) = member.pod.as_ref()
                && !member.is_ready()
            {
                inventory::prune_one(&self.client, pod).await?;
            }
        }
        let once_back = |seen: &Snapshot| {
            let member = own(seen)?;
            let is_behind = member.update(image).is_some() || member.is_outdated();
            let obstacle = member.obstacle().or(is_behind.then(|| format!("member {name} is restarting")));
            Ok(obstacle.map_or(Readiness::Ready(()), Readiness::Pending))
        };
        view.until(once_back).await
    }
}
