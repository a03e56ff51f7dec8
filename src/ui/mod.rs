//! The only code that prints. Data goes to stdout; progress, warnings and errors go to stderr and the log file.

pub mod description;
mod lines;
pub mod metrics;
mod output;
mod parking;
pub mod prompt;

pub mod status;
mod tree;

use std::{
    collections::BTreeMap,
    fs::File,
    io::{IsTerminal, Write},
    os::unix::fs::OpenOptionsExt,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::Result;

pub use self::output::{Format, print_data, print_outcome};
use self::{lines::Line, tree::Tree};
use crate::{
    exit::Exit,
    plan::Prompt,
    report::{self, Event, Level, locked},
    text::{indented, sanitized},
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

pub struct Settings {
    pub log_format: LogFormat,
    pub least_level: Level,
    /// Whether the command runs long enough for progress to be of use.
    pub shows_progress: bool,
}

enum LogFile {
    /// The asset directory is not open yet, and may never be.
    Awaited(String),
    Open(File),
}

impl Default for LogFile {
    fn default() -> Self {
        Self::Awaited(String::new())
    }
}

#[derive(Clone)]
pub struct Ui(Arc<Screen>);

struct Screen {
    settings: Settings,
    /// Set when `clusterctl.yaml`, which is read later, asks for it.
    is_verbose: AtomicBool,
    tree: Option<Tree>,
    /// One for the run, or for each member of a fleet.
    logs: Mutex<BTreeMap<Option<String>, LogFile>>,
}

impl Ui {
    pub fn install(settings: Settings) -> Self {
        let is_live = settings.shows_progress
            && settings.log_format == LogFormat::Text
            && settings.least_level == Level::Info
            && std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_some_and(|term| term != "dumb")
            && std::env::var_os("CI").is_none_or(|flag| flag.is_empty() || flag == "false");
        let screen = Arc::new(Screen {
            is_verbose: false.into(),
            tree: is_live.then(Tree::new),
            settings,
            logs: Mutex::default(),
        });
        let sink = screen.clone();
        report::install(move |event| sink.show(event));
        Self(screen)
    }

    /// Leaves the progress so far on the screen as plain text.
    pub fn settle(&self) {
        self.0.tree.iter().for_each(Tree::settle);
    }
}

#[async_trait::async_trait(?Send)]
impl Prompt for Ui {
    fn is_possible(&self) -> bool {
        prompt::is_possible()
    }

    async fn confirm(&self, heading: &str, items: &[String]) -> Result<()> {
        let question = format!("{heading}{}", indented(items));
        // A question would hold up the other clusters.
        if report::member().is_some() {
            return Err(Exit::Usage.error(format!("{question}\nIn a fleet, pass --yes to go ahead.")));
        }
        if !prompt::is_possible() {
            return Err(
                Exit::Usage.error(format!("{question}\nThere is no terminal to ask on; pass --yes to go ahead."))
            );
        }
        self.settle();
        print_error_stream(&format!("{}\n", sanitized(&question)));
        prompt::go_ahead().await
    }

    async fn password(&self, question: &str) -> Result<String> {
        self.settle();
        print_error_stream(&format!("{}: ", sanitized(question)));
        prompt::password().await
    }
}

impl Screen {
    fn show(&self, event: Event<'_>) {
        let mut logs = locked(&self.logs);
        match event {
            Event::LogTo(path) => {
                let opened = File::options().create(true).append(true).mode(0o600).open(path);
                let log = logs.entry(report::member()).or_default();
                if let (LogFile::Awaited(so_far), Ok(mut file), true) = (&*log, opened, self.settings.shows_progress) {
                    let _ = file.write_all(so_far.as_bytes());
                    *log = LogFile::Open(file);
                }
            }
            Event::Verbose if self.settings.least_level < Level::Warning => {
                self.is_verbose.store(true, Ordering::Relaxed)
            }
            Event::CloseLog => drop(logs.remove(&report::member())),
            _ => {}
        }
        if let Some(tree) = &self.tree {
            tree.update(event);
        }
        let Some(line) = Line::of(event) else { return };
        match logs.entry(line.member.clone()).or_default() {
            _ if !self.settings.shows_progress => {}
            LogFile::Awaited(so_far) => so_far.push_str(&line.timestamped()),
            LogFile::Open(file) => drop(file.write_all(line.timestamped().as_bytes())),
        }
        let is_message = matches!(event, Event::Message(..));
        let level = if is_message || self.settings.shows_progress { line.level } else { Level::Debug };
        match &self.tree {
            _ if level < self.settings.least_level && !self.is_verbose.load(Ordering::Relaxed) => {}
            Some(tree) if is_message => tree.print_above(&line.plain()),
            Some(_) => {}
            None if self.settings.log_format == LogFormat::Json => print_error_stream(&line.json()),
            None if self.settings.shows_progress && level < Level::Error => print_error_stream(&line.timestamped()),
            None => print_error_stream(&line.plain()),
        }
    }
}

/// Unlike `eprint!`, this does not panic when nobody is listening.
fn print_error_stream(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
