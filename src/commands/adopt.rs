use std::path::PathBuf;

use anyhow::Result;

use crate::{
    capi,
    cli::Adopt,
    exit::Exit,
    operation::Operation,
    workflows::adopt::{hosts, run},
};

pub async fn run(arguments: &Adopt, operation: &Operation) -> Result<()> {
    let folder = arguments.write_to.clone().unwrap_or_else(|| PathBuf::from(&arguments.name));
    let namespace = arguments.namespace.name.as_deref();
    if arguments.ssh.is_empty() {
        if arguments.location.is_given() {
            return Err(Exit::Usage.error("--dir, --management and --state are only for adopt --ssh"));
        }
        return run::adopt(&arguments.name, namespace, &folder, operation).await;
    }
    let request = hosts::Request {
        cluster: capi::cluster_id(namespace.unwrap_or("default"), &arguments.name),
        hosts: &arguments.ssh,
        password_variable: arguments.sudo_password_env.as_deref(),
        folder: &folder,
        location: &arguments.location,
    };
    Box::pin(hosts::adopt(&request, operation)).await
}
