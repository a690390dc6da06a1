//! What the covariates do: their coefficients, the share that they explain, and predictions at given values.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::interval::Interval;
use crate::Record;
use crate::data::{Dataset, Kind};
use crate::population::{Atom, law};
use crate::record::in_group;
use crate::table::Table;

/// Each draw's coefficients, chain after chain.
fn coefficient_draws(fit: &Record) -> Vec<Vec<f64>> {
    fit.all_draws().map(|(values, _)| fit.layout().parameters(values).coefficients).collect()
}

/// The draws of a population's mean at these covariates.
fn centres(fit: &Record, coefficients: &[Vec<f64>], covariates: &[f64], group: Option<usize>) -> Vec<f64> {
    let level = group.and_then(|group| fit.groups().nth(group).flatten());
    let means = fit.draws_of(&in_group("population_mean", level)).unwrap_or_default();
    means
        .iter()
        .zip(coefficients)
        .map(|(mean, coefficients)| mean + fit.model().offset(covariates, coefficients))
        .collect()
}

/// Each term with its draws. The first is the population's mean at zero covariates: the `intercept`, or else the slope
/// that varies. There are none in a fit that has neither covariates nor a formula.
pub fn term_draws(fit: &Record) -> Vec<(String, Vec<f64>)> {
    let (data, draws) = (fit.data(), coefficient_draws(fit));
    let names: Vec<&str> = data.structure.covariates.iter().flat_map(|covariates| covariates.names()).collect();
    if names.is_empty() && data.structure.mixed.is_none() {
        return Vec::new();
    }
    let first = data.slope().map_or("intercept", |slope| &slope.predictor().name);
    let of_term = |(term, name): (usize, &&str)| (name.to_string(), draws.iter().map(|draw| draw[term]).collect());
    let mut terms = vec![(first.to_owned(), centres(fit, &draws, &vec![0.0; names.len()], None))];
    terms.extend(names.iter().enumerate().map(of_term));
    if data.slope().is_some() && !data.has_unit_intercepts() {
        terms.swap(0, 1);
    }
    terms
}

/// One row for each of those terms, with any intercept first: `term, mean, sd, lower, upper, p_positive`. A mixed
/// model of counts adds their exponentials as `ratio, ratio_lower, ratio_upper`.
pub fn coefficients(fit: &Record) -> Option<Table> {
    let (names, draws): (Vec<_>, Vec<_>) = term_draws(fit).into_iter().unzip();
    let mut table = Table::default().with_text("term", names).with_posteriors_at(fit.level(), &draws);
    if fit.data().structure.mixed.is_some() && fit.data().kind() != Kind::Values {
        for (name, source) in [("ratio", "mean"), ("ratio_lower", "lower"), ("ratio_upper", "upper")] {
            let ratios: Vec<f64> = table.numbers(source)?.iter().map(|value| value.exp()).collect();
            table = table.with_numbers(name, ratios);
        }
    }
    (!draws.is_empty()).then_some(table)
}

/// The mean of each covariate over a unit's rows.
pub fn unit_covariates(data: &Dataset, unit: usize) -> Vec<f64> {
    let (mut sums, mut rows) = (vec![0.0; data.covariates_of(0).len()], 0.0);
    data.each_row(unit, |row| {
        sums.iter_mut().zip(data.covariates_of(row)).for_each(|(sum, value)| *sum += value);
        rows += 1.0;
    });
    sums.into_iter().map(|sum| sum / rows).collect()
}

/// The variance between units that the covariates account for, over that plus the population's own. In a
/// mixed model they belong to the rows, so there is none.
pub fn share_explained(fit: &Record) -> Option<Interval> {
    if fit.data().structure.mixed.is_some() {
        return None;
    }
    let (data, width) = (fit.data(), fit.data().structure.covariates.as_ref()?.width());
    let (mut mean, mut squares) = (DVector::zeros(width), DMatrix::zeros(width, width));
    for unit in 0..data.units() {
        let (step, seen) = (DVector::from(unit_covariates(data, unit)) - &mean, (unit + 1) as f64);
        squares.syger((seen - 1.0) / seen, &step, &step, 1.0);
        mean += step / seen;
    }
    squares.fill_upper_triangle_with_lower_triangle();
    let share = |(coefficients, sd): (Vec<f64>, f64)| {
        let coefficients = DVector::from(coefficients);
        let explained = coefficients.dot(&(&squares * &coefficients)) / data.units() as f64;
        explained / (explained + sd * sd).max(f64::MIN_POSITIVE)
    };
    Some(Interval::at(fit.level(), coefficient_draws(fit).into_iter().zip(fit.draws_of("population_sd")?).map(share)))
}

/// One row for each set of covariates, with its group if it has one: the mean of such units as `centre` with `_lower`
/// and `_upper`, and the interval for one of them as `prediction_lower` and `prediction_upper`, from up to `most` draws.
pub fn predictions(fit: &Record, places: &[(&[f64], Option<usize>)], most: usize) -> Table {
    let (coefficients, draws) = (coefficient_draws(fit), fit.some_draws(most));
    let draws: Vec<_> =
        draws.map(|(values, populations)| (fit.layout().parameters(values).coefficients, populations)).collect();
    let predict = |&(covariates, group): &(&[f64], Option<usize>)| {
        let mut atoms = Vec::new();
        for (coefficients, populations) in &draws {
            let offset = fit.model().offset(covariates, coefficients);
            let moved =
                |atom: &Atom| Atom { weight: atom.weight / draws.len() as f64, mean: atom.mean + offset, ..*atom };
            atoms.extend(fit.atoms_of(populations, group).iter().filter(|atom| atom.weight > 1e-5).map(moved));
        }
        let centre = Interval::at(fit.level(), centres(fit, &coefficients, covariates, group));
        (centre, law::quantiles(&atoms, fit.level().ends()))
    };
    let rows: Vec<_> = places.par_iter().map(predict).collect();
    Table::default()
        .with_numbers("centre", rows.iter().map(|row| row.0.median))
        .with_numbers("centre_lower", rows.iter().map(|row| row.0.lower))
        .with_numbers("centre_upper", rows.iter().map(|row| row.0.upper))
        .with_numbers("prediction_lower", rows.iter().map(|row| row.1[0]))
        .with_numbers("prediction_upper", rows.iter().map(|row| row.1[1]))
}
