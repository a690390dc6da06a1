//! The default priors of a mixed model, and the data that cannot support one.

use super::{DataScale, coefficients, effects};
use crate::data::{Covariates, Dataset, Kind, Patterns, Slope};
use crate::flag::FORMULA;
use crate::measurement::Parameters;
use crate::measurement::direct::{BLANK, arrange, quick_fit};
use crate::model::{Coefficient, Model};
use crate::options::FitOptions;
use crate::prior::WeightPrior;
use crate::{Result, require};

/// The scale of the half-normal prior on the residual spread, in standard deviations of the outcome.
const RESIDUAL_SCALE: f64 = 1.5;
/// The prior standard deviation of a common intercept at the average covariates, in spreads of the outcome.
const INTERCEPT_SD: f64 = 5.0;
/// A residual spread below this share of the outcome's is rounding error.
const EXACT_FIT: f64 = 1e-7;

pub(super) fn resolve(data: &Dataset, options: &FitOptions, weights: WeightPrior) -> Result<Model> {
    let (family, patterns, mut rows) = (options.population.population, Patterns::identical(data), Vec::new());
    patterns.sorted_units().for_each(|unit| data.each_row(unit, |row| rows.push(row)));
    let (outcome, is_gaussian) = (outcome_scale(data, &rows)?, data.kind() == Kind::Values);
    require!(
        options.effects.coefficient_prior.is_none() || data.structure.covariates.is_some(),
        "{FORMULA} has no coefficient that a prior could be given to; the population holds the term that varies"
    );
    let coefficients = match data.slope() {
        Some(slope) => beside_slope(data, slope, &rows, options, outcome)?,
        None => coefficients::priors(options, &coefficients::scales(data, &patterns)?, outcome[1])?,
    };
    if is_gaussian {
        check_replication(data)?;
    }
    let residual_scale = is_gaussian.then_some(RESIDUAL_SCALE * outcome[1]);
    // The population's priors follow the units' own estimates, and those depend on the coefficients.
    let units = [arrange(data, &coefficients, (&patterns.examples, &patterns.counts), 0.0)];
    let rough = quick_fit(&units, &coefficients, Parameters::first(data, &coefficients, residual_scale));
    require!(
        !is_gaussian || rough.residual_sds().iter().all(|&spread| spread > EXACT_FIT * outcome[1]),
        "the formula's terms give the outcome exactly, which leaves no residual. Is it constant within each unit?"
    );
    let estimates: Vec<_> = units[0].reduced(&rough).rough().filter(|row| row[1] < BLANK).collect();
    require!(!estimates.is_empty(), "no unit's rows say anything about its slope");
    let base = effects::base(options, &DataScale::of(estimates), 0.0)?;
    Ok(Model { family, weights, base, blur: 0.0, test: None, coefficients, residual_scale })
}

/// The level of the outcome, less its offsets, and its spread. For counts these are on the scale of the predictor,
/// where one logit stands for the spread.
fn outcome_scale(data: &Dataset, rows: &[usize]) -> Result<[f64; 2]> {
    let mean = |value: &dyn Fn(usize) -> f64| rows.iter().map(|&row| value(row)).sum::<f64>() / rows.len() as f64;
    let (number, offset) = (|row, place: usize| data.observations.row(row)[place], mean(&|row| data.offset_of(row)));
    if data.kind() == Kind::Values {
        let own = |row: usize| number(row, 0) - data.offset_of(row);
        require!(rows.iter().any(|&row| own(row) != own(rows[0])), "the outcome is the same in every row");
        let centre = mean(&own);
        return Ok([centre, mean(&|row| (own(row) - centre).powi(2)).sqrt()]);
    }
    let [events, size] = [0, 1].map(|place| mean(&|row| number(row, place)));
    require!(events > 0.0, "no row has an event, so there is nothing to explain");
    if data.kind() == Kind::Poisson {
        return Ok([(events / size).ln() - offset, 1.0]);
    }
    require!(events < size, "every trial is an event, so there is nothing to explain");
    Ok([(events / (size - events)).ln() - offset, 1.0])
}

/// Refuses Gaussian rows that their units' own terms can match one for one.
fn check_replication(data: &Dataset) -> Result<()> {
    let spare = |unit: usize| {
        let first = data.rows_of(unit).next().map_or(0.0, |row| data.loading_of(row));
        let origin = if data.has_unit_intercepts() { first } else { 0.0 };
        let has_own_value = data.rows_of(unit).any(|row| data.loading_of(row) != origin);
        data.rows_of(unit).len() - usize::from(has_own_value) - usize::from(data.has_unit_intercepts())
    };
    require!(
        (0..data.units()).any(|unit| spare(unit) > 0),
        "no unit has more rows than terms of its own, so the data cannot tell the units' spread from the rows' noise"
    );
    Ok(())
}

/// The priors of the other covariates, where a slope varies.
///
/// A covariate that multiplies the slope is centred on it, so that the population is that of the slope at the average
/// of what modifies it.
fn beside_slope(
    data: &Dataset,
    slope: &Slope,
    rows: &[usize],
    options: &FitOptions,
    [level, spread]: [f64; 2],
) -> Result<Vec<Coefficient>> {
    let (first, position) = (usize::from(!slope.has_unit_intercepts), slope.position);
    let whole_row = |row: usize| {
        let (before, after) = data.covariates_of(row)[first..].split_at(position);
        before.iter().chain([&slope.values[row]]).chain(after).copied()
    };
    let whole = Covariates { coding: slope.coding.clone(), values: (0..rows.len()).flat_map(whole_row).collect() };
    let units: Vec<_> = rows.iter().map(|&row| data.unit_of(row)).collect();
    let mut scale = whole.scale(rows, slope.has_unit_intercepts.then_some(("the units", &units[..])))?;
    let reach: f64 = scale.centres.iter().zip(&scale.own_spreads).map(|(mean, own)| (mean / own).powi(2)).sum();
    scale.own_spreads.remove(position);
    let others = data.structure.covariates.iter().flat_map(|others| others.coding.predictors.iter().enumerate());
    let along = |value: &dyn Fn(usize) -> f64| rows.iter().map(|&row| slope.values[row] * value(row)).sum::<f64>();
    let mut scales = Vec::new();
    for ((place, predictor), own_spread) in others.skip(first).zip(scale.own_spreads) {
        let is_modifier = predictor.parts.contains(&slope.predictor().parts[0]);
        let centre = || along(&|row| data.covariates_of(row)[place]) / along(&|row| slope.values[row]);
        scales.push([if is_modifier { centre() } else { 0.0 }, own_spread]);
    }
    let mut priors = if scales.is_empty() { Vec::new() } else { coefficients::priors(options, &scales, spread)? };
    if !slope.has_unit_intercepts {
        // It stands at zero covariates, which may be far from the data.
        let variance = (INTERCEPT_SD * spread).powi(2) * (1.0 + reach);
        priors.insert(0, Coefficient { centre: 0.0, mean: level, variance });
    }
    Ok(priors)
}
