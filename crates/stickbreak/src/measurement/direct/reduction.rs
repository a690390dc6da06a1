//! What every arrangement of rows offers: one curve for each unit, and evidence on the coefficients.

use std::borrow::Cow;

use nalgebra::{DMatrix, DVector};

use super::mixed::{CountUnits, GaussianUnits};
use super::{Direct, UnitRows};
use crate::data::{Dataset, Kind};
use crate::measurement::Parameters;
use crate::model::Coefficient;
use crate::numerics::vector::flat;

/// Units of one population.
pub(crate) trait Reduction: Send + Sync {
    /// The number of distinct units.
    fn len(&self) -> usize;

    /// Whether their curves are normal.
    fn has_closed_form(&self) -> bool;

    /// Each unit's likelihood of what is left of its latent value once its covariates are allowed for.
    fn reduced(&self, parameters: &Parameters) -> Cow<'_, Direct>;

    /// Adds the log likelihood to `evidence`, with its derivatives. For counts those need only be close.
    fn add_evidence(&self, parameters: &Parameters, kernels: &[Kernel], evidence: &mut Evidence);

    /// The part that covariates add to a unit's latent value.
    fn unit_offset(&self, _unit: usize, _parameters: &Parameters) -> f64 {
        0.0
    }

    /// Adds to each unit's log likelihood any part that its curve leaves out, and that a fit needs only in sum.
    fn add_pooled_parts(&self, _parameters: &Parameters, _ln_likelihoods: &mut [f64]) {}

    /// Moves the residual spreads to where these coefficients put them, if that can be seen at a glance.
    fn settle_spreads(&self, _parameters: &mut Parameters) {}

    /// The log likelihood when each unit is in this kernel.
    fn ln_likelihood(&self, parameters: &Parameters, kernels: &[Kernel]) -> f64 {
        let reduced = self.reduced(parameters);
        flat(&reduced.under(kernels)[0])[..self.len()].iter().sum::<f64>() + reduced.ln_constants.1
    }
}

/// Each of these units stands for so many. `blur` is added to the variance of plain values.
pub(crate) fn arrange(
    data: &Dataset,
    priors: &[Coefficient],
    (units, counts): (&[usize], &[u32]),
    blur: f64,
) -> Box<dyn Reduction> {
    let centres: Vec<_> = priors.iter().map(|prior| prior.centre).collect();
    match (&data.structure.mixed, data.kind()) {
        (None, _) => Box::new(UnitRows::new(data, units, counts, &centres, blur)),
        (Some(_), Kind::Values) => Box::new(GaussianUnits::new(data, units, counts, &centres)),
        (Some(_), _) => Box::new(CountUnits::new(data, units, counts, &centres)),
    }
}

/// The atom that one unit belongs to.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kernel {
    pub mean: f64,
    pub variance: f64,
    /// Whether it takes part in a shift of the population.
    pub is_shifted: bool,
}

impl Kernel {
    /// The mean and variance of a unit's value, from the gradient and information of its integral under this kernel.
    pub(super) fn posterior(&self, gradient: f64, information: f64) -> [f64; 2] {
        [self.mean + self.variance * gradient, self.variance * (1.0 - self.variance * information).max(0.0)]
    }
}

/// What one row says of its predictor.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pull {
    pub gradient: f64,
    pub information: f64,
    /// What multiplies the unit's fixed intercept, which is zero if it has none, and what multiplies its latent value.
    pub loadings: [f64; 2],
}

/// A log likelihood with its gradient and information in the coefficients and, last, a shift of the population.
pub(crate) struct Evidence {
    pub ln_likelihood: f64,
    pub gradient: DVector<f64>,
    /// Only the lower triangle is filled.
    pub information: DMatrix<f64>,
    /// The regressions of one unit's covariates on its two loadings, and what they leave of one row.
    scratch: [Vec<f64>; 3],
}

/// Adds a term whose predictor has this gradient in the first so many parameters.
#[inline]
fn add(totals: (&mut DVector<f64>, &mut DMatrix<f64>), direction: &[f64], gradient: f64, information: f64) {
    let columns = totals.1.as_mut_slice().chunks_exact_mut(totals.0.len());
    for (place, ((column, total), along)) in columns.zip(totals.0.as_mut_slice()).zip(direction).enumerate() {
        *total += gradient * along;
        let factor = information * along;
        column[place..].iter_mut().zip(&direction[place..]).for_each(|(entry, along)| *entry += factor * along);
    }
}

impl Evidence {
    /// No evidence yet, on so many coefficients.
    pub fn none(coefficients: usize) -> Self {
        let size = coefficients + 1;
        let scratch = [coefficients, size, coefficients].map(|length| vec![0.0; length]);
        Self { ln_likelihood: 0.0, gradient: DVector::zeros(size), information: DMatrix::zeros(size, size), scratch }
    }

    /// Adds a unit whose rows have these covariates, and whose integral has this log, gradient and information.
    ///
    /// The covariates split three ways. The part that goes with the unit's fixed intercept says nothing, the part that
    /// goes with its latent value competes with that, and the rest is measured within the unit.
    pub(super) fn add_unit(&mut self, design: &[f64], pulls: &[Pull], integral: [f64; 3], is_shifted: bool) {
        let [level, between, within] = &mut self.scratch;
        let width = within.len();
        let sum = |value: &dyn Fn([f64; 2]) -> f64| -> f64 {
            pulls.iter().map(|pull| pull.information * value(pull.loadings)).sum()
        };
        let inverse = |total: f64| if total > 1e-300 { total.recip() } else { 0.0 };
        let per_level = inverse(sum(&|[fixed, _]| fixed * fixed));
        let mean_loading = if per_level > 0.0 { sum(&|[fixed, varying]| fixed * varying) * per_level } else { 0.0 };
        let own = |[fixed, varying]: [f64; 2]| varying - mean_loading * fixed;
        let per_own = inverse(sum(&|loadings| own(loadings).powi(2)));
        let rows = || pulls.iter().zip(design.chunks_exact(width.max(1)));
        level.fill(0.0);
        between.fill(0.0);
        for (pull, row) in rows() {
            let shares = [pull.loadings[0] * per_level, own(pull.loadings) * per_own].map(|x| x * pull.information);
            for ((level, between), value) in level.iter_mut().zip(between.iter_mut()).zip(row) {
                *level += shares[0] * value;
                *between += shares[1] * value;
            }
        }
        for (pull, row) in rows().filter(|_| pulls.len() > 1 || per_own == 0.0) {
            let (fixed, varying) = (pull.loadings[0], own(pull.loadings));
            for (((within, value), level), between) in within.iter_mut().zip(row).zip(&*level).zip(&*between) {
                *within = value - fixed * level - varying * between;
            }
            add((&mut self.gradient, &mut self.information), within, pull.gradient, pull.information);
        }
        between[width] = f64::from(is_shifted);
        self.ln_likelihood += integral[0];
        add((&mut self.gradient, &mut self.information), between, integral[1], integral[2]);
    }
}
