//! Priors under which the base measure is learned, and its updates.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Affine, Atom, Base, Strays, Widths};
use crate::numerics::random::{Random, accept, normal, slice, uniform};

/// The location of a base measure, the log of its scale, and one more number for its form.
pub type Hyper = [f64; 3];

/// The standard deviation of a jump in a log scale. It must cross from the widths of whole samples to those of modes.
const JUMP: f64 = 4.0;

/// A family of base measures, with a prior over it.
pub trait BasePrior {
    /// The member with these parameters.
    fn base(&self, hyper: &Hyper) -> Base;

    /// How many of the parameters are unknown, counted from the first.
    fn unknowns(&self) -> usize;

    /// The log prior density of the parameters, up to a constant.
    fn ln_density(&self, hyper: &Hyper) -> f64;

    /// Whether the scale may be so near zero that the atoms and the base measure can only move together.
    fn can_collapse(&self) -> bool {
        false
    }
}

impl BasePrior for Base {
    fn base(&self, _: &Hyper) -> Base {
        *self
    }

    fn unknowns(&self) -> usize {
        0
    }

    fn ln_density(&self, _: &Hyper) -> f64 {
        0.0
    }
}

/// The default for effects and densities: a base measure whose location and two scales are learned.
///
/// But for strays, a new unit has mean m and variance tau^2 under it. A share rho of that variance lies between atoms
/// and the rest within them: N(m, rho tau^2) x InvGamma(2, (1 - rho) tau^2). The prior on m is normal, on tau
/// half-normal, and on rho uniform. The parameters are m, log tau and logit rho.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LearnedBase {
    /// The prior mean of m.
    pub centre: f64,
    /// Its prior standard deviation.
    pub centre_sd: f64,
    /// The scale of the half-normal prior on tau.
    pub spread_scale: f64,
    /// Whether atoms are point masses, which fixes rho at 1.
    pub point_masses: bool,
    /// The atoms that need not be like the rest.
    pub strays: Option<Strays>,
}

impl BasePrior for LearnedBase {
    fn base(&self, &[mean, ln_scale, logit_share]: &Hyper) -> Base {
        let (total, odds) = ((2.0 * ln_scale).exp(), logit_share.exp());
        let (variance, widths) = match self.point_masses {
            true => (total, Widths::None),
            false => (total * odds / (1.0 + odds), Widths::InverseGamma { shape: 2.0, scale: total / (1.0 + odds) }),
        };
        Base { mean, variance, widths, blur: 0.0, strays: self.strays }
    }

    fn unknowns(&self) -> usize {
        if self.point_masses { 2 } else { 3 }
    }

    fn ln_density(&self, &[mean, ln_scale, logit_share]: &Hyper) -> f64 {
        let squares = ((mean - self.centre) / self.centre_sd).powi(2) + (ln_scale.exp() / self.spread_scale).powi(2);
        ln_scale - 0.5 * squares + logit_share - 2.0 * logit_share.exp().ln_1p()
    }

    fn can_collapse(&self) -> bool {
        true
    }
}

/// What a set of atoms says about the regular laws of the base measure that they came from.
#[derive(Debug, Clone, Copy)]
pub struct AtomMoments {
    means: f64,
    centre: f64,
    squares: f64,
    variances: f64,
    precisions: f64,
}

impl AtomMoments {
    /// Sums over the atoms, unweighted.
    pub fn of(atoms: &[Atom]) -> Self {
        Self::of_some(atoms.iter().map(|atom| atom.mean), atoms.iter().map(|atom| atom.variance))
    }

    fn of_some(means: impl Iterator<Item = f64> + Clone, variances: impl Iterator<Item = f64> + Clone) -> Self {
        let count = means.clone().count() as f64;
        let centre = means.clone().sum::<f64>() / count.max(1.0);
        let squares = means.map(|mean| (mean - centre).powi(2)).sum();
        let precisions = variances.clone().map(f64::recip).sum();
        Self { means: count, centre, squares, variances: variances.count() as f64, precisions }
    }

    fn squares_about(&self, mean: f64) -> f64 {
        self.squares + self.means * (self.centre - mean).powi(2)
    }

    /// The log density of the atoms under normal times inverse gamma, but for terms in them and the shape alone.
    pub fn ln_likelihood(&self, base: &Base) -> f64 {
        let [mean, variance, shape, scale] = base.numbers();
        let location = -0.5 * (self.squares_about(mean) / variance + self.means * variance.ln());
        if base.has_point_masses() {
            return location;
        }
        location + self.variances * shape * scale.ln() - scale * self.precisions
    }

    /// Its gradient as the base measure shifts, and as it stretches about `origin`, per unit of log scale.
    pub fn gradient(&self, base: &Base, origin: f64) -> [f64; 2] {
        let [mean, variance, shape, scale] = base.numbers();
        let pull = self.means * (self.centre - mean) / variance;
        let location = pull * (mean - origin) + self.squares_about(mean) / variance - self.means;
        [pull, location + 2.0 * (self.variances * shape - scale * self.precisions)]
    }
}

/// For each atom, whether its mean and its variance follow the learned laws, or are stray.
///
/// They are drawn given the atoms and held for one step, as auxiliary variables.
#[derive(Debug, Clone)]
pub struct Followers(pub Vec<[bool; 2]>);

impl Followers {
    /// Draws them.
    pub fn pick(base: &Base, atoms: &[Atom], random: &mut Random) -> Self {
        let of_atom = |atom| base.chances_of_regular(atom).map(|chance| chance == 1.0 || uniform(random) < chance);
        Self(atoms.iter().map(of_atom).collect())
    }

    /// Shifts or stretches the followers together with the base measure, in steps that suit so many units with this
    /// noise. They keep their places relative to it, so only its own prior enters the log ratio, which is returned.
    pub fn drift(
        &self,
        prior: &dyn BasePrior,
        hyper: &Hyper,
        atoms: &mut [Atom],
        [units, noise]: [f64; 2],
        random: &mut Random,
    ) -> (Hyper, f64) {
        let moving = || atoms.iter().zip(&self.0).filter(|(_, follows)| follows[0]).map(|(atom, _)| atom);
        let weight: f64 = moving().map(|atom| atom.weight).sum();
        let average =
            |value: &dyn Fn(&Atom) -> f64| moving().map(|atom| atom.weight * value(atom)).sum::<f64>() / weight;
        let centre = if weight > 0.0 { average(&|atom| atom.mean) } else { hyper[0] };
        let map = if weight > 0.0 && random.random_ratio(1, 3) {
            let variance = average(&|atom| atom.variance + (atom.mean - centre).powi(2));
            Affine { shift: 2.4 * ((variance + noise) / units).sqrt() * normal(random), scale: 1.0 }
        } else {
            let scale = (2.5 * units.powf(-0.5 * uniform(random).powi(2)) * normal(random)).exp();
            Affine { shift: centre * (1.0 - scale), scale }
        };
        for (atom, &[mean, variance]) in atoms.iter_mut().zip(&self.0) {
            atom.mean = if mean { map.apply(atom.mean) } else { atom.mean };
            atom.variance *= if variance { map.scale * map.scale } else { 1.0 };
        }
        let moved = [map.apply(hyper[0]), hyper[1] + map.scale.ln(), hyper[2]];
        (moved, prior.ln_density(&moved) - prior.ln_density(hyper))
    }
}

/// A reversible update of the base measure, given atoms that were drawn from it.
pub fn update_base(prior: &dyn BasePrior, mut hyper: Hyper, atoms: &[Atom], random: &mut Random) -> Hyper {
    let base = prior.base(&hyper);
    if base.strays.is_some() && random.random_ratio(1, 4) {
        return jump(prior, hyper, atoms, random);
    }
    let Followers(follows) = Followers::pick(&base, atoms, random);
    let regular = |part: usize| atoms.iter().zip(&follows).filter(move |pair| pair.1[part]).map(|pair| pair.0);
    let moments = AtomMoments::of_some(regular(0).map(|atom| atom.mean), regular(1).map(|atom| atom.variance));
    for _ in 0..prior.unknowns() {
        let which = random.random_range(0..prior.unknowns());
        let width = if which == 0 { prior.base(&hyper).variance.sqrt() } else { 1.5 };
        hyper[which] = slice(random, hyper[which], width, |value| {
            let mut trial = hyper;
            trial[which] = value;
            prior.ln_density(&trial) + moments.ln_likelihood(&prior.base(&trial))
        });
    }
    hyper
}

/// Long Metropolis steps of the two scales, with the strays summed out. Where all the atoms have become narrow as
/// strays, only these can bring the regular law down to them.
fn jump(prior: &dyn BasePrior, mut hyper: Hyper, atoms: &[Atom], random: &mut Random) -> Hyper {
    let ln_density = |hyper: &Hyper| {
        let base = prior.base(hyper);
        prior.ln_density(hyper) + atoms.iter().map(|atom| base.ln_kernel(atom)).sum::<f64>()
    };
    let mut current = ln_density(&hyper);
    for _ in 0..4 {
        let (mut trial, step) = (hyper, JUMP * normal(random));
        // Each kind of step leaves the other kind of variance as it is.
        let [between, within] = [-hyper[2], hyper[2]].map(|logit| 2.0 * hyper[1] - logit.exp().ln_1p());
        let [between, within] = if random.random() { [between + step, within] } else { [between, within + step] };
        trial[1..].copy_from_slice(&match prior.unknowns() {
            3 => [0.5 * (between + (within - between).exp().ln_1p()), between - within],
            _ => [hyper[1] + 0.5 * step, hyper[2]],
        });
        let proposed = ln_density(&trial);
        if accept(random, proposed - current) {
            (hyper, current) = (trial, proposed);
        }
    }
    hyper
}
