//! What `provision` tells the user in the end.

use super::Goal;
use crate::{
    cluster::Facts,
    exit::Exit,
    management::{Management, assets::Metadata, logs},
    operation::Operation,
    plan::{Engine, Step},
    report,
    text::table,
    workflows::gather::{self, Diagnostics},
};

pub fn first_line(error: &anyhow::Error) -> String {
    format!("{error:#}").lines().next().unwrap_or_default().into()
}

/// For a cluster that failed or got stuck, writes the archive and adds what the controllers last said to the error.
pub async fn with_evidence(
    error: anyhow::Error,
    management: &Management,
    start: &logs::Start,
    operation: &Operation,
) -> anyhow::Error {
    let exit = Exit::of(&error);
    let message = format!("{error:#}");
    if !matches!(exit, Exit::Infrastructure | Exit::Machine | Exit::Timeout) || !management.assets.is_locked() {
        return error;
    }
    let gather = async {
        let diagnostics = Diagnostics::collect(management, logs::of_directory(&management.assets)).await;
        diagnostics.write(&management.assets.root.join(gather::FILE))?;
        let logs = tokio::time::timeout(gather::PATIENCE, start.logs_since(management)).await;
        Ok(diagnostics.last_errors(&logs.unwrap_or_default()))
    };
    match operation.engine.clean_up(Step::new("Finish", "Gather the objects, events and logs"), gather).await {
        Ok(quotes) => {
            operation.outcome.field("archive", management.assets.root.join(gather::FILE));
            report::info(format!(
                "The objects, events and logs are in {}.",
                management.assets.shown.join(gather::FILE).display()
            ));
            exit.error([vec![message], quotes].concat().join("\n"))
        }
        Err(failure) => {
            report::warn(format!("nothing was gathered: {}", first_line(&failure)));
            error
        }
    }
}

pub fn describe(management: &Management, facts: &Facts, operation: &Operation) {
    let assets = &management.assets;
    operation.outcome.field("management", &management.metadata.management);
    operation.outcome.field("dir", assets.is_locked().then_some(&assets.root));
    operation.outcome.field("kubeconfig", Some(assets.kubeconfig()).filter(|path| path.exists()));
    operation.outcome.field("endpoint", &facts.endpoint);
    operation.outcome.field("machines", &facts.machines);
    if !facts.machines.is_empty() {
        let rows = facts.machines.iter().map(|machine| {
            let addresses: Vec<&str> = machine.addresses.iter().map(|address| address.address.as_str()).collect();
            [machine.name.clone(), machine.role.to_string(), machine.phase.clone(), addresses.join(", ")]
        });
        operation.outcome.summary(table(["MACHINE", "ROLE", "PHASE", "ADDRESSES"], rows));
    }
}

pub fn verdict(management: &Management, goal: Goal, engine: &Engine) -> String {
    let name = &management.cluster.name;
    let reached = match goal {
        Goal::Infrastructure => format!("The infrastructure of cluster {name} is ready"),
        Goal::Machines => format!("The machines of cluster {name} are provisioned"),
        Goal::Api | Goal::Nodes => format!("Cluster {name} is ready"),
    };
    let mut verdict = format!("{reached}{}.", if engine.changed_anything() { "" } else { "; nothing had to change" });
    if goal >= Goal::Api {
        let fetched = management.metadata.programs.as_ref().and_then(|programs| programs.kubectl());
        let kubectl = match fetched {
            Some(fetched) if which::which("kubectl").is_err() => fetched,
            _ => "kubectl".into(),
        };
        verdict += &format!(
            " To use it:\n  {} --kubeconfig {} get namespaces",
            kubectl.display(),
            management.assets.shown_kubeconfig().display()
        );
    }
    verdict
}

pub fn warn_if_only_record(management: &Management) {
    let is_only_here = |metadata: Metadata| metadata.management.kind.lives_in_directory() && metadata.state.is_none();
    if management.runs_providers
        && management.assets.is_locked()
        && management.assets.metadata_unless_destroyed().is_some_and(is_only_here)
    {
        let dir = management.assets.shown.display();
        report::warn(format!(
            "{dir} is the only record of this cluster: keep it, or nothing can change or destroy the cluster. \
                 `ctl move --dir {dir} --to-kubeconfig FILE` hands it to a permanent management cluster, \
                 `management: self` to the cluster itself, and --state keeps it in an object store."
        ));
    }
}
