//! The unconstrained coordinates in which items are sampled.
//!
//! The data fix an item's share of right answers far better than its difficulty or its slope. So a threshold is
//! sampled as the probit of that share, roughly: the threshold over sqrt(1 / slope^2 + 0.35), for a population near
//! N(0, 1). That is an intercept for a flat item and a difficulty for a steep one, and the posterior is round for both.

use crate::measurement::Item;
use crate::options::ItemModel;

/// The variance of a standard normal over that of the normal which is closest to the logistic.
const POPULATION_SHARE: f64 = 0.35;

/// Which items are free. Each has its thresholds, then its log slope, then the logit of its guessing, as far as the
/// model has them. Graded thresholds are the first and the logs of the gaps, which keeps them in order.
#[derive(Debug, Clone)]
pub(super) struct Coordinates {
    model: ItemModel,
    pub free: Vec<usize>,
    /// Where each free item's coordinates end.
    pub ends: Vec<usize>,
}

impl Coordinates {
    pub fn new(model: ItemModel, items: &[Item], free: Vec<usize>) -> Self {
        let others = usize::from(model.has_slopes()) + usize::from(model.has_guessing());
        let ends = free.iter().scan(0, |end, &index| {
            *end += items[index].thresholds.len() + others;
            Some(*end)
        });
        Self { model, ends: ends.collect(), free }
    }

    pub fn dimensions(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Each free item with the start of its coordinates.
    fn starts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.free.iter().copied().zip(std::iter::once(0).chain(self.ends.iter().copied()))
    }

    fn is_gap(&self, step: usize) -> bool {
        self.model == ItemModel::Grm && step > 0
    }

    /// A threshold per unit of its coordinate, and the slope of the log of that against the log slope.
    fn unit(&self, item: &Item) -> (f64, f64) {
        let flatness = item.discrimination.powi(-2);
        if self.model.has_slopes() {
            ((flatness + POPULATION_SHARE).sqrt(), -flatness / (flatness + POPULATION_SHARE))
        } else {
            (1.0, 0.0)
        }
    }

    pub fn position(&self, items: &[Item]) -> Vec<f64> {
        let mut position = Vec::new();
        for item in self.free.iter().map(|&index| &items[index]) {
            let (unit, thresholds) = (self.unit(item).0, &item.thresholds);
            let coordinate = |step: usize| {
                if self.is_gap(step) {
                    ((thresholds[step] - thresholds[step - 1]) / unit).ln()
                } else {
                    thresholds[step] / unit
                }
            };
            position.extend((0..thresholds.len()).map(coordinate));
            position.extend(self.model.has_slopes().then(|| item.discrimination.ln()));
            position.extend(self.model.has_guessing().then(|| (item.guessing / (1.0 - item.guessing)).ln()));
        }
        position
    }

    pub fn write(&self, position: &[f64], items: &mut [Item]) {
        for (index, start) in self.starts() {
            let item = &mut items[index];
            let (steps, others) = position[start..].split_at(item.thresholds.len());
            if self.model.has_slopes() {
                item.discrimination = others[0].exp();
            }
            if self.model.has_guessing() {
                item.guessing = 1.0 / (1.0 + (-others[1]).exp());
            }
            let unit = self.unit(item).0;
            for (step, coordinate) in steps.iter().enumerate() {
                item.thresholds[step] = if self.is_gap(step) {
                    item.thresholds[step - 1] + unit * coordinate.exp()
                } else {
                    unit * coordinate
                };
            }
        }
    }

    /// Turns slopes with respect to thresholds, log slopes and guessing into the gradient with respect to the
    /// position, Jacobian included, and returns the log Jacobian.
    pub fn pull_back(&self, position: &[f64], items: &[Item], slopes: &[Item], gradient: &mut [f64]) -> f64 {
        let mut ln_jacobian = 0.0;
        for (index, start) in self.starts() {
            let (item, slopes) = (&items[index], &slopes[index]);
            let (steps, (unit, elasticity)) = (item.thresholds.len(), self.unit(item));
            let (mut above, mut stretch) = (0.0, steps as f64);
            for step in (0..steps).rev() {
                above = slopes.thresholds[step] + if self.is_gap(step + 1) { above } else { 0.0 };
                stretch += slopes.thresholds[step] * item.thresholds[step];
                gradient[start + step] = unit * above;
                if self.is_gap(step) {
                    gradient[start + step] = unit * above * position[start + step].exp() + 1.0;
                    ln_jacobian += position[start + step];
                }
            }
            if self.model.has_slopes() {
                gradient[start + steps] = slopes.discrimination + elasticity * stretch;
                ln_jacobian += steps as f64 * unit.ln();
            }
            if self.model.has_guessing() {
                let spread = item.guessing * (1.0 - item.guessing);
                gradient[start + steps + 1] = slopes.guessing * spread + 1.0 - 2.0 * item.guessing;
                ln_jacobian += spread.ln();
            }
        }
        ln_jacobian
    }
}
