//! The moves of all groups' populations, and of the base measure that they share.

use rand::RngExt;

use super::pace::{FEW_ATOMS, Pace};
use super::parts::Group;
use super::tuning::Tuning;
use crate::numerics::random::Random;
use crate::population::{
    Base, BasePrior, Columns, Mixture, Population, PopulationDraw, Rules, redraw_population, update_base,
};
use crate::record::Record;

/// The base measure that the draws of a known population carry, for want of one.
pub(super) const NO_BASE: Base = Base::new([0.0, 1.0, 1.0, 1.0]);

/// A group's effort times its units is at most this, so that a hopeless run still ends soon.
const MOST_WORK: f64 = 4_000.0;

pub(super) struct Mover<'a> {
    pub record: &'a Record,
    pub groups: &'a [Group],
    /// See [`Costs::rounds`](super::parts::Costs::rounds).
    pub rounds: f64,
    pub tuning: &'a Tuning,
}

impl Mover<'_> {
    /// A group's rules, and its moves in one sweep. Where groups share the base measure, each sees it as `fixed`.
    pub fn rules<'r>(&'r self, group: usize, prior: &'r dyn BasePrior, fixed: &'r Base) -> (Rules<'r>, Pace) {
        let (&Group { units, noise, ref landmarks, .. }, crowd) = (&self.groups[group], self.tuning.crowd(group));
        let (weights, base) = (&self.record.weight_laws()[group], if self.groups.len() > 1 { fixed } else { prior });
        let rules = Rules { units, noise, weights, landmarks, is_crowded: crowd > 1.5 * FEW_ATOMS, base };
        let pace = Pace::new(&rules, self.rounds, crowd);
        (rules, Pace { rounds: pace.rounds * self.effort(group), ..pace })
    }

    /// How many times the usual rounds a group gets.
    pub fn effort(&self, group: usize) -> usize {
        self.tuning.effort.min((MOST_WORK / self.groups[group].units) as usize).max(1)
    }

    /// Whether the base measure needs a step of its own.
    pub fn shares_base(&self, prior: &dyn BasePrior) -> bool {
        self.groups.len() > 1 && prior.unknowns() > 0
    }

    /// One of so many reversible runs that make up a sweep, under these likelihoods.
    pub fn run(
        &self,
        populations: &mut [Population],
        columns: &[&dyn Columns],
        prior: &dyn BasePrior,
        runs: usize,
        random: &mut Random,
    ) {
        let is_base_first = random.random::<bool>();
        for is_base in [is_base_first, !is_base_first] {
            if !is_base {
                for (group, (population, &columns)) in populations.iter_mut().zip(columns).enumerate() {
                    let fixed = prior.base(&population.hyper);
                    let (rules, pace) = self.rules(group, prior, &fixed);
                    let pace = Pace { rounds: pace.rounds.div_ceil(runs), ..pace };
                    *population = pace.propose(rules, columns, population, random).0;
                }
            } else if self.shares_base(prior) {
                let allocate = |(population, &columns): (&Population, &&dyn Columns)| {
                    let mut sizes = vec![0; population.atoms.len()];
                    Mixture::new(columns, &population.atoms).allocate(&mut sizes, random);
                    sizes
                };
                let sizes: Vec<_> = populations.iter().zip(columns).map(allocate).collect();
                self.redraw_base(populations, prior, &sizes, random);
            }
        }
    }

    /// Updates the base measure given all groups' occupied atoms, and then draws the rest of each population afresh.
    pub fn redraw_base(
        &self,
        populations: &mut [Population],
        prior: &dyn BasePrior,
        sizes: &[Vec<u32>],
        random: &mut Random,
    ) {
        let arrange = |(population, sizes): (&Population, &Vec<u32>)| {
            PopulationDraw::arranged(population.atoms.clone(), sizes.clone(), NO_BASE)
        };
        let draws: Vec<_> = populations.iter().zip(sizes).map(arrange).collect();
        let occupied: Vec<_> = draws.iter().flat_map(|draw| &draw.atoms[..draw.sizes.len()]).copied().collect();
        let hyper = (0..3).fold(populations[0].hyper, |hyper, _| update_base(prior, hyper, &occupied, random));
        for ((population, draw), law) in populations.iter_mut().zip(draws).zip(self.record.weight_laws()) {
            (population.atoms, population.hyper) = (draw.atoms, hyper);
            redraw_population(&mut population.atoms, &draw.sizes, (law, population.alpha), &prior.base(&hyper), random);
        }
    }
}
