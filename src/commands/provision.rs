use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;

use super::{
    Context,
    approval::Ask,
    context::show_differences,
    fleet::{self, ResultWords},
    hosts,
    input::Input,
    left_behind::{self, fleet_name},
    pivot,
};
use crate::{
    addons::RenderedAddons,
    cli::{self, Location},
    cluster::{Facts, self_managed},
    config::install::fleet::{is_fleet, members},
    exit::Exit,
    management::{
        Management, OpenFor, PlaneKind, PlaneSelection, Presence,
        assets::{Assets, Metadata},
        logs,
    },
    plan::{Engine, Mode, Plan, Step},
    report,
    ui::{Reply, indented, table},
    workflows::{
        gather::{self, Diagnostics},
        provision::{self, Goal, Provision, replacement::replaced},
    },
};

pub async fn run(arguments: &cli::Provision, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let reached = RefCell::new(None);
    let folders = Vec::from_iter(arguments.file.iter().map(PathBuf::as_path).filter(|path| path.is_dir()));
    let work = async |file: &Path, location: &Location, context: &Context<'_>, reply: &mut Reply| {
        let input = Input::load(file, &arguments.overrides, Some(location), context, reply).await?;
        let addons = input.addons(context).await?;
        let choice = input.choose(context)?;
        provision::check_request(&input.config, &input.manifests, arguments.wait)?;
        let choice = Box::pin(pivot::finish(&choice, context)).await?;
        let fleet = folders.iter().find(|folder| file.starts_with(folder)).and_then(|folder| fleet_name(folder));
        let request = Request { arguments, input: &input, addons: &addons, choice: &choice, fleet };
        let opened = input.open(&choice, OpenFor::Starting, context).await;
        let is_shared = |it: &&Rc<Management>| it.kind == PlaneKind::Cluster && !input.config.is_self_managed;
        if let Some(management) = opened.as_ref().ok().filter(is_shared) {
            reached.replace(Some((management.client().clone(), management.cluster.clone())));
        }
        match context.mode {
            Mode::Preview => Box::pin(request.preview(&*opened?, context, reply)).await,
            Mode::Run => Box::pin(request.run(opened, context, reply)).await,
        }
    };
    let location = &arguments.location;
    if let [file] = &arguments.file[..]
        && !is_fleet(&arguments.file)
    {
        return Box::pin(work(file, location, context, reply)).await;
    }
    let members = members(&arguments.file, arguments.subfolders.recursive)?;
    let words = ResultWords { changed: "changed", unchanged: "unchanged" };
    let outcome = fleet::run_files(&members, arguments.parallel, location, words, context, reply, work).await;
    if !folders.is_empty() && context.engine.ensure_it_may_go_on().is_ok() {
        left_behind::report(&folders, &members, location, reached.take(), context, reply).await;
    }
    if arguments.wait >= Goal::Api && context.mode == Mode::Run {
        let dir = location.dir.as_ref().map_or_else(|| Assets::default_path("NAME"), |dir| dir.join("NAME"));
        reply.summary(format!("Each cluster's kubeconfig is {}/auth/kubeconfig.", dir.display()));
    }
    outcome
}

/// One cluster's part of the command.
struct Request<'a> {
    arguments: &'a cli::Provision,
    input: &'a Input,
    addons: &'a RenderedAddons<'a>,
    choice: &'a PlaneSelection,
    fleet: Option<String>,
}

impl<'a> Request<'a> {
    /// Whether the cluster is to be moved into itself once it is up.
    async fn pivots(&self, management: &Management, context: &Context<'_>) -> Result<bool> {
        let is_asked = self.input.config.is_self_managed && self.arguments.wait >= Goal::Api;
        Ok(is_asked && !context.run_without_a_step(self_managed::is_self_managed(management)).await?)
    }

    /// The providers' pods need Ready nodes.
    fn goal(&self, pivots: bool) -> Goal {
        if pivots { Goal::Nodes } else { self.arguments.wait }
    }

    /// Makes the plan, and has its deletions approved.
    async fn prepare(
        &self,
        management: &'a Management,
        goal: Goal,
        context: &Context<'_>,
        reply: &mut Reply,
    ) -> Result<Provision<'a>> {
        let subject = format!("cluster {}/{}", management.cluster.namespace, management.cluster.name);
        loop {
            let hosts =
                hosts::for_provision(management, &self.input.sources, self.arguments.host_keys, context).await?;
            let prepare = Provision::prepare(management, &self.input.manifests, self.addons, hosts, goal);
            let mut provision = context.engine.perform(Provision::checking_step(), prepare).await?;
            if context.cannot_get_consent() {
                provision.keep_namespaces_and_crds();
            }
            self.fleet.iter().for_each(|fleet| provision.join_fleet(fleet));
            let deletions = provision.plan().deletions();
            if context.mode == Mode::Run && !provision.takeovers().is_empty() {
                let diff = String::from_iter(provision.takeovers().iter().map(|difference| difference.diff.as_str()));
                report::info(format!("Taking over from Helm changes this:\n{diff}"));
            }
            context.approve(&subject, &deletions, Ask::ForData, reply).await?;
            if context.mode == Mode::Preview || !context.plan_is_stale(provision.plan_is_stale()).await? {
                return Ok(provision);
            }
        }
    }

    async fn preview(&self, management: &'a Management, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
        let pivots = self.pivots(management, context).await?;
        let preview = &self.arguments.preview;
        let provision = self.prepare(management, self.goal(pivots), context, reply).await?;
        if preview.diff {
            let differences = context.check("Compare the objects", provision.differences()).await?;
            let replaced = match management.presence {
                Presence::Absent => Vec::new(),
                _ => {
                    context.run_without_a_step(replaced(management.client(), &management.cluster, &differences)).await?
                }
            };
            reply.field("replacedMachines", replaced.iter().map(|(_, count)| count).sum::<u64>());
            for (group, count) in replaced {
                reply.data(format!("This replaces {} of {group}.\n\n", report::count(count as usize, "machine")));
            }
            return show_differences(&differences, preview, reply);
        }
        let opening = management.opening_steps(self.choice);
        let mut plan = Plan::listing(opening.into_iter().chain([Provision::checking_step()]));
        plan.append(provision.plan());
        plan.append(Plan::listing([Provision::saving_step()]));
        if pivots {
            plan.append(Plan::listing(pivot::steps_into_itself()));
        }
        reply.field("management", &management.metadata.management);
        reply.plan(&Vec::from_iter(plan.steps().cloned()));
        Ok(())
    }

    /// The result says how far it came, even if the plane did not open.
    async fn run(&self, opened: Result<Rc<Management>>, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
        let engine = &context.engine;
        let mut facts = Facts::default();
        let (management, outcome) = match opened {
            Ok(mut management) => {
                let outcome = self.bring_up(&mut management, &mut facts, context, reply).await;
                (management, outcome)
            }
            Err(error) => (Management::absent(self.choice)?.into(), Err(error)),
        };
        let outcome = match outcome {
            Err(error) => Err(with_evidence(error, &management, engine, reply).await),
            done => done,
        };
        let is_only_here =
            |metadata: Metadata| metadata.management.kind == PlaneKind::Embedded && metadata.state.is_none();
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
        reply.timings(engine);
        describe(&management, &facts, reply);
        reply.summary(verdict(&management, self.arguments.wait, engine));
        outcome
    }

    /// `management` follows the cluster if that pivots.
    async fn bring_up(
        &self,
        management: &mut Rc<Management>,
        facts: &mut Facts,
        context: &Context<'_>,
        reply: &mut Reply,
    ) -> Result<()> {
        let pivots = self.pivots(management, context).await?;
        Box::pin(self.carry_out(management, self.goal(pivots), facts, context, reply)).await?;
        if pivots {
            Box::pin(pivot::into_itself(management, &self.input.sources, context)).await?;
            *management = self.input.open(&self.choice.after_pivot(), OpenFor::Starting, context).await?;
            // No status has moved, and the record has yet to learn the objects' new UIDs.
            return Box::pin(self.carry_out(management, Goal::Nodes, facts, context, &mut Reply::default())).await;
        }
        if self.input.config.is_self_managed && self.arguments.wait >= Goal::Api {
            pivot::mark_as_self_managed(management, context).await?;
            pivot::renew_certificates(management, context).await?;
        }
        Ok(())
    }

    async fn carry_out(
        &self,
        management: &Management,
        goal: Goal,
        facts: &mut Facts,
        context: &Context<'_>,
        reply: &mut Reply,
    ) -> Result<()> {
        let provision = self.prepare(management, goal, context, reply).await?;
        let outcome =
            hosts::with_ssh_controller(provision.hosts(), context, context.engine.run(provision.plan())).await;
        match provision.save(&context.engine).await {
            Ok(saved) => *facts = saved,
            Err(error) if outcome.is_ok() => return Err(error),
            Err(error) => report::warn(format!("the objects were not saved: {}", first_line(&error))),
        }
        outcome?;
        let remains = context.run_without_a_step(provision.remains()).await?;
        if !remains.is_empty() {
            let items = Vec::from_iter(remains.iter().map(ToString::to_string));
            report::warn(format!("the file no longer asks for these, and they remain:{}", indented(&items)));
        }
        reply.field("remains", remains);
        Ok(())
    }
}

fn first_line(error: &anyhow::Error) -> String {
    format!("{error:#}").lines().next().unwrap_or_default().into()
}

/// For a cluster that failed or got stuck, writes the archive and adds what the controllers last said to the error.
async fn with_evidence(
    error: anyhow::Error,
    management: &Management,
    engine: &Engine,
    reply: &mut Reply,
) -> anyhow::Error {
    let exit = Exit::of(&error);
    let message = format!("{error:#}");
    if !matches!(exit, Exit::Infrastructure | Exit::Machine | Exit::Timeout) || !management.assets.is_locked() {
        return error;
    }
    let gather = async {
        let diagnostics = Diagnostics::collect(management, logs::of_directory(&management.assets)).await;
        diagnostics.write(&management.assets.root.join(gather::FILE))?;
        Ok(diagnostics.last_errors())
    };
    match engine.clean_up(Step::new("Finish", "Gather the objects, events and logs"), gather).await {
        Ok(quotes) => {
            reply.field("archive", management.assets.root.join(gather::FILE));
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

fn describe(management: &Management, facts: &Facts, reply: &mut Reply) {
    let assets = &management.assets;
    reply.field("management", &management.metadata.management);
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

fn verdict(management: &Management, goal: Goal, engine: &Engine) -> String {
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
