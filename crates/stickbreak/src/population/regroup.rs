//! The Gibbs step: deal the units among the atoms, forget the empty ones, and draw everything else afresh.

use rand::RngExt;

use super::{Atom, AtomMoments, Base, Explorer};
use crate::numerics::random::{Random, exponential, gamma, slice};

/// The stick is broken until the chance that any unit falls in the rest is below this.
const REMAINDER: f64 = 1e-6;

/// Draws the whole population given its occupied atoms: their weights from Dirichlet(sizes, alpha), and fresh atoms
/// for the last share. With no occupied atoms this is a draw from the prior.
pub fn redraw_atoms(atoms: &mut Vec<Atom>, sizes: &[u32], alpha: f64, base: &Base, random: &mut Random) {
    atoms.truncate(sizes.len());
    for (atom, &size) in atoms.iter_mut().zip(sizes) {
        atom.weight = if size == 1 { exponential(random) } else { gamma(random, size.into()) };
    }
    let mut rest = if sizes.is_empty() { 1.0 } else { gamma(random, alpha) };
    let total = rest + atoms.iter().map(|atom| atom.weight).sum::<f64>();
    atoms.iter_mut().for_each(|atom| atom.weight /= total);
    rest /= total;
    let enough = REMAINDER / f64::from(sizes.iter().sum::<u32>().max(1));
    while rest > enough {
        // Beta(1, alpha) rounds to 1 for a small alpha, so draw the part that is left.
        let left = (-exponential(random) / alpha).exp();
        atoms.push(base.draw(rest * (1.0 - left), random));
        rest *= left;
    }
}

impl Explorer<'_> {
    /// Takes the step, which is reversible, and returns the sizes of the occupied atoms. Those now come first.
    pub fn regroup(&mut self, random: &mut Random) -> Vec<u32> {
        let Some(prior) = self.rules.alpha else {
            self.update_base(random);
            return vec![self.rules.units as u32];
        };
        let mut sizes = vec![0; self.mixture.atoms().len()];
        self.mixture.allocate(&mut sizes, random);
        for index in (0..sizes.len()).rev() {
            if sizes[index] == 0 {
                sizes.swap_remove(index);
                self.mixture.remove(index);
            }
        }
        self.alpha = prior.draw_given_clusters(sizes.len(), self.alpha, random);
        self.update_base(random);
        self.mixture.rewrite(|atoms| redraw_atoms(atoms, &sizes, self.alpha, &self.base, random));
        sizes
    }

    fn update_base(&mut self, random: &mut Random) {
        let prior = self.rules.base;
        if prior.unknowns() == 0 {
            return;
        }
        let moments = AtomMoments::of(self.mixture.atoms());
        let mut hyper = self.hyper;
        for _ in 0..prior.unknowns() {
            let which = random.random_range(0..prior.unknowns());
            let width = if which == 0 { prior.base(&hyper).variance.sqrt() } else { 1.5 };
            hyper[which] = slice(random, hyper[which], width, |value| {
                let mut trial = hyper;
                trial[which] = value;
                prior.ln_density(&trial) + moments.ln_likelihood(&prior.base(&trial))
            });
        }
        self.set_hyper(hyper);
    }
}
