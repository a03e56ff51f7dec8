//! One file for each verb. A command loads its input, has a workflow build a plan, and fills in the reply.

mod completion;
mod destroy;
mod get;
mod init;
mod provision;
mod validate;
mod version;

use std::process::ExitCode;

use anyhow::Result;

use crate::{
    cli::{Cli, Get, Global, Part, Verb, VersionFormat},
    config::clusterctl::ClusterctlConfig,
    exit::Exit,
    local::balancer,
    plan::Engine,
    planes::PlaneKind,
    provision::Placement,
    report::{self, Event, Level},
    ui::{Format, Reply, Settings, Ui},
};

struct Context<'a> {
    global: &'a Global,
    engine: Engine,
    ui: Ui,
}

impl Context<'_> {
    fn clusterctl_config(&self) -> Result<ClusterctlConfig> {
        ClusterctlConfig::load(self.global.config.as_deref())
    }

    fn placement(&self, management: Option<PlaneKind>) -> Placement {
        Placement { kubeconfig: self.global.kubeconfig(), management, aborter: self.engine.aborter() }
    }
}

pub fn run(cli: &Cli) -> ExitCode {
    let Cli { verb, global } = cli;
    let least_level = match (global.quiet, global.verbosity) {
        (true, _) => Level::Warning,
        (false, 0) => Level::Info,
        (false, _) => Level::Debug,
    };
    let shows_progress = matches!(verb, Verb::Init(_) | Verb::Provision(_) | Verb::Destroy(_));
    let ui = Ui::install(Settings { log_format: global.log_format, least_level, shows_progress });
    let mut reply = Reply::default();
    // One thread does all the waiting. It also starts every child, whose life the kernel ties to that thread.
    let outcome =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Into::into).and_then(|runtime| {
            let context = || Context { global, engine: Engine::new(global.timeout), ui: ui.clone() };
            let outcome = runtime.block_on(async { dispatch(verb, &context(), &mut reply).await });
            // A name look-up that hangs must not hold up the exit.
            runtime.shutdown_background();
            outcome
        });
    ui.settle();
    let (command, format) = name_and_format(verb);
    let printed = reply.print(command, format, global.quiet, outcome.as_ref().err());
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
        Verb::Init(arguments) => init::run(arguments, context, reply).await,
        Verb::Provision(arguments) => provision::run(arguments, context, reply).await,
        Verb::Destroy(arguments) => destroy::run(arguments, context, reply).await,
        Verb::Validate(arguments) => validate::run(arguments, context, reply),
        Verb::Get(Get::Providers { .. }) => get::providers(context, reply).await,
        Verb::Get(Get::Kubeconfig(arguments)) => get::kubeconfig(arguments, context, reply).await,
        Verb::Completion { shell } => completion::run(*shell, reply),
        Verb::Version { output } => {
            version::run(*output, reply);
            Ok(())
        }
        Verb::Balancer { port, backends } => balancer::serve(*port, backends.clone()).await,
    }
}

fn name_and_format(verb: &Verb) -> (&'static str, Format) {
    match verb {
        Verb::Init(arguments) => ("init", arguments.output.format),
        Verb::Provision(arguments) => ("provision", arguments.output.format),
        Verb::Destroy(arguments) if matches!(arguments.part, Some(Part::Bootstrap { .. })) => {
            ("destroy bootstrap", arguments.output.format)
        }
        Verb::Destroy(arguments) => ("destroy", arguments.output.format),
        Verb::Validate(arguments) => ("validate", arguments.output.format),
        Verb::Get(Get::Providers { output }) => ("get providers", output.format),
        Verb::Get(Get::Kubeconfig(arguments)) => ("get kubeconfig", arguments.output.format),
        Verb::Version { output: VersionFormat::Json } => ("version", Format::Json),
        Verb::Version { .. } | Verb::Completion { .. } | Verb::Balancer { .. } => ("", Format::Text),
    }
}
