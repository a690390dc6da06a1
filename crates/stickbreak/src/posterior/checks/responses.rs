//! The checks of a test: one pass over the answers, and one over a few draws.

use super::adaptive::Placed;
use super::on_grid::{OnGrid, grid_for};
use super::pairs::Pairs;
use super::tally::Tally;
use super::verdict::Check;
use super::{items, scores};
use crate::data::Responses;
use crate::measurement::Draw;
use crate::numerics::random::Random;
use crate::options::ItemModels;

/// The draws that are averaged. Their error adds under 3% to the variance of any statistic.
pub(super) const DRAWS: usize = 40;
/// Simulated copies of the data, if they stay within [`MOST_ANSWERS`].
const COPIES: usize = 60;
/// Answers that are simulated in all.
const MOST_ANSWERS: usize = 10_000_000;

pub(super) fn check(responses: &Responses, model: &ItemModels, draws: &[Draw], random: &mut Random) -> Vec<Check> {
    // Simulated people answer the booklets of real ones, in an order that does not depend on the order of the rows.
    let booklets = crate::measurement::items::booklets(responses);
    let booklets = booklets.examples.iter().zip(&booklets.counts).map(|(&row, &size)| (responses.person(row), size));
    let booklets: Vec<_> = booklets.filter(|(answers, _)| !answers.is_empty()).collect();
    let people: usize = booklets.iter().map(|booklet| booklet.1 as usize).sum();
    let answers: usize = booklets.iter().map(|(answers, size)| answers.len() * *size as usize).sum();
    if people == 0 {
        return Vec::new();
    }

    let (grid, middle) = (grid_for(draws), &draws[draws.len() / 2]);
    let on_grid = OnGrid::new(&grid, model, middle);
    // A copy of the stream leaves the other checks the same whether or not this is looked into.
    let placed = (booklets.len() > 1).then(|| Placed::if_adaptive(responses, middle, &on_grid, &mut random.clone()));
    if let Some(placed) = placed.flatten() {
        let counts = |counts: &Vec<usize>| counts.iter().map(|&count| count as u32).collect();
        let pairs = Pairs::count(responses, &responses.category_counts().iter().map(counts).collect::<Vec<_>>());
        let checks = [scores::skipped(), items::check(responses.items(), placed.item_cells())];
        return checks.into_iter().chain(pairs.check_at(&placed, responses.items())).collect();
    }

    let observed = Tally::observed(responses);
    let (mut expected, mut pairs) = (observed.emptied(), Pairs::count(responses, &observed.category_counts()));
    let copies = (COPIES as f64).min(MOST_ANSWERS as f64 / answers as f64);
    let stride = draws.len() as f64 / copies;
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
    let cells = items::cells(responses.items().len(), &observed, &expected);
    let checks = [scores::check(&observed, &expected), items::check(responses.items(), cells)];
    checks.into_iter().chain(pairs.check(responses.items())).collect()
}
