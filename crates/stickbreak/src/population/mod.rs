//! The population: its atoms, its base measure and the moves that change them.
//!
//! Nothing here knows how units were measured. A measurement model supplies [`Columns`], and that is all.

mod base;
mod explorer;
mod hyper;
mod landmarks;
pub mod law;
mod mixture;
mod moves;
mod pair;
mod regroup;
mod stretch;
mod trajectory;

use serde::{Deserialize, Serialize};

pub use base::{Base, Strays, Widths};
pub use explorer::{Explorer, Move, Rules};
pub use hyper::{AtomMoments, BasePrior, Followers, Hyper, LearnedBase, update_base};
pub use mixture::{Columns, Mixture};
pub use regroup::{redraw_atoms, redraw_population};

/// One normal component of the population. A variance of zero makes it a point mass.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Atom {
    /// Its share of the population.
    pub weight: f64,
    /// Its mean.
    pub mean: f64,
    /// Its variance.
    pub variance: f64,
}

/// A change of origin and unit: x becomes `shift + scale * x`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Affine {
    /// Where zero goes.
    pub shift: f64,
    /// What one unit becomes.
    pub scale: f64,
}

impl Affine {
    /// No change.
    pub const IDENTITY: Self = Self { shift: 0.0, scale: 1.0 };

    /// Where a value goes.
    pub fn apply(self, value: f64) -> f64 {
        self.shift + self.scale * value
    }

    /// The change that undoes this one.
    pub fn inverse(self) -> Self {
        Self { shift: -self.shift / self.scale, scale: 1.0 / self.scale }
    }

    /// This change, and then another.
    pub fn then(self, next: Self) -> Self {
        Self { shift: next.apply(self.shift), scale: next.scale * self.scale }
    }

    /// Where atoms go.
    pub fn atoms(self, atoms: &[Atom]) -> Vec<Atom> {
        let square = self.scale * self.scale;
        atoms
            .iter()
            .map(|atom| Atom { mean: self.apply(atom.mean), variance: square * atom.variance, ..*atom })
            .collect()
    }
}

/// What a chain knows of the population between sweeps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Population {
    /// The concentration of a Dirichlet process; otherwise zero.
    pub alpha: f64,
    /// Every atom, down to a remainder too small for any unit to fall in.
    pub atoms: Vec<Atom>,
    /// The parameters of the base measure.
    pub hyper: Hyper,
}

/// One posterior draw of the population, on the reported scale.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PopulationDraw {
    /// The atoms, with the occupied ones first.
    pub atoms: Vec<Atom>,
    /// The number of units in each occupied atom.
    pub sizes: Vec<u32>,
    /// The base measure of this draw.
    pub base: Base,
}

impl PopulationDraw {
    /// Puts the occupied atoms first. Atoms past the end of `sizes` are empty.
    pub fn arranged(mut atoms: Vec<Atom>, mut sizes: Vec<u32>, base: Base) -> Self {
        for index in (0..sizes.len()).rev() {
            if sizes[index] == 0 {
                atoms.swap(index, sizes.len() - 1);
                sizes.swap_remove(index);
            }
        }
        Self { atoms, sizes, base }
    }

    /// Whether the atoms make a distribution, and each size has one.
    pub fn is_sound(&self) -> bool {
        let is_atom =
            |atom: &Atom| atom.weight >= 0.0 && atom.mean.is_finite() && (0.0..f64::INFINITY).contains(&atom.variance);
        let total: f64 = self.atoms.iter().map(|atom| atom.weight).sum();
        self.atoms.iter().all(is_atom) && (total - 1.0).abs() < 0.01 && self.sizes.len() <= self.atoms.len()
    }
}
