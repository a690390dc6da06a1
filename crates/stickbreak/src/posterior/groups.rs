//! Each group's population, and the differences between groups.

use super::interval::Interval;
use crate::Record;
use crate::numerics::normal;
use crate::population::{Atom, law};
use crate::record::{PERCENTILES, in_group};
use crate::table::Table;

/// With more groups than this, each is set against the first alone.
const MOST_PAIRED: usize = 12;
/// The draws behind shares and chances, which are not variables.
const DRAWS: usize = 1_000;

/// A name and its draws.
type Statistic = (String, Vec<f64>);

/// One table for each group, one under another, with a column `group` in front. Without groups, just the one table.
pub fn stacked(fit: &Record, of_group: impl Fn(usize) -> Table) -> Table {
    let Some(groups) = &fit.data().structure.groups else { return of_group(0) };
    let labelled = |(group, name): (usize, &String)| {
        let table = of_group(group);
        let names = table.columns().iter().map(|(name, _)| name.as_str());
        Table::default().with_text("group", vec![name; table.rows()]).with_columns_of(&table, names)
    };
    Table::stack(&groups.levels.iter().enumerate().map(labelled).collect::<Vec<_>>())
}

/// The name and the draws of each statistic of one group. There is a share above each cut.
fn statistics(fit: &Record, group: usize, cuts: &[f64]) -> Vec<Statistic> {
    let names = ["mean".into(), "sd".into()].into_iter().chain(PERCENTILES.map(|percent| format!("q{percent}")));
    let level = fit.groups().nth(group).flatten();
    let variable = |name: String| Some((name.clone(), fit.draws_of(&in_group(&format!("population_{name}"), level))?));
    let share = |&cut: &f64| {
        let draws =
            fit.some_draws(DRAWS).map(|(_, populations)| (1.0 - law::cdf(&populations[group].atoms, cut)).max(0.0));
        (format!("share_above_{}", fit.transform().cut(cut)), draws.collect())
    };
    names.filter_map(variable).chain(cuts.iter().map(share)).collect()
}

/// One row per group: `group, units`, each statistic's posterior median with `_lower` and `_upper`, and the
/// interval for a new unit as `prediction_lower` and `prediction_upper`.
pub fn table(fit: &Record, cuts: &[f64]) -> Option<Table> {
    let names = &fit.data().structure.groups.as_ref()?.levels;
    let summarise = |group| {
        statistics(fit, group, cuts).into_iter().map(|(name, draws)| (name, Interval::at(fit.level(), draws))).collect()
    };
    let rows: Vec<Vec<_>> = (0..names.len()).map(summarise).collect();
    let mut table = Table::default().with_text("group", names).with_counts("units", fit.data().group_sizes());
    for (place, (name, _)) in rows[0].iter().enumerate() {
        table = table
            .with_numbers(name, rows.iter().map(|row| row[place].1.median))
            .with_numbers(format!("{name}_lower"), rows.iter().map(|row| row[place].1.lower))
            .with_numbers(format!("{name}_upper"), rows.iter().map(|row| row[place].1.upper));
    }
    let predictions: Vec<_> = (0..names.len())
        .map(|group| law::quantiles(&super::shape::predictive(fit, Some(group), DRAWS), fit.level().ends()))
        .collect();
    let ends = |side: usize| predictions.iter().map(move |ends| ends[side]);
    Some(table.with_numbers("prediction_lower", ends(0)).with_numbers("prediction_upper", ends(1)))
}

/// The chance that a unit from one population lies above a unit from another. A tie counts for half.
fn outscoring(own: &[Atom], other: &[Atom]) -> f64 {
    let of_pair = |a: &Atom, b: &Atom| match (a.mean - b.mean) / (a.variance + b.variance).sqrt() {
        tie if tie.is_nan() => 0.5,
        distance => normal::cdf(distance),
    };
    let pairs = own.iter().flat_map(|a| other.iter().map(move |b| (a.weight * b.weight, a, b)));
    pairs.filter(|pair| pair.0 > 1e-7).map(|(weight, a, b)| weight * of_pair(a, b)).sum()
}

/// One row per pair of groups and statistic: `group, versus, statistic, mean, sd, lower, upper, p_positive`.
///
/// Each is the group's value less the other's, except `outscores`, whose `p_positive` is its chance of passing a half.
pub fn contrasts(fit: &Record, cuts: &[f64]) -> Option<Table> {
    let names = Some(fit.data().group_names()).filter(|names| names.len() > 1)?;
    let each: Vec<_> = (0..names.len()).map(|group| statistics(fit, group, cuts)).collect();
    let references = 0..if names.len() > MOST_PAIRED { 1 } else { names.len() };
    let of_pair = |(group, versus): (usize, usize)| {
        let difference = |(own, other): (&Statistic, &Statistic)| {
            own.1.iter().zip(&other.1).map(|(own, other)| own - other).collect()
        };
        let mut rows: Vec<Vec<f64>> = each[group].iter().zip(&each[versus]).map(difference).collect();
        let chances = fit.some_draws(DRAWS).map(|(_, drawn)| outscoring(&drawn[group].atoms, &drawn[versus].atoms));
        rows.push(chances.collect());
        let table = Table::default()
            .with_text("group", vec![&names[group]; rows.len()])
            .with_text("versus", vec![&names[versus]; rows.len()])
            .with_text("statistic", each[group].iter().map(|(name, _)| name.as_str()).chain(["outscores"]))
            .with_posteriors_at(fit.level(), &rows);
        let evens = (0..rows.len()).map(|row| if row + 1 == rows.len() { 0.5 } else { 0.0 });
        let above = |(draws, even): (&Vec<f64>, f64)| {
            draws.iter().filter(|&&draw| draw > even).count() as f64 / draws.len() as f64
        };
        table.keeping(|name| name != "p_positive").with_numbers("p_positive", rows.iter().zip(evens).map(above))
    };
    let pairs = references.flat_map(|versus| (versus + 1..names.len()).map(move |group| (group, versus)));
    Some(Table::stack(&pairs.map(of_pair).collect::<Vec<_>>()))
}
