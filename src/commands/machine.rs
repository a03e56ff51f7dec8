use anyhow::Result;

use crate::{
    cli::RunOnMachines,
    operation::Operation,
    workflows::host_command::{self, Request},
};

pub async fn run(arguments: &RunOnMachines, operation: &Operation) -> Result<()> {
    let RunOnMachines { cluster, pool, machine, checks, command, .. } = arguments;
    host_command::run(
        &Request { cluster, pools: pool, machines: machine, skipped: &checks.skip_check, command },
        operation,
    )
    .await
}
