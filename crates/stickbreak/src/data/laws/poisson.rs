//! Events over exposure. The predictor is the log rate.

use rand::RngExt;

use super::{Law, NOT_A_COUNT, NOT_POSITIVE, Shortcut, Words, broken, is_count, is_positive, ln_factorial};
use crate::numerics::random::Random;

/// Events and exposure.
#[derive(Debug, Clone, Copy)]
pub struct Poisson;

impl Law for Poisson {
    fn width(&self) -> usize {
        2
    }

    fn words(&self) -> Words {
        Words {
            title: "Rates",
            row: "count",
            of_rows: "of events over exposure",
            theta: "log rate",
            thetas: "log rates",
            scale: "log rate",
            likelihood: "the events were Poisson given the exposure and the log rate",
        }
    }

    fn fault(&self, row: &[f64]) -> Option<(usize, &'static str)> {
        broken([(is_count(row[0]), 0, NOT_A_COUNT), (is_positive(row[1]), 1, NOT_POSITIVE)])
    }

    fn rough(&self, row: &[f64]) -> [f64; 2] {
        [((row[0] + 0.5) / row[1]).ln(), 1.0 / (row[0] + 0.5)]
    }

    fn curve(&self, row: &[f64], predictor: f64) -> [f64; 3] {
        let expected = row[1] * predictor.exp();
        [row[0] * predictor - expected, row[0] - expected, expected]
    }

    fn ln_constant(&self, row: &[f64]) -> f64 {
        row[0] * row[1].ln() - ln_factorial(row[0])
    }

    fn replicate(&self, row: &mut [f64], predictor: f64, random: &mut Random) {
        row[0] = rand_distr::Poisson::new((row[1] * predictor.exp()).min(1e15)).map_or(0.0, |law| random.sample(law));
    }

    fn is_at_an_end(&self, row: &[f64]) -> bool {
        row[0] == 0.0
    }

    fn shortcut(&self) -> Option<Shortcut> {
        Some(Shortcut::Poisson)
    }
}
