//! Taking over a cluster that kubeadm has made on hosts of the user's own. No container on them restarts.

mod inspection;
mod obstacles;
mod template;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use serde_json::{Value, json};

use self::inspection::{HostFile, Inspected, Inspection, KUBEADMS_PODS};
use super::{
    api::Claim,
    host::Claimed,
    kubeadm_files::KEY_PAIRS,
    machines::{self, Parent},
    script::{Answer, Script},
    survey::{self, Survey, Surveyed},
};
use crate::{
    capi::{self, Endpoint, MachineGroup},
    certificates::with_key_pair,
    config::install::{
        DEFAULT_POOL, SSH, Taint,
        ssh::{CONTROL_PLANE_POOL, Host, Ssh},
    },
    controlplane::kubeadm_etcd::KubeadmEtcd,
    exit::{Exit, OrExit},
    inventory::CREATED,
    k8s::{Client, Effect},
    manifest::{Object, ObjectId, kubeconfig},
    pki::{Authority, Subject},
    plan::{Plan, Step, Target},
    platforms::HostAccess,
    process::ssh::Connection,
    report,
    workload::Workload,
    yaml,
};

const CONSEQUENCE: &str = "nothing was adopted";

pub struct RunningCluster {
    id: ObjectId,
    survey: Survey,
    inspection: Inspection,
    endpoint: Endpoint,
    api: Workload,
}

async fn ask(host: &Host, words: &[&str]) -> Result<Answer> {
    let answer = async { Connection::open(host).await?.run(&Script::of(words).text()).await };
    answer.await.map(Answer).with_context(|| format!("host {host}"))
}

async fn inspect(surveyed: &Surveyed) -> Result<Inspected> {
    let facts = surveyed.facts.as_ref().ok().context("it does not answer")?.clone();
    let answer = ask(&surveyed.host, &["inspect"]).await?;
    let mut inspected =
        Inspected { host: surveyed.host.clone(), facts, answer, node: None, hand_set_flags: Vec::new() };
    inspected.host.pool = if inspected.is_of_control_plane() { CONTROL_PLANE_POOL } else { DEFAULT_POOL }.into();
    Ok(inspected)
}

/// Why a host cannot even be read, or is not free to be taken.
fn refusal(surveyed: &Surveyed, id: &ObjectId) -> Option<String> {
    let marked = surveyed.facts.as_ref().ok().and_then(|facts| Some((&facts.claim.as_ref()?.1, facts)));
    let taken = marked.filter(|(cluster, facts)| {
        **cluster != format!("{}/{}", id.namespace, id.name) || facts.is_prepared && !facts.is_adopted
    });
    let problem =
        surveyed.obstacle().or(taken.map(|(cluster, _)| format!("ctl manages it already, in cluster {cluster}")))?;
    Some(format!("{}: {problem}", surveyed.host))
}

impl RunningCluster {
    /// Changes nothing. It fails with all that `ctl` cannot represent.
    pub async fn read(id: &ObjectId, hosts: Vec<Host>, access: &HostAccess<'_>) -> Result<Self> {
        let settings = Ssh { hosts, ..Ssh::default() };
        let survey = survey::with_questions(access, async { Ok(Survey::take(&settings, &[]).await) }).await?;
        Exit::Invalid
            .fail_if_any(CONSEQUENCE, &Vec::from_iter(survey.hosts.iter().filter_map(|it| refusal(it, id))))?;
        let step = Step::new("Hosts", "Read the hosts and the cluster").on(Target::Host).read_only();
        let cluster = access.engine.perform(step.fails_as(Exit::Invalid), Box::pin(Self::inspect(id, survey))).await?;
        cluster.warnings().iter().for_each(report::warn);
        Ok(cluster)
    }

    async fn inspect(id: &ObjectId, survey: Survey) -> Result<Self> {
        let mut hosts = try_join_all(survey.hosts.iter().map(inspect)).await?;
        hosts.sort_by_key(|it| !it.is_of_control_plane());
        let control_plane = Vec::from_iter(hosts.iter().filter(|it| it.is_of_control_plane()));
        let first = *control_plane.first().context(
            "none of these hosts runs an API server that kubeadm has set up; name all of the cluster's hosts",
        )?;
        let configuration = first.configuration();
        let configuration = configuration.with_context(|| {
            format!("{}: its /etc/kubernetes/admin.conf does not get the ConfigMap kubeadm-config", first.host)
        })?;
        let mut obstacles = obstacles::of_control_plane(&control_plane, &configuration);
        let endpoint = inspection::endpoint(&configuration, first).context("cannot tell the API's endpoint")?;
        let api = match connect(id, first, &endpoint).await {
            Ok(api) => api,
            Err(error) => {
                obstacles.push(format!("its API at {} must answer this machine: {error:#}", endpoint.url()));
                return Err(Exit::Invalid.error(format!("{CONSEQUENCE}:{}", crate::text::indented(&obstacles))));
            }
        };
        let inspection = read_cluster(&api, hosts, configuration).await?;
        obstacles.extend(obstacles::of_cluster(&inspection));
        Exit::Invalid.fail_if_any(CONSEQUENCE, &obstacles)?;
        Ok(Self { id: id.clone(), survey, inspection, endpoint, api })
    }

    fn warnings(&self) -> Vec<String> {
        let carried = template::common_static_pods(&self.inspection);
        let mut warnings = Vec::new();
        for it in &self.inspection.hosts {
            let own = it
                .manifests()
                .into_iter()
                .filter(|pod| !KUBEADMS_PODS.contains(&pod.pod_name()) && !carried.contains(pod));
            warnings
                .extend(own.map(|pod| format!("{}: {} stays as it is, and no new host gets it", it.host, pod.path)));
        }
        if self.inspection.configuration.text("/controlPlaneEndpoint").is_empty() {
            warnings.push(
                "the cluster has no controlPlaneEndpoint, so kubeadm joins no second control plane host to it".into(),
            );
        }
        warnings
    }

    /// The keys of its install-config, less its name and its template.
    pub fn config(&self, sudo_password: Option<Value>) -> Vec<(&'static str, Value)> {
        let entry = |it: &Inspected| {
            let Host { address, pool, user, port, .. } = &it.host;
            let private = it.node_address().filter(|address| Some(*address) != it.facts.address);
            let mut entry = json!({});
            json_patch::merge(
                &mut entry,
                &json!({"address": address, "pool": pool, "user": user, "port": port, "privateAddress": private}),
            );
            entry
        };
        let hosts = Vec::from_iter(self.inspection.hosts.iter().map(entry));
        let mut settings = json!({"endpoint": self.endpoint.url().trim_start_matches("https://"), "hosts": hosts});
        json_patch::merge(&mut settings, &json!({"sudoPassword": sudo_password}));
        let keeps_pods_off = |it: &&Inspected| {
            it.node
                .iter()
                .flat_map(|node| node.items("/spec/taints"))
                .any(|taint| *taint == json!(Taint::of_control_plane()))
        };
        let is_schedulable = !self.inspection.hosts_of(true).iter().any(keeps_pods_off);
        vec![
            ("kubernetesVersion", self.inspection.version().into()),
            ("deletionProtection", true.into()),
            ("controlPlane", if is_schedulable { json!({"schedulable": true}) } else { Value::Null }),
            ("platform", json!({SSH: settings})),
        ]
    }

    /// `hide` puts variables in the place of what is secret in a value.
    pub fn template(&self, hide: template::Hide<'_>) -> Result<Vec<Object>> {
        template::objects(&self.inspection, hide)
    }

    /// Each host's node, with its claim and its SSHMachine.
    fn machines(&self) -> impl Iterator<Item = (&Object, Claim, Object)> {
        self.inspection.hosts.iter().filter_map(|it| {
            let node = it.node.as_ref()?;
            let private_address = it.node_address().filter(|address| Some(*address) != it.facts.address);
            let claim = Claim { host: Host { private_address, ..it.host.clone() }, token: node.uid().into() };
            let mut ssh_machine = machines::ssh_machine(&self.id, &format!("{}-{}", self.id.name, node.name()), &claim);
            if node.has("/spec/providerID") {
                ssh_machine.set(&["spec", "providerID"], &node["spec"]["providerID"]);
            }
            Some((node, claim, ssh_machine))
        })
    }

    /// The cluster's keys, as Cluster API keeps them.
    fn secrets(&self) -> Vec<Object> {
        let secret = |(purpose, certificate, key): (&str, &str, &str)| {
            let mut secret = Object::new("v1", "Secret", &self.id.namespace, &format!("{}-{purpose}", self.id.name));
            secret.set(&["type"], "cluster.x-k8s.io/secret");
            secret.set_label(capi::CLUSTER_NAME, &self.id.name);
            secret.set_annotation(CREATED, "true");
            Some(with_key_pair(secret, &self.inspection.hosts.first()?.key_pair(certificate, key)?))
        };
        KEY_PAIRS.into_iter().filter_map(secret).collect()
    }

    /// Fails if the plane has another cluster of this name.
    pub async fn check_plane(&self, client: &Client) -> Result<()> {
        let exists = client.get_metadata(&self.id).await?.is_some();
        for secret in self.secrets() {
            let live = client.get_like(&secret).await?;
            if live.map_or(exists, |live| live["data"] != secret["data"]) {
                let name = &self.id.name;
                return Err(Exit::Invalid.error(format!(
                    "{CONSEQUENCE}: the management plane has another cluster {name}; choose another name"
                )));
            }
        }
        Ok(())
    }

    /// All that must be there before the control plane and the pools are, or those would make new machines.
    /// `objects` are as the file has them.
    pub fn plan<'p>(&'p self, stage: &str, client: &'p Client, objects: &'p [&'p Object]) -> Plan<'p> {
        let mut plan = Plan::default();
        let secrets = self.secrets();
        plan.then(
            Step::new(stage, "Import the CAs and the service account key").details(secrets.iter().map(Object::id)),
            async move {
                // The plane may refuse the file, and should do so before it has any of the cluster.
                self.parents(client, objects).await?;
                try_join_all(secrets.iter().map(|secret| client.create(secret))).await?;
                Ok(Effect::Changed)
            },
        );
        let nodes = self.machines().map(|(node, ..)| node.id());
        plan.then(Step::new(stage, "Give each node a provider ID").on(Target::Workload).details(nodes), async {
            for (node, _, ssh_machine) in self.machines().filter(|(node, ..)| !node.has("/spec/providerID")) {
                self.api
                    .client
                    .set_field(&node.id(), &["spec", "providerID"], &ssh_machine["spec"]["providerID"])
                    .await?;
            }
            Ok(Effect::Changed)
        });
        plan.then(Step::new(stage, "Create a Machine for each node"), self.create_machines(client, objects));
        let hosts = self.inspection.hosts.iter().map(|it| format!("{}: create /var/lib/ctl", it.host));
        plan.then(Step::new(stage, "Mark the hosts as the cluster's").on(Target::Host).details(hosts), async {
            self.survey.remember_keys().await;
            let mark = async |claim: Claim| {
                let host = Claimed::open(&claim).await?;
                host.mark(&self.id).await?;
                host.call(&["mark_adopted"]).await.with_context(|| format!("host {}", claim.host))
            };
            try_join_all(self.machines().map(|(_, claim, _)| mark(claim))).await.map(|_| Effect::Changed)
        });
        plan
    }

    async fn parents(&self, client: &Client, objects: &[&Object]) -> Result<(Parent, Option<Parent>)> {
        let with_defaults = async |object: Option<&&Object>| {
            client.preview(object.context("the template lacks an object")?).await.or_exit(Exit::Invalid)
        };
        let of_kind = |kind: &str| objects.iter().find(|object| object.kind() == kind);
        let control_plane = Parent::control_plane(with_defaults(of_kind("KubeadmControlPlane")).await?, &self.id);
        let Some(pool) = of_kind("MachineDeployment") else { return Ok((control_plane, None)) };
        let templates = MachineGroup::of(pool).templates();
        let template = objects.iter().find(|it| it.kind() == "KubeadmConfigTemplate" && templates.contains(&it.id()));
        Ok((control_plane, Some(Parent::pool(with_defaults(Some(pool)).await?, &with_defaults(template).await?)?)))
    }

    async fn create_machines(&self, client: &Client, objects: &[&Object]) -> Result<Effect> {
        let crds = Vec::from_iter(objects.iter().copied().filter(|object| object.is_crd()));
        client.converge_all(crds.iter().copied()).await?;
        client.until_established(crds).await?;
        let (control_plane, pool) = self.parents(client, objects).await?;
        for (_, claim, ssh_machine) in self.machines() {
            let parent = if claim.host.pool == CONTROL_PLANE_POOL { Some(&control_plane) } else { pool.as_ref() };
            parent.context("the template has no pool")?.create_machine(client, &ssh_machine).await?;
        }
        if let Some(pool) = pool {
            pool.create_set(client, self.inspection.hosts_of(false).len()).await?;
        }
        Ok(Effect::Changed)
    }
}

/// With credentials of our own, as the host's may name the host itself.
async fn connect(id: &ObjectId, first: &Inspected, endpoint: &Endpoint) -> Result<Workload> {
    let authority = Authority::load(first.key_pair("ca.crt", "ca.key").context("there is no CA key to log in with")?)?;
    let text = kubeconfig::render(
        &id.name,
        &endpoint.url(),
        &authority.identity.certificate,
        &authority.issue(Subject::ADMIN)?,
    )?;
    let api = Workload::connect(&text, &capi::kubeconfig_secret(id)).await?;
    api.client.probe("/api").await?;
    Ok(api)
}

async fn read_cluster(api: &Workload, mut hosts: Vec<Inspected>, configuration: Object) -> Result<Inspection> {
    let nodes = api.nodes().await?;
    let version = configuration.text("/kubernetesVersion");
    for it in &mut hosts {
        let by_name = nodes.iter().find(|node| node.name() == it.facts.hostname);
        let has_id = |node: &&Object| {
            !it.facts.machine_id.is_empty() && node.text("/status/nodeInfo/machineID") == it.facts.machine_id
        };
        it.node = by_name.or_else(|| nodes.iter().find(has_id)).cloned();
        if it.is_of_control_plane() {
            let changes = ask(&it.host, &["manifest_changes", version]).await?;
            let dropped = changes.all("dropped").filter(|flag| changes.all("added").all(|other| other != *flag));
            // A value may be a secret.
            it.hand_set_flags = dropped.filter_map(|flag| flag.split('=').next()).map(str::to_owned).collect();
        }
    }
    let get = async |group, kind, name| api.client.get(&ObjectId::new(group, kind, "kube-system", name)).await;
    let kubelet =
        get("", "ConfigMap", "kubelet-config").await?.context("the cluster has no ConfigMap kubelet-config")?;
    let first = hosts.first().context("there is no host")?;
    let etcd = match first.key_pair("etcd/ca.crt", "etcd/ca.key") {
        Some(pair) => KubeadmEtcd { client: &api.client, authority: Authority::load(pair)? }.membership().await?,
        None => None,
    };
    let paths = inspection::named_paths(&configuration);
    let shown =
        ask(&first.host, &Vec::from_iter(["show_files"].into_iter().chain(paths.iter().map(String::as_str)))).await?;
    let mut files = HostFile::all(&shown, "file");
    files.retain(|file| !inspection::is_a_hosts_own(&file.path, &configuration));
    files.sort_by(|one, other| one.path.cmp(&other.path));
    files.dedup();
    Ok(Inspection {
        kubelet_configuration: yaml::from_str(kubelet.text("/data/kubelet"))
            .context("cannot read the ConfigMap kubelet-config")?,
        kube_proxy: get("apps", "DaemonSet", "kube-proxy").await?,
        has_core_dns: get("apps", "Deployment", "coredns").await?.is_some(),
        hosts,
        configuration,
        nodes,
        etcd,
        files,
    })
}
