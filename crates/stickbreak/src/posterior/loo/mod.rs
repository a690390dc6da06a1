//! Leave-one-unit-out prediction by Pareto-smoothed importance sampling (Vehtari, Gelman and Gabry 2017), and WAIC.
//!
//! One unit's draws are handled at a time, so no table of units by draws is needed. The numbers equal those of R's
//! loo package when it is given each unit's relative efficiency.

mod pareto;
pub(super) mod refit;
#[cfg(test)]
mod tests;

use crate::diagnostics::Diagnoser;

/// The fewest ratios to which a tail is fitted.
const SHORTEST_TAIL: usize = 5;

/// How well the model predicts one unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prediction {
    /// The log density of the unit given all units, itself included.
    pub lpd: f64,
    /// The log density of the unit given all the others.
    pub elpd_loo: f64,
    /// WAIC's estimate of the same.
    pub elpd_waic: f64,
    /// The shape of the tail of the importance ratios. NaN if they are constant, and infinite if no tail fits.
    pub pareto_k: f64,
}

/// The Pareto k above which an estimate from this many draws cannot be trusted.
pub fn pareto_limit(draws: usize) -> f64 {
    (1.0 - 1.0 / (draws as f64).log10()).min(0.7)
}

/// Buffers that are kept from one unit to the next.
#[derive(Default)]
pub struct Predictor {
    diagnoser: Diagnoser,
    likelihoods: Vec<f64>,
    ratios: Vec<f64>,
    excesses: Vec<f64>,
}

impl Predictor {
    /// Takes one unit's log likelihood in every draw, as equally long chains end to end.
    pub fn predict(&mut self, ln_likelihoods: &[f64], chains: usize) -> Prediction {
        let draws = ln_likelihoods.len() as f64;
        let (least, most) =
            ln_likelihoods.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &x| (low.min(x), high.max(x)));
        if most - least < 1e-12 {
            return Prediction { lpd: most, elpd_loo: most, elpd_waic: most, pareto_k: f64::NAN };
        }
        self.likelihoods.clear();
        self.likelihoods.extend(ln_likelihoods.iter().map(|value| (value - most).exp()));
        let lpd = most + (self.likelihoods.iter().sum::<f64>() / draws).ln();
        let mean = ln_likelihoods.iter().sum::<f64>() / draws;
        let variance = ln_likelihoods.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (draws - 1.0);

        // The importance ratios are the inverse likelihoods, scaled so that the largest is 1.
        self.ratios.clear();
        let smallest = (least - most).exp();
        if smallest.is_normal() {
            self.ratios.extend(self.likelihoods.iter().map(|likelihood| smallest / likelihood));
        } else {
            self.ratios.extend(ln_likelihoods.iter().map(|value| (least - value).exp()));
        }
        let by_chain: Vec<_> = self.likelihoods.chunks((ln_likelihoods.len() / chains.max(1)).max(1)).collect();
        let efficiency = Some(self.diagnoser.ess_mean(&by_chain) / draws).filter(|e| e.is_finite()).unwrap_or(1.0);
        let tail = (0.2 * draws).min(3.0 * (draws / efficiency).sqrt()).ceil() as usize;
        let (weighted_likelihood, pareto_k) = self.smooth(tail);
        let elpd_loo = least + (weighted_likelihood / self.ratios.iter().sum::<f64>()).ln();
        Prediction { lpd, elpd_loo, elpd_waic: lpd - variance, pareto_k }
    }

    /// Replaces the largest ratios by the quantiles of a fitted tail.
    ///
    /// Returns the sum of new ratio over old ratio, which is that of weight times likelihood, and the tail's shape.
    fn smooth(&mut self, length: usize) -> (f64, f64) {
        let unsmoothed = (self.ratios.len() as f64, f64::INFINITY);
        if length < SHORTEST_TAIL {
            return unsmoothed;
        }
        let body = self.ratios.len() - length;
        let (_, &mut cutoff, tail) = self.ratios.select_nth_unstable_by_key(body - 1, |ratio| ratio.to_bits());
        tail.sort_unstable_by_key(|ratio| ratio.to_bits());
        self.excesses.clear();
        self.excesses.extend(tail.iter().map(|ratio| ratio - cutoff));
        let Some(law) = pareto::Pareto::fit(&self.excesses) else { return unsmoothed };
        let mut total = body as f64;
        for (rank, ratio) in tail.iter_mut().enumerate() {
            let smoothed = (cutoff + law.quantile((rank as f64 + 0.5) / length as f64)).min(1.0);
            total += smoothed / *ratio;
            *ratio = smoothed;
        }
        (total, law.shape)
    }
}

/// A sum over units, with the standard error that comes from treating them as a sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Total {
    /// The sum.
    pub sum: f64,
    /// Its standard error. NaN for one unit.
    pub se: f64,
}

impl Total {
    /// Takes each distinct value with the number of units that have it.
    pub fn of(values: impl Iterator<Item = (f64, usize)> + Clone) -> Self {
        let units = values.clone().map(|(_, count)| count as f64).sum::<f64>();
        let sum = values.clone().map(|(value, count)| value * count as f64).sum::<f64>();
        let squares = values.map(|(value, count)| (value - sum / units).powi(2) * count as f64).sum::<f64>();
        Self { sum, se: (squares * units / (units - 1.0)).sqrt() }
    }
}
