//! Where an image's manifest and blobs are read from: a registry, or the OCI layout in a bundle's archive.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use oci_client::{
    Client, Reference,
    manifest::{
        IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, ImageIndexEntry, OCI_IMAGE_INDEX_MEDIA_TYPE,
        OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageIndex, OciImageManifest,
    },
    secrets::RegistryAuth,
};

use crate::{
    exit::{Exit, OrExit},
    files,
    report::{self, Event},
    repository::{bundle::archive::Archive, oci},
};

pub const INDEX: &str = "index.json";
/// In the index of a layout, an image's whole name.
pub const NAME: &str = "org.opencontainers.image.ref.name";
const LARGEST_BLOB: u64 = 2 << 30;
const MEDIA_TYPES: [&str; 4] =
    [OCI_IMAGE_INDEX_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE];
const DAMAGED: &str = "the bundle's archive is damaged; export it again";

pub enum Store<'a> {
    Registry(Box<(Client, RegistryAuth, Reference)>),
    /// With the digest of the image's manifest.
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
        Ok(Self { digest: format!("sha256:{}", files::sha256(&raw)), raw, parsed })
    }

    pub fn media_type(&self) -> &str {
        self.parsed.media_type.as_deref().unwrap_or(OCI_IMAGE_MEDIA_TYPE)
    }

    pub fn blobs(&self) -> impl Iterator<Item = &OciDescriptor> {
        std::iter::once(&self.parsed.config).chain(&self.parsed.layers)
    }
}

/// Where a layout keeps a blob.
pub fn place_of(digest: &str) -> Result<String> {
    let sum = digest.strip_prefix("sha256:").filter(|sum| files::is_sha256(sum));
    Ok(format!("blobs/sha256/{}", sum.with_context(|| format!("{digest:?} is not a SHA-256"))?))
}

impl<'a> Store<'a> {
    pub fn registry(reference: &Reference) -> Result<Self> {
        let (client, login) = oci::connect(reference.resolve_registry())?;
        Ok(Self::Registry(Box::new((client, login, reference.clone()))))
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

    /// A layout has one architecture, and gives that whichever is asked for.
    pub async fn manifest(&self, architecture: &str) -> Result<Manifest> {
        let (client, login, reference) = match self {
            Self::Registry(registry) => &**registry,
            Self::Layout(archive, digest) => {
                let read = || {
                    let manifest =
                        Manifest::parse(archive.read(&place_of(digest)?)?.context("a manifest is missing")?)?;
                    ensure!(manifest.digest == *digest, "the manifest {digest} has changed");
                    Ok(manifest)
                };
                return read().context(DAMAGED).or_exit(Exit::Invalid);
            }
        };
        // The client checks what it reads against the digest that it asked for.
        let (mut raw, _) = client.pull_manifest_raw(reference, login, &MEDIA_TYPES).await?;
        if let Ok(index) = serde_json::from_slice::<OciImageIndex>(&raw) {
            let wanted = format!("linux/{architecture}");
            let fits = |entry: &ImageIndexEntry| {
                entry.platform.iter().any(|platform| format!("{}/{}", platform.os, platform.architecture) == wanted)
            };
            let entry =
                index.manifests.into_iter().find(fits).with_context(|| format!("it has no image for {wanted}"))?;
            (raw, _) =
                client.pull_manifest_raw(&reference.clone_with_digest(entry.digest), login, &MEDIA_TYPES).await?;
        }
        Manifest::parse(raw.into())
    }

    /// Copies a blob to a file, and checks it against its digest.
    pub async fn save(&self, blob: &OciDescriptor, path: &Path) -> Result<()> {
        let size = u64::try_from(blob.size).unwrap_or(u64::MAX);
        ensure!(size <= LARGEST_BLOB, "{} is larger than the limit of {} MiB", blob.digest, LARGEST_BLOB >> 20);
        let mut file = fs_err::File::create(path)?;
        let (client, _, reference) = match self {
            Self::Registry(registry) => &**registry,
            Self::Layout(archive, _) => {
                let sum = archive.reader(&place_of(&blob.digest)?)?.map(|reader| files::copy_and_hash(reader, file));
                return match sum.transpose()? {
                    Some(sum) if blob.digest.ends_with(&sum) => Ok(()),
                    _ => Err(Exit::Invalid.error(format!("{DAMAGED}: {} is missing or has changed", blob.digest))),
                };
            }
        };
        // By digest alone: a descriptor may list URLs on any host.
        let (mut stream, mut bytes) = (client.pull_blob_stream(reference, blob.digest.as_str()).await?, 0);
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
}
