//! Sums and products of listed curves, and their transposes.

use fearless_simd::prelude::*;

use super::sums::Lists;
use crate::numerics::vector::{Block, in_runs, load_run, splat, store_run, vectorised};

/// A product is held above this, so that it never becomes subnormal, which is slow.
pub(super) const LEAST_PRODUCT: f64 = 1e-150;

/// Some of many curves that lie end to end.
#[derive(Clone, Copy)]
pub(super) struct Listed<'a> {
    pub list: &'a [u32],
    /// The blocks in one curve.
    pub width: usize,
}

impl Listed<'_> {
    /// Makes `total` the sum of these curves and of any `start`, or else their product.
    #[inline(always)]
    pub fn combine<S: Simd, const IS_PRODUCT: bool>(
        self,
        simd: S,
        start: Option<&[Block]>,
        curves: &[Block],
        total: &mut [Block],
    ) {
        in_runs!(self.width, |first, N| {
            let mut values = match start {
                Some(start) => load_run::<S, N>(simd, &start[first..]),
                None => [splat(simd, f64::from(IS_PRODUCT)); N],
            };
            for &curve in self.list {
                for (value, block) in values.iter_mut().zip(&curves[curve as usize * self.width + first..][..N]) {
                    let own = block.load(simd);
                    *value = if IS_PRODUCT { (*value * own).max(LEAST_PRODUCT) } else { *value + own };
                }
            }
            store_run(&mut total[first..], &values);
        });
    }

    /// Adds `factor` times `amounts` to each of these curves, from block `start` on.
    #[inline(always)]
    pub fn spread<S: Simd>(self, simd: S, factor: f64, amounts: &[Block], start: usize, curves: &mut [Block]) {
        in_runs!(amounts.len(), |first, N| {
            let amounts = load_run::<S, N>(simd, &amounts[first..]);
            for &curve in self.list {
                for (block, amount) in
                    curves[curve as usize * self.width + start + first..][..N].iter_mut().zip(&amounts)
                {
                    block.store(amount.mul_add(factor, block.load(simd)));
                }
            }
        });
    }
}

/// Makes `totals` each list's sum of curves, or else its product.
pub(super) fn gather_curves<const IS_PRODUCT: bool>(
    lists: &Lists,
    curves: &[Block],
    width: usize,
    totals: &mut Vec<Block>,
) {
    totals.resize(lists.len() * width, Block::ZERO);
    vectorised!(simd => for (list, total) in lists.iter().zip(totals.chunks_exact_mut(width)) {
        Listed { list, width }.combine::<_, IS_PRODUCT>(simd, None, curves, total);
    });
}

/// The transpose of those sums.
pub(super) fn scatter_curves(lists: &Lists, amounts: &[Block], width: usize, totals: &mut [Block]) {
    vectorised!(simd => for (list, amount) in lists.iter().zip(amounts.chunks_exact(width)) {
        Listed { list, width }.spread(simd, 1.0, amount, 0, totals);
    });
}
