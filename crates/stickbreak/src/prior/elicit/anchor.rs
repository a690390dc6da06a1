//! The second anchor: a statement about a weight, held against the belief about the count.

use rayon::prelude::*;
use serde::Serialize;

use super::family::Family;
use crate::numerics::threads::in_pool;
use crate::prior::{AlphaPrior, Moments, PriorLaw, Weight};
use crate::table::Table;
use crate::words::{figure, percent};
use crate::{
    Error, Result,
    flag::{AT_MOST, LAMBDA, TOLERATE},
    message,
};

/// A number that describes a weight. Each falls as alpha grows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Statistic {
    /// The chance of exceeding this threshold.
    Tail(f64),
    /// The quantile at this level.
    Quantile(f64),
    /// The mean.
    Mean,
}

/// A value wanted for a statistic of a weight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Anchor {
    /// The weight.
    pub weight: Weight,
    /// Its statistic.
    pub statistic: Statistic,
    /// The bound on it, or the value aimed at.
    pub target: f64,
}

/// The best prior for one division of the loss between the count and the weight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct TradeOff {
    /// The count's share of the loss. A hard bound has none.
    pub lambda: Option<f64>,
    /// The prior.
    pub prior: AlphaPrior,
    /// The count's moments under it.
    #[serde(flatten)]
    pub count: Moments,
    /// The anchor's statistic under it.
    pub achieved: f64,
    /// The loss that was minimised.
    pub loss: f64,
}

/// The sum of the squared relative misses of the count's mean and variance.
fn count_loss(law: &PriorLaw, wanted: Moments) -> f64 {
    let count = law.cluster_moments();
    (count.mean / wanted.mean - 1.0).powi(2) + (count.variance / wanted.variance - 1.0).powi(2)
}

/// The values of lambda on the trade-off curve, in rising order.
fn lambdas() -> Vec<f64> {
    (1..=20).chain([25]).chain((30..=100).step_by(10)).map(|hundredths| f64::from(hundredths) / 100.0).collect()
}

impl Anchor {
    /// The statistic under a prior.
    pub fn under(&self, law: &PriorLaw) -> f64 {
        match self.statistic {
            Statistic::Tail(threshold) => law.weight_tail(self.weight, threshold),
            Statistic::Quantile(level) => law.weight_quantile(self.weight, level),
            Statistic::Mean => law.weight_moments(self.weight).mean,
        }
    }

    /// The statistic in words.
    pub fn name(&self) -> String {
        match self.statistic {
            Statistic::Tail(threshold) => format!("the chance that the {} exceeds {threshold}", self.weight.name()),
            Statistic::Quantile(level) => format!("the {level} quantile of the {}", self.weight.name()),
            Statistic::Mean => format!("the mean of the {}", self.weight.name()),
        }
    }

    /// A value of the statistic in words.
    pub fn show(&self, value: f64) -> String {
        if matches!(self.statistic, Statistic::Tail(_)) { percent(value) } else { figure(value) }
    }

    /// A value that the user chose, with all its digits.
    pub fn show_wanted(&self, value: f64) -> String {
        if matches!(self.statistic, Statistic::Tail(_)) { figure(100.0 * value) + "%" } else { figure(value) }
    }

    /// How far the statistic lies under the target, on a log scale.
    fn slack(&self, law: &PriorLaw) -> f64 {
        (self.target / self.under(law).max(1e-300)).ln()
    }

    fn reached(&self, law: Option<PriorLaw>, lambda: Option<f64>, loss: impl Fn(&PriorLaw) -> f64) -> Result<TradeOff> {
        let law = law.ok_or_else(|| Error::Invalid(message!("no prior brings {} to {}", self.name(), self.target)))?;
        let (count, achieved) = (law.cluster_moments(), self.under(&law));
        Ok(TradeOff { lambda, prior: law.prior(), count, achieved, loss: loss(&law) })
    }

    /// The prior nearest to the count of `start` whose statistic is at most the target.
    pub fn hard(&self, start: &PriorLaw) -> Result<TradeOff> {
        let wanted = start.cluster_moments();
        let loss = |law: &_| count_loss(law, wanted);
        if self.under(start) <= self.target {
            return self.reached(Some(start.clone()), None, loss);
        }
        let (mut family, spread) = Family::around(start);
        let slack = |law: &_| self.slack(law);
        // The loss is unbounded, and can span many orders of magnitude along the bound.
        let best = family.best(spread, |family, spread| family.meeting(spread, slack), |law| loss(law).ln_1p());
        self.reached(best.filter(|law| slack(law) > -1e-9), None, loss)
    }

    /// The prior that minimises `lambda` times the loss on the count of `start`, plus the rest times the squared miss.
    pub fn soft(&self, start: &PriorLaw, lambda: f64) -> Result<TradeOff> {
        let wanted = start.cluster_moments();
        let loss =
            |law: &_| lambda * count_loss(law, wanted) + (1.0 - lambda) * (self.under(law) - self.target).powi(2);
        if lambda == 1.0 {
            return self.reached(Some(start.clone()), Some(lambda), loss);
        }
        // Where the statistic is flat, each anchor can have a valley of its own, so a search starts from each.
        let on_target = Family::around(start).0.meeting(0.0, |law| self.slack(law));
        let descend = |from: &PriorLaw| {
            let (mut family, spread) = Family::around(from);
            family.best(spread, |family, spread| family.best_located(spread, loss), loss)
        };
        let best = [start].into_iter().chain(&on_target).filter_map(descend).min_by(|a, b| loss(a).total_cmp(&loss(b)));
        self.reached(best, Some(lambda), loss)
    }

    /// The trade-off at each of 29 values of lambda, from 0.01 to 1.
    pub fn curve(&self, start: &PriorLaw) -> Result<Vec<TradeOff>> {
        in_pool(None, || lambdas().into_par_iter().map(|lambda| self.soft(start, lambda)).collect())
    }

    /// The trade-off at the largest lambda on the curve whose statistic is at most `tolerated`.
    pub fn choose(&self, start: &PriorLaw, tolerated: f64) -> Result<TradeOff> {
        // More weight on the count never brings the statistic nearer to its target, so bisection finds the place.
        let (lambdas, mut chosen, mut least) = (lambdas(), None, 1.0_f64);
        let mut open = lambdas.as_slice();
        while let Some((below, [lambda, above @ ..])) = open.split_at_checked(open.len() / 2) {
            let found = self.soft(start, *lambda)?;
            (open, chosen) = if found.achieved <= tolerated { (above, Some(found)) } else { (below, chosen) };
            least = least.min(found.achieved);
        }
        if let Some(found) = chosen {
            return Ok(found);
        }
        Err(Error::Invalid(message!(
            "no lambda brings {} down to {tolerated}; the least it reaches is {}. Give {LAMBDA}, a lower aim, {} \
             or a hard bound with {AT_MOST}",
            self.name(),
            figure(least),
            TOLERATE.number((100.0 * least).ceil() / 100.0)
        )))
    }
}

/// A trade-off curve as a table: `lambda, shape, rate, alpha_mean, mean, variance, achieved, loss`.
pub fn curve_table(curve: &[TradeOff]) -> Table {
    let parameters = |point: &TradeOff| match point.prior {
        AlphaPrior::Gamma { shape, rate } => [shape, rate, shape / rate],
        AlphaPrior::Fixed(alpha) => [f64::NAN, f64::NAN, alpha],
        _ => [f64::NAN; 3],
    };
    let mut table = Table::default().with_numbers("lambda", curve.iter().map(|point| point.lambda.unwrap_or(f64::NAN)));
    for (position, name) in ["shape", "rate", "alpha_mean"].into_iter().enumerate() {
        table = table.with_numbers(name, curve.iter().map(|point| parameters(point)[position]));
    }
    table
        .with_numbers("mean", curve.iter().map(|point| point.count.mean))
        .with_numbers("variance", curve.iter().map(|point| point.count.variance))
        .with_numbers("achieved", curve.iter().map(|point| point.achieved))
        .with_numbers("loss", curve.iter().map(|point| point.loss))
}
