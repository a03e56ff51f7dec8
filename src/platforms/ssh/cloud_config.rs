//! Turns a machine's cloud-config into a script that does what cloud-init would.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::script::{Script, quoted};
use crate::{manifest::references, yaml};

/// By Cluster API's contract, a bootstrap that has worked leaves this file.
const SUCCESS: &str = "/run/cluster-api/bootstrap-success.complete";
const LARGEST_FILE: u64 = 16 << 20;

/// What the Jinja variables say of the host.
pub struct Instance<'a> {
    pub hostname: &'a str,
    pub address: &'a str,
    pub id: &'a str,
    pub provider_id: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CloudConfig {
    bootcmd: Vec<Words>,
    users: Vec<User>,
    write_files: Vec<File>,
    runcmd: Vec<Words>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "text, or a list of texts")]
enum Words {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    path: String,
    #[serde(default)]
    content: String,
    encoding: Option<String>,
    owner: Option<String>,
    permissions: Option<Value>,
    #[serde(default)]
    append: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct User {
    name: String,
    passwd: Option<String>,
    lock_passwd: Option<bool>,
    gecos: Option<String>,
    homedir: Option<String>,
    shell: Option<String>,
    primary_group: Option<String>,
    groups: Option<Words>,
    sudo: Option<Words>,
    #[serde(default)]
    ssh_authorized_keys: Vec<String>,
}

impl Words {
    fn list(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        }
    }

    /// Text is for the shell to read, and a list is a program with its arguments.
    fn as_command(&self) -> String {
        match self {
            Self::One(line) => format!("{line}\n"),
            Self::Several(words) => format!("{}\n", Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ")),
        }
    }
}

pub fn script(text: &str, instance: &Instance<'_>) -> Result<Script> {
    script_of(&parse(text, instance)?)
}

/// The same for entries of a KubeadmConfig's `files` and `users`. Each file has its `content`.
pub fn script_for(files: &[Value], users: &[&Value], instance: &Instance<'_>) -> Result<Script> {
    let names = [
        ("sshAuthorizedKeys", "ssh_authorized_keys"),
        ("lockPassword", "lock_passwd"),
        ("homeDir", "homedir"),
        ("primaryGroup", "primary_group"),
    ];
    let mut users = Vec::from_iter(users.iter().copied().cloned());
    for user in users.iter_mut().filter_map(Value::as_object_mut) {
        for (theirs, ours) in names {
            let value = user.remove(theirs);
            user.extend(value.map(|value| (ours.into(), value)));
        }
    }
    script_of(&serde_path_to_error::deserialize(instance.fill_in(&json!({"write_files": files, "users": users}))?)?)
}

/// For commands that cloud-init would run. Like it, they go on after one fails.
pub fn run_commands<'a>(
    commands: impl IntoIterator<Item = &'a str>,
    instance: &Instance<'_>,
    script: &mut Script,
) -> Result<()> {
    let text = String::from_iter(commands.into_iter().map(|command| format!("{command}\n")));
    if !text.is_empty() {
        script.call_with(&["run_commands"], render(&text, instance)? + "true\n");
    }
    Ok(())
}

impl Instance<'_> {
    /// Renders each text in a value.
    pub fn fill_in(&self, value: &Value) -> Result<Value> {
        let mut value = value.clone();
        let mut outcome = Ok(());
        references::visit_texts(&mut value, |text| match render(text, self) {
            Ok(rendered) => *text = rendered,
            Err(error) => outcome = Err(error),
        });
        outcome.map(|()| value)
    }
}

fn script_of(config: &CloudConfig) -> Result<Script> {
    let mut script = Script::default();
    if !config.bootcmd.is_empty() {
        script.call_with(&["run_commands"], String::from_iter(config.bootcmd.iter().map(Words::as_command)));
    }
    config.users.iter().for_each(|user| user.add_to(&mut script));
    for file in &config.write_files {
        file.add_to(&mut script).with_context(|| format!("write_files: {}", file.path))?;
    }
    let mut commands = String::from_iter(config.runcmd.iter().map(Words::as_command));
    if commands.contains(SUCCESS) {
        commands += &format!("test -e {SUCCESS}\n");
    }
    if !commands.is_empty() {
        script.call_with(&["run_commands"], commands);
    }
    Ok(script)
}

fn parse(text: &str, instance: &Instance<'_>) -> Result<CloudConfig> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let text = if first.replace(' ', "").trim() == "##template:jinja" { render(rest, instance)? } else { text.into() };
    ensure!(text.trim_start().starts_with("#cloud-config"), "it is no cloud-config, the one format that ctl can run");
    let mut config = yaml::parse_with(&text, yaml::Node::into_value)?.pop().unwrap_or_else(|| json!({}));
    if let Some(directives) = config.as_object_mut() {
        directives.retain(|_, value| !value.is_null());
    }
    Ok(serde_path_to_error::deserialize(config)?)
}

fn render(template: &str, Instance { hostname, address, id, provider_id }: &Instance<'_>) -> Result<String> {
    let standard = json!({"local_hostname": hostname, "instance_id": id, "cloud_name": "ssh"});
    let mut variables = standard.clone();
    variables["v1"] = standard;
    variables["ds"] = json!({"meta_data": {
        "hostname": hostname, "local_hostname": hostname, "local_ipv4": address, "instance_id": id, "provider_id": provider_id,
    }});
    let mut environment = minijinja::Environment::new();
    environment.set_syntax(minijinja::syntax::SyntaxConfig::builder().keep_trailing_newline(true).build()?);
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
    let rendered = environment.render_str(template, minijinja::value::Serde(variables));
    // The error's own text may quote the lines around it, which hold keys.
    let explain = |error: minijinja::Error| {
        anyhow!("its Jinja has an error on line {}: {}", error.line().unwrap_or(0), error.kind())
    };
    rendered.map_err(explain)
}

impl File {
    fn add_to(&self, script: &mut Script) -> Result<()> {
        let mode = match &self.permissions {
            None => Some(0o644),
            Some(Value::String(text)) => u64::from_str_radix(text.trim_start_matches("0o"), 8).ok(),
            Some(number) => number.as_u64(),
        };
        let mode = mode.filter(|mode| *mode <= 0o7777).context("its permissions are no octal number")?;
        let owner = self.owner.as_deref().unwrap_or("root:root");
        let how = if self.append { "append" } else { "" };
        ensure!(self.path.starts_with('/'), "its path must start with /");
        script.call_with(&["put", &self.path, &format!("{mode:o}"), owner, how], self.decoded()?);
        Ok(())
    }

    fn decoded(&self) -> Result<Vec<u8>> {
        let from_base64 = || BASE64_STANDARD.decode(String::from_iter(self.content.split_whitespace()));
        match self.encoding.as_deref().unwrap_or("text/plain") {
            "text/plain" => Ok(self.content.clone().into()),
            "base64" | "b64" => Ok(from_base64()?),
            "gzip+base64" | "gzip+b64" | "gz+base64" | "gz+b64" => {
                let mut content = Vec::new();
                flate2::read::GzDecoder::new(&from_base64()?[..]).take(LARGEST_FILE + 1).read_to_end(&mut content)?;
                ensure!(content.len() as u64 <= LARGEST_FILE, "it is larger than {} MiB", LARGEST_FILE >> 20);
                Ok(content)
            }
            other => bail!("ctl does not handle the encoding {other}; use base64 or gzip+base64"),
        }
    }
}

/// sudo passes over a file with a dot in its name.
pub fn sudoers_file(user: &str) -> String {
    format!("/etc/sudoers.d/ctl-{}", user.replace(['.', '/'], "_"))
}

impl User {
    fn add_to(&self, script: &mut Script) {
        let listed = self.groups.iter().flat_map(Words::list).flat_map(|text| text.split(',')).map(str::trim);
        let groups = Vec::from_iter(listed.filter(|group| !group.is_empty()));
        for group in groups.iter().copied().chain(self.primary_group.as_deref()) {
            script.call(&["add_group", group]);
        }
        let groups = Some(groups.join(",")).filter(|groups| !groups.is_empty());
        let options = [
            ("-c", &self.gecos),
            ("-d", &self.homedir),
            ("-s", &self.shell),
            ("-g", &self.primary_group),
            ("-G", &groups),
        ];
        let options = options.into_iter().filter_map(|(flag, value)| Some([flag, value.as_deref()?])).flatten();
        let lock = if self.lock_passwd == Some(false) { "" } else { "!" };
        let hash = self.passwd.as_ref().map(|hash| format!("{lock}{hash}")).unwrap_or_default();
        script.call_with(&Vec::from_iter(["add_user", &self.name].into_iter().chain(options)), hash);

        if let Some(rules) = &self.sudo {
            let lines = String::from_iter(rules.list().iter().map(|rule| format!("{} {rule}\n", self.name)));
            script.put(&sudoers_file(&self.name), "440", lines);
        }
        if !self.ssh_authorized_keys.is_empty() {
            script.call_with(&["authorize", &self.name], format!("\n{}\n", self.ssh_authorized_keys.join("\n")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INSTANCE: Instance<'_> = Instance { hostname: "one", address: "192.0.2.11", id: "m", provider_id: "ssh://m" };

    #[test]
    fn jinja_is_rendered_only_where_the_first_line_asks_for_it() {
        let text =
            "#cloud-config\nruncmd: ['{{ ds.meta_data[\"local_ipv4\"] }} {{ v1.local_hostname | upper }}']\nusers:\n";
        let command = |text: &str| parse(text, &INSTANCE).unwrap().runcmd[0].as_command();
        assert_eq!(command(&format!("## template: jinja\n{text}")), "192.0.2.11 ONE\n");
        assert!(command(text).starts_with("{{ ds"));
    }

    #[test]
    fn what_would_not_be_carried_out_is_an_error() {
        for (text, message) in [
            ("{\"ignition\": {}}", "it is no cloud-config"),
            ("#cloud-config\nntp: {enabled: true}", "unknown field `ntp`"),
            ("#cloud-config\nusers: [{name: a, inactive: true}]", "users[0].inactive"),
            ("#cloud-config\nwrite_files: [{path: /a, encoding: rot13}]", "write_files: /a: ctl does not handle"),
            ("#cloud-config\nwrite_files: [{path: /a, permissions: '999'}]", "no octal number"),
            ("## template: jinja\n#cloud-config\nruncmd: ['{{ ds.meta_data.region }}']", "line 2: undefined value"),
        ] {
            let error = format!("{:#}", script(text, &INSTANCE).err().unwrap());
            assert!(error.contains(message), "{error}");
        }
    }
}
