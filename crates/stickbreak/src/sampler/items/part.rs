//! One group's likelihood, or a surrogate for it, and the sum of all groups' gradients.

use std::borrow::Cow;

use crate::measurement::items::{Arrangement, Evaluate, ItemLikelihood, NodeMasses};
use crate::measurement::{Departure, Item, Parameters};
use crate::numerics::grid::Span;

pub(super) struct Part<Likelihood> {
    pub likelihood: Likelihood,
    /// In the group's own items and the coefficients, from the last evaluation that asked for it.
    pub gradient: Parameters,
    /// The people that each one here stands for.
    factor: f64,
    group: usize,
}

impl<Likelihood> Part<Likelihood> {
    /// `parameters` give only the shape.
    pub fn new(likelihood: Likelihood, (group, factor): (usize, f64), parameters: &Parameters) -> Self {
        let mut gradient = Parameters { items: parameters.items.clone(), ..Parameters::default() };
        clear(&mut gradient);
        Self { likelihood, gradient, factor, group }
    }
}

impl<'a> Part<ItemLikelihood<'a>> {
    pub fn of_people(arrangement: &'a Arrangement, place: (usize, f64), span: Span, parameters: &Parameters) -> Self {
        let likelihood =
            ItemLikelihood::new(arrangement, span, &parameters.items_of(place.0), &parameters.coefficients);
        Self::new(likelihood, place, parameters)
    }

    pub fn lay_grid(&mut self, span: Span, parameters: &Parameters) {
        self.likelihood.set(Some(span), &items_of(parameters, self.group), &parameters.coefficients);
    }
}

fn items_of(parameters: &Parameters, group: usize) -> Cow<'_, [Item]> {
    if parameters.departures.is_empty() {
        parameters.items.as_slice().into()
    } else {
        parameters.items_of(group).into()
    }
}

fn clear(gradient: &mut Parameters) {
    gradient.coefficients.fill(0.0);
    for item in &mut gradient.items {
        (item.discrimination, item.guessing) = (0.0, 0.0);
        item.thresholds.fill(0.0);
    }
}

/// The log likelihood of all the parts at these parameters, under populations that are on their grids.
pub(super) fn evaluate(
    parts: &mut [Part<impl Evaluate>],
    parameters: &Parameters,
    masses: &[NodeMasses],
    wants_gradient: bool,
) -> f64 {
    let of_part = |(part, masses): (&mut Part<_>, &NodeMasses)| {
        let (items, gradient) = (items_of(parameters, part.group), Some(&mut part.gradient).filter(|_| wants_gradient));
        part.factor * Evaluate::evaluate(&mut part.likelihood, &items, &parameters.coefficients, masses, gradient)
    };
    parts.iter_mut().zip(masses).map(of_part).sum()
}

/// Writes the gradient of that in the common items, the coefficients and the departures.
pub(super) fn total_gradient<Likelihood>(parts: &[Part<Likelihood>], parameters: &Parameters, total: &mut Parameters) {
    clear(total);
    for Part { gradient, factor, group, .. } in parts {
        total.coefficients.iter_mut().zip(&gradient.coefficients).for_each(|(sum, own)| *sum += factor * own);
        for (index, (sum, own)) in total.items.iter_mut().zip(&gradient.items).enumerate() {
            sum.discrimination += factor * own.discrimination;
            sum.guessing += factor * own.guessing;
            sum.thresholds.iter_mut().zip(&own.thresholds).for_each(|(sum, own)| *sum += factor * own);
            if let Some(departures) = parameters.departures.get(*group) {
                let shift = factor * own.thresholds.iter().sum::<f64>() / parameters.items[index].discrimination;
                sum.discrimination -= shift * departures[index].shift;
                total.departures[*group][index] = Departure { shift, ln_ratio: factor * own.discrimination };
            }
        }
    }
}
