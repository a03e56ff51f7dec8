//! `backup`: where a cluster's backups go, how many stay, and how old the newest may be.

use std::{num::NonZeroUsize, time::Duration};

use super::state::{BucketUrl, Encryption};
use crate::config::{parse_duration, reader::Field};

pub struct Backup {
    /// A prefix in an object store, or an absolute folder.
    pub to: String,
    pub keep: Option<NonZeroUsize>,
    pub max_age: Option<Duration>,
    pub encryption: Encryption,
}

fn place(field: &Field<'_>) -> Option<String> {
    let text = field.text()?.trim();
    if text.contains("://") {
        return field.check(text.parse::<BucketUrl>()).map(|url| url.to_string());
    }
    let is_folder = !text.is_empty() && !text.ends_with(".age") && !text.ends_with(".tar.gz");
    field.check(
        is_folder
            .then(|| field.folder().join(text).display().to_string())
            .ok_or("give a folder, or a prefix such as s3://bucket/backups"),
    )
}

/// Backups are aged in days, which no other duration is.
fn age(text: &str) -> Result<Duration, String> {
    let days = text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok());
    days.map_or_else(|| parse_duration(text), |days| parse_duration(&format!("{}h", u32::from(days) * 24)))
}

impl Backup {
    pub(super) fn read(field: &Field<'_>) -> Option<Self> {
        let section = field.section();
        let count =
            |field: &Field<'_>| field.check(field.text()?.parse().map_err(|_| "give a whole number, 1 or more"));
        Some(Self {
            keep: section.get("keep").and_then(count),
            max_age: section.get("maxAge").and_then(|field| field.check(age(field.text()?))),
            encryption: Encryption::read(&section, "the backups are"),
            to: place(section.require("to", "s3://bucket/backups")?)?,
        })
    }
}
