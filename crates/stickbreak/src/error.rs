//! The ways in which a request can fail.

/// Why a calculation gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The data or the request is wrong. The message names the cause and, where there is one, the fix.
    #[error("{0}")]
    Invalid(crate::Message),
    /// A numerical method failed on a valid request.
    #[error("{0}")]
    Numerical(String),
    /// A saved run cannot be continued as it stands.
    #[error("the sampler or a default prior has changed since this run was made, or its checkpoint is gone")]
    Stale,
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A value, or the reason why there is none.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid($crate::message!($($message)+)).into());
        }
    };
}
