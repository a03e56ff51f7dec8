//! Cluster API's objects for a node that no provider has bootstrapped: an adopted one, or a restored one.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    api::{Claim, SSH_MACHINE},
    kubeadm_spec::KubeadmSpec,
};
use crate::{
    capi::{self, MachineGroup},
    k8s::Client,
    manifest::{Object, ObjectId},
    platforms::INFRASTRUCTURE_GROUP,
};

const BOOTSTRAP_GROUP: &str = "bootstrap.cluster.x-k8s.io";
const SET_NAME: &str = "cluster.x-k8s.io/set-name";
const TEMPLATE_HASH: &str = "machine-template-hash";

/// The SSHMachine alone, whose name its Machine and its KubeadmConfig share.
pub fn ssh_machine(cluster: &ObjectId, name: &str, claim: &Claim) -> Object {
    let mut object = Object::new(&format!("{INFRASTRUCTURE_GROUP}/v1alpha1"), SSH_MACHINE, &cluster.namespace, name);
    object.set(&["spec"], json!({"host": claim.host, "claim": claim.token}));
    object.set(&["spec", "providerID"], super::api::provider_id(&object));
    object
}

/// The control plane or the pool that is to take such Machines in. It finds them by their labels, as they have no owner.
pub struct Parent {
    group: Object,
    spec: KubeadmSpec,
    labels: BTreeMap<String, String>,
}

impl Parent {
    /// Its object must have the server's defaults, or the provider would replace the Machines.
    pub fn control_plane(control_plane: Object, cluster: &ObjectId) -> Self {
        let labels = [
            (capi::CLUSTER_NAME, cluster.name.as_str()),
            (capi::CONTROL_PLANE, ""),
            ("cluster.x-k8s.io/control-plane-name", control_plane.name()),
        ];
        let labels = labels.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect();
        Self { spec: KubeadmSpec::of_control_plane(&control_plane).for_machine(false), group: control_plane, labels }
    }

    pub fn pool(deployment: Object, template: &Object) -> Result<Self> {
        let version = MachineGroup::of(&deployment).version().to_owned();
        let mut labels: BTreeMap<String, String> = deployment.parse_at("/spec/template/metadata/labels")?;
        labels.insert(capi::DEPLOYMENT_NAME.into(), deployment.name().into());
        labels.insert(TEMPLATE_HASH.into(), "adopted".into());
        Ok(Self {
            spec: KubeadmSpec::new(&version, &template["spec"]["template"]["spec"], false),
            group: deployment,
            labels,
        })
    }

    fn object(&self, group: &str, kind: &str, name: &str) -> Object {
        let version = self.group.api_version().rsplit('/').next().unwrap_or_default();
        let mut object = Object::new(&format!("{group}/{version}"), kind, self.group.namespace(), name);
        object.set(&["metadata", "labels"], &self.labels);
        object
    }

    /// Creates those of the three that do not exist.
    pub async fn create_machine(&self, client: &Client, ssh_machine: &Object) -> Result<()> {
        let name = ssh_machine.name();
        let templates = MachineGroup::of(&self.group).templates();
        let template =
            templates.iter().find(|id| id.group == INFRASTRUCTURE_GROUP).context("it has no machine template")?;
        let mut ssh_machine = ssh_machine.clone();
        ssh_machine.set(&["metadata", "labels"], &self.labels);
        ssh_machine.set_annotation(capi::CLONED_FROM, &template.name);
        ssh_machine
            .set_annotation("cluster.x-k8s.io/cloned-from-groupkind", &format!("{}.{}", template.kind, template.group));
        client.create(&ssh_machine).await?;

        let mut config = self.object(BOOTSTRAP_GROUP, "KubeadmConfig", name);
        config.set(&["spec"], &self.spec.spec);
        client.create(&config).await?;

        let mut machine = self.object(capi::GROUP, "Machine", name);
        if self.group.group() == capi::GROUP {
            machine.set_label(SET_NAME, &self.set_name());
        }
        let reference = |object: &Object| match self.group.api_version().ends_with("/v1beta1") {
            true => json!({"apiVersion": object.api_version(), "kind": object.kind(), "name": name}),
            false => json!({"apiGroup": object.group(), "kind": object.kind(), "name": name}),
        };
        let spec = json!({
            "clusterName": self.labels.get(capi::CLUSTER_NAME),
            "version": self.spec.version,
            // With a name given, the bootstrap provider makes no data and no token.
            "bootstrap": {"configRef": reference(&config), "dataSecretName": name},
            "infrastructureRef": reference(&ssh_machine),
        });
        machine.set(&["spec"], spec);
        Ok(client.create(&machine).await.map(drop)?)
    }

    fn set_name(&self) -> String {
        // It is a label's value too.
        format!("{:.55}-adopted", self.group.name())
    }

    /// A pool has its Machines through a MachineSet.
    pub async fn create_set(&self, client: &Client, replicas: usize) -> Result<()> {
        let mut set = self.object(capi::GROUP, "MachineSet", &self.set_name());
        let spec = json!({
            "clusterName": self.group["spec"]["clusterName"],
            "replicas": replicas,
            "selector": {"matchLabels": self.labels},
            "template": {"metadata": {"labels": self.labels}, "spec": self.group["spec"]["template"]["spec"]},
        });
        set.set(&["spec"], spec);
        Ok(client.create(&set).await.map(drop)?)
    }
}
