//! A simulation study: designs crossed with priors and replications.
//!
//! A [`Plan`] lists [`Task`]s. Each is a self-contained value that gives the same [`Finished`] wherever and whenever it
//! runs, so any engine can share them out. [`Results`] puts them together again.

mod plan;
mod results;
mod settings;
mod task;

pub use plan::Plan;
pub use results::Results;
pub use task::{Finished, Status, Task};
