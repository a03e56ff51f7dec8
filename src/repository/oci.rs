//! Releases as OCI artifacts: a tag for each version, and a layer for each file, as `oras push` makes them.

use anyhow::{Context, Result, ensure};
use oci_client::{
    Reference, RegistryOperation,
    errors::{OciDistributionError, OciErrorCode},
    manifest::{OciDescriptor, OciImageManifest},
};

use super::registry::{Session, is_passing};
use crate::{
    repository::download::retry_policy,
    retry::{retry, when},
};

const TITLE: &str = "org.opencontainers.image.title";
const PAGE: usize = 100;
const MOST_PAGES: usize = 100;

fn title(layer: &OciDescriptor) -> Option<&str> {
    Some(layer.annotations.as_ref()?.get(TITLE)?)
}

pub struct Artifact {
    pub registry: String,
    pub repository: String,
}

impl Artifact {
    async fn open(&self, tag: &str) -> Result<Session> {
        let reference = Reference::with_tag(self.registry.clone(), self.repository.clone(), tag.into());
        Session::open(&reference, RegistryOperation::Pull).await
    }

    async fn manifest(&self, Session { client, login, reference }: &Session) -> Result<OciImageManifest> {
        let pulled =
            retry(retry_policy(), when(is_passing), async || Ok(client.pull_image_manifest(reference, login).await?.0))
                .await;
        pulled.with_context(|| self.failed())
    }

    fn failed(&self) -> String {
        format!("cannot read oci://{0}/{1} (for a private one, run `docker login {0}`)", self.registry, self.repository)
    }

    pub async fn tags(&self) -> Result<Vec<String>> {
        let Session { client, login, reference } = self.open("latest").await?;
        let mut tags: Vec<String> = Vec::new();
        for _ in 0..MOST_PAGES {
            let last = tags.last().map(String::as_str);
            let page = retry(retry_policy(), when(is_passing), async || {
                Ok(client.list_tags(&reference, &login, Some(PAGE), last).await?)
            })
            .await;
            let page = page.with_context(|| self.failed())?.tags;
            // A registry that does not page gives everything at once, whatever it is asked.
            let is_last = page.len() != PAGE || page.last() == tags.last();
            tags.extend(page);
            if is_last {
                break;
            }
        }
        Ok(tags)
    }

    pub async fn file_names(&self, tag: &str) -> Result<Vec<String>> {
        let manifest = self.manifest(&self.open(tag).await?).await?;
        Ok(manifest.layers.iter().filter_map(title).map(str::to_owned).collect())
    }

    /// The client checks the layer against its digest.
    pub async fn file(&self, tag: &str, name: &str, largest: u64) -> Result<Option<Vec<u8>>> {
        let session = self.open(tag).await?;
        let manifest = match self.manifest(&session).await {
            Err(error) if is_unknown(&error) => return Ok(None),
            pulled => pulled?,
        };
        let Some(layer) = manifest.layers.iter().find(|layer| title(layer) == Some(name)) else { return Ok(None) };
        let size = u64::try_from(layer.size).unwrap_or(u64::MAX);
        ensure!(size <= largest, "{name} is larger than the limit of {} MiB", largest >> 20);
        // A buffer of the declared size, so that a registry cannot send more.
        let size = usize::try_from(size)?;
        let pull = async || {
            let mut content = vec![0; size];
            session.client.pull_blob(&session.reference, layer, std::io::Cursor::new(content.as_mut_slice())).await?;
            Ok(content)
        };
        let content = retry(retry_policy(), when(is_passing), pull).await.with_context(|| self.failed())?;
        Ok(Some(content))
    }
}

fn is_unknown(error: &anyhow::Error) -> bool {
    let Some(OciDistributionError::RegistryError { envelope, .. }) = error.downcast_ref() else { return false };
    envelope.errors.iter().any(|error| error.code == OciErrorCode::ManifestUnknown)
}
