//! Priors that make two statements true.

use super::family::Family;
use super::moments::{alpha_for_mean, mean_condition};
use super::target::Interval;
use crate::prior::options::{inside_unit, share};
use crate::prior::{PriorLaw, Weight};
use crate::words::{figure, significant};
use crate::{
    Error, Message, Result,
    flag::{self, COVERAGE, P_ALPHA, P_MANY, P_WEIGHT},
    message, require,
};

/// How far a chance lies above its target, in log odds.
fn above(chance: f64, target: f64) -> f64 {
    let ln_odds = |chance: f64| (chance.max(1e-300) / (1.0 - chance).max(1e-16)).ln();
    ln_odds(chance) - ln_odds(target)
}

fn at_most(law: &PriorLaw, clusters: usize) -> f64 {
    law.cluster_pmf_to(clusters, 1e-14).cdf(clusters)
}

/// The Gamma under which an event that needs a small alpha, and one that needs a large alpha, have these chances.
/// If there is none, `advice` words the error from the least chance that the second event can have.
fn two_tails(
    units: usize,
    (low, low_chance): (impl Fn(&PriorLaw) -> f64, f64),
    (high, high_chance): (impl Fn(&PriorLaw) -> f64, f64),
    advice: impl FnOnce(f64) -> Message,
) -> Result<PriorLaw> {
    let (first, second) = (|law: &_| -above(low(law), low_chance), |law: &_| above(high(law), high_chance));
    let mut family = Family::new(units, 0.0);
    let least = family.meeting(0.0, first).map_or(0.0, |law| high(&law));
    let is_feasible = least < high_chance && low_chance + high_chance < 1.0;
    is_feasible
        .then(|| family.meeting_both(0.5, first, second))
        .flatten()
        .filter(|law| (low(law) - low_chance).abs() < 1e-8 && (high(law) - high_chance).abs() < 1e-8)
        .ok_or_else(|| Error::Invalid(advice(least)))
}

/// The feasible range of a chance in words, and the value just inside it that is nearest to the one asked for.
fn range_and_nearest(asked: f64, [low, high]: [f64; 2]) -> (String, String) {
    let margin = 0.02 * (high - low);
    let range = format!("must lie strictly between {} and {}, and not at the very edge", figure(low), figure(high));
    (range, significant(asked.clamp(low + margin.abs(), (high - margin).max(low + margin.abs())), 4))
}

/// P(K = 1) and P(K >= many).
pub fn one_and_many(units: usize, p_one: f64, [many, p_many]: [f64; 2]) -> Result<PriorLaw> {
    require!(
        many.fract() == 0.0 && many >= 3.0 && many <= units as f64,
        "the count in {P_MANY} must be a whole number from 3 to the {units} units, not {many}"
    );
    let one = (|law: &PriorLaw| at_most(law, 1), inside_unit(flag::P_ONE, p_one)?);
    let lots = (
        |law: &PriorLaw| 1.0 - at_most(law, many as usize - 1),
        inside_unit(message!("the chance in {P_MANY}"), p_many)?,
    );
    two_tails(units, one, lots, |least| {
        let (range, nearest) = range_and_nearest(p_many, [least, 1.0 - p_one]);
        message!(
            "when one cluster has the chance {p_one}, that of {many} or more {range}. The nearest belief that works is \
             {}",
            flag::P_ONE.number(p_one).and(P_MANY.numbers([many.to_string(), nearest.to_string()]))
        )
    })
}

/// P(alpha <= 1) and P(1 < alpha <= 2).
pub fn size_independent(units: usize, [small, middle]: [f64; 2]) -> Result<PriorLaw> {
    let large = 1.0
        - inside_unit(message!("each chance in {P_ALPHA}"), small)?
        - inside_unit(message!("each chance in {P_ALPHA}"), middle)?;
    two_tails(
        units,
        (|law: &PriorLaw| law.alpha_cdf(1.0), small),
        (|law: &PriorLaw| 1.0 - law.alpha_cdf(2.0), large),
        |_| {
            let (range, nearest) = range_and_nearest(middle, [0.0, 1.0 - small]);
            message!(
                "the second chance {range}. The nearest belief that works is {}",
                P_ALPHA.numbers([small.to_string(), nearest.to_string()])
            )
        },
    )
}

/// The chances that a weight exceeds each of two thresholds.
pub fn two_thresholds(units: usize, weight: Weight, numbers: [f64; 4]) -> Result<PriorLaw> {
    for number in numbers {
        inside_unit(message!("each number in {P_WEIGHT}"), number)?;
    }
    let [lower, p_lower, upper, p_upper] = numbers;
    require!(
        share(message!("a threshold in {P_WEIGHT}"), lower)? < upper,
        "the first threshold in {P_WEIGHT} must be the lower one"
    );
    let dominant = (|law: &PriorLaw| law.weight_tail(weight, upper), p_upper);
    two_tails(units, dominant, (|law: &PriorLaw| 1.0 - law.weight_tail(weight, lower), 1.0 - p_lower), |least| {
        let (range, nearest) = range_and_nearest(p_lower, [p_upper, 1.0 - least]);
        message!(
            "when the {} exceeds {upper} with the chance {p_upper}, its chance of exceeding {lower} {range}. The nearest \
             belief that works is {}",
            weight.name(),
            P_WEIGHT.numbers([lower.to_string(), nearest.to_string(), upper.to_string(), p_upper.to_string()])
        )
    })
}

/// An interval with exactly its coverage. The second statement is the mean if there is one, and else equal tails. An
/// interval that reaches 1 or the units has one tail, and gets the exponential prior.
pub fn interval(units: usize, interval: Interval) -> Result<PriorLaw> {
    let Interval { low, high, coverage, mean } = interval;
    require!(
        coverage < 1.0,
        "every prior gives each count some chance, so a coverage of 1 needs {} or moments",
        flag::METHOD.text("kl")
    );
    require!(low > 1 || high < units, "every prior puts the count from 1 to {units}, so that interval chooses none");
    let (under, over) = (|law: &_| at_most(law, low - 1), |law: &_| 1.0 - at_most(law, high));
    let outside = |law: &_| under(law) + over(law);
    let too_narrow = |most: f64| {
        let (range, nearest) = range_and_nearest(coverage, [0.0, most]);
        let mean = mean.map(|mean| flag::CLUSTERS.number(mean));
        message!(
            "the coverage of {low} to {high} clusters among {units} units {range}. The nearest belief that works is \
             {}",
            flag::BETWEEN.numbers([low, high]).and(COVERAGE.number(nearest)).and(mean)
        )
    };
    let mut family = Family::new(units, 0.0);
    let found = if let Some(mean) = mean {
        alpha_for_mean(units, mean)?;
        require!(
            (low as f64..=high as f64).contains(&mean),
            "the mean, {mean}, must lie in the interval {low} to {high}"
        );
        let most = family.meeting(0.0, mean_condition(mean)).map_or(1.0, |law| 1.0 - outside(&law));
        require!(coverage < most, "{}", too_narrow(most));
        family.meeting_both(0.01, mean_condition(mean), |law| above(outside(law), 1.0 - coverage))
    } else if low == 1 {
        family.meeting(1.0, |law| above(over(law), 1.0 - coverage))
    } else if high == units {
        family.meeting(1.0, |law| -above(under(law), 1.0 - coverage))
    } else {
        let tail = 0.5 * (1.0 - coverage);
        return two_tails(units, (under, tail), (over, tail), |_| {
            too_narrow(family.meeting(0.0, |law| over(law) - under(law)).map_or(1.0, |law| 1.0 - outside(&law)))
        });
    };
    found.filter(|law| (1.0 - outside(law) - coverage).abs() < 1e-8).ok_or_else(|| {
        Error::Invalid(message!(
            "no Gamma prior gives {low} to {high} clusters a chance as low as {coverage} with that belief; raise {COVERAGE}"
        ))
    })
}
