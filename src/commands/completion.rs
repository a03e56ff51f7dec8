//! What is generated from the command line's grammar.

use std::path::Path;

use anyhow::Result;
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
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    write_man_pages(&root, folder)
}

fn write_man_pages(command: &clap::Command, folder: &Path) -> Result<()> {
    let (page, mut roff) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut roff)?;
    // The generator puts all that follows the flags under EXTRA, and the examples are its last part.
    let roff = String::from_utf8(roff)?
        .replace("\nExample:\n", "\n.SH EXAMPLES\n")
        .replace("\nExamples:\n", "\n.SH EXAMPLES\n")
        .replace(".SH EXTRA\n.SH ", ".SH ")
        .replace(".SH EXTRA\n", ".SH NOTES\n");
    fs_err::write(folder.join(page.get_filename()), roff)?;
    command.get_subcommands().filter(|inner| !inner.is_hide_set()).try_for_each(|inner| write_man_pages(inner, folder))
}
