//! What every machine gets: `sshKey`, `proxy`, `additionalTrustBundle` and `registries`.

use super::{
    registries::{self, Registry},
    values,
};
use crate::{
    config::reader::{Field, Section},
    secrets,
};

/// A value, and where the file gives it.
#[derive(Clone)]
pub struct Given<T> {
    pub value: T,
    pub origin: String,
}

/// Reads a key, unless it is empty.
pub fn given<T>(section: &Section<'_>, key: &str, read: impl Fn(&Field<'_>) -> Option<T>) -> Option<Given<T>> {
    let field = section.non_empty(key)?;
    Some(Given { value: read(field)?, origin: field.origin() })
}

#[derive(Default)]
pub struct Nodes {
    pub ssh_keys: Option<Given<Vec<String>>>,
    pub proxy: Option<Given<Proxy>>,
    pub trust_bundle: Option<Given<String>>,
    pub registries: Option<Given<Vec<Registry>>>,
}

pub struct Proxy {
    pub http: Option<String>,
    pub https: Option<String>,
    pub exceptions: Vec<String>,
}

impl Nodes {
    pub fn read(top: &Section<'_>) -> Self {
        let public_text = |field: &Field<'_>| values::public_text(field);
        Self {
            ssh_keys: given(top, "sshKey", |field| field.check(ssh_keys(&public_text(field)?))),
            proxy: given(top, "proxy", proxy),
            registries: given(top, "registries", |field| Some(registries::read(field))),
            trust_bundle: given(top, "additionalTrustBundle", |field| {
                field.check(values::certificates(&public_text(field)?))
            }),
        }
    }

    pub fn origins(&self) -> impl Iterator<Item = &String> {
        let keys = self.ssh_keys.as_ref();
        let proxy = self.proxy.as_ref();
        let bundle = self.trust_bundle.as_ref();
        [keys.map(|keys| &keys.origin), proxy.map(|proxy| &proxy.origin), bundle.map(|bundle| &bundle.origin)]
            .into_iter()
            .flatten()
    }
}

fn ssh_keys(text: &str) -> Result<Vec<String>, &'static str> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let keys: Vec<String> = lines.map(str::to_owned).collect();
    let is_key = |line: &String| {
        let mut from_type = line
            .split_whitespace()
            .skip_while(|word| !["ssh-", "ecdsa-", "sk-"].iter().any(|kind| word.starts_with(kind)));
        from_type.nth(1).is_some()
    };
    match keys.iter().all(is_key) && !keys.is_empty() {
        true => Ok(keys),
        false if text.contains("PRIVATE KEY") => Err("this is a private key; give the public one, from its .pub file"),
        false => Err("expected one public key on each line, as in `ssh-ed25519 AAAA… name`"),
    }
}

fn proxy(field: &Field<'_>) -> Option<Proxy> {
    // The values go into a file that both systemd and a shell read, between single quotes.
    let is_plain = |text: &str| !text.contains(|letter: char| letter.is_whitespace() || ['\'', '\\'].contains(&letter));
    let entry = field.section();
    let set = |key| entry.non_empty(key);
    let address = |field: &Field<'_>| {
        let text = values::text(field)?;
        let url =
            url::Url::parse(&text).ok().filter(|url| ["http", "https"].contains(&url.scheme()) && is_plain(&text));
        let url = field
            .check(url.ok_or("expected a URL such as http://proxy.example.test:3128; percent-encode a password"))?;
        url.password().inspect(|password| secrets::mark(password));
        Some(text)
    };
    if set("httpProxy").is_none() && set("httpsProxy").is_none() {
        field.problem("add httpProxy or httpsProxy");
    }
    let exceptions = set("noProxy").and_then(|field| {
        let names: Vec<String> =
            field.text()?.split(',').map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect();
        field.check(names.iter().all(|name| is_plain(name)).then_some(names).ok_or("separate its entries by commas"))
    });
    Some(Proxy {
        http: set("httpProxy").and_then(address),
        https: set("httpsProxy").and_then(address),
        exceptions: exceptions.unwrap_or_default(),
    })
}
