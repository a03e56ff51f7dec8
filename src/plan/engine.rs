use std::{
    cell::{Cell, RefCell},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until},
};

use super::{Limit, Plan, Step, StepId};
use crate::{
    exit::{Exit, Failure, OrExit},
    k8s::Effect,
    report::{self, Activity, Event},
};

pub(super) const GO_ON: &str = "Nothing was undone; run the same command again to go on.";
const ANNOUNCE_EVERY: Duration = Duration::from_millis(500);
const CLEAN_UP_LIMIT: Duration = Duration::from_secs(60);
const CLEAN_UP_LIMIT_WHEN_ABORTED: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Engine {
    /// `--timeout`, and the moment that it runs out.
    overall: Option<(Duration, Instant)>,
    aborter: Aborter,
    running: RefCell<Vec<Arc<Activity>>>,
    timings: RefCell<Vec<Timing>>,
    /// Those of a fleet's clusters.
    member_timings: RefCell<Vec<Timing>>,
    change: Cell<Effect>,
}

/// Ends the run from outside its steps, as when a supervised process dies. The first reason stands.
#[derive(Clone, Default)]
pub struct Aborter {
    own: watch::Sender<Option<Failure>>,
    /// A fleet's end is that of its members, and not the other way round.
    fleet: Option<watch::Sender<Option<Failure>>>,
}

/// From the start of a stage's first step to the end of its last.
#[derive(Clone)]
pub struct Timing {
    pub stage: String,
    started: Instant,
    pub elapsed: Duration,
    /// Whether each of its steps has succeeded.
    pub is_finished: bool,
}

impl Aborter {
    pub fn abort(&self, failure: Failure) {
        self.own.send_modify(|reason| *reason = reason.take().or(Some(failure)));
    }

    fn reason(&self) -> Option<Failure> {
        self.fleet.as_ref().and_then(|fleet| fleet.borrow().clone()).or_else(|| self.own.borrow().clone())
    }

    pub fn has_aborted(&self) -> bool {
        self.reason().is_some()
    }

    /// Resolves a little while after the run is aborted.
    pub async fn after_grace(&self, grace: Duration) {
        self.aborted().await;
        sleep(grace).await;
    }

    pub async fn aborted(&self) -> anyhow::Error {
        let mut own = self.own.subscribe();
        let mut fleet = self.fleet.as_ref().unwrap_or(&self.own).subscribe();
        loop {
            if let Some(reason) = self.reason() {
                return reason.into();
            }
            tokio::select! { _ = own.changed() => {}, _ = fleet.changed() => {} }
        }
    }
}

impl Engine {
    pub fn new(timeout: Option<Duration>) -> Self {
        Self { overall: timeout.map(|limit| (limit, Instant::now() + limit)), ..Self::default() }
    }

    /// For one cluster of a fleet. It shares the deadline and the signals.
    pub fn for_member(&self) -> Self {
        let Aborter { own, fleet } = &self.aborter;
        let aborter = Aborter { fleet: Some(fleet.as_ref().unwrap_or(own).clone()), ..Aborter::default() };
        Self { overall: self.overall, aborter, ..Self::default() }
    }

    /// Takes in what a member has done.
    pub fn absorb(&self, member: &Self) {
        self.member_timings.borrow_mut().extend(member.timings());
        self.note(member.change.get());
    }

    pub fn note(&self, change: Effect) {
        self.change.set(self.change.get().max(change));
    }

    /// Fails after a signal, or once `--timeout` has run out.
    pub fn ensure_it_may_go_on(&self) -> Result<()> {
        match (self.aborter.reason(), self.overall) {
            (Some(reason), _) => Err(reason.into()),
            (None, Some((_, deadline))) if deadline <= Instant::now() => {
                Err(Exit::Timeout.error(format!("--timeout ran out before its turn. {GO_ON}")))
            }
            _ => Ok(()),
        }
    }

    pub fn aborter(&self) -> Aborter {
        self.aborter.clone()
    }

    pub fn timings(&self) -> Vec<Timing> {
        self.timings.borrow().clone()
    }

    pub fn timings_with_members(&self) -> Vec<Timing> {
        [self.timings(), self.member_timings.borrow().clone()].concat()
    }

    pub fn changed_anything(&self) -> bool {
        self.change.get() == Effect::Changed
    }

    /// Starts each step as soon as those before it are done. The first failure cancels the rest.
    pub async fn run(&self, plan: Plan<'_>) -> Result<()> {
        self.run_where(plan, |_| true).await
    }

    /// Performs only the checks that need no change before them, and returns every step of the plan.
    pub async fn dry_run(&self, plan: Plan<'_>) -> Result<Vec<Step>> {
        let steps = plan.steps().cloned().collect();
        self.run_where(plan, |step| step.read_only).await?;
        Ok(steps)
    }

    async fn run_where(&self, plan: Plan<'_>, allowed: impl Fn(&Step) -> bool) -> Result<()> {
        let mut waiting: Vec<_> = (1..).map(StepId).zip(plan.steps).filter(|(_, (step, _))| allowed(step)).collect();
        let mut done = Vec::new();
        let mut running = FuturesUnordered::new();
        loop {
            let unblocked = waiting.extract_if(.., |(_, (step, _))| step.after.iter().all(|id| done.contains(id)));
            running.extend(unblocked.map(|(id, (step, work))| async move { (id, self.perform(step, work).await) }));
            let Some((id, outcome)) = running.next().await else { return Ok(()) };
            if outcome.is_err() {
                running.clear();
                for timing in self.timings.borrow_mut().iter_mut() {
                    timing.is_finished &= !waiting.iter().any(|(_, (step, _))| step.stage == timing.stage);
                }
            }
            self.note(outcome?);
            done.push(id);
        }
    }

    /// Performs one step by itself, for a result that a plan is then built from.
    pub fn perform<T>(&self, step: Step, work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
        // Each wrapper would hold another copy of the work, which soon outgrows the stack.
        let work = Box::pin(work);
        async move { self.track(&step, self.guard(&step, work)).await }
    }

    /// Holds work to a step's deadline and to signals, without showing it.
    pub async fn guard<T>(&self, step: &Step, work: impl Future<Output = Result<T>>) -> Result<T> {
        let own_limit = match step.limit {
            Limit::None => return work.await,
            Limit::Default(_) if self.overall.is_some() => None,
            Limit::Default(limit) | Limit::Chosen(limit) => Some(limit),
        };
        let own = own_limit.map(|limit| (Instant::now() + limit, limit, step.limit_setting.as_str()));
        let overall = self.overall.map(|(limit, deadline)| (deadline, limit, "--timeout"));
        let expiry = async {
            let Some((deadline, limit, setting)) = own.into_iter().chain(overall).min() else {
                return std::future::pending().await;
            };
            sleep_until(deadline).await;
            self.timed_out(limit, setting)
        };
        tokio::select! {
            biased;
            error = self.aborter.aborted() => Err(error),
            outcome = work => outcome.or_exit(step.fails_as),
            error = expiry => Err(error),
        }
    }

    /// Performs a step after the plan, however that ended. It gets a short time of its own.
    pub async fn clean_up<T>(&self, step: Step, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.track(&step, async {
            let limit = tokio::select! {
                outcome = work => return outcome,
                () = sleep(CLEAN_UP_LIMIT) => CLEAN_UP_LIMIT,
                () = self.aborter.after_grace(CLEAN_UP_LIMIT_WHEN_ABORTED) => CLEAN_UP_LIMIT_WHEN_ABORTED,
            };
            Err(self.timed_out(limit, "a fixed limit"))
        })
        .await
    }

    async fn track<T>(&self, step: &Step, work: impl Future<Output = Result<T>>) -> Result<T> {
        let activity = Activity::new(&step.stage, &step.name);
        self.running.borrow_mut().push(activity.clone());
        report::emit(Event::Started(&activity));
        let mut tracked = Tracked { engine: self, activity: &activity, started: Instant::now(), succeeded: false };
        let outcome = tokio::select! {
            biased;
            outcome = activity.scope(work) => outcome,
            never = announce(&activity) => match never {},
        };
        tracked.succeeded = outcome.is_ok();
        outcome
    }

    fn timed_out(&self, limit: Duration, setting: &str) -> anyhow::Error {
        let limit = jiff::SignedDuration::try_from(limit).unwrap_or_default();
        let mut message = format!("timed out after {limit:#} ({setting}). Still pending:");
        for activity in self.running.borrow().iter() {
            message += &format!("\n  {}", activity.name);
            activity.pending().lines().for_each(|line| message += &format!("\n    {line}"));
        }
        Exit::Timeout.error(format!("{message}\n{GO_ON}"))
    }
}

/// Samples what a step waits for, so that a burst of passing states makes one line in a log.
async fn announce(activity: &Arc<Activity>) -> std::convert::Infallible {
    let mut announced = String::new();
    loop {
        sleep(ANNOUNCE_EVERY).await;
        let pending = activity.headline();
        if pending != announced {
            announced = pending;
            report::emit(Event::Pending(activity));
        }
    }
}

/// Reports a step's end when dropped, so that a cancelled step is closed too.
struct Tracked<'a> {
    engine: &'a Engine,
    activity: &'a Arc<Activity>,
    started: Instant,
    succeeded: bool,
}

impl Drop for Tracked<'_> {
    fn drop(&mut self) {
        let Self { engine, activity, started, succeeded } = *self;
        engine.running.borrow_mut().retain(|other| !Arc::ptr_eq(other, activity));
        let mut timings = engine.timings.borrow_mut();
        match timings.iter_mut().find(|timing| timing.stage == activity.stage) {
            Some(timing) => {
                timing.started = timing.started.min(started);
                timing.elapsed = timing.started.elapsed();
                timing.is_finished &= succeeded;
            }
            None => timings.push(Timing {
                stage: activity.stage.clone(),
                started,
                elapsed: started.elapsed(),
                is_finished: succeeded,
            }),
        }
        report::emit(Event::Finished { activity, elapsed: started.elapsed(), succeeded });
    }
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config as ProptestConfig, RngSeed};

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    async fn stuck(reason: &str) -> Result<()> {
        report::pending(reason);
        std::future::pending().await
    }

    #[tokio::test(start_paused = true)]
    async fn a_step_starts_the_moment_its_own_predecessors_end() {
        let start = Instant::now();
        let log = RefCell::new(Vec::new());
        let work = async |name, seconds| {
            log.borrow_mut().push((name, start.elapsed().as_secs()));
            sleep(SECOND * seconds).await;
            Ok(())
        };
        let mut plan = Plan::default();
        let quick = plan.add(Step::new("s", "quick"), work("quick", 1));
        plan.add(Step::new("s", "slow"), work("slow", 10));
        plan.add(Step::new("s", "next").after([quick]), work("next", 1));
        plan.then(Step::new("s", "last"), work("last", 1));
        Engine::new(None).run(plan).await.unwrap();
        assert_eq!(*log.borrow(), [("quick", 0), ("slow", 0), ("next", 1), ("last", 10)]);
    }

    proptest::proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        /// Each step is its length, and a bit for each earlier step that it follows.
        #[test]
        fn in_any_plan_a_step_starts_when_its_last_predecessor_ends(steps in proptest::collection::vec((0..5_u64, 0..1024_usize), 1..10)) {
            let starts = RefCell::new(vec![None; steps.len()]);
            let mut expected = Vec::new();
            let mut ends = Vec::new();
            tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap().block_on(async {
                let zero = Instant::now();
                let mut plan = Plan::default();
                let starts = &starts;
                for (index, (seconds, bits)) in steps.iter().enumerate() {
                    let earlier = (0..index).filter(|other| bits >> other & 1 == 1);
                    let start = earlier.clone().map(|other| ends[other]).max().unwrap_or(0);
                    expected.push(Some(start));
                    ends.push(start + seconds);
                    plan.add(Step::new("s", "n").after(earlier.map(|other| StepId(other + 1))), async move {
                        starts.borrow_mut()[index] = Some(zero.elapsed().as_secs());
                        sleep(Duration::from_secs(*seconds)).await;
                        Ok(())
                    });
                }
                Engine::new(None).run(plan).await.unwrap();
            });
            proptest::prop_assert_eq!(starts.take(), expected);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_timeout_names_its_setting_and_all_that_is_pending() {
        let mut plan = Plan::default();
        plan.add(Step::new("s", "Wait for a").limit(Some(SECOND * 90), SECOND, "timeouts.a"), stuck("no quota"));
        plan.add(Step::new("s", "Wait for b"), stuck("no image"));
        let error = Engine::new(None).run(plan).await.unwrap_err();
        assert_eq!(Exit::of(&error), Exit::Timeout);
        let expected = "timed out after 1m 30s (timeouts.a). Still pending:\n  Wait for a\n    no quota\n  Wait for b\n    no image\n";
        assert_eq!(error.to_string(), format!("{expected}{GO_ON}"));
    }

    #[tokio::test(start_paused = true)]
    async fn the_overall_timeout_replaces_default_limits_only() {
        let expiry =
            async |step| Engine::new(Some(SECOND * 3600)).perform(step, stuck("")).await.unwrap_err().to_string();
        assert!(
            expiry(Step::new("s", "a").limit(None, SECOND, "key")).await.starts_with("timed out after 1h (--timeout)")
        );
        assert!(
            expiry(Step::new("s", "a").limit(Some(SECOND), SECOND, "key"))
                .await
                .starts_with("timed out after 1s (key)")
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_step_of_further_steps_cleans_up_after_an_abort() {
        let engine = Engine::new(None);
        let has_cleaned_up = Cell::new(false);
        let outer = engine.perform(Step::new("s", "outer").without_limit(), async {
            engine.aborter().abort(Exit::Other.failure("stop"));
            let inner = engine.perform(Step::new("s", "inner"), stuck("")).await;
            sleep(SECOND).await;
            has_cleaned_up.set(true);
            inner
        });
        assert_eq!(outer.await.unwrap_err().to_string(), "stop");
        assert!(has_cleaned_up.get());
    }

    #[tokio::test]
    async fn a_dry_run_performs_no_check_that_follows_a_change() {
        let log = RefCell::new(Vec::new());
        let work = async |name| {
            log.borrow_mut().push(name);
            Ok(())
        };
        let mut plan = Plan::default();
        plan.then(Step::new("s", "check").read_only(), work("check"));
        plan.then(Step::new("s", "write"), work("write"));
        plan.then(Step::new("s", "check again").read_only(), work("check again"));
        assert_eq!(Engine::new(None).dry_run(plan).await.unwrap().len(), 3);
        assert_eq!(*log.borrow(), ["check"]);
    }
}
