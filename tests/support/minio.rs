//! A real MinIO on loopback, with one bucket.

use futures::TryStreamExt;
use object_store::{
    ObjectStore, ObjectStoreExt,
    aws::{AmazonS3, AmazonS3Builder},
};

use super::{
    eventually,
    proxy::Proxy,
    tools,
    workspace::{Running, Workspace},
};

const USER: &str = "tester";
const PASSWORD: &str = "only-for-this-test";

pub struct Minio {
    pub store: AmazonS3,
    /// What `ctl` is led to.
    pub proxy: Proxy,
    server: Running,
    _data: Workspace,
}

impl Minio {
    /// Its bucket is `s3://bucket`.
    pub async fn start() -> Self {
        let (data, address) = (Workspace::new(), format!("127.0.0.1:{}", ctl::process::free_port().unwrap()));
        std::fs::create_dir_all(data.path("data/bucket")).unwrap();
        let mut command = data.command(&tools::cache().join("minio/bin/minio"));
        command.envs([("MINIO_ROOT_USER", USER), ("MINIO_ROOT_PASSWORD", PASSWORD)]);
        // It would otherwise ask its makers for updates.
        command.envs([("MINIO_UPDATE", "off"), ("MINIO_BROWSER", "off")]);
        let server = Running::start(command.args(["server", "data", "--quiet", "--address", &address]));
        let endpoint = format!("http://{address}");
        let builder = AmazonS3Builder::new().with_endpoint(&endpoint).with_allow_http(true).with_bucket_name("bucket");
        let store = builder.with_access_key_id(USER).with_secret_access_key(PASSWORD).build().unwrap();
        eventually("MinIO answers", async || store.list_with_delimiter(None).await.is_ok()).await;
        Self { store, proxy: Proxy::before_store(&endpoint).await, server, _data: data }
    }

    pub fn introduce_to(&self, workspace: &mut Workspace) {
        workspace.set("AWS_ENDPOINT_URL", self.proxy.url());
        workspace.set("AWS_ACCESS_KEY_ID", USER);
        workspace.set("AWS_SECRET_ACCESS_KEY", PASSWORD);
    }

    pub async fn stop(&mut self) {
        self.server.kill().await;
    }

    pub async fn names(&self) -> Vec<String> {
        self.store.list(None).map_ok(|object| object.location.to_string()).try_collect().await.unwrap()
    }

    pub async fn read(&self, name: &str) -> Vec<u8> {
        self.store.get(&name.into()).await.unwrap().bytes().await.unwrap().into()
    }

    pub async fn write(&self, name: &str, content: impl Into<Vec<u8>>) {
        self.store.put(&name.into(), content.into().into()).await.unwrap();
    }

    /// Compression alone would hide a secret from a search, so this also checks that all but the locks is encrypted.
    pub async fn assert_it_hides(&self, secret: &str) {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let names = self.names().await;
        assert!(names.len() > 1, "{names:?}");
        for name in names {
            let text = String::from_utf8_lossy(&self.read(&name).await).into_owned();
            assert!(name.ends_with("lock.json") || text.starts_with("age-encryption.org/v1\n"), "{name}");
            assert!(!text.contains(secret) && !text.contains(&BASE64_STANDARD.encode(secret)), "{name}");
        }
    }
}
