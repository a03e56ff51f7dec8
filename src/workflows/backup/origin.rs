//! The plane that a backup was made of, and whether that still manages the clusters.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    exit::Exit,
    k8s::{Access, Cause, Client},
    management::{Plane, PlaneKind},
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
        let mut address = plane.client.kubeconfig()["clusters"][0]["cluster"].take();
        address["server"] = plane.server().into();
        Ok(Self { kind, uid: plane.identity().await?, address })
    }

    pub fn server(&self) -> &str {
        self.address["server"].as_str().unwrap_or_default()
    }

    /// Two sets of controllers would fight over the machines. `target` is `None` for a plane that is yet to be made.
    pub async fn ensure_it_is_gone(&self, target: Option<&Plane>) -> Result<()> {
        let is_the_target = match target {
            Some(target) => self.uid.is_some() && target.identity().await? == self.uid,
            None => false,
        };
        if !is_the_target && target.is_some_and(|target| target.server() == self.server()) {
            return Ok(());
        }
        let server = self.server();
        let doubt = match self.kind {
            _ if is_the_target => {
                "this is the original, and the clusters that it lacks may have moved to another plane".into()
            }
            PlaneKind::Embedded => "the backup is of an embedded plane, whose directory may still be in use".into(),
            PlaneKind::Cluster => match self.client().await?.probe("/version").await {
                // What has that address now has another CA, or nothing listens there.
                Err(error)
                    if ["UnknownIssuer", "BadSignature", "Connection refused"]
                        .iter()
                        .any(|it| error.message.contains(it)) =>
                {
                    report::info(format!("The original is no longer at {server}: {}.", error.message));
                    return Ok(());
                }
                Err(error) if matches!(error.cause, Cause::Network | Cause::Tls) => {
                    format!("cannot tell whether the original at {server} still runs: {}", error.message)
                }
                _ => format!("the original at {server} still answers, so its controllers may be at work"),
            },
        };
        let remedy =
            "use `ctl move` instead, or pass --original-is-gone once no other plane will ever manage these clusters";
        Err(Exit::Invalid.error(format!("nothing was restored: {doubt}; {remedy}")))
    }

    async fn client(&self) -> Result<Client> {
        let kubeconfig = json!({
            "current-context": "original",
            "clusters": [{"name": "original", "cluster": self.address}],
            "users": [{"name": "nobody", "user": {}}],
            "contexts": [{"name": "original", "context": {"cluster": "original", "user": "nobody"}}],
        });
        Ok(Client::new(&Access::from_secret(&kubeconfig.to_string()).await?)?)
    }
}
