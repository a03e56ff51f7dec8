//! Spelling a value for its place in a script or a configuration file.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quote {
    Single,
    Double,
}

/// The quote that the start of a line has opened and not closed.
pub fn open_quote(line: &str) -> Option<Quote> {
    let mut open = None;
    let mut letters = line.chars();
    while let Some(letter) = letters.next() {
        match (letter, open) {
            ('\\', None | Some(Quote::Double)) => drop(letters.next()),
            ('\'', None) => open = Some(Quote::Single),
            ('"', None) => open = Some(Quote::Double),
            ('\'', Some(Quote::Single)) | ('"', Some(Quote::Double)) => open = None,
            _ => {}
        }
    }
    open
}

fn escape(value: &str, special: &str) -> String {
    value.chars().flat_map(|letter| special.contains(letter).then_some('\\').into_iter().chain([letter])).collect()
}

pub fn for_shell(value: &str, within: Option<Quote>) -> String {
    let is_one_word = value.chars().all(|letter| letter.is_ascii_alphanumeric() || "_./=+,:@%-".contains(letter));
    match within {
        Some(Quote::Double) => escape(value, "\\\"$`"),
        Some(Quote::Single) => value.replace('\'', r"'\''"),
        None if is_one_word && !value.is_empty() => value.into(),
        None => format!("'{}'", for_shell(value, Some(Quote::Single))),
    }
}

/// For INI, TOML and their like, which have escapes only between double quotes.
pub fn for_file(value: &str, within: Option<Quote>) -> Result<String, &'static str> {
    let spelt = match within {
        Some(Quote::Double) => escape(value, "\\\"").replace('\n', r"\n").replace('\t', r"\t"),
        Some(Quote::Single) if value.contains('\'') => return Err("holds a `'`, which would end a quote in a file"),
        _ => value.into(),
    };
    match spelt.contains(char::is_control) {
        true => Err("holds a line break or another control character, which a file that takes it cannot hold"),
        false => Ok(spelt),
    }
}

pub fn is_jinja(text: &str) -> bool {
    ["{{", "{%", "{#"].iter().any(|start| text.contains(start))
}
