//! A unit's likelihood given its total of events, in which its fixed intercept has no part.

use fearless_simd::prelude::*;

use crate::numerics::special::logistic;
use crate::numerics::vector::{Block, exp, ln, splat, vectorised};

/// A total of events is left out once its chance is this share of the likeliest's.
const NEGLIGIBLE: f64 = 1e-100;

/// A log likelihood of the form -`times` ln(sum of exp(height + slope x)), up to a constant.
pub(super) struct LogSum {
    pub times: f64,
    /// Each height and slope.
    pub terms: Vec<[f64; 2]>,
}

impl LogSum {
    /// The same with one term for each run of equal slopes.
    pub fn merged(self) -> Self {
        let merge = |run: &[[f64; 2]]| {
            let top = run.iter().map(|term| term[0]).fold(f64::MIN, f64::max);
            [top + run.iter().map(|term| (term[0] - top).exp()).sum::<f64>().ln(), run[0][1]]
        };
        Self { terms: self.terms.chunk_by(|a, b| a[1] == b[1]).map(merge).collect(), ..self }
    }

    /// The value, the gradient and the information at eight places. `shares` is given each term's part of the sum.
    pub fn at(&self, places: &Block, shares: &mut Vec<Block>) -> [Block; 3] {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, curve: &LogSum, places: &Block, shares: &mut Vec<Block>) -> [Block; 3] {
            let (places, mut top) = (places.load(simd), splat(simd, f64::MIN));
            for &[height, slope] in &curve.terms {
                top = top.max(places * slope + height);
            }
            let (mut total, mut mean, mut variance) = (splat(simd, 0.0), splat(simd, 0.0), splat(simd, 0.0));
            shares.clear();
            for &[height, slope] in &curve.terms {
                let term = exp(places * slope + height - top);
                (total, mean) = (total + term, mean + term * slope);
                shares.push(Block(term.to_array()));
            }
            let scale = splat(simd, 1.0) / total;
            mean *= scale;
            for (share, &[_, slope]) in shares.iter_mut().zip(&curve.terms) {
                share.store(share.load(simd) * scale);
                variance += share.load(simd) * (mean - slope) * (mean - slope);
            }
            let (value, gradient) = ((top + ln(total)) * -curve.times, mean * -curve.times);
            [Block(value.to_array()), Block(gradient.to_array()), Block((variance * curve.times).to_array())]
        }
        vectorised!(simd => kernel(simd, self, places, shares))
    }
}

/// The law of a count, without its far tails.
struct Tally {
    least: usize,
    chances: Vec<f64>,
}

impl Tally {
    /// The events in so many trials with these odds.
    fn binomial(trials: usize, odds: f64) -> Self {
        let mode = (((trials + 1) as f64 * odds / (1.0 + odds)) as usize).min(trials);
        let ratio = |events: usize| odds * (trials - events) as f64 / (events + 1) as f64;
        let next = |chance: &mut f64, ratio: f64| Some(*chance * ratio).inspect(|next| *chance = *next);
        let below = (0..mode).rev().map(|events| ratio(events).recip()).scan(1.0, next);
        let mut chances: Vec<_> = below.take_while(|&chance| chance > NEGLIGIBLE).collect();
        let least = mode - chances.len();
        chances.reverse();
        chances.push(1.0);
        chances.extend((mode..trials).map(ratio).scan(1.0, next).take_while(|&chance| chance > NEGLIGIBLE));
        let total: f64 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= total);
        Self { least, chances }
    }

    /// Adds an independent count that starts at `least`.
    fn add(&mut self, least: usize, chances: &[f64], sum: &mut Vec<f64>) {
        sum.clear();
        sum.resize(self.chances.len() + chances.len() - 1, 0.0);
        for (shift, chance) in chances.iter().enumerate() {
            sum[shift..].iter_mut().zip(&self.chances).for_each(|(total, own)| *total += chance * own);
        }
        let is_kept = |chance: &f64| *chance > NEGLIGIBLE;
        let (first, last) = (sum.iter().position(is_kept).unwrap_or(0), sum.iter().rposition(is_kept).unwrap_or(0));
        self.least += least + first;
        self.chances.clear();
        self.chances.extend(&sum[first..=last]);
    }
}

/// The rows of one arm of a unit, with an intercept at which its own total of events is a likely one.
struct Arm {
    intercept: f64,
    /// The odds of an event in each row.
    odds: Vec<f64>,
    events: usize,
    trials: usize,
    total: Tally,
    /// The log likelihood of the rows, but for their binomial coefficients.
    ln_likelihood: f64,
}

impl Arm {
    /// Each row is events and trials, with the known part of its log odds.
    fn new(rows: &[[f64; 2]], known: &[f64]) -> Self {
        let [events, trials] = [0, 1].map(|part| rows.iter().map(|row| row[part]).sum::<f64>());
        let likely = (events + 0.5) * trials / (trials + 1.0);
        let intercept = if rows.is_empty() { 0.0 } else { level(rows, known, likely, 0.1)[0] };
        let odds: Vec<f64> = known.iter().map(|known| (known + intercept).clamp(-200.0, 200.0).exp()).collect();
        let (mut total, mut scratch, mut ln_likelihood) = (Tally { least: 0, chances: vec![1.0] }, Vec::new(), 0.0);
        for ((&[events, trials], &odds), known) in rows.iter().zip(&odds).zip(known) {
            ln_likelihood += events * (known + intercept) - trials * odds.ln_1p().max(known + intercept);
            if trials == 1.0 {
                total.add(0, &[1.0 / (1.0 + odds), odds / (1.0 + odds)], &mut scratch);
            } else {
                let own = Tally::binomial(trials as usize, odds);
                total.add(own.least, &own.chances, &mut scratch);
            }
        }
        Self { intercept, odds, events: events as usize, trials: trials as usize, total, ln_likelihood }
    }

    /// The chance of an event in one trial with these odds, averaged over totals that have these weights.
    ///
    /// Its chance at one total follows from that at the next. Upwards that is stable while it is under a half, and
    /// downwards while it is over.
    fn chance(&self, odds: f64, weights: &[f64]) -> f64 {
        let (Tally { least, chances }, last) = (&self.total, weights.len() - 1);
        if last == 0 {
            return odds / (1.0 + odds);
        }
        let factor = |place: usize| odds * chances[place - 1] / chances[place];
        let steady = |place: usize| factor(place) / (1.0 + factor(place));
        let (mut chance, mut place, mut sum) = (if *least == 0 { 0.0 } else { steady(1) }, 0, 0.0);
        while place <= last && chance <= 0.5 {
            sum += weights[place] * chance;
            place += 1;
            chance = factor(place.min(last)) * (1.0 - chance);
        }
        chance = if least + last == self.trials { 1.0 } else { steady(last) };
        for place in (place..=last).rev() {
            sum += weights[place] * chance;
            chance = (1.0 - chance / factor(place.max(1))).max(0.0);
        }
        sum
    }
}

/// The intercept at which binomial rows expect so many events, and their information there. The last step is within
/// the root of `tolerance` standard errors.
pub(crate) fn level(rows: &[[f64; 2]], known: &[f64], events: f64, tolerance: f64) -> [f64; 2] {
    let trials: f64 = rows.iter().map(|row| row[1]).sum();
    let mean = rows.iter().zip(known).map(|(row, known)| row[1] * known).sum::<f64>() / trials;
    let (mut intercept, mut information) = ((events / (trials - events)).ln() - mean, 0.0);
    for _ in 0..50 {
        let mut excess = events;
        information = 0.02;
        for (row, known) in rows.iter().zip(known) {
            let chance = logistic(known + intercept);
            excess -= row[1] * chance;
            information += row[1] * chance * (1.0 - chance);
        }
        intercept += (excess.abs() / information).ln_1p().copysign(excess);
        if excess * excess < tolerance * information {
            break;
        }
    }
    [intercept, information]
}

/// Binomial rows in two arms, of which the second has the unit's latent value added to its log odds.
pub(super) struct TwoArms {
    arms: [Arm; 2],
    /// The second arm's total in the curve's first term.
    least: usize,
    pub curve: LogSum,
    pub ln_constant: f64,
}

impl TwoArms {
    /// The second arm starts at the row `border`. It may be empty.
    pub fn new(rows: &[[f64; 2]], known: &[f64], border: usize) -> Self {
        let arms = [0..border, border..rows.len()].map(|part| Arm::new(&rows[part.clone()], &known[part]));
        let ([first, second], all) = (&arms, arms[0].events + arms[1].events);
        let beyond = |arm: &Arm| arm.total.least + arm.total.chances.len();
        let least = second.total.least.max((all + 1).saturating_sub(beyond(first)));
        let term = |events: usize| {
            let chance = second.total.chances[events - second.total.least]
                * first.total.chances[all - events - first.total.least];
            let excess = events as f64 - second.events as f64;
            [chance.ln() - excess * (second.intercept - first.intercept), excess]
        };
        let terms = (least..beyond(second).min((all + 1).saturating_sub(first.total.least))).map(term).collect();
        let ln_constant = first.ln_likelihood + second.ln_likelihood;
        Self { arms, least, curve: LogSum { times: 1.0, terms }, ln_constant }
    }

    /// Where the curve bends most.
    pub fn middle(&self) -> f64 {
        self.arms[1].intercept - self.arms[0].intercept
    }

    /// The chance of an event in each row, when the curve's terms have these shares.
    pub fn chances(&self, shares: &[f64], found: &mut Vec<f64>) {
        let all = self.arms[0].events + self.arms[1].events;
        for (side, arm) in self.arms.iter().enumerate() {
            let mut weights = vec![0.0; arm.total.chances.len()];
            for (second, &share) in (self.least..).zip(shares) {
                weights[[all - second, second][side] - arm.total.least] = share;
            }
            found.extend(arm.odds.iter().map(|&odds| arm.chance(odds, &weights)));
        }
    }
}
