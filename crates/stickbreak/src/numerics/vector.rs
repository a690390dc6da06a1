//! Eight-lane arithmetic, on the widest instructions that the running processor has.
//!
//! A kernel is an `#[inline(always)]` function, generic over [`Simd`], behind a plain function that calls it through
//! `vectorised!`. Code that is not inlined into that call is compiled for the baseline processor, and is slow.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f64x8, prelude::*};

/// Numbers in one block.
pub const LANES: usize = 8;

/// [`exp`] holds its argument within this, so that a product of two results is never subnormal, which is slow.
pub const EXP_LIMIT: f64 = 330.0;

/// Eight numbers that share a cache line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f64; LANES]);

/// A block in registers.
pub type Vector<S> = f64x8<S>;

impl Block {
    /// Eight zeros.
    pub const ZERO: Self = Self([0.0; LANES]);

    /// Reads the block into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }

    /// Overwrites the block.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Vector<S>) {
        value.store_array(&mut self.0);
    }

    /// Adds to the block.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, value: Vector<S>) {
        self.store(self.load(value.simd) + value);
    }
}

/// The numbers of some blocks, in a row.
pub fn flat(blocks: &[Block]) -> &[f64] {
    bytemuck::cast_slice(blocks)
}

/// The numbers of some blocks, in a row, for writing.
pub fn flat_mut(blocks: &mut [Block]) -> &mut [f64] {
    bytemuck::cast_slice_mut(blocks)
}

/// Packs numbers into blocks, and fills the last block with `padding`.
pub fn pack(values: &[f64], padding: f64) -> Vec<Block> {
    let mut blocks = vec![Block([padding; LANES]); values.len().div_ceil(LANES)];
    flat_mut(&mut blocks)[..values.len()].copy_from_slice(values);
    blocks
}

/// Makes `blocks` this many zero blocks, and keeps its memory.
pub fn clear(blocks: &mut Vec<Block>, length: usize) {
    blocks.clear();
    blocks.resize(length, Block::ZERO);
}

/// The instructions in use: the best that the processor has, or AVX2 where `STICKBREAK_NO_AVX512` is set.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let (Some(_), Some(avx2)) = (std::env::var_os("STICKBREAK_NO_AVX512"), Level::new().as_avx2()) {
            return Level::Avx2(avx2);
        }
        Level::new()
    });
    #[cfg(test)]
    if let Some(level) = tests::FORCED_LEVEL.get() {
        return level;
    }
    *LEVEL
}

/// Evaluates a call to a kernel with the instructions of [`level`].
macro_rules! vectorised {
    ($simd:pat => $call:expr) => {
        fearless_simd::dispatch!($crate::numerics::vector::level(), $simd => $call)
    };
}
pub(crate) use vectorised;

/// Cuts so many blocks into runs of up to six, and evaluates a call with each run's first place and its length. The length
/// is a constant, so that a kernel can hold all of a run in registers.
macro_rules! in_runs {
    ($blocks:expr, |$first:ident, $length:ident| $call:expr) => {
        for $first in (0..$blocks).step_by(6) {
            in_runs!($blocks - $first, $length, $call, 1 2 3 4 5 6);
        }
    };
    ($left:expr, $length:ident, $call:expr, $($each:literal)*) => {
        match usize::min($left, 6) {
            $($each => {
                const $length: usize = $each;
                $call
            })*
            _ => {}
        }
    };
}
pub(crate) use in_runs;

/// Reads the first so many blocks into registers.
#[inline(always)]
pub fn load_run<S: Simd, const N: usize>(simd: S, blocks: &[Block]) -> [Vector<S>; N] {
    let mut values = [splat(simd, 0.0); N];
    for (value, block) in values.iter_mut().zip(&blocks[..N]) {
        *value = block.load(simd);
    }
    values
}

/// Writes them back. They are borrowed because an array's own iterator copies it through memory, which stalls.
#[inline(always)]
pub fn store_run<S: Simd, const N: usize>(blocks: &mut [Block], values: &[Vector<S>; N]) {
    for (block, &value) in blocks[..N].iter_mut().zip(values) {
        block.store(value);
    }
}

/// The same number in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Vector<S> {
    Vector::splat(simd, value)
}

/// Each lane, or the floor where the lane is lower or NaN.
///
/// x86's plain maximum gives its second argument for NaN, and NEON's gives NaN. The precise one costs NEON nothing.
#[inline(always)]
fn at_least<S: Simd>(x: Vector<S>, floor: f64) -> Vector<S> {
    if cfg!(any(target_arch = "x86", target_arch = "x86_64")) { x.max(floor) } else { x.max_precise(floor) }
}

/// The exponential, to a relative error of 1e-11, of an argument held within [`EXP_LIMIT`].
#[inline(always)]
pub fn exp<S: Simd>(x: Vector<S>) -> Vector<S> {
    // Adding 1.5 x 2^52 rounds to a whole number and leaves that number in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let x = at_least(x, -EXP_LIMIT).min(EXP_LIMIT);
    let shifted = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let rest = (shifted - ROUNDER).mul_add(-std::f64::consts::LN_2, x);
    // Taylor's series, in Estrin's order: its halves do not wait for each other.
    let square = rest * rest;
    let (fourth, low) = (square * square, rest.mul_add(1. / 6., 0.5).mul_add(square, rest + 1.0));
    let middle = rest.mul_add(1. / 5040., 1. / 720.).mul_add(square, rest.mul_add(1. / 120., 1. / 24.));
    let series = rest.mul_add(1. / 362_880., 1. / 40320.).mul_add(fourth, middle).mul_add(fourth, low);
    Vector::from_bits(series.to_bits() + (shifted.to_bits() << 52))
}

/// The natural log, to an absolute error of 1e-13, of an argument held above 1e-300.
#[inline(always)]
pub fn ln<S: Simd>(x: Vector<S>) -> Vector<S> {
    const ROOT_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    const TWO_TO_52: f64 = 4_503_599_627_370_496.0;
    // The offset moves the point where the exponent steps from 1 to the square root of a half.
    let bits = at_least(x, 1e-300).to_bits() + (1f64.to_bits() - ROOT_HALF);
    let exponent = Vector::from_bits((bits >> 52) | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let mantissa = Vector::from_bits((bits & ((1 << 52) - 1)) + ROOT_HALF);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let fourth = square * square;
    let low = square.mul_add(2. / 7., 2. / 5.).mul_add(fourth, square.mul_add(2. / 3., 2.));
    let high = square.mul_add(2. / 15., 2. / 13.).mul_add(fourth, square.mul_add(2. / 11., 2. / 9.));
    let series = high.mul_add(fourth * fourth, low);
    exponent.mul_add(std::f64::consts::LN_2, series * ratio)
}

/// Adds `factor` times `values` to `total`.
pub fn add_scaled(total: &mut [Block], factor: f64, values: &[Block]) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, total: &mut [Block], factor: f64, values: &[Block]) {
        for (total, value) in total.iter_mut().zip(values) {
            total.store(value.load(simd).mul_add(factor, total.load(simd)));
        }
    }
    vectorised!(simd => kernel(simd, total, factor, values));
}

/// The sum of each weight times the log of its value.
pub fn weighted_ln_sum(weights: &[Block], values: &[Block]) -> f64 {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, weights: &[Block], values: &[Block]) -> f64 {
        let mut sum = splat(simd, 0.0);
        for (weight, value) in weights.iter().zip(values) {
            sum = ln(value.load(simd)).mul_add(weight.load(simd), sum);
        }
        sum.reduce_sum()
    }
    vectorised!(simd => kernel(simd, weights, values))
}

/// The sum of products, as far as the shorter list goes.
pub fn dot(left: &[Block], right: &[Block]) -> f64 {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, left: &[Block], right: &[Block]) -> f64 {
        let mut sum = splat(simd, 0.0);
        for (left, right) in left.iter().zip(right) {
            sum = left.load(simd).mul_add(right.load(simd), sum);
        }
        sum.reduce_sum()
    }
    vectorised!(simd => kernel(simd, left, right))
}

/// The sum of each weight times the squared distance of its value from `centre`.
pub fn squares_about(centre: f64, values: &[Block], weights: &[Block]) -> f64 {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, centre: f64, values: &[Block], weights: &[Block]) -> f64 {
        let mut sum = splat(simd, 0.0);
        for (value, weight) in values.iter().zip(weights) {
            let distance = value.load(simd) - centre;
            sum = (distance * distance).mul_add(weight.load(simd), sum);
        }
        sum.reduce_sum()
    }
    vectorised!(simd => kernel(simd, centre, values, weights))
}

/// Replaces each value by its log.
pub fn take_logs(values: &mut [Block]) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, values: &mut [Block]) {
        for value in values {
            value.store(ln(value.load(simd)));
        }
    }
    vectorised!(simd => kernel(simd, values));
}

/// Replaces each value by its exponential.
pub fn exponentiate(values: &mut [Block]) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, values: &mut [Block]) {
        for value in values {
            value.store(exp(value.load(simd)));
        }
    }
    vectorised!(simd => kernel(simd, values));
}

#[cfg(test)]
pub(crate) mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::numerics::random::{stream, uniform};

    thread_local!(pub(super) static FORCED_LEVEL: Cell<Option<Level>> = const { Cell::new(None) });

    /// Runs a check under each set of instructions that this processor has.
    pub(crate) fn on_every_level(mut check: impl FnMut()) {
        let best = Level::new();
        let mut levels = vec![best, Level::baseline()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend([best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)].into_iter().flatten());
        levels.dedup_by_key(|level| std::mem::discriminant(level));
        for level in levels {
            FORCED_LEVEL.set(Some(level));
            check();
        }
        FORCED_LEVEL.set(None);
    }

    #[test]
    fn exp_and_ln_match_the_scalar_functions() {
        on_every_level(|| {
            let random = &mut stream(1, &[]);
            for _ in 0..5_000 {
                let reach = EXP_LIMIT * uniform(random).powi(4);
                let x = Block(std::array::from_fn(|_| reach * (2.0 * uniform(random) - 1.0)));
                let powers = vectorised!(simd => exp(x.load(simd)).to_array());
                let mut logs = [Block(x.0.map(f64::exp))];
                take_logs(&mut logs);
                for ((x, power), log) in x.0.into_iter().zip(powers).zip(logs[0].0) {
                    assert!((power / x.exp() - 1.0).abs() < 1e-11, "exp({x})");
                    assert!((log - x).abs() < 1e-13, "ln(exp({x}))");
                }
            }
        });
    }

    #[test]
    fn nan_counts_as_the_lowest_argument_on_every_processor() {
        on_every_level(|| {
            let x = Block([f64::NAN, -f64::NAN, f64::NEG_INFINITY, -1e9, f64::NAN, -1e9, -1e9, f64::NAN]);
            let powers = vectorised!(simd => exp(x.load(simd)).to_array());
            assert!(powers.iter().all(|power| (power.ln() + EXP_LIMIT).abs() < 1e-9), "{powers:?}");
            let logs = vectorised!(simd => ln(x.load(simd)).to_array());
            assert!(logs.iter().all(|log| (log - 1e-300_f64.ln()).abs() < 1e-9), "{logs:?}");
        });
    }

    #[test]
    fn sums_match_scalar_loops() {
        on_every_level(|| {
            let random = &mut stream(2, &[]);
            for length in 1..70 {
                let [a, b] = [(); 2].map(|()| (0..length).map(|_| 9.0 * uniform(random)).collect::<Vec<_>>());
                let expected: f64 = a.iter().zip(&b).map(|(a, b)| a * b.ln()).sum();
                assert!((weighted_ln_sum(&pack(&a, 0.0), &pack(&b, 0.0)) - expected).abs() < 1e-10);
                let mut total = pack(&a, 0.0);
                let expected: f64 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
                assert!((dot(&total, &pack(&b, 0.0)) - expected).abs() < 1e-10);
                let expected: f64 = a.iter().zip(&b).map(|(a, b)| a * (b - 2.0).powi(2)).sum();
                assert!((squares_about(2.0, &pack(&b, 0.0), &total) - expected).abs() < 1e-10);
                add_scaled(&mut total, 0.3, &pack(&b, 0.0));
                assert!((0..length).all(|i| (flat(&total)[i] - a[i] - 0.3 * b[i]).abs() < 1e-14));
            }
        });
    }
}
