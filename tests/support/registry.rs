//! Debian's docker-registry on loopback, behind a password.

use std::{io::Write, process::Stdio};

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::pki::{Authority, Subject};
use flate2::{Compression, write::GzEncoder};
use oci_client::{
    Client, Reference,
    client::{ClientConfig, ClientProtocol, Config, ImageLayer},
    manifest::{OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, OciImageManifest},
    secrets::RegistryAuth,
};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use super::{eventually, tools, workspace::Workspace};

pub const USER: &str = "robot";
pub const PASSWORD: &str = "registry-password";

pub struct Registry {
    pub address: String,
    server: Child,
    has_tls: bool,
    _folder: tempfile::TempDir,
}

pub fn host_architecture() -> &'static str {
    if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" }
}

impl Registry {
    pub async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let login = Self::login(&folder).await;
        Self::serve(folder, "127.0.0.1", login).await
    }

    async fn login(folder: &tempfile::TempDir) -> Value {
        let users = folder.path().join("users");
        let made = Command::new(tools::find("htpasswd")).arg("-Bbc").arg(&users).args([USER, PASSWORD]).output().await;
        assert!(made.unwrap().status.success());
        json!({"auth": {"htpasswd": {"realm": "test", "path": users}}})
    }

    /// With TLS, at an address that test hosts can reach.
    pub async fn for_hosts(host: &str, authority: &Authority, needs_login: bool) -> Self {
        let (folder, identity) =
            (tempfile::tempdir().unwrap(), authority.issue(Subject::server("registry", &[host.into()])).unwrap());
        let [certificate, key] = ["tls.crt", "tls.key"].map(|name| folder.path().join(name));
        std::fs::write(&certificate, identity.certificate).unwrap();
        std::fs::write(&key, identity.key).unwrap();
        let mut config = if needs_login { Self::login(&folder).await } else { json!({}) };
        config["http"] = json!({"tls": {"certificate": certificate, "key": key}});
        Self::serve(folder, host, config).await
    }

    async fn serve(folder: tempfile::TempDir, host: &str, mut config: Value) -> Self {
        let (address, path) =
            (format!("{host}:{}", ctl::process::free_port().unwrap()), |name| folder.path().join(name));
        let storage = json!({"filesystem": {"rootdirectory": path("data")}});
        json_patch::merge(&mut config, &json!({"version": 0.1, "http": {"addr": address}, "storage": storage}));
        std::fs::write(path("config.yml"), config.to_string()).unwrap();
        let mut command = Command::new(tools::find("docker-registry"));
        command.arg("serve").arg(path("config.yml")).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
        let server = command.spawn().unwrap();
        eventually("the registry listens", async || std::net::TcpStream::connect(&address).is_ok()).await;
        Self { address, server, has_tls: config["http"]["tls"].is_object(), _folder: folder }
    }

    pub async fn stop(&mut self) {
        self.server.kill().await.unwrap();
    }

    /// As `docker login` would.
    pub fn log_in(&self, workspace: &Workspace) {
        let login = json!({"auths": {&self.address: {"auth": BASE64_STANDARD.encode(format!("{USER}:{PASSWORD}"))}}});
        workspace.write(".docker/config.json", login.to_string());
    }

    /// Pushes an index with an image for each architecture, whose entry point `/manager` is that program.
    pub async fn push(&self, name: &str, programs: &[(&str, &[u8])]) {
        let client = Client::new(ClientConfig {
            protocol: if self.has_tls { ClientProtocol::Https } else { ClientProtocol::Http },
            accept_invalid_certificates: true,
            use_monolithic_push: true,
            ..ClientConfig::default()
        });
        let login = RegistryAuth::Basic(USER.into(), PASSWORD.into());
        let reference = |suffix: &str| format!("{}/{name}{suffix}", self.address).parse::<Reference>().unwrap();
        let mut entries = Vec::new();
        for (architecture, program) in programs {
            let archives = [archive("manager", b"an older layer's program"), archive("manager", program)];
            let digests = archives.each_ref().map(|archive| format!("sha256:{}", ctl::files::sha256(archive)));
            let layers = archives.map(|archive| layer(&archive));
            let settings = json!({
                "os": "linux", "architecture": architecture, "rootfs": {"type": "layers", "diff_ids": digests},
                "config": {"Entrypoint": ["/manager"], "Env": ["FROM_IMAGE=yes"]},
            });
            let config = Config::oci_v1(settings.to_string(), None);
            let manifest = OciImageManifest {
                media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()),
                ..OciImageManifest::build(&layers, &config, None)
            };
            let image = reference(&format!("-{architecture}"));
            client.push(&image, &layers, config, &login, Some(manifest)).await.unwrap();
            let (raw, digest) = client.pull_manifest_raw(&image, &login, &[OCI_IMAGE_MEDIA_TYPE]).await.unwrap();
            let platform = json!({"os": "linux", "architecture": architecture});
            entries.push(
                json!({"mediaType": OCI_IMAGE_MEDIA_TYPE, "digest": digest, "size": raw.len(), "platform": platform}),
            );
        }
        let index: Value = json!({"schemaVersion": 2, "mediaType": OCI_IMAGE_INDEX_MEDIA_TYPE, "manifests": entries});
        client.push_manifest_list(&reference(""), &login, serde_json::from_value(index).unwrap()).await.unwrap();
    }
}

fn archive(path: &str, content: &[u8]) -> Vec<u8> {
    let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(content.len() as u64);
    header.set_mode(0o755);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    archive.append_data(&mut header, path, content).unwrap();
    archive.into_inner().unwrap()
}

fn layer(archive: &[u8]) -> ImageLayer {
    let mut packed = GzEncoder::new(Vec::new(), Compression::none());
    packed.write_all(archive).unwrap();
    ImageLayer::oci_v1_gzip(packed.finish().unwrap(), None)
}
