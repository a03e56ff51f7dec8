//! How an add-on is now, compared with what its record says.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{
    AddonClients, AddonRecord,
    chart::history::{self, History},
    health,
};
use crate::{
    config::install::addons::AddonTarget,
    files,
    health::Health,
    k8s,
    manifest::{Object, ObjectId},
};

#[derive(Serialize)]
pub struct Status {
    pub name: String,
    pub target: AddonTarget,
    pub state: State,
    pub chart: Option<String>,
    pub version: Option<String>,
    pub revision: Option<u64>,
    pub objects: usize,
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum State {
    Healthy,
    Incomplete,
    Drifted,
    Unhealthy,
    Hibernated,
    Unknown,
}

impl Status {
    pub fn health(&self) -> Health {
        let said = format!("add-on {} is {:?}", self.name, self.state).to_lowercase();
        let said = self.problems.first().map_or(said.clone(), |cause| format!("{said}: {cause}"));
        match self.state {
            State::Healthy | State::Hibernated => Health::Healthy,
            State::Unknown => Health::Unknown(said),
            State::Incomplete | State::Drifted | State::Unhealthy => Health::Broken(said),
        }
    }
}

/// Each of a cluster's add-ons, by name.
pub async fn inspect_all(clients: &AddonClients, is_asleep: bool) -> Result<Vec<Status>> {
    let status = async |record: &AddonRecord| {
        if is_asleep {
            return record.status(State::Hibernated, Vec::new());
        }
        record.inspect(clients).await.unwrap_or_else(|error| record.status(State::Unknown, vec![format!("{error:#}")]))
    };
    let records = AddonRecord::of(&clients.management, &clients.cluster).await?;
    let mut addons = futures::future::join_all(records.iter().map(status)).await;
    addons.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(addons)
}

fn our_fields(live: &Object) -> Option<String> {
    let of_helm = || Some(k8s::helms_fields(live)).filter(|fields| !fields.is_empty()).map(|it| json!(it).to_string());
    let fields = k8s::applied_fields(live).map(ToString::to_string).or_else(of_helm);
    fields.map(|fields| files::sha256(fields)[..16].into())
}

impl AddonRecord {
    /// Takes the objects as they now are to be as they should be.
    pub async fn settle(&self, clients: &AddonClients) -> Result<()> {
        for live in self.owned(clients.client(self.target).await?, &self.ids()).await? {
            let fields = if self.is_hook(&live.id()) { None } else { our_fields(&live) };
            self.edit_inventory(|inventory| _ = inventory.entries.entry(live.id()).and_modify(|it| it.fields = fields));
        }
        self.save().await
    }

    fn is_hook(&self, id: &ObjectId) -> bool {
        self.helm.as_ref().is_some_and(|installed| installed.hooks.contains(id))
    }

    /// By the record alone.
    pub fn status(&self, state: State, problems: Vec<String>) -> Status {
        let installed = self.helm.as_ref().filter(|installed| installed.revision > 0);
        Status {
            name: self.name.clone(),
            target: self.target,
            state,
            chart: installed.map(|installed| installed.chart.clone()),
            version: installed.map(|installed| installed.version.clone()),
            revision: installed.map(|installed| installed.revision),
            objects: self.ids().len(),
            problems,
        }
    }

    pub async fn inspect(&self, clients: &AddonClients) -> Result<Status> {
        let client = clients.client(self.target).await?;
        let mut entries = self.inventory().entries.clone();
        let mut unfinished = Vec::new();
        let mut drift = Vec::new();
        let mut illness = Vec::new();
        let mut latest = None;
        if let Some(installed) = &self.helm {
            let id = installed.id();
            latest = History::read(client, id.clone()).await?.latest;
            match &latest {
                None => drift.push(format!("{id} does not exist")),
                Some(it) if it.status != history::Status::Deployed => {
                    unfinished.push(format!("revision {} of {id} is not deployed", it.number));
                }
                Some(it) if !it.is_made_by_ctl() => {
                    drift.push(format!("somebody else has made revision {} of {id}", it.number));
                }
                Some(_) => {}
            }
        }

        entries.retain(|id, _| !self.is_hook(id));
        for ((id, entry), live) in entries.iter().zip(client.get_all(entries.keys()).await?) {
            match live {
                None => drift.push(format!("{id} does not exist")),
                Some(live) if entry.fields.is_some() && entry.fields != our_fields(&live) => {
                    drift.push(format!("{id} was changed by somebody else"))
                }
                Some(live) => illness.extend(health::obstacle(&live).map(|obstacle| format!("{id}: {obstacle}"))),
            }
        }
        let states = [
            (!self.is_complete || !unfinished.is_empty(), State::Incomplete),
            (!drift.is_empty(), State::Drifted),
            (!illness.is_empty(), State::Unhealthy),
        ];
        let state = states.iter().find(|(holds, _)| *holds).map_or(State::Healthy, |(_, state)| *state);
        Ok(Status {
            chart: latest.as_ref().map(|latest| latest.chart.name.clone()),
            version: latest.as_ref().map(|latest| latest.chart.version.clone()),
            revision: latest.as_ref().map(|latest| latest.number),
            ..self.status(state, [unfinished, drift, illness].concat())
        })
    }
}
