//! A bank's curves on one even grid.

use super::Bank;
use crate::measurement::Item;
use crate::numerics::grid::{Grid, Span};
use crate::numerics::vector::{self, Block, LANES, flat, flat_mut, pack};
use crate::options::ItemModel;
use crate::population::Atom;

/// The grid covers this many standard deviations on each side of the population's mean.
const POPULATION_REACH: f64 = 6.5;
/// The distance between nodes is at most this in logits of the steepest item, and this in the least posterior SD.
const SPACING: [f64; 2] = [0.5, 0.8];
const MOST_NODES: f64 = 2_048.0;
/// Below this a chance is lost in rounding.
const LEAST_CHANCE: f64 = 1e-18;

pub(super) struct Tabulated {
    pub grid: Grid,
    pub spacing: f64,
    /// For each item, the row of its lowest category; and after them the number of rows.
    pub starts: Vec<usize>,
    /// A row of nodes for each category of each item.
    pub chances: Vec<Block>,
    pub logs: Vec<Block>,
    /// A row of nodes for each item.
    pub information: Vec<Block>,
    /// For each item and node, the [`moments`] of an answer.
    pub moments: Vec<Block>,
}

/// A grid on which a population with this mean and SD can be integrated, and which holds the weighted likelihood
/// estimate of any answers. It depends on nobody's answers.
pub(super) fn grid_for(bank: &Bank, [mean, sd]: [f64; 2]) -> Grid {
    let [_, slope] = bank.typical();
    let steps: usize = bank.items.iter().map(|item| item.thresholds.len()).sum();
    // With every answer at one end, the estimate lies about ln(2 n) logits past the items.
    let margin = ((2.0 * steps as f64).ln() + 2.0) / slope;
    let informative = bank.items.iter().filter(|item| item.discrimination > 0.3 * slope);
    let ends = informative.flat_map(|item| &item.thresholds).flat_map(|threshold| {
        let threshold = threshold.clamp(mean - 4.0 * sd - 2.0 * margin, mean + 4.0 * sd + 2.0 * margin);
        [threshold - margin, threshold + margin]
    });
    let body = (mean - POPULATION_REACH * sd, mean + POPULATION_REACH * sd);
    let (low, high) = ends.fold(body, |(low, high), end| (low.min(end), high.max(end)));
    let places: Vec<f64> = (0..64).map(|place| low + (high - low) * f64::from(place) / 63.0).collect();
    let precision = bank.information(&places).into_iter().fold(0.0, f64::max) + sd.powi(-2);
    let steepest = bank.items.iter().map(|item| item.discrimination).fold(0.0, f64::max);
    let spacing = (SPACING[0] / steepest).min(SPACING[1] / precision.sqrt()).max((high - low) / MOST_NODES);
    Grid::even(Span { centre: 0.5 * (low + high), reach: (high - low) / 3.0 + 2.0 * spacing, spacing })
}

/// A population's mass at each node.
pub(super) fn masses(grid: &Grid, atoms: &[Atom]) -> Vec<Block> {
    let (mut masses, mut kernel) = (vec![Block::ZERO; grid.nodes().len()], grid.nodes().to_vec());
    for atom in atoms.iter().filter(|atom| atom.weight > 1e-7) {
        grid.masses(atom.mean, atom.variance, &mut kernel);
        vector::add_scaled(&mut masses, atom.weight, &kernel);
    }
    masses
}

/// With w the log chance of an answer less its mean, and r the gradient of that log: the mean, then the expectations
/// of w², wr, r², w³, w²r, wr² and r³.
fn moments(categories: impl Iterator<Item = [f64; 3]> + Clone) -> Block {
    let mean: f64 = categories.clone().map(|[chance, log, _]| chance * log).sum();
    let mut sums = [mean, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for [chance, log, gradient] in categories.filter(|category| category[0] > 1e-12) {
        let (w, r) = (log - mean, gradient / chance);
        let terms = [0.0, w * w, w * r, r * r, w * w * w, w * w * r, w * r * r, r * r * r];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += chance * term);
    }
    Block(sums)
}

/// The place of the information among the [`moments`].
pub(super) const INFORMATION: usize = 3;

impl Tabulated {
    pub fn new(bank: &Bank, population: [f64; 2]) -> Self {
        let grid = grid_for(bank, population);
        let spacing = flat(grid.nodes())[1] - flat(grid.nodes())[0];
        let (chances, logs, information, moments) = Default::default();
        let mut tabulated = Self { grid, spacing, starts: vec![0], chances, logs, information, moments };
        bank.items.iter().zip(&bank.models.0).for_each(|(item, &model)| tabulated.add(item, model));
        tabulated
    }

    fn add(&mut self, item: &Item, model: ItemModel) {
        let (nodes, step) = (flat(self.grid.nodes()), 1e-3 / item.discrimination);
        let [below, at, above] = [-step, 0.0, step]
            .map(|shift| item.probabilities(model, &nodes.iter().map(|node| node + shift).collect::<Vec<_>>()));
        let (first, length) = (self.logs.len(), nodes.len());
        self.chances.extend(at.iter().flat_map(|chances| pack(chances, 0.0)));
        self.logs.extend_from_slice(&self.chances[first..]);
        flat_mut(&mut self.logs[first..]).iter_mut().for_each(|chance| *chance = chance.max(LEAST_CHANCE));
        vector::take_logs(&mut self.logs[first..]);
        let (logs, at, above, below) = (flat(&self.logs[first..]), &at, &above, &below);
        let own: Vec<Block> = (0..length)
            .map(|node| {
                moments((0..at.len()).map(move |k| {
                    [at[k][node], logs[k * length + node], (above[k][node] - below[k][node]) / (2.0 * step)]
                }))
            })
            .collect();
        self.information.extend(pack(&own.iter().map(|sums| sums.0[INFORMATION]).collect::<Vec<_>>(), 0.0));
        self.moments.extend(own);
        self.starts.push(self.starts[self.starts.len() - 1] + at.len());
    }

    /// The blocks in a row.
    pub fn width(&self) -> usize {
        self.grid.nodes().len()
    }

    /// The nodes in a row.
    pub fn length(&self) -> usize {
        self.width() * LANES
    }

    /// The ability at a position that counts nodes.
    pub fn ability(&self, position: f64) -> f64 {
        self.grid.nodes()[0].0[0] + self.spacing * position
    }

    /// The logs of a population's masses.
    pub fn ln_masses(&self, atoms: &[Atom]) -> Vec<Block> {
        let mut masses = masses(&self.grid, atoms);
        flat_mut(&mut masses).iter_mut().for_each(|mass| *mass = mass.max(1e-300).ln());
        masses
    }
}
