//! Waiting. A [`View`] keeps sets of objects current through dropped and expired watches, and never polls fast.

use std::{collections::BTreeMap, pin::pin, time::Duration};

use futures::StreamExt;
use kube::api::WatchEvent;
use serde_json::Value;
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use super::{
    ApiError, Cause, Client, Query, Reason,
    client::retry_pauses,
    events::Update,
    objects::Tries,
    request::Request,
    resource::{Resource, escape},
};
use crate::{
    manifest::{Object, ObjectId, status::Readiness},
    report,
    retry::backoff,
};

/// Each watch ends after a while and is followed by a list. That is the fallback for one that has stalled unnoticed.
const FIRST_RELIST: Duration = Duration::from_secs(20);
const LONGEST_RELIST: Duration = Duration::from_secs(90);
const STALL_MARGIN: Duration = Duration::from_secs(5);
/// A watch that lasted this long was healthy, so the next failure starts the backoff anew.
const HEALTHY: Duration = Duration::from_secs(5);

/// A check of every object after every event would be quadratic, so a costly one is followed by a rest, in which events gather.
const COSTLY_CHECK: Duration = Duration::from_micros(500);
const REST_PER_CHECK: u32 = 40;
const LONGEST_REST: Duration = Duration::from_millis(200);

/// The objects that a view's queries match now.
#[derive(Clone, Default)]
pub struct Snapshot(Vec<Option<BTreeMap<ObjectId, Object>>>);

impl Snapshot {
    pub fn get(&self, id: &ObjectId) -> Option<&Object> {
        self.0.iter().flatten().find_map(|objects| objects.get(id))
    }

    pub fn all(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().flatten().flat_map(BTreeMap::values)
    }

    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        self.all().filter(move |object| object.kind() == kind)
    }
}

impl From<Vec<Object>> for Snapshot {
    fn from(objects: Vec<Object>) -> Self {
        Self(vec![Some(by_id(objects))])
    }
}

fn by_id(objects: Vec<Object>) -> BTreeMap<ObjectId, Object> {
    objects.into_iter().map(|object| (object.id(), object)).collect()
}

/// Its watches stop when it is dropped.
pub struct View {
    seen: Snapshot,
    updates: mpsc::UnboundedReceiver<(usize, Update)>,
    _watches: JoinSet<()>,
}

impl Client {
    pub fn view(&self, queries: impl IntoIterator<Item = Query>) -> View {
        let (sender, updates) = mpsc::unbounded_channel();
        let mut watches = JoinSet::new();
        for (index, query) in queries.into_iter().enumerate() {
            let client = self.clone();
            let sender = sender.clone();
            watches.spawn(async move { client.follow(&query, &|update| drop(sender.send((index, update)))).await });
        }
        View { seen: Snapshot(vec![None; watches.len()]), updates, _watches: watches }
    }

    /// Waits until `obstacles` finds none among the objects that the queries match.
    pub async fn until_clear<O: IntoIterator<Item = String>>(
        &self,
        queries: impl IntoIterator<Item = Query>,
        obstacles: impl Fn(&Snapshot) -> O,
    ) -> anyhow::Result<()> {
        self.view(queries).until(|seen| Ok(Readiness::unless(&Vec::from_iter(obstacles(seen))))).await
    }

    /// What the queries match at this moment, without a watch.
    pub async fn snapshot(&self, queries: &[Query]) -> Result<Snapshot, ApiError> {
        let lists = futures::future::try_join_all(queries.iter().map(|query| self.list(query))).await?;
        Ok(Snapshot(lists.into_iter().map(|objects| Some(by_id(objects))).collect()))
    }

    async fn follow(&self, query: &Query, send: &(impl Fn(Update) + Sync)) {
        let mut pause = retry_pauses();
        let mut relist_after = backoff(FIRST_RELIST, LONGEST_RELIST);
        loop {
            let started = Instant::now();
            let outcome = match self.feeds() {
                Some(feeds) => feeds.list_then_follow(self, query, send).await,
                None => self.list_then_watch(query, relist_after(), send).await,
            };
            match outcome {
                Ok(()) => {}
                Err(error) if matches!(error.cause, Cause::Expired | Cause::Conflict) => {}
                // A kind that is not served has no objects, until somebody installs it.
                Err(error) if matches!(error.cause, Cause::NotServed | Cause::NotFound) => {
                    send(Update::Listed(Vec::new()))
                }
                Err(error) if error.can_heal() => send(Update::Interrupted(error)),
                Err(error) => return send(Update::Failed(error)),
            }
            if started.elapsed() >= HEALTHY {
                pause = retry_pauses();
            }
            sleep(pause()).await;
        }
    }

    /// Listing before every watch means that no change made between two of them is missed.
    async fn list_then_watch(&self, query: &Query, lifetime: Duration, send: &impl Fn(Update)) -> Result<(), ApiError> {
        let resource = self.resource_for(query).await?;
        let (objects, version) = self.list_pages(query, &resource, Tries::Once).await?;
        send(Update::Listed(objects));
        self.watch(query, &resource, &version, lifetime, send).await
    }

    pub(super) async fn watch(
        &self,
        query: &Query,
        resource: &Resource,
        version: &str,
        lifetime: Duration,
        send: &impl Fn(Update),
    ) -> Result<(), ApiError> {
        let parameters =
            format!("watch=true&resourceVersion={}&timeoutSeconds={}", escape(version), lifetime.as_secs());
        let request = query.request("watch", resource, &parameters);
        timeout(lifetime + STALL_MARGIN, self.read_events(&request, resource, send)).await.unwrap_or(Ok(()))
    }

    async fn read_events(
        &self,
        request: &Request,
        resource: &Resource,
        send: &impl Fn(Update),
    ) -> Result<(), ApiError> {
        if self.is_of_stored() {
            // Nothing happens in a copy.
            return std::future::pending().await;
        }
        report::debug(format!("GET {}", request.path));
        let failed = |error| ApiError::from_transport(&request.action, &error);
        let open = async || self.connection().await?.request_events::<Value>(request.build()?).await.map_err(failed);
        let mut events = pin!(match open().await {
            Err(error) if error.reason == Reason::Unauthorized && self.renew_credentials().await? => open().await?,
            events => events?,
        });
        while let Some(event) = events.next().await.transpose().map_err(failed)? {
            match event {
                WatchEvent::Added(item) | WatchEvent::Modified(item) => send(Update::Changed(resource.typed(item))),
                WatchEvent::Deleted(item) => send(Update::Deleted(resource.typed(item))),
                WatchEvent::Bookmark(_) => {}
                WatchEvent::Error(status) => {
                    return Err(ApiError::from_status(&request.action, status.code, &status.message));
                }
            }
        }
        Ok(())
    }
}

/// Calls `check` with growing pauses until it is ready. Only for what cannot be watched, such as a health endpoint.
pub async fn poll<T, F>(longest_pause: Duration, mut check: impl FnMut() -> F) -> anyhow::Result<T>
where
    F: Future<Output = anyhow::Result<Readiness<T>>>,
{
    let mut pause = backoff(Duration::from_millis(25), longest_pause);
    loop {
        match check().await? {
            Readiness::Ready(value) => return Ok(value),
            Readiness::Pending(reason) => report::pending(reason),
        }
        sleep(pause()).await;
    }
}

impl View {
    /// Evaluates `check` now and after every change, until it is ready or fails.
    pub async fn until<T>(
        &mut self,
        mut check: impl FnMut(&Snapshot) -> anyhow::Result<Readiness<T>>,
    ) -> anyhow::Result<T> {
        self.current().await?;
        loop {
            let started = Instant::now();
            match check(&self.seen)? {
                Readiness::Ready(value) => return Ok(value),
                Readiness::Pending(reason) if reason.is_empty() => {}
                Readiness::Pending(reason) => report::pending(reason),
            }
            if started.elapsed() > COSTLY_CHECK {
                sleep((started.elapsed() * REST_PER_CHECK).min(LONGEST_REST)).await;
            }
            self.changed().await?;
        }
    }

    /// What [`Self::changed`] has taken in so far, once every query has been listed.
    pub async fn current(&mut self) -> Result<&Snapshot, ApiError> {
        while self.seen.0.iter().any(Option::is_none) {
            self.changed().await?;
        }
        Ok(&self.seen)
    }

    /// Waits for the next change. Safe to cancel.
    pub async fn changed(&mut self) -> Result<(), ApiError> {
        loop {
            let Some((index, update)) = self.updates.recv().await else { return std::future::pending().await };
            if self.absorb(index, update)? {
                return self.catch_up();
            }
        }
    }

    /// Takes a burst of events together, so that a check runs once for it.
    fn catch_up(&mut self) -> Result<(), ApiError> {
        while let Ok((index, update)) = self.updates.try_recv() {
            self.absorb(index, update)?;
        }
        Ok(())
    }

    fn absorb(&mut self, index: usize, update: Update) -> Result<bool, ApiError> {
        let objects = &mut self.seen.0[index];
        match update {
            Update::Listed(listed) => *objects = Some(by_id(listed)),
            Update::Changed(object) => drop(objects.get_or_insert_default().insert(object.id(), object)),
            Update::Deleted(object) => drop(objects.get_or_insert_default().remove(&object.id())),
            Update::Failed(error) => return Err(error),
            Update::Interrupted(error) => {
                report::pending(format!("{error} (trying again)"));
                return Ok(false);
            }
        }
        Ok(true)
    }
}
