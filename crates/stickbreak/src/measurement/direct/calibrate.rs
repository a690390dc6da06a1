//! Adjusts the counts of a stand-in so that its log likelihood has the exact gradient at one population.
//!
//! The gradient towards a kernel is the sum over units of that kernel's column over the mixture's. The counts are
//! changed as little as makes those sums right for kernels around the population's own, as a survey's weights are
//! calibrated to known totals.

use super::{Direct, Slice};
use crate::numerics::vector::{Block, add_scaled, dot, flat, flat_mut, pack};
use crate::population::{Atom, Columns, Mixture};

/// Kernels at and around the atoms that hold more than a few units.
fn probes(atoms: &[Atom], units: f64, noise: f64) -> Vec<[f64; 2]> {
    let mut heavy: Vec<_> = atoms.iter().filter(|atom| atom.weight * units > 10.0).collect();
    heavy.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let around = |&&Atom { mean, variance, .. }: &&Atom| {
        let step = (variance + 0.5 * noise).sqrt();
        let narrow = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|steps| [mean + steps * step, 0.3 * variance]);
        narrow.into_iter().chain([[mean, variance], [mean, 3.0 * variance]])
    };
    heavy.iter().take(12).flat_map(around).collect()
}

/// For each probe, each group's column over its mixture.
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
    /// Counts for this stand-in, with the same total, under which it agrees with `exact` at these atoms.
    pub fn calibrated_counts(&self, exact: &Self, atoms: &[Atom], noise: f64) -> Vec<u32> {
        let (counts, units) = (flat(&self.counts), flat(&self.counts).iter().sum::<f64>());
        let probes = probes(atoms, units, noise);
        let mut targets = vec![0.0; probes.len()];
        for slice in exact.slices(atoms) {
            targets
                .iter_mut()
                .zip(ratios(&slice, atoms, &probes))
                .for_each(|(target, ratios)| *target += dot(slice.counts(), &ratios));
        }
        // In units of the roots of the counts, the least change is a sum of orthonormal constraints.
        let roots = pack(&counts.iter().map(|count| count.sqrt()).collect::<Vec<_>>(), 0.0);
        let mut constraints = vec![(roots.clone(), units)];
        for (mut ratios, target) in ratios(&self.columns(atoms), atoms, &probes).into_iter().zip(targets) {
            flat_mut(&mut ratios).iter_mut().zip(flat(&roots)).for_each(|(ratio, root)| *ratio *= root);
            constraints.push((ratios, target));
        }
        let (mut basis, mut adjusted) = (Vec::<Vec<Block>>::new(), roots.clone());
        for (constraint, target) in constraints {
            let mut fresh = constraint.clone();
            for earlier in &basis {
                let overlap = dot(&fresh, earlier) / dot(earlier, earlier);
                add_scaled(&mut fresh, -overlap, earlier);
            }
            let (square, miss) = (dot(&fresh, &fresh), target - dot(&constraint, &adjusted));
            // A constraint that all but repeats earlier ones could be met only by wild counts.
            if square > 1e-4 * dot(&constraint, &constraint) && miss * miss < 9.0 * square {
                add_scaled(&mut adjusted, miss / square, &fresh);
                basis.push(fresh);
            }
        }
        let wanted: Vec<_> =
            flat(&adjusted).iter().zip(flat(&roots)).map(|(adjusted, root)| (adjusted * root).max(0.0)).collect();
        let scale = units / wanted.iter().sum::<f64>();
        let round = |passed: &mut f64, wanted: &f64| {
            let before = passed.round();
            *passed += scale * wanted;
            Some((passed.round() - before) as u32)
        };
        wanted[..self.len()].iter().scan(0.0, round).collect()
    }

    /// The same observations with other counts, or with the same ones if `counts` is of another length.
    pub fn recounted(&self, counts: &[u32]) -> Self {
        let mut recounted = self.clone();
        if counts.len() == self.len() {
            flat_mut(&mut recounted.counts).iter_mut().zip(counts).for_each(|(own, &count)| *own = count.into());
        }
        recounted
    }
}
