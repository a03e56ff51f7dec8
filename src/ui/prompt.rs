//! Questions on the terminal.

use std::io::IsTerminal;

use anyhow::Result;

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

pub(super) fn cancelled() -> anyhow::Error {
    let _ = console::Term::stderr().show_cursor();
    super::print_error_stream("\n");
    Exit::Signal(2).error("cancelled; nothing was changed")
}
