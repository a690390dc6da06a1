//! Where the items start, and what a chain tunes before its first draw.

use super::{ItemModelSetup, ItemState, ItemSweeper};
use crate::measurement::Item;
use crate::options::ItemModel;
use crate::population::{Affine, Atom, law};
use crate::sampler::WARM_UP;
use crate::sampler::hamiltonian::Metric;

/// Until this sweep a chain is finding its way, and its gradients say nothing about the posterior.
const SETTLED: u64 = 24;
/// After these sweeps the metric is learned from the gradients since the last time.
const LEARN: [u64; 3] = [40, 70, 124];

/// An item that would give about these category counts in a standard normal population.
pub(super) fn rough_item(model: ItemModel, counts: &[f64]) -> Item {
    let guessing = if model.has_guessing() { 0.2 } else { 0.0 };
    let mass = |categories: &[f64]| categories.iter().map(|count| count + 0.5).sum::<f64>();
    let threshold = |step: usize| {
        let (below, above) = counts.split_at(step);
        let (below, above) = if model == ItemModel::Grm { (below, above) } else { (&below[step - 1..], &above[..1]) };
        let knew = mass(above) - guessing * mass(counts);
        1.2 * (mass(below) / knew.max(0.1 * mass(above))).ln()
    };
    Item { discrimination: 1.0, guessing, thresholds: (1..counts.len()).map(threshold).collect() }
}

/// Each coordinate's spread as it would be for a typical item with as many answers.
pub(super) fn rough_metric(setup: &ItemModelSetup) -> Metric {
    let starts = std::iter::once(&0).chain(&setup.coordinates.ends);
    let blocks = setup.coordinates.free.iter().zip(starts.zip(&setup.coordinates.ends));
    Metric::diagonal(blocks.flat_map(|(&index, (start, end))| {
        let answers: f64 = setup.design.counts[index].iter().sum();
        std::iter::repeat_n((1.0 + 0.25 * answers).sqrt().recip(), end - start)
    }))
}

/// Makes the reference follow the chain, and over the last sweeps of warm-up become their average.
pub(super) fn blend_reference(reference: &mut Vec<Atom>, current: Vec<Atom>, sweep: u64) {
    const AVERAGED: u64 = 8;
    let share = 1.0 / (sweep + AVERAGED + 1).saturating_sub(WARM_UP).max(1) as f64;
    reference.iter_mut().for_each(|atom| atom.weight *= 1.0 - share);
    reference.extend(current.into_iter().map(|atom| Atom { weight: share * atom.weight, ..atom }));
    reference.retain(|atom| atom.weight > 1e-6);
    // A wide, light atom keeps the tails, by which the stand-in divides, from vanishing.
    let (mean, variance) = law::moments(reference);
    reference.push(Atom { weight: 1e-6, mean, variance: 9.0 * variance });
}

impl ItemSweeper<'_> {
    /// Tunes the sampler after the trajectory of this sweep, which was accepted with this chance.
    pub(super) fn adapt(&mut self, chance: f64, items: &mut ItemState, sweep: u64) {
        let since = [SETTLED / 2, SETTLED].into_iter().chain(LEARN).filter(|&change| change < sweep).max().unwrap_or(0);
        items.hamiltonian.tune_step(chance, sweep - since);
        if LEARN.contains(&sweep) {
            let shared = self.shared_directions(&items.position);
            if let Some(metric) = Metric::learn(&self.gradients, &self.setup.coordinates.ends, shared) {
                items.hamiltonian.metric = metric;
            }
        }
        if sweep <= SETTLED || LEARN.contains(&sweep) {
            self.gradients.clear();
        }
    }

    /// How the position changes when all items shift, and when they all stretch. Abilities are not observed, so the
    /// data resist those two changes far less than the items' separate curvatures say.
    fn shared_directions(&self, position: &[f64]) -> Vec<Vec<f64>> {
        const NUDGE: f64 = 1e-4;
        let direction = |map: Affine| {
            let moved: Vec<_> = self.setup.items(position).iter().map(|item| item.mapped(map)).collect();
            self.setup
                .coordinates
                .position(&moved)
                .iter()
                .zip(position)
                .map(|(after, before)| (after - before) / NUDGE)
                .collect()
        };
        [Affine { shift: NUDGE, scale: 1.0 }, Affine { shift: 0.0, scale: 1.0 + NUDGE }].map(direction).into()
    }
}
