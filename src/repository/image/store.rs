//! Where an image's manifest and blobs are read from: a registry, or the OCI layout in a bundle's archive.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use oci_client::{
    Reference, RegistryOperation,
    manifest::{
        IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, ImageIndexEntry, OCI_IMAGE_INDEX_MEDIA_TYPE,
        OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageIndex, OciImageManifest,
    },
};

use crate::{
    exit::{Exit, OrExit},
    files,
    report::{self, Event},
    repository::{
        bundle::archive::Archive,
        download::retry_policy,
        registry::{Session, is_passing},
    },
    retry::{retry, when},
};

pub const INDEX: &str = "index.json";
/// In the index of a layout, an image's whole name.
pub const NAME: &str = "org.opencontainers.image.ref.name";
const LARGEST_BLOB: u64 = 2 << 30;
const MEDIA_TYPES: [&str; 4] =
    [OCI_IMAGE_INDEX_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE];
const DAMAGED: &str = "the bundle's archive is damaged; export it again";

pub enum Store<'a> {
    Registry(Box<Session>),
    /// With the digest of the image's index or only manifest.
    Layout(&'a Archive, String),
}

/// That of one architecture.
pub struct Manifest {
    pub raw: Vec<u8>,
    pub digest: String,
    pub parsed: OciImageManifest,
}

impl Manifest {
    fn parse(raw: Vec<u8>) -> Result<Self> {
        let parsed = serde_json::from_slice(&raw).context("its manifest is not valid")?;
        Ok(Self { digest: digest_of(&raw), raw, parsed })
    }

    pub fn media_type(&self) -> &str {
        self.parsed.media_type.as_deref().unwrap_or(OCI_IMAGE_MEDIA_TYPE)
    }

    pub fn blobs(&self) -> impl Iterator<Item = &OciDescriptor> {
        std::iter::once(&self.parsed.config).chain(&self.parsed.layers)
    }
}

pub fn digest_of(content: &[u8]) -> String {
    format!("sha256:{}", files::sha256(content))
}

/// Where a layout keeps a blob.
pub fn place_of(digest: &str) -> Result<String> {
    let sum = digest.strip_prefix("sha256:").filter(|sum| files::is_sha256(sum));
    Ok(format!("blobs/sha256/{}", sum.with_context(|| format!("{digest:?} is not a SHA-256"))?))
}

impl<'a> Store<'a> {
    pub async fn registry(reference: &Reference) -> Result<Self> {
        Ok(Self::Registry(Session::open(reference, RegistryOperation::Pull).await?.into()))
    }

    /// `None` if the archive does not hold the image.
    pub fn layout(archive: &'a Archive, image: &str) -> Result<Option<Self>> {
        let Some(index) = archive.read(INDEX)? else { return Ok(None) };
        let index: OciImageIndex = serde_json::from_slice(&index).context(DAMAGED).or_exit(Exit::Invalid)?;
        let is_it = |entry: &ImageIndexEntry| {
            entry.annotations.iter().any(|all| all.get(NAME).is_some_and(|name| name == image))
        };
        Ok(index.manifests.into_iter().find(is_it).map(|entry| Self::Layout(archive, entry.digest)))
    }

    /// An index or a manifest. Without a digest, the one that the image's name leads to.
    pub async fn document(&self, digest: Option<&str>) -> Result<Vec<u8>> {
        match self {
            Self::Registry(session) => {
                let Session { client, login, reference } = &**session;
                let reference = digest.map_or(reference.clone(), |digest| reference.clone_with_digest(digest.into()));
                // The client checks what it reads against the digest that it asked for.
                retry(retry_policy(), when(is_passing), async || {
                    Ok(client.pull_manifest_raw(&reference, login, &MEDIA_TYPES).await?.0.into())
                })
                .await
            }
            Self::Layout(archive, own) => {
                let digest = digest.unwrap_or(own);
                let read = || {
                    let raw = archive.read(&place_of(digest)?)?.context("a manifest is missing")?;
                    ensure!(digest_of(&raw) == digest, "the manifest {digest} has changed");
                    Ok(raw)
                };
                read().context(DAMAGED).or_exit(Exit::Invalid)
            }
        }
    }

    /// An image with no index gives its one manifest, whichever architecture is asked for.
    pub async fn manifest(&self, architecture: &str) -> Result<Manifest> {
        let raw = self.document(None).await?;
        let Ok(index) = serde_json::from_slice::<OciImageIndex>(&raw) else { return Manifest::parse(raw) };
        let entry = index.manifests.iter().find(|entry| architecture_of(entry).is_some_and(|it| it == architecture));
        let entry = entry.with_context(|| format!("it has no image for linux/{architecture}"))?;
        Manifest::parse(self.document(Some(&entry.digest)).await?)
    }

    /// Each with its architecture, if an index names that.
    pub async fn manifests(&self) -> Result<Vec<(Option<String>, Manifest)>> {
        let raw = self.document(None).await?;
        let Ok(index) = serde_json::from_slice::<OciImageIndex>(&raw) else {
            return Ok(vec![(None, Manifest::parse(raw)?)]);
        };
        let mut manifests = Vec::new();
        for entry in &index.manifests {
            manifests.push((architecture_of(entry), Manifest::parse(self.document(Some(&entry.digest)).await?)?));
        }
        Ok(manifests)
    }

    /// Copies a blob to a file, and checks it against its digest.
    pub async fn save(&self, blob: &OciDescriptor, path: &Path) -> Result<()> {
        let size = u64::try_from(blob.size).unwrap_or(u64::MAX);
        ensure!(size <= LARGEST_BLOB, "{} is larger than the limit of {} MiB", blob.digest, LARGEST_BLOB >> 20);
        let archive = match self {
            Self::Registry(session) => {
                return retry(retry_policy(), when(is_passing), async || download(session, blob, size, path).await)
                    .await;
            }
            Self::Layout(archive, _) => archive,
        };
        let file = fs_err::File::create(path)?;
        match archive.reader(&place_of(&blob.digest)?)?.map(|reader| files::copy_and_hash(reader, file)).transpose()? {
            Some(sum) if blob.digest.ends_with(&sum) => Ok(()),
            _ => Err(Exit::Invalid.error(format!("{DAMAGED}: {} is missing or has changed", blob.digest))),
        }
    }
}

fn architecture_of(entry: &ImageIndexEntry) -> Option<String> {
    let platform = entry.platform.as_ref().filter(|platform| platform.os.to_string() == "linux");
    platform.map(|platform| platform.architecture.to_string())
}

async fn download(
    Session { client, reference, .. }: &Session,
    blob: &OciDescriptor,
    size: u64,
    path: &Path,
) -> Result<()> {
    let mut file = fs_err::File::create(path)?;
    // By digest alone: a descriptor may list URLs on any host.
    let mut stream = client.pull_blob_stream(reference, blob.digest.as_str()).await?;
    let mut bytes = 0;
    let copy = async {
        while let Some(chunk) = stream.try_next().await? {
            bytes += chunk.len() as u64;
            ensure!(bytes <= size, "{} is larger than its manifest says", blob.digest);
            file.write_all(&chunk)?;
            report::emit(Event::Transfer { name: reference.repository(), bytes, total: Some(size) });
        }
        Ok(())
    };
    let outcome = copy.await;
    report::emit(Event::TransferEnded);
    outcome
}
