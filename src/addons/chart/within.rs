//! Finds what a chart has made up within a longer text, such as a URL or a configuration file, and its live value.

use std::{cmp::Reverse, ops::Range};

use similar::{Algorithm, DiffTag};

/// Two random texts may share this many bytes by chance.
const LONGEST_COINCIDENCE: usize = 2;
/// With less, only the text before it on its line can show that a word is the made-up one.
pub const SHORTEST: usize = 6;
const MOST_CONTEXT: usize = 200;

/// Each run of letters and digits, and each other character.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let run = rest.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let (word, after) = rest.split_at(run.max(first.len_utf8()));
        words.push(word);
        rest = after;
    }
    words
}

/// Where each word starts, and where the last one ends.
fn boundaries(words: &[&str]) -> Vec<usize> {
    let mut boundaries = vec![0];
    for word in words {
        boundaries.push(boundaries[boundaries.len() - 1] + word.len());
    }
    boundaries
}

/// The parts of `first` in which `second` differs.
pub fn made_up(first: &str, second: &str) -> Vec<Range<usize>> {
    let own = words(first);
    let starts = boundaries(&own);
    let mut parts: Vec<Range<usize>> = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, &own, &words(second)) {
        if step.tag() == DiffTag::Equal {
            continue;
        }
        let part = starts[step.old_range().start]..starts[step.old_range().end];
        match parts.last_mut() {
            Some(last) if part.start - last.end <= LONGEST_COINCIDENCE => last.end = part.end,
            _ => parts.push(part),
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// A made-up part, with the fixed text on either side of it.
struct Gap<'a> {
    part: Range<usize>,
    before: &'a str,
    after: &'a str,
}

impl Gap<'_> {
    /// The live value, if that starts at `start`, and how well the text before it, its length and the text after it agree.
    fn filled_at(&self, first: &str, live: &str, start: usize) -> Option<(Range<usize>, [usize; 3])> {
        let is_same = |(a, b): &(u8, u8)| a == b;
        let left = self.before.bytes().rev().zip(live[..start].bytes().rev()).take(MOST_CONTEXT).take_while(is_same);
        let left = left.count();
        if left == 0 && !(self.before.is_empty() && start == 0) {
            return None;
        }
        let next = self.after.chars().next();
        let same_length = start + self.part.len();
        let is_as_long =
            live.get(same_length..).is_some_and(|rest| rest.is_empty() || rest.starts_with(next.unwrap_or('\n')));
        let end = match next {
            _ if is_as_long => same_length,
            Some(next) => start + live[start..].find([next, '\n']).unwrap_or(live.len() - start),
            None if self.before.is_empty() => live.len(),
            None => start + live[start..].find('\n').unwrap_or(live.len() - start),
        };
        let right = self.after.bytes().zip(live[end..].bytes()).take(MOST_CONTEXT).take_while(is_same).count();

        let made = &first[self.part.clone()];
        let value = &live[start..end];
        let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
        let looks_alike = is_as_long && made.len() >= SHORTEST && (is_plain(value) || !is_plain(made));
        let label = self.before.rsplit('\n').next().unwrap_or_default();
        let has_label = left >= label.len().min(MOST_CONTEXT) && (!label.trim().is_empty() || self.before.is_empty());
        let is_fixed = value.is_empty() || value.len() >= SHORTEST && first.contains(value);
        ((has_label || looks_alike) && !is_fixed).then_some((start..end, [left, usize::from(is_as_long), right]))
    }
}

/// For each of the made-up `parts` of `first` that `live` has a value for: its place, and that value.
pub fn live_values<'a>(first: &str, parts: &[Range<usize>], live: &'a str) -> Vec<(Range<usize>, &'a str)> {
    let starts = boundaries(&words(live));
    let mut candidates = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        let from = if at == 0 { 0 } else { parts[at - 1].end };
        let to = parts.get(at + 1).map_or(first.len(), |next| next.start);
        // A sign at its edge may be the same in both renderings by chance.
        let is_sign = |at: usize| (from..to).contains(&at) && first.as_bytes()[at].is_ascii_punctuation();
        let wider_left = part.start.checked_sub(1).filter(|start| is_sign(*start)).map(|start| start..part.end);
        let wider_right = is_sign(part.end).then(|| part.start..part.end + 1);
        for (rank, part) in [Some(part.clone()), wider_left, wider_right].into_iter().flatten().enumerate() {
            let gap = Gap { before: &first[from..part.start], after: &first[part.end..to], part };
            for (value, score) in starts.iter().filter_map(|start| gap.filled_at(first, live, *start)) {
                if rank == 0 || value.len() == gap.part.len() {
                    candidates.push((score, at, gap.part.clone(), value));
                }
            }
        }
    }
    candidates.sort_by_key(|(score, ..)| Reverse(*score));

    let mut chosen: Vec<(usize, Range<usize>, Range<usize>)> = Vec::new();
    for (_, at, part, value) in candidates {
        let overlaps = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
        if chosen
            .iter()
            .all(|(other, place, taken)| *other != at && !overlaps(place, &part) && !overlaps(taken, &value))
        {
            chosen.push((at, part, value));
        }
    }
    chosen.sort_by_key(|(at, ..)| *at);
    chosen.into_iter().map(|(_, part, value)| (part, &live[value])).collect()
}

pub fn replaced(first: &str, values: &[(Range<usize>, &str)]) -> String {
    let mut text = first.to_owned();
    for (part, value) in values.iter().rev() {
        text.replace_range(part.clone(), value);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `#1` and so on stand for made-up values. Those of `live` must end up in `template`.
    fn assert_keeps(template: &str, live: &str, alphabet: &str) {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let mut values = || {
                [(); 3].map(|()| {
                    String::from_iter(
                        (0..16).map(|_| random.choice(alphabet.as_bytes()).map(|it| *it as char).unwrap()),
                    )
                })
            };
            let fill = |text: &str, values: &[String; 3]| {
                text.replace("#1", &values[0]).replace("#2", &values[1]).replace("#3", &values[2])
            };
            let new = values();
            let other = values();
            let mut old = values();
            let first = fill(template, &new);
            let live = fill(live, &old);
            let kept = replaced(&first, &live_values(&first, &made_up(&first, &fill(template, &other)), &live));
            old[2] = new[2].clone();
            assert_eq!(kept, fill(template, &old), "{first}");
        }
    }

    #[test]
    fn a_value_stays_in_its_place_while_the_text_around_it_changes() {
        let letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
        for alphabet in [letters, &format!("{letters}+/")] {
            for (template, live) in [
                ("db://new:#1@new.test/db", "db://old:#1@old.test/db"),
                (r##"{"a":"#1","host":"new","b":"#2"}"##, r##"{"a":"#1","host":"old","b":"#2"}"##),
                (
                    "new: 1\ndb:\n  password: #1\ncache:\n  password: #2\n",
                    "db:\n  password: #1\ncache:\n  password: #2\n",
                ),
                ("a:\n  key: #1\nnew:\n  key: #3\nb:\n  key: #2", "b:\n  key: #2\na:\n  key: #1"),
                ("host = new\ncookie = #3\ntoken = #1\n", "host = old\ntoken = #1\n"),
            ] {
                assert_keeps(template, live, alphabet);
            }
        }
    }

    #[test]
    fn a_value_of_another_length_stays() {
        let first = "é token = abcdefgh\n";
        let kept = live_values(first, &made_up(first, "é token = ijklmnop\n"), "é token = by händ\n");
        assert_eq!(replaced(first, &kept), "é token = by händ\n");
    }
}
