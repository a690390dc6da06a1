//! How long to sample.

use crate::flag::{DRAWS, MAX_DRAWS, THREADS};
use crate::options::Effort;
use crate::{Result, limits, require};

/// Draws per chain after which a run that has not converged gives up.
pub const DEFAULT_MAX_DRAWS: usize = 20_000;

/// How many draws each chain is to have.
#[derive(Debug, Clone, Copy)]
pub(super) enum Plan {
    Exactly(usize),
    UntilConverged { most: usize },
}

impl Plan {
    /// `existing` draws are there already. A run that goes on until it converges gets a whole new budget.
    pub fn new(effort: &Effort, chains: usize, numbers: usize, existing: usize) -> Result<Self> {
        let threads = effort.threads.unwrap_or(1);
        require!((1..=limits::THREADS).contains(&threads), "{THREADS} must be from 1 to {}", limits::THREADS);
        let room = limits::DRAWS.min(limits::KEPT_VALUES / (chains * numbers));
        for (flag, draws) in [(DRAWS, effort.draws), (MAX_DRAWS, effort.max_draws)] {
            let draws = draws.unwrap_or(existing.max(1));
            require!(
                (1..=room).contains(&draws),
                "{flag} must be from 1 to {room}, the limit for {chains} chains that keep {numbers} numbers a draw"
            );
            require!(draws >= existing, "{flag} counts all draws of a chain, and this run has {existing} already");
        }
        let most = effort.max_draws.unwrap_or(existing + DEFAULT_MAX_DRAWS).min(room);
        Ok(effort.draws.map_or(Self::UntilConverged { most }, Self::Exactly))
    }
}
