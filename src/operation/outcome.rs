//! What a command has found or done, as fields for scripts and as text for people. `ui` prints one of the two.

use std::cell::RefCell;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    exit::Exit,
    k8s::Difference,
    plan::{Engine, Step},
    text::{sanitized, seconds, table},
};

/// What has been filled in by the time of a failure is still part of the JSON.
#[derive(Default)]
pub struct Outcome {
    fields: RefCell<Map<String, Value>>,
    data: RefCell<String>,
    summary: RefCell<Vec<String>>,
    /// `data`, less what only surrounds a change.
    change: RefCell<String>,
    headlines: RefCell<Vec<String>>,
}

impl Outcome {
    pub fn field(&self, key: &str, value: impl Serialize) {
        self.fields.borrow_mut().insert(key.into(), serde_json::to_value(value).unwrap_or_default());
    }

    /// The text that the user asked for.
    pub fn data(&self, text: impl AsRef<str>) {
        self.data.borrow_mut().push_str(text.as_ref());
        self.change.borrow_mut().push_str(text.as_ref());
    }

    pub(super) fn difference(&self, difference: &Difference) {
        self.data.borrow_mut().push_str(&difference.diff);
        self.change
            .borrow_mut()
            .push_str(&format!("{} {} {}\n", difference.action, difference.object, difference.edits));
    }

    /// What two clusters of a fleet have in common if they get the same change.
    pub(super) fn take_change(&self) -> String {
        self.change.take()
    }

    /// A few words on what changes, for a fleet's table.
    pub fn add_to_headline(&self, parts: impl IntoIterator<Item = String>) {
        let mut headlines = self.headlines.borrow_mut();
        for part in parts.into_iter().map(|part| sanitized(&part)) {
            if !headlines.contains(&part) {
                headlines.push(part);
            }
        }
    }

    pub(super) fn headline(&self) -> Option<String> {
        Some(self.headlines.borrow().join("; ")).filter(|headline| !headline.is_empty())
    }

    /// A paragraph about what was done, which `--quiet` leaves out.
    pub fn summary(&self, paragraph: impl AsRef<str>) {
        self.summary.borrow_mut().push(format!("{}\n", sanitized(paragraph.as_ref()).trim_end()));
    }

    /// How long each stage took, and whether anything changed.
    pub(super) fn timings(&self, engine: &Engine) {
        let timings = engine.timings();
        let rounded = |timing: &crate::plan::Timing| (timing.elapsed.as_secs_f64() * 1000.0).round() / 1000.0;
        self.field(
            "stages",
            Vec::from_iter(timings.iter().map(|timing| json!({"name": timing.stage, "seconds": rounded(timing)}))),
        );
        self.field("changed", engine.changed_anything());
        if !timings.is_empty() {
            self.summary(table(
                ["STAGE", "TIME"],
                timings.iter().map(|timing| [timing.stage.clone(), seconds(timing.elapsed)]),
            ));
        }
    }

    pub fn take_summary(&self) -> String {
        self.summary.take().join("\n")
    }

    /// Runs work whose fields would replace those that the user is to see.
    pub async fn discarding_fields_of<T>(&self, work: impl Future<Output = T>) -> T {
        let kept = self.fields.take();
        let value = work.await;
        self.fields.replace(kept);
        value
    }

    /// The result of a dry run.
    pub fn plan(&self, steps: &[Step]) {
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
        self.fields.borrow().contains_key(key)
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.fields.borrow().get(key) == Some(&Value::Bool(true))
    }

    pub fn take_data(&self) -> String {
        self.data.take()
    }

    pub fn into_json(self, error: Option<&anyhow::Error>) -> Value {
        self.field("ok", error.is_none());
        self.field("exitCode", error.map_or(0, |error| Exit::of(error).code()));
        self.field("error", error.map(|error| sanitized(&format!("{error:#}"))));
        Value::Object(self.fields.into_inner())
    }
}
