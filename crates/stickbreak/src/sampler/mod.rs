//! Sweeps, chains, warm-up and stopping.
//!
//! Each sweep draws from a stream keyed by the seed, the chain and the sweep's number, and reads nothing but the
//! chain's state. So the draws depend neither on threads nor on where a run was paused.

mod chain;
mod coordinates;
mod direct_sweep;
mod hamiltonian;
mod item_prior;
mod item_sweep;
mod population_step;
mod run;
mod settings;
mod variables;

pub(crate) use chain::Model;
pub use chain::{Chain, ChainState};
pub use direct_sweep::DataScale;
pub(crate) use run::sample;
pub use run::{Monitor, Progress, Silent, in_pool};
pub use settings::{DEFAULT_MAX_DRAWS, WARM_UP};
pub(crate) use settings::{Plan, resolve};
pub(crate) use variables::Layout;
pub use variables::population_values;
