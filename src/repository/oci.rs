//! Releases as OCI artifacts: a tag for each version, and a layer for each file, as `oras push` makes them.

use anyhow::{Context, Result, ensure};
use docker_credential::DockerCredential;
use oci_client::{
    Client, Reference,
    client::{ClientConfig, ClientProtocol},
    errors::{OciDistributionError, OciErrorCode},
    manifest::OciDescriptor,
    secrets::RegistryAuth,
};

use super::download::{CONNECT_LIMIT, LARGEST_TEXT, SILENCE_LIMIT};
use crate::{net, secrets};

const TITLE: &str = "org.opencontainers.image.title";
const PAGE: usize = 100;
const MOST_PAGES: usize = 100;

/// A client with the login that Docker has for the registry. Only loopback is spoken to without TLS.
pub fn connect(registry: &str) -> Result<(Client, RegistryAuth)> {
    let is_loopback =
        url::Url::parse(&format!("https://{registry}")).is_ok_and(|url| url.host_str().is_some_and(net::is_loopback));
    let config = ClientConfig {
        protocol: if is_loopback { ClientProtocol::Http } else { ClientProtocol::Https },
        connect_timeout: Some(CONNECT_LIMIT),
        read_timeout: Some(SILENCE_LIMIT),
        user_agent: net::USER_AGENT,
        ..ClientConfig::default()
    };
    let login = match docker_credential::get_credential(registry) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            secrets::mark(&password);
            RegistryAuth::Basic(user, password)
        }
        _ => RegistryAuth::Anonymous,
    };
    Ok((config.try_into()?, login))
}

fn title(layer: &OciDescriptor) -> Option<&str> {
    Some(layer.annotations.as_ref()?.get(TITLE)?)
}

pub struct Artifact {
    pub registry: String,
    pub repository: String,
}

impl Artifact {
    fn connect(&self, tag: &str) -> Result<(Client, Reference, RegistryAuth)> {
        let (client, login) = connect(&self.registry)?;
        Ok((client, Reference::with_tag(self.registry.clone(), self.repository.clone(), tag.into()), login))
    }

    fn failed(&self) -> String {
        format!("cannot read oci://{0}/{1} (for a private one, run `docker login {0}`)", self.registry, self.repository)
    }

    pub async fn tags(&self) -> Result<Vec<String>> {
        let (client, reference, login) = self.connect("latest")?;
        let mut tags: Vec<String> = Vec::new();
        for _ in 0..MOST_PAGES {
            let page = client.list_tags(&reference, &login, Some(PAGE), tags.last().map(String::as_str)).await;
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
        let (client, reference, login) = self.connect(tag)?;
        let (manifest, _) = client.pull_image_manifest(&reference, &login).await.with_context(|| self.failed())?;
        Ok(manifest.layers.iter().filter_map(title).map(str::to_owned).collect())
    }

    /// The client checks the layer against its digest.
    pub async fn file(&self, tag: &str, name: &str) -> Result<Option<Vec<u8>>> {
        let (client, reference, login) = self.connect(tag)?;
        let manifest = match client.pull_image_manifest(&reference, &login).await {
            Err(OciDistributionError::RegistryError { envelope, .. })
                if envelope.errors.iter().any(|error| error.code == OciErrorCode::ManifestUnknown) =>
            {
                return Ok(None);
            }
            pulled => pulled.with_context(|| self.failed())?.0,
        };
        let Some(layer) = manifest.layers.iter().find(|layer| title(layer) == Some(name)) else { return Ok(None) };
        let size = u64::try_from(layer.size).unwrap_or(u64::MAX);
        ensure!(size <= LARGEST_TEXT, "{name} is larger than the limit of {} MiB", LARGEST_TEXT >> 20);
        // A buffer of the declared size, so that a registry cannot send more.
        let mut content = vec![0; usize::try_from(size)?];
        let sink = std::io::Cursor::new(content.as_mut_slice());
        client.pull_blob(&reference, layer, sink).await.with_context(|| self.failed())?;
        Ok(Some(content))
    }
}
