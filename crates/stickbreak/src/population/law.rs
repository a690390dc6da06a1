//! The distribution that a list of atoms describes.

use fearless_simd::prelude::*;

use super::Atom;
use crate::numerics::normal;
use crate::numerics::vector::{Block, exp, vectorised};

/// Atoms lighter than this change no digit of a probability that anyone reads.
const NEGLIGIBLE: f64 = 1e-8;

/// The mean and the variance.
pub fn moments(atoms: &[Atom]) -> (f64, f64) {
    let total: f64 = atoms.iter().map(|atom| atom.weight).sum();
    let mean = atoms.iter().map(|atom| atom.weight * atom.mean).sum::<f64>() / total;
    (mean, atoms.iter().map(|atom| atom.weight * (atom.variance + (atom.mean - mean).powi(2))).sum::<f64>() / total)
}

/// The weight of the heaviest atom.
pub fn largest_weight(atoms: &[Atom]) -> f64 {
    atoms.iter().map(|atom| atom.weight).fold(0.0, f64::max)
}

/// The share of the population at or below `x`.
pub fn cdf(atoms: &[Atom], x: f64) -> f64 {
    let below = |atom: &Atom| match atom.variance {
        0.0 => f64::from(atom.mean <= x),
        variance => normal::cdf((x - atom.mean) / variance.sqrt()),
    };
    atoms.iter().filter(|atom| atom.weight > NEGLIGIBLE).map(|atom| atom.weight * below(atom)).sum()
}

/// The density at `x`. Point masses have none.
pub fn density(atoms: &[Atom], x: f64) -> f64 {
    let smooth = atoms.iter().filter(|atom| atom.weight > NEGLIGIBLE && atom.variance > 0.0);
    smooth
        .map(|atom| (atom, atom.variance.sqrt()))
        .map(|(atom, sd)| atom.weight * normal::density((x - atom.mean) / sd) / sd)
        .sum()
}

/// The density at many places at once. No atom may be a point mass.
pub fn densities(atoms: &[Atom], places: &[Block]) -> Vec<Block> {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, atoms: &[Atom], places: &[Block], densities: &mut [Block]) {
        for atom in atoms.iter().filter(|atom| atom.weight > NEGLIGIBLE) {
            let (peak, curvature) = (atom.weight * normal::density(0.0) / atom.variance.sqrt(), -0.5 / atom.variance);
            for (density, place) in densities.iter_mut().zip(places) {
                let distance = place.load(simd) - atom.mean;
                density.add(exp(distance * distance * curvature) * peak);
            }
        }
    }
    let mut densities = vec![Block::ZERO; places.len()];
    vectorised!(simd => kernel(simd, atoms, places, &mut densities));
    densities
}

/// The quantile at a probability strictly between 0 and 1, to about 1e-6 in probability.
pub fn quantile(atoms: &[Atom], level: f64) -> f64 {
    if atoms.iter().all(|atom| atom.variance == 0.0) {
        return point_quantile(atoms, level);
    }
    // Cantelli's inequality brackets the quantile, and Newton's steps are kept inside the bracket.
    let (mean, variance) = moments(atoms);
    let (spread, odds) = (variance.sqrt(), (level / (1.0 - level)).sqrt());
    let (mut low, mut high) = (mean - spread / odds, mean + spread * odds);
    let mut x = mean + spread * normal::quantile(level);
    for _ in 0..400 {
        let excess = cdf(atoms, x) - level;
        *(if excess < 0.0 { &mut low } else { &mut high }) = x;
        let newton = x - excess / density(atoms, x);
        let is_inside = (low..=high).contains(&newton);
        if is_inside && excess.abs() < 1e-4 * level.min(1.0 - level) {
            return newton;
        }
        x = if is_inside && excess.abs() < 0.2 { newton } else { 0.5 * (low + high) };
    }
    x
}

fn point_quantile(atoms: &[Atom], level: f64) -> f64 {
    let mut sorted = atoms.to_vec();
    sorted.sort_by(|a, b| a.mean.total_cmp(&b.mean));
    let mut passed = 0.0;
    let reached = sorted.iter().position(|atom| {
        passed += atom.weight;
        passed >= level
    });
    sorted[reached.unwrap_or(sorted.len() - 1)].mean
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::random::stream;
    use crate::population::{Base, redraw_atoms};

    #[test]
    fn quantiles_invert_the_distribution_function() {
        let random = &mut stream(3, &[]);
        for scale in [1e-4, 0.02, 1.0, 50.0] {
            for _ in 0..300 {
                let mut atoms = Vec::new();
                redraw_atoms(&mut atoms, &[], 1.5, &Base::new([3.0, 4.0, 1.0, scale]), random);
                for level in [0.025, 0.1, 0.5, 0.9] {
                    assert!((cdf(&atoms, quantile(&atoms, level)) - level).abs() < 1e-5, "{atoms:?} at {level}");
                }
            }
        }
    }
}
