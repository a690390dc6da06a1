//! Laws of the cluster count and of the weights, priors on alpha, and elicitation.
//!
//! An [`AlphaPrior`] and a number of units make a [`PriorLaw`], which answers every question about the prior.
//! [`PriorOptions::elicit`] goes the other way, from a belief to a prior.
//!
//! ```
//! use stickbreak::prior::{PriorLaw, PriorOptions, Weight};
//!
//! let belief = PriorOptions { clusters: Some(5.0), variance: Some(10.0), ..Default::default() };
//! let law = PriorLaw::new(belief.resolve(50)?, 50)?;
//! assert!((law.cluster_moments().mean - 5.0).abs() < 1e-9);
//! assert!((law.weight_tail(Weight::Largest, 0.5) - 0.642).abs() < 1e-3);
//! # Ok::<(), stickbreak::Error>(())
//! ```

mod alpha;
mod describe;
pub mod elicit;
mod export;
mod finite;
mod fit;
mod given;
mod law;
mod options;
mod partition;
pub mod process;
mod vectors;
mod weight_law;
mod weights;

pub use alpha::AlphaPrior;
pub use describe::{Clusters, Description, Weights};
pub use elicit::Elicited;
pub use export::ModelLines;
pub use finite::{Components, finite_mixture_majority, finite_mixture_pmf};
pub use fit::FitPrior;
pub use given::ln_stirling;
pub use law::{ClusterPmf, Moments, PriorLaw};
pub use options::{Confidence, Method, PriorOptions, Rule};
pub use partition::Partition;
pub use vectors::{Function, Quantity};
pub use weight_law::{FiniteLaw, WeightLaw, WeightPrior};
pub use weights::Weight;
