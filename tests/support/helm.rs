//! The real helm, and charts for it.

use std::path::Path;

use super::{
    http, tools,
    workspace::{Running, Workspace},
};

impl Workspace {
    pub fn add_helm(&mut self) {
        // The user's own may be Helm 3.
        let cached = which::which(tools::cache().join("helm/bin/helm"));
        self.link(&cached.or_else(|_| which::which("helm")).expect("helm is missing; scripts/test installs it"));
        self.set("PATH", format!("{}:{}", self.path("bin").display(), tools::search_path()));
    }

    pub async fn helm(&self, arguments: &str) -> String {
        Running::start(self.command(Path::new("helm")).args(arguments.split(' '))).finish().await.expect(0, "").stdout
    }

    /// Serves this folder as a chart repository, with the archives of another, and returns its URL.
    pub async fn serve_charts(&self, archives: &Path) -> String {
        let ((listener, port), folder) = (http::listen().await, self.path(""));
        for entry in std::fs::read_dir(archives).unwrap().map(Result::unwrap).filter(|_| archives != folder) {
            std::os::unix::fs::symlink(entry.path(), folder.join(entry.file_name())).unwrap();
        }
        http::serve(listener, None, move |request| {
            let file = std::fs::read(folder.join(&request.uri().path()[1..]));
            async { file.map_or_else(|_| http::respond(404, ""), |content| http::respond(200, content)) }
        });
        let url = format!("http://127.0.0.1:{port}");
        self.helm(&format!("repo index . --url {url}")).await;
        url
    }

    /// A chart in the folder `name`, with one template.
    pub fn chart(&self, folder: &str, template: &str) {
        let name = folder.rsplit('/').next().unwrap();
        self.write(&format!("{folder}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"));
        self.write(&format!("{folder}/templates/all.yaml"), template);
    }
}
