//! Making a stock server fit to be a node, and saying beforehand what that changes.

use anyhow::{Context, Result};

use super::{
    checks::Facts,
    host::Claimed,
    peers::Peers,
    programs::{self, Supplies},
    script::Script,
};
use crate::version::Version;

/// In the order in which `prepare.sh` makes them.
pub fn changes(facts: &Facts, serves_virtual_ip: bool) -> Vec<String> {
    let needs = &facts.needs;
    let is_needed = |program: &&String| serves_virtual_ip || !["keepalived", "curl"].contains(&program.as_str());
    let mut changes =
        Vec::from_iter(needs.programs.iter().filter(is_needed).map(|it| format!("install the package with {it}")));
    changes.extend(needs.has_swap.then(|| "turn swap off, now and after each boot".into()));
    changes.push("load the modules overlay and br_netfilter, and turn IP forwarding on".into());
    changes.extend(needs.limits.iter().map(|limit| format!("set {limit}")));
    changes.extend(needs.has_network_manager.then(|| "keep NetworkManager off the pods' interfaces".into()));
    changes.push(if facts.is_adopted { "install Kubernetes" } else { "install containerd and Kubernetes" }.into());
    changes.extend(needs.has_selinux.then(|| "give the new files their SELinux labels".into()));
    changes.extend(facts.firewall.iter().map(|name| format!("open {name} to the cluster's hosts and pods")));
    changes.extend(serves_virtual_ip.then(|| "run keepalived for the virtual IP".into()));
    changes
}

pub struct Preparation<'a> {
    pub facts: &'a Facts,
    pub version: &'a Version,
    pub is_of_control_plane: bool,
    pub peers: &'a Peers,
    pub supplies: &'a Supplies,
}

impl Preparation<'_> {
    pub async fn run(&self, host: &Claimed<'_>) -> Result<()> {
        let Self { facts, version, supplies, .. } = self;
        let work = async {
            let programs = supplies.programs_for(facts, version).await?;
            host.upload_programs(&programs).await?;
            let mut script = Script::of(&["prepare_system"]);
            programs.iter().for_each(|program| program.install(&mut script));
            if facts.is_adopted {
                programs::replace_kubelet_unit(&mut script);
            } else {
                programs::configure_runtime(version, supplies.pause_image(version).as_deref(), &mut script);
            }
            script.call(&["start_runtime"]);
            self.peers.tell(facts, self.is_of_control_plane, &mut script);
            host.run(&script).await?;
            host.load(&supplies.images).await?;
            host.call(&["finish_preparing"]).await.map(drop)
        };
        work.await.context("cannot prepare it")
    }
}
