//! The logs of the controllers, whether they run as pods or as processes.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::fs::MetadataExt,
};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::PodStatus;

use super::{Management, background::BackgroundPlane};
use crate::{
    k8s::{ApiError, Client, Query},
    management::{Plane, assets::Assets},
    process,
    providers::PROVIDER_LABEL,
    secrets,
};

const MOST_BYTES: u64 = 4 << 20;

const LONGEST_QUOTE: usize = 500;

pub struct Log {
    pub name: String,
    pub text: String,
}

/// The moment at which a run began, and how far the embedded plane's logs had come by then.
pub struct Start {
    time: Timestamp,
    /// By inode, as a program that starts anew gets a new file.
    lengths: BTreeMap<u64, u64>,
}

impl Start {
    pub fn now(assets: &Assets) -> Self {
        let files =
            std::fs::read_dir(assets.plane()).into_iter().flatten().flatten().filter_map(|it| it.metadata().ok());
        // An inode may be used again once its file has gone.
        let lengths = if BackgroundPlane::of(&assets.plane()).is_running() {
            files.map(|it| (it.ino(), it.len())).collect()
        } else {
            BTreeMap::new()
        };
        Self { time: Timestamp::now(), lengths }
    }

    /// What the providers have logged since.
    pub async fn logs_since(&self, management: &Management) -> Vec<Log> {
        let mut logs = Vec::new();
        for file in std::fs::read_dir(management.assets.plane()).into_iter().flatten().flatten() {
            let Some(name) = file.file_name().to_string_lossy().strip_suffix(".log").map(str::to_owned) else {
                continue;
            };
            let new = file.metadata().map(|it| it.len().saturating_sub(*self.lengths.get(&it.ino()).unwrap_or(&0)));
            logs.extend(
                new.and_then(|new| process::tail(&file.path(), new.min(MOST_BYTES))).map(|text| Log { name, text }),
            );
        }
        if management.kind.always_runs() {
            let seconds = self.time.duration_until(Timestamp::now()).as_secs().max(0) + 1;
            for log in of_pods(&management.plane).await.unwrap_or_default() {
                let text = log.client.text(&format!("{}&sinceSeconds={seconds}&tailLines=5000", log.path)).await;
                logs.extend(text.map(|text| Log { name: log.name, text }));
            }
        }
        logs
    }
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

/// One run of one container of a provider's pod.
pub struct PodLog<'a> {
    pub name: String,
    pub provider: String,
    client: &'a Client,
    path: String,
}

pub async fn of_pods(plane: &Plane) -> Result<Vec<PodLog<'_>>, ApiError> {
    let (client, query) = match plane.isolated() {
        Some(isolated) => (&isolated.host, isolated.copies("", "Pod")),
        None => (&plane.client, Query::all("", "Pod").with_label(PROVIDER_LABEL)),
    };
    let mut logs = Vec::new();
    for pod in client.list(&query).await? {
        for container in pod.status::<PodStatus>().container_statuses.into_iter().flatten() {
            for is_previous in [false, true].into_iter().filter(|previous| !previous || container.restart_count > 0) {
                let options = format!("container={}&previous={is_previous}", container.name);
                logs.push(PodLog {
                    name: format!("{}.{}{}", pod.name(), container.name, if is_previous { ".previous" } else { "" }),
                    provider: pod.label(PROVIDER_LABEL).unwrap_or_default().into(),
                    client,
                    path: format!("/api/v1/namespaces/{}/pods/{}/log?{options}", pod.namespace(), pod.name()),
                });
            }
        }
    }
    Ok(logs)
}

impl PodLog<'_> {
    pub async fn tail(&self, lines: usize) -> Result<String, ApiError> {
        self.client.text(&format!("{}&tailLines={lines}", self.path)).await
    }
}

/// The end of what one provider's controllers have logged.
pub async fn of_provider(management: &Management, label: &str) -> Result<Vec<Log>, ApiError> {
    const LINES: usize = 200;
    if management.runs_providers {
        let text = process::tail(&management.assets.plane().join(format!("{label}.log")), 1 << 16).unwrap_or_default();
        return Ok(vec![Log { name: label.into(), text }]);
    }
    let mut logs = Vec::new();
    for log in of_pods(&management.plane).await?.into_iter().filter(|log| log.provider == label) {
        logs.push(Log { text: log.tail(LINES).await?, name: log.name });
    }
    Ok(logs)
}

impl Log {
    /// The last error about any of these objects, each given as `namespace/name`.
    pub fn last_error(&self, objects: &BTreeSet<String>) -> Option<String> {
        self.errors(objects).next().map(|(_, error)| quote(&error))
    }

    /// Each line with an error about those objects, the last first, and what it says.
    pub fn errors<'a>(&'a self, objects: &'a BTreeSet<String>) -> impl Iterator<Item = (&'a str, String)> {
        let is_of_a_provider =
            self.name != "ctl" && !self.name.starts_with("kube-") && !self.name.ends_with(".previous");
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
        let lines = self.text.lines().rev().filter(move |line| is_of_a_provider && is_about_one(line));
        lines.filter_map(|line| Some((line, error_in(line)?)))
    }
}

/// Shortened, and with no secret in it.
pub fn quote(error: &str) -> String {
    crate::text::shortened(&secrets::scrub(error), LONGEST_QUOTE)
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

#[cfg(test)]
#[test]
fn a_long_error_keeps_its_cause() {
    let quoted = quote(&format!("failed to reconcile: {}: the quota is used up", "wrapped: ".repeat(200)));
    assert!(quoted.starts_with("failed to reconcile") && quoted.ends_with("the quota is used up"));
    let less_a_word = LONGEST_QUOTE - "wrapped:".len();
    assert!((less_a_word..=LONGEST_QUOTE).contains(&quoted.chars().count()) && quoted.contains("… wrapped:"));
}
