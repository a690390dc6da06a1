//! The likelihood of each unit's latent value.
//!
//! Tests are integrated on a grid ([`items`]); estimates, counts and plain values one unit at a time ([`direct`]).

pub(crate) mod direct;
pub(crate) mod items;
#[cfg(test)]
pub(crate) mod quadrature;

pub use items::{GRID_TOLERANCE, Item};

use crate::data::{Dataset, Patterns};
use crate::model::Coefficient;
use crate::population::Atom;

/// A measurement model's own parameters, in one draw.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Parameters {
    /// The items of a test.
    pub items: Vec<Item>,
    /// The coefficients of the covariates.
    pub coefficients: Vec<f64>,
    /// The spread of a unit's rows about it, beyond any known error. It is zero in a model that has none.
    pub residual_sd: f64,
    /// In its place, one for each arm of a mixed model that has arms.
    pub arm_sds: Vec<f64>,
    /// For each group and item, how the item departs there; none in a model without departures.
    pub departures: Vec<Vec<Departure>>,
}

impl Parameters {
    /// Where a quick fit of anything but a test begins.
    pub(crate) fn first(data: &Dataset, priors: &[Coefficient], residual_scale: Option<f64>) -> Self {
        let coefficients = priors.iter().map(|prior| prior.mean).collect();
        let arm_sds = vec![0.0; data.arms().map_or(0, |arms| arms.levels.len())];
        let mut first = Self { coefficients, arm_sds, ..Self::default() };
        first.residual_sds_mut().fill(residual_scale.unwrap_or(0.0) / 3.0);
        first
    }

    /// The residual spread of each arm, or the one of all rows.
    pub fn residual_sds(&self) -> &[f64] {
        if self.arm_sds.is_empty() { std::slice::from_ref(&self.residual_sd) } else { &self.arm_sds }
    }

    pub(crate) fn residual_sds_mut(&mut self) -> &mut [f64] {
        if self.arm_sds.is_empty() { std::slice::from_mut(&mut self.residual_sd) } else { &mut self.arm_sds }
    }

    /// Takes the items and the coefficients to another scale. Departures are the same on all.
    pub fn change_scale(&mut self, map: crate::population::Affine) {
        self.items.iter_mut().for_each(|item| item.change_scale(map));
        self.coefficients.iter_mut().for_each(|coefficient| *coefficient *= map.scale);
    }

    /// The items as one group meets them.
    pub fn items_of(&self, group: usize) -> Vec<Item> {
        match self.departures.get(group) {
            Some(departures) => {
                self.items.iter().zip(departures).map(|(item, departure)| departure.apply(item)).collect()
            }
            None => self.items.clone(),
        }
    }
}

/// Differential item functioning: how one item differs in one group. Neither number depends on the scale of ability.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Departure {
    /// How much harder it is, in logits: the change in its thresholds times its common slope.
    pub shift: f64,
    /// The log of its slope over the common one.
    pub ln_ratio: f64,
}

impl Departure {
    /// The item after it.
    pub fn apply(&self, item: &Item) -> Item {
        let thresholds = item.thresholds.iter().map(|threshold| threshold + self.shift / item.discrimination).collect();
        Item { discrimination: item.discrimination * self.ln_ratio.exp(), guessing: item.guessing, thresholds }
    }
}

/// All that one posterior draw says about the units.
#[derive(Debug, Clone, PartialEq)]
pub struct Draw<'a> {
    /// The measurement model's parameters.
    pub parameters: Parameters,
    /// Each group's population.
    pub populations: Vec<&'a [Atom]>,
}

impl<'a> Draw<'a> {
    /// A draw with one population and no covariates.
    pub fn of(items: Vec<Item>, atoms: &'a [Atom]) -> Self {
        Self { parameters: Parameters { items, ..Parameters::default() }, populations: vec![atoms] }
    }
}

/// The law of one unit's latent value, given its data and one draw.
pub trait Conditional {
    /// The mean and the variance.
    fn moments(&self) -> (f64, f64);

    /// Turns increasing probabilities into values, so that a uniform probability gives a draw from the law.
    fn sample(&self, levels: &mut [f64]);
}

/// Data that can be scored under any draw. Given a draw, units are independent.
pub trait Scorer: Sync {
    /// The sets of units that share one conditional law.
    fn patterns(&self) -> &Patterns;

    /// Shows `visit` each pattern's conditional law, in order.
    fn conditionals(&self, draw: &Draw, visit: &mut dyn FnMut(usize, &dyn Conditional));

    /// Each unit's log likelihood, with its latent value integrated out.
    fn ln_likelihoods(&self, draw: &Draw) -> Vec<f64>;
}
