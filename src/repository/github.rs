//! GitHub releases. The API has a small quota, so it is asked only for what cannot be had otherwise.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use url::Url;

use super::{
    Sources,
    download::{Get, LARGEST_TEXT},
};
use crate::{exit::Exit, files, report};

pub const HOST: &str = "github.com";
const GO_PROXY: &str = "https://proxy.golang.org";
const JSON: &str = "application/vnd.github+json";

/// As `OWNER/NAME`.
pub struct Project(pub String);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Release {
    tag_name: String,
    draft: bool,
    assets: Vec<Asset>,
}

#[derive(Deserialize)]
pub struct Asset {
    id: u64,
    pub name: String,
}

fn base(variable: &str, default: &str) -> String {
    let chosen = std::env::var(variable).ok().filter(|url| !url.is_empty());
    chosen.as_deref().unwrap_or(default).trim_end_matches('/').into()
}

fn mirror() -> String {
    base("CTL_GITHUB_MIRROR", "https://github.com")
}

fn authorized<'a>(url: &'a str, accept: &'static str, token: Option<&'a str>) -> Get<'a> {
    Get { url, accept, token, token_variable: Some("GITHUB_TOKEN") }
}

impl Project {
    fn api(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", base("CTL_GITHUB_API", "https://api.github.com"), self.0)
    }

    pub async fn tags(&self, sources: &Sources) -> Result<Vec<String>> {
        match self.tags_from_go_proxy(sources).await {
            Ok(tags) if !tags.is_empty() => return Ok(tags),
            Ok(_) => {}
            Err(error) => report::debug(format!("asking GitHub instead: {error:#}")),
        }
        let url = self.api("releases?per_page=100");
        let token = sources.token("github-token");
        let releases: Vec<Release> = sources.downloader.list(authorized(&url, JSON, token.as_deref())).await?;
        Ok(releases.into_iter().filter(|release| !release.draft).map(|release| release.tag_name).collect())
    }

    /// Go's module proxy lists a repository's tags, and has no quota.
    async fn tags_from_go_proxy(&self, sources: &Sources) -> Result<Vec<String>> {
        const MOST_MAJOR_VERSIONS: u32 = 50;
        let proxies = base("GOPROXY", GO_PROXY);
        let proxy = proxies.split([',', '|']).next().unwrap_or_default().trim().trim_end_matches('/');
        if ["off", "direct"].contains(&proxy) {
            return Ok(Vec::new());
        }
        let scheme = if proxy.contains("://") { "" } else { "https://" };
        let escape = |letter: char| {
            if letter.is_ascii_uppercase() { format!("!{}", letter.to_ascii_lowercase()) } else { letter.into() }
        };
        let module = format!("{scheme}{proxy}/{HOST}/{}", self.0.chars().map(escape).collect::<String>());
        let mut tags = Vec::new();
        for major in 1..=MOST_MAJOR_VERSIONS {
            let url = if major == 1 { format!("{module}/@v/list") } else { format!("{module}/v{major}/@v/list") };
            let list = sources.downloader.bytes(Get::plain(&url)).await?;
            let Some(list) = list.filter(|list| major == 1 || !list.is_empty()) else { break };
            let list = files::decode(list)?;
            tags.extend(list.split_whitespace().map(|tag| tag.trim_end_matches("+incompatible").to_owned()));
        }
        Ok(tags)
    }

    /// None if there is no such release.
    pub async fn assets(&self, sources: &Sources, tag: &str) -> Result<Vec<Asset>> {
        let url = self.api(&format!("releases/tags/{tag}"));
        let token = sources.token("github-token");
        let Some(release) = sources.downloader.bytes(authorized(&url, JSON, token.as_deref())).await? else {
            return Ok(Vec::new());
        };
        Ok(serde_json::from_slice::<Release>(&release).context("GitHub's answer is not a release")?.assets)
    }

    pub async fn asset(&self, sources: &Sources, tag: &str, name: &str, largest: u64) -> Result<Option<Vec<u8>>> {
        let url = format!("{}/{}/releases/download/{tag}/{name}", mirror(), self.0);
        let downloader = &sources.downloader;
        let token = sources.token("github-token");
        // A private repository answers 404 to this, and only a token can tell that from a missing file.
        match downloader.bytes_within(Get::plain(&url), largest).await {
            Ok(None) if token.is_some() => {}
            // A mirror that breaks the rule for downloads is the user's to mend.
            Err(error) if Exit::of(&error) != Exit::Invalid => {
                report::debug(format!("asking GitHub's API instead: {error:#}"))
            }
            found => return found,
        }
        let Some(asset) = self.assets(sources, tag).await?.into_iter().find(|asset| asset.name == name) else {
            return Ok(None);
        };
        let url = self.api(&format!("releases/assets/{}", asset.id));
        downloader.bytes_within(authorized(&url, "application/octet-stream", token.as_deref()), largest).await
    }
}

/// A file at the address that a browser shows for it.
pub async fn document(sources: &Sources, url: &Url) -> Result<String> {
    match url.path_segments().into_iter().flatten().collect::<Vec<_>>()[..] {
        [owner, name, "blob", reference, ref path @ ..] if !path.is_empty() => {
            let url = Project(format!("{owner}/{name}")).api(&format!("contents/{}?ref={reference}", path.join("/")));
            let token = sources.token("github-token");
            sources.downloader.text(authorized(&url, "application/vnd.github.raw+json", token.as_deref())).await
        }
        [owner, name, "releases", "download", tag, asset] => {
            let content = Project(format!("{owner}/{name}")).asset(sources, tag, asset, LARGEST_TEXT).await?;
            files::decode(content.with_context(|| format!("{url} does not exist"))?).context(url.clone())
        }
        [owner, name, "releases", "latest", "download", asset] => {
            let url = format!("{}/{owner}/{name}/releases/latest/download/{asset}", mirror());
            sources.downloader.text(Get::plain(&url)).await
        }
        _ => bail!("{url} must have the form OWNER/REPO/blob/REF/PATH or OWNER/REPO/releases/download/TAG/FILE"),
    }
}
