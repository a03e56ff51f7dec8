//! How full a shared datastore is, and making room in it.

use anyhow::Result;
use serde::Serialize;

use super::{NAMESPACE, member::Member, shared::Shared};
use crate::{
    config::install::hosted::Location,
    etcd::{Etcd, MemberDescription, ROOT},
    exit::Exit,
    hosted::{HostedControlPlane, TENANT},
    k8s::{Effect, Lock, LockOptions},
    manifest::ObjectId,
    plan::{Plan, Step},
};

const STAGE: &str = "Defragment";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub name: String,
    /// Whether etcd refuses writes for its quota. `None` if it has no quorum.
    pub is_full: Option<bool>,
    pub members: Vec<MemberDescription>,
    pub tenants: Vec<TenantDescription>,
}

#[derive(Serialize)]
pub struct TenantDescription {
    pub cluster: ObjectId,
    pub keys: Option<usize>,
    pub bytes: Option<usize>,
}

pub fn absence(location: &Location) -> anyhow::Error {
    Exit::Invalid.error(format!("there is no {location}; `ctl describe datastore` lists them"))
}

impl Shared {
    async fn describe_member(&self, member: &Member) -> Result<MemberDescription> {
        let name = member.name.clone();
        let node = member.node().map(str::to_owned);
        let known = MemberDescription { name, node, problem: member.obstacle(), ..MemberDescription::default() };
        if known.problem.is_some() {
            return Ok(known);
        }
        Ok(known.with_answer(self.at(member).await?.attempt("", ROOT, &Etcd::status).await))
    }

    /// `None` if it does not exist.
    pub async fn describe(&self, control_planes: &[HostedControlPlane]) -> Result<Option<Description>> {
        let Some(datastore) = self.find().await? else { return Ok(None) };
        let (_, members) = self.members().await?;
        let members = futures::future::try_join_all(members.iter().map(|it| self.describe_member(it))).await?;
        let serves = members.iter().any(|member| member.problem.is_none());
        let mut tenants = Vec::new();
        for tenant in control_planes.iter().filter(|it| it.object.annotation(TENANT).is_some()) {
            if tenant.locations()?.contains(&self.location) {
                let keys = if serves { Some(datastore.keys_of(tenant.tenant_name()?).await?) } else { None };
                let (keys, bytes) = keys.map(|keys| (keys.count(), keys.bytes())).unzip();
                tenants.push(TenantDescription { cluster: tenant.cluster(), keys, bytes });
            }
        }
        let full = if serves { Some(datastore.as_user(ROOT, Etcd::full_members).await?) } else { None };
        let name = self.location.short_name().into();
        let is_full = full.map(|members| !members.is_empty());
        Ok(Some(Description { name, is_full, members, tenants }))
    }

    /// The one that a change of its members takes too.
    pub fn lock(&self, options: &LockOptions) -> Lock {
        Lock::new(&self.client, NAMESPACE, &self.name, options)
    }

    /// A member serves nothing meanwhile, so they take turns, and all must be up.
    pub async fn plan_defragmenting(&self) -> Result<Plan<'_>> {
        let (_, members) = self.members().await?;
        if members.is_empty() {
            return Err(absence(&self.location));
        }
        if let Some(obstacle) = members.iter().find_map(Member::obstacle) {
            let remedy = "run `ctl provision` for one of its clusters";
            return Err(Exit::Infrastructure.error(format!("{} lacks a member: {obstacle}; {remedy}", self.location)));
        }
        let mut plan = Plan::default();
        plan.then(Step::new(STAGE, "Compact the history"), async {
            self.as_leader(Etcd::compact).await.map(|()| Effect::Changed)
        });
        for member in members {
            plan.then(Step::new(STAGE, format!("Defragment member {}", member.name)), async move {
                self.at(&member).await?.as_user(ROOT, Etcd::defragment).await.map(|()| Effect::Changed)
            });
        }
        let clear = async |etcd: &Etcd| {
            for member in etcd.full_members().await? {
                etcd.clear_quota_alarm(member).await?;
            }
            Ok(())
        };
        plan.then(Step::new(STAGE, "Clear the quota alarm"), self.as_leader(clear));
        Ok(plan)
    }
}
