//! What a cluster is now. `status`, `describe`, `get`, the waits and the checks before a change all judge by this.

mod control_plane;
mod finding;
mod machines;
mod refresh;

mod services;

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

pub use self::{control_plane::*, finding::*, machines::*, refresh::*, services::*};
pub use super::reported::*;
use super::{LiveCluster, certificates::OfCluster};
use crate::management::Management;

/// A client tries again for minutes, which suits a change and not a question.
const PATIENCE: Duration = Duration::from_secs(25);

#[derive(Serialize)]
pub struct Status {
    pub health: Verdict,
    pub observed: Timestamp,
    pub hibernated: bool,
    pub parts: Vec<Finding>,
}

/// A look that takes too long has seen nothing.
pub async fn in_time(part: Part, look: impl Future<Output = Finding>) -> Finding {
    let silence = |_| Finding::unseen(part, format!("no answer in {PATIENCE:?}"));
    tokio::time::timeout(PATIENCE, Box::pin(look)).await.unwrap_or_else(silence)
}

impl Status {
    pub fn new(parts: impl IntoIterator<Item = Finding>) -> Self {
        let mut status =
            Self { health: Verdict::Healthy, observed: Timestamp::now(), hibernated: false, parts: Vec::new() };
        status.extend(parts);
        status
    }

    pub fn extend(&mut self, parts: impl IntoIterator<Item = Finding>) {
        self.parts.extend(parts);
        self.health = self.parts.iter().map(|finding| finding.health).max().unwrap_or_default();
    }

    /// Needs no running controller, and writes nothing.
    pub async fn read(management: &Management, live: &LiveCluster) -> Self {
        let context = management.context();
        let find = OfCluster::read(&context, management.platform());
        let of_certificates = |found: &anyhow::Result<Option<OfCluster>>| match found {
            Ok(found) => certificates(found.as_ref().map_or(&[], |found| &found.statuses)),
            Err(error) => Finding::unseen(Part::Certificates, error),
        };
        let of_providers = in_time(Part::Providers, providers(management));
        if live.is_hibernated() {
            return Self { hibernated: true, ..Self::new([of_certificates(&find.await), of_providers.await]) };
        }
        let of_control_plane = async {
            let found = find.await;
            let of_etcd = match &found {
                Ok(found) => {
                    let control_plane = found.as_ref().and_then(|found| found.control_plane.as_deref());
                    in_time(Part::Etcd, etcd(live, control_plane)).await
                }
                Err(error) => Finding::unseen(Part::Etcd, error),
            };
            (of_etcd, of_certificates(&found))
        };

        let (api, (etcd, certificates), machines, rollouts, addons, providers) = tokio::join!(
            in_time(Part::Api, api(live)),
            of_control_plane,
            in_time(Part::Machines, async { machines(&live.seen, live.nodes().await) }),
            in_time(Part::Rollouts, rollouts(live)),
            in_time(Part::Addons, addons(management)),
            of_providers,
        );
        Self::new([api, etcd, machines, rollouts, addons, certificates, providers])
    }

    /// What is broken, and then what could not be looked at.
    pub fn reasons(&self) -> Vec<String> {
        let mut parts = Vec::from_iter(&self.parts);
        parts.sort_by_key(|finding| std::cmp::Reverse(finding.health));
        parts.iter().flat_map(|finding| finding.reasons().map(|reason| format!("{}: {reason}", finding.part))).collect()
    }
}
