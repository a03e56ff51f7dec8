//! Turns a signal into an orderly end of the run. Whatever holds that up, the process ends within two seconds.

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};
use rustix::termios::{self, OptionalActions};
use tokio::signal::unix::{SignalKind, signal};

use super::{Aborter, engine::GO_ON};
use crate::{
    exit::Exit,
    files,
    report::{self, Event, Level},
};

const SIGNALS: [(SignalKind, &str); 3] =
    [(SignalKind::interrupt(), "SIGINT"), (SignalKind::terminate(), "SIGTERM"), (SignalKind::hangup(), "SIGHUP")];
const ORDERLY_END_LIMIT: Duration = Duration::from_millis(1700);
const LAST_WORDS_LIMIT: Duration = Duration::from_millis(150);

/// Listens on a thread of its own, as the run's may be stuck in a read of standard input or in a long copy.
pub fn catch(aborter: Aborter) -> Result<()> {
    let own = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let mut arrivals = Vec::new();
    for (kind, name) in SIGNALS {
        let _within = own.enter();
        let mut signals = signal(kind)?;
        let exit = Exit::Signal(u8::try_from(kind.as_raw_value())?);
        let failure = exit.failure(format!("stopped by {name}. {GO_ON}"));
        arrivals.push(stream::poll_fn(move |task| signals.poll_recv(task)).map(move |()| failure.clone()));
    }
    let mut arrivals = stream::select_all(arrivals);
    let terminal = termios::tcgetattr(std::io::stdin()).ok();
    std::thread::Builder::new().spawn(move || {
        let Some(failure) = own.block_on(arrivals.next()) else { return };
        aborter.abort(failure.clone());
        std::thread::sleep(ORDERLY_END_LIMIT);
        let code = failure.exit.code();
        // Apart, as the terminal or standard error may be what is stuck. A prompt leaves the terminal raw.
        let _ = std::thread::Builder::new().spawn(move || {
            let _ = terminal.map(|modes| termios::tcsetattr(std::io::stdin(), OptionalActions::Now, &modes));
            report::emit(Event::Message(Level::Error, &failure.message));
            files::remove_own_temporary_files();
        });
        std::thread::sleep(LAST_WORDS_LIMIT);
        std::process::exit(code.into());
    })?;
    Ok(())
}
