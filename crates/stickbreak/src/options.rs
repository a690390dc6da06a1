//! What a user may ask of a fit. The command line, R and Python all fill in these types.

use serde::{Deserialize, Serialize};

use crate::prior::{AlphaPrior, PriorOptions};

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
}

/// How the chance of each answer depends on ability.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ItemModel {
    /// Right or wrong, with a difficulty
    #[default]
    Rasch,
    /// Right or wrong, with a difficulty and a slope
    #[serde(rename = "2pl")]
    #[cfg_attr(feature = "clap", value(name = "2pl"))]
    TwoPl,
    /// Right or wrong, with a difficulty, a slope and a chance of guessing
    #[serde(rename = "3pl")]
    #[cfg_attr(feature = "clap", value(name = "3pl"))]
    ThreePl,
    /// Ordered categories: partial credit
    Pcm,
    /// Ordered categories: generalised partial credit
    Gpcm,
    /// Ordered categories: graded response
    Grm,
}

impl ItemModel {
    /// Whether each item has its own slope.
    pub fn has_slopes(self) -> bool {
        !matches!(self, Self::Rasch | Self::Pcm)
    }

    /// Whether each item has a chance of guessing.
    pub fn has_guessing(self) -> bool {
        self == Self::ThreePl
    }

    /// Whether items may have more than two categories.
    pub fn is_ordinal(self) -> bool {
        matches!(self, Self::Pcm | Self::Gpcm | Self::Grm)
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
    /// The item model
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub model: ItemModel,
    /// What fixes the scale (default: items for rasch and pcm, draws for the others)
    #[cfg_attr(feature = "clap", arg(long))]
    pub identify: Option<Identify>,
    /// Normal prior on each difficulty or threshold (default: 0,3)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,VARIANCE", value_parser = numbers::<2>, allow_hyphen_values = true))]
    pub difficulty_prior: Option<[f64; 2]>,
    /// Normal prior on each log slope (default: 0.5,0.5)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,VARIANCE", value_parser = numbers::<2>, allow_hyphen_values = true))]
    pub slope_prior: Option<[f64; 2]>,
    /// Beta prior on each chance of guessing (default: 4,12)
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_parser = numbers::<2>))]
    pub guessing_prior: Option<[f64; 2]>,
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
    /// The prior on alpha, or the belief from which to derive it
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub prior: PriorOptions,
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
    /// The prior on alpha that the options came to. A fit records it here, and does not read it.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub prior_used: Option<AlphaPrior>,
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
    /// Give each unit's chance of lying above this value, and the share of the population that does (default: 0)
    #[cfg_attr(feature = "clap", arg(long, allow_hyphen_values = true))]
    pub cut: Option<f64>,
    /// Give each unit's chance of being in this top percentage of the units (default: 10)
    #[cfg_attr(feature = "clap", arg(long, value_name = "PERCENT"))]
    pub top: Option<f64>,
    /// Plausible values to draw for each unit (default: 0)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub plausible_values: Option<usize>,
}

/// Reads exactly `N` numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let parsed: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parsed
        .and_then(|values| values.try_into().ok())
        .ok_or_else(|| format!("expected {N} numbers with commas between them"))
}
