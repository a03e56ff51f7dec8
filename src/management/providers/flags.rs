//! The flags that a controller has. Providers name them differently, and one that a program lacks would end it.

use std::{cell::RefCell, collections::BTreeMap, path::Path};

use anyhow::{Result, anyhow};

use crate::process::{Invocation, Stdout};

/// Each flag, with its default where that is a quoted text.
#[derive(Default)]
pub struct Flags(BTreeMap<String, Option<String>>);

impl Flags {
    /// `command` is what goes before the flags, such as a subcommand.
    pub async fn ask(program: &Path, command: &[String]) -> Result<Self> {
        let usage = RefCell::new(String::new());
        let arguments = [command, &["--help".into()]].concat();
        let invocation = Invocation { stdout: Stdout::Show, ..Invocation::new(program, &arguments) };
        // Go's flag packages may exit with an error after printing the usage.
        let outcome = invocation.run(|line| *usage.borrow_mut() += &format!("{line}\n")).await;
        let flags = Self::parse(&usage.borrow());
        if flags.0.is_empty() {
            return Err(outcome
                .err()
                .unwrap_or_else(|| anyhow!("{} --help lists no flags, so it is no controller", program.display())));
        }
        Ok(flags)
    }

    fn parse(usage: &str) -> Self {
        let mut flags = BTreeMap::new();
        let mut current = None;
        for line in usage.lines() {
            let mut words = line.split_whitespace().skip_while(|word| word.len() == 3 && word.ends_with(','));
            if let Some(name) = words.next().and_then(|word| word.strip_prefix('-')).filter(|name| !name.is_empty()) {
                current = Some(name.trim_start_matches('-').to_owned());
                flags.extend(current.clone().map(|name| (name, None)));
            }
            let default = line.rsplit_once("(default \"").and_then(|(_, rest)| rest.split_once("\")"));
            flags.extend(current.clone().zip(default).map(|(name, (default, _))| (name, Some(default.to_owned()))));
        }
        Self(flags)
    }

    /// Sets the first of these flags that the program has.
    pub fn set(&self, names: &[&str], value: &str) -> Option<String> {
        names.iter().find(|name| self.0.contains_key(**name)).map(|name| format!("--{name}={value}"))
    }

    pub fn defaults(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(name, default)| Some((name.as_str(), default.as_deref()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usage_of_both_of_gos_flag_packages_is_understood() {
        let flags = Flags::parse(
            "Usage:\n      --health-addr string   Where (default \":9440\")\n  -v, --v Level   Verbosity\n  \
             -credentials-file string\n    \tThe path (default \"/etc/x.yaml\")\n  -leader-elect\n    \tElect (default true)\n",
        );
        assert_eq!(
            flags.defaults().collect::<Vec<_>>(),
            [("credentials-file", "/etc/x.yaml"), ("health-addr", ":9440")]
        );
        assert_eq!(flags.set(&["enable-leader-election", "leader-elect"], "false").unwrap(), "--leader-elect=false");
        assert_eq!((flags.set(&["v"], "2").unwrap().as_str(), flags.set(&["webhook-port"], "1")), ("--v=2", None));
    }
}
