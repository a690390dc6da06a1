//! Laws of the cluster count and of the weights, priors on alpha, and elicitation.

use serde::{Deserialize, Serialize};

/// A prior on alpha, or a belief from which to derive one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct PriorOptions {
    /// A fixed alpha
    #[cfg_attr(feature = "clap", arg(long))]
    pub alpha: Option<f64>,
    /// A Gamma prior on alpha (default: 1,3)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHAPE,RATE", value_parser = crate::options::numbers::<2>))]
    pub alpha_prior: Option<[f64; 2]>,
}
