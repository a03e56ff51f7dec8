//! Fills in a template so that each value arrives as it was given, whatever quotes stand around it.
//!
//! A value that YAML could misread is replaced by a marker, and put back once the text has been parsed.

use anyhow::Result;
use serde_json::Value;

use super::{Object, quoting};
use crate::{
    subst::{Lookup, Template, TooLarge},
    yaml::{self, Content, Node},
};

const MARKER: &str = "ctlvalue";

/// How to take a variable's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    /// As YAML where it stands alone and unquoted, so that it can be a number or a list. Elsewhere as text.
    Yaml,
    /// A JSON list of networks. Where one is expected, they stand between commas.
    Networks,
}

impl Form {
    /// For a variable of which only the name is known.
    pub fn guess(name: &str, value: &str) -> Self {
        let is_structured =
            || value.is_empty() || serde_json::from_str::<Value>(value).is_ok_and(|json| !json.is_string());
        if crate::secrets::is_sensitive_name(name) && !is_structured() { Self::Text } else { Self::Yaml }
    }
}

/// A value that its place in the template cannot hold.
#[derive(Debug, thiserror::Error)]
#[error("the value of ${{{variable}}} {reason}")]
pub struct Misfit {
    pub variable: String,
    pub reason: &'static str,
}

#[derive(PartialEq)]
struct Held {
    variable: String,
    value: String,
    form: Form,
}

pub struct Filled {
    /// With markers.
    pub text: String,
    held: Vec<Held>,
}

#[derive(Clone, Copy, Default)]
struct Place<'a> {
    /// The key above it, or the `name` beside a `value`.
    key: &'a str,
    /// cloud-init runs a kubeadm configuration through Jinja.
    is_jinja: bool,
}

impl Held {
    fn needs_marker(&self) -> bool {
        let value = &self.value;
        let consists_of = |more: &str| value.chars().all(|it| it.is_ascii_alphanumeric() || more.contains(it));
        let is_harmless = match self.form {
            Form::Text => {
                value.starts_with(|first: char| first.is_ascii_alphabetic())
                    && consists_of("_./-")
                    && yaml::from_str::<Value>(value).is_ok_and(|parsed| parsed.is_string())
            }
            // One that starts a new line is meant as lines of YAML.
            Form::Yaml => consists_of(" _./=+,-") || value.starts_with('\n'),
            Form::Networks => false,
        };
        !is_harmless || value.contains(MARKER)
    }

    fn as_text(&self) -> String {
        match serde_json::from_str::<Vec<String>>(&self.value) {
            Ok(networks) if self.form == Form::Networks => networks.join(","),
            _ => self.value.clone(),
        }
    }

    /// The YAML that it stands for where it is alone and unquoted, if it is more than text.
    fn as_node(&self, key: &str) -> Option<Node> {
        let names_one = ["cidr", "subnet", "range", "block"].iter().any(|end| key.to_lowercase().ends_with(end));
        let is_yaml = match self.form {
            Form::Text => false,
            Form::Yaml => self.value.starts_with(['[', '{', '"', '\'', '|', '>']) || self.value.starts_with("- "),
            Form::Networks => !names_one,
        };
        is_yaml.then(|| yaml::parse(&self.value).ok()?.pop()).flatten()
    }

    /// Whether, as an item of the list under `key`, it stands for several.
    fn gives_items_of(&self, key: &str) -> bool {
        // An item of these may be a list, or the text of one.
        let takes_a_list = ["mounts", "args", "command"].contains(&key) || key.ends_with("Commands");
        let is_list = || serde_json::from_str::<Vec<Value>>(&self.value).is_ok();
        self.form == Form::Networks || self.form == Form::Yaml && !takes_a_list && is_list()
    }

    fn misfit(&self, reason: &'static str) -> Misfit {
        Misfit { variable: self.variable.clone(), reason }
    }
}

impl Filled {
    pub fn new(
        template: &Template<'_>,
        lookup: Lookup<'_>,
        form: impl Fn(&str, &str) -> Form,
    ) -> Result<Self, TooLarge> {
        let mut held: Vec<Held> = Vec::new();
        let text = template.render_through(lookup, &mut |variable, value| {
            let next = Held { variable: variable.into(), form: form(variable, &value), value };
            if !next.needs_marker() {
                return next.value;
            }
            let index = held.iter().position(|known| *known == next).unwrap_or(held.len());
            held.extend((index == held.len()).then_some(next));
            format!("{MARKER}{index}x")
        })?;
        Ok(Self { text, held })
    }

    pub fn parse(&self) -> Result<Vec<Object>> {
        let restore = |document: &mut Node| {
            let kind = document.get("kind").and_then(Node::as_text).unwrap_or_default();
            let place = Place { key: "", is_jinja: kind.starts_with("Kubeadm") };
            Ok(self.restore(document, place)?)
        };
        match super::parse_with(&self.text, restore) {
            // A variable may also hold whole lines of YAML, and the text parses only with those in it.
            Err(error) if !error.is::<Misfit>() && self.held.iter().any(|held| held.form == Form::Yaml) => {
                let text = self.replace(&self.text, |held, marker, _| match held.form {
                    Form::Yaml => Ok(held.value.clone()),
                    _ => Ok(marker.into()),
                })?;
                super::parse_with(&text, restore).map_err(|_| error)
            }
            objects => objects,
        }
    }

    /// The value whose marker starts the text, and the marker's length.
    fn at_start_of(&self, text: &str) -> Option<(&Held, usize)> {
        let (number, _) = text.strip_prefix(MARKER)?.split_once('x')?;
        Some((self.held.get(number.parse::<usize>().ok()?)?, MARKER.len() + number.len() + 1))
    }

    fn whole(&self, text: &str) -> Option<&Held> {
        self.at_start_of(text).filter(|(_, length)| *length == text.len()).map(|(held, _)| held)
    }

    fn unquoted(&self, node: &Node) -> Option<&Held> {
        let Content::Scalar { text, typed: true } = &node.content else { return None };
        self.whole(text)
    }

    /// `write` gets each value, its marker, and what stands before that on its line.
    fn replace(
        &self,
        text: &str,
        write: impl Fn(&Held, &str, &str) -> Result<String, Misfit>,
    ) -> Result<String, Misfit> {
        let mut result = String::new();
        let mut done = 0;
        for (start, _) in text.match_indices(MARKER) {
            let Some((held, length)) = self.at_start_of(&text[start..]) else { continue };
            let line = text[..start].rsplit('\n').next().unwrap_or_default();
            result += &text[done..start];
            done = start + length;
            result += &write(held, &text[start..done], line)?;
        }
        Ok(result + &text[done..])
    }

    fn paste(&self, text: &str) -> Result<String, Misfit> {
        self.replace(text, |held, _, _| Ok(held.as_text()))
    }

    fn restore(&self, node: &mut Node, place: Place<'_>) -> Result<(), Misfit> {
        if let Some(parsed) = self.unquoted(node).and_then(|held| held.as_node(place.key)) {
            node.content = parsed.content;
            return Ok(());
        }
        let name = node.get("name").and_then(Node::as_text).map(str::to_owned);
        match &mut node.content {
            Content::Scalar { text, typed } if text.contains(MARKER) => {
                (*text, *typed) = (self.restore_text(text, place)?, false);
            }
            Content::Scalar { .. } => {}
            Content::Sequence(items) => {
                for mut item in std::mem::take(items) {
                    let held = item.as_text().and_then(|text| self.whole(text));
                    match held.filter(|held| held.gives_items_of(place.key)).and_then(|held| held.as_node("")) {
                        Some(Node { content: Content::Sequence(each), .. }) => items.extend(each),
                        _ => {
                            self.restore(&mut item, place)?;
                            items.push(item);
                        }
                    }
                }
            }
            Content::Mapping(entries) => {
                for entry in entries {
                    if entry.key.contains(MARKER) {
                        (entry.key, entry.key_is_typed) = (self.paste(&entry.key)?, false);
                    }
                    let key = match &name {
                        Some(name) if entry.key == "value" => name,
                        _ => &entry.key,
                    };
                    self.restore(&mut entry.value, Place { key, ..place })?;
                }
            }
        }
        Ok(())
    }

    /// The text may be a file or a command, with quotes of its own.
    fn restore_text(&self, text: &str, place: Place<'_>) -> Result<String, Misfit> {
        let is_shell = place.key.ends_with("Commands") || text.starts_with("#!");
        let may_be_yaml = !is_shell && (text.contains('\n') || text.starts_with('{'));
        let documents = may_be_yaml.then(|| yaml::parse(text).ok()).flatten();
        if let Some(documents) = documents.filter(|all| all.iter().all(|document| !document.entries().is_empty())) {
            return self.restore_file(text, documents, place);
        }
        let has_quotes = self.whole(text).is_none() && (is_shell || text.contains('\n'));
        self.replace(text, |held, _, line| {
            let value = held.as_text();
            if place.is_jinja && held.form == Form::Text && quoting::is_jinja(&value) {
                return Err(held.misfit("holds `{{`, `{%` or `{#`, which cloud-init would take for Jinja"));
            }
            match quoting::open_quote(line) {
                _ if !has_quotes => Ok(value),
                // Unquoted, it may be meant as several words or lines.
                None if held.form == Form::Yaml => Ok(value),
                quote if is_shell => Ok(quoting::for_shell(&value, quote)),
                quote => quoting::for_file(&value, quote).map_err(|reason| held.misfit(reason)),
            }
        })
    }

    /// The file's text is kept where it can be, since a change to it may replace machines.
    fn restore_file(&self, text: &str, mut documents: Vec<Node>, place: Place<'_>) -> Result<String, Misfit> {
        documents.iter_mut().try_for_each(|document| self.restore(document, Place { key: "", ..place }))?;
        let values = |nodes: Vec<Node>| nodes.into_iter().map(Node::into_value).collect::<Result<Vec<_>, _>>().ok();
        let pasted = self.paste(text)?;
        let meant = values(documents);
        let Some(meant) = meant.filter(|meant| yaml::parse(&pasted).ok().and_then(values).as_ref() != Some(meant))
        else {
            return Ok(pasted);
        };
        if text.starts_with('{') {
            return Ok(meant.iter().map(Value::to_string).collect());
        }
        // A first comment, such as `#cloud-config`, may say what the file is.
        let heading = text.split_inclusive('\n').take_while(|line| line.starts_with('#') && !line.contains(MARKER));
        Ok(heading.chain([yaml::to_stream(&meant).unwrap_or(pasted).as_str()]).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fill(data: &str, value: &str, form: Form) -> Result<Value> {
        let text = format!("apiVersion: v1\nkind: KubeadmConfig\nmetadata: {{name: demo}}\ndata:\n{data}\n");
        let filled = Filled::new(&Template::parse(&text)?, &|_| Some(value.into()), |_, _| form)?;
        Ok(filled.parse()?[0]["data"].clone())
    }

    #[test]
    fn text_arrives_intact_between_any_quotes() {
        for value in [r"CORP\tester", "it's", "a\"b\\", "0123", "no", "a: b #c", "two\nlines", "[a]", "ctlvalue0x"] {
            let filled = fill("- ${V}\n- '${V}'\n- \"${V}\"\n- x${V}\n- ${V}: 1", value, Form::Text).unwrap();
            assert_eq!(filled, json!([value, value, value, format!("x{value}"), {value: 1}]));
        }
    }

    #[test]
    fn a_nested_file_gets_the_quoting_of_its_own_format() {
        let nested = "- |\n  # kept\n  password: \"${V}\"\n  ini: |\n    [a]\n    password = \"${V}\"";
        let filled = fill(nested, "a\"b\\", Form::Text).unwrap();
        assert!(filled[0].as_str().unwrap().starts_with("# kept\n"));
        let inner: Value = yaml::from_str(filled[0].as_str().unwrap()).unwrap();
        assert_eq!(inner, json!({"password": "a\"b\\", "ini": "[a]\npassword = \"a\\\"b\\\\\"\n"}));
        assert_eq!(fill("- |\n  a:   '${V}'", "10.0.0.1", Form::Text).unwrap()[0], "a:   '10.0.0.1'\n");
    }

    #[test]
    fn a_shell_reads_back_the_same_text() {
        let value = "a b'\"$(id)`id`\\\n*";
        let filled = fill("  bootCommands:\n  - printf %s ${V} '${V}' \"${V}\"", value, Form::Text).unwrap();
        let run = std::process::Command::new("sh").args(["-c", filled["bootCommands"][0].as_str().unwrap()]).output();
        assert_eq!(String::from_utf8(run.unwrap().stdout).unwrap(), value.repeat(3));
    }

    #[test]
    fn what_has_no_spelling_in_its_place_is_refused() {
        for (data, value) in [("- |\n  [a]\n  b = ${V}", "two\nlines"), ("- ${V}", "{{ a }}")] {
            assert!(fill(data, value, Form::Text).unwrap_err().is::<Misfit>());
        }
    }

    #[test]
    fn a_variable_can_still_be_yaml() {
        for (data, value, meant) in [
            ("- ${V}", "3", json!([3])),
            ("- ${V}\n- '${V}'", r#"["a", "b"]"#, json!(["a", "b", "a", "b"])),
            ("  args: [${V}, '${V}']", r#"["a"]"#, json!({"args": [["a"], r#"["a"]"#]})),
            ("  a: 1\n  ${V}", "b: 2", json!({"a": 1, "b": 2})),
            ("- \"${V}\"", r"a\tb", json!([r"a\tb"])),
        ] {
            assert_eq!(fill(data, value, Form::Yaml).unwrap(), meant);
        }
    }

    #[test]
    fn networks_are_a_list_or_items_or_text() {
        let data = "  cidrBlocks: ${V}\n  items: [a, '${V}']\n  cidr: ${V}\n  flag: --cidr=${V}";
        let meant = json!({"cidrBlocks": ["x", "y"], "items": ["a", "x", "y"], "cidr": "x,y", "flag": "--cidr=x,y"});
        assert_eq!(fill(data, r#"["x","y"]"#, Form::Networks).unwrap(), meant);
    }
}
