//! The sweep: each group's population, the base measure that the groups share, and the measurement's own parameters.

use super::mover::{Mover, NO_BASE};
use super::pace::Pace;
use super::parts::{ChainState, Leap, Measurement, Worker};
use super::tuning::{Brought, Trace, Tuning};
use crate::measurement::Parameters;
use crate::numerics::random::{Random, accept};
use crate::population::{Base, BasePrior, Followers, Population, PopulationDraw};
use crate::record::Record;

/// One sweep in this many moves the population under the exact likelihood, so that no surrogate can hold a chain.
const EXACT_EVERY: u64 = 16;
/// What that sweep does. It is left out where the patterns are more than [`MOST_EXACT_PATTERNS`].
const EXACT_PACE: Pace = Pace { rounds: 1, moves: 10 };
const MOST_EXACT_PATTERNS: usize = 50_000;
/// Atoms that are bounded on one side only have far to go, and get this many times the rounds under a surrogate.
const CENSORED_ROUNDS: usize = 10;
/// Up to this many units, a population is found in a few sweeps, and a learned base measure can collapse.
const FEW_UNITS: f64 = 2_000.0;

/// What one sweep reports, on the reported scale.
pub(super) struct Report {
    pub populations: Vec<PopulationDraw>,
    pub alphas: Vec<f64>,
    pub ln_likelihood: f64,
    pub parameters: Parameters,
}

pub(super) struct Sweeper<'a, Own> {
    mover: Mover<'a>,
    worker: Box<dyn Worker<'a, Own = Own> + 'a>,
    /// Each group's exact log likelihood at the chain's state, where a pass over the data has left it.
    known: Vec<Option<f64>>,
}

impl<'a, Own> Sweeper<'a, Own> {
    pub fn new(record: &'a Record, measurement: &'a dyn Measurement<Own = Own>, tuning: &'a Tuning, own: &Own) -> Self {
        let (groups, rounds) = (measurement.groups(), measurement.costs().rounds);
        Self {
            mover: Mover { record, groups, rounds, tuning },
            worker: measurement.worker(own),
            known: vec![None; groups.len()],
        }
    }

    /// Sweeps once. During warm-up it writes to the trace, and afterwards it returns a draw.
    pub fn sweep(&mut self, state: &mut ChainState<Own>, trace: &mut Trace, random: &mut Random) -> Option<Report> {
        let report = match self.worker.move_jointly(state, &self.mover, random) {
            Some(Leap { prior, ln_likelihood, sizes, ln_ratio }) => {
                ln_ratio.inspect(|&ln_ratio| trace.leaps.add(ln_ratio));
                self.observe(state, prior.as_deref(), (ln_likelihood, &sizes), trace)
            }
            None => self.move_in_turn(state, trace, random),
        };
        state.sweeps += 1;
        report
    }

    fn move_in_turn(&mut self, state: &mut ChainState<Own>, trace: &mut Trace, random: &mut Random) -> Option<Report> {
        let prior = self.worker.begin(state, self.mover.tuning);
        let (mut ln_likelihood, mut sizes) = (0.0, Vec::new());
        for (group, population) in state.populations.iter_mut().enumerate() {
            let (own, own_sizes) = match prior.as_deref() {
                None => self.worker.allocate(group, &population.atoms, random),
                Some(prior) => self.move_population((group, population), prior, state.sweeps, trace, random),
            };
            ln_likelihood += own;
            sizes.push(own_sizes);
        }
        // The draw is taken here, where the allocation, the populations and the parameters all belong together.
        let report = self.observe(state, prior.as_deref(), (ln_likelihood, &sizes), trace);
        if let Some(prior) = prior.as_deref().filter(|&prior| self.mover.shares_base(prior)) {
            self.mover.redraw_base(&mut state.populations, prior, &sizes, random);
            self.known.fill(None);
            let units: f64 = self.mover.groups.iter().map(|group| group.units).sum();
            if prior.can_collapse() && units <= FEW_UNITS {
                self.drift_together(&mut state.populations, prior, units, random);
            }
        }
        if self.worker.update(state, self.mover.tuning, random) {
            self.known.fill(None);
        }
        report
    }

    fn observe(
        &self,
        state: &ChainState<Own>,
        prior: Option<&dyn BasePrior>,
        (ln_likelihood, sizes): (f64, &[Vec<u32>]),
        trace: &mut Trace,
    ) -> Option<Report> {
        if !self.mover.tuning.is_warming(state.sweeps) {
            return Some(self.report(state, prior, ln_likelihood, sizes));
        }
        trace.add([ln_likelihood, sizes.iter().flatten().filter(|&&size| size > 0).count() as f64]);
        if self.mover.tuning.is_near_consult(state.sweeps) {
            let map = self.worker.to_reference();
            let populations = state.populations.iter().map(|population| map.atoms(&population.atoms)).collect();
            trace.keep(Brought {
                populations,
                parameters: self.worker.report(state).1,
                place: self.worker.place(&state.own),
            });
        }
        None
    }

    /// Returns the log likelihood and the cluster sizes.
    fn move_population(
        &mut self,
        (group, population): (usize, &mut Population),
        prior: &dyn BasePrior,
        sweep: u64,
        trace: &mut Trace,
        random: &mut Random,
    ) -> (f64, Vec<u32>) {
        let (fixed, tuning, patterns) =
            (prior.base(&population.hyper), self.mover.tuning, self.mover.groups[group].patterns);
        let ((rules, mut pace), before) = (self.mover.rules(group, prior, &fixed), self.known[group].take());
        // Among joint sweeps, the few ordinary ones are there to be exact.
        let is_exact_turn =
            (sweep % EXACT_EVERY == EXACT_EVERY - 1 || tuning.meeting.is_some()) && patterns <= MOST_EXACT_PATTERNS;
        if !tuning.wants_surrogate(patterns) || is_exact_turn {
            if tuning.wants_surrogate(patterns) {
                // What holds the chains back may be too fine for the surrogate, so these rounds rise faster.
                pace = Pace { rounds: EXACT_PACE.rounds * self.mover.effort(group).pow(2), ..EXACT_PACE };
            } else if tuning.is_first_stage(sweep) && rules.units <= FEW_UNITS {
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
        if columns.is_censored() {
            pace.rounds *= CENSORED_ROUNDS;
        }
        let (proposal, surrogate_gain) = pace.propose(rules, columns.as_ref(), population, random);
        drop(columns);
        let before = before.unwrap_or_else(|| self.worker.ln_likelihood(group, &population.atoms));
        let mut found = self.worker.allocate(group, &proposal.atoms, random);
        let gain = found.0 - before;
        let ln_ratio = if tuning.is_climbing(sweep) && gain > 0.0 { 0.0 } else { gain - surrogate_gain };
        trace.proposals.add(ln_ratio);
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
        let ((map, parameters), blur) = (self.worker.report(state), self.mover.record.model().blur);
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

    /// [`Move::Drift`](crate::population::Move::Drift), for the atoms of all groups at once.
    fn drift_together(
        &mut self,
        populations: &mut [Population],
        prior: &dyn BasePrior,
        units: f64,
        random: &mut Random,
    ) {
        let noise = self.mover.groups[0].noise;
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
