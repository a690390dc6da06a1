//! What can be read from the draws.

pub mod checks;
pub mod co_clustering;
pub mod compare;
pub mod diagnostics;
mod functionals;
pub mod loo;
pub mod sensitivity;
pub mod shape;
mod tables;
pub mod units;
