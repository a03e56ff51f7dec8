//! A command's result on stdout: text for people, or one JSON document for scripts.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{lines::sanitized, seconds, table};
use crate::{
    exit::Exit,
    plan::{Engine, Step},
};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// A command fills in both forms. What it has filled in by the time it fails is still part of the JSON.
#[derive(Default)]
pub struct Reply {
    fields: Map<String, Value>,
    data: String,
    summary: Vec<String>,
}

impl Reply {
    pub fn field(&mut self, key: &str, value: impl Serialize) {
        self.fields.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
    }

    /// The text that the user asked for.
    pub fn data(&mut self, text: impl AsRef<str>) {
        self.data += text.as_ref();
    }

    /// A paragraph about what was done, which `--quiet` leaves out.
    pub fn summary(&mut self, paragraph: impl AsRef<str>) {
        self.summary.push(format!("{}\n", sanitized(paragraph.as_ref()).trim_end()));
    }

    /// How long each stage took, and whether anything changed.
    pub fn timings(&mut self, engine: &Engine) {
        let timings = engine.timings();
        let rounded = |timing: &crate::plan::Timing| (timing.elapsed.as_secs_f64() * 1000.0).round() / 1000.0;
        self.field(
            "stages",
            Vec::from_iter(timings.iter().map(|timing| json!({"name": timing.stage, "seconds": rounded(timing)}))),
        );
        self.field("changed", engine.changed_anything());
        if !timings.is_empty() {
            self.summary(table::render(
                ["STAGE", "TIME"],
                timings.iter().map(|timing| [timing.stage.clone(), seconds(timing.elapsed)]),
            ));
        }
    }

    pub fn drop_summary(&mut self) {
        self.summary.clear();
    }

    /// The result of a dry run.
    pub fn plan(&mut self, steps: &[Step]) {
        self.field("dryRun", true);
        self.field("plan", steps);
        let mut stage = "";
        for (number, step) in (1..).zip(steps) {
            if step.stage != stage {
                stage = &step.stage;
                self.data(format!("{stage}\n"));
            }
            let after: Vec<usize> = step.after.iter().map(|id| id.0).collect();
            let order = match &after[..] {
                [] if number > 1 => " (at once)".into(),
                [] => String::new(),
                [previous] if previous + 1 == number => String::new(),
                _ => format!(" (after {})", after.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")),
            };
            self.data(format!("{number:>4}. {}{order}\n", step.name));
            step.details.iter().for_each(|detail| self.data(format!("        {}\n", sanitized(detail))));
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.fields.get(key) == Some(&Value::Bool(true))
    }

    pub fn take_data(&mut self) -> String {
        std::mem::take(&mut self.data)
    }

    pub fn into_json(mut self, error: Option<&anyhow::Error>) -> Value {
        self.field("ok", error.is_none());
        self.field("exitCode", error.map_or(0, |error| Exit::of(error).code()));
        self.field("error", error.map(|error| sanitized(&format!("{error:#}"))));
        Value::Object(self.fields)
    }

    pub fn print(mut self, command: &str, format: Format, error: Option<&anyhow::Error>) -> Result<()> {
        let text = match (format, error) {
            (Format::Json, _) => {
                self.field("command", command);
                format!("{:#}\n", self.into_json(error))
            }
            (Format::Text, Some(_)) => self.data,

            (Format::Text, None) => self.data + &self.summary.join("\n"),
        };
        print_data(&text).map(drop)
    }
}

/// Writes to stdout at once, and says whether anybody still reads it.
pub fn print_data(text: &str) -> Result<bool> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write the result"),
    }
}
