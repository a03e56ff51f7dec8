//! `backup restore`: first the providers and the objects that a plane lacks, and then the named cluster's etcd.

use std::rc::Rc;

use anyhow::{Context as _, Result};

use super::{Context, approval::Ask, backup, fleet, hosts, init, restore_hosted::HostedRestore};
use crate::{
    capi,
    cli::BackupRestore,
    cluster::{credentials::secret_id, snapshot},
    config::install::LOCAL,
    etcd,
    exit::Exit,
    health::Health,
    k8s::{Cause, Change, Client},
    management::{Management, OpenFor, Plane, PlaneKind, PlaneSelection, RequiredProviders},
    manifest::{Object, ObjectId},
    plan::{Mode, Plan, Step, Target},
    platforms::{local, ssh::api::SSH_MACHINE},
    providers,
    report::{self, count},
    ui::Reply,
    workflows::{
        backup::{
            Backup, STAGE, Snapshot,
            recovery::{Recovery, data_deletion},
            snapshot::ask_api,
        },
        moving::SavedObjects,
    },
    workload::Workload,
};

struct Restore<'a> {
    arguments: &'a BackupRestore,
    backup: Backup,
    context: &'a Context<'a>,
}

pub async fn run(arguments: &BackupRestore, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let choice = if arguments.cluster.is_given() { Some(context.find(&arguments.cluster).await?) } else { None };
    if choice.is_none() && (arguments.roll_back || arguments.cluster.location.management == Some(PlaneKind::Embedded)) {
        return Err(Exit::Usage.error("say which cluster: by its name, -f FILE or --dir DIR"));
    }
    let (backup, place) =
        backup::choose(&arguments.source.from, choice.as_ref().map(|it| &it.cluster), context).await?;
    report::info(format!("{place} holds {}.", backup::describe(&backup, &place, reply)));
    let restore = Restore { arguments, backup, context };
    let Some(choice) = choice else {
        if restore.backup.objects.is_empty() && !restore.backup.index.snapshots.is_empty() {
            return Err(Exit::Usage.error("this is a backup of a local cluster; say which with -f FILE or --dir DIR"));
        }
        let plane = context.plane_for_provider_changes().await?;
        let verdict = restore.objects_onto(&plane, None, reply).await?;
        reply.summary(verdict);
        // One cluster's failure must not keep the others down.
        let mut outcomes = Vec::new();
        for cluster in &restore.backup.hosted_clusters() {
            let hosted = HostedRestore { backup: &restore.backup, cluster, roll_back: false, datastore: None };
            outcomes.push(hosted.run_locked(&plane.client, context, reply).await);
        }
        return fleet::last_failure(outcomes);
    };
    if !restore.backup.clusters().contains(&choice.cluster) {
        return Err(
            Exit::Invalid.error(format!("{place} has no {}; `ctl backup verify` lists its clusters", choice.cluster))
        );
    }
    if choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.pivot.is_some()) {
        return Err(
            Exit::Invalid.error("the cluster's pivot is unfinished; run `ctl provision`, or choose another --dir")
        );
    }
    if choice.platform == LOCAL || restore.backup.objects.is_empty() {
        return restore.local(&choice, reply).await;
    }
    Box::pin(restore.cluster(&choice, reply)).await
}

impl Restore<'_> {
    /// `clusters` are those that the target is to get.
    async fn check_origin(&self, target: Option<&Plane>, clusters: &[ObjectId]) -> Result<()> {
        if self.arguments.original_is_gone {
            return Ok(());
        }
        let look = async {
            self.backup.index.origin.ensure_it_is_gone(target).await?;
            Exit::Invalid.fail_if_any("nothing was restored", &self.backup.managing_themselves(clusters).await)
        };
        self.context.check("Look for the original", look).await
    }

    async fn missing_from(&self, target: Option<&Client>, only: Option<&ObjectId>) -> Result<SavedObjects> {
        let find = async {
            let saved = SavedObjects::missing_from(target, self.backup.objects.clone(), only).await?;
            if let Some(target) = target
                && !saved.clusters().is_empty()
            {
                saved.check_secrets(target).await?;
            }
            Ok(saved)
        };
        self.context.check("Find what is missing", find).await
    }

    /// On a management cluster. Returns the verdict.
    async fn objects_onto(&self, plane: &Plane, only: Option<&ObjectId>, reply: &mut Reply) -> Result<String> {
        let context = self.context;
        let client = &plane.client.without_lock();
        let saved = self.missing_from(Some(client), only).await?;
        if saved.clusters().is_empty() && !self.backup.clusters().is_empty() {
            reply.field("changed", false);
            reply.field("objects", Vec::<ObjectId>::new());
            let has_more = !self.backup.hosted_clusters().is_empty();
            return Ok(format!(
                "The plane has every cluster of the backup{}.",
                if has_more { "" } else { "; nothing had to change" }
            ));
        }
        if plane.isolated().is_some() {
            return Err(Exit::Invalid.error("restore onto a management cluster, and then use `ctl move --to-plane`"));
        }
        if !saved.clusters().is_empty() {
            self.check_origin(Some(plane), &saved.clusters()).await?;
        }
        // Hosted clusters on platform `none` need no Cluster API.
        if self.backup.index.providers.is_empty() && !self.backup.hosted_clusters().is_empty() {
            return self.carry_out(saved.plan(client), &saved, reply).await;
        }
        let sources = context.sources().await?;
        let plane = &plane.with_client(client);
        context.guard(client, providers::lock(client, &context.lock_options)).await?;
        let selection = init::select_like(&self.backup.index.providers, plane, &sources, context).await?;
        let entries = Vec::from_iter(selection.entries().cloned());
        let mut plan = init::plan_ready(plane, &selection, &entries, &sources);
        plan.append(saved.plan(client));
        self.carry_out(plan, &saved, reply).await
    }

    async fn carry_out(&self, plan: Plan<'_>, saved: &SavedObjects, reply: &mut Reply) -> Result<String> {
        let context = self.context;
        reply.field("objects", saved.objects());
        context.approve("the restored objects", &plan.deletions(), Ask::Never, reply).await?;
        if context.mode == Mode::Preview {
            reply.plan(&context.engine.dry_run(plan).await?);
            return Ok(String::new());
        }
        let outcome = context.engine.run(plan).await;
        reply.timings(&context.engine);
        outcome?;
        let on_ssh = saved.clusters().iter().any(|cluster| self.backup.ssh_clusters().contains(cluster));
        let remark = if on_ssh { " Run `ctl provision` once for each that is on platform ssh." } else { "" };
        Ok(format!("Restored {}.{remark}", count(saved.clusters().len(), "cluster")))
    }

    /// Returns the plane, and the verdict.
    async fn objects_of(&self, choice: &PlaneSelection, reply: &mut Reply) -> Result<(Rc<Management>, String)> {
        let context = self.context;
        let cluster = Some(&choice.cluster);
        if choice.kind == PlaneKind::Cluster {
            let management = context.open(choice, OpenFor::Changing).await?;
            let verdict = self.objects_onto(&management.plane, cluster, reply).await?;
            return Ok((management, verdict));
        }
        let is_new = !choice.has_plane();
        let management = if !is_new {
            context.open(choice, OpenFor::Changing).await?
        } else {
            self.check_origin(None, std::slice::from_ref(&choice.cluster)).await?;
            let required = RequiredProviders::like(&self.backup.index.providers, self.backup.objects.iter())?;
            context.open_embedded(choice, &context.sources().await?, required).await?
        };
        let saved = self.missing_from((!is_new).then(|| management.client()), cluster).await?;
        if saved.clusters().is_empty() {
            reply.field("changed", false);
            return Ok((management, "The plane has the cluster; nothing had to change.".into()));
        }
        if !is_new {
            self.check_origin(Some(&management.plane), &saved.clusters()).await?;
        }
        let mut plan = saved.plan(management.client());
        plan.then(
            Step::new(STAGE, "Save the cluster's kubeconfig").on(Target::Host),
            snapshot::save_kubeconfig(&management),
        );
        let verdict = self.carry_out(plan, &saved, reply).await?;
        Ok((management, verdict))
    }

    /// Whether the plane that is meant is the cluster itself, which cannot be asked while its etcd is down.
    async fn is_for_itself(&self, choice: &PlaneSelection) -> Result<bool> {
        let kubeconfig = &self.context.connector.choice;
        Ok(match choice.assets.metadata_unless_destroyed() {
            _ if choice.kind == PlaneKind::Embedded
                || self.backup.index.self_managed.as_ref() != Some(&choice.cluster) =>
            {
                false
            }
            Some(metadata) => metadata.management.uid == self.backup.index.origin.uid,
            None if kubeconfig.is_explicit() => {
                Client::new(&kubeconfig.load().await?)?.server() == self.backup.index.origin.server()
            }
            None => true,
        })
    }

    async fn cluster(&self, choice: &PlaneSelection, reply: &mut Reply) -> Result<()> {
        let context = self.context;
        let backup = &self.backup;
        let cluster = &choice.cluster;
        let snapshot = backup.snapshots.get(cluster);
        if let Some(snapshot) = snapshot
            && self.is_for_itself(choice).await?
        {
            let is_its_machine = |object: &&Object| {
                object.kind() == SSH_MACHINE
                    && (object.namespace(), object.label(capi::CLUSTER_NAME))
                        == (&cluster.namespace, Some(&cluster.name))
            };
            let machines = Vec::from_iter(backup.objects.iter().filter(is_its_machine).cloned());
            let client = backup.client_of(cluster).await?;
            return self.recover(choice, [&client, &client], &machines, snapshot, reply).await;
        }

        let (management, verdict) = self.objects_of(choice, reply).await?;
        reply.summary(verdict);
        if backup.hosted_clusters().contains(cluster) {
            let datastore = choice.config.as_ref().and_then(|config| Some(&config.hosted.as_ref()?.datastore));
            let hosted = HostedRestore { backup, cluster, roll_back: self.arguments.roll_back, datastore };
            return hosted.run(management.client(), context, reply).await;
        }
        // Its snapshot has Cluster API in it, or lacks what is there now. Either way two planes, or none, would own it.
        let has_pivoted = backup.index.self_managed.as_ref() == Some(cluster) || management.metadata.management.is_self;
        let machines = context.run_without_a_step(hosts::machines(&management)).await?;
        let snapshot = if has_pivoted || machines.is_empty() { None } else { snapshot };
        let Some(snapshot) = snapshot else {
            let lack = "the backup has no etcd snapshot of the cluster from its time on this plane";
            if self.arguments.roll_back {
                return Err(Exit::Invalid.error(format!("--roll-back: {lack}")));
            }
            // With its objects there already, only its etcd can have been asked for.
            if !machines.is_empty() && !reply.is_set("changed") && !reply.is_set("dryRun") {
                let reach = context.check("Ask the cluster's API", Workload::reach(management.client(), cluster)).await;
                reach.map_err(|error| Exit::Invalid.error(format!("nothing was restored, as {lack}: {error:#}")))?;
            }
            return Ok(());
        };
        let connect = async {
            let client = management.client();
            let authority = secret_id(cluster, "ca");
            let id = capi::kubeconfig_secret(cluster);
            let certificate = |secret: &Object| secret.secret_text("tls.crt");
            if client.get(&authority).await?.as_ref().and_then(certificate)
                != backup.get(&authority).and_then(certificate)
            {
                return Err(Exit::Invalid
                    .error(format!("the backup is of an earlier cluster {}, with another CA", cluster.name)));
            }
            let kubeconfig = client.get(&id).await?.and_then(|secret| secret.secret_text("value"));
            Workload::connect(&kubeconfig.with_context(|| format!("there is no kubeconfig in {id}"))?, &id).await
        };
        let workload = context.run_without_a_step(connect).await?;
        self.recover(choice, [management.client(), &workload.client], &machines, snapshot, reply).await
    }

    /// Whether the cluster's etcd is to go back to the snapshot. `remedy` is for a cluster that is down for another reason.
    async fn is_due(
        &self,
        workload: &Client,
        quorum: impl Future<Output = Result<Health>>,
        remedy: &str,
        reply: &mut Reply,
    ) -> Result<bool> {
        const OVERRIDE: &str = "--roll-back restores it all the same";
        if self.arguments.roll_back {
            return Ok(true);
        }
        let context = self.context;
        reply.field("changed", context.engine.changed_anything());
        let silence = match context.check("Ask the cluster's API", async { Ok(ask_api(workload).await) }).await? {
            Ok(_) => {
                reply.summary(format!("The cluster's API answers, so its etcd stays as it is. {OVERRIDE}."));
                return Ok(false);
            }
            Err(error) if matches!(error.cause, Cause::Access | Cause::Tls) => return Err(error.into()),
            Err(error) => error,
        };
        let finding = match context.check("Ask etcd's members", quorum).await? {
            Health::Broken(seen) => {
                report::info(format!("Its etcd has lost its quorum: {seen}."));
                return Ok(true);
            }
            Health::Healthy => "its etcd has a quorum".into(),
            Health::Unknown(seen) => format!("its etcd may have a quorum, or regain one ({seen})"),
        };
        Err(Exit::Invalid.error(format!(
            "nothing was restored: the cluster's API does not answer ({}), but {finding}; {remedy}. {OVERRIDE}",
            silence.message
        )))
    }

    async fn recover(
        &self,
        choice: &PlaneSelection,
        [management, workload]: [&Client; 2],
        machines: &[Object],
        snapshot: &Snapshot,
        reply: &mut Reply,
    ) -> Result<()> {
        let context = self.context;
        let cluster = &choice.cluster;
        let created = self.backup.index.created;
        let survey =
            hosts::survey_in_use(choice.config.as_deref(), machines, self.arguments.host_keys, context).await?;
        let controllers = hosts::for_removal(management, cluster, survey, context).await;
        let recovery = context
            .check("Find a host to restore on", Recovery::prepare(management, workload, &controllers, snapshot))
            .await?;
        let remedy = "check its virtual IP or load balancer, and its hosts";
        let listed = choice.config.as_ref().and_then(|config| config.ssh.clone()).unwrap_or_default().hosts;
        if !recovery.is_unfinished && !self.is_due(workload, recovery.quorum(&listed), remedy, reply).await? {
            return Ok(());
        }
        let bundle = choice.config.as_ref().and_then(|config| config.bundle.as_deref());
        let programs = context.sources_with(bundle).await?.programs();
        let plan = recovery.plan(&data_deletion(cluster, created), created, &programs);
        context
            .approve(&format!("cluster {}/{}", cluster.namespace, cluster.name), &plan.deletions(), Ask::Always, reply)
            .await?;
        context.take_lock(management).await?;
        let verdict = format!(
            "Cluster {} is back, on one control plane host. Replace the lost hosts in its file, and run `ctl provision`.",
            cluster.name
        );
        context.carry_out(plan, &verdict, reply).await
    }

    async fn local(&self, choice: &PlaneSelection, reply: &mut Reply) -> Result<()> {
        let context = self.context;
        let cluster = &choice.cluster;
        let are_both_local = choice.platform == LOCAL && self.backup.objects.is_empty();
        let snapshot = if are_both_local { self.backup.snapshots.get(cluster) } else { None };
        let snapshot = snapshot
            .ok_or_else(|| Exit::Invalid.error("only one of the backup and the cluster is of platform local"))?;
        let Some(programs) = choice.assets.metadata_unless_destroyed().and_then(|metadata| metadata.programs) else {
            return Err(
                Exit::Invalid.error("the cluster is gone; provision it anew, and then restore with --roll-back")
            );
        };
        let management = context.open(choice, OpenFor::Changing).await?;
        let read = async {
            if management.client().get(cluster).await?.as_ref().is_some_and(capi::is_hibernated) {
                return Err(
                    Exit::Invalid.error(format!("the cluster is hibernated; run `ctl wake {}` first", cluster.name))
                );
            }
            let kubeconfig = crate::files::read_text(&choice.assets.kubeconfig())?;
            Workload::connect(&kubeconfig, &capi::kubeconfig_secret(cluster)).await
        };
        let workload = context.run_without_a_step(read).await?;
        let folder = choice.assets.local();
        let quorum = etcd::quorum(async || local::recovery::member_states(&folder).await);
        if !self.is_due(&workload.client, quorum, "`ctl provision` starts what is stopped", reply).await? {
            return Ok(());
        }
        let mut plan = Plan::default();
        let data = data_deletion(cluster, self.backup.index.created);
        plan.then(Step::new(STAGE, "Restore each member of etcd").on(Target::Host).deleting([&data]), async {
            let etcdutl = programs.etcdutl(&context.sources().await?.programs()).await?;
            local::recovery::restore(&folder, snapshot, &etcdutl).await.map(|()| Change::Made)
        });
        plan.then(Step::new(STAGE, "Start the cluster").fails_as(Exit::Machine), async {
            management.close().await;
            local::until_running(context.open(choice, OpenFor::Starting).await?.client()).await?;
            workload.until_answering().await
        });
        context
            .approve(&format!("cluster {}/{}", cluster.namespace, cluster.name), &plan.deletions(), Ask::Always, reply)
            .await?;
        context.carry_out(plan, &format!("Cluster {} is back.", cluster.name), reply).await
    }
}
