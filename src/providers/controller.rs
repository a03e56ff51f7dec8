//! A provider's main controller among the objects of its release, and a user's changes to it.

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Container;
use serde_json::{Value, json};

use crate::{
    config::{file::merge_values, provider::Customization},
    manifest::{Object, references},
    secrets,
};

/// The controller itself, as against a metrics proxy beside it.
pub fn container(deployment: &Object) -> Result<Container> {
    let containers = deployment.pod_spec()?.containers.into_iter();
    let main = containers.min_by_key(|container| (container.name != "manager", container.name == "kube-rbac-proxy"));
    main.with_context(|| format!("{} has no container", deployment.id()))
}

/// The place of its Deployment, as against that of another project's operator.
pub fn position(release: &[Object]) -> Option<usize> {
    let is_helper = |deployment: &Object| {
        !container(deployment).is_ok_and(|main| main.name == "manager") || deployment.name().contains("operator")
    };
    let deployments = release.iter().enumerate().filter(|(_, object)| object.is("apps", "Deployment"));
    deployments.min_by_key(|(_, deployment)| is_helper(deployment)).map(|(index, _)| index)
}

/// Kubernetes would take `$(NAME)` for a variable, and `$$` for one dollar.
fn literal(text: &str) -> String {
    let escaped = text.replace('$', "$$");
    if secrets::is_in(text) {
        secrets::mark(&escaped);
    }
    escaped
}

pub fn customize(release: &mut [Object], customization: &Customization) -> Result<()> {
    if customization.is_empty() {
        return Ok(());
    }
    let index = position(release).context("its release has no Deployment for `args`, `env` or `patches`")?;
    let deployment = &mut release[index];
    let id = deployment.id();
    let name = container(deployment)?.name;
    let mut containers = deployment.items_mut("/spec/template/spec/containers").iter_mut();
    let main = containers.find(|it| it["name"] == name).context("its container has no name")?;

    // Of a flag that is given twice the later one counts, and feature gates add up.
    for argument in &customization.args {
        references::list(references::place(main, "/args")).push(literal(argument).into());
    }
    for (name, value) in &customization.env {
        if secrets::is_sensitive_name(name) {
            secrets::mark(value);
        }
        let variables = references::list(references::place(main, "/env"));
        variables.retain(|variable| variable["name"] != *name);
        variables.push(json!({"name": name, "value": literal(value)}));
    }
    for (number, patch) in customization.patches.iter().enumerate() {
        apply(patch, deployment.value_mut()).with_context(|| format!("patches[{number}] does not fit {id}"))?;
    }
    ensure!(deployment.id() == id, "a patch cannot rename {id}");
    container(deployment).map(drop).context("after its patches")
}

fn apply(patch: &Value, deployment: &mut Value) -> Result<()> {
    if patch.is_array() {
        json_patch::patch(deployment, &serde_json::from_value::<json_patch::Patch>(patch.clone())?)?;
    } else {
        *deployment = merge_values(deployment, patch)?;
    }
    Ok(())
}

#[cfg(test)]
#[test]
fn only_the_main_container_changes_and_a_value_stays_text() {
    let deployment = |name: &str| {
        let containers =
            "[{name: kube-rbac-proxy}, {name: manager, image: i, args: [--a], env: [{name: A, value: old}]}]";
        format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}}}, spec: {{selector: {{}}, template: {{spec: {{containers: {containers}}}}}}}}}"
        )
    };
    let before = crate::manifest::parse(&[deployment("operator"), deployment("main")].join("\n---\n")).unwrap();
    let customized = |text: &str| {
        let mut release = before.clone();
        customize(&mut release, &crate::yaml::from_str(text).unwrap()).map(|()| release)
    };

    let after = customized(
        "{args: [--b], env: {A: $(B)}, patches: [{spec: {template: {spec: {containers: [{name: manager, tty: true}]}}}},
          [{op: add, path: /spec/replicas, value: 2}]]}",
    )
    .unwrap();
    let env = json!([{"name": "A", "value": "$$(B)"}]);
    let main = json!({"name": "manager", "image": "i", "args": ["--a", "--b"], "env": env, "tty": true});
    assert_eq!(after[1].items("/spec/template/spec/containers"), [json!({"name": "kube-rbac-proxy"}), main]);
    assert!(after[0] == before[0] && after[1]["spec"]["replicas"] == 2);
    assert!(customized("patches: [{metadata: {name: other}}]").is_err());
    assert!(customized("patches: [[{op: remove, path: /absent}]]").is_err());
}
