//! The plane that a backup was made of, and whether that still manages the clusters.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    exit::Exit,
    health::Health,
    k8s::{self, Access, Cause, Client, Reason},
    management::{Plane, PlaneKind},
    manifest::kubeconfig::with_one_context,
    report,
};

#[derive(Serialize, Deserialize)]
pub struct Origin {
    pub kind: PlaneKind,
    pub uid: Option<String>,
    /// As the `cluster` of a kubeconfig, with no credentials.
    address: Value,
}

impl Origin {
    pub async fn of(plane: &Plane, kind: PlaneKind) -> Result<Self> {
        let mut address = plane.client.kubeconfig().await?["clusters"][0]["cluster"].take();
        address["server"] = plane.server().into();
        Ok(Self { kind, uid: plane.identity().await?, address })
    }

    pub fn server(&self) -> &str {
        self.address["server"].as_str().unwrap_or_default()
    }

    /// Two sets of controllers would fight over the machines. `target` is `None` for a plane that is yet to be made.
    pub async fn ensure_it_is_gone(&self, target: Option<&Plane>) -> Result<()> {
        let server = self.server();
        let doubt = match self.health(target).await? {
            Health::Broken(proof) => {
                report::info(format!("The original is no longer at {server}: {proof}."));
                return Ok(());
            }
            Health::Healthy => format!("the original at {server} still answers, so its controllers may be at work"),
            Health::Unknown(doubt) => doubt,
        };
        let remedy =
            "use `ctl move` instead, or pass --original-is-gone once no other plane will ever manage these clusters";
        Err(Exit::Invalid.error(format!("nothing was restored: {doubt}; {remedy}")))
    }

    /// Only another cluster at its address shows that it is gone. A tunnel or a load balancer may refuse or be silent.
    async fn health(&self, target: Option<&Plane>) -> Result<Health> {
        let server = self.server();
        if let Some((target, own)) = target.zip(self.uid.as_ref()) {
            match target.identity().await? {
                Some(uid) if uid == *own => {
                    let doubt = "this is the original, and the clusters that it lacks may have moved to another plane";
                    return Ok(Health::Unknown(doubt.into()));
                }
                Some(_) if target.server() == server => {
                    return Ok(Health::Broken("the target has that address".into()));
                }
                _ => {}
            }
        }
        if self.kind.lives_in_directory() {
            let doubt = "the backup is of an embedded plane, whose directory may still be in use";
            return Ok(Health::Unknown(doubt.into()));
        }
        let error = match self.client().await?.probe("/version").await {
            Err(error) if matches!(error.cause, Cause::Network | Cause::Tls) => error,
            _ => return Ok(Health::Healthy),
        };
        let has_other_ca =
            error.reason == Reason::UnknownIssuer && !self.address["certificate-authority-data"].is_null();
        if has_other_ca && k8s::shows_certificate_of_api_server(server).await.unwrap_or(false) {
            return Ok(Health::Broken("the API server of a cluster with another CA answers there".into()));
        }
        Ok(Health::Unknown(format!("cannot tell whether the original at {server} still runs: {}", error.message)))
    }

    async fn client(&self) -> Result<Client> {
        let kubeconfig = with_one_context(("original", &self.address), ("nobody", Map::new()));
        Ok(Client::new(&Access::from_secret(&kubeconfig.to_string()).await?)?)
    }
}
