//! The rows of a mixed model under a draw: their predictors, and predictions for new rows.

mod predict;

pub use predict::predictions;

use crate::data::laws::Law;
use crate::data::{Dataset, Kind};
use crate::measurement::direct::level;
use crate::measurement::{Draw, Parameters, Scorer};
use crate::model::Model;
use crate::numerics::random::{self, Random};
use crate::numerics::special::logistic;
use crate::population::Atom;

/// The rows of one unit, under one value of the parameters.
pub(super) struct Unit {
    kind: Kind,
    has_intercept: bool,
    /// The outcome and, for counts, the trials or the exposure.
    pub rows: Vec<[f64; 2]>,
    /// The part of each predictor that is not the unit's.
    pub known: Vec<f64>,
    pub loadings: Vec<f64>,
    /// Each Gaussian row's residual spread.
    spreads: Vec<f64>,
}

impl Unit {
    pub fn new(data: &Dataset, model: &Model, parameters: &Parameters, rows: &[usize]) -> Self {
        let known = |&row: &usize| {
            let terms = data.covariates_of(row).iter().zip(&model.coefficients).zip(&parameters.coefficients);
            let added = terms.map(|((value, prior), b)| (value - prior.centre * data.loading_of(row)) * b);
            data.offset_of(row) + added.sum::<f64>()
        };
        let numbers = |&row: &usize| [0, 1].map(|at| data.observations.row(row).get(at).copied().unwrap_or(1.0));
        Self {
            kind: data.kind(),
            has_intercept: data.has_unit_intercepts(),
            rows: rows.iter().map(numbers).collect(),
            known: rows.iter().map(known).collect(),
            loadings: rows.iter().map(|&row| data.loading_of(row)).collect(),
            spreads: rows.iter().map(|&row| parameters.residual_sds()[data.arm_of(row)]).collect(),
        }
    }

    fn law(&self) -> &'static dyn Law {
        self.kind.law().expect("a mixed model is not a test")
    }

    /// A row's mean and variance at this predictor.
    pub fn moments(&self, row: usize, predictor: f64) -> [f64; 2] {
        let size = self.rows[row][1];
        match self.kind {
            Kind::Binomial => {
                let chance = logistic(predictor.clamp(-30.0, 30.0));
                [size * chance, size * chance * (1.0 - chance)]
            }
            Kind::Poisson => [size * predictor.clamp(-300.0, 300.0).exp(); 2],
            _ => [predictor, self.spreads[row].powi(2)],
        }
    }

    /// Whether its counts are all zero or all full, so that a fixed intercept has no finite estimate.
    pub fn is_at_an_end(&self) -> bool {
        let [events, size] = [0, 1].map(|part| self.rows.iter().map(|row| row[part]).sum());
        self.law().is_at_an_end(&[events, size])
    }

    /// The estimate of its fixed intercept at this latent value, and the variance of that. Both are zero if it has
    /// none. At an end, it is half an event inside.
    pub fn intercept(&self, value: f64) -> [f64; 2] {
        if !self.has_intercept {
            return [0.0; 2];
        }
        let rest: Vec<f64> = self.predictors(value, 0.0).collect();
        let sum = |of: &dyn Fn(usize) -> f64| (0..rest.len()).map(of).sum::<f64>();
        let events = sum(&|row| self.rows[row][0]).max(0.5);
        match self.kind {
            Kind::Binomial => {
                let found = level(&self.rows, &rest, events.min(sum(&|row| self.rows[row][1]) - 0.5), 1e-6);
                [found[0], found[1].recip()]
            }
            Kind::Poisson => [(events / sum(&|row| self.moments(row, rest[row])[0])).ln(), events.recip()],
            _ => {
                let variance = sum(&|row| self.spreads[row].powi(-2)).recip();
                [variance * sum(&|row| (self.rows[row][0] - rest[row]) / self.spreads[row].powi(2)), variance]
            }
        }
    }

    pub fn predictors(&self, value: f64, intercept: f64) -> impl Iterator<Item = f64> {
        self.known.iter().zip(&self.loadings).map(move |(known, loading)| known + intercept + loading * value)
    }

    /// Replaces the outcomes by new ones. Counts with a fixed intercept keep their total, as the likelihood does.
    pub fn replicate(&mut self, value: f64, random: &mut Random) {
        let predictors: Vec<f64> = self.predictors(value, self.intercept(value)[0]).collect();
        let (total, law) = (|rows: &[[f64; 2]]| rows.iter().map(|row| row[0]).sum::<f64>(), self.law());
        let observed = total(&self.rows);
        let slack = match self.has_intercept && self.kind != Kind::Values {
            true => 0.1 * predictors.iter().enumerate().map(|(row, &at)| self.moments(row, at)[1]).sum::<f64>().sqrt(),
            false => f64::INFINITY,
        };
        for _ in 0..1_000 {
            for ((row, &predictor), spread) in self.rows.iter_mut().zip(&predictors).zip(&self.spreads) {
                let noise = if *spread > 0.0 { spread * random::normal(random) } else { 0.0 };
                law.replicate(row, predictor + noise, random);
            }
            if (total(&self.rows) - observed).abs() <= slack {
                break;
            }
        }
    }
}

/// The latent value of a unit that has no data.
pub(super) fn new_value(atoms: &[Atom], random: &mut Random) -> f64 {
    let atom = atoms[random::pick(atoms.iter().map(|atom| atom.weight), 1.0, random).unwrap_or(0)];
    atom.mean + atom.variance.sqrt() * random::normal(random)
}

/// Each unit's latent value, drawn given its data.
pub fn latent_values(scorer: &dyn Scorer, draw: &Draw, random: &mut Random) -> Vec<f64> {
    super::units::plausible::values(scorer, draw, random)
}

/// Each row's predictor when the units have these latent values. A unit's fixed intercept is at its estimate.
pub fn predictors(data: &Dataset, model: &Model, parameters: &Parameters, values: &[f64]) -> Vec<f64> {
    let mut found = vec![0.0; data.observations.rows()];
    for (unit, &value) in values.iter().enumerate() {
        let rows: Vec<usize> = data.rows_of(unit).collect();
        let own = Unit::new(data, model, parameters, &rows);
        rows.iter().zip(own.predictors(value, own.intercept(value)[0])).for_each(|(&row, at)| found[row] = at);
    }
    found
}
