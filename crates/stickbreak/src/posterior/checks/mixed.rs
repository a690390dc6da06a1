//! The outcome of a mixed model, within its units and between them.
//!
//! Each statistic is worked out under one draw for the data and for a replicate (Gelman, Meng and Stern 1996). Within
//! units the replicate keeps each unit's latent value. Between them it draws new ones from the population.

use rand::seq::SliceRandom;

use super::verdict::{Check, list};
use crate::Record;
use crate::data::{Dataset, Kind, Patterns};
use crate::numerics::random::Random;
use crate::population::law;
use crate::posterior::interval::Interval;
use crate::posterior::mixed::{Unit, latent_values, new_value};
use crate::table::Table;
use crate::words::number;

/// Replicates, one per draw. A statistic beyond all of them has a two-sided p-value of 1 in 200.
const DRAWS: usize = 400;
/// A replicate has about this many rows, but no fewer units than this, and no more rows than this in any one.
const ROWS: usize = 1_000;
const FEWEST_UNITS: usize = 20;
const ROWS_EACH: usize = 100;

const WITHIN: [&str; 6] =
    ["dispersion", "skewness", "kurtosis", "share of zeros", "unevenness of spread", "unevenness of trend"];
const BETWEEN: [&str; 3] = ["standard deviation", "skewness", "kurtosis"];

/// Sums of powers, from the zeroth.
#[derive(Default)]
struct Powers([f64; 5]);

impl Powers {
    fn add(&mut self, x: f64) {
        self.0.iter_mut().zip([1.0, x, x * x, x * x * x, x * x * x * x]).for_each(|(sum, power)| *sum += power);
    }

    /// The standard deviation, the skewness and the kurtosis.
    fn shape(&self) -> [f64; 3] {
        let [_, mean, second, third, fourth] = self.0.map(|sum| sum / self.0[0]);
        let variance = second - mean * mean;
        let skew = third - 3.0 * mean * variance - mean.powi(3);
        let tails = fourth - 4.0 * mean * skew - 6.0 * mean * mean * variance - mean.powi(4);
        [variance.sqrt(), skew / variance.powf(1.5), tails / (variance * variance)]
    }
}

/// What the statistics of one data set are made from.
#[derive(Default)]
struct Sums {
    /// Pearson residuals, the root of their mean square in each unit, and each unit's score for a trend of its own.
    residuals: Powers,
    spreads: Powers,
    trends: Powers,
    zeros: f64,
    /// Each unit's score for its latent value, at the population's mean.
    units: Powers,
}

/// Each row's residual and variance, at this latent value.
fn residuals(unit: &Unit, value: f64) -> Vec<[f64; 2]> {
    let of_row = |(row, predictor): (usize, f64)| {
        let [mean, variance] = unit.moments(row, predictor);
        [unit.rows[row][0] - mean, variance]
    };
    unit.predictors(value, unit.intercept(value)[0]).enumerate().map(of_row).collect()
}

/// The score for a term with these values, and its information; beside an intercept if `is_centred`.
fn score(kind: Kind, residuals: &[[f64; 2]], values: &[f64], is_centred: bool) -> [f64; 2] {
    let terms = || {
        let pull = |&[left, variance]: &[f64; 2]| match kind {
            Kind::Values => [left / variance, variance.recip()],
            _ => [left, variance],
        };
        residuals.iter().map(pull).zip(values.iter().map(|value| value - f64::from(is_centred) * values[0]))
    };
    let [sum, total] = terms().fold([0.0; 2], |[sum, total], (pull, value)| [sum + pull[1] * value, total + pull[1]]);
    let mean = if is_centred { sum / total } else { 0.0 };
    terms().fold([0.0; 2], |[score, information], (pull, value)| {
        [score + pull[0] * (value - mean), information + pull[1] * (value - mean).powi(2)]
    })
}

impl Sums {
    fn add_within(&mut self, kind: Kind, unit: &Unit, value: f64) {
        let (residuals, before) = (residuals(unit, value), self.residuals.0[2]);
        residuals.iter().for_each(|[left, variance]| self.residuals.add(left / variance.sqrt()));
        self.spreads.add(((self.residuals.0[2] - before) / residuals.len() as f64).sqrt());
        self.zeros += unit.rows.iter().filter(|row| row[0] == 0.0).count() as f64;
        let [score, information] = score(kind, &residuals, &unit.known, true);
        if information > 1e-12 {
            // The log keeps one surprise among rare events from deciding the whole.
            self.trends.add((score * score / information).ln_1p());
        }
    }

    fn add_between(&mut self, data: &Dataset, unit: &Unit, (mean, variance): (f64, f64)) {
        let [score, information] =
            score(data.kind(), &residuals(unit, mean), &unit.loadings, data.has_unit_intercepts());
        if information > 0.0 {
            self.units.add(score / (information * (1.0 + information * variance)).sqrt());
        }
    }

    /// The statistics of [`WITHIN`]. Those that say nothing about this kind of outcome are NaN.
    fn within(&self, kind: Kind, is_binary: bool) -> [f64; 6] {
        let ([rows, _, squares, ..], [_, skewness, kurtosis]) = (self.residuals.0, self.residuals.shape());
        let (is_gaussian, only) = (kind == Kind::Values, |applies: bool, value| if applies { value } else { f64::NAN });
        [
            only(!is_gaussian && !is_binary, squares / rows),
            only(is_gaussian, skewness),
            only(is_gaussian, kurtosis),
            only(!is_gaussian && !is_binary, self.zeros / rows),
            only(!is_binary, self.spreads.shape()[0]),
            self.trends.0[1] / self.trends.0[0],
        ]
    }
}

/// Evenly spaced units, with some of the rows of any large one.
fn sample(data: &Dataset, random: &mut Random) -> Dataset {
    let stride = data.observations.rows().div_ceil(ROWS).min(data.units().div_ceil(FEWEST_UNITS));
    let units: Vec<usize> = Patterns::identical(data).sorted_units().skip(stride / 2).step_by(stride).collect();
    data.subset_of_rows(&units, |rows| {
        if rows.len() > ROWS_EACH {
            rows.shuffle(random);
            rows.truncate(ROWS_EACH);
        }
    })
}

pub(super) fn checks(fit: &Record, random: &mut Random) -> Vec<Check> {
    let (data, draws, kind) = (&sample(fit.data(), random), fit.thinned(DRAWS), fit.data().kind());
    let Ok(scorer) = fit.scorer(data) else { return Vec::new() };
    let is_binary = kind == Kind::Binomial && data.observations.numbers().chunks(2).all(|row| row[1] == 1.0);
    let rows: Vec<Vec<usize>> = (0..data.units()).map(|unit| data.rows_of(unit).collect()).collect();
    let (mut within, mut between) = (Vec::new(), Vec::new());
    for draw in draws.iter().cycle().take(DRAWS) {
        let ([mut observed, mut again], moments) = (<[Sums; 2]>::default(), law::moments(draw.populations[0]));
        for (rows, value) in rows.iter().zip(latent_values(&*scorer, draw, random)) {
            let mut unit = Unit::new(data, fit.model(), &draw.parameters, rows);
            if data.has_unit_intercepts() && unit.is_at_an_end() {
                continue;
            }
            observed.add_within(kind, &unit, value);
            observed.add_between(data, &unit, moments);
            unit.replicate(value, random);
            again.add_within(kind, &unit, value);
            unit.replicate(new_value(draw.populations[0], random), random);
            again.add_between(data, &unit, moments);
        }
        within.push([&observed, &again].map(|sums| sums.within(kind, is_binary)));
        between.push([&observed, &again].map(|sums| sums.units.shape()));
    }
    let found = [
        verdict(["within", "check_within", "the rows within the units"], WITHIN, &within),
        verdict(["between", "check_between", "the differences between the units"], BETWEEN, &between),
    ];
    found.into_iter().flatten().collect()
}

/// Each draw has the statistics of the data, and those of a replicate.
fn verdict<const N: usize>(
    [name, table_name, subject]: [&'static str; 3],
    names: [&'static str; N],
    draws: &[[[f64; N]; 2]],
) -> Option<Check> {
    let of_statistic = |(place, name): (usize, &'static str)| {
        let pairs = draws.iter().map(|draw| draw.map(|statistics: [f64; N]| statistics[place]));
        let pairs: Vec<[f64; 2]> = pairs.filter(|pair| pair.iter().all(|value| value.is_finite())).collect();
        let beyond = [[0, 1], [1, 0]].map(|[low, high]| pairs.iter().filter(|pair| pair[low] <= pair[high]).count());
        let p = (2.0 * (beyond[0].min(beyond[1]) + 1) as f64 / (pairs.len() + 1) as f64).min(1.0);
        let interval = |side: usize| Interval::of(pairs.iter().map(|pair| pair[side]));
        (2 * pairs.len() > DRAWS).then(|| (name, interval(0).median, interval(1), p, p <= 2.0 / DRAWS as f64))
    };
    let rows: Vec<(&str, _, _, _, _)> = names.into_iter().enumerate().filter_map(of_statistic).collect();
    let flagged: Vec<String> = (rows.iter().filter(|row| row.4))
        .map(|(name, observed, expected, ..)| {
            format!("{name} {} against {}", number(*observed), number(expected.median))
        })
        .collect();
    let finding = match flagged.len() {
        0 => format!("The model reproduces {subject}."),
        _ => format!("The model does not reproduce {subject}: {}.", list(flagged.iter().cloned())),
    };
    let table = Table::default()
        .with_text("statistic", rows.iter().map(|row| row.0))
        .with_numbers("observed", rows.iter().map(|row| row.1))
        .with_numbers("expected", rows.iter().map(|row| row.2.median))
        .with_numbers("lower", rows.iter().map(|row| row.2.lower))
        .with_numbers("upper", rows.iter().map(|row| row.2.upper))
        .with_numbers("p", rows.iter().map(|row| row.3))
        .with_counts("flagged", rows.iter().map(|row| row.4.into()));
    (!rows.is_empty()).then(|| Check { name, flagged: flagged.len(), finding, tables: vec![(table_name, table)] })
}
