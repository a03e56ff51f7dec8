//! Live progress on a terminal: a line for each stage, and under a running one its steps and what they wait for.

use std::{
    fmt::Write,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use console::{Term, style, truncate_str};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

use super::{parking::Parking, print_error_stream};
use crate::{
    report::{Activity, Event, locked},
    text::{sanitized, seconds, shortened},
};

const TICK: Duration = Duration::from_millis(100);
const SPINNER: [char; 8] = ['⠋', '⠙', '⠸', '⠴', '⠦', '⠧', '⠇', '⠏'];
const FRAMES_PER_SECOND: u8 = 20;
const MOST_PENDING_LINES: usize = 6;

struct Row {
    activity: Arc<Activity>,
    started: Instant,
    /// When it ended, and whether it succeeded.
    ended: Option<(Instant, bool)>,
}

impl Row {
    fn title(&self) -> &str {
        self.activity.member.as_ref().unwrap_or(&self.activity.stage)
    }
}

pub struct Tree {
    rows: Arc<Mutex<Vec<Row>>>,
    bars: MultiProgress,
    body: Mutex<Option<ProgressBar>>,
    transfer: Mutex<Option<ProgressBar>>,
}

impl Tree {
    pub fn new() -> Self {
        let screen =
            ProgressDrawTarget::term_like_with_hz(Box::new(Parking(Term::buffered_stderr())), FRAMES_PER_SECOND);
        Self {
            rows: Arc::default(),
            bars: MultiProgress::with_draw_target(screen),
            body: Mutex::default(),
            transfer: Mutex::default(),
        }
    }

    pub fn update(&self, event: Event<'_>) {
        match event {
            Event::Started(activity) => {
                locked(&self.rows).push(Row { activity: activity.clone(), started: Instant::now(), ended: None });
                let rows = self.rows.clone();
                let draw = move |_: &ProgressState, out: &mut dyn Write| {
                    let _ = out.write_str(render(&locked(&rows)).trim_end());
                };
                locked(&self.body).get_or_insert_with(|| self.ticking(styled("{tree}").with_key("tree", draw)));
            }
            // A fleet's finished steps would not fit on a screen.
            Event::Finished { activity, .. } if activity.member.is_some() => {
                locked(&self.rows).retain(|row| !Arc::ptr_eq(&row.activity, activity));
            }
            Event::Finished { activity, succeeded, .. } => {
                let mut rows = locked(&self.rows);
                rows.iter_mut()
                    .filter(|row| Arc::ptr_eq(&row.activity, activity))
                    .for_each(|row| row.ended = Some((Instant::now(), succeeded)));
            }
            Event::Transfer { name, bytes, total } => {
                let template = if total.is_some() {
                    "      {msg} [{bar:30}] {bytes}/{total_bytes}"
                } else {
                    "      {msg} [{spinner}]"
                };
                let sweep: Vec<String> = (0..=30).map(|at| format!("{:30.30}", format!("{:at$}<=>", ""))).collect();
                let look = styled(template)
                    .progress_chars("=> ")
                    .tick_strings(&Vec::from_iter(sweep.iter().map(String::as_str)));
                let mut transfer = locked(&self.transfer);
                let bar = transfer.get_or_insert_with(|| self.ticking(look).with_message(name.to_owned()));
                bar.set_length(total.unwrap_or_default());
                bar.set_position(bytes);
            }
            Event::TransferEnded => self.remove(&self.transfer),
            Event::Message(..) | Event::Pending(_) | Event::LogTo(_) | Event::CloseLog | Event::Verbose => {}
        }
    }

    fn ticking(&self, look: ProgressStyle) -> ProgressBar {
        let bar = self.bars.add(ProgressBar::no_length().with_style(look));
        bar.enable_steady_tick(TICK);
        bar
    }

    fn remove(&self, slot: &Mutex<Option<ProgressBar>>) {
        if let Some(bar) = locked(slot).take() {
            bar.disable_steady_tick();
            bar.finish_and_clear();
            self.bars.remove(&bar);
        }
    }

    pub fn print_above(&self, text: &str) {
        self.bars.suspend(|| print_error_stream(text));
    }

    pub fn settle(&self) {
        self.remove(&self.transfer);
        self.remove(&self.body);
        let rows = std::mem::take(&mut *locked(&self.rows));
        self.print_above(&render(&rows));
    }
}

fn styled(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}

fn render(rows: &[Row]) -> String {
    let mut stages: Vec<Vec<&Row>> = Vec::new();
    for row in rows {
        match stages.iter_mut().find(|steps| steps[0].title() == row.title()) {
            Some(steps) => steps.push(row),
            None => stages.push(vec![row]),
        }
    }
    let width = usize::from(Term::stderr().size().1).saturating_sub(1);
    let mut lines = Vec::new();
    let first_failure = rows.iter().filter_map(|row| row.ended.filter(|(_, succeeded)| !succeeded)).min();
    for steps in &stages {
        // What runs after a failure only tidies up, and a tick beside its stage would read as success.
        if steps[0].activity.member.is_none() && first_failure.is_some_and(|(at, _)| at <= steps[0].started) {
            lines.extend(steps.iter().map(|step| headline(&step.activity.name, &[step])));
            continue;
        }
        lines.push(headline(steps[0].title(), steps));
        if steps.iter().all(|step| matches!(step.ended, Some((_, true)))) {
            continue;
        }
        for step in steps {
            lines.push(format!("  {}", headline(&step.activity.name, &[step])));
            let pending = if step.ended.is_none() { sanitized(&step.activity.pending()) } else { String::new() };
            lines.extend(
                pending.lines().take(MOST_PENDING_LINES).map(|line| {
                    format!("      {}", style(shortened(line, width.saturating_sub(6))).for_stderr().dim())
                }),
            );
        }
    }

    lines.iter().map(|line| format!("{}\n", truncate_str(line, width, "…"))).collect()
}

fn headline(title: &str, rows: &[&Row]) -> String {
    let now = Instant::now();
    let started = rows.iter().map(|row| row.started).min().unwrap_or(now);
    let elapsed = rows.iter().map(|row| row.ended.map_or(now, |(at, _)| at)).max().unwrap_or(now) - started;
    let mark = if rows.iter().any(|row| row.ended.is_none()) {
        style(SPINNER[(elapsed.as_millis() / TICK.as_millis()) as usize % SPINNER.len()]).cyan()
    } else if rows.iter().all(|row| matches!(row.ended, Some((_, true)))) {
        style('✓').green()
    } else {
        style('✗').red()
    };
    format!("{} {title} {}", mark.for_stderr(), style(seconds(elapsed)).for_stderr().dim())
}
