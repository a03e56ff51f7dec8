//! Questions on the terminal.

use std::io::IsTerminal;

use anyhow::Result;
use rustix::termios::{self, OptionalActions, Termios};

use crate::exit::Exit;

pub fn is_possible() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub fn text(question: &str, default: Option<&str>) -> Result<String> {
    let input = dialoguer::Input::<String>::new().with_prompt(question);
    let answer = match default {
        Some(default) => input.default(default.into()),
        None => input,
    };
    answer.interact_text().map(|answer| answer.trim().into()).map_err(|_| cancelled())
}

/// Asks on another thread, so that this one can go on renewing the locks.
pub(super) async fn go_ahead() -> Result<()> {
    let _modes = Restore(termios::tcgetattr(std::io::stdin()).ok());
    let ask = || dialoguer::Confirm::new().with_prompt("Go ahead?").default(false).interact();
    match tokio::task::spawn_blocking(ask).await? {
        Ok(true) => Ok(()),
        Ok(false) => Err(Exit::Other.error("cancelled; nothing was changed")),
        Err(_) => Err(cancelled()),
    }
}

pub(super) async fn password() -> Result<String> {
    let _modes = Restore(termios::tcgetattr(std::io::stdin()).ok());
    tokio::task::spawn_blocking(|| console::Term::stderr().read_secure_line()).await?.map_err(|_| cancelled())
}

/// A signal or a lost lock ends a question while the terminal is raw.
struct Restore(Option<Termios>);

impl Drop for Restore {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(|modes| termios::tcsetattr(std::io::stdin(), OptionalActions::Now, modes));
        let _ = console::Term::stderr().show_cursor();
    }
}

fn cancelled() -> anyhow::Error {
    let _ = console::Term::stderr().show_cursor();
    super::print_error_stream("\n");
    Exit::Signal(2).error("cancelled; nothing was changed")
}
