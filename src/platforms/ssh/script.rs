//! Scripts for a host: the functions in `templates/ssh`, followed by calls of them. Every argument stays text.

use base64::prelude::{BASE64_STANDARD, Engine};

const FUNCTIONS: &str = concat!(
    include_str!("../../../templates/ssh/host.sh"),
    include_str!("../../../templates/ssh/facts.sh"),
    include_str!("../../../templates/ssh/prepare.sh"),
    include_str!("../../../templates/ssh/network.sh"),
    include_str!("../../../templates/ssh/control-plane.sh"),
    include_str!("../../../templates/ssh/update.sh"),
    include_str!("../../../templates/ssh/restore.sh"),
    include_str!("../../../templates/ssh/adopt.sh"),
    include_str!("../../../templates/ssh/reset.sh"),
);

#[derive(Clone, Default)]
pub struct Script(String);

pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

impl Script {
    pub fn of(words: &[&str]) -> Self {
        let mut script = Self::default();
        script.call(words);
        script
    }

    pub fn call(&mut self, words: &[&str]) {
        self.line(&Vec::from_iter(words.iter().map(|word| quoted(word))).join(" "));
    }

    /// Calls a function with this as its standard input. `printf` is built into the shell, so no process shows it.
    pub fn call_with(&mut self, words: &[&str], input: impl AsRef<[u8]>) {
        self.0 += &format!("printf %s '{}' | base64 -d | ", BASE64_STANDARD.encode(input));
        self.call(words);
    }

    pub fn put(&mut self, path: &str, mode: &str, content: impl AsRef<[u8]>) {
        self.call_with(&["put", path, mode, "root:root"], content);
    }

    pub fn append(&mut self, later: &Self) {
        self.0 += &later.0;
    }

    /// Shell code of our own.
    pub fn line(&mut self, code: &str) {
        self.0 += code;
        self.0.push('\n');
    }

    /// The calls are one function, so that a script which a lost connection has cut short does nothing.
    pub fn text(&self) -> String {
        format!("{FUNCTIONS}\nmain() {{\n:\n{}}}\nmain </dev/null\n", self.0)
    }
}

/// The `name=value` lines that a script has printed. A login script's own output is passed over.
pub struct Answer(pub String);

impl Answer {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn text<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).last().unwrap_or_default().trim()
    }
}
