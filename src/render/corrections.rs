//! What a platform's data file changes in the provider's template, beyond the fields that the user sets.

use serde_json::Value;

use super::{Renderer, fields, kubeadm, presets};
use crate::{
    config::{install::ZONES, platform::OutdatedFlags, preset::Program},
    manifest::Object,
    platforms,
};

/// A provider gives subnets to this many zones unasked.
const USUAL_ZONES: u8 = 3;

impl Renderer<'_> {
    /// Returns the problems.
    pub(super) fn correct_template(&self, objects: &mut [Object]) -> Vec<String> {
        let config = self.config;
        let mapping = &self.config.mapping;
        mapping.private_config_maps.iter().for_each(|name| presets::make_private(name, &config.name, objects));
        if config.hosted.is_some() {
            presets::make_all_private(&config.name, objects);
        }
        objects.iter_mut().for_each(make_kubelet_config_a_drop_in);
        let is_outdated = |flags: &&OutdatedFlags| config.kubernetes_version.as_ref() >= Some(&flags.since);
        if let Some(flags) = mapping.outdated_flags.as_ref().filter(is_outdated) {
            objects.iter_mut().for_each(|object| replace_flags(flags, object));
        }
        let settings = config.compute.iter().flat_map(|pool| &pool.settings).filter(|setting| setting.path == ZONES);
        let zones = settings.flat_map(|setting| fields::as_list(&setting.value));
        let letters = zones.filter_map(|zone| zone.as_str()?.bytes().last()).filter(u8::is_ascii_lowercase);
        let last = letters.max().map(|letter| letter - b'a' + 1).filter(|number| *number > USUAL_ZONES);
        let written = last.map(|last| self.write(&mapping.late_zones, &last.into(), &mut Vec::from_iter(objects)));
        Vec::from_iter(written.and_then(Result::err).map(|reason| format!("zones: cannot be applied: {reason}")))
    }

    /// Makes the API private if the file asks for that, and returns what the user must not wrongly believe.
    pub(super) fn limit_exposure(&self, objects: &mut [Object]) -> Vec<String> {
        let config = self.config;
        let rule = &self.config.mapping.internal;
        let fips = config.fips.iter().map(|origin| {
            format!("{origin}: ctl does not put machines into FIPS mode, so they are not in it unless their image is")
        });
        let Some(origin) = &config.internal else { return fips.collect() };
        let network = config.networks.machines.first().map(ToString::to_string);
        let network = network.unwrap_or_else(|| config.mapping.default_network.clone());
        let platform = platforms::named(&config.platform);
        let reason = match rule.needs.iter().find(|path| !config.has_field(path)) {
            _ if platform.runs_on_this_host() => None,
            _ if !platform.has_provider() => Some("your own network decides that".into()),
            _ if config.hosted.is_some() => Some("`controlPlane.hosted.service` decides that".into()),
            Some(needed) => Some(format!("the provider needs `{needed}` for it")),
            None => match self.write(&rule.set, &network.into(), &mut Vec::from_iter(objects)) {
                Ok(true) => None,
                Ok(false) => Some(format!("ctl knows no setting for it on platform {}", config.platform)),
                Err(reason) => Some(reason),
            },
        };
        let exposed = "The Kubernetes API is open to all who can reach its endpoint, which may be the whole internet";
        fips.chain(reason.map(|reason| format!("{origin}: Internal has no effect: {reason}. {exposed}"))).collect()
    }
}

fn replace_flags(outdated: &OutdatedFlags, object: &mut Object) {
    let programs = [Program::Kubelet, Program::ControllerManager, Program::ApiServer];
    for list in programs.map(|program| kubeadm::flag_lists(object.kind(), program)).concat() {
        for (old, new) in &outdated.replace {
            let Some((name, value)) = old.split_once('=') else { continue };
            if kubeadm::flag(object, &list, name) == Some(value) {
                kubeadm::set_flag(object, &list, name, new.as_deref());
            }
        }
    }
}

/// A second `--config` takes the place of kubeadm's, which has the cluster's DNS and its client CA. A drop-in adds to it.
fn make_kubelet_config_a_drop_in(object: &mut Object) {
    const FOLDER: &str = "/etc/kubernetes/kubelet.conf.d";
    let Some(configuration) = kubeadm::configuration_of(object.kind()) else { return };
    let lists = kubeadm::flag_lists(object.kind(), Program::Kubelet);
    let Some(path) = lists.iter().find_map(|list| kubeadm::flag(object, list, "config")).map(str::to_owned) else {
        return;
    };
    let is_partial = |file: &&mut Value| {
        file["path"] == path && file["content"].as_str().is_some_and(|text| !text.contains("clusterDNS"))
    };
    let Some(file) = object.items_mut(&format!("{configuration}/files")).iter_mut().find(is_partial) else { return };
    file["path"] = format!("{FOLDER}/10-template.conf").into();
    for list in &lists {
        kubeadm::set_flag(object, list, "config", None);
        kubeadm::set_flag(object, list, "config-dir", Some(FOLDER));
    }
}
