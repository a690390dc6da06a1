//! What a user may say about alpha: a prior, or a belief from which to derive one.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

#[cfg(feature = "clap")]
use crate::options::numbers;

use super::{AlphaPrior, Weight};
use crate::{
    Result,
    flag::{self, ALPHA, ALPHA_PRIOR},
    require,
};

/// How sure a belief about the mean count is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The variance is 5 (mean - 1)
    Low,
    /// The variance is 2.5 (mean - 1)
    #[default]
    Medium,
    /// The variance is 1.5 (mean - 1)
    High,
}

impl Confidence {
    /// The variance of the count that goes with this mean.
    pub fn variance(self, mean: f64) -> f64 {
        (mean - 1.0)
            * match self {
                Self::Low => 5.0,
                Self::Medium => 2.5,
                Self::High => 1.5,
            }
    }
}

/// How a prior is fitted to a belief.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The Gamma that gives the count exactly this mean and variance
    Moments,
    /// The Gamma from a closed-form approximation to those moments
    ClosedForm,
    /// The fixed alpha that gives the count this mean
    Fixed,
    /// The Gamma whose count is nearest to the belief in Kullback-Leibler divergence
    Kl,
    /// The Gamma that makes two statements exactly true
    Statements,
}

/// A published rule with its usual settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting)
    TwoStatements,
    /// Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn)
    SizeIndependent,
}

#[cfg(feature = "clap")]
const HEADING: &str = "Prior on alpha, or a belief about the clusters";

/// A prior on alpha, or a belief from which to derive one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct PriorOptions {
    /// A fixed alpha
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, allow_negative_numbers = true))]
    pub alpha: Option<f64>,
    /// SHAPE,RATE for a Gamma; stirling-gamma:A,B[,M]; jeffreys; or the JSON from elicit (default: 1,3)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "PRIOR", allow_hyphen_values = true))]
    pub alpha_prior: Option<AlphaPrior>,
    /// The number of clusters that you expect among the units
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "MEAN", allow_negative_numbers = true))]
    pub clusters: Option<f64>,
    /// The variance of that number
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, allow_negative_numbers = true))]
    pub variance: Option<f64>,
    /// Its coefficient of variation, instead
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub cv: Option<f64>,
    /// How sure you are of it, instead (default: medium)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub confidence: Option<Confidence>,
    /// An interval for the number of clusters, both ends included
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "LOW,HIGH", value_parser = numbers::<2>))]
    pub between: Option<[f64; 2]>,
    /// The chance of that interval (default: 0.8)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "P", value_parser = chance))]
    pub coverage: Option<f64>,
    /// The chances of 1, 2, 3, ... clusters
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "P1,P2,...", value_delimiter = ',', value_parser = chance))]
    pub pmf: Option<Vec<f64>>,
    /// The number of clusters is like a chi-square with these degrees of freedom
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "DF"))]
    pub chi_square: Option<f64>,
    /// Every number of clusters up to this one is as likely
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "MOST"))]
    pub uniform: Option<usize>,
    /// A published rule
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub rule: Option<Rule>,
    /// The chance of one cluster, for the two-statements rule (default: 0.34)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "P", value_parser = chance))]
    pub p_one: Option<f64>,
    /// The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "K,P", value_parser = numbers::<2>))]
    pub p_many: Option<[f64; 2]>,
    /// The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third each)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "P1,P2", value_parser = numbers::<2>))]
    pub p_alpha: Option<[f64; 2]>,
    /// The chances that the weight exceeds each of two thresholds, as the whole belief
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "T1,P1,T2,P2", value_parser = numbers::<4>))]
    pub p_weight: Option<[f64; 4]>,
    /// How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub method: Option<Method>,
    /// A bound on the chance that the weight exceeds the threshold
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "P", value_parser = chance))]
    pub at_most: Option<f64>,
    /// A value for that chance, to trade off against the count
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "P", value_parser = chance))]
    pub aim: Option<f64>,
    /// A value for a quantile of the weight, to trade off against the count
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "LEVEL,VALUE", value_parser = numbers::<2>))]
    pub aim_quantile: Option<[f64; 2]>,
    /// A value for the mean of the weight, to trade off against the count
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "VALUE"))]
    pub aim_mean: Option<f64>,
    /// The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets --tolerate)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub lambda: Option<f64>,
    /// What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "P", value_parser = chance))]
    pub tolerate: Option<f64>,
    /// The share of the population past which a cluster dominates (default: 0.5)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING, value_name = "T", value_parser = chance))]
    pub threshold: Option<f64>,
    /// The weight that is bounded or aimed at (default: largest)
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub weight: Option<Weight>,
}

/// Reads `0.8` or `80%`.
#[cfg(feature = "clap")]
fn chance(text: &str) -> Result<f64, std::num::ParseFloatError> {
    let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    Ok(number.trim().parse::<f64>()? / whole)
}

impl From<AlphaPrior> for PriorOptions {
    fn from(prior: AlphaPrior) -> Self {
        Self { alpha_prior: Some(prior), ..Self::default() }
    }
}

impl PriorOptions {
    /// Whether any part of a belief is given.
    pub fn has_belief(&self) -> bool {
        Self { alpha: None, alpha_prior: None, threshold: None, ..self.clone() } != Self::default()
    }

    /// The threshold for the weights.
    pub fn threshold(&self) -> Result<f64> {
        share(flag::THRESHOLD, self.threshold.unwrap_or(0.5))
    }

    /// The prior that these options ask for.
    pub fn resolve(&self, units: usize) -> Result<AlphaPrior> {
        if self.has_belief() {
            return Ok(self.elicit(units)?.prior);
        }
        self.threshold()?;
        require!(self.alpha.is_none() || self.alpha_prior.is_none(), "give {ALPHA} or {ALPHA_PRIOR}, not both");
        self.alpha.map(AlphaPrior::Fixed).or(self.alpha_prior).unwrap_or_default().checked(units)
    }
}

/// Checks that a flag's value lies strictly between 0 and 1.
pub(super) fn inside_unit(flag: impl Display, value: f64) -> Result<f64> {
    require!(value > 0.0 && value < 1.0, "{flag} must lie strictly between 0 and 1, not {value}");
    Ok(value)
}

/// Checks a share of the population. Searches for priors with smaller weights would take minutes.
pub(super) fn share(flag: impl Display, value: f64) -> Result<f64> {
    require!(inside_unit(&flag, value)? >= 0.001, "{flag} must be at least 0.001, not {value}");
    Ok(value)
}
