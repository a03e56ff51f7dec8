//! An add-on's `preset`: its definition for this platform and this Kubernetes version.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Map, Value};

use super::{InstallConfig, ssh::Ssh};
use crate::{
    config::{
        data_file,
        preset::{self, Preset},
        reader::{Field, Section},
        suggestion,
    },
    files,
    manifest::references,
};

/// A preset with its version filled in.
pub struct Chosen {
    pub name: String,
    pub version: Option<String>,
    pub definition: Preset,
}

pub fn choose(field: &Field<'_>, addon: &Section<'_>, config: &InstallConfig) -> Option<Chosen> {
    let name = field.text()?;
    let platform = &config.platform;
    if config.is_local() && (preset::NETWORK.contains(&name) || name == preset::AUTOSCALER) {
        return field.check(Err("platform local has its own network, and no cloud; remove it"));
    }
    let mut presets = field.check(preset::load(platform))?;
    let Some(mut definition) = presets.remove(name) else {
        let known = Vec::from_iter(presets.keys().map(String::as_str));
        let remedy = match suggestion(name, known.iter().copied()) {
            Some(close) => format!("did you mean `{close}`?"),
            None => format!("it has {}", known.join(", ")),
        };
        return field.check(Err(format!("platform {platform} has no preset `{name}`; {remedy}")));
    };
    if config.hosted.is_some() {
        if let Some(reason) = &definition.not_for_hosted {
            field.problem(format!("it cannot serve a hosted control plane: {reason}"));
        }
        add_values(&mut definition.values, &definition.hosted_values);
    }
    let has = |family: fn(&IpAddr) -> bool| config.networks.pods.iter().any(|network| family(&network.addr()));
    match (has(IpAddr::is_ipv4), has(IpAddr::is_ipv6)) {
        (true, true) => add_values(&mut definition.values, &definition.dual_stack_values),
        (false, true) if preset::NETWORK.contains(&name) => {
            field.problem("it carries pod traffic over IPv4; add an IPv4 network to networking.clusterNetwork")
        }
        _ => {}
    }
    if let Some(chart) = &mut definition.chart
        && definition.repository.is_none()
        && !chart.contains("://")
        && let Some(users) = data_file::users("presets/common")
    {
        *chart = files::folder_of(&users).join(&*chart).display().to_string();
    }

    let minor = config.kubernetes_version.as_ref().map(|it| format!("{}.{}", it.series().0, it.series().1));
    let pinned = minor.as_ref().and_then(|minor| definition.versions.get(minor)).cloned();
    let version = addon.filled("version").or(pinned);
    if version.is_none() && !definition.versions.is_empty() && addon.get("chart").is_none() {
        let known = Vec::from_iter(definition.versions.keys().cloned()).join(", ");
        field.problem(match minor {
            Some(minor) => format!("it pins versions for Kubernetes {known}, and not for {minor}; set its `version`"),
            None => "its version follows kubernetesVersion; set that, or its own `version`".into(),
        });
    }
    let fill = |text: &mut String| *text = text.replace("${preset.version}", version.as_deref().unwrap_or_default());
    definition.images.iter_mut().for_each(fill);
    for value in definition.values.values_mut().chain(&mut definition.objects) {
        references::visit_texts(value, fill);
    }
    fill_addresses(addon, &mut definition, config);
    Some(Chosen { name: name.into(), version, definition })
}

/// Puts the add-on's `addresses` in the place that the preset has for them.
fn fill_addresses(addon: &Section<'_>, definition: &mut Preset, config: &InstallConfig) {
    let addresses = Vec::from_iter(addon.items("addresses").iter().filter_map(|field| address_range(field, config)));
    let mut has_place = false;
    for object in &mut definition.objects {
        references::visit(object, &mut |value| {
            if *value == "${preset.addresses}" {
                *value = addresses.clone().into();
                has_place = true;
            }
        });
    }
    if !has_place {
        addon.forbid(&["addresses"], "this preset takes none; remove it");
    } else if let Some(field) = addon.require("addresses", "[192.0.2.200-192.0.2.220]").filter(|it| it.is_empty()) {
        field.problem("list at least one free address on the hosts' network");
    }
}

/// An address, a network or a range, as `FIRST-LAST`.
fn address_range(field: &Field<'_>, config: &InstallConfig) -> Option<String> {
    let text = field.text()?.replace(' ', "");
    let (first, last) = text.split_once('-').unwrap_or((&text, &text));
    let ends = match text.parse::<IpNet>() {
        Ok(network) => Some((network.network(), network.broadcast())),
        Err(_) => first.parse::<IpAddr>().ok().zip(last.parse().ok()),
    };
    let ends = ends.filter(|(first, last)| first <= last && first.is_ipv4() == last.is_ipv4());
    let (first, last) =
        field.check(ends.ok_or("expected an address, a network, or a range such as 192.0.2.200-192.0.2.220"))?;
    let mut taken = config.ssh.iter().flat_map(Ssh::addresses);
    if let Some(address) = taken.find(|address| (first..=last).contains(address)) {
        field.problem(format!("it holds the cluster's own address {address}; list only free ones"));
    }
    Some(format!("{first}-{last}"))
}

fn add_values(values: &mut Map<String, Value>, more: &Map<String, Value>) {
    for (key, value) in more {
        data_file::overlay(values.entry(key).or_insert(Value::Null), value);
    }
}
