//! A command's outcome on stdout: text for people, or one JSON document for scripts.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

use crate::operation::Outcome;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn print_outcome(outcome: Outcome, command: &str, format: Format, error: Option<&anyhow::Error>) -> Result<()> {
    let text = match format {
        Format::Json => {
            outcome.field("command", command);
            format!("{:#}\n", outcome.into_json(error))
        }
        Format::Text if error.is_some() => outcome.take_data(),
        Format::Text => outcome.take_data() + &outcome.take_summary(),
    };
    print_data(&text).map(drop)
}

/// Writes to stdout at once, and says whether anybody still reads it.
pub fn print_data(text: &str) -> Result<bool> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write the result"),
    }
}
