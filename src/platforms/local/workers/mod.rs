//! Worker machines of a local cluster: real nodes, each in namespaces of its own, on a bridge that the host is part of.

pub mod addresses;
pub mod host;
pub mod images;
pub mod node;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use anyhow::{Context, Result};
use ipnet::Ipv4Net;
use serde_json::{Value, json};

use self::{addresses::Network, node::Node};
use super::{Controllers, core::infrastructure_of, layout::Layout};
use crate::{
    controlplane::{Component, LOOPBACK},
    k8s::{self, Access, Client, Query, Seen},
    manifest::{
        Object, ObjectId,
        joining::{self, Token},
        kubeconfig,
        status::{self, Readiness},
    },
    pki::{Authority, Subject},
    process::Detached,
    report::{self, locked},
};

const TOKEN_LIFETIME: Duration = Duration::from_mins(15);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub fn is_worker(local_machine: &Object) -> bool {
    local_machine.has("/spec/node")
}

fn node_id(name: &str) -> ObjectId {
    ObjectId::new("", "Node", "", name)
}

fn first_v4(ranges: &[Value]) -> Option<Ipv4Net> {
    ranges.iter().find_map(|range| range.as_str()?.parse().ok())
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
    async fn workload(&self, cluster: &Object, seen: &Seen) -> Result<Option<(Authority, Client)>> {
        let identity = seen
            .get(&ObjectId::secret(cluster.namespace(), &format!("{}-ca", cluster.name())))
            .and_then(Object::key_pair);
        let Some((identity, layout)) = identity.zip(Layout::read(&self.folder)?) else { return Ok(None) };
        let authority = Authority::load(identity)?;
        let server = format!("https://{LOOPBACK}:{}", layout.endpoint_port);
        let text = kubeconfig::render(
            cluster.name(),
            &server,
            &authority.identity.certificate,
            &authority.issue(Subject::ADMIN)?,
        )?;
        let client = Client::new(&Access::from_secret(&text).await?)?;
        Ok(client.probe("/readyz").await.is_ok().then_some((authority, client)))
    }

    /// Nothing is awaited between reading the layout and storing it, so two nodes never get the same slot.
    fn place<'a>(&self, object: &'a Object, cluster: &Object, seen: &Seen) -> Result<Node<'a>> {
        let mut layout = Layout::read(&self.folder)?.context("the cluster has no layout")?;
        let ranges = |key| first_v4(cluster.items(&format!("/spec/clusterNetwork/{key}/cidrBlocks")));
        let (pod_network, mut routed) =
            (ranges("pods").context("nodes need an IPv4 pod network")?, host::routed_networks());
        // The other clusters of a fleet may have chosen networks that they do not route yet.
        static CLAIMED: Mutex<BTreeSet<Ipv4Net>> = Mutex::new(BTreeSet::new());
        routed.extend(locked(&CLAIMED).iter());
        let wanted = infrastructure_of(cluster, seen).and_then(|local| local.text("/spec/machineNetwork").parse().ok());
        let mut network = match layout.network.take() {
            Some(network) => network,
            None => Network::choose(
                wanted,
                &routed.iter().copied().chain([pod_network]).chain(ranges("services")).collect::<Vec<_>>(),
            )?,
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
        let (folder, bridge) = (self.machine_folder(object), host::link_name(&self.folder));
        Ok(Node { name: object.name(), folder, bridge, network, slot, pod_network, api_port: layout.endpoint_port })
    }

    /// Ready with the fields that its status has beyond those of any machine.
    pub(super) async fn run_worker(&self, object: &Object, cluster: &Object, seen: &Seen) -> Result<Readiness<Value>> {
        self.restart_outdated_api_servers().await?;
        let Some((authority, workload)) = self.workload(cluster, seen).await? else {
            return Ok(Readiness::Pending("the control plane does not answer yet".into()));
        };
        let node = self.place(object, cluster, seen)?;
        self.connect_host(&node, &workload).await?;
        let started = (!node.is_up()).then(|| jiff::Timestamp::now().as_second());
        if started.is_some() {
            self.report_pending(object, "its node is starting").await?;
            let token = Token::generate(TOKEN_LIFETIME)?;
            workload.create(&token.to_secret()).await?;
            node.start(&self.programs.for_nodes(false).await?, &authority, &token.text()).await?;
        }
        // After a restart the Node still says what it said before.
        let is_fresh = |live: &Object| {
            let beats = live
                .items("/status/conditions")
                .iter()
                .filter_map(|condition| condition["lastHeartbeatTime"].as_str()?.parse().ok());
            beats.map(jiff::Timestamp::as_second).max() >= started.or(Some(0))
        };
        let live = k8s::poll(LONGEST_PAUSE, || async {
            node.ensure_running()?;
            Ok(workload
                .get(&node_id(node.name))
                .await?
                .filter(is_fresh)
                .map_or_else(|| Readiness::Pending(String::new()), Readiness::Ready))
        })
        .await?;
        let revision = &object["spec"]["node"]["revision"];
        if object["status"]["revision"] != *revision || started.is_some() {
            let archives: Vec<PathBuf> =
                object.items("/spec/node/images").iter().filter_map(Value::as_str).map(Into::into).collect();
            images::load(&archives, &node.process().context("the node stopped")?.path("root"), &node.folder).await?;
        }
        self.set_spec(object, "providerID", &format!("local://{}", node.name).into()).await?;
        let ready = status::condition(&live, "Ready").context("the Node has no condition Ready")?;
        Ok(Readiness::Ready(json!({
            "addresses": [{"type": "InternalIP", "address": node.slot.address}],
            "node": {"name": node.name, "ready": ready.is_true(), "message": ready.message},
            "revision": revision,
        })))
    }

    /// One that a `ctl` without workers started lacks the flags for nodes. Its own machine starts it again.
    async fn restart_outdated_api_servers(&self) -> Result<()> {
        for process in Detached::under(&self.folder)
            .iter()
            .filter(|process| process.log.file_stem() == Some(Component::ApiServer.name().as_ref()))
        {
            if std::fs::read_to_string(process.path("cmdline"))
                .is_ok_and(|line| !line.is_empty() && !line.contains("--enable-bootstrap-token-auth"))
            {
                Detached::stop_under(&process.log).await?;
            }
        }
        Ok(())
    }

    /// Once in a run: the bridge, a balancer on it, and what the cluster needs for nodes.
    async fn connect_host(&self, node: &Node<'_>, workload: &Client) -> Result<()> {
        let (subnet, gateway) = (node.network.subnet, node.network.gateway());
        let connect = async || {
            host::network(&["up", &node.bridge, &format!("{gateway}/{}", subnet.prefix_len()), &subnet.to_string()])
                .await?;
            self.ensure_balancer(
                &Layout::read(&self.folder)?.context("the cluster has no layout")?,
                gateway,
                "node-balancer.log",
            )
            .await?;
            let objects =
                [joining::permissions()?, vec![joining::api_endpoints(&[gateway.into()], node.api_port)]].concat();
            workload.converge_all(&objects).await.map(drop)
        };
        self.host_is_connected.get_or_try_init(connect).await.copied()
    }

    /// Drains the node, unless its whole cluster goes, and then removes it. Pending for as long as pods are left.
    pub(super) async fn remove_worker(
        &self,
        object: &Object,
        cluster: Option<&Object>,
        seen: &Seen,
    ) -> Result<Readiness> {
        let (folder, id) = (self.machine_folder(object), node_id(object.name()));
        let staying = cluster.filter(|cluster| !cluster.is_deleting());
        let workload = match staying {
            Some(cluster) => self.workload(cluster, seen).await?.map(|(_, client)| client),
            None => None,
        };
        if staying.is_some() && workload.is_none() {
            return Ok(Readiness::Pending("the control plane does not answer, so its node cannot be drained".into()));
        }
        if let Some(workload) = workload.as_ref().filter(|_| !Detached::under(&folder).is_empty())
            && let pending @ Readiness::Pending(_) = drain(workload, &id).await?
        {
            return Ok(pending);
        }
        node::stop(&folder).await?;
        let slot = |layout: Layout| layout.network?.nodes.get(object.name()).copied();
        if let Some(slot) = Layout::read(&self.folder)?.and_then(slot) {
            host::network(&[
                "detach",
                &host::link_name(&self.folder),
                &host::link_name(&folder),
                &slot.pods.to_string(),
            ])
            .await?;
        }
        if let Some(workload) = workload {
            workload.delete(&id).await?;
        }
        if let Some(mut layout) = Layout::read(&self.folder)? {
            layout.network.iter_mut().for_each(|network| _ = network.nodes.remove(object.name()));
            layout.store(&self.folder)?;
        }
        Ok(Readiness::Ready(()))
    }
}

async fn drain(workload: &Client, node: &ObjectId) -> Result<Readiness> {
    workload.patch(node, &json!({"spec": {"unschedulable": true}})).await?;
    let stays = |pod: &Object| {
        pod.items("/metadata/ownerReferences")
            .iter()
            .any(|owner| owner["kind"] == "DaemonSet" || owner["kind"] == "Node")
    };
    let mut left = Vec::new();
    for pod in workload
        .list(&Query::all("", "Pod"))
        .await?
        .iter()
        .filter(|pod| pod.text("/spec/nodeName") == node.name && !stays(pod))
    {
        let refusal = if pod.is_deleting() { None } else { workload.evict(&pod.id()).await.err() };
        left.push(
            refusal.map_or_else(|| pod.id().to_string(), |refusal| format!("{} ({})", pod.id(), refusal.message)),
        );
    }
    Ok(if left.is_empty() {
        Readiness::Ready(())
    } else {
        Readiness::Pending(format!("draining {}", report::some_of(&left, ", ")))
    })
}
