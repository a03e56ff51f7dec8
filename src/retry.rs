//! Trying again. A caller says how often, and for which errors.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder, Retryable};

use crate::report;

/// `work` must be safe to start again. For an error that may pass, `least_pause` gives the least time to wait.
pub async fn retry<T, E: std::fmt::Display, F: Future<Output = Result<T, E>>>(
    pauses: impl BackoffBuilder,
    least_pause: impl Fn(&E) -> Option<Duration>,
    work: impl FnMut() -> F,
) -> Result<T, E> {
    let announce = |error: &E, _| report::debug(format!("{error:#} (trying again)"));
    work.retry(pauses).adjust(|error, planned| Some(planned?.max(least_pause(error)?))).notify(announce).await
}

/// For [`retry`], where an error does not say how long to wait.
pub fn when<E>(may_pass: impl Fn(&E) -> bool) -> impl Fn(&E) -> Option<Duration> {
    move |error| may_pass(error).then_some(Duration::ZERO)
}

/// Capped exponential pauses with jitter, without end. They are for a wait, which only its step's limit ends.
pub fn backoff(first: Duration, longest: Duration) -> impl FnMut() -> Duration + Send {
    let policy = ExponentialBuilder::new().with_min_delay(first).with_max_delay(longest / 2).with_jitter();
    let mut pauses = policy.without_max_times().build();
    move || pauses.next().unwrap_or(longest)
}
