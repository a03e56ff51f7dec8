//! Where each field of a `spec` went.

use super::fields::Fields;

pub fn cluster(spec: &mut Fields<'_>) {
    spec.by_group("controlPlaneRef");
    spec.by_group("infrastructureRef");
    if let Some(port) = spec.take("controlPlaneEndpoint.port").filter(|port| *port != 0) {
        spec.put("controlPlaneEndpoint.port", port);
    }
    spec.within("topology", |topology| {
        topology.rename("class", "classRef.name");
        topology.rename("classNamespace", "classRef.namespace");
        topology.lose("rolloutAfter");
        topology.within("variables", |variable| variable.lose("definitionFrom"));
        for part in PARTS {
            topology.within(part, |part| {
                part.within("variables.overrides", |variable| variable.lose("definitionFrom"));
                machines_of_topology(part);
            });
        }
    });
}

/// Those of a topology and of its class that make machines.
const PARTS: [&str; 3] = ["controlPlane", "workers.machineDeployments", "workers.machinePools"];

pub fn class(spec: &mut Fields<'_>) {
    spec.template("infrastructure.ref", "infrastructure.templateRef");
    spec.rename("infrastructureNamingStrategy", "infrastructure.naming");
    spec.template("controlPlane.ref", "controlPlane.templateRef");
    spec.template("controlPlane.machineInfrastructure.ref", "controlPlane.machineInfrastructure.templateRef");
    for part in PARTS {
        spec.within(part, |part| {
            part.rename("namingStrategy", "naming");
            part.rename("template.metadata", "metadata");
            part.template("template.bootstrap.ref", "bootstrap.templateRef");
            part.template("template.infrastructure.ref", "infrastructure.templateRef");
            machines_of_topology(part);
        });
    }
    spec.within("variables", |variable| {
        variable.rename("metadata", "deprecatedV1Beta1Metadata");
        // v1beta2 does not let this be left out.
        let is_required = variable.take("required").unwrap_or(false.into());
        variable.put("required", is_required);
    });
    spec.within("patches", |patch| {
        patch.rename("external.generateExtension", "external.generatePatchesExtension");
        patch.rename("external.validateExtension", "external.validateTopologyExtension");
    });
}

fn machines_of_topology(part: &mut Fields<'_>) {
    deletion(part);
    part.within("machineHealthCheck", |check| {
        check.rename("enable", "enabled");
        health_check(check);
    });
    part.rename("machineHealthCheck", "healthCheck");
    strategy(part, "healthCheck.remediation.maxInFlight");
}

fn strategy(spec: &mut Fields<'_>, max_in_flight: &str) {
    spec.rename("strategy.rollingUpdate.deletePolicy", "deletion.order");
    spec.rename("strategy.remediation.maxInFlight", max_in_flight);
    spec.rename("strategy", "rollout.strategy");
}

fn deletion(spec: &mut Fields<'_>) {
    for timeout in ["nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout"] {
        spec.in_seconds(timeout, &format!("deletion.{timeout}Seconds"));
    }
}

pub fn health_check(spec: &mut Fields<'_>) {
    for (from, to) in [
        ("unhealthyConditions", "checks.unhealthyNodeConditions"),
        ("unhealthyMachineConditions", "checks.unhealthyMachineConditions"),
    ] {
        spec.within(from, |condition| condition.in_seconds("timeout", "timeoutSeconds"));
        spec.rename(from, to);
    }
    spec.in_seconds("nodeStartupTimeout", "checks.nodeStartupTimeoutSeconds");
    spec.rename("maxUnhealthy", "remediation.triggerIf.unhealthyLessThanOrEqualTo");
    spec.rename("unhealthyRange", "remediation.triggerIf.unhealthyInRange");
    spec.template("remediationTemplate", "remediation.templateRef");
}

pub fn machine(spec: &mut Fields<'_>) {
    spec.by_group("bootstrap.configRef");
    spec.by_group("infrastructureRef");
    deletion(spec);
}

pub fn pool(spec: &mut Fields<'_>) {
    spec.within("template.spec", machine);
    spec.rename("minReadySeconds", "template.spec.minReadySeconds");
}

pub fn set(spec: &mut Fields<'_>) {
    pool(spec);
    spec.rename("deletePolicy", "deletion.order");
    spec.rename("machineNamingStrategy", "machineNaming");
}

pub fn deployment(spec: &mut Fields<'_>) {
    set(spec);
    strategy(spec, "remediation.maxInFlight");
    spec.rename("rolloutAfter", "rollout.after");
    spec.lose("progressDeadlineSeconds");
    spec.lose("revisionHistoryLimit");
}
