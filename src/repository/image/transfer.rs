//! Carries a bundle's images from their registries into an OCI layout, and from there into another registry.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, ensure};
use oci_client::{Reference, RegistryOperation};
use serde_json::{Value, json};

use super::{
    Configuration,
    store::{INDEX, NAME, Store, place_of},
};
use crate::{
    exit::Exit,
    report,
    repository::{Sources, bundle::archive::Content, oci},
};

/// Images of one architecture. Their blobs wait in a scratch folder until the archive is written.
pub struct Layout {
    architecture: String,
    scratch: tempfile::TempDir,
    index: BTreeMap<String, Value>,
    blobs: BTreeMap<String, Content>,
}

impl Layout {
    pub fn new(architecture: &str, folder: &Path) -> Result<Self> {
        let scratch = tempfile::tempdir_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { architecture: architecture.into(), scratch, index: BTreeMap::new(), blobs: BTreeMap::new() })
    }

    /// `label` is that of the release which names the image.
    pub async fn add(&mut self, sources: &Sources, label: &str, image: &str) -> Result<()> {
        report::pending(format!("copying {image}"));
        match sources.archived_image(image)? {
            Some(store) => self.copy(&store, image).await,
            None => {
                let wanted = sources.config.overridden(image, label);
                sources.pull_with(&wanted, None, async |store| self.copy(store, image).await).await
            }
        }
    }

    async fn copy(&mut self, store: &Store<'_>, image: &str) -> Result<()> {
        let manifest = store.manifest(&self.architecture).await?;
        for blob in manifest.blobs() {
            let place = place_of(&blob.digest)?;
            let path = self.scratch.path().join(&blob.digest);
            if !self.blobs.contains_key(&place) {
                store.save(blob, &path).await?;
            }
            if blob.digest == manifest.parsed.config.digest {
                Configuration::read(&path, &self.architecture)?;
            }
            self.blobs.insert(place, Content::File(path));
        }
        let entry = json!({
            "mediaType": manifest.media_type(), "digest": manifest.digest, "size": manifest.raw.len(),
            "platform": {"os": "linux", "architecture": self.architecture},
            "annotations": {NAME: image, "io.containerd.image.name": image},
        });
        self.index.insert(image.into(), entry);
        self.blobs.insert(place_of(&manifest.digest)?, Content::Bytes(manifest.raw));
        Ok(())
    }

    /// They can be read for as long as the layout lives.
    pub fn take_files(&mut self) -> BTreeMap<String, Content> {
        let index = json!({"schemaVersion": 2, "manifests": Vec::from_iter(self.index.values())});
        let documents = [(INDEX, index), ("oci-layout", json!({"imageLayoutVersion": "1.0.0"}))];
        self.blobs.extend(documents.map(|(name, value)| (name.into(), Content::Bytes(value.to_string().into()))));
        std::mem::take(&mut self.blobs)
    }
}

impl Sources {
    /// Checks every blob of an image in the bundle's archive, and says whether it is there.
    pub async fn verify_image(&self, image: &str) -> Result<bool> {
        let Some(store) = self.archived_image(image)? else { return Ok(false) };
        for blob in store.manifest("").await?.blobs() {
            store.save(blob, Path::new("/dev/null")).await?;
        }
        Ok(true)
    }

    /// Copies an image from the bundle's archive to a registry. Says whether that lacked it.
    pub async fn push_image(&self, image: &str, target: &str) -> Result<bool> {
        let store = self.archived_image(image)?.ok_or_else(|| {
            Exit::Invalid.error(format!("{image} is not in an archive; give one from `ctl bundle export --images`"))
        })?;
        ensure!(!self.is_offline(), "--offline forbids pushing to {target}");
        let (manifest, target) = (store.manifest("").await?, target.parse::<Reference>()?);
        let (client, login) = oci::connect(target.resolve_registry())?;
        if client.fetch_manifest_digest(&target, &login).await.is_ok_and(|digest| digest == manifest.digest) {
            return Ok(false);
        }
        client.auth(&target, &login, RegistryOperation::Push).await?;
        let scratch = tempfile::NamedTempFile::new()?;
        for blob in manifest.blobs() {
            if !client.blob_exists(&target, &blob.digest).await? {
                store.save(blob, scratch.path()).await?;
                client.push_blob(&target, fs_err::read(scratch.path())?, &blob.digest).await?;
            }
        }
        client.push_manifest_raw(&target, manifest.raw.clone(), manifest.media_type().parse()?).await?;
        Ok(true)
    }
}
