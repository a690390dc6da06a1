//! The base measure, from which atoms are drawn, and priors under which it is learned.

use serde::{Deserialize, Serialize};

use super::{Affine, Atom};
use crate::numerics::normal::{self, LN_SQRT_TAU};
use crate::numerics::random::{self, Random};
use crate::{Result, flag::BASE, require};

/// N(`mean`, `variance`) for an atom's mean, times InvGamma(`shape`, `scale`) for its variance.
///
/// With a `scale` of zero the atoms are point masses.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Base {
    /// The centre of the atoms' means.
    pub mean: f64,
    /// The variance of the atoms' means.
    pub variance: f64,
    /// The shape of the law of the atoms' variances.
    pub shape: f64,
    /// The scale of the law of the atoms' variances.
    pub scale: f64,
    /// A constant that is added to each atom's variance: the blur that keeps rounded values from growing spikes.
    #[serde(default)]
    pub blur: f64,
}

impl Base {
    /// A base measure from its mean, variance, shape and scale.
    pub const fn new([mean, variance, shape, scale]: [f64; 4]) -> Self {
        Self { mean, variance, shape, scale, blur: 0.0 }
    }

    /// Checks a user's four numbers. Point masses ignore the last two.
    pub fn checked([mean, variance, shape, scale]: [f64; 4], point_masses: bool) -> Result<Self> {
        let is_positive = |value: f64| (1e-200..=1e200).contains(&value);
        require!(mean.abs() <= 1e100 && is_positive(variance), "{BASE} needs a finite mean and a variance above zero");
        if point_masses {
            return Ok(Self::new([mean, variance, 1.0, 0.0]));
        }
        require!(
            (0.1..=1e6).contains(&shape) && is_positive(scale),
            "{BASE} needs a shape from 0.1 to 1e6 and a scale above zero"
        );
        Ok(Self::new([mean, variance, shape, scale]))
    }

    /// Whether atoms have no width.
    pub fn has_point_masses(&self) -> bool {
        self.scale == 0.0
    }

    /// The same measure after a change of origin and unit.
    pub fn mapped(self, map: Affine) -> Self {
        let square = map.scale * map.scale;
        let (variance, scale, blur) = (square * self.variance, square * self.scale, square * self.blur);
        Self { mean: map.apply(self.mean), variance, shape: self.shape, scale, blur }
    }

    /// Draws an atom and gives it this weight.
    pub fn draw(&self, weight: f64, random: &mut Random) -> Atom {
        let mean = self.mean + self.variance.sqrt() * random::normal(random);
        let width =
            if self.has_point_masses() { 0.0 } else { self.scale / random::gamma(random, self.shape).max(1e-60) };
        Atom { weight, mean, variance: width + self.blur }
    }

    /// The part of the log density of (mean, log variance) that depends on the atom.
    pub(super) fn ln_kernel(&self, atom: &Atom) -> f64 {
        let location = -0.5 * (atom.mean - self.mean).powi(2) / self.variance;
        if self.has_point_masses() {
            return location;
        }
        let ratio = self.scale / atom.variance;
        location + self.shape * ratio.ln() - ratio
    }

    /// The rest of that log density.
    pub(super) fn ln_constant(&self) -> f64 {
        let width = if self.has_point_masses() { 0.0 } else { libm::lgamma(self.shape) };
        -0.5 * self.variance.ln() - LN_SQRT_TAU - width
    }
}

/// What a set of atoms says about the base measure that they came from.
#[derive(Debug, Clone, Copy)]
pub struct AtomMoments {
    count: f64,
    centre: f64,
    squares: f64,
    precisions: f64,
}

impl AtomMoments {
    /// Sums over the atoms, unweighted.
    pub fn of(atoms: &[Atom]) -> Self {
        let count = atoms.len() as f64;
        let centre = atoms.iter().map(|atom| atom.mean).sum::<f64>() / count;
        let squares = atoms.iter().map(|atom| (atom.mean - centre).powi(2)).sum();
        Self { count, centre, squares, precisions: atoms.iter().map(|atom| 1.0 / atom.variance).sum() }
    }

    fn squares_about(&self, mean: f64) -> f64 {
        self.squares + self.count * (self.centre - mean).powi(2)
    }

    /// The log density of the atoms, but for terms that depend on them and on the shape alone.
    pub fn ln_likelihood(&self, base: &Base) -> f64 {
        let location = -0.5 * (self.squares_about(base.mean) / base.variance + self.count * base.variance.ln());
        if base.has_point_masses() {
            return location;
        }
        location + self.count * base.shape * base.scale.ln() - base.scale * self.precisions
    }

    /// Its slopes as the base measure shifts, and as it stretches about `origin`, per unit of log scale.
    pub fn slopes(&self, base: &Base, origin: f64) -> [f64; 2] {
        let pull = self.count * (self.centre - base.mean) / base.variance;
        let location = pull * (base.mean - origin) + self.squares_about(base.mean) / base.variance - self.count;
        [pull, location + 2.0 * (self.count * base.shape - base.scale * self.precisions)]
    }
}

/// The location of a base measure, the log of its scale, and one more number for its form.
pub type Hyper = [f64; 3];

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
/// A new unit has mean m and variance tau^2 under it. A share rho of that variance lies between atoms and the rest
/// within them: N(m, rho tau^2) x InvGamma(2, (1 - rho) tau^2). The priors are m ~ N(centre, (3 spread)^2),
/// tau ~ half-normal(1.5 spread) and rho uniform. The parameters are m, log tau and logit rho.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LearnedBase {
    /// The middle of the data.
    pub centre: f64,
    /// The spread of the data, noise included.
    pub spread: f64,
    /// Whether atoms are point masses, which fixes rho at 1.
    pub point_masses: bool,
}

impl LearnedBase {
    /// The prior standard deviation of m, in spreads.
    pub const LOCATION_SD: f64 = 3.0;
    /// The scale of the half-normal prior on tau, in spreads.
    pub const SCALE_SD: f64 = 1.5;
}

impl BasePrior for LearnedBase {
    fn base(&self, &[mean, ln_scale, logit_share]: &Hyper) -> Base {
        let total = (2.0 * ln_scale).exp();
        if self.point_masses {
            return Base::new([mean, total, 1.0, 0.0]);
        }
        let odds = logit_share.exp();
        Base::new([mean, total * odds / (1.0 + odds), 2.0, total / (1.0 + odds)])
    }

    fn unknowns(&self) -> usize {
        if self.point_masses { 2 } else { 3 }
    }

    fn ln_density(&self, &[mean, ln_scale, logit_share]: &Hyper) -> f64 {
        let location = normal::ln_density((mean - self.centre) / self.spread, 0.0, Self::LOCATION_SD.powi(2));
        let scale = ln_scale - 0.5 * (ln_scale.exp() / (Self::SCALE_SD * self.spread)).powi(2);
        location + scale + logit_share - 2.0 * logit_share.exp().ln_1p()
    }

    fn can_collapse(&self) -> bool {
        true
    }
}
