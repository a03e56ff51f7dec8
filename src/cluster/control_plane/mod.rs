//! Which kind of [`ControlPlane`] a cluster has, and so how its etcd is reached and its certificates are renewed.
//! A built-in platform may bring a kind of its own.

mod hosted;
mod kubeadm;
mod on_machines;

use anyhow::Result;

use self::{hosted::Hosted, kubeadm::Kubeadm, on_machines::OnMachines};
use crate::{
    controlplane::{ControlPlane, machine::KubeadmMachine},
    hosted::HostedControlPlane,
    platforms::{self, ClusterContext, Hosts, Infrastructure},
};

/// `None` for a hosted one that has not started yet.
pub async fn find(
    cluster: &ClusterContext<'_>,
    platform: &dyn Infrastructure,
    hosted: Option<&HostedControlPlane>,
) -> Result<Option<Box<dyn ControlPlane>>> {
    Ok(match hosted {
        Some(hosted) if hosted.is_initialized() => Some(Box::new(Hosted {
            client: cluster.client.clone(),
            cluster: cluster.id.clone(),
            datastore: hosted.location().clone(),
            certificates: hosted.certificates().await?,
            reconciler: Default::default(),
        })),
        Some(_) => None,
        None => Some(on_machines(cluster, platform, None).await?),
    })
}

/// `hosts` are those that the command has looked at already.
pub async fn on_machines(
    cluster: &ClusterContext<'_>,
    platform: &dyn Infrastructure,
    hosts: Option<&dyn Hosts>,
) -> Result<Box<dyn ControlPlane>> {
    let machines = KubeadmMachine::list(cluster.client, cluster.id).await?;
    // They say which platform it is even where no file does.
    let platform = machines.first().map_or(platform, |machine| platforms::of(&machine.object));
    let of_platform = match hosts {
        Some(hosts) => Some(hosts.control_plane(&machines)),
        None => platform.control_plane(cluster, &machines).await?,
    };
    let client = cluster.client.clone();
    let kind = of_platform.unwrap_or_else(|| Box::new(Kubeadm { client, cluster: cluster.id.clone(), machines }));
    Ok(Box::new(OnMachines::read(cluster.client, cluster.id, kind).await?))
}
