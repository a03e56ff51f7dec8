//! The real helm, and charts for it.

use super::workspace::Workspace;

impl Workspace {
    pub fn add_helm(&mut self) {
        self.link(&which::which("helm").expect("helm is not on PATH; scripts/test installs it"));
        self.set("PATH", format!("{}:/usr/bin:/bin", self.path("bin").display()));
    }

    /// A chart in the folder `name`, with one template.
    pub fn chart(&self, name: &str, template: &str) {
        self.write(&format!("{name}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"));
        self.write(&format!("{name}/templates/all.yaml"), template);
    }
}
