//! What takes the place of a value that is known only once the cluster exists.

use serde_json::Value;

use super::facts;
use crate::{capi::Endpoint, secrets};

/// For a Secret's value.
pub const STAND_IN: &str = "c3RhbmQtaW4=";

/// Whether a chart's values hold what is known only once the cluster exists.
pub fn has_stand_ins(values: &Value) -> bool {
    let host = Endpoint::stand_in().host;
    secrets::texts_in(values).iter().any(|text| [STAND_IN, facts::STAND_IN, &host].iter().any(|it| text.contains(it)))
}
