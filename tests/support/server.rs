//! A real etcd and kube-apiserver.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use ctl::{
    k8s::{Access, Client, KubeconfigChoice},
    management::Embedded,
    plan::Aborter,
    repository::{Connectivity, programs::Programs},
};
use tokio::sync::oneshot;

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

pub fn programs() -> &'static Programs {
    static PROGRAMS: OnceLock<Programs> = OnceLock::new();
    PROGRAMS.get_or_init(|| {
        std::thread::spawn(|| runtime().block_on(Programs::obtain(None, None, &Connectivity::Online.into())).unwrap())
            .join()
            .unwrap()
    })
}

/// It stops when dropped, and with the test process.
pub struct Server {
    pub kubeconfig: PathBuf,
    /// What is sent here is answered once the server has stopped, and its data then stays.
    stop: Option<oneshot::Sender<oneshot::Sender<()>>>,
}

impl Server {
    /// `name` must be unique among the tests. The logs of the last run stay under it, in Cargo's folder for test data.
    pub fn start(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("server-{name}"));
        ctl::files::remove(&folder).unwrap();
        Self::start_in(folder)
    }

    fn start_in(folder: PathBuf) -> Self {
        let kubeconfig = folder.join("kubeconfig");
        let (stop, stopped) = oneshot::channel::<oneshot::Sender<()>>();
        let (started, has_started) = std::sync::mpsc::channel();
        // The servers are tied to the runtime that starts them, so they get one that outlives any one test.
        std::thread::spawn(move || {
            runtime().block_on(async {
                let aborter = Aborter::default();
                let mut plane = Embedded::new(&folder, aborter.clone());
                let start = async {
                    let client = plane.start(programs()).await?.client;
                    // A test may need the default roles.
                    super::eventually("the API server is ready", async || client.probe("/readyz").await.is_ok()).await;
                    anyhow::Ok(())
                };
                tokio::select! {
                    outcome = start => started.send(outcome).unwrap(),
                    error = aborter.aborted() => started.send(Err(error)).unwrap(),
                }
                let asker = stopped.await;
                plane.stop().await;
                match asker {
                    Ok(asker) => asker.send(()).unwrap(),
                    Err(_) => ctl::files::remove(&folder.join("etcd")).unwrap(),
                }
            });
        });
        has_started.recv().unwrap().unwrap();
        Self { kubeconfig, stop: Some(stop) }
    }

    pub async fn stop(&mut self) {
        let (asker, has_stopped) = oneshot::channel();
        self.stop.take().unwrap().send(asker).unwrap();
        has_stopped.await.unwrap();
    }

    /// With the same data, at another port.
    pub async fn start_again(&mut self) {
        let folder = self.kubeconfig.parent().unwrap().to_owned();
        *self = tokio::task::spawn_blocking(|| Self::start_in(folder)).await.unwrap();
    }

    pub async fn client(&self) -> Client {
        client_for(&self.kubeconfig).await
    }
}

pub async fn access_for(kubeconfig: &Path) -> Access {
    KubeconfigChoice { file: Some(kubeconfig.into()), ..KubeconfigChoice::default() }.load().await.unwrap()
}

/// An embedded plane that is up now. Its kubeconfig stays behind when it stops.
pub async fn live_client_for(kubeconfig: &Path) -> Option<Client> {
    let client = Client::new(&Access::from_secret(&std::fs::read_to_string(kubeconfig).ok()?).await.ok()?).ok()?;
    client.probe("/readyz").await.ok().map(|()| client)
}

pub async fn client_for(kubeconfig: &Path) -> Client {
    Client::new(&access_for(kubeconfig).await).unwrap()
}
