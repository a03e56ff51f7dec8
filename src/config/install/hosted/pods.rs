//! The keys of `controlPlane.hosted` that go into its pods as they are. The API server checks them before the first write.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Pairs, mapping, mappings, pairs};
use crate::config::reader::{Field, Section};

const RESERVED_PREFIX: &str = "ctl.cluster.x-k8s.io/";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pods {
    pub labels: Pairs,
    pub annotations: Pairs,
    pub node_selector: Pairs,
    pub tolerations: Vec<Value>,
    pub affinity: Option<Value>,
    pub topology_spread_constraints: Vec<Value>,
    pub extra_volumes: Vec<Value>,
}

pub fn read(top: &Section<'_>) -> Pods {
    let metadata = top.get("podMetadata").map(Field::section);
    let of_metadata = |key| {
        let Some(metadata) = &metadata else { return Pairs::new() };
        for (_, field) in metadata.entries(key).iter().filter(|(name, _)| name.starts_with(RESERVED_PREFIX)) {
            field.problem("ctl sets the keys with this prefix; remove it");
        }
        pairs(metadata, key)
    };
    Pods {
        labels: of_metadata("labels"),
        annotations: of_metadata("annotations"),
        node_selector: pairs(top, "nodeSelector"),
        tolerations: mappings(top, "tolerations"),
        affinity: top.get("affinity").and_then(mapping),
        topology_spread_constraints: mappings(top, "topologySpreadConstraints"),
        extra_volumes: mappings(top, "extraVolumes"),
    }
}

/// A container's mounts, each of which must name an extra volume.
pub fn mounts(component: &Section<'_>, pods: &Pods) -> Vec<Value> {
    let mount = |field: &Field<'_>| {
        let mount = mapping(field)?;
        let is_known = pods.extra_volumes.iter().any(|volume| volume["name"] == mount["name"]);
        field.check(
            is_known.then_some(mount).ok_or("its `name` is that of no volume in controlPlane.hosted.extraVolumes"),
        )
    };
    component.items("extraVolumeMounts").iter().filter_map(mount).collect()
}
