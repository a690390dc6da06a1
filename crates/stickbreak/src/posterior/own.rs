//! What each unit's own rows say, with no help from the population.

use crate::Record;
use crate::data::Dataset;
use crate::measurement::Scorer;
use crate::measurement::direct::{BLANK, DirectScorer};

/// One unit's estimate, at the posterior means of the coefficients and the residual spread.
#[derive(Debug, Clone, Copy)]
pub struct Own {
    /// The part that its covariates leave.
    pub residual: f64,
    /// The sampling variance of that.
    pub noise: f64,
    /// The part that they add.
    pub offset: f64,
}

impl Own {
    /// Whether its rows say anything about its latent value. Those of a site with one arm do not.
    pub fn is_informed(&self) -> bool {
        self.noise < BLANK
    }
}

/// One for each unit of anything but a test. The fit must be finished.
pub fn estimates(fit: &Record, data: &Dataset) -> Vec<Own> {
    let scorer = DirectScorer::new(data, fit.model());
    let of_pattern = scorer.own_estimates(&fit.parameters_at(|summary| summary.mean));
    scorer.patterns().spread(&of_pattern).map(|[residual, noise, offset]| Own { residual, noise, offset }).collect()
}

/// Each unit's information about its latent value, were that at `centre`.
///
/// A count's own standard error depends on its outcome, which would bend a funnel plot.
pub fn information_at(fit: &Record, own: &[Own], centre: f64) -> Vec<f64> {
    let data = fit.data();
    let of_unit = |(unit, own): (usize, &Own)| match data.kind().law().filter(|_| data.structure.nesting.is_none()) {
        Some(law) => law.curve(data.observations.row(unit), centre + own.offset + data.offset_of(unit))[2],
        None => own.noise.recip(),
    };
    own.iter().enumerate().map(of_unit).collect()
}

/// For effects, the geometric mean of the sampling variances.
pub(super) fn typical_noise(fit: &Record) -> Option<f64> {
    let data = Some(fit.data()).filter(|data| data.is_effects())?;
    let mut logs: Vec<_> =
        estimates(fit, data).into_iter().filter(Own::is_informed).map(|own| own.noise.ln()).collect();
    // Summed in order, so that not even the rounding depends on the order of the rows.
    logs.sort_unstable_by(f64::total_cmp);
    Some((logs.iter().sum::<f64>() / logs.len() as f64).exp())
}
