//! What can be read from the draws.

pub mod co_clustering;
pub mod diagnostics;
mod functionals;
pub mod loo;
pub mod shape;
mod tables;
pub mod units;
