//! The likelihood of each unit's latent value.
//!
//! Tests are integrated on a grid ([`items`]); estimates, counts and plain values one unit at a time ([`direct`]).

pub(crate) mod direct;
mod groups;
pub(crate) mod items;
#[cfg(test)]
pub(crate) mod quadrature;

pub use groups::Groups;
pub use items::Item;

use crate::population::Atom;

/// All that one posterior draw says about the units.
#[derive(Debug, Clone, PartialEq)]
pub struct Draw<'a> {
    /// The items of a test, or none.
    pub items: Vec<Item>,
    /// The population.
    pub atoms: &'a [Atom],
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
    fn groups(&self) -> &Groups;

    /// Shows `visit` each group's conditional law, in order.
    fn conditionals(&self, draw: &Draw, visit: &mut dyn FnMut(usize, &dyn Conditional));

    /// Each unit's log likelihood, with its latent value integrated out.
    fn ln_likelihoods(&self, draw: &Draw) -> Vec<f64>;
}
