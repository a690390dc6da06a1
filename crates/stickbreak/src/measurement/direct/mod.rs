//! Estimates, counts and plain values: likelihoods with no parameters of their own, integrated unit by unit.

mod calibrate;
mod compress;
mod counts;
mod scorer;
#[cfg(test)]
mod tests;

use std::ops::Range;

use fearless_simd::prelude::*;

pub(crate) use scorer::DirectScorer;

use crate::data::Observations;
use crate::measurement::Groups;
use crate::numerics::normal::LN_SQRT_TAU;
use crate::numerics::vector::{Block, EXP_LIMIT, LANES, Vector, exp, flat, pack, splat, vectorised};
use crate::population::{Atom, Columns};
use counts::Counts;

/// Blocks in one slice of a pass over all groups, so that the columns of every atom stay in the cache.
const SLICE: usize = 32;

/// The law of an observation, which is a pair of numbers, given its latent value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Law {
    /// An estimate and its variance.
    Normal,
    /// Events and trials.
    Binomial,
    /// Events and exposure.
    Poisson,
}

impl Law {
    /// The law and the pairs of observations that are not responses. A plain value is an estimate of variance `blur`.
    pub fn of(observations: &Observations, blur: f64) -> Option<(Self, Vec<[f64; 2]>)> {
        match observations {
            Observations::Responses(_) => None,
            Observations::Estimates(pairs) => Some((Self::Normal, pairs.clone())),
            Observations::Binomial(pairs) => Some((Self::Binomial, pairs.clone())),
            Observations::Poisson(pairs) => Some((Self::Poisson, pairs.clone())),
            Observations::Values(values) => Some((Self::Normal, values.iter().map(|&value| [value, blur]).collect())),
        }
    }

    /// An estimate of the latent value from one unit alone, and its variance. Counts gain half an event for this;
    /// the likelihood never does.
    pub fn rough(self, [first, second]: [f64; 2]) -> [f64; 2] {
        let (events, others) = (first + 0.5, second - first + 0.5);
        match self {
            Self::Normal => [first, second],
            Self::Binomial => [(events / others).ln(), 1.0 / events + 1.0 / others],
            Self::Poisson => [(events / second).ln(), 1.0 / events],
        }
    }
}

impl Observations {
    /// For effects and plain values, each unit's estimate of its latent value from its own data alone, and the
    /// variance of that estimate. Counts gain half an event for this, so that 0% and 100% are finite.
    pub fn rough_estimates(&self) -> Option<Vec<[f64; 2]>> {
        Law::of(self, 0.0).map(|(law, pairs)| pairs.into_iter().map(|pair| law.rough(pair)).collect())
    }
}

/// A likelihood times a normal kernel, for eight groups. Its integral is `factor * exp(exponent)`.
struct Integral<S: Simd> {
    exponent: Vector<S>,
    factor: Vector<S>,
    mean: Vector<S>,
    variance: Vector<S>,
}

/// Distinct observations, and how many units have each.
#[derive(Debug, Clone)]
pub(crate) struct Direct {
    law: Law,
    pairs: Vec<[f64; 2]>,
    counts: Vec<Block>,
    /// The rough estimates and their variances.
    rough: [Vec<Block>; 2],
    /// The variance of every estimate, if they have the same, as plain values do.
    common_noise: Option<f64>,
    /// The blocks of a binomial or Poisson likelihood.
    events: Vec<Counts>,
}

impl Direct {
    /// The likelihood of observations that are not responses, with the groups of equal units.
    pub fn of(observations: &Observations, blur: f64) -> Option<(Self, Groups)> {
        let (law, pairs) = Law::of(observations, blur)?;
        let groups = Groups::identical(observations);
        Some((Self::new(law, groups.examples.iter().map(|&unit| pairs[unit]).collect(), &groups.counts), groups))
    }

    fn new(law: Law, pairs: Vec<[f64; 2]>, counts: &[u32]) -> Self {
        let rough = [0, 1].map(|side| {
            let values: Vec<_> = pairs.iter().map(|&pair| law.rough(pair)[side]).collect();
            pack(&values, values[values.len() - 1])
        });
        let events = if law == Law::Normal {
            Vec::new()
        } else {
            pairs.chunks(LANES).map(|pairs| Counts::new(law, pairs)).collect()
        };
        let counts = pack(&counts.iter().map(|&count| f64::from(count)).collect::<Vec<_>>(), 0.0);
        let common_noise =
            Some(pairs[0][1]).filter(|&noise| law == Law::Normal && pairs.iter().all(|pair| pair[1] == noise));
        Self { law, pairs, counts, rough, common_noise, events }
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Whether a column needs no numerical integration.
    pub fn has_closed_form(&self) -> bool {
        self.law == Law::Normal
    }

    /// Each group's rough estimate, its variance and its number of units.
    pub fn rough(&self) -> impl Iterator<Item = [f64; 3]> + Clone {
        (0..self.len()).map(|group| [&self.rough[0], &self.rough[1], &self.counts].map(|values| flat(values)[group]))
    }

    /// The part of one group's log likelihood that the integrals leave out.
    fn ln_constant(&self, group: usize) -> f64 {
        if self.law == Law::Normal { -LN_SQRT_TAU } else { counts::ln_likelihood_at_rough(self.law, self.pairs[group]) }
    }

    /// The same for all units.
    pub fn total_ln_constant(&self) -> f64 {
        (0..self.len()).map(|group| flat(&self.counts)[group] * self.ln_constant(group)).sum()
    }

    #[inline(always)]
    fn integral<S: Simd>(&self, simd: S, block: usize, mean: f64, variance: f64) -> Integral<S> {
        let (estimate, noise) = (self.rough[0][block].load(simd), self.rough[1][block].load(simd));
        if self.law != Law::Normal {
            return self.events[block].integral(estimate, noise, mean, variance);
        }
        let precision = splat(simd, 1.0) / (noise + variance);
        let pull = (estimate - mean) * precision;
        let exponent = pull * (estimate - mean) * -0.5;
        Integral {
            exponent,
            factor: precision.sqrt(),
            mean: estimate - pull * noise,
            variance: precision * variance * noise,
        }
    }

    /// All groups as columns, scaled for populations like this one.
    pub fn columns(&self, atoms: &[Atom]) -> Slice<'_> {
        Slice::new(self, 0..self.counts.len(), atoms)
    }

    /// The same, a few hundred groups at a time.
    pub fn slices<'a>(&'a self, atoms: &'a [Atom]) -> impl Iterator<Item = Slice<'a>> {
        let blocks = self.counts.len();
        (0..blocks).step_by(SLICE).map(move |first| Slice::new(self, first..blocks.min(first + SLICE), atoms))
    }
}

/// Some consecutive groups, each scaled so that even a far outlier's likelihood does not underflow.
pub(crate) struct Slice<'a> {
    direct: &'a Direct,
    blocks: Range<usize>,
    ln_scales: Vec<Block>,
}

impl<'a> Slice<'a> {
    fn new(direct: &'a Direct, blocks: Range<usize>, atoms: &[Atom]) -> Self {
        let mut slice = Self { direct, ln_scales: vec![Block([f64::MIN; LANES]); blocks.len()], blocks };
        vectorised!(simd => slice.find_scales(simd, atoms));
        slice
    }

    /// A scale need only be near the best exponent, so the first atom usually settles it.
    #[inline(always)]
    fn find_scales<S: Simd>(&mut self, simd: S, atoms: &[Atom]) {
        for (block, ln_scale) in self.blocks.clone().zip(&mut self.ln_scales) {
            for atom in atoms {
                let best =
                    ln_scale.load(simd).max(self.direct.integral(simd, block, atom.mean, atom.variance).exponent);
                ln_scale.store(best);
                if best.reduce_min() > -50.0 {
                    break;
                }
            }
        }
    }

    /// What the scales take from the log likelihood.
    pub fn total_ln_scale(&self) -> f64 {
        crate::numerics::vector::dot(self.counts(), &self.ln_scales)
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, mean: f64, variance: f64, column: &mut [Block]) {
        let entries = self.blocks.clone().zip(&self.ln_scales).zip(column);
        // A division and a root are half the cost of an entry, and with one variance they are needed only once.
        if let Some(noise) = self.direct.common_noise {
            let (curvature, factor) = (-0.5 / (noise + variance), splat(simd, (noise + variance).sqrt().recip()));
            for ((block, ln_scale), entry) in entries {
                let distance = self.direct.rough[0][block].load(simd) - mean;
                entry.store(exp_or_zero(distance * distance * curvature - ln_scale.load(simd)) * factor);
            }
            return;
        }
        for ((block, ln_scale), entry) in entries {
            let integral = self.direct.integral(simd, block, mean, variance);
            entry.store(exp_or_zero(integral.exponent - ln_scale.load(simd)) * integral.factor);
        }
    }
}

/// Were the exponential's floor left in, a population could ignore a far outlier at a fixed price.
#[inline(always)]
fn exp_or_zero<S: Simd>(exponent: Vector<S>) -> Vector<S> {
    exponent.simd_gt(-EXP_LIMIT).select(exp(exponent), splat(exponent.simd, 0.0))
}

impl Columns for Slice<'_> {
    fn counts(&self) -> &[Block] {
        &self.direct.counts[self.blocks.clone()]
    }

    fn column(&self, mean: f64, variance: f64, column: &mut [Block]) {
        vectorised!(simd => self.fill(simd, mean, variance, column));
    }
}
