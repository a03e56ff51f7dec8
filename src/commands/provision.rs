use std::path::Path;

use anyhow::Result;

use super::{
    Context,
    fleet::{self, Words},
    input::Input,
};
use crate::{
    cli::{self, Location},
    cluster::Facts,
    config::install::fleet::{is_fleet, members},
    exit::Exit,
    management::{assets::Assets, site::Site},
    plan::{Engine, Step, StepId},
    report,
    ui::{Reply, table},
    workflows::{
        gather::{self, Diagnostics},
        provision::{Goal, Provision},
    },
};

pub async fn run(arguments: &cli::Provision, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let work = async |file: &Path, location: &Location, context: &Context<'_>, reply: &mut Reply| {
        Box::pin(one(file, location, arguments, context, reply)).await
    };
    match &arguments.file[..] {
        [file] if !is_fleet(&arguments.file) => work(file, &arguments.location, context, reply).await,
        paths => {
            let (location, words) = (&arguments.location, Words { changed: "changed", unchanged: "unchanged" });
            fleet::run_files(&members(paths)?, arguments.parallel, location, words, context, reply, work).await?;
            if arguments.wait >= Goal::Api && !arguments.preview.is_wanted() {
                let dir = location.dir.as_ref().map_or_else(|| Assets::default_path("NAME"), |dir| dir.join("NAME"));
                reply.summary(format!("Each cluster's kubeconfig is {}/auth/kubeconfig.", dir.display()));
            }
            Ok(())
        }
    }
}

async fn one(
    file: &Path,
    location: &Location,
    arguments: &cli::Provision,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let input = Input::load(file, &arguments.overrides, Some(location), context, reply).await?;
    let addons = input.addons(context).await?;
    let is_preview = arguments.preview.is_wanted();
    let site = input.site(location, context, is_preview)?;
    let confirm = |pools: &[String]| {
        context.ui.confirm(
            "The file no longer has these pools, so they go, with their machines:",
            pools,
            arguments.yes || is_preview,
        )
    };
    let provision = Provision::new(&site, &input.manifests, &addons, arguments.wait, &confirm)?;
    let engine = &context.engine;
    if arguments.preview.diff {
        let differences = provision.differences(engine).await;
        site.close().await;
        return reply.differences(&differences?, arguments.preview.exit_code);
    }
    if arguments.preview.dry_run {
        let mut steps = engine.dry_run(provision.plan()).await?;
        steps.push(Provision::saving_step().after([StepId(steps.len())]));
        reply.field("management", site.management());
        reply.plan(&steps);
        return Ok(());
    }

    let outcome = engine.run(provision.plan()).await;
    let saved = provision.save(engine).await;
    let outcome = match outcome {
        Err(error) => Err(with_evidence(error, &site, engine, reply).await),
        done => done,
    };
    site.close().await;
    if site.providers.is_some() && site.assets.is_locked() {
        let dir = site.assets.shown.display();
        report::warn(format!(
            "{dir} is the only record of this cluster: keep it, or nothing can change or destroy the cluster. \
             `ctl move --dir {dir} --to-kubeconfig FILE` hands it to a permanent management cluster."
        ));
    }
    if let (Err(_), Err(error)) = (&outcome, &saved) {
        report::warn(format!(
            "the objects were not saved: {}",
            format!("{error:#}").lines().next().unwrap_or_default()
        ));
    }
    reply.timings(engine);
    describe(&site, saved.as_ref().unwrap_or(&Facts::default()), reply);
    reply.summary(verdict(&site, arguments.wait, engine.changed_anything()));
    outcome.and(saved.map(drop))
}

/// For a cluster that failed or got stuck, writes the archive and adds what the controllers last said to the error.
async fn with_evidence(error: anyhow::Error, site: &Site<'_>, engine: &Engine, reply: &mut Reply) -> anyhow::Error {
    let (exit, message) = (Exit::of(&error), format!("{error:#}"));
    if !matches!(exit, Exit::Infrastructure | Exit::Machine | Exit::Timeout) || !site.assets.is_locked() {
        return error;
    }
    let gather = async {
        let diagnostics = Diagnostics::collect(site, gather::logs_of_directory(&site.assets)).await;
        diagnostics.write(&site.assets.root.join(gather::FILE))?;
        Ok(diagnostics.last_errors(&message))
    };
    match engine.clean_up(Step::new("Finish", "Gather the objects, events and logs"), gather).await {
        Ok(quotes) => {
            reply.field("archive", site.assets.root.join(gather::FILE));
            report::info(format!(
                "The objects, events and logs are in {}.",
                site.assets.shown.join(gather::FILE).display()
            ));
            exit.error([vec![message], quotes].concat().join("\n"))
        }
        Err(failure) => {
            report::warn(format!(
                "nothing was gathered: {}",
                format!("{failure:#}").lines().next().unwrap_or_default()
            ));
            error
        }
    }
}

fn describe(site: &Site<'_>, facts: &Facts, reply: &mut Reply) {
    let assets = &site.assets;
    reply.field("management", site.management());
    reply.field("dir", assets.is_locked().then_some(&assets.root));
    reply.field("kubeconfig", Some(assets.kubeconfig()).filter(|path| path.exists()));
    reply.field("endpoint", &facts.endpoint);
    reply.field("machines", &facts.machines);
    if !facts.machines.is_empty() {
        let rows = facts.machines.iter().map(|machine| {
            let addresses: Vec<&str> = machine.addresses.iter().map(|address| address.address.as_str()).collect();
            [machine.name.clone(), machine.role.to_string(), machine.phase.clone(), addresses.join(", ")]
        });
        reply.summary(table::render(["MACHINE", "ROLE", "PHASE", "ADDRESSES"], rows));
    }
}

fn verdict(site: &Site<'_>, goal: Goal, changed: bool) -> String {
    let name = &site.cluster.name;
    let reached = match goal {
        Goal::Infrastructure => format!("The infrastructure of cluster {name} is ready"),
        Goal::Machines => format!("The machines of cluster {name} are provisioned"),
        Goal::Api | Goal::Nodes => format!("Cluster {name} is ready"),
    };
    let mut verdict = format!("{reached}{}.", if changed { "" } else { "; nothing had to change" });
    if goal >= Goal::Api {
        let fetched =
            site.programs().and_then(|programs| programs.kubectl()).filter(|_| which::which("kubectl").is_err());
        let kubectl = fetched.unwrap_or_else(|| "kubectl".into());
        verdict += &format!(
            " To use it:\n  {} --kubeconfig {} get namespaces",
            kubectl.display(),
            site.assets.shown_kubeconfig().display()
        );
    }
    verdict
}
