//! The checks of a test in which a person's items depend on their ability, as in an adaptive or multistage test.
//!
//! Simulated people cannot be given such booklets. But a draw of the items and the abilities from their posterior is
//! distributed as the truth is, so each answer's residual has mean zero there, however its item was chosen.

use super::cells::Cell;
use super::on_grid::OnGrid;
use super::tally::GROUPS;
use crate::data::{Answer, Patterns, Responses};
use crate::measurement::Draw;
use crate::numerics::random::{Random, uniform};

/// Items depend on ability if the two correlate by this much, and by this many standard errors.
const LEAST_DEPENDENCE: (f64, f64) = (0.1, 4.0);
/// Answers that are judged in all.
const MOST_ANSWERS: usize = 2_000_000;
/// The people who settle whether items depend on ability.
const ENOUGH_PEOPLE: usize = 5_000;

/// Some people, each at one draw of their ability.
pub(super) struct Placed<'a> {
    draw: &'a OnGrid,
    /// Each one's answers and node, from the least able.
    pub people: Vec<(&'a [Answer], usize)>,
}

/// The chance of an answer at each node.
fn chances(draw: &OnGrid, answer: &Answer) -> impl Iterator<Item = f64> {
    let (curves, category) = (&draw.at_least[usize::from(answer.item)], usize::from(answer.category));
    let (reached, passed) = (category.checked_sub(1).map(|step| &curves[step]), curves.get(category));
    (0..draw.masses.len()).map(move |node| reached.map_or(1.0, |own| own[node]) - passed.map_or(0.0, |own| own[node]))
}

impl<'a> Placed<'a> {
    /// Places the people if their items depend on their ability. `on_grid` is `draw` on the grid.
    pub fn if_adaptive(
        responses: &'a Responses,
        draw: &Draw,
        on_grid: &'a OnGrid,
        random: &mut Random,
    ) -> Option<Self> {
        let patterns = Patterns::by(responses.people().len(), |person| responses.person(person));
        let people = patterns.sorted_units().map(|person| responses.person(person)).filter(|own| !own.is_empty());
        let answers: usize = responses.people().map(<[_]>::len).sum();
        let some = people.clone().step_by(responses.people().len().div_ceil(ENOUGH_PEOPLE));
        let is_adaptive = Self::new(some, on_grid, random).follows_ability(draw);
        is_adaptive.then(|| Self::new(people.step_by(answers.div_ceil(MOST_ANSWERS)), on_grid, random))
    }

    fn new(people: impl Iterator<Item = &'a [Answer]>, draw: &'a OnGrid, random: &mut Random) -> Self {
        let place = |answers: &'a [Answer]| {
            let mut masses = draw.masses.clone();
            for answers in answers.chunks(8) {
                for answer in answers {
                    masses.iter_mut().zip(chances(draw, answer)).for_each(|(mass, chance)| *mass *= chance.max(1e-20));
                }
                let total: f64 = masses.iter().sum();
                masses.iter_mut().for_each(|mass| *mass = (*mass / total).max(1e-100));
            }
            let mut left = uniform(random);
            let node = masses.iter().position(|mass| {
                left -= mass;
                left < 0.0
            });
            (answers, node.unwrap_or(masses.len() - 1))
        };
        let mut people: Vec<_> = people.map(place).collect();
        people.sort_by_key(|&(_, node)| node);
        Self { draw, people }
    }

    /// Whether abler people meet harder items, or easier ones.
    fn follows_ability(&self, draw: &Draw) -> bool {
        // An item with no slope can lie anywhere, so only the order of the items counts.
        let location =
            |item: &crate::measurement::Item| item.thresholds.iter().sum::<f64>() / item.thresholds.len() as f64;
        let locations: Vec<f64> = draw.parameters.items.iter().map(location).collect();
        let mut sorted = locations.clone();
        sorted.sort_by(f64::total_cmp);
        let ranks: Vec<usize> = locations.iter().map(|own| sorted.partition_point(|other| other < own)).collect();
        let (people, mut sums) = (self.people.len() as f64, [0.0; 5]);
        for &(answers, node) in &self.people {
            let total: usize = answers.iter().map(|answer| ranks[usize::from(answer.item)]).sum();
            let (x, y) = (total as f64 / answers.len() as f64, node as f64);
            sums.iter_mut().zip([x, y, x * x, y * y, x * y]).for_each(|(sum, term)| *sum += term / people);
        }
        let [x, y, xx, yy, xy] = sums;
        // Omitted answers move the mean difficulty a little, and go with ability, but are no such design.
        let is_varied = (xx - x * x).sqrt() > 0.04 * ranks.len() as f64;
        let correlation = ((xy - x * y) / ((xx - x * x) * (yy - y * y)).sqrt()).abs();
        is_varied && correlation > LEAST_DEPENDENCE.0.max(LEAST_DEPENDENCE.1 / people.sqrt())
    }

    /// The chance at a node that an item is answered in this category, which is above its lowest, or a higher one.
    pub fn at_least(&self, item: usize, category: u8, node: usize) -> f64 {
        self.draw.at_least[item][usize::from(category) - 1][node]
    }

    /// For each item, its scores in groups of ability.
    pub fn item_cells(&self) -> Vec<Vec<Cell>> {
        let mut cells = vec![vec![Cell::default(); GROUPS]; self.draw.at_least.len()];
        let mut passed = 0;
        // People at one node stay together, since their order there follows their answers.
        for tied in self.people.chunk_by(|a, b| a.1 == b.1) {
            let (group, node) = (GROUPS * (passed + tied.len() / 2) / self.people.len(), tied[0].1);
            passed += tied.len();
            for answer in tied.iter().flat_map(|(answers, _)| *answers) {
                let steps = (0..).zip(&self.draw.at_least[usize::from(answer.item)]);
                let (expected, square) = steps.fold((0.0, 0.0), |(sum, square), (step, chances)| {
                    (sum + chances[node], square + f64::from(2 * step + 1) * chances[node])
                });
                let (observed, variance) = (f64::from(answer.category), square - expected * expected);
                cells[usize::from(answer.item)][group] +=
                    Cell { people: 1.0, observed, expected, variance, information: variance };
            }
        }
        cells
    }
}
