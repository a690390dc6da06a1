//! One draw of the items and the population, on a grid of abilities.

use crate::diagnostics::quantile;
use crate::measurement::Draw;
use crate::numerics::grid::{Grid, Span};
use crate::numerics::vector::{self, Block, flat};
use crate::options::ItemModels;
use crate::population::law;

/// One draw on a grid of abilities.
pub(super) struct OnGrid {
    /// The population's mass at each node.
    pub masses: Vec<f64>,
    /// For each item and each category above its lowest, the chance at each node of that category or a higher one.
    pub at_least: Vec<Vec<Vec<f64>>>,
}

impl OnGrid {
    pub fn new(grid: &Grid, model: &ItemModels, draw: &Draw) -> Self {
        let (mut masses, mut kernel) = (vec![Block::ZERO; grid.nodes().len()], grid.nodes().to_vec());
        for atom in draw.populations[0].iter().filter(|atom| atom.weight > 1e-6) {
            grid.masses(atom.mean, atom.variance, &mut kernel);
            vector::add_scaled(&mut masses, atom.weight, &kernel);
        }
        let at_least = draw.parameters.items.iter().zip(&model.0).map(|(item, &model)| {
            let mut chances = item.probabilities(model, flat(grid.nodes()));
            chances.remove(0);
            for category in (1..chances.len()).rev() {
                let (lower, higher) = chances.split_at_mut(category);
                lower[category - 1].iter_mut().zip(&higher[0]).for_each(|(chance, more)| *chance += more);
            }
            chances
        });
        let total: f64 = flat(&masses).iter().sum();
        Self { masses: flat(&masses).iter().map(|mass| mass / total).collect(), at_least: at_least.collect() }
    }
}

/// A grid over the typical population, fine enough for the steepest item.
pub(super) fn grid_for(draws: &[Draw]) -> Grid {
    let median = |value: &dyn Fn(&Draw) -> f64| {
        let mut values: Vec<f64> = draws.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        quantile(&values, 0.5)
    };
    let reach = 4.0 * median(&|draw| law::winsorised_moments(draw.populations[0]).1).sqrt();
    let slope = median(&|draw| draw.parameters.items.iter().map(|item| item.discrimination).fold(0.0, f64::max));
    let spacing = (0.35 / slope).clamp(reach / 120.0, reach / 28.0);
    Grid::new(Span { centre: median(&|draw| law::winsorised_moments(draw.populations[0]).0), reach, spacing }, [])
}
