//! The part of a sweep that changes the population: on the exact likelihood where that is small, and otherwise on a
//! stand-in, with one Metropolis test of the whole run against the exact likelihood.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::WARM_UP;
use super::chain::ChainState;
use crate::numerics::random::{self, Random};
use crate::population::{Atom, Base, Columns, Explorer, Hyper, Population, PopulationDraw, Rules};

/// Until this sweep, a proposal that raises the exact likelihood is taken without a test.
const CLIMBING: u64 = 64;
/// Proposals between looks at the acceptance rate, during warm-up.
pub(super) const WINDOW: u64 = 16;

/// How much a sweep does to the population.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    /// Gibbs steps.
    pub rounds: usize,
    /// Metropolis moves for each of them.
    pub moves: usize,
}

impl Pace {
    /// The cluster count takes longer to forget itself the more units there are, and a sweep costs more besides.
    pub fn new(rules: &Rules, rounds_at_500: f64) -> Self {
        if rules.alpha.is_none() {
            return Self { rounds: 2, moves: 10 };
        }
        let size = rules.units / 500.0;
        let rounds = rounds_at_500 * size.powf(0.3);
        let moves = 24.0 * size.powf(0.25);
        Self { rounds: (rounds.round() as usize).max(3), moves: (moves as usize).max(8) }
    }

    /// Moves the population under its exact likelihood. Returns the cluster sizes and the columns' log likelihood.
    pub fn run_exactly(
        self,
        rules: Rules,
        columns: &dyn Columns,
        state: &mut ChainState,
        random: &mut Random,
    ) -> (Vec<u32>, f64) {
        let mut explorer = Explorer::new(rules, columns, &state.population);
        // A small sample's population is found in a few sweeps, and the rest of its warm-up is for the items.
        let is_brief = state.sweeps < WARM_UP && rules.units <= 2_000.0;
        let mut sizes = Vec::new();
        for _ in 0..if is_brief { self.rounds.div_ceil(2) } else { self.rounds } {
            explorer.wander(self.moves, random);
            sizes = explorer.regroup(random);
        }
        state.population = explorer.population();
        (sizes, explorer.ln_likelihood())
    }

    /// Proposes a population by a run under a stand-in. Returns it with the change in the stand-in's log likelihood.
    ///
    /// The run reads the same backwards, so it is reversible, and the stand-in's ratio is all that needs correcting.
    pub fn propose(
        self,
        rules: Rules,
        columns: &dyn Columns,
        population: &Population,
        random: &mut Random,
    ) -> (Population, f64) {
        let mut explorer = Explorer::new(rules, columns, population);
        let before = explorer.ln_likelihood();
        // An occasional short run gets a chain out of a place that the stand-in underrates.
        for _ in 0..if random.random_ratio(1, 10) { 1 } else { self.rounds } {
            explorer.wander(self.moves / 2, random);
            explorer.regroup(random);
            explorer.wander(self.moves / 2, random);
        }
        (explorer.population(), explorer.ln_likelihood() - before)
    }
}

/// The size of a chain's stand-in likelihood, which doubles during warm-up while too few proposals pass.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StandIn {
    pub groups: usize,
    /// The calibrated counts of a stand-in for effects; none while they are due to be worked out.
    pub counts: Vec<u32>,
    #[serde(skip)]
    passed: f64,
}

impl StandIn {
    pub fn new(groups: usize) -> Self {
        Self { groups, counts: Vec::new(), passed: 0.0 }
    }

    /// Whether it would be enough smaller than a likelihood of this many groups to be worth its rejections.
    pub fn is_worthwhile(&self, groups: usize) -> bool {
        groups > self.groups.saturating_mul(2)
    }

    /// Decides on a proposal, given the changes in the exact log likelihood and in the stand-in's.
    pub fn accepts(&mut self, gain: f64, stand_in_gain: f64, sweep: u64, random: &mut Random) -> bool {
        // A chain that starts far out could stay there, since the stand-in's error grows with the distance moved.
        let is_climbing = sweep < CLIMBING && gain > 0.0;
        let ln_ratio = if is_climbing { 0.0 } else { gain - stand_in_gain };
        if sweep < WARM_UP {
            self.passed += ln_ratio.exp().min(1.0);
            if (sweep + 1).is_multiple_of(WINDOW) {
                let is_poor = std::mem::take(&mut self.passed) < 0.4 * WINDOW as f64;
                if is_poor || sweep < CLIMBING {
                    *self = Self::new(if is_poor { 2 * self.groups } else { self.groups });
                }
            }
        }
        random::accept(random, ln_ratio)
    }
}

/// A starting population of equal atoms, which `atom` places given their weight.
pub(super) fn start(
    rules: &Rules,
    chain: usize,
    hyper: Hyper,
    random: &mut Random,
    atom: impl Fn(f64, &mut Random) -> Atom,
) -> Population {
    let count = rules.alpha.map_or(1, |_| (1 + 3 * (chain % 4)).min(rules.units as usize));
    let atoms = (0..count).map(|_| atom(1.0 / count as f64, random)).collect();
    let alpha = rules.alpha.map_or(0.0, |prior| {
        (0..8).fold(prior.draw(random), |alpha, _| prior.draw_given_clusters(count, alpha, random))
    });
    Population { alpha, atoms, hyper }
}

impl PopulationDraw {
    /// Puts the occupied atoms first. Atoms past the end of `sizes` are empty.
    pub(super) fn arranged(mut atoms: Vec<Atom>, mut sizes: Vec<u32>, base: Base) -> Self {
        for index in (0..sizes.len()).rev() {
            if sizes[index] == 0 {
                atoms.swap(index, sizes.len() - 1);
                sizes.swap_remove(index);
            }
        }
        Self { atoms, sizes, base }
    }
}
