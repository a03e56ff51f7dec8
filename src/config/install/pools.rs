//! `controlPlane` and the entries of `compute`.

use super::{
    Machines, NONE,
    components::{self, Components},
    hosted::Hosted,
    reader::{NOT_FOR_LOCAL, Reader},
    settings::{self, Setting},
};
use crate::config::{
    file::DEFAULT_POOL,
    platform::Role,
    reader::{Field, Section},
};

pub const DEFAULT_REPLICAS: u32 = 3;
/// The field of a platform that spreads a pool over failure domains.
pub const ZONES: &str = "zones";
const MACHINE_KEYS: [&str; 6] = ["labels", "taints", "schedulable", "version", "rollout", ZONES];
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
    pub machines: Machines,
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: u32,
    pub max: u32,
}

impl Pool {
    /// Whether the file says more of it than a size.
    pub fn is_customised(&self) -> bool {
        self.autoscaling.is_some()
            || !self.machines.is_empty()
            || self.settings.iter().any(|setting| !setting.is_inherited)
    }
}

/// In each method, `defaults` is `platform.<name>.defaultMachinePlatform`.
impl Reader<'_> {
    pub fn control_plane(&mut self, top: &Section<'_>, defaults: Option<&Field<'_>>) {
        let Some(field) = top.get("controlPlane") else {
            self.config.control_plane = self.default_pool(Role::ControlPlane, "controlPlane", defaults);
            return;
        };
        let entry = field.open_section();
        self.config.hosted = self.hosted(&entry);
        self.config.control_plane = self.pool(Role::ControlPlane, field, defaults);
        self.config.components = Components::read(&entry);
        if self.config.is_local() {
            entry.forbid(&components::KEYS, NOT_FOR_LOCAL);
        } else if self.config.hosted.is_some() {
            entry.forbid(&["extraArgs"], "a hosted control plane does not take it; use `hosted.apiServer.extraArgs`");
            entry.forbid(&MACHINE_KEYS, "a hosted control plane has no machines; remove it");
        }
        let Pool { machines, replicas, .. } = &self.config.control_plane;
        if let Some((field, rollout)) = entry.get("rollout").zip(machines.rollout.as_ref()) {
            let may_shrink = replicas.unwrap_or(DEFAULT_REPLICAS) >= 3;
            if !rollout.value.max_surge.as_ref().is_some_and(|surge| *surge == 1 || *surge == 0 && may_shrink) {
                field.problem("a control plane's maxSurge is 1, or 0 if it has at least 3 machines");
            }
        }
        if let Some((field, replicas)) = entry.get("replicas").zip(self.config.control_plane.replicas) {
            if self.config.is_local() && !matches!(replicas, 1 | 3) {
                field.problem("platform local runs 1 or 3 control plane machines");
            } else if replicas == 0 {
                field.problem("a cluster needs at least 1");
            }
            self.provide("CONTROL_PLANE_MACHINE_COUNT", replicas.to_string(), Some(field));
        }
    }

    pub fn compute(&mut self, top: &Section<'_>, defaults: Option<&Field<'_>>) {
        let Some(field) = top.get("compute") else {
            if !self.config.is_local() {
                self.config.compute = vec![self.default_pool(Role::Compute, "compute[0]", defaults)];
            }
            return;
        };
        for entry in field.items() {
            entry.open_section().forbid(&["hosted"], "only a control plane can be hosted; move it under controlPlane");
            let pool = self.pool(Role::Compute, &entry, defaults);
            self.check_changes(&pool, &entry.open_section());
            self.config.compute.push(pool);
        }
        let size = |pool: &Pool| pool.replicas.unwrap_or(DEFAULT_REPLICAS);
        let is_standalone = self.config.platform == NONE && self.config.hosted.is_some();
        if is_standalone && !self.manifests_hold_cluster() && self.config.compute.iter().any(|pool| size(pool) > 0) {
            field.problem("platform none makes no machines; remove the pools, and see `ctl get join-command`");
        }
        let first = self.config.compute.first().map_or(0, size);
        self.provide("WORKER_MACHINE_COUNT", first.to_string(), (first > 0).then_some(field));
    }

    /// Whether Cluster API could carry out the pool's `version` and `rollout`.
    fn check_changes(&self, pool: &Pool, entry: &Section<'_>) {
        const MOST_SKEW: u64 = 3;
        if let Some((field, version)) = entry.get("version").zip(pool.machines.version.as_ref()) {
            match &self.config.kubernetes_version {
                Some(newest) if version.value > *newest => field.problem(format!(
                    "a pool cannot be newer than the control plane's {newest}; raise kubernetesVersion"
                )),
                Some(newest) if version.value.series().1 + MOST_SKEW < newest.series().1 => {
                    field.problem(format!("it is more than {MOST_SKEW} minor versions behind {newest}; raise it"))
                }
                _ => {}
            }
        }
        if let Some((field, rollout)) = entry.get("rollout").zip(pool.machines.rollout.as_ref()) {
            let is_zero = |amount: &serde_json::Value| *amount == 0 || *amount == "0%";
            let super::Rollout { max_surge, max_unavailable } = &rollout.value;
            if max_surge.as_ref().is_some_and(is_zero) && max_unavailable.as_ref().is_none_or(is_zero) {
                field.problem("with maxSurge 0 no machine could be replaced; add `maxUnavailable: 1`");
            }
        }
    }

    /// The pool of a file that does not mention it.
    fn default_pool(&self, role: Role, key: &str, defaults: Option<&Field<'_>>) -> Pool {
        let inherit = |setting| Setting { is_inherited: true, ..setting };
        let settings = defaults.iter().flat_map(|section| self.settings(role, section)).map(inherit).collect();
        Pool { name: DEFAULT_POOL.into(), key: key.into(), origin: key.into(), settings, ..Pool::default() }
    }

    fn pool(&self, role: Role, field: &Field<'_>, defaults: Option<&Field<'_>>) -> Pool {
        let entry = field.section();
        if self.config.is_local() {
            entry.forbid(&["platform", "autoscaling"], NOT_FOR_LOCAL);
            entry.forbid(&MACHINE_KEYS, NOT_FOR_LOCAL);
        }
        let mut pool = Pool { origin: field.origin(), ..self.default_pool(role, &field.path, defaults) };
        pool.name = entry.text("name").map_or(pool.name, str::to_owned);
        pool.replicas = entry.get("replicas").map(size);
        pool.autoscaling = entry.get("autoscaling").and_then(|field| bounds(field, pool.replicas));
        for (name, section) in entry.entries("platform").iter().filter(|(_, section)| !section.is_empty()) {
            if *name != self.config.platform {
                section.problem(format!("the cluster's platform is {}; use that name here", self.config.platform));
            }
            let own = self.settings(role, section);
            pool.settings.retain(|inherited| !own.iter().any(|setting| setting.path == inherited.path));
            pool.settings.extend(own);
        }
        if let Some(zones) = entry.non_empty(ZONES) {
            if pool.settings.iter().any(|setting| setting.path == ZONES && !setting.is_inherited) {
                zones.problem("the pool's `platform` has zones too; remove one of the two");
            }
            pool.settings.retain(|setting| setting.path != ZONES);
            let rule = self.config.mapping.rules_for(role).remove(ZONES).unwrap_or_default();
            pool.settings.extend(settings::setting(ZONES.into(), zones, rule));
        }
        pool.machines = Machines::read(&entry);
        pool
    }

    fn settings(&self, role: Role, section: &Field<'_>) -> Vec<Setting> {
        let rules = &self.config.mapping.rules_for(role);
        settings::Reader { platform: &self.config.platform, rules }.read(section)
    }

    /// By their text, as they cannot be parsed before their variables are filled in.
    pub(super) fn manifests_hold_cluster(&self) -> bool {
        let Ok(kind) = regex::Regex::new(r#"(?m)kind["']?: *["']?Cluster["']? *([,}#\r]|$)"#) else { return false };
        // Of a kustomization, which is not built yet, the files in its own folder.
        let files = |path: &std::path::PathBuf| super::visible_entries(path).unwrap_or_else(|_| vec![path.clone()]);
        self.config
            .manifests
            .iter()
            .flat_map(files)
            .any(|file| crate::files::read_text(&file).is_ok_and(|text| kind.is_match(&text)))
    }

    fn hosted(&self, control_plane: &Section<'_>) -> Option<Hosted> {
        // Files that bring their own control plane have always been free to leave the key empty.
        let may_be_blank = || self.config.is_local() || self.manifests_hold_cluster();
        let field =
            control_plane.get("hosted").filter(|field| !field.is_empty() || field.is_mapping() && !may_be_blank())?;
        if self.config.is_local() {
            field.problem(
                "platform local runs its own control plane; use platform none, with a local cluster's kubeconfig",
            );
            return None;
        }
        if self.config.name.contains('.') || self.config.name.starts_with(|first: char| first.is_ascii_digit()) {
            field.problem(
                "its Service takes the cluster's name; choose a metadata.name that starts with a letter and has no dot",
            );
        }
        control_plane.forbid(&["platform"], "a hosted control plane has no machines; remove it");
        Some(Hosted::read(field))
    }
}

/// A size that is not valid reads as 1, to spare a second complaint.
fn size(field: &Field<'_>) -> u32 {
    let size = field.text().map(|text| text.trim().parse().ok().filter(|size| *size <= MOST_REPLICAS));
    size.and_then(|size| field.check(size.ok_or(format!("expected a whole number from 0 to {MOST_REPLICAS}"))))
        .unwrap_or(1)
}

fn bounds(field: &Field<'_>, replicas: Option<u32>) -> Option<Bounds> {
    let entry = field.section();
    let min = entry.require("min", "1").map(size);
    let max = entry.require("max", "5").map(size);
    let bounds = Bounds { min: min?, max: max? };
    if bounds.min > bounds.max {
        field.problem("min is above max; swap them");
    } else if replicas.is_some_and(|replicas| !(bounds.min..=bounds.max).contains(&replicas)) {
        field.problem("the pool's replicas lie outside min and max; change them, or leave them out");
    }
    Some(bounds)
}
