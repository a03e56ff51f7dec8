//! A prefix in S3, Google Cloud Storage or Azure Blob Storage.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use futures::TryStreamExt;
use object_store::{
    ClientConfigKey, Error, ObjectStore, ObjectStoreExt, PutMode, RetryConfig, UpdateVersion,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    azure::MicrosoftAzureBuilder,
    gcp::{GoogleCloudStorageBuilder, GoogleConfigKey},
    path::Path,
};

use super::{Bytes, archive::LARGEST};
use crate::{
    config::install::state::{BucketUrl, Cloud},
    exit::Exit,
};

const RETRY_LIMIT: Duration = Duration::from_secs(15);
/// The default of 30 s is for a whole request, which a backup would outlast.
const REQUEST_LIMIT: &str = "30m";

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

fn connect(url: &BucketUrl) -> object_store::Result<Arc<dyn ObjectStore>> {
    let retry = RetryConfig { retry_timeout: RETRY_LIMIT, ..RetryConfig::default() };
    Ok(match url.cloud {
        Cloud::S3 => {
            let builder = AmazonS3Builder::from_env().with_bucket_name(&url.bucket).with_retry(retry);
            let builder = builder.with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), REQUEST_LIMIT);
            // As for the AWS command line, an endpoint's own scheme decides.
            Arc::new(builder.with_allow_http(true).build()?)
        }
        Cloud::Google => {
            let builder = GoogleCloudStorageBuilder::from_env().with_bucket_name(&url.bucket).with_retry(retry);
            Arc::new(builder.with_config(GoogleConfigKey::Client(ClientConfigKey::Timeout), REQUEST_LIMIT).build()?)
        }
        Cloud::Azure => {
            let builder = MicrosoftAzureBuilder::from_env().with_container_name(&url.bucket).with_retry(retry);
            let timeout = object_store::azure::AzureConfigKey::Client(ClientConfigKey::Timeout);
            Arc::new(builder.with_config(timeout, REQUEST_LIMIT).build()?)
        }
    })
}

impl Bucket {
    /// The credentials and the endpoint come from each cloud's usual variables.
    pub fn open(url: &BucketUrl) -> Result<Self> {
        let store = connect(url).map_err(|error| Exit::Invalid.error(format!("cannot use {url}: {error}")))?;
        Ok(Self { url: url.clone(), store })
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

    pub async fn get(&self, name: &str) -> Result<Option<(Bytes, Revision)>> {
        let found = match self.store.get(&self.path(name)).await {
            Err(Error::NotFound { .. }) => return Ok(None),
            found => found.map_err(|error| self.failure("read", name, &error))?,
        };
        anyhow::ensure!(
            found.meta.size < LARGEST,
            "{} is over the limit of {} GiB",
            self.url.join(name),
            LARGEST >> 30
        );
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
