use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{
    Context,
    fleet::{self, Words},
    locate::{Clues, Located, NamespaceSource},
};
use crate::{
    cli::{self, Location, Part},
    config::install::fleet::{Member, is_fleet, members},
    exit::Exit,
    management::{PlaneKind, site::Site},
    report,
    ui::Reply,
    workflows::destroy::{Destroy, Scope},
};

#[derive(Clone, Copy)]
pub struct Options {
    pub scope: Scope,
    pub yes: bool,
    pub keep_load_balancers: bool,
    pub dry_run: bool,
}

pub async fn run(arguments: &cli::Destroy, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (scope, name) = match &arguments.part {
        Some(Part::Bootstrap { name }) => (Scope::Bootstrap, name.as_deref()),
        Some(Part::Cluster { name }) => (Scope::Cluster, name.as_deref()),
        None => (Scope::Cluster, None),
    };
    let cli::Destroy { yes, keep_load_balancers, dry_run, .. } = *arguments;
    let (options, namespace) = (Options { scope, yes, keep_load_balancers, dry_run }, arguments.namespace.as_deref());
    if !is_fleet(&arguments.file) {
        let file = arguments.file.first().map(AsRef::as_ref);
        return one(Clues { name, file, namespace, location: &arguments.location }, options, context, reply).await;
    }
    if name.is_some() {
        return Err(Exit::Usage.error("give either a cluster's name, or several install-configs"));
    }
    let members = members(&arguments.file)?;
    if !dry_run {
        let describe = |Member { name, file, .. }: &Member| match name {
            Some(name) => format!("{name} ({})", file.display()),
            None => format!("whichever {} describes", file.display()),
        };
        let heading = if scope == Scope::Cluster {
            "This destroys the clusters:"
        } else {
            "This removes the bootstrap machines of:"
        };
        context.ui.confirm(heading, &Vec::from_iter(members.iter().map(describe)), yes)?;
    }
    let work = async |file: &Path, location: &Location, context: &Context<'_>, reply: &mut Reply| {
        one(Clues { name, file: Some(file), namespace, location }, Options { yes: true, ..options }, context, reply)
            .await
    };
    let words = Words { changed: "destroyed", unchanged: "not there" };
    fleet::run_files(&members, arguments.parallel, &arguments.location, words, context, reply, work).await
}

pub async fn one(clues: Clues<'_>, options: Options, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let located = Located::find(clues, context).await?;
    let site = located.site(context, options.dry_run)?;
    reply.field("cluster", json!({"name": site.cluster.name, "namespace": site.cluster.namespace}));
    let outcome = carry_out(&site, located.namespace_source, options, context, reply).await;
    site.close().await;
    reply.field("management", site.management());
    if outcome.is_err() {
        reply.timings(&context.engine);
    }
    outcome
}

async fn carry_out(
    site: &Site<'_>,
    namespace_source: NamespaceSource,
    options: Options,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let (engine, name, scope) = (&context.engine, &site.cluster.name, options.scope);
    let destroy = Destroy::survey(site, scope, engine, options.dry_run).await?;
    if namespace_source != NamespaceSource::Flag
        && let [other, ..] = &destroy.namesakes().await?[..]
    {
        let here = &site.cluster.namespace;
        let doubt = format!("namespace {here} has no cluster {name}, but {other} has");
        if namespace_source == NamespaceSource::Default {
            return Err(Exit::Invalid.error(format!("{doubt}; say which you mean with -n")));
        }
        report::warn(doubt);
    }
    reply.field("removes", &destroy.doomed);
    let subject = if scope == Scope::Cluster {
        format!("cluster {name}")
    } else {
        format!("the bootstrap machine of cluster {name}")
    };
    let heading = format!("Destroying {subject} (management plane: {}) removes:", site.describe_plane());
    if options.dry_run {
        let list: String = destroy.doomed.iter().map(|item| format!("  {item}\n")).collect();
        reply.data(format!("{heading}\n{}\n", if list.is_empty() { "  nothing\n" } else { &list }));
        reply.plan(&engine.dry_run(destroy.plan(options.keep_load_balancers)).await?);
        return Ok(());
    }
    if !destroy.doomed.is_empty() {
        context.ui.confirm(&heading, &destroy.doomed, options.yes)?;
    }
    if destroy.doomed.is_empty() && site.kind == PlaneKind::Embedded && site.assets.metadata().is_none() {
        let dir = site.assets.root.display();
        report::warn(format!(
            "{dir} has no record of it; if it was made in another folder, run this there or pass --dir"
        ));
    }
    engine.run(destroy.plan(options.keep_load_balancers)).await?;
    reply.timings(engine);
    reply.summary(if destroy.doomed.is_empty() {
        format!("Nothing is left of {subject}.")
    } else {
        format!("Destroyed {subject}.")
    });
    Ok(())
}
