//! Log-concave likelihoods against normal kernels, each integrated on nodes of its own.
//!
//! A shared grid cannot serve a provider with a million cases and one with three. Here the nodes start at the mode of
//! each integrand, are spaced by its width, and go on until it has died away.

use fearless_simd::prelude::*;

use crate::numerics::vector::{Block, LANES, Vector, exp, ln, splat};

/// Whatever the width of the integrand, its edge needs nodes no further apart than this.
pub(super) const WIDEST_SPACING: f64 = 0.5;
/// Enough for a kernel whose standard deviation is 300 logits.
pub(super) const MOST_NODES: usize = 4_000;
/// The nodes end where the integrand is this share of its peak.
const LAST_NODE: f64 = 1e-8;
/// The exponential of a mode within this distance is within the limits of a growth.
const FARTHEST_MODE: f64 = 320.0;

/// The nodes and weights of the eight-point Gauss-Hermite rule for a standard normal, from the middle outwards.
pub(super) const HERMITE: [[f64; 2]; LANES / 2] = [
    [0.539_079_811_351_375, 0.373_012_257_679_078],
    [1.636_519_042_435_108, 0.117_239_907_661_759],
    [2.802_485_861_287_542, 0.009_635_220_120_788],
    [4.144_547_186_125_894, 0.000_112_614_538_375],
];

/// Eight log likelihoods, as functions of the `offset` from each rough estimate. `growth` is its exponential.
pub(super) trait Curve {
    /// The log likelihood, less that at an offset of zero.
    fn ln_likelihood<S: Simd>(&self, offset: Vector<S>, growth: Vector<S>) -> Vector<S>;

    /// Its gradient, and minus its second derivative.
    fn derivatives<S: Simd>(&self, offset: Vector<S>, growth: Vector<S>) -> (Vector<S>, Vector<S>);
}

/// The rough estimates of eight likelihoods with their variances, and a normal kernel for each.
#[derive(Clone, Copy)]
pub(super) struct Setting<S: Simd> {
    pub rough: Vector<S>,
    pub noise: Vector<S>,
    pub mean: Vector<S>,
    pub variance: Vector<S>,
}

/// Eight likelihoods times their kernels. Each integral is `factor * exp(exponent)`.
pub(super) struct Integral<S: Simd> {
    pub exponent: Vector<S>,
    pub factor: Vector<S>,
    /// The latent value's mean and variance. Where `DERIVATIVES` were asked for, they are the gradient of the
    /// integral's log in the kernel's mean, and minus its second derivative.
    pub pair: [Vector<S>; 2],
}

/// The closed form for estimates.
#[inline(always)]
pub(super) fn of_normal<S: Simd, const DERIVATIVES: bool>(setting: Setting<S>) -> Integral<S> {
    let Setting { rough, noise, mean, variance } = setting;
    let precision = splat(rough.simd, 1.0) / (noise + variance);
    let pull = (rough - mean) * precision;
    Integral {
        exponent: pull * (rough - mean) * -0.5,
        factor: precision.sqrt(),
        pair: if DERIVATIVES { [pull, precision] } else { [rough - pull * noise, precision * variance * noise] },
    }
}

/// The trapezoid rule. Either all the kernels are point masses, or none is.
#[inline(always)]
pub(super) fn of_curve<S: Simd, const DERIVATIVES: bool>(curve: &impl Curve, setting: Setting<S>) -> Integral<S> {
    let Setting { rough, noise, mean, variance } = setting;
    let (zero, one, centre) = (splat(rough.simd, 0.0), splat(rough.simd, 1.0), mean - rough);
    if variance.reduce_max() == 0.0 {
        let growth = exp(centre);
        let pair = if DERIVATIVES { curve.derivatives(centre, growth) } else { (mean, zero) };
        return Integral { exponent: curve.ln_likelihood(centre, growth), factor: one, pair: pair.into() };
    }
    let precision = one / variance;
    let (mut mode, mut curvature) = (centre * noise / (noise + variance), one);
    for _ in 0..200 {
        let (gradient, information) = curve.derivatives(mode, exp(mode));
        curvature = information + precision;
        let step = (gradient + (centre - mode) * precision) / curvature;
        if (step * step * curvature).reduce_max() < 0.1 && step.abs().reduce_max() < 0.3 {
            break;
        }
        // The curvature changes by at most e^step, which makes this damping safe.
        mode += ln(step.abs() + 1.0).copysign(step);
    }
    let spacing = one / (curvature + WIDEST_SPACING.powi(-2)).sqrt();
    let (mode_growth, from_centre) = (exp(mode), mode - centre);
    let ln_mode = curve.ln_likelihood(mode, mode_growth);
    let (mut total, mut first, mut second) = (one, zero, zero);
    if DERIVATIVES {
        let (gradient, information) = curve.derivatives(mode, mode_growth);
        (first, second) = (gradient, gradient * gradient - information);
    }
    // A growth that starts at its limit would come back too soon if it were stepped.
    let is_far = mode.abs().reduce_max() > FARTHEST_MODE;
    for stride in [spacing, -spacing] {
        let (ratio, mut growth, mut distance) = (exp(stride), mode_growth, zero);
        for _ in 0..MOST_NODES {
            distance += stride;
            growth = if is_far { exp(mode + distance) } else { growth * ratio }.max(1e-140).min(1e140);
            let ln_kernel = distance * distance.mul_add(0.5, from_centre) * precision;
            let value = exp(curve.ln_likelihood(mode + distance, growth) - ln_mode - ln_kernel);
            total += value;
            if DERIVATIVES {
                // A lane that has died away must add nothing, however steep its curve has become.
                let value = value.simd_gt(1e-30).select(value, zero);
                let (gradient, information) = curve.derivatives(mode + distance, growth);
                first = value.mul_add(gradient, first);
                second += value * gradient * gradient - value * information;
            } else {
                first = value.mul_add(distance, first);
                second = (value * distance).mul_add(distance, second);
            }
            if !value.simd_gt(LAST_NODE).any_true() {
                break;
            }
        }
    }
    let (shift, spread) = (first / total, second / total - (first / total) * (first / total));
    Integral {
        exponent: ln_mode - from_centre * from_centre * precision * 0.5,
        factor: total * spacing * (precision * std::f64::consts::TAU.recip()).sqrt(),
        pair: if DERIVATIVES { [shift, (-spread).max(0.0)] } else { [rough + mode + shift, spread] },
    }
}

/// Turns increasing probabilities into quantiles of one likelihood times a kernel, whose moments are known. The curve
/// has that likelihood in every lane.
#[inline(always)]
pub(super) fn quantiles<S: Simd>(
    simd: S,
    curve: &impl Curve,
    rough: f64,
    kernel: [f64; 2],
    moments: [f64; 2],
    levels: &mut [f64],
) {
    const BLOCKS: usize = 8;
    let spacing = 0.25 * moments[1].sqrt();
    let node = |index: usize| moments[0] + spacing * (index as f64 - (BLOCKS * LANES / 2) as f64);
    let nodes: [Block; BLOCKS] =
        std::array::from_fn(|block| Block(std::array::from_fn(|lane| node(block * LANES + lane))));
    let (mut masses, mut peak, mut total) = (nodes, splat(simd, f64::MIN), splat(simd, 0.0));
    for (node, mass) in nodes.iter().zip(&mut masses) {
        let (offset, distance) = (node.load(simd) - rough, node.load(simd) - kernel[0]);
        mass.store(curve.ln_likelihood(offset, exp(offset)) - distance * distance * (0.5 / kernel[1]));
        peak = peak.max(mass.load(simd));
    }
    for mass in &mut masses {
        mass.store(exp(mass.load(simd) - peak.reduce_max()));
        total += mass.load(simd);
    }
    let (nodes, masses) = (bytemuck::cast_slice(&nodes), bytemuck::cast_slice(&masses));
    crate::numerics::grid::quantiles(nodes, masses, total.reduce_sum(), levels);
}
