//! How any layer tells the user something without printing: events go to the one sink that `ui` installs.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

/// A running step, and what it last said it was waiting for.
#[derive(Debug)]
pub struct Activity {
    pub stage: String,
    pub name: String,
    /// In a fleet, the cluster that it is for.
    pub member: Option<String>,
    pending: Mutex<String>,
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    Message(Level, &'a str),
    Started(&'a Arc<Activity>),
    Pending(&'a Arc<Activity>),
    Finished {
        activity: &'a Arc<Activity>,
        elapsed: Duration,
        succeeded: bool,
    },
    Transfer {
        name: &'a str,
        bytes: u64,
        total: Option<u64>,
    },
    TransferEnded,
    /// From now on, and from the start of the run, also write everything to this file.
    LogTo(&'a Path),
    /// All is said about this member of a fleet.
    CloseLog,
    /// From now on, also show what is at the level `Debug`.
    Verbose,
}

type Sink = Box<dyn Fn(Event<'_>) + Send + Sync>;

static SINK: OnceLock<Sink> = OnceLock::new();

tokio::task_local! {
    static CURRENT: Arc<Activity>;
    static MEMBER: String;
}

/// Locks state that stays usable whatever its last holder did.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Activity {
    pub fn new(stage: &str, name: &str) -> Arc<Self> {
        Arc::new(Self { stage: stage.into(), name: name.into(), member: member(), pending: Mutex::default() })
    }

    pub fn pending(&self) -> String {
        locked(&self.pending).clone()
    }

    /// The first thing that it waits for, which is the nearest to a cause, and how many others there are.
    pub fn headline(&self) -> String {
        let pending = locked(&self.pending);
        let first = pending.lines().next().unwrap_or_default();
        match pending.lines().count() {
            0 | 1 => first.into(),
            lines => format!("{first} (+{})", lines - 1),
        }
    }

    /// Runs `work` so that its calls to [`pending`] describe this activity.
    pub async fn scope<T>(self: &Arc<Self>, work: impl Future<Output = T>) -> T {
        CURRENT.scope(self.clone(), work).await
    }
}

/// Runs `work` so that all it reports is known to concern one cluster of a fleet.
pub async fn about<T>(member: &str, work: impl Future<Output = T>) -> T {
    MEMBER
        .scope(member.into(), async {
            let value = work.await;
            emit(Event::CloseLog);
            value
        })
        .await
}

pub fn member() -> Option<String> {
    MEMBER.try_with(Clone::clone).ok()
}

pub fn install(sink: impl Fn(Event<'_>) + Send + Sync + 'static) {
    SINK.get_or_init(|| Box::new(sink));
}

pub fn emit(event: Event<'_>) {
    if let Some(sink) = SINK.get() {
        sink(event);
    }
}

pub fn debug(text: impl AsRef<str>) {
    emit(Event::Message(Level::Debug, text.as_ref()));
}

pub fn info(text: impl AsRef<str>) {
    emit(Event::Message(Level::Info, text.as_ref()));
}

pub fn warn(text: impl AsRef<str>) {
    emit(Event::Message(Level::Warning, text.as_ref()));
}

/// Whether this is the first time in the run that anybody asks about `topic`.
pub fn is_new(topic: impl Into<String>) -> bool {
    static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    locked(&SEEN).insert(topic.into())
}

/// Once for each cluster, for what is found in a file that one run renders for several versions.
pub fn warn_once(text: impl AsRef<str>) {
    if is_new(format!("{:?} {}", member(), text.as_ref())) {
        warn(text);
    }
}

/// Says what the current step is waiting for. It shows live, and in the message if the step times out.
pub fn pending(reason: impl Into<String>) {
    let _ = CURRENT.try_with(|activity| *locked(&activity.pending) = reason.into());
}

/// `count(2, "Machine")` is "2 Machines".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Joins the items, or as many as a person will read.
pub fn some_of(items: &[String], separator: &str) -> String {
    const MOST: usize = 10;
    match items.split_at_checked(MOST) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{}{separator}and {} more", shown.join(separator), rest.len())
        }
        _ => items.join(separator),
    }
}
