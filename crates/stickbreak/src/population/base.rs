//! The base measure, from which atoms are drawn.

use serde::{Deserialize, Serialize};

use super::{Affine, Atom};
use crate::flag::BASE;
use crate::numerics::normal::LN_SQRT_TAU;
use crate::numerics::random::{self, Random, uniform};
use crate::{Result, require};

/// N(`mean`, `variance`) for an atom's mean, times a law for its variance.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Base {
    /// The centre of the atoms' means.
    pub mean: f64,
    /// The variance of the atoms' means.
    pub variance: f64,
    /// The law of the atoms' variances.
    pub widths: Widths,
    /// A constant that is added to each atom's variance: the blur that keeps rounded values from growing spikes.
    pub blur: f64,
    /// The exceptions to both laws.
    pub strays: Option<Strays>,
}

/// The law of an atom's variance.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Widths {
    /// Atoms are point masses.
    None,
    /// An inverse gamma.
    InverseGamma {
        /// Its shape.
        shape: f64,
        /// Its scale.
        scale: f64,
    },
    /// The standard deviation is half-normal, with the root of this for its scale.
    HalfNormal {
        /// The mean of the variance.
        mean_square: f64,
    },
}

/// Broad laws that a few atoms take their mean or their variance from, whatever the other atoms are like.
///
/// Without them, one far unit or one narrow mode could be fitted only by a change in what all atoms share, which chains
/// make too rarely. A stray mean is even in asinh((mean - `centre`) / `spread`), and a stray variance in its log.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Strays {
    /// The chance that a mean is stray; and, independently, that a variance is.
    pub share: f64,
    /// The middle of the means.
    pub centre: f64,
    /// The distance from it beyond which their density falls as one over the distance.
    pub spread: f64,
    /// The greatest distance.
    pub reach: f64,
    /// The least and the greatest variance.
    pub variances: [f64; 2],
    /// asinh(`reach` / `spread`), and the log of the ratio of the two variances.
    lengths: [f64; 2],
}

impl Strays {
    /// Works out the constants of the two densities.
    pub fn new(share: f64, [centre, spread, reach]: [f64; 3], variances: [f64; 2]) -> Self {
        let lengths = [(reach / spread).asinh(), variances[1].ln() - variances[0].ln()];
        Self { share, centre, spread, reach, variances, lengths }
    }

    /// The densities of a mean and of a log variance.
    fn densities(&self, atom: &Atom) -> [f64; 2] {
        let distance = (atom.mean - self.centre) / self.spread;
        let of_mean = 0.5 / (self.lengths[0] * self.spread * (1.0 + distance * distance).sqrt());
        let is_allowed = (self.variances[0]..=self.variances[1]).contains(&atom.variance);
        [f64::from(distance.abs() * self.spread <= self.reach) * of_mean, f64::from(is_allowed) / self.lengths[1]]
    }
}

impl Widths {
    /// The shape of the Gamma variable that a variance is made from, and that variable for this variance.
    fn gamma(self, variance: f64) -> Option<(f64, f64)> {
        match self {
            Self::None => None,
            Self::InverseGamma { shape, scale } => Some((shape, scale / variance)),
            Self::HalfNormal { mean_square } => Some((0.5, 0.5 * variance / mean_square)),
        }
    }

    fn draw(self, random: &mut Random) -> f64 {
        match self {
            Self::None => 0.0,
            Self::InverseGamma { shape, scale } => scale / random::gamma(random, shape).max(1e-60),
            Self::HalfNormal { mean_square } => mean_square * random::normal(random).powi(2).max(1e-60),
        }
    }

    /// The density of the log variance.
    fn density(self, variance: f64) -> f64 {
        match self.gamma(variance) {
            None => 1.0,
            // The learned base measure has this shape, and asks often.
            Some((2.0, value)) => value.min(1e9).powi(2) * (-value).exp(),
            Some((shape, value)) => (shape * value.ln() - value - libm::lgamma(shape)).exp(),
        }
    }
}

impl Base {
    /// Normal times inverse gamma, from a mean, a variance, a shape and a scale. A scale of zero gives point masses.
    pub const fn new([mean, variance, shape, scale]: [f64; 4]) -> Self {
        let widths = if scale == 0.0 { Widths::None } else { Widths::InverseGamma { shape, scale } };
        Self { mean, variance, widths, blur: 0.0, strays: None }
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

    /// The four numbers of [`Self::new`]. The last two are 1 and 0 for anything but an inverse gamma.
    pub fn numbers(&self) -> [f64; 4] {
        match self.widths {
            Widths::InverseGamma { shape, scale } => [self.mean, self.variance, shape, scale],
            Widths::None | Widths::HalfNormal { .. } => [self.mean, self.variance, 1.0, 0.0],
        }
    }

    /// Whether atoms have no width.
    pub fn has_point_masses(&self) -> bool {
        self.widths == Widths::None
    }

    /// The same measure after a change of origin and unit.
    pub fn mapped(self, map: Affine) -> Self {
        let square = map.scale * map.scale;
        let widths = match self.widths {
            Widths::None => Widths::None,
            Widths::InverseGamma { shape, scale } => Widths::InverseGamma { shape, scale: square * scale },
            Widths::HalfNormal { mean_square } => Widths::HalfNormal { mean_square: square * mean_square },
        };
        let strays = self.strays.map(|strays| Strays {
            centre: map.apply(strays.centre),
            spread: map.scale * strays.spread,
            reach: map.scale * strays.reach,
            variances: strays.variances.map(|variance| square * variance),
            ..strays
        });
        Self { mean: map.apply(self.mean), variance: square * self.variance, widths, blur: square * self.blur, strays }
    }

    /// Draws an atom and gives it this weight.
    pub fn draw(&self, weight: f64, random: &mut Random) -> Atom {
        let mean = match self.strays.filter(|strays| uniform(random) < strays.share) {
            Some(strays) => strays.centre + strays.spread * (strays.lengths[0] * (2.0 * uniform(random) - 1.0)).sinh(),
            None => self.mean + self.variance.sqrt() * random::normal(random),
        };
        Atom { weight, mean, variance: self.draw_variance(random) + self.blur }
    }

    pub(super) fn draw_variance(&self, random: &mut Random) -> f64 {
        match self.strays.filter(|strays| !self.has_point_masses() && uniform(random) < strays.share) {
            Some(strays) => strays.variances[0] * (strays.lengths[1] * uniform(random)).exp(),
            None => self.widths.draw(random),
        }
    }

    /// For the mean and for the log variance: the regular part of its density, and the stray part.
    pub(super) fn parts(&self, atom: &Atom) -> [[f64; 2]; 2] {
        let (share, stray) = self.strays.map_or((0.0, [0.0; 2]), |strays| (strays.share, strays.densities(atom)));
        let location =
            (-0.5 * (atom.mean - self.mean).powi(2) / self.variance - LN_SQRT_TAU).exp() / self.variance.sqrt();
        let width = match self.widths {
            Widths::None => [1.0, 0.0],
            widths => [(1.0 - share) * widths.density(atom.variance), share * stray[1]],
        };
        [[(1.0 - share) * location, share * stray[0]], width]
    }

    /// The density of an atom's mean.
    pub fn mean_density(&self, atom: &Atom) -> f64 {
        self.parts(atom)[0].iter().sum()
    }

    /// The part of the log density of (mean, log variance) that depends on the atom. With strays that is all of it.
    pub fn ln_kernel(&self, atom: &Atom) -> f64 {
        if self.strays.is_some() {
            let [location, width] = self.parts(atom).map(|[regular, stray]| regular + stray);
            return (location * width).max(f64::MIN_POSITIVE).ln();
        }
        let width = self.widths.gamma(atom.variance).map_or(0.0, |(shape, value)| shape * value.ln() - value);
        width - 0.5 * (atom.mean - self.mean).powi(2) / self.variance
    }

    /// The rest of that log density.
    pub fn ln_constant(&self) -> f64 {
        if self.strays.is_some() {
            return 0.0;
        }
        -0.5 * self.variance.ln() - LN_SQRT_TAU - self.widths.gamma(1.0).map_or(0.0, |(shape, _)| libm::lgamma(shape))
    }

    /// About how closely the regular laws hold a mean and a log variance, as inverse variances.
    pub(super) fn precisions(&self) -> [f64; 2] {
        [self.variance.recip(), self.widths.gamma(1.0).map_or(1.0, |(shape, _)| shape)]
    }

    /// The gradient of the log density in the mean and the log variance, with the stray laws taken as flat.
    pub(super) fn gradient(&self, atom: &Atom) -> [f64; 2] {
        let sign = if matches!(self.widths, Widths::HalfNormal { .. }) { 1.0 } else { -1.0 };
        let of_width = self.widths.gamma(atom.variance).map_or(0.0, |(shape, value)| sign * (shape - value));
        let regular = self.chances_of_regular(atom);
        [regular[0] * (self.mean - atom.mean) / self.variance, regular[1] * of_width]
    }

    /// The chances that an atom's mean and its variance are not stray.
    pub(super) fn chances_of_regular(&self, atom: &Atom) -> [f64; 2] {
        if self.strays.is_none() {
            return [1.0; 2];
        }
        self.parts(atom).map(|[regular, stray]| if stray > 0.0 { regular / (regular + stray) } else { 1.0 })
    }
}
