//! One short file for each verb. It turns the flags into a workflow's request, and the result into text.

mod adopt;
mod backup;
mod bundle;
mod certs;
mod completion;
mod config;
mod convert;
mod datastore;
mod delete;
mod describe;
mod destroy;
mod gather;
mod generate;
mod get;
mod init;
mod isolated;
mod kubeconfig;
mod machine;
mod man;
mod moving;
mod plane;
mod plugin;
mod provision;
mod restore;
mod rollout;
mod status;
mod upgrade;
mod validate;
mod version;

use std::{process::ExitCode, rc::Rc, time::Instant};

use anyhow::Result;

pub use self::completion::answer_the_shell;
use crate::{
    cli::{Alpha, Backup, Bundle, Certs, Cli, Config, Describe, Generate, Get, Machine, Plane, State, Upgrade, Verb},
    exit::Exit,
    files,
    operation::{
        Operation,
        fleet::{self, ResultWords},
    },
    plan::signals,
    report::{self, Event, Level},
    ui::{self, Settings, Ui, metrics::Run},
    workflows::{self, certs::rotate_ca, hibernation, planes},
};

pub fn run(cli: &Cli) -> ExitCode {
    let Cli { verb, global } = cli;
    let least_level = match (global.quiet, global.verbosity) {
        (true, _) => Level::Warning,
        (false, 0) => Level::Info,
        (false, _) => Level::Debug,
    };
    let usage = verb.usage();
    let command = usage.name;
    let ui = Ui::install(Settings { log_format: global.log_format, least_level, shows_progress: usage.shows_progress });
    let started = Instant::now();
    files::remove_abandoned_in(&std::env::temp_dir());
    let operation = Operation::new(global.settings(&usage), Rc::new(ui.clone()));
    let result = on_one_thread(operation.run(async {
        if usage.shows_progress {
            signals::catch(operation.engine.aborter())?;
        }
        dispatch(verb, &operation).await
    }));
    files::remove_own_temporary_files();
    ui.settle();
    if let Some(path) = &global.metrics_file {
        let exit_code = result.as_ref().map_or_else(|error| Exit::of(error).code(), |()| 0);
        let stages = operation.engine.timings_with_members();
        let run =
            Run { command, exit_code, elapsed: started.elapsed(), ended: jiff::Timestamp::now(), stages: &stages };
        // The exit code stays that of the work, which a script must not repeat or undo for this.
        files::write_shared(path, run.render())
            .unwrap_or_else(|error| report::warn(format!("--metrics-file: {error:#}")));
    }
    if global.quiet {
        operation.outcome.take_summary();
    }
    let printed = ui::print_outcome(operation.outcome, command, usage.format, result.as_ref().err());
    match result.and(printed) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report::emit(Event::Message(Level::Error, &format!("{error:#}")));
            Exit::of(&error).code().into()
        }
    }
}

/// One thread does all the waiting.
fn on_one_thread(work: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(Box::pin(work));
    // A name look-up that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}

async fn dispatch(verb: &Verb, operation: &Operation) -> Result<()> {
    match verb {
        Verb::Init(arguments) if arguments.listing.is_some() => init::list_images(arguments, operation).await,
        Verb::Upgrade(Upgrade::Plan { files, .. }) => upgrade::plan(files, operation).await,
        Verb::Upgrade(Upgrade::Apply(arguments)) => upgrade::apply(arguments, operation).await,
        Verb::Upgrade(Upgrade::Rollback(arguments)) => upgrade::rollback(arguments, operation).await,
        Verb::Delete(arguments) => delete::run(arguments, operation).await,
        Verb::Generate(Generate::Cluster(arguments)) => generate::cluster(arguments, operation).await,
        Verb::Generate(Generate::Provider(arguments)) => generate::provider(arguments, operation).await,
        Verb::Generate(Generate::Yaml(arguments)) => generate::yaml(arguments, operation).await,
        Verb::Generate(Generate::InstallConfig(arguments)) => generate::install_config::run(arguments, operation).await,
        Verb::Generate(Generate::Manifests(arguments)) => generate::manifests(arguments, operation).await,
        Verb::Generate(Generate::Man { folder }) => man::run(folder),
        Verb::Generate(Generate::Schema) => generate::schema(operation),
        Verb::Bundle(Bundle::Create(arguments)) => bundle::create(arguments, operation).await,
        Verb::Bundle(Bundle::Verify(arguments)) => bundle::verify(arguments, operation).await,
        Verb::Bundle(Bundle::Export(arguments)) => bundle::export(arguments, operation).await,
        Verb::Bundle(Bundle::Push(arguments)) => bundle::push(arguments, operation).await,
        Verb::Gather(arguments) => gather::run(arguments, operation).await,
        Verb::Get(Get::Clusters(arguments)) => get::clusters(arguments, operation).await,
        Verb::Plane(Plane::Up(arguments)) => plane::up(arguments, operation).await,
        Verb::Plane(Plane::Down(arguments)) => planes::embedded::down(&arguments.dir, operation).await,
        Verb::Plane(Plane::Kubeconfig(arguments)) => match &arguments.dir {
            Some(dir) => plane::kubeconfig(dir, operation),
            None => isolated::kubeconfig(arguments.name.as_deref().unwrap_or_default(), operation).await,
        },
        Verb::Plane(Plane::Create(arguments)) => isolated::create(arguments, operation).await,
        Verb::Plane(Plane::Delete(arguments)) => {
            planes::delete::run(&arguments.name, arguments.abandon_clusters, operation).await
        }
        Verb::Plane(Plane::List(_)) => isolated::list(operation).await,
        Verb::KeepPlane { folder, programs } => plane::serve(folder, programs, operation).await,
        Verb::Describe(Describe::Cluster(arguments)) => describe::run(arguments, operation).await,
        Verb::Describe(Describe::Datastore { name, .. }) => datastore::describe(name.as_ref(), operation).await,
        Verb::Defragment { name, .. } => datastore::defragment(name, operation).await,
        Verb::Certs(Certs::RotateCa(arguments)) => {
            Box::pin(rotate_ca::run(&arguments.cluster, arguments.finish, operation)).await
        }
        Verb::Move(arguments) => moving::run(arguments, operation).await,
        Verb::Backup(Backup::Create(arguments)) => Box::pin(backup::create(arguments, operation)).await,
        Verb::Backup(Backup::List(arguments)) => backup::list(arguments, operation).await,
        Verb::Backup(Backup::Verify(arguments)) => Box::pin(backup::verify(arguments, operation)).await,
        Verb::Backup(Backup::Restore(arguments)) => Box::pin(restore::run(arguments, operation)).await,
        Verb::Adopt(arguments) => Box::pin(adopt::run(arguments, operation)).await,
        Verb::Certs(Certs::Check { clusters, .. }) => Box::pin(certs::check(clusters, operation)).await,
        Verb::Certs(Certs::Renew { clusters, if_due, .. }) => {
            Box::pin(certs::renew(clusters, *if_due, operation)).await
        }
        Verb::State(State::Rekey(arguments)) => Box::pin(workflows::rekey::run(&arguments.clusters, operation)).await,
        Verb::Config(Config::View { file, fleet, .. }) => config::view(file, fleet, operation).await,
        Verb::Config(Config::Repositories { output }) => config::repositories(*output, operation).await,
        Verb::Alpha(Alpha::Rollout { action, objects, plane_of, namespace }) => {
            rollout::run(*action, objects, plane_of, namespace, operation).await
        }
        Verb::Plugin(words) => Err(plugin::run(words)),
        Verb::Init(arguments) => init::run(arguments, operation).await,
        Verb::Provision(arguments) => provision::run(arguments, operation).await,
        Verb::Status(arguments) => Box::pin(status::run(arguments, operation)).await,
        Verb::Machine(Machine::Replace(arguments)) => Box::pin(provision::replace_machine(arguments, operation)).await,
        Verb::Machine(Machine::Run(arguments)) => Box::pin(machine::run(arguments, operation)).await,
        Verb::Destroy(arguments) => destroy::run(arguments, operation).await,
        Verb::Validate(arguments) => validate::run(arguments, operation).await,
        Verb::Get(Get::Providers(arguments)) => get::providers(arguments, operation).await,
        Verb::Get(Get::Kubeconfig(arguments)) => kubeconfig::run(arguments, operation).await,
        Verb::Get(Get::JoinCommand(arguments)) => get::join_command(arguments, operation).await,
        Verb::Get(Get::Addons(arguments)) => get::addons(arguments, operation).await,
        Verb::Hibernate(arguments) => {
            fleet::for_each(&arguments.clusters, ResultWords::always("hibernated"), operation, hibernation::hibernate)
                .await
        }
        Verb::Wake(arguments) => {
            fleet::for_each(&arguments.clusters, ResultWords::always("awake"), operation, hibernation::wake).await
        }
        Verb::Convert(arguments) => convert::run(arguments, operation).await,
        Verb::Completion { shell } => completion::run(*shell, operation),
        Verb::Version { output } => version::run(*output, operation),
        Verb::OfPlatform(command) => command.run().await,
    }
}
