//! The binomial and Poisson likelihoods of eight rows at once.

use fearless_simd::prelude::*;

use super::integral::Curve;
use crate::numerics::vector::{Block, Vector, ln, splat};

/// Eight rows. Predictors are measured from each rough estimate, so that large counts lose no digits.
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

impl Counts {
    /// Up to eight pairs of events and trials or exposure. The last is repeated to fill the block.
    pub fn new(is_binomial: bool, pairs: &[[f64; 2]]) -> Self {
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

    /// A block whose lanes are these lanes of other blocks.
    #[inline(always)]
    pub fn gathered<'a>(source: impl Fn(usize) -> (&'a Self, usize)) -> Self {
        let block = |part: fn(&Self) -> &Block| {
            Block(std::array::from_fn(|lane| {
                let (counts, from) = source(lane);
                part(counts).0[from]
            }))
        };
        Self {
            is_binomial: source(0).0.is_binomial,
            events: block(|counts| &counts.events),
            size: block(|counts| &counts.size),
            chances: [block(|counts| &counts.chances[0]), block(|counts| &counts.chances[1])],
            ln_chance: block(|counts| &counts.ln_chance),
        }
    }
}

impl Curve for Counts {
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

    #[inline(always)]
    fn derivatives<S: Simd>(&self, _: Vector<S>, growth: Vector<S>) -> (Vector<S>, Vector<S>) {
        let (simd, size) = (growth.simd, self.size.load(growth.simd));
        if !self.is_binomial {
            return (self.events.load(simd) - size * growth, size * growth);
        }
        let (event, none) = (growth * self.chances[0].load(simd), self.chances[1].load(simd));
        let scale = splat(simd, 1.0) / (event + none);
        (self.events.load(simd) - size * event * scale, size * event * scale * none * scale)
    }
}
