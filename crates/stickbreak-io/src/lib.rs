//! Tables in, and run folders out and back.
//!
//! A file, or columns from R or Python, becomes a [`Sheet`], and a sheet becomes checked data.

mod error;
pub mod sheet;
pub mod write;

pub use error::{Error, Result};
pub use sheet::{Cell, Cells, Sheet};
