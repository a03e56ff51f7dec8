//! The logs of the controllers, whether they run as pods or as processes.

use std::collections::BTreeSet;

use futures::future::join_all;
use k8s_openapi::api::core::v1::PodStatus;

use super::Diagnostics;
use crate::{
    k8s::Query,
    management::{Plane, assets::Assets},
    manifest::Object,
    process,
    providers::PROVIDER_LABEL,
    secrets,
};

const MOST_BYTES: u64 = 4 << 20;
const MOST_LINES: usize = 5000;
const LONGEST_QUOTE: usize = 500;

pub struct Log {
    pub name: String,
    pub text: String,
}

pub fn of_directory(assets: &Assets) -> Vec<Log> {
    let listed = |folder| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let files =
        listed(assets.plane()).chain(listed(assets.local()).flat_map(listed)).chain([assets.root.join("ctl.log")]);
    let logs = files.collect::<BTreeSet<_>>().into_iter().filter_map(|file| {
        let name = file.strip_prefix(&assets.root).ok()?.to_str()?.trim_start_matches("plane/");
        let name = name
            .strip_suffix(".log")
            .map(str::to_owned)
            .or_else(|| Some(format!("{}.previous", name.strip_suffix(".log.1")?)))?;
        Some(Log { name, text: process::tail(&file, MOST_BYTES).ok()? })
    });
    logs.collect()
}

pub async fn of_pods(plane: &Plane, diagnostics: &Diagnostics) -> Vec<Log> {
    let (client, query) = match plane.isolated() {
        Some(isolated) => (&isolated.host, isolated.copies("", "Pod")),
        None => (&plane.client, Query::all("", "Pod").with_label(PROVIDER_LABEL)),
    };
    let pods: Vec<Object> = diagnostics.attempt("the providers' pods", client.list(&query)).await;
    let mut runs = Vec::new();
    for pod in &pods {
        for container in pod.status::<PodStatus>().container_statuses.into_iter().flatten() {
            runs.push((pod, container.name.clone(), false));
            runs.extend((container.restart_count > 0).then_some((pod, container.name, true)));
        }
    }
    let reads = runs.iter().map(async |&(pod, ref container, is_previous)| {
        let name = format!("{}.{container}{}", pod.name(), if is_previous { ".previous" } else { "" });
        let options = format!("container={container}&previous={is_previous}&tailLines={MOST_LINES}");
        let path = format!("/api/v1/namespaces/{}/pods/{}/log?{options}", pod.namespace(), pod.name());
        Log { text: diagnostics.attempt(&format!("the log of {name}"), client.text(&path)).await, name }
    });
    join_all(reads).await
}

impl Log {
    /// The last error about any of these objects, each given as `namespace/name`.
    pub fn last_error(&self, objects: &BTreeSet<String>) -> Option<String> {
        if self.name == "ctl" || self.name.starts_with("kube-") || self.name.ends_with(".previous") {
            return None;
        }
        let is_about_one = |line: &str| {
            objects.iter().filter_map(|id| Some((id, id.split_once('/')?))).any(|(id, (namespace, name))| {
                let has = |key: &str, value: &str| {
                    [format!(r#""{key}":"{value}""#), format!(r#""{key}": "{value}""#)]
                        .iter()
                        .any(|field| line.contains(field))
                };
                line.contains(&format!("\"{id}\"")) || has("name", name) && has("namespace", namespace)
            })
        };
        let error = self.text.lines().rev().filter(|line| is_about_one(line)).find_map(error_in)?;
        let error = secrets::scrub(&error);
        let end = error.char_indices().nth(LONGEST_QUOTE).map(|(end, _)| end);
        Some(end.map_or(error.clone(), |end| format!("{}…", &error[..end])))
    }
}

/// What a line says went wrong, in klog's text or in the JSON of klog or zap.
fn error_in(line: &str) -> Option<String> {
    let is_klog_error =
        line.strip_prefix('E').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    let markers = [r#""level":"error""#, r#""level":"ERROR""#, "\tERROR\t", r#""err":"#];
    if !is_klog_error && !markers.iter().any(|marker| line.contains(marker)) {
        return None;
    }
    let quoted = [" err=", " panic=", r#""err":"#, r#""error":"#]
        .iter()
        .find_map(|key| serde_json::Deserializer::from_str(line.split_once(key)?.1).into_iter::<String>().next()?.ok());
    Some(quoted.unwrap_or_else(|| line.split_once("] ").map_or(line, |(_, rest)| rest).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_error_about_the_object_is_found_in_each_log_format() {
        let lines = [
            r#"E1225 10:00:00.1 1 controller.go:3] "Reconciler error" err="no \"quota\"" DevCluster="ns/demo" name="demo""#,
            r#"{"ts":1,"msg":"Reconciler error","DevCluster":{"name":"demo","namespace":"ns"},"err":"no \"quota\""}"#,
            "2026-01-01T00:00:00Z\tERROR\tReconciler error\t{\"namespace\": \"ns\", \"name\": \"demo\", \"error\": \"no \\\"quota\\\"\"}",
        ];
        for line in lines {
            let others = "I1225 10:00:01.1 1 x.go:1] \"Waiting\" DevCluster=\"ns/demo\"\nE1225 10:00:02.1 1 x.go:1] err=\"b\" DevCluster=\"ns/demo-2\"";
            let log =
                Log { name: "provider".into(), text: format!("{}\n{line}\n{others}", line.replace("quota", "older")) };
            assert_eq!(log.last_error(&["ns/demo".into()].into()).as_deref(), Some(r#"no "quota""#), "{line}");
        }
    }
}
