//! The parts of a KubeadmConfig that `ctl` writes. Both API versions have them in this shape.

use serde::Serialize;

#[derive(Serialize)]
pub struct File {
    path: String,
    owner: &'static str,
    permissions: &'static str,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Content {
    Plain { content: String },
    Encoded { encoding: &'static str, content: String },
    From { content_from: Source },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Secret { name: String, key: String },
}

impl File {
    /// One that root owns.
    pub fn new(path: &str, permissions: &'static str, content: Content) -> Self {
        Self { path: path.into(), owner: "root:root", permissions, content }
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
