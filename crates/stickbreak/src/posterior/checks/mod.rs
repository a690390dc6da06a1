//! Posterior predictive checks: the observed data beside what the fitted model expects of data like them.
//!
//! A test is checked on its score distribution, its items and its pairs of items; effects and samples on their
//! outliers and their spread. Every check works on a bounded number of draws and of simulated units.

mod adaptive;
mod by_group;
mod cells;
mod groupings;
mod items;
mod mixed;
mod on_grid;
mod outliers;
mod pairs;
mod responses;
mod scores;
mod spread;
mod tally;
#[cfg(test)]
mod tests;
mod verdict;

use crate::Record;
use crate::numerics::random;
use crate::table::Table;
pub use groupings::Grouping;
pub use verdict::{Check, FALSE_ALARM};

/// With fewer units than this, effects and samples have nothing to be checked against.
const FEWEST_UNITS: usize = 3;
/// The key of the random stream, apart from those of the chains and the units.
const REPLICATES: u64 = u64::MAX - 100;

/// Every check that applies to a fit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Checks(pub Vec<Check>);

impl Checks {
    /// Checks a fit against its own data. An unfinished fit has no checks.
    pub fn new(fit: &Record) -> Self {
        let (data, random) = (fit.data(), &mut random::stream(fit.seed(), &[REPLICATES]));
        Self(match (data.observations.responses(), &fit.model().test) {
            _ if !fit.is_finished() => Vec::new(),
            (Some(_), _) if data.structure != Default::default() => {
                let whole =
                    super::marginal::without_structure(fit, None).map_or(Self::default(), |whole| Self::new(&whole));
                let by_group = by_group::check(fit, |group| Self::new(group).table("check_items").cloned());
                whole.0.into_iter().chain(by_group).collect()
            }
            (Some(answers), Some(test)) => {
                responses::check(answers, &test.model, &fit.thinned(responses::DRAWS), random)
            }
            _ if data.units() >= FEWEST_UNITS && data.structure.mixed.is_some() => {
                [vec![outliers::check(fit)], mixed::checks(fit, random)].concat()
            }
            _ if data.units() >= FEWEST_UNITS => vec![outliers::check(fit), spread::check(fit, random)],
            _ => Vec::new(),
        })
    }

    /// The check with this name, if it applies.
    pub fn get(&self, name: &str) -> Option<&Check> {
        self.0.iter().find(|check| check.name == name)
    }

    /// Whether these are the checks of a test whose people's items depend on their ability.
    pub fn is_adaptive(&self) -> bool {
        self.get("scores").is_some_and(|check| check.tables.is_empty())
    }

    /// Every table, with its name.
    pub fn tables(&self) -> impl Iterator<Item = &(&'static str, Table)> {
        self.0.iter().flat_map(|check| &check.tables)
    }

    /// The table with this name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables().find(|(found, _)| *found == name).map(|(_, table)| table)
    }

    /// One row per check: `check`, `flagged` and `finding`.
    pub fn summary(&self) -> Table {
        Table::default()
            .with_text("check", self.0.iter().map(|check| check.name))
            .with_counts("flagged", self.0.iter().map(|check| check.flagged))
            .with_text("finding", self.0.iter().map(|check| &check.finding))
    }
}
