//! Seeded streams, and draws that stay exact where the obvious ones round to 0 or 1.

use rand::{RngExt, SeedableRng};
use rand_distr::{Binomial, Distribution, Exp1, Gamma, Open01, StandardNormal};

/// The generator behind every draw.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The stream that belongs to a seed and a path, such as a chain and a sweep.
///
/// Streams are keyed by what they are for, so no result depends on the order of work.
pub fn stream(seed: u64, path: &[u64]) -> Random {
    path.iter()
        .fold(Random::seed_from_u64(seed), |mut parent, step| Random::seed_from_u64(parent.random::<u64>() ^ step))
}

/// A seed that differs from run to run, and is small enough for R and JSON to hold exactly.
pub fn fresh_seed() -> u64 {
    u64::from(rand::random::<u32>() >> 1)
}

/// Uniform strictly between 0 and 1.
#[inline]
pub fn uniform(random: &mut Random) -> f64 {
    random.sample(Open01)
}

/// Standard normal.
#[inline]
pub fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// Exponential with mean 1.
#[inline]
pub fn exponential(random: &mut Random) -> f64 {
    random.sample(Exp1)
}

/// Gamma with this positive shape and rate 1. It rounds to zero for tiny shapes; [`ln_gamma_draw`] does not.
pub fn gamma(random: &mut Random, shape: f64) -> f64 {
    Gamma::new(shape, 1.0).map_or(f64::NAN, |law| law.sample(random))
}

/// The log of a Gamma draw with this positive shape and rate 1.
pub fn ln_gamma_draw(random: &mut Random, shape: f64) -> f64 {
    gamma(random, shape + 1.0).ln() - exponential(random) / shape
}

/// Successes in `trials`. A chance that rounding has pushed past 1, or made 0/0, counts as 1.
#[inline]
pub fn binomial(random: &mut Random, trials: u64, chance: f64) -> u64 {
    Binomial::new(trials, chance.max(0.0)).ok().filter(|_| !chance.is_nan()).map_or(trials, |law| law.sample(random))
}

/// A position picked in proportion to shares that sum to `total`; none if they fall short of the mark.
#[inline]
pub fn pick(shares: impl IntoIterator<Item = f64>, total: f64, random: &mut Random) -> Option<usize> {
    let mut mark = total * uniform(random);
    shares.into_iter().position(|share| {
        mark -= share;
        mark < 0.0
    })
}

/// The Metropolis decision. A ratio that is NaN is a rejection.
#[inline]
pub fn accept(random: &mut Random, ln_ratio: f64) -> bool {
    ln_ratio >= 0.0 || ln_ratio > -exponential(random)
}

/// One slice-sampling update of a scalar, by stepping out and shrinking (Neal 2003). It is reversible.
pub fn slice(random: &mut Random, current: f64, width: f64, mut ln_density: impl FnMut(f64) -> f64) -> f64 {
    const STEPS: u32 = 64;
    let level = ln_density(current) - exponential(random);
    let mut low = current - width * uniform(random);
    let mut high = low + width;
    let steps_down = random.random_range(0..STEPS);
    for (edge, step, steps) in [(&mut low, -width, steps_down), (&mut high, width, STEPS - 1 - steps_down)] {
        for _ in 0..steps {
            if ln_density(*edge) > level {
                *edge += step;
            } else {
                break;
            }
        }
    }
    for _ in 0..STEPS {
        let candidate = low + (high - low) * uniform(random);
        if ln_density(candidate) > level {
            return candidate;
        }
        *(if candidate < current { &mut low } else { &mut high }) = candidate;
    }
    current
}

/// Deals `trials` among cells in proportion to shares that sum to `total`, and adds them to `tally`.
///
/// It stops as soon as none are left, so the largest shares should come first.
#[inline]
pub fn multinomial(
    random: &mut Random,
    trials: u32,
    total: f64,
    shares: impl Iterator<Item = (usize, f64)>,
    tally: &mut [u32],
) {
    let (mut left, mut rest) = (trials, total);
    let mut largest = (0, 0.0);
    // Once one trial is left, this is where it falls among the remaining shares.
    let mut mark = f64::NAN;
    for (cell, share) in shares {
        if left == 0 {
            return;
        }
        let taken = if left == 1 {
            mark = if mark.is_nan() { rest * uniform(random) } else { mark } - share;
            u32::from(mark < 0.0)
        } else {
            binomial(random, left.into(), share / rest) as u32
        };
        tally[cell] += taken;
        left -= taken;
        rest -= share;
        if share > largest.1 {
            largest = (cell, share);
        }
    }
    // Rounding can leave the shares a hair short of their total.
    tally[largest.0] += left;
}
