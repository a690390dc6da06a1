//! From a belief to a prior.

mod anchor;
mod belief;
mod family;
mod moments;
mod statements;
pub mod target;

use serde::Serialize;

pub use anchor::{Anchor, Statistic, TradeOff, curve_table};
use belief::{Belief, named};
pub use moments::{alpha_for_mean, closed_form, match_moments, variance_range};

use super::describe::HIGH_DOMINANCE;
use super::options::{inside_unit, share};
use super::{AlphaPrior, Method, Moments, PriorLaw, PriorOptions};
use crate::words::{figure, percent};
use crate::{
    Message, Result,
    flag::{self, AIM, AIM_MEAN, AIM_QUANTILE, LAMBDA, TOLERATE},
    message, require,
};

/// A prior that was derived from a belief, and how well it holds that belief.
#[derive(Debug, Clone, Serialize)]
pub struct Elicited {
    /// The prior.
    pub prior: AlphaPrior,
    /// The belief about the count, in words.
    pub belief: String,
    /// How it was fitted.
    pub method: Method,
    /// The count's moments under the belief, if it states them.
    pub asked: Option<Moments>,
    /// The Kullback-Leibler divergence from the belief, if that is a distribution, before any second anchor.
    pub divergence: Option<f64>,
    /// The chance of the belief's interval under the prior.
    pub coverage: Option<f64>,
    /// The second anchor.
    pub anchor: Option<Anchored>,
    /// The laws under the prior that the belief about the count gives alone.
    #[serde(skip)]
    pub unanchored: PriorLaw,
}

/// What a second anchor did.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Anchored {
    /// What was wanted.
    #[serde(flatten)]
    pub anchor: Anchor,
    /// The statistic without the anchor.
    pub before: f64,
    /// The value that decided lambda, if the rule chose it.
    pub tolerated: Option<f64>,
    /// What was reached.
    #[serde(flatten)]
    pub reached: TradeOff,
}

impl PriorOptions {
    /// The methods that can fit the belief in these options. The first is the default.
    pub fn methods(&self, units: usize) -> Result<&'static [Method]> {
        Ok(Belief::read(self, units)?.methods())
    }

    /// The prior for the belief in these options.
    pub fn elicit(&self, units: usize) -> Result<Elicited> {
        AlphaPrior::default().checked(units)?;
        let (belief, anchor) = (Belief::read(self, units)?, self.anchor()?);
        let method = self.method.unwrap_or(belief.methods()[0]);
        require!(
            anchor.is_none() || method.takes_anchor(),
            "a second anchor cannot go with {}",
            flag::METHOD.text(method.flag())
        );
        let matched = belief.fit(units, method)?;
        let anchor = anchor.map(|anchor| self.hold(anchor, &matched.law)).transpose()?;
        let prior = anchor.map_or(matched.law.prior(), |anchored| anchored.reached.prior).checked(units)?;
        let coverage = self.between.map(|[low, high]| {
            let pmf = PriorLaw::below(prior, units, f64::INFINITY).cluster_pmf_to(high as usize, 1e-14);
            pmf.cdf(high as usize) - pmf.cdf(low as usize - 1)
        });
        let (asked, divergence) = (matched.asked, matched.divergence);
        Ok(Elicited {
            prior,
            belief: belief.words(method),
            method,
            asked,
            divergence,
            coverage,
            anchor,
            unanchored: matched.law,
        })
    }

    fn anchor(&self) -> Result<Option<Anchor>> {
        let aims = [
            (AIM, self.aim.is_some()),
            (AIM_QUANTILE, self.aim_quantile.is_some()),
            (AIM_MEAN, self.aim_mean.is_some()),
        ];
        let stated = [named([(flag::AT_MOST, self.at_most.is_some())]), named(aims)].concat();
        require!(stated.len() < 2, "give one second anchor, not {}", Message::join(&stated, " and "));
        let settings = named([(LAMBDA, self.lambda.is_some()), (TOLERATE, self.tolerate.is_some())]);
        require!(settings.len() < 2, "give {LAMBDA} or {TOLERATE}, not both");
        require!(
            settings.is_empty() || !named(aims).is_empty(),
            "{} goes with {AIM}, {AIM_QUANTILE} or {AIM_MEAN}",
            settings[0]
        );
        let tail = Statistic::Tail(self.threshold()?);
        let (statistic, target) = match (self.at_most.or(self.aim), self.aim_quantile, self.aim_mean) {
            (Some(chance), ..) => (tail, chance),
            (_, Some([level, value]), _) => {
                (Statistic::Quantile(share(message!("the level in {AIM_QUANTILE}"), level)?), share(stated[0], value)?)
            }
            (.., Some(mean)) => (Statistic::Mean, share(stated[0], mean)?),
            _ => return Ok(None),
        };
        Ok(Some(Anchor { weight: self.weight.unwrap_or_default(), statistic, target: inside_unit(stated[0], target)? }))
    }

    fn hold(&self, anchor: Anchor, start: &PriorLaw) -> Result<Anchored> {
        let mut tolerated = None;
        let reached = if self.at_most.is_some() {
            anchor.hard(start)?
        } else if let Some(lambda) = self.lambda {
            require!(lambda > 0.0 && lambda <= 1.0, "{LAMBDA} must be above 0 and at most 1, not {lambda}");
            anchor.soft(start, lambda)?
        } else {
            let most = *tolerated.insert(inside_unit(TOLERATE, self.tolerate.unwrap_or(HIGH_DOMINANCE))?);
            require!(anchor.target < most, "an aim of {most} or more needs {LAMBDA}, or a {TOLERATE} above it");
            anchor.choose(start, most)?
        };
        Ok(Anchored { anchor, before: anchor.under(start), tolerated, reached })
    }
}

impl Elicited {
    /// What was asked for, what was reached and what was given up, in plain words.
    pub fn findings(&self) -> Vec<Message> {
        let mut lines = vec![message!("You asked for {}.", self.belief)];
        let first = self.unanchored.cluster_moments();
        let pair = |count: Moments| format!("mean {} and variance {}", figure(count.mean), figure(count.variance));
        let change = |from: Moments, to: Moments| {
            let [mean, variance] =
                [to.mean / from.mean, to.variance / from.variance].map(|ratio| 100.0 * (ratio - 1.0));
            format!("{} ({mean:+.1}% and {variance:+.1}%)", pair(to))
        };
        match (self.method, self.asked, self.divergence) {
            (Method::ClosedForm, Some(asked), _) => {
                lines.push(message!(
                    "The closed form misses: it gives {}. {} is exact.",
                    change(asked, first),
                    flag::METHOD.text("moments")
                ));
            }
            (_, Some(asked), Some(divergence)) => lines.push(message!(
                "That has {}. The fitted prior gives {}, and lies {} from it in Kullback-Leibler divergence.",
                pair(asked),
                pair(first),
                figure(divergence)
            )),
            _ => {}
        }
        if let Some(Anchored { anchor, before, tolerated, reached }) = self.anchor {
            let (name, target, before) = (anchor.name(), anchor.show_wanted(anchor.target), anchor.show(before));
            let wish = if reached.lambda.is_some() { "near" } else { "at most" };
            lines.push(message!("You also asked for {name} to be {wish} {target}."));
            if let (Some(most), Some(lambda)) = (tolerated, reached.lambda) {
                lines.push(message!("The largest lambda that keeps it to {} is {lambda}.", anchor.show_wanted(most)));
            }
            lines.push(if self.prior == self.unanchored.prior() {
                message!("It stays at {before}, and nothing was given up on the count.")
            } else {
                message!(
                    "It moved from {before} to {}. For that you gave up on the count: {} became {}.",
                    anchor.show(reached.achieved),
                    pair(first),
                    change(first, reached.count)
                )
            });
        }
        lines.extend(
            self.coverage
                .map(|chance| message!("The chance of your interval under this prior is {}.", percent(chance))),
        );
        if matches!(self.prior, AlphaPrior::Fixed(_)) && self.method != Method::Fixed {
            lines.push("No Gamma prior does as well as this fixed alpha.".into());
        }
        lines
    }

    /// How the prior was derived, for a methods section.
    pub fn methods(&self) -> String {
        let how = match self.method {
            Method::Moments => "matching the exact mean and variance of the number of clusters",
            Method::ClosedForm => "a closed-form approximation to the mean and variance of the number of clusters",
            Method::Fixed => "matching the exact mean number of clusters",
            Method::Kl => {
                "minimising the Kullback-Leibler divergence of the induced number of clusters from that target"
            }
            Method::Statements => "solving for those statements exactly",
        };
        let second = self.anchor.map_or(String::new(), |Anchored { anchor, reached, .. }| {
            let (name, target) = (anchor.name(), anchor.target);
            let misses = "the squared relative changes in the mean and variance of the number of clusters";
            match reached.lambda {
                None => format!(" We then minimised {misses}, with {name} held to at most {target}."),
                Some(lambda) => format!(
                    " We then minimised {lambda} times {misses}, plus {} times the squared distance of {name} from {target}.",
                    figure(1.0 - lambda)
                ),
            }
        });
        format!("We derived the prior on the concentration from a belief in {}, by {how}.{second}", self.belief)
    }
}
