//! What a user may ask of a fit. The command line, R and Python all fill in these types.

use serde::{Deserialize, Serialize};

pub use crate::item_model::{Curves, ItemModel, ItemModels, Traits};
use crate::presentation::Presentation;
use crate::prior::{Components, PriorOptions};

/// The family of the population.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// A Dirichlet-process mixture of normals
    #[default]
    Dpm,
    /// One normal
    Normal,
    /// A Dirichlet process: the units of a cluster share one exact value (effects only)
    Dp,
    /// A mixture of normals with a prior on their number
    Mfm,
}

impl Family {
    /// What goes before "population".
    pub fn name(self) -> &'static str {
        match self {
            Self::Dpm => "Dirichlet-process mixture",
            Self::Dp => "discrete Dirichlet-process",
            Self::Normal => "normal",
            Self::Mfm => "finite-mixture",
        }
    }

    /// Whether the population is a smooth mixture, whose shape is learned.
    pub fn is_mixture(self) -> bool {
        matches!(self, Self::Dpm | Self::Mfm)
    }
}

/// The scale on which a test is reported.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Scale {
    /// Thresholds and log slopes each average zero.
    Items,
    /// The population has this mean and standard deviation in every draw.
    Population([f64; 2]),
}

impl Scale {
    /// Mean 0 and standard deviation 1.
    pub const STANDARD: Self = Self::Population([0.0, 1.0]);
}

impl std::str::FromStr for Scale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "items" => Ok(Self::Items),
            "standard" => Ok(Self::STANDARD),
            pair => (numbers(pair).ok().filter(|[mean, sd]| mean.abs() <= 1e9 && (1e-6..=1e9).contains(sd)))
                .map(Self::Population)
                .ok_or_else(|| "expected standard, items, or a mean and a standard deviation above zero".into()),
        }
    }
}

impl TryFrom<String> for Scale {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Scale> for String {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::Items => "items".into(),
            Scale::STANDARD => "standard".into(),
            Scale::Population([mean, sd]) => format!("{mean},{sd}"),
        }
    }
}

/// What fixes the origin and the unit of the ability scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Identify {
    /// Difficulties and log slopes sum to zero in the model
    Items,
    /// The model is unconstrained, and each draw is rescaled so that difficulties and log slopes sum to zero
    Draws,
    /// Ability is standard normal
    Ability,
}

/// An item whose parameters are known.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The item's name in the data.
    pub item: String,
    /// Its difficulty, or its thresholds from lowest category to highest.
    pub thresholds: Vec<f64>,
    /// Its slope, in a model that has slopes.
    pub discrimination: Option<f64>,
    /// Its chance of guessing, in the 3PL.
    pub guessing: Option<f64>,
}

/// The item model and its priors.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct ItemOptions {
    /// The model of every item that `item_models` does not name.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub model: ItemModel,
    /// The reported scale: standard, items, or the population's MEAN,SD (default: items for rasch and pcm, else standard)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SCALE", allow_hyphen_values = true))]
    pub scale: Option<Scale>,
    /// What fixes the scale in the model (default: items for rasch and pcm, draws for the others)
    #[cfg_attr(feature = "clap", arg(long))]
    pub identify: Option<Identify>,
    /// Normal prior on each difficulty or threshold (default: nearly flat over the usual range)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,VARIANCE", value_parser = numbers::<2>, allow_hyphen_values = true))]
    pub difficulty_prior: Option<[f64; 2]>,
    /// Normal prior on each log slope (default: a Gamma on the slope, which lets it come near zero)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,VARIANCE", value_parser = numbers::<2>, allow_hyphen_values = true))]
    pub slope_prior: Option<[f64; 2]>,
    /// Beta prior on each chance of guessing (default: 4,12)
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_parser = numbers::<2>))]
    pub guessing_prior: Option<[f64; 2]>,
    /// Fix each chance of guessing at this value
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHANCE"))]
    pub guessing: Option<f64>,
    /// Let items differ between groups, and anchored items drift from their known values
    #[cfg_attr(feature = "clap", arg(long))]
    pub dif: bool,
    /// Items, by their exact names, that have another model than `model`.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub item_models: Vec<(String, ItemModel)>,
    /// Items whose parameters are known. They fix the scale.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchored: Vec<Anchor>,
}

/// The population and its prior.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct PopulationOptions {
    /// The family of the population
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub population: Family,
    /// A fixed base measure, normal times inverse gamma, in the data's units
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,VARIANCE,SHAPE,SCALE", value_parser = numbers::<4>, allow_hyphen_values = true))]
    pub base: Option<[f64; 4]>,
    /// With population mfm, the prior mean of the number of components (default: 3, or as clusters implies)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN"))]
    pub finite_mixture: Option<f64>,
    /// The prior on that number (default: geometric)
    #[cfg_attr(feature = "clap", arg(long))]
    pub components: Option<Components>,
    /// The parameter of the components' symmetric Dirichlet weights (default: 1)
    #[cfg_attr(feature = "clap", arg(long))]
    pub dirichlet: Option<f64>,
    /// The prior on alpha, or the belief from which to derive it
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub prior: PriorOptions,
}

/// The priors that only effects have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct EffectPriors {
    /// One normal prior for every coefficient, in the data's units (default: wide, and scaled to each covariate)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,VARIANCE", value_parser = numbers::<2>, allow_hyphen_values = true))]
    pub coefficient_prior: Option<[f64; 2]>,
    /// The scale of a half-normal prior on the population's spread (default: wide, and scaled to the data)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SCALE"))]
    pub heterogeneity_prior: Option<f64>,
}

/// How long to sample, and on how many threads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Effort {
    /// Draws per chain (default: until converged)
    #[cfg_attr(feature = "clap", arg(long))]
    pub draws: Option<usize>,
    /// Draws per chain after which a run that has not converged gives up (default: 20000)
    #[cfg_attr(feature = "clap", arg(long))]
    pub max_draws: Option<usize>,
    /// Threads (default: one per core). The draws do not depend on it
    #[cfg_attr(feature = "clap", arg(long))]
    pub threads: Option<usize>,
}

/// Everything that decides a fit, apart from the data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct FitOptions {
    /// The item model. Only responses have one.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(flatten)]
    pub items: ItemOptions,
    /// The population
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub population: PopulationOptions,
    /// The priors of effects.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(flatten)]
    pub effects: EffectPriors,
    /// How to show effects.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub presentation: Presentation,
    /// Chains (default: 4)
    #[cfg_attr(feature = "clap", arg(long))]
    pub chains: Option<usize>,
    /// The seed (default: fresh, and recorded)
    #[cfg_attr(feature = "clap", arg(long))]
    pub seed: Option<u64>,
    /// How long to sample
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub effort: Effort,
}

/// What to work out for each unit, beyond its estimates and rank.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct UnitOptions {
    /// Give each unit's chance of lying above this value, and the share of the population that does. Several values make bands (default: 0, or the mean of the scale)
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true))]
    #[serde(with = "one_or_many")]
    pub cut: Vec<f64>,
    /// Give each unit's chance of being in this top percentage of the units (default: 10)
    #[cfg_attr(feature = "clap", arg(long, value_name = "PERCENT"))]
    pub top: Option<f64>,
    /// Plausible values to draw for each unit (default: 0)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub plausible_values: Option<usize>,
    /// What a test measures, if that is not an ability.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trait_name: Option<String>,
}

/// A list as null, one number, or several.
mod one_or_many {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(values: &[f64], out: S) -> Result<S::Ok, S::Error> {
        if values.len() > 1 { values.serialize(out) } else { values.first().serialize(out) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(given: D) -> Result<Vec<f64>, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number or a list of numbers")]
        enum Given {
            One(Option<f64>),
            Many(Vec<f64>),
        }
        Ok(match Given::deserialize(given)? {
            Given::One(value) => Vec::from_iter(value),
            Given::Many(values) => values,
        })
    }
}

/// Reads exactly `N` numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let parsed: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parsed
        .and_then(|values| values.try_into().ok())
        .ok_or_else(|| format!("expected {N} numbers with commas between them"))
}
