//! The surrogate under which one group's population moves.

use super::estimates;
use crate::defaults::DataScale;
use crate::measurement::direct::Direct;
use crate::population::Atom;
use crate::sampler::parts::Group;
use crate::sampler::tuning::Tuning;

pub(super) struct Surrogate {
    pub curves: Direct,
    /// The variance of the population's features, and the mean estimate under the weights that it gives.
    pub detail: f64,
    centre: f64,
}

/// The mean of the rough estimates, weighted as a random-effects mean is.
fn centre(curves: &Direct, variance: f64) -> f64 {
    let add = |[sum, total]: [f64; 2], [estimate, noise, count]: [f64; 3]| {
        [sum + count * estimate / (noise + variance), total + count / (noise + variance)]
    };
    let [sum, total] = curves.rough().fold([0.0; 2], add);
    sum / total
}

/// The variance of the atoms that a measurement at this place would come from, as a harmonic mean.
fn detail_at(atoms: &[Atom], noise: f64, place: f64) -> Option<f64> {
    let add = |[total, sharpness]: [f64; 2], atom: &Atom| {
        let variance = atom.variance + noise;
        let chance = atom.weight * (-0.5 * (place - atom.mean).powi(2) / variance).exp() / variance.sqrt();
        [total + chance, sharpness + chance / variance]
    };
    let [total, sharpness] = atoms.iter().fold([0.0; 2], add);
    Some(total / sharpness).filter(|variance| variance.is_normal())
}

impl Surrogate {
    /// The `reference` is a population at which it is to be accurate.
    pub fn new(exact: &Direct, group: &Group, tuning: &Tuning, reference: Option<&[Atom]>) -> Self {
        let detail = match reference {
            Some(atoms) => atoms.iter().map(|atom| atom.weight * (atom.variance + group.noise).ln()).sum::<f64>().exp(),
            None => 0.5 * DataScale::of(estimates(exact).collect()).spread.powi(2),
        };
        let local = |place: f64| reference.and_then(|atoms| detail_at(atoms, group.noise, place)).unwrap_or(detail);
        let mut curves = exact.compressed(tuning.surrogate_size, detail, local);
        // Estimates with one variance lie on a line, where the surrogate is accurate as it is.
        if let Some(atoms) = reference.filter(|_| !exact.has_one_variance()) {
            curves.calibrate(exact, atoms, group.noise);
        }
        Self { curves, detail, centre: centre(exact, detail) }
    }

    /// How far its estimates lie above those of these curves. Other coefficients mostly move all of them alike.
    pub fn shift_from(&self, curves: &Direct) -> f64 {
        self.centre - centre(curves, self.detail)
    }
}
