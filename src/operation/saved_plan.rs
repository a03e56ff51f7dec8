//! A saved plan: what a run may delete, and digests of all that the plan was made from.

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroU32,
    path::Path,
};

use anyhow::Result;
use aws_lc_rs::pbkdf2;
use serde::{Deserialize, Serialize};

use crate::{files, plan::Deletion, secrets};

/// Format 1 has only the deletions, and binds nothing else.
const FORMAT_VERSION: u64 = 2;
/// A password could be guessed from a quick digest of the text around it.
const SLOW: &str = "pbkdf2:";
const ROUNDS: NonZeroU32 = NonZeroU32::new(210_000).unwrap();

/// By what they are for, as in `cluster default/demo`.
pub type Deletions = BTreeMap<String, Vec<Deletion>>;
/// By the name that a message gives the thing.
type Digests = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedPlan {
    format_version: u64,
    /// Random. It salts the digests, and a cluster notes it once the plan has begun there.
    #[serde(default)]
    pub id: String,
    pub deletions: Deletions,
    #[serde(default)]
    inputs: BTreeMap<String, Digests>,
    #[serde(default)]
    state: BTreeMap<String, Digests>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// What the user gives.
    Inputs,
    /// What the run would overwrite, as it is now.
    State,
}

/// Named texts, of which a plan keeps only digests.
#[derive(Default)]
pub struct Texts {
    /// Each with whether it is secret.
    all: BTreeMap<String, (String, bool)>,
    /// What another cluster of the plan may have made since, so that this run has no need to.
    shared: BTreeSet<String>,
}

impl Texts {
    pub fn add(&mut self, name: impl ToString, text: String, may_be_secret: bool) {
        let is_secret = may_be_secret || secrets::is_in(&text);
        self.all.entry(name.to_string()).or_insert((text, is_secret));
    }

    pub fn add_shared(&mut self, name: String) {
        self.shared.insert(name);
    }
}

impl Default for SavedPlan {
    fn default() -> Self {
        let id = format!("{:032x}", fastrand::u128(..));
        Self {
            format_version: FORMAT_VERSION,
            id,
            deletions: BTreeMap::new(),
            inputs: BTreeMap::new(),
            state: BTreeMap::new(),
        }
    }
}

impl SavedPlan {
    pub fn read(path: &Path) -> Result<Self> {
        files::parse_stored(&files::read_text(path)?, FORMAT_VERSION)
    }

    pub fn binds_only_deletions(&self) -> bool {
        self.format_version < 2
    }

    fn digest(&self, text: &str, is_slow: bool) -> String {
        let quick = files::sha256(format!("{}{text}", self.id));
        if !is_slow {
            return quick;
        }
        let mut slow = [0; 32];
        pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, ROUNDS, self.id.as_bytes(), quick.as_bytes(), &mut slow);
        format!("{SLOW}{}", files::hex(slow))
    }

    pub fn note(&mut self, subject: &str, basis: Basis, texts: &Texts) {
        let digests =
            texts.all.iter().map(|(name, (text, is_secret))| (name.clone(), self.digest(text, *is_secret))).collect();
        let all = if basis == Basis::Inputs { &mut self.inputs } else { &mut self.state };
        all.insert(subject.into(), digests);
    }

    /// How things differ from what the plan was made from. Once it has begun, what it changes may be in any state.
    pub fn departures(&self, subject: &str, basis: Basis, texts: &Texts, has_begun: bool) -> Vec<String> {
        let all = if basis == Basis::Inputs { &self.inputs } else { &self.state };
        let Some(planned) = all.get(subject) else { return vec![format!("the plan was not made for {subject}")] };
        let [new, gone] = match basis {
            Basis::Inputs => ["is new", "is no longer given"],
            Basis::State => ["would change, and the plan does not show that", "is no longer as the plan shows it"],
        };
        let mut departures = Vec::new();
        for (name, (text, _)) in &texts.all {
            match planned.get(name) {
                None => departures.push(format!("{name} {new}")),
                Some(digest) if has_begun || *digest == self.digest(text, digest.starts_with(SLOW)) => {}
                Some(_) if basis == Basis::Inputs => departures.push(format!("{name} has changed")),
                Some(_) => departures.push(format!("{name} {gone}")),
            }
        }
        if !has_begun {
            departures.extend(
                planned
                    .keys()
                    .filter(|name| !texts.all.contains_key(*name) && !texts.shared.contains(*name))
                    .map(|name| format!("{name} {gone}")),
            );
        }
        departures
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole_and_binds_only_deletions() {
    files::assert_opens_whole::<SavedPlan>("saved-plan.json", FORMAT_VERSION);
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat/saved-plan.json");
    assert!(SavedPlan::read(&sample).unwrap().binds_only_deletions());
}
