//! Shell completion. The shell's script asks `ctl` itself at each TAB, so that it can also offer names.

mod names;

use anyhow::{Context, Result};
use clap::{Arg, Command, CommandFactory};
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate, Shell, env::Shells};

use self::names::Kind;
use crate::{cli::Cli, operation::Operation};

/// Set by the script, to the name of its shell.
const VARIABLE: &str = "CTL_COMPLETE";
/// From a folder of `fpath`, zsh runs the whole file as the function that completes.
const ZSH_AUTOLOAD: &str = "if [[ $funcstack[1] == _ctl ]]; then _clap_dynamic_completer_ctl \"$@\"; fi\n";

pub fn run(shell: Shell, operation: &Operation) -> Result<()> {
    let shells = Shells::builtins();
    let mut script = Vec::new();
    let completer = shells.completer(&shell.to_string()).context("this shell has no completion")?;
    completer.write_registration(VARIABLE, "ctl", "ctl", "ctl", &mut script)?;
    operation.outcome.data(String::from_utf8(script)?);
    operation.outcome.data(if shell == Shell::Zsh { ZSH_AUTOLOAD } else { "" });
    Ok(())
}

/// If a shell's script has started this process, prints the candidates and exits.
pub fn answer_the_shell() {
    CompleteEnv::with_factory(|| with_names(Cli::command(), "")).var(VARIABLE).complete();
}

/// `parents` is the words that lead to the command.
fn with_names(command: Command, parents: &str) -> Command {
    let path = format!("{parents} {}", command.get_name());
    let add = |argument: Arg| match Kind::of(path.trim_start(), &argument) {
        Some(kind) => argument.add(ArgValueCandidates::new(move || {
            kind.names().into_iter().map(CompletionCandidate::new).collect::<Vec<_>>()
        })),
        None => argument,
    };
    command.mut_args(add).mut_subcommands(|inner| with_names(inner, &path))
}
