//! The ways in which a command can fail, and the exit status of each.

use std::{io, path::Path};

use stickbreak::{Message, message};

/// Why a command gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The input or the request is wrong. The message names the cause and, where there is one, the fix.
    #[error("{0}")]
    Invalid(Message),
    /// The request was sound, but the system or a numerical method failed.
    #[error("{0}")]
    Failed(String),
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A value, or the reason why there is none.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The exit status: 2 when the input or the request is wrong, and 1 otherwise.
    pub fn exit_code(&self) -> u8 {
        if matches!(self, Self::Invalid(_)) { 2 } else { 1 }
    }

    /// A file that the user named could not be read.
    pub fn reading(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Invalid(message!("cannot read {}: {cause}", path.display()))
    }

    /// A file could not be written.
    pub fn writing(path: &Path, cause: io::Error) -> Self {
        Self::Failed(format!("cannot write {}: {cause}", path.display()))
    }
}

impl From<stickbreak::Error> for Error {
    fn from(error: stickbreak::Error) -> Self {
        match error {
            stickbreak::Error::Invalid(message) => Self::Invalid(message),
            stickbreak::Error::Numerical(message) => Self::Failed(message),
            stale @ stickbreak::Error::Stale => Self::Failed(stale.to_string()),
            stickbreak::Error::Interrupted => Self::Interrupted,
        }
    }
}
