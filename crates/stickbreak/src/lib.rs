//! Dirichlet-process mixtures for tests, trials and samples.
//!
//! A [`data::Dataset`] and [`options::FitOptions`] go in; a fit comes out. This crate opens no file and prints nothing.

pub mod data;
pub mod defaults;
pub mod diagnostics;
mod error;
pub mod fit;
pub mod flag;
mod item_model;
pub mod limits;
pub mod measurement;
pub mod message;
pub mod model;
pub mod numerics;
pub mod options;
pub mod population;
pub mod posterior;
pub mod presentation;
pub mod prior;
pub mod record;
pub mod sampler;
pub mod simulate;
pub mod table;
pub mod words;

pub use error::{Error, Result};
pub use fit::Fit;
pub use message::Message;
pub use record::{Chain, Record};
pub use sampler::{Monitor, Progress, Silent};
