//! Everything but a test: likelihoods that are integrated unit by unit.
//!
//! Given the coefficients and the residual spread, a unit's rows ([`Reduction`]) reduce to one curve ([`Direct`]).

mod calibrate;
mod coefficients;
mod columns;
mod compress;
mod counts;
mod eight;
mod integral;
mod ladder;
mod logistic;
mod mixed;
mod reduction;
mod rows;
mod scorer;
mod tabulated;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use coefficients::{Coefficients, Local, quick_fit};
use fearless_simd::prelude::*;
pub(crate) use mixed::level;
pub(crate) use reduction::{Kernel, Reduction, arrange};
pub(crate) use rows::UnitRows;
pub(crate) use scorer::DirectScorer;

use crate::data::laws::{Law, Shortcut};
use crate::numerics::normal::{self, LN_SQRT_TAU};
use crate::numerics::vector::{Block, LANES, Vector, flat, flat_mut, ln, pack, splat, vectorised};
use counts::Counts;
use eight::Curves;
use integral::{Integral, Setting};
use tabulated::Tabulation;

/// The variance of the estimate of a unit whose rows say nothing about its latent value.
pub(crate) const BLANK: f64 = 1e150;

/// Likelihoods of a latent value, and how many units have each.
#[derive(Debug, Clone)]
pub(crate) struct Direct {
    curves: Arc<Curves>,
    counts: Vec<Block>,
    /// The rough estimates and their variances.
    rough: [Vec<Block>; 2],
    /// The variance of every estimate, if they have the same, as plain values do.
    common_noise: Option<f64>,
    /// In a surrogate, one over the least standard deviation that a normal curve and a kernel can have together.
    sharpest: Vec<Block>,
    /// The part of each log likelihood that the integrals leave out, and its sum over the units.
    ln_constants: (Arc<[f64]>, f64),
}

impl Direct {
    fn new(curves: Curves, rough: &[[f64; 2]], ln_constants: Vec<f64>, counts: &[u32]) -> Self {
        let is_common = |&noise: &f64| matches!(curves, Curves::Normal) && rough.iter().all(|pair| pair[1] == noise);
        let total = ln_constants.iter().zip(counts).map(|(constant, &count)| constant * f64::from(count)).sum();
        Self {
            common_noise: Some(rough[0][1]).filter(is_common),
            curves: Arc::new(curves),
            sharpest: Vec::new(),
            counts: pack(&counts.iter().map(|&count| f64::from(count)).collect::<Vec<_>>(), 0.0),
            rough: [0, 1].map(|side| {
                let values: Vec<_> = rough.iter().map(|pair| pair[side]).collect();
                pack(&values, values[values.len() - 1])
            }),
            ln_constants: (ln_constants.into(), total),
        }
    }

    /// Estimates with their variances. There must be at least one.
    fn of_estimates(pairs: &[[f64; 2]], counts: &[u32]) -> Self {
        Self::new(Curves::Normal, pairs, vec![-LN_SQRT_TAU; pairs.len()], counts)
    }

    fn of_tables(tables: impl Iterator<Item = Tabulation>, counts: &[u32]) -> Self {
        let (tables, (rough, constants)): (Vec<_>, (Vec<_>, Vec<_>)) =
            tables.map(|found| (found.table, (found.rough, found.ln_constant))).unzip();
        Self::new(Curves::Tabulated(tables), &rough, constants, counts)
    }

    /// Rows, end to end. `blur` is added to the variance of an estimate.
    fn of_rows(law: &dyn Law, numbers: &[f64], counts: &[u32], blur: f64) -> Self {
        let rows = || numbers.chunks_exact(law.width());
        let mut rough: Vec<_> = rows().map(|row| law.rough(row)).collect();
        match law.shortcut() {
            Some(Shortcut::Normal) => {
                rough.iter_mut().for_each(|pair| pair[1] += blur);
                Self::of_estimates(&rough, counts)
            }
            Some(Shortcut::Binomial | Shortcut::Poisson) => {
                let pairs = numbers.as_chunks().0;
                Self::of_counts(law, pairs, |row| law.ln_constant(&pairs[row]), counts)
            }
            None => {
                let tabulate = |(row, &[estimate, noise]): (&[f64], &[f64; 2])| {
                    let mut found = Tabulation::new([estimate; 2], noise.recip(), |places| {
                        let values = places.0.map(|place| law.curve(row, place));
                        [0, 1, 2].map(|part| Block(values.map(|value| value[part])))
                    });
                    found.ln_constant += law.ln_constant(row);
                    found
                };
                Self::of_tables(rows().zip(&rough).map(tabulate), counts)
            }
        }
    }

    /// Binomial or Poisson rows. `constant` gives the part of each log likelihood that is not in the law's curve.
    fn of_counts(law: &dyn Law, pairs: &[[f64; 2]], constant: impl Fn(usize) -> f64, counts: &[u32]) -> Self {
        let is_binomial = law.shortcut() == Some(Shortcut::Binomial);
        let rough: Vec<_> = pairs.iter().map(|pair| law.rough(pair)).collect();
        let constants = (0..pairs.len()).map(|row| constant(row) + law.curve(&pairs[row], rough[row][0])[0]);
        let blocks = pairs.chunks(LANES).map(|pairs| Counts::new(is_binomial, pairs)).collect();
        Self::new(Curves::Counts(blocks), &rough, constants.collect(), counts)
    }

    /// The likelihoods of latent values to which these offsets are added.
    fn shifted(&self, offsets: impl Iterator<Item = f64>) -> Self {
        let (mut shifted, last) = (self.clone(), self.len() - 1);
        let estimates = flat_mut(&mut shifted.rough[0]);
        estimates.iter_mut().zip(offsets).for_each(|(estimate, offset)| *estimate -= offset);
        let padding = estimates[last];
        estimates[last..].fill(padding);
        shifted
    }

    /// These curves alone, each at this rough estimate and with this many units.
    fn subset(&self, places: &[usize], rough: &[[f64; 2]], counts: &[u32]) -> Self {
        let constants = places.iter().map(|&place| self.ln_constants.0[place]).collect();
        Self::new(self.curves.subset(places), rough, constants, counts)
    }

    /// The number of curves.
    pub fn len(&self) -> usize {
        self.ln_constants.0.len()
    }

    /// Whether a column needs no numerical integration.
    pub fn has_closed_form(&self) -> bool {
        matches!(*self.curves, Curves::Normal)
    }

    /// Whether the curves are normal, and differ only in where they lie.
    pub fn has_one_variance(&self) -> bool {
        self.common_noise.is_some()
    }

    /// One curve's rough estimate and the variance of that.
    pub fn rough_at(&self, place: usize) -> [f64; 2] {
        [0, 1].map(|side| flat(&self.rough[side])[place])
    }

    /// Each curve's rough estimate, its variance and its number of units.
    pub fn rough(&self) -> impl Iterator<Item = [f64; 3]> + Clone {
        (0..self.len()).map(|place| [&self.rough[0], &self.rough[1], &self.counts].map(|values| flat(values)[place]))
    }

    /// The rough estimates of one block, with a kernel for each.
    #[inline(always)]
    fn setting<S: Simd>(&self, block: usize, mean: Vector<S>, variance: Vector<S>) -> Setting<S> {
        let (rough, noise) = (self.rough[0][block].load(mean.simd), self.rough[1][block].load(mean.simd));
        Setting { rough, noise, mean, variance }
    }

    /// The curves of one block against a kernel for each.
    #[inline(always)]
    fn integral<S: Simd, const DERIVATIVES: bool>(
        &self,
        block: usize,
        mean: Vector<S>,
        variance: Vector<S>,
    ) -> Integral<S> {
        let setting = self.setting(block, mean, variance);
        match self.curves.block(block) {
            None => integral::of_normal::<S, DERIVATIVES>(setting),
            Some(curves) => curves.integral::<S, DERIVATIVES>(setting),
        }
    }

    /// For each curve under its own kernel: the log of the integral, its gradient in the kernel's mean, and its
    /// information.
    fn under(&self, kernels: &[Kernel]) -> [Vec<Block>; 3] {
        #[inline(always)]
        fn fill<S: Simd>(simd: S, direct: &Direct, kernels: &[Kernel], found: &mut [Vec<Block>; 3]) {
            for (block, kernels) in kernels.chunks(LANES).enumerate() {
                let kernel = |lane: usize| &kernels[lane.min(kernels.len() - 1)];
                let mean = Block(std::array::from_fn(|lane| kernel(lane).mean)).load(simd);
                let variance = Block(std::array::from_fn(|lane| kernel(lane).variance)).load(simd);
                let Integral { exponent, factor, pair } = direct.integral::<S, true>(block, mean, variance);
                found[0][block].store(exponent + ln(factor));
                found[1][block].store(pair[0]);
                found[2][block].store(pair[1]);
            }
        }
        let mut found = [(); 3].map(|()| vec![Block::ZERO; self.counts.len()]);
        vectorised!(simd => fill(simd, self, kernels, &mut found));
        found
    }

    /// The same for one curve at eight means, with one variance, and with its constant included.
    fn one_at(&self, place: usize, means: &Block, variance: f64) -> [Block; 3] {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, direct: &Direct, place: usize, means: &Block, variance: f64) -> [Block; 3] {
            let [rough, noise] = direct.rough_at(place);
            let (rough, noise, variance) = (splat(simd, rough), splat(simd, noise), splat(simd, variance));
            let setting = Setting { rough, noise, mean: means.load(simd), variance };
            let Integral { exponent, factor, pair } = match direct.curves.repeated(place) {
                None => integral::of_normal::<S, true>(setting),
                Some(curve) => curve.integral::<S, true>(setting),
            };
            let value = exponent + ln(factor) + direct.ln_constants.0[place];
            [Block(value.to_array()), Block(pair[0].to_array()), Block(pair[1].to_array())]
        }
        vectorised!(simd => kernel(simd, self, place, means, variance))
    }

    /// Turns increasing probabilities into quantiles of one curve times a kernel, whose moments are known.
    fn quantiles(&self, place: usize, kernel: [f64; 2], moments: [f64; 2], levels: &mut [f64]) {
        let Some(curve) = self.curves.repeated(place).filter(|_| moments[1] > 0.0) else {
            let sd = moments[1].max(0.0).sqrt();
            return levels.iter_mut().for_each(|level| *level = moments[0] + sd * normal::quantile(*level));
        };
        let stretch = curve.stretches().0[0];
        let [kernel, moments] =
            [kernel, moments].map(|[mean, variance]| [mean * stretch, variance * stretch * stretch]);
        let rough = self.rough_at(place)[0] * stretch;
        vectorised!(simd => integral::quantiles(simd, &curve, rough, kernel, moments, levels));
        levels.iter_mut().for_each(|level| *level /= stretch);
    }
}
