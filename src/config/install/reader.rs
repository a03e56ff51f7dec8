//! What the readers of an install-config's sections share.

use super::{InstallConfig, Purpose};

pub const NOT_FOR_LOCAL: &str = "platform local cannot apply it; remove it";

/// The longer sections add their methods in modules of their own.
pub struct Reader<'a> {
    pub config: InstallConfig,
    pub purpose: Purpose<'a>,
}
