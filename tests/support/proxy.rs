//! Stands between `ctl` and a real API server or object store, to record its requests and to inject faults.

use std::{
    collections::VecDeque,
    path::Path,
    sync::{Arc, Mutex},
    time::Instant,
};

use futures::StreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::{
    Request, Response,
    body::{Bytes, Frame},
};
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::sync::watch;

use super::{
    chaos::{self, Chaos, Fault},
    http::{self, Body},
};

#[derive(Clone, Debug)]
pub struct Call {
    pub at: Instant,
    pub method: String,
    pub path: String,
}

impl Call {
    /// The lock's upkeep aside, whose timing varies.
    pub fn is_write(&self) -> bool {
        self.is_any_write() && !self.path.contains("/leases")
    }

    pub fn is_any_write(&self) -> bool {
        !["GET", "HEAD"].contains(&self.method.as_str()) && !self.path.contains("dryRun")
    }

    pub fn is_watch(&self) -> bool {
        self.path.contains("watch=true")
    }

    /// As in `PATCH clusters/demo`. For a create, the collection alone.
    pub fn summary(&self) -> String {
        let segments: Vec<&str> = self.path.split('?').next().unwrap().split('/').collect();
        let kept = if self.method == "POST" { 1 } else { 2 };
        format!("{} {}", self.method, segments[segments.len() - kept..].join("/"))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum WatchFault {
    /// The connection breaks.
    Dropped,
    /// The server ends the watch with 410 Gone.
    Expired,
}

impl WatchFault {
    fn last_frame(self) -> std::io::Result<Frame<Bytes>> {
        let gone = json!({"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired", "message": "too old"}});
        match self {
            Self::Dropped => Err(std::io::ErrorKind::ConnectionReset.into()),
            Self::Expired => Ok(Frame::data(format!("{gone}\n").into())),
        }
    }
}

type Faults = Box<dyn FnMut(&Call) -> Option<Fault> + Send>;

struct Shared {
    upstream: Mutex<kube::Client>,
    /// A request to a store is signed with the host that it was sent to.
    is_store: bool,
    faults: Mutex<Faults>,
    /// What breaks each of the next tunnels to a pod.
    tunnel_faults: Mutex<VecDeque<Fault>>,
    /// Each open watch holds a clone.
    watches: Arc<()>,
    most_watches: Mutex<usize>,
    calls: Mutex<Vec<Call>>,
    watch_faults: watch::Sender<WatchFault>,
    /// While set, every request is answered with 503.
    is_out: Mutex<bool>,
    /// The next request for this path is answered with 404.
    hidden: Mutex<Option<&'static str>>,
    /// How many more writes get an answer. The next one is carried out and never answered.
    answers_left: Mutex<Option<usize>>,
    has_swallowed: watch::Sender<bool>,
}

#[derive(Clone)]
pub struct Proxy {
    shared: Arc<Shared>,
    port: u16,
}

async fn connect(kubeconfig: &Path) -> kube::Client {
    let mut config = super::server::access_for(kubeconfig).await.config;
    (config.default_retry, config.disable_compression) = (false, true);
    config.try_into().unwrap()
}

impl Proxy {
    pub async fn start(kubeconfig: &Path) -> Self {
        Self::before(connect(kubeconfig).await, false).await
    }

    pub async fn before_store(endpoint: &str) -> Self {
        let mut config = kube::Config::new(endpoint.parse().unwrap());
        (config.default_retry, config.disable_compression) = (false, true);
        Self::before(config.try_into().unwrap(), true).await
    }

    async fn before(upstream: kube::Client, is_store: bool) -> Self {
        let shared = Arc::new(Shared {
            upstream: upstream.into(),
            is_store,
            faults: Mutex::new(Box::new(|_| None)),
            tunnel_faults: Mutex::default(),
            watches: Arc::default(),
            most_watches: 0.into(),
            calls: Mutex::default(),
            watch_faults: watch::Sender::new(WatchFault::Dropped),
            is_out: false.into(),
            hidden: None.into(),
            answers_left: None.into(),
            has_swallowed: watch::Sender::new(false),
        });
        let (listener, port) = http::listen().await;
        let state = shared.clone();
        http::serve(listener, None, move |request| state.clone().forward(request));
        Self { shared, port }
    }

    pub async fn lead_to(&self, kubeconfig: &Path) {
        *self.shared.upstream.lock().unwrap() = connect(kubeconfig).await;
    }

    /// From now on, a tenth of requests fail.
    pub fn disturb(&self, seed: u64) {
        let mut chaos = if self.shared.is_store { Chaos::for_store(seed) } else { Chaos::new(seed) };
        self.inject(move |call| chaos.choose(call));
    }

    /// From now on, `choose` says which requests fail, and how.
    pub fn inject(&self, choose: impl FnMut(&Call) -> Option<Fault> + Send + 'static) {
        *self.shared.faults.lock().unwrap() = Box::new(choose);
    }

    /// Each of the next tunnels gets one of these faults, once some data has passed.
    pub fn break_tunnels(&self, faults: impl IntoIterator<Item = Fault>) {
        self.shared.tunnel_faults.lock().unwrap().extend(faults);
    }

    pub fn has_broken_all_tunnels(&self) -> bool {
        self.shared.tunnel_faults.lock().unwrap().is_empty()
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// How many watches were open at once, since the last call of this.
    pub fn take_most_watches(&self) -> usize {
        std::mem::take(&mut self.shared.most_watches.lock().unwrap())
    }

    pub fn kubeconfig(&self) -> String {
        kubeconfig_for(&self.url())
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.calls.lock().unwrap().clone()
    }

    /// The writes since the last call of this.
    pub fn take_writes(&self) -> Vec<String> {
        self.shared.calls.lock().unwrap().drain(..).filter(Call::is_write).map(|call| call.summary()).collect()
    }

    /// Ends every watch, and refuses all requests until [`Self::restore`].
    pub fn cut(&self, fault: WatchFault) {
        *self.shared.is_out.lock().unwrap() = true;
        self.shared.watch_faults.send_replace(fault);
    }

    pub fn hide_once(&self, path: &'static str) {
        *self.shared.hidden.lock().unwrap() = Some(path);
    }

    pub fn restore(&self) {
        *self.shared.is_out.lock().unwrap() = false;
        *self.shared.answers_left.lock().unwrap() = None;
    }

    /// Lets `answered` writes through, and resolves once the next has been carried out with its answer withheld.
    pub fn swallow_write_after(&self, answered: usize) -> impl Future<Output = ()> + use<> {
        *self.shared.answers_left.lock().unwrap() = Some(answered);
        self.shared.has_swallowed.send_replace(false);
        let mut swallowed = self.shared.has_swallowed.subscribe();
        async move { drop(swallowed.wait_for(|done| *done).await) }
    }
}

pub fn kubeconfig_for(server: &str) -> String {
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": server}}],
        "users": [{"name": "test", "user": {}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    });
    config.to_string()
}

impl Shared {
    async fn forward(self: Arc<Self>, request: Request<Bytes>) -> Response<Body> {
        let call = Call { at: Instant::now(), method: request.method().to_string(), path: request.uri().to_string() };
        self.calls.lock().unwrap().push(call.clone());
        let faults = self.watch_faults.subscribe();
        if *self.is_out.lock().unwrap() {
            return http::respond(
                503,
                json!({"kind": "Status", "code": 503, "message": "injected outage"}).to_string(),
            );
        }
        if self.hidden.lock().unwrap().take_if(|path| *path == call.path).is_some() {
            return http::respond(404, json!({"kind": "Status", "code": 404}).to_string());
        }
        let fault = self.faults.lock().unwrap()(&call);
        if let Some(fault) = fault.filter(|fault| *fault != Fault::LostReply) {
            return fault.answer().await;
        }
        let swallows = call.is_write()
            && self
                .answers_left
                .lock()
                .unwrap()
                .as_mut()
                .is_some_and(|left| std::mem::replace(left, left.saturating_sub(1)) == 0);
        let mut request = request.map(kube::client::Body::from);
        if !self.is_store {
            request.headers_mut().remove("host");
        }
        let (upstream, near) = (self.upstream.lock().unwrap().clone(), hyper::upgrade::on(&mut request));
        let (Ok(mut response), None) = (upstream.send(request).await, fault) else {
            return Fault::Dropped.answer().await;
        };
        if response.status() == 101 {
            let (far, shared) = (hyper::upgrade::on(&mut response), self.clone());
            tokio::spawn(async move {
                let (near, far) = tokio::try_join!(near, far).ok()?;
                let next_fault = || shared.tunnel_faults.lock().unwrap().pop_front();
                chaos::relay(TokioIo::new(near), TokioIo::new(far), next_fault).await;
                Some(())
            });
        }
        if swallows {
            self.has_swallowed.send_replace(true);
            return std::future::pending().await;
        }
        response.map(|body| {
            let frames = body.into_data_stream().map(|chunk| chunk.map(Frame::data).map_err(std::io::Error::other));
            if !call.is_watch() {
                return StreamBody::new(frames).boxed_unsync();
            }
            let watched = futures::stream::unfold(Some((frames.boxed(), faults)), |state| async {
                let (mut frames, mut faults) = state?;
                tokio::select! {
                    frame = frames.next() => Some((frame?, Some((frames, faults)))),
                    _ = faults.changed() => Some((faults.borrow().last_frame(), None)),
                }
            });
            let (open, mut most) = (self.watches.clone(), self.most_watches.lock().unwrap());
            *most = (*most).max(Arc::strong_count(&open) - 1);
            StreamBody::new(watched.inspect(move |_| _ = &open)).boxed_unsync()
        })
    }
}
