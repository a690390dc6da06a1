//! The normal distribution.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use fearless_simd::prelude::*;

use super::vector::{Vector, exp, splat};

/// Half the log of two pi.
pub const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// The standard normal density.
pub fn density(z: f64) -> f64 {
    (-0.5 * z * z - LN_SQRT_TAU).exp()
}

/// The log density of a normal with this mean and variance.
pub fn ln_density(x: f64, mean: f64, variance: f64) -> f64 {
    -0.5 * ((x - mean).powi(2) / variance + variance.ln()) - LN_SQRT_TAU
}

/// The standard normal distribution function.
pub fn cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * FRAC_1_SQRT_2)
}

/// The standard normal quantile.
pub fn quantile(p: f64) -> f64 {
    -SQRT_2 * statrs::function::erf::erfc_inv(2.0 * p)
}

/// The standard normal distribution function, to 8e-8 (Abramowitz and Stegun 26.2.17), and the density.
#[inline(always)]
pub(crate) fn cdf_and_density<S: Simd>(z: Vector<S>) -> (Vector<S>, Vector<S>) {
    let density = exp((z * z).mul_add(-0.5, -LN_SQRT_TAU));
    let t = splat(z.simd, 1.0) / z.abs().mul_add(0.231_641_9, 1.0);
    let mut series = splat(z.simd, 1.330_274_429);
    for coefficient in [-1.821_255_978, 1.781_477_937, -0.356_563_782, 0.319_381_530] {
        series = series.mul_add(t, coefficient);
    }
    let tail = series * t * density;
    (z.simd_lt(0.0).select(tail, -tail + 1.0), density)
}
