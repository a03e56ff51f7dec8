use std::num::NonZeroUsize;

use anyhow::Result;

use crate::{
    cli,
    config::install::fleet::is_fleet,
    exit::Exit,
    operation::{Operation, fleet::Files},
    workflows::provision::{
        Goal,
        run::{self, Options, Request},
    },
};

pub async fn run(arguments: &cli::Provision, operation: &Operation) -> Result<()> {
    let files =
        Files { paths: &arguments.file, recursive: arguments.subfolders.recursive, at_once: arguments.parallel.count };
    let options = Options {
        goal: arguments.wait,
        skipped: &arguments.checks.skip_check,
        rehearses: arguments.rehearse,
        replaces: None,
    };
    run::provision(
        &Request { files, overrides: &arguments.overrides, location: &arguments.location, options },
        operation,
    )
    .await
}

pub async fn replace_machine(arguments: &cli::ReplaceMachine, operation: &Operation) -> Result<()> {
    let paths = std::slice::from_ref(&arguments.file);
    if is_fleet(paths) {
        return Err(Exit::Usage.error("-f: give the install-config of the machine's cluster, and not a folder"));
    }
    if arguments.wait == Goal::Infrastructure {
        return Err(Exit::Usage.error("--wait infrastructure makes no machine; use machines, api or nodes"));
    }
    let files = Files { paths, recursive: None, at_once: NonZeroUsize::MIN };
    let options = Options {
        goal: arguments.wait,
        skipped: &arguments.checks.skip_check,
        rehearses: false,
        replaces: Some(&arguments.name),
    };
    run::provision(
        &Request { files, overrides: &arguments.overrides, location: &arguments.location, options },
        operation,
    )
    .await
}
