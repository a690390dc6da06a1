//! Posterior predictive checks: the observed data beside what the fitted model expects of data like them.
//!
//! A test is checked on its score distribution, its items and its pairs of items; effects and samples on their
//! outliers and their spread. Every check works on a bounded number of draws and of simulated units.

mod items;
mod outliers;
mod pairs;
mod responses;
mod scores;
mod spread;
mod tally;
#[cfg(test)]
mod tests;

use crate::Fit;
use crate::measurement::Groups;
use crate::measurement::direct::Law;
use crate::numerics::random;
use crate::population::PopulationDraw;
use crate::table::Table;
use crate::words::count;

/// The level of each check: its chance of flagging a correct model, however many items, pairs or units it tests.
pub const FALSE_ALARM: f64 = 0.01;

/// With fewer units than this, effects and samples have nothing to be checked against.
const FEWEST_UNITS: usize = 3;
/// The key of the random stream, apart from those of the chains and the units.
const REPLICATES: u64 = u64::MAX - 100;
/// Names that a finding lists before it counts the rest.
const MOST_NAMED: usize = 3;

/// The outcome of one check.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// `scores`, `items`, `pairs`, `outliers` or `spread`.
    pub name: &'static str,
    /// How many of the things that it tested are flagged.
    pub flagged: usize,
    /// The outcome in plain words.
    pub finding: String,
    /// Its tables, by name. The first has a row for each thing tested, or for each score.
    pub tables: Vec<(&'static str, Table)>,
}

/// Every check that applies to a fit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Checks(pub Vec<Check>);

impl Checks {
    /// Checks a fit against its own data. An unfinished fit has no checks.
    pub fn new(fit: &Fit) -> Self {
        let (observations, random) = (&fit.data.observations, &mut random::stream(fit.seed(), &[REPLICATES]));
        match (observations.responses(), Law::of(observations, 0.0)) {
            _ if !fit.is_finished() => Self::default(),
            (Some(test), _) => responses::check(test, fit.options.items.model, &fit.thinned(responses::DRAWS), random),
            (_, Some((law, pairs))) if pairs.len() >= FEWEST_UNITS => {
                let groups = Groups::identical(observations);
                let outliers = outliers::check(
                    &fit.data,
                    law,
                    &pairs,
                    &groups,
                    &populations(fit, outliers::draws_for(groups.len())),
                );
                Self(vec![outliers, spread::check(law, &pairs, &groups, &populations(fit, spread::DRAWS), random)])
            }
            _ => Self::default(),
        }
    }

    /// The check with this name, if it applies.
    pub fn get(&self, name: &str) -> Option<&Check> {
        self.0.iter().find(|check| check.name == name)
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

/// Exactly `wanted` draws of the population, evenly spread. A short run repeats some.
fn populations(fit: &Fit, wanted: usize) -> Vec<&PopulationDraw> {
    let all: Vec<_> = fit.chains.iter().flat_map(|chain| &chain.populations).collect();
    (0..wanted).map(|place| all[place * all.len() / wanted]).collect()
}

/// Bonferroni's adjustment of a p-value for the number of tests.
fn adjusted(p: f64, tests: usize) -> f64 {
    (p * tests as f64).clamp(0.0, 1.0)
}

/// The two-sided p-value of a normal score.
fn two_sided(z: f64) -> f64 {
    2.0 * crate::numerics::normal::cdf(-z.abs())
}

/// The first few names, and the number of the others.
fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    let others = names.len().saturating_sub(MOST_NAMED);
    let named = names.take(MOST_NAMED).collect::<Vec<_>>().join("; ");
    if others == 0 { named } else { format!("{named}; and {} more", count(others)) }
}

/// An observed total beside its predictive mean and variance.
#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    people: f64,
    observed: f64,
    expected: f64,
    variance: f64,
    /// The variance from sampling alone, without the simulation's own error.
    information: f64,
}

impl std::ops::AddAssign for Cell {
    fn add_assign(&mut self, other: Self) {
        self.people += other.people;
        self.observed += other.observed;
        self.expected += other.expected;
        self.variance += other.variance;
        self.information += other.information;
    }
}

/// Joins neighbours until each cell's total is near enough to normal for a chi-square test.
fn pooled(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    const LEAST_INFORMATION: f64 = 5.0;
    let (mut full, mut open) = (Vec::new(), Cell::default());
    for cell in cells {
        open += cell;
        if open.information >= LEAST_INFORMATION {
            full.push(std::mem::take(&mut open));
        }
    }
    if let Some(last) = full.last_mut() {
        *last += open;
    }
    full
}

/// Pearson's statistic and its p-value, which is NaN without cells.
///
/// No degree of freedom is taken off for what was fitted, since anchored items fit nothing. That errs towards silence.
fn chi_square(cells: &[Cell]) -> (f64, f64) {
    let statistic: f64 = cells.iter().map(|cell| (cell.observed - cell.expected).powi(2) / cell.variance).sum();
    let tail = statrs::function::gamma::checked_gamma_ur(cells.len() as f64 / 2.0, statistic.max(1e-300) / 2.0);
    (statistic, tail.unwrap_or(f64::NAN))
}
