//! Curves kept at even nodes, so that a wide kernel is integrated with no exponential or log at any of them.
//!
//! From one node to the next a normal kernel changes by a ratio, and that ratio by a constant one. The curves' own
//! ratios are worked out once, and serve every kernel.

use fearless_simd::prelude::*;

use super::integral::{Curve, HERMITE, MOST_NODES, Setting, WIDEST_SPACING};
use crate::numerics::vector::{Block, Vector, exp, splat};

/// Nodes between two looks at whether the integrand has died away.
const STRIDE: usize = 4;
/// A curve that needs more nodes than this on one side gets no ladder.
const MOST_RUNGS: usize = 128;
/// The rungs end where the curve's height times the bend of its log is below this. From there it goes on straight.
const NEGLIGIBLE: f64 = 1e-9;
/// The nodes end where the integrand is this share of its sum.
const LAST_NODE: f64 = 1e-9;
const OUTERMOST_SHARE: f64 = 0.015;

/// Across a narrow kernel a curve is nearly a polynomial, and the Gauss-Hermite rule needs no search for a mode. On
/// a steep side the outermost nodes come to carry the sum, and the rule is refused before its error reaches 1e-6.
#[inline(always)]
fn under_narrow<S: Simd>(curve: &impl Curve, centre: Vector<S>, sd: Vector<S>) -> Option<Vector<S>> {
    let [mut total, mut outermost] = [splat(sd.simd, 0.0); 2];
    for [node, weight] in HERMITE {
        outermost = splat(sd.simd, 0.0);
        for offset in [centre - sd * node, centre + sd * node] {
            outermost += exp(curve.ln_likelihood(offset, exp(offset))) * weight;
        }
        total += outermost;
    }
    ((outermost - total * OUTERMOST_SHARE).reduce_max() < NEGLIGIBLE).then_some(total)
}

/// Eight curves.
#[derive(Debug, Clone)]
pub(super) struct Ladder {
    spacing: Block,
    /// The precision of the narrowest kernel that the spacing allows.
    sharpest: Block,
    /// Upwards and downwards from the rough estimate, each node's likelihood over that of the one before.
    ratios: Vec<[Block; 2]>,
}

impl Ladder {
    /// `noise` is the variance of the rough estimates.
    #[inline(always)]
    pub fn new<S: Simd>(curve: &impl Curve, noise: Vector<S>) -> Option<Self> {
        let (zero, one) = (splat(noise.simd, 0.0), splat(noise.simd, 1.0));
        let sharpest = one / noise * 4.0 + 3.0;
        let spacing = one / (one / noise + sharpest + WIDEST_SPACING.powi(-2)).sqrt();
        let (factors, mut growths) = ([exp(spacing), exp(-spacing)], [one; 2]);
        let (mut heights, mut last, mut steps) = ([one; 2], [zero; 2], [one; 2]);
        let mut ratios = Vec::with_capacity(64);
        for rung in 1..=MOST_RUNGS {
            let (mut found, mut unsettled) = ([Block::ZERO; 2], zero);
            for side in 0..2 {
                growths[side] *= factors[side];
                let value = curve.ln_likelihood(spacing * (rung as f64 * [1.0, -1.0][side]), growths[side]);
                let step = value - last[side];
                let ratio = exp(step);
                heights[side] = (heights[side] * ratio).max(1e-100);
                // A curve that still rises may bend further on, however straight it is here.
                unsettled = unsettled.max(heights[side] * (step - steps[side]).abs().max(step * 1e-3));
                (last[side], steps[side]) = (value, step);
                found[side].store(ratio);
            }
            ratios.push(found);
            if rung % STRIDE == 0 && unsettled.reduce_max() < NEGLIGIBLE {
                // Curves that are flat from the start have shown nothing of their shape.
                let (spacing, sharpest) = (Block(spacing.to_array()), Block(sharpest.to_array()));
                return (rung > STRIDE).then_some(Self { spacing, sharpest, ratios });
            }
        }
        None
    }

    /// The curves' integrals, unless the kernel is too far away, or narrow for some of them and wide for others.
    #[inline(always)]
    pub fn integral<S: Simd>(&self, curve: &impl Curve, setting: Setting<S>) -> Option<Vector<S>> {
        let (Setting { rough, mean, variance, .. }, simd) = (setting, setting.rough.simd);
        if variance.reduce_min() > 0.0 && (variance * self.sharpest.load(simd)).reduce_max() < 1.0 {
            return under_narrow(curve, mean - rough, variance.sqrt());
        }
        let (spacing, distance, precision) = (self.spacing.load(simd), rough - mean, splat(simd, 1.0) / variance);
        let exponent = distance * distance * precision * -0.5;
        if precision.simd_gt(self.sharpest.load(simd)).any_true() || exponent.reduce_min() < -300.0 {
            return None;
        }
        let (half, tilt) = (exp(spacing * spacing * precision * -0.5), exp(distance * spacing * precision));
        let (shrink, mut steps) = (half * half, [half / tilt, half * tilt]);
        let (mut terms, mut total) = ([splat(simd, 1.0); 2], splat(simd, 1.0));
        let straight = [self.ratios[self.ratios.len() - 1]; STRIDE];
        for rungs in self.ratios.as_chunks().0.iter().chain(std::iter::repeat_n(&straight, MOST_NODES / STRIDE)) {
            for ratios in rungs {
                for side in 0..2 {
                    terms[side] *= steps[side] * ratios[side].load(simd);
                    steps[side] *= shrink;
                }
                total += terms[0] + terms[1];
            }
            if !(terms[0] + terms[1]).simd_gt(total * LAST_NODE).any_true() {
                break;
            }
            // Lanes that have died must not become subnormal, which is slow.
            for side in 0..2 {
                (terms[side], steps[side]) = (terms[side].max(1e-100), steps[side].max(1e-20));
            }
        }
        Some(total * exp(exponent) * spacing * (precision * std::f64::consts::TAU.recip()).sqrt())
    }
}
