//! From core's v1beta1 to v1beta2, with the results of core's own conversion webhook.

mod fields;
mod spec;
mod status;

use anyhow::{Result, bail};

use self::fields::Fields;
use crate::manifest::Object;

pub const FROM: &str = "cluster.x-k8s.io/v1beta1";
pub const TO: &str = "cluster.x-k8s.io/v1beta2";

/// Returns what v1beta2 cannot say, and so is lost or changes its meaning.
pub fn to_v1beta2(object: &mut Object) -> Result<Vec<String>> {
    let kind = object.kind().to_owned();
    let namespace = object.namespace().to_owned();
    let convert = match kind.as_str() {
        "Cluster" => spec::cluster,
        "ClusterClass" => spec::class,
        "Machine" => spec::machine,
        "MachineDeployment" => spec::deployment,
        "MachineDrainRule" => |_: &mut Fields<'_>| {},
        "MachineHealthCheck" => spec::health_check,
        "MachinePool" => spec::pool,
        "MachineSet" => spec::set,
        _ => bail!("kind: {TO} has no such kind; check its spelling and its apiVersion"),
    };
    let mut findings = fields::Findings { namespace, ..Default::default() };
    let mut root = Fields::new(object.value_mut(), &mut findings);
    root.within("spec", convert);
    root.within("status", |fields| status::convert(&kind, fields));
    root.drop_empty("spec");
    root.drop_empty("status");
    if let Some(problem) = findings.problems.first() {
        bail!("{problem}");
    }
    object.set(&["apiVersion"], TO);
    Ok(findings.losses)
}
