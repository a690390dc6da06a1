//! The normal distribution.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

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
