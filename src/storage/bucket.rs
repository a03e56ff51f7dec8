//! A prefix in S3, Google Cloud Storage or Azure Blob Storage.

use std::sync::Arc;

use anyhow::Result;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use object_store::{Error, MultipartUpload, ObjectStore, ObjectStoreExt, PutMode, UpdateVersion, path::Path};

use super::{
    Bytes, login, parts,
    transport::{Connector, retries},
};
use crate::{
    config::install::state::{BucketUrl, Cloud},
    exit::Exit,
    report,
};

/// Tells one write of an object from any other.
pub type Revision = UpdateVersion;

#[derive(Clone)]
pub struct Bucket {
    pub url: BucketUrl,
    store: Arc<dyn ObjectStore>,
}

pub struct Listed {
    /// From the prefix on.
    pub name: String,
    pub size: u64,
}

fn connect(url: &BucketUrl) -> Result<Arc<dyn ObjectStore>> {
    Ok(match url.cloud {
        Cloud::S3 => {
            // As for the AWS command line, an endpoint's own scheme decides.
            let builder = login::amazon()?.with_bucket_name(&url.bucket).with_allow_http(true);
            Arc::new(builder.with_http_connector(Connector).with_retry(retries()).build()?)
        }
        Cloud::Google => {
            let builder = login::google()?.with_bucket_name(&url.bucket);
            Arc::new(builder.with_http_connector(Connector).with_retry(retries()).build()?)
        }
        Cloud::Azure => {
            let builder = login::azure()?.with_container_name(&url.bucket);
            Arc::new(builder.with_http_connector(Connector).with_retry(retries()).build()?)
        }
    })
}

impl Bucket {
    pub fn open(url: &BucketUrl) -> Result<Self> {
        let store = connect(url).map_err(|error| Exit::Invalid.error(format!("cannot use {url}: {error}")))?;
        Ok(Self { url: url.clone(), store })
    }

    pub fn join(&self, folder: &str) -> Self {
        Self { url: self.url.join(folder), store: self.store.clone() }
    }

    fn path(&self, name: &str) -> Path {
        self.url.join(name).prefix.into()
    }

    fn failure(&self, verb: &str, name: &str, error: &Error) -> anyhow::Error {
        let remedy = "check that the bucket exists, and the credentials and the endpoint in the environment";
        Exit::Management.error(format!("cannot {verb} {}: {error}\n{remedy}", self.url.join(name)))
    }

    /// Unlike [`Self::get`], it fails if the bucket does not exist. The names are in order.
    pub async fn list(&self, folder: &str) -> Result<Vec<Listed>> {
        let all = self.store.list(Some(&self.path(folder))).try_collect::<Vec<_>>().await;
        let mut listed = Vec::new();
        for object in all.map_err(|error| self.failure("list", folder, &error))? {
            let name = object.location.as_ref().strip_prefix(&self.url.prefix).unwrap_or_default();
            listed.push(Listed { name: name.trim_start_matches('/').into(), size: object.size });
        }
        listed.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(listed)
    }

    /// The names of the folders right below the prefix.
    pub async fn folders(&self) -> Result<Vec<String>> {
        let listed = self.store.list_with_delimiter(Some(&self.path(""))).await;
        let folders = listed.map_err(|error| self.failure("list", "", &error))?.common_prefixes;
        Ok(folders.iter().filter_map(|folder| folder.filename().map(str::to_owned)).collect())
    }

    /// `None` if there is no such object.
    pub async fn size(&self, name: &str) -> Result<Option<u64>> {
        match self.store.head(&self.path(name)).await {
            Ok(found) => Ok(Some(found.size)),
            Err(Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(self.failure("read", name, &error)),
        }
    }

    /// An object of that size, with a request for each part.
    pub fn download<'a>(&'a self, name: &'a str, size: u64) -> impl Stream<Item = Result<Bytes>> + 'a {
        stream::iter(parts::ranges(size)).then(move |range| async move {
            let part = self.store.get_range(&self.path(name), range).await;
            part.map_err(|error| self.failure("read", name, &error))
        })
    }

    /// Writes a new object, and returns false if the name is taken. The caller must read it back.
    pub async fn upload(&self, name: &str, parts: impl Stream<Item = Result<Bytes>>) -> Result<bool> {
        let mut parts = std::pin::pin!(parts.fuse());
        let first = parts.try_next().await?.unwrap_or_default();
        let Some(second) = parts.try_next().await? else { return Ok(self.put(name, first, None).await?.is_some()) };
        let begun = self.store.put_multipart(&self.path(name)).await;
        let mut upload = begun.map_err(|error| self.failure("write", name, &error))?;
        let outcome = self.send_parts(name, &mut *upload, stream::iter([Ok(first), Ok(second)]).chain(parts)).await;
        if !matches!(outcome, Ok(true))
            && let Err(error) = upload.abort().await
        {
            report::warn(format!("the parts of an unfinished upload to {} stay: {error}", self.url.join(name)));
        }
        outcome
    }

    async fn send_parts(
        &self,
        name: &str,
        upload: &mut dyn MultipartUpload,
        mut parts: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<bool> {
        while let Some(part) = parts.try_next().await? {
            upload.put_part(part.into()).await.map_err(|error| self.failure("write", name, &error))?;
        }
        // An upload in parts takes no condition.
        if self.size(name).await?.is_some() {
            return Ok(false);
        }
        match upload.complete().await {
            // After an answer that was lost, the store no longer knows the upload.
            Err(error) if self.size(name).await?.is_none() => Err(self.failure("write", name, &error)),
            _ => Ok(true),
        }
    }

    pub async fn get(&self, name: &str) -> Result<Option<(Bytes, Revision)>> {
        let found = match self.store.get(&self.path(name)).await {
            Err(Error::NotFound { .. }) => return Ok(None),
            found => found.map_err(|error| self.failure("read", name, &error))?,
        };
        let revision = Revision { e_tag: found.meta.e_tag.clone(), version: found.meta.version.clone() };
        Ok(Some((found.bytes().await.map_err(|error| self.failure("read", name, &error))?, revision)))
    }

    /// Writes only over that revision, or with none only if nothing is there. `None` if somebody else has written.
    pub async fn put(&self, name: &str, content: Bytes, over: Option<&Revision>) -> Result<Option<Revision>> {
        if let Some(written) = self.put_once(name, content.clone(), over).await? {
            return Ok(Some(written));
        }
        // The write that is in the way may be our own, whose answer was lost.
        Ok(self.get(name).await?.filter(|(present, _)| *present == content).map(|(_, revision)| revision))
    }

    pub(super) async fn put_once(
        &self,
        name: &str,
        content: Bytes,
        over: Option<&Revision>,
    ) -> Result<Option<Revision>> {
        let mode = over.cloned().map_or(PutMode::Create, PutMode::Update);
        match self.store.put_opts(&self.path(name), content.into(), mode.into()).await {
            Ok(written) => Ok(Some(written.into())),
            Err(Error::AlreadyExists { .. } | Error::Precondition { .. }) => Ok(None),
            Err(error) => Err(self.failure("write", name, &error)),
        }
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        match self.store.delete(&self.path(name)).await {
            Ok(()) | Err(Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(self.failure("delete", name, &error)),
        }
    }
}
