//! What is generated from the command line's grammar.

use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{cli::Cli, ui::Reply};

pub fn run(shell: Shell, reply: &mut Reply) -> Result<()> {
    // The generators would offer hidden commands too.
    let full = Cli::command();
    let visible = full.get_subcommands().filter(|verb| !verb.is_hide_set()).cloned();
    let mut command =
        clap::Command::new("ctl").version(env!("CARGO_PKG_VERSION")).args(full.get_arguments()).subcommands(visible);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "ctl", &mut script);
    reply.data(String::from_utf8(script)?);
    Ok(())
}

pub fn man_pages(folder: &Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    clap_mangen::generate_to(Cli::command(), folder).with_context(|| format!("cannot write in {}", folder.display()))
}
