//! The Deployment that runs a control plane's pods, and its disruption budget.

use anyhow::Result;
use k8s_openapi::{
    api::{
        apps::v1::{DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment},
        core::v1::{
            DownwardAPIVolumeFile, DownwardAPIVolumeSource, ObjectFieldSelector, PodSecurityContext, PodSpec,
            PodTemplateSpec, TopologySpreadConstraint, Volume,
        },
        policy::v1::PodDisruptionBudgetSpec,
    },
    apimachinery::pkg::{apis::meta::v1::ObjectMeta, util::intstr::IntOrString},
};
use serde_json::Value;

use super::{
    HostedControlPlane, LABEL,
    containers::{FILES_VOLUME, SECRETS, SOCKET_VOLUME, Serving},
};
use crate::{
    controlplane::certificates::SCHEDULER,
    manifest::{MergePatch, Object, pods, references, selector::with_label},
};

const CHECKSUM: &str = "ctl.cluster.x-k8s.io/certificates";
const USER: i64 = 65532;

/// The pods' annotation that holds the text of a file of the API server's.
fn annotation_for(flag: &str) -> String {
    format!("ctl.cluster.x-k8s.io/{flag}")
}

impl HostedControlPlane {
    /// `checksum` changes with any certificate, which rolls the pods.
    pub(super) async fn workload(&self, datastore: &[String], checksum: &str, serving: Serving) -> Result<[Object; 2]> {
        let is_rotating = serving == Serving::Everybody && self.rotation().await?.is_some();
        Ok([self.deployment(datastore, checksum, serving, is_rotating)?, self.budget()])
    }

    fn budget(&self) -> Object {
        let name = self.object.name();
        let spec = PodDisruptionBudgetSpec {
            max_unavailable: Some(IntOrString::Int(1)),
            selector: Some(with_label(LABEL, name)),
            ..Default::default()
        };
        let mut budget = self.part("policy/v1", "PodDisruptionBudget", name);
        budget.set(&["spec"], spec);
        budget
    }

    fn deployment(&self, datastore: &[String], checksum: &str, serving: Serving, is_rotating: bool) -> Result<Object> {
        let mut containers = vec![self.api_server(datastore, serving)?];
        let mut replicas = 1;
        if serving == Serving::Everybody {
            replicas = self.spec.replicas.try_into()?;
            containers.push(self.controller_manager(is_rotating)?);
            if !self.spec.is_plane {
                containers.push(self.scheduler()?);
            }
            if self.has_konnectivity() {
                containers.push(self.konnectivity_server()?);
            }
        }
        let name = self.object.name();
        let surge = RollingUpdateDeployment {
            max_surge: Some(IntOrString::Int(1)),
            max_unavailable: Some(IntOrString::Int(0)),
        };
        let spec = DeploymentSpec {
            replicas: Some(replicas),
            selector: with_label(LABEL, name),
            revision_history_limit: Some(2),
            strategy: Some(DeploymentStrategy { type_: Some("RollingUpdate".into()), rolling_update: Some(surge) }),
            template: PodTemplateSpec { metadata: Some(self.pod_metadata(checksum)), spec: None },
            ..Default::default()
        };
        let mut deployment = self.part("apps/v1", "Deployment", name);
        deployment.set(&["spec"], spec);
        deployment.set(&["spec", "template", "spec"], self.pod(containers)?);
        Ok(deployment)
    }

    fn pod_metadata(&self, checksum: &str) -> ObjectMeta {
        let given = &self.spec.settings.pods;
        let mut labels = given.labels.clone();
        labels.insert(LABEL.into(), self.object.name().into());
        let mut annotations = given.annotations.clone();
        annotations.insert(CHECKSUM.into(), checksum.into());
        annotations.extend(self.files().into_iter().map(|(flag, text)| (annotation_for(flag), text)));
        ObjectMeta { labels: Some(labels), annotations: Some(annotations), ..Default::default() }
    }

    /// The user's parts go in unparsed, as they may have fields that are newer than our types.
    fn pod(&self, containers: Vec<Value>) -> Result<Value> {
        let given = &self.spec.settings.pods;
        let mut pod = serde_json::to_value(PodSpec {
            automount_service_account_token: Some(false),
            enable_service_links: Some(false),
            security_context: Some(PodSecurityContext {
                run_as_non_root: Some(true),
                run_as_user: Some(USER),
                fs_group: Some(USER),
                seccomp_profile: pods::default_seccomp_profile(),
                ..Default::default()
            }),
            node_selector: (!given.node_selector.is_empty()).then(|| given.node_selector.clone()),
            volumes: Some(self.volumes(&containers)),
            ..Default::default()
        })?;
        pod["containers"] = containers.into();
        pod["topologySpreadConstraints"] = self.spread()?.into();
        references::list(&mut pod["volumes"]).extend(given.extra_volumes.clone());
        MergePatch::default()
            .field(&["tolerations"], (!given.tolerations.is_empty()).then_some(&given.tolerations))
            .field(&["affinity"], &given.affinity)
            .apply_to(&mut pod);
        Ok(pod)
    }

    fn volumes(&self, containers: &[Value]) -> Vec<Volume> {
        let mounts = Vec::from_iter(containers.iter().filter_map(|it| it["volumeMounts"].as_array()).flatten());
        // An isolated plane has no scheduler, and without this volume the pods that a release made would roll.
        let is_used = |purpose: &&str| *purpose == SCHEDULER || mounts.iter().any(|mount| mount["name"] == *purpose);
        let of_secret = |purpose| pods::secret_volume(purpose, self.secret_name(purpose), Some(0o440));
        let mut volumes = Vec::from_iter(SECRETS.into_iter().filter(is_used).map(of_secret));

        let mut files = Vec::new();
        for (flag, _) in self.files() {
            let field_path = format!("metadata.annotations['{}']", annotation_for(flag));
            let field_ref = Some(ObjectFieldSelector { field_path, api_version: None });
            files.push(DownwardAPIVolumeFile { path: flag.into(), field_ref, ..Default::default() });
        }
        if !files.is_empty() {
            let source = DownwardAPIVolumeSource { items: Some(files), default_mode: None };
            volumes.push(Volume { name: FILES_VOLUME.into(), downward_api: Some(source), ..Default::default() });
        }
        if self.has_konnectivity() {
            volumes.push(pods::empty_dir(SOCKET_VOLUME));
        }
        volumes
    }

    fn spread(&self) -> Result<Vec<Value>> {
        let mut constraints = self.spec.settings.pods.topology_spread_constraints.clone();
        if constraints.is_empty() {
            constraints.push(serde_json::to_value(TopologySpreadConstraint {
                max_skew: 1,
                topology_key: pods::HOST_NAME.into(),
                when_unsatisfiable: "ScheduleAnyway".into(),
                ..Default::default()
            })?);
        }
        for constraint in constraints.iter_mut().filter(|constraint| constraint["labelSelector"].is_null()) {
            constraint["labelSelector"] = serde_json::to_value(with_label(LABEL, self.object.name()))?;
        }
        Ok(constraints)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::k8s::{Access, Client};

    /// Any difference would restart every hosted control plane on the first run of a new `ctl`.
    #[tokio::test]
    async fn the_pods_are_the_same_as_those_that_are_running() {
        let kubeconfig = "{current-context: a, clusters: [{name: a, cluster: {server: 'http://127.0.0.1:1'}}], \
                          contexts: [{name: a, context: {cluster: a}}]}";
        let client = Client::new(&Access::from_secret(kubeconfig).await.unwrap()).unwrap();
        let samples: Vec<Value> = serde_json::from_str(include_str!("../../tests/compat/hosted-pods.json")).unwrap();

        for sample in samples {
            let hosted = HostedControlPlane::new(&client, sample["controlPlane"].clone().into()).unwrap();
            let datastore = ["https://10.0.0.1:2379".to_owned()];
            let deployment = hosted.deployment(&datastore, "sum", Serving::Everybody, false).unwrap();
            assert_eq!(*deployment, sample["objects"][0]);
            assert_eq!(*hosted.budget(), sample["objects"][1]);
        }
    }
}
