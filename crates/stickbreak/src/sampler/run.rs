//! Runs the chains in parallel: through warm-up, and then until they have converged or have the draws that were asked for.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::{ScopeFifo, prelude::*};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoint::{Checkpoint, Position};
use super::parts::{ChainState, Measurement};
use super::sweep::{Report, Sweeper};
use super::tuning::{Trace, Tuning};
use super::{Monitor, Origin, Plan, Progress};
use crate::diagnostics::Summary;
use crate::numerics::random::stream;
use crate::record::{Chain, Ending, Health, Record, summarise};
use crate::{Error, Result};

/// Sweeps in one chain's turn on a thread.
const TURN: usize = 8;
/// Draws per chain before convergence is first looked at. Fewer cannot pass on dozens of variables.
const FIRST_LOOK: usize = 300;
/// The same where draws are cheap, and so worth having for their smaller Monte Carlo error.
const FIRST_CHEAP_LOOK: usize = 1_000;

/// One call of the sampler.
pub(super) struct Job<'a> {
    pub record: &'a Record,
    pub origin: Origin<'a>,
    pub plan: Plan,
    pub monitor: &'a dyn Monitor,
}

/// A chain that is being extended.
struct Runner<'a, Own> {
    record: &'a Record,
    sweeper: Sweeper<'a, Own>,
    state: &'a mut ChainState<Own>,
    trace: &'a mut Trace,
    chain: &'a mut Chain,
    index: usize,
}

impl<Own> Runner<'_, Own> {
    fn sweep(&mut self) {
        let random = &mut stream(self.record.seed(), &[self.index as u64, self.state.sweeps]);
        if let Some(report) = self.sweeper.sweep(self.state, self.trace, random) {
            let Report { populations, alphas, ln_likelihood, parameters } = report;
            self.record.layout().write((&populations, &alphas), ln_likelihood, &parameters, &mut self.chain.values);
            self.chain.populations.extend(populations);
        }
    }
}

/// Extends a chain to so many sweeps, in short turns. Chains differ in cost, and turns let all threads end together.
fn take_turns<'s, Own: Send>(
    scope: &ScopeFifo<'s>,
    runner: &'s mut Runner<Own>,
    sweeps: u64,
    go_on: &'s (impl Fn() -> bool + Sync),
) {
    scope.spawn_fifo(move |scope| {
        for _ in 0..TURN {
            if runner.state.sweeps >= sweeps || !go_on() {
                return;
            }
            runner.sweep();
        }
        take_turns(scope, runner, sweeps, go_on);
    });
}

impl Job<'_> {
    pub fn run<Own: Serialize + DeserializeOwned + Send>(
        &self,
        measurement: &mut dyn Measurement<Own = Own>,
        chains: &mut [Chain],
    ) -> Result<(Ending, Option<Checkpoint>)> {
        let mut position = self.position(measurement, chains)?;
        let mut traces = vec![Trace::default(); chains.len()];
        let (mut draws, most) = match self.plan {
            Plan::Exactly(draws) => (draws, draws),
            Plan::UntilConverged { most } => {
                let longest = chains.iter().map(|chain| self.length(chain)).max().unwrap_or(0);
                let first = if measurement.costs().is_cheap { FIRST_CHEAP_LOOK } else { FIRST_LOOK };
                (first.min(most).max(longest), most)
            }
        };
        measurement.adopt(&position.tuning);
        while position.tuning.is_warming(position.chains[0].sweeps) {
            let sweeps = position.tuning.next_consult(position.chains[0].sweeps);
            if !self.advance(measurement, &mut position, (chains, &mut traces), sweeps, draws) {
                // Half a warm-up is not kept: the seed will repeat it.
                return Ok((Ending::default(), None));
            }
            position.tuning.consult(sweeps, &mut traces);
            measurement.adopt(&position.tuning);
        }
        let summaries = loop {
            let review = position.tuning.next_review();
            let sweeps = position.tuning.warm_up + draws.min(review) as u64;
            if !self.advance(measurement, &mut position, (chains, &mut traces), sweeps, draws) {
                break None;
            }
            let summaries = summarise(&Vec::from_iter(&*chains), self.record.variables().len());
            let shortfall = summaries.iter().map(Summary::shortfall).fold(0.0, f64::max);
            if review <= draws {
                position.tuning.review(shortfall);
            }
            if review < draws {
                continue;
            }
            if shortfall <= 1.0 || draws >= most {
                break Some(summaries);
            }
            // The worst of many R-hats is partly bad luck, and overstates what is needed.
            draws = ((draws as f64 * shortfall.sqrt().clamp(1.12, 2.0)).ceil() as usize).min(most);
        };
        let health = Health {
            warm_up: position.tuning.warm_up,
            divergences: position.chains.iter().map(|state| state.health.divergences).sum(),
            grid_error: position.chains.iter().filter_map(|state| state.health.grid_error).reduce(f64::max),
        };
        Ok((Ending { health, summaries }, Checkpoint::of(&position)))
    }

    fn length(&self, chain: &Chain) -> usize {
        chain.values.len() / self.record.variables().len()
    }

    fn position<Own: DeserializeOwned + Send>(
        &self,
        measurement: &dyn Measurement<Own = Own>,
        chains: &[Chain],
    ) -> Result<Position<Own>> {
        let groups = measurement.groups().len();
        let Origin::Saved(checkpoint) = self.origin else {
            let start = |chain: usize| measurement.start(chain, &mut stream(self.record.seed(), &[chain as u64]));
            let tuning = Tuning::new(groups, measurement.costs().surrogate_size);
            return Ok(Position { tuning, chains: (0..chains.len()).into_par_iter().map(start).collect() });
        };
        let fits = |Position { tuning, chains: states }: &Position<Own>| {
            let goes_on = |(state, chain): (&ChainState<Own>, &Chain)| {
                state.sweeps == tuning.warm_up.saturating_add(self.length(chain) as u64)
                    && state.populations.len() == groups
                    && state.populations.iter().all(|population| !population.atoms.is_empty())
                    && measurement.accepts(&state.own, tuning)
            };
            tuning.fits(groups) && states.len() == chains.len() && states.iter().zip(chains).all(goes_on)
        };
        checkpoint.position().filter(fits).ok_or(Error::Stale)
    }

    /// Takes every chain to so many sweeps, on the way to so many draws. It fails if the monitor interrupts.
    fn advance<Own: Send>(
        &self,
        measurement: &dyn Measurement<Own = Own>,
        Position { tuning, chains: states }: &mut Position<Own>,
        (chains, traces): (&mut [Chain], &mut [Trace]),
        sweeps: u64,
        draws: usize,
    ) -> bool {
        let (record, total) = (self.record, chains.len() as u64 * (tuning.warm_up + draws as u64));
        let done = AtomicU64::new(states.iter().map(|state| state.sweeps).sum());
        let go_on = || {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(8) || done == total {
                self.monitor.progress(Progress { done, total });
            }
            !self.monitor.interrupted()
        };
        let runners =
            (states, traces, chains).into_par_iter().enumerate().map(|(index, (state, trace, chain))| Runner {
                record,
                sweeper: Sweeper::new(record, measurement, tuning, &state.own),
                state,
                trace,
                chain,
                index,
            });
        let mut runners: Vec<_> = runners.collect();
        rayon::scope_fifo(|scope| runners.iter_mut().for_each(|runner| take_turns(scope, runner, sweeps, &go_on)));
        runners.iter().all(|runner| runner.state.sweeps >= sweeps)
    }
}
