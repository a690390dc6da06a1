//! A fresh start for an item with guessing that hardly measures anything.
//!
//! Such an item can be flat, or too hard for anyone to know, with guessing making up its share of right answers. The way
//! between those is a funnel, which a trajectory seldom passes. So one weak item is proposed anew, whatever it was.

use rand::seq::IndexedRandom;

use super::coordinates::{share_right, threshold_unit};
use super::part::{self, Part};
use super::trajectory::Target;
use crate::measurement::Item;
use crate::measurement::items::ItemLikelihood;
use crate::numerics::random::{Random, accept, normal};
use crate::numerics::special::logistic;

const PROPOSALS: usize = 2;
/// A proposal is drawn up to this many times, until it is weak.
const TRIES: usize = 16;
/// The means and standard deviations of a proposal's log slope, and of its threshold times its slope.
const LN_SLOPE: [f64; 2] = [-0.7, 1.0];
const INTERCEPT: [f64; 2] = [3.0, 3.0];
/// An item is weak while its covariance with ability is under this many standard errors of a share.
const WEAK: f64 = 4.0;

/// See [`share_right`].
#[derive(Clone, Copy)]
struct Share([f64; 2]);

/// About how many in a standard normal population know the answer, and how fast the probit of that rises with ability.
fn known(item: &Item) -> (f64, f64) {
    let steepness = threshold_unit(item).recip();
    (logistic(-item.thresholds[0] * steepness), steepness)
}

impl Share {
    fn is_weak(self, item: &Item) -> bool {
        let (knew, steepness) = known(item);
        item.guessing > 0.0
            && item.guessing < 1.0
            && (1.0 - item.guessing) * knew * (1.0 - knew) * steepness < WEAK * self.0[1]
    }

    fn draw(self, random: &mut Random) -> Item {
        let [ln_slope, intercept, right] = [LN_SLOPE, INTERCEPT, self.0].map(|[mean, sd]| mean + sd * normal(random));
        let slope = ln_slope.exp();
        let item = Item { discrimination: slope, guessing: 0.0, thresholds: vec![intercept / slope] };
        let knew = known(&item).0;
        Item { guessing: (right - knew) / (1.0 - knew), ..item }
    }

    /// That of a draw's threshold, log slope and guessing, up to a constant.
    fn ln_density(self, item: &Item) -> f64 {
        let (knew, slope) = (known(item).0, item.discrimination);
        let drawn = [slope.ln(), item.thresholds[0] * slope, knew + (1.0 - knew) * item.guessing];
        let square = |(value, [mean, sd]): (&f64, [f64; 2])| ((value - mean) / sd).powi(2);
        (slope * (1.0 - knew)).ln() - 0.5 * drawn.iter().zip([LN_SLOPE, INTERCEPT, self.0]).map(square).sum::<f64>()
    }
}

impl Target<'_, '_> {
    /// A weak item stays weak, so the choice among them is the same on the way back.
    pub fn redraw_weak_item(
        &mut self,
        position: &mut Vec<f64>,
        parts: &mut [Part<ItemLikelihood>],
        random: &mut Random,
    ) {
        let Self { test, parameters, gradient, masses, given, .. } = self;
        if test.prior.test.guessing.is_none() {
            return;
        }
        test.space.write(position, parameters);
        let (free, share) = (&test.space.items.free, |index: usize| Share(share_right(&test.counts[index])));
        let weak: Vec<_> = free.iter().filter(|&&index| share(index).is_weak(&parameters.items[index])).collect();
        let Some(&&index) = weak.choose(random) else { return };
        let (share, mut held) = (share(index), parameters.items[index].clone());
        let mut ln_weight = |item: &Item| {
            parameters.items[index].clone_from(item);
            part::evaluate(parts, parameters, masses, false) + test.prior.ln_density(parameters, free, given, gradient)
                - share.ln_density(item)
        };
        let mut before = ln_weight(&held);
        for _ in 0..PROPOSALS {
            let Some(item) = (0..TRIES).map(|_| share.draw(random)).find(|item| share.is_weak(item)) else { continue };
            let after = ln_weight(&item);
            if accept(random, after - before) {
                (held, before) = (item, after);
            }
        }
        parameters.items[index] = held;
        *position = test.space.position(parameters);
    }
}
