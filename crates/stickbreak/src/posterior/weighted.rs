//! Statistics of a surveyed population, from plausible values and sampling weights.
//!
//! Weights stay out of the likelihood. Replicate weights give the sampling error, the plausible values the measurement
//! error, and Rubin's (1987) rules join the two.

use rayon::prelude::*;

use crate::data::Dataset;
use crate::record::PERCENTILES;
use crate::table::Table;

/// Without replicate weights, the people are dealt into this many sets, which a jackknife leaves out in turn.
const JACKKNIFE_SETS: usize = 100;
/// The density at a quantile is taken between the quantiles this far on either side.
const BANDWIDTH: f64 = 0.05;
const BINS: usize = 48;

/// A survey's weights.
#[derive(Debug, Clone, PartialEq)]
pub struct Sampling {
    /// For each unit its weight, and then its replicate weights.
    pub weights: Vec<f64>,
    /// The replicates.
    pub replicates: usize,
    /// What turns the replicates' sum of squares about the full estimate into a variance.
    pub factor: f64,
}

impl Sampling {
    fn of(&self, unit: usize) -> &[f64] {
        &self.weights[unit * (self.replicates + 1)..][..self.replicates + 1]
    }

    /// The same with replicates that treat the units as sampled one by one.
    fn with_jackknife(&self) -> Self {
        let replicates = JACKKNIFE_SETS.min(self.weights.len());
        let of_unit = |(unit, &weight): (usize, &f64)| {
            (0..=replicates).map(move |set| if set == 1 + unit % replicates { 0.0 } else { weight })
        };
        let weights = self.weights.iter().enumerate().flat_map(of_unit).collect();
        Self { weights, replicates, factor: 1.0 - 1.0 / replicates as f64 }
    }
}

/// The quantile of sorted values with their weights.
fn quantile(sorted: &[(f64, &[f64])], level: f64) -> f64 {
    let mut left = level * sorted.iter().map(|(_, weights)| weights[0]).sum::<f64>();
    let reached = sorted.iter().find(|(_, weights)| {
        left -= weights[0];
        left <= 0.0
    });
    reached.unwrap_or(&sorted[sorted.len() - 1]).0
}

/// Each statistic of one set of values, under the full weights and then under each replicate.
///
/// A jackknife of a quantile does not settle, so its replicates come from the share below it (Woodruff 1952).
fn statistics(mut sorted: Vec<(f64, &[f64])>, cuts: &[f64]) -> Vec<Vec<f64>> {
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total = |part: &[(f64, &[f64])], term: &dyn Fn(f64) -> f64| {
        let mut sums = vec![0.0; sorted[0].1.len()];
        for (term, weights) in part.iter().map(|&(value, weights)| (term(value), weights)) {
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * term);
        }
        sums
    };
    let (sizes, origin) = (total(&sorted, &|_| 1.0), sorted[sorted.len() / 2].0);
    let average = |part: &[(f64, &[f64])], term: &dyn Fn(f64) -> f64| {
        total(part, term).iter().zip(&sizes).map(|(sum, size)| sum / size).collect::<Vec<_>>()
    };
    let below = |place: f64| average(&sorted[..sorted.partition_point(|entry| entry.0 <= place)], &|_| 1.0);
    let [means, squares] = [1, 2].map(|power| average(&sorted, &|value| (value - origin).powi(power)));
    let sds = means.iter().zip(squares).map(|(mean, square)| (square - mean * mean).max(0.0).sqrt()).collect();
    let mut found = vec![means.iter().map(|mean| origin + mean).collect(), sds];
    for level in PERCENTILES.map(|percent| f64::from(percent) / 100.0) {
        let [low, middle, high] = [-BANDWIDTH, 0.0, BANDWIDTH].map(|step| quantile(&sorted, level + step));
        let shares = below(middle);
        found
            .push(shares.iter().map(|share| middle - (share - shares[0]) * (high - low) / (2.0 * BANDWIDTH)).collect());
    }
    found.extend(cuts.iter().map(|&cut| below(cut).iter().map(|share| 1.0 - share).collect()));
    found
}

/// The estimate and its standard error, from a statistic's replicates under each set of plausible values.
fn pooled(by_set: &[Vec<f64>], factor: f64) -> [f64; 2] {
    let sets = by_set.len() as f64;
    let estimate = by_set.iter().map(|values| values[0]).sum::<f64>() / sets;
    // A replicate that leaves a small group empty says nothing of it.
    let squares = |values: &Vec<f64>| {
        values.iter().filter(|value| !value.is_nan()).map(|value| (value - values[0]).powi(2)).sum::<f64>()
    };
    let between = by_set.iter().map(|values| (values[0] - estimate).powi(2)).sum::<f64>() / (sets - 1.0);
    [estimate, (factor * by_set.iter().map(squares).sum::<f64>() / sets + (1.0 + 1.0 / sets) * between).sqrt()]
}

/// `group, statistic, estimate, se`: for `all`, for each group, and for each later group less the first, as `B - A`.
///
/// There must be at least two sets of plausible values.
pub fn table(data: &Dataset, sampling: &Sampling, plausible: &[&[f64]], cuts: &[f64]) -> Table {
    let jackknife = (sampling.replicates == 0).then(|| sampling.with_jackknife());
    let (sampling, levels) = (jackknife.as_ref().unwrap_or(sampling), data.group_names());
    let of_units = |units: Vec<usize>| {
        let of_set =
            |values: &&[f64]| statistics(units.iter().map(|&unit| (values[unit], sampling.of(unit))).collect(), cuts);
        plausible.par_iter().map(of_set).collect::<Vec<_>>()
    };
    let mut found = vec![("all".to_owned(), of_units((0..data.units()).collect()))];
    found.extend(levels.iter().cloned().zip(data.group_members().into_iter().map(of_units)));
    for group in 1..levels.len() {
        let (mut difference, first) = (found[1 + group].1.clone(), &found[1].1);
        difference
            .iter_mut()
            .flatten()
            .flatten()
            .zip(first.iter().flatten().flatten())
            .for_each(|(own, first)| *own -= first);
        found.push((format!("{} - {}", levels[group], levels[0]), difference));
    }
    let names = ["mean".into(), "sd".into()].into_iter().chain(PERCENTILES.map(|percent| format!("q{percent}")));
    let names: Vec<String> = names.chain(cuts.iter().map(|cut| format!("share_above_{cut}"))).collect();
    let of_statistic = |sets: &[Vec<Vec<f64>>], place: usize| {
        pooled(&sets.iter().map(|set| set[place].clone()).collect::<Vec<_>>(), sampling.factor)
    };
    let rows: Vec<_> =
        found.iter().flat_map(|(_, sets)| (0..names.len()).map(|place| of_statistic(sets, place))).collect();
    Table::default()
        .with_text("group", found.iter().flat_map(|(group, _)| vec![group; names.len()]))
        .with_text("statistic", found.iter().flat_map(|_| &names))
        .with_numbers("estimate", rows.iter().map(|row| row[0]))
        .with_numbers("se", rows.iter().map(|row| row[1]))
}

/// The density of all the plausible values in even bins: `theta, weighted, unweighted`.
pub fn density(sampling: &Sampling, plausible: &[&[f64]]) -> Table {
    let mut sorted: Vec<_> = plausible[0].iter().enumerate().map(|(unit, &value)| (value, sampling.of(unit))).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let [low, high] = [0.001, 0.999].map(|level| quantile(&sorted, level));
    let (width, total) = ((high - low) / BINS as f64, sorted.iter().map(|entry| entry.1[0]).sum::<f64>());
    let mut heights = [[0.0; 2]; BINS];
    for (unit, value) in
        plausible.iter().flat_map(|values| values.iter().enumerate()).filter(|(_, value)| (low..high).contains(value))
    {
        let [weighted, unweighted] = &mut heights[(((value - low) / width) as usize).min(BINS - 1)];
        *weighted += sampling.of(unit)[0] / total / (width * plausible.len() as f64);
        *unweighted += 1.0 / sorted.len() as f64 / (width * plausible.len() as f64);
    }
    Table::default()
        .with_numbers("theta", (0..BINS).map(|bin| low + width * (bin as f64 + 0.5)))
        .with_numbers("weighted", heights.map(|pair| pair[0]))
        .with_numbers("unweighted", heights.map(|pair| pair[1]))
}
