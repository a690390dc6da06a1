//! Runs the chains in parallel until they have converged, or have as many draws as were asked for.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::{ScopeFifo, prelude::*};

use super::chain::Runner;
use super::{Chain, Model, Plan, WARM_UP};
use crate::posterior::diagnostics::{Diagnoser, Summary};
use crate::{Error, Result};

/// Sweeps in one chain's turn on a thread.
const TURN: usize = 8;

/// How far a run has come, in sweeps of all chains. The total grows when the chains turn out to need more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// Sweeps done.
    pub done: u64,
    /// Sweeps planned so far.
    pub total: u64,
}

/// Watches a run. It is called from the threads that sample.
pub trait Monitor: Sync {
    /// Told of progress every few sweeps.
    fn progress(&self, _progress: Progress) {}

    /// Asked before every sweep.
    fn interrupted(&self) -> bool {
        false
    }
}

/// A monitor that shows nothing and never interrupts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Monitor for Silent {}

/// Does parallel work on this many threads, by default one per core, or in the pool that the caller is already in.
///
/// The global pool is never started: it would hang a process that R or Python forks later.
pub fn in_pool<T: Send>(threads: Option<usize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if rayon::current_thread_index().is_some() {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|error| Error::Numerical(format!("could not start threads: {error}")))?.install(work)
}

impl Chain {
    /// One variable's draws.
    pub fn variable(&self, index: usize) -> impl Iterator<Item = f64> {
        self.values
            .chunks_exact((self.values.len() / self.populations.len().max(1)).max(1))
            .map(move |draw| draw[index])
    }

    /// Each variable's summary over chains of equal length.
    pub(crate) fn summarise(chains: &[&Self], variables: usize) -> Vec<Summary> {
        let summarise = |diagnoser: &mut Diagnoser, index| {
            let columns: Vec<Vec<f64>> = chains.iter().map(|chain| chain.variable(index).collect()).collect();
            diagnoser.summarise(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>())
        };
        let share = variables.div_ceil(rayon::current_num_threads());
        (0..variables).into_par_iter().with_min_len(share / 2 + 1).map_init(Diagnoser::default, summarise).collect()
    }
}

/// Extends a chain to `draws` draws, in short turns. Chains differ in cost, and turns let all threads end together.
fn take_turns<'s>(scope: &ScopeFifo<'s>, runner: &'s mut Runner, draws: usize, go_on: &'s (impl Fn() -> bool + Sync)) {
    scope.spawn_fifo(move |scope| {
        for _ in 0..TURN {
            if runner.chain.populations.len() >= draws || !go_on() {
                return;
            }
            runner.sweep();
        }
        take_turns(scope, runner, draws, go_on);
    });
}

/// Returns the summaries, or `None` if the monitor interrupted.
pub(crate) fn sample(
    model: &Model,
    chains: &mut [Chain],
    variables: usize,
    plan: Plan,
    monitor: &dyn Monitor,
) -> Option<Vec<Summary>> {
    let longest = chains.iter().map(|chain| chain.populations.len()).max().unwrap_or(0);
    let (mut draws, most) = match plan {
        Plan::Exactly(draws) => (draws, draws),
        Plan::UntilConverged { most } => (model.first_look().min(most).max(longest), most),
    };
    let done = AtomicU64::new(chains.iter().filter_map(|chain| Some(chain.state.as_ref()?.sweeps)).sum());
    let mut runners: Vec<_> =
        chains.par_iter_mut().enumerate().map(|(index, chain)| model.runner(chain, index)).collect();
    loop {
        let total = runners.len() as u64 * (WARM_UP + draws as u64);
        let go_on = || {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(8) || done == total {
                monitor.progress(Progress { done, total });
            }
            !monitor.interrupted()
        };
        rayon::scope_fifo(|scope| runners.iter_mut().for_each(|runner| take_turns(scope, runner, draws, &go_on)));
        let chains: Vec<_> = runners.iter().map(|runner| &*runner.chain).collect();
        if chains.iter().any(|chain| chain.populations.len() < draws) {
            return None;
        }
        let summaries = Chain::summarise(&chains, variables);
        let shortfall = summaries.iter().map(Summary::shortfall).fold(0.0, f64::max);
        if shortfall <= 1.0 || draws >= most {
            return Some(summaries);
        }
        draws = ((draws as f64 * shortfall.clamp(1.25, 2.0)).ceil() as usize).min(most);
    }
}
