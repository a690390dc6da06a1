//! The density of the population, and the number of clusters.

use stickbreak::numerics::normal;
use stickbreak::options::Family;
use stickbreak::posterior;
use stickbreak::table::Table;
use stickbreak::words::capitalised;

use super::{FitReport, column, histogram};
use crate::figure::{Side, colour};
use crate::{Axis, Block, Figure, Layer};

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    let clusters = report.fit.summary("clusters").map(|_| clusters(report));
    [density(report)].into_iter().chain(clusters).map(Block::from).collect()
}

/// The normal with the mean and the variance of the estimated density, at the rows of its table.
///
/// That density is blurred by the doubt about the centre. Medians keep a few wild draws from widening the normal.
pub(super) fn best_normal(report: &FitReport) -> Vec<f64> {
    let (centre, spread) = (report.population.centre, report.population.spread);
    let variance = spread.median.powi(2) + ((centre.upper - centre.lower) / (2.0 * 1.96)).powi(2);
    column(report.density, "theta")
        .iter()
        .map(|&theta| normal::ln_density(theta, centre.median, variance).exp())
        .collect()
}

/// The rows of the density table that are worth the width of a figure. Long thin tails are left off.
pub(super) fn visible(density: &Table) -> Vec<usize> {
    let heights = column(density, "mean");
    let floor = 0.004 * heights.iter().copied().fold(0.0, f64::max);
    let first = heights.iter().position(|&height| height >= floor).unwrap_or(0);
    let last = heights.iter().rposition(|&height| height >= floor).unwrap_or(first);
    // One more row on each side gives even a single spike some width.
    (first.saturating_sub(1)..heights.len().min(last + 2)).collect()
}

/// The first and the last value of theta that figures show of the population.
pub(super) fn window(density: &Table) -> [f64; 2] {
    let (thetas, rows) = (column(density, "theta"), visible(density));
    [thetas[rows[0]], thetas[rows[rows.len() - 1]]]
}

/// A histogram of about the usual number of bins, and their width. Rounded values fill whole bins equally.
fn observed(values: &[f64], [low, high]: [f64; 2]) -> (Table, f64) {
    let mut sample: Vec<f64> = values.iter().step_by(values.len().div_ceil(2_000)).copied().collect();
    sample.sort_by(f64::total_cmp);
    sample.dedup();
    let width = (high - low) / (5.0 * (values.len() as f64).cbrt()).min(80.0);
    let grain = sample.windows(2).map(|pair| pair[1] - pair[0]).fold(high - low, f64::min).max(1e-6 * width);
    let width = grain * (width / grain).round().max(1.0);
    let start = sample[0] - 0.5 * grain + width * ((low - sample[0]) / width).floor();
    (histogram(values, start, width, (((high - start) / width).ceil() as usize).min(200)), width)
}

fn density(report: &FitReport) -> Figure {
    let mut data = report.density.clone().with_numbers("normal", best_normal(report)).at_rows(&visible(report.density));
    data = report.natural_heights(&data, &["mean", "lower", "upper", "normal"]);
    let mut layers = Vec::new();
    if report.is_sample() && report.fit.data().structure.covariates.is_none() {
        let (bins, width) = observed(report.fit.data().observations.numbers(), window(report.density));
        data = Table::stack(&[data, bins]);
        layers.push(
            Layer::bars("theta", "histogram", 0.94 * width).colour(colour::MUTED).opacity(0.55).label("Observed"),
        );
    }
    layers.extend([
        Layer::line("theta", "mean").label("Estimate"),
        Layer::band("theta", "lower", "upper").label("95% band"),
    ]);
    let mut caption =
        "The posterior mean of the density, with a band that holds 95% of the draws at each point.".to_owned();
    if report.family() != Family::Normal {
        layers.push(Layer::line("theta", "normal").colour(colour::CONTRAST).size(1.6).dashed().label("Best normal"));
        caption += " The best normal has the same centre and spread.";
    }
    if report.family() == Family::Dp {
        caption += " This population is a set of points, so the curve shows its mass in narrow bins.";
    }
    let figure =
        Figure::new("density", format!("The distribution of {} in the population", report.terms().thetas), data)
            .caption(caption)
            .axes(Axis::new(capitalised(report.fit.natural_name())), Axis::new("Density").rule(0.0))
            .layers(layers);
    report.natural(figure, Side::X)
}

fn clusters(report: &FitReport) -> Figure {
    let table = posterior::tables::clusters(report.fit);
    let [prior, posterior] = ["prior", "posterior"].map(|name| column(&table, name));
    let reach = |chances: &[f64]| {
        let floor = 0.01 * chances.iter().copied().fold(0.0, f64::max);
        chances.iter().rposition(|&chance| chance >= floor).unwrap_or(0)
    };
    let shown: Vec<usize> = (0..table.rows().min(reach(&prior).max(reach(&posterior)) + 2)).collect();
    let beside = |offset: f64| shown.iter().map(move |&row| row as f64 + 1.0 + offset);
    let data = table.at_rows(&shown).with_numbers("k_left", beside(-0.2)).with_numbers("k_right", beside(0.2));
    Figure::new("clusters", "The number of clusters, before and after the data", data)
        .caption(format!(
            "K counts the clusters that the {} occupy, not true subpopulations. The prior integrates over alpha. The \
             total variation between the two is {:.2}, where 0 means that the data changed nothing and 1 that they \
             changed everything.",
            report.counted_units(),
            posterior::tables::cluster_total_variation(report.fit, 0)
        ))
        .axes(Axis::new("Clusters, K").whole(), "Probability")
        .layer(Layer::bars("k_left", "prior", 0.4).colour(colour::MUTED).label("Prior"))
        .layer(Layer::bars("k_right", "posterior", 0.4).label("Posterior"))
}
