//! Keeps certificates in Secrets current.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Renew {
    WhenDue,
    Now,
}

#[derive(Serialize)]
pub struct Status {
    pub provider: String,
    pub namespace: String,
    pub secret: String,
    pub expires: Option<jiff::Timestamp>,
    /// Expired, unreadable, or within 30 days of its end.
    pub due: bool,
}
