//! The kinds of repository. Every URL ends in `/VERSION/FILE`, and what comes before tells the kind.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use super::{Sources, download::Get, github, oci};
use crate::{
    exit::{Exit, OrExit},
    net::ensure_is_secure,
};

pub enum Backend {
    /// A folder that holds a folder for each version.
    Local(PathBuf),
    GitHub(github::Project),
    /// A generic package, by its project's API URL and its name.
    GitLab {
        project: String,
        package: String,
    },
    /// Any web server. It cannot list versions.
    Https(String),
    Oci(oci::Artifact),
}

#[derive(serde::Deserialize)]
struct GitLabPackage {
    name: String,
    version: Option<String>,
}

fn gitlab<'a>(url: &'a str, token: Option<&'a str>) -> Get<'a> {
    Get { token, token_variable: Some("GITLAB_ACCESS_TOKEN"), ..Get::plain(url) }
}

impl Backend {
    /// `base` is the URL less its version and file.
    pub fn parse(base: &str, label: &str) -> Result<Self> {
        let local = |folder: PathBuf| {
            ensure!(
                folder.is_absolute() && folder.ends_with(label),
                "a local path must be absolute, as in /BASE/{label}/VERSION/FILE"
            );
            Ok(Self::Local(folder))
        };
        let Ok(url) = Url::parse(base) else { return local(base.into()) };
        let segments: Vec<&str> = url.path_segments().into_iter().flatten().collect();
        match (url.scheme(), &segments[..]) {
            ("file", _) => local(url.to_file_path().ok().context("not an absolute path")?),
            ("oci", [_, ..]) => {
                Ok(Self::Oci(oci::Artifact { registry: url.authority().into(), repository: segments.join("/") }))
            }
            ("https", [owner, name, "releases"] | [owner, name, "releases", "download"])
                if url.host_str() == Some(github::HOST) =>
            {
                Ok(Self::GitHub(github::Project(format!("{owner}/{name}"))))
            }
            _ if url.host_str() == Some(github::HOST) => {
                bail!("a GitHub URL must have the form https://github.com/OWNER/REPO/releases/VERSION/FILE")
            }
            (_, [.., "api", "v4", "projects", _, "packages", "generic", package]) => {
                let project = base.trim_end_matches(&format!("/packages/generic/{package}")).into();
                ensure_is_secure(&url).map(|()| Self::GitLab { project, package: (*package).into() })
            }
            _ => ensure_is_secure(&url).map(|()| Self::Https(base.into())),
        }
    }

    pub async fn tags(&self, sources: &Sources) -> Result<Vec<String>> {
        match self {
            Self::Local(folder) => {
                let folders = fs_err::read_dir(folder)?.flatten().filter(|entry| entry.path().is_dir());
                Ok(folders.filter_map(|entry| entry.file_name().into_string().ok()).collect())
            }
            Self::GitHub(project) => project.tags(sources).await,
            Self::GitLab { project, package } => {
                let url = format!("{project}/packages?package_type=generic&package_name={package}&per_page=100");
                let token = sources.token("gitlab-access-token");
                let packages: Vec<GitLabPackage> = sources.downloader.list(gitlab(&url, token.as_deref())).await?;
                // GitLab matches the name loosely.
                Ok(packages
                    .into_iter()
                    .filter(|found| found.name == *package)
                    .filter_map(|found| found.version)
                    .collect())
            }
            Self::Https(_) => Ok(Vec::new()),
            Self::Oci(artifact) => artifact.tags().await.or_exit(Exit::Other),
        }
    }

    pub async fn file_names(&self, sources: &Sources, tag: &str) -> Result<Vec<String>> {
        match self {
            Self::Local(folder) => {
                let folders = [tag, tag.trim_start_matches('v')].map(|tag| std::fs::read_dir(folder.join(tag)));
                let entries = folders.into_iter().flatten().flatten().flatten();
                Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
            }
            Self::GitHub(project) => {
                Ok(project.assets(sources, tag).await?.into_iter().map(|asset| asset.name).collect())
            }
            Self::Oci(artifact) => {
                sources.ensure_online("its list of files")?;
                artifact.file_names(tag).await
            }
            Self::GitLab { .. } | Self::Https(_) => bail!("it cannot list a release's files"),
        }
    }

    /// `None` when the release has no such file.
    pub async fn file(&self, sources: &Sources, tag: &str, name: &str, largest: u64) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Local(folder) => {
                let paths = [tag, tag.trim_start_matches('v')].map(|tag| folder.join(tag).join(name));
                paths
                    .iter()
                    .find(|path| path.is_file())
                    .map(|path| crate::files::read_bytes_within(path, largest))
                    .transpose()
            }
            Self::GitHub(project) => project.asset(sources, tag, name, largest).await,
            Self::GitLab { project, package } => {
                let url = format!("{project}/packages/generic/{package}/{tag}/{name}");
                sources
                    .downloader
                    .bytes_within(gitlab(&url, sources.token("gitlab-access-token").as_deref()), largest)
                    .await
            }
            Self::Https(base) => {
                sources.downloader.bytes_within(Get::plain(&format!("{base}/{tag}/{name}")), largest).await
            }
            Self::Oci(artifact) => artifact.file(tag, name, largest).await.or_exit(Exit::Other),
        }
    }
}
