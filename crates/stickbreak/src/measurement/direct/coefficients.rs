//! The posterior of the coefficients given each unit's atom, its normal approximation, and a quick fit.

use nalgebra::{Cholesky, DVector, Dyn};

use super::reduction::{Evidence, Kernel, Reduction};
use crate::measurement::Parameters;
use crate::model::Coefficient;

/// The population holds the intercept, so it shifts with them. A position is the coefficients, and then that shift.
pub(crate) struct Coefficients<'a> {
    pub rows: &'a [Box<dyn Reduction>],
    pub priors: &'a [Coefficient],
    /// For each group, each unit's atom.
    pub kernels: Vec<Vec<Kernel>>,
    /// The other parameters, which stand still.
    pub others: Parameters,
    /// The prior mean and variance of the shift.
    pub shift: [f64; 2],
}

/// The normal approximation at one position.
pub(crate) struct Local {
    pub position: DVector<f64>,
    pub ln_density: f64,
    newton: DVector<f64>,
    pub factor: Cholesky<f64, Dyn>,
}

impl Local {
    /// The point that keeps this share of the position's distance from the end of a Newton step.
    pub fn centre(&self, persistence: f64) -> DVector<f64> {
        self.newton.lerp(&self.position, persistence)
    }
}

impl Coefficients<'_> {
    /// The position of the coefficients among the other parameters, with no shift.
    pub fn start(&self) -> DVector<f64> {
        DVector::from_iterator(self.priors.len() + 1, self.others.coefficients.iter().copied().chain([0.0]))
    }

    pub fn parameters(&self, position: &DVector<f64>) -> Parameters {
        Parameters { coefficients: position.as_slice()[..self.priors.len()].to_vec(), ..self.others.clone() }
    }

    pub fn shifted(&self, group: usize, shift: f64) -> Vec<Kernel> {
        let moved = |kernel: &Kernel| Kernel { mean: kernel.mean + f64::from(kernel.is_shifted) * shift, ..*kernel };
        self.kernels[group].iter().map(moved).collect()
    }

    pub fn at(&self, position: DVector<f64>) -> Option<Local> {
        let (parameters, last) = (self.parameters(&position), position.len() - 1);
        let mut evidence = Evidence::none(last);
        for (group, rows) in self.rows.iter().enumerate() {
            rows.add_evidence(&parameters, &self.shifted(group, position[last]), &mut evidence);
        }
        let Evidence { ln_likelihood: mut ln_density, mut gradient, mut information, .. } = evidence;
        let priors = self.priors.iter().map(|prior| [prior.mean, prior.variance]).chain([self.shift]);
        for (place, [mean, variance]) in priors.enumerate() {
            ln_density -= 0.5 * (position[place] - mean).powi(2) / variance;
            gradient[place] -= (position[place] - mean) / variance;
            information[(place, place)] += variance.recip();
        }
        let factor = information.cholesky().filter(|_| ln_density.is_finite())?;
        Some(Local { newton: &position + factor.solve(&gradient), position, ln_density, factor })
    }

    /// A Newton step, shortened until it gains.
    pub fn climb(&self, from: Local) -> Local {
        let mut trials =
            [0.0, 0.7, 0.95, 0.995].into_iter().filter_map(|persistence| self.at(from.centre(persistence)));
        trials.find(|trial| trial.ln_density > from.ln_density - 1e-6).unwrap_or(from)
    }
}

/// The mean and variance of the rough estimates, weighted as a random-effects mean is, with their errors left in.
fn wide_kernel(rough: impl Iterator<Item = [f64; 3]> + Clone) -> Kernel {
    let units = || rough.clone().filter(|row| row[1] < super::BLANK);
    let (mut mean, mut variance) = (0.0, f64::INFINITY);
    for _ in 0..6 {
        let average = |value: &dyn Fn(f64, f64) -> f64| {
            let weight = |noise: f64, count: f64| count / (1.0 + noise / variance);
            let total: f64 = units().map(|[_, noise, count]| weight(noise, count)).sum();
            let sum: f64 = units().map(|[estimate, noise, count]| weight(noise, count) * value(estimate, noise)).sum();
            sum / total.max(f64::MIN_POSITIVE)
        };
        mean = average(&|estimate, _| estimate);
        variance = average(&|estimate, noise| (estimate - mean).powi(2) + 0.1 * noise).max(1e-200);
    }
    Kernel { mean, variance, is_shifted: true }
}

/// The mode of the coefficients under one wide normal for each group, from these first parameters.
pub(crate) fn quick_fit(rows: &[Box<dyn Reduction>], priors: &[Coefficient], mut found: Parameters) -> Parameters {
    for _ in 0..3 * usize::from(!priors.is_empty()) {
        rows[0].settle_spreads(&mut found);
        let wide = |rows: &dyn Reduction| vec![wide_kernel(rows.reduced(&found).rough()); rows.len()];
        let kernels: Vec<_> = rows.iter().map(|rows| wide(rows.as_ref())).collect();
        let shift = [0.0, 1e4 * kernels[0][0].variance];
        let given = Coefficients { rows, priors, kernels, others: found.clone(), shift };
        if let Some(from) = given.at(given.start()) {
            found = given.parameters(&(0..3).fold(from, |from, _| given.climb(from)).position);
        }
    }
    rows[0].settle_spreads(&mut found);
    found
}
