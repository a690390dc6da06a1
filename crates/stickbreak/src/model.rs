//! A model with every prior as numbers. A run keeps it, so that no later default can change what its draws mean.

use serde::{Deserialize, Serialize};

use crate::options::{Anchor, Family, Identify, ItemModels, Scale};
use crate::population::{Affine, Base, LearnedBase};
use crate::prior::WeightPrior;

/// All that decides a posterior, apart from the data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The family of the population.
    pub family: Family,
    /// The law of its weights.
    pub weights: WeightPrior,
    /// The law of its atoms.
    pub base: BaseModel,
    /// A variance that is added to every atom's, so that rounded values grow no spikes.
    pub blur: f64,
    /// The items, if the data are a test.
    pub test: Option<TestModel>,
    /// One for each column of the covariates.
    pub coefficients: Vec<Coefficient>,
    /// The scale of the half-normal prior on the spread of a unit's rows about it, if they have one.
    pub residual_scale: Option<f64>,
}

/// The base measure.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseModel {
    /// It is known.
    Fixed(Base),
    /// Its location and scales have priors.
    Learned(LearnedBase),
    /// There is none: the population is N(0, 1).
    Standard,
}

/// The normal prior of one coefficient.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Coefficient {
    /// The value of the covariate at which the population is taken: its mean in the fitted data.
    pub centre: f64,
    /// The prior mean.
    pub mean: f64,
    /// The prior variance.
    pub variance: f64,
}

/// The items of a test. Priors and the base measure are on the model's scale.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestModel {
    /// Each item's curves.
    pub model: ItemModels,
    /// What fixes the model's scale, where anchors do not.
    pub identify: Option<Identify>,
    /// The known items, as they were given.
    pub anchors: Vec<Anchor>,
    /// The map from the model's scale to that of the anchors.
    pub to_anchors: Affine,
    /// The reported scale, where it is neither that of the anchors nor the standard normal of `ability`.
    pub scale: Option<Scale>,
    /// Whether all items share a slope that need not be 1, as under Rasch on any scale but logits.
    pub has_common_slope: bool,
    /// The prior on each threshold.
    pub thresholds: ThresholdPrior,
    /// The prior on each slope, if they are free.
    pub slopes: Option<SlopePrior>,
    /// The Beta prior on each chance of guessing, if there is one.
    pub guessing: Option<[f64; 2]>,
    /// The value of that chance, where it is known instead.
    pub fixed_guessing: Option<f64>,
    /// The prior on an item's departures in a group, if it may have any.
    pub dif: Option<DifPrior>,
}

/// The prior on a shift in logits, and on the log of a ratio of slopes: a narrow Cauchy times a wide normal.
///
/// It says that most are near zero, and hardly shrinks one that clearly is not. So the items that agree between groups
/// fix the scale, and nobody has to choose them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DifPrior {
    /// The scale of the Cauchy.
    pub scale: f64,
    /// The standard deviation of the normal, for a shift and for a log ratio.
    pub reaches: [f64; 2],
}

/// The prior on a threshold.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThresholdPrior {
    /// A normal, with this mean and variance.
    Normal([f64; 2]),
    /// The slope times the threshold has a density proportional to exp(-(x / this)^4). It is all but flat over the
    /// usual range, so that many items together do not pull the scale in, and a flat item may lie anywhere.
    FlatTop(f64),
}

/// The prior on a slope.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SlopePrior {
    /// Its log is normal, with this mean and variance.
    LogNormal([f64; 2]),
    /// A Gamma, with this shape and rate.
    Gamma([f64; 2]),
}

impl TestModel {
    /// Whether an item may depart in a group: in all but the first, and there too if it is anchored.
    pub fn may_depart(&self, item: &str, group: usize) -> bool {
        self.dif.is_some() && (group > 0 || self.anchors.iter().any(|anchor| anchor.item == item))
    }
}

impl Model {
    /// Whether the population can have more than one cluster.
    pub fn has_clusters(&self) -> bool {
        self.weights != WeightPrior::OneAtom
    }

    /// Whether there are coefficients or a residual spread to learn.
    pub fn has_regression(&self) -> bool {
        !self.coefficients.is_empty() || self.residual_scale.is_some()
    }

    /// The population's mean and standard deviation, where the scale fixes them.
    pub fn fixed_moments(&self) -> Option<[f64; 2]> {
        if let Some(Scale::Population(moments)) = self.test.as_ref()?.scale { Some(moments) } else { None }
    }

    /// The base measure of a draw, from its [`Base::numbers`] and its blur.
    pub fn base_of_draw(&self, numbers: [f64; 4], blur: f64) -> Base {
        match self.base {
            BaseModel::Learned(learned) => Base { strays: learned.strays, blur, ..Base::new(numbers) },
            BaseModel::Fixed(base) if self.test.is_none() => Base { blur, ..base },
            BaseModel::Fixed(_) | BaseModel::Standard => Base::new(numbers),
        }
    }

    /// The part that covariates add to a predictor.
    pub fn offset(&self, covariates: &[f64], coefficients: &[f64]) -> f64 {
        let terms = covariates.iter().zip(&self.coefficients).zip(coefficients);
        terms.map(|((value, prior), coefficient)| (value - prior.centre) * coefficient).sum()
    }
}
