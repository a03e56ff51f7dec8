//! What a command has done to each cluster of a fleet, as a table, as text and as JSON.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::Value;

use super::runs::{MemberRun, worst};
use crate::{
    config::install::fleet::Member,
    exit::Exit,
    operation::{Operation, Outcome, PENDING_CHANGES},
    plan::Mode,
    report,
    text::{sanitized, seconds, shortened, table},
};

/// The whole error has been printed by the time of the table.
const WIDEST_ERROR: usize = 48;
const WIDEST_RESULT: usize = 120;
const NOT_TOUCHED: &str = "not touched";

/// What the table says of a member that succeeded.
#[derive(Clone, Copy)]
pub struct ResultWords {
    pub changed: &'static str,
    pub unchanged: &'static str,
}

impl ResultWords {
    pub const CHANGED: Self = Self { changed: "changed", unchanged: "unchanged" };

    pub const fn always(word: &'static str) -> Self {
        Self { changed: word, unchanged: word }
    }
}

pub struct Turn<'a> {
    pub member: &'a Member,
    pub wave: Option<&'a str>,
    /// `None` if an earlier wave has failed.
    pub run: Option<MemberRun>,
}

/// The clusters of a preview that have the same change, or else one cluster.
pub struct Group {
    pub labels: Vec<String>,
    /// What the first of them has printed.
    pub text: String,
}

pub struct Results<'a> {
    pub turns: Vec<Turn<'a>>,
    pub groups: Vec<Group>,
    pub mode: Mode,
    words: ResultWords,
}

/// With a mark in the place of each whole `word`.
fn without(text: &str, word: &str) -> String {
    let mut rest = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(word).filter(|_| !word.is_empty()) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            rest += &text[done..start];
            rest.push('\0');
            done = end;
        }
    }
    rest + &text[done..]
}

fn groups(turns: &[Turn<'_>], mode: Mode) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut places = HashMap::new();
    for Turn { member, run, .. } in turns {
        let Some(MemberRun { label, outcome, .. }) = run else { continue };
        let text = outcome.take_data();
        if text.is_empty() {
            continue;
        }
        let mut place = groups.len();
        if mode == Mode::Preview {
            let change = outcome.take_change().replace(&format!(" {}/", member.namespace), " /");
            place = *places.entry(crate::files::sha256(without(&change, label))).or_insert(place);
        }
        match groups.get_mut(place) {
            Some(group) => group.labels.push(label.clone()),
            None => groups.push(Group { labels: vec![label.clone()], text }),
        }
    }
    groups
}

impl Group {
    pub fn heading(&self) -> String {
        match &self.labels[..] {
            [first, _, ..] => format!("{}: the same change, as shown for {first}", self.labels.join(", ")),
            only => only.concat(),
        }
    }
}

impl Turn<'_> {
    fn error(&self) -> Option<&anyhow::Error> {
        self.run.as_ref()?.result.as_ref().err()
    }

    /// Exit 10 only says that there is a change.
    pub fn failure(&self) -> Option<String> {
        let error = self.error().filter(|error| Exit::of(error) != Exit::Changes)?;
        Some(sanitized(&format!("{error:#}")))
    }

    fn into_json(self) -> Value {
        let is_touched = self.run.is_some();
        let (outcome, error, elapsed) = match self.run {
            Some(MemberRun { outcome, result, elapsed, .. }) => (outcome, result.err(), elapsed),
            None => (Outcome::default(), Some(anyhow::anyhow!(NOT_TOUCHED)), Default::default()),
        };
        outcome.field("file", &self.member.file);
        outcome.field("name", &self.member.name);
        outcome.field("seconds", elapsed.as_millis() as f64 / 1000.0);
        outcome.headline().inspect(|headline| outcome.field("changes", headline));
        self.wave.inspect(|wave| outcome.field("wave", wave));
        let mut json = outcome.into_json(error.as_ref());
        if !is_touched {
            json["exitCode"] = Value::Null;
        }
        json
    }
}

impl<'a> Results<'a> {
    pub fn new(turns: Vec<Turn<'a>>, words: ResultWords, mode: Mode) -> Self {
        Self { groups: groups(&turns, mode), turns, mode, words }
    }

    pub fn has_waves(&self) -> bool {
        self.turns.iter().any(|turn| turn.wave.is_some())
    }

    /// On one line.
    pub fn result_of(&self, turn: &Turn<'_>) -> String {
        let Some(MemberRun { outcome, .. }) = &turn.run else { return NOT_TOUCHED.into() };
        if let Some(failure) = turn.failure() {
            return shortened(&Vec::from_iter(failure.lines().map(str::trim)).join(" "), WIDEST_ERROR);
        }
        let word = match () {
            _ if outcome.is_set(PENDING_CHANGES) => "would change",
            _ if outcome.has(PENDING_CHANGES) => "unchanged",
            _ if outcome.is_set("dryRun") => "checked",
            _ if outcome.is_set("changed") => self.words.changed,
            _ => self.words.unchanged,
        };
        outcome.headline().map_or(word.into(), |headline| format!("{word}: {headline}"))
    }

    fn table(&self) -> String {
        let rows = self.turns.iter().map(|turn| {
            let (exit, time) = match &turn.run {
                Some(run) => (turn.error().map_or(0, |error| Exit::of(error).code()).to_string(), seconds(run.elapsed)),
                None => ("-".into(), "-".into()),
            };
            let result = shortened(&self.result_of(turn), WIDEST_RESULT);
            [turn.member.label(), turn.wave.unwrap_or_default().into(), exit, time, result]
        });
        if self.has_waves() {
            return table(["CLUSTER", "WAVE", "EXIT", "TIME", "RESULT"], rows);
        }
        table(
            ["CLUSTER", "EXIT", "TIME", "RESULT"],
            rows.map(|[label, _, exit, time, result]| [label, exit, time, result]),
        )
    }

    /// Puts it all into the outcome, and fails with the gravest exit code.
    pub fn report(self, operation: &Operation) -> Result<()> {
        let outcome = &operation.outcome;
        let runs = || self.turns.iter().filter_map(|turn| turn.run.as_ref());
        let mut verdict = worst(runs());
        if runs().any(|run| run.outcome.has(PENDING_CHANGES)) {
            outcome.field(PENDING_CHANGES, runs().any(|run| run.outcome.is_set(PENDING_CHANGES)));
        }
        let untouched =
            Vec::from_iter(self.turns.iter().filter(|turn| turn.run.is_none()).map(|turn| turn.member.label()));
        if !untouched.is_empty() {
            let names = report::some_of(&untouched, ", ");
            verdict = verdict.map_err(|error| {
                Exit::of(&error).error(format!("{error:#}; the later waves were not touched: {names}"))
            });
        }
        if self.has_waves() {
            outcome.field("notTouched", untouched);
        }
        for group in &self.groups {
            outcome.data(format!("# {}\n{}\n", group.heading(), group.text));
        }
        if self.mode == Mode::Preview {
            outcome.field("groups", Vec::from_iter(self.groups.iter().map(|group| &group.labels)));
        }
        if verdict.is_ok() {
            outcome.summary(self.table());
        } else {
            outcome.data(self.table());
        }
        outcome.field("clusters", Vec::from_iter(self.turns.into_iter().map(Turn::into_json)));
        outcome.field("changed", operation.engine.changed_anything());
        verdict
    }
}

#[cfg(test)]
#[test]
fn a_name_is_taken_out_only_where_it_stands_whole() {
    assert_eq!(without("eu-worker of eu, not europe or neu", "eu"), "\0-worker of \0, not europe or neu");
}
