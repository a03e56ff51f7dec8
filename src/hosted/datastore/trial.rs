//! Runs an image once before a member is given it. A lone member whose image cannot be pulled would stop every tenant.

use anyhow::Result;
use k8s_openapi::api::core::v1::{Container, PodSpec, PodStatus};

use super::{NAMESPACE, member::Member, shared::Shared};
use crate::{
    exit::Exit,
    inventory::{self, Until},
    k8s::{Query, Snapshot},
    manifest::{
        Object,
        status::{self, Readiness},
    },
    plan::Deletion,
};

/// On the pod, with the datastore's name.
const LABEL: &str = "ctl.cluster.x-k8s.io/image-trial";
const PULL_FAILURES: [&str; 4] = ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"];

/// `Some` once it is known whether the image runs, with the reason if it does not.
fn outcome(pod: &Object) -> Option<Result<(), String>> {
    let containers = pod.status::<PodStatus>().container_statuses.unwrap_or_default();
    let mut waiting = containers.into_iter().filter_map(|container| container.state?.waiting?.reason);
    match status::pod_phase(pod).as_str() {
        "Succeeded" => Some(Ok(())),
        "Failed" => Some(Err("`etcd --version` fails in it".into())),
        _ => waiting.find(|reason| PULL_FAILURES.contains(&reason.as_str())).map(Err),
    }
}

impl Shared {
    fn trial_pod(&self, member: &Member, image: &str) -> Object {
        let mut pod = Object::new("v1", "Pod", NAMESPACE, &format!("{}-trial-{:08x}", self.name, fastrand::u32(..)));
        pod.set_label(LABEL, &self.name);
        let own: PodSpec = member.pod.as_ref().map(Object::spec).unwrap_or_default();
        let container = Container {
            name: "etcd".into(),
            image: Some(image.into()),
            command: Some(vec!["etcd".into(), "--version".into()]),
            security_context: own.containers.first().and_then(|etcd| etcd.security_context.clone()),
            ..Default::default()
        };
        let spec = PodSpec {
            containers: vec![container],
            restart_policy: Some("Never".into()),
            automount_service_account_token: Some(false),
            node_name: own.node_name,
            security_context: own.security_context,
            image_pull_secrets: own.image_pull_secrets,
            ..Default::default()
        };
        pod.set(&["spec"], spec);
        pod
    }

    async fn remove_trials(&self) -> Result<()> {
        let pods = self.client.list(&Query::all("", "Pod").within(NAMESPACE).labelled(LABEL, &self.name)).await?;
        let ended = pods.iter().filter(|pod| outcome(pod).is_some());
        let deletions = Vec::from_iter(ended.map(|pod| Deletion::of(pod, "it has served")));
        inventory::prune(&self.client, &deletions, Until::Requested).await.map(drop)
    }

    /// On the node of each member that runs. It leaves the datastore as it is.
    pub(in crate::hosted) async fn try_out(&self, image: &str) -> Result<()> {
        // The clusters of a fleet would remove each other's pods.
        static TRYING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let _alone = TRYING.lock().await;
        let (_, members) = self.members().await?;
        for member in members.iter().filter(|member| member.is_ready() && member.update(Some(image)).is_some()) {
            let id = self.client.create(&self.trial_pod(member, image)).await?.id();
            let ended = |seen: &Snapshot| {
                let pod = seen.get(&id).ok_or_else(|| anyhow::anyhow!("somebody deleted {id}; run this again"))?;
                Ok(outcome(pod).map_or_else(|| Readiness::Pending(format!("{id} tries out {image}")), Readiness::Ready))
            };
            let outcome = self.client.view([Query::one(&id)]).until(ended).await?;
            self.remove_trials().await?;
            if let Err(reason) = outcome {
                return Err(Exit::Infrastructure.error(format!(
                    "{} must be upgraded to keep its tenants apart, and {image} does not run ({reason}); \
                     let the nodes pull it, or name another as `datastore.image`",
                    self.location
                )));
            }
        }
        Ok(())
    }
}
