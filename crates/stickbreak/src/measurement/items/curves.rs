//! One item's curves, and the gradient of the log likelihood with respect to its parameters.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::numerics::vector::{Block, Vector, exp, flat, ln, pack, splat, vectorised};
use crate::options::{Curves, ItemModel};
use crate::population::Affine;

/// The parameters of one item. Step j has the logit `discrimination * (theta - thresholds[j])`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The slope. Under Rasch and partial credit all items share it, and in logits it is 1.
    pub discrimination: f64,
    /// The chance of guessing right; 0 except under the 3PL.
    pub guessing: f64,
    /// One fewer than the categories. A binary item's only threshold is its difficulty.
    pub thresholds: Vec<f64>,
}

impl ItemModel {
    /// Whether the slope-weighted total says all that the answers say about ability.
    pub(crate) fn has_sufficient_score(self) -> bool {
        self.traits().curves == Curves::PartialCredit
    }

    /// The number of terms of an item with this many thresholds.
    pub(super) fn terms(self, thresholds: usize) -> usize {
        if self.has_sufficient_score() { 1 } else { thresholds + 1 }
    }
}

/// ln(1 + e^z) and the logistic function of z.
#[inline(always)]
pub(crate) fn softplus_and_logistic<S: Simd>(z: Vector<S>) -> (Vector<S>, Vector<S>) {
    let small = exp(-z.abs());
    let sum = small + 1.0;
    (z.max(0.0) + ln(sum), z.simd_gt(0.0).select(splat(z.simd, 1.0), small) / sum)
}

impl Item {
    /// Follows a change of the ability scale.
    pub fn change_scale(&mut self, map: Affine) {
        self.thresholds.iter_mut().for_each(|threshold| *threshold = map.apply(*threshold));
        self.discrimination /= map.scale;
    }

    /// The same item after such a change.
    pub fn mapped(&self, map: Affine) -> Self {
        let mut item = self.clone();
        item.change_scale(map);
        item
    }

    /// For each category from the lowest, its chance at each ability.
    pub fn probabilities(&self, model: ItemModel, abilities: &[f64]) -> Vec<Vec<f64>> {
        let nodes = pack(abilities, 0.0);
        let mut terms = nodes.repeat(model.terms(self.thresholds.len()));
        let mut steps = nodes.repeat(self.thresholds.len());
        self.curves(model, &nodes, &mut terms, &mut steps);
        let at_least = |category: usize, place: usize| match category {
            0 => 1.0,
            _ if category > self.thresholds.len() => 0.0,
            _ => self.guessing + (1.0 - self.guessing) * flat(&steps[(category - 1) * nodes.len()..])[place],
        };
        let exactly = |category, place| (at_least(category, place) - at_least(category + 1, place)).max(0.0);
        (0..=self.thresholds.len())
            .map(|category| (0..abilities.len()).map(|place| exactly(category, place)).collect())
            .collect()
    }

    /// The Fisher information about ability, at each ability.
    pub fn information(&self, model: ItemModel, abilities: &[f64]) -> Vec<f64> {
        // The information is 4 times the sum of the squared derivatives of the root chances.
        let step = 1e-3 / self.discrimination;
        let [below, above] = [-step, step].map(|shift| {
            self.probabilities(model, &abilities.iter().map(|ability| ability + shift).collect::<Vec<_>>())
        });
        let at = |place: usize| {
            below.iter().zip(&above).map(|(b, a)| (a[place].sqrt() - b[place].sqrt()).powi(2)).sum::<f64>()
        };
        (0..abilities.len()).map(|place| at(place) / (step * step)).collect()
    }

    /// Writes the item's terms, and for each threshold the chance of passing it without guessing.
    pub(super) fn curves(&self, model: ItemModel, nodes: &[Block], terms: &mut [Block], steps: &mut [Block]) {
        if nodes.is_empty() {
            return;
        }
        match model.traits().curves {
            Curves::Guessing => vectorised!(simd => self.guessing_curves(simd, nodes, terms, steps)),
            Curves::Graded => vectorised!(simd => self.graded_curves(simd, nodes, terms, steps)),
            Curves::PartialCredit => vectorised!(simd => self.partial_credit_curves(simd, nodes, terms, steps)),
        }
    }

    /// The normaliser is 1 + e^z1 (1 + e^z2 (1 + ...)), taken from the inside out, so a binary item is one step.
    #[inline(always)]
    fn partial_credit_curves<S: Simd>(&self, simd: S, nodes: &[Block], terms: &mut [Block], steps: &mut [Block]) {
        terms.fill(Block::ZERO);
        for (&threshold, steps) in self.thresholds.iter().zip(steps.chunks_exact_mut(nodes.len())).rev() {
            for ((node, term), step) in nodes.iter().zip(&mut *terms).zip(steps) {
                let logit = (node.load(simd) - threshold) * self.discrimination - term.load(simd);
                let (softplus, chance) = softplus_and_logistic(logit);
                term.store(-softplus);
                step.store(chance);
            }
        }
        for place in nodes.len()..steps.len() {
            let reached = steps[place - nodes.len()].load(simd) * steps[place].load(simd);
            steps[place].store(reached);
        }
    }

    #[inline(always)]
    fn guessing_curves<S: Simd>(&self, simd: S, nodes: &[Block], terms: &mut [Block], steps: &mut [Block]) {
        let (wrong, right) = terms.split_at_mut(nodes.len());
        let ln_unlucky = (1.0 - self.guessing).ln();
        for (((node, wrong), right), step) in nodes.iter().zip(wrong).zip(right).zip(steps) {
            let (softplus, chance) =
                softplus_and_logistic((node.load(simd) - self.thresholds[0]) * self.discrimination);
            wrong.store(-softplus + ln_unlucky);
            right.store(ln(chance.mul_add(1.0 - self.guessing, self.guessing)));
            step.store(chance);
        }
    }

    /// A difference of two logistic curves is their product, one reversed, times a constant. Nothing cancels.
    #[inline(always)]
    fn graded_curves<S: Simd>(&self, simd: S, nodes: &[Block], terms: &mut [Block], steps: &mut [Block]) {
        let width = nodes.len();
        terms[..width].fill(Block::ZERO);
        for (index, (&threshold, steps)) in self.thresholds.iter().zip(steps.chunks_exact_mut(width)).enumerate() {
            let constant = self
                .thresholds
                .get(index + 1)
                .map_or(0.0, |next| (-(self.discrimination * (threshold - next)).exp_m1()).ln());
            let (lower, upper) = terms[index * width..].split_at_mut(width);
            for (((node, lower), upper), step) in nodes.iter().zip(lower).zip(upper).zip(steps) {
                let logit = (node.load(simd) - threshold) * self.discrimination;
                let (softplus, chance) = softplus_and_logistic(logit);
                lower.add(-softplus);
                upper.store(logit - softplus + constant);
                step.store(chance);
            }
        }
    }

    /// Writes the gradient of the log likelihood with respect to the log discrimination, the guessing and each threshold.
    pub(super) fn gradient(&self, model: ItemModel, evidence: &Evidence, gradient: &mut Item) {
        vectorised!(simd => self.gradient_kernel(simd, model, evidence, gradient));
    }

    #[inline(always)]
    fn gradient_kernel<S: Simd>(&self, simd: S, model: ItemModel, evidence: &Evidence, gradient: &mut Item) {
        let Evidence { nodes, masses, counts, .. } = *evidence;
        let width = nodes.len();
        let (mut stretch, mut guessing) = (evidence.scored_ability, splat(simd, 0.0));
        for (index, (&threshold, steps)) in self.thresholds.iter().zip(evidence.steps.chunks_exact(width)).enumerate() {
            // The derivative with respect to this step's logit, summed over the nodes, and summed times ability.
            let (mut plain, mut weighted) = (splat(simd, 0.0), splat(simd, 0.0));
            for (block, (node, step)) in nodes.iter().zip(steps).enumerate() {
                let chance = step.load(simd);
                let residual = if model.has_sufficient_score() {
                    -masses[block].load(simd) * chance
                } else {
                    let failed = masses[index * width + block].load(simd);
                    let mut passed = masses[(index + 1) * width + block].load(simd) * (-chance + 1.0);
                    if model.has_guessing() {
                        let knew = chance * (1.0 - self.guessing);
                        passed /= knew + self.guessing;
                        guessing += passed;
                        passed *= knew;
                    }
                    passed - failed * chance
                };
                plain += residual;
                weighted = residual.mul_add(node.load(simd), weighted);
            }
            let plain = plain.reduce_sum() + self.constant_gradient(model, counts, index);
            gradient.thresholds[index] = -self.discrimination * plain;
            stretch += weighted.reduce_sum() - threshold * plain;
        }
        gradient.discrimination = self.discrimination * stretch;
        gradient.guessing = guessing.reduce_sum() - counts[0] / (1.0 - self.guessing);
    }

    /// The part of the derivative with respect to one step's logit that depends on the category counts alone.
    fn constant_gradient(&self, model: ItemModel, counts: &[f64], step: usize) -> f64 {
        let squeeze = |category: usize| match (category.checked_sub(1), self.thresholds.get(category)) {
            (Some(lower), Some(upper)) => {
                counts[category] / (self.discrimination * (upper - self.thresholds[lower])).exp_m1()
            }
            _ => 0.0,
        };
        match model.traits().curves {
            Curves::Guessing => 0.0,
            Curves::Graded => squeeze(step + 1) - squeeze(step),
            Curves::PartialCredit => counts[step + 1..].iter().sum(),
        }
    }

    /// The sum of [`Self::ln_constant`] over so many people in each category.
    pub(super) fn ln_constants(&self, model: ItemModel, counts: &[f64]) -> f64 {
        (1..counts.len()).map(|category| counts[category] * self.ln_constant(model, category)).sum()
    }

    /// The part of one answer's log likelihood that is in neither the score nor the terms.
    pub(super) fn ln_constant(&self, model: ItemModel, category: usize) -> f64 {
        if model.has_sufficient_score() {
            -self.discrimination * self.thresholds[..category].iter().sum::<f64>()
        } else {
            0.0
        }
    }
}

/// What the posterior abilities of the people who met an item say about it, as in the E step of EM.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub nodes: &'a [Block],
    /// The chances that [`Item::curves`] wrote.
    pub steps: &'a [Block],
    /// For each term, the expected number of its people at each node.
    pub masses: &'a [Block],
    /// The people in each category.
    pub counts: &'a [f64],
    /// The sum over people of their category times their mean ability, where the score is sufficient.
    pub scored_ability: f64,
}
