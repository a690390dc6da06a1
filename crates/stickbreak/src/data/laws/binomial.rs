//! Events out of trials. The predictor is the log odds.

use super::{Law, NOT_A_COUNT, NOT_POSITIVE, Shortcut, Words, broken, is_count, is_positive, ln_choose};
use crate::numerics::random::{Random, binomial};
use crate::numerics::special::logistic;

/// Events and trials.
#[derive(Debug, Clone, Copy)]
pub struct Binomial;

impl Law for Binomial {
    fn width(&self) -> usize {
        2
    }

    fn words(&self) -> Words {
        Words {
            title: "Proportions",
            row: "count",
            of_rows: "of events out of trials",
            theta: "log odds",
            thetas: "log odds",
            scale: "log odds",
            likelihood: "the events were binomial given the trials and the log odds, with no correction for zeros",
        }
    }

    fn fault(&self, row: &[f64]) -> Option<(usize, &'static str)> {
        broken([
            (is_count(row[0]), 0, NOT_A_COUNT),
            (is_count(row[1]), 1, NOT_A_COUNT),
            (row[0] <= row[1], 0, "cannot be more than the trials"),
            (is_positive(row[1]), 1, NOT_POSITIVE),
        ])
    }

    fn rough(&self, row: &[f64]) -> [f64; 2] {
        let (events, others) = (row[0] + 0.5, row[1] - row[0] + 0.5);
        [(events / others).ln(), 1.0 / events + 1.0 / others]
    }

    fn curve(&self, row: &[f64], predictor: f64) -> [f64; 3] {
        let odds = (-predictor.abs()).exp();
        let (rare, common) = (odds / (1.0 + odds), 1.0 / (1.0 + odds));
        let chance = if predictor > 0.0 { common } else { rare };
        let cumulant = predictor.max(0.0) + odds.ln_1p();
        [row[0] * predictor - row[1] * cumulant, row[0] - row[1] * chance, row[1] * rare * common]
    }

    fn ln_constant(&self, row: &[f64]) -> f64 {
        ln_choose(row[1], row[0])
    }

    fn replicate(&self, row: &mut [f64], predictor: f64, random: &mut Random) {
        row[0] = binomial(random, row[1] as u64, logistic(predictor)) as f64;
    }

    fn is_at_an_end(&self, row: &[f64]) -> bool {
        row[0] == 0.0 || row[0] == row[1]
    }

    fn shortcut(&self) -> Option<Shortcut> {
        Some(Shortcut::Binomial)
    }
}
