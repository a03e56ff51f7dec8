//! The parts of a KubeadmConfig that `ctl` writes. Both API versions have them in this shape.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

pub const PROXY_FILE: &str = "/etc/ctl/proxy.env";
pub const TRUST_FILE: &str = "/etc/ctl/additional-trust.pem";
/// Red Hat's place, then Debian's, then Flatcar's.
pub const ADD_TRUST: &str = "if cp /etc/ctl/additional-trust.pem /etc/pki/ca-trust/source/anchors/ 2>/dev/null; then update-ca-trust; \
     else cp /etc/ctl/additional-trust.pem /usr/local/share/ca-certificates/additional-trust.crt 2>/dev/null \
     || cp /etc/ctl/additional-trust.pem /etc/ssl/certs/; update-ca-certificates; fi";
pub const USE_PROXY: &str = "set -a; . /etc/ctl/proxy.env; set +a";
pub const RESTART_RUNTIME: &str = "systemctl daemon-reload; systemctl try-restart containerd 2>/dev/null || true";
pub const USE_REGISTRIES: &str = "sh /etc/ctl/registries.sh && systemctl try-restart containerd";
/// Unlike a user's, these can be run again on a machine that has joined.
pub const OWN_COMMANDS: [&str; 4] = [ADD_TRUST, USE_PROXY, RESTART_RUNTIME, USE_REGISTRIES];

#[derive(Serialize)]
pub struct File {
    path: String,
    owner: &'static str,
    permissions: String,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Content {
    Plain { content: String },
    Encoded { encoding: &'static str, content: String },
    From { content_from: Source },
    EncodedFrom { encoding: &'static str, content_from: Source },
}

impl Content {
    /// Encoded, so that cloud-init takes none of it for Jinja.
    pub fn encoded(text: &str) -> Self {
        Self::Encoded { encoding: "base64", content: BASE64_STANDARD.encode(text) }
    }

    /// The Secret's value is in base64 once more, for the same reason.
    pub fn encoded_in_secret(name: &str, key: &str) -> Self {
        Self::EncodedFrom { encoding: "base64", content_from: Source::Secret { name: name.into(), key: key.into() } }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Secret { name: String, key: String },
}

impl File {
    /// One that root owns.
    pub fn new(path: &str, permissions: &str, content: Content) -> Self {
        Self { path: path.into(), owner: "root:root", permissions: permissions.into(), content }
    }
}

/// An extra volume of a static pod, at the same path as on its host.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostPathMount {
    name: String,
    host_path: String,
    mount_path: String,
    path_type: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    read_only: bool,
}

impl HostPathMount {
    pub fn folder(name: &str, path: &str) -> Self {
        Self {
            name: name.into(),
            host_path: path.into(),
            mount_path: path.into(),
            path_type: "DirectoryOrCreate",
            read_only: false,
        }
    }

    pub fn read_only_file(name: &str, path: &str) -> Self {
        Self { path_type: "File", read_only: true, ..Self::folder(name, path) }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct User<'a> {
    pub name: &'a str,
    pub ssh_authorized_keys: &'a [String],
    pub sudo: &'a str,
    pub shell: &'a str,
}
