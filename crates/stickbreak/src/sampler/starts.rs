//! Where populations start. Chains begin at both ends, with one atom and with many, so that a basin which one of them
//! misses shows as disagreement.

use crate::numerics::random::Random;
use crate::population::{Atom, Hyper, Population};
use crate::prior::WeightLaw;

/// A fine partition has at most this many cuts.
const MOST_CUTS: usize = 100;
/// It cuts where a gap is this many times the typical one nearby.
const WIDE_GAP: f64 = 8.0;
/// Gaps on each side that count as nearby.
const NEARBY: usize = 10;

/// A population with these atoms, and an alpha that suits their number.
pub(super) fn population(atoms: Vec<Atom>, law: &WeightLaw, hyper: Hyper, random: &mut Random) -> Population {
    let alpha = law.process().map_or(0.0, |prior| prior.draw(random));
    Population { alpha: (0..8).fold(alpha, |alpha, _| law.draw_alpha(atoms.len(), alpha, random)), atoms, hyper }
}

/// The number of equal atoms with which a chain starts, where the data are not consulted.
pub(super) fn even_count(chain: usize, law: &WeightLaw, units: f64) -> usize {
    if law.has_clusters() { (1 + 3 * (chain % 4)).min(units as usize) } else { 1 }
}

/// Cuts estimates into runs. Each has its variance and its number of units, and they are in increasing order.
pub(super) fn runs<'a>(sorted: &'a [[f64; 3]], chain: usize, law: &WeightLaw) -> Vec<&'a [[f64; 3]]> {
    let count = even_count(chain, law, sorted.len() as f64);
    if chain.is_multiple_of(2) || !law.has_clusters() {
        return sorted.chunks(sorted.len().div_ceil(count)).collect();
    }
    let gaps: Vec<f64> = sorted.windows(2).map(|pair| pair[1][0] - pair[0][0]).collect();
    let mut widest: Vec<usize> = (0..gaps.len()).collect();
    widest.sort_by(|&a, &b| gaps[b].total_cmp(&gaps[a]));
    let is_wide = |&place: &usize| {
        let mut nearby = gaps[place.saturating_sub(NEARBY)..gaps.len().min(place + NEARBY + 1)].to_vec();
        nearby.sort_by(f64::total_cmp);
        let noise = sorted[place][1].min(sorted[place + 1][1]);
        gaps[place] > WIDE_GAP * nearby[(nearby.len() - 1) / 2] && gaps[place].powi(2) > noise
    };
    let mut ends: Vec<usize> = widest.into_iter().take(MOST_CUTS).filter(is_wide).map(|place| place + 1).collect();
    // Where modes touch there is no gap to find, so one chain in four also cuts at even ranks.
    ends.extend((1..count).filter(|_| chain % 4 == 3).map(|run| run * sorted.len() / count));
    ends.extend([0, sorted.len()]);
    ends.sort_unstable();
    ends.dedup();
    ends.windows(2).map(|ends| &sorted[ends[0]..ends[1]]).collect()
}
