//! Importance weights on a fit's draws.

use crate::Record;
use crate::diagnostics::summarise;
use crate::numerics::random::{Random, uniform};

/// One for each draw, chain after chain, scaled to average one.
pub(super) struct Weights {
    values: Vec<f64>,
    /// The log of their mean before that: the ratio of the two marginal likelihoods, if both priors were normalised.
    pub ln_mean: f64,
}

impl Weights {
    pub fn new(logs: Vec<f64>) -> Self {
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let ln_mean = top + (logs.iter().map(|log| (log - top).exp()).sum::<f64>() / logs.len() as f64).ln();
        Self { values: logs.iter().map(|log| (log - ln_mean).exp()).collect(), ln_mean }
    }

    pub fn mean(&self, values: &[f64]) -> f64 {
        self.values.iter().zip(values).map(|(weight, value)| weight * value).sum::<f64>() / values.len() as f64
    }

    /// The effective size of the weights' own chains, times the share of it that their inequality leaves.
    pub fn effective_size(&self, fit: &Record) -> f64 {
        // Weights that never change have no effective size of their own, and `min` then gives the draws.
        let own = summarise(&self.values.chunks(fit.draws_per_chain()).collect::<Vec<_>>()).ess_bulk;
        own.min(self.values.len() as f64) / self.mean(&self.values)
    }

    /// As many draws again, in proportion to their weights, by systematic resampling.
    pub fn resample(&self, random: &mut Random) -> Vec<usize> {
        let (mut reached, mut picks) = (uniform(random), Vec::new());
        for (index, weight) in self.values.iter().enumerate() {
            reached += weight;
            picks.resize(reached as usize, index);
        }
        picks.resize(self.values.len(), picks.last().copied().unwrap_or(0));
        picks
    }
}
