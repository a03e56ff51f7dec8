//! A fleet's plan or result as Markdown, for a comment on a pull request.

use std::path::Path;

use anyhow::Result;

use super::results::{Results, Turn};
use crate::{files, manifest::ObjectId, plan::Mode, report::count, text::sanitized};

/// The first line, by which a job finds its earlier comment, and we our earlier file.
const MARK: &str = "<!-- ctl -->";
/// In bytes. GitHub takes a comment of at most 65,536 characters.
const ROOM: usize = 60_000;
const CUT: &str = "\n**The rest is too long for a comment. The output of the command has all of it.**\n";

pub fn ensure_is_replaceable(path: &Path) -> Result<()> {
    files::ensure_is_replaceable(path, "a file of --markdown", |start| start.starts_with(MARK.as_bytes()))
}

/// Text that stays text in a table or an HTML element, and mentions nobody.
fn escaped(text: &str) -> String {
    let spell = |letter: char| match letter {
        _ if r"<>&|\`*_[]~@#$".contains(letter) => format!("&#{};", u32::from(letter)),
        _ => letter.to_string(),
    };
    text.chars().map(spell).collect()
}

/// With a fence that is longer than any in the text.
fn folded(heading: &str, language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    let heading = escaped(heading);
    format!(
        "\n<details><summary>{heading}</summary>\n\n{fence}{language}\n{}\n{fence}\n\n</details>\n",
        text.trim_end()
    )
}

pub fn render(results: &Results<'_>, command: &str) -> String {
    let turns = &results.turns;
    let noun = if results.mode == Mode::Preview { "Plan" } else { "Result" };
    let mut text = format!("{MARK}\n### {noun} of `ctl {command}` for {}\n\n", count(turns.len(), "cluster"));
    text += if results.has_waves() {
        "| Wave | Clusters | Result |\n|---|---|---|\n"
    } else {
        "| Clusters | Result |\n|---|---|\n"
    };

    let mut rows: Vec<(Option<&str>, String, Vec<String>)> = Vec::new();
    for turn in turns {
        let result = if turn.failure().is_some() { "**failed**".into() } else { escaped(&results.result_of(turn)) };
        match rows.iter_mut().find(|(wave, other, _)| *wave == turn.wave && *other == result) {
            Some((.., labels)) => labels.push(turn.member.label()),
            None => rows.push((turn.wave, result, vec![turn.member.label()])),
        }
    }
    let rows = rows.iter().map(|(wave, result, labels)| {
        let wave = wave.map(|wave| format!("| {} ", escaped(wave))).unwrap_or_default();
        format!("{wave}| {} | {result} |\n", escaped(&labels.join(", ")))
    });
    let failure = |turn: &Turn<'_>| Some(folded(&format!("{} failed", turn.member.label()), "", &turn.failure()?));
    let changes = results.groups.iter().map(|group| folded(&group.heading(), "diff", &sanitized(&group.text)));

    let mut is_cut = false;
    for part in rows.chain(turns.iter().filter_map(failure)).chain(changes) {
        if text.len() + part.len() > ROOM {
            is_cut = true;
        } else {
            text += &part;
        }
    }
    if is_cut { text + CUT } else { text }
}

pub fn write(path: &Path, text: &str, left_behind: &[ObjectId]) -> Result<()> {
    if left_behind.is_empty() {
        return files::write_shared(path, text);
    }
    let names = Vec::from_iter(left_behind.iter().map(|cluster| cluster.name.clone()));
    let names = escaped(&crate::report::some_of(&names, ", "));
    files::write_shared(path, format!("{text}\n**These still exist, and no file describes them:** {names}\n"))
}

#[cfg(test)]
#[test]
fn no_text_gets_out_of_its_cell_or_its_fence() {
    assert_eq!(escaped("a|<b> @c"), "a&#124;&#60;b&#62; &#64;c");
    assert!(folded("a", "diff", "+ ````\n").contains("\n`````diff\n+ ````\n`````\n"));
}
