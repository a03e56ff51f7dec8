//! A lock in the cluster, so that two runs do not change the same thing at once.

use std::{any::Any, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use tokio::{
    sync::{Mutex, watch},
    task::JoinSet,
    time::{Instant, sleep},
};

use super::{ApiError, Cause, Client, client::Guard};
use crate::{
    manifest::{Object, ObjectId},
    process::identity,
    report,
};

const GROUP: &str = "coordination.k8s.io";
const API_VERSION: &str = "coordination.k8s.io/v1";
/// Says which process on which boot of which host holds it, so that a rerun there can see that the holder is dead.
const PROCESS: &str = "ctl.cluster.x-k8s.io/process";
/// Leaves room for a waiting run to notice within 15 s of a kill.
const DURATION: SignedDuration = SignedDuration::from_secs(12);
const RENEW_EVERY: Duration = Duration::from_secs(4);
const LOOK_EVERY: Duration = Duration::from_secs(1);
const RELEASE_LIMIT: Duration = Duration::from_secs(8);
const RELEASE_LIMIT_WHEN_HURRIED: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct LockOptions {
    /// How long to wait for another holder.
    pub patience: Duration,
    /// What the holder is doing, as another run will be told.
    pub purpose: String,
    /// Called when another run has taken the lock from us.
    pub on_loss: Arc<dyn Fn(String) + Send + Sync>,
    /// Resolves once the run must end soon, as after a signal.
    pub until_hurried: Arc<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>,
}

pub struct Lock {
    /// With its own queue, so that a renewal never queues behind our other requests.
    client: Client,
    id: ObjectId,
    options: LockOptions,
    /// Created if the Lease's namespace is missing. Without it, a missing namespace holds nothing to guard.
    namespace: Option<Object>,
    state: Mutex<State>,
}

enum State {
    Free,
    /// With the time of the last renewal.
    Held(JoinSet<()>, watch::Receiver<Timestamp>),
    /// Released, or not to be had.
    Closed,
}

fn now() -> MicroTime {
    MicroTime(Timestamp::now())
}

/// Who else holds a Lease, if anybody alive does.
fn other_holder(lease: &Object) -> Option<String> {
    let spec = lease.parse::<Lease>().ok()?.spec?;
    let renewed = spec.renew_time?.0;
    let process = lease.annotation(PROCESS).unwrap_or_default();
    let is_current = Timestamp::now().duration_since(renewed) < DURATION
        && process != identity::own()
        && !identity::has_ended(process);
    let since = spec.acquire_time.map_or(renewed, |time| time.0);
    is_current.then(|| format!("{}, since {since}", spec.holder_identity.unwrap_or_default()))
}

impl Lock {
    pub fn new(client: &Client, namespace: &str, name: &str, options: &LockOptions) -> Self {
        let id = ObjectId::new(GROUP, "Lease", namespace, name);
        Self {
            client: client.with_short_timeout(),
            id,
            options: options.clone(),
            namespace: None,
            state: State::Free.into(),
        }
    }

    /// Held by whatever changes a cluster's objects.
    pub fn for_cluster(client: &Client, cluster: &ObjectId, options: &LockOptions) -> Self {
        Self::new(client, &cluster.namespace, &format!("{}-ctl", cluster.name), options)
    }

    /// For something that many clusters share, so it waits for as long as another run needs.
    pub(super) fn for_shared_object(&self, namespace: &str, name: &str) -> Self {
        let options = LockOptions { patience: Duration::from_hours(1), ..self.options.clone() };
        Self::new(&self.client, namespace, name, &options)
    }

    pub fn creating(self, namespace: Object) -> Self {
        Self { namespace: Some(namespace), ..self }
    }

    pub fn is_lease(object: &Object) -> bool {
        object.is(GROUP, "Lease") && object.annotation(PROCESS).is_some()
    }

    /// Waits until nobody holds the lock, and writes nothing.
    pub async fn until_free(&self) -> Result<(), ApiError> {
        match self.wait_until_free(Instant::now() + self.options.patience).await {
            Err(error) if error.cause != Cause::Access => Err(error),
            _ => Ok(()),
        }
    }

    async fn wait_until_free(&self, deadline: Instant) -> Result<Option<Object>, ApiError> {
        loop {
            let lease = self.client.get_like(&self.blank()).await?;
            let Some(other_holder) = lease.as_ref().and_then(other_holder) else { return Ok(lease) };
            if Instant::now() >= deadline {
                let message =
                    format!("another ctl holds it: {other_holder}; wait for that run, or pass --lock-timeout");
                return Err(ApiError::new(Cause::Locked, &format!("take {}", self.id), message));
            }
            report::pending(format!("{} is held by {other_holder}", self.id));
            sleep(LOOK_EVERY).await;
        }
    }

    /// Takes the lock, unless we have it already. After a pause in which it may have expired, it waits for a renewal.
    pub async fn hold(&self) -> Result<(), ApiError> {
        let mut state = self.state.lock().await;
        if let State::Free = *state {
            *state = match self.take().await {
                Ok(lease) => {
                    let mut renewal = JoinSet::new();
                    let (renewed, last_renewed) = watch::channel(Timestamp::now());
                    let client = self.client.clone();
                    let on_loss = self.options.on_loss.clone();
                    renewal.spawn(async move { on_loss(renew_until_lost(&client, lease, &renewed).await) });
                    State::Held(renewal, last_renewed)
                }
                Err(error) if error.cause == Cause::NotFound => State::Closed,
                Err(error) if error.cause == Cause::Access => {
                    report::warn(format!("going on without a lock: {error}"));
                    State::Closed
                }
                Err(error) => return Err(error),
            };
        }
        if let State::Held(_, last_renewed) = &mut *state {
            let is_current = |renewed: &Timestamp| Timestamp::now().duration_since(*renewed) < DURATION;
            let lost = |_| ApiError::new(Cause::Locked, &format!("keep {}", self.id), "it expired");
            last_renewed.wait_for(is_current).await.map_err(lost)?;
        }
        Ok(())
    }

    fn blank(&self) -> Object {
        Object::new(API_VERSION, "Lease", &self.id.namespace, &self.id.name)
    }

    async fn take(&self) -> Result<Object, ApiError> {
        let deadline = Instant::now() + self.options.patience;
        loop {
            let earlier = self.wait_until_free(deadline).await?;
            let mut lease = self.blank();
            lease.set_annotation(PROCESS, &identity::own());
            let holder = format!("`{}` as {}", self.options.purpose, identity::describe());
            let spec = LeaseSpec {
                holder_identity: Some(holder),
                lease_duration_seconds: DURATION.as_secs().try_into().ok(),
                acquire_time: Some(now()),
                renew_time: Some(now()),
                ..Default::default()
            };
            lease.set(&["spec"], spec);
            let written = match &earlier {
                Some(earlier) => self.client.replace(&lease, earlier).await,
                None => self.client.create(&lease).await,
            };
            match (written, &self.namespace) {
                (Ok(written), _) if is_ours(&written) => return Ok(written),
                (Ok(_), _) => {}
                (Err(error), _)
                    if error.cause == Cause::Conflict || (error.cause == Cause::NotFound && earlier.is_some()) => {}
                (Err(error), Some(namespace)) if error.cause == Cause::NotFound => {
                    drop(self.client.create(namespace).await?)
                }
                (Err(error), _) => return Err(error),
            }
        }
    }

    /// If this fails, the Lease expires by itself.
    pub async fn release(&self) {
        let State::Held(mut renewal, _) = std::mem::replace(&mut *self.state.lock().await, State::Closed) else {
            return;
        };
        renewal.shutdown().await;
        let delete = async {
            let Some(lease) = self.client.get_like(&self.blank()).await?.filter(is_ours) else { return Ok(()) };
            self.client.delete_unchanged(&lease).await
        };
        let outcome: Result<(), ApiError> = tokio::select! {
            outcome = delete => outcome,
            () = sleep(RELEASE_LIMIT) => Ok(()),
            () = async { (self.options.until_hurried)().await; sleep(RELEASE_LIMIT_WHEN_HURRIED).await } => Ok(()),
        };
        if let Err(error) = outcome {
            report::debug(error.to_string());
        }
    }
}

fn is_ours(lease: &Object) -> bool {
    lease.annotation(PROCESS) == Some(&identity::own())
}

/// One request each time: the write carries the version that we last wrote, so it fails if anybody else has written.
async fn renew_until_lost(client: &Client, mut lease: Object, renewed: &watch::Sender<Timestamp>) -> String {
    let id = lease.id();
    while is_ours(&lease) {
        sleep(RENEW_EVERY).await;
        let mut next = lease.clone();
        let started = Timestamp::now();
        next.set(&["spec", "renewTime"], now());
        if let Ok(written) = client.replace(&next, &lease).await {
            lease = written;
            renewed.send_replace(started);
            continue;
        }
        match client.get_like(&lease).await {
            Ok(Some(live)) => lease = live,
            // `destroy` deletes the namespace that its own Lease is in.
            Ok(None) if is_ending(client, &id.namespace).await => drop(renewed.send_replace(started)),
            Ok(None) => return format!("{id} was deleted, so another run may be at work; run the command again"),
            Err(error) => report::debug(error.to_string()),
        }
    }
    let holder = lease.parse::<Lease>().ok().and_then(|lease| lease.spec?.holder_identity).unwrap_or_default();
    format!("{id} expired, and {holder} took it; run the command again when that has ended")
}

async fn is_ending(client: &Client, namespace: &str) -> bool {
    let found = client.get_metadata(&ObjectId::namespace(namespace)).await;
    found.is_ok_and(|namespace| namespace.is_none_or(|namespace| namespace.is_deleting()))
}

impl Guard for Lock {
    fn until_free(&self) -> BoxFuture<'_, Result<(), ApiError>> {
        Box::pin(Lock::until_free(self))
    }

    fn take(&self) -> BoxFuture<'_, Result<(), ApiError>> {
        Box::pin(self.hold())
    }

    fn give_back(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.release())
    }
}

impl Client {
    /// From now on, no write is sent without this lock. Fails or waits if another run holds it now.
    pub async fn guard_with(&self, lock: Lock) -> Result<(), ApiError> {
        self.guard().get_or_init(|| Arc::new(lock)).until_free().await
    }

    /// A further lock for the same run. `None` if this client has no guard.
    pub fn second_lock(&self, namespace: &str, name: &str) -> Option<Lock> {
        let guard: &dyn Any = &**self.guard().get()?;
        Some(guard.downcast_ref::<Lock>()?.for_shared_object(namespace, name))
    }
}
