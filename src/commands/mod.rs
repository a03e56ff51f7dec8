//! One file for each verb. A command loads its input, has a workflow build a plan, and fills in the reply.

mod adopt;
mod approval;
mod backup;
mod bundle;
mod certs;
mod completion;
mod config;
mod context;
mod convert;
mod datastore;
mod delete;
mod describe;
mod destroy;
mod fleet;
mod gather;
mod generate;
mod get;
mod hibernation;
mod hosts;
mod init;
mod input;
mod isolated;
mod kubeconfig;
mod left_behind;
mod man;
mod moving;
mod pivot;
mod plane;
mod plane_delete;
mod plugin;
mod provision;
mod restore;
mod restore_hosted;
mod rollout;
mod rotate_ca;
mod state;
mod upgrade;
mod validate;
mod version;
mod wizard;

use std::{process::ExitCode, time::Instant};

use anyhow::Result;

pub use self::completion::answer_the_shell;
use self::context::Context;
use crate::{
    certificates::Renew,
    cli::{
        Alpha, Backup, Bundle, Certs, Cli, Config, Describe, Generate, Get, ListFormat, Part, Plane, Upgrade, Verb,
        VersionFormat,
    },
    exit::Exit,
    files,
    plan::signals,
    platforms::local::balancer,
    report::{self, Event, Level},
    ui::{Format, Reply, Settings, Ui, metrics::Run},
};

pub fn run(cli: &Cli) -> ExitCode {
    let Cli { verb, global } = cli;
    let least_level = match (global.quiet, global.verbosity) {
        (true, _) => Level::Warning,
        (false, 0) => Level::Info,
        (false, _) => Level::Debug,
    };
    let (command, format, shows_progress) = command_traits(verb);
    let ui = Ui::install(Settings { log_format: global.log_format, least_level, shows_progress });
    let mut reply = Reply::default();
    let mut stages = Vec::new();
    let started = Instant::now();
    files::remove_abandoned_in(&std::env::temp_dir());
    // One thread does all the waiting.
    let outcome =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Into::into).and_then(|runtime| {
            let outcome = runtime.block_on(async {
                let context = Context::new(cli, ui.clone(), command);
                let outcome = async {
                    if shows_progress {
                        signals::catch(context.engine.aborter())?;
                    }
                    context.consent.load(context.mode)?;
                    let outcome = dispatch(verb, &context, &mut reply).await;
                    if outcome.as_ref().err().is_none_or(|error| Exit::of(error) == Exit::Changes) {
                        context.consent.save()?;
                    }
                    outcome
                }
                .await;
                let outcome = outcome.and(context.close().await);
                stages = context.engine.timings_with_members();
                outcome
            });
            // A name look-up that hangs must not hold up the exit.
            runtime.shutdown_background();
            outcome
        });
    files::remove_own_temporary_files();
    ui.settle();
    if let Some(path) = &global.metrics_file {
        let exit_code = outcome.as_ref().map_or_else(|error| Exit::of(error).code(), |()| 0);
        let run =
            Run { command, exit_code, elapsed: started.elapsed(), ended: jiff::Timestamp::now(), stages: &stages };
        // The exit code stays that of the work, which a script must not repeat or undo for this.
        files::write_shared(path, run.render())
            .unwrap_or_else(|error| report::warn(format!("--metrics-file: {error:#}")));
    }
    if global.quiet {
        reply.drop_summary();
    }
    let printed = reply.print(command, format, outcome.as_ref().err());
    match outcome.and(printed) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report::emit(Event::Message(Level::Error, &format!("{error:#}")));
            Exit::of(&error).code().into()
        }
    }
}

async fn dispatch(verb: &Verb, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    match verb {
        Verb::Init(arguments) if arguments.listing.is_some() => init::list_images(arguments, context, reply).await,
        Verb::Upgrade(Upgrade::Plan(_)) => upgrade::plan(context, reply).await,
        Verb::Upgrade(Upgrade::Apply(arguments)) => upgrade::apply(arguments, context, reply).await,
        Verb::Upgrade(Upgrade::Rollback(arguments)) => upgrade::rollback(arguments, context, reply).await,
        Verb::Delete(arguments) => delete::run(arguments, context, reply).await,
        Verb::Generate(Generate::Cluster(arguments)) => generate::cluster(arguments, context, reply).await,
        Verb::Generate(Generate::Provider(arguments)) => generate::provider(arguments, context, reply).await,
        Verb::Generate(Generate::Yaml(arguments)) => generate::yaml(arguments, context, reply).await,
        Verb::Generate(Generate::InstallConfig(arguments)) => wizard::run(arguments, context, reply).await,
        Verb::Generate(Generate::Manifests(arguments)) => generate::manifests(arguments, context, reply).await,
        Verb::Generate(Generate::Man { folder }) => man::run(folder),
        Verb::Generate(Generate::Schema) => generate::schema(reply),
        Verb::Bundle(Bundle::Create(arguments)) => bundle::create(arguments, context, reply).await,
        Verb::Bundle(Bundle::Verify(arguments)) => bundle::verify(arguments, context, reply).await,
        Verb::Bundle(Bundle::Export(arguments)) => bundle::export(arguments, context, reply).await,
        Verb::Bundle(Bundle::Push(arguments)) => bundle::push(arguments, context, reply).await,
        Verb::Gather(arguments) => gather::run(arguments, context, reply).await,
        Verb::Get(Get::Clusters(arguments)) => get::clusters(arguments, context, reply).await,
        Verb::Plane(Plane::Up(arguments)) => plane::up(arguments, context, reply).await,
        Verb::Plane(Plane::Down(arguments)) => plane::down(&arguments.dir, context, reply).await,
        Verb::Plane(Plane::Kubeconfig(arguments)) => match &arguments.dir {
            Some(dir) => plane::kubeconfig(dir, reply),
            None => isolated::kubeconfig(arguments.name.as_deref().unwrap_or_default(), context, reply).await,
        },
        Verb::Plane(Plane::Create(arguments)) => isolated::create(arguments, context, reply).await,
        Verb::Plane(Plane::Delete(arguments)) => plane_delete::run(arguments, context, reply).await,
        Verb::Plane(Plane::List(_)) => isolated::list(context, reply).await,
        Verb::KeepPlane { folder, programs } => plane::serve(folder, programs, context).await,
        Verb::Describe(Describe::Cluster(arguments)) => describe::run(arguments, context, reply).await,
        Verb::Describe(Describe::Datastore { name, .. }) => datastore::describe(name.as_ref(), context, reply).await,
        Verb::Defragment { name, .. } => datastore::defragment(name, context, reply).await,
        Verb::Certs(Certs::RotateCa(arguments)) => Box::pin(rotate_ca::run(arguments, context, reply)).await,
        Verb::Move(arguments) => moving::run(arguments, context, reply).await,
        Verb::Backup(Backup::Create(arguments)) => Box::pin(backup::create(arguments, context, reply)).await,
        Verb::Backup(Backup::List(arguments)) => backup::list(arguments, context, reply).await,
        Verb::Backup(Backup::Verify(arguments)) => backup::verify(arguments, context, reply).await,
        Verb::Backup(Backup::Restore(arguments)) => Box::pin(restore::run(arguments, context, reply)).await,
        Verb::Adopt(arguments) => Box::pin(adopt::run(arguments, context, reply)).await,
        Verb::Certs(Certs::Check { cluster, .. }) => Box::pin(certs::check(cluster, context, reply)).await,
        Verb::Certs(Certs::Renew { cluster, if_due, .. }) => {
            let when = if *if_due { Renew::WhenDue } else { Renew::Now };
            Box::pin(certs::renew(cluster, when, context, reply)).await
        }
        Verb::Config(Config::Repositories { output }) => config::repositories(*output, context, reply).await,
        Verb::Alpha(Alpha::Rollout { action, objects, plane_of, namespace }) => {
            rollout::run(*action, objects, plane_of, namespace, context, reply).await
        }
        Verb::Plugin(words) => Err(plugin::run(words)),
        Verb::Init(arguments) => init::run(arguments, context, reply).await,
        Verb::Provision(arguments) => provision::run(arguments, context, reply).await,
        Verb::Destroy(arguments) => destroy::run(arguments, context, reply).await,
        Verb::Validate(arguments) => validate::run(arguments, context, reply).await,
        Verb::Get(Get::Providers(arguments)) => get::providers(arguments, context, reply).await,
        Verb::Get(Get::Kubeconfig(arguments)) => kubeconfig::run(arguments, context, reply).await,
        Verb::Get(Get::JoinCommand(arguments)) => get::join_command(arguments, context, reply).await,
        Verb::Get(Get::Addons(arguments)) => get::addons(arguments, context, reply).await,
        Verb::Hibernate(arguments) => hibernation::run(hibernation::Direction::Sleep, arguments, context, reply).await,
        Verb::Wake(arguments) => hibernation::run(hibernation::Direction::Wake, arguments, context, reply).await,
        Verb::Convert(arguments) => convert::run(arguments, context, reply).await,
        Verb::Completion { shell } => completion::run(*shell, reply),
        Verb::Version { output } => version::run(*output, reply),
        Verb::Balancer { address, port, backends } => balancer::serve(*address, *port, backends.clone()).await,
    }
}

/// The command's name, the form of its result, and whether it changes things and so shows progress.
fn command_traits(verb: &Verb) -> (&'static str, Format, bool) {
    match verb {
        Verb::Init(arguments) if arguments.listing.is_some() => ("init list-images", arguments.output.format, false),
        Verb::Get(Get::JoinCommand(arguments)) => ("get join-command", arguments.output.format, false),
        Verb::Get(Get::Addons(arguments)) => ("get addons", arguments.output.format, false),
        Verb::Hibernate(arguments) => ("hibernate", arguments.output.format, true),
        Verb::Wake(arguments) => ("wake", arguments.output.format, true),
        Verb::Init(arguments) => ("init", arguments.output.format, true),
        Verb::Provision(arguments) => ("provision", arguments.output.format, true),
        Verb::Destroy(arguments) if matches!(arguments.part, Some(Part::Bootstrap { .. })) => {
            ("destroy bootstrap", arguments.output.format, true)
        }
        Verb::Destroy(arguments) => ("destroy", arguments.output.format, true),
        Verb::Upgrade(Upgrade::Apply(arguments)) => ("upgrade apply", arguments.common.output.format, true),
        Verb::Upgrade(Upgrade::Rollback(arguments)) => ("upgrade rollback", arguments.output.format, true),
        Verb::Delete(arguments) => ("delete", arguments.output.format, true),
        Verb::Move(arguments) => ("move", arguments.output.format, true),
        Verb::Backup(Backup::Create(arguments)) => ("backup create", arguments.output.format, true),
        Verb::Backup(Backup::List(arguments)) => ("backup list", arguments.output.format, false),
        Verb::Backup(Backup::Verify(arguments)) => ("backup verify", arguments.output.format, false),
        Verb::Backup(Backup::Restore(arguments)) => ("backup restore", arguments.source.output.format, true),
        Verb::Adopt(arguments) => ("adopt", arguments.output.format, true),
        Verb::Certs(Certs::Renew { output, .. }) => ("certs renew", output.format, true),
        Verb::Certs(Certs::RotateCa(arguments)) => ("certs rotate-ca", arguments.output.format, true),
        Verb::Describe(Describe::Datastore { output, .. }) => ("describe datastore", output.format, false),
        Verb::Defragment { output, .. } => ("defragment", output.format, true),
        Verb::Certs(Certs::Check { output, .. }) => ("certs check", output.format, false),
        Verb::Upgrade(Upgrade::Plan(output)) => ("upgrade plan", output.format, false),
        Verb::Bundle(Bundle::Create(arguments)) => ("bundle create", arguments.result.format, false),
        Verb::Bundle(Bundle::Verify(arguments)) => ("bundle verify", arguments.output.format, false),
        Verb::Bundle(Bundle::Export(arguments)) => ("bundle export", arguments.result.format, true),
        Verb::Bundle(Bundle::Push(arguments)) => ("bundle push", arguments.result.format, true),
        Verb::Gather(arguments) => ("gather", arguments.output.format, true),
        Verb::Plane(Plane::Create(arguments)) => ("plane create", arguments.output.format, true),
        Verb::Plane(Plane::Delete(arguments)) => ("plane delete", arguments.output.format, true),
        Verb::Plane(Plane::List(output)) => ("plane list", output.format, false),
        Verb::Plane(Plane::Up(arguments)) => ("plane up", arguments.output.format, true),
        Verb::Plane(Plane::Down(arguments)) => ("plane down", arguments.output.format, true),
        Verb::Plane(Plane::Kubeconfig(arguments)) => ("plane kubeconfig", arguments.output.format, false),
        Verb::Generate(Generate::Manifests(arguments)) => ("generate manifests", arguments.output.format, false),
        Verb::Get(Get::Clusters(arguments)) => ("get clusters", arguments.output.format, false),
        Verb::Validate(arguments) => ("validate", arguments.output.format, false),
        Verb::Get(Get::Providers(arguments)) => ("get providers", arguments.output.format, false),
        Verb::Get(Get::Kubeconfig(arguments)) => ("get kubeconfig", arguments.output.format, false),
        Verb::Describe(Describe::Cluster(arguments)) if !arguments.watch => {
            ("describe cluster", arguments.output.format, false)
        }
        Verb::Config(Config::Repositories { output: ListFormat::Json }) => ("config repositories", Format::Json, false),
        Verb::Version { output: VersionFormat::Json } => ("version", Format::Json, false),
        _ => ("", Format::Text, false),
    }
}
