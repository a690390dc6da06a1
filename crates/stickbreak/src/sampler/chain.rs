//! One chain: its state, its draws, and the sweep that extends them.

use serde::{Deserialize, Serialize};

use super::direct_sweep::DirectModel;
use super::item_sweep::{ItemModelSetup, ItemState};
use super::population_step::StandIn;
use super::{Layout, WARM_UP};
use crate::data::Observations;
use crate::measurement::Item;
use crate::numerics::random::{Random, stream};
use crate::options::FitOptions;
use crate::population::{Population, PopulationDraw};
use crate::prior::FitPrior;
use crate::{Result, require};

/// All that a warmed-up chain needs in order to go on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChainState {
    /// Sweeps so far, warm-up included.
    pub(super) sweeps: u64,
    pub(super) population: Population,
    pub(super) stand_in: StandIn,
    pub(super) items: Option<ItemState>,
}

impl ChainState {
    /// For a test, the largest error in any person's log likelihood on any grid that was chosen after warm-up.
    pub fn grid_error(&self) -> Option<f64> {
        self.items.as_ref().map(|items| items.grid_error)
    }
}

/// The draws of one chain.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chain {
    /// Where the chain stands, or `None` before its warm-up has finished.
    pub state: Option<ChainState>,
    /// Each draw's variables, one draw after another.
    pub values: Vec<f64>,
    /// Each draw's population.
    pub populations: Vec<PopulationDraw>,
}

/// What one sweep reports, on the reported scale.
pub(super) struct Sweep {
    pub population: PopulationDraw,
    pub ln_likelihood: f64,
    pub items: Vec<Item>,
}

/// One chain's working memory. Nothing in it may affect the draws once the warm-up is over.
pub(super) trait Sweeper: Send {
    fn sweep(&mut self, state: &mut ChainState, random: &mut Random) -> Sweep;
}

/// The data and the priors, arranged once for all chains.
pub(super) trait Sampler: Sync {
    /// A starting point. Later chains start with more atoms.
    fn start(&self, chain: usize, random: &mut Random) -> ChainState;

    /// Whether a saved state has the shape that this model needs.
    fn accepts(&self, state: &ChainState) -> bool;

    fn sweeper(&self, state: &ChainState) -> Box<dyn Sweeper + '_>;

    /// Whether a sweep takes so little time that nobody would notice a few thousand more.
    fn is_cheap(&self) -> bool {
        false
    }
}

/// A model that chains can run on.
pub(crate) struct Model<'a> {
    sampler: Box<dyn Sampler + 'a>,
    layout: &'a Layout,
    seed: u64,
}

impl<'a> Model<'a> {
    /// The options must have been resolved.
    pub fn new(observations: &Observations, options: &FitOptions, prior: &'a FitPrior, layout: &'a Layout) -> Self {
        let sampler: Box<dyn Sampler> = match observations.responses() {
            Some(responses) => Box::new(ItemModelSetup::new(responses, options, prior)),
            None => Box::new(DirectModel::new(observations, options, prior)),
        };
        Self { sampler, layout, seed: options.seed.unwrap_or_default() }
    }

    /// Draws per chain before convergence is first looked at. Fewer than 300 cannot pass on dozens of variables, and
    /// cheap draws are worth having for their smaller Monte Carlo error.
    pub(super) fn first_look(&self) -> usize {
        if self.sampler.is_cheap() { 1_000 } else { 300 }
    }

    /// Refuses a chain that could not go on.
    pub fn check(&self, chain: &Chain) -> Result<()> {
        let draws = chain.populations.len() as u64;
        let fits = |state: &ChainState| {
            state.sweeps == WARM_UP + draws && !state.population.atoms.is_empty() && self.sampler.accepts(state)
        };
        require!(chain.state.as_ref().map_or(draws == 0, fits), "the saved state of a chain does not fit this run");
        Ok(())
    }

    /// Takes up a chain where it stands, or starts it.
    pub(super) fn runner<'r>(&'r self, chain: &'r mut Chain, index: usize) -> Runner<'r> {
        let state =
            chain.state.take().unwrap_or_else(|| self.sampler.start(index, &mut stream(self.seed, &[index as u64])));
        Runner { model: self, sweeper: self.sampler.sweeper(&state), state, chain, index }
    }
}

/// A chain that is being extended. It gets its state back when this is dropped.
pub(super) struct Runner<'a> {
    model: &'a Model<'a>,
    sweeper: Box<dyn Sweeper + 'a>,
    state: ChainState,
    pub chain: &'a mut Chain,
    index: usize,
}

impl Runner<'_> {
    /// Sweeps once, and keeps the draw if the warm-up is over.
    pub fn sweep(&mut self) {
        let Self { model, sweeper, state, chain, index } = self;
        let random = &mut stream(model.seed, &[*index as u64, state.sweeps]);
        let Sweep { population, ln_likelihood, items } = sweeper.sweep(state, random);
        state.sweeps += 1;
        if state.sweeps > WARM_UP {
            model.layout.write(&population, state.population.alpha, ln_likelihood, &items, &mut chain.values);
            chain.populations.push(population);
        }
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        // Half a warm-up is not kept: the seed will repeat it.
        self.chain.state = Some(self.state.clone()).filter(|state| state.sweeps >= WARM_UP);
    }
}
