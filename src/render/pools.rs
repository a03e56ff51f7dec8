//! Gives each compute pool objects of its own, modelled on the template's workers.
//!
//! The template is rendered once more for each pool, with that pool's variables, and the workers are taken from there.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::{
    Renderer,
    fields::{self, Findings},
    is_cluster, machines,
    pool_model::{Model, Share},
    topology,
    variables::Scope,
};
use crate::{
    capi,
    config::{
        install::{Bounds, DEFAULT_REPLICAS, Pool, Setting, ZONES},
        platform::Role,
    },
    manifest::{
        Object, ObjectId, is_dns_label,
        references::{self, Reference},
    },
    report,
};

/// A pool's name is a label's value on its Machines.
const LONGEST_NAME: usize = 63;
const WORKERS: &str = "WORKER_MACHINE_COUNT";

impl Renderer<'_> {
    /// Replaces the template's workers in `objects` with the pools, and returns the objects that are new.
    pub(super) fn add_pools(&self, objects: &mut Vec<Object>, findings: &mut Findings) -> Result<BTreeSet<ObjectId>> {
        let is_topology = objects.iter().any(|object| capi::class_of(object).is_some());
        let extract = if is_topology { topology::model } else { model };
        let original = objects.clone();
        // A topology's variables are compared with the first rendering's, and manifests may lack no variable at all.
        let control_plane = (is_topology || !self.variables.is_for_template).then_some(&self.config.control_plane);
        let mut made = Vec::new();
        let mut names = BTreeSet::new();
        for (index, pool) in self.config.compute.iter().enumerate() {
            let mut scope = Scope { pool: Some(pool), ..self.scope_with(control_plane.into_iter().chain([pool])) };
            scope.values.extend(pool.replicas.map(|replicas| (WORKERS.into(), replicas.to_string())));
            let version = if is_topology { None } else { pool.machines.version.as_ref() };
            scope.values.extend(version.map(|version| ("KUBERNETES_VERSION".into(), version.value.to_string())));
            let Some(mut model) = extract(&self.source.render(&self.variables, &scope)?, &pool.name) else {
                if pool.replicas.is_some_and(|replicas| replicas > 0) || pool.is_customised() {
                    findings.problems.push(format!(
                        "{}: cannot be applied: the template has no workers; set `compute: []`",
                        pool.origin
                    ));
                }
                continue;
            };
            let has_effect = |name: &String| self.has_effect(name, &scope, |objects| extract(objects, &pool.name));
            let of_cluster = self.cluster_settings().filter(|setting| setting.rule.scope != Some(Role::ControlPlane));
            let is_further = made.iter().any(|(earlier, ..): &(Model, _, _)| earlier.head.id() == model.head.id());
            let mut targets: Vec<&mut Object> = model.parts.iter_mut().collect();
            if is_further && !is_topology {
                let written =
                    self.write(&self.config.mapping.further_pools, &short_name(&pool.name).into(), &mut targets);
                findings.problems.extend(written.err().map(|reason| format!("{}: {reason}", pool.origin)));
            }
            // The cluster's fields were accounted for on the first rendering.
            for setting in of_cluster.filter(|setting| !self.took_effect(setting)) {
                self.apply_field(setting, &mut targets, &mut Findings::default());
            }
            for setting in self.settings_of(pool) {
                if setting.path != ZONES && !setting.rule.variables.iter().any(has_effect) {
                    self.apply_field(setting, &mut targets, findings);
                }
            }
            let cluster = original.iter().find(|object| is_topology && is_cluster(object));
            let problems = machines::of_pool(self.config, &pool.machines, &mut model, cluster, self.class.as_ref());
            findings.problems.extend(problems);
            if is_topology && pool.autoscaling.is_some() && pool.replicas.is_some() {
                findings.problems.push(format!(
                    "{}: a topology's autoscaled pool starts at its `min`; remove `replicas`",
                    pool.origin
                ));
            }
            for share in self.shares(pool, model.kind) {
                if !is_dns_label(&share.name) || !names.insert(share.name.clone()) {
                    findings.problems.push(format!(
                        "{}: give each pool a `name` of its own, of lower-case letters, digits and `-`",
                        pool.origin
                    ));
                }
                // The first pool of one's own manifests is the one that they describe, under their names.
                let keeps_names = !self.variables.is_for_template && index == 0;
                let name = format!("{}-{}", self.config.name, share.name);
                if name.len() > LONGEST_NAME && !keeps_names && !is_topology {
                    findings.problems.push(format!(
                        "{}: its {} would be called {name}, and Cluster API allows {LONGEST_NAME} characters; \
                         shorten its `name`, or metadata.name",
                        pool.origin, model.kind
                    ));
                }
                if keeps_names && share.name != pool.name {
                    findings.problems.push(format!(
                        "{}: with `manifests`, the first pool takes one zone; add a pool for the others",
                        pool.origin
                    ));
                }
                let mut model = model.clone();
                let sized = self.size_managed_pool(&mut model, &share);
                findings.problems.extend(sized.err().map(|reason| format!("{}: {reason}", pool.origin)));
                made.push((model, share, keeps_names));
            }
        }
        if is_topology {
            match made.first() {
                _ if self.variables.is_for_template => topology::remove_pools(objects),
                Some((model, ..)) => topology::remove_pool(objects, model),
                None => {}
            }
            topology::add_pools(objects, made);
        } else {
            self.replace_models(objects, made);
        }
        Ok(objects.iter().map(Object::id).filter(|id| !original.iter().any(|object| object.id() == *id)).collect())
    }

    fn shares(&self, pool: &Pool, kind: &str) -> Vec<Share> {
        let text = |zone: &Value| zone.as_str().map_or_else(|| zone.to_string(), str::to_owned);
        let zones = self.settings_of(pool).find(|setting: &&Setting| setting.path == ZONES);
        let zones: Vec<String> =
            zones.map(|setting| fields::as_list(&setting.value).iter().map(text).collect()).unwrap_or_default();
        let is_written = self.config.variables.contains_key(WORKERS) && pool.origin != pool.key;
        let usual = if is_written {
            None
        } else {
            self.variables.get(WORKERS, &Scope::default()).and_then(|count| count.parse().ok())
        };
        let replicas =
            pool.replicas.or(pool.autoscaling.map(|bounds| bounds.min)).or(usual).unwrap_or(DEFAULT_REPLICAS);
        if zones.len() <= 1 || kind == "MachinePool" {
            return vec![Share { name: pool.name.clone(), replicas, bounds: pool.autoscaling, zones }];
        }
        let count = u32::try_from(zones.len()).unwrap_or(u32::MAX);
        let share = |(index, zone): (u32, &String)| {
            let part = |total: u32| total / count + u32::from(index < total % count);
            let suffix = zone.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
            let bounds = pool.autoscaling.map(|Bounds { min, max }| Bounds { min: part(min), max: part(max) });
            Share {
                name: format!("{}-{suffix}", pool.name),
                replicas: part(replicas),
                bounds,
                zones: vec![zone.clone()],
            }
        };
        (0..).zip(&zones).map(share).collect()
    }

    fn replace_models(&self, objects: &mut Vec<Object>, made: Vec<(Model, Share, bool)>) {
        let is_replaced = |object: &Object| {
            let is_first_model = made.first().is_some_and(|(model, ..)| model.head.id() == object.id());
            capi::is_pool(&object.id()) && (self.variables.is_for_template || is_first_model)
        };
        let heads: Vec<Object> = objects.iter().filter(|object| is_replaced(object)).cloned().collect();
        for unused in
            heads.iter().filter(|head| !made.is_empty() && !made.iter().any(|(model, ..)| model.head.id() == head.id()))
        {
            let name = unused.name().strip_prefix(&format!("{}-", self.config.name)).unwrap_or(unused.name());
            report::info(format!(
                "leaving out the template's {}; a pool named {name} would be modelled on it",
                unused.id()
            ));
        }
        let parts: Vec<Reference> =
            heads.iter().flat_map(|head| parts_of(head, objects)).map(|part| Reference::to(&part)).collect();
        objects.retain(|object| !heads.contains(object));
        // A template that the control plane uses too stays.
        let staying = objects.iter().filter(|object| !parts.contains(&Reference::to(object)));
        let needed: Vec<Reference> = staying.flat_map(|object| references::within(object)).collect();
        objects.retain(|object| !parts.contains(&Reference::to(object)) || needed.contains(&Reference::to(object)));

        let others: BTreeSet<String> = objects.iter().map(|object| object.name().into()).collect();
        for (model, share, keeps_names) in made {
            let old = model.head.name().to_owned();
            let new = if keeps_names { old.clone() } else { format!("{}-{}", self.config.name, share.name) };
            let mut group = [vec![model.head], model.parts].concat();
            // Labels, selectors and the names of Secrets that a provider derives all follow the pool's name.
            let mut follow = |value: &mut Value| {
                let rest =
                    value.as_str().filter(|text| !others.contains(*text)).and_then(|text| text.strip_prefix(&old));
                if let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with('-')) {
                    *value = format!("{new}{rest}").into();
                }
            };
            group.iter_mut().for_each(|object| references::visit(object.value_mut(), &mut follow));
            group[0].rename(&new);
            for part in references::within(&group[0]["spec"]) {
                if group.iter().any(|object| part.names(object)) && (!keeps_names || needed.contains(&part)) {
                    references::rename(&mut group, &part, &new);
                }
            }
            share.write(&mut group[0], model.kind, "/spec", "/spec/template/spec");
            objects.extend(group);
        }
    }
}

/// The name in at most 12 letters and digits, as AKS wants it. A hash keeps shortened names apart.
fn short_name(name: &str) -> String {
    let plain = name.trim_start_matches(|first: char| !first.is_ascii_lowercase()).replace('-', "");
    if plain == name && name.len() <= 12 {
        return plain;
    }
    let start: String = plain.chars().chain(['p']).take(plain.len().clamp(1, 8)).collect();
    start + &crate::files::sha256(name)[..4]
}

/// The pool of the template whose name ends in `name`, or else its first.
fn model(objects: &[Object], name: &str) -> Option<Model> {
    let mut heads = objects.iter().filter(|object| capi::is_pool(&object.id()));
    let head = heads.clone().find(|head| head.name().ends_with(&format!("-{name}"))).or_else(|| heads.next())?;
    let (kind, ..) = capi::POOL_KINDS.into_iter().find(|(kind, ..)| *kind == head.kind())?;
    Some(Model { head: head.clone(), kind, parts: parts_of(head, objects), variables: Vec::new() })
}

fn parts_of(head: &Object, objects: &[Object]) -> Vec<Object> {
    let referents = references::within(&head["spec"]);
    let selects_it = |check: &Object| {
        let mut labels = check["spec"]["selector"]["matchLabels"].as_object().into_iter().flatten();
        check.is(capi::GROUP, "MachineHealthCheck")
            && labels.any(|(key, value)| key != capi::CLUSTER_NAME && value == head.name())
    };
    objects.iter().filter(|object| referents.contains(&Reference::to(object)) || selects_it(object)).cloned().collect()
}
