//! Adjusts the counts of a surrogate so that its log likelihood has the exact gradient at one population.
//!
//! The gradient towards a kernel is the sum over units of that kernel's column over the mixture's. The counts are
//! changed as little as makes those sums right for kernels around the population's own, as a survey's weights are
//! calibrated to known totals (Deville and Särndal 1992).

use nalgebra::{DMatrix, DVector};

use super::Direct;
use super::columns::Slice;
use crate::numerics::vector::{Block, dot, flat, flat_mut};
use crate::population::{Atom, Columns, Mixture};

/// Constraints that all but repeat others could be met only by wild counts. This ridge lets them go.
const RIDGE: f64 = 1e-4;

/// Kernels at and around the atoms that hold more than a few units, of which `most` are taken.
fn probes(atoms: &[Atom], units: f64, noise: f64, most: usize) -> Vec<[f64; 2]> {
    // A reference pools several draws, so it has each mode several times over.
    let mut sorted = atoms.to_vec();
    sorted.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut heavy: Vec<Atom> = Vec::new();
    for atom in sorted {
        let is_alike = |other: &&mut Atom| {
            let [own, theirs] = [atom.variance, other.variance].map(|variance| variance + 0.5 * noise);
            (atom.mean - other.mean).powi(2) < own.min(theirs) && own.max(theirs) < 3.0 * own.min(theirs)
        };
        match heavy.iter_mut().find(is_alike) {
            Some(other) => other.weight += atom.weight,
            None => heavy.push(atom),
        }
    }
    heavy.retain(|atom| atom.weight * units > 5.0);
    heavy.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let around = |&Atom { mean, variance, .. }: &Atom| {
        let step = (variance + 0.5 * noise).sqrt();
        let narrow = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|steps| [mean + steps * step, 0.3 * variance]);
        narrow.into_iter().chain([[mean, variance], [mean, 3.0 * variance]])
    };
    heavy.iter().take(most).flat_map(around).collect()
}

/// For each probe, each curve's column over its mixture.
fn ratios(slice: &Slice, atoms: &[Atom], probes: &[[f64; 2]]) -> Vec<Vec<Block>> {
    let totals = Mixture::new(slice, atoms).into_totals();
    let ratio = |&[mean, variance]: &[f64; 2]| {
        let mut column = totals.clone();
        slice.column(mean, variance, &mut column);
        flat_mut(&mut column).iter_mut().zip(flat(&totals)).for_each(|(entry, total)| *entry /= total);
        column
    };
    probes.iter().map(ratio).collect()
}

impl Direct {
    /// Changes this surrogate's counts, but not their total, so that it agrees with `exact` at these atoms.
    pub fn calibrate(&mut self, exact: &Self, atoms: &[Atom], noise: f64) {
        let (size, units) = (self.len(), flat(&self.counts).iter().sum::<f64>());
        let probes = probes(atoms, units, noise, (size / 12).max(8));
        let mut targets = DVector::zeros(probes.len() + 1);
        targets[probes.len()] = units;
        for slice in exact.slices(atoms) {
            let sums = ratios(&slice, atoms, &probes).into_iter().map(|ratios| dot(slice.counts(), &ratios));
            targets.iter_mut().zip(sums).for_each(|(target, sum)| *target += sum);
        }
        // In units of the roots of the counts, the least change is that of least squares.
        let roots = DVector::from_iterator(size, flat(&self.counts)[..size].iter().map(|count| count.sqrt()));
        let own = ratios(&self.columns(atoms, 0.0), atoms, &probes);
        let entry =
            |probe: usize, curve: usize| roots[curve] * own.get(probe).map_or(1.0, |ratios| flat(ratios)[curve]);
        let mut constraints = DMatrix::from_fn(targets.len(), size, entry);
        for (mut constraint, target) in constraints.row_iter_mut().zip(targets.iter_mut()) {
            let length = constraint.norm().max(f64::MIN_POSITIVE);
            constraint /= length;
            *target /= length;
        }
        let normal = &constraints * constraints.transpose() + DMatrix::identity(targets.len(), targets.len()) * RIDGE;
        let Some(factor) = normal.cholesky() else { return };
        let adjusted = &roots + constraints.tr_mul(&factor.solve(&(targets - &constraints * &roots)));
        let wanted = adjusted.zip_map(&roots, |adjusted, root| (adjusted * root).max(0.0));
        let (scale, mut passed) = (units / wanted.sum(), 0.0f64);
        for (count, wanted) in flat_mut(&mut self.counts).iter_mut().zip(&wanted).filter(|_| scale.is_finite()) {
            let before = passed.round();
            passed += scale * wanted;
            *count = passed.round() - before;
        }
    }
}
