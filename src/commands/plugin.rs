//! An unknown command runs the program on PATH that is named after it, as in clusterctl.

use std::ffi::OsString;

use clap::CommandFactory;

use crate::{cli::Cli, config::suggestion, exit::Exit, process};

/// Returns only if no plugin could be started.
pub fn run(parsed: &[OsString]) -> anyhow::Error {
    // A plugin gets its arguments exactly as they were typed.
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let name = parsed.first().map(|word| word.to_string_lossy()).unwrap_or_default();
    let plain =
        arguments.iter().map_while(|word| word.to_str().filter(|word| !word.starts_with('-') && !word.contains('/')));
    let words: Vec<String> = plain.map(|word| word.replace('-', "_")).collect();
    for used in (1..=words.len()).rev() {
        if let Some(program) = ["ctl", "clusterctl"]
            .iter()
            .find_map(|prefix| which::which(format!("{prefix}-{}", words[..used].join("-"))).ok())
        {
            return process::replace_with(&program, &arguments[used..]);
        }
    }
    let command = Cli::command();
    let hint = match suggestion(&name, command.get_subcommands().map(clap::Command::get_name)) {
        Some(close) => format!("did you mean `{close}`?"),
        None if words.is_empty() => "see `ctl --help`. A plugin's name must come before any flag".into(),
        None => "see `ctl --help`".into(),
    };
    Exit::Usage.error(format!("there is no command `{name}`; {hint}"))
}
