//! Item response models, with ability integrated out on a grid.
//!
//! A row's log likelihood at ability theta is `score * theta` plus a sum of *terms*, which are curves on the grid.
//! Under partial credit (Rasch, 2PL, PCM, GPCM) the score is the slope-weighted total and each item answered adds one
//! term. Under the 3PL and the graded model the score is zero and each answer has a term of its own.

mod accuracy;
mod curves;
mod design;
mod likelihood;
mod rows;
mod scorer;
mod scores;
mod sums;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use accuracy::fit_span;
pub use curves::Item;
pub(crate) use design::Design;
pub(crate) use likelihood::{ItemLikelihood, NodeMasses};
pub(crate) use scorer::ItemScorer;
