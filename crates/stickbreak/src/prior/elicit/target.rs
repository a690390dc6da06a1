//! Beliefs that are a whole distribution of the count, and the prior that comes nearest to one.

use statrs::function::gamma::{gamma_lr, gamma_ur};

use super::family::Family;
use super::moments::alpha_for_mean;
use crate::numerics::solve::Search;
use crate::numerics::tabulate::tabulate;
use crate::prior::given::ln_scaled_stirling;
use crate::prior::{ClusterPmf, PriorLaw};
use crate::words::figure;
use crate::{
    Error, Result,
    flag::{CHI_SQUARE, UNIFORM},
    limits, message, require,
};

/// A belief that the count lies in an interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The least count inside.
    pub low: usize,
    /// The greatest count inside.
    pub high: usize,
    /// The chance of being inside.
    pub coverage: f64,
    /// The mean count, if that is stated too.
    pub mean: Option<f64>,
}

fn check_length(length: usize, units: usize) -> Result<()> {
    require!(length <= units, "the belief reaches {length} clusters, but there are only {units} units");
    require!(
        length <= limits::TARGET_COUNTS,
        "a target distribution may reach {} clusters, not {length}",
        limits::TARGET_COUNTS
    );
    Ok(())
}

/// The distribution of the count with chances in these proportions.
pub fn listed(units: usize, weights: &[f64]) -> Result<ClusterPmf> {
    let total: f64 = weights.iter().sum();
    require!(
        weights.iter().all(|&weight| weight >= 0.0) && total > 0.0 && total.is_finite(),
        "the chances of the counts must be finite, zero or more, and not all zero"
    );
    let length = weights.iter().rposition(|&weight| weight > 0.0).map_or(0, |last| last + 1);
    check_length(length, units)?;
    Ok(ClusterPmf(weights[..length].iter().map(|weight| weight / total).collect()))
}

/// Every count from 1 to `most` is as likely.
pub fn uniform(units: usize, most: usize) -> Result<ClusterPmf> {
    require!(most >= 2, "{UNIFORM} must be at least 2");
    check_length(most, units)?;
    listed(units, &vec![1.0; most])
}

/// A chi-square variable rounded to a whole number, given that this lies from 1 to the units.
pub fn chi_square(units: usize, degrees: f64) -> Result<ClusterPmf> {
    require!(degrees > 0.0 && degrees <= units as f64, "{CHI_SQUARE} must be above 0 and at most the {units} units");
    let length = ((degrees + 15.0 * degrees.sqrt() + 90.0) as usize).min(units);
    check_length(length, units)?;
    let chance = |k: f64| {
        let (shape, from, to) = (0.5 * degrees, 0.5 * (k - 0.5), 0.5 * (k + 0.5));
        if k < degrees {
            gamma_lr(shape, to) - gamma_lr(shape, from)
        } else {
            gamma_ur(shape, from) - gamma_ur(shape, to)
        }
    };
    listed(units, &(1..=length).map(|k| chance(k as f64).max(0.0)).collect::<Vec<_>>())
}

/// The distribution of greatest entropy with this interval: equal tails without a mean, and pooled tails with one.
pub fn maximum_entropy(units: usize, interval: Interval) -> Result<ClusterPmf> {
    let Interval { low, high, coverage, mean } = interval;
    let length = if coverage == 1.0 { high } else { units };
    check_length(length, units)?;
    let (under, over): (Vec<_>, Vec<_>) = ((1..low).collect(), (high + 1..=length).collect());
    let mut groups = vec![(coverage, (low..=high).collect::<Vec<_>>())];
    if coverage < 1.0 && (mean.is_some() || under.is_empty() || over.is_empty()) {
        groups.push((1.0 - coverage, [under, over].concat()));
    } else if coverage < 1.0 {
        groups.extend([under, over].map(|tail| (0.5 * (1.0 - coverage), tail)));
    }
    require!(
        groups.iter().all(|group| !group.1.is_empty()),
        "no count lies outside {low} to {high}, so its coverage must be 1"
    );
    let tilted = |tilt: f64| {
        let mut chances = vec![0.0; length];
        for (mass, members) in &groups {
            let heaviest = members[if tilt > 0.0 { members.len() - 1 } else { 0 }] as f64;
            let weight = |k: usize| (tilt * (k as f64 - heaviest)).exp();
            let total: f64 = members.iter().copied().map(weight).sum();
            members.iter().for_each(|&k| chances[k - 1] = mass * weight(k) / total);
        }
        ClusterPmf(chances)
    };
    let Some(mean) = mean else { return Ok(tilted(0.0)) };
    const STEEPEST: f64 = 60.0;
    let [least, most] = [-STEEPEST, STEEPEST].map(|tilt| tilted(tilt).moments().mean);
    require!(
        least - 1e-9 <= mean && mean <= most + 1e-9,
        "with that interval the mean must lie from {} to {}, not {mean}",
        figure(least),
        figure(most)
    );
    let search = Search { start: 0.0, step: 0.1, within: -STEEPEST..=STEEPEST, tolerance: 1e-13 / length as f64 };
    let chances = tilted(search.root(|tilt| tilted(tilt).moments().mean - mean).unwrap_or_else(|end| end)).0;
    listed(units, &chances.into_iter().map(|chance| if chance < 1e-20 { 0.0 } else { chance }).collect::<Vec<_>>())
}

/// The mean of a smooth function of the count under a target.
fn average(target: &ClusterPmf, f: impl Fn(usize) -> f64) -> f64 {
    let skipped = target.0.iter().position(|&chance| chance > 1e-20).unwrap_or(0);
    let mut values = Vec::new();
    tabulate(skipped + 1..target.0.len() + 1, &f, &|value: f64| 2e-11 + 1e-13 * value.abs(), &mut values);
    values.iter().zip(&target.0[skipped..]).map(|(value, chance)| value * chance).sum()
}

/// The Kullback-Leibler divergence of a prior's count from a target.
pub fn divergence(target: &ClusterPmf, law: &PriorLaw) -> f64 {
    let entropy: f64 = target.0.iter().filter(|&&chance| chance > 0.0).map(|chance| -chance * chance.ln()).sum();
    -entropy - average(target, |k| ln_scaled_stirling(law.units(), k) + law.ln_partition_weight(k))
}

/// The Gamma, or fixed alpha, of least divergence from a target.
pub fn nearest(units: usize, target: &ClusterPmf) -> Result<PriorLaw> {
    let moments = target.moments();
    let loss = |law: &PriorLaw| -average(target, |k| law.ln_partition_weight(k));
    let spread = (moments.variance / (moments.mean * moments.mean)).min(2.0);
    let has_inner_mass = target.0.iter().take(units - 1).skip(1).any(|&chance| chance > 0.0);
    let mut family = Family::new(units, alpha_for_mean(units, moments.mean)?.ln());
    has_inner_mass
        .then(|| family.best(spread, |family, spread| family.best_located(spread, loss), loss))
        .flatten()
        .ok_or_else(|| Error::Invalid(message!("no prior is nearest to a belief in only 1 or {units} clusters")))
}
