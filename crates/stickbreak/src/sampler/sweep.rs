//! The sweep: each group's population, the base measure that the groups share, and the measurement's own parameters.

use super::pace::Pace;
use super::parts::{ChainState, Group, Measurement, Worker};
use super::tuning::{Trace, Tuning};
use crate::measurement::Parameters;
use crate::numerics::random::{Random, accept};
use crate::population::{
    Base, BasePrior, Followers, Population, PopulationDraw, Rules, redraw_population, update_base,
};
use crate::record::Record;

/// One sweep in this many moves the population under the exact likelihood, so that no surrogate can hold a chain.
const EXACT_EVERY: u64 = 16;
/// What that sweep does. It is left out where the patterns are more than [`MOST_EXACT_PATTERNS`].
const EXACT_PACE: Pace = Pace { rounds: 1, moves: 10 };
const MOST_EXACT_PATTERNS: usize = 50_000;
/// Up to this many units, a population is found in a few sweeps, and a learned base measure can collapse.
const FEW_UNITS: f64 = 2_000.0;
/// The base measure that the draws of a known population carry, for want of one.
const NO_BASE: Base = Base::new([0.0, 1.0, 1.0, 1.0]);

/// What one sweep reports, on the reported scale.
pub(super) struct Report {
    pub populations: Vec<PopulationDraw>,
    pub alphas: Vec<f64>,
    pub ln_likelihood: f64,
    pub parameters: Parameters,
}

pub(super) struct Sweeper<'a, Own> {
    record: &'a Record,
    groups: &'a [Group],
    rounds: f64,
    tuning: &'a Tuning,
    worker: Box<dyn Worker<'a, Own = Own> + 'a>,
    /// Each group's exact log likelihood at the chain's state, where a pass over the data has left it.
    known: Vec<Option<f64>>,
}

impl<'a, Own> Sweeper<'a, Own> {
    pub fn new(record: &'a Record, measurement: &'a dyn Measurement<Own = Own>, tuning: &'a Tuning, own: &Own) -> Self {
        let (groups, rounds) = (measurement.groups(), measurement.costs().rounds);
        Self { record, groups, rounds, tuning, worker: measurement.worker(own), known: vec![None; groups.len()] }
    }

    /// Sweeps once. During warm-up it writes to the trace, and afterwards it returns a draw.
    pub fn sweep(&mut self, state: &mut ChainState<Own>, trace: &mut Trace, random: &mut Random) -> Option<Report> {
        let prior = self.worker.begin(state, self.tuning);
        let (mut ln_likelihood, mut sizes) = (0.0, Vec::new());
        for (group, population) in state.populations.iter_mut().enumerate() {
            let (own, own_sizes) = match prior.as_deref() {
                None => self.worker.allocate(group, &population.atoms, random),
                Some(prior) => {
                    let shared = prior.base(&population.hyper);
                    let prior = if self.groups.len() > 1 { &shared } else { prior };
                    self.move_population((group, population), prior, state.sweeps, trace, random)
                }
            };
            ln_likelihood += own;
            sizes.push(own_sizes);
        }
        // The draw is taken here, where the allocation, the populations and the parameters all belong together.
        let report = if self.tuning.is_warming(state.sweeps) {
            let clusters = sizes.iter().flatten().filter(|&&size| size > 0).count();
            trace.add([ln_likelihood, clusters as f64]);
            if self.tuning.is_near_consult(state.sweeps) {
                let map = self.worker.to_reference();
                let atoms = state.populations.iter().map(|population| map.atoms(&population.atoms)).collect();
                trace.keep(atoms, self.worker.report(state).1);
            }
            None
        } else {
            Some(self.report(state, prior.as_deref(), ln_likelihood, &sizes))
        };
        if let Some(prior) = prior.as_deref().filter(|prior| self.groups.len() > 1 && prior.unknowns() > 0) {
            self.move_shared_base(&mut state.populations, prior, &sizes, random);
        }
        if self.worker.update(state, self.tuning, random) {
            self.known.fill(None);
        }
        state.sweeps += 1;
        report
    }

    /// Returns the log likelihood and the cluster sizes.
    fn move_population(
        &mut self,
        (group, population): (usize, &mut Population),
        base: &dyn BasePrior,
        sweep: u64,
        trace: &mut Trace,
        random: &mut Random,
    ) -> (f64, Vec<u32>) {
        let (&Group { units, patterns, noise, ref landmarks }, tuning) = (&self.groups[group], self.tuning);
        let (weights, crowding) = (&self.record.weight_laws()[group], tuning.crowding(group));
        let rules = Rules { units, noise, weights, landmarks, is_crowded: crowding > 1.5, base };
        let (mut pace, before) = (Pace::new(&rules, self.rounds, crowding), self.known[group].take());
        let is_exact_turn = sweep % EXACT_EVERY == EXACT_EVERY - 1 && patterns <= MOST_EXACT_PATTERNS;
        if !tuning.wants_surrogate(patterns) || is_exact_turn {
            if tuning.wants_surrogate(patterns) {
                pace = EXACT_PACE;
            } else if tuning.is_first_stage(sweep) && units <= FEW_UNITS {
                pace.rounds = pace.rounds.div_ceil(2);
            }
            let columns = self.worker.exact(group, &population.atoms);
            let (sizes, relative) = pace.run_exactly(rules, columns.as_ref(), population, random);
            let whole = columns.ln_factor().map(|ln_factor| relative + ln_factor);
            drop(columns);
            return (whole.unwrap_or_else(|| self.worker.ln_likelihood(group, &population.atoms)), sizes);
        }
        // Delayed acceptance (Christen and Fox 2005): one Metropolis test of the whole run, against the exact likelihood.
        let columns = self.worker.surrogate(group, &population.atoms, tuning);
        let (proposal, surrogate_gain) = pace.propose(rules, columns.as_ref(), population, random);
        drop(columns);
        let before = before.unwrap_or_else(|| self.worker.ln_likelihood(group, &population.atoms));
        let mut found = self.worker.allocate(group, &proposal.atoms, random);
        let gain = found.0 - before;
        let ln_ratio = if tuning.is_climbing(sweep) && gain > 0.0 { 0.0 } else { gain - surrogate_gain };
        trace.add_proposal(ln_ratio);
        if accept(random, ln_ratio) {
            *population = proposal;
        } else {
            found = self.worker.allocate(group, &population.atoms, random);
        }
        self.known[group] = Some(found.0);
        found
    }

    fn report(
        &self,
        state: &ChainState<Own>,
        prior: Option<&dyn BasePrior>,
        ln_likelihood: f64,
        sizes: &[Vec<u32>],
    ) -> Report {
        let ((map, parameters), blur) = (self.worker.report(state), self.record.model().blur);
        let base = prior.map_or(NO_BASE, |prior| prior.base(&state.populations[0].hyper));
        let base = Base { blur, ..base.mapped(map) };
        let draw = |(population, sizes): (&Population, &Vec<u32>)| {
            let mut atoms = map.atoms(&population.atoms);
            atoms.iter_mut().for_each(|atom| atom.variance += blur);
            PopulationDraw::arranged(atoms, sizes.clone(), base)
        };
        let alphas = state.populations.iter().map(|population| population.alpha).collect();
        Report {
            populations: state.populations.iter().zip(sizes).map(draw).collect(),
            alphas,
            ln_likelihood,
            parameters,
        }
    }

    /// Updates the base measure given all groups' occupied atoms, and then draws the rest of each population afresh.
    fn move_shared_base(
        &mut self,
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
        self.known.fill(None);
        let units: f64 = self.groups.iter().map(|group| group.units).sum();
        if prior.can_collapse() && units <= FEW_UNITS {
            self.drift_together(populations, prior, units, random);
        }
    }

    /// [`Move::Drift`](crate::population::Move::Drift), for the atoms of all groups at once.
    fn drift_together(
        &mut self,
        populations: &mut [Population],
        prior: &dyn BasePrior,
        units: f64,
        random: &mut Random,
    ) {
        let noise = self.groups[0].noise;
        let mut total = |populations: &[Population]| -> f64 {
            populations.iter().enumerate().map(|(group, each)| self.worker.ln_likelihood(group, &each.atoms)).sum()
        };
        let mut before = total(populations);
        for _ in 0..(20.0 / units.sqrt()).ceil() as usize {
            let (mut proposal, hyper) = (populations.to_vec(), populations[0].hyper);
            let mut atoms: Vec<_> = populations.iter().flat_map(|population| &population.atoms).copied().collect();
            let followers = Followers::pick(&prior.base(&hyper), &atoms, random);
            let (hyper, ln_ratio) = followers.drift(prior, &hyper, &mut atoms, [units, noise], random);
            proposal.iter_mut().for_each(|population| population.hyper = hyper);
            proposal
                .iter_mut()
                .flat_map(|population| &mut population.atoms)
                .zip(atoms)
                .for_each(|(old, new)| *old = new);
            let after = total(&proposal);
            if accept(random, after - before + ln_ratio) {
                populations.clone_from_slice(&proposal);
                before = after;
            }
        }
    }
}
