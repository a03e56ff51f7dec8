//! What a host gets in order to be a node: the programs, their units, and their settings.

use std::{net::Ipv4Addr, path::PathBuf};

use anyhow::Result;

use super::script::Script;
use crate::{
    config::bundle::Bundle,
    files,
    repository::programs::{OF_A_HOST, Package, PackageName, ProgramSources},
    version::Version,
};

const PROGRAM_FOLDER: &str = "/usr/local/bin";
const PLUGIN_FOLDER: &str = "/opt/cni/bin";
const VIRTUAL_IP_UNIT: &str = "/etc/systemd/system/ctl-virtual-ip.service";
const UNITS: [(&str, &str); 2] = [
    ("/etc/systemd/system/containerd.service", include_str!("../../../templates/ssh/containerd.service")),
    ("/etc/systemd/system/kubelet.service", include_str!("../../../templates/ssh/kubelet.service")),
];

pub struct Program {
    pub source: PathBuf,
    pub sha256: String,
    destination: String,
}

fn destination(package: PackageName, name: &str) -> String {
    format!("{}/{name}", if package == PackageName::CniPlugins { PLUGIN_FOLDER } else { PROGRAM_FOLDER })
}

/// The files that a host must not have already, as they would be replaced.
pub fn paths() -> Vec<String> {
    let programs = OF_A_HOST.iter().flat_map(|it| it.programs().iter().map(|name| destination(*it, name)));
    let settings = UNITS.iter().map(|(path, _)| *path).chain([VIRTUAL_IP_UNIT, "/etc/containerd/config.toml"]);
    programs.filter(|path| path.starts_with(PROGRAM_FOLDER)).chain(settings.map(str::to_owned)).collect()
}

pub async fn obtain(
    packages: &[PackageName],
    version: &Version,
    architecture: &str,
    sources: &ProgramSources,
) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for package in packages {
        programs.extend(of_package(&Package::new(*package, version).built_for(architecture), sources).await?);
    }
    Ok(programs)
}

pub async fn of_package(package: &Package, sources: &ProgramSources) -> Result<Vec<Program>> {
    let folder = sources.folder(package).await?;
    let mut programs = Vec::new();
    for name in package.name.programs() {
        let source = folder.join(name);
        let destination = destination(package.name, name);
        programs.push(Program { sha256: files::sha256_of_file(&source).await?, source, destination });
    }
    Ok(programs)
}

impl Program {
    pub fn is(&self, name: &str) -> bool {
        self.source.ends_with(name)
    }

    /// Once it has been uploaded.
    pub fn install(&self, script: &mut Script) {
        script.call(&["install_program", &self.sha256, &self.destination]);
    }
}

/// The one in the bundle's own registry. It goes by its tag, as kubeadm looks for that.
pub fn pause_image(bundle: &Bundle, version: &Version) -> Option<String> {
    // The host puts the name into a command of sed.
    let is_plain =
        |image: &&String| image.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-:/".contains(letter));
    bundle.pushed_name(bundle.kubeadm_images(version).filter(is_plain).find(|image| image.contains("/pause:"))?)
}

/// Without a `pause_image`, it is kubeadm's.
pub fn start_runtime(version: &Version, pause_image: Option<&str>, script: &mut Script) {
    UNITS.iter().for_each(|(path, text)| script.put(path, "644", text));
    script.call_with(
        &["configure_runtime", &version.to_string(), pause_image.unwrap_or_default()],
        include_str!("../../../templates/ssh/containerd.toml"),
    );
}

/// keepalived gives the address to one host whose API server is ready.
pub fn serve_virtual_ip(address: Ipv4Addr, interface: &str, script: &mut Script) {
    // Two clusters on one network differ in this, as their addresses do.
    let router_id = address.octets()[3].max(1);
    let settings = include_str!("../../../templates/ssh/keepalived.conf")
        .replace("${ADDRESS}", &address.to_string())
        .replace("${ROUTER_ID}", &router_id.to_string())
        .replace("${INTERFACE}", interface);
    script.call(&["install_packages", "keepalived", "curl"]);
    script.put("/etc/ctl/keepalived.conf", "644", settings);
    script.put(VIRTUAL_IP_UNIT, "644", include_str!("../../../templates/ssh/ctl-virtual-ip.service"));
    script.line("systemctl daemon-reload\nsystemctl enable --now ctl-virtual-ip");
}
