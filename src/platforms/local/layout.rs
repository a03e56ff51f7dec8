//! What the machines of a local cluster must agree on, chosen once and kept in `layout.json`.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    controlplane::{Ports, Trust},
    files,
    pki::{self, Authority, Identity, KeyType},
    process::free_port,
};

const FILE: &str = "layout.json";
const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    format_version: u64,
    pub endpoint_port: u16,
    pub members: BTreeMap<String, Ports>,
    /// Chosen with the first worker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<super::addresses::Network>,
    pub etcd_authority: Identity,
    pub front_proxy_authority: Identity,
    service_account_key: String,
}

impl Layout {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        files::read_stored(&folder.join(FILE), FORMAT_VERSION)
    }

    pub fn require(folder: &Path) -> Result<Self> {
        Self::read(folder)?.context("the cluster has no layout")
    }

    pub fn create(folder: &Path, members: &[String]) -> Result<Self> {
        let layout = Self {
            format_version: FORMAT_VERSION,
            endpoint_port: free_port()?,
            members: members.iter().map(|name| Ok((name.to_owned(), Ports::allocate()?))).collect::<Result<_>>()?,
            network: None,
            etcd_authority: Authority::generate("etcd-ca", KeyType::Ecdsa)?.identity,
            front_proxy_authority: Authority::generate("front-proxy-ca", KeyType::Ecdsa)?.identity,
            service_account_key: pki::signing_key()?,
        };
        layout.store(folder).map(|()| layout)
    }

    pub fn store(&self, folder: &Path) -> Result<()> {
        files::create_ignored_dir(folder)?;
        files::write_private(&folder.join(FILE), serde_json::to_vec_pretty(self)?)
    }

    pub fn trust(&self, cluster_authority: Identity) -> Result<Trust> {
        Ok(Trust {
            cluster: Authority::load(cluster_authority).context("cannot use the cluster's CA")?,
            etcd: Authority::load(self.etcd_authority.clone())?,
            front_proxy: Authority::load(self.front_proxy_authority.clone())?,
            service_account_key: self.service_account_key.clone(),
        })
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Layout>("local-layout.json", FORMAT_VERSION);
}
