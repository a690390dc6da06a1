//! What the sweep asks of a measurement model.

use serde::{Deserialize, Serialize};

use super::mover::Mover;
use super::tuning::{Place, Tuning};
use crate::measurement::Parameters;
use crate::numerics::random::Random;
use crate::population::{Affine, Atom, BasePrior, Columns, Population};
use crate::record::Health;

/// All that one chain needs in order to go on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ChainState<Own> {
    /// Sweeps so far, warm-up included.
    pub sweeps: u64,
    /// One for each group, on the working scale. All have the same `hyper`.
    pub populations: Vec<Population>,
    /// The measurement model's part.
    pub own: Own,
    pub health: Health,
}

/// The units of one population.
pub(super) struct Group {
    pub units: f64,
    /// The distinct likelihoods among them.
    pub patterns: usize,
    /// A typical error variance of one unit's measurement.
    pub noise: f64,
    /// See [`Rules::landmarks`](crate::population::Rules::landmarks).
    pub landmarks: Vec<[f64; 2]>,
}

/// What suits a measurement model's costs.
pub(super) struct Costs {
    /// Gibbs steps of the population in one sweep, at 500 units.
    pub rounds: f64,
    /// The patterns of a first surrogate.
    pub surrogate_size: usize,
    /// Whether a sweep takes so little time that nobody would notice a few thousand more.
    pub is_cheap: bool,
}

/// The data and the priors, arranged once for all chains.
pub(super) trait Measurement: Sync {
    type Own;

    fn groups(&self) -> &[Group];

    fn costs(&self) -> Costs;

    fn start(&self, chain: usize, random: &mut Random) -> ChainState<Self::Own>;

    /// Whether a saved state and tuning have the shape that this model needs.
    fn accepts(&self, own: &Self::Own, tuning: &Tuning) -> bool;

    /// Prepares whatever follows from the tuning alone.
    fn adopt(&mut self, _tuning: &Tuning) {}

    fn worker(&self, own: &Self::Own) -> Box<dyn Worker<'_, Own = Self::Own> + '_>;
}

/// Where a sweep of the populations and the parameters together has ended.
pub(super) struct Leap<'a> {
    /// See [`Worker::begin`].
    pub prior: Option<Box<dyn BasePrior + 'a>>,
    pub ln_likelihood: f64,
    /// Each group's allocation.
    pub sizes: Vec<Vec<u32>>,
    /// The log ratio of its one exact test, if it made a proposal.
    pub ln_ratio: Option<f64>,
}

/// One chain's working memory. Nothing in it may affect the draws.
pub(super) trait Worker<'a>: Send {
    type Own;

    /// Makes the whole sweep under one surrogate, if this sweep is of that kind.
    fn move_jointly(&mut self, _: &mut ChainState<Self::Own>, _: &Mover, _: &mut Random) -> Option<Leap<'a>> {
        None
    }

    /// Where the parameters stand, if such a surrogate is wanted.
    fn place(&self, _own: &Self::Own) -> Option<Place> {
        None
    }

    /// Readies the likelihood for the state's parameters, and gives the prior on the base measure while they stand
    /// still. There is none if the population is known.
    fn begin(&mut self, state: &mut ChainState<Self::Own>, tuning: &Tuning) -> Option<Box<dyn BasePrior + 'a>>;

    /// A group's likelihood, for populations like this one.
    fn exact(&mut self, group: usize, atoms: &[Atom]) -> Box<dyn Columns + '_>;

    /// A small approximation to it. Once the tuning has references, it may depend on `atoms` only by a constant.
    fn surrogate(&mut self, group: usize, atoms: &[Atom], tuning: &Tuning) -> Box<dyn Columns + '_>;

    /// A group's exact log likelihood.
    fn ln_likelihood(&mut self, group: usize, atoms: &[Atom]) -> f64;

    /// The same, with the number of units that an allocation gives each atom.
    fn allocate(&mut self, group: usize, atoms: &[Atom], random: &mut Random) -> (f64, Vec<u32>);

    /// The map from the working scale to that of the tuning's references. It depends on the parameters alone.
    fn to_reference(&self) -> Affine {
        Affine::IDENTITY
    }

    /// The map to the reported scale, and the parameters there.
    fn report(&self, state: &ChainState<Self::Own>) -> (Affine, Parameters);

    /// Updates the model's own parameters given the populations. Says whether the likelihood may have changed.
    fn update(&mut self, state: &mut ChainState<Self::Own>, tuning: &Tuning, random: &mut Random) -> bool;
}
