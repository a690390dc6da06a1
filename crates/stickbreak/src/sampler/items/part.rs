//! One group's likelihood, or that of a subsample of it, and the sum of all groups' gradients.

use crate::measurement::items::{Arrangement, ItemLikelihood, NodeMasses};
use crate::measurement::{Departure, Parameters};
use crate::numerics::grid::Span;

pub(super) struct Part<'a> {
    pub likelihood: ItemLikelihood<'a>,
    /// In the group's own items and the coefficients, from the last evaluation that asked for it.
    pub gradient: Parameters,
    /// The people that each one here stands for.
    factor: f64,
    group: usize,
}

impl<'a> Part<'a> {
    pub fn new(
        arrangement: &'a Arrangement,
        (group, factor): (usize, f64),
        span: Span,
        parameters: &Parameters,
    ) -> Self {
        let likelihood = ItemLikelihood::new(arrangement, span, &parameters.items_of(group), &parameters.coefficients);
        let gradient = Parameters { items: parameters.items.clone(), ..Parameters::default() };
        Self { likelihood, gradient, factor, group }
    }

    pub fn set(&mut self, span: Option<Span>, parameters: &Parameters) {
        match parameters.departures.is_empty() {
            true => self.likelihood.set(span, &parameters.items, &parameters.coefficients),
            false => self.likelihood.set(span, &parameters.items_of(self.group), &parameters.coefficients),
        }
    }
}

/// The log likelihood of all the parts at these parameters, under populations that are on their grids.
pub(super) fn evaluate(
    parts: &mut [Part],
    parameters: &Parameters,
    masses: &[NodeMasses],
    wants_gradient: bool,
) -> f64 {
    let of_part = |(part, masses): (&mut Part, &NodeMasses)| {
        part.set(None, parameters);
        part.factor * part.likelihood.value(masses, Some(&mut part.gradient).filter(|_| wants_gradient), None)
    };
    parts.iter_mut().zip(masses).map(of_part).sum()
}

/// Writes the gradient of that in the common items, the coefficients and the departures.
pub(super) fn total_gradient(parts: &[Part], parameters: &Parameters, total: &mut Parameters) {
    total.coefficients.fill(0.0);
    for item in &mut total.items {
        (item.discrimination, item.guessing) = (0.0, 0.0);
        item.thresholds.fill(0.0);
    }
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
