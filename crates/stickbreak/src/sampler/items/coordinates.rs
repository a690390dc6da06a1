//! The unconstrained coordinates in which items are sampled.
//!
//! The data fix an item's share of right answers far better than its difficulty or its slope. So a threshold is
//! sampled as the probit of that share, roughly: the threshold over sqrt(1 / slope^2 + 0.35), for a population near
//! N(0, 1). That is an intercept for a flat item and a difficulty for a steep one, and the posterior is round for both.
//!
//! With guessing, the data fix that share and the item's correlation with ability, and leave a long curved ridge on which
//! guessing, threshold and slope rise together. There the threshold and the slope are measured from that ridge.

use crate::measurement::Item;
use crate::numerics::special::logistic;
use crate::options::{ItemModel, ItemModels};

/// The variance of a standard normal over that of the normal which is closest to the logistic.
const POPULATION_SHARE: f64 = 0.35;

/// The threshold that moves an item's share of right answers by about one logit.
pub(super) fn threshold_unit(item: &Item) -> f64 {
    (item.discrimination.powi(-2) + POPULATION_SHARE).sqrt()
}

/// A binary item's share of right answers, kept off 0 and 1, and the most that its standard error can be.
pub(super) fn share_right(counts: &[f64]) -> [f64; 2] {
    let answers = counts[0] + counts[1] + 2.0;
    [(counts[1] + 1.0) / answers, 0.5 / answers.sqrt()]
}

/// Which items are free. Each has its thresholds, then its log slope, then the logit of its guessing, as far as its
/// model has them. Graded thresholds are the first and the logs of the gaps, which keeps them in order. An item of a
/// rating scale has only its first threshold, and the distances of the others from that come after all the items.
#[derive(Debug, Clone)]
pub(super) struct Coordinates {
    pub free: Vec<usize>,
    /// Where each free item's coordinates end; and then those of a rating scale, if it has any.
    pub ends: Vec<usize>,
    slots: Vec<Slot>,
    /// The coordinates of a rating scale.
    rating: std::ops::Range<usize>,
}

/// One free item.
#[derive(Debug, Clone, Copy)]
struct Slot {
    index: usize,
    model: ItemModel,
    start: usize,
    /// Its coordinates for thresholds.
    steps: usize,
    /// There is one if its guessing is free.
    ridge: Option<Ridge>,
}

impl Slot {
    fn is_gap(&self, step: usize) -> bool {
        self.model.has_ordered_thresholds() && step > 0
    }

    /// A threshold per unit of its coordinate, and the gradient of the log of that in the log slope.
    fn unit(&self, item: &Item) -> (f64, f64) {
        if !self.model.has_slopes() {
            return (1.0, 0.0);
        }
        let unit = threshold_unit(item);
        (unit, -(unit * item.discrimination).powi(-2))
    }
}

/// The items that would give one share of right answers, and one covariance with ability, at each chance of guessing.
#[derive(Debug, Clone, Copy)]
struct Ridge {
    right: f64,
    /// About how well the share is known. It keeps the ridge going where guessing alone would give the whole share.
    blur: f64,
}

impl Ridge {
    fn new(counts: &[f64]) -> Self {
        let [right, error] = share_right(counts);
        Self { right, blur: 2.0 * error + 0.01 }
    }

    /// The threshold's coordinate and the log slope, each up to a constant and with its gradient in the logit of guessing.
    fn at(&self, logit_guessing: f64) -> [[f64; 2]; 2] {
        let guessing = logistic(logit_guessing);
        let excess = self.right - guessing;
        let root = excess.hypot(2.0 * self.blur);
        let (knew, erred) = (0.5 * (excess + root), 1.0 - self.right);
        let fall_in_ln_knew = guessing * (1.0 - guessing) / root;
        [[(erred / knew).ln(), fall_in_ln_knew], [(erred / knew).ln_1p(), fall_in_ln_knew * erred / (knew + erred)]]
    }
}

impl Coordinates {
    /// Takes the people in each category of each item.
    pub fn new(models: &ItemModels, has_free_guessing: bool, counts: &[Vec<f64>], free: Vec<usize>) -> Self {
        let (mut slots, mut ends, mut start, mut shared) = (Vec::new(), Vec::new(), 0, 0);
        for &index in &free {
            let (model, mut steps) = (models[index], counts[index].len() - 1);
            if model == ItemModel::Rsm {
                (shared, steps) = (steps - 1, 1);
            }
            let ridge = (model.has_guessing() && has_free_guessing).then(|| Ridge::new(&counts[index]));
            slots.push(Slot { index, model, start, steps, ridge });
            start += steps + usize::from(model.has_slopes()) + usize::from(ridge.is_some());
            ends.push(start);
        }
        ends.extend((shared > 0).then_some(start + shared));
        Self { free, ends, slots, rating: start..start + shared }
    }

    /// Adds this multiple of its ridge to the three coordinates of each item that has one.
    fn shear(&self, mut position: Vec<f64>, multiple: f64) -> Vec<f64> {
        for (start, ridge) in self.slots.iter().filter_map(|slot| Some((slot.start, slot.ridge?))) {
            let [[along, _], [steeper, _]] = ridge.at(position[start + 2]);
            position[start] += multiple * along;
            position[start + 1] += multiple * steeper;
        }
        position
    }

    pub fn dimensions(&self) -> usize {
        self.rating.end
    }

    pub fn position(&self, items: &[Item]) -> Vec<f64> {
        let (mut position, mut rating) = (Vec::new(), &[0.0][..]);
        for slot in &self.slots {
            let item = &items[slot.index];
            let (unit, thresholds) = (slot.unit(item).0, &item.thresholds);
            let coordinate = |step: usize| {
                if slot.is_gap(step) {
                    ((thresholds[step] - thresholds[step - 1]) / unit).ln()
                } else {
                    thresholds[step] / unit
                }
            };
            position.extend((0..slot.steps).map(coordinate));
            position.extend(slot.model.has_slopes().then(|| item.discrimination.ln()));
            position.extend(slot.ridge.map(|_| (item.guessing / (1.0 - item.guessing)).ln()));
            rating = if slot.model == ItemModel::Rsm { thresholds } else { rating };
        }
        position.extend(rating[1..].iter().map(|threshold| threshold - rating[0]));
        self.shear(position, -1.0)
    }

    pub fn write(&self, position: &[f64], items: &mut [Item]) {
        let position = self.shear(position.to_vec(), 1.0);
        for slot in &self.slots {
            let item = &mut items[slot.index];
            let (steps, others) = position[slot.start..].split_at(slot.steps);
            if slot.model.has_slopes() {
                item.discrimination = others[0].exp();
            }
            if slot.ridge.is_some() {
                item.guessing = logistic(others[1]).max(f64::MIN_POSITIVE);
            }
            let unit = slot.unit(item).0;
            for (step, coordinate) in steps.iter().enumerate() {
                item.thresholds[step] = if slot.is_gap(step) {
                    item.thresholds[step - 1] + unit * coordinate.exp()
                } else {
                    unit * coordinate
                };
            }
            for (threshold, distance) in item.thresholds[slot.steps..].iter_mut().zip(&position[self.rating.clone()]) {
                *threshold = steps[0] + distance;
            }
        }
    }

    /// Turns a gradient in the thresholds, log slopes and guessing into one with respect to the position, Jacobian
    /// included, and returns the log Jacobian.
    pub fn pull_back(&self, position: &[f64], items: &[Item], of_items: &[Item], gradient: &mut [f64]) -> f64 {
        let mut ln_jacobian = 0.0;
        gradient[self.rating.clone()].fill(0.0);
        for slot @ &Slot { index, start, steps, .. } in &self.slots {
            let (item, of_item) = (&items[index], &of_items[index]);
            let (unit, elasticity) = slot.unit(item);
            let (mut above, mut stretch) = (0.0, steps as f64);
            for step in (0..steps).rev() {
                above = of_item.thresholds[step] + if slot.is_gap(step + 1) { above } else { 0.0 };
                stretch += of_item.thresholds[step] * item.thresholds[step];
                gradient[start + step] = unit * above;
                if slot.is_gap(step) {
                    gradient[start + step] = unit * above * position[start + step].exp() + 1.0;
                    ln_jacobian += position[start + step];
                }
            }
            for (place, pull) in self.rating.clone().zip(&of_item.thresholds[steps..]) {
                gradient[start] += pull;
                gradient[place] += pull;
            }
            if slot.model.has_slopes() {
                gradient[start + steps] = of_item.discrimination + elasticity * stretch;
                ln_jacobian += steps as f64 * unit.ln();
            }
            if let Some(ridge) = slot.ridge {
                let (spread, [[_, along], [_, steeper]]) =
                    (item.guessing * (1.0 - item.guessing), ridge.at(position[start + 2]));
                let by_ridge = along * gradient[start] + steeper * gradient[start + 1];
                gradient[start + 2] = of_item.guessing * spread + 1.0 - 2.0 * item.guessing + by_ridge;
                ln_jacobian += spread.ln();
            }
        }
        ln_jacobian
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences_and_positions_come_back() {
        for model in
            [ItemModel::Rasch, ItemModel::TwoPl, ItemModel::ThreePl, ItemModel::Gpcm, ItemModel::Grm, ItemModel::Rsm]
        {
            let steps = if model.is_ordinal() { 3 } else { 1 };
            let counts = [vec![40.0; steps + 1], [vec![900.0; steps], vec![200.0]].concat()];
            let coordinates = Coordinates::new(&ItemModels::all(model, 2), true, &counts, vec![0, 1]);
            let items_at = |position: &[f64]| {
                let mut items = vec![Item { discrimination: 1.0, guessing: 0.0, thresholds: vec![0.0; steps] }; 2];
                coordinates.write(position, &mut items);
                items
            };
            // The density is e to the sum of all thresholds, log slopes and chances of guessing.
            let of_items = vec![Item { discrimination: 1.0, guessing: 1.0, thresholds: vec![1.0; steps] }; 2];
            let ln_density = |position: &[f64], gradient: &mut [f64]| {
                let items = items_at(position);
                let sum = |item: &Item| item.thresholds.iter().sum::<f64>() + item.discrimination.ln() + item.guessing;
                items.iter().map(sum).sum::<f64>() + coordinates.pull_back(position, &items, &of_items, gradient)
            };
            let position: Vec<_> =
                (0..coordinates.dimensions()).map(|place| (2.0 * place as f64).sin() - 0.6).collect();
            let (mut gradient, back) = (position.clone(), coordinates.position(&items_at(&position)));
            ln_density(&position, &mut gradient);
            for place in 0..position.len() {
                let [below, above] = [-1e-5, 1e-5].map(|step| {
                    let mut moved = position.clone();
                    moved[place] += step;
                    ln_density(&moved, &mut position.clone())
                });
                assert!((gradient[place] - (above - below) / 2e-5).abs() < 1e-6, "{model:?}, coordinate {place}");
                assert!((back[place] - position[place]).abs() < 1e-12, "{model:?}, coordinate {place}");
            }
        }
    }
}
