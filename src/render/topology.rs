//! Compute pools as entries of a Cluster's topology.

use serde_json::{Value, json};

use super::{
    class,
    pool_model::{Model, Share},
};
use crate::{
    capi,
    manifest::{
        Object,
        references::{self, Reference},
    },
};

fn cluster(objects: &[Object]) -> Option<usize> {
    objects.iter().position(|object| capi::class_of(object).is_some())
}

fn list_of(kind: &str) -> &'static str {
    capi::POOL_KINDS.iter().find(|(known, ..)| *known == kind).map_or("", |(_, list, _)| list)
}

fn worker_class<'a>(objects: &'a [Object], kind: &str, entry: &Value) -> Option<&'a Value> {
    let workers = objects[class::position(objects)?].items(&format!("/spec/workers/{}", list_of(kind)));
    workers.iter().find(|worker| worker["class"] == entry["class"])
}

fn templates(objects: &[Object], kind: &str, entry: &Value) -> Vec<Object> {
    let referents = worker_class(objects, kind, entry).map(references::within).unwrap_or_default();
    objects.iter().filter(|object| referents.contains(&Reference::to(object))).cloned().collect()
}

/// The entry called `name`, or else the first.
pub fn model(objects: &[Object], name: &str) -> Option<Model> {
    let cluster = &objects[cluster(objects)?];
    let mut entries = capi::POOL_KINDS.into_iter().flat_map(|(kind, list, _)| {
        cluster.items(&format!("/spec/topology/workers/{list}")).iter().map(move |entry| (kind, entry))
    });
    let (kind, entry) = entries.clone().find(|(_, entry)| entry["name"] == name).or_else(|| entries.next())?;
    let variables = cluster.items("/spec/topology/variables").to_vec();
    Some(Model { head: entry.clone().into(), kind, parts: templates(objects, kind, entry), variables })
}

pub fn remove_pools(objects: &mut [Object]) {
    cluster(objects).and_then(|index| objects[index].remove("/spec/topology", "workers"));
}

pub fn remove_pool(objects: &mut [Object], Model { head, kind, .. }: &Model) {
    let Some(index) = cluster(objects) else { return };
    entries(&mut objects[index], kind).retain(|entry| entry["name"] != head["name"]);
}

fn entries<'a>(cluster: &'a mut Object, kind: &str) -> &'a mut Vec<Value> {
    references::list(references::place(cluster.value_mut(), &format!("/spec/topology/workers/{}", list_of(kind))))
}

/// A pool's own variables become overrides. One whose templates differ from the class's gets a worker class too.
pub fn add_pools(objects: &mut Vec<Object>, made: Vec<(Model, Share, bool)>) {
    let Some(index) = cluster(objects) else { return };
    for (Model { head: mut entry, kind, mut parts, variables }, share, keeps_names) in made {
        if !keeps_names {
            entry.set(&["name"], share.name.as_str());
        }
        share.write(&mut entry, kind, "", "");
        for variable in variables
            .into_iter()
            .filter(|variable| !objects[index].items("/spec/topology/variables").contains(variable))
        {
            let overrides = references::list(references::place(entry.value_mut(), "/variables/overrides"));
            overrides.retain(|known| known["name"] != variable["name"]);
            overrides.push(variable);
        }
        if parts != templates(objects, kind, &entry)
            && let Some((class, mut worker)) =
                class::position(objects).zip(worker_class(objects, kind, &entry).cloned())
        {
            for part in &mut parts {
                let name = format!("{}-{}", part.name(), share.name);
                Reference::to(part).redirect(&mut worker, &name);
                part.rename(&name);
            }
            worker["class"] = json!(format!("{}-{}", entry.text("/class"), share.name));
            let model = std::mem::replace(references::place(entry.value_mut(), "/class"), worker["class"].clone());
            class::add_worker(&mut objects[class], list_of(kind), worker, &model);
            objects.extend(parts);
        }
        entries(&mut objects[index], kind).push(Value::clone(&entry));
    }
}

/// Core would hold an entry to its `replicas`, against the autoscaler.
pub fn release_autoscaled(cluster: &mut Object) {
    for (_, list, _) in capi::POOL_KINDS {
        let entries = cluster.items_mut(&format!("/spec/topology/workers/{list}")).iter_mut();
        entries
            .filter(|entry| capi::is_autoscaled(entry))
            .filter_map(Value::as_object_mut)
            .for_each(|entry| drop(entry.remove("replicas")));
    }
}
