//! Something that is too dear to make for each test, and that tests therefore use in turn.

use std::{
    ops::Deref,
    sync::{Arc, Mutex, Weak},
};

use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

/// The value is dropped as soon as no test has it or waits for it.
pub struct Turns<T>(Mutex<Weak<Queue<Option<T>>>>);

/// Dropping a turn drops its value, so a test that fails spoils nothing for the next.
pub struct Turn<T> {
    value: T,
    place: OwnedMutexGuard<Option<T>>,
}

impl<T> Turns<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Weak::new()))
    }

    /// Waits for the tests that came earlier. It takes the value that they passed on if that suits, or else makes one.
    pub async fn take(&self, suits: impl FnOnce(&T) -> bool, make: impl AsyncFnOnce() -> T) -> Turn<T> {
        let mut place = self.queue().lock_owned().await;
        let passed_on = place.take().filter(suits);
        let value = match passed_on {
            Some(value) => value,
            None => make().await,
        };
        Turn { value, place }
    }

    fn queue(&self) -> Arc<Queue<Option<T>>> {
        let mut known = self.0.lock().unwrap();
        let queue = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&queue);
        queue
    }
}

impl<T> Turn<T> {
    pub fn pass_on(mut self) {
        *self.place = Some(self.value);
    }
}

impl<T> Deref for Turn<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
