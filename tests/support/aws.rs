//! The real AWS provider against moto, in a network with no route out. Test hosts play the instances.

use std::{cell::RefCell, collections::BTreeMap, path::Path, time::Duration};

use base64::prelude::{BASE64_STANDARD, Engine};
use ctl::{
    k8s::{Access, Client},
    platforms::ssh::cloud_config::{self, Instance},
};
use serde_json::{Value, json};

use super::{
    clouds::{self, edit},
    hosts::{TestHosts, kubeadm_patches},
    needs,
    workspace::{Running, Workspace},
};

pub const VERSION: &str = "v1.34.3";
const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SERVICES: [&str; 10] =
    ["ec2", "elasticloadbalancing", "secretsmanager", "ssm", "sts", "s3", "eks", "tagging", "sqs", "events"];

pub struct Simulator(Running);

impl Simulator {
    /// Also returns the example, at its smallest. The caller must have left the network.
    pub async fn start(workspace: &mut Workspace) -> (Self, Value) {
        workspace.know_clouds(&[]);
        let keys = "[default]\naws_access_key_id = made-up\naws_secret_access_key = made-up\n";
        workspace.set("AWS_B64ENCODED_CREDENTIALS", BASE64_STANDARD.encode(keys));
        let mut command = workspace.command(&needs::upstream_bin().join("moto/bin/python"));
        command.arg(format!("{ROOT}/tests/fixtures/aws/simulator.py")).env("AWS_EC2_METADATA_DISABLED", "true");
        let mut simulator = Self(Running::start(&mut command));
        simulator.0.until_it_says("listening").await;

        let mut config = clouds::example("aws");
        edit(&mut config, "{addons: null, controlPlane: {replicas: 1}}");
        config["compute"].as_array_mut().unwrap().truncate(1);
        edit(&mut config["compute"][0], "{replicas: 1, platform: {aws: {zones: [us-west-2a]}}}");
        config["platform"]["aws"]["defaultMachinePlatform"]["amiID"] = simulator.ask("image").await;
        let endpoints = SERVICES.map(|service| format!("{service}=http://127.0.0.1:5000")).join(",");
        config["providers"] = json!([{
            "name": "infrastructure-aws",
            "args": [format!("--service-endpoints=us-west-2:{endpoints}")],
            "env": {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": "http://127.0.0.1:5000"},
        }]);
        // What the presets would do. moto takes no rule without ports, and there are no images for the template's add-ons.
        let rule = json!({"description": "VXLAN", "protocol": "udp", "fromPort": 8472, "toPort": 8472});
        let mut patches = kubeadm_patches(true);
        patches.extend([
            json!({"target": {"kind": "AWSCluster"}, "patch": {"spec": {"network": {"cni": {"cniIngressRules": [rule]}}}}}),
            json!({"target": {"kind": "Cluster"}, "patch": {"metadata": {"labels": {"ccm": null, "csi": null}}}}),
        ]);
        config["patches"] = json!(patches);
        (simulator, config)
    }

    /// Calls a function of `simulator.py`.
    pub async fn ask(&self, question: &str) -> Value {
        let client = Client::new(&Access::anonymous("http://127.0.0.1:5001".parse().unwrap())).unwrap();
        serde_json::from_str(&client.text(&format!("/{question}")).await.unwrap()).unwrap()
    }

    pub async fn instances(&self) -> Vec<Value> {
        serde_json::from_value(self.ask("instances").await).unwrap()
    }
}

pub struct Cloud {
    pub hosts: TestHosts,
    pub simulator: Simulator,
    /// By the instance's id, its boot.
    guests: RefCell<BTreeMap<String, Running>>,
}

impl Cloud {
    /// With hosts for this many instances, as none serves twice.
    pub async fn new(instances: u8) -> (Self, Value) {
        let mut hosts = TestHosts::new(&[VERSION]).await;
        let upstream = needs::upstream_bin();
        hosts.images(VERSION, &upstream.join("etcd"), &[upstream.join("coredns")]).await;
        for number in 11..11 + instances {
            hosts.add(number, "").await;
        }
        let (simulator, config) = Simulator::start(&mut hosts.workspace).await;
        (Self { hosts, simulator, guests: RefCell::default() }, config)
    }

    /// Boots each new instance for as long as the work lasts.
    pub async fn with_guests<T>(&self, work: impl Future<Output = T>) -> T {
        let play = async {
            loop {
                for instance in self.simulator.instances().await {
                    if !self.guests.borrow().contains_key(instance["id"].as_str().unwrap()) {
                        self.boot(&instance).await;
                    }
                }
                tokio::time::sleep(Duration::from_secs(2)).await;
            }
        };
        tokio::select! { outcome = work => outcome, never = play => never }
    }

    async fn boot(&self, instance: &Value) {
        let workspace = &self.hosts.workspace;
        let id = instance["id"].as_str().unwrap();
        let data = self.simulator.ask(&format!("bootstrap/{id}")).await;
        let number = 11 + u8::try_from(self.guests.borrow().len()).unwrap();
        let provider_id = &format!("aws:///{}/{id}", instance["zone"].as_str().unwrap());
        let metadata =
            Instance { hostname: &format!("host{number}"), address: &format!("192.0.2.{number}"), id, provider_id };
        workspace.write(id, cloud_config::script(data.as_str().unwrap(), &metadata).unwrap().text());

        let mut command = workspace.command(Path::new(&format!("{ROOT}/tests/fixtures/aws/boot")));
        command.arg(workspace.path(".cache/ctl/programs")).arg(format!("{ROOT}/templates/ssh"));
        command.arg(workspace.path(&format!("images-{VERSION}.tar")));
        command.args([VERSION, &number.to_string(), provider_id, id]);
        self.guests.borrow_mut().insert(id.into(), Running::start(&mut command));
    }
}
