//! The exact binomial and Poisson likelihoods, each integrated on nodes of its own.
//!
//! A shared grid cannot serve a provider with a million cases and one with three. Here the nodes start at the mode of
//! each integrand, are spaced by its width, and go on until it has died away.

use fearless_simd::prelude::*;

use super::{Integral, Law};
use crate::numerics::vector::{Block, LANES, Vector, exp, ln, splat, vectorised};

/// Whatever the width of the integrand, its edge needs nodes no further apart than this.
const WIDEST_SPACING: f64 = 0.5;
/// Enough for a kernel whose standard deviation is 300 logits.
const MOST_NODES: usize = 4_000;

/// Eight observations. Latent values are measured from each rough estimate, so that large counts lose no digits.
#[derive(Debug, Clone)]
pub(super) struct Counts {
    is_binomial: bool,
    events: Block,
    /// The trials; or for a Poisson count, its mean at the rough estimate.
    size: Block,
    /// The chances of an event and of none at the rough estimate.
    chances: [Block; 2],
    /// The log of the first.
    ln_chance: Block,
}

/// The log likelihood at the rough estimate.
pub(super) fn ln_likelihood_at_rough(law: Law, [events, size]: [f64; 2]) -> f64 {
    let ln_factorial = |n: f64| libm::lgamma(n + 1.0);
    let side = |count: f64, mean: f64| count * mean.ln() - ln_factorial(count);
    if law == Law::Poisson {
        return side(events, events + 0.5) - (events + 0.5);
    }
    ln_factorial(size)
        + [events, size - events].map(|count| side(count, (count + 0.5) / (size + 1.0))).iter().sum::<f64>()
}

impl Counts {
    /// Up to eight pairs. The last is repeated to fill the block.
    pub fn new(law: Law, pairs: &[[f64; 2]]) -> Self {
        let is_binomial = law == Law::Binomial;
        let block = |value: &dyn Fn([f64; 2]) -> f64| {
            Block(std::array::from_fn(|lane| value(pairs[lane.min(pairs.len() - 1)])))
        };
        Self {
            is_binomial,
            ln_chance: block(&|[events, size]| ((events + 0.5) / (size + 1.0)).ln()),
            events: block(&|[events, _]| events),
            size: block(&|[events, size]| if is_binomial { size } else { events + 0.5 }),
            chances: [
                block(&|[events, size]| (events + 0.5) / (size + 1.0)),
                block(&|[events, size]| (size - events + 0.5) / (size + 1.0)),
            ],
        }
    }

    /// The log likelihood at `offset`, less that at zero. `growth` is the exponential of `offset`.
    #[inline(always)]
    fn ln_likelihood<S: Simd>(&self, offset: Vector<S>, growth: Vector<S>) -> Vector<S> {
        let simd = offset.simd;
        let cumulant = if self.is_binomial {
            // The exponential is held within limits, past which the cumulant is a straight line.
            ln(growth.mul_add(self.chances[0].load(simd), self.chances[1].load(simd)))
                .max(offset + self.ln_chance.load(simd))
        } else {
            growth - 1.0
        };
        offset * self.events.load(simd) - cumulant * self.size.load(simd)
    }

    /// The mean and the variance of the count.
    #[inline(always)]
    fn moments<S: Simd>(&self, growth: Vector<S>) -> (Vector<S>, Vector<S>) {
        let (simd, size) = (growth.simd, self.size.load(growth.simd));
        if !self.is_binomial {
            return (size * growth, size * growth);
        }
        let (event, none) = (growth * self.chances[0].load(simd), self.chances[1].load(simd));
        let scale = splat(simd, 1.0) / (event + none);
        (size * event * scale, size * event * scale * none * scale)
    }

    #[inline(always)]
    pub fn integral<S: Simd>(&self, rough: Vector<S>, noise: Vector<S>, mean: f64, variance: f64) -> Integral<S> {
        let (simd, centre) = (rough.simd, -rough + mean);
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        if variance == 0.0 {
            return Integral {
                exponent: self.ln_likelihood(centre, exp(centre)),
                factor: one,
                mean: splat(simd, mean),
                variance: zero,
            };
        }
        let precision = 1.0 / variance;
        let (mut mode, mut curvature) = (centre * noise / (noise + variance), one);
        for _ in 0..200 {
            let (expected, information) = self.moments(exp(mode));
            curvature = information + precision;
            let step = (self.events.load(simd) - expected + (centre - mode) * precision) / curvature;
            if (step * step * curvature).reduce_max() < 0.1 && step.abs().reduce_max() < 0.3 {
                break;
            }
            // The curvature changes by at most e^step, which makes this damping safe.
            mode += ln(step.abs() + 1.0).copysign(step);
        }
        let spacing = one / (curvature + WIDEST_SPACING.powi(-2)).sqrt();
        let (mode_growth, from_centre) = (exp(mode), mode - centre);
        let ln_mode = self.ln_likelihood(mode, mode_growth);
        let (mut total, mut first, mut second) = (one, zero, zero);
        for stride in [spacing, -spacing] {
            let (ratio, mut growth, mut distance) = (exp(stride), mode_growth, zero);
            for _ in 0..MOST_NODES {
                distance += stride;
                growth = (growth * ratio).max(1e-140).min(1e140);
                let ln_kernel = distance * distance.mul_add(0.5, from_centre) * precision;
                let value = exp(self.ln_likelihood(mode + distance, growth) - ln_mode - ln_kernel);
                total += value;
                first = value.mul_add(distance, first);
                second = (value * distance).mul_add(distance, second);
                if !value.simd_gt(1e-8).any_true() {
                    break;
                }
            }
        }
        let shift = first / total;
        Integral {
            exponent: ln_mode - from_centre * from_centre * (0.5 * precision),
            factor: total * spacing * (precision / std::f64::consts::TAU).sqrt(),
            mean: rough + mode + shift,
            variance: second / total - shift * shift,
        }
    }
}

/// Turns increasing probabilities into quantiles of one count's likelihood times a kernel, whose moments are known.
pub(super) fn quantiles(law: Law, pair: [f64; 2], kernel: [f64; 2], moments: [f64; 2], levels: &mut [f64]) {
    const BLOCKS: usize = 8;
    #[inline(always)]
    fn fill<S: Simd>(
        simd: S,
        counts: &Counts,
        rough: f64,
        kernel: [f64; 2],
        nodes: &[Block],
        masses: &mut [Block],
    ) -> f64 {
        let (mut peak, mut total) = (splat(simd, f64::MIN), splat(simd, 0.0));
        for (node, mass) in nodes.iter().zip(&mut *masses) {
            let (offset, distance) = (node.load(simd) - rough, node.load(simd) - kernel[0]);
            mass.store(counts.ln_likelihood(offset, exp(offset)) - distance * distance * (0.5 / kernel[1]));
            peak = peak.max(mass.load(simd));
        }
        for mass in masses {
            mass.store(exp(mass.load(simd) - peak.reduce_max()));
            total += mass.load(simd);
        }
        total.reduce_sum()
    }
    let node = |index: usize| moments[0] + 0.25 * moments[1].sqrt() * (index as f64 - (BLOCKS * LANES / 2) as f64);
    let nodes: [Block; BLOCKS] =
        std::array::from_fn(|block| Block(std::array::from_fn(|lane| node(block * LANES + lane))));
    let (counts, mut masses) = (Counts::new(law, &[pair]), nodes);
    let total = vectorised!(simd => fill(simd, &counts, law.rough(pair)[0], kernel, &nodes, &mut masses));
    crate::numerics::grid::quantiles(bytemuck::cast_slice(&nodes), bytemuck::cast_slice(&masses), total, levels);
}
