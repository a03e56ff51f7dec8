//! What was seen of one part of a cluster.

use serde::Serialize;

use crate::{exit::Exit, health::Health};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Api,
    Etcd,
    Machines,
    Rollouts,
    Addons,
    Certificates,
    Providers,
    Versions,
    Backup,
}

/// A [`Health`] without its reason. The later one stands when several are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Healthy,
    Unknown,
    Unhealthy,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub part: Part,
    pub health: Verdict,
    pub summary: String,
    /// What was seen to be broken.
    pub problems: Vec<String>,
    /// What could not be looked at, each with why.
    pub unknown: Vec<String>,
}

impl Finding {
    pub fn new(part: Part, summary: impl Into<String>) -> Self {
        Self { part, health: Verdict::Healthy, summary: summary.into(), problems: Vec::new(), unknown: Vec::new() }
    }

    pub fn unseen(part: Part, reason: impl std::fmt::Display) -> Self {
        Self::new(part, "could not look").with([Health::Unknown(format!("{reason:#}"))])
    }

    pub fn with(mut self, seen: impl IntoIterator<Item = Health>) -> Self {
        for health in seen {
            let (verdict, list, text) = match health {
                Health::Healthy => continue,
                Health::Broken(problem) => (Verdict::Unhealthy, &mut self.problems, problem),
                Health::Unknown(reason) => (Verdict::Unknown, &mut self.unknown, reason),
            };
            if !list.contains(&text) {
                list.push(text);
            }
            self.health = self.health.max(verdict);
        }
        self
    }

    pub fn with_problems(self, problems: impl IntoIterator<Item = String>) -> Self {
        self.with(problems.into_iter().map(Health::Broken))
    }

    pub fn reasons(&self) -> impl Iterator<Item = &String> {
        self.problems.iter().chain(&self.unknown)
    }
}

impl Verdict {
    /// How a command that reports on health ends.
    pub fn into_result(self, subject: &str) -> anyhow::Result<()> {
        match self {
            Self::Healthy => Ok(()),
            Self::Unknown => Err(Exit::Unknown.error(format!("cannot tell whether {subject} is healthy"))),
            Self::Unhealthy => Err(Exit::Unhealthy.error(format!("{subject} is not healthy"))),
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
