//! The API server and its etcd.

use anyhow::Result;
use backon::ConstantBuilder;
use indicatif::HumanBytes;

use super::finding::{Finding, Part};
use crate::{
    cluster::LiveCluster,
    controlplane::ControlPlane,
    etcd::{MemberDescription, Membership},
    health::Health,
    k8s::{ApiError, Cause, Client},
    manifest::status,
    retry::{retry, when},
};

/// Silence is unknown, as the fault may lie between here and the cluster.
pub async fn api(live: &LiveCluster) -> Finding {
    let of_pods = hosted_pods(live).await;
    let client = match live.workload().await {
        Ok(workload) => &workload.client,
        Err(reason) => return Finding::unseen(Part::Api, reason).with([of_pods]),
    };
    let readiness = match client.probe("/readyz").await {
        Err(error) if error.cause == Cause::Busy => Health::Broken("it answers that it is not ready".into()),
        Err(error) if error.cause == Cause::NotFound && live.is_simulated => Health::Healthy,
        Err(error) => Health::Unknown(error.to_string()),
        Ok(()) => Health::Healthy,
    };
    let version = client.peek("/version").await.unwrap_or_default();
    let version = version["gitVersion"].as_str().unwrap_or("an unknown version");
    Finding::new(Part::Api, format!("it answers, with {version}")).with([
        readiness,
        of_pods,
        way_of_pods(live, client).await,
    ])
}

/// Whether the cluster's own pods can reach a hosted API.
async fn way_of_pods(live: &LiveCluster, client: &Client) -> Health {
    let Some(hosted) = &live.hosted else { return Health::Healthy };
    match hosted.moved_load_balancer(client).await {
        Ok(None) => Health::Healthy,
        Ok(Some(host)) => Health::Broken(format!(
            "the Service `kubernetes` leads to no address that {host} has now; run `ctl certs renew`"
        )),
        Err(error) => Health::Unknown(format!("{error:#}")),
    }
}

async fn hosted_pods(live: &LiveCluster) -> Health {
    let Some(hosted) = &live.hosted else { return Health::Healthy };
    let id = hosted.deployment_id();
    let obstacle = match hosted.client.get(&id).await {
        Ok(Some(deployment)) => status::rollout_obstacle(&deployment),
        Ok(None) => Some("it does not exist".into()),
        Err(error) => return Health::Unknown(error.to_string()),
    };
    obstacle.map_or(Health::Healthy, |obstacle| Health::Broken(format!("{id}: {obstacle}")))
}

pub async fn etcd(live: &LiveCluster, control_plane: Option<&dyn ControlPlane>) -> Finding {
    if live.is_simulated {
        return Finding::new(Part::Etcd, "it is simulated");
    }
    let api = live.workload().await.map(|workload| &workload.client);
    let membership = match control_plane {
        Some(control_plane) => control_plane.etcd(api.ok()).await,
        None => Ok(None),
    };
    match (membership, api) {
        (Ok(Some(membership)), _) => of_members(&membership),
        (Err(error), _) => Finding::unseen(Part::Etcd, error),
        (Ok(None), Err(_)) => Finding::unseen(Part::Etcd, "only the API server reaches it"),
        (Ok(None), Ok(client)) => match client.probe("/api/v1/namespaces?limit=1").await {
            Err(error) if error.cause != Cause::Busy => Finding::unseen(Part::Etcd, error),
            answer => Finding::new(Part::Etcd, "only the API server reaches it")
                .with_problems(answer.err().map(|error| error.to_string())),
        },
    }
}

fn of_members(Membership { members, is_full, unreachable }: &Membership) -> Finding {
    let serving = members.iter().filter(|member| member.problem.is_none()).count();
    let mut summary = format!("{serving} of {} members serve", members.len() + unreachable.len());
    if let Some(MemberDescription { bytes: Some(bytes), quota, .. }) = members.iter().max_by_key(|it| it.bytes) {
        summary += &format!(", {}", HumanBytes(*bytes));
        summary.extend(quota.map(|quota| format!(" of {}", HumanBytes(quota))));
    }
    let problem = |member: &MemberDescription| {
        let is_nearly_full = member.bytes.zip(member.quota).is_some_and(|(bytes, quota)| bytes > quota / 10 * 9);
        let problem = member.problem.as_deref().or(is_nearly_full.then_some("it has used 90% of its quota"))?;
        Some(format!("member {}: {problem}", member.name))
    };
    Finding::new(Part::Etcd, summary)
        .with_problems(is_full.then(|| "it has reached its quota, and refuses all writes".into()))
        .with_problems(members.iter().filter_map(problem))
        .with(unreachable.iter().cloned().map(Health::Unknown))
}

/// Broken if it does not answer. It fails if we are turned away, which says nothing about the cluster.
pub async fn api_health(workload: &Client) -> Result<Health> {
    match ask_api(workload).await {
        Ok(_) => Ok(Health::Healthy),
        Err(error) if matches!(error.cause, Cause::Access | Cause::Tls) => Err(error.into()),
        Err(error) => Ok(Health::Broken(error.message)),
    }
}

/// Reads from the cluster's etcd through its API, with a few tries.
pub async fn ask_api(workload: &Client) -> Result<serde_json::Value, ApiError> {
    let ask = || workload.peek("/api/v1/namespaces/kube-system");
    retry(ConstantBuilder::new().with_max_times(2), when(ApiError::can_heal), ask).await
}
