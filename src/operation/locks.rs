//! The locks of one operation. They are held until it ends, and a preview takes none.

use std::{rc::Rc, sync::Arc};

use anyhow::Result;
use futures::future::join_all;

use super::{CHECK, Operation, Settings};
use crate::{
    exit::Exit,
    k8s::{ApiError, Client, Lock, LockOptions},
    manifest::ObjectId,
    plan::{Engine, Mode, Step},
    providers,
};

impl Operation {
    /// Takes a lock until the command ends.
    pub async fn hold(&self, lock: Lock) -> Result<()> {
        let lock = Rc::new(lock);
        self.locks.borrow_mut().push(lock.clone());
        self.locking("Take the lock", lock.hold()).await
    }

    /// Has a client take a lock before its first write, if it makes one.
    pub async fn guard(&self, client: &Client, lock: Lock) -> Result<()> {
        self.guarded.borrow_mut().push(client.clone());
        self.locking("Check the lock", client.guard_with(lock)).await
    }

    pub async fn guard_providers(&self, client: &Client) -> Result<()> {
        self.guard(client, providers::lock(client, &self.lock_options)).await
    }

    pub async fn guard_cluster(&self, client: &Client, cluster: &ObjectId) -> Result<()> {
        self.guard(client, Lock::for_cluster(client, cluster, &self.lock_options)).await
    }

    pub async fn take_lock(&self, client: &Client) -> Result<()> {
        self.locking("Take the lock", client.take_lock()).await
    }

    /// For work that takes the lock, and says whether another run has changed what a plan rests on.
    pub async fn lock_and_check_stale(&self, work: impl Future<Output = Result<bool>>) -> Result<bool> {
        self.engine.guard(&Step::new(CHECK, "Take the lock").extended_by(self.lock_options.patience), work).await
    }

    async fn locking(&self, name: &str, work: impl Future<Output = Result<(), ApiError>>) -> Result<()> {
        if self.mode == Mode::Preview {
            return Ok(());
        }
        let step = Step::new(CHECK, name).extended_by(self.lock_options.patience);
        self.engine.perform(step, async { Ok(work.await?) }).await
    }

    pub async fn release_locks(&self) {
        let locks = self.locks.take();
        let guarded = self.guarded.take();
        tokio::join!(
            join_all(locks.iter().map(|lock| lock.release())),
            join_all(guarded.iter().map(Client::release_lock))
        );
    }
}

pub(super) fn options(settings: &Settings, engine: &Engine) -> LockOptions {
    let aborter = engine.aborter();
    let hurry = engine.aborter();
    LockOptions {
        patience: settings.lock_timeout,
        purpose: format!("ctl {}", settings.command),
        until_hurried: Arc::new(move || {
            let hurry = hurry.clone();
            Box::pin(async move { drop(hurry.aborted().await) })
        }),
        on_loss: Arc::new(move |message| aborter.abort(Exit::Locked.failure(message))),
    }
}
