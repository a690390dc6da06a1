//! Moves that change one atom, or all of them alike.
//!
//! As a set of atoms, a Dirichlet process has density alpha H(atom) / weight for each one. So every decade of weight
//! holds as many atoms as any other, and with many units the cluster count depends on all of those decades. The moves
//! therefore pick evenly among the atoms that can hold a unit, and propose weights evenly on a log scale.

use rand::RngExt;

use super::mixture::Change;
use super::{Affine, Atom, Explorer, law};
use crate::numerics::random::{Random, normal, uniform};

/// No birth or death passes this weight. A heavier death would magnify the remainder of the stick that was cut off.
const HEAVIEST: f64 = 0.9;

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

    /// An atom picked by weight, other than `except`.
    pub(super) fn pick_by_weight(&self, except: Option<usize>, random: &mut Random) -> Option<usize> {
        let atoms = self.mixture.atoms();
        let mut mark = uniform(random) * (1.0 - except.map_or(0.0, |index| atoms[index].weight));
        (0..atoms.len()).filter(|&index| Some(index) != except).find(|&index| {
            mark -= atoms[index].weight;
            mark < 0.0
        })
    }

    /// How many units' worth of evidence pins an atom down: all that it holds if it stands apart, but fewer, by a
    /// further factor of its weight, if it hides under others. Either may be so, so this picks between them.
    fn evidence(&self, weight: f64, random: &mut Random) -> f64 {
        self.rules.units * weight * if random.random() { 1.0 } else { weight }
    }

    pub(super) fn nudge(&mut self, random: &mut Random) -> bool {
        let picked = if random.random() {
            self.pick_by_weight(None, random)
        } else {
            self.pick_evenly(random).map(|pick| pick.0)
        };
        let Some(index) = picked else { return false };
        let old = self.mixture.atoms()[index];
        let evidence = self.evidence(old.weight, random);
        let (new, ln_ratio) = if evidence < uniform(random) {
            (self.base.draw(old.weight, random), 0.0)
        } else {
            let precisions = |atom: &Atom| {
                let total = atom.variance + self.rules.noise;
                let width = self.base.shape + 0.5 * evidence * (atom.variance / total).powi(2);
                [1.0 / self.base.variance + evidence / total, width].map(|precision| precision / 2.5)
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

    /// The log ratio for the birth of an atom of this weight, which leaves `active` atoms to pick from.
    fn ln_birth_ratio(&self, weight: f64, active: usize) -> f64 {
        let decades = (HEAVIEST / self.lightest()).ln();
        (self.alpha * decades / active as f64).ln() + (self.alpha - 1.0) * (1.0 - weight).ln()
    }

    pub(super) fn birth(&mut self, random: &mut Random) -> bool {
        let weight = HEAVIEST * (self.lightest() / HEAVIEST).powf(uniform(random));
        let ln_ratio = self.ln_birth_ratio(weight, self.active(1.0 - weight) + 1);
        let change = Change { remove: &[], rescale: 1.0 - weight, add: &[self.base.draw(weight, random)] };
        self.mixture.try_change(&change, ln_ratio, random)
    }

    pub(super) fn death(&mut self, random: &mut Random) -> bool {
        let Some((index, active)) = self.pick_evenly(random) else { return false };
        let weight = self.mixture.atoms()[index].weight;
        let change = Change { remove: &[index], rescale: 1.0 / (1.0 - weight), add: &[] };
        weight < HEAVIEST && self.mixture.try_change(&change, -self.ln_birth_ratio(weight, active), random)
    }

    /// A random walk on the log odds of one weight, whose prior there is (1 - weight)^alpha.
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
        let ln_ratio = self.alpha * rescale.ln() + (active as f64 / active_after as f64).ln();
        self.mixture.try_change(&Change { remove: &[index], rescale, add: &[new] }, ln_ratio, random)
    }

    /// The atoms keep their places relative to the base measure, so only its own prior enters the ratio.
    pub(super) fn drift(&mut self, random: &mut Random) -> bool {
        let (centre, variance) = law::moments(self.mixture.atoms());
        let map = if random.random_ratio(1, 3) {
            Affine {
                shift: 2.4 * ((variance + self.rules.noise) / self.rules.units).sqrt() * normal(random),
                scale: 1.0,
            }
        } else {
            let scale = (2.5 * self.rules.units.powf(-0.5 * uniform(random).powi(2)) * normal(random)).exp();
            Affine { shift: centre * (1.0 - scale), scale }
        };
        let hyper = [map.apply(self.hyper[0]), self.hyper[1] + map.scale.ln(), self.hyper[2]];
        let ln_ratio = self.rules.base.ln_density(&hyper) - self.rules.base.ln_density(&self.hyper);
        let accepted = self.mixture.try_replace(&map.atoms(self.mixture.atoms()), ln_ratio, random);
        if accepted {
            self.set_hyper(hyper);
        }
        accepted
    }
}
