//! Worker machines of a local cluster: real nodes, each in namespaces of its own, on a bridge that the host is part of.

mod dns;
pub mod host;
pub mod images;
pub mod node;
mod volumes;

use std::{collections::BTreeSet, path::Path, sync::Mutex, time::Duration};

use anyhow::{Context, Result};
use ipnet::Ipv4Net;
use k8s_openapi::api::core::v1::NodeStatus;

use self::node::Node;
pub use super::api::is_worker;
use super::{
    addresses::Network,
    api::{LocalClusterSpec, LocalStatus, WorkerSpec, active_cluster_of, ca_secret, infrastructure_of},
    balancer,
    controllers::Controllers,
    layout::Layout,
};
use crate::{
    capi,
    capi::Address,
    controlplane::{Component, LOOPBACK},
    inventory,
    k8s::{self, Access, Client, Snapshot},
    manifest::{
        Object, ObjectId,
        joining::{self, Token},
        kubeconfig,
        status::{self, Readiness},
    },
    pki::{Authority, Subject},
    platforms::controller::{InfrastructureStatus, owner},
    process::Detached,
    report::locked,
};

const TOKEN_LIFETIME: Duration = Duration::from_mins(15);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

fn node_id(name: &str) -> ObjectId {
    ObjectId::new("", "Node", "", name)
}

fn first_v4(ranges: &capi::NetworkRanges) -> Option<Ipv4Net> {
    ranges.cidr_blocks.iter().find_map(|range| range.parse().ok())
}

/// When a Node's kubelet last reported, in seconds.
fn last_heartbeat(node: &Object) -> Result<Option<i64>> {
    let conditions = node.parse_status::<NodeStatus>()?.conditions.into_iter().flatten();
    Ok(conditions.filter_map(|condition| condition.last_heartbeat_time).map(|time| time.0.as_second()).max())
}

/// Removes the host's side of a cluster's network, once its processes are gone.
pub async fn remove_network(folder: &Path) -> Result<()> {
    let machines = std::fs::read_dir(folder.join("machines")).into_iter().flatten().flatten();
    machines.for_each(|machine| host::remove_control_groups(&machine.path()));
    let bridge = host::link_name(folder);
    if host::has_link(&bridge) { host::network(&["down", &bridge]).await } else { Ok(()) }
}

impl Controllers {
    /// The cluster's CA and API, if it answers.
    async fn workload(&self, cluster: &Object, seen: &Snapshot) -> Result<Option<(Authority, Client)>> {
        let identity = seen.get(&ca_secret(cluster)).and_then(Object::key_pair);
        let Some((identity, layout)) = identity.zip(Layout::read(&self.folder)?) else { return Ok(None) };
        let authority = Authority::load(identity)?;
        let server = format!("https://{LOOPBACK}:{}", layout.endpoint_port);
        let admin = authority.issue(Subject::ADMIN)?;
        let text = kubeconfig::render(cluster.name(), &server, &authority.identity.certificate, &admin)?;
        let client = Client::new(&Access::from_secret(&text).await?)?;
        Ok(client.probe("/readyz").await.is_ok().then_some((authority, client)))
    }

    /// Nothing is awaited between reading the layout and storing it, so two nodes never get the same slot.
    fn allocate_node<'a>(&self, object: &'a Object, cluster: &Object, seen: &Snapshot) -> Result<Node<'a>> {
        let mut layout = Layout::require(&self.folder)?;
        let ranges = capi::Cluster::of(cluster).spec.cluster_network;
        let pod_network = first_v4(&ranges.pods).context("nodes need an IPv4 pod network")?;
        let mut routed = host::routed_networks();
        // The other clusters of a fleet may have chosen networks that they do not route yet.
        static CLAIMED: Mutex<BTreeSet<Ipv4Net>> = Mutex::new(BTreeSet::new());
        routed.extend(locked(&CLAIMED).iter());
        let local_cluster = infrastructure_of(cluster, seen).map(LocalClusterSpec::of).transpose()?;
        let dns = local_cluster.as_ref().and_then(dns::address);
        let wanted = local_cluster.and_then(|spec| spec.machine_network.parse().ok());
        let taken = Vec::from_iter(routed.iter().copied().chain([pod_network]).chain(first_v4(&ranges.services)));
        let mut network = match layout.network.take() {
            Some(network) => network,
            None => Network::choose(wanted, &taken)?,
        };
        anyhow::ensure!(
            wanted.is_none_or(|wanted| wanted == network.subnet),
            "its nodes are on {}, and networking.machineNetwork cannot change",
            network.subnet
        );
        let slot = network.slot(object.name(), pod_network, &routed)?;
        locked(&CLAIMED).extend([network.subnet, slot.pods]);
        layout.network = Some(network.clone());
        layout.store(&self.folder)?;
        let folder = self.machine_folder(object);
        let bridge = host::link_name(&self.folder);
        Ok(Node {
            name: object.name(),
            folder,
            bridge,
            network,
            slot,
            pod_network,
            dns,
            api_port: layout.endpoint_port,
        })
    }

    /// Ready with the fields that its status has beyond those of any machine.
    pub(super) async fn run_worker(&self, object: &Object, seen: &Snapshot) -> Result<Readiness<LocalStatus>> {
        let cluster = owner(object, "Machine", seen).and_then(|machine| active_cluster_of(machine, seen));
        let Some(cluster) = cluster else {
            return Ok(Readiness::Pending("it belongs to no active Cluster".into()));
        };
        self.restart_outdated_api_servers().await?;
        let Some((authority, workload)) = self.workload(cluster, seen).await? else {
            return Ok(Readiness::Pending("the control plane does not answer yet".into()));
        };
        let node = self.allocate_node(object, cluster, seen)?;
        self.connect_host(&node, &workload).await?;
        let started = (!node.is_up()).then(|| jiff::Timestamp::now().as_second());
        if started.is_some() {
            self.report_pending(object, "its node is starting").await?;
            let token = Token::generate(TOKEN_LIFETIME)?;
            workload.create(&token.to_secret()).await?;
            node.start(&self.programs.for_nodes(&self.sources).await?, &authority, &token.text()).await?;
        }
        let live = k8s::poll(LONGEST_PAUSE, || async {
            node.ensure_running()?;
            Ok(match workload.get(&node_id(node.name)).await? {
                // After a restart the Node still says what it said before.
                Some(live) if last_heartbeat(&live)? >= started.or(Some(0)) => Readiness::Ready(live),
                _ => Readiness::Pending(String::new()),
            })
        })
        .await?;
        let WorkerSpec { images: archives, revision } = object.parse_at("/spec/node")?;
        if LocalStatus::of(object).revision != revision || started.is_some() {
            images::load(
                &archives,
                &host::entry_of(&node.process().context("the node stopped")?, "root"),
                &node.folder,
            )
            .await?;
        }
        volumes::top_up(&workload, node.name, &node.folder).await?;
        self.writer.set_spec(object, "providerID", format!("local://{}", node.name)).await?;
        let ready = status::condition(&live, "Ready").context("the Node has no condition Ready")?;
        Ok(Readiness::Ready(LocalStatus {
            contract: InfrastructureStatus {
                addresses: vec![Address::internal_ip(node.slot.address)],
                ..Default::default()
            },
            node: Some(super::api::NodeStatus {
                name: node.name.into(),
                ready: ready.is_true(),
                message: ready.message.into(),
            }),
            revision,
            failure_message: None,
        }))
    }

    /// One that a `ctl` without workers started lacks the flags for nodes. Its own machine starts it again.
    async fn restart_outdated_api_servers(&self) -> Result<()> {
        for process in Detached::under(&self.folder) {
            let is_api_server = process.log.file_stem() == Some(Component::ApiServer.name().as_ref());
            let command = std::fs::read_to_string(host::entry_of(&process, "cmdline")).unwrap_or_default();
            if is_api_server && !command.is_empty() && !command.contains("--enable-bootstrap-token-auth") {
                Detached::stop_under(&process.log).await?;
            }
        }
        Ok(())
    }

    /// Once in a run: the bridge, a balancer on it, and what the cluster needs for nodes.
    async fn connect_host(&self, node: &Node<'_>, workload: &Client) -> Result<()> {
        let subnet = node.network.subnet;
        let gateway = node.network.gateway();
        let connect = async || {
            host::network(&["up", &node.bridge, &format!("{gateway}/{}", subnet.prefix_len()), &subnet.to_string()])
                .await?;
            balancer::start(&Layout::require(&self.folder)?, gateway, self.folder.join("node-balancer.log")).await?;
            let objects =
                [joining::permissions()?, vec![joining::api_endpoints(&[gateway.into()], node.api_port)]].concat();
            workload.converge_all(&objects).await?;
            if let Some(address) = node.dns {
                dns::install(workload, address).await?;
            }
            volumes::install_class(workload).await
        };
        self.host_is_connected.get_or_try_init(connect).await.copied()
    }

    /// Drains the node, unless its whole cluster goes, and then removes it. Pending for as long as pods are left.
    pub(super) async fn remove_worker(
        &self,
        object: &Object,
        cluster: Option<&Object>,
        seen: &Snapshot,
    ) -> Result<Readiness> {
        let folder = self.machine_folder(object);
        let id = node_id(object.name());
        let staying = cluster.filter(|cluster| !cluster.is_deleting());
        let workload = match staying {
            Some(cluster) => self.workload(cluster, seen).await?.map(|(_, client)| client),
            None => None,
        };
        if staying.is_some() && workload.is_none() {
            return Ok(Readiness::Pending("the control plane does not answer, so its node cannot be drained".into()));
        }
        if let Some(workload) = workload.as_ref()
            && !Detached::under(&folder).is_empty()
            && let pending @ Readiness::Pending(_) = workload.drain(&id).await?
        {
            return Ok(pending);
        }
        node::stop(&folder).await?;
        let slot = |layout: Layout| layout.network?.nodes.get(object.name()).copied();
        if let Some(slot) = Layout::read(&self.folder)?.and_then(slot) {
            let bridge = host::link_name(&self.folder);
            let link = host::link_name(&folder);
            host::network(&["detach", &bridge, &link, &slot.pods.to_string()]).await?;
        }
        if let Some(workload) = workload
            && let Some(node) = workload.get_metadata(&id).await?
        {
            inventory::prune_one(&workload, &node).await?;
        }
        if let Some(mut layout) = Layout::read(&self.folder)? {
            layout.network.iter_mut().for_each(|network| _ = network.nodes.remove(object.name()));
            layout.store(&self.folder)?;
        }
        Ok(Readiness::Ready(()))
    }
}
