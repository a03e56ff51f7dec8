//! The time limits that an install-config sets.

use std::time::Duration;

use crate::{
    config::install::{InstallConfig, Wait},
    plan::Step,
};

/// Gives a step the limit that `timeouts` sets for it.
pub fn with_timeout(step: Step, config: Option<&InstallConfig>, wait: Wait) -> Step {
    limited(step, config, wait, wait.default_limit())
}

/// A cloud takes longer to make or upgrade a control plane of its own.
pub fn with_timeout_of_managed(step: Step, config: Option<&InstallConfig>, wait: Wait) -> Step {
    let factor = if matches!(wait, Wait::Infrastructure | Wait::Machines) { 3 } else { 1 };
    limited(step, config, wait, wait.default_limit() * factor)
}

fn limited(step: Step, config: Option<&InstallConfig>, wait: Wait, default: Duration) -> Step {
    let chosen = config.and_then(|config| config.timeouts.get(&wait).copied());
    step.limit(chosen, default, format!("timeouts.{wait}"))
}
