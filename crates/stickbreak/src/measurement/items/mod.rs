//! Item response models, with ability integrated out on a grid.
//!
//! A row's log likelihood at ability theta is `score * theta` plus a sum of *terms*, which are curves on the grid.
//! Under partial credit (Rasch, 2PL, PCM, GPCM) the score is the slope-weighted total and each item answered adds one
//! term. Under the 3PL and the graded model the score is zero and each answer has a term of its own.

mod accuracy;
mod arrangement;
mod bins;
mod curves;
mod dealer;
mod expansion;
mod expected_item;
mod likelihood;
mod lists;
mod offsets;
mod rows;
mod scorer;
mod scores;
mod sums;
mod table;
#[cfg(test)]
mod tests;

pub use accuracy::TOLERANCE as GRID_TOLERANCE;
pub(crate) use accuracy::fit_span;
pub(crate) use arrangement::{Arrangement, People, booklets};
pub use curves::Item;
pub(crate) use expansion::{Expanded, Expansion};
pub(crate) use likelihood::{Evaluate, ItemLikelihood, NodeMasses};
pub(crate) use scorer::ItemScorer;
