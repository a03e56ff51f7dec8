//! The user's programs that run between stages. `docs/how-to/hooks.md` describes what they get.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    facts::{Facts, Role},
    record::ClusterRecord,
    timeouts::with_timeout,
};
use crate::{
    config::install::{Hook, Wait},
    exit::{Exit, OrExit},
    files,
    k8s::{Client, Effect},
    management::Management,
    plan::{Step, Target},
    process::{Invocation, Stdout},
    report, secrets,
};

const FORMAT_VERSION: u64 = 1;

/// The step for a hook, if the install-config has that hook.
pub fn step(management: &Management, stage: &str, hook: Hook) -> Option<Step> {
    let program = management.config()?.hooks.get(&hook)?.words.first()?;
    Some(with_timeout(
        Step::new(stage, format!("Run hook {hook}")).on(Target::Host).details([program]),
        management.config(),
        Wait::Hooks,
    ))
}

/// Runs a hook, unless it has finished before with the same input.
pub async fn run_once(management: &Management, record: &ClusterRecord, hook: Hook, facts: &Facts) -> Result<Effect> {
    match Call::new(management, hook, facts, None)? {
        Some(call) if !call.has_finished(record) => {
            call.run(Stdout::Show).await?;
            call.finish(record).await
        }
        _ => Ok(Effect::None),
    }
}

pub struct Call<'a> {
    client: Client,
    hook: Hook,
    command: &'a [String],
    folder: &'a Path,
    input: Value,
    fingerprint: String,
}

impl<'a> Call<'a> {
    pub fn new(
        management: &'a Management,
        hook: Hook,
        facts: &Facts,
        data: Option<&BTreeMap<String, Vec<u8>>>,
    ) -> Result<Option<Self>> {
        let Some((config, command)) = management.config().and_then(|config| Some((config, config.hooks.get(&hook)?)))
        else {
            return Ok(None);
        };
        let mut input = json!({
            "formatVersion": FORMAT_VERSION,
            "hook": hook,
            "cluster": {"name": management.cluster.name, "namespace": management.cluster.namespace, "platform": management.metadata.platform, "baseDomain": config.base_domain},
            "endpoint": facts.endpoint,
        });
        if let Some(data) = data {
            let as_text = |(role, bytes): (&String, &Vec<u8>)| {
                let text = std::str::from_utf8(bytes)
                    .with_context(|| format!("bootstrapData.{role} is not text, so no hook can be given it"))?;
                anyhow::Ok((role.clone(), Value::from(text)))
            };
            input["bootstrapData"] =
                Value::Object(data.iter().map(as_text).collect::<Result<_>>().or_exit(Exit::Hook)?);
        }
        // Paths differ from runner to runner, phases move on and the bootstrap machine goes: none of that is new input.
        let lasting = facts.machines.iter().filter(|machine| machine.role != Role::Bootstrap);
        let lasting: Vec<_> = lasting.map(|machine| (&machine.name, &machine.addresses)).collect();
        let fingerprint = files::sha256(json!([command.words, input, lasting]).to_string());

        let plane = &management.plane;
        input["machines"] = json!(facts.machines);
        input["kubeconfig"] = json!(
            Some(management.assets.kubeconfig()).filter(|path| path.exists()).map(|path| path.display().to_string())
        );
        input["managementKubeconfig"] = json!(plane.kubeconfig);
        input["managementContext"] = json!(plane.context);
        input["dir"] = json!(management.assets.is_locked().then(|| management.assets.root.display().to_string()));
        Ok(Some(Self {
            client: plane.client.clone(),
            hook,
            command: &command.words,
            folder: &command.folder,
            input,
            fingerprint,
        }))
    }

    pub fn has_finished(&self, record: &ClusterRecord) -> bool {
        record.state().hooks.get(&self.hook) == Some(&self.fingerprint)
    }

    pub async fn finish(&self, record: &ClusterRecord) -> Result<Effect> {
        record.update(|state| drop(state.hooks.insert(self.hook, self.fingerprint.clone()))).await?;
        Ok(Effect::Changed)
    }

    async fn run(&self, stdout: Stdout) -> Result<Vec<u8>> {
        self.client.take_lock().await?;
        let (program, arguments) = self.command.split_first().context("the hook has no program")?;
        let program = if program.contains('/') {
            self.folder.join(program).components().collect()
        } else {
            std::path::PathBuf::from(program)
        };
        let stdin = format!("{}\n", self.input);
        let invocation =
            Invocation { program: &program, arguments, folder: self.folder, stdin: stdin.as_bytes(), stdout };
        let printed = invocation.run(|line| report::info(format!("{}: {line}", self.hook))).await;
        printed.with_context(|| format!("hook {}", self.hook)).or_exit(Exit::Hook)
    }

    /// Runs the `bootstrapData` hook, and returns the data of the roles that it answered for.
    pub async fn rewrite(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let printed = self.run(Stdout::Capture).await?;
        // The answer is never quoted: it holds the secrets that the machines boot with.
        let misshapen = || {
            Exit::Hook.error(format!(
                r#"hook {} must print nothing, or JSON such as {{"bootstrapData": {{"master": "TEXT"}}}}"#,
                self.hook
            ))
        };
        if printed.trim_ascii().is_empty() {
            return Ok(BTreeMap::new());
        }
        let answer: Value = serde_json::from_slice(&printed).map_err(|_| misshapen())?;
        let roles = answer["bootstrapData"].as_object().ok_or_else(misshapen)?;
        let entry = |(role, data): (&String, &Value)| {
            if !crate::config::install::is_role(role) {
                return Err(misshapen());
            }
            let data = data.as_str().ok_or_else(misshapen)?;
            secrets::mark(data);
            Ok((role.clone(), data.into()))
        };
        roles.iter().map(entry).collect()
    }
}
