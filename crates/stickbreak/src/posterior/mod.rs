//! What can be read from the draws.

pub mod diagnostics;
pub mod loo;
