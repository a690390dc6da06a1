//! The spread and the shape of the observed values, beside those of new units with the same precisions.

use super::verdict::{Check, list};
use crate::Record;
use crate::data::laws::Law;
use crate::data::{Dataset, Patterns};
use crate::diagnostics::quantile;
use crate::measurement::Draw;
use crate::numerics::random::{self, Random};
use crate::table::Table;
use crate::words::number;

/// Replicates, one per draw. A statistic outside all of them has a two-sided p-value of 1 in 200.
const DRAWS: usize = 400;
/// A replicate has about this many rows at most, from units that are evenly spaced among the sorted ones.
const MOST_ROWS: usize = 1_000;

const NAMES: [&str; 4] = ["standard deviation", "interquartile range", "skewness", "Cochran's Q"];

/// The statistics of [`NAMES`], from rough estimates and their variances. Q is NaN for exact values.
fn statistics(rough: &[[f64; 2]], values: &mut Vec<f64>) -> [f64; 4] {
    values.clear();
    values.extend(rough.iter().map(|[estimate, _]| estimate));
    let units = values.len() as f64;
    let mean = values.iter().sum::<f64>() / units;
    let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (units - 1.0)).sqrt();
    let skewness = values.iter().map(|value| ((value - mean) / sd).powi(3)).sum::<f64>() / units;
    let outer = values.len() / 4;
    let [lower, upper] =
        [outer, values.len() - 1 - outer].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
    let weighted =
        |of: &dyn Fn(f64) -> f64| rough.iter().map(|[estimate, noise]| of(estimate - mean) / noise).sum::<f64>();
    let pooled = weighted(&|x| x) / weighted(&|_| 1.0);
    [sd, upper - lower, skewness, weighted(&|x| (x - pooled).powi(2))]
}

/// Appends the rough estimates of a new unit from the population, observed as precisely as this one.
fn replicate(fit: &Record, law: &dyn Law, unit: usize, draw: &Draw, rough: &mut Vec<[f64; 2]>, random: &mut Random) {
    let (data, parameters) = (fit.data(), &draw.parameters);
    let atoms = draw.populations[data.group_of(unit)];
    let atom = atoms[random::pick(atoms.iter().map(|atom| atom.weight), 1.0, random).unwrap_or(0)];
    let value = atom.mean + atom.variance.sqrt() * random::normal(random);
    data.each_row(unit, |row| {
        let mut predictor =
            value + data.offset_of(row) + fit.model().offset(data.covariates_of(row), &parameters.coefficients);
        if parameters.residual_sd > 0.0 {
            predictor += parameters.residual_sd * random::normal(random);
        }
        let (mut numbers, width) = ([0.0; 4], law.width());
        numbers[..width].copy_from_slice(data.observations.row(row));
        law.replicate(&mut numbers[..width], predictor, random);
        rough.push(less_offset(data, row, law.rough(&numbers[..width])));
    });
}

fn observed_rough(data: &Dataset, law: &dyn Law, units: impl Iterator<Item = usize>) -> Vec<[f64; 2]> {
    let mut rough = Vec::new();
    let of_row = |row: usize| less_offset(data, row, law.rough(data.observations.row(row)));
    units.for_each(|unit| data.each_row(unit, |row| rough.push(of_row(row))));
    rough
}

fn less_offset(data: &Dataset, row: usize, [estimate, noise]: [f64; 2]) -> [f64; 2] {
    [estimate - data.offset_of(row), noise]
}

pub(super) fn check(fit: &Record, random: &mut Random) -> Check {
    let (data, patterns) = (fit.data(), Patterns::identical(fit.data()));
    let law = data.kind().law().expect("a test has checks of its own");
    let stride = data.observations.rows().div_ceil(MOST_ROWS).min(data.units().div_ceil(20));
    let units: Vec<usize> = patterns.sorted_units().skip(stride / 2).step_by(stride).collect();
    let (mut rough, mut buffer) = (observed_rough(data, law, units.iter().copied()), Vec::new());
    let mut observed = statistics(&rough, &mut buffer);
    // Q is a sum over all the rows, so that of a replicate is scaled up as the sampled rows' own would have to be.
    let whole = statistics(&observed_rough(data, law, patterns.sorted_units()), &mut buffer)[3];
    let factors = [1.0, 1.0, 1.0, if observed[3] > 0.0 { whole / observed[3] } else { 1.0 }];
    observed[3] *= factors[3];
    let (mut replicates, draws) = ([const { Vec::new() }; NAMES.len()], fit.thinned(DRAWS));
    for draw in draws.iter().cycle().take(DRAWS) {
        rough.clear();
        units.iter().for_each(|&unit| replicate(fit, law, unit, draw, &mut rough, random));
        let found = replicates.iter_mut().zip(statistics(&rough, &mut buffer)).zip(factors);
        found
            .filter(|((_, value), _)| value.is_finite())
            .for_each(|((values, value), factor)| values.push(factor * value));
    }
    replicates.iter_mut().for_each(|values| values.sort_by(f64::total_cmp));

    let rows: Vec<usize> =
        (0..NAMES.len()).filter(|&row| observed[row].is_finite() && !replicates[row].is_empty()).collect();
    let p = |&row: &usize| {
        let (values, observed) = (&replicates[row], observed[row]);
        let beyond =
            values.partition_point(|&x| x <= observed).min(values.len() - values.partition_point(|&x| x < observed));
        (2.0 * (beyond + 1) as f64 / (values.len() + 1) as f64).min(1.0)
    };
    let is_flagged = |row: &usize| p(row) <= 2.0 / DRAWS as f64;
    let flagged: Vec<usize> = rows.iter().copied().filter(is_flagged).collect();
    let point = |chance: f64| rows.iter().map(|&row| quantile(&replicates[row], chance)).collect::<Vec<_>>();
    let describe = |&row: &usize| {
        format!("{} {} against {}", NAMES[row], number(observed[row]), number(quantile(&replicates[row], 0.5)))
    };
    let finding = match flagged.len() {
        0 => "The model reproduces the spread and the skew of the observed values.".into(),
        _ => format!(
            "The observed values differ from those that the model expects: {}.",
            list(flagged.iter().map(describe))
        ),
    };
    let table = Table::default()
        .with_text("statistic", rows.iter().map(|&row| NAMES[row]))
        .with_numbers("observed", rows.iter().map(|&row| observed[row]))
        .with_numbers("expected", point(0.5))
        .with_numbers("lower", point(0.025))
        .with_numbers("upper", point(0.975))
        .with_numbers("p", rows.iter().map(p))
        .with_counts("flagged", rows.iter().map(|row| is_flagged(row).into()));
    Check { name: "spread", flagged: flagged.len(), finding, tables: vec![("check_spread", table)] }
}
