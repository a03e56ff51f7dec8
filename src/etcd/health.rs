//! How the members of an etcd are, wherever it runs.

use anyhow::Result;
use serde::Serialize;

use super::Status;

#[derive(Default)]
pub struct Membership {
    pub members: Vec<MemberDescription>,
    /// Whether etcd refuses writes for its quota.
    pub is_full: bool,
    /// The members that could not be asked, each with why.
    pub unreachable: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberDescription {
    pub name: String,
    pub node: Option<String>,
    /// Why it does not serve.
    pub problem: Option<String>,
    pub is_leader: bool,
    pub version: Option<String>,
    pub bytes: Option<u64>,
    pub bytes_in_use: Option<u64>,
    /// Only etcd 3.6 and later say.
    #[serde(skip)]
    pub quota: Option<u64>,
}

impl MemberDescription {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn with_problem(self, problem: impl Into<String>) -> Self {
        Self { problem: Some(problem.into()), ..self }
    }

    pub fn with_answer(self, answer: Result<Status>) -> Self {
        match answer {
            Ok(status) => Self {
                problem: (!status.has_leader()).then(|| "it has no leader".into()),
                is_leader: status.is_leader(),
                bytes: Some(status.bytes),
                bytes_in_use: Some(status.bytes_in_use),
                quota: (status.quota > 0).then_some(status.quota),
                version: Some(status.version),
                ..self
            },
            Err(error) => self.with_problem(format!("{error:#}")),
        }
    }
}
