//! The law of one row of data, given its linear predictor: its unit's latent value plus the part that covariates add.

mod binomial;
mod normal;
mod odds_ratio;
mod poisson;

pub use binomial::Binomial;
pub use normal::{Estimate, Value};
pub use odds_ratio::OddsRatio;
pub use poisson::Poisson;

use crate::numerics::random::Random;

/// A likelihood that is log-concave in the predictor, and smooth on the scale of a logit.
pub trait Law: Sync + std::fmt::Debug {
    /// The numbers in a row.
    fn width(&self) -> usize;

    /// What to call things.
    fn words(&self) -> Words;

    /// What is wrong with a row: which of its numbers, and why.
    fn fault(&self, row: &[f64]) -> Option<(usize, &'static str)>;

    /// A finite estimate of the predictor from this row alone, and its variance. Counts gain half an event for this;
    /// the likelihood never does.
    fn rough(&self, row: &[f64]) -> [f64; 2];

    /// The part of the log likelihood that depends on the predictor, its gradient, and minus its second derivative.
    fn curve(&self, row: &[f64], predictor: f64) -> [f64; 3];

    /// The rest of the log likelihood.
    fn ln_constant(&self, row: &[f64]) -> f64;

    /// Replaces the outcome by a new one of the same precision.
    fn replicate(&self, row: &mut [f64], predictor: f64, random: &mut Random);

    /// Whether the outcome is the least or the greatest possible, so that the likelihood has no peak.
    fn is_at_an_end(&self, row: &[f64]) -> bool;

    /// The closed form or vector code that serves this law. Without one, each row's curve is tabulated.
    fn shortcut(&self) -> Option<Shortcut> {
        None
    }
}

/// The laws that have code of their own in the measurement models.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shortcut {
    /// The rough estimate is exactly normal about the predictor.
    Normal,
    /// A row is events and trials.
    Binomial,
    /// A row is events and exposure.
    Poisson,
}

/// What summaries and reports call a kind of data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Words {
    /// The heading of a report.
    pub title: &'static str,
    /// One row.
    pub row: &'static str,
    /// What follows a count of rows.
    pub of_rows: &'static str,
    /// The latent value.
    pub theta: &'static str,
    /// The same, for all of the units.
    pub thetas: &'static str,
    /// Its scale.
    pub scale: &'static str,
    /// The likelihood, as a clause for a methods section.
    pub likelihood: &'static str,
}

const NOT_FINITE: &str = "must be a finite number, at most 1e100 in size";
const NOT_POSITIVE: &str = "must be finite and above zero";
const NOT_A_COUNT: &str = "must be a whole number, zero or more";

fn is_count(value: f64) -> bool {
    value >= 0.0 && value.fract() == 0.0 && value <= 1e15
}

fn is_positive(value: f64) -> bool {
    (1e-200..=1e200).contains(&value)
}

/// The first of these rules that is broken.
fn broken<const N: usize>(rules: [(bool, usize, &'static str); N]) -> Option<(usize, &'static str)> {
    rules.into_iter().find(|rule| !rule.0).map(|(_, position, reason)| (position, reason))
}

fn ln_factorial(count: f64) -> f64 {
    libm::lgamma(count + 1.0)
}

fn ln_choose(all: f64, chosen: f64) -> f64 {
    ln_factorial(all) - ln_factorial(chosen) - ln_factorial(all - chosen)
}
