//! What a host gets in order to be a node: the programs, their units, and their settings.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{checks::Facts, script::Script};
use crate::{
    config::bundle::Bundle,
    files,
    repository::programs::{OF_A_HOST, Package, PackageName, ProgramSources},
    version::Version,
};

const PROGRAM_FOLDER: &str = "/usr/local/bin";
const PLUGIN_FOLDER: &str = "/opt/cni/bin";
const KUBELET_UNIT: &str = include_str!("../../../templates/ssh/kubelet.service");
pub const VIRTUAL_IP_UNIT: &str = "/etc/systemd/system/ctl-virtual-ip.service";
const UNITS: [(&str, &str); 2] = [
    ("/etc/systemd/system/containerd.service", include_str!("../../../templates/ssh/containerd.service")),
    ("/etc/systemd/system/kubelet.service", KUBELET_UNIT),
];

pub struct Program {
    pub source: PathBuf,
    pub sha256: String,
    pub destination: String,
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

/// The units, and containerd's settings. Without a `pause_image`, it is kubeadm's.
pub fn configure_runtime(version: &Version, pause_image: Option<&str>, script: &mut Script) {
    UNITS.iter().for_each(|(path, text)| script.put(path, "644", text));
    write_runtime_settings(version, pause_image, script);
}

/// The same, but settings that somebody has edited stay.
pub fn update_runtime(version: &Version, pause_image: Option<&str>, script: &mut Script) {
    for (path, text) in UNITS {
        script.line(&format!("if ! is_edited {path}; then"));
        script.put(path, "644", text);
        script.line("fi");
    }
    script.line("forget_node_settings\nif ! is_edited /etc/containerd/config.toml; then");
    write_runtime_settings(version, pause_image, script);
    script.line("fi");
}

fn write_runtime_settings(version: &Version, pause_image: Option<&str>, script: &mut Script) {
    let settings = include_str!("../../../templates/ssh/containerd.toml");
    script.call_with(&["configure_runtime", &version.to_string(), pause_image.unwrap_or_default()], settings);
}

/// For an adopted host that has been reset, and so starts its kubelet as any other does.
pub fn replace_kubelet_unit(script: &mut Script) {
    let lines =
        KUBELET_UNIT.lines().filter(|line| line.starts_with("EnvironmentFile=") || line.starts_with("ExecStart="));
    let text = format!("[Service]\nExecStart=\n{}\n", Vec::from_iter(lines).join("\n"));
    script.put("/etc/systemd/system/kubelet.service.d/zz-ctl.conf", "644", text);
}

/// What the file gives the hosts, and where their programs come from.
pub struct Supplies {
    pub images: Vec<PathBuf>,
    pub programs: ProgramSources,
    pub bundle: Option<Bundle>,
}

impl Supplies {
    /// An adopted host keeps its own runtime.
    fn packages_for(facts: &Facts, version: &Version) -> Result<Vec<Package>> {
        let architecture = facts.architecture.context("its architecture is not known")?;
        let names: &[PackageName] = if facts.is_adopted { &[PackageName::Kubeadm] } else { &OF_A_HOST };
        Ok(names.iter().map(|name| Package::new(*name, version).built_for(architecture)).collect())
    }

    /// Downloads what the cache lacks.
    pub async fn fetch_for(&self, facts: &Facts, version: &Version) -> Result<()> {
        for package in Self::packages_for(facts, version)? {
            self.programs.folder(&package).await?;
        }
        Ok(())
    }

    pub async fn programs_for(&self, facts: &Facts, version: &Version) -> Result<Vec<Program>> {
        let mut programs = Vec::new();
        for package in Self::packages_for(facts, version)? {
            programs.extend(of_package(&package, &self.programs).await?);
        }
        Ok(programs)
    }

    /// The one in the bundle's own registry. It goes by its tag, as kubeadm looks for that.
    pub fn pause_image(&self, version: &Version) -> Option<String> {
        let bundle = self.bundle.as_ref()?;
        // The host puts the name into a command of sed.
        let is_plain =
            |image: &&String| image.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-:/".contains(letter));
        bundle.pushed_name(bundle.kubeadm_images(version).filter(is_plain).find(|image| image.contains("/pause:"))?)
    }
}
