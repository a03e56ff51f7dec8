//! Which objects a move takes, in what order, and which of them also stay behind. Pure.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    capi, hosted,
    manifest::{Object, ObjectId, group_of, references},
};

const MOVE_HIERARCHY: &str = "clusterctl.cluster.x-k8s.io/move-hierarchy";
const CLUSTER_SECRETS: [&str; 6] = ["kubeconfig", "ca", "etcd", "sa", "proxy", "apiserver-etcd-client"];

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub object: Object,
    /// Copied but not deleted, since what stays may use it too.
    pub is_shared: bool,
}

/// An object's owners are all in earlier waves.
pub struct Graph {
    pub waves: Vec<Vec<Item>>,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub namespace: &'a str,
    /// Set if only this cluster moves.
    pub only: Option<&'a str>,
    /// The namespace's Clusters that do not move.
    pub staying: HashSet<String>,
    pub crds: &'a [Object],
    /// What the records of its clusters own.
    pub owned: HashSet<ObjectId>,
    /// What its clusters need and do not own.
    pub borrowed: HashSet<ObjectId>,
    /// What other clusters use.
    pub lent: HashSet<ObjectId>,
}

impl Scope<'_> {
    pub fn stays(&self, cluster: &str) -> bool {
        self.staying.contains(cluster) || self.only.is_some_and(|name| name != cluster)
    }
}

/// The cluster that an object says it is part of.
pub fn cluster_of(object: &Object) -> Option<&str> {
    if object.is(capi::GROUP, "Cluster") { Some(object.name()) } else { object.label(capi::CLUSTER_NAME) }
}

/// For each object, whether it is part of a cluster that `picks`, by its own word or through its owners.
pub fn parts_of(objects: &[Object], picks: impl Fn(&str, &str) -> bool) -> Vec<bool> {
    let is_root = |object: &Object| cluster_of(object).is_some_and(|name| picks(object.namespace(), name));
    with_descendants(objects.iter().map(is_root).collect(), &owners(objects))
}

/// Providers name their Secrets in fields of every shape, so any text in a spec counts as a name.
fn names_in(object: &Object) -> HashSet<String> {
    let mut names = HashSet::new();
    references::visit(&mut object["spec"].clone(), &mut |value| names.extend(value.as_str().map(str::to_owned)));
    names
}

/// Marks all that a marked object names, and so on from there.
fn with_named(mut marked: Vec<bool>, objects: &[Object]) -> Vec<bool> {
    let mut unread = Vec::from_iter((0..objects.len()).filter(|at| marked[*at]));
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    objects.iter().enumerate().for_each(|(at, object)| by_name.entry(object.name()).or_default().push(at));
    while let Some(user) = unread.pop().map(|at| &objects[at]) {
        let names = names_in(user);
        let references = references::within(&user["spec"]);
        for &at in names.iter().filter_map(|name| by_name.get(name.as_str())).flatten() {
            let other = &objects[at];
            let is_near = user.namespace().is_empty() || ["", user.namespace()].contains(&other.namespace());
            let is_named = if other.group().is_empty() {
                is_near || names.contains(other.namespace())
            } else {
                is_near && references.iter().any(|reference| reference.names(other))
            };
            if is_named && !marked[at] && !other.is_deleting() {
                marked[at] = true;
                unread.push(at);
            }
        }
    }
    marked
}

/// For each object, the positions of its owners: by reference, and those that its name or spec implies.
fn owners(objects: &[Object]) -> Vec<Vec<usize>> {
    let by_uid: HashMap<&str, usize> = objects.iter().map(Object::uid).zip(0..).collect();
    let by_id: HashMap<ObjectId, usize> = objects.iter().map(Object::id).zip(0..).collect();
    let of = |object: &Object| {
        let references = Vec::from_iter(object.owners());
        let implied = match object.kind() {
            "Secret" if references.is_empty() => CLUSTER_SECRETS
                .iter()
                .filter_map(|purpose| object.name().strip_suffix(purpose)?.strip_suffix('-'))
                .collect(),
            "ClusterResourceSetBinding" => vec![object.text("/spec/clusterName")],
            _ => Vec::new(),
        };
        let implied = implied.into_iter().map(|name| capi::cluster_id(object.namespace(), name));
        let implied = implied.filter_map(|cluster| by_id.get(&cluster).or(by_id.get(&hosted::id_for(&cluster))));
        references.iter().filter_map(|reference| by_uid.get(reference.uid.as_str())).chain(implied).copied().collect()
    };
    objects.iter().map(of).collect()
}

/// Marks all that descends from what is marked.
fn with_descendants(mut marked: Vec<bool>, owners: &[Vec<usize>]) -> Vec<bool> {
    loop {
        let found: Vec<usize> =
            (0..marked.len()).filter(|at| !marked[*at] && owners[*at].iter().any(|owner| marked[*owner])).collect();
        if found.is_empty() {
            return marked;
        }
        found.into_iter().for_each(|at| marked[at] = true);
    }
}

impl Graph {
    pub fn select(objects: Vec<Object>, scope: &Scope<'_>) -> Result<Self> {
        let is_here = |object: &Object| object.namespace() == scope.namespace;
        let (objects, common) = Self::without_staying(objects, scope);
        let owners = owners(&objects);
        let is_labelled = |object: &Object, label| {
            let counts = is_here(object) || object.namespace().is_empty() || object.is("", "Secret");
            counts
                && (object.label(label).is_some()
                    || scope.crds.iter().any(|crd| crd.label(label).is_some() && crd.defines(object)))
        };
        let used: HashSet<ObjectId> =
            objects.iter().filter(|object| is_here(object)).filter_map(capi::class_of).collect();
        let is_root = |object: &Object| {
            let by_kind = is_here(object)
                && matches!(object.kind(), "Cluster" | "ClusterClass" | "ClusterResourceSet")
                && (scope.only.is_none() || object.kind() != "ClusterClass")
                && object.group().ends_with(capi::GROUP);
            by_kind
                || used.contains(&object.id())
                || scope.owned.contains(&object.id())
                || is_labelled(object, MOVE_HIERARCHY)
        };
        let moves = with_descendants(objects.iter().map(is_root).collect(), &owners);
        let is_shared_root =
            |object: &Object| is_root(object) && (!is_here(object) || scope.lent.contains(&object.id()));
        let shared = with_descendants(objects.iter().map(is_shared_root).collect(), &owners);
        let is_taken = |at: usize| moves[at] || is_labelled(&objects[at], capi::MOVE);
        let is_needed = |at: usize| is_taken(at) || scope.borrowed.contains(&objects[at].id());
        let needed = with_named((0..objects.len()).map(is_needed).collect(), &objects);
        let item = |at: usize| {
            let is_shared = shared[at] || common[at] || !is_here(&objects[at]) || !is_taken(at);
            Item { object: objects[at].clone(), is_shared }
        };
        Self::order((0..objects.len()).filter(|at| needed[*at]).map(item).collect())
    }

    /// Drops what only the clusters that stay have, and says of the rest whether those may use it too.
    fn without_staying(objects: Vec<Object>, scope: &Scope<'_>) -> (Vec<Object>, Vec<bool>) {
        if scope.only.is_none() && scope.staying.is_empty() {
            let common = vec![false; objects.len()];
            return (objects, common);
        }
        let ours = parts_of(&objects, |namespace, name| namespace == scope.namespace && !scope.stays(name));
        let theirs = parts_of(&objects, |namespace, name| namespace == scope.namespace && scope.stays(name));
        let named_by_ours = with_named(ours.clone(), &objects);
        let named_by_theirs = with_named(theirs.clone(), &objects);
        let has_cluster = objects
            .iter()
            .filter_map(hosted::cluster_behind)
            .any(|cluster| cluster.namespace == scope.namespace && !scope.stays(&cluster.name));
        let sort = |(at, object): (usize, Object)| {
            let id = object.id();
            let is_ours = ours[at] || scope.owned.contains(&id);
            let is_needed = is_ours || named_by_ours[at] || scope.borrowed.contains(&id) || has_cluster && !theirs[at];
            is_needed.then_some((object, !is_ours || named_by_theirs[at]))
        };
        objects.into_iter().enumerate().filter_map(sort).unzip()
    }

    pub fn order(items: Vec<Item>) -> Result<Self> {
        let objects: Vec<Object> = items.iter().map(|item| item.object.clone()).collect();
        let mut before = owners(&objects);
        let crds = Vec::from_iter((0..objects.len()).filter(|at| objects[*at].is_crd()));
        for (object, earlier) in objects.iter().zip(&mut before) {
            earlier.extend(crds.iter().find(|at| objects[**at].defines(object)));
            earlier
                .extend(capi::class_of(object).and_then(|class| objects.iter().position(|other| other.id() == class)));
        }
        let mut waiting = items.into_iter().enumerate().collect::<Vec<_>>();
        let mut placed = HashSet::new();
        let mut waves = Vec::new();
        while let Some((_, stuck)) = waiting.first() {
            let stuck = stuck.object.id();
            let (positions, wave): (Vec<usize>, Vec<Item>) =
                waiting.extract_if(.., |(at, _)| before[*at].iter().all(|owner| placed.contains(owner))).unzip();
            ensure!(!wave.is_empty(), "the owners of {stuck} form a cycle; remove one of their references");
            placed.extend(positions);
            waves.push(wave);
        }
        Ok(Self { waves })
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.waves.iter().flatten()
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.items().map(|item| &item.object)
    }

    pub fn clusters(&self) -> Vec<ObjectId> {
        BTreeSet::from_iter(self.objects().filter_map(hosted::cluster_behind)).into_iter().collect()
    }

    /// What the source loses.
    pub fn leaving(&self) -> impl Iterator<Item = &Object> {
        self.items().filter(|item| !item.is_shared).map(|item| &item.object)
    }

    /// What these objects name in another namespace, which a move does not look into, each after the one that names it.
    pub fn distant_references(&self) -> BTreeSet<(ObjectId, ObjectId)> {
        let mut found = BTreeSet::new();
        for user in self.objects().filter(|object| object.group().ends_with(capi::GROUP)) {
            references::visit(&mut user["spec"].clone(), &mut |value| {
                if let Some((namespace, name)) = value["namespace"].as_str().zip(value["name"].as_str())
                    && !namespace.is_empty()
                    && namespace != user.namespace()
                    && !self.objects().any(|other| (other.namespace(), other.name()) == (namespace, name))
                {
                    // Only a reference to a Secret leaves out the kind.
                    let kind = value["kind"].as_str().unwrap_or("Secret");
                    let group = value["apiGroup"].as_str().or(value["apiVersion"].as_str().map(group_of));
                    found.insert((user.id(), ObjectId::new(group.unwrap_or_default(), kind, namespace, name)));
                }
            });
        }
        found
    }

    /// The Clusters and ClusterClasses, whose controllers must rest while their objects are copied.
    pub fn pausable(&self) -> impl Iterator<Item = &Object> {
        self.objects().filter(|object| object.is(capi::GROUP, "Cluster") || object.is(capi::GROUP, "ClusterClass"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(kind: &str, namespace: &str, name: &str, owners: &[&str]) -> Object {
        let mut object =
            Object::new(if kind == "Secret" { "v1" } else { "cluster.x-k8s.io/v1beta2" }, kind, namespace, name);
        object.set(&["metadata", "uid"], name);
        object.set(&["metadata", "ownerReferences"], Vec::from_iter(owners.iter().map(|uid| json!({"uid": uid}))));
        object
    }

    #[test]
    fn one_cluster_takes_its_own_and_copies_what_another_uses_too() {
        let mut pool = object("MachineDeployment", "a", "other-pool", &["other"]);
        pool.set(&["spec", "ref"], json!({"apiGroup": capi::GROUP, "kind": "Template", "name": "named"}));
        let mut resource_set = object("ClusterResourceSet", "a", "set", &[]);
        resource_set.set(&["apiVersion"], "addons.cluster.x-k8s.io/v1beta2");
        let objects = vec![
            object("Cluster", "a", "demo", &[]),
            object("Cluster", "a", "other", &[]),
            object("ClusterClass", "a", "unused", &[]),
            object("Secret", "a", "other-ca", &[]),
            object("Template", "a", "own", &["demo"]),
            object("Template", "a", "of-both", &["demo", "other"]),
            object("Template", "a", "named", &["demo"]),
            object("Binding", "a", "binding", &["demo", "set"]),
            object("Binding", "a", "other-binding", &["other", "set"]),
            pool,
            resource_set,
        ];
        let scope = Scope { namespace: "a", only: Some("demo"), ..Scope::default() };
        let graph = Graph::select(objects, &scope).unwrap();
        let shown =
            graph.items().map(|item| format!("{}{}", item.object.name(), if item.is_shared { "*" } else { "" }));
        assert_eq!(Vec::from_iter(shown), ["demo", "set*", "own", "of-both*", "named*", "binding"]);
    }

    #[test]
    fn owners_come_first_and_what_others_may_use_is_shared() {
        let mut cluster = object("Cluster", "a", "demo", &[]);
        cluster.set(&["spec", "topology", "classRef"], json!({"name": "class", "namespace": "b"}));
        let mut identity = object("Identity", "", "identity", &[]);
        identity.set_label(MOVE_HIERARCHY, "");
        let mut machine = object("Machine", "a", "machine", &["demo", "unknown"]);
        machine.set(&["spec", "credentials"], "named");
        let objects = vec![
            machine,
            object("Secret", "a", "named", &[]),
            object("Secret", "a", "recorded", &[]),
            object("Secret", "a", "demo-apiserver-etcd-client", &[]),
            object("Secret", "a", "unrelated", &[]),
            object("Secret", "provider", "key", &["identity"]),
            object("ClusterClass", "b", "class", &[]),
            object("Cluster", "b", "neighbour", &[]),
            cluster,
            identity,
        ];
        let scope = Scope { namespace: "a", owned: [ObjectId::secret("a", "recorded")].into(), ..Scope::default() };
        let graph = Graph::select(objects, &scope).unwrap();
        let show = |item: &Item| format!("{}{}", item.object.name(), if item.is_shared { "*" } else { "" });
        let waves: Vec<Vec<String>> = graph.waves.iter().map(|wave| wave.iter().map(show).collect()).collect();
        assert_eq!(waves[0], ["named*", "recorded", "class*", "identity*"]);
        assert_eq!(waves[1..], [["key*", "demo"], ["machine", "demo-apiserver-etcd-client"]]);
    }
}
