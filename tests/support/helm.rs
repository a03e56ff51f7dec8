//! The real helm, and charts for it.

use super::{tools, workspace::Workspace};

impl Workspace {
    pub fn add_helm(&mut self) {
        let cached = || which::which(tools::cache().join("helm/bin/helm"));
        self.link(&which::which("helm").or_else(|_| cached()).expect("helm is missing; scripts/test installs it"));
        self.set("PATH", format!("{}:{}", self.path("bin").display(), tools::search_path()));
    }

    /// A chart in the folder `name`, with one template.
    pub fn chart(&self, name: &str, template: &str) {
        self.write(&format!("{name}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"));
        self.write(&format!("{name}/templates/all.yaml"), template);
    }
}
