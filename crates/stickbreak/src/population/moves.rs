//! Moves that change one atom, or all of them alike.
//!
//! As a set of atoms, a Dirichlet process has density alpha H(atom) / weight for each one. So every decade of weight
//! holds as many atoms as any other, and with many units the cluster count depends on all of those decades. The moves
//! therefore pick evenly among the atoms that can hold a unit, and propose weights evenly on a log scale.

use rand::RngExt;

use super::mixture::Change;
use super::{Atom, Explorer, Followers};
use crate::numerics::random::{Random, normal, pick, uniform};

/// No birth or death passes this weight. A heavier death would magnify the remainder of the stick that was cut off.
pub(super) const HEAVIEST: f64 = 0.9;

impl Explorer<'_> {
    /// Lighter atoms rarely hold a unit, and are left to the redraw.
    pub(super) fn lightest(&self) -> f64 {
        (0.5 / self.rules.units).min(0.01)
    }

    /// The number of atoms that would be heavy enough to pick if all weights were multiplied by `rescale`.
    pub(super) fn active(&self, rescale: f64) -> usize {
        let lightest = self.lightest() / rescale;
        self.mixture.atoms().iter().filter(|atom| atom.weight > lightest).count()
    }

    /// One of the atoms that are heavy enough, and how many there are.
    pub(super) fn pick_evenly(&self, random: &mut Random) -> Option<(usize, usize)> {
        let (lightest, active) = (self.lightest(), self.active(1.0));
        let mut heavy = self.mixture.atoms().iter().enumerate().filter(|(_, atom)| atom.weight > lightest);
        Some((heavy.nth(random.random_range(0..active.max(1)))?.0, active))
    }

    /// An atom picked by weight.
    pub(super) fn pick_by_weight(&self, random: &mut Random) -> Option<usize> {
        pick(self.mixture.atoms().iter().map(|atom| atom.weight), 1.0, random)
    }

    /// How many units' worth of evidence pins an atom down: all that it holds if it stands apart, but fewer, by a
    /// further factor of its weight, if it hides under others. Either may be so, so this picks between them.
    fn evidence(&self, weight: f64, random: &mut Random) -> f64 {
        self.rules.units * weight * if random.random() { 1.0 } else { weight }
    }

    pub(super) fn nudge(&mut self, random: &mut Random) -> bool {
        let picked =
            if random.random() { self.pick_by_weight(random) } else { self.pick_evenly(random).map(|pick| pick.0) };
        let Some(index) = picked else { return false };
        let old = self.mixture.atoms()[index];
        let evidence = self.evidence(old.weight, random);
        let (new, ln_ratio) = if evidence < uniform(random) {
            (self.base.draw(old.weight, random), 0.0)
        } else {
            // A stray atom is not held by the rest of the base measure, and may be one.
            let is_free = self.base.strays.is_some() && random.random_ratio(1, 4);
            let prior = if is_free { [0.0, 0.3] } else { self.base.precisions() };
            let precisions = |atom: &Atom| {
                let total = atom.variance + self.rules.noise;
                let width = prior[1] + 0.5 * evidence * (atom.variance / total).powi(2);
                [prior[0] + evidence / total, width].map(|precision| precision / 2.5)
            };
            let forward = precisions(&old);
            let steps = forward.map(|precision| normal(random) / precision.sqrt());
            let new = Atom { weight: old.weight, mean: old.mean + steps[0], variance: old.variance * steps[1].exp() };
            let back = precisions(&new);
            let squares = (back[0] - forward[0]) * steps[0].powi(2) + (back[1] - forward[1]) * steps[1].powi(2);
            let hastings = 0.5 * ((back[0] / forward[0] * back[1] / forward[1]).ln() - squares);
            (new, self.base.ln_kernel(&new) - self.base.ln_kernel(&old) + hastings)
        };
        self.mixture.try_change(&Change { remove: &[index], rescale: 1.0, add: &[new] }, ln_ratio, random)
    }

    /// A weight for a new atom, even on the log scale.
    pub(super) fn newborn_weight(&self, random: &mut Random) -> f64 {
        HEAVIEST * (self.lightest() / HEAVIEST).powf(uniform(random))
    }

    /// The weights' part in the log ratio for the birth of an atom of this weight beside so many others.
    pub(super) fn ln_birth_ratio(&self, weight: f64, others: usize) -> f64 {
        let (law, decades) = (self.rules.weights, (HEAVIEST / self.lightest()).ln());
        (law.one_more(self.alpha, others) * decades * law.favour(weight)).ln()
            + (law.mass(self.alpha, others) - 1.0) * (1.0 - weight).ln()
    }

    pub(super) fn birth(&mut self, random: &mut Random) -> bool {
        let weight = self.newborn_weight(random);
        let ln_ratio = self.ln_birth_ratio(weight, self.count()) - ((self.active(1.0 - weight) + 1) as f64).ln();
        let change = Change { remove: &[], rescale: 1.0 - weight, add: &[self.base.draw(weight, random)] };
        self.mixture.try_change(&change, ln_ratio, random)
    }

    pub(super) fn death(&mut self, random: &mut Random) -> bool {
        self.pick_evenly(random).is_some_and(|(index, active)| self.try_removing(index, (active as f64).ln(), random))
    }

    /// Completes a death, given the part of its log ratio that does not come from the weights.
    pub(super) fn try_removing(&mut self, index: usize, ln_ratio: f64, random: &mut Random) -> bool {
        let weight = self.mixture.atoms()[index].weight;
        let change = Change { remove: &[index], rescale: 1.0 / (1.0 - weight), add: &[] };
        weight < HEAVIEST
            && self.mixture.try_change(&change, ln_ratio - self.ln_birth_ratio(weight, self.count() - 1), random)
    }

    /// A random walk on the log odds of one weight, whose prior there is (1 - weight)^alpha under a Dirichlet process.
    pub(super) fn reweigh(&mut self, random: &mut Random) -> bool {
        let Some((index, active)) = self.pick_evenly(random) else { return false };
        let old = self.mixture.atoms()[index];
        let step = 2.5 * (1.0 + self.rules.units).powf(-0.5 * uniform(random)) * normal(random);
        let odds = old.weight / (1.0 - old.weight) * step.exp();
        let new = Atom { weight: odds / (1.0 + odds), ..old };
        if old.weight.max(new.weight) >= HEAVIEST || new.weight <= self.lightest() {
            return false;
        }
        let rescale = (1.0 - new.weight) / (1.0 - old.weight);
        let active_after = self.active(rescale) + usize::from(old.weight <= self.lightest() / rescale);
        let law = self.rules.weights;
        let ln_ratio = (law.mass(self.alpha, self.count()) - law.power()) * rescale.ln()
            + (law.favour(new.weight / old.weight) * active as f64 / active_after as f64).ln();
        self.mixture.try_change(&Change { remove: &[index], rescale, add: &[new] }, ln_ratio, random)
    }

    pub(super) fn drift(&mut self, random: &mut Random) -> bool {
        let (mut atoms, rules) = (self.mixture.atoms().to_vec(), self.rules);
        let followers = Followers::pick(&self.base, &atoms, random);
        let (hyper, ln_ratio) =
            followers.drift(rules.base, &self.hyper, &mut atoms, [rules.units, rules.noise], random);
        let accepted = self.mixture.try_replace(&atoms, ln_ratio, random);
        if accepted {
            self.set_hyper(hyper);
        }
        accepted
    }
}
