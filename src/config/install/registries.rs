//! `registries`: the mirrors, logins and CAs with which the machines' containerd pulls images.

use url::Url;

use super::values;
use crate::{config::reader::Field, net, secrets};

#[derive(Clone)]
pub struct Registry {
    /// Its host, with any port, as an image's name has it.
    pub name: String,
    /// Tried in order, before the registry itself.
    pub mirrors: Vec<Url>,
    pub login: Option<Login>,
    pub ca: Option<String>,
}

#[derive(Clone)]
pub struct Login {
    pub username: String,
    pub password: String,
}

impl Registry {
    /// The host that serves it.
    pub fn host(&self) -> &str {
        if self.name == "docker.io" { "registry-1.docker.io" } else { &self.name }
    }

    pub fn serves(&self, url: &Url) -> bool {
        url.authority() == self.host()
    }
}

pub fn read(field: &Field<'_>) -> Vec<Registry> {
    let mut all: Vec<(Registry, Field<'_>)> = Vec::new();
    for field in field.items() {
        let Some(registry) = registry(&field) else { continue };
        if all.iter().any(|(other, _)| other.name == registry.name) {
            field.problem(format!("{} is listed twice; remove one", registry.name));
        }
        all.push((registry, field));
    }
    for (registry, field) in &all {
        let has_login = |url: &&Url| all.iter().any(|(other, _)| other.login.is_some() && other.serves(url));
        for mirror in registry.mirrors.iter().filter(has_login) {
            field.check(net::ensure_is_secure(mirror));
        }
    }
    all.into_iter().map(|(registry, _)| registry).collect()
}

fn registry(field: &Field<'_>) -> Option<Registry> {
    let entry = field.section();
    let name = entry.require("name", "docker.io").and_then(name);
    let mirrors = Vec::from_iter(entry.items("mirrors").iter().filter_map(mirror));
    let mut login = None;
    if entry.get("username").is_some() || entry.get("password").is_some() {
        let username = entry.require("username", "robot").and_then(values::text);
        let password = entry.require("password", "{fromEnv: REGISTRY_PASSWORD}").and_then(values::text);
        password.iter().for_each(|password| secrets::mark(password));
        login = username.zip(password).map(|(username, password)| Login { username, password });
    }
    let ca = entry.non_empty("ca").and_then(|field| field.check(values::certificates(&values::public_text(field)?)));
    if ["mirrors", "username", "password", "ca"].iter().all(|key| entry.non_empty(key).is_none()) {
        field.problem("it sets nothing; give it `mirrors`, a `username` and a `password`, or a `ca`");
    }
    Some(Registry { name: name?, mirrors, login, ca })
}

fn name(field: &Field<'_>) -> Option<String> {
    let text = field.text()?.trim().trim_start_matches("https://").trim_end_matches('/').to_lowercase();
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-:".contains(letter));
    field.check(
        is_plain.then_some(text).ok_or("expected the registry's host, as in docker.io or registry.example.test:5000"),
    )
}

fn mirror(field: &Field<'_>) -> Option<Url> {
    let text = field.text()?.trim();
    let url = Url::parse(&if text.contains("://") { text.into() } else { format!("https://{text}") }).ok();
    let url = url.filter(|url| ["http", "https"].contains(&url.scheme()) && url.query().is_none());
    let url = field.check(url.ok_or("expected a URL such as https://mirror.example.test"))?;
    url.password().inspect(|password| secrets::mark(password));
    let remedy = "give the login in an entry of its own, whose `name` is the mirror's host";
    field.check(url.username().is_empty().then_some(url).ok_or(remedy))
}
