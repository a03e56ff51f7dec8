//! Failed requests, sorted by whether waiting can mend them.

use std::{error::Error, fmt, time::Duration};

use kube::client::UpgradeConnectionError;

use crate::exit::Exit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// No answer came.
    Network,
    /// The server answered that it cannot serve this now.
    Busy,
    Tls,
    /// Authentication or authorization failed.
    Access,
    NotFound,
    /// The server has no such kind of object.
    NotServed,
    Conflict,
    /// A list or a watch must start over.
    Expired,
    /// Another run holds the lock.
    Locked,
    /// The object does not pass the server's validation.
    Invalid,
    Other,
}

/// What the API server says only in words. [`Reason::of`] is the one place that reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Unspecified,
    Unauthorized,
    AlreadyExists,
    /// The server or the namespace cannot take the request just now.
    NotYet,
    UnknownField,
    /// The server's certificate is not from the CA that we trust.
    UnknownIssuer,
    /// An admission or conversion webhook did not answer.
    WebhookDown,
    /// An admission webhook or policy refused the object.
    Denied,
    /// A webhook refused the object because a provider's feature is off.
    FeatureOff,
    /// No key of the server's decrypts what is stored.
    Undecryptable,
}

impl Reason {
    fn of(code: u16, message: &str) -> Self {
        let says = |words: &str| message.contains(words);
        let is_denial = says("denied the request") || says("denied request");
        match code {
            _ if is_denial && says("feature flag") => Self::FeatureOff,
            _ if is_denial => Self::Denied,
            _ if says("failed calling webhook") || says("conversion webhook") => Self::WebhookDown,
            401 => Self::Unauthorized,
            403 if says("because it is being terminated") || says("not yet ready to handle request") => Self::NotYet,
            409 if says("already exists") => Self::AlreadyExists,
            // Server-side apply reports a field that the schema lacks as an internal error.
            500 if says("failed to create typed patch object") => Self::UnknownField,
            500 if says("unable to transform key") => Self::Undecryptable,
            _ => Self::Unspecified,
        }
    }
}

/// Deliberately not a `std::error::Error`: the conversion to `anyhow` below attaches the exit code.
#[derive(Clone, Debug)]
pub struct ApiError {
    pub cause: Cause,
    pub reason: Reason,
    /// What was attempted, as in `apply Secret default/a`.
    pub action: String,
    pub message: String,
    pub retry_after: Option<Duration>,
}

impl ApiError {
    pub fn new(cause: Cause, action: &str, message: impl Into<String>) -> Self {
        Self { cause, reason: Reason::Unspecified, action: action.into(), message: message.into(), retry_after: None }
    }

    pub fn from_status(action: &str, code: u16, message: &str) -> Self {
        let reason = Reason::of(code, message);
        let cause = match (code, reason) {
            (_, Reason::NotYet) => Cause::Busy,
            (400 | 422, _) | (_, Reason::UnknownField) => Cause::Invalid,
            (_, Reason::Denied | Reason::FeatureOff | Reason::Undecryptable) => Cause::Other,
            (401 | 403, _) => Cause::Access,
            (404, _) => Cause::NotFound,
            (409, _) => Cause::Conflict,
            (410, _) => Cause::Expired,
            (408 | 429 | 500 | 502..=504, _) => Cause::Busy,
            _ => Cause::Other,
        };
        let message = if message.is_empty() { format!("HTTP status {code}") } else { message.into() };
        Self { reason, ..Self::new(cause, action, message) }
    }

    pub fn from_transport(action: &str, error: &kube::Error) -> Self {
        let mut root: &dyn Error = error;
        while let Some(source) = root.source() {
            root = source;
        }
        let message = root.to_string();
        match error {
            kube::Error::Api(status) => Self::from_status(action, status.code, &status.message),
            kube::Error::UpgradeConnection(UpgradeConnectionError::ProtocolSwitch(code)) => {
                Self::from_status(action, code.as_u16(), "")
            }
            kube::Error::Auth(error) => Self::new(Cause::Access, action, credentials_problem(error)),
            _ if root.is::<http_body_util::LengthLimitError>() => {
                Self::new(Cause::Other, action, "the answer is too large")
            }
            _ => match root.downcast_ref().or_else(|| error.source()?.downcast_ref()) {
                Some(error) => Self::new(Cause::Access, action, credentials_problem(error)),
                None if message.to_lowercase().contains("certificate") || message.contains("UnknownCA") => {
                    let is_of_another = ["UnknownIssuer", "BadSignature"].iter().any(|word| message.contains(word));
                    let reason = if is_of_another { Reason::UnknownIssuer } else { Reason::Unspecified };
                    Self { reason, ..Self::new(Cause::Tls, action, format!("TLS failed: {message}")) }
                }
                None => Self::new(Cause::Network, action, message),
            },
        }
    }

    /// Whether an admission webhook or policy refused the object.
    pub fn is_denial(&self) -> bool {
        matches!(self.reason, Reason::Denied | Reason::FeatureOff)
    }

    pub fn is_passing_conflict(&self) -> bool {
        self.cause == Cause::Conflict && self.reason != Reason::AlreadyExists
    }

    pub fn is_webhook_down(&self) -> bool {
        self.reason == Reason::WebhookDown
    }

    pub fn can_heal(&self) -> bool {
        matches!(self.cause, Cause::Network | Cause::Busy)
    }
}

/// kube's own messages quote what a credential plugin printed, which may be the credential.
fn credentials_problem(error: &kube::client::AuthError) -> String {
    use kube::client::AuthError;
    match error {
        AuthError::AuthExecRun { out, .. } => {
            format!(
                "the kubeconfig's credential plugin failed ({}): {}",
                out.status,
                String::from_utf8_lossy(&out.stderr).trim()
            )
        }
        AuthError::AuthExecParse(_) => "the kubeconfig's credential plugin did not print an ExecCredential".into(),
        other => format!("the kubeconfig's credentials cannot be used: {other}"),
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cannot {}: {}", self.action, self.message)
    }
}

impl From<ApiError> for anyhow::Error {
    fn from(error: ApiError) -> Self {
        match error.cause {
            Cause::Access => Exit::Forbidden.error(error),
            Cause::Network | Cause::Tls | Cause::NotServed => Exit::Management.error(error),
            Cause::Locked => Exit::Locked.error(error),
            _ => anyhow::Error::msg(error),
        }
    }
}

/// Whether this is the failure of a request that may succeed once the object has been read again.
pub fn may_pass(error: &anyhow::Error) -> bool {
    let is_passing = |error: &ApiError| matches!(error.cause, Cause::Busy | Cause::Conflict | Cause::NotFound);
    error.downcast_ref().is_some_and(is_passing) || Exit::of(error) == Exit::Management
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conflict_is_still_known_as_one_after_it_has_been_passed_up() {
        let passed_up = |code| anyhow::Error::from(ApiError::from_status("patch", code, "")).context("host a");
        assert_eq!([409, 503, 422, 403].map(|code| may_pass(&passed_up(code))), [true, true, false, false]);
    }

    #[test]
    fn only_what_can_heal_is_retried() {
        let heals = |code, message| ApiError::from_status("apply", code, message).can_heal();
        assert!(!heals(500, "Internal error occurred: unable to transform key \"/registry/secrets/a/b\""));
        assert!(heals(500, "failed calling webhook \"a\": connection refused"));
        assert!(heals(429, "") && heals(503, ""));
        assert!(heals(403, "unable to create new content in namespace a because it is being terminated"));
        assert!(!heals(403, "forbidden") && !heals(422, "invalid"));
        assert!(!heals(500, "admission webhook \"a\" denied the request"));
        assert!(!heals(500, "failed to create typed patch object: .spec.x: field not declared in schema"));
    }
}
