//! Curves as columns for the population.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Direct;
use crate::numerics::vector::{Block, EXP_LIMIT, LANES, Vector, dot, exp, splat, vectorised};
use crate::population::{Atom, Columns};

/// Blocks in one slice of a pass over all curves, so that the columns of every atom stay in the cache.
const SLICE: usize = 32;

impl Direct {
    /// All curves as columns, scaled for populations like this one, for kernels that are first moved by `shift`.
    pub fn columns(&self, atoms: &[Atom], shift: f64) -> Slice<'_> {
        Slice::new(self, 0..self.counts.len(), atoms, shift)
    }

    /// The same with no shift, a few hundred curves at a time.
    pub fn slices<'a>(&'a self, atoms: &'a [Atom]) -> impl Iterator<Item = Slice<'a>> {
        let blocks = self.counts.len();
        (0..blocks).step_by(SLICE).map(move |first| Slice::new(self, first..blocks.min(first + SLICE), atoms, 0.0))
    }
}

/// Some consecutive curves, each scaled so that even a far outlier's likelihood does not underflow.
pub(crate) struct Slice<'a> {
    pub(super) direct: &'a Direct,
    pub(super) blocks: Range<usize>,
    pub(super) ln_scales: Vec<Block>,
    shift: f64,
}

impl<'a> Slice<'a> {
    fn new(direct: &'a Direct, blocks: Range<usize>, atoms: &[Atom], shift: f64) -> Self {
        let mut slice = Self { direct, ln_scales: vec![Block([f64::MIN; LANES]); blocks.len()], blocks, shift };
        vectorised!(simd => slice.find_scales(simd, atoms));
        slice
    }

    /// The number of curves.
    pub fn len(&self) -> usize {
        self.direct.len().min(self.blocks.end * LANES) - self.blocks.start * LANES
    }

    /// A scale need only be near the best exponent, so the first atom usually settles it.
    #[inline(always)]
    fn find_scales<S: Simd>(&mut self, simd: S, atoms: &[Atom]) {
        for (block, ln_scale) in self.blocks.clone().zip(&mut self.ln_scales) {
            for atom in atoms {
                let (mean, variance) = (splat(simd, atom.mean + self.shift), splat(simd, atom.variance));
                let best = ln_scale.load(simd).max(self.direct.integral::<S, false>(block, mean, variance).exponent);
                ln_scale.store(best);
                if best.reduce_min() > -50.0 {
                    break;
                }
            }
        }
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
            let integral = self.direct.integral::<S, false>(block, splat(simd, mean), splat(simd, variance));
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

    /// The first slice carries the constants of all.
    fn ln_factor(&self) -> Option<f64> {
        Some(
            dot(self.counts(), &self.ln_scales) + if self.blocks.start == 0 { self.direct.ln_constants.1 } else { 0.0 },
        )
    }
}
