//! Moves that look at the data: each picks one unit, and proposes an atom near it.
//!
//! A draw from the base measure rarely lands on a far unit or a narrow mode. Both directions of a move start from the
//! same unit, so that no sum over the units is needed.

use rand::RngExt;

use super::mixture::Change;
use super::{Atom, Base, Explorer};
use crate::numerics::normal;
use crate::numerics::random::{self, Random, pick};

/// The share of proposed variances that come from the stray law, which knows nothing of the other atoms.
const STRAY_WIDTHS: f64 = 0.5;

/// A unit's rough estimate and its variance, with the law of the variances that are proposed there.
struct Landmark {
    estimate: f64,
    noise: f64,
    widths: Base,
}

impl Landmark {
    /// The unit's likelihood under an atom.
    fn closeness(&self, atom: &Atom) -> f64 {
        let sd = (atom.variance + self.noise).sqrt();
        normal::density((atom.mean - self.estimate) / sd) / sd
    }

    /// The two normals from which a mean is proposed: the unit's likelihood, and that times the regular law. The
    /// second finds a wide atom that lies among the others and still reaches a far unit.
    fn means(&self, variance: f64) -> [[f64; 2]; 2] {
        let (own, base) = (variance + self.noise, &self.widths);
        let gain = base.variance / (base.variance + own);
        [[self.estimate, own.sqrt()], [base.mean + gain * (self.estimate - base.mean), (gain * own).sqrt()]]
    }

    fn propose(&self, weight: f64, random: &mut Random) -> Atom {
        let variance = self.widths.draw_variance(random);
        let [centre, sd] = self.means(variance)[usize::from(random.random::<bool>())];
        Atom { weight, mean: centre + sd * random::normal(random), variance }
    }

    /// The density of that proposal.
    fn density(&self, atom: &Atom) -> f64 {
        let of_mean =
            self.means(atom.variance).map(|[centre, sd]| 0.5 * normal::density((atom.mean - centre) / sd) / sd);
        let of_width = self.widths.parts(atom)[1];
        (of_mean[0] + of_mean[1]) * (of_width[0] + of_width[1])
    }
}

impl Explorer<'_> {
    fn pick_landmark(&self, random: &mut Random) -> Landmark {
        let [estimate, noise] = self.rules.landmarks[random.random_range(0..self.rules.landmarks.len())];
        let mut widths = self.base;
        widths.strays.iter_mut().for_each(|strays| strays.share = STRAY_WIDTHS);
        Landmark { estimate, noise, widths }
    }

    /// The log of an atom's prior density and closeness, over the density with which it is proposed.
    fn ln_merit(&self, landmark: &Landmark, atom: &Atom) -> f64 {
        self.base.ln_kernel(atom) + self.ln_base_constant + (landmark.closeness(atom) / landmark.density(atom)).ln()
    }

    /// Each atom's closeness, or zero if it would be too light to pick once all weights are multiplied by `rescale`.
    fn closenesses(&self, landmark: &Landmark, rescale: f64) -> Vec<f64> {
        let lightest = self.lightest() / rescale;
        let of_atom = |atom: &Atom| if atom.weight > lightest { landmark.closeness(atom) } else { 0.0 };
        self.mixture.atoms().iter().map(of_atom).collect()
    }

    /// An atom picked by its closeness, and the closenesses of all.
    fn pick_close(&self, landmark: &Landmark, random: &mut Random) -> Option<(usize, Vec<f64>)> {
        let shares = self.closenesses(landmark, 1.0);
        Some((pick(shares.iter().copied(), shares.iter().sum(), random)?, shares))
    }

    pub(super) fn local_birth(&mut self, random: &mut Random) -> bool {
        let landmark = self.pick_landmark(random);
        let atom = landmark.propose(self.newborn_weight(random), random);
        let rescale = 1.0 - atom.weight;
        let all = landmark.closeness(&atom) + self.closenesses(&landmark, rescale).iter().sum::<f64>();
        let ln_ratio = self.ln_birth_ratio(atom.weight, self.count()) + self.ln_merit(&landmark, &atom) - all.ln();
        self.mixture.try_change(&Change { remove: &[], rescale, add: &[atom] }, ln_ratio, random)
    }

    pub(super) fn local_death(&mut self, random: &mut Random) -> bool {
        let landmark = self.pick_landmark(random);
        let Some((index, shares)) = self.pick_close(&landmark, random) else { return false };
        let ln_ratio = shares.iter().sum::<f64>().ln() - self.ln_merit(&landmark, &self.mixture.atoms()[index]);
        self.try_removing(index, ln_ratio, random)
    }

    pub(super) fn relocate(&mut self, random: &mut Random) -> bool {
        let landmark = self.pick_landmark(random);
        let Some((index, mut shares)) = self.pick_close(&landmark, random) else { return false };
        let (old, before) = (self.mixture.atoms()[index], shares.iter().sum::<f64>());
        let new = landmark.propose(old.weight, random);
        shares[index] = landmark.closeness(&new);
        let ln_ratio = self.ln_merit(&landmark, &new) - self.ln_merit(&landmark, &old)
            + (before / shares.iter().sum::<f64>()).ln();
        self.mixture.try_change(&Change { remove: &[index], rescale: 1.0, add: &[new] }, ln_ratio, random)
    }
}
