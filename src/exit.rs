//! Exit codes, and how an error carries one.

use std::fmt::Display;

/// Why a run ended. The numbers are a contract with scripts: see `docs/reference/exit-codes.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Other,
    Usage,
    Invalid,
    Infrastructure,
    Machine,
    Hook,
    Timeout,
    Management,
    /// The management plane refused the user. Its number is that of `Management`.
    Forbidden,
    Locked,
    Changes,
    /// `status` has seen something broken.
    Unhealthy,
    /// `status` has seen nothing broken, and could not look at everything.
    Unknown,
    Signal(u8),
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Other => 1,
            Self::Usage => 2,
            Self::Invalid => 3,
            Self::Infrastructure => 4,
            Self::Machine => 5,
            Self::Hook => 6,
            Self::Timeout => 7,
            Self::Management | Self::Forbidden => 8,
            Self::Locked => 9,
            Self::Changes => 10,
            Self::Unhealthy => 11,
            Self::Unknown => 12,
            Self::Signal(number) => 128 + number,
        }
    }

    /// Among several outcomes the highest stands. What a rerun alone may mend ranks below what needs a person.
    pub fn severity(self) -> u8 {
        match self {
            Self::Changes => 0,
            Self::Locked => 1,
            Self::Timeout | Self::Unknown => 2,
            Self::Usage => 3,
            Self::Invalid => 4,
            Self::Other => 5,
            Self::Hook => 6,
            Self::Machine | Self::Unhealthy => 7,
            Self::Infrastructure => 8,
            Self::Management | Self::Forbidden => 9,
            Self::Signal(_) => 10,
        }
    }

    pub fn failure(self, message: impl Display) -> Failure {
        Failure { exit: self, message: format!("{message:#}") }
    }

    pub fn error(self, message: impl Display) -> anyhow::Error {
        self.failure(message).into()
    }

    /// Fails with all the problems at once, if there are any. `consequence` says what they prevented.
    pub fn fail_if_any(self, consequence: &str, problems: &[String]) -> anyhow::Result<()> {
        match problems {
            [] => Ok(()),
            problems => Err(self.error(format!("{consequence}:\n  {}", problems.join("\n  ")))),
        }
    }

    pub fn of(error: &anyhow::Error) -> Self {
        error.downcast_ref::<Failure>().map_or(Self::Other, |failure| failure.exit)
    }
}

pub trait OrExit<T> {
    /// Gives the error this exit code, unless it has a more exact one already.
    fn or_exit(self, exit: Exit) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> OrExit<T> for Result<T, E> {
    fn or_exit(self, exit: Exit) -> anyhow::Result<T> {
        self.map_err(Into::into).map_err(|error| if error.is::<Failure>() { error } else { exit.error(error) })
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Context;

    use super::*;

    #[test]
    fn the_innermost_code_survives_context_and_defaults() {
        let failed: anyhow::Result<()> = Err(Exit::Timeout.error("slow"));
        let error = failed.context("waiting").or_exit(Exit::Machine).unwrap_err();
        assert_eq!((Exit::of(&error).code(), format!("{error:#}").as_str()), (7, "waiting: slow"));
    }
}
