//! One item's log likelihood with its people held where a reference puts them: its term in the Q function of EM.

use super::Item;
use super::curves::Evidence;
use crate::numerics::vector::{Block, dot};
use crate::options::ItemModel;

/// The size of a finite difference, in logits.
pub(super) const NUDGE: f64 = 1e-5;

#[derive(Debug, Clone)]
pub(super) struct ExpectedItem {
    pub index: usize,
    model: ItemModel,
    reference: Item,
    /// As in [`Evidence`].
    masses: Vec<Block>,
    counts: Vec<f64>,
    scored_ability: f64,
}

/// One item's curves.
#[derive(Debug, Clone, Default)]
pub(super) struct Curves {
    terms: Vec<Block>,
    steps: Vec<Block>,
}

/// The thresholds in turn, and then the slope.
pub(super) fn parameter(item: &mut Item, place: usize) -> &mut f64 {
    item.thresholds.get_mut(place).unwrap_or(&mut item.discrimination)
}

impl ExpectedItem {
    pub fn new(index: usize, model: ItemModel, reference: &Item, evidence: &Evidence) -> Self {
        let masses = evidence.masses[..model.terms(reference.thresholds.len()) * evidence.nodes.len()].to_vec();
        let (counts, scored_ability) = (evidence.counts.to_vec(), evidence.scored_ability);
        Self { index, model, reference: reference.clone(), masses, counts, scored_ability }
    }

    /// The number of its parameters. Any guessing must be known.
    pub fn size(&self) -> usize {
        self.reference.thresholds.len() + usize::from(self.model.has_slopes())
    }

    /// The reference with one parameter a little larger, and by how much. That is in the log for the slope.
    pub fn nudged(&self, place: usize) -> (Item, f64) {
        let (mut item, slope) = (self.reference.clone(), self.reference.discrimination);
        let (step, factor) = if place < item.thresholds.len() { (NUDGE / slope, 1.0) } else { (NUDGE, slope) };
        *parameter(&mut item, place) += step * factor;
        (item, step)
    }

    /// The log likelihood, up to a constant. `distances` gets each parameter's distance from the reference, measured so
    /// that the logits are linear in it.
    pub fn value(&self, item: &Item, nodes: &[Block], curves: &mut Curves, distances: &mut [f64]) -> f64 {
        curves.terms.resize(self.masses.len(), Block::ZERO);
        curves.steps.resize(item.thresholds.len() * nodes.len(), Block::ZERO);
        item.curves(self.model, nodes, &mut curves.terms, &mut curves.steps);
        let ratio = item.discrimination / self.reference.discrimination;
        let of_steps = item.thresholds.iter().zip(&self.reference.thresholds).map(|(own, old)| ratio * (own - old));
        distances.iter_mut().zip(of_steps.chain([ratio - 1.0])).for_each(|(distance, found)| *distance = found);
        dot(&self.masses, &curves.terms)
            + item.discrimination * self.scored_ability
            + item.ln_constants(self.model, &self.counts)
    }

    /// After [`Self::value`], writes the gradient of that plus the distances times `pulls`.
    pub fn gradient(&self, item: &Item, nodes: &[Block], curves: &Curves, pulls: &[f64], gradient: &mut Item) {
        let Self { masses, counts, scored_ability, .. } = self;
        let evidence = Evidence { nodes, steps: &curves.steps, masses, counts, scored_ability: *scored_ability };
        item.gradient(self.model, &evidence, gradient);
        let ratio = item.discrimination / self.reference.discrimination;
        for (step, (own, old)) in item.thresholds.iter().zip(&self.reference.thresholds).enumerate() {
            gradient.thresholds[step] += ratio * pulls[step];
            gradient.discrimination += ratio * pulls[step] * (own - old);
        }
        gradient.discrimination += ratio * pulls.get(item.thresholds.len()).unwrap_or(&0.0);
    }
}
