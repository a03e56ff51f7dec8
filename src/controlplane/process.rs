//! One member of a control plane, as processes on loopback.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::{
    certificates::{CLUSTER_CA, LOOPBACK, Leaves, SERVICE_ACCOUNTS, api_server_names},
    dns::DOMAIN,
    flags::{self, Component, Flags, Purpose},
};
use crate::{
    certificates::{CA_CRT, Certificate, TLS_CRT, TLS_KEY},
    etcd::Etcd,
    files,
    k8s::{self, Access, Client},
    manifest::{kubeconfig, status::Readiness},
    pki::{self, Authority, Subject},
    process::{Invocation, Server, free_port},
    report,
    repository::programs::Programs,
};

const HEALTH_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ports {
    pub etcd: u16,
    pub etcd_peer: u16,
    pub api_server: u16,
    pub controller_manager: u16,
    pub scheduler: u16,
}

impl Ports {
    pub fn allocate() -> Result<Self> {
        Ok(Self {
            etcd: free_port()?,
            etcd_peer: free_port()?,
            api_server: free_port()?,
            controller_manager: free_port()?,
            scheduler: free_port()?,
        })
    }
}

/// The keys that all members share.
pub struct Trust {
    pub cluster: Authority,
    pub etcd: Authority,
    pub front_proxy: Authority,
    pub service_account_key: String,
}

pub struct Member {
    pub name: String,
    pub folder: PathBuf,
    pub ports: Ports,
    /// Every etcd member's name and peer port, this one's included.
    pub peers: Vec<(String, u16)>,
    pub purpose: Purpose,
    pub programs: Programs,
    pub trust: Trust,
}

fn url(port: u16) -> String {
    format!("https://{LOOPBACK}:{port}")
}

pub async fn connect_to_etcd(ports: Ports, authority: &Authority) -> Result<Etcd> {
    Etcd::connect(LOOPBACK, ports.etcd, &authority.identity.certificate, &authority.issue(Subject::ADMIN)?).await
}

impl Member {
    /// A control plane of one member, with new ports and new keys.
    pub fn alone(name: &str, folder: PathBuf, purpose: Purpose, programs: Programs) -> Result<Self> {
        let ports = Ports::allocate()?;
        let authority = |name: &str| Authority::generate(name, pki::KeyType::Ecdsa);
        let trust = Trust {
            cluster: authority(&format!("{name}-ca"))?,
            etcd: authority("etcd-ca")?,
            front_proxy: authority("front-proxy-ca")?,
            service_account_key: pki::signing_key()?,
        };
        Ok(Self {
            name: name.into(),
            folder,
            ports,
            peers: vec![(name.into(), ports.etcd_peer)],
            purpose,
            programs,
            trust,
        })
    }

    /// Writes a member's data from a snapshot. `peers` are the names and peer ports of all members.
    pub async fn restore(
        etcdutl: &Path,
        snapshot: &Path,
        data: &Path,
        name: &str,
        peers: &[(String, u16)],
        token: &str,
    ) -> Result<()> {
        let own = peers.iter().find(|(peer, _)| peer == name).context("it is no member")?.1;
        let peers = Vec::from_iter(peers.iter().map(|(name, port)| format!("{name}={}", url(*port))));
        let arguments = [
            "snapshot".into(),
            "restore".into(),
            snapshot.display().to_string(),
            format!("--data-dir={}", data.display()),
            format!("--name={name}"),
            format!("--initial-cluster={}", peers.join(",")),
            format!("--initial-advertise-peer-urls={}", url(own)),
            format!("--initial-cluster-token={token}"),
        ];
        let restored = Invocation::new(etcdutl, &arguments).run(|line| report::debug(line)).await;
        restored.map(drop).context("cannot restore the snapshot")
    }

    pub fn log(&self, component: Component) -> PathBuf {
        self.folder.join(format!("{}.log", component.name()))
    }

    fn pki(&self) -> PathBuf {
        self.folder.join("pki")
    }

    /// A component's port, and the CA of the certificate that it shows there.
    fn listener(&self, component: Component) -> (u16, &Authority) {
        match component {
            Component::Etcd => (self.ports.etcd, &self.trust.etcd),
            Component::ApiServer => (self.ports.api_server, &self.trust.cluster),
            Component::ControllerManager => (self.ports.controller_manager, &self.trust.cluster),
            Component::Scheduler => (self.ports.scheduler, &self.trust.cluster),
        }
    }

    /// Issues a component's certificates anew, and says how to start it.
    pub fn prepare(&self, component: Component) -> Result<Server> {
        let (program, flags) = match component {
            Component::Etcd => (&self.programs.etcd, self.etcd_flags()),
            Component::ApiServer => (&self.programs.api_server, self.api_server_flags()),
            Component::ControllerManager => (&self.programs.controller_manager, self.controller_manager_flags()),
            Component::Scheduler => {
                (&self.programs.scheduler, self.beside_api(component, flags::scheduler(&self.pki())))
            }
        };
        self.write_certificates(component, &flags)?;
        Ok(Server {
            name: component.name().into(),
            program: program.clone(),
            environment: Default::default(),
            arguments: flags.arguments(),
            log: self.log(component),
        })
    }

    fn etcd_flags(&self) -> Flags {
        let data = self.folder.join("etcd");
        let identity = self.pki().join(Component::Etcd.name());
        let peers: Vec<String> = self.peers.iter().map(|(name, port)| format!("{name}={}", url(*port))).collect();
        let flags = flags::etcd(&self.name, &data, &identity, &url(self.ports.etcd), &url(self.ports.etcd_peer))
            .with("initial-cluster", peers.join(","))
            .with_key_pair("peer-cert-file", "peer-key-file", &identity)
            .with("peer-trusted-ca-file", identity.join(CA_CRT))
            .with("peer-client-cert-auth", "true");
        // A lone member has nobody to wait for, but would still sit out an election timeout at each start.
        if peers.len() == 1 { flags.with("heartbeat-interval", "20").with("election-timeout", "100") } else { flags }
    }

    fn api_server_flags(&self) -> Flags {
        flags::api_server(&self.pki(), &self.purpose, DOMAIN, &url(self.ports.etcd))
            .with("bind-address", LOOPBACK)
            .with("advertise-address", LOOPBACK)
            .with("secure-port", self.ports.api_server.to_string())
            .with("anonymous-auth", "false")
    }

    fn controller_manager_flags(&self) -> Flags {
        self.beside_api(Component::ControllerManager, flags::controller_manager(&self.pki(), &self.purpose))
            // Left alone, it would try to create a folder under /usr.
            .with("flex-volume-plugin-dir", self.folder.join("volume-plugins"))
    }

    fn beside_api(&self, component: Component, flags: Flags) -> Flags {
        flags
            .with("bind-address", LOOPBACK)
            .with("secure-port", self.listener(component).0.to_string())
            .with_key_pair("tls-cert-file", "tls-private-key-file", &self.pki().join(component.name()))
            .with("leader-elect", (self.peers.len() > 1).to_string())
    }

    /// Writes the folders that `flags` name. No two components share a leaf, so none changes under a running one.
    fn write_certificates(&self, component: Component, flags: &Flags) -> Result<()> {
        let Trust { cluster, etcd, front_proxy, service_account_key } = &self.trust;
        let mut server_names = api_server_names(DOMAIN);
        let server = url(self.ports.api_server);
        for range in self.purpose.service_network().split(',').filter_map(|range| range.parse::<IpNet>().ok()) {
            server_names.extend(range.hosts().find(|host| *host != range.network()).map(|host| host.to_string()));
        }
        let leaves = Leaves {
            cluster: &self.name,
            cluster_ca: cluster,
            trusted: &cluster.identity.certificate,
            chain: "",
            front_proxy_ca: front_proxy,
            etcd_client_ca: etcd,
            etcd_server_ca: &etcd.identity.certificate,
            etcd_user: "etcd-client",
            server_names: &server_names,
            local_url: &server,
            public_url: &server,
        };
        let loopback = [LOOPBACK.into(), "localhost".into()];
        let own = Certificate::new(Subject::server(component.name(), &loopback), self.listener(component).1);

        let is_read = |folder: &str| flags.name_a_file_in(&self.pki().join(folder));
        let write =
            |folder: &str, name, content: &str| files::write_private(&self.pki().join(folder).join(name), content);
        for (folder, leaf) in leaves.all().into_iter().chain([(component.name(), own)]) {
            if is_read(folder) {
                leaf.issue()?.iter().try_for_each(|(name, content)| write(folder, *name, content))?;
            }
        }
        for (folder, public, private) in [
            (CLUSTER_CA, &cluster.identity.certificate, &cluster.identity.key),
            (SERVICE_ACCOUNTS, &pki::public_key(service_account_key)?, service_account_key),
        ] {
            if is_read(folder) {
                write(folder, TLS_CRT, public)?;
                write(folder, TLS_KEY, private)?;
            }
        }
        Ok(())
    }

    pub fn admin_kubeconfig(&self, component: Component) -> Result<String> {
        let (port, authority) = self.listener(component);
        kubeconfig::render(&self.name, &url(port), &authority.identity.certificate, &authority.issue(Subject::ADMIN)?)
    }

    /// Waits until a component answers its health check. `still_alive` ends the wait if it has died.
    pub async fn until_healthy(&self, component: Component, still_alive: impl Fn() -> Result<()>) -> Result<()> {
        let path = match component {
            Component::Etcd => "/health",
            Component::ApiServer => "/readyz",
            Component::ControllerManager | Component::Scheduler => "/healthz",
        };
        self.until_answers(component, path, still_alive).await
    }

    /// Waits until an administrator can use the API server. That is 2 s before it has made its default roles.
    pub async fn until_api_serves(&self) -> Result<()> {
        let nearly_ready = "/readyz?exclude=poststarthook/rbac/bootstrap-roles\
                            &exclude=poststarthook/scheduling/bootstrap-system-priority-classes";
        self.until_answers(Component::ApiServer, nearly_ready, || Ok(())).await?;
        self.until_answers(Component::ApiServer, "/api/v1/namespaces/default", || Ok(())).await
    }

    /// Ends when the API server is wholly ready. It reports nothing, so it suits the background.
    pub async fn api_readiness(&self) -> Result<impl Future<Output = ()> + Send + use<>> {
        let client = self.client(Component::ApiServer).await?;
        Ok(async move {
            while client.probe("/readyz").await.is_err() {
                tokio::time::sleep(HEALTH_PAUSE).await;
            }
        })
    }

    pub async fn client(&self, component: Component) -> Result<Client> {
        Ok(Client::new(&Access::from_secret(&self.admin_kubeconfig(component)?).await?)?)
    }

    pub async fn until_answers(
        &self,
        component: Component,
        path: &str,
        still_alive: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let client = self.client(component).await?;
        k8s::poll(HEALTH_PAUSE, || async {
            still_alive()?;
            Ok(match client.probe(path).await {
                Ok(()) => Readiness::Ready(()),
                Err(_) => Readiness::Pending(format!("{} is starting", component.name())),
            })
        })
        .await
    }
}
