//! Figures and reports.
//!
//! A [`Figure`] is a table and a list of layers that say how to draw it, so Rust (as SVG), R and Python all draw the
//! same numbers. A [`Page`] puts findings, figures and tables into one offline HTML file.

pub mod assessment;
pub mod figure;
mod fit;
mod page;
mod prior;
pub mod sensitivity;
mod svg;

pub use figure::{Axis, Figure, Layer};
pub use fit::FitReport;
pub use page::{Block, Page, Section};
pub use prior::prior_page;
