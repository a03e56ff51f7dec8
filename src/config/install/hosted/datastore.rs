//! `controlPlane.hosted.datastore`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{config::reader::Field, manifest::is_dns_name};

/// It leaves room for what a member's StatefulSet and pod add to it.
const LONGEST_NAME: usize = 30;
const KEYS_OF_SHARED: [&str; 6] = ["name", "replicas", "image", "hostPath", "storageClass", "size"];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Datastore {
    #[serde(flatten)]
    pub location: Location,
    pub replicas: Option<usize>,
    pub image: Option<String>,
    pub host_path: Option<String>,
    pub storage_class: Option<String>,
    pub size: Option<String>,
}

/// Which etcd it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Location {
    /// Of a shared one. `None` is the default one.
    pub name: Option<String>,
    /// Of an external etcd, each as `https://HOST:PORT`.
    pub endpoints: Vec<String>,
    /// The Secret with the CA that the external etcd trusts its clients by.
    pub secret: Option<String>,
}

impl Location {
    pub fn is_external(&self) -> bool {
        self.secret.is_some()
    }

    pub fn short_name(&self) -> &str {
        self.name.as_deref().unwrap_or("default")
    }

    pub fn named(name: &str) -> Result<Self, String> {
        if !is_dns_name(name) || name.contains(|it: char| it == '.' || it.is_uppercase()) || name.len() > LONGEST_NAME {
            return Err(format!("expected up to {LONGEST_NAME} lower-case letters, digits and hyphens"));
        }
        Ok(Self { name: (name != "default").then(|| name.into()), ..Self::default() })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_external() {
            true => write!(formatter, "the etcd at {}", self.endpoints.join(", ")),
            false => write!(formatter, "datastore {}", self.short_name()),
        }
    }
}

fn endpoint(field: &Field<'_>) -> Option<String> {
    let written = field.text()?;
    let url = url::Url::parse(&if written.contains("://") { written.into() } else { format!("https://{written}") });
    let address = url
        .ok()
        .filter(|url| url.scheme() == "https")
        .and_then(|url| Some(format!("https://{}:{}", url.host_str()?, url.port()?)));
    field.check(address.ok_or("expected https://HOST:PORT"))
}

fn replicas(field: &Field<'_>) -> Option<usize> {
    let count = field.text()?.trim().parse().ok().filter(|count| [1, 3, 5].contains(count));
    field.check(count.ok_or("expected 1, 3 or 5"))
}

pub fn read(field: &Field<'_>) -> Datastore {
    let record = field.section();
    let named = record.non_empty("name").and_then(|name| name.check(Location::named(name.text()?)));
    let datastore = Datastore {
        location: Location {
            endpoints: record.items("endpoints").iter().filter_map(endpoint).collect(),
            secret: record.filled("secret"),
            ..named.unwrap_or_default()
        },
        replicas: record.get("replicas").and_then(replicas),
        image: record.filled("image"),
        host_path: record.filled("hostPath"),
        storage_class: record.filled("storageClass"),
        size: record.filled("size"),
    };
    let has = |keys: &[&str]| keys.iter().any(|key| record.get(key).is_some());
    if has(&["endpoints", "secret"]) {
        record.require("secret", "etcd-ca");
        record.require("endpoints", "[https://etcd.example.test:2379]");
        if has(&KEYS_OF_SHARED) {
            field.problem("with `endpoints`, ctl deploys no etcd; remove the keys that describe one");
        }
    } else if has(&["hostPath"]) && has(&["storageClass", "size"]) {
        field.problem("`hostPath` takes no storageClass or size; remove one or the others");
    } else if datastore.host_path.as_ref().is_some_and(|path| !path.starts_with('/')) {
        field.problem("hostPath must start with /");
    }
    datastore
}
