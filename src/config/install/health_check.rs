//! `healthCheck`: when Cluster API replaces a machine by itself.

use std::time::Duration;

use serde_json::Value;

use super::machines::amount;
use crate::config::{parse_duration, reader::Field};

pub struct HealthCheck {
    /// How long a node may be not Ready.
    pub unhealthy_after: Duration,
    /// How long a machine may take to get its node.
    pub node_startup_timeout: Duration,
    /// With more workers than this unhealthy, none is replaced.
    pub max_unhealthy: Option<Value>,
}

impl HealthCheck {
    /// `true` stands for the defaults.
    pub fn read(field: &Field<'_>) -> Option<Self> {
        if !field.is_mapping() && !field.switch()? {
            return None;
        }
        let entry = field.is_mapping().then(|| field.section());
        let get = |key| entry.as_ref()?.get(key);
        let duration = |key, minutes| {
            let parse = |field: &Field<'_>| {
                let duration = field.check(parse_duration(field.text()?))?;
                field.check((duration.as_secs() >= 30).then_some(duration).ok_or("give at least 30s"))
            };
            get(key).and_then(parse).unwrap_or(Duration::from_mins(minutes))
        };
        Some(Self {
            unhealthy_after: duration("unhealthyAfter", 5),
            node_startup_timeout: duration("nodeStartupTimeout", 20),
            max_unhealthy: get("maxUnhealthy").and_then(amount),
        })
    }
}
