//! What a run does to a cluster, in the words of a reviewer.

mod pools;
mod topology;

use std::fmt;

use serde::Serialize;

pub use self::pools::{Edit, PoolChange};
use crate::{
    addons::AddonChange, management::ProviderChange, report::count, version::Version, workload::disruption::Disruption,
};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub machines: Vec<PoolChange>,
    /// The versions that the run goes on to after this one, each with a rollout of its own.
    pub later_versions: Vec<Version>,
    pub providers: Vec<ProviderChange>,
    pub addons: Vec<AddonChange>,
    /// How many objects are made, changed or deleted.
    pub objects: usize,
    pub deletions: usize,
    /// What the run does beside applying objects, such as a hook or a backup.
    pub steps: Vec<String>,
    /// What is unfinished now, and the run waits for.
    pub waits: Vec<String>,
    /// `None` if nodes are drained, and their pods could not be read.
    pub disruption: Option<Vec<Disruption>>,
}

impl Summary {
    /// A few words for each kind of thing that is left to do. Empty if a run would do nothing, and wait for nothing.
    pub fn pending(&self) -> Vec<String> {
        let counts = [
            (self.objects, "object", "would change"),
            (self.providers.len(), "provider", "would change"),
            (self.deletions, "deletion", "would be made"),
            (self.steps.len() + self.later_versions.len(), "step", "would run"),
            (self.waits.len(), "thing", "would be waited for"),
        ];
        let some = counts.into_iter().filter(|(number, ..)| *number > 0);
        some.map(|(number, noun, verb)| format!("{} {verb}", count(number, noun))).collect()
    }

    /// A few words for each thing that changes.
    pub fn headline(&self) -> Vec<String> {
        let mut parts = Vec::from_iter(self.machines.iter().map(ToString::to_string));
        parts.extend(self.later_versions.last().map(|version| format!("then up to {version}")));
        parts.extend(self.providers.iter().map(ToString::to_string));
        parts.extend(self.addons.iter().map(|addon| format!("add-on {}", addon.name)));
        let own_objects = self.objects.saturating_sub(self.addons.iter().map(|addon| addon.differences.len()).sum());
        let counts = [(own_objects, "object"), (self.deletions, "deletion"), (self.steps.len(), "other step")];
        parts.extend(counts.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)));
        parts.extend((!self.waits.is_empty()).then(|| "unfinished work to wait for".into()));
        parts
    }

    fn disruption_lines(&self) -> Vec<String> {
        let Some(nodes) = &self.disruption else { return vec!["unknown, as the cluster's pods cannot be read".into()] };
        let mut lines = Vec::new();
        for node in nodes {
            lines.push(format!("node {}{}", node.node, if node.is_uncertain { ", if it is chosen to go" } else { "" }));
            let kinds = [
                ("is down", &node.down),
                ("loses data", &node.loses_data),
                ("is not recreated", &node.not_recreated),
                ("blocks the drain", &node.blocked_by),
            ];
            for (verb, list) in kinds {
                lines.extend(list.iter().map(|affected| format!("  {} {verb}: {}", affected.object, affected.reason)));
            }
        }
        lines
    }
}

impl fmt::Display for PoolChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.added, "added"),
            (self.removed, "removed"),
            (self.replaced, "replaced"),
            (self.upgraded, "upgraded in place"),
        ];
        let mut parts = Vec::from_iter(
            counts.iter().filter(|(number, _)| *number > 0).map(|(number, verb)| format!("{number} {verb}")),
        );
        parts.extend(
            self.from_version.as_ref().zip(self.to_version.as_ref()).map(|(from, to)| format!("from {from} to {to}")),
        );
        write!(formatter, "{}: {}", self.pool, parts.join(", "))
    }
}

/// An indented line for each thing, with a heading before the first of its kind.
impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn lines(items: &[impl ToString]) -> Vec<String> {
            items.iter().map(ToString::to_string).collect()
        }
        let number = |number: usize| Vec::from_iter((number > 0).then(|| number.to_string()));
        let later = self.later_versions.iter().map(|version| format!("then the same again, up to {version}"));
        let sections = [
            ("Machines", [lines(&self.machines), later.collect()].concat()),
            ("Providers", lines(&self.providers)),
            ("Add-ons", lines(&self.addons)),
            ("Objects", number(self.objects)),
            ("Deletions", number(self.deletions)),
            ("Also", self.steps.clone()),
            ("Waits for", self.waits.clone()),
            ("Disruption", self.disruption_lines()),
        ];
        for (heading, lines) in sections {
            for (at, line) in lines.iter().enumerate() {
                writeln!(formatter, "  {:12}{line}", if at == 0 { heading } else { "" })?;
            }
        }
        Ok(())
    }
}
