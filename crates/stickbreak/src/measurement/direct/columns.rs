//! Curves as columns for the population.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Direct;
use super::ladder::Ladder;
use crate::numerics::threads::{in_shares, share_length};
use crate::numerics::vector::{Block, EXP_LIMIT, LANES, Vector, dot, exp, splat, vectorised};
use crate::population::{Atom, Columns, Mixture};

/// Blocks in one slice of a pass over all curves, so that the columns of every atom stay in the cache.
const SLICE: usize = 32;
/// Fewer slices than this are not worth another thread.
const LEAST_SHARE: usize = 16;
/// A ladder ignores what is far below its curves' peaks, so it serves only units whose log likelihood under the
/// population is within this of theirs.
const NEAR_PEAK: f64 = -10.0;
/// It costs as much as this many columns to make.
const LADDER_COST: usize = 3;

impl Direct {
    /// All curves as columns, scaled for populations like this one, for kernels that are first moved by `shift`.
    pub fn columns(&self, atoms: &[Atom], shift: f64) -> Slice<'_> {
        Slice::new(self, 0..self.counts.len(), atoms, shift).with_ladders()
    }

    /// The same with no shift, a few hundred curves at a time.
    pub fn slices<'a>(&'a self, atoms: &'a [Atom]) -> impl Iterator<Item = Slice<'a>> {
        let blocks = self.counts.len();
        (0..blocks).step_by(SLICE).map(move |first| Slice::new(self, first..blocks.min(first + SLICE), atoms, 0.0))
    }

    /// Shows `visit` each of those slices with its mixture, on any idle threads. Each share of the pass has a tally, which
    /// `start` makes from its number. Returns the log likelihood too.
    pub fn pass<T: Send>(
        &self,
        atoms: &[Atom],
        start: impl Fn(usize) -> T + Sync,
        visit: impl Fn(&mut T, &Mixture, usize) + Sync,
    ) -> (f64, Vec<T>) {
        let (blocks, length) = (self.counts.len(), share_length(self.counts.len(), LEAST_SHARE * SLICE));
        let shares = in_shares((0..blocks).step_by(length), |share, first| {
            let (mut ln_likelihood, mut tally) = (0.0, start(share));
            for first in (first..blocks.min(first + length)).step_by(SLICE) {
                let slice = Slice::new(self, first..blocks.min(first + SLICE), atoms, 0.0);
                let slice = if atoms.len() > LADDER_COST { slice.with_ladders() } else { slice };
                let mixture = Mixture::new(&slice, atoms);
                visit(&mut tally, &mixture, slice.len());
                ln_likelihood += mixture.ln_likelihood() + slice.ln_factor().unwrap_or_default();
            }
            (ln_likelihood, tally)
        });
        (shares.iter().map(|share| share.0).sum(), shares.into_iter().map(|share| share.1).collect())
    }
}

/// Some consecutive curves, each scaled so that even a far outlier's likelihood does not underflow.
pub(crate) struct Slice<'a> {
    pub(super) direct: &'a Direct,
    pub(super) blocks: Range<usize>,
    pub(super) ln_scales: Vec<Block>,
    shift: f64,
    /// For each block; or none at all.
    ladders: Vec<Option<Ladder>>,
    is_censored: bool,
}

impl<'a> Slice<'a> {
    fn new(direct: &'a Direct, blocks: Range<usize>, atoms: &[Atom], shift: f64) -> Self {
        let ln_scales = vec![Block([f64::MIN; LANES]); blocks.len()];
        let mut slice = Self { direct, ln_scales, blocks, shift, ladders: Vec::new(), is_censored: false };
        vectorised!(simd => slice.find_scales(simd, atoms));
        slice
    }

    /// See [`Columns::is_censored`].
    pub fn censored_if(self, is_censored: bool) -> Self {
        Self { is_censored, ..self }
    }

    fn with_ladders(mut self) -> Self {
        #[inline(always)]
        fn build<S: Simd>(simd: S, slice: &mut Slice) {
            for (block, ln_scale) in slice.blocks.clone().zip(&slice.ln_scales) {
                let Some(curves) = slice.direct.curves.block(block) else { return };
                let noise = curves.seen(slice.direct.setting(block, splat(simd, 0.0), splat(simd, 0.0))).noise;
                let is_near = ln_scale.load(simd).reduce_min() > NEAR_PEAK;
                slice.ladders.push(if is_near { Ladder::new(&curves, noise) } else { None });
            }
        }
        vectorised!(simd => build(simd, &mut self));
        self
    }

    /// The number of curves.
    pub fn len(&self) -> usize {
        self.direct.len().min(self.blocks.end * LANES) - self.blocks.start * LANES
    }

    /// A scale need only be near the best exponent, so the first atom usually settles it.
    #[inline(always)]
    fn find_scales<S: Simd>(&mut self, simd: S, atoms: &[Atom]) {
        let enough = if self.direct.has_closed_form() { -50.0 } else { NEAR_PEAK };
        for (block, ln_scale) in self.blocks.clone().zip(&mut self.ln_scales) {
            for atom in atoms {
                let (mean, mut variance) = (splat(simd, atom.mean + self.shift), splat(simd, atom.variance));
                if let Some(sharpest) = self.direct.sharpest.get(block).filter(|_| self.direct.has_closed_form()) {
                    let least = splat(simd, 1.0) / (sharpest.load(simd) * sharpest.load(simd));
                    variance = variance.max(least - self.direct.rough[1][block].load(simd));
                }
                let best = ln_scale.load(simd).max(self.direct.integral::<S, false>(block, mean, variance).exponent);
                ln_scale.store(best);
                if best.reduce_min() > enough {
                    break;
                }
            }
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, mean: f64, variance: f64, column: &mut [Block]) {
        let entries = self.blocks.clone().zip(&self.ln_scales).zip(column);
        if self.direct.has_closed_form() {
            let Direct { rough: [estimates, noises], sharpest, common_noise, .. } = self.direct;
            // A division and a root are half the cost of an entry, and with one variance they are needed only once.
            let common = common_noise.map(|noise| splat(simd, (noise + variance).sqrt().recip()));
            for ((block, ln_scale), entry) in entries {
                let mut sharpness = match common {
                    Some(common) => common,
                    None => splat(simd, 1.0) / (noises[block].load(simd) + variance).sqrt(),
                };
                if let Some(sharpest) = sharpest.get(block) {
                    sharpness = sharpness.min(sharpest.load(simd));
                }
                let distance = (estimates[block].load(simd) - mean) * sharpness;
                entry.store(exp_or_zero((distance * -0.5).mul_add(distance, -ln_scale.load(simd))) * sharpness);
            }
            return;
        }
        for ((block, ln_scale), entry) in entries {
            let (mean, variance) = (splat(simd, mean), splat(simd, variance));
            if let Some(Some(ladder)) = self.ladders.get(block - self.blocks.start)
                && let Some(curves) = self.direct.curves.block(block)
                && let Some(integral) =
                    ladder.integral(&curves, curves.seen(self.direct.setting(block, mean, variance)))
            {
                entry.store(integral * exp(-ln_scale.load(simd)));
                continue;
            }
            let integral = self.direct.integral::<S, false>(block, mean, variance);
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
        vectorised!(simd => self.fill(simd, mean + self.shift, variance, column));
    }

    fn is_censored(&self) -> bool {
        self.is_censored
    }

    /// The first slice carries the constants of all.
    fn ln_factor(&self) -> Option<f64> {
        Some(
            dot(self.counts(), &self.ln_scales) + if self.blocks.start == 0 { self.direct.ln_constants.1 } else { 0.0 },
        )
    }
}
