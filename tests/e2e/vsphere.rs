//! The real vSphere provider, against govmomi's vCenter simulator.
//!
//! The simulator's VMs run nothing. The provider's own `vcsim-manager` gives them addresses, Nodes and an API server.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use ctl::{k8s::Query, manifest, platforms::local::workers::host};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    apply,
    clouds::{self, edit},
    eventually,
    in_memory::{IMAGES, leave_the_network},
    management::clusterctl,
    minio::Minio,
    names, needs,
    nodes::{DIRECTORY, RealCluster},
    server::client_for,
    workspace::{Running, Workspace},
};

/// On loopback, in the test's own network, and reachable from its pods.
const HOST: &str = "192.0.2.50";
const USER: &str = r"CORP\tester";
const PASSWORD: &str = r#"p\x41ss "it's" #1"#;
const IMAGE: &str = "gcr.io/k8s-staging-capi-vsphere/cluster-api-vsphere-controller:main";
const PROVISION: &str = "provision -f c.yaml --wait nodes --yes -o json";
/// The simulated guests have no etcd, and their API server has too few kinds for these checks.
const UNCHECKED: &str = "--skip-check health,budgets";

struct VCenter {
    programs: PathBuf,
    _simulator: Running,
}

impl VCenter {
    async fn start(workspace: &mut Workspace) -> (Self, Value) {
        let programs = needs::upstream_bin();
        let release = programs.join("releases/infrastructure-vsphere/latest/infrastructure-components.yaml");
        workspace.know_clouds(&[("vsphere", release)]);
        workspace.set("VSPHERE_PASSWORD", PASSWORD);
        workspace.patience = Duration::from_mins(12);
        host::run("ip", &["address", "add", HOST, "dev", "lo"]).await.unwrap();
        let mut command = workspace.command(&programs.join("vcsim"));
        command.args(["-l", &format!("{HOST}:443"), "-api-version", "7.0.3", "-username", USER, "-password", PASSWORD]);
        let mut simulator = Running::start(&mut command);
        simulator.until_it_says("GOVC_URL").await;
        let vcenter = Self { programs, _simulator: simulator };

        let mut config = clouds::example("vsphere");
        let thumbprint = vcenter.govc(workspace, "about.cert -thumbprint").await;
        edit(
            &mut config,
            &format!(
                "
addons: null
template: null
compute: [{{name: worker, replicas: 2}}]
variables: {{VSPHERE_TLS_THUMBPRINT: '{}', CONTROL_PLANE_ENDPOINT_PORT: 20000}}
platform:
  vsphere:
    apiVIPs: [{HOST}]
    vcenters: [{{server: {HOST}, user: '{USER}', password: {{fromEnv: VSPHERE_PASSWORD}}, datacenters: [DC0]}}]
    failureDomains:
      - topology:
          computeCluster: /DC0/host/DC0_C0
          datastore: /DC0/datastore/LocalDS_0
          networks: [VM Network]
          template: DC0_C0_RP0_VM0
",
                thumbprint.split_whitespace().last().unwrap()
            ),
        );
        (vcenter, config)
    }

    async fn govc(&self, workspace: &Workspace, arguments: &str) -> String {
        let mut command = workspace.command(&self.programs.join("govc"));
        command.envs([
            ("GOVC_URL", HOST),
            ("GOVC_USERNAME", USER),
            ("GOVC_PASSWORD", PASSWORD),
            ("GOVC_INSECURE", "1"),
        ]);
        Running::start(command.args(arguments.split(' '))).finish().await.expect(0, "").stdout
    }

    async fn vms(&self, workspace: &Workspace) -> Vec<String> {
        let found = self.govc(workspace, "find / -type m -name demo-*").await;
        let mut names = Vec::from_iter(found.lines().map(str::to_owned));
        names.sort();
        names
    }

    /// How many VMs the provider has cloned with this many CPUs. The simulator gives a clone those of its source.
    async fn clones_with(&self, workspace: &Workspace, plane: &Path, cpus: u64) -> usize {
        let (vms, client) = (self.vms(workspace).await, client_for(plane).await);
        let requests = client.list(&Query::all("infrastructure.cluster.x-k8s.io", "VSphereVM")).await.unwrap();
        let requests = requests.iter().filter(|request| request["spec"]["numCPUs"] == cpus);
        requests.filter(|request| vms.iter().any(|vm| vm.ends_with(request.name()))).count()
    }

    /// Plays the guests of the VMs that a management plane makes.
    async fn boot_guests(&self, workspace: &Workspace, kubeconfig: &Path) -> Running {
        self.boot_guests_of(1, workspace, kubeconfig).await
    }

    /// The clusters' ports are numbered from 20000.
    async fn boot_guests_of(&self, clusters: usize, workspace: &Workspace, kubeconfig: &Path) -> Running {
        let client = client_for(kubeconfig).await;
        let crds = std::fs::read_to_string(self.programs.join("releases/vcsim-crds.yaml")).unwrap();
        client.converge_all(&manifest::parse(&crds).unwrap()).await.unwrap();
        let kind = "apiVersion: vcsim.infrastructure.cluster.x-k8s.io/v1alpha1, kind: ControlPlaneEndpoint";

        let identity = ctl::pki::Authority::generate("unused", ctl::pki::KeyType::Ecdsa).unwrap().identity;
        workspace.write("guests/k8s-webhook-server/serving-certs/tls.crt", identity.certificate);
        workspace.write("guests/k8s-webhook-server/serving-certs/tls.key", identity.key);
        let mut command = workspace.command(&self.programs.join("vcsim-manager"));
        command.args(["--diagnostics-address=0", "--health-addr=0"]).env("POD_IP", HOST);
        let manager = Running::start(command.env("KUBECONFIG", kubeconfig).env("TMPDIR", workspace.path("guests")));
        let endpoints = Query::all("vcsim.infrastructure.cluster.x-k8s.io", "ControlPlaneEndpoint");
        for index in 0..clusters {
            apply(&client, &format!("{{{kind}, metadata: {{name: demo-{index:02}, namespace: default}}}}")).await;
            let has_port = async || client.list(&endpoints).await.unwrap()[index]["status"]["port"] == 20000 + index;
            eventually("the simulated API server has its port", has_port).await;
        }
        manager
    }
}

async fn provision(workspace: &Workspace, config: &Value, flags: &str) -> Vec<String> {
    workspace.write("c.yaml", config.to_string());
    let result = workspace.ok(&format!("{PROVISION} {flags}")).await.json();
    let machines = result["machines"].as_array().unwrap().iter().filter(|machine| machine["phase"] == "Running");
    machines.map(|machine| machine["role"].as_str().unwrap().into()).collect()
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_cluster_is_provisioned_scaled_replaced_moved_and_destroyed() {
    let (programs, mut cluster) = (needs::upstream_bin(), RealCluster::prepare());
    for (label, image) in IMAGES[..3].iter().chain(&[("infrastructure-vsphere", IMAGE)]) {
        cluster.add_image(image, &programs.join(label), "/manager").await;
    }
    let (vcenter, mut config) = VCenter::start(&mut cluster.workspace).await;
    let workspace = &cluster.workspace;
    edit(&mut config, "management: embedded");
    workspace.write("c.yaml", config.to_string());
    workspace.ok(&format!("plane up -f c.yaml --controller-dir {}", programs.display())).await;
    let embedded = workspace.path("clusters/demo/plane/kubeconfig");
    let guests = vcenter.boot_guests(workspace, &embedded).await;

    let roles = provision(workspace, &config, "").await;
    assert_eq!((roles.len(), roles.iter().filter(|role| *role == "worker").count()), (5, 2));
    assert_eq!(vcenter.vms(workspace).await.len(), 5);
    assert_eq!(workspace.ok(PROVISION).await.json()["changed"], false);
    edit(&mut config, "compute: [{name: worker, replicas: 1}]");
    workspace.write("c.yaml", config.to_string());
    workspace.run(PROVISION).await.expect(3, "--skip-check budgets,health");
    assert_eq!(provision(workspace, &config, UNCHECKED).await.len(), 4);
    edit(&mut config, "compute: [{name: worker, replicas: 1, platform: {vsphere: {cpus: 6}}}]");
    provision(workspace, &config, UNCHECKED).await;
    let before = vcenter.vms(workspace).await;
    assert_eq!((before.len(), vcenter.clones_with(workspace, &embedded, 6).await), (4, 1));

    cluster.start(1).await;
    let mut init = workspace.command(&workspace.binary);
    init.args(["init", "-i", "vsphere", "--cert-manager=builtin"])
        .envs([("VSPHERE_USERNAME", ""), ("VSPHERE_PASSWORD", "")]);
    Running::start(&mut init).finish().await.expect(0, "");
    let target = workspace.path(DIRECTORY).join("auth/kubeconfig");
    drop(guests);
    let _guests = vcenter.boot_guests(workspace, &target).await;
    workspace.ok(&format!("move --dir clusters/demo --to-kubeconfig {}", target.display())).await;
    edit(&mut config, "management: cluster");
    assert_eq!(provision(workspace, &config, "").await.len(), 4);
    assert_eq!(vcenter.vms(workspace).await, before);

    edit(&mut config, "compute: [{name: worker, replicas: 2, platform: {vsphere: {cpus: 10}}}]");
    assert_eq!(provision(workspace, &config, UNCHECKED).await.len(), 5);
    assert_eq!((vcenter.vms(workspace).await.len(), vcenter.clones_with(workspace, &target, 10).await), (5, 2));
    workspace.ok("destroy -f c.yaml --yes").await;
    assert_eq!(vcenter.vms(workspace).await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_wrong_password_and_a_missing_template_are_named_and_then_mended() {
    let mut workspace = Workspace::new().with_programs();
    leave_the_network();
    let (vcenter, mut config) = VCenter::start(&mut workspace).await;
    edit(&mut config, "{controlPlane: {replicas: 1}, compute: []}");
    let with = |pointer: &str, value: &str| {
        let mut wrong = config.clone();
        *wrong.pointer_mut(&format!("/platform/vsphere/{pointer}")).unwrap() = value.into();
        workspace.write("c.yaml", wrong.to_string());
    };
    let from_folder = format!("--controller-dir {}", vcenter.programs.display());

    with("vcenters/0/password", "wrong-password");
    let started = std::time::Instant::now();
    let refused = workspace.run(&format!("{PROVISION} {from_folder}")).await;
    refused.expect(4, "Login failure").expect(4, "`platform.vsphere.vcenters[0].password`");
    println!("a wrong password was reported after {:?}", started.elapsed());

    with("failureDomains/0/topology/template", "absent");
    workspace.run(PROVISION).await.expect(5, "unable to find template by name").expect(5, "topology.template`");

    workspace.ok("plane up --dir clusters/demo").await;
    let _guests = vcenter.boot_guests(&workspace, &workspace.path("clusters/demo/plane/kubeconfig")).await;
    assert_eq!(provision(&workspace, &config, "").await, ["control-plane"]);
    workspace.ok("destroy -f c.yaml --yes").await;
    assert_eq!(vcenter.vms(&workspace).await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs root, conda, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn runners_that_vanish_at_ten_points_leak_no_vm() {
    let mut workspace = Workspace::new().with_programs();
    leave_the_network();
    let (minio, (vcenter, mut config)) = (Minio::start().await, VCenter::start(&mut workspace).await);
    minio.introduce_to(&mut workspace);
    workspace.set("CTL_PASSPHRASE", "correct horse");
    edit(
        &mut config,
        "{state: 's3://bucket/demo', controlPlane: {replicas: 1}, compute: [{name: worker, replicas: 1}]}",
    );
    let (flags, plane) =
        (format!("--controller-dir {}", vcenter.programs.display()), workspace.path("clusters/demo/plane/kubeconfig"));
    let start = |config: &Value| {
        ctl::files::remove(&workspace.path("clusters")).unwrap();
        workspace.write("c.yaml", config.to_string());
        workspace.spawn(&format!("{PROVISION} {flags}"))
    };
    for point in [
        "Open clusters/demo: done",
        "Start the embedded plane: done",
        "Start the providers: done",
        "Apply the infrastructure objects\n",
        "Wait for the infrastructure: done",
        "Apply the machine objects: done",
    ] {
        let mut run = start(&config);
        run.until_it_says(point).await;
        run.signal(Signal::KILL).await;
    }
    // The worst moment: the VM exists, and its provider has had no time to say so.
    let kill_at_vm = async |config: &Value, count: usize| {
        let mut run = start(config);
        run.until_it_says("Start the providers: done").await;
        let _guests = vcenter.boot_guests(&workspace, &plane).await;
        eventually("there is another VM", async || vcenter.vms(&workspace).await.len() >= count).await;
        run.signal(Signal::KILL).await;
    };
    for count in 1..=4 {
        config["compute"][0]["replicas"] = json!((count - 1).max(1));
        kill_at_vm(&config, count).await;
    }
    let (before, mut run) = (vcenter.vms(&workspace).await, start(&config));
    run.until_it_says("Start the providers: done").await;
    let guests = vcenter.boot_guests(&workspace, &plane).await;
    let result = run.finish().await.expect(0, "").json();
    assert_eq!((result["machines"].as_array().unwrap().len(), vcenter.vms(&workspace).await), (4, before));
    drop(guests);

    let destroy_elsewhere = async || {
        ctl::files::remove(&workspace.path("clusters")).unwrap();
        let mut run = workspace.spawn(&format!("destroy --state s3://bucket/demo --yes {flags}"));
        run.until_it_says("Start the providers: done").await;
        // They have finalizers too.
        let _guests = vcenter.boot_guests(&workspace, &plane).await;
        run.finish().await.expect(0, "");
        assert_eq!(vcenter.vms(&workspace).await, [""; 0]);
    };
    config["compute"][0]["replicas"] = json!(6);
    kill_at_vm(&config, 5).await;
    destroy_elsewhere().await;
    // And a cluster whose first run has never ended.
    kill_at_vm(&config, 1).await;
    destroy_elsewhere().await;
    minio.assert_it_hides(PASSWORD).await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn twenty_clusters_keep_their_vms_through_an_adoption_a_backup_and_a_restore() {
    const CLUSTERS: usize = 20;
    let (programs, mut cluster) = (needs::upstream_bin(), RealCluster::prepare());
    for (label, image) in IMAGES[..3].iter().chain(&[("infrastructure-vsphere", IMAGE)]) {
        cluster.add_image(image, &programs.join(label), "/manager").await;
    }
    let (vcenter, mut config) = VCenter::start(&mut cluster.workspace).await;
    let thumbprint = config["variables"]["VSPHERE_TLS_THUMBPRINT"].as_str().unwrap().to_owned();
    let for_clusterctl = format!(
        "CTL_PASSPHRASE=correct horse,CONTROL_PLANE_ENDPOINT_IP={HOST},CONTROL_PLANE_ENDPOINT_PORT=20000,VSPHERE_SERVER={HOST},\
         VSPHERE_DATACENTER=DC0,VSPHERE_DATASTORE=LocalDS_0,VSPHERE_FOLDER=vm,VSPHERE_NETWORK=VM Network,VSPHERE_STORAGE_POLICY=,\
         VSPHERE_RESOURCE_POOL=/DC0/host/DC0_C0/Resources,VSPHERE_TEMPLATE=DC0_C0_RP0_VM0,VSPHERE_TLS_THUMBPRINT={thumbprint},\
         VSPHERE_SSH_AUTHORIZED_KEY=ssh-ed25519 AAAA,VSPHERE_USERNAME=,VSPHERE_PASSWORD=,CPI_IMAGE_K8S_VERSION=v1.34.0"
    );
    let usual = cluster.workspace.environment.len();
    for_clusterctl
        .split(',')
        .filter_map(|pair| pair.split_once('='))
        .for_each(|(name, value)| cluster.workspace.set(name, value));
    let client = cluster.start(1).await;
    cluster.workspace.ok("init -i vsphere --cert-manager=builtin").await;
    let generate = "generate cluster demo-00 -i vsphere --kubernetes-version v1.34.3 --worker-machine-count 1";
    let generated = clusterctl(&cluster.workspace, &programs, generate).finish().await.expect(0, "").stdout;
    cluster.workspace.environment.truncate(usual + 1);
    let (workspace, kubeconfig) = (&cluster.workspace, cluster.workspace.path(DIRECTORY).join("auth/kubeconfig"));
    let guests = vcenter.boot_guests_of(CLUSTERS, workspace, &kubeconfig).await;

    // clusterctl would paste this password into YAML.
    let mut objects = manifest::parse(&generated).unwrap();
    for secret in objects.iter_mut().filter(|object| object.is("", "Secret") && object.name() == "demo-00") {
        secret.set(&["stringData"], json!({"username": USER, "password": PASSWORD}));
    }
    workspace.write("generated.yaml", ctl::yaml::to_stream(&objects).unwrap());
    cluster.kubectl("apply -f generated.yaml").await.expect(0, "");
    edit(&mut config, "{controlPlane: {replicas: 1}, compute: []}");
    for index in 1..CLUSTERS {
        let (name, port) = (format!("demo-{index:02}"), 20000 + index);
        edit(
            &mut config,
            &format!(
                "{{metadata: {{name: {name}, namespace: {name}}}, variables: {{CONTROL_PLANE_ENDPOINT_PORT: {port}}}}}"
            ),
        );
        workspace.write(&format!("fleet/{name}.yaml"), config.to_string());
    }
    let provision = "provision -f fleet --parallel 20 --wait nodes -o json";
    workspace.ok(provision).await;
    let machines = || Query::all("cluster.x-k8s.io", "Machine");
    // They are never Ready, because the simulated Nodes lack kubeadm's taint.
    eventually("every Machine is Running", async || {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let listed = client.list(&machines()).await.unwrap();
        listed.iter().filter(|machine| machine.text("/status/phase") == "Running").count() == CLUSTERS + 1
    })
    .await;
    let before = (vcenter.vms(workspace).await, names(&client, machines()).await);

    workspace.ok("adopt demo-00").await;
    let adopted = "provision -f demo-00/install-config.yaml --wait nodes -o json";
    assert_eq!(workspace.ok(&format!("{adopted} --diff")).await.json()["replacedMachines"], 0);
    workspace.ok(adopted).await;
    // The simulated guests have no etcd.
    workspace.ok("backup create --to backups --skip-cloud-etcd").await;
    drop(guests);
    workspace.ok("destroy -f local-workers.yaml --yes").await;
    ctl::files::remove(&workspace.path("clusters")).unwrap();

    let client = cluster.start(1).await;
    let started = std::time::Instant::now();
    workspace.ok("backup restore --from backups --original-is-gone").await;
    crate::support::figure(&format!("the restore of {CLUSTERS} clusters took {:.0?}", started.elapsed()));
    // The guests' controller does not start without the provider's CRDs.
    let _guests = vcenter.boot_guests_of(CLUSTERS, workspace, &kubeconfig).await;
    workspace.ok(provision).await;
    workspace.ok(adopted).await;
    assert_eq!((vcenter.vms(workspace).await, names(&client, machines()).await), before);
}
