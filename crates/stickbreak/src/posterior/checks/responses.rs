//! The checks of a test: one pass over the answers, and one over a few draws.

use super::pairs::Pairs;
use super::tally::Tally;
use super::{Checks, items, scores};
use crate::data::Responses;
use crate::measurement::{Draw, Groups};
use crate::numerics::grid::{Grid, Span};
use crate::numerics::random::Random;
use crate::numerics::vector::{self, Block, flat};
use crate::options::ItemModel;
use crate::population::law;
use crate::posterior::diagnostics::quantile;

/// The draws that are averaged. Their error adds under 3% to the variance of any statistic.
pub(super) const DRAWS: usize = 40;
/// Simulated copies of the data, if they stay within [`MOST_ANSWERS`].
const COPIES: usize = 60;
/// Answers that are simulated in all.
const MOST_ANSWERS: usize = 10_000_000;

/// One draw on a grid of abilities.
pub(super) struct OnGrid {
    /// The population's mass at each node.
    pub masses: Vec<f64>,
    /// For each item and each category above its lowest, the chance at each node of that category or a higher one.
    pub at_least: Vec<Vec<Vec<f64>>>,
}

impl OnGrid {
    fn new(grid: &Grid, model: ItemModel, draw: &Draw) -> Self {
        let (mut masses, mut kernel) = (vec![Block::ZERO; grid.nodes().len()], grid.nodes().to_vec());
        for atom in draw.atoms.iter().filter(|atom| atom.weight > 1e-6) {
            grid.masses(atom.mean, atom.variance, &mut kernel);
            vector::add_scaled(&mut masses, atom.weight, &kernel);
        }
        let at_least = draw.items.iter().map(|item| {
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
fn grid_for(draws: &[Draw]) -> Grid {
    let median = |value: &dyn Fn(&Draw) -> f64| {
        let mut values: Vec<f64> = draws.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        quantile(&values, 0.5)
    };
    let reach = 4.0 * median(&|draw| law::moments(draw.atoms).1).sqrt();
    let slope = median(&|draw| draw.items.iter().map(|item| item.discrimination).fold(0.0, f64::max));
    let spacing = (0.35 / slope).clamp(reach / 120.0, reach / 28.0);
    Grid::new(Span { centre: median(&|draw| law::moments(draw.atoms).0), reach, spacing }, [])
}

pub(super) fn check(responses: &Responses, model: ItemModel, draws: &[Draw], random: &mut Random) -> Checks {
    // Simulated people answer the booklets of real ones, in an order that does not depend on the order of the rows.
    let booklets = Groups::booklets(responses);
    let booklets = booklets.examples.iter().zip(&booklets.counts).map(|(&row, &size)| (responses.person(row), size));
    let booklets: Vec<_> = booklets.filter(|(answers, _)| !answers.is_empty()).collect();
    let people: usize = booklets.iter().map(|booklet| booklet.1 as usize).sum();
    let answers: usize = booklets.iter().map(|(answers, size)| answers.len() * *size as usize).sum();
    if people == 0 {
        return Checks::default();
    }

    let observed = Tally::observed(responses);
    let (mut expected, mut pairs) = (observed.emptied(), Pairs::count(responses, &observed.category_counts()));
    let copies = (COPIES as f64).min(MOST_ANSWERS as f64 / answers as f64);
    let (grid, stride) = (grid_for(draws), draws.len() as f64 / copies);
    for (index, draw) in draws.iter().enumerate() {
        let on_grid = OnGrid::new(&grid, model, draw);
        // Each draw takes every `stride`th person from its own start, so that together they cover all booklets evenly.
        let start = (index as f64 + 0.5) / draws.len() as f64;
        let shares = booklets.iter().scan(0.0, |passed, &(answers, size)| {
            let taken = |people: f64| (people / stride + start) as usize;
            *passed += f64::from(size);
            Some((answers, taken(*passed) - taken(*passed - f64::from(size))))
        });
        expected.simulate(&on_grid, shares, random);
        pairs.expect(&on_grid, 1.0 / draws.len() as f64);
    }
    let checks = [scores::check(&observed, &expected), items::check(responses.items(), &observed, &expected)];
    Checks(checks.into_iter().chain(pairs.check(responses.items())).collect())
}
