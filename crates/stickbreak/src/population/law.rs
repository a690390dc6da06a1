//! The distribution that a list of atoms describes.

use fearless_simd::prelude::*;

use super::Atom;
use crate::numerics::normal;
use crate::numerics::vector::{Block, exp, ln, splat, vectorised};

/// Atoms lighter than this change no digit of a probability that anyone reads.
const NEGLIGIBLE: f64 = 1e-8;

/// The mean and the variance.
pub fn moments(atoms: &[Atom]) -> (f64, f64) {
    let total: f64 = atoms.iter().map(|atom| atom.weight).sum();
    let mean = atoms.iter().map(|atom| atom.weight * atom.mean).sum::<f64>() / total;
    (mean, atoms.iter().map(|atom| atom.weight * (atom.variance + (atom.mean - mean).powi(2))).sum::<f64>() / total)
}

/// The mean and the variance once the far tails are pulled in, so that a sliver of weight far away sets neither.
///
/// Values are held within three quarters of the range of the middle 90% beyond each end of it, which for a normal is
/// 4.1 standard deviations from the mean. One atom is left as it is.
pub fn winsorised_moments(atoms: &[Atom]) -> (f64, f64) {
    if let [only] = atoms {
        return (only.mean, only.variance);
    }
    let [low, high] = quantiles(atoms, [0.05, 0.95]);
    let (middle, reach) = (0.5 * (low + high), 1.25 * (high - low));
    let (mut first, mut second) = (0.0, 0.0);
    for atom in atoms.iter().filter(|atom| atom.weight > NEGLIGIBLE) {
        let (mean, sd) = (atom.mean - middle, atom.variance.sqrt());
        let [from, to] = [-reach, reach].map(|end| (end - mean) / sd);
        let (below, above) = (normal::cdf(from), normal::cdf(-to));
        let (inside, [at_from, at_to]) = (1.0 - below - above, [from, to].map(normal::density));
        let edges = (mean - reach) * at_from - (mean + reach) * at_to;
        first += atom.weight * (reach * (above - below) + mean * inside + sd * (at_from - at_to));
        second += atom.weight * (reach * reach * (above + below) + (mean * mean + atom.variance) * inside + sd * edges);
    }
    (middle + first, second - first * first)
}

/// Several populations as one, in these shares.
pub fn pooled<'a>(populations: impl IntoIterator<Item = (&'a [Atom], f64)>) -> Vec<Atom> {
    let scaled =
        |(atoms, share): (&'a [Atom], f64)| atoms.iter().map(move |atom| Atom { weight: share * atom.weight, ..*atom });
    populations.into_iter().flat_map(scaled).collect()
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
    quantiles(atoms, [level])[0]
}

/// Up to eight quantiles for the price of one.
pub fn quantiles<const N: usize>(atoms: &[Atom], levels: [f64; N]) -> [f64; N] {
    match atoms {
        [only] => levels.map(|level| only.mean + only.variance.sqrt() * normal::quantile(level)),
        _ if atoms.iter().all(|atom| atom.variance == 0.0) => levels.map(|level| point_quantile(atoms, level)),
        _ => {
            let levels = Block(std::array::from_fn(|lane| levels[lane.min(N - 1)]));
            let found = vectorised!(simd => solve(simd, atoms, &levels));
            std::array::from_fn(|lane| found.0[lane])
        }
    }
}

/// Newton's method, kept inside a bracket that starts from Cantelli's inequality.
#[inline(always)]
fn solve<S: Simd>(simd: S, atoms: &[Atom], levels: &Block) -> Block {
    let (mean, variance) = moments(atoms);
    let (level, spread) = (levels.load(simd), variance.sqrt());
    let odds = level / (-level + 1.0);
    let (mut low, mut high) = (splat(simd, -spread) / odds.sqrt() + mean, odds.sqrt() * spread + mean);
    let (mut x, tolerance) = (ln(odds) * (0.58 * spread) + mean, level.min(-level + 1.0) * 1e-4);
    for _ in 0..400 {
        let (mut excess, mut density) = (-level, splat(simd, 0.0));
        for atom in atoms.iter().filter(|atom| atom.weight > NEGLIGIBLE) {
            let sharpness = atom.variance.max(1e-300).sqrt().recip();
            let (below, height) = normal::cdf_and_density((x - atom.mean) * sharpness);
            excess = below.mul_add(atom.weight, excess);
            density = height.mul_add(atom.weight * sharpness, density);
        }
        let is_short = excess.simd_lt(0.0);
        (low, high) = (is_short.select(x, low), is_short.select(high, x));
        let (newton, is_close) = (x - excess / density, excess.abs().simd_lt(tolerance));
        let is_inside = newton.simd_ge(low) & newton.simd_le(high) & excess.abs().simd_lt(0.2);
        x = is_inside.select(newton, is_close.select(x, (low + high) * 0.5));
        if is_close.all_true() {
            break;
        }
    }
    Block(x.to_array())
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
    fn winsorised_moments_match_a_sum_and_ignore_a_far_sliver() {
        let atom = |weight, mean, variance| Atom { weight, mean, variance };
        let atoms = [atom(0.6, 0.0, 1.0), atom(0.37, 2.0, 0.3), atom(0.0299, 6.0, 9.0), atom(1e-4, 1e4, 1.0)];
        let [low, high] = quantiles(&atoms, [0.05, 0.95]);
        let held = |x: f64| x.clamp(low - 0.75 * (high - low), high + 0.75 * (high - low));
        let moment = |power: i32| {
            let places = (-30_000..40_000).map(|step| 1e-3 * f64::from(step));
            places.map(|x| 1e-3 * density(&atoms, x) * held(x).powi(power)).sum::<f64>() + 1e-4 * held(1e4).powi(power)
        };
        let (mean, variance) = winsorised_moments(&atoms);
        assert!((mean - moment(1)).abs() < 1e-6 && (variance + mean * mean - moment(2)).abs() < 1e-6);
        assert!(variance < 3.0 && moments(&atoms).1 > 9_000.0);
    }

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
