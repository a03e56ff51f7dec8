//! The members of an etcd, and their upkeep.

use std::time::Duration;

use anyhow::Result;
use prost::Message;

use super::{Etcd, LARGEST_ANSWER};

const DEFRAGMENT_LIMIT: Duration = Duration::from_mins(10);
const DEACTIVATE: i32 = 2;
const NO_SPACE: i32 = 1;

#[derive(Clone, Message)]
pub struct Member {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    /// Empty until it has started.
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(string, repeated, tag = "3")]
    pub peer_urls: Vec<String>,
    #[prost(bool, tag = "5")]
    pub is_learner: bool,
}

#[derive(Message)]
struct Members {
    #[prost(message, repeated, tag = "2")]
    members: Vec<Member>,
}

#[derive(Message)]
struct NewMember {
    #[prost(string, repeated, tag = "1")]
    peer_urls: Vec<String>,
    #[prost(bool, tag = "2")]
    is_learner: bool,
}

#[derive(Message)]
struct MemberChange {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(string, repeated, tag = "2")]
    peer_urls: Vec<String>,
}

/// Of the member at the other end of the connection.
#[derive(Message)]
pub struct Status {
    #[prost(message, required, tag = "1")]
    header: super::Header,
    #[prost(string, tag = "2")]
    pub version: String,
    #[prost(uint64, tag = "3")]
    pub bytes: u64,
    #[prost(uint64, tag = "4")]
    leader: u64,
    #[prost(uint64, tag = "9")]
    pub bytes_in_use: u64,
    #[prost(uint64, tag = "12")]
    pub quota: u64,
}

impl Status {
    pub fn has_leader(&self) -> bool {
        self.leader != 0
    }

    pub fn is_leader(&self) -> bool {
        self.header.member == self.leader
    }
}

#[derive(Message)]
struct AlarmRequest {
    #[prost(int32, tag = "1")]
    action: i32,
    #[prost(uint64, tag = "2")]
    member: u64,
    #[prost(int32, tag = "3")]
    kind: i32,
}

#[derive(Message)]
struct Alarms {
    #[prost(message, repeated, tag = "2")]
    alarms: Vec<Alarm>,
}

#[derive(Message)]
struct Alarm {
    #[prost(uint64, tag = "1")]
    member: u64,
    #[prost(int32, tag = "2")]
    kind: i32,
}

#[derive(Message)]
struct Compaction {
    #[prost(int64, tag = "1")]
    revision: i64,
    #[prost(bool, tag = "2")]
    physical: bool,
}

impl Etcd {
    pub async fn members(&self) -> Result<Vec<Member>> {
        Ok(self.ask::<Members>("Cluster/MemberList", ()).await?.members)
    }

    /// A learner has no vote, so one that never starts costs no quorum.
    pub async fn add_learner(&self, peer_url: &str) -> Result<()> {
        self.call("Cluster/MemberAdd", NewMember { peer_urls: vec![peer_url.into()], is_learner: true }).await
    }

    pub async fn promote(&self, id: u64) -> Result<()> {
        self.call("Cluster/MemberPromote", MemberChange { id, peer_urls: Vec::new() }).await
    }

    pub async fn set_peer_url(&self, id: u64, url: &str) -> Result<()> {
        self.call("Cluster/MemberUpdate", MemberChange { id, peer_urls: vec![url.into()] }).await
    }

    pub async fn remove_member(&self, id: u64) -> Result<()> {
        self.call("Cluster/MemberRemove", MemberChange { id, peer_urls: Vec::new() }).await
    }

    pub async fn status(&self) -> Result<Status> {
        self.ask("Maintenance/Status", ()).await
    }

    /// The members that have reached their quota, for which etcd refuses all writes.
    pub async fn full_members(&self) -> Result<Vec<u64>> {
        let alarms = self.ask::<Alarms>("Maintenance/Alarm", ()).await?.alarms;
        Ok(alarms.iter().filter(|alarm| alarm.kind == NO_SPACE).map(|alarm| alarm.member).collect())
    }

    pub async fn clear_quota_alarm(&self, member: u64) -> Result<()> {
        self.call("Maintenance/Alarm", AlarmRequest { action: DEACTIVATE, member, kind: NO_SPACE }).await
    }

    /// Drops every earlier version of every key.
    pub async fn compact(&self) -> Result<()> {
        let request = Compaction { revision: self.revision().await?, physical: true };
        let outcome = self.ask_within::<()>("KV/Compact", request, DEFRAGMENT_LIMIT, LARGEST_ANSWER).await;
        super::unless(super::Refusal::Compacted, outcome).map(drop)
    }

    pub async fn defragment(&self) -> Result<()> {
        self.ask_within("Maintenance/Defragment", (), DEFRAGMENT_LIMIT, LARGEST_ANSWER).await
    }
}
