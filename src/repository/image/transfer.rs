//! Carries a bundle's images from their registries into an OCI layout, and from there into another registry.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use oci_client::{Reference, RegistryOperation, manifest::OCI_IMAGE_INDEX_MEDIA_TYPE};
use serde_json::{Value, json};

use super::{
    Configuration,
    store::{INDEX, Manifest, NAME, Store, digest_of, place_of},
};
use crate::{
    config::bundle::ImagePin,
    exit::Exit,
    files, report,
    repository::{
        Sources,
        bundle::archive::Content,
        download::retry_policy,
        registry::{Session, is_passing},
    },
    retry::{retry, when},
};

/// Images for some architectures. Their blobs wait in a scratch folder until the archive is written.
pub struct Layout<'a> {
    architectures: &'a BTreeSet<String>,
    scratch: tempfile::TempDir,
    index: BTreeMap<String, Value>,
    blobs: BTreeMap<String, Content>,
}

impl<'a> Layout<'a> {
    pub fn new(architectures: &'a BTreeSet<String>, folder: &Path) -> Result<Self> {
        let scratch = tempfile::tempdir_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { architectures, scratch, index: BTreeMap::new(), blobs: BTreeMap::new() })
    }

    /// `label` is that of the release which names the image.
    pub async fn add(&mut self, sources: &Sources, label: &str, image: &str) -> Result<()> {
        report::pending(format!("copying {image}"));
        match sources.archived_image(image)? {
            Some(store) => self.copy(sources, &store, image).await,
            None => {
                let wanted = sources.config.overridden(image, label);
                let digest = sources.pin_of(image).map(|pin| pin.digest.clone());
                sources.pull_with(&wanted, digest, async |store| self.copy(sources, store, image).await).await
            }
        }
    }

    async fn copy(&mut self, sources: &Sources, store: &Store<'_>, image: &str) -> Result<()> {
        let mut entries = Vec::new();
        for architecture in self.architectures {
            let manifest = store.manifest(architecture).await?;
            sources.ensure_is_pinned(image, &manifest)?;
            entries.push(self.copy_one(store, manifest, architecture).await?);
        }
        let mut entry = match <[Value; 1]>::try_from(entries) {
            Ok([only]) => only,
            // An index of our own, as a registry refuses one whose manifests it does not all have.
            Err(entries) => {
                let index = json!({"schemaVersion": 2, "mediaType": OCI_IMAGE_INDEX_MEDIA_TYPE, "manifests": entries});
                self.add_document(index.to_string().into(), OCI_IMAGE_INDEX_MEDIA_TYPE)?
            }
        };
        entry["annotations"] = json!({NAME: image, "io.containerd.image.name": image});
        self.index.insert(image.into(), entry);
        Ok(())
    }

    /// Returns its entry for an index.
    async fn copy_one(&mut self, store: &Store<'_>, manifest: Manifest, architecture: &str) -> Result<Value> {
        for blob in manifest.blobs() {
            let place = place_of(&blob.digest)?;
            let path = self.scratch.path().join(&blob.digest);
            if !self.blobs.contains_key(&place) {
                store.save(blob, &path).await?;
            }
            if blob.digest == manifest.parsed.config.digest {
                Configuration::read(&path, architecture)?;
            }
            self.blobs.insert(place, Content::File(path));
        }
        let mut entry = self.add_document(manifest.raw.clone(), manifest.media_type())?;
        entry["platform"] = json!({"os": "linux", "architecture": architecture});
        Ok(entry)
    }

    fn add_document(&mut self, raw: Vec<u8>, media_type: &str) -> Result<Value> {
        let digest = digest_of(&raw);
        let size = raw.len();
        self.blobs.insert(place_of(&digest)?, Content::Bytes(raw));
        Ok(json!({"mediaType": media_type, "digest": digest, "size": size}))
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
    /// The digests that an image has now. `label` is that of the release which names it.
    pub async fn pin_image(&self, label: &str, image: &str, architectures: &BTreeSet<String>) -> Result<ImagePin> {
        let read = async |store: &Store<'_>| {
            let mut pin = ImagePin { digest: digest_of(&store.document(None).await?), architectures: BTreeMap::new() };
            let settings = files::temp_file()?;
            for architecture in architectures {
                let manifest = store.manifest(architecture).await?;
                store.save(&manifest.parsed.config, settings.path()).await?;
                Configuration::read(settings.path(), architecture)?;
                pin.architectures.insert(architecture.clone(), manifest.digest);
            }
            Ok(pin)
        };
        self.pull_with(&self.config.overridden(image, label), None, read).await
    }

    /// Checks every blob of an image in the bundle's archive, and says whether it is there.
    pub async fn verify_image(&self, label: &str, image: &str) -> Result<bool> {
        let Some(store) = self.archived_image(image)? else {
            let Some(pin) = self.pin_of(image) else { return Ok(false) };
            if self.is_offline() {
                return Ok(false);
            }
            let read = async |store: &Store<'_>| store.document(None).await;
            return self
                .pull_with(&self.config.overridden(image, label), Some(pin.digest.clone()), read)
                .await
                .map(|_| true);
        };
        for (_, manifest) in store.manifests().await? {
            self.ensure_is_pinned(image, &manifest)?;
            for blob in manifest.blobs() {
                store.save(blob, Path::new("/dev/null")).await?;
            }
        }
        Ok(true)
    }

    fn image_to_push(&self, image: &str) -> Result<Store<'_>> {
        self.archived_image(image)?.ok_or_else(|| {
            Exit::Invalid.error(format!("{image} is not in an archive; give one from `ctl bundle export --images`"))
        })
    }

    /// The digest that an image of the bundle's archive has once it is pushed.
    pub async fn pushed_digest(&self, image: &str) -> Result<String> {
        Ok(digest_of(&self.image_to_push(image)?.document(None).await?))
    }

    /// Copies an image from the bundle's archive to a registry. Says whether that lacked it.
    pub async fn push_image(&self, image: &str, target: &str) -> Result<bool> {
        let store = self.image_to_push(image)?;
        ensure!(!self.is_offline(), "--offline forbids pushing to {target}");
        let whole = store.document(None).await?;
        let manifests = store.manifests().await?;
        manifests.iter().try_for_each(|(_, manifest)| self.ensure_is_pinned(image, manifest))?;
        let session = Session::open(&target.parse()?, RegistryOperation::Push).await?;
        let Session { client, login, reference } = &session;
        if client.fetch_manifest_digest(reference, login).await.is_ok_and(|digest| digest == digest_of(&whole)) {
            return Ok(false);
        }
        client.auth(reference, login, RegistryOperation::Push).await?;
        for (architecture, manifest) in &manifests {
            // The parts of an index get tags too, so that no registry collects them as garbage.
            let suffix = architecture.as_ref().map(|name| format!("-{name}")).unwrap_or_default();
            let tag = format!("{}{suffix}", reference.tag().unwrap_or("latest"));
            let part = Reference::with_tag(reference.registry().into(), reference.repository().into(), tag);
            retry(retry_policy(), when(is_passing), async || push_one(&session, &store, manifest, &part).await).await?;
        }
        if manifests.iter().all(|(_, manifest)| manifest.raw != whole) {
            let media_type = http::HeaderValue::from_static(OCI_IMAGE_INDEX_MEDIA_TYPE);
            retry(retry_policy(), when(is_passing), async || {
                Ok(client.push_manifest_raw(reference, whole.clone(), media_type.clone()).await?)
            })
            .await?;
        }
        Ok(true)
    }
}

async fn push_one(session: &Session, store: &Store<'_>, manifest: &Manifest, target: &Reference) -> Result<()> {
    let client = &session.client;
    let scratch = files::temp_file()?;
    for blob in manifest.blobs() {
        if !client.blob_exists(target, &blob.digest).await? {
            store.save(blob, scratch.path()).await?;
            client.push_blob(target, fs_err::read(scratch.path())?, &blob.digest).await?;
        }
    }
    client.push_manifest_raw(target, manifest.raw.clone(), manifest.media_type().parse()?).await?;
    Ok(())
}
