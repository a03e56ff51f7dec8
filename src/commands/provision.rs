use anyhow::Result;

use crate::{
    cli,
    exit::Exit,
    operation::{
        Operation,
        fleet::{Files, Rollout},
    },
    workflows::provision::{
        Goal,
        run::{self, Options, Request},
    },
};

pub async fn run(arguments: &cli::Provision, operation: &Operation) -> Result<()> {
    let cli::Provision { files, rollout, overrides, .. } = arguments;
    let options = Options {
        goal: arguments.wait,
        skipped: &arguments.checks.skip_check,
        rehearses: arguments.rehearse,
        replaces: None,
    };
    run::provision(&Request { files, rollout, overrides, options }, operation).await
}

pub async fn replace_machine(arguments: &cli::ReplaceMachine, operation: &Operation) -> Result<()> {
    if arguments.file.is_dir() {
        return Err(Exit::Usage.error("-f: give the install-config of the machine's cluster, and not a folder"));
    }
    if arguments.wait == Goal::Infrastructure {
        return Err(Exit::Usage.error("--wait infrastructure makes no machine; use machines, api or nodes"));
    }
    let files = Files { paths: vec![arguments.file.clone()], location: arguments.location.clone(), ..Files::default() };
    let options = Options {
        goal: arguments.wait,
        skipped: &arguments.checks.skip_check,
        rehearses: false,
        replaces: Some(&arguments.name),
    };
    run::provision(
        &Request { files: &files, rollout: &Rollout::default(), overrides: &arguments.overrides, options },
        operation,
    )
    .await
}
