//! Laws of the cluster count and of the weights, priors on alpha, and elicitation.

mod alpha;
mod fit;
mod given;
mod law;
mod weights;
pub mod words;

use serde::{Deserialize, Serialize};

pub use alpha::AlphaPrior;
pub use fit::FitPrior;
pub use given::ln_stirling;
pub use law::{ClusterPmf, Moments, PriorLaw};
pub use weights::Weight;

/// A prior on alpha, or a belief from which to derive one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct PriorOptions {
    /// A fixed alpha
    #[cfg_attr(feature = "clap", arg(long))]
    pub alpha: Option<f64>,
    /// A prior on alpha: SHAPE,RATE for a Gamma, stirling-gamma:A,B[,M], or jeffreys (default: 1,3)
    #[cfg_attr(feature = "clap", arg(long, value_name = "PRIOR"))]
    pub alpha_prior: Option<AlphaPrior>,
}

impl PriorOptions {
    /// The prior that these options ask for.
    pub fn resolve(&self, units: usize) -> crate::Result<AlphaPrior> {
        crate::require!(self.alpha.is_none() || self.alpha_prior.is_none(), "give --alpha or --alpha-prior, not both");
        self.alpha.map(AlphaPrior::Fixed).or(self.alpha_prior).unwrap_or_default().checked(units)
    }
}
