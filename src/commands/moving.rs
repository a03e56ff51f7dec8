use anyhow::Result;

use crate::{
    cli,
    exit::Exit,
    k8s::{self, KubeconfigChoice},
    operation::{Location, Operation},
    workflows::moving::run::{self, Request},
};

pub async fn run(arguments: &cli::Move, operation: &Operation) -> Result<()> {
    let own = &operation.settings.kubeconfig;
    if own.plane.is_some() && (arguments.dir.is_some() || arguments.from_directory.is_some()) {
        return Err(
            Exit::Usage.error("--plane names the source, and so does the directory; --to-plane names the target")
        );
    }
    match arguments.hide_api_warnings.as_str() {
        "all" => k8s::hide_warnings(""),
        "default" => k8s::hide_warnings("finalizer name"),
        _ => {}
    }
    let target =
        match (arguments.to_kubeconfig.clone(), arguments.to_kubeconfig_context.clone(), arguments.to_plane.clone()) {
            (None, None, plane @ Some(_)) => KubeconfigChoice { plane, ..own.clone() },
            (file, context, plane) => KubeconfigChoice { file, context, plane },
        };
    if let Some(directory) = &arguments.from_directory {
        return run::from_directory(directory, &target, operation).await;
    }
    let has_target = arguments.to_kubeconfig.is_some() || arguments.to_plane.is_some();
    let request = Request {
        source: Location::of(arguments.dir.clone(), &arguments.state),
        namespace: arguments.namespace.name.as_deref(),
        cluster: arguments.cluster.as_deref(),
        target: has_target.then_some(target),
        to_directory: arguments.to_directory.as_deref(),
        abort: arguments.abort,
    };
    run::from_plane(&request, operation).await
}
