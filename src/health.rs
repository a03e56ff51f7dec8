//! The three answers to "is it well?". Only one that was seen lets a destructive step go on.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Healthy,
    /// With what was seen.
    Broken(String),
    /// With why it could not be looked at.
    Unknown(String),
}
