//! The scales that a chain moves between.
//!
//! - The *model's* scale is the one on which the priors and the base measure are stated.
//! - The *working* scale is the chain's own. Items are free on it, so that they can shift and stretch against the
//!   population in one trajectory. Its origin and log unit have a flat prior, under which the chain may move it at will.
//! - The *reference* scale is one on which all chains agree, and which the items fix well.
//! - The *reported* scale is the user's.

use crate::measurement::Item;
use crate::model::TestModel;
use crate::options::{Identify, Scale};
use crate::population::{Affine, Atom, Hyper, law};

/// Whether the working scale is free to differ from the model's.
pub(super) fn floats(test: &TestModel) -> bool {
    matches!(test.identify, Some(Identify::Items | Identify::Draws))
}

/// The shift and the log scale that lead here from the scale on which thresholds and log slopes each sum to zero.
pub(super) fn sum_to_zero(items: &[Item]) -> Hyper {
    let thresholds = items.iter().flat_map(|item| &item.thresholds);
    let ln_slopes: f64 =
        items.iter().filter(|item| item.discrimination != 1.0).map(|item| item.discrimination.ln()).sum();
    [thresholds.clone().sum::<f64>() / thresholds.count() as f64, -ln_slopes / items.len() as f64, 0.0]
}

/// Slopes average 1 there and intercepts 0, under these weights. Neither is swayed by an item that measures nothing.
pub(super) fn to_reference(test: &TestModel, items: &[Item], weights: &[f64]) -> Affine {
    if !floats(test) {
        return Affine::IDENTITY;
    }
    let total = |value: &dyn Fn(&Item) -> f64| {
        items.iter().zip(weights).map(|(item, weight)| weight * value(item)).sum::<f64>()
    };
    let slopes = total(&|item| item.discrimination);
    let intercepts =
        total(&|item| item.discrimination * item.thresholds.iter().sum::<f64>() / item.thresholds.len() as f64);
    Affine { shift: intercepts / slopes, scale: total(&|_| 1.0) / slopes }.inverse()
}

/// `atoms` are those of all the people together.
pub(crate) fn to_reported(test: &TestModel, items: &[Item], atoms: impl FnOnce() -> Vec<Atom>) -> Affine {
    match test.scale {
        None => test.to_anchors,
        Some(Scale::Items) => {
            let [shift, ln_scale, _] = sum_to_zero(items);
            Affine { shift, scale: ln_scale.exp() }.inverse()
        }
        Some(Scale::Population([shift, scale])) => {
            let (mean, variance) = law::winsorised_moments(&atoms());
            Affine { shift: mean, scale: variance.sqrt() }.inverse().then(Affine { shift, scale })
        }
    }
}
