//! The posterior under other priors on alpha, by reweighting the draws where that is sound and refitting where not.
//!
//! Alpha meets the data only through the count K. So the partition, the occupied atoms and the items need only the
//! ratio of the two priors' chances of K as a weight. Alpha and the rest of the population are then drawn afresh.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::numerics::random::{self, stream};
use crate::numerics::solve::Search;
use crate::options::{Effort, FitOptions};
use crate::population::redraw_atoms;
use crate::prior::{AlphaPrior, FitPrior, WeightPrior};
use crate::record::Chain;
use crate::sampler::{Monitor, Origin};
use crate::{Error, Fit, Record, Result, require};

/// Weights with a smaller effective size are not trusted.
pub const LEAST_EFFECTIVE_SIZE: f64 = 200.0;
/// Nor are those that could put more than this on a count that the chains never reached.
pub const MOST_UNSEEN: f64 = 0.02;
/// The empirical-Bayes alpha is sought in this range.
pub const EMPIRICAL_RANGE: [f64; 2] = [0.001, 50.0];
/// The key of the random stream, apart from those of the chains and the units.
const RESAMPLING: u64 = u64::MAX - 100;

/// When to run the sampler again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Refit {
    /// When the weights cannot be trusted
    #[default]
    Auto,
    /// For every prior
    Always,
    /// For none
    Never,
}

/// How far a set of weights can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Trust {
    /// The effective size of the count's draws, times the share of it that unequal weights leave.
    pub effective_size: f64,
    /// The mass that a count just beyond those seen would get, had it one effective draw.
    pub unseen: f64,
}

impl Trust {
    /// Whether reweighting can stand in for a refit.
    pub fn is_enough(self) -> bool {
        self.effective_size >= LEAST_EFFECTIVE_SIZE && self.unseen <= MOST_UNSEEN
    }
}

/// The posterior under another prior.
#[derive(Debug, Clone)]
pub struct Alternative {
    /// The draws. If they were reweighted, they are a resample that cannot be resumed, its diagnostics mean nothing,
    /// and `log_likelihood` is that of the original draws.
    pub fit: Record,
    /// The weights from the original fit.
    pub trust: Trust,
    /// Whether the sampler was run again.
    pub is_refit: bool,
}

/// The alpha with the greatest marginal likelihood.
#[derive(Debug, Clone)]
pub struct EmpiricalBayes {
    /// That alpha. It is an end of [`EMPIRICAL_RANGE`] if the likelihood rises all the way there.
    pub alpha: f64,
    /// Whether the weights that found it can be trusted.
    pub is_settled: bool,
    /// The posterior at that alpha.
    pub posterior: Alternative,
}

/// The draws of the count in one fit.
struct Counts<'a> {
    fit: &'a Record,
    prior: &'a FitPrior,
    /// For each count that was seen, its share of the draws and the fit's own prior weight of it.
    seen: BTreeMap<usize, (f64, f64)>,
}

impl<'a> Counts<'a> {
    fn of(fit: &'a Record) -> Result<Self> {
        let Some(prior) = fit.weight_laws()[0].process() else {
            return Err(Error::Invalid("a normal population has no alpha, so no prior on it can matter".into()));
        };
        require!(fit.weight_laws().len() == 1, "sensitivity takes a fit with one population");
        fit.check_finished()?;
        let (mut seen, share) = (BTreeMap::new(), 1.0 / (fit.draws_per_chain() * fit.chains().len()) as f64);
        for count in fit.chains().iter().flat_map(|chain| &chain.populations).map(|draw| draw.sizes.len()) {
            require!(
                (1..=fit.data().units()).contains(&count),
                "a draw has {count} clusters, which its units cannot make"
            );
            seen.entry(count).or_insert_with(|| (0.0, prior.law().ln_partition_weight(count))).0 += share;
        }
        Ok(Self { fit, prior, seen })
    }

    /// The weight of a draw with each count, scaled to average one, and the log of the ratio of marginal likelihoods.
    fn weights(&self, prior: &FitPrior) -> (BTreeMap<usize, f64>, f64) {
        let logs: Vec<f64> =
            self.seen.iter().map(|(&count, (_, own))| prior.law().ln_partition_weight(count) - own).collect();
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let ln_mean = top
            + logs.iter().zip(self.seen.values()).map(|(log, (share, _))| share * (log - top).exp()).sum::<f64>().ln();
        (self.seen.keys().zip(logs).map(|(&count, log)| (count, (log - ln_mean).exp())).collect(), ln_mean)
    }

    fn trust(&self, prior: &FitPrior) -> Trust {
        let (weights, ln_mean) = self.weights(prior);
        let draws = (self.fit.draws_per_chain() * self.fit.chains().len()) as f64;
        // A count that never changes has no effective size of its own, and `min` then gives the draws.
        let effective = self.fit.summary("clusters").map_or(draws, |summary| summary.ess_bulk.min(draws));
        let square: f64 =
            weights.values().zip(self.seen.values()).map(|(weight, (share, _))| share * weight * weight).sum();
        let beyond = [self.seen.keys().next().map(|least| least - 1), self.seen.keys().last().map(|most| most + 1)];
        let weight = |count| {
            (prior.law().ln_partition_weight(count) - self.prior.law().ln_partition_weight(count) - ln_mean).exp()
        };
        let unseen: f64 = beyond
            .into_iter()
            .flatten()
            .filter(|count| (1..=self.fit.data().units()).contains(count))
            .map(weight)
            .sum();
        Trust { effective_size: effective / square, unseen: 1.0 / (1.0 + effective / unseen) }
    }

    fn best_alpha(&self) -> f64 {
        let [least, most] = EMPIRICAL_RANGE;
        let ln_likelihood = |x: f64| {
            FitPrior::new(AlphaPrior::Fixed(x.exp()), self.fit.data().units())
                .map_or(f64::MIN, |prior| self.weights(&prior).1)
        };
        let start = self.fit.summary("alpha").map_or(0.0, |summary| summary.median.ln());
        let (best, _) =
            Search { start, step: 0.5, within: least.ln()..=most.ln(), tolerance: 1e-4 }.minimum(|x| -ln_likelihood(x));
        EMPIRICAL_RANGE.into_iter().find(|end| end.ln() == best).unwrap_or(best.exp())
    }

    /// Takes the draws in proportion to their weights, by systematic resampling, and completes each under the prior.
    fn resample(&self, prior: &FitPrior) -> Result<Record> {
        let (fit, (weights, _)) = (self.fit, self.weights(prior));
        let (length, width) = (fit.draws_per_chain(), fit.variables().len());
        let likelihood_column = fit.variables().iter().position(|name| name == "log_likelihood").unwrap_or_default();
        let alphas: BTreeMap<_, _> =
            weights.keys().map(|&count| (count, prior.law().alpha_given_clusters(count))).collect();
        let random = &mut stream(fit.seed(), &[RESAMPLING]);
        let mut reached = random::uniform(random);
        let mut chains = vec![Chain::default(); fit.chains().len()];
        let mut places = (0..fit.chains().len() * length).map(|place| place / length);
        for (draw, values) in
            fit.chains().iter().flat_map(|chain| chain.populations.iter().zip(chain.values.chunks_exact(width)))
        {
            let copies = (reached + weights[&draw.sizes.len()]).floor() - reached.floor();
            reached += weights[&draw.sizes.len()];
            for chain in places.by_ref().take(copies as usize) {
                let (mut draw, alpha) = (draw.clone(), alphas[&draw.sizes.len()](random));
                redraw_atoms(&mut draw.atoms, &draw.sizes, alpha, &draw.base, random);
                let (drawn, values_out) = (std::slice::from_ref(&draw), &mut chains[chain].values);
                fit.layout().write(
                    (drawn, &[alpha]),
                    values[likelihood_column],
                    &fit.layout().parameters(values),
                    values_out,
                );
                chains[chain].populations.push(draw);
            }
        }
        self.empty(prior)?.with_draws(chains, fit.health())
    }

    /// The same data and model under another prior, with no draws yet.
    fn empty(&self, prior: &FitPrior) -> Result<Record> {
        let own = self.fit.options();
        let mut options = FitOptions { effort: Effort { draws: None, ..own.effort }, ..own.clone() };
        options.population.prior = prior.prior().into();
        let model = Model { weights: WeightPrior::Process(prior.prior()), ..self.fit.model().clone() };
        Record::new(self.fit.data().clone(), options, model)
    }

    fn alternative(&self, prior: AlphaPrior, refit: Refit, monitor: &dyn Monitor) -> Result<Alternative> {
        let prior = FitPrior::new(prior, self.fit.data().units())?;
        let trust = self.trust(&prior);
        let is_refit = refit == Refit::Always || (refit == Refit::Auto && !trust.is_enough());
        let fit = if is_refit {
            Fit::sample(self.empty(&prior)?, Origin::Dispersed, monitor).map(Fit::into_record)
        } else {
            self.resample(&prior)
        }?;
        if monitor.interrupted() { Err(Error::Interrupted) } else { Ok(Alternative { fit, trust, is_refit }) }
    }
}

/// The posterior under another prior on alpha.
pub fn under_prior(fit: &Record, prior: AlphaPrior, refit: Refit, monitor: &dyn Monitor) -> Result<Alternative> {
    Counts::of(fit)?.alternative(prior, refit, monitor)
}

/// The alpha that maximises the marginal likelihood, which the mean weight estimates.
///
/// Weights cannot see far from the draws. So after a refit at the best alpha so far, the search starts again from
/// the new draws, until the weights at its answer can be trusted.
pub fn empirical_bayes(fit: &Record, refit: Refit, monitor: &dyn Monitor) -> Result<EmpiricalBayes> {
    const MOST_REFITS: usize = 5;
    let own = Counts::of(fit)?;
    let mut alpha = own.best_alpha();
    let mut posterior = own.alternative(AlphaPrior::Fixed(alpha), refit, monitor)?;
    let mut is_settled = posterior.trust.is_enough();
    for _ in 1..MOST_REFITS {
        if is_settled || !posterior.is_refit {
            break;
        }
        let latest = Counts::of(&posterior.fit)?;
        alpha = latest.best_alpha();
        let next = latest.alternative(AlphaPrior::Fixed(alpha), Refit::Auto, monitor)?;
        is_settled = next.trust.is_enough();
        posterior =
            if next.is_refit { next } else { latest.alternative(AlphaPrior::Fixed(alpha), Refit::Always, monitor)? };
    }
    posterior.trust = own.trust(Counts::of(&posterior.fit)?.prior);
    Ok(EmpiricalBayes { alpha, is_settled, posterior })
}
