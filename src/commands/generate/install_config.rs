//! `generate install-config`. Each answer is checked by the same code that `validate` runs.

use std::path::Path;

use anyhow::Result;
use futures::FutureExt;
use serde_json::{Value, json};

use crate::{
    cli::GenerateInstallConfig,
    config::{
        install::{ConfigFile, DEFAULT_POOL, InstallConfig, PlaneKind, Purpose, schema},
        preset,
    },
    exit::{Exit, OrExit},
    files,
    manifest::references,
    operation::Operation,
    platforms,
    render::{Inputs, Missing, NoSuchTemplate, Rendering},
    report,
    repository::Sources,
    secrets, ui, yaml,
};

const MANAGEMENT_COMMENT: &str =
    "# Where Cluster API runs: `cluster` (the kubeconfig's) or `embedded`. A run never falls back to the other.\n";
/// Stands in for a value that the file takes from the environment, which need not be set yet.
const STAND_IN: &str = "ZnJvbS1lbnY=";
const NO_FLAVOR: &str = "default";
const USUAL_POD_NETWORK: &str = "192.168.0.0/16";

struct Question<'a> {
    prompt: &'a str,
    flag: &'a str,
    key: &'a str,
    default: Option<&'a str>,
}

struct Wizard {
    sources: Sources,
    /// The file, with stand-ins.
    draft: Value,
    /// By key, the environment variables that replace the stand-ins.
    references: Vec<(String, String)>,
    /// The flags that a run without a terminal lacks.
    unanswered: Vec<String>,
}

pub async fn run(arguments: &GenerateInstallConfig, operation: &Operation) -> Result<()> {
    let destination = arguments.write_to.as_deref();
    if let Some(path) = destination.filter(|path| path.symlink_metadata().is_ok()) {
        return Err(Exit::Invalid
            .error(format!("--write-to: {} exists, and is never overwritten; name another file", path.display())));
    }
    let draft = json!({"apiVersion": "v1", "metadata": {"name": "demo"}, "platform": {platforms::DEFAULT: {}}});
    let mut wizard =
        Wizard { sources: operation.sources().await?, draft, references: Vec::new(), unanswered: Vec::new() };
    let platform = wizard.ask_all(arguments).await?;
    Exit::Usage.fail_if_any("there is no terminal to ask on; pass", &wizard.unanswered)?;

    let mut file = wizard.draft;
    for (key, variable) in wizard.references {
        *references::place(&mut file, &pointer(&key)) = json!({"fromEnv": variable});
    }
    // The file's paths start from its own folder.
    let is_elsewhere = destination.and_then(Path::parent).is_some_and(|folder| folder != Path::new(""));
    if let Some(from) = arguments.from.as_ref().filter(|from| is_elsewhere && !from.contains("://")) {
        file["template"]["from"] = json!(std::path::absolute(from)?);
    }
    // The plane that a run would choose now, so that a later one with no kubeconfig cannot choose another.
    let kubeconfig = operation.settings.kubeconfig.clone();
    let has_cluster = kubeconfig.plane.is_some() || kubeconfig.exists();
    let is_on_this_host = platforms::named(&platform).runs_on_this_host();
    file["management"] = json!(if has_cluster && !is_on_this_host { PlaneKind::Cluster } else { PlaneKind::Embedded });

    let mut text = String::new();
    for key in schema::keys()?.iter().filter(|key| key.parent.is_empty() && !file[&key.name].is_null()) {
        if key.name == "management" {
            text += MANAGEMENT_COMMENT;
        }
        text += &yaml::to_string(&json!({&key.name: file[&key.name]}))?;
    }
    match destination {
        Some(path) => {
            files::write_private(path, text)?;
            report::info(format!("Wrote {0}. To create the cluster:\n  ctl provision -f {0}", path.display()));
        }
        None => operation.outcome.data(text),
    }
    Ok(())
}

fn text(answer: &str) -> Value {
    answer.into()
}

fn pointer(key: &str) -> String {
    format!("/{}", key.replace(['.', '['], "/").replace(']', ""))
}

impl Wizard {
    /// Returns the platform.
    async fn ask_all(&mut self, arguments: &GenerateInstallConfig) -> Result<String> {
        let question = |prompt, flag, key, default| Question { prompt, flag, key, default };
        self.ask(question("Cluster name", "--name", "metadata.name", Some("demo")), &arguments.name, text).await?;
        let namespace = question("Namespace", "--namespace", "metadata.namespace", Some("default"));
        self.ask(namespace, &arguments.namespace, text).await?;
        let platform = self.choose_template(arguments).await?;
        let is_on_this_host = platforms::named(&platform).runs_on_this_host();

        if !is_on_this_host || arguments.kubernetes_version.is_some() {
            let version = question("Kubernetes version", "--kubernetes-version", "kubernetesVersion", None);
            self.ask(version, &arguments.kubernetes_version, text).await?;
        }
        // A managed control plane has no size, and a template may fix it or have no workers.
        let number = |text: &str| text.parse::<u32>().map_or_else(|_| text.into(), Value::from);
        let key = "controlPlane.replicas";
        let size = if is_on_this_host { "1" } else { "3" };
        if arguments.control_plane_replicas.is_some() || self.check(&self.with(key, number(size))).await.is_ok() {
            let replicas = question("Control plane machines", "--control-plane-replicas", key, Some(size));
            self.ask(replicas, &arguments.control_plane_replicas, number).await?;
        }
        let pool = |count: &str| {
            if count == "0" { json!([]) } else { json!([{"name": DEFAULT_POOL, "replicas": number(count)}]) }
        };
        if arguments.workers.is_some() || !is_on_this_host && self.check(&self.with("compute", pool("3"))).await.is_ok()
        {
            self.ask(question("Worker machines", "--workers", "compute", Some("3")), &arguments.workers, pool).await?;
        }
        self.ask_for_variables(arguments).await?;
        self.add_presets(&platform).await?;
        Ok(platform)
    }

    /// All three, on a platform that has them and with a template that takes them.
    async fn add_presets(&mut self, platform: &str) -> Result<()> {
        let names = [preset::NETWORK[0], preset::CLOUD_CONTROLLER, preset::STORAGE];
        let known = preset::load(platform)?;
        if !names.iter().all(|name| known.contains_key(*name)) {
            return Ok(());
        }
        let mut draft = self.with("addons", json!(names.map(|name| json!({"preset": name}))));
        match self.check(&draft).await {
            Ok(rendering) => {
                if !rendering.objects.iter().any(|object| object.has("/spec/clusterNetwork/pods")) {
                    draft["networking"] = json!({"clusterNetwork": [{"cidr": USUAL_POD_NETWORK}]});
                }
                self.draft = draft;
            }
            Err(error) => report::info(format!("The file has no presets: {error:#}")),
        }
        Ok(())
    }

    /// Returns the platform.
    async fn choose_template(&mut self, arguments: &GenerateInstallConfig) -> Result<String> {
        let can_ask = ui::prompt::is_possible();
        loop {
            let platform = match &arguments.platform {
                Some(platform) => platform.clone(),
                None if can_ask => ui::prompt::text(
                    "Platform (local, or a provider such as aws, docker or vsphere)",
                    Some(platforms::DEFAULT),
                )?,
                None => return Err(Exit::Usage.error("there is no terminal to ask on; pass --platform")),
            };
            platforms::named(&platform).check_can_generate_config()?;
            let asks_flavor = can_ask
                && !platforms::named(&platform).has_own_core()
                && arguments.flavor.is_none()
                && arguments.from.is_none();
            let flavor = if asks_flavor {
                Some(ui::prompt::text("Template flavor", Some(NO_FLAVOR))?)
            } else {
                arguments.flavor.clone()
            };
            let mut draft = self.with("platform", json!({&platform: {}}));
            let template = [
                ("flavor", flavor.filter(|flavor| flavor != NO_FLAVOR)),
                ("version", arguments.template_version.clone()),
                ("from", arguments.from.clone()),
            ];
            for (key, value) in template.into_iter().filter(|(_, value)| value.is_some()) {
                draft["template"][key] = json!(value);
            }
            match self.check(&draft).await {
                Ok(rendering) => {
                    // The variables asked for are this release's, so the file names it.
                    rendering.template_version.iter().for_each(|version| draft["template"]["version"] = json!(version));
                    self.draft = draft;
                    return Ok(platform);
                }
                Err(error) if arguments.platform.is_none() || asks_flavor && error.is::<NoSuchTemplate>() => {
                    report::warn(format!("{error:#}"));
                }
                Err(error) => return Err(error).or_exit(Exit::Invalid),
            }
        }
    }

    async fn ask_for_variables(&mut self, arguments: &GenerateInstallConfig) -> Result<()> {
        let given = |flags: &[(String, String)], name: &str| {
            flags.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone())
        };
        let mut asked: Vec<Missing> = Vec::new();
        // An answer can bring further variables to light, as the name of a class does.
        loop {
            let Rendering { mut missing, unsuitable, .. } = self.check(&self.draft).await?;
            let can_answer =
                |it: &Missing| ui::prompt::is_possible() || given(&arguments.variables, &it.name).is_some();
            missing.extend(unsuitable.into_iter().filter(can_answer));
            let is_new = |missing: &Missing| {
                missing.key != "kubernetesVersion" && !asked.iter().any(|known| known.key == missing.key)
            };
            let Some(next) = missing.into_iter().find(is_new) else { break };
            let name = next.name.as_str();
            let key = next.key.as_str();
            let value = given(&arguments.variables, name);
            let reference = given(&arguments.variables_from_env, name);
            if reference.is_some() || value.is_none() && secrets::is_sensitive_name(name) {
                let prompt = format!("{name} is secret. Environment variable to take it from");
                let variable = match reference {
                    None if ui::prompt::is_possible() => ui::prompt::text(&prompt, Some(name))?,
                    reference => reference.unwrap_or_else(|| name.into()),
                };
                self.draft = self.with(key, STAND_IN.into());
                self.references.push((key.into(), variable));
            } else {
                let ambient = self.sources.config.variable(name);
                let flag = format!("--var {name}=VALUE");
                let prompt = if key.starts_with("variables.") { name.to_owned() } else { format!("{name} ({key})") };
                self.ask(Question { prompt: &prompt, flag: &flag, key, default: ambient.as_deref() }, &value, text)
                    .await?;
            }
            asked.push(next);
        }
        let is_extra = |(name, _): &&(String, String)| !asked.iter().any(|missing| missing.name == *name);
        for (name, value) in arguments.variables.iter().filter(is_extra) {
            self.draft["variables"][name] = json!(value);
        }
        let extra = arguments.variables_from_env.iter().filter(is_extra);
        self.references.extend(extra.map(|(name, variable)| (format!("variables.{name}"), variable.clone())));
        let Rendering { warnings, unsuitable, .. } = self.check(&self.draft).await?;
        warnings.iter().chain(unsuitable.iter().map(|it| &it.explanation)).for_each(report::warn);
        Ok(())
    }

    fn with(&self, key: &str, value: Value) -> Value {
        let mut draft = self.draft.clone();
        *references::place(&mut draft, &pointer(key)) = value;
        draft
    }

    /// Without a terminal, the flag or else the default is the answer.
    async fn ask(
        &mut self,
        question: Question<'_>,
        given: &Option<String>,
        value: impl Fn(&str) -> Value,
    ) -> Result<()> {
        let Question { prompt, flag, key, default } = question;
        let asks = given.is_none() && ui::prompt::is_possible();
        loop {
            let answer = if asks {
                Some(ui::prompt::text(prompt, default)?)
            } else {
                given.clone().or(default.map(str::to_owned))
            };
            let Some(answer) = answer else {
                self.unanswered.push(flag.into());
                return Ok(());
            };
            let draft = self.with(key, value(&answer));
            match self.check(&draft).await {
                Ok(rendering) if rendering.missing.iter().any(|missing| missing.key == key) => {
                    return Err(Exit::Invalid.error(format!("{flag}: {key} cannot be empty; give it a value")));
                }
                Ok(_) => {
                    self.draft = draft;
                    return Ok(());
                }
                Err(error) if asks => report::warn(format!("{error:#}")),
                Err(error) => return Err(Exit::Invalid.error(format!("{flag}: {error:#}"))),
            }
        }
    }

    /// Fails for anything wrong with a draft but the variables that it still lacks.
    async fn check(&self, draft: &Value) -> Result<Rendering> {
        const FILE: &str = "-";
        let purpose = Purpose::Provision { kubernetes_version: None, namespace: None };
        let (config, problems) = InstallConfig::draft(&ConfigFile::alone(FILE.as_ref(), &draft.to_string())?, purpose)?;
        let mut messages = Vec::from_iter(problems.into_iter().map(|problem| problem.message));
        if messages.is_empty() {
            let unknown = |_| async { Ok(None) }.boxed_local();
            let inputs =
                Inputs { config: &config, sources: &self.sources, known_version: &unknown, uses_environment: false };
            let rendering = crate::render::render(&inputs).await?;
            if rendering.problems.is_empty() {
                return Ok(rendering);
            }
            // The draft is no file, so its name and line would tell the user nothing.
            messages.extend(rendering.problems.iter().map(|problem| problem.replace(&format!("{FILE}:1: "), "")));
        }
        Err(Exit::Invalid.error(messages.join("; ")))
    }
}
