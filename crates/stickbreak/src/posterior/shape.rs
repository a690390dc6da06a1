//! The population as a reader wants it: its density, its centre and spread, and where a new unit will fall.

use serde::Serialize;

use crate::Fit;
use crate::data::Observations;
use crate::numerics::vector::{Block, flat, pack};
use crate::options::{Family, UnitOptions};
use crate::population::{Atom, law};
use crate::posterior::diagnostics::quantile;
use crate::sampler::DataScale;
use crate::table::Table;

/// Below this informativeness index, the prior does most of the work in the shape of the population.
pub const LOW_INFORMATIVENESS: f64 = 0.3;

/// A posterior mean, median and central 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The mean.
    pub mean: f64,
    /// The median.
    pub median: f64,
    /// The 2.5% point.
    pub lower: f64,
    /// The 97.5% point.
    pub upper: f64,
}

impl Interval {
    /// Summarises draws, of which there must be at least one.
    pub fn of(draws: impl IntoIterator<Item = f64>) -> Self {
        let mut draws: Vec<_> = draws.into_iter().collect();
        let levels = [0.025, 0.5, 0.975];
        // Only the two draws around each level need to be in their sorted places.
        let places = levels.map(|level| ((draws.len() - 1) as f64 * level) as usize);
        let mut placed = 0;
        for place in places.into_iter().flat_map(|place| [place, place + 1]) {
            if (placed..draws.len()).contains(&place) {
                draws[placed..].select_nth_unstable_by(place - placed, f64::total_cmp);
                placed = place + 1;
            }
        }
        let [lower, median, upper] = levels.map(|level| quantile(&draws, level));
        Self { mean: draws.iter().sum::<f64>() / draws.len() as f64, median, lower, upper }
    }
}

/// What is usually reported of a population.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct PopulationFindings {
    /// The mean of the latent values.
    pub centre: Interval,
    /// Their standard deviation.
    pub spread: Interval,
    /// The central 95% interval for the latent value of a new unit.
    pub prediction: [f64; 2],
    /// The threshold of `share_above`.
    pub cut: f64,
    /// The share of the population above the threshold.
    pub share_above: Interval,
    /// For effects: the population's variance over itself plus the geometric mean of the sampling variances.
    pub informativeness: Option<Interval>,
}

impl PopulationFindings {
    /// Whether the median informativeness is so low that the prior is doing the work.
    pub fn prior_does_the_work(&self) -> bool {
        self.informativeness.is_some_and(|index| index.median < LOW_INFORMATIVENESS)
    }
}

impl Fit {
    /// Up to `most` draws of the population, evenly spread.
    fn populations(&self, most: usize) -> Vec<&[Atom]> {
        let all = self.chains.iter().flat_map(|chain| &chain.populations);
        all.clone().step_by(all.count().div_ceil(most).max(1)).map(|draw| draw.atoms.as_slice()).collect()
    }

    /// The law of a new unit's latent value, as the atoms of up to `most` draws together.
    pub fn predictive(&self, most: usize) -> Vec<Atom> {
        let populations = self.populations(most);
        let atoms = populations.iter().copied().flatten().filter(|atom| atom.weight > 1e-5);
        atoms.map(|atom| Atom { weight: atom.weight / populations.len() as f64, ..*atom }).collect()
    }

    /// The centre, the spread and the rest. The fit must have draws.
    pub fn population_findings(&self, options: &UnitOptions) -> PopulationFindings {
        let cut = options.cut.unwrap_or(0.0);
        let draws = |name| self.draws_of(name).unwrap_or_default();
        let is_effects = !matches!(self.data.observations, Observations::Values(_));
        let noise = DataScale::of(&self.data.observations).filter(|_| is_effects).map(|scale| scale.noise);
        let predictive = self.predictive(2_000);
        PopulationFindings {
            centre: Interval::of(draws("population_mean")),
            spread: Interval::of(draws("population_sd")),
            prediction: law::quantiles(&predictive, [0.025, 0.975]),
            cut,
            share_above: Interval::of(
                self.populations(4_000).into_iter().map(|atoms| (1.0 - law::cdf(atoms, cut)).max(0.0)),
            ),
            informativeness: noise
                .map(|noise| Interval::of(draws("population_sd").iter().map(|sd| sd * sd / (sd * sd + noise)))),
        }
    }

    /// The population's density with a pointwise 95% band, over all but 0.1% of it. The fit must have draws.
    ///
    /// Point masses have no density, so under `dp` each row is the mass in a bin over the bin's width.
    pub fn density_table(&self) -> Table {
        let has_point_masses = self.options.population.population == Family::Dp;
        let points = if has_point_masses { 61 } else { 256 };
        let predictive = self.predictive(500);
        let [low, high] = law::quantiles(&predictive, [0.0005, 0.9995]);
        let step = if high > low { (high - low) / (points - 1) as f64 } else { 1.0 };
        let places: Vec<_> = (0..points).map(|point| low + step * point as f64).collect();
        let nodes = pack(&places, high);
        // Where heterogeneity may be nil, some draws are spikes, which would make the average jagged.
        let narrowest = (0.5 * step).max(0.3 * self.summary("population_mean").map_or(0.0, |centre| centre.sd)).powi(2);
        let widened = |atom: &Atom| Atom { variance: atom.variance.max(narrowest), ..*atom };
        let curve = |atoms: &[Atom]| -> Vec<Block> {
            let in_bin =
                |place: &f64| (law::cdf(atoms, place + 0.5 * step) - law::cdf(atoms, place - 0.5 * step)) / step;
            if has_point_masses {
                pack(&places.iter().map(in_bin).collect::<Vec<_>>(), 0.0)
            } else {
                law::densities(&atoms.iter().map(widened).collect::<Vec<_>>(), &nodes)
            }
        };
        let curves: Vec<_> = self.populations(800).into_iter().map(curve).collect();
        let band: Vec<_> =
            (0..points).map(|point| Interval::of(curves.iter().map(|curve| flat(curve)[point]))).collect();
        Table::default()
            .with_numbers("theta", places)
            .with_numbers("mean", band.iter().map(|interval| interval.mean))
            .with_numbers("lower", band.iter().map(|interval| interval.lower))
            .with_numbers("upper", band.iter().map(|interval| interval.upper))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_has_the_quantiles_of_the_sorted_draws() {
        for length in 1..130 {
            let mut draws: Vec<_> = (0..length).map(|draw| f64::from(draw * draw).sin()).collect();
            let found = Interval::of(draws.clone());
            draws.sort_by(f64::total_cmp);
            assert_eq!([found.lower, found.median, found.upper], [0.025, 0.5, 0.975].map(|p| quantile(&draws, p)));
        }
    }
}
