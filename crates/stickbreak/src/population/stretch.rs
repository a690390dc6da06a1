//! A move for atoms that the data bound on one side only.
//!
//! Units with no events say that their atom lies below some point, but not how far. Its posterior is then much wider
//! than its units suggest, and a wide atom can recede and widen together with no change in what shows above that point.

use rand::RngExt;

use super::mixture::Change;
use super::{Atom, Explorer};
use crate::numerics::random::{Random, normal, uniform};

impl Explorer<'_> {
    /// Multiplies one atom's distance from a landmark by a factor, and half of the time its spread too.
    pub(super) fn stretch(&mut self, random: &mut Random) -> bool {
        let landmarks = self.rules.landmarks;
        let Some(index) = self.pick_by_weight(random).filter(|_| !landmarks.is_empty()) else { return false };
        let (old, [pivot, _]) = (self.mixture.atoms()[index], landmarks[random.random_range(0..landmarks.len())]);
        let step = 0.2f64.powf(uniform(random)) * normal(random);
        let widening = if random.random() { (2.0 * step).exp() } else { 1.0 };
        let new = Atom { mean: pivot + (old.mean - pivot) * step.exp(), variance: old.variance * widening, ..old };
        let ln_ratio = self.base.ln_kernel(&new) - self.base.ln_kernel(&old) + step;
        self.mixture.try_change(&Change { remove: &[index], rescale: 1.0, add: &[new] }, ln_ratio, random)
    }
}
