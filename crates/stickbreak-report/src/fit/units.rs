//! Each unit's estimate and interval, and how the three estimators differ.

use stickbreak::table::Table;
use stickbreak::words::{capitalised, count};

use super::population::{visible, window};
use super::{FitReport, column, effects, forest, histogram, thinned};
use crate::figure::{Side, colour};
use crate::{Axis, Block, Figure, Layer};

/// Units that a forest plot names. More get a caterpillar plot.
const MOST_NAMED: usize = 100;
const CATERPILLAR_LEGS: usize = 100;
const SHRINKAGE_LINES: usize = 50;
/// Effects that the page lists in a table.
const MOST_LISTED: usize = 600;

const ESTIMATORS: [(&str, &str); 3] = [("pm", "Posterior mean"), ("cb", "Constrained Bayes"), ("gr", "Triple goal")];

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    if report.is_sample() {
        return Vec::new();
    }
    let (table, terms) = (&report.units.table, report.terms());
    let mut order: Vec<(f64, usize)> = column(table, "pm").into_iter().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let sample = |most| table.at_rows(&thinned(order.len(), most).map(|place| order[place].1).collect::<Vec<_>>());
    let is_effects = table.column("estimate").is_some();

    let mut blocks = vec![Block::Text(format!(
        "There are three estimates for each {unit}, because no one set of numbers serves every goal. Use the posterior \
         mean (pm) to speak of one {unit}: it has the least squared error, but the set of them is too narrow. Use the \
         triple-goal estimate (gr) to speak of the distribution, such as the share above a cut. Constrained Bayes (cb) \
         stretches the posterior means until their variance is right.",
        unit = terms.unit
    ))];
    let is_forest = is_effects && order.len() <= MOST_NAMED;
    blocks.push(if is_forest { forest::figure(report) } else { caterpillar(report, &sample(CATERPILLAR_LEGS)) }.into());
    blocks.extend(effects::blocks(report));
    blocks.extend([shrinkage(report, &sample(SHRINKAGE_LINES)), estimators(report)].map(Block::from));
    if is_effects && order.len() <= MOST_LISTED {
        let names = ["id", "estimate", "se", "pm", "sd", "lower", "upper", "cb", "gr", "rank", "shrinkage", "p_above"];
        let names = names.into_iter().chain(["p_top", "p_bottom"]);
        let caption = format!(
            "Each unit's own estimate and its posterior, as the {}. p_above is its chance that the {} exceeds {}, and \
             p_top and p_bottom of being among the highest and the lowest {}%",
            terms.theta,
            report.fit.natural_name(),
            report.fit.transform().cut(report.population.cut),
            report.options.top.unwrap_or(10.0)
        );
        blocks.push(Block::Table(caption, table.select(names)));
    }
    blocks
}

/// Says so if a figure shows only some of the units.
fn sampling_note(report: &FitReport, sample: &Table) -> String {
    match sample.rows() < report.fit.data().units() {
        true => {
            format!(" Of the {}, {} are shown, evenly spaced in rank.", report.counted_units(), count(sample.rows()))
        }
        false => String::new(),
    }
}

fn caterpillar(report: &FitReport, sorted: &Table) -> Figure {
    let units = report.fit.data().units();
    let percentiles = thinned(units, sorted.rows()).map(|place| 100.0 * (place as f64 + 0.5) / units as f64);
    let data = sorted.select(["id", "pm", "lower", "upper"]).with_numbers("percentile", percentiles);
    let axis = Axis::new(capitalised(report.fit.natural_name())).rule(report.population.centre.median);
    let figure = Figure::new("caterpillar", format!("The {} in order", report.terms().units), data)
        .caption(format!(
            "Posterior means with {} intervals. The level line is the centre of the population.{}",
            report.fit.level(),
            sampling_note(report, sorted)
        ))
        .axes("Percentile of the posterior mean", axis)
        .layer(Layer::intervals(["percentile", "lower"], ["percentile", "upper"]).opacity(0.4))
        .layer(Layer::points("percentile", "pm").size(4.0));
    report.natural(figure, Side::Y)
}

/// The columns of the units' table that estimate theta, each with its name.
fn estimates(table: &Table) -> Vec<(&'static str, &'static str)> {
    [("estimate", "Own estimate")]
        .into_iter()
        .chain(ESTIMATORS)
        .filter(|(name, _)| table.column(name).is_some())
        .collect()
}

fn shrinkage(report: &FitReport, sorted: &Table) -> Figure {
    let kinds = estimates(sorted);
    let columns: Vec<_> = kinds.iter().map(|(name, _)| column(sorted, name)).collect();
    let cells = (0..sorted.rows()).flat_map(|unit| (0..kinds.len()).map(move |kind| (unit, kind)));
    let data = sorted
        .select(["id"])
        .at_rows(&cells.clone().map(|(unit, _)| unit).collect::<Vec<_>>())
        .with_counts("line", cells.clone().map(|(unit, _)| unit + 1))
        .with_text("estimator", cells.clone().map(|(_, kind)| kinds[kind].0))
        .with_counts("position", cells.clone().map(|(_, kind)| kind + 1))
        .with_numbers("theta", cells.map(|(unit, kind)| columns[kind][unit]));
    let figure = Figure::new("shrinkage", "Shrinkage", data)
        .caption(format!(
            "Each line follows one {}. Posterior means are drawn towards the bulk of the population, the more so the \
             less the data say; the other two estimators undo part of that.{}",
            report.terms().unit,
            sampling_note(report, sorted)
        ))
        .axes(Axis::named(kinds.iter().map(|(_, name)| *name)), Axis::new(capitalised(report.fit.natural_name())))
        .layer(Layer::line("position", "theta").group("line").size(1.0).opacity(0.45))
        .layer(Layer::points("position", "theta").size(4.0).opacity(0.7));
    report.natural(figure, Side::Y)
}

fn estimators(report: &FitReport) -> Figure {
    let (table, [low, high]) = (&report.units.table, window(report.density));
    let bins = (3.0 * (table.rows() as f64).cbrt()).clamp(12.0, 30.0) as usize;
    let width = (high - low) / bins as f64;
    let shown = visible(report.density);
    let curve = report
        .density
        .select(["theta", "mean"])
        .at_rows(&thinned(shown.len(), 90).map(|place| shown[place]).collect::<Vec<_>>());
    let panel = |(name, title): (&str, &str)| {
        let both = Table::stack(&[histogram(&column(table, name), low, width, bins), curve.clone()]);
        let titles = vec![title; both.rows()];
        both.with_text("estimator", titles)
    };
    Figure::new(
        "estimators",
        "The estimates as a distribution",
        Table::stack(&estimates(table).into_iter().map(panel).collect::<Vec<_>>()),
    )
    .caption(format!(
        "Each set of estimates beside the population. The triple-goal estimates are built to follow the \
             distribution of these {}.",
        report.terms().units
    ))
    .axes(Axis::new(report.theta_label()), "Density")
    .layer(Layer::bars("theta", "histogram", 0.92 * width).colour(colour::MUTED).label("Estimates"))
    .layer(Layer::line("theta", "mean").size(1.6).label("Population"))
    .panels("estimator")
}
