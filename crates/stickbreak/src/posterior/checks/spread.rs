//! The spread and the shape of the observed values, beside those of new units with the same precisions.

use rand::RngExt;
use rand_distr::Poisson;

use super::{Check, list};
use crate::measurement::Groups;
use crate::measurement::direct::Law;
use crate::numerics::random::{self, Random};
use crate::numerics::special::logistic;
use crate::population::{Atom, PopulationDraw};
use crate::posterior::diagnostics::quantile;
use crate::table::Table;
use crate::words::number;

/// Replicates, one per draw. A statistic outside all of them has a two-sided p-value of 1 in 200.
pub(super) const DRAWS: usize = 400;
/// A replicate has at most this many units, evenly spaced among the sorted observations.
const MOST_UNITS: usize = 1_000;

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

/// A new unit from the population, observed as precisely as one whose second number is `size`.
fn replicate(law: Law, size: f64, atoms: &[Atom], random: &mut Random) -> [f64; 2] {
    let mut level = random::uniform(random);
    let picked = atoms.iter().find(|atom| {
        level -= atom.weight;
        level <= 0.0
    });
    let Atom { mean, variance, .. } = *picked.unwrap_or(&atoms[0]);
    let noise = if law == Law::Normal { size } else { 0.0 };
    let theta = mean + (variance + noise).sqrt() * random::normal(random);
    let first = match law {
        Law::Normal => theta,
        Law::Binomial => random::binomial(random, size as u64, logistic(theta)) as f64,
        Law::Poisson => Poisson::new((size * theta.exp()).min(1e15)).map_or(0.0, |law| random.sample(law)),
    };
    [first, size]
}

pub(super) fn check(
    law: Law,
    pairs: &[[f64; 2]],
    groups: &Groups,
    draws: &[&PopulationDraw],
    random: &mut Random,
) -> Check {
    let sorted =
        groups.examples.iter().zip(&groups.counts).flat_map(|(&unit, &n)| std::iter::repeat_n(pairs[unit], n as usize));
    let stride = pairs.len().div_ceil(MOST_UNITS);
    let units: Vec<[f64; 2]> = sorted.skip(stride / 2).step_by(stride).collect();
    let (mut rough, mut buffer): (Vec<_>, _) = (units.iter().map(|&pair| law.rough(pair)).collect(), Vec::new());
    let observed = statistics(&rough, &mut buffer);
    let mut replicates = [const { Vec::new() }; NAMES.len()];
    for draw in draws {
        for (rough, [_, size]) in rough.iter_mut().zip(&units) {
            *rough = law.rough(replicate(law, *size, &draw.atoms, random));
        }
        let found = replicates.iter_mut().zip(statistics(&rough, &mut buffer));
        found.filter(|(_, value)| value.is_finite()).for_each(|(values, value)| values.push(value));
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
