//! Where the centre would be without each unit, by weighting the draws with the inverse of that unit's likelihood.

use super::interval::Interval;
use super::loo::{Predictor, pareto_limit};
use crate::diagnostics::quantile;
use crate::table::Table;
use crate::{Record, Result};

/// With fewer units the prior is all that would be left. With more, no one of them matters.
const UNITS: std::ops::RangeInclusive<usize> = 3..=200;
const DRAWS: usize = 1_000;
/// A stray atom gives the centre a long tail, so this share of its draws is pulled in on each side.
const PULLED_IN: f64 = 0.005;

/// For effects, one row per unit: `id, centre, shift, sd, pareto_k, reliable`.
///
/// `shift` is how far the centre moves when the unit is left out, and `sd` is its posterior standard deviation then.
/// Where the weights have too heavy a tail to be trusted, those three are NaN.
pub fn table(fit: &Record) -> Result<Option<Table>> {
    let data = fit.data();
    let place = fit.variables().iter().position(|name| name == "population_mean");
    let is_wanted = data.is_effects() && UNITS.contains(&data.units()) && fit.lengths().sum::<usize>() >= 100;
    let Some(place) = place.filter(|_| is_wanted) else { return Ok(None) };
    let (scorer, chains) = (fit.scorer(data)?, fit.chains().len());
    let most = DRAWS.next_multiple_of(chains);
    let by_draw: Vec<_> = fit.thinned(most).iter().map(|draw| scorer.ln_likelihoods(draw)).collect();
    let mut centres: Vec<f64> = fit.some_draws(most).map(|(values, _)| values[place]).collect();
    let mut sorted = centres.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let [low, high] = [PULLED_IN, 1.0 - PULLED_IN].map(|chance| quantile(&sorted, chance));
    centres.iter_mut().for_each(|centre| *centre = centre.clamp(low, high));
    let draws = centres.len() as f64;
    let (mean, mut predictor) = (centres.iter().sum::<f64>() / draws, Predictor::default());
    let without = |unit: usize| {
        let ln_likelihoods: Vec<f64> = by_draw.iter().map(|draw| draw[unit]).collect();
        let shape = predictor.predict(&ln_likelihoods, chains).pareto_k;
        if shape > pareto_limit(centres.len()) {
            return [f64::NAN, f64::NAN, if shape.is_finite() { shape } else { f64::NAN }];
        }
        let least = ln_likelihoods.iter().copied().fold(f64::INFINITY, f64::min);
        let ratios: Vec<f64> = ln_likelihoods.iter().map(|value| (least - value).exp()).collect();
        // Truncation at the mean times the root of the number of draws keeps the variance finite (Ionides 2008).
        let cap = ratios.iter().sum::<f64>() / draws.sqrt();
        let moment = |power: i32| {
            ratios.iter().zip(&centres).map(|(ratio, centre)| ratio.min(cap) * (centre - mean).powi(power)).sum::<f64>()
        };
        let shift = moment(1) / moment(0);
        [shift, (moment(2) / moment(0) - shift * shift).max(0.0).sqrt(), shape]
    };
    let rows: Vec<_> = (0..data.units()).map(without).collect();
    let centre = Interval::of(fit.draws_of("population_mean").unwrap_or_default()).median;
    let table = data
        .id_table()
        .with_numbers("centre", rows.iter().map(|row| centre + row[0]))
        .with_numbers("shift", rows.iter().map(|row| row[0]))
        .with_numbers("sd", rows.iter().map(|row| row[1]))
        .with_numbers("pareto_k", rows.iter().map(|row| row[2]))
        .with_counts("reliable", rows.iter().map(|row| usize::from(!row[0].is_nan())));
    Ok(Some(table))
}
