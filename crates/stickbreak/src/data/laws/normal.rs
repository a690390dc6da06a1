//! Estimates with known variances, and values that are observed directly.

use super::{Law, NOT_FINITE, NOT_POSITIVE, Shortcut, Words, broken, is_positive};
use crate::numerics::normal::LN_SQRT_TAU;
use crate::numerics::random::{Random, normal};

/// An estimate and its variance.
#[derive(Debug, Clone, Copy)]
pub struct Estimate;

impl Law for Estimate {
    fn width(&self) -> usize {
        2
    }

    fn words(&self) -> Words {
        Words {
            title: "Random effects",
            row: "estimate",
            of_rows: "with known errors",
            theta: "effect",
            thetas: "effects",
            scale: "in the data's units",
            likelihood: "each estimate was normal about its true effect, with its sampling variance known",
        }
    }

    fn fault(&self, row: &[f64]) -> Option<(usize, &'static str)> {
        Value.fault(row).or(broken([(is_positive(row[1]), 1, NOT_POSITIVE)]))
    }

    fn rough(&self, row: &[f64]) -> [f64; 2] {
        [row[0], row[1]]
    }

    fn curve(&self, row: &[f64], predictor: f64) -> [f64; 3] {
        let pull = (row[0] - predictor) / row[1];
        [-0.5 * pull * (row[0] - predictor), pull, row[1].recip()]
    }

    fn ln_constant(&self, row: &[f64]) -> f64 {
        -LN_SQRT_TAU - 0.5 * row[1].ln()
    }

    fn replicate(&self, row: &mut [f64], predictor: f64, random: &mut Random) {
        row[0] = predictor + row[1].sqrt() * normal(random);
    }

    fn is_at_an_end(&self, _: &[f64]) -> bool {
        false
    }

    fn shortcut(&self) -> Option<Shortcut> {
        Some(Shortcut::Normal)
    }
}

/// An estimate with no variance. It has a density only once a kernel or a residual has blurred it.
#[derive(Debug, Clone, Copy)]
pub struct Value;

impl Law for Value {
    fn width(&self) -> usize {
        1
    }

    fn words(&self) -> Words {
        Words {
            title: "Density estimate",
            row: "value",
            of_rows: "observed directly",
            theta: "value",
            thetas: "values",
            scale: "in the data's units",
            likelihood: "each value was taken as a draw from the population",
        }
    }

    fn fault(&self, row: &[f64]) -> Option<(usize, &'static str)> {
        broken([(row[0].abs() <= 1e100, 0, NOT_FINITE)])
    }

    fn rough(&self, row: &[f64]) -> [f64; 2] {
        [row[0], 0.0]
    }

    fn curve(&self, row: &[f64], predictor: f64) -> [f64; 3] {
        Estimate.curve(&self.rough(row), predictor)
    }

    fn ln_constant(&self, row: &[f64]) -> f64 {
        Estimate.ln_constant(&self.rough(row))
    }

    fn replicate(&self, row: &mut [f64], predictor: f64, _: &mut Random) {
        row[0] = predictor;
    }

    fn is_at_an_end(&self, _: &[f64]) -> bool {
        false
    }

    fn shortcut(&self) -> Option<Shortcut> {
        Some(Shortcut::Normal)
    }
}
