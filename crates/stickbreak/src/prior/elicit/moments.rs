//! Priors from the mean and the variance of the count.

use super::family::Family;
use crate::prior::given::{Count, alpha_at, ln_alpha_for_mean};
use crate::prior::{AlphaPrior, Moments, PriorLaw};
use crate::words::{figure, significant};
use crate::{Error, Result, flag, message, require};

/// The fixed alpha at which the count has this mean.
pub fn alpha_for_mean(units: usize, mean: f64) -> Result<f64> {
    AlphaPrior::default().checked(units)?;
    require!(units > 1, "one unit always makes one cluster, so no belief about the count can choose a prior");
    let nearest = if mean > 1.0 { units as f64 - 0.5 } else { 1.5 };
    require!(
        mean > 1.0 && mean < units as f64,
        "the mean number of clusters must lie strictly between 1 and the {units} units, not {}. A belief at that end \
         that works is {}",
        figure(mean),
        flag::CLUSTERS.number(nearest).and(flag::METHOD.text("fixed"))
    );
    Ok(ln_alpha_for_mean(mean, units, 1e-14).exp())
}

/// The open range of the variances that Gamma priors give a count with this mean.
///
/// The least is that of a fixed alpha. The greatest is that of a count that is either 1 or the units.
pub fn variance_range(units: usize, mean: f64) -> Result<[f64; 2]> {
    Ok([Count::given(alpha_for_mean(units, mean)?, units).variance, (mean - 1.0) * (units as f64 - mean)])
}

/// How far the mean count lies above a target, on a scale that is nearly linear in the location.
pub(super) fn mean_condition(mean: f64) -> impl Fn(&PriorLaw) -> f64 {
    move |law| {
        let mut count = Count::default();
        law.rule.nodes.iter().for_each(|&(x, weight)| count.add(weight, Count::given(alpha_at(x), law.units())));
        count.ln_odds() - ((mean - 1.0) / (law.units() as f64 - mean)).ln()
    }
}

/// The Gamma that gives the count this mean and variance.
pub fn match_moments(units: usize, target: Moments) -> Result<PriorLaw> {
    let Moments { mean, variance } = target;
    let (alpha, [least, greatest]) = (alpha_for_mean(units, mean)?, variance_range(units, mean)?);
    let solve = |variance: f64| {
        let place = |variance: f64| ((variance - least).max(1e-300) / (greatest - variance).max(1e-300)).ln();
        let spread = ((variance - least) / (least * least)).min(3.0);
        (units > 2 && least < variance && variance < greatest).then_some(())?;
        let wide_enough = |law: &PriorLaw| place(law.cluster_moments().variance) - place(variance);
        Family::new(units, alpha.ln()).meeting_both(spread, mean_condition(mean), wide_enough).filter(|law| {
            let reached = law.cluster_moments();
            (reached.mean / mean - 1.0).abs() < 1e-9 && (reached.variance / variance - 1.0).abs() < 1e-9
        })
    };
    if let Some(law) = solve(variance) {
        return Ok(law);
    }
    let is_narrow = variance < least.midpoint(greatest).min(2.0 * least);
    let candidates =
        if is_narrow { [1.001, 1.01, 1.1].map(|f| f * least) } else { [0.99, 0.9, 0.5].map(|f| f * greatest) };
    let nearest = candidates
        .map(|candidate| significant(candidate, 5))
        .into_iter()
        .find(|text| text.parse().ok().and_then(solve).is_some())
        .map_or(flag::METHOD.text("fixed"), |text| flag::VARIANCE.number(text));
    let range = format!("{} and {}", significant(least, 6), significant(greatest, 6));
    let reason = if units == 2 {
        format!("with 2 units the mean decides it, and it is {}", figure(least))
    } else if least < variance && variance < greatest {
        format!("it is so near an end of the feasible range, between {range}, that the prior's numbers cannot be held")
    } else {
        format!("the feasible range is strictly between {range}")
    };
    Err(Error::Invalid(message!(
        "no Gamma prior gives {} clusters among {units} units a variance of {}: {reason}. The nearest belief that works \
         is {}",
        significant(mean, 9),
        significant(variance, 9),
        flag::CLUSTERS.number(mean).and(nearest)
    )))
}

/// The closed-form approximation, which treats the count less one as Poisson with mean `alpha ln(units)`.
pub fn closed_form(units: usize, target: Moments) -> Result<PriorLaw> {
    alpha_for_mean(units, target.mean)?;
    let extra = target.mean - 1.0;
    let excess = target.variance - extra;
    require!(
        excess > 0.0,
        "the closed form needs a variance above the mean less one, {}; {} does not",
        figure(extra),
        flag::METHOD.text("moments")
    );
    PriorLaw::new(
        AlphaPrior::Gamma { shape: extra * extra / excess, rate: extra * (units as f64).ln() / excess },
        units,
    )
}
