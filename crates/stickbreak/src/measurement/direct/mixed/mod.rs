//! The units of a mixed model. A row's predictor is its known part plus its loading times the unit's latent value.
//!
//! A fixed intercept for each unit is never sampled. It is integrated out of Gaussian rows, and counts are conditioned
//! on their total, so that thousands of small units neither cost time nor bias the coefficients.

mod conditional;
mod counts;
mod gaussian;

pub(crate) use conditional::level;
pub(super) use counts::CountUnits;
pub(super) use gaussian::GaussianUnits;

use crate::data::Dataset;

/// A row's covariates, less the part that the population holds.
fn centred<'a>(data: &'a Dataset, row: usize, centres: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    let loading = data.loading_of(row);
    data.covariates_of(row).iter().zip(centres).map(move |(value, centre)| value - centre * loading)
}
