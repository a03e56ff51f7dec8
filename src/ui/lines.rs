//! An event as a line of a log.

use console::style;
use serde_json::json;

use crate::{
    report::{self, Activity, Event, Level},
    text::{sanitized, seconds, shortened},
};

const WIDEST_PROGRESS: usize = 160;

pub struct Line<'a> {
    pub level: Level,
    event: &'static str,
    activity: Option<&'a Activity>,
    pub member: Option<String>,
    text: String,
}

impl<'a> Line<'a> {
    pub fn of(event: Event<'a>) -> Option<Self> {
        let step = |event, activity: &'a Activity, text: String| (Level::Info, event, Some(activity), text);
        let (level, event, activity, text) = match event {
            Event::Message(level, text) => (level, "message", None, text.to_owned()),
            Event::Started(activity) => step("started", activity, activity.name.clone()),
            Event::Pending(activity) => step("pending", activity, format!("waiting: {}", activity.headline())),
            Event::Finished { activity, elapsed, succeeded } => {
                let outcome = if succeeded { "done" } else { "stopped" };
                step(outcome, activity, format!("{}: {outcome} in {}", activity.name, seconds(elapsed)))
            }
            Event::Transfer { .. } | Event::TransferEnded | Event::LogTo(_) | Event::CloseLog | Event::Verbose => {
                return None;
            }
        };
        let member = report::member();
        // A member with no name goes by its file, which its errors start with.
        let label = member.as_ref().filter(|member| !text.starts_with(&format!("{member}:")));
        let text = sanitized(&label.map_or_else(|| text.clone(), |label| format!("{label}: {text}")));
        Some(Self { level, event, activity, member, text })
    }

    fn level_name(&self) -> &'static str {
        match self.level {
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }

    pub fn plain(&self) -> String {
        let label = style(format!("{}:", self.level_name())).for_stderr().bold();
        match self.level {
            Level::Info => format!("{}\n", self.text),
            Level::Debug => format!("{} {}\n", label.dim(), self.text),
            Level::Warning => format!("{} {}\n", label.yellow(), self.text),
            Level::Error => format!("{} {}\n", label.red(), self.text),
        }
    }

    pub fn timestamped(&self) -> String {
        let prefix = match (self.activity, self.level) {
            (Some(activity), _) => format!("[{}] ", activity.stage),
            (None, Level::Info) => String::new(),
            (None, _) => format!("{}: ", self.level_name()),
        };
        let start = format!("{:.3} {prefix}", jiff::Timestamp::now());
        // A message is said once and whole. Progress only has to show that something moves.
        let room = if self.activity.is_some() { WIDEST_PROGRESS.saturating_sub(start.len()) } else { usize::MAX };
        format!("{start}{}\n", shortened(&self.text, room))
    }

    pub fn json(&self) -> String {
        let mut line = json!({"time": format!("{:.3}", jiff::Timestamp::now()), "level": self.level_name(), "event": self.event, "message": self.text});
        if let Some(activity) = self.activity {
            line["stage"] = activity.stage.as_str().into();
            line["step"] = activity.name.as_str().into();
        }
        if let Some(member) = &self.member {
            line["cluster"] = member.as_str().into();
        }
        format!("{line}\n")
    }
}
