//! The time limits that an install-config sets.

use crate::{
    config::install::{InstallConfig, Wait},
    plan::Step,
};

/// Gives a step the limit that `timeouts` sets for it.
pub fn with_timeout(step: Step, config: Option<&InstallConfig>, wait: Wait) -> Step {
    let chosen = config.and_then(|config| config.timeouts.get(&wait).copied());
    step.limit(chosen, wait.default_limit(), format!("timeouts.{wait}"))
}
