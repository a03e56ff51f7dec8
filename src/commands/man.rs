//! `generate man`.

use std::path::Path;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::Cli;

pub fn run(folder: &Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    write_pages(&root, folder)
}

fn write_pages(command: &clap::Command, folder: &Path) -> Result<()> {
    let page = clap_mangen::Man::new(command.clone());
    let mut roff = Vec::new();
    page.render(&mut roff)?;
    // The generator puts all that follows the flags under EXTRA, and the examples are its last part.
    let roff = String::from_utf8(roff)?
        .replace("\nExample:\n", "\n.SH EXAMPLES\n")
        .replace("\nExamples:\n", "\n.SH EXAMPLES\n")
        .replace(".SH EXTRA\n.SH ", ".SH ")
        .replace(".SH EXTRA\n", ".SH NOTES\n");
    fs_err::write(folder.join(page.get_filename()), roff)?;
    command.get_subcommands().filter(|inner| !inner.is_hide_set()).try_for_each(|inner| write_pages(inner, folder))
}
