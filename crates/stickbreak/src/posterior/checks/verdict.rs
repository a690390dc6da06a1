//! The outcome of a check, and the level at which it flags.

use crate::table::Table;
use crate::words::count;

/// The level of each check: its chance of flagging a correct model, however many items, pairs or units it tests.
pub const FALSE_ALARM: f64 = 0.01;
/// Names that a finding lists before it counts the rest.
const MOST_NAMED: usize = 3;

/// The outcome of one check.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// `scores`, `items`, `pairs`, `outliers`, `spread`, `within` or `between`.
    pub name: &'static str,
    /// How many of the things that it tested are flagged.
    pub flagged: usize,
    /// The outcome in plain words.
    pub finding: String,
    /// Its tables, by name. The first has a row for each thing tested, or for each score.
    pub tables: Vec<(&'static str, Table)>,
}

/// Bonferroni's adjustment of a p-value for the number of tests.
pub(super) fn adjusted(p: f64, tests: usize) -> f64 {
    (p * tests as f64).clamp(0.0, 1.0)
}

/// The two-sided p-value of a normal score.
pub(super) fn two_sided(z: f64) -> f64 {
    2.0 * crate::numerics::normal::cdf(-z.abs())
}

/// The first few names, and the number of the others.
pub(super) fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    let others = names.len().saturating_sub(MOST_NAMED);
    let named = names.take(MOST_NAMED).collect::<Vec<_>>().join("; ");
    if others == 0 { named } else { format!("{named}; and {} more", count(others)) }
}
