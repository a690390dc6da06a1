//! Runs of population moves, and how long they are.

use rand::RngExt;

use crate::numerics::random::Random;
use crate::population::{Columns, Explorer, Population, Rules};

/// Metropolis moves for each Gibbs step, at 500 units and a few atoms.
const MOVES: f64 = 24.0;
/// Up to this many heavy atoms need no more moves than one does.
pub(super) const FEW_ATOMS: f64 = 3.0;
/// Where there are more heavy atoms than this, with fewer units each than that, the Gibbs step is what moves them.
const SWARM: [f64; 2] = [40.0, 4.0];
/// The share of surrogate transitions that are short, to leave a place that the surrogate underrates.
const SHORT_RUNS: f64 = 0.1;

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
    /// `crowd` is the effective number of heavy atoms.
    pub fn new(rules: &Rules, rounds_at_500: f64, crowd: f64) -> Self {
        if !rules.weights.has_clusters() {
            return Self { rounds: 2, moves: 10 };
        }
        let size = rules.units / 500.0;
        let is_swarm = crowd > SWARM[0] && rules.units < SWARM[1] * crowd;
        let [rounds, crowding] = if is_swarm { [4.0 * rounds_at_500, 1.0] } else { [rounds_at_500, crowd / FEW_ATOMS] };
        let (rounds, moves) =
            (rounds * size.powf(0.3), MOVES * size.powf(0.25).max(crowding * size.min(1.0).powf(0.25)));
        Self { rounds: (rounds.round() as usize).max(3), moves: (moves as usize).max(8) }
    }

    /// Moves a population under its exact likelihood. Returns the cluster sizes and the columns' log likelihood.
    pub fn run_exactly(
        self,
        rules: Rules,
        columns: &dyn Columns,
        population: &mut Population,
        random: &mut Random,
    ) -> (Vec<u32>, f64) {
        let (mut explorer, mut sizes) = (Explorer::new(rules, columns, population), Vec::new());
        for _ in 0..self.rounds {
            explorer.wander(self.moves, random);
            sizes = explorer.regroup(random);
        }
        *population = explorer.population();
        (sizes, explorer.ln_likelihood())
    }

    /// A surrogate transition (Liu 2001, section 9.4.3). Returns its end and the change in the surrogate's log likelihood.
    ///
    /// The run reads the same backwards, so it is reversible, and the surrogate's ratio is all that needs correcting.
    pub fn propose(
        self,
        rules: Rules,
        columns: &dyn Columns,
        population: &Population,
        random: &mut Random,
    ) -> (Population, f64) {
        let mut explorer = Explorer::new(rules, columns, population);
        let before = explorer.ln_likelihood();
        for _ in 0..if random.random_bool(SHORT_RUNS) { 1 } else { self.rounds } {
            explorer.wander(self.moves / 2, random);
            explorer.regroup(random);
            explorer.wander(self.moves / 2, random);
        }
        (explorer.population(), explorer.ln_likelihood() - before)
    }
}
