//! Rank-normalised R-hat and effective sample sizes (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021).
//!
//! The numbers equal those of R's posterior package, with one difference: when one of the two tails, or the folded
//! half of R-hat, is constant, R gives no diagnostic and we give the other one.

mod halves;
mod ranks;
#[cfg(test)]
mod tests;

use crate::numerics::slices::sum;
use halves::Halves;
use ranks::Ranks;

/// The largest R-hat of a converged variable.
pub const RHAT_LIMIT: f64 = 1.01;
/// The smallest bulk and tail effective sample size of a converged variable.
pub const ESS_LIMIT: f64 = 400.0;
/// Each half of a chain needs three draws for an autocorrelation.
const FEWEST_DRAWS: usize = 6;
/// Stuck chains have an infinite R-hat, which says nothing about how long they must run.
const LARGEST_SHORTFALL: f64 = 100.0;

/// The posterior of one variable, and how well the chains know it. A diagnostic that does not exist is NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Summary {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The 2.5% point.
    pub lower: f64,
    /// The median.
    pub median: f64,
    /// The 97.5% point.
    pub upper: f64,
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: f64,
    /// The effective sample size of the normal scores.
    pub ess_bulk: f64,
    /// The smaller of the effective sample sizes of the 5% and 95% points.
    pub ess_tail: f64,
    /// The larger of the split R-hats of the normal scores and of the folded normal scores.
    pub rhat: f64,
    /// The length of each chain.
    pub draws_per_chain: usize,
}

impl Summary {
    fn unknown(draws_per_chain: usize) -> Self {
        let [mean, sd, lower, median, upper, mcse_mean, ess_bulk, ess_tail, rhat] = [f64::NAN; 9];
        Self { mean, sd, lower, median, upper, mcse_mean, ess_bulk, ess_tail, rhat, draws_per_chain }
    }

    /// At most 1 for a converged variable; otherwise about the factor by which the chains must grow, up to 100.
    pub fn shortfall(&self) -> f64 {
        if self.draws_per_chain < FEWEST_DRAWS || !self.mean.is_finite() {
            return LARGEST_SHORTFALL;
        }
        // In a chain that mixes, R-hat squared less 1 falls as one over its length. `max` skips the exempt NaNs.
        let by_rhat = (self.rhat * self.rhat - 1.0) / (RHAT_LIMIT * RHAT_LIMIT - 1.0);
        [by_rhat, ESS_LIMIT / self.ess_bulk, ESS_LIMIT / self.ess_tail]
            .into_iter()
            .fold(0.0, f64::max)
            .min(LARGEST_SHORTFALL)
    }

    /// What keeps the variable from counting as converged, if anything does.
    pub fn failure(&self) -> Option<String> {
        if self.draws_per_chain < FEWEST_DRAWS {
            return Some("too few draws to tell".into());
        }
        if !self.mean.is_finite() {
            return Some("some draws are not finite".into());
        }
        let mut faults = Vec::new();
        if self.rhat > 1e6 {
            faults.push("the chains are stuck at different values".into());
        } else if self.rhat > RHAT_LIMIT {
            faults.push(format!("R-hat {:.3} is above {RHAT_LIMIT}", (self.rhat * 1e3).ceil() / 1e3));
        }
        for (kind, ess) in [("bulk", self.ess_bulk), ("tail", self.ess_tail)] {
            if ess < ESS_LIMIT {
                faults.push(format!("{kind} ESS {} is under {ESS_LIMIT}", ess.floor()));
            }
        }
        (!faults.is_empty()).then(|| faults.join(", "))
    }
}

/// Summarises one variable. For many, reuse a [`Diagnoser`].
pub fn summarise(chains: &[&[f64]]) -> Summary {
    Diagnoser::default().summarise(chains)
}

/// The quantile of sorted values, by linear interpolation as in R's default. NaN if there are none.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let position = sorted.len().saturating_sub(1) as f64 * probability;
    let (below, past) = (position as usize, position.fract());
    match (sorted.get(below), sorted.get(below + 1)) {
        (Some(&low), Some(&high)) if past > 0.0 && high != low => (1.0 - past) * low + past * high,
        (low, _) => low.copied().unwrap_or(f64::NAN),
    }
}

/// Buffers, normal scores and FFT plans, kept from one variable to the next.
#[derive(Default)]
pub struct Diagnoser {
    ranks: Ranks,
    halves: Halves,
}

impl Diagnoser {
    /// Summarises one variable from its chains. Longer chains are cut to the length of the shortest.
    pub fn summarise(&mut self, chains: &[&[f64]]) -> Summary {
        let length = chains.iter().map(|chain| chain.len()).min().unwrap_or(0);
        let mut summary = Summary::unknown(length);
        if length == 0 || chains.iter().any(|chain| !sum(&chain[..length]).is_finite()) {
            return summary;
        }
        let Self { ranks, halves } = self;
        ranks.sort(chains, length);
        let sorted = ranks.sorted();
        let (least, most, count) = (sorted[0], sorted[sorted.len() - 1], sorted.len() as f64);
        [summary.lower, summary.median, summary.upper] = [0.025, 0.5, 0.975].map(|p| quantile(sorted, p));
        if most - least <= 4.0 * f64::EPSILON * most.abs() {
            return Summary { mean: summary.median, sd: if count > 1.0 { 0.0 } else { f64::NAN }, ..summary };
        }
        summary.mean = sum(sorted) / count;
        summary.sd = (sorted.iter().map(|value| (value - summary.mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
        if length < FEWEST_DRAWS {
            return summary;
        }

        let [low_tail, high_tail] = [0.05, 0.95].map(|p| {
            let cut = quantile(sorted, p);
            if cut == most { f64::NAN } else { halves.split(chains, length, |value| f64::from(value <= cut)).ess() }
        });
        summary.ess_tail = low_tail.min(high_tail);
        let standardise = |value| (value - summary.mean) * summary.sd.recip();
        summary.mcse_mean = summary.sd / halves.split(chains, length, standardise).ess().sqrt();
        halves.fill(chains.len(), length, |scores| ranks.normal_scores(scores));
        let bulk_rhat = halves.rhat();
        summary.ess_bulk = halves.ess();
        halves.fill(chains.len(), length, |scores| ranks.folded_normal_scores(summary.median, scores));
        summary.rhat = bulk_rhat.max(halves.rhat());
        summary
    }

    /// The effective sample size for the mean of equally long chains. NaN if they are constant or too short.
    pub fn ess_mean(&mut self, chains: &[&[f64]]) -> f64 {
        match chains.iter().map(|chain| chain.len()).min() {
            Some(length @ FEWEST_DRAWS..) => self.halves.split(chains, length, |value| value - chains[0][0]).ess(),
            _ => f64::NAN,
        }
    }
}
