//! `controlPlane` and the entries of `compute`.

use std::path::Path;

use super::settings::{self, Setting};
use crate::config::{
    platform::{Platform, Role},
    reader::{Field, Record},
};

pub const DEFAULT_POOL: &str = "worker";
pub const DEFAULT_REPLICAS: u32 = 3;
const MOST_REPLICAS: u32 = 100_000;

#[derive(Clone, Default)]
pub struct Pool {
    pub name: String,
    /// `controlPlane` or `compute[N]`.
    pub key: String,
    pub origin: String,
    pub replicas: Option<u32>,
    pub autoscaling: Option<Bounds>,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: u32,
    pub max: u32,
}

impl Pool {
    /// Whether the file says more of it than a size.
    pub fn is_customised(&self) -> bool {
        self.autoscaling.is_some() || self.settings.iter().any(|setting| !setting.is_inherited)
    }
}

pub struct Reader<'a> {
    pub name: &'a str,
    pub platform: &'a Platform,
    pub folder: &'a Path,
    /// `platform.<name>.defaultMachinePlatform`.
    pub defaults: Option<Field<'a>>,
}

impl Reader<'_> {
    /// The pool of a file that does not mention it.
    pub fn unwritten(&self, role: Role, key: &str) -> Pool {
        let inherit = |setting| Setting { is_inherited: true, ..setting };
        let settings = self.defaults.iter().flat_map(|section| self.settings(role, section)).map(inherit).collect();
        Pool { name: DEFAULT_POOL.into(), key: key.into(), origin: key.into(), settings, ..Pool::default() }
    }

    pub fn read(&self, role: Role, field: &Field<'_>, entry: &Record<'_>) -> Pool {
        let mut pool = Pool { origin: field.origin(), ..self.unwritten(role, &field.path) };
        pool.name = entry.text("name").map_or(pool.name, str::to_owned);
        pool.replicas = entry.get("replicas").map(size);
        pool.autoscaling = entry.get("autoscaling").and_then(|field| bounds(field, pool.replicas));
        for (name, section) in entry.entries("platform").iter().filter(|(_, section)| !section.is_empty()) {
            if *name != self.name {
                section.problem(format!("the cluster's platform is {}; use that name here", self.name));
            }
            let own = self.settings(role, section);
            pool.settings.retain(|inherited| !own.iter().any(|setting| setting.path == inherited.path));
            pool.settings.extend(own);
        }
        pool
    }

    fn settings(&self, role: Role, section: &Field<'_>) -> Vec<Setting> {
        settings::Reader { platform: self.name, rules: &self.platform.rules_for(role), folder: self.folder }
            .read(section)
    }
}

/// A size that is not valid reads as 1, to spare a second complaint.
fn size(field: &Field<'_>) -> u32 {
    let size = field.text().map(|text| text.trim().parse().ok().filter(|size| *size <= MOST_REPLICAS));
    size.and_then(|size| field.check(size.ok_or(format!("expected a whole number from 0 to {MOST_REPLICAS}"))))
        .unwrap_or(1)
}

fn bounds(field: &Field<'_>, replicas: Option<u32>) -> Option<Bounds> {
    let entry = field.record();
    let (min, max) = (entry.require("min", "1").map(size), entry.require("max", "5").map(size));
    let bounds = Bounds { min: min?, max: max? };
    if bounds.min > bounds.max {
        field.problem("min is above max; swap them");
    } else if replicas.is_some_and(|replicas| !(bounds.min..=bounds.max).contains(&replicas)) {
        field.problem("the pool's replicas lie outside min and max; change them, or leave them out");
    }
    Some(bounds)
}
