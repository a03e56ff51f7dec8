use anyhow::Result;

use super::{Context, validate};
use crate::{
    cli,
    plan::StepId,
    provision::{Facts, Goal, Provision, Site, assets::Assets},
    report,
    ui::{Reply, table},
};

pub async fn run(arguments: &cli::Provision, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (config, blueprint) = validate::load(&arguments.input, context, reply).await?;
    let assets =
        Assets::inspect(&arguments.location.dir.clone().unwrap_or_else(|| Assets::default_path(&config.name)))?;
    let site = Site::new(
        blueprint.cluster.id(),
        Some(&config),
        assets,
        context.placement(arguments.location.management, arguments.preview.is_wanted()),
    )?;
    let provision = Provision::new(&site, &blueprint, arguments.wait)?;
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
    site.close().await;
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
