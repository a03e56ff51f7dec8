//! The scripts of one host's update. No I/O.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::member::Member;
use crate::{
    manifest::Object,
    platforms::ssh::{
        cloud_config::{self, Instance},
        kubeadm_spec::KubeadmSpec,
        programs::{self, Program},
        script::Script,
    },
    yaml,
};

pub struct Job<'a> {
    pub member: &'a Member,
    pub instance: Instance<'a>,
    pub is_of_control_plane: bool,
    /// Whether another host can take the virtual IP meanwhile.
    pub has_peers: bool,
}

/// What the update installs and writes.
pub struct Contents {
    pub programs: Vec<Program>,
    pub pause_image: Option<String>,
    /// The new and the changed ones, each with its content.
    pub files: Vec<Value>,
    /// kubeadm's, as the cluster has it now.
    pub cluster_configuration: Object,
    /// Whether it is the first to get the version, and so does kubeadm's work for the whole cluster.
    pub leads: bool,
    pub skipped_addons: Vec<String>,
}

fn texts<'a>(entries: &[&'a Value], key: &str) -> Vec<&'a str> {
    entries.iter().filter_map(|entry| entry[key].as_str()).collect()
}

impl Job<'_> {
    /// Fails if the update would overwrite what somebody has edited on the host.
    pub fn check(&self) -> Result<Script> {
        let Member { old, new, .. } = self.member;
        let mut script = Script::default();
        let paths = texts(&old.entries_not_in(new, "files"), "path");
        script.call(&[&["check_unedited"], &paths[..]].concat());
        for user in texts(&old.entries_not_in(new, "users"), "name") {
            script.call(&["check_keys_unedited", user]);
        }
        self.set_kubelet_flags(&mut Script::default())?;
        Ok(script)
    }

    /// Only those that change, as an adopted host may have more of its own.
    pub fn set_kubelet_flags(&self, script: &mut Script) -> Result<()> {
        let [old, new] = [&self.member.old, &self.member.new].map(KubeadmSpec::kubelet_flags);
        let changed = Vec::from_iter(old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)));
        let mut lines = String::new();
        for (name, values) in new.iter().filter(|(name, _)| changed.contains(name)) {
            for value in values {
                let value = self.instance.fill_in(&json!(value))?;
                let flag = format!("--{name}={}", value.as_str().unwrap_or_default());
                ensure!(
                    !flag.contains(['"', '\n']),
                    "the kubelet's flag --{name} has a quote or a line break; remove that"
                );
                lines += &format!("{flag}\n");
            }
        }
        if !changed.is_empty() {
            let names = changed.iter().map(|name| name.as_str());
            script.call_with(&Vec::from_iter(["set_kubelet_flags"].into_iter().chain(names)), lines);
        }
        Ok(())
    }

    fn leave_virtual_ip(&self, script: &mut Script) {
        if self.is_of_control_plane && self.has_peers {
            script.line("trap 'set_virtual_ip start' EXIT\nset_virtual_ip stop");
        }
    }

    pub fn update(&self, contents: &Contents) -> Result<Script> {
        let Member { old, new, facts, node, .. } = self.member;
        let mut script = Script::of(&["begin_update"]);
        self.leave_virtual_ip(&mut script);

        let withdrawn = old.entries_not_in(new, "files");
        texts(&withdrawn, "path").iter().for_each(|path| script.call(&["withdraw_file", path]));
        for user in texts(&old.entries_not_in(new, "users"), "name") {
            script.call(&["withdraw_keys", user]);
            script.call(&["withdraw_file", &cloud_config::sudoers_file(user)]);
        }
        script.append(&cloud_config::script_for(&contents.files, &new.entries_not_in(old, "users"), &self.instance)?);
        cloud_config::run_commands(new.own_commands(), &self.instance, &mut script)?;
        script.call(&["use_proxy"]);

        let (kubeadm, others): (Vec<_>, Vec<_>) = contents.programs.iter().partition(|program| program.is("kubeadm"));
        kubeadm.iter().for_each(|program| program.install(&mut script));
        let has_new_names = old.edits(new).contains_key("clusterConfiguration.apiServer.certSANs");
        if has_new_names {
            let init = self.instance.fill_in(&new.init_configuration(node))?;
            script.call_with(&["reissue_api_certificate"], yaml::to_stream(&[&init, &contents.cluster_configuration])?);
        }
        script.call(&Vec::from_iter(self.kubeadm_command(contents).iter().map(String::as_str)));

        others.iter().for_each(|program| program.install(&mut script));
        if facts.is_adopted {
            script.call(&["redirect_kubelet"]);
        } else {
            programs::update_runtime(&new.version.parse()?, contents.pause_image.as_deref(), &mut script);
            cloud_config::run_commands(new.own_commands(), &self.instance, &mut script)?;
        }
        self.set_kubelet_flags(&mut script)?;
        script.call(&["restart_node"]);
        // kubeadm restarts a pod for its manifest, and not for a file that it reads.
        if self.is_of_control_plane && (has_new_names || !withdrawn.is_empty() || !contents.files.is_empty()) {
            script.call(&["restart_containers"]);
        }
        script.call(&["until_up"]);
        Ok(script)
    }

    fn kubeadm_command(&self, contents: &Contents) -> Vec<String> {
        let new = &self.member.new;
        let verb: &[&str] = if contents.leads { &["apply", "--yes", &new.version] } else { &["node"] };
        let mut words = Vec::from_iter(["kubeadm", "upgrade"].iter().chain(verb).map(|word| (*word).to_owned()));
        words.extend(new.upgrade_flags());
        words.extend(contents.skipped_addons.iter().map(|phase| format!("--skip-phases={phase}")));
        words
    }

    pub fn put_back(&self) -> Result<Script> {
        let mut script = Script::default();
        self.leave_virtual_ip(&mut script);
        script.call(&["put_back"]);
        cloud_config::run_commands(self.member.old.own_commands(), &self.instance, &mut script)?;
        script.call(&["restart_node"]);
        if self.is_of_control_plane {
            script.call(&["restart_containers"]);
        }
        script.call(&["until_up"]);
        Ok(script)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platforms::ssh::checks::Facts;

    /// The calls of the script that takes a control plane host from 1.33 to this spec of 1.34.
    fn calls(spec: &str, is_adopted: bool, leads: bool) -> Result<String> {
        let old = json!({"files": [{"path": "/etc/old", "content": "a"}]});
        let specs = [("v1.33.4", old), ("v1.34.3", yaml::from_str(spec)?)];
        let [old, new] = specs.map(|(version, spec)| KubeadmSpec::new(version, &spec, true).for_machine(false));
        let mut facts = Facts::default();
        facts.is_adopted = is_adopted;
        let program = |name: &str| Program { source: name.into(), sha256: "0".into(), destination: name.into() };
        let contents = Contents {
            programs: vec![program("kubelet"), program("kubeadm")],
            pause_image: None,
            files: Vec::new(),
            cluster_configuration: json!({}).into(),
            leads,
            skipped_addons: vec!["addon/kube-proxy".into()],
        };
        let instance = Instance { hostname: "a", address: "192.0.2.11", id: "a", provider_id: "a" };
        let job =
            Job { member: &Member::between(old, new, facts), instance, is_of_control_plane: true, has_peers: true };
        job.check()?;
        Ok(job.update(&contents)?.text().rsplit("main() {").next().unwrap().replace('\'', ""))
    }

    #[test]
    fn the_address_moves_away_first_and_the_kubelet_is_never_newer_than_the_api_server() {
        let text = calls("clusterConfiguration: {apiServer: {certSANs: [b]}}", false, true).unwrap();
        let order = [
            "begin_update",
            "set_virtual_ip stop",
            "withdraw_file /etc/old",
            "install_program 0 kubeadm",
            "reissue_api_certificate",
            "kubeadm upgrade apply --yes v1.34.3 --skip-phases=addon/kube-proxy",
            "install_program 0 kubelet",
            "configure_runtime",
            "restart_node",
            "restart_containers",
            "until_up",
        ];
        assert!(order.map(|call| text.find(call).expect(call)).is_sorted(), "{text}");
    }

    #[test]
    fn an_adopted_host_keeps_its_runtime_and_a_flag_cannot_break_out_of_its_quotes() {
        let text = calls("{}", true, false).unwrap();
        assert!(text.contains("kubeadm upgrade node") && text.contains("redirect_kubelet"), "{text}");
        assert!(!text.contains("containerd") && !text.contains("configure_runtime"), "{text}");
        let flag = r#"joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: v, value: '"'}]}}"#;
        assert!(calls(flag, true, false).unwrap_err().to_string().contains("--v has a quote"));
    }
}
