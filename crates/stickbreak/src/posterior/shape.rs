//! The population as a reader wants it: its centre and spread, and where a new unit will fall.

use std::borrow::Cow;

use serde::Serialize;

use super::heterogeneity::{self, Heterogeneity};
use super::interval::Interval;
use super::{own, regression};
use crate::Record;
use crate::options::UnitOptions;
use crate::population::{Atom, law};
use crate::presentation::Level;

/// Below this informativeness index, the prior does most of the work in the shape of the population.
pub const LOW_INFORMATIVENESS: f64 = 0.3;

/// What is usually reported of a population.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct PopulationFindings {
    /// The level of the intervals.
    pub level: Level,
    /// The mean of the latent values.
    pub centre: Interval,
    /// The chance that it is above zero.
    pub p_positive: f64,
    /// Their median, which a few far units do not move.
    pub median: Interval,
    /// Their standard deviation.
    pub spread: Interval,
    /// The central interval for the latent value of a new unit.
    pub prediction: [f64; 2],
    /// The threshold of `share_above`.
    pub cut: f64,
    /// The share of the population above the threshold.
    pub share_above: Interval,
    /// For effects: the population's variance over itself plus the geometric mean of the sampling variances.
    pub informativeness: Option<Interval>,
    /// For effects: Q and I-squared.
    pub heterogeneity: Option<Heterogeneity>,
    /// The spread of a unit's rows about it, if they have one.
    pub within: Option<Interval>,
    /// The share of the variance between units that the covariates explain, if there are any.
    pub share_explained: Option<Interval>,
}

impl PopulationFindings {
    /// Whether far units pull the centre so far from the median that the two should be given together.
    pub fn has_far_centre(&self) -> bool {
        let (centre, median) = (self.centre, self.median);
        (centre.median - median.median).abs().max(0.25 * (centre.upper - centre.lower)) > median.upper - median.lower
    }

    /// Whether the median informativeness is so low that the prior is doing the work.
    pub fn prior_does_the_work(&self) -> bool {
        self.informativeness.is_some_and(|index| index.median < LOW_INFORMATIVENESS)
    }
}

/// Up to `most` draws of one group's population, or of all the units' together, evenly spread.
pub fn populations(fit: &Record, group: Option<usize>, most: usize) -> Vec<Cow<'_, [Atom]>> {
    let all = fit.all_draws().step_by(fit.lengths().sum::<usize>().div_ceil(most).max(1));
    all.map(|(_, populations)| fit.atoms_of(populations, group)).collect()
}

/// The law of a new unit's latent value at the average covariates, as the atoms of up to `most` draws together.
pub fn predictive(fit: &Record, group: Option<usize>, most: usize) -> Vec<Atom> {
    let populations = populations(fit, group, most);
    let atoms = populations.iter().flat_map(|atoms| atoms.iter()).filter(|atom| atom.weight > 1e-5);
    atoms.map(|atom| Atom { weight: atom.weight / populations.len() as f64, ..*atom }).collect()
}

/// The centre, the spread and the rest, for all the units together. The fit must be finished.
pub fn population_findings(fit: &Record, options: &UnitOptions) -> PopulationFindings {
    let cut = options.cuts(fit)[0];
    let draws = |name| fit.draws_of(name).unwrap_or_default();
    let share_above = |atoms: &Cow<[Atom]>| (1.0 - law::cdf(atoms, cut)).max(0.0);
    let (level, centres) = (fit.level(), draws("population_mean"));
    PopulationFindings {
        level,
        p_positive: centres.iter().filter(|&&centre| centre > 0.0).count() as f64 / centres.len() as f64,
        centre: Interval::at(level, centres),
        median: Interval::at(level, draws("population_q50")),
        spread: Interval::at(level, draws("population_sd")),
        prediction: law::quantiles(&predictive(fit, None, 2_000), level.ends()),
        cut,
        share_above: Interval::at(level, populations(fit, None, 4_000).iter().map(share_above)),
        informativeness: own::typical_noise(fit)
            .map(|noise| Interval::at(level, draws("population_sd").iter().map(|sd| sd * sd / (sd * sd + noise)))),
        heterogeneity: heterogeneity::of(fit),
        within: fit.draws_of("residual_sd").map(|draws| Interval::at(level, draws)),
        share_explained: regression::share_explained(fit),
    }
}
