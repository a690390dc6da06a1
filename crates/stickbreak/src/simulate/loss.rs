//! How far a set of estimates lies from the truth. Both must be on one scale.

use crate::diagnostics::quantile;

/// The estimates that are judged.
pub const ESTIMATORS: [&str; 3] = ["pm", "cb", "gr"];
/// The names of the losses, in the order in which [`losses`] gives them.
pub const LOSSES: [&str; 5] = ["squared_error", "rank_error", "ks", "quantile_error", "tail_error"];

/// The share of the sorted values that are at most `x`.
fn at_most(sorted: &[f64], x: f64) -> f64 {
    sorted.partition_point(|&value| value <= x) as f64 / sorted.len() as f64
}

/// The percentile of one of the sorted values. Ties share their mean.
fn percentile(sorted: &[f64], x: f64) -> f64 {
    at_most(sorted, x).midpoint(sorted.partition_point(|&value| value < x) as f64 / sorted.len() as f64)
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The losses of one estimate per unit, of which there must be at least one:
///
/// 1. the mean squared error;
/// 2. the mean squared error of the percentile ranks;
/// 3. the Kolmogorov-Smirnov distance between the two sets' distribution functions;
/// 4. the mean squared error of the 10, 25, 50, 75 and 90% quantiles;
/// 5. the mean absolute error of the shares that lie beyond the truth's 10% and 90% quantiles.
pub fn losses(estimates: &[f64], truth: &[f64]) -> [f64; 5] {
    let [found, real] = [estimates, truth].map(|values| {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        sorted
    });
    let pairs = || estimates.iter().zip(truth);
    let gap = |x: f64| (at_most(&found, x) - at_most(&real, x)).abs();
    [
        mean(pairs().map(|(estimate, truth)| (estimate - truth).powi(2))),
        mean(pairs().map(|(&estimate, &truth)| (percentile(&found, estimate) - percentile(&real, truth)).powi(2))),
        found.iter().chain(&real).map(|&x| gap(x)).fold(0.0, f64::max),
        mean(
            [0.1, 0.25, 0.5, 0.75, 0.9]
                .into_iter()
                .map(|level| (quantile(&found, level) - quantile(&real, level)).powi(2)),
        ),
        mean([0.1, 0.9].into_iter().map(|level| gap(quantile(&real, level)))),
    ]
}
