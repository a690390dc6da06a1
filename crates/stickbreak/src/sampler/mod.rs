//! Sweeps, chains, warm-up and stopping.
//!
//! Each sweep draws from a stream keyed by the seed, the chain and the sweep's number, and reads nothing but the
//! chain's state and the tuning. So the draws depend neither on threads nor on where a run was paused.

mod checkpoint;
mod hamiltonian;
mod items;
mod monitor;
mod mover;
mod pace;
mod parts;
mod plan;
mod rows;
mod run;
mod starts;
mod sweep;
mod tuning;

pub use checkpoint::Checkpoint;
pub(crate) use items::scales;
pub use monitor::{Monitor, Progress, Silent};
pub use plan::DEFAULT_MAX_DRAWS;
pub use tuning::STAGE;

use crate::numerics::threads::in_pool;
use crate::options::Effort;
use crate::record::Record;
use crate::{Error, Result};
use plan::Plan;
use run::Job;

/// Whether `STICKBREAK_FORCE_SURROGATES` is set. Small data then go through the surrogates too, so that those can be
/// checked where the answer is known.
fn forces_surrogates() -> bool {
    std::env::var_os("STICKBREAK_FORCE_SURROGATES").is_some()
}

/// Where chains begin.
#[derive(Debug, Clone, Copy)]
pub enum Origin<'a> {
    /// At points that are far apart.
    Dispersed,
    /// At this partition of the units, which tests whether dispersed chains have missed a basin. Tests ignore it.
    Partition(&'a [usize]),
    /// Where they were left.
    Saved(&'a Checkpoint),
}

/// Adds draws to a record, and returns where its chains stand, unless their warm-up was cut short.
pub(crate) fn extend(
    record: &mut Record,
    origin: Origin,
    effort: &Effort,
    monitor: &dyn Monitor,
) -> Result<Option<Checkpoint>> {
    // Each draw also keeps three numbers for each of its atoms, of which a large alpha makes very many.
    let atoms: f64 = record.weight_laws().iter().map(|law| law.usual_atoms().ceil()).sum();
    let numbers = record.variables().len() + 3 * atoms as usize;
    let plan = Plan::new(effort, record.chains().len(), numbers, record.draws_per_chain())?;
    let checkpoint = in_pool(effort.threads, || {
        record.extend(effort, |record, chains| {
            let job = Job { record, origin, plan, monitor };
            match (record.data().observations.responses(), &record.model().test) {
                (Some(responses), Some(test)) => job.run(&mut items::Test::new(record, responses, test), chains),
                _ => job.run(&mut rows::Rows::new(record, origin), chains),
            }
        })
    })?;
    if record.chains().iter().flat_map(|chain| &chain.values).all(|value| value.is_finite()) {
        return Ok(checkpoint);
    }
    Err(Error::Numerical(
        "the sampler left the range of the arithmetic; check the priors against the data's units".into(),
    ))
}
