//! Where the items start, and what a chain tunes before its first draw.

use super::{ItemState, Test};
use crate::measurement::Item;
use crate::options::ItemModel;
use crate::population::Affine;
use crate::sampler::STAGE;
use crate::sampler::hamiltonian::Metric;

/// Until this sweep a chain is finding its way, and its gradients say nothing about the posterior.
const SETTLED: u64 = 24;
/// After these sweeps of each stage the metric is learned from the gradients since the last time.
const LEARN: [u64; 3] = [40, 70, 124];

/// An item that would give about these category counts in a standard normal population.
pub(super) fn rough_item(model: ItemModel, fixed_guessing: Option<f64>, counts: &[f64]) -> Item {
    let guessing = if model.has_guessing() { fixed_guessing.unwrap_or(0.2) } else { 0.0 };
    let mass = |categories: &[f64]| categories.iter().map(|count| count + 0.5).sum::<f64>();
    let threshold = |step: usize| {
        let (below, above) = counts.split_at(step);
        let (below, above) =
            if model.has_ordered_thresholds() { (below, above) } else { (&below[step - 1..], &above[..1]) };
        let knew = mass(above) - guessing * mass(counts);
        1.2 * (mass(below) / knew.max(0.1 * mass(above))).ln()
    };
    Item { discrimination: 1.0, guessing, thresholds: (1..counts.len()).map(threshold).collect() }
}

/// Each coordinate's spread as it would be for a typical item with as many answers.
pub(super) fn rough_metric(test: &Test) -> Metric {
    let spread = |answers: f64| (1.0 + 0.25 * answers).sqrt().recip();
    let (coordinates, people) = (&test.space.items, test.groups.iter().map(|group| group.units).sum());
    let mut spreads = Vec::new();
    for (block, &end) in coordinates.ends.iter().enumerate() {
        let all = || test.counts.iter().flatten().sum();
        spreads.resize(
            end,
            spread(coordinates.free.get(block).map_or_else(all, |&index| test.counts[index].iter().sum())),
        );
    }
    Metric::diagonal(spreads.into_iter().chain(test.space.rough_spreads(people)))
}

impl Test<'_> {
    /// Tunes the sampler after the trajectory of this sweep, which was accepted with this chance.
    pub(super) fn adapt(&self, chance: f64, items: &mut ItemState, sweep: u64) {
        let sweep = sweep % STAGE + 1;
        let since = [SETTLED / 2, SETTLED].into_iter().chain(LEARN).filter(|&change| change < sweep).max().unwrap_or(0);
        items.hamiltonian.tune_step(chance, sweep - since);
        if LEARN.contains(&sweep) {
            let shared = self.shared_directions(&items.position);
            if let Some(metric) = Metric::learn(&items.gradients, &self.space.blocks(), shared) {
                items.hamiltonian.metric = metric;
            }
        }
        if sweep <= SETTLED || LEARN.contains(&sweep) || sweep == STAGE {
            items.gradients.clear();
        }
    }

    /// How the position changes when all items shift, and when they all stretch. Abilities are not observed, so the
    /// data resist those two changes far less than the items' separate curvatures say.
    pub(super) fn shared_directions(&self, position: &[f64]) -> Vec<Vec<f64>> {
        const NUDGE: f64 = 1e-4;
        let direction = |map: Affine| {
            let mut moved = self.parameters(position);
            moved.change_scale(map);
            self.space.position(&moved).iter().zip(position).map(|(after, before)| (after - before) / NUDGE).collect()
        };
        [Affine { shift: NUDGE, scale: 1.0 }, Affine { shift: 0.0, scale: 1.0 + NUDGE }].map(direction).into()
    }
}
