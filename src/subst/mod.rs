//! `${VAR}` substitution with clusterctl's results, which are not the shell's. `docs/reference/variables.md` lists the forms.

mod parse;
mod pattern;

use std::{borrow::Cow, collections::BTreeMap};

use self::parse::{Expression, Operator, Piece, Place, Side};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}; write `$${{` for a literal `${{`")]
pub struct SyntaxError {
    line: usize,
    message: &'static str,
}

const LARGEST_RESULT: usize = 64 << 20;
/// The bytes that one rendering may read and write in all.
const MOST_WORK: usize = 4 * LARGEST_RESULT;

#[derive(Debug, thiserror::Error)]
#[error("its variables expand to more than the limit of {} MiB", LARGEST_RESULT >> 20)]
pub struct TooLarge;

#[derive(Debug)]
pub struct Template<'a> {
    pieces: Vec<Piece<'a>>,
}

pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

type Filter<'a> = &'a mut dyn FnMut(&str, String) -> String;

impl<'a> Template<'a> {
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        parse::template(text).map(|pieces| Self { pieces })
    }

    /// Each variable, with its default if it has one. As in clusterctl, the first mention decides.
    pub fn variables(&self) -> BTreeMap<&'a str, Option<String>> {
        let mut variables = BTreeMap::new();
        for piece in &self.pieces {
            let Piece::Expression(expression) = piece else { continue };
            variables.entry(expression.name).or_insert_with(|| {
                let written = expression.arguments.iter().map(|argument| match argument {
                    Piece::Text(text) => text.to_string(),
                    Piece::Expression(inner) => format!("${{{}}}", inner.name),
                });
                Some(written.collect::<String>()).filter(|default| !default.is_empty())
            });
        }
        variables
    }

    /// Every variable that can affect the result, nested ones included.
    pub fn mentions(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        let mut pieces: Vec<&Piece<'a>> = self.pieces.iter().collect();
        while let Some(piece) = pieces.pop() {
            if let Piece::Expression(expression) = piece {
                names.push(expression.name);
                pieces.extend(&expression.arguments);
            }
        }
        names
    }

    /// The required variables that have no value, sorted.
    pub fn missing(&self, lookup: Lookup<'_>) -> Vec<String> {
        let unset = self.variables().into_iter().filter(|(name, default)| default.is_none() && lookup(name).is_none());
        unset.map(|(name, _)| name.to_owned()).collect()
    }

    /// Inserts each value once, literally. A variable without a value is empty.
    pub fn render(&self, lookup: Lookup<'_>) -> Result<String, TooLarge> {
        self.render_through(lookup, &mut |_, value| value)
    }

    /// Inserts what `filter` makes of each variable's name and result. A default is the template's own text.
    pub fn render_through(&self, lookup: Lookup<'_>, filter: Filter<'_>) -> Result<String, TooLarge> {
        let mut text = String::new();
        let mut work = 0;
        for piece in &self.pieces {
            text += &evaluate(piece, lookup, filter, &mut work)?;
            if text.len() > LARGEST_RESULT {
                return Err(TooLarge);
            }
        }
        Ok(text)
    }
}

fn evaluate<'a>(
    piece: &'a Piece<'_>,
    lookup: Lookup<'_>,
    filter: Filter<'_>,
    work: &mut usize,
) -> Result<Cow<'a, str>, TooLarge> {
    let Expression { name, operator, arguments } = match piece {
        Piece::Text(text) => return Ok(text.as_ref().into()),
        Piece::Expression(expression) => expression,
    };
    let value = lookup(name).unwrap_or_default();
    let takes_default = matches!(operator, Operator::Default) && value.is_empty();
    let inner: Filter<'_> = if takes_default { &mut *filter } else { &mut |_, value| value };
    let arguments: Vec<_> =
        arguments.iter().map(|argument| evaluate(argument, lookup, inner, work)).collect::<Result<_, _>>()?;
    let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
    let repeats = match (operator, arguments.first()) {
        (Operator::Replace(Place::All), Some(from)) => value.matches(from).count(),
        (Operator::Trim(..), _) => value.len(),
        _ => 1,
    };
    *work = work
        .saturating_add(repeats.saturating_mul(arguments.iter().map(|text| text.len()).sum()))
        .saturating_add(value.len());
    if *work > MOST_WORK {
        return Err(TooLarge);
    }
    let result = operate(*operator, value, &arguments);
    Ok(if takes_default { result } else { filter(name, result) }.into())
}

fn operate(operator: Operator, value: String, arguments: &[&str]) -> String {
    let change_first = |change: fn(&str) -> String| {
        let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
        change(first) + rest
    };
    match (operator, arguments) {
        (Operator::Default, _) if value.is_empty() => arguments.concat(),
        (Operator::Length, _) => value.len().to_string(),
        (Operator::UpperAll, _) => value.to_uppercase(),
        (Operator::LowerAll, _) => value.to_lowercase(),
        (Operator::UpperFirst, _) => change_first(str::to_uppercase),
        (Operator::LowerFirst, _) => change_first(str::to_lowercase),
        (Operator::Substring, [offset, length @ ..]) => substring(&value, offset, length.first()).unwrap_or(value),
        (Operator::Trim(side, wanted), [glob]) => pattern::trim(&value, glob, side, wanted),
        (Operator::Replace(Place::First), [from, to @ ..]) => value.replacen(from, &to.concat(), 1),
        (Operator::Replace(Place::All), [from, to @ ..]) => value.replace(from, &to.concat()),
        (Operator::Replace(Place::At(Side::Start)), [from, to]) => {
            value.strip_prefix(from).map(|rest| format!("{to}{rest}")).unwrap_or(value)
        }
        (Operator::Replace(Place::At(Side::End)), [from, to]) => {
            value.strip_suffix(from).map(|rest| format!("{rest}{to}")).unwrap_or(value)
        }
        _ => value,
    }
}

/// Counts in bytes. `None` when a bound is not an integer.
fn substring(value: &str, offset: &str, length: Option<&&str>) -> Option<String> {
    let offset: isize = offset.parse().ok()?;
    let start = if offset < 0 { value.len().saturating_add_signed(offset) } else { offset.unsigned_abs() };
    let end = match length {
        Some(length) => start.saturating_add_signed(length.parse().ok()?).min(value.len()),
        None => value.len(),
    };
    Some(String::from_utf8_lossy(value.as_bytes().get(start..end).unwrap_or_default()).into_owned())
}

impl Template<'_> {
    /// For a text that `is_valid` refuses: says which variable's value is to blame, if one alone is.
    pub fn blame(&self, lookup: Lookup<'_>, is_valid: impl Fn(&str) -> bool) -> Option<String> {
        let is_plain = |value: String| value.chars().all(|letter| letter.is_ascii_alphanumeric());
        let mut suspects = self.variables().into_keys().filter(|name| !lookup(name).is_none_or(is_plain));
        let culprit = suspects.find(|suspect| {
            let without_it = |name: &str| if name == *suspect { Some("x".into()) } else { lookup(name) };
            self.render(&without_it).is_ok_and(|text| is_valid(&text))
        })?;
        Some(format!("the value of ${{{culprit}}} breaks the YAML around it; change or quote it"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn lookup(name: &str) -> Option<String> {
        let values = [("A", "abcabc"), ("P", "a/b/c"), ("E", ""), ("D", "x$$y${A}"), ("W", "éß")];
        values.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
    }

    #[test]
    fn expressions_give_clusterctls_results() {
        let cases = [
            ("${A} ${ A }", "abcabc abcabc"),
            (r"$A $(A) a\\b", r"$A $(A) a\\b"),
            ("$${A} $$${A} a$$b", "${A} $abcabc a$b"),
            ("${E:=d}${E=d}${U:-d}${U:+d}${U:?d}${A:+d}", "dddddabcabc"),
            ("${U:-x${A}y}${U:-$$}${U:-{}}", "xabcabcy$${}"),
            ("${A:1:2} ${A: -2} ${A:4} ${A:9}", "bc abcabc bc "),
            ("${A^} ${A^^} ${#A}", "Abcabc ABCABC 6"),
            ("${A/b/X} ${A//b/} ${A/#a/X} ${A/%c/X} ${A/#a/}", "aXcabc acac Xbcabc abcabX abcabc"),
            (r"${P//\//-} ${P#*/} ${P##*/} ${P%/*} ${P%%/*} ${A#[a-b]?}", "a-b-c b/c c a/b a cabc"),
            ("${D}", "x$$y${A}"),
        ];
        for (text, expected) in cases {
            assert_eq!(Template::parse(text).unwrap().render(&lookup).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn the_first_mention_decides_whether_a_variable_is_required() {
        let template = Template::parse("${Z} ${Z:-d} ${U:-d} ${U} ${V:-} ${E} ${N:-${M}}").unwrap();
        assert_eq!(template.missing(&lookup), ["V", "Z"]);
    }

    #[test]
    fn a_malformed_expression_names_its_line() {
        for text in ["${A-d}", "${A.b}", "${}", "${ A:-d }", "${A/b}", "${A", &"${A:-".repeat(500)] {
            assert_eq!(Template::parse(&format!("a\n{text}")).unwrap_err().line, 2, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_value_goes_in_literally_and_a_default_only_for_an_empty_one(value in r"[${}:=A\\ \né]{0,12}", around in "[^$]{0,8}") {
            let text = format!("{around}${{A}}{around}${{A:=default}}");
            let rendered = Template::parse(&text).unwrap().render(&|_| Some(value.clone())).unwrap();
            prop_assert_eq!(rendered, format!("{around}{value}{around}{}", if value.is_empty() { "default" } else { &value }));
        }

        #[test]
        fn escaping_every_dollar_keeps_any_text(text in r"(\$\{W[:#%/^][-0-9*?\[\]/\\:é]{0,5}\}|[${}W]){0,4}") {
            if let Ok(template) = Template::parse(&text) {
                template.render(&lookup).unwrap();
            }
            prop_assert_eq!(Template::parse(&text.replace('$', "$$")).unwrap().render(&lookup).unwrap(), text);
        }
    }
}
