//! `adopt --ssh` from start to end, for a cluster that kubeadm has made and no management plane knows.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{
    CONSEQUENCE, STAGE,
    export::Export,
    files::{self, Files, INSTALL_CONFIG, MANIFESTS},
};
use crate::{
    cluster::ClusterRecord,
    config::install::ssh::Host,
    exit::Exit,
    management::{Management, OpenFor},
    manifest::ObjectId,
    operation::{Change, Input, Location, Operation, Overrides},
    plan::{Mode, Plan, Step},
    platforms::RunningCluster,
    secrets,
    workflows::provision,
};

pub struct Request<'a> {
    pub cluster: ObjectId,
    pub hosts: &'a [Host],
    /// The environment variable that holds sudo's password.
    pub password_variable: Option<&'a str>,
    pub folder: &'a Path,
    pub location: &'a Location,
}

impl Request<'_> {
    fn hosts(&self) -> Result<Vec<Host>> {
        let unset = |name| Exit::Usage.error(format!("--sudo-password-env: the variable {name} is not set; export it"));
        let password = self.password_variable.map(|name| std::env::var(name).map_err(|_| unset(name))).transpose()?;
        password.iter().for_each(|password| secrets::mark(password));
        let mut hosts: Vec<Host> = Vec::new();
        for host in self.hosts {
            if hosts.iter().any(|other| other.is(host)) {
                return Err(Exit::Usage.error(format!("--ssh: {host} is named twice; remove one")));
            }
            hosts.push(Host { sudo_password: password.clone(), ..host.clone() });
        }
        Ok(hosts)
    }

    fn files(&self, running: &RunningCluster) -> Result<Files> {
        let mut export = Export::default();
        export.objects = running.template(&mut |value| export.hide_secrets("", value, false))?;
        let mut keys = running.config(self.password_variable.map(|name| json!({"fromEnv": name})));
        keys.push(("template", json!({"from": MANIFESTS})));
        Files::new(&self.cluster, keys, export)
    }
}

pub async fn adopt(request: &Request<'_>, operation: &Operation) -> Result<()> {
    let Request { cluster, folder, location, .. } = request;
    let running = RunningCluster::read(cluster, request.hosts()?, &operation.host_access()).await?;
    let files = request.files(&running)?;
    Exit::Invalid.fail_if_any(CONSEQUENCE, &files.obstacles(folder))?;
    let trial = files.try_out(operation).await?;
    Exit::Invalid.fail_if_any(CONSEQUENCE, &trial.manifests.unfit_networks)?;
    let objects = Vec::from_iter(trial.manifests.objects());
    operation.outcome.field("objects", Vec::from_iter(objects.iter().map(|object| object.id())));
    operation.outcome.field("files", files.paths(folder));
    if operation.mode == Mode::Preview {
        let absent = Management::absent(&trial.choose(operation)?)?;
        let mut plan = files.plan(STAGE, folder);
        plan.append(running.plan(STAGE, absent.client(), &objects));
        plan.append(Plan::listing([Step::new(STAGE, "Provision the cluster's other objects")]));
        return operation.carry_out(Change::new(plan)).await;
    }

    operation.engine.run(files.plan(STAGE, folder)).await?;
    let input = Input::load(&folder.join(INSTALL_CONFIG), &Overrides::default(), Some(location), operation).await?;
    let management = input.open(&input.choose(operation)?, OpenFor::Starting, operation).await?;
    let client = management.client();
    operation.check("Look for another cluster of this name", running.check_plane(client)).await?;
    let mut plan = Plan::default();
    management.plan_claim(&mut plan);
    plan.then(Step::new(STAGE, "Start the cluster's record"), async {
        ClusterRecord::open(client, cluster).await?.store().await
    });
    plan.append(running.plan(STAGE, client, &objects));
    operation.engine.run(plan).await?;
    operation
        .outcome
        .discarding_fields_of(Box::pin(provision::run::on_open_plane(&input, &management, operation)))
        .await?;
    operation.record_timings();
    operation.outcome.summary(files::verdict(&cluster.name, folder));
    Ok(())
}
