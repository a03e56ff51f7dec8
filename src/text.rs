//! Text for people: tables, lists, times, and what makes others' text safe to show.

use crate::secrets;

const NARROWEST: usize = 10;
const GAP: usize = 3;

/// Spaced like kubectl's and clusterctl's.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = std::iter::once(heading.map(str::to_owned)).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| console::measure_text_width(&row[column]) + GAP).fold(NARROWEST, usize::max)
    });
    let line = |row: &[String; N]| {
        row.iter()
            .zip(widths)
            .map(|(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None))
            .collect::<String>()
    };
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

/// Masks secrets, and keeps a server's or a hook's text from steering the terminal.
pub fn sanitized(text: &str) -> String {
    let plain = secrets::redact(&console::strip_ansi_codes(text));
    plain.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ")
}

/// Each item on a line of its own, to follow a heading.
pub fn indented(items: &[String]) -> String {
    items.iter().map(|item| format!("\n  {item}")).collect()
}

pub fn seconds(elapsed: std::time::Duration) -> String {
    match elapsed.as_secs() {
        0..60 => format!("{:.1}s", elapsed.as_secs_f64()),
        whole => format!("{}m{:02}s", whole / 60, whole % 60),
    }
}

pub fn age(since: jiff::Timestamp) -> String {
    match jiff::Timestamp::now().duration_since(since).as_secs().max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// Empty if there are no items.
pub fn bullets(heading: &str, items: impl IntoIterator<Item: AsRef<str>>) -> String {
    let lines: String = items.into_iter().map(|item| format!("  - {}\n", item.as_ref())).collect();
    if lines.is_empty() { lines } else { format!("{heading}:\n{lines}") }
}

/// Leaves out the middle. Kubernetes' programs put the subject of a message first, and its cause last.
pub fn shortened(text: &str, room: usize) -> String {
    let letters = Vec::from_iter(text.chars());
    if letters.len() <= room {
        return text.into();
    }
    let kept = room.saturating_sub(1);
    let of_start = kept * 2 / 5;
    let start = String::from_iter(&letters[..of_start]);
    let end = String::from_iter(&letters[letters.len() - (kept - of_start)..]);
    // Half a word reads as another word.
    let whole_end = end.find(' ').filter(|space| *space < end.len() / 3).map_or(&end[..], |space| &end[space..]);
    format!("{start}…{whole_end}")
}
