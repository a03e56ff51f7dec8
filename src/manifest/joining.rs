//! What any cluster needs for nodes to join it by bootstrap token.

use std::{net::IpAddr, time::Duration};

use anyhow::Result;
use k8s_openapi::api::discovery::v1::EndpointPort;

use super::{Object, pods::endpoint_slice};
use crate::secrets;

pub const KUBELET_CLIENT: &str = "kube-apiserver-kubelet-client";
const GROUP: &str = "system:bootstrappers:kubeadm:default-node-token";

pub fn permissions() -> Result<Vec<Object>> {
    super::parse(include_str!("../../manifests/node-bootstrap.yaml"))
}

/// Where the Service `kubernetes` leads. An API server that is reached at another address than its own cannot say.
pub fn api_endpoints(addresses: &[IpAddr], port: u16) -> Object {
    let port = EndpointPort {
        name: Some("https".into()),
        port: Some(port.into()),
        protocol: Some("TCP".into()),
        app_protocol: None,
    };
    endpoint_slice("default", "kubernetes", addresses, &[port])
}

pub struct Token {
    pub id: String,
    secret: String,
    pub expires: jiff::Timestamp,
}

impl Token {
    pub fn generate(lifetime: Duration) -> Result<Self> {
        const LETTERS: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
        let mut bytes = [0; 22];
        aws_lc_rs::rand::fill(&mut bytes).map_err(|_| anyhow::anyhow!("the system gives no random numbers"))?;
        let text: String = bytes.iter().map(|byte| char::from(LETTERS[usize::from(byte % 32)])).collect();
        secrets::mark(&text[6..]);
        let expires = jiff::Timestamp::from_second(jiff::Timestamp::now().as_second())? + lifetime;
        Ok(Self { id: text[..6].into(), secret: text[6..].into(), expires })
    }

    pub fn text(&self) -> String {
        format!("{}.{}", self.id, self.secret)
    }

    pub fn to_secret(&self) -> Object {
        let mut secret = Object::new("v1", "Secret", "kube-system", &format!("bootstrap-token-{}", self.id));
        secret.set(&["type"], "bootstrap.kubernetes.io/token");
        let values = [
            ("token-id", self.id.as_str()),
            ("token-secret", &self.secret),
            ("expiration", &self.expires.to_string()),
            ("usage-bootstrap-authentication", "true"),
            ("usage-bootstrap-signing", "true"),
            ("auth-extra-groups", GROUP),
        ];
        values.iter().for_each(|(key, value)| secret.set_secret_value(key, value));
        secret
    }
}
