//! The Gibbs step: deal the units among the atoms, forget the empty ones, and draw everything else afresh.

use super::{Atom, Base, Explorer, update_base};
use crate::numerics::random::{Random, exponential, gamma, ln_gamma_draw};
use crate::prior::WeightLaw;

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

/// The same under any law of the weights.
pub fn redraw_population(
    atoms: &mut Vec<Atom>,
    sizes: &[u32],
    (law, alpha): (&WeightLaw, f64),
    base: &Base,
    random: &mut Random,
) {
    match law {
        WeightLaw::OneAtom => {}
        WeightLaw::Process(_) => redraw_atoms(atoms, sizes, alpha, base, random),
        WeightLaw::Finite(finite) => {
            atoms.truncate(sizes.len());
            let components = finite.draw_components(sizes.len(), random);
            atoms.resize_with(components, || base.draw(0.0, random));
            for (index, atom) in atoms.iter_mut().enumerate() {
                let size = sizes.get(index).map_or(0.0, |&size| size.into());
                atom.weight = ln_gamma_draw(random, size + law.power()).exp().max(1e-300);
            }
            let total: f64 = atoms.iter().map(|atom| atom.weight).sum();
            atoms.iter_mut().for_each(|atom| atom.weight /= total);
        }
    }
}

impl Explorer<'_> {
    /// Takes the step, which is reversible, and returns the sizes of the occupied atoms. Those now come first.
    ///
    /// It is the update of Pitman's (1996) posterior representation, with alpha as in Escobar and West (1995).
    pub fn regroup(&mut self, random: &mut Random) -> Vec<u32> {
        let law = self.rules.weights;
        let mut sizes = vec![0; self.count()];
        if law.has_clusters() {
            self.mixture.allocate(&mut sizes, random);
        } else {
            sizes[0] = self.rules.units as u32;
        }
        for index in (0..sizes.len()).rev() {
            if sizes[index] == 0 {
                sizes.swap_remove(index);
                self.mixture.remove(index);
            }
        }
        self.alpha = law.draw_alpha(sizes.len(), self.alpha, random);
        if self.rules.base.unknowns() > 0 {
            self.set_hyper(update_base(self.rules.base, self.hyper, self.mixture.atoms(), random));
        }
        self.mixture.rewrite(|atoms| redraw_population(atoms, &sizes, (law, self.alpha), &self.base, random));
        sizes
    }
}
