//! The likelihoods of eight units whose trials each have a chance of their own.
//!
//! A product over the trials needs no exponential, and one log for every few of them.

use fearless_simd::prelude::*;

use super::integral::Curve;
use crate::numerics::vector::{Block, Vector, exp, ln, splat};

/// Trials in one product. With [`FARTHEST`] and [`SUREST`], that keeps it within the range of the arithmetic.
const PRODUCT: usize = 8;
/// Past this offset every trial is all but sure, and the log likelihood is a straight line.
const FARTHEST: f64 = 80.0;
/// The largest log odds of a trial at its unit's rough estimate.
const SUREST: f64 = 60.0;

/// Eight units. Latent values are measured from each rough estimate.
#[derive(Debug, Clone)]
pub(super) struct Logistic {
    events: Block,
    trials: Block,
    /// For each trial, the chances of an event and of none at the rough estimate. A unit that has fewer trials than
    /// the others is filled up with ones that cannot have an event.
    chances: Vec<[Block; 2]>,
}

impl Logistic {
    /// From the known part of each trial's log odds, which is minus infinity for a filler. Beside the curves come the
    /// rough estimates, their variances, and the log likelihoods there but for the events' known parts.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, events: Block, trials: Block, known: &[Block]) -> (Self, [Block; 3]) {
        let (zero, one, count) = (splat(simd, 0.0), splat(simd, 1.0), trials.load(simd));
        let (mut sum, target) = (zero, (events.load(simd) + 0.5) * count / (count + 1.0));
        for known in known {
            sum += known.load(simd).simd_gt(f64::MIN).select(known.load(simd), zero);
        }
        let mut rough = ln(target / (count - target)) - sum / count;
        let mut curves = Self { events, trials, chances: vec![[Block::ZERO; 2]; known.len()] };
        curves.move_to(simd, known, rough);
        let (mut offset, mut information) = (zero, one);
        for _ in 0..3 {
            let (gradient, bend) = (&curves, None).derivatives(offset, exp(offset));
            information = bend + 0.02;
            let step = (gradient + target - events.load(simd)) / information;
            offset += ln(step.abs() + 1.0).copysign(step);
        }
        rough += offset;
        let ln_constant = curves.move_to(simd, known, rough) + rough * events.load(simd);
        (curves, [Block(rough.to_array()), Block((one / information).to_array()), Block(ln_constant.to_array())])
    }

    /// Sets the chances, and returns the log of the chance of no event at all.
    #[inline(always)]
    fn move_to<S: Simd>(&mut self, simd: S, known: &[Block], rough: Vector<S>) -> Vector<S> {
        let mut total = splat(simd, 0.0);
        for (known, chances) in known.chunks(PRODUCT).zip(self.chances.chunks_mut(PRODUCT)) {
            let mut product = splat(simd, 1.0);
            for (known, chances) in known.iter().zip(chances) {
                let logit = known.load(simd) + rough;
                let odds = exp(logit.min(SUREST));
                let none = splat(simd, 1.0) / (odds + 1.0);
                chances[0].store(odds * none);
                chances[1].store(none);
                product *= none;
                total -= (logit - SUREST).max(0.0);
            }
            total += ln(product);
        }
        total
    }

    /// A block whose lanes are these lanes of other blocks.
    pub fn gathered<'a>(source: impl Fn(usize) -> (&'a Self, usize)) -> Self {
        let block = |value: &dyn Fn(&Self, usize) -> f64| {
            Block(std::array::from_fn(|lane| {
                let (curves, from) = source(lane);
                value(curves, from)
            }))
        };
        let trials = block(&|curves, lane| curves.trials.0[lane]);
        let trial = |trial: usize| {
            [0, 1].map(|side| block(&|all, lane| all.chances.get(trial).map_or(side as f64, |own| own[side].0[lane])))
        };
        let chances = (0..trials.0.into_iter().fold(0.0, f64::max) as usize).map(trial).collect();
        Self { events: block(&|curves, lane| curves.events.0[lane]), trials, chances }
    }

    /// Each trial's chance of an event and its information, averaged over nodes: each a growth and its weight.
    #[inline(always)]
    pub fn averages<S: Simd>(&self, simd: S, nodes: &[[Block; 2]], found: &mut Vec<[Block; 2]>) {
        found.clear();
        for [event, none] in &self.chances {
            let (mut chance, mut information) = (splat(simd, 0.0), splat(simd, 0.0));
            for [growth, weight] in nodes {
                let grown = event.load(simd) * growth.load(simd);
                let own = grown / (grown + none.load(simd));
                let weighted = own * weight.load(simd);
                chance += weighted;
                information += weighted - weighted * own;
            }
            found.push([Block(chance.to_array()), Block(information.to_array())]);
        }
    }
}

#[inline(always)]
fn read<S: Simd>(simd: S, block: &Block, lane: Option<usize>) -> Vector<S> {
    match lane {
        Some(lane) => splat(simd, block.0[lane]),
        None => block.load(simd),
    }
}

/// With a lane, that one unit is in all eight.
impl Curve for (&Logistic, Option<usize>) {
    #[inline(always)]
    fn ln_likelihood<S: Simd>(&self, offset: Vector<S>, growth: Vector<S>) -> Vector<S> {
        let (simd, (curves, lane), growth) = (offset.simd, *self, growth.min(FARTHEST.exp()));
        let beyond = (offset - FARTHEST).max(0.0) * read(simd, &curves.trials, lane);
        let mut total = offset * read(simd, &curves.events, lane) - beyond;
        for chances in curves.chances.chunks(PRODUCT) {
            let mut product = splat(simd, 1.0);
            for [event, none] in chances {
                product *= growth.mul_add(read(simd, event, lane), read(simd, none, lane));
            }
            total -= ln(product);
        }
        total
    }

    #[inline(always)]
    fn derivatives<S: Simd>(&self, _: Vector<S>, growth: Vector<S>) -> (Vector<S>, Vector<S>) {
        let (simd, (curves, lane), growth) = (growth.simd, *self, growth.min(FARTHEST.exp()));
        let (mut gradient, mut information) = (read(simd, &curves.events, lane), splat(simd, 0.0));
        for [event, none] in &curves.chances {
            let grown = growth * read(simd, event, lane);
            let chance = grown / (grown + read(simd, none, lane));
            gradient -= chance;
            information += chance - chance * chance;
        }
        (gradient, information)
    }
}

#[cfg(test)]
mod tests {
    use super::super::integral::{Setting, of_curve};
    use super::*;
    use crate::numerics::normal;
    use crate::numerics::vector::{LANES, vectorised};

    /// The likelihood of seven like outcomes, under a kernel with this mean and standard deviation.
    fn likelihood<S: Simd>(simd: S, events: f64, [mean, sd]: [f64; 2]) -> f64 {
        let (curves, [rough, noise, ln_constant]) =
            Logistic::new(simd, Block([events; LANES]), Block([7.0; LANES]), &[Block::ZERO; 7]);
        let (rough, noise) = (rough.load(simd), noise.load(simd));
        let setting = Setting { rough, noise, mean: splat(simd, mean), variance: splat(simd, sd * sd) };
        let integral = of_curve::<S, false>(&(&curves, None), setting);
        (integral.exponent.to_array()[0] + ln_constant.0[0]).exp() * integral.factor.to_array()[0]
    }

    #[test]
    fn a_far_and_wide_kernel_gives_a_perfect_unit_its_mass_on_that_side() {
        // Such a likelihood is nearly a step, whose mean place is the harmonic number of six.
        let step: f64 = (1..7).map(|term| 1.0 / f64::from(term)).sum();
        for [mean, sd] in [[200.0, 100.0], [400.0, 200.0], [700.0, 200.0]] {
            for (events, side) in [(7.0, 1.0), (0.0, -1.0)] {
                let found = vectorised!(simd => likelihood(simd, events, [side * mean, sd]));
                assert!((found - normal::cdf((mean - step) / sd)).abs() < 1e-4, "{events}, {mean}: {found}");
            }
        }
    }
}
