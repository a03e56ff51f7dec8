//! Starting the `ctl` that holds an embedded plane open in the background, and the work of that process.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{
    Embedded, EmbeddedProviders, Plane,
    background::{BackgroundPlane, COMMAND},
};
use crate::{
    files,
    k8s::{self, KubeconfigChoice},
    manifest::status::Readiness,
    plan::Aborter,
    process::{Detached, Server, network_settings, with_log_tail},
    repository::programs::Programs,
};

const PAUSE: Duration = Duration::from_millis(50);

impl BackgroundPlane {
    /// Starts the plane unless it runs with the stored providers already. Says whether it started.
    pub async fn ensure(&self, programs: &Programs) -> Result<bool> {
        let is_current = self.is_running() && self.until_ready().await? == EmbeddedProviders::fingerprint(&self.folder);
        if !is_current {
            self.stop().await?;
            Detached::start(&Server {
                name: COMMAND.into(),
                program: std::env::current_exe().context("cannot find this program's own file")?,
                arguments: vec![COMMAND.into(), self.folder.clone().into(), serde_json::to_string(programs)?.into()],
                environment: network_settings().collect(),
                log: self.log(),
            })?;
            self.until_ready().await?;
        }
        Ok(!is_current)
    }

    pub async fn connect(&self) -> Result<Plane> {
        Plane::reach(&KubeconfigChoice { file: Some(self.kubeconfig()), ..KubeconfigChoice::default() }).await
    }

    async fn until_ready(&self) -> Result<String> {
        k8s::poll(PAUSE, || async {
            match std::fs::read_to_string(self.sign()) {
                _ if !self.is_running() => bail!(with_log_tail("the embedded plane stopped", &self.log())),
                Ok(fingerprint) => Ok(Readiness::Ready(fingerprint)),
                Err(_) => Ok(Readiness::Pending("the plane and its providers are starting".into())),
            }
        })
        .await
    }

    /// The work of the background process. It returns only if the plane fails.
    pub async fn serve(&self, programs: &Programs, aborter: Aborter) -> Result<()> {
        let mut embedded = Embedded::new(&self.folder, aborter.clone());
        let run = async {
            let fingerprint = EmbeddedProviders::fingerprint(&self.folder);
            let releases = EmbeddedProviders::load(&self.folder)?;
            let plane = embedded.start(programs).await?;
            if !fingerprint.is_empty() {
                super::providers::start(&mut embedded.supervisor, &self.folder, &releases, &plane.client, false)
                    .await?;
            }
            drop(releases);
            files::write_private(&self.sign(), fingerprint)?;
            std::future::pending().await
        };
        tokio::select! {
            outcome = run => outcome,
            error = aborter.aborted() => Err(error),
        }
    }
}
